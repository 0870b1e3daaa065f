#include "corpus/sources/source.h"

#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "corpus/sources/combine.h"
#include "corpus/sources/speakers.h"
#include "corpus/sources/subsets.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define fail_option(err, ...) tp_fail(err, TP_ERR_USAGE, "bad_option", __VA_ARGS__)

tp_status tp_source_check_options(const ttsprep_manifest_options *options, tp_error *err) {
    double size = options->validation_size;
    if (!isfinite(size) || size < 0 || (size > 1 && size != floor(size)))
        return fail_option(err, "--val-size %g: give a whole number of clips, or a share below 1", size);
    if (!options->validation_output && (size > 0 || options->seed))
        return fail_option(err, "--val-size and --seed are for a split; add --val FILE");
    if (options->audio_dir && !tp_is_folder(options->audio_dir))
        return fail_option(err, "--audio-dir %s: there is no such folder; correct the path", options->audio_dir);
    const char *separator = options->separator;
    if (separator && (!separator[0] || strpbrk(separator, "\"\r\n") || !tp_source_is_utf8(separator)))
        return fail_option(err, "--separator: give the text between two columns, such as == or ' ', without a quote");
    TP_TRY(tp_subset_check_option(options->subset, err));
    return tp_encoding_check(options->encoding ? options->encoding : "UTF-8", err);
}

/* An option must be of use to one of the sources. */
static tp_status check_options_fit(const tp_source_request *request, const tp_source_parts *parts, tp_error *err) {
    const ttsprep_manifest_options *options = &request->options;
    bool has_list = false, has_table = false, has_tree = false;
    for (const tp_source_part *part = parts->items; part < parts->items + parts->count; part++) {
        has_list |= part->corpus.table_path != NULL;
        has_tree |= part->corpus.table_path == NULL;
        has_table |= part->read == tp_source_read_metadata || part->read == tp_source_read_common_voice;
    }
    bool describes_table = options->columns || options->separator;
    if (options->no_text && (has_list || options->audio_dir || describes_table))
        return fail_option(err,
                           "--no-text lists a folder of audio; give that folder, without --audio-dir, --columns or "
                           "--separator");
    if (!has_list && (options->audio_dir || describes_table))
        return fail_option(err,
                           "%s has no metadata.csv, which --audio-dir, --columns and --separator are for; give the "
                           "file itself",
                           request->source);
    if (!has_table && describes_table)
        return fail_option(err, "%s is not a table of cells, which --columns and --separator are for; leave them out",
                           request->source);
    if (!has_tree && options->speaker_level > 0)
        return fail_option(err, "--speaker-level is for a folder of transcripts; name a speaker column in %s instead",
                           request->source);
    return TP_OK;
}

tp_status tp_source_fail_output_is_input(const char *output, tp_error *err) {
    return tp_fail(err, TP_ERR_USAGE, "output_is_input",
                   "%s: this is one of the inputs; give the manifest another name", output);
}

tp_status tp_source_check_output(const tp_source_corpus *corpus, const char *output, tp_error *err) {
    struct stat target, input;
    bool exists = stat(output, &target) == 0;
    if (!tp_path_name(output)[0] || (exists && !S_ISREG(target.st_mode)) || strncmp(output, "/dev/std", 8) == 0)
        return fail_option(err, "%s: this cannot be a manifest; give a file's name, such as train.jsonl", output);
    if (!exists) return TP_OK;
    bool is_input = corpus->table_path && tp_same_file(output, corpus->table_path);
    for (size_t i = 0; i < corpus->files.count && !is_input; i++) {
        const tp_source_file *file = &corpus->files.items[i];
        is_input = (file->is_audio || !corpus->table_path) && stat(file->path, &input) == 0 &&
                   input.st_dev == target.st_dev && input.st_ino == target.st_ino;
    }
    return is_input ? tp_source_fail_output_is_input(output, err) : TP_OK;
}

/* If no row of a list has found its audio, they share one cause, and the first row stands for all. */
static void judge_rows(tp_source_corpus *corpus) {
    const tp_source_clip *first = NULL;
    size_t n_rows = 0;
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const tp_source_clip *clip = &corpus->clips[i];
        if (clip->list != corpus->table_path) continue;
        if (clip->audio) return;
        if (n_rows++ == 0) first = clip;
    }
    if (!first) return;
    corpus->fault_code = "no_entries";
    corpus->fault = tp_strings_add(&corpus->strings,
                                   "%s: no row has usable audio (rows: %zu), so nothing was written; line %zu: %s",
                                   corpus->table_path, n_rows, first->line, first->message);
}

static tp_status read_part(tp_source_part *part, tp_error *err) {
    tp_source_corpus *corpus = &part->corpus;
    const tp_source_request *request = corpus->request = &part->request;
    TP_TRY(part->read(corpus, err));
    if (corpus->table_path) judge_rows(corpus);
    TP_TRY(tp_strings_status(&corpus->strings, err));
    TP_TRY(tp_strings_status(&corpus->warnings, err));
    TP_TRY(tp_source_check_output(corpus, request->output, err));
    return request->options.validation_output ? tp_source_check_output(corpus, request->options.validation_output, err)
                                              : TP_OK;
}

static bool has_kept(const tp_source_corpus *corpus) {
    for (size_t i = 0; i < corpus->n_clips; i++)
        if (!corpus->clips[i].code) return true;
    return false;
}

/* A source that gives nothing is a mistake, even if the others give much. A subset that is not trained on may well
 * come without its texts or its audio. */
static void judge_parts(const tp_source_parts *parts, tp_source_corpus *corpus) {
    for (const tp_source_part *part = parts->items; part < parts->items + parts->count && !corpus->fault; part++) {
        bool is_usable = has_kept(&part->corpus);
        if (!is_usable && part->subset && !tp_subset_mentions_train(part->subset)) continue;
        corpus->fault_code = part->corpus.fault ? part->corpus.fault_code : "no_entries";
        corpus->fault = part->corpus.fault;
        if (corpus->fault || is_usable || parts->count == 1) continue;
        corpus->fault =
            tp_strings_add(&corpus->strings,
                           "%s: it has no usable clip, so nothing was written; give it alone to see why, or "
                           "leave it out",
                           part->corpus.table_path ? part->corpus.table_path : part->request.source);
    }
}

static tp_status gather(ttsprep_strings sources, tp_source_parts *parts, tp_source_corpus *corpus, tp_error *err) {
    tp_source_request request = *corpus->request;
    TP_TRY(tp_source_check_options(&request.options, err));
    for (size_t i = 0; i < sources.count; i++) {
        request.source = sources.items[i];
        TP_TRY(tp_source_find_parts(&request, i, parts, err));
    }
    TP_TRY(check_options_fit(corpus->request, parts, err));
    for (size_t i = 0; i < parts->count; i++) TP_TRY(read_part(&parts->items[i], err));
    judge_parts(parts, corpus);
    TP_TRY(tp_source_combine(parts, corpus, err));
    if (!corpus->fault && has_kept(corpus)) TP_TRY(tp_source_name_speakers(corpus, sources, err));
    TP_TRY(tp_source_drop_repeats(corpus, err));
    return tp_source_measure(corpus, err);
}

/* A subset that is held out is no fault. */
static tp_status judge(const tp_source_corpus *corpus, tp_error *err) {
    const tp_source_request *request = corpus->request;
    size_t n_kept = 0, n_faults = 0;
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const char *code = corpus->clips[i].code;
        n_kept += !code;
        n_faults += code && !corpus->clips[i].is_held_out;
    }
    if (corpus->fault) return tp_fail(err, TP_ERR_DATA, corpus->fault_code, "%s", corpus->fault);
    if (n_kept == 0 && request->options.no_text)
        return tp_fail(err, TP_ERR_DATA, "no_entries", "%s: it has no usable audio, so nothing was written; %s",
                       request->source, n_faults ? "mend what was left out" : "give a folder of recordings");
    if (n_kept == 0)
        return tp_fail(err, TP_ERR_DATA, "no_entries",
                       "%s: no clip has both audio and text, so nothing was written; %s", request->source,
                       n_faults ? "mend what was left out"
                                : "give a metadata.csv, or a folder of audio and transcripts");
    if (!request->strict || n_faults == 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "left_out",
                   "%s: %zu left out, so nothing was written; mend that, or drop --strict", request->source, n_faults);
}

static tp_status choose_clips(tp_source_corpus *corpus, tp_error *err) {
    TP_TRY(judge(corpus, err));
    TP_TRY(tp_source_split(corpus, err));
    return judge(corpus, err); /* the split may have left more out */
}

static tp_status finish(tp_source_corpus *corpus, tp_report *report, tp_error *err) {
    tp_status status = choose_clips(corpus, err);
    if (status != TP_OK && status != TP_ERR_DATA) return status;
    if (status == TP_OK) TP_TRY(tp_source_write(corpus, err));
    TP_TRY(tp_source_report(corpus, status == TP_OK, report, err));
    return status;
}

tp_status tp_source_run(ttsprep_strings sources, const tp_source_request *request, tp_report *report, tp_error *err) {
    if (sources.count == 0) return fail_option(err, "give a metadata.csv, or a folder of audio and transcripts");
    tp_source_request whole = *request;
    tp_source_parts parts = {0};
    tp_source_corpus corpus = {.request = &whole};
    whole.source = tp_strings_add(&corpus.strings, "%s%s", sources.items[0], sources.count > 1 ? " with the rest" : "");
    tp_status status = gather(sources, &parts, &corpus, err);
    if (status == TP_OK) status = finish(&corpus, report, err);
    tp_source_corpus_free(&corpus);
    tp_source_parts_free(&parts);
    return status;
}
