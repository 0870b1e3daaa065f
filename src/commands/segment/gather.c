/* From the sources to a list of recordings, each with the place of its text. */
#include "base/path.h"
#include "commands/segment/segmenting.h"
#include "commands/segment/texts.h"
#include "corpus/sources/speakers.h"
#include "corpus/table_label.h"

#include <string.h>
#include <strings.h>

typedef struct {
    tp_segmenting *s;
    tp_text_finder finder;
    tp_names used_texts; /* their paths */
    tp_names spans;      /* of the recordings so far, by their real paths */
    tp_manifest manifest;
    tp_entry entry;
    tp_buf path, folder;
    size_t source, n_named_files;
    tp_source_corpus voices;
} gatherer;

static const char *keep(gatherer *g, const char *text) {
    return text ? tp_strings_add(&g->s->output.strings, "%s", text) : NULL;
}

/* As in a listing, links to folders are resolved and a link to a file keeps its name. */
static tp_status absolute(gatherer *g, const char *path, const char **kept, tp_error *err) {
    TP_TRY(tp_path_folder(path, &g->folder, err));
    TP_TRY(tp_path_real(g->folder.data, &g->folder, err));
    *kept =
        tp_strings_add(&g->s->output.strings, "%s/%s", g->folder.size > 1 ? g->folder.data : "", tp_path_name(path));
    return tp_strings_status(&g->s->output.strings, err);
}

static tp_status find_text(gatherer *g, tp_long_recording *r, tp_error *err) {
    size_t n_used = g->used_texts.count;
    bool is_given = r->text_path != NULL;
    if (!is_given) TP_TRY(tp_text_find(&g->finder, r->audio, r->language, &r->text_path, err));
    if (!(r->text_path = keep(g, r->text_path))) return TP_OK;
    TP_TRY(tp_names_add(&g->used_texts, r->text_path, NULL, err));
    if (is_given || r->span.offset_s > 0 || r->span.duration_s >= 0 || g->used_texts.count > n_used) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "duplicate_audio",
                   "%s: its text, %s, already serves another recording; remove the one that you do not want", r->audio,
                   tp_path_name(r->text_path));
}

static tp_status check_new(gatherer *g, const tp_long_recording *r, tp_error *err) {
    size_t n_known = g->spans.count;
    if (!tp_source_is_utf8(r->audio))
        return tp_fail(err, TP_ERR_DATA, "bad_file_name", "%s: JSON cannot hold a path that is not UTF-8; rename it",
                       r->audio);
    tp_buf_clear(&g->path);
    tp_buf_printf(&g->path, "%a %s", r->span.offset_s, r->audio);
    TP_TRY(tp_buf_status(&g->path, err));
    TP_TRY(tp_names_add(&g->spans, g->path.data, NULL, err));
    if (g->spans.count > n_known) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "duplicate_audio", "%s: it is given twice; give it once", r->audio);
}

/* `fault` is what has been found wrong with it so far, as `err` says. */
static tp_status add(gatherer *g, tp_long_recording recording, tp_status fault, tp_error *err) {
    tp_segmenting *s = g->s;
    if (fault != TP_OK && fault != TP_ERR_DATA) return fault;
    if (!tp_grow(&s->recordings, &s->capacity, s->n_recordings + 1, sizeof recording)) return tp_fail_memory(err);
    tp_long_recording *r = &s->recordings[s->n_recordings++];
    *r = recording;
    r->source = g->source;
    if (s->request->output.options.speaker_level < 0) r->speaker = NULL;
    r->has_speaker_id &= r->speaker != NULL;
    if (!tp_language_of(r->language).code[0]) r->language = s->settings->language;
    if (fault == TP_OK) fault = check_new(g, r, err);
    if (fault == TP_OK) fault = find_text(g, r, err);
    return tp_recording_catch(s, r, fault, err);
}

static tp_status add_folder(gatherer *g, const char *folder, tp_error *err) {
    tp_source_corpus *output = &g->s->output;
    size_t first = output->files.count;
    TP_TRY(tp_source_list(&output->files, folder, true, &output->warnings, err));
    for (size_t i = first; i < output->files.count; i++) {
        const tp_source_file *file = &output->files.items[i];
        tp_long_recording r = {file->path, file->name, .speaker = tp_source_speaker_of(output, file->name),
                               .span = {0, -1}};
        if (file->is_audio) TP_TRY(add(g, r, TP_OK, err));
    }
    return TP_OK;
}

static tp_status add_file(gatherer *g, const char *path, tp_error *err) {
    tp_long_recording r = {.name = tp_path_name(path), .span = {0, -1}};
    g->n_named_files++;
    TP_TRY(absolute(g, path, &r.audio, err));
    return add(g, r, TP_OK, err);
}

static tp_status locate(gatherer *g, const char *written, const char *missing_code, const char **path, tp_error *err) {
    TP_TRY(tp_path_locate(written, g->manifest.folder.data, missing_code, &g->path, err));
    return absolute(g, g->path.data, path, err);
}

static tp_status read_entry(gatherer *g, size_t index, tp_long_recording *r, tp_error *err) {
    const tp_entry *entry = &g->entry;
    TP_TRY(tp_entry_parse(&g->manifest, index, &g->entry, err));
    r->audio = keep(g, entry->audio_filepath);
    r->name = tp_path_name(r->audio);
    TP_TRY(locate(g, entry->audio_filepath, "audio_missing", &r->audio, err));
    if (entry->has_offset) r->span = (tp_audio_span){entry->offset_s, entry->has_duration ? entry->duration_s : -1};
    r->language = keep(g, entry->language);
    if (entry->speaker) TP_TRY(tp_label_of(entry->speaker, &g->path, err));
    if (entry->speaker) r->speaker = keep(g, tp_label_text(g->path.data));
    r->has_speaker_id = cJSON_IsNumber(entry->speaker);
    const char *text_file = cJSON_GetStringValue(tp_entry_field(entry, "text_filepath"));
    if (text_file) return locate(g, text_file, "text_missing", &r->text_path, err);
    /* The field itself still has its line breaks. */
    r->text = keep(g, entry->is_normalized ? entry->text : cJSON_GetStringValue(tp_entry_field(entry, "text")));
    if (r->text) r->text_path = keep(g, g->manifest.path.data);
    return TP_OK;
}

static tp_status add_manifest(gatherer *g, const char *path, tp_error *err) {
    tp_manifest_free(&g->manifest);
    g->manifest = (tp_manifest){0};
    TP_TRY(tp_manifest_read(path, g->s->settings->encoding, &g->manifest, err));
    if (g->manifest.n_lines > 0 && tp_entry_parse_json(&g->manifest, 0, &g->entry, err) == TP_ERR_DATA)
        return tp_fail(err, TP_ERR_USAGE, "bad_option",
                       "%s: this is no folder, recording or manifest; give the recording, and keep its text beside it "
                       "under the same name",
                       path);
    for (size_t i = 0; i < g->manifest.n_lines; i++) {
        tp_long_recording r = {path, path, .span = {0, -1}};
        tp_status status = read_entry(g, i, &r, err);
        if (status == TP_ERR_DATA) tp_error_prefix(err, "%s:%u", path, g->manifest.lines[i].number);
        TP_TRY(add(g, r, status, err));
    }
    return TP_OK;
}

static tp_status add_source(gatherer *g, const char *source, tp_error *err) {
    if (tp_is_folder(source)) return add_folder(g, source, err);
    if (!tp_file_stamp(source, &(tp_stamp){0}))
        return tp_fail(err, TP_ERR_USAGE, "file_unreadable", "%s: there is no such file or folder; correct the path",
                       source);
    return tp_source_has_audio_extension(source) ? add_file(g, source, err) : add_manifest(g, source, err);
}

/* Neither is a fault: a folder may also hold a theme tune, or notes. */
static tp_status warn_of_unpaired(gatherer *g, tp_error *err) {
    tp_segmenting *s = g->s;
    for (tp_long_recording *r = s->recordings; r < s->recordings + s->n_recordings; r++) {
        if (r->text_path || r->is_left_out) continue;
        r->is_left_out = true;
        TP_TRY(tp_findings_note(&s->findings, TP_WARNING, "text_missing", tp_recording_place(s, r), err,
                                "%s: it has no text, and was not used; put a .txt, .srt or .vtt file of the same name "
                                "beside it, or list it in a manifest with text_filepath",
                                r->audio));
    }
    for (const tp_source_file *f = s->output.files.items; f < s->output.files.items + s->output.files.count; f++)
        if (!f->is_audio && tp_names_find(&g->used_texts, f->path) == TP_NO_INDEX)
            TP_TRY(tp_findings_note(&s->findings, TP_WARNING, "text_unused", (tp_place){0}, err,
                                    "%s: no recording takes its text from here; if one should, give the two one name, "
                                    "and leave it no other text",
                                    f->path));
    return TP_OK;
}

/* By the rules of `manifest`, for which each recording is a clip. Files that are named one by one, as a shell's pattern
 * names them, are one voice unless --speaker says otherwise. */
static tp_status name_speakers(gatherer *g, tp_error *err) {
    tp_segmenting *s = g->s;
    ttsprep_strings sources = {s->request->sources.items, s->request->sources.count};
    if (g->n_named_files == sources.count && s->request->output.options.speakers.count == 0) return TP_OK;
    for (const tp_long_recording *r = s->recordings; r < s->recordings + s->n_recordings; r++) {
        tp_source_clip *clip;
        if (r->is_left_out) continue;
        TP_TRY(tp_source_add_clip(&g->voices, &clip, err));
        *clip = (tp_source_clip){r->audio, .speaker = r->speaker, .source = r->source};
    }
    if (g->voices.n_clips == 0) return TP_OK;
    TP_TRY(tp_source_name_speakers(&g->voices, sources, err));
    const tp_source_clip *clip = g->voices.clips;
    for (tp_long_recording *r = s->recordings; r < s->recordings + s->n_recordings; r++) {
        if (r->is_left_out) continue;
        if (clip->code) return tp_fail(err, TP_ERR_DATA, clip->code, "%s", clip->message);
        r->speaker = clip++->speaker;
    }
    for (size_t i = 0; i < g->voices.warnings.count; i++)
        tp_strings_add(&s->output.warnings, "%s", g->voices.warnings.items[i]);
    return TP_OK;
}

static tp_status gather(gatherer *g, tp_error *err) {
    const tp_paths *sources = &g->s->request->sources;
    for (; g->source < sources->count; g->source++) TP_TRY(add_source(g, sources->items[g->source], err));
    TP_TRY(tp_strings_status(&g->s->output.strings, err));
    TP_TRY(warn_of_unpaired(g, err));
    return name_speakers(g, err);
}

tp_status tp_segmenting_gather(tp_segmenting *s, tp_error *err) {
    gatherer g = {s, .finder.files.with_subtitles = true, .voices.request = &s->request->output};
    s->output.files.with_subtitles = true;
    tp_status status = gather(&g, err);
    tp_text_finder_free(&g.finder);
    tp_names_free(&g.used_texts);
    tp_names_free(&g.spans);
    tp_manifest_free(&g.manifest);
    tp_entry_free(&g.entry);
    tp_source_corpus_free(&g.voices);
    tp_buf_free(&g.path);
    tp_buf_free(&g.folder);
    return status;
}
