#include "commands/verify/verify.h"

#include "base/words.h"
#include "commands/verify/diagnose.h"
#include "commands/verify/folder.h"
#include "commands/verify/hashes.h"
#include "commands/verify/scan.h"
#include "commands/verify/splits.h"
#include "trainers/reader.h"
#include "trainers/registry.h"

#include <string.h>

static unsigned all_of(const tp_versions *known) {
    unsigned versions = 0;
    for (int i = 0; i < TP_MAX_VERSIONS && known->names[i]; i++) versions |= 1U << i;
    return versions;
}

/* The option that names a version is the default trainer's. */
static tp_status take_version(tp_verify *verify, const char *name, tp_error *err) {
    const tp_versions *known = verify->trainer->reader->versions;
    const char *choices = known->names[0];
    for (int i = 0; i < TP_MAX_VERSIONS && known->names[i]; i++) {
        if (strcmp(name, known->names[i]) == 0) verify->versions = 1U << i;
        if (i > 0) choices = tp_verify_string(verify, "%s or %s", choices, known->names[i]);
    }
    if (verify->versions) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "usage", "\"%s\" is not a version of %s that verify knows; give %s", name,
                   known->trainer, choices);
}

static tp_status read_command(tp_verify *verify, tp_error *err) {
    if (!verify->request->settings->command)
        return tp_fail(err, TP_ERR_USAGE, "usage",
                       "there is nothing to verify; give a folder, or a %s YAML file with -c",
                       tp_verify_trainer_name(verify));
    const tp_trainer *named = tp_trainer_of(verify->request->settings);
    if (named->yaml && named->reader != verify->trainer->reader) verify->trainer = named;
    TP_TRY(tp_verify_take_reader(verify, verify->trainer->reader, err));
    return verify->reader->read_index(verify, err);
}

static void put_versions(const tp_findings *findings, tp_buf *text) {
    const tp_versions *known = findings->known_versions;
    if (!findings->stopped_versions || findings->n_errors > 0) return;
    tp_buf_printf(text, "  only for   %s %s, as training would fail in %s\n", known->trainer,
                  tp_version_name(known, findings->versions & ~findings->stopped_versions),
                  tp_version_name(known, findings->stopped_versions));
}

static bool has_passed(const tp_verify *verify) {
    return verify->findings.n_errors == 0 && !(verify->request->strict && verify->findings.n_warnings > 0);
}

static void put_summary(const tp_verify *verify, const tp_ints *unchecked_order, tp_buf *text) {
    const tp_findings *findings = &verify->findings;
    const char *detail = tp_device_remark(verify->device);
    tp_buf_printf(text, "%s: %zu %s, %zu %s, %zu %s\n", has_passed(verify) ? "Passed" : "Failed", verify->n_samples,
                  tp_plural(verify->n_samples, "utterance", "utterances"), findings->n_errors,
                  tp_plural(findings->n_errors, "error", "errors"), findings->n_warnings,
                  tp_plural(findings->n_warnings, "warning", "warnings"));
    put_versions(findings, text);
    tp_buf_printf(text, "  verified   on %s%s%s%s\n", tp_device_kind(verify->device), *detail ? " (" : "", detail,
                  *detail ? ")" : "");
    if (verify->fits_vocoder) tp_buf_printf(text, "  vocoder    %s takes the same mel\n", verify->request->vocoder);
    if (verify->lacks_validation) tp_buf_puts(text, "  validation none is held out: the training entries serve\n");
    if (verify->n_entries > verify->n_samples)
        tp_buf_printf(text, "  not loaded %zu of the manifests' entries, which are filtered out or faulty\n",
                      verify->n_entries - verify->n_samples);
    for (tp_kind file = 0; file < TP_N_TENSORS; file++)
        if (verify->n_absent[file] > 0)
            tp_buf_printf(text, "  predicted  %zu %s %s that %s has yet to compute\n", verify->n_absent[file],
                          tp_kind_name(file), tp_plural(verify->n_absent[file], "file", "files"),
                          tp_verify_trainer_name(verify));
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
    const tp_versions *known = verify->trainer->reader ? verify->trainer->reader->versions : NULL;
    if (known) tp_findings_settle(&verify->findings, known, verify->versions ? verify->versions : all_of(known));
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

static tp_status check(tp_verify *verify, tp_error *err) {
    const tp_trainer *usual = (const tp_trainer *)tp_layouts[0];
    if (verify->request->vocoder) TP_TRY(usual->reader->compare_vocoder(verify, err));
    TP_TRY(tp_scan_run(verify, err));
    TP_TRY(tp_hashes_check_rest(verify, err));
    if (verify->reader->check) TP_TRY(verify->reader->check(verify, err));
    TP_TRY(tp_splits_check(verify, err));
    return tp_diagnose(verify, err);
}

static tp_status run(tp_verify *verify, tp_report *report, tp_error *err) {
    const tp_verify_request *request = verify->request;
    if (request->trainer_version) TP_TRY(take_version(verify, request->trainer_version, err));
    TP_TRY(tp_device_open(request->device, &verify->device, err));
    const char *config = request->settings->trainer_config;
    if (config && request->dir && tp_is_missing(config) &&
        tp_is_missing(config[0] == '/' ? config : tp_verify_string(verify, "%s/%s", request->dir, config)))
        return tp_fail(err, TP_ERR_USAGE, "bad_config",
                       "trainer_config=%s: there is no such file, here or in %s; correct the path", config,
                       request->dir);
    TP_TRY(request->dir ? tp_folder_read(verify, err) : read_command(verify, err));
    const char *idle = tp_settings_for_trainer_config(request->settings);
    if (idle && verify->reader && !verify->reader->reads_trainer_config)
        return tp_fail(
            err, TP_ERR_USAGE, "bad_setting",
            "%s would be ignored for layout=%s; leave it out, or give the layout of the trainer that it is for", idle,
            verify->trainer->layout.name);
    if (verify->reader) TP_TRY(check(verify, err));
    TP_TRY(tp_strings_status(&verify->strings, err));
    TP_TRY(make_report(verify, report, err));
    if (has_passed(verify)) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "verification_failed", "%s",
                   verify->findings.n_errors > 0 ? "verification found errors; each comes with its fix"
                                                 : "verification found warnings; mend them, or leave out --strict");
}

tp_status tp_verify_run(const tp_verify_request *request, tp_report *report, tp_error *err) {
    tp_verify verify = TP_VERIFY_OF(request);
    verify.trainer = (const tp_trainer *)tp_layouts[0];
    tp_status status = run(&verify, report, err);
    tp_verify_free(&verify);
    return status;
}
