#include "commands/scripts/kept_file.h"

#include "compute/agreement.h"

#include <math.h>

/* A file that NeMo made from the same audio and settings differs from ours by rounding, and by a rare tie in pYIN.
 * librosa 1.0 gives the odd frame another voicing, which in a short clip is more than that share. */
#define SAME_TOLERANCE 1e-3F
#define MAX_OTHER_SHARE 0.01
#define FORGIVEN_VALUES 3

tp_status tp_feature_file_read(const tp_script *script, const tp_sample *sample, tp_kind kind, tp_loaded_file *file,
                               tp_error *err) {
    TP_TRY(tp_sample_file_path(&script->corpus, sample, kind, &file->path, err));
    const char *path = file->path.data;
    TP_TRY(tp_file_read(path, TP_TENSOR_MAX_BYTES, &file->bytes, err));
    bool is_cached = tp_sample_dataset(&script->corpus, sample)->dataset_class == TP_DATASET_CACHED;
    TP_TRY((is_cached ? tp_pt_parse : tp_npy_parse)(&file->parsed, path, file->bytes.data, file->bytes.size, err));
    if (file->parsed.is_dict)
        return tp_fail(err, TP_ERR_DATA, "bad_shape", "%s: it holds a dict, not a tensor; compute it again", path);
    return tp_tensor_to_floats(file->parsed.tensors, &file->converted, err);
}

/* TTSDataset converts any type that can hold the values, and a featurizer's mask must be bool to serve as an index. */
static bool has_usable_type(tp_kind kind, const tp_tensor *stored, const tp_tensor *ours) {
    if (ours->dtype == TP_BOOL) return stored->dtype == TP_BOOL;
    return kind == TP_KIND_VOICED_MASK || tp_dtype_is_float(stored->dtype);
}

static const char *unusable_part(const tp_loaded_file *file, tp_kind kind, const tp_tensor *ours) {
    const tp_tensor *stored = file->parsed.tensors;
    int n_squeezed = ours->n_dims == 3 && stored->n_dims == 2; /* TTSDataset takes a mel with no batch dimension too */
    if (!has_usable_type(kind, stored, ours)) return "another type";
    if (stored->n_dims + n_squeezed != ours->n_dims) return "another shape";
    for (int i = 0; i < stored->n_dims; i++)
        if (stored->shape[i] != ours->shape[i + n_squeezed])
            return i + 1 < stored->n_dims ? "another shape" : "another length";
    for (size_t i = 0; i < file->converted.count; i++)
        if (!isfinite(file->converted.data[i])) return "a NaN or an infinity";
    return NULL;
}

static bool is_same(const float *stored, const tp_floats *fresh, int64_t n_frames, int n_edge_frames) {
    double n_compared = 0, n_other = 0;
    for (int64_t row = 0; row < (int64_t)fresh->count; row += n_frames)
        for (int64_t i = row + n_edge_frames; i < row + n_frames - n_edge_frames; i++) {
            n_compared++;
            n_other += fabsf(stored[i] - fresh->data[i]) > SAME_TOLERANCE * (1 + fabsf(fresh->data[i]));
        }
    return n_other <= fmax(FORGIVEN_VALUES, MAX_OTHER_SHARE * n_compared);
}

/* By the bounds of `verify --deep`. */
static bool fits_audio(const float *stored, tp_kind kind, tp_fresh_feature fresh, int64_t n_frames) {
    const tp_floats *own = &fresh.tracks[kind];
    if (kind == TP_KIND_ENERGY) return tp_energy_agreement(fresh.grid, stored, own->data, n_frames).agrees;
    if (kind == TP_KIND_LOG_MEL)
        return tp_log_mel_agreement(fresh.grid, stored, own->data, (int64_t)own->count / n_frames, n_frames).agrees;
    tp_fresh_pitch pitch = {*fresh.grid, fresh.tracks[TP_KIND_PITCH].data, fresh.tracks[TP_KIND_P_VOICED].data,
                            n_frames};
    return tp_pitch_agreement((tp_kind)kind, stored, &pitch).agrees;
}

static tp_status report_stale(tp_script *script, const tp_loaded *loaded, tp_kind kind, const char *fault,
                              tp_error *err) {
    return tp_verify_find(&script->corpus, TP_ERROR, "stale_file", loaded->place, NULL,
                          "delete the files at fault and run this again, or add --overwrite to replace every file", err,
                          "%s has %s, and was kept", loaded->files[kind].path.data, fault);
}

tp_status tp_kept_file_judge(tp_script *script, tp_loaded *loaded, tp_kind kind, tp_fresh_feature fresh,
                             tp_error *err) {
    tp_loaded_file *file = &loaded->files[kind];
    file->values = NULL;
    tp_status status = tp_feature_file_read(script, loaded->sample, kind, file, err);
    if (status != TP_OK && status != TP_ERR_DATA) return status;
    const char *fault = status == TP_OK ? unusable_part(file, kind, fresh.tensor) : "unreadable contents";
    if (fault) return report_stale(script, loaded, kind, fault, err);
    file->values = file->converted.data;
    int64_t n_frames = fresh.tensor->shape[fresh.tensor->n_dims - 1];
    bool is_from_preprocessor =
        !tp_file_is_from_pyin(kind) &&
        tp_sample_dataset(&script->corpus, loaded->sample)->dataset_class == TP_DATASET_FEATURES;
    if (is_same(file->values, &fresh.tracks[kind], n_frames, is_from_preprocessor ? tp_edge_frames(fresh.grid) : 0))
        return TP_OK;
    if (!fits_audio(file->values, kind, fresh, n_frames))
        return report_stale(script, loaded, kind, "values that do not fit this audio and these settings", err);
    return tp_verify_find(&script->corpus, TP_WARNING, "stale_file", loaded->place,
                          "it fits the audio, so it may come from another tool or version, or have been corrected",
                          "none if that is meant, and otherwise add --overwrite to replace every file", err,
                          "%s differs from what this run computes, and was kept", file->path.data);
}
