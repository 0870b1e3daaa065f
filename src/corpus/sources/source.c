#include "corpus/sources/source.h"

#include "audio/audio.h"
#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "corpus/sources/subsets.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

static const double max_silence_s = 2; /* around the speech of a clip whose row has times */

#define fail_option(err, ...) tp_fail(err, TP_ERR_USAGE, "bad_option", __VA_ARGS__)

static tp_status find_table(tp_source_corpus *corpus, tp_error *err) {
    static const char *const names[] = {"metadata.csv", "Metadata.csv", "metadata.CSV",
                                        "METADATA.CSV", "metadata.tsv", "metadata.txt"};
    const char *source = corpus->request->source;
    if (!tp_is_folder(source)) corpus->table_path = source;
    if (corpus->request->options.no_text) return TP_OK;
    const char *slash = source[0] && source[strlen(source) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < TP_COUNT(names) && !corpus->table_path; i++) {
        const char *path = tp_strings_add(&corpus->strings, "%s%s%s", source, slash, names[i]);
        tp_stamp stamp;
        if (tp_file_stamp(path, &stamp)) corpus->table_path = path;
    }
    return tp_strings_status(&corpus->strings, err);
}

static tp_status check_options(const tp_source_corpus *corpus, tp_error *err) {
    const ttsprep_manifest_options *options = &corpus->request->options;
    double size = options->validation_size;
    if (!isfinite(size) || size < 0 || (size > 1 && size != floor(size)))
        return fail_option(err, "--val-size %g: give a whole number of clips, or a share below 1", size);
    if (!options->validation_output && (size > 0 || options->seed))
        return fail_option(err, "--val-size and --seed are for a split; add --val FILE");
    if (options->no_text && (corpus->table_path || options->audio_dir || options->columns))
        return fail_option(err,
                           "--no-text lists a folder of audio; give that folder, without --audio-dir or --columns");
    if (!corpus->table_path && (options->audio_dir || options->columns))
        return fail_option(err, "%s has no metadata.csv, which --audio-dir and --columns are for; give the file itself",
                           corpus->request->source);
    if (corpus->table_path && options->speaker_level)
        return fail_option(err, "--speaker-level is for a folder of transcripts; name a speaker column in %s instead",
                           corpus->table_path);
    if (options->audio_dir && !tp_is_folder(options->audio_dir))
        return fail_option(err, "--audio-dir %s: there is no such folder; correct the path", options->audio_dir);
    TP_TRY(tp_subset_check_option(options->subset, err));
    return tp_encoding_check(corpus->encoding, err);
}

static tp_status check_output(const tp_source_corpus *corpus, const char *output, tp_error *err) {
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
    if (!is_input) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "output_is_input",
                   "%s: this is one of the inputs; give the manifest another name", output);
}

static tp_status measure(void *shared, void *worker, size_t index, tp_error *err) {
    (void)worker;
    tp_source_clip *clip = &((tp_source_corpus *)shared)->clips[index];
    if (clip->code) return TP_OK;
    if (!tp_source_is_utf8(clip->audio))
        return tp_source_leave_out(clip, "bad_file_name", err,
                                   "%s: JSON cannot hold a path that is not UTF-8; rename it", clip->audio);
    tp_audio_info info;
    tp_status status = tp_audio_probe(clip->audio, &info, err);
    if (status != TP_OK)
        return status == TP_ERR_DATA ? tp_source_leave_out(clip, err->code, err, "%s", err->message) : status;
    if (info.n_samples == 0)
        return tp_source_leave_out(clip, "audio_empty", err, "%s: it has no samples; replace it", clip->audio);
    clip->duration_s = (double)info.n_samples / info.rate_hz;
    /* Times that pass the end are those of the recording that the clip was cut from. */
    double span_s = clip->end_s - clip->start_s;
    if (span_s > 0 && clip->end_s <= clip->duration_s && span_s < clip->duration_s - max_silence_s)
        return tp_source_leave_out(clip, "bad_row", err,
                                   "its text is for %.1f s of the %.1f s of %s; cut the audio to fit, or if the text "
                                   "is whole, skip the times with --columns",
                                   span_s, clip->duration_s, clip->audio);
    return TP_OK;
}

static tp_status gather(tp_source_corpus *corpus, tp_error *err) {
    const tp_source_request *request = corpus->request;
    TP_TRY(find_table(corpus, err));
    TP_TRY(check_options(corpus, err));
    TP_TRY(corpus->table_path ? tp_source_read_metadata(corpus, err) : tp_source_read_transcripts(corpus, err));
    TP_TRY(tp_strings_status(&corpus->strings, err));
    TP_TRY(tp_strings_status(&corpus->warnings, err));
    TP_TRY(check_output(corpus, request->output, err));
    if (request->options.validation_output) TP_TRY(check_output(corpus, request->options.validation_output, err));
    return tp_source_for_each(corpus, "measuring", corpus->n_clips, measure, corpus, err);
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
    if (corpus->encoding_fault) return tp_fail(err, TP_ERR_DATA, "bad_encoding", "%s", corpus->encoding_fault);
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

static tp_status run(tp_source_corpus *corpus, tp_report *report, tp_error *err) {
    TP_TRY(gather(corpus, err));
    tp_status status = choose_clips(corpus, err);
    if (status != TP_OK && status != TP_ERR_DATA) return status;
    if (status == TP_OK) TP_TRY(tp_source_write(corpus, err));
    TP_TRY(tp_source_report(corpus, status == TP_OK, report, err));
    return status;
}

tp_status tp_source_run(const tp_source_request *request, tp_report *report, tp_error *err) {
    tp_source_corpus corpus = {.request = request,
                               .encoding = request->options.encoding ? request->options.encoding : "UTF-8"};
    tp_status status = run(&corpus, report, err);
    tp_source_corpus_free(&corpus);
    return status;
}
