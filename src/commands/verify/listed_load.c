#include "audio/audio.h"
#include "base/path.h"
#include "base/utf8.h"
#include "commands/verify/listed.h"
#include "trainers/fastpitch_dle.h"
#include "trainers/fastspeech2.h"

#include <stdlib.h>
#include <string.h>

#define find(lists, loaded, code, fix, err, ...)                                                                       \
    tp_verify_find((lists)->verify, TP_ERROR, code, (loaded)->place, NULL, fix, err, __VA_ARGS__)

static void note_form(tp_lists *lists, tp_list_form form, bool way) {
    atomic_fetch_or(&lists->forms[form], 1U << way);
}

/* Reads the file at f->path. *tensor is NULL if there is none with that many dimensions, which has been reported. */
static tp_status read_tensor(tp_lists *lists, tp_listed_line *loaded, tp_kind file, int n_dims, const char *shape,
                             const tp_tensor **tensor, tp_error *err) {
    tp_listed_file *f = &loaded->files[file];
    bool is_npy = tp_trainer_of(lists->settings)->scheme.is_npy;
    *tensor = NULL;
    TP_TRY(tp_buf_status(&f->path, err));
    tp_status status = tp_file_read(f->path.data, TP_TENSOR_MAX_BYTES, &f->bytes, err);
    if (status == TP_OK && !is_npy && tp_pt_is_legacy(f->bytes.data, f->bytes.size))
        return tp_verify_unchecked(lists->verify, err, "files in the format of torch before 1.6");
    if (status == TP_OK)
        status = (is_npy ? tp_npy_parse : tp_pt_parse)(&f->parsed, f->path.data, f->bytes.data, f->bytes.size, err);
    if (status != TP_OK) return tp_verify_catch(lists->verify, loaded->place, status, err);
    if (f->parsed.is_dict || f->parsed.tensors->n_dims != n_dims)
        return find(lists, loaded, "bad_shape", NULL, err, "%s is not a tensor of the shape [%s]", f->path.data, shape);
    *tensor = f->parsed.tensors;
    return TP_OK;
}

/* The same as a track, whose frames lie along `frame_axis`. It is absent after a fault. A `width` of 0 takes any. */
static tp_status read_track(tp_lists *lists, tp_listed_line *loaded, tp_kind file, int n_dims, int frame_axis,
                            int64_t width, const char *shape, tp_track *track, tp_error *err) {
    tp_listed_file *f = &loaded->files[file];
    const tp_tensor *tensor;
    TP_TRY(read_tensor(lists, loaded, file, n_dims, shape, &tensor, err));
    if (!tensor) return TP_OK;
    int64_t found = n_dims == 1 ? 1 : tensor->shape[!frame_axis];
    if (width > 0 && found != width)
        return find(lists, loaded, "bad_shape",
                    file == TP_KIND_LOG_MEL ? "give n_mels= if the trainer's differs" : NULL, err,
                    "%s has the shape [%lld, %lld], not [%s] with %lld", f->path.data, (long long)tensor->shape[0],
                    (long long)tensor->shape[1], shape, (long long)width);
    if (!tp_dtype_is_float(tensor->dtype))
        TP_TRY(find(lists, loaded, "bad_dtype", NULL, err, "%s is %s, not float32", f->path.data,
                    tp_dtype_name(tensor->dtype)));
    if (tensor->dtype != TP_FLOAT32) TP_TRY(tp_tensor_to_floats(tensor, &f->floats, err));
    *track =
        (tp_track){true, tensor->shape[frame_axis], found, tensor->dtype == TP_FLOAT32 ? tensor->data : f->floats.data};
    return TP_OK;
}

/* Adds the token in loaded->word. The checker is given its count alone, since the trainer numbers symbols itself. */
static tp_status add_token(tp_lists *lists, tp_listed_line *loaded, bool (*is_stock)(const char *), bool *has_unknown,
                           tp_error *err) {
    const char *symbol = tp_buf_text(&loaded->word);
    TP_TRY(tp_buf_status(&loaded->word, err));
    TP_TRY(tp_ints_push(&loaded->tokens, 0, err));
    if (*has_unknown || (lists->symbols.size > 0 ? tp_id_table_find(&lists->symbols, symbol) >= 0 : is_stock(symbol)))
        return TP_OK;
    *has_unknown = true;
    return find(lists, loaded, "symbol_not_in_trainer",
                "add it to the trainer's text/symbols.py, and give symbols=FILE with all of its symbols, one per line",
                err, "the trainer has no symbol for \"%s\" and drops it, which leaves too few tokens", symbol);
}

static void give_tokens(tp_listed_line *loaded) {
    tp_check_item *item = &loaded->by_frame;
    item->has_tokens = true;
    item->tokens = loaded->tokens.data;
    item->n_tokens = (int64_t)loaded->tokens.count;
    item->n_symbols = 1;
}

static tp_status take_phones(tp_lists *lists, const char *text, tp_listed_line *loaded, tp_error *err) {
    size_t size = strlen(text);
    if (text[0] != '{' || strcspn(text, "}") != size - 1)
        return tp_verify_unchecked(lists->verify, err, "the tokens of texts that are not one {list of phones}");
    bool has_unknown = false;
    for (const char *at = text + 1; *(at += strspn(at, " \t")) != '}'; at += size) {
        tp_buf_clear(&loaded->word);
        tp_buf_append(&loaded->word, at, size = strcspn(at, " \t}"));
        TP_TRY(add_token(lists, loaded, tp_fs2_has_phone, &has_unknown, err));
    }
    give_tokens(loaded);
    return TP_OK;
}

static tp_status take_durations(tp_lists *lists, tp_listed_line *loaded, tp_error *err) {
    const tp_tensor *tensor;
    TP_TRY(read_tensor(lists, loaded, TP_KIND_DURATIONS, 1, "tokens", &tensor, err));
    if (!tensor) return TP_OK;
    tp_status status = tp_tensor_to_ints(tensor, &loaded->durations, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", loaded->files[TP_KIND_DURATIONS].path.data);
    if (status != TP_OK) return tp_verify_catch(lists->verify, loaded->place, status, err);
    loaded->by_frame.has_durations = true;
    loaded->by_frame.durations = loaded->durations.data;
    loaded->by_token.n_frames = loaded->by_frame.n_durations = (int64_t)loaded->durations.count;
    return TP_OK;
}

/* Pitch and energy have a value for each token or, if the trainer is set to frame_level, for each frame. */
static tp_status take_variance(tp_lists *lists, tp_listed_line *loaded, tp_kind file, tp_error *err) {
    const tp_listed_file *f = &loaded->files[file];
    tp_track track = {0};
    TP_TRY(read_track(lists, loaded, file, 1, 0, 0, "tokens", &track, err));
    if (!track.present || !loaded->by_frame.has_durations) return TP_OK;
    bool is_by_token = track.n_frames == loaded->by_token.n_frames,
         is_by_frame = track.n_frames == loaded->by_frame.n_frames;
    if (!is_by_token && !is_by_frame)
        return find(lists, loaded, "token_means", NULL, err, "%s has %lld values for %lld durations and %lld frames",
                    f->path.data, (long long)track.n_frames, (long long)loaded->by_token.n_frames,
                    (long long)loaded->by_frame.n_frames);
    if (is_by_token != is_by_frame)
        note_form(lists, file == TP_KIND_PITCH ? TP_FORM_PITCH : TP_FORM_ENERGY, is_by_frame);
    (is_by_token ? &loaded->by_token : &loaded->by_frame)->tracks[file] = track;
    return TP_OK;
}

static tp_status load_fs2(tp_lists *lists, const tp_list_line *line, tp_listed_line *loaded, tp_error *err) {
    static const char *const kinds[] = {[TP_KIND_LOG_MEL] = "mel",
                                        [TP_KIND_PITCH] = "pitch",
                                        [TP_KIND_ENERGY] = "energy",
                                        [TP_KIND_DURATIONS] = "duration"};
    if (line->n_fields != 4)
        return find(lists, loaded, "bad_list", "write each line as name|speaker|{phones}|text, with no other \"|\"",
                    err, "the line has %zu fields, not 4", line->n_fields);
    const char *speaker = line->fields[1];
    for (size_t file = 0; file < TP_COUNT(kinds); file++) {
        if (!kinds[file]) continue;
        TP_TRY(tp_path_join(lists->verify->dir, "", &loaded->files[file].path, err));
        tp_buf_printf(&loaded->files[file].path, "%s/%s-%s-%s.npy", kinds[file], speaker, kinds[file], line->fields[0]);
    }
    tp_check_item *item = &loaded->by_frame;
    item->speaker_id = tp_id_table_find(&lists->speakers, speaker);
    item->n_speakers = (int64_t)lists->speakers.names.count; /* which is how the trainer sizes its embedding */
    item->has_speaker = item->speaker_id >= 0;
    if (!item->has_speaker && lists->has_speakers)
        TP_TRY(
            find(lists, loaded, "unknown_speaker", NULL, err, "speaker \"%s\" is not in " TP_SPEAKERS_JSON, speaker));
    TP_TRY(read_track(lists, loaded, TP_KIND_LOG_MEL, 2, 0, lists->settings->n_mels, "frames, bands",
                      &item->tracks[TP_KIND_LOG_MEL], err));
    if (!item->tracks[TP_KIND_LOG_MEL].present) return TP_OK;
    item->n_frames = item->tracks[TP_KIND_LOG_MEL].n_frames;
    TP_TRY(take_phones(lists, line->fields[2], loaded, err));
    TP_TRY(take_durations(lists, loaded, err));
    TP_TRY(take_variance(lists, loaded, TP_KIND_PITCH, err));
    return take_variance(lists, loaded, TP_KIND_ENERGY, err);
}

/* Only a build's text is known to pass the trainer's cleaners unchanged. */
static tp_status take_characters(tp_lists *lists, const char *text, tp_listed_line *loaded, tp_error *err) {
    if (!text[strspn(text, " \t")]) return find(lists, loaded, "no_tokens", NULL, err, "the line has no text");
    if (!lists->verify->is_own)
        return tp_verify_unchecked(lists->verify, err, "the number of tokens, which the trainer's cleaners decide");
    bool has_unknown = false;
    for (const char *at = text; *at;) {
        tp_buf_clear(&loaded->word);
        do tp_buf_putc(&loaded->word, *at++);
        while ((*at & 0xC0) == 0x80);
        TP_TRY(add_token(lists, loaded, tp_dle_has_character, &has_unknown, err));
    }
    for (int i = 0; i < 2 * lists->settings->pad_with_space; i++) TP_TRY(tp_ints_push(&loaded->tokens, 0, err));
    give_tokens(loaded);
    return TP_OK;
}

static tp_status take_speaker_number(tp_lists *lists, const char *field, tp_listed_line *loaded, tp_error *err) {
    char *end;
    tp_check_item *item = &loaded->by_frame;
    item->speaker_id = strtoll(field, &end, 10);
    item->n_speakers = lists->speakers.size > 0 ? lists->speakers.size : INT64_MAX;
    item->has_speaker = end > field && !end[strspn(end, " \t")];
    if (!item->has_speaker)
        return find(lists, loaded, "bad_list", "number the speakers from 0, and keep \"|\" out of the text", err,
                    "the last field, \"%.*s\", is not a speaker's number", TP_CUT(field, 40));
    if (lists->speakers.size > 0) return TP_OK;
    return tp_verify_unchecked(lists->verify, err, "the upper bound of speaker ids: there is no " TP_SPEAKERS_JSON);
}

/* The trainer computes the mel of a line that names audio. */
static tp_status take_audio_length(tp_lists *lists, tp_listed_line *loaded, tp_error *err) {
    const char *path = loaded->files[TP_KIND_LOG_MEL].path.data;
    tp_grid grid = tp_settings_grid(lists->settings);
    tp_audio_info info;
    tp_status status = tp_audio_probe(path, &info, err);
    if (status != TP_OK) return tp_verify_catch(lists->verify, loaded->place, status, err);
    if (info.rate_hz != grid.rate_hz)
        return find(lists, loaded, "sample_rate_differs", "resample it, or give sample_rate= if the trainer's differs",
                    err, "it is at %d Hz, not %d", info.rate_hz, grid.rate_hz);
    if (info.n_channels != 1)
        return find(lists, loaded, "stereo_audio", NULL, err, "it has %d channels", info.n_channels);
    loaded->by_frame.n_frames = tp_grid_frames(&grid, info.n_samples);
    return TP_OK;
}

static tp_status take_prior(tp_lists *lists, const char *mel, tp_listed_line *loaded, tp_error *err) {
    TP_TRY(tp_path_stem(mel, &loaded->word, err));
    TP_TRY(tp_scheme_path(&tp_fastpitch_dle.scheme, lists->verify->dir, TP_KIND_PRIOR, tp_buf_text(&loaded->word),
                          &loaded->files[TP_KIND_PRIOR].path, err));
    return read_track(lists, loaded, TP_KIND_PRIOR, 2, 0, 0, "frames, tokens", &loaded->by_frame.tracks[TP_KIND_PRIOR],
                      err);
}

static bool names_tensor(const char *field) {
    return strcmp(tp_path_extension(field), ".pt") == 0;
}

static tp_status load_dle(tp_lists *lists, const tp_list_line *line, tp_listed_line *loaded, tp_error *err) {
    tp_check_item *item = &loaded->by_frame;
    bool has_mel = names_tensor(line->fields[0]), has_pitch = line->n_fields > 2 && names_tensor(line->fields[1]);
    size_t text = 1 + has_pitch;
    if (line->n_fields <= text || line->n_fields > text + 2)
        return find(lists, loaded, "bad_list",
                    "write each line as mel or audio|pitch|text|speaker, or leave out the pitch or the speaker", err,
                    "the line has %zu fields", line->n_fields);
    note_form(lists, TP_FORM_MEL, has_mel);
    note_form(lists, TP_FORM_PITCH, has_pitch);
    note_form(lists, TP_FORM_SPEAKER, line->n_fields > text + 1);
    TP_TRY(tp_path_join(lists->verify->dir, line->fields[0], &loaded->files[TP_KIND_LOG_MEL].path, err));
    TP_TRY(has_mel ? read_track(lists, loaded, TP_KIND_LOG_MEL, 2, 1, lists->settings->n_mels, "bands, frames",
                                &item->tracks[TP_KIND_LOG_MEL], err)
                   : take_audio_length(lists, loaded, err));
    if (has_mel) item->n_frames = item->tracks[TP_KIND_LOG_MEL].n_frames;
    if (item->n_frames == 0 && !item->tracks[TP_KIND_LOG_MEL].present) return TP_OK;
    if (line->n_fields > text + 1) TP_TRY(take_speaker_number(lists, line->fields[text + 1], loaded, err));
    TP_TRY(take_characters(lists, line->fields[text], loaded, err));
    if (lists->has_priors) TP_TRY(take_prior(lists, line->fields[0], loaded, err));
    if (!has_pitch) return tp_verify_unchecked(lists->verify, err, "pitch that the trainer has yet to compute");
    TP_TRY(tp_path_join(lists->verify->dir, line->fields[1], &loaded->files[TP_KIND_PITCH].path, err));
    return read_track(lists, loaded, TP_KIND_PITCH, 2, 1, 1, "1, frames", &item->tracks[TP_KIND_PITCH], err);
}

tp_status tp_listed_load(tp_lists *lists, const tp_list_line *line, tp_listed_line *loaded, tp_error *err) {
    loaded->place = (tp_place){(size_t)(line - lists->lines) + 1, line->list, line->number,
                               line->fields[0][0] ? line->fields[0] : NULL};
    loaded->by_frame = loaded->by_token = (tp_check_item){0};
    loaded->tokens.count = 0;
    return (lists->settings->layout == &tp_fastspeech2.layout ? load_fs2 : load_dle)(lists, line, loaded, err);
}

void tp_listed_line_free(tp_listed_line *loaded) {
    for (tp_listed_file *f = loaded->files; f < loaded->files + TP_N_TENSORS; f++) {
        tp_buf_free(&f->path);
        tp_buf_free(&f->bytes);
        tp_tensor_file_free(&f->parsed);
        tp_floats_free(&f->floats);
    }
    tp_ints_free(&loaded->tokens);
    tp_ints_free(&loaded->durations);
    tp_buf_free(&loaded->word);
}
