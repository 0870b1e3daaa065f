/* The public functions for settings, reports, build, align, merge, relocate, verify and config. */
#include "api/call.h"

#include "commands/align/command.h"
#include "commands/build/build.h"
#include "commands/merge.h"
#include "commands/relocate/relocate.h"
#include "commands/verify/verify.h"
#include "config/advice.h"
#include "config/config_file.h"
#include "config/tokenizer_setup.h"
#include "trainers/registry.h"

#include <stdlib.h>
#include <string.h>

const char *ttsprep_version(void) {
    return TP_VERSION;
}

static tp_status fill_settings(const char *config, ttsprep_strings overrides, ttsprep_settings *settings,
                               tp_error *err) {
    TP_TRY(tp_settings_init(&settings->values, tp_layouts, err));
    if (config && !(settings->config = strdup(config))) return tp_fail_memory(err);
    if (config && tp_yaml_settings_reader()->reads(config))
        return tp_yaml_settings_reader()->read(config, overrides.items, overrides.count, &settings->command,
                                               &settings->values, err);
    if (config && tp_config_apply(config, &settings->values, err) != TP_OK)
        return tp_config_name_kinds(config, tp_yaml_settings_reader()->kinds, err);
    for (size_t i = 0; i < overrides.count; i++) TP_TRY(tp_settings_assign(&settings->values, overrides.items[i], err));
    return TP_OK;
}

ttsprep_status ttsprep_settings_create(const char *config, ttsprep_strings overrides, ttsprep_settings **settings,
                                       ttsprep_error *err) {
    tp_call call;
    *settings = NULL;
    TP_TRY(tp_call_enter(&call, err));
    ttsprep_settings *made = calloc(1, sizeof *made);
    tp_status status = made ? fill_settings(config, overrides, made, err) : tp_fail_memory(err);
    if (status == TP_OK)
        *settings = made;
    else
        ttsprep_settings_destroy(made);
    return tp_call_leave(&call, status);
}

ttsprep_status ttsprep_settings_set(ttsprep_settings *settings, const char *assignment, ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_enter(&call, err));
    return tp_call_leave(&call, tp_settings_assign(&settings->values, assignment, err));
}

void ttsprep_settings_destroy(ttsprep_settings *settings) {
    if (!settings) return;
    tp_settings_free(&settings->values);
    tp_hydra_command_free(&settings->command);
    free(settings->config);
    free(settings);
}

const char *ttsprep_report_summary(const ttsprep_report *report) {
    return tp_buf_text(&report->parts.summary);
}

const char *ttsprep_report_findings(const ttsprep_report *report) {
    return tp_buf_text(&report->parts.findings);
}

const char *ttsprep_report_json(const ttsprep_report *report) {
    return tp_buf_text(&report->parts.json);
}

ttsprep_status ttsprep_build(ttsprep_strings train_manifests, ttsprep_strings validation_manifests, const char *dir,
                             const ttsprep_settings *settings, const ttsprep_options *options, ttsprep_report **report,
                             ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    options = tp_options_or_defaults(options);
    tp_request request = {.train_manifests = {train_manifests.items, train_manifests.count},
                          .validation_manifests = {validation_manifests.items, validation_manifests.count},
                          .dir = dir,
                          .settings = &settings->values,
                          .config = settings->config,
                          .depfile = options->depfile,
                          .shard = {options->shard, options->n_shards},
                          .refit = options->refit,
                          .recheck = options->recheck,
                          .device = tp_options_device(options),
                          .pool = tp_options_pool(options)};
    return tp_call_end_command(&call, tp_build_run(&request, &(*report)->parts, err), report);
}

ttsprep_status ttsprep_align(ttsprep_strings manifests, const char *dir, const ttsprep_settings *settings,
                             const ttsprep_options *options, ttsprep_report **report, ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    options = tp_options_or_defaults(options);
    tp_request request = {.train_manifests = {manifests.items, manifests.count},
                          .dir = dir,
                          .settings = &settings->values,
                          .refit = options->refit,
                          .model_only = options->model_only,
                          .pool = tp_options_pool(options)};
    return tp_call_end_command(&call, tp_align_run(&request, &(*report)->parts, err), report);
}

ttsprep_status ttsprep_merge(const char *dir, const ttsprep_options *options, ttsprep_report **report,
                             ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    tp_request request = {.dir = dir,
                          .depfile = tp_options_or_defaults(options)->depfile,
                          .device = tp_options_device(options),
                          .pool = tp_options_pool(options)};
    return tp_call_end_command(&call, tp_merge_run(&request, &(*report)->parts, err), report);
}

ttsprep_status ttsprep_merge_working_directory(const char *dir, char **working_directory, ttsprep_error *err) {
    tp_call call;
    *working_directory = NULL;
    TP_TRY(tp_call_enter(&call, err));
    return tp_call_leave(&call, tp_merge_working_dir(dir, working_directory, err));
}

ttsprep_status ttsprep_relocate(const char *dir, const char *to, const ttsprep_options *options,
                                ttsprep_report **report, ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    return tp_call_end_command(&call, tp_relocate_run(dir, to, &(*report)->parts, err), report);
}

ttsprep_status ttsprep_verify(const char *dir, const ttsprep_settings *settings, const ttsprep_options *options,
                              ttsprep_report **report, ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    options = tp_options_or_defaults(options);
    tp_verify_request request = {.dir = dir,
                                 .settings = &settings->values,
                                 .deep = options->deep,
                                 .strict = options->strict,
                                 .device = tp_options_device(options),
                                 .pool = tp_options_pool(options),
                                 .trainer_version = options->nemo_version,
                                 .vocoder = options->vocoder};
    return tp_call_end_command(&call, tp_verify_run(&request, &(*report)->parts, err), report);
}

/* A YAML file may be for a trainer, or name a dictionary, that this machine or `build` cannot serve. It is described
 * all the same, and that becomes advice. */
static tp_status advise_on_yaml(const tp_settings *settings, tp_status status, tp_report *report, const tp_error *err) {
    if (status != TP_ERR_USAGE || !settings->command) return status;
    tp_buf_printf(&report->findings, "%s\n", err->message);
    return TP_OK;
}

static tp_status describe(const tp_settings *settings, tp_report *report, tp_error *err) {
    TP_TRY(tp_hydra_command_status(settings->command, err));
    tp_json json = {.out = &report->json, .indent = 4};
    tp_settings_write(settings, &json, NULL);
    TP_TRY(tp_buf_status(&report->json, err));
    TP_TRY(tp_settings_check(settings, err));
    TP_TRY(advise_on_yaml(settings, tp_settings_check_tokenizer(settings, err), report, err));
    if (settings->command)
        TP_TRY(advise_on_yaml(settings, tp_yaml_settings_reader()->check_buildable(settings, err), report, err));
    tp_settings_describe(settings, &report->summary);
    tp_settings_advise(settings, &report->findings);
    TP_TRY(tp_buf_status(&report->summary, err));
    return tp_buf_status(&report->findings, err);
}

ttsprep_status ttsprep_config(const ttsprep_settings *settings, ttsprep_report **report, ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_begin_command(&call, NULL, report, err));
    return tp_call_end_command(&call, describe(&settings->values, &(*report)->parts, err), report);
}
