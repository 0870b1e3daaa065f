/* The fields of a list's line, as the trainers take them. */
#include "base/path.h"
#include "base/utf8.h"
#include "base/words.h"
#include "text/unicode.h"
#include "trainers/list_reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In deviations. A build's own means come out the same but for rounding. */
#define SCALED_TOLERANCE 1e-3F

tp_status tp_list_refuse_fields(const tp_scan *scan, const tp_loaded *loaded, const char *form, tp_error *err) {
    size_t count = tp_line_of(scan->verify, loaded)->n_fields;
    return tp_findings_note(&scan->verify->findings, TP_ERROR, "bad_list", loaded->place, err,
                            "%s%sthe line has %zu %s; write each line as %s",
                            loaded->place.audio_filepath ? loaded->place.audio_filepath : "",
                            loaded->place.audio_filepath ? ": " : "", count, count == 1 ? "field" : "fields", form);
}

tp_status tp_list_check_fields(const tp_scan *scan, const tp_loaded *loaded, size_t n_needed, const char *form,
                               bool *is_sound, tp_error *err) {
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    *is_sound = false;
    if (line->n_swallowed_lines > 0)
        return tp_loaded_fault(
            scan, loaded, "open_quote", "put the whole field in quotes and double those within it, or remove the quote",
            err, "a field opens with a quote that its line does not close, so the next %u %s part of it",
            line->n_swallowed_lines, tp_plural(line->n_swallowed_lines, "line becomes", "lines become"));
    if (line->n_fields < n_needed || (line->n_fields > line->n_usual_fields && line->n_usual_fields >= n_needed))
        return tp_list_refuse_fields(scan, loaded, form, err);
    *is_sound = true;
    return TP_OK;
}

tp_status tp_list_check_words(const tp_scan *scan, const tp_loaded *loaded, const char *text, bool *has_words,
                              tp_error *err) {
    *has_words = tp_has_word(text);
    return *has_words ? TP_OK
                      : tp_loaded_fault(scan, loaded, "no_tokens", "write what is said, or remove the line", err,
                                        "the line has no words");
}

void tp_list_give_ids(tp_loaded *loaded, int64_t n_symbols) {
    tp_check_item *item = &loaded->from_files;
    item->has_tokens = true;
    item->tokens = loaded->listed_tokens.data;
    item->n_tokens = (int64_t)loaded->listed_tokens.count;
    item->n_symbols = n_symbols;
}

tp_status tp_list_check_token_bounds(const tp_scan *scan, const tp_loaded *loaded, int64_t least, int64_t most,
                                     tp_error *err) {
    int64_t n_frames = loaded->from_entry.n_frames;
    if (most <= n_frames) return TP_OK;
    return tp_verify_find(scan->verify, least > n_frames ? TP_ERROR : TP_WARNING, "too_many_tokens", loaded->place,
                          NULL, "check that the transcript belongs to this clip, or remove the line", err,
                          "the text will have %s%lld tokens, and the audio has %lld frames",
                          least == most      ? ""
                          : least > n_frames ? "at least "
                                             : "up to ",
                          (long long)(least > n_frames ? least : most), (long long)n_frames);
}

tp_status tp_list_note_form(const tp_scan *scan, const char *form, bool way, tp_error *err) {
    tp_lists *lists = scan->verify->state;
    pthread_mutex_lock(&scan->verify->lock);
    tp_status status = tp_names_add(&lists->forms[way], form, NULL, err);
    pthread_mutex_unlock(&scan->verify->lock);
    return status;
}

/* Adds the token in loaded->scratch. The checker is given their count alone, since the trainer numbers them itself. */
static tp_status add_token(const tp_scan *scan, tp_loaded *loaded, bool (*is_stock)(const char *), bool *has_unknown,
                           tp_error *err) {
    const tp_id_table *symbols = &((const tp_lists *)scan->verify->state)->symbols;
    const char *symbol = tp_buf_text(&loaded->scratch);
    TP_TRY(tp_buf_status(&loaded->scratch, err));
    TP_TRY(tp_ints_push(&loaded->listed_tokens, 0, err));
    if (*has_unknown || (symbols->size > 0 ? tp_id_table_find(symbols, symbol) >= 0 : is_stock(symbol))) return TP_OK;
    *has_unknown = true;
    return tp_loaded_fault(
        scan, loaded, "symbol_not_in_trainer",
        "add it to the trainer's text/symbols.py, and give symbols=FILE with all of its symbols, one per line", err,
        "the trainer has no symbol for \"%s\" and drops it, which leaves too few tokens", symbol);
}

tp_status tp_list_take_phones(const tp_scan *scan, tp_loaded *loaded, const char *text, bool (*is_stock)(const char *),
                              tp_error *err) {
    size_t size = strlen(text);
    if (text[0] != '{' || strcspn(text, "}") != size - 1)
        return tp_verify_unchecked(scan->verify, err, "the tokens of texts that are not one {list of phones}");
    bool has_unknown = false;
    for (const char *at = text + 1; *(at += strspn(at, " \t")) != '}'; at += size) {
        tp_buf_clear(&loaded->scratch);
        tp_buf_append(&loaded->scratch, at, size = strcspn(at, " \t}"));
        TP_TRY(add_token(scan, loaded, is_stock, &has_unknown, err));
    }
    tp_list_give_ids(loaded, 1);
    return TP_OK;
}

/* Only a build's text is known to pass the trainer's cleaners unchanged. */
tp_status tp_list_take_characters(const tp_scan *scan, tp_loaded *loaded, const char *text,
                                  bool (*is_stock)(const char *), tp_error *err) {
    if (!text[strspn(text, " \t")])
        return tp_loaded_fault(scan, loaded, "no_tokens", NULL, err, "the line has no text");
    if (!scan->verify->is_own)
        return tp_verify_unchecked(scan->verify, err, "the number of tokens, which the trainer's cleaners decide");
    bool has_unknown = false;
    for (const char *at = text; *at;) {
        tp_buf_clear(&loaded->scratch);
        do tp_buf_putc(&loaded->scratch, *at++);
        while ((*at & 0xC0) == 0x80);
        TP_TRY(add_token(scan, loaded, is_stock, &has_unknown, err));
    }
    for (int i = 0; i < 2 * scan->set->settings->pad_with_space; i++)
        TP_TRY(tp_ints_push(&loaded->listed_tokens, 0, err));
    tp_list_give_ids(loaded, 1);
    return TP_OK;
}

tp_status tp_list_take_speaker_name(const tp_scan *scan, tp_loaded *loaded, const char *name, tp_error *err) {
    const tp_verify *verify = scan->verify;
    tp_check_item *item = &loaded->from_files;
    item->speaker_id = tp_id_table_find(&verify->speakers, name);
    item->n_speakers = (int64_t)verify->speakers.names.count;
    item->has_speaker = item->speaker_id >= 0;
    if (item->has_speaker || !verify->has_speakers) return TP_OK;
    return tp_loaded_fault(scan, loaded, "unknown_speaker", NULL, err, "speaker \"%s\" is not in " TP_SPEAKERS_JSON,
                           name);
}

tp_status tp_list_take_speaker_number(const tp_scan *scan, tp_loaded *loaded, const char *field, tp_error *err) {
    int64_t n_speakers = scan->verify->speakers.size;
    tp_check_item *item = &loaded->from_files;
    char *end;
    item->speaker_id = strtoll(field, &end, 10);
    item->n_speakers = n_speakers > 0 ? n_speakers : INT64_MAX;
    item->has_speaker = end > field && !end[strspn(end, " \t")];
    if (!item->has_speaker)
        return tp_loaded_fault(scan, loaded, "bad_list", "number the speakers from 0, and keep \"|\" out of the text",
                               err, "the last field, \"%.*s\", is not a speaker's number", TP_CUT(field, 40));
    if (n_speakers > 0) return TP_OK;
    return tp_verify_unchecked(scan->verify, err, "the upper bound of speaker ids: there is no " TP_SPEAKERS_JSON);
}

static bool durations_cover(const tp_check_item *item, int64_t n_frames) {
    for (int64_t i = 0; i < item->n_durations; i++) {
        if (item->durations[i] < 0 || item->durations[i] > n_frames) return false;
        n_frames -= item->durations[i];
    }
    return n_frames == 0;
}

static tp_status copy_frames(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, tp_error *err) {
    const tp_loaded_file *track = &loaded->files[kind];
    const tp_check_item *item = &loaded->from_files;
    if (!track->values || loaded->other_file.n_values != item->n_durations || !durations_cover(item, track->n_values))
        return tp_verify_unchecked(scan->verify, err, "the content of %s/, where no stored frames lead to it",
                                   tp_kind_name(kind));
    TP_TRY(tp_floats_resize(&loaded->means, (size_t)item->n_durations, err));
    TP_TRY(tp_floats_resize(&loaded->frames, (size_t)track->n_values, err));
    memcpy(loaded->frames.data, track->values, loaded->frames.count * sizeof *track->values);
    return TP_OK;
}

tp_status tp_load_token_values(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, tp_error *err) {
    const tp_verify *verify = scan->verify;
    const tp_check_item *item = &loaded->from_files;
    tp_loaded_file *f = &loaded->other_file;
    loaded->frames.count = 0;
    TP_TRY(tp_path_join(verify->dir, "", &f->path, err));
    tp_scheme_put_tensor_name(&verify->trainer->scheme, tp_kind_name(kind), tp_sample_name(verify, loaded->sample),
                              &f->path);
    TP_TRY(tp_load_other_file(scan, loaded, kind, err));
    if (!f->values || !item->has_durations) return TP_OK;
    bool is_by_token = f->n_values == item->n_durations, is_by_frame = f->n_values == item->n_frames;
    if (!is_by_token && !is_by_frame)
        return tp_loaded_fault(scan, loaded, "token_means", NULL, err,
                               "%s has %lld values for %lld durations and %lld frames", f->path.data,
                               (long long)f->n_values, (long long)item->n_durations, (long long)item->n_frames);
    const char *form = kind == TP_KIND_PITCH ? "have pitch for each token, and others for each frame"
                                             : "have energy for each token, and others for each frame";
    if (is_by_token != is_by_frame) TP_TRY(tp_list_note_form(scan, form, is_by_frame, err));
    return verify->request->deep ? copy_frames(scan, loaded, kind, err) : TP_OK;
}

tp_status tp_check_token_values(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    const tp_loaded_file *f = &loaded->other_file;
    const float *means = loaded->means.data;
    for (int64_t i = 0; i < f->n_values; i++)
        if (!(fabsf(f->values[i] - means[i]) <= SCALED_TOLERANCE * (1 + fabsf(means[i]))))
            return tp_loaded_fault(scan, loaded, "token_means", NULL, err,
                                   "%s has %g for token %lld, whose frames give %g", f->path.data, f->values[i],
                                   (long long)i, means[i]);
    return TP_OK;
}
