#include "base/path.h"
#include "trainers/nemo/load.h"

#include <math.h>
#include <string.h>

/* The length that TTSDataset gives a file that it computes. pYIN is not told the hop, and takes a quarter window. */
static int64_t predicted_frames(const tp_dataset *dataset, tp_kind file, int64_t n_samples) {
    tp_grid grid = tp_settings_grid(&dataset->signal);
    if (tp_file_is_from_pyin(file))
        grid = (tp_grid){grid.rate_hz, grid.win_samples, grid.win_samples, grid.win_samples / 4};
    return tp_grid_frames(&grid, n_samples);
}

static tp_status note_absent(const tp_scan *scan, tp_loaded *loaded, tp_kind file, tp_error *err) {
    tp_verify *verify = scan->verify;
    const tp_dataset *dataset = tp_scan_dataset(scan);
    if (verify->is_own || dataset->dataset_class == TP_DATASET_FEATURES || file == TP_KIND_PRIOR ||
        file >= TP_KIND_TOKENS)
        return tp_verify_find(verify, TP_ERROR, "file_missing", loaded->place, NULL, NULL, err, "%s is missing",
                              loaded->files[file].path.data);
    loaded->files[file].is_absent = true;
    loaded->sample->has_absent_file = !loaded->is_length_unknown;
    loaded->from_files.tracks[file] = (tp_track){true, predicted_frames(dataset, file, loaded->n_samples), 1, NULL};
    return TP_OK;
}

static tp_status report_shape(const tp_scan *scan, const tp_loaded *loaded, tp_kind file, const tp_tensor *tensor,
                              tp_error *err) {
    tp_buf shapes = {0};
    for (int i = 0; i < tensor->n_dims; i++)
        tp_buf_printf(&shapes, "%s%lld", i ? ", " : "", (long long)tensor->shape[i]);
    if (file == TP_KIND_LOG_MEL)
        tp_buf_printf(&shapes, "], not [1, %d, frames", tp_scan_dataset(scan)->signal.n_mels);
    else
        tp_buf_printf(&shapes, "], not [%s",
                      file == TP_KIND_PRIOR   ? "frames, tokens"
                      : file < TP_KIND_TOKENS ? "frames"
                                              : "tokens");
    tp_status status = tp_verify_find(scan->verify, TP_ERROR, "bad_shape", loaded->place, NULL, NULL, err,
                                      "%s has the shape [%s]", loaded->files[file].path.data, tp_buf_text(&shapes));
    tp_buf_free(&shapes);
    return status;
}

/* False if the shape is not one that the trainer takes for this kind of file. */
static bool track_of(const tp_dataset *dataset, tp_kind file, const tp_tensor *tensor, tp_track *track) {
    const int64_t *shape = tensor->shape;
    if (file == TP_KIND_LOG_MEL) {
        bool has_batch = tensor->n_dims == 3 && shape[0] == 1; /* TTSDataset squeezes it away */
        *track = (tp_track){true, shape[1 + has_batch], shape[has_batch], NULL};
        return tensor->n_dims == 2 + has_batch && track->width == dataset->signal.n_mels;
    }
    *track = (tp_track){true, shape[0], file == TP_KIND_PRIOR ? shape[1] : 1, NULL};
    return tensor->n_dims == (file == TP_KIND_PRIOR ? 2 : 1);
}

/* NeMo converts what it loads, so another type costs only precision, unless it cannot hold fractions. */
static tp_status check_dtype(const tp_scan *scan, const tp_loaded *loaded, tp_kind file, tp_dtype dtype,
                             tp_error *err) {
    bool is_mask = file == TP_KIND_VOICED_MASK,
         is_index = is_mask && tp_scan_dataset(scan)->dataset_class == TP_DATASET_FEATURES;
    tp_dtype wanted = is_index ? TP_BOOL : TP_FLOAT32;
    if (dtype == wanted || (is_mask && !is_index && !scan->verify->is_own)) return TP_OK;
    bool is_harmless = tp_dtype_is_float(dtype) && !is_index && !scan->verify->is_own;
    const char *fix = is_harmless ? "save it as float32, or leave it, as NeMo can load it" : NULL;
    return tp_verify_find(scan->verify, is_harmless ? TP_WARNING : TP_ERROR, "bad_dtype", loaded->place, NULL, fix, err,
                          "%s is %s, not %s", loaded->files[file].path.data, tp_dtype_name(dtype),
                          tp_dtype_name(wanted));
}

static tp_status take_floats(const tp_scan *scan, tp_loaded *loaded, tp_kind file, tp_error *err) {
    tp_loaded_file *f = &loaded->files[file];
    const tp_tensor *tensor = &f->parsed.tensors[0];
    tp_track track;
    if (!track_of(tp_scan_dataset(scan), file, tensor, &track)) return report_shape(scan, loaded, file, tensor, err);
    TP_TRY(check_dtype(scan, loaded, file, tensor->dtype, err));
    if (tensor->dtype != TP_FLOAT32) TP_TRY(tp_tensor_to_floats(tensor, &f->converted, err));
    f->values = track.values = tensor->dtype == TP_FLOAT32 ? tensor->data : f->converted.data;
    f->n_values = tp_tensor_count(tensor);
    if (file < TP_KIND_TOKENS) loaded->from_files.tracks[file] = track;
    return TP_OK;
}

static tp_status take_integers(const tp_scan *scan, tp_loaded *loaded, tp_kind file, tp_error *err) {
    tp_loaded_file *f = &loaded->files[file];
    tp_check_item *item = &loaded->from_files;
    if (file == TP_KIND_DURATIONS) {
        TP_TRY(tp_load_integers(scan, loaded, f->path.data, &f->parsed.tensors[0], &f->ints, &item->durations,
                                &item->n_durations, err));
        item->has_durations = item->n_durations >= 0;
        return TP_OK;
    }
    TP_TRY(tp_load_integers(scan, loaded, f->path.data, &f->parsed.tensors[0], &f->ints, &item->tokens, &item->n_tokens,
                            err));
    return tp_take_stored_tokens(scan, loaded, item->tokens, item->n_tokens, err);
}

static tp_status find_path(const tp_scan *scan, tp_loaded *loaded, tp_kind file, tp_error *err) {
    tp_buf *path = &loaded->files[file].path;
    tp_stamp stamp;
    const char *own_mel =
        file == TP_KIND_LOG_MEL ? cJSON_GetStringValue(tp_entry_field(&loaded->entry, "mel_filepath")) : NULL;
    if (!own_mel || !tp_file_stamp(own_mel, &stamp))
        return tp_sample_file_path(scan->verify, loaded->sample, file, path, err);
    tp_buf_clear(path);
    tp_buf_puts(path, own_mel);
    return tp_buf_status(path, err);
}

static tp_status load_file(const tp_scan *scan, tp_loaded *loaded, tp_kind file, tp_error *err) {
    tp_loaded_file *f = &loaded->files[file];
    TP_TRY(find_path(scan, loaded, file, err));
    tp_stamp stamp;
    if (!tp_file_try_read(f->path.data, TP_TENSOR_MAX_BYTES, &f->bytes, &stamp)) {
        if (tp_is_folder(f->path.data)) /* NeMo asks only whether the path exists */
            return tp_verify_find(scan->verify, TP_ERROR, "file_unreadable", loaded->place, NULL, "remove that folder",
                                  err, "%s is a folder, which NeMo will try to load", f->path.data);
        if (!tp_file_stamp(f->path.data, &stamp)) return note_absent(scan, loaded, file, err);
        tp_status status = tp_file_read(f->path.data, TP_TENSOR_MAX_BYTES, &f->bytes, err);
        if (status != TP_OK) return tp_findings_catch(&scan->verify->findings, loaded->place, status, err);
    }
    f->is_older_than_audio = stamp.modified_ns < loaded->audio_stamp.modified_ns;
    TP_TRY(tp_parse_loaded_file(scan, loaded, file, tp_scan_dataset(scan)->dataset_class == TP_DATASET_FEATURES, err));
    if (f->parsed.count == 0) return TP_OK;
    bool is_integers = file == TP_KIND_TOKENS || file == TP_KIND_DURATIONS;
    return is_integers ? take_integers(scan, loaded, file, err) : take_floats(scan, loaded, file, err);
}

/* With an `offset` key TextToSpeechDataset slices each file, rounding down where resampling the audio rounds up. A
 * slice that is a frame longer than the mel does no harm, as it starts in the right place. */
static void slice(const tp_scan *scan, tp_loaded *loaded, tp_kind file) {
    const cJSON *offset = tp_entry_field(&loaded->entry, "offset");
    const tp_track *whole = &loaded->from_files.tracks[file];
    if (!offset || !whole->present || whole->n_frames != loaded->from_files.n_frames) return;
    const tp_grid *grid = &tp_scan_dataset(scan)->made_with[file];
    double duration_s = cJSON_GetNumberValue(tp_entry_field(&loaded->entry, "duration"));
    int64_t first, count = tp_featurizer_slice(grid, offset->valuedouble, duration_s, whole->n_frames, &first);
    if (count > loaded->from_entry.n_frames) count = loaded->from_entry.n_frames;
    loaded->from_entry.tracks[file] = (tp_track){true, count, 1, NULL};
}

/* With no length from the audio, the files and durations are held to the first file that can be right. */
static void take_length_from_files(tp_loaded *loaded) {
    tp_check_item *item = &loaded->from_files;
    for (int file = 0; file < TP_N_TRACKS && !loaded->length_from; file++) {
        int64_t n_frames = item->tracks[file].n_frames;
        if (!loaded->files[file].values || n_frames < 1 || n_frames > item->n_frames) continue;
        loaded->length_from = loaded->files[file].path.data;
        loaded->from_entry.n_frames = item->n_frames = n_frames;
    }
    for (int file = 0; file < TP_N_TRACKS && loaded->length_from; file++)
        item->tracks[file].present &= !loaded->files[file].is_absent;
}

tp_status tp_load_files(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    for (tp_kind file = 0; file < TP_N_TENSORS; file++) {
        if (!tp_scan_dataset(scan)->folders[file]) continue;
        TP_TRY(load_file(scan, loaded, file, err));
        if (tp_scan_dataset(scan)->dataset_class == TP_DATASET_FEATURES && file < TP_KIND_TOKENS)
            slice(scan, loaded, file);
    }
    if (loaded->is_length_unknown) take_length_from_files(loaded);
    return tp_ask_for_token_means(loaded, err);
}
