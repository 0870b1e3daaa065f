#include "commands/scripts/script.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/words.h"
#include "trainers/nemo/entries.h"

#include <math.h>
#include <string.h>

enum { MAX_THREADS = 4096 };

void tp_script_set_workers(tp_script *script, double count) {
    if (script->request->has_thread_count || count == 0) return;
    if (count < 0) count += tp_usable_cpus() + 1;
    script->running.pool.n_threads = (int)fmax(1, fmin(count, MAX_THREADS));
}

tp_status tp_script_open_yaml(tp_script *script, const char *path, tp_error *err) {
    const tp_strings *overrides = &script->flags.bare_words;
    TP_TRY(tp_hydra_command_read(path, (const char *const *)overrides->items, overrides->count, &script->config, err));
    tp_yaml_open(&script->training->yaml, &script->config);
    return tp_yaml_status(&script->training->yaml, err);
}

tp_status tp_script_add_dataset(tp_script *script, tp_dataset_class dataset_class, size_t n_sources,
                                tp_dataset **dataset, tp_error *err) {
    TP_TRY(tp_training_add(script->training, n_sources, dataset, err));
    (*dataset)->dataset_class = dataset_class;
    (*dataset)->needs_only_audio = true;
    return TP_OK;
}

tp_status tp_script_need_folder(const char *path, const char *what, const char *fix, tp_error *err) {
    if (tp_is_folder(path)) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "file_missing", "%s: there is no such %s folder; %s", path, what,
                   fix ? fix : "correct the path");
}

tp_status tp_script_read_entries(tp_script *script, tp_error *err) {
    tp_verify *corpus = &script->corpus;
    TP_TRY(tp_yaml_status(&tp_training_of(corpus)->yaml, err));
    TP_TRY(tp_strings_status(&corpus->strings, err));
    size_t n_earlier = corpus->findings.count;
    TP_TRY(tp_entries_read(corpus, err));
    bool stops = corpus->n_samples == 0;
    for (size_t i = n_earlier; i < corpus->findings.count; i++) {
        tp_finding finding = tp_findings_at(&corpus->findings, i);
        stops |= finding.severity == TP_ERROR && finding.place.line == 0;
    }
    return stops ? tp_script_stop(script, err) : TP_OK;
}

tp_status tp_script_guard_inputs(const tp_script *script, const char *output, tp_error *err) {
    const tp_dataset *dataset = script->training->datasets;
    bool is_input = script->config.path && tp_same_file(output, script->config.path);
    for (size_t i = 0; i < dataset->n_sources; i++) is_input |= tp_same_file(output, dataset->sources[i].manifest);
    if (!is_input && !tp_is_folder(output)) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, is_input ? "overwrites_input" : "usage", "%s: %s; give the output another name",
                   output, is_input ? "it is an input, and would be replaced" : "it is a folder");
}

tp_status tp_script_claim_output(tp_script *script, const char *output, const char *what, const tp_flag *flag,
                                 bool is_on, tp_error *err) {
    tp_stamp stamp;
    TP_TRY(tp_script_guard_inputs(script, output, err));
    if (!tp_file_stamp(output, &stamp)) return TP_OK;
    if (!is_on)
        return tp_fail(err, TP_ERR_USAGE, "output_exists", "%s: it exists already; add --%s to replace it", output,
                       flag->name);
    tp_buf_printf(script->out, "Will overwrite existing %s path: %s\n", what, output);
    return TP_OK;
}

static bool has_contents(const char *path, const tp_bytes *pieces, size_t n_pieces) {
    tp_stamp stamp;
    tp_error ignored; /* what cannot be read is replaced */
    uint64_t hash;
    size_t size = 0;
    for (size_t i = 0; i < n_pieces; i++) size += pieces[i].size;
    return tp_file_stamp(path, &stamp) && (size_t)stamp.size_bytes == size &&
           tp_hash_file(path, &hash, &ignored) == TP_OK && hash == tp_hash_contents(pieces, n_pieces);
}

/* Makes the output's folder and sweeps it, the first time that it is met. */
static tp_status prepare_folder(tp_script *script, const char *output, tp_error *err) {
    tp_buf folder = {0};
    tp_status status = tp_path_folder(output, &folder, err);
    pthread_mutex_lock(&script->corpus.lock);
    if (status == TP_OK && tp_names_find(&script->swept, folder.data) == TP_NO_INDEX) {
        status = tp_make_folders(folder.data, err);
        if (status == TP_OK) status = tp_remove_abandoned_temporaries(folder.data, err);
        if (status == TP_OK) status = tp_names_add(&script->swept, folder.data, NULL, err);
    }
    pthread_mutex_unlock(&script->corpus.lock);
    tp_buf_free(&folder);
    return status;
}

tp_status tp_script_keep(tp_script *script, const char *path, tp_error *err) {
    script->n_kept++;
    return prepare_folder(script, path, err);
}

tp_status tp_script_write(tp_script *script, const char *path, const tp_bytes *pieces, size_t n_pieces, tp_error *err) {
    if (has_contents(path, pieces, n_pieces)) return tp_script_keep(script, path, err);
    TP_TRY(prepare_folder(script, path, err));
    script->n_written++;
    return tp_file_write_anywhere(path, pieces, n_pieces, err);
}

void tp_put_python_float(tp_buf *out, double value) {
    size_t start = out->size;
    tp_put_double(out, value);
    if (!strpbrk(tp_buf_text(out) + start, ".en")) tp_buf_puts(out, ".0");
}

void tp_put_python_list(tp_buf *out, const tp_strings *items) {
    tp_buf_putc(out, '[');
    for (size_t i = 0; i < items->count; i++) tp_buf_printf(out, "%s'%s'", i ? ", " : "", items->items[i]);
    tp_buf_putc(out, ']');
    out->failed |= items->failed;
}

void tp_json_python_float(tp_json *json, const char *key, double value) {
    tp_json_copy(json, key, "", 0);
    tp_put_python_float(json->out, value);
}
