/* Writing the manifests, so that no person's edit is lost and halves of two splits never stand side by side. */
#include "base/hash.h"
#include "base/path.h"
#include "corpus/manifest.h"
#include "corpus/sources/corpus.h"
#include "corpus/sources/output_record.h"

#include <stdlib.h>
#include <string.h>

enum { TRAINING, VALIDATION };

typedef struct {
    const char *path; /* as the user gave it */
    tp_buf real, contents;
    uint64_t hash;
    tp_output_record record;
    bool is_changed, is_edited; /* of the file that is there now */
    tp_writer writer;
} output;

typedef struct {
    tp_source_corpus *corpus;
    output outputs[2];
    size_t n_outputs;
    tp_manifest manifest;
    tp_entry entry;
    tp_names in_partner, in_output; /* the clips that those files have now */
    tp_buf scratch;
} pair;

/* Makes the output's folder, and finds the file's real path, which it need not have yet. */
static tp_status place(output *out, tp_error *err) {
    TP_TRY(tp_path_folder(out->path, &out->real, err));
    TP_TRY(tp_make_folders(out->real.data, err));
    TP_TRY(tp_path_real(out->real.data, &out->real, err));
    tp_buf_printf(&out->real, "/%s", tp_path_name(out->path));
    return tp_buf_status(&out->real, err);
}

static tp_status compose(const tp_source_corpus *corpus, bool is_validation, output *out, tp_error *err) {
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const tp_source_clip *clip = &corpus->clips[i];
        if (clip->code || clip->is_validation != is_validation) continue;
        tp_json json = {.out = &out->contents};
        tp_json_open(&json, NULL, '{');
        tp_json_string(&json, "audio_filepath", clip->audio);
        if (clip->has_offset) tp_json_double(&json, "offset", clip->offset_s);
        tp_json_double(&json, "duration", clip->duration_s);
        if (clip->text) tp_json_string(&json, "text", clip->text);
        if (clip->normalized_text) tp_json_string(&json, "normalized_text", clip->normalized_text);
        if (clip->has_speaker_id)
            tp_json_int(&json, "speaker", strtoll(clip->speaker, NULL, 10));
        else if (clip->speaker)
            tp_json_string(&json, "speaker", clip->speaker);
        const char *language = clip->language ? clip->language : corpus->language;
        if (language) tp_json_string(&json, "language", language);
        tp_json_close(&json, '}');
    }
    out->hash = tp_hash_contents(&(tp_bytes){out->contents.data, out->contents.size}, 1);
    return tp_buf_status(&out->contents, err);
}

static tp_status examine(output *out, tp_error *err) {
    tp_file_facts facts;
    uint64_t hash;
    TP_TRY(tp_output_record_read(out->real.data, &out->record, err));
    TP_TRY(tp_file_look(out->path, true, &facts, err));
    if (!facts.is_file || facts.stamp.size_bytes == 0) return TP_OK;
    TP_TRY(tp_hash_file(out->path, &hash, err));
    out->is_changed = hash != out->hash;
    out->is_edited = out->is_changed && !(out->record.has_hash && hash == out->record.hash);
    return TP_OK;
}

/* A clip is known by its path and offset, or after the corpus has moved by its file's name, its offset and its exact
 * duration. */
static const char *clip_name(pair *p, const char *audio, double offset_s, double duration_s) {
    tp_buf_clear(&p->scratch);
    tp_buf_printf(&p->scratch, "%s %a %a", audio, offset_s, duration_s);
    return tp_buf_text(&p->scratch);
}

/* Replaces `listed` with the manifest's clips. What cannot be read as a manifest or an entry lists nothing. */
static tp_status list_clips(pair *p, const char *path, tp_names *listed, tp_error *err) {
    tp_manifest_free(&p->manifest);
    tp_names_free(listed);
    p->manifest = (tp_manifest){0};
    *listed = (tp_names){0};
    tp_status status = tp_manifest_read(path, NULL, &p->manifest, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
    for (size_t i = 0; i < p->manifest.n_lines; i++) {
        status = tp_entry_parse(&p->manifest, i, &p->entry, err);
        if (status != TP_OK && status != TP_ERR_DATA) return status;
        const char *audio = p->entry.audio_filepath;
        if (!audio) continue;
        double offset_s = p->entry.has_offset ? p->entry.offset_s : 0;
        TP_TRY(tp_names_add(listed, clip_name(p, audio, offset_s, 0), NULL, err));
        TP_TRY(tp_names_add(listed, clip_name(p, tp_path_name(audio), offset_s, p->entry.duration_s), NULL, err));
    }
    return TP_OK;
}

static bool is_listed(pair *p, const tp_names *listed, const tp_source_clip *clip) {
    return tp_names_find(listed, clip_name(p, clip->audio, clip->offset_s, 0)) != TP_NO_INDEX ||
           tp_names_find(listed, clip_name(p, tp_path_name(clip->audio), clip->offset_s, clip->duration_s)) !=
               TP_NO_INDEX;
}

/* An earlier run's other half, which this run does not write, must not list what this half is about to. Without a
 * record, a file whose clips the output has already is no half of it. */
static tp_status check_partner(pair *p, size_t side, const char *path, tp_error *err) {
    const output *out = &p->outputs[side];
    for (size_t i = 0; i < p->n_outputs; i++)
        if (strcmp(path, p->outputs[i].real.data) == 0) return TP_OK;
    if (!tp_file_stamp(path, &(tp_stamp){0})) return TP_OK;
    TP_TRY(list_clips(p, path, &p->in_partner, err));
    TP_TRY(list_clips(p, out->path, &p->in_output, err));
    size_t n_shared = 0;
    for (const tp_source_clip *clip = p->corpus->clips; clip < p->corpus->clips + p->corpus->n_clips; clip++)
        if (!clip->code && clip->is_validation == (side == VALIDATION))
            n_shared +=
                is_listed(p, &p->in_partner, clip) && (out->record.has_hash || !is_listed(p, &p->in_output, clip));
    TP_TRY(tp_buf_status(&p->scratch, err));
    if (n_shared == 0) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "in_both_splits",
                   "%s: it is the other half of an earlier split, and %s would now have %zu of its clips too, so "
                   "nothing was written; give both files again with -o and --val, or remove it",
                   path, out->path, n_shared);
}

static tp_status set_aside(pair *p, const output *out, tp_error *err) {
    TP_TRY(tp_file_set_aside(out->path, &p->scratch, err));
    tp_source_corpus *corpus = p->corpus;
    const char *fix = corpus->how_to_correct;
    if (!fix)
        fix = tp_strings_add(&corpus->strings, "make corrections in %s, with spoken forms in %s",
                             corpus->table_path ? corpus->table_path : "the transcripts",
                             corpus->table_path ? "a normalized_text column" : "NAME.normalized.txt");
    tp_strings_add(&corpus->warnings, "%s: %s, so it is kept as %s, and the new one has the source's texts; %s",
                   out->path, out->record.has_hash ? "it was edited" : "it may have been edited", p->scratch.data, fix);
    TP_TRY(tp_strings_status(&corpus->strings, err));
    return tp_strings_status(&corpus->warnings, err);
}

static tp_status prepare(pair *p, tp_error *err) {
    for (size_t i = 0; i < p->n_outputs; i++) TP_TRY(place(&p->outputs[i], err));
    if (p->n_outputs == 2 && strcmp(p->outputs[0].real.data, p->outputs[1].real.data) == 0)
        return tp_fail(err, TP_ERR_USAGE, "bad_option", "-o and --val are both %s; give two files", p->outputs[1].path);
    for (size_t i = 0; i < p->n_outputs; i++) {
        output *out = &p->outputs[i];
        TP_TRY(compose(p->corpus, i == VALIDATION, out, err));
        TP_TRY(examine(out, err));
        TP_TRY(tp_remove_abandoned_temporaries(out->record.folder.data, err));
        for (size_t k = 0; k < out->record.partners.count; k++)
            TP_TRY(check_partner(p, i, tp_names_at(&out->record.partners, k), err));
        TP_TRY(tp_writer_open(&out->writer, out->path, err));
        out->writer.keep_unchanged = true; /* so that make finds nothing to rebuild */
        if (!tp_write_all(out->writer.fd, out->contents.data, out->contents.size))
            return tp_fail_errno(err, "write", out->path);
    }
    return TP_OK;
}

/* Two files cannot get their names at once. The old validation file goes first and the new one comes last, so a run
 * that stops in between leaves a training file alone. */
static tp_status commit(pair *p, tp_error *err) {
    for (size_t i = p->n_outputs; i-- > 0;) {
        const output *out = &p->outputs[i];
        if (out->is_edited)
            TP_TRY(set_aside(p, out, err));
        else if (out->is_changed && i == VALIDATION)
            TP_TRY(tp_file_remove(out->path, err));
    }
    for (size_t i = 0; i < p->n_outputs; i++) {
        output *out = &p->outputs[i];
        TP_TRY(tp_writer_close(&out->writer, TP_OK, err));
        TP_TRY(tp_output_record_write(&out->record, out->hash, p->outputs[1 - i].real.data, err));
    }
    return TP_OK;
}

tp_status tp_source_write(tp_source_corpus *corpus, tp_error *err) {
    const char *validation = corpus->request->options.validation_output;
    pair p = {corpus, {{corpus->request->output}, {validation}}, validation ? 2 : 1};
    tp_status status = prepare(&p, err);
    if (status == TP_OK) status = commit(&p, err);
    for (output *out = p.outputs; out < p.outputs + p.n_outputs; out++) {
        status = tp_writer_close(&out->writer, status, err);
        tp_buf_free(&out->real);
        tp_buf_free(&out->contents);
        tp_output_record_free(&out->record);
    }
    tp_manifest_free(&p.manifest);
    tp_entry_free(&p.entry);
    tp_names_free(&p.in_partner);
    tp_names_free(&p.in_output);
    tp_buf_free(&p.scratch);
    return status;
}
