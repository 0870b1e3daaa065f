#include "trainers/loaded.h"

#include "base/hash.h"
#include "base/path.h"
#include "dsp/pcm.h"

#include <string.h>

static void reset_file(tp_loaded_file *f) {
    f->values = NULL;
    f->parsed.count = 0;
    f->had_values = f->is_absent = f->is_older_than_audio = false;
    tp_buf_clear(&f->path);
    tp_buf_clear(&f->bytes);
}

void tp_loaded_reset(tp_loaded *loaded, tp_sample *sample) {
    loaded->sample = sample;
    loaded->length_from = NULL;
    loaded->lacks_audio = false;
    loaded->listed_tokens.count = 0;
    loaded->from_entry = loaded->from_files = (tp_check_item){0};
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++) reset_file(&loaded->files[kind]);
    reset_file(&loaded->other_file);
}

static void pass_file(tp_loaded_file *f, tp_loaded_file *next) {
    tp_buf bytes = next->bytes;
    tp_floats converted = next->converted;
    next->bytes = f->bytes;
    next->converted = f->converted;
    f->bytes = bytes;
    f->converted = converted;
    f->had_values = f->values != NULL;
    f->values = NULL;
}

void tp_loaded_pass_wide_files(tp_loaded *loaded, tp_loaded *next) {
    pass_file(&loaded->files[TP_KIND_LOG_MEL], &next->files[TP_KIND_LOG_MEL]);
    pass_file(&loaded->files[TP_KIND_PRIOR], &next->files[TP_KIND_PRIOR]);
    pass_file(&loaded->other_file, &next->other_file);
}

static void free_file(tp_loaded_file *f) {
    tp_buf_free(&f->path);
    tp_buf_free(&f->bytes);
    tp_tensor_file_free(&f->parsed);
    tp_floats_free(&f->converted);
    tp_ints_free(&f->ints);
}

void tp_loaded_free(tp_loaded *loaded) {
    tp_entry_free(&loaded->entry);
    tp_buf_free(&loaded->audio_path);
    tp_buf_free(&loaded->scratch);
    tp_encoded_free(&loaded->encoded);
    tp_wording_work_free(&loaded->wording);
    tp_transcript_free(&loaded->transcript);
    tp_ints_free(&loaded->listed_tokens);
    tp_ints_free(&loaded->listed_durations);
    tp_floats_free(&loaded->frames);
    tp_floats_free(&loaded->means);
    tp_floats_free(&loaded->token_pitch);
    tp_floats_free(&loaded->token_energy);
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++) free_file(&loaded->files[kind]);
    free_file(&loaded->other_file);
}

tp_status tp_decode_at(tp_chain *audio, const char *path, int rate_hz, tp_error *err) {
    TP_TRY(tp_chain_decode(audio, path, NULL, TP_READ_UNMENDED, err));
    return tp_chain_resample(audio, rate_hz, TP_RESAMPLER_SOXR_HQ, err);
}

tp_status tp_decode_for_set(tp_chain *audio, const char *path, const tp_sample_set *set, int64_t *n_unpadded_samples,
                            tp_error *err) {
    TP_TRY(tp_decode_at(audio, path, set->grid.rate_hz, err));
    int64_t margin = set->n_margin_samples;
    if (margin > 0)
        tp_chain_cut(audio, audio->n_samples > 2 * margin ? margin : 0,
                     audio->n_samples > 2 * margin ? audio->n_samples - margin : 0);
    if (set->settings->trim && audio->n_samples > 0) TP_TRY(tp_chain_trim(audio, &set->settings->trim_spec, err));
    *n_unpadded_samples = audio->n_samples;
    return tp_chain_pad(audio, tp_padded_length(audio->n_samples, set->pad_multiple), err);
}

tp_status tp_check_audio_hash(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    bool is_flac = strcmp(tp_path_extension(loaded->audio_path.data), ".flac") == 0;
    const tp_stored_file *recorded =
        tp_recorded_file(scan->verify, loaded->sample, is_flac ? TP_KIND_FLAC : TP_KIND_WAV);
    if (!recorded)
        return scan->verify->is_own
                   ? tp_verify_unchecked(scan->verify, err, "the hashes of files that the ledger does not list")
                   : TP_OK;
    uint64_t hash;
    TP_TRY(tp_hash_file(loaded->audio_path.data, &hash, err));
    if (hash == recorded->hash) return TP_OK;
    return tp_verify_find(scan->verify, TP_ERROR, "file_modified", loaded->place, NULL, TP_FIX_MODIFIED, err,
                          "%s is not what the features were made from",
                          scan->verify->moved_from ? loaded->audio_path.data : "the audio");
}

tp_status tp_parse_loaded_file(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, bool is_npy, tp_error *err) {
    tp_verify *verify = scan->verify;
    tp_loaded_file *f = kind < TP_N_TENSORS ? &loaded->files[kind] : &loaded->other_file;
    const tp_stored_file *recorded = kind < TP_N_TENSORS ? tp_recorded_file(verify, loaded->sample, kind) : NULL;
    bool is_as_written = recorded && tp_hash_contents(&(tp_bytes){f->bytes.data, f->bytes.size}, 1) == recorded->hash;
    if (recorded) loaded->sample->hashed |= TP_BIT(kind);
    f->parsed.skips_crc = is_as_written;
    tp_status status =
        (is_npy ? tp_npy_parse : tp_pt_parse)(&f->parsed, f->path.data, f->bytes.data, f->bytes.size, err);
    /* torch still loads its old format, which we do not read. */
    if (status == TP_ERR_DATA && !verify->is_own && tp_pt_is_legacy(f->bytes.data, f->bytes.size))
        return tp_verify_unchecked(verify, err, "cache files in the format of torch before 1.6");
    if (status != TP_OK) return tp_verify_catch(verify, loaded->place, status, err);
    if (recorded && !is_as_written)
        TP_TRY(tp_loaded_fault(scan, loaded, "file_modified", TP_FIX_MODIFIED, err, "%s is not what the build wrote",
                               f->path.data));
    if (!f->parsed.is_dict) return TP_OK;
    f->parsed.count = 0;
    return tp_loaded_fault(scan, loaded, "bad_shape", NULL, err, "%s holds a dict, not a tensor", f->path.data);
}

tp_status tp_take_stored_tokens(const tp_scan *scan, tp_loaded *loaded, const int64_t *tokens, int64_t n_tokens,
                                tp_error *err) {
    tp_check_item *item = &loaded->from_files;
    int64_t n_symbols = scan->verify->symbols.size;
    item->has_tokens = n_tokens >= 0;
    item->tokens = tokens;
    item->n_tokens = n_tokens;
    item->n_symbols = n_symbols > 0 ? n_symbols : INT64_MAX;
    if (n_symbols > 0) return TP_OK;
    return tp_verify_unchecked(scan->verify, err, "the upper bound of stored token ids: there is no " TP_SYMBOLS_JSON);
}

tp_status tp_ask_for_token_means(tp_loaded *loaded, tp_error *err) {
    tp_check_item *item = &loaded->from_files;
    if (!item->has_durations) return TP_OK;
    TP_TRY(tp_floats_resize(&loaded->token_pitch, (size_t)item->n_durations, err));
    TP_TRY(tp_floats_resize(&loaded->token_energy, (size_t)item->n_durations, err));
    if (loaded->files[TP_KIND_PITCH].values) item->token_pitch = loaded->token_pitch.data;
    if (loaded->files[TP_KIND_ENERGY].values) item->token_energy = loaded->token_energy.data;
    return TP_OK;
}
