#include "corpus/sources/chapters.h"

#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "corpus/sources/keyed_lines.h"
#include "corpus/sources/markup.h"
#include "text/unicode.h"

#include <string.h>

static const char suffix[] = ".trans.txt", digits[] = "0123456789";

typedef struct {
    tp_source_corpus *corpus;
    tp_names stems; /* of the audio */
    tp_ints clips;  /* [stems.count] */
    tp_keyed_lines chapter;
    tp_markup markup;
    tp_buf stem, folded;
} reader;

bool tp_source_is_chapter(const char *name) {
    return strlen(name) > strlen(suffix) && strcmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

static tp_status index_clips(reader *r, tp_error *err) {
    for (size_t i = 0; i < r->corpus->n_clips; i++) {
        tp_source_clip *clip = &r->corpus->clips[i];
        size_t index;
        TP_TRY(tp_names_add(&r->stems, clip->key, &index, err));
        if (index == r->clips.count) TP_TRY(tp_ints_push(&r->clips, (int64_t)i, err));
    }
    return TP_OK;
}

/* Sets *index to the clip of the audio beside the chapter's file that the line names, or to TP_NO_INDEX. */
static tp_status find_clip(reader *r, const tp_source_file *file, const tp_keyed_line *line, size_t *index,
                           tp_error *err) {
    tp_buf_clear(&r->stem);
    tp_buf_printf(&r->stem, "%.*s%s", (int)(tp_path_name(file->name) - file->name), file->name, line->key);
    TP_TRY(tp_buf_status(&r->stem, err));
    TP_TRY(tp_source_fold_name(r->stem.data, &r->folded, err));
    *index = tp_names_find(&r->stems, r->folded.data);
    if (*index != TP_NO_INDEX) *index = (size_t)r->clips.data[*index];
    return TP_OK;
}

/* An id is SPEAKER-CHAPTER-NUMBER. It names the speaker whichever folder of the tree is given as the source. */
static void take_speaker(reader *r, const char *id, tp_source_clip *clip) {
    size_t size = strspn(id, digits);
    if (r->corpus->request->options.speaker_level == 0 && size > 0 && id[size] == '-' && strchr(id + size + 1, '-'))
        clip->speaker = tp_strings_add(&r->corpus->strings, "%.*s", (int)size, id);
}

static tp_status take_text(reader *r, const tp_keyed_line *line, tp_source_clip *clip, tp_error *err) {
    const tp_keyed_line *next = line + 1 < r->chapter.lines + r->chapter.n_lines ? line + 1 : NULL;
    if (line->rival)
        return tp_source_leave_out(clip, "conflicting_rows", err,
                                   "line %zu says something else of %s; remove the wrong one", line->rival,
                                   clip->audio);
    if (next && next->key[0] != '#' && strpbrk(line->key, digits) && !strpbrk(next->key, digits))
        return tp_source_leave_out(
            clip, "bad_row", err, "line %zu seems to be a part of this row; put the row on one line, or mend that line",
            next->number);
    tp_text_form form;
    TP_TRY(tp_markup_find(&r->markup, line->value, clip->audio, &form, err));
    if (form.fault)
        return tp_source_leave_out(clip, "text_missing", err,
                                   "its text holds %s (\"%.*s\"); leave the words alone there", form.fault,
                                   form.example_bytes, form.example);
    if (!form.words[0])
        return tp_source_leave_out(clip, "text_missing", err, "\"%s\" has no text; add it after a space", line->key);
    clip->text = tp_strings_add(&r->corpus->strings, "%s", form.words);
    return TP_OK;
}

static tp_status read_line(reader *r, const tp_source_file *file, const tp_keyed_line *line, tp_error *err) {
    size_t index;
    tp_make_spaces_plain(line->value);
    TP_TRY(find_clip(r, file, line, &index, err));
    tp_source_clip *clip = index == TP_NO_INDEX ? NULL : &r->corpus->clips[index];
    if (clip && !clip->line) {
        take_speaker(r, line->key, clip);
        if (clip->text || clip->code) return TP_OK;
        clip->list = file->path;
        clip->line = line->number;
        return take_text(r, line, clip, err);
    }
    TP_TRY(tp_source_add_clip(r->corpus, &clip, err));
    clip->list = file->path;
    clip->line = line->number;
    if (index == TP_NO_INDEX)
        return tp_source_leave_out(clip, "audio_missing", err,
                                   "no audio for \"%.*s\" beside this file; correct the id, or remove the line",
                                   TP_CUT(line->key, 200));
    tp_source_clip *first = &r->corpus->clips[index];
    clip->audio = first->audio;
    clip->speaker = first->speaker;
    clip->text = tp_strings_add(&r->corpus->strings, "%s", line->value);
    return tp_source_leave_out_repeat(first, clip, err);
}

static tp_status read_all(reader *r, tp_error *err) {
    tp_source_files *files = &r->corpus->files;
    TP_TRY(index_clips(r, err));
    for (tp_source_file *file = files->items; file && file < files->items + files->count; file++) {
        if (file->clip != TP_NO_INDEX || !tp_source_is_chapter(file->name)) continue;
        if (!tp_file_stamp(file->path, &(tp_stamp){0})) continue; /* a pipe would be waited on for ever */
        file->clip = 0;                                           /* it is used, though by no one clip */
        tp_keyed_lines_free(&r->chapter);
        r->chapter = (tp_keyed_lines){0};
        TP_TRY(tp_keyed_lines_read(file->path, r->corpus->encoding, &r->chapter, err));
        for (size_t i = 0; i < r->chapter.n_lines; i++) TP_TRY(read_line(r, file, &r->chapter.lines[i], err));
    }
    return TP_OK;
}

tp_status tp_source_read_chapters(tp_source_corpus *corpus, tp_error *err) {
    reader r = {.corpus = corpus};
    tp_status status = read_all(&r, err);
    tp_names_free(&r.stems);
    tp_ints_free(&r.clips);
    tp_keyed_lines_free(&r.chapter);
    tp_markup_free(&r.markup);
    tp_buf_free(&r.stem);
    tp_buf_free(&r.folded);
    return status;
}
