#include "commands/verify/verify.h"

#include "base/words.h"
#include "commands/verify/command.h"
#include "commands/verify/corpus.h"
#include "commands/verify/diagnose.h"
#include "commands/verify/entries.h"
#include "commands/verify/folder.h"
#include "commands/verify/listed.h"
#include "commands/verify/remedy.h"
#include "commands/verify/scan.h"
#include "commands/verify/splits.h"
#include "commands/verify/texts.h"
#include "commands/verify/versions.h"

#include <stdlib.h>

static tp_status describe_command(tp_verify *verify, tp_error *err) {
    const tp_settings *settings = verify->request->settings;
    if (!settings->command)
        return tp_fail(err, TP_ERR_USAGE, "usage",
                       "there is nothing to verify; give a folder, or a NeMo YAML file with -c");
    TP_TRY(tp_training_read(settings->command, true, &verify->training, err));
    TP_TRY(tp_remedy_make(verify, err));
    verify->language = tp_language_of(settings->language);
    return tp_command_open_tokenizer(verify, settings, err);
}

static bool has_passed(const tp_verify *verify) {
    return verify->findings.n_errors == 0 && !(verify->request->strict && verify->findings.n_warnings > 0);
}

static void put_summary(const tp_verify *verify, const tp_ints *unchecked_order, tp_buf *text) {
    const tp_findings *findings = &verify->findings;
    const char *detail = tp_device_detail(verify->device);
    tp_buf_printf(text, "%s: %zu %s, %zu %s, %zu %s\n", has_passed(verify) ? "Passed" : "Failed", verify->n_samples,
                  tp_plural(verify->n_samples, "utterance", "utterances"), findings->n_errors,
                  tp_plural(findings->n_errors, "error", "errors"), findings->n_warnings,
                  tp_plural(findings->n_warnings, "warning", "warnings"));
    tp_versions_put_summary(verify, text);
    tp_buf_printf(text, "  verified   on %s%s%s%s\n", tp_device_kind(verify->device), *detail ? " (" : "", detail,
                  *detail ? ")" : "");
    if (verify->lacks_validation) tp_buf_puts(text, "  validation none is held out: the training entries serve\n");
    if (verify->n_entries > verify->n_samples)
        tp_buf_printf(text, "  not loaded %zu of the manifests' entries, which are filtered out or faulty\n",
                      verify->n_entries - verify->n_samples);
    for (tp_kind file = 0; file < TP_N_TENSORS; file++)
        if (verify->n_absent[file] > 0)
            tp_buf_printf(text, "  predicted  %zu %s %s that NeMo has yet to compute\n", verify->n_absent[file],
                          tp_kind_name(file), tp_plural(verify->n_absent[file], "file", "files"));
    for (size_t i = 0; i < unchecked_order->count; i++) {
        tp_buf_puts(text, "  unchecked  ");
        tp_put_printable(text, tp_names_at(&verify->unchecked, (size_t)unchecked_order->data[i]));
        tp_buf_putc(text, '\n');
    }
}

static void put_json(const tp_verify *verify, const tp_ints *unchecked_order, tp_buf *text) {
    tp_json json = {.out = text, .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_bool(&json, "ok", has_passed(verify));
    tp_json_int(&json, "utterances", (int64_t)verify->n_samples);
    tp_json_string(&json, "device", tp_device_kind(verify->device));
    tp_json_open(&json, "unchecked", '[');
    for (size_t i = 0; i < unchecked_order->count; i++)
        tp_json_string(&json, NULL, tp_names_at(&verify->unchecked, (size_t)unchecked_order->data[i]));
    tp_json_close(&json, ']');
    tp_findings_write(&verify->findings, &json, "findings");
    tp_json_close(&json, '}');
}

static tp_status make_report(tp_verify *verify, tp_report *report, tp_error *err) {
    tp_versions_settle(verify);
    tp_findings_sort(&verify->findings);
    TP_TRY(tp_findings_report(&verify->findings, "error", &report->findings, err));
    tp_ints order = {0};
    TP_TRY(tp_names_sorted(&verify->unchecked, &order, err));
    put_summary(verify, &order, &report->summary);
    put_json(verify, &order, &report->json);
    tp_ints_free(&order);
    TP_TRY(tp_dropped_describe(&verify->dropped, &report->summary, err));
    TP_TRY(tp_buf_status(&report->summary, err));
    return tp_buf_status(&report->json, err);
}

static tp_status check_for_nemo(tp_verify *verify, tp_error *err) {
    TP_TRY(tp_entries_read(verify, err));
    TP_TRY(tp_texts_choose_tokenizer(verify, err));
    TP_TRY(tp_scan_run(verify, err));
    TP_TRY(tp_texts_check(verify, err));
    TP_TRY(tp_splits_check(verify, err));
    TP_TRY(tp_command_check(verify, err));
    TP_TRY(tp_diagnose(verify, err));
    TP_TRY(tp_corpus_check(verify, err));
    return tp_statistics_check(verify, err);
}

static tp_status run(tp_verify *verify, tp_report *report, tp_error *err) {
    TP_TRY(tp_device_open(verify->request->device, &verify->device, err));
    TP_TRY(verify->request->dir ? tp_folder_describe(verify, err) : describe_command(verify, err));
    TP_TRY(is_nemo(verify->listed_settings.layout) ? check_for_nemo(verify, err) : tp_listed_verify(verify, err));
    TP_TRY(tp_yaml_status(&verify->training.yaml, err));
    TP_TRY(make_report(verify, report, err));
    if (has_passed(verify)) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "verification_failed", "%s",
                   verify->findings.n_errors > 0 ? "verification found errors; each comes with its fix"
                                                 : "verification found warnings; mend them, or leave out --strict");
}

void tp_verify_free(tp_verify *verify) {
    tp_device_close(verify->device);
    tp_training_free(&verify->training);
    tp_tokenizer_destroy(verify->tokenizer);
    free(verify->stored_ids);
    tp_ledger_free(&verify->ledger);
    tp_settings_free(&verify->listed_settings);
    for (size_t i = 0; i < verify->n_manifests; i++) tp_manifest_free(&verify->manifests[i]);
    free(verify->manifests);
    free(verify->samples);
    tp_names_free(&verify->names);
    tp_findings_free(&verify->findings);
    tp_names_free(&verify->unchecked);
    tp_dropped_free(&verify->dropped);
    free(verify->mismatches);
}

tp_status tp_verify_run(const tp_verify_request *request, tp_report *report, tp_error *err) {
    tp_verify verify = {
        .request = request, .n_symbols = -1, .findings = TP_FINDINGS_EMPTY, .lock = PTHREAD_MUTEX_INITIALIZER};
    tp_status status = run(&verify, report, err);
    tp_verify_free(&verify);
    return status;
}
