/* Clips from a folder tree: each audio file is matched to a transcript, and to a speaker by its folder. */
#include "core/file.h"
#include "formats/text_file.h"
#include "sources/corpus.h"
#include "sources/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TRANSCRIPT_BYTES = 1 << 20, MIN_END_SAMPLE = 100 };

typedef struct {
    tp_source_corpus *corpus;
    tp_names names; /* of the transcripts */
    tp_ints files;  /* [names.count] indices into corpus->files */
    tp_buf name, contents;
} reader;

/* Whether the line starts with two numbers, which it gives. */
static bool starts_with_times(const char *line, double *first, double *second) {
    double *values[] = {first, second};
    for (size_t i = 0; i < TP_COUNT(values); i++) {
        char *end;
        line += strspn(line, " \t");
        if (!isdigit((unsigned char)*line)) return false;
        *values[i] = strtod(line, &end);
        if (*end && !isspace((unsigned char)*end)) return false;
        line = end;
    }
    return true;
}

/* HTK, Audacity and ESPS labels have two numbers on every line, the last after a header that ends with "#". One such
 * line may also be a transcript of spoken numbers, unless it reads as a span from the start. */
static bool holds_times(const char *text) {
    const char *header_end = strncmp(text, "#\n", 2) == 0 ? text : strstr(text, "\n#\n");
    size_t n_lines = 0;
    double start = 0, end = 0;
    if (header_end) text = header_end + 2;
    for (; *(text += strspn(text, " \t\n")); text = strchrnul(text, '\n'), n_lines++)
        if (!starts_with_times(text, &start, &end)) return false;
    return n_lines > 1 || (n_lines == 1 && (header_end || (start == 0 && (end >= MIN_END_SAMPLE || end != (int)end))));
}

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

/* Leaves *text as it is if the file is an alignment, or is at fault, which leaves the clip out. */
static tp_status read_text(reader *r, const tp_source_file *file, tp_source_clip *clip, const char **text,
                           tp_error *err) {
    tp_stamp stamp;
    if (!tp_file_stamp(file->path, &stamp)) /* a pipe would be waited on for ever */
        return tp_source_leave_out(clip, "file_unreadable", err, "%s: it leads to no regular file; replace it",
                                   file->path);
    tp_status status = tp_text_file_read(file->path, r->corpus->encoding, MAX_TRANSCRIPT_BYTES, &r->contents, err);
    if (status != TP_OK)
        return status == TP_ERR_DATA ? tp_source_leave_out(clip, err->code, err, "%s", err->message) : status;
    if (holds_times(tp_buf_text(&r->contents))) return TP_OK;
    if (r->contents.data) join_lines(r->contents.data);
    if (!tp_buf_text(&r->contents)[0])
        return tp_source_leave_out(clip, "text_missing", err, "%s: it is empty; write the transcript there",
                                   file->path);
    *text = tp_strings_add(&r->corpus->strings, "%s", r->contents.data);
    return TP_OK;
}

static tp_status take_text(reader *r, const tp_source_file *audio, tp_source_clip *clip, tp_error *err) {
    tp_source_file *found[N_KINDS] = {0};
    const char *alignment = NULL;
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
        alignment = file->path;
    }
    if (!clip->text) clip->text = clip->normalized_text;
    if (clip->text) return TP_OK;
    if (alignment)
        return tp_source_leave_out(clip, "text_missing", err,
                                   "%s: it holds times, so it is an alignment; put the words alone in a .txt file",
                                   alignment);
    return tp_source_leave_out(clip, "text_missing", err,
                               "%s: it has no transcript; put a .txt or .lab file of the same name beside it",
                               audio->path);
}

/* Folders such as wav48, train-clean-100 and dev, which say what is in them and not who speaks. */
static bool is_container(const char *folder) {
    static const char *const words[] = {"audio", "clips", "data",  "dev",        "flac", "mp3", "test",
                                        "train", "val",   "valid", "validation", "wav",  "wavs"};
    size_t size = 0;
    while (isalpha((unsigned char)folder[size]) || (unsigned char)folder[size] > 127) size++;
    for (size_t i = 0; i < TP_COUNT(words); i++)
        if (strncasecmp(folder, words[i], strlen(words[i])) == 0 && size <= strlen(words[i])) return true;
    return false;
}

static const char *speaker_of(tp_source_corpus *corpus, const char *name) {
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
        if (!corpus->clips[i].speaker)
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

static tp_status read_all(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->corpus;
    tp_source_clip *clip;
    TP_TRY(tp_source_list(&corpus->files, corpus->request->source, true, &corpus->warnings, err));
    TP_TRY(index_transcripts(r, err));
    for (size_t i = 0; i < corpus->files.count; i++) {
        const tp_source_file *file = &corpus->files.items[i];
        if (!file->is_audio) continue;
        TP_TRY(tp_source_add_clip(corpus, &clip, err));
        *clip = (tp_source_clip){.audio = file->path, .key = file->stem, .speaker = speaker_of(corpus, file->name)};
        TP_TRY(take_text(r, file, clip, err));
    }
    TP_TRY(require_speakers(corpus, err));
    for (size_t i = 0; i < corpus->files.count; i++) {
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
    return status;
}
