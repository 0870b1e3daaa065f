#include "corpus/sources/rows.h"

#include "base/utf8.h"
#include "base/words.h"
#include "corpus/sources/subsets.h"
#include "text/language.h"

#include <string.h>

static const char *cell(const tp_row *row, int role) {
    return row->of[role] ? row->of[role] : "";
}

static const char *keep_cell(tp_rows *rows, const tp_row *row, int role) {
    return cell(row, role)[0] ? tp_strings_add(&rows->corpus->strings, "%s", cell(row, role)) : NULL;
}

/* Line breaks become one space, as do no-break spaces: tokenizers have no symbol for them, and would join the words. */
static const char *keep_text(tp_rows *rows, const char *text) {
    if (!text[0]) return NULL;
    tp_buf_clear(&rows->scratch);
    while (*text) {
        size_t run = strspn(text, " \t\r\n");
        bool has_break = memchr(text, '\n', run) || memchr(text, '\r', run);
        size_t size = has_break ? run : strncmp(text, "\u00a0", 2) == 0 ? 2 : 0;
        size_t n_copied = size ? 0 : run ? run : 1 + strcspn(text + 1, " \t\r\n\xc2");
        tp_buf_append(&rows->scratch, size ? " " : text, size ? 1 : n_copied);
        text += size + n_copied;
    }
    rows->corpus->strings.failed |= rows->scratch.failed;
    return tp_strings_add(&rows->corpus->strings, "%s", tp_buf_text(&rows->scratch));
}

static void take_language(tp_rows *rows, const tp_row *row, tp_source_clip *clip) {
    const char *language = cell(row, TP_COLUMN_LANGUAGE);
    if (tp_language_of(language).code[0]) clip->language = keep_cell(rows, row, TP_COLUMN_LANGUAGE);
    if (clip->language || !language[0] || rows->has_warned_of_language) return;
    rows->has_warned_of_language = true;
    tp_strings_add(
        &rows->corpus->warnings,
        "%s:%zu: the language \"%.*s\" is not a tag such as en or pt-BR, so it and any others like it are not "
        "used; correct them, or give language= to build",
        clip->list, clip->line, TP_CUT(language, 40));
}

static tp_status take_cells(tp_rows *rows, const tp_row *row, tp_source_clip *clip, tp_error *err) {
    clip->normalized_text = keep_text(rows, cell(row, TP_COLUMN_NORMALIZED));
    clip->text = cell(row, TP_COLUMN_TEXT)[0] ? keep_text(rows, cell(row, TP_COLUMN_TEXT)) : clip->normalized_text;
    take_language(rows, row, clip);
    if (!tp_parse_double(cell(row, TP_COLUMN_START), &clip->start_s) ||
        !tp_parse_double(cell(row, TP_COLUMN_END), &clip->end_s))
        clip->start_s = clip->end_s = 0;
    if (!clip->text)
        return tp_source_leave_out(clip, "text_missing", err, "\"%.*s\" has no text; add it to the row",
                                   TP_CUT(cell(row, TP_COLUMN_ID), 200));
    if (!row->of[TP_COLUMN_SPEAKER] || rows->corpus->request->options.speaker_level == TTSPREP_NO_SPEAKERS)
        return TP_OK;
    clip->speaker = keep_cell(rows, row, TP_COLUMN_SPEAKER);
    return clip->speaker ? TP_OK
                         : tp_source_leave_out(clip, "speaker_missing", err, "its speaker is empty; fill it in");
}

static tp_status attach_audio(tp_rows *rows, const tp_row *row, tp_audio_match found, tp_source_clip *clip,
                              tp_error *err) {
    tp_source_corpus *corpus = rows->corpus;
    const char *id = cell(row, TP_COLUMN_ID), *subset = cell(row, TP_COLUMN_SUBSET);
    if (found.file == TP_NO_INDEX)
        return tp_source_leave_out(clip, "audio_missing", err,
                                   "no audio for \"%.*s\" in %s; correct the id, or give --audio-dir", TP_CUT(id, 200),
                                   rows->ids.searched.data);
    tp_source_file *files = corpus->files.items, *file = &files[found.file];
    size_t index = (size_t)(clip - corpus->clips), first = file->clip;
    if (first == TP_NO_INDEX) file->clip = index;
    if (found.rival != TP_NO_INDEX) {
        if (files[found.rival].clip == TP_NO_INDEX) files[found.rival].clip = index;
        return tp_source_leave_out(clip, "ambiguous_audio", err,
                                   "\"%s\" could be %s or %s; remove one, or add the folder or extension to the id", id,
                                   file->path, files[found.rival].path);
    }
    clip->audio = file->path;
    clip->key = clip->has_offset ? tp_strings_add(&corpus->strings, "%s %.3f", file->stem, clip->offset_s) : file->stem;
    clip->place = tp_subset_is_named(subset) ? tp_strings_add(&corpus->strings, "%s/", subset)
                                             : tp_audio_ids_place(&rows->ids, id, file);
    if (clip->code || clip->has_offset || first == TP_NO_INDEX) return TP_OK;
    if (!corpus->clips[first].audio || !corpus->clips[first].text || corpus->clips[first].has_offset) {
        file->clip = index; /* the earlier row claimed nothing about the whole file */
        return TP_OK;
    }
    return tp_source_leave_out_repeat(&corpus->clips[first], clip, err);
}

static tp_status check_words(tp_rows *rows, const tp_row *row, int role, tp_source_clip *clip, tp_error *err) {
    if (clip->code) return TP_OK;
    const char *text = cell(row, role);
    tp_text_form form;
    TP_TRY(tp_markup_find(&rows->markup, text, clip->audio, &form, err));
    if (form.fault)
        return tp_source_leave_out(clip, "text_missing", err,
                                   "its text holds %s (\"%.*s\"); leave the words alone there", form.fault,
                                   form.example_bytes, form.example);
    if (form.words == text) return TP_OK;
    const char *words = keep_text(rows, form.words);
    if (role == TP_COLUMN_TEXT || clip->text == clip->normalized_text) clip->text = words;
    if (role == TP_COLUMN_NORMALIZED) clip->normalized_text = words;
    return TP_OK;
}

tp_status tp_rows_add(tp_rows *rows, size_t line, tp_source_clip **clip, tp_error *err) {
    TP_TRY(tp_source_add_clip(rows->corpus, clip, err));
    (*clip)->list = rows->corpus->table_path;
    (*clip)->line = line;
    return TP_OK;
}

tp_status tp_rows_take(tp_rows *rows, const tp_row *row, tp_audio_match found, tp_source_clip *clip, tp_error *err) {
    if (!clip->code) TP_TRY(take_cells(rows, row, clip, err));
    TP_TRY(attach_audio(rows, row, found, clip, err));
    TP_TRY(check_words(rows, row, TP_COLUMN_TEXT, clip, err));
    return check_words(rows, row, TP_COLUMN_NORMALIZED, clip, err);
}

tp_status tp_rows_find_and_take(tp_rows *rows, const tp_row *row, tp_source_clip *clip, tp_error *err) {
    tp_audio_match found;
    TP_TRY(tp_audio_ids_find(&rows->ids, cell(row, TP_COLUMN_ID), &found, err));
    return tp_rows_take(rows, row, found, clip, err);
}

tp_status tp_rows_add_unlisted_audio(tp_rows *rows, tp_error *err) {
    tp_source_corpus *corpus = rows->corpus;
    for (size_t i = 0; i < corpus->files.count; i++) {
        const tp_source_file *file = &corpus->files.items[i];
        tp_source_clip *clip;
        if (!file->is_audio || file->clip != TP_NO_INDEX) continue;
        TP_TRY(tp_source_add_clip(corpus, &clip, err));
        clip->audio = file->path;
        clip->is_unlisted = true;
        TP_TRY(tp_source_leave_out(clip, "audio_not_listed", err, "%s: no row names it; add one if it belongs",
                                   file->path));
    }
    return TP_OK;
}

void tp_rows_free(tp_rows *rows) {
    tp_audio_ids_free(&rows->ids);
    tp_markup_free(&rows->markup);
    tp_buf_free(&rows->scratch);
}
