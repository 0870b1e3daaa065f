#include "trainers/plain_load.h"

#include "base/path.h"
#include "compute/faults.h"

#include <math.h>
#include <string.h>

#define MAX_LEVEL 4 /* of full scale; integers that were saved as floats go far beyond it */

/* They stand for the lengths in a shape. */
enum { FRAMES = -1, TOKENS = -2 };

tp_status tp_locate_by_scheme(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    tp_kind kind = tp_recorded_file(verify, loaded->sample, TP_KIND_FLAC) ? TP_KIND_FLAC : TP_KIND_WAV;
    return tp_scheme_path(&verify->trainer->scheme, verify->dir, kind, tp_sample_name(verify, loaded->sample),
                          &loaded->audio_path, err);
}

/* Leaves lacks_audio as it is if the recording cannot give a length. */
static tp_status check_recording(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    const tp_audio_info *info = &loaded->info;
    const tp_grid *grid = &scan->set->grid;
    int64_t n_samples = tp_resampled_length(info->n_samples, info->rate_hz, grid->rate_hz);
    if (info->rate_hz != grid->rate_hz && !scan->set->converts_audio)
        return tp_loaded_fault(scan, loaded, "sample_rate_differs",
                               "resample it, or give sample_rate= if the trainer's differs", err,
                               "it is at %d Hz, not %d", info->rate_hz, grid->rate_hz);
    if (info->n_channels != 1 && !scan->set->converts_audio)
        return tp_loaded_fault(scan, loaded, "stereo_audio", NULL, err, "it has %d channels", info->n_channels);
    if (n_samples < tp_grid_min_samples(grid))
        return tp_loaded_fault(scan, loaded, "too_short", "remove the entry", err,
                               "it has %lld samples, and one frame needs %lld", (long long)n_samples,
                               (long long)tp_grid_min_samples(grid));
    loaded->lacks_audio = false;
    return TP_OK;
}

tp_status tp_load_recording(const tp_scan *scan, tp_loaded *loaded, bool is_read_by_trainer, tp_error *err) {
    tp_verify *verify = scan->verify;
    const char *path = tp_buf_text(&loaded->audio_path);
    const tp_grid *grid = &scan->set->grid;
    loaded->lacks_audio = true;
    if (!tp_file_stamp(path, &loaded->audio_stamp))
        return is_read_by_trainer ? tp_loaded_fault(scan, loaded, "audio_missing",
                                                    verify->is_own ? NULL : "put it there, or remove the entry", err,
                                                    "there is no file %s", path)
                                  : TP_OK;
    if (is_read_by_trainer && !verify->is_own && !scan->set->reads_any_format && tp_audio_is_for_ffmpeg(path))
        return tp_loaded_fault(scan, loaded, "audio_undecodable", NULL, err, "%s is in a format that only FFmpeg reads",
                               path);
    tp_status status = tp_audio_probe(path, &loaded->info, err);
    if (status == TP_OK) status = tp_check_audio_hash(scan, loaded, err);
    if (status == TP_ERR_DATA && !verify->is_own)
        return is_read_by_trainer ? tp_findings_catch(&verify->findings, loaded->place, status, err) : TP_OK;
    if (status != TP_OK) return tp_verify_catch(verify, loaded->place, status, err);
    loaded->lacks_audio = is_read_by_trainer;
    if (is_read_by_trainer) TP_TRY(check_recording(scan, loaded, err));
    if (loaded->lacks_audio) return TP_OK;
    loaded->sample->audio_s = (double)loaded->info.n_samples / loaded->info.rate_hz;
    loaded->n_unpadded_samples = tp_resampled_length(loaded->info.n_samples, loaded->info.rate_hz, grid->rate_hz);
    loaded->n_samples = loaded->n_unpadded_samples;
    loaded->from_entry.n_frames = loaded->from_files.n_frames = tp_grid_frames(grid, loaded->n_samples);
    return TP_OK;
}

static tp_status check_level(const tp_chain *audio, tp_error *err) {
    for (int64_t i = 0; i < audio->n_samples && audio->info.is_float; i++)
        if (fabsf(audio->samples[i]) > MAX_LEVEL)
            return tp_fail(err, TP_ERR_DATA, "audio_out_of_range",
                           "%s: its samples go far past full scale, and the trainer takes them as they are; scale them "
                           "to lie within -1 to 1",
                           audio->path);
    return TP_OK;
}

tp_status tp_load_samples(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, bool is_needed, tp_error *err) {
    const tp_sample_set *set = scan->set;
    const tp_audio_info *info = &loaded->info;
    bool can_be_damaged = !info->is_plain_pcm || !info->extension || strcmp(info->extension, ".wav") != 0;
    if (loaded->lacks_audio || !(is_needed || can_be_damaged || set->settings->trim)) return TP_OK;
    tp_status status = tp_decode_for_set(audio, loaded->audio_path.data, set, &loaded->n_unpadded_samples, err);
    if (status == TP_OK) status = check_level(audio, err);
    if (status == TP_OK && audio->n_samples < tp_grid_min_samples(&set->grid))
        status = tp_fail(err, TP_ERR_DATA, "too_short",
                         "%s: the trainer is left with %lld samples, and one frame needs %lld; remove the entry",
                         audio->path, (long long)audio->n_samples, (long long)tp_grid_min_samples(&set->grid));
    loaded->lacks_audio = status != TP_OK;
    loaded->n_samples = loaded->n_unpadded_samples;
    loaded->from_entry.n_frames = loaded->from_files.n_frames =
        status == TP_OK ? tp_grid_frames(&set->grid, loaded->n_samples) : 0;
    return tp_findings_catch(&scan->verify->findings, loaded->place, status, err);
}

static void put_shape(tp_buf *text, const tp_tensor *tensor) {
    tp_buf_putc(text, '[');
    for (int i = 0; i < tensor->n_dims; i++) {
        tp_buf_puts(text, i ? ", " : "");
        if (tensor->shape[i] >= 0)
            tp_buf_printf(text, "%lld", (long long)tensor->shape[i]);
        else
            tp_buf_puts(text, tensor->shape[i] == FRAMES ? "frames" : "tokens");
    }
    tp_buf_putc(text, ']');
}

/* False if the tensor has another shape. */
static bool track_of(const tp_tensor *tensor, const tp_tensor *wanted, tp_track *track) {
    *track = (tp_track){true, 0, 1, NULL};
    if (tensor->n_dims != wanted->n_dims) return false;
    for (int i = 0; i < wanted->n_dims; i++) {
        if (wanted->shape[i] >= 0 && tensor->shape[i] != wanted->shape[i]) return false;
        if (wanted->shape[i] == FRAMES)
            track->n_frames = tensor->shape[i];
        else
            track->width *= tensor->shape[i];
    }
    return true;
}

static tp_status report_shape(const tp_scan *scan, tp_loaded *loaded, const tp_loaded_file *f, const tp_tensor *wanted,
                              tp_error *err) {
    bool may_have_other_bands = f == &loaded->files[TP_KIND_LOG_MEL] && f->parsed.tensors->n_dims == wanted->n_dims;
    tp_buf_clear(&loaded->scratch);
    put_shape(&loaded->scratch, f->parsed.tensors);
    tp_buf_puts(&loaded->scratch, ", not ");
    put_shape(&loaded->scratch, wanted);
    TP_TRY(tp_buf_status(&loaded->scratch, err));
    return tp_loaded_fault(scan, loaded, "bad_shape",
                           may_have_other_bands ? "give n_mels= if the trainer's differs" : NULL, err,
                           "%s has the shape %s", f->path.data, loaded->scratch.data);
}

static tp_status take_floats(const tp_scan *scan, tp_loaded *loaded, tp_loaded_file *f, tp_dtype wanted,
                             tp_error *err) {
    const tp_tensor *tensor = f->parsed.tensors;
    if (tensor->dtype != wanted && !(tp_dtype_is_float(tensor->dtype) && tp_dtype_is_float(wanted)))
        TP_TRY(tp_loaded_fault(scan, loaded, "bad_dtype", NULL, err, "%s is %s, not %s", f->path.data,
                               tp_dtype_name(tensor->dtype), tp_dtype_name(wanted)));
    if (tensor->dtype != TP_FLOAT32) TP_TRY(tp_tensor_to_floats(tensor, &f->converted, err));
    f->values = tensor->dtype == TP_FLOAT32 ? tensor->data : f->converted.data;
    f->n_values = tp_tensor_count(tensor);
    return TP_OK;
}

static tp_status take_integers(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, tp_error *err) {
    tp_loaded_file *f = &loaded->files[kind];
    tp_status status = tp_tensor_to_ints(f->parsed.tensors, &f->ints, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", f->path.data);
    if (status != TP_OK) return tp_verify_catch(scan->verify, loaded->place, status, err);
    if (kind == TP_KIND_TOKENS) return tp_take_stored_tokens(scan, loaded, f->ints.data, (int64_t)f->ints.count, err);
    loaded->from_files.has_durations = true;
    loaded->from_files.durations = f->ints.data;
    loaded->from_files.n_durations = (int64_t)f->ints.count;
    return TP_OK;
}

/* Leaves f->parsed.count 0 unless it holds one tensor. */
static tp_status read_file(const tp_scan *scan, tp_loaded *loaded, tp_loaded_file *f, tp_kind kind, tp_error *err) {
    tp_stamp stamp = loaded->audio_stamp;
    f->parsed.count = 0;
    TP_TRY(tp_buf_status(&f->path, err));
    if (!tp_file_try_read(f->path.data, TP_TENSOR_MAX_BYTES, &f->bytes, &stamp)) {
        tp_status status = tp_file_read(f->path.data, TP_TENSOR_MAX_BYTES, &f->bytes, err);
        if (status != TP_OK) return tp_verify_catch(scan->verify, loaded->place, status, err);
    }
    f->is_older_than_audio = !loaded->lacks_audio && stamp.modified_ns < loaded->audio_stamp.modified_ns;
    return tp_parse_loaded_file(scan, loaded, kind, scan->verify->trainer->scheme.is_npy, err);
}

static tp_status load_tensor(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, bool is_needed, tp_error *err) {
    tp_verify *verify = scan->verify;
    const tp_scheme *scheme = &verify->trainer->scheme;
    tp_loaded_file *f = &loaded->files[kind];
    if (f->path.size == 0)
        TP_TRY(tp_scheme_path(scheme, verify->dir, kind, tp_sample_name(verify, loaded->sample), &f->path, err));
    if (!is_needed && !tp_file_stamp(f->path.data, &(tp_stamp){0}))
        return tp_verify_unchecked(verify, err, "missing files in %s/, which the trainer does not read",
                                   tp_scheme_folder(scheme, kind));
    TP_TRY(read_file(scan, loaded, f, kind, err));
    if (f->parsed.count == 0) return TP_OK;
    tp_tensor wanted = tp_scheme_tensor(scheme, kind, FRAMES, TOKENS, scan->set->settings->n_mels);
    tp_track track;
    if (!track_of(f->parsed.tensors, &wanted, &track)) return report_shape(scan, loaded, f, &wanted, err);
    if (wanted.dtype == TP_INT64) return take_integers(scan, loaded, kind, err);
    TP_TRY(take_floats(scan, loaded, f, wanted.dtype, err));
    track.values = f->values;
    if (kind < TP_N_TRACKS) loaded->from_files.tracks[kind] = track;
    return TP_OK;
}

/* Another tool may have cut the audio, or used a grid that we were not given, and the trainer takes its mel as it is.
 * So there the audio counts only if some file agrees with it. */
static void settle_length(const tp_scan *scan, tp_loaded *loaded) {
    tp_check_item *item = &loaded->from_files;
    if (!item->tracks[TP_KIND_LOG_MEL].present) return;
    bool fits = scan->verify->is_own;
    for (tp_kind kind = 0; kind < TP_N_TRACKS; kind++)
        fits |= item->tracks[kind].present && item->tracks[kind].n_frames == item->n_frames;
    loaded->lacks_audio |= !fits;
    if (loaded->lacks_audio) loaded->from_entry.n_frames = item->n_frames = item->tracks[TP_KIND_LOG_MEL].n_frames;
}

tp_status tp_load_tensors(const tp_scan *scan, tp_loaded *loaded, tp_kind_set kinds, tp_kind_set needed,
                          tp_error *err) {
    tp_kind_set mel = TP_BIT(TP_KIND_LOG_MEL);
    const tp_track *stored = &loaded->from_files.tracks[TP_KIND_LOG_MEL];
    if (kinds & mel) TP_TRY(load_tensor(scan, loaded, TP_KIND_LOG_MEL, needed & mel, err));
    if (!stored->present && (loaded->lacks_audio || (kinds & needed & mel))) {
        loaded->from_entry.n_frames = 0;
        return TP_OK;
    }
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++)
        if (kinds & ~mel & TP_BIT(kind)) TP_TRY(load_tensor(scan, loaded, kind, needed & TP_BIT(kind), err));
    settle_length(scan, loaded);
    if (loaded->from_entry.n_frames > 0) return tp_ask_for_token_means(loaded, err);
    return tp_loaded_fault(scan, loaded, "too_short", "remove the entry", err, "it has no frames");
}

tp_status tp_load_plain(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    TP_TRY(tp_load_recording(scan, loaded, true, err));
    return loaded->lacks_audio ? TP_OK : tp_load_tensors(scan, loaded, scan->set->kinds, scan->set->kinds, err);
}

tp_status tp_load_other_tensor(const tp_scan *scan, tp_loaded *loaded, const tp_tensor **tensor, tp_error *err) {
    tp_loaded_file *f = &loaded->other_file;
    TP_TRY(read_file(scan, loaded, f, TP_N_TENSORS, err));
    *tensor = f->parsed.count > 0 ? f->parsed.tensors : NULL;
    return TP_OK;
}

tp_status tp_load_other_ids(const tp_scan *scan, tp_loaded *loaded, bool *is_read, tp_error *err) {
    tp_loaded_file *f = &loaded->other_file;
    const tp_tensor *tensor;
    *is_read = false;
    TP_TRY(tp_load_other_tensor(scan, loaded, &tensor, err));
    if (!tensor) return TP_OK;
    if (tensor->n_dims != 1) return report_shape(scan, loaded, f, &(tp_tensor){TP_INT64, 1, {TOKENS}}, err);
    tp_status status = tp_tensor_to_ints(tensor, &f->ints, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", f->path.data);
    *is_read = status == TP_OK;
    return tp_verify_catch(scan->verify, loaded->place, status, err);
}

tp_status tp_load_other_file(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, tp_error *err) {
    tp_loaded_file *f = &loaded->other_file;
    tp_tensor wanted = {TP_FLOAT32, 1, {TOKENS}};
    f->values = NULL;
    TP_TRY(read_file(scan, loaded, f, TP_N_TENSORS, err));
    if (f->parsed.count == 0) return TP_OK;
    if (f->parsed.tensors->n_dims != 1) return report_shape(scan, loaded, f, &wanted, err);
    TP_TRY(take_floats(scan, loaded, f, wanted.dtype, err));
    tp_fault fault = {TP_FAULT_NOT_FINITE, kind};
    while (fault.index < f->n_values && isfinite(f->values[fault.index])) fault.index++;
    if (fault.index == f->n_values) return TP_OK;
    f->values = NULL;
    tp_buf_clear(&loaded->scratch);
    tp_fault_describe(&fault, &loaded->scratch);
    TP_TRY(tp_buf_status(&loaded->scratch, err));
    return tp_loaded_fault(scan, loaded, tp_fault_code(&fault), NULL, err, "in %s, %s", f->path.data,
                           loaded->scratch.data);
}
