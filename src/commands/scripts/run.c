#include "commands/scripts/run.h"

#include "base/path.h"
#include "base/words.h"
#include "commands/scripts/script.h"
#include "trainers/nemo/nemo.h"

#include <string.h>

static const tp_script_kind *const kinds[] = {&tp_extract_sup_data, &tp_compute_features, &tp_preprocess_audio,
                                              &tp_compute_speaker_stats, &tp_compute_feature_stats};

static const tp_script_kind *find_kind(const char *given) {
    const char *name = tp_path_name(given);
    for (size_t i = 0; i < TP_COUNT(kinds); i++) {
        size_t size = strlen(kinds[i]->name);
        if (strncmp(name, kinds[i]->name, size) == 0 && (!name[size] || strcmp(name + size, ".py") == 0))
            return kinds[i];
    }
    return NULL;
}

static tp_status parse(const tp_script_kind *kind, tp_script *script, tp_error *err) {
    tp_flags *flags = &script->flags;
    tp_status status = tp_flags_parse(kind->flags, script->request->words, script->request->n_words, flags, err);
    if (status == TP_OK && !flags->wants_help && !kind->takes_overrides && flags->bare_words.count > 0)
        status = tp_fail(err, TP_ERR_USAGE, "usage", "\"%s\" follows no option", flags->bare_words.items[0]);
    if (status != TP_ERR_USAGE) return status;
    return tp_fail(err, TP_ERR_USAGE, "usage", "%s; see `ttsprep nemo %s --help`", err->message, kind->name);
}

static tp_status make_report(const tp_script_kind *kind, tp_script *script, tp_report *report, tp_error *err) {
    tp_verify *corpus = &script->corpus;
    corpus->findings.known_versions = &tp_nemo_versions;
    corpus->findings.versions = TP_NEMO_ALL;
    tp_findings_sort(&corpus->findings);
    TP_TRY(tp_findings_report(&corpus->findings, "error", &report->findings, err));
    TP_TRY(tp_buf_status(&report->summary, err));
    tp_json json = {.out = &report->json, .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_bool(&json, "ok", corpus->findings.n_errors == 0);
    tp_json_string(&json, "script", kind->name);
    tp_json_int(&json, "entries", (int64_t)corpus->n_entries);
    tp_json_int(&json, "files_written", (int64_t)script->n_written);
    tp_json_int(&json, "files_kept", (int64_t)script->n_kept);
    tp_json_string(&json, "device", corpus->device ? tp_device_kind(corpus->device) : NULL);
    tp_json_string(&json, "stdout", tp_buf_text(&report->summary));
    tp_findings_write(&corpus->findings, &json, "findings");
    tp_json_close(&json, '}');
    return tp_buf_status(&report->json, err);
}

static tp_status run(const tp_script_kind *kind, tp_script *script, tp_report *report, tp_error *err) {
    TP_TRY(tp_verify_take_reader(&script->corpus, tp_nemo.reader, err));
    script->training = tp_training_of(&script->corpus);
    TP_TRY(parse(kind, script, err));
    if (script->flags.wants_help) {
        tp_buf_printf(script->out, "Usage: ttsprep nemo %s OPTION...%s\n\n%s\n\n", kind->name,
                      kind->takes_overrides ? " [override...]" : "", kind->about);
        tp_flags_describe(kind->flags, script->out);
        return make_report(kind, script, report, err);
    }
    tp_status status = kind->run(script, err);
    if (status == TP_ERR_DATA && !script->is_stopped)
        TP_TRY(tp_findings_catch(&script->corpus.findings, (tp_place){0}, status, err));
    if (status != TP_OK && status != TP_ERR_DATA) return status;
    TP_TRY(tp_yaml_status(&script->training->yaml, err));
    TP_TRY(tp_strings_status(&script->corpus.strings, err));
    TP_TRY(make_report(kind, script, report, err));
    size_t n_errors = script->corpus.findings.n_errors;
    if (n_errors == 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "script_failed", "%s met %zu %s%s", kind->name, n_errors,
                   tp_plural(n_errors, "error", "errors"),
                   status == TP_OK ? ", and did the rest of its work" : ", and could not finish");
}

tp_status tp_script_run(const tp_script_request *request, tp_report *report, tp_error *err) {
    const tp_script_kind *kind = find_kind(request->name);
    if (!kind)
        return tp_fail(err, TP_ERR_USAGE, "usage",
                       "\"%s\" is not a script that ttsprep replaces; use extract_sup_data, compute_features, "
                       "preprocess_audio, compute_speaker_stats or compute_feature_stats",
                       request->name);
    tp_script script = {
        .request = request, .running = {.device = request->device, .pool = request->pool}, .out = &report->summary};
    script.corpus = TP_VERIFY_OF(&script.running);
    script.corpus.trainer = &tp_nemo;
    script.corpus.rebuild = "prepare the data with `ttsprep build MANIFEST -o DIR`, which mends this";
    tp_status status = run(kind, &script, report, err);
    tp_verify_free(&script.corpus);
    tp_hydra_command_free(&script.config);
    tp_names_free(&script.swept);
    tp_flags_free(&script.flags);
    return status;
}
