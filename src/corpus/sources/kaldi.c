/* Clips from a Kaldi data folder: one for each line of `text`, joined by its key to `segments`, wav.scp and utt2spk. */
#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "base/words.h"
#include "corpus/sources/keyed_lines.h"
#include "corpus/sources/piped_audio.h"
#include "corpus/sources/readers.h"
#include "corpus/sources/rows.h"

#include <string.h>

enum { TEXT, WAV_SCP, SEGMENTS, UTT2SPK, N_FILES };

static const char *const file_names[N_FILES] = {"text", "wav.scp", "segments", "utt2spk"};

typedef struct {
    tp_rows rows;
    tp_keyed_lines files[N_FILES];
    const char *paths[N_FILES]; /* NULL for an optional file that is not there */
    bool has_speakers;
    tp_buf scratch;
} reader;

static tp_status read_files(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->rows.corpus;
    int folder_bytes = (int)(tp_path_name(corpus->table_path) - corpus->table_path);
    for (int i = 0; i < N_FILES; i++) {
        const char *path = tp_strings_add(&corpus->strings, "%.*s%s", folder_bytes, corpus->table_path, file_names[i]);
        TP_TRY(tp_strings_status(&corpus->strings, err));
        if (i == TEXT && tp_is_missing(path))
            return tp_fail(err, TP_ERR_DATA, "bad_metadata",
                           "%s: there is no such file beside wav.scp; write an utterance's id and its words on each "
                           "line of it, or for a vocoder give the audio's folder with --no-text",
                           path);
        if (i >= SEGMENTS && tp_is_missing(path)) continue;
        r->paths[i] = path;
        TP_TRY(tp_keyed_lines_read(path, corpus->encoding, &r->files[i], err));
    }
    r->has_speakers = r->paths[UTT2SPK] && r->files[UTT2SPK].n_lines == 0; /* they have been lost */
    /* Kaldi's way to say that the speakers are unknown is to make each utterance its own. */
    for (size_t i = 0; i < r->files[UTT2SPK].n_lines; i++)
        r->has_speakers |= strcmp(r->files[UTT2SPK].lines[i].key, r->files[UTT2SPK].lines[i].value) != 0;
    return TP_OK;
}

/* The path that a line of wav.scp leads to, valid until the next call. NULL for a command that changes the audio. */
static tp_status path_of(reader *r, const tp_keyed_line *recording, const char **path, tp_error *err) {
    size_t size = strlen(recording->value);
    *path = recording->value;
    if (size == 0 || recording->value[size - 1] != '|') return TP_OK;
    tp_buf_clear(&r->scratch);
    tp_buf_puts(&r->scratch, recording->value);
    TP_TRY(tp_buf_status(&r->scratch, err));
    *path = tp_piped_audio_path(r->scratch.data);
    return TP_OK;
}

/* Sets *line to the key's line in the file. If there is no single such line, it is NULL and the clip is left out. */
static tp_status look_up(reader *r, int file, const char *key, tp_source_clip *clip, const tp_keyed_line **line,
                         tp_error *err) {
    tp_keyed_line *found = tp_keyed_lines_find(&r->files[file], key);
    *line = found && !found->rival ? found : NULL;
    if (!found)
        return tp_source_leave_out(clip, file == UTT2SPK ? "speaker_missing" : "audio_missing", err,
                                   "%s has no line for \"%.*s\"; add one, or correct the id", r->paths[file],
                                   TP_CUT(key, 200));
    found->is_used = true;
    if (*line) return TP_OK;
    return tp_source_leave_out(clip, "conflicting_rows", err,
                               "lines %zu and %zu of %s say different things of \"%.*s\"; remove the wrong one",
                               found->number, found->rival, r->paths[file], TP_CUT(key, 200));
}

/* "RECORDING START END", in seconds. An end of -1 is the recording's. */
static tp_status take_segment(reader *r, const tp_keyed_line *segment, tp_source_clip *clip,
                              const tp_keyed_line **recording, tp_error *err) {
    tp_buf_clear(&r->scratch);
    tp_buf_puts(&r->scratch, segment->value);
    TP_TRY(tp_buf_status(&r->scratch, err));
    char *rest = NULL;
    const char *key = segment->value[0] ? strtok_r(r->scratch.data, " \t", &rest) : NULL;
    const char *start = key ? strtok_r(NULL, " \t", &rest) : NULL;
    double start_s, end_s;
    if (!start || !rest || !tp_parse_double(start, &start_s) || !tp_parse_double(rest, &end_s) || start_s < 0 ||
        (end_s <= start_s && end_s != -1))
        return tp_source_leave_out(clip, "bad_row", err,
                                   "line %zu of %s has \"%.*s\"; give a recording, a start and a later end, in seconds "
                                   "with a decimal point",
                                   segment->number, r->paths[SEGMENTS], TP_CUT(segment->value, 120));
    clip->has_offset = true;
    clip->offset_s = start_s;
    clip->length_s = end_s < 0 ? 0 : end_s - start_s;
    return look_up(r, WAV_SCP, key, clip, recording, err);
}

static tp_status find_recording(reader *r, const char *key, tp_source_clip *clip, const tp_keyed_line **recording,
                                tp_error *err) {
    const tp_keyed_line *segment;
    if (!r->paths[SEGMENTS]) return look_up(r, WAV_SCP, key, clip, recording, err);
    TP_TRY(look_up(r, SEGMENTS, key, clip, &segment, err));
    return segment ? take_segment(r, segment, clip, recording, err) : TP_OK;
}

/* A line whose key no other file has may be the rest of the text above it, which an editor has wrapped. */
static bool is_stray(const reader *r, const tp_keyed_line *line) {
    return !strpbrk(line->key, "0123456789_") && !tp_keyed_lines_find(&r->files[UTT2SPK], line->key) &&
           !tp_keyed_lines_find(&r->files[r->paths[SEGMENTS] ? SEGMENTS : WAV_SCP], line->key);
}

static tp_status check_text(reader *r, const tp_keyed_line *line, tp_source_clip *clip, tp_error *err) {
    const tp_keyed_line *next = line + 1;
    if (next < r->files[TEXT].lines + r->files[TEXT].n_lines && next->key[0] != '#' && is_stray(r, next))
        return tp_source_leave_out(
            clip, "bad_row", err, "line %zu seems to be a part of this row; put the row on one line, or mend that line",
            next->number);
    if (!line->value[0])
        return tp_source_leave_out(clip, "text_missing", err, "\"%.*s\" has no text; add it after a space",
                                   TP_CUT(line->key, 200));
    return TP_OK;
}

static tp_status read_utterance(reader *r, const tp_keyed_line *line, tp_error *err) {
    tp_source_clip *clip;
    const tp_keyed_line *recording = NULL, *speaker = NULL;
    TP_TRY(tp_rows_add(&r->rows, line->number, &clip, err));
    TP_TRY(find_recording(r, line->key, clip, &recording, err));
    if (!recording) return TP_OK;
    TP_TRY(check_text(r, line, clip, err));
    if (r->has_speakers && r->rows.corpus->request->options.speaker_level != TTSPREP_NO_SPEAKERS)
        TP_TRY(look_up(r, UTT2SPK, line->key, clip, &speaker, err));
    tp_row row = {{[TP_COLUMN_TEXT] = line->value, [TP_COLUMN_SPEAKER] = speaker ? speaker->value : NULL}};
    TP_TRY(path_of(r, recording, &row.of[TP_COLUMN_ID], err));
    if (!row.of[TP_COLUMN_ID])
        return tp_source_leave_out(clip, "audio_is_command", err,
                                   "line %zu of %s is a command (\"%.*s\"), and ttsprep runs none; write its output to "
                                   "a file, and put that file's path there",
                                   recording->number, r->paths[WAV_SCP], TP_CUT(recording->value, 120));
    TP_TRY(tp_rows_find_and_take(&r->rows, &row, clip, err));
    /* Recipes often call every speaker's file by the same name, while the utterance's id is unique. */
    clip->key = tp_strings_add(&r->rows.corpus->strings, "%s", line->key);
    clip->place = ""; /* the folder is one subset, wherever its audio lies */
    return TP_OK;
}

/* The audio's folders are not searched for such utterances, since they also serve the other subsets. */
static tp_status add_textless(reader *r, tp_error *err) {
    int file = r->paths[SEGMENTS] ? SEGMENTS : WAV_SCP;
    for (size_t i = 0; i < r->files[file].n_lines; i++) {
        const tp_keyed_line *line = &r->files[file].lines[i];
        tp_source_clip *clip;
        if (line->is_used || line->is_repeat) continue;
        TP_TRY(tp_rows_add(&r->rows, line->number, &clip, err));
        clip->list = r->paths[file];
        TP_TRY(tp_source_leave_out(clip, "text_missing", err, "%s has no line for \"%.*s\"; add one if it belongs",
                                   r->paths[TEXT], TP_CUT(line->key, 200)));
    }
    return TP_OK;
}

static tp_status read_all(reader *r, tp_error *err) {
    TP_TRY(read_files(r, err));
    TP_TRY(tp_audio_ids_list(&r->rows.ids, r->rows.corpus, err));
    for (size_t i = 0; i < r->files[WAV_SCP].n_lines; i++) {
        const char *path;
        TP_TRY(path_of(r, &r->files[WAV_SCP].lines[i], &path, err));
        if (path) TP_TRY(tp_audio_ids_survey(&r->rows.ids, path, err));
    }
    for (size_t i = 0; i < r->files[TEXT].n_lines; i++) TP_TRY(read_utterance(r, &r->files[TEXT].lines[i], err));
    return add_textless(r, err);
}

tp_status tp_source_read_kaldi(tp_source_corpus *corpus, tp_error *err) {
    reader r = {.rows.corpus = corpus};
    tp_status status = read_all(&r, err);
    tp_rows_free(&r.rows);
    for (int i = 0; i < N_FILES; i++) tp_keyed_lines_free(&r.files[i]);
    tp_buf_free(&r.scratch);
    return status;
}
