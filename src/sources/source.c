#include "sources/source.h"

#include "core/file.h"
#include "core/path.h"
#include "core/utf8.h"
#include "formats/audio.h"
#include "sources/corpus.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define fail_option(err, ...) tp_fail(err, TP_ERR_USAGE, "bad_option", __VA_ARGS__)

static tp_status find_table(tp_source_corpus *corpus, tp_error *err) {
    static const char *const names[] = {"metadata.csv", "Metadata.csv", "metadata.CSV",
                                        "METADATA.CSV", "metadata.tsv", "metadata.txt"};
    const char *source = corpus->request->source;
    if (!tp_is_folder(source)) corpus->table_path = source;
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
    if (!corpus->table_path && (options->audio_dir || options->columns))
        return fail_option(err, "%s has no metadata.csv, which --audio-dir and --columns are for; give the file itself",
                           corpus->request->source);
    if (corpus->table_path && options->speaker_level)
        return fail_option(err, "--speaker-level is for a folder of transcripts; name a speaker column in %s instead",
                           corpus->table_path);
    if (options->audio_dir && !tp_is_folder(options->audio_dir))
        return fail_option(err, "--audio-dir %s: there is no such folder; correct the path", options->audio_dir);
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
    return TP_OK;
}

static void stop_measuring(void *worker) {
    (void)worker;
}

/* Makes the folder of `output`, and gives the file's real path, which it need not have yet. */
static tp_status place_output(const char *output, tp_buf *real, tp_error *err) {
    TP_TRY(tp_path_folder(output, real, err));
    TP_TRY(tp_make_folders(real->data, err));
    TP_TRY(tp_path_real(real->data, real, err));
    tp_buf_printf(real, "/%s", tp_path_name(output));
    return tp_buf_status(real, err);
}

static tp_status place_outputs(const tp_source_request *request, tp_error *err) {
    const char *validation = request->options.validation_output;
    tp_buf a = {0}, b = {0};
    tp_status status = place_output(request->output, &a, err);
    if (status == TP_OK && validation) status = place_output(validation, &b, err);
    if (status == TP_OK && validation && strcmp(tp_buf_text(&a), tp_buf_text(&b)) == 0)
        status = fail_option(err, "-o and --val are both %s; give two files", validation);
    tp_buf_free(&a);
    tp_buf_free(&b);
    return status;
}

static tp_status write_entries(const tp_source_corpus *corpus, bool is_validation, const char *path, tp_writer *writer,
                               tp_error *err) {
    TP_TRY(tp_writer_open(writer, path, err));
    writer->keep_unchanged = true; /* so that make finds nothing to rebuild */
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const tp_source_clip *clip = &corpus->clips[i];
        if (clip->code || clip->is_validation != is_validation) continue;
        tp_json json = {.out = &writer->pending};
        tp_json_open(&json, NULL, '{');
        tp_json_string(&json, "audio_filepath", clip->audio);
        tp_json_double(&json, "duration", clip->duration_s);
        tp_json_string(&json, "text", clip->text);
        if (clip->normalized_text) tp_json_string(&json, "normalized_text", clip->normalized_text);
        if (clip->speaker) tp_json_string(&json, "speaker", clip->speaker);
        tp_json_close(&json, '}');
        TP_TRY(tp_writer_drain(writer, err));
    }
    return TP_OK;
}

/* Both are written out before either gets its name, since halves of two different splits would overlap. */
static tp_status write_manifests(const tp_source_corpus *corpus, tp_error *err) {
    const char *validation_path = corpus->request->options.validation_output;
    tp_writer training = {0}, validation = {0};
    TP_TRY(place_outputs(corpus->request, err));
    tp_status status = write_entries(corpus, false, corpus->request->output, &training, err);
    if (status == TP_OK && validation_path)
        status = tp_writer_close(&validation, write_entries(corpus, true, validation_path, &validation, err), err);
    return tp_writer_close(&training, status, err);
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
    tp_task task = {.stage = "measuring",
                    .n_items = corpus->n_clips,
                    .shared = corpus,
                    .worker_bytes = 1,
                    .item = measure,
                    .stop = stop_measuring};
    return corpus->n_clips ? tp_pool_run(&request->pool, &task, err) : TP_OK;
}

static tp_status run(tp_source_corpus *corpus, tp_report *report, tp_error *err) {
    const tp_source_request *request = corpus->request;
    TP_TRY(gather(corpus, err));
    size_t n_left_out = 0;
    for (size_t i = 0; i < corpus->n_clips; i++) n_left_out += corpus->clips[i].code != NULL;
    bool is_usable = n_left_out < corpus->n_clips, is_wanted = is_usable && !(request->strict && n_left_out > 0);
    if (is_wanted && request->options.validation_output) TP_TRY(tp_source_split(corpus, err));
    if (is_wanted) TP_TRY(write_manifests(corpus, err));
    TP_TRY(tp_source_report(corpus, is_wanted, report, err));
    if (is_wanted) return TP_OK;
    if (is_usable)
        return tp_fail(err, TP_ERR_DATA, "left_out",
                       "%s: %zu left out, so nothing was written; mend that, or drop --strict", request->source,
                       n_left_out);
    return tp_fail(err, TP_ERR_DATA, "no_entries", "%s: no clip has both audio and text, so nothing was written; %s",
                   request->source,
                   n_left_out ? "mend what was left out" : "give a metadata.csv, or a folder of audio and transcripts");
}

tp_status tp_source_run(const tp_source_request *request, tp_report *report, tp_error *err) {
    tp_source_corpus corpus = {.request = request,
                               .encoding = request->options.encoding ? request->options.encoding : "UTF-8"};
    tp_status status = run(&corpus, report, err);
    tp_source_corpus_free(&corpus);
    return status;
}
