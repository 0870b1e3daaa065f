/* Clips from a folder tree: each audio file is matched to a transcript, and to a speaker by its folder. */
#include "base/file.h"
#include "base/path.h"
#include "base/text_file.h"
#include "corpus/sources/chapters.h"
#include "corpus/sources/markup.h"
#include "corpus/sources/readers.h"
#include "corpus/sources/subsets.h"
#include "corpus/sources/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TRANSCRIPT_BYTES = 1 << 20, MIN_DECODED_PER_STRAY = 10 };

typedef struct {
    tp_source_corpus *corpus;
    tp_names names; /* of the transcripts */
    tp_ints files;  /* [names.count] indices into corpus->files */
    tp_markup markup;
    size_t n_undecodable, n_beyond_ascii; /* transcripts; the second counts those that were decoded */
    const char *first_undecodable;
    tp_buf name, contents;
    tp_buf fault; /* why the clip in hand has no text so far, or empty */
} reader;

/* Joins the lines, with one space for each run of white space. */
static void join_lines(char *text) {
    char *out = text;
    for (const char *in = text; *in;) {
        if (!tp_space_size(in)) {
            *out++ = *in++;
            continue;
        }
        while (tp_space_size(in)) in += tp_space_size(in);
        if (out > text && *in) *out++ = ' ';
    }
    *out = '\0';
}

/* Sets *file to the transcript PREFIX + the first `size` bytes of STEM + SUFFIX, or to NULL. */
static tp_status find(reader *r, const char *prefix, const char *stem, size_t size, const char *suffix,
                      tp_source_file **file, tp_error *err) {
    tp_buf_clear(&r->name);
    tp_buf_printf(&r->name, "%s%.*s%s", prefix, (int)size, stem, suffix);
    TP_TRY(tp_buf_status(&r->name, err));
    size_t index = tp_names_find(&r->names, r->name.data);
    *file = index == TP_NO_INDEX ? NULL : &r->corpus->files.items[r->files.data[index]];
    return TP_OK;
}

/* In order of preference. */
enum { ORIGINAL, TXT, TXT_AFTER_EXTENSION, LAB, PARALLEL, NORMALIZED, N_KINDS };

static tp_status find_transcripts(reader *r, const tp_source_file *audio, tp_source_file **found, tp_error *err) {
    size_t size = strlen(audio->stem);
    TP_TRY(find(r, "", audio->stem, size, ".original.txt", &found[ORIGINAL], err));
    TP_TRY(find(r, "", audio->stem, size, ".txt", &found[TXT], err));
    TP_TRY(find(r, "", audio->name, strlen(audio->name), ".txt", &found[TXT_AFTER_EXTENSION], err));
    TP_TRY(find(r, "", audio->stem, size, ".lab", &found[LAB], err));
    TP_TRY(find(r, "", audio->stem, size, ".normalized.txt", &found[NORMALIZED], err));
    /* VCTK has txt/p225/p225_001.txt for wav48/p225/p225_001.wav, or for p225_001_mic1.flac and _mic2.flac. Folders
     * named for speakers do not share a txt/. */
    const char *below = strchr(audio->stem, '/');
    bool is_audio_tree = strncasecmp(audio->stem, "wav", 3) == 0 || strncasecmp(audio->stem, "audio/", 6) == 0;
    if (!below || !is_audio_tree) return TP_OK;
    size = strlen(below);
    TP_TRY(find(r, "txt", below, size, ".txt", &found[PARALLEL], err));
    if (found[PARALLEL] || size <= strlen("_mic1") || strncmp(below + size - strlen("_mic1"), "_mic", 4) != 0)
        return TP_OK;
    return find(r, "txt", below, size - strlen("_mic1"), ".txt", &found[PARALLEL], err);
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 128) text++;
    return !*text;
}

static tp_status decode(reader *r, const char *path, tp_error *err) {
    TP_TRY(tp_file_read(path, MAX_TRANSCRIPT_BYTES, &r->contents, err));
    bool has_nul = strlen(tp_buf_text(&r->contents)) < r->contents.size; /* then no code page is to blame */
    tp_status status = tp_text_decode(path, r->corpus->encoding, &r->contents, err);
    if (status == TP_ERR_DATA && !has_nul && r->n_undecodable++ == 0) r->first_undecodable = path;
    if (status == TP_OK) r->n_beyond_ascii += !is_ascii(tp_buf_text(&r->contents));
    return status;
}

/* Whether the text is a row of a list, which starts with the id. "one.txt" may well start with the word "one". */
static bool starts_with_id(const char *text, const char *stem) {
    const char *id = tp_path_name(stem);
    if (strncmp(text, id, strlen(id)) != 0) return false;
    const char *rest = text + strlen(id);
    bool is_code = strpbrk(id, "0123456789") && strpbrk(id, "_-") && !strchr(id, ' ');
    return (*rest == '|' || *rest == '\t' || (*rest == ' ' && is_code)) && rest[strspn(rest, "| \t\n")];
}

/* Leaves *text as it is if the file holds more than words, or is at fault, which leaves the clip out. */
static tp_status read_text(reader *r, const tp_source_file *file, tp_source_clip *clip, const char **text,
                           tp_error *err) {
    tp_stamp stamp;
    if (!tp_file_stamp(file->path, &stamp)) /* a pipe would be waited on for ever */
        return tp_source_leave_out(clip, "file_unreadable", err, "%s: it leads to no regular file; replace it",
                                   file->path);
    tp_status status = decode(r, file->path, err);
    if (status != TP_OK)
        return status == TP_ERR_DATA ? tp_source_leave_out(clip, err->code, err, "%s", err->message) : status;
    const char *contents = tp_buf_text(&r->contents);
    tp_text_form form;
    TP_TRY(tp_markup_find(&r->markup, contents, clip->audio, &form, err));
    if (!form.fault && starts_with_id(contents, clip->key))
        form = (tp_text_form){.fault = "its id", .example = contents, .example_bytes = (int)strcspn(contents, "| \t")};
    if (form.fault) {
        if (r->fault.size == 0)
            tp_buf_printf(&r->fault, "%s: it holds %s (\"%.*s\"); put the words alone in a plain .txt file", file->path,
                          form.fault, form.example_bytes, form.example);
        return tp_buf_status(&r->fault, err);
    }
    if (r->contents.data) join_lines(r->contents.data + (form.words - contents));
    if (!form.words[0])
        return tp_source_leave_out(clip, "text_missing", err, "%s: it is empty; write the transcript there",
                                   file->path);
    *text = tp_strings_add(&r->corpus->strings, "%s", form.words);
    return TP_OK;
}

static tp_status take_text(reader *r, const tp_source_file *audio, tp_source_clip *clip, tp_error *err) {
    tp_source_file *found[N_KINDS] = {0};
    tp_buf_clear(&r->fault);
    TP_TRY(find_transcripts(r, audio, found, err));
    for (int kind = 0; kind < N_KINDS; kind++) {
        tp_source_file *file = found[kind];
        if (!file) continue;
        size_t first = file->clip;
        if (first == TP_NO_INDEX) file->clip = (size_t)(clip - r->corpus->clips);
        if (clip->code || (clip->text && kind != NORMALIZED)) continue;
        if (first != TP_NO_INDEX)
            return tp_source_leave_out(clip, "duplicate_audio", err,
                                       "%s: its transcript already serves %s; remove the one that you do not want",
                                       audio->path, r->corpus->clips[first].audio);
        TP_TRY(read_text(r, file, clip, kind == NORMALIZED ? &clip->normalized_text : &clip->text, err));
    }
    if (!clip->text) clip->text = clip->normalized_text;
    if (clip->text || r->fault.size == 0) return TP_OK;
    return tp_source_leave_out(clip, "text_missing", err, "%s", r->fault.data);
}

/* If no audio has a transcript, the texts are in a form that was not recognised. */
static void judge_form(tp_source_corpus *corpus) {
    const char *list = corpus->files.other_list;
    for (size_t i = 0; i < corpus->files.count; i++) {
        const tp_source_file *file = &corpus->files.items[i];
        if (file->clip != TP_NO_INDEX) return;
        if (!file->is_audio && !list) list = file->path;
    }
    if (!list && corpus->n_clips == 0) return;
    /* Only as a folder does Common Voice keep its subsets. */
    if (list && strcmp(tp_path_name(list), "validated.tsv") == 0)
        list = tp_strings_add(&corpus->strings, "%.*s", (int)(tp_path_name(list) - list), list);
    const char *source = corpus->request->source;
    const char *cause = corpus->n_clips ? "none of its audio has a transcript" : "it holds no audio files";
    const char *fix = corpus->n_clips ? "put a .txt or .lab file of the same name beside each recording, or give "
                                        "--no-text if they are for a vocoder. For subtitles, use `ttsprep segment`"
                                      : "unpack the audio into it";
    corpus->fault_code = "no_entries";
    corpus->fault = tp_strings_add(
        &corpus->strings, "%s: %s, so nothing was written; %s%s%s%s", source, cause, list ? "if " : "",
        list ? list : "", list ? " has the texts as plain text, give that as the source; otherwise " : "", fix);
}

static tp_status require_texts(tp_source_corpus *corpus, tp_error *err) {
    TP_TRY(tp_source_read_chapters(corpus, err));
    judge_form(corpus);
    for (size_t i = 0; i < corpus->n_clips; i++)
        if (!corpus->clips[i].text && !corpus->clips[i].code)
            TP_TRY(
                tp_source_leave_out(&corpus->clips[i], "text_missing", err,
                                    "%s: it has no transcript; put a .txt or .lab file of the same name beside it, or "
                                    "give --no-text if it is for a vocoder",
                                    corpus->clips[i].audio));
    return TP_OK;
}

/* Folders such as wav48, train-clean-100 and dev, which say what is in them and not who speaks. */
static bool is_container(const char *folder) {
    static const char *const words[] = {"audio", "clips", "data",  "dev",        "flac", "mp3", "test",
                                        "train", "val",   "valid", "validation", "wav",  "wavs"};
    size_t size = 0;
    while (isalpha((unsigned char)folder[size]) || (unsigned char)folder[size] > 127) size++;
    for (size_t i = 0; i < TP_COUNT(words); i++)
        if (strncasecmp(folder, words[i], strlen(words[i])) == 0 && size <= strlen(words[i])) return true;
    return tp_subset_is_named(folder);
}

const char *tp_source_speaker_of(tp_source_corpus *corpus, const char *name) {
    int wanted = corpus->request->options.speaker_level, level = 1;
    for (const char *slash; (slash = strchr(name, '/')); name = slash + 1, level++)
        if (wanted ? level == wanted : !is_container(name))
            return tp_strings_add(&corpus->strings, "%.*s", (int)(slash - name), name);
    return NULL;
}

/* A trainer needs a speaker for every clip or for none. */
static tp_status require_speakers(tp_source_corpus *corpus, tp_error *err) {
    bool is_required = corpus->request->options.speaker_level > 0;
    for (size_t i = 0; i < corpus->n_clips; i++) is_required |= !corpus->clips[i].code && corpus->clips[i].speaker;
    for (size_t i = 0; i < corpus->n_clips && is_required; i++)
        if (!corpus->clips[i].speaker && !corpus->clips[i].code)
            TP_TRY(tp_source_leave_out(&corpus->clips[i], "speaker_missing", err,
                                       "%s: it is in no speaker's folder; move it to one, or give --speaker-level 0",
                                       corpus->clips[i].audio));
    return TP_OK;
}

static tp_status index_transcripts(reader *r, tp_error *err) {
    const tp_source_files *files = &r->corpus->files;
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].is_audio) continue;
        TP_TRY(tp_names_add(&r->names, files->items[i].name, NULL, err));
        if (r->files.count < r->names.count) TP_TRY(tp_ints_push(&r->files, (int64_t)i, err));
    }
    return TP_OK;
}

/* A file in ASCII reads the same in every code page, so what is left would be a corpus without its accents. Only a
 * stray file among many that were decoded is left out alone. */
static void judge_encoding(const reader *r) {
    tp_source_corpus *corpus = r->corpus;
    if (r->n_undecodable * MIN_DECODED_PER_STRAY <= r->n_beyond_ascii) return;
    const char *fix = "save them as UTF-8, or name their encoding with --encoding NAME: " TP_ENCODING_HINT;
    if (corpus->request->options.encoding) fix = "correct --encoding, or leave it out for UTF-8";
    if (r->n_beyond_ascii >= r->n_undecodable) fix = "save them in the encoding of the others (--json lists them)";
    corpus->fault_code = "bad_encoding";
    corpus->fault = tp_strings_add(&corpus->strings,
                                   "%s: it is not %s text (transcripts like this: %zu), so nothing was written; %s",
                                   r->first_undecodable, corpus->encoding, r->n_undecodable, fix);
}

static tp_status read_all(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->corpus;
    tp_source_clip *clip;
    bool reads_text = !corpus->request->options.no_text;
    TP_TRY(tp_source_list(&corpus->files, corpus->request->source, true, &corpus->warnings, err));
    TP_TRY(index_transcripts(r, err));
    for (size_t i = 0; i < corpus->files.count; i++) {
        const tp_source_file *file = &corpus->files.items[i];
        if (!file->is_audio) continue;
        TP_TRY(tp_source_add_clip(corpus, &clip, err));
        *clip = (tp_source_clip){.audio = file->path,
                                 .key = file->stem,
                                 .place = file->name,
                                 .speaker = tp_source_speaker_of(corpus, file->name)};
        if (reads_text) TP_TRY(take_text(r, file, clip, err));
    }
    if (reads_text) TP_TRY(require_texts(corpus, err));
    judge_encoding(r);
    TP_TRY(require_speakers(corpus, err));
    for (size_t i = 0; i < corpus->files.count && reads_text; i++) {
        const tp_source_file *file = &corpus->files.items[i];
        if (file->is_audio || file->clip != TP_NO_INDEX) continue;
        TP_TRY(tp_source_add_clip(corpus, &clip, err));
        TP_TRY(tp_source_leave_out(clip, "audio_missing", err,
                                   "%s: no audio has this name; if it is a transcript, put its audio beside it",
                                   file->path));
    }
    return TP_OK;
}

tp_status tp_source_read_transcripts(tp_source_corpus *corpus, tp_error *err) {
    reader r = {.corpus = corpus};
    tp_status status = read_all(&r, err);
    tp_names_free(&r.names);
    tp_ints_free(&r.files);
    tp_buf_free(&r.name);
    tp_buf_free(&r.contents);
    tp_buf_free(&r.fault);
    tp_markup_free(&r.markup);
    return status;
}
