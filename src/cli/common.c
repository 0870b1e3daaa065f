#include "cli/common.h"

#include "cli/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 4096 };

ttsprep_status common_complain(const char *command, const char *format, ...) {
    va_list values;
    va_start(values, format);
    failure_print_usage(command, format, values);
    va_end(values);
    return TTSPREP_ERR_USAGE;
}

static bool is_abbreviated(const char *word, const struct option *options) {
    if (strncmp(word, "--", 2) != 0) return false;
    size_t size = strcspn(word + 2, "=");
    for (; options->name; options++)
        if (strlen(options->name) == size && strncmp(word + 2, options->name, size) == 0) return false;
    return true;
}

ttsprep_status common_parse(int argc, char **argv, const common_syntax *syntax, void *args) {
    for (int option, at = optind;
         (option = getopt_long(argc, argv, syntax->short_options, syntax->long_options, NULL)) != -1; at = optind) {
        if (option == '?' || is_abbreviated(argv[at], syntax->long_options))
            return common_complain(syntax->command(args), "there is no option %s", argv[at]);
        if (option == ':') return common_complain(syntax->command(args), "%s needs a value", argv[at]);
        if (syntax->take(args, option, optarg) != TTSPREP_OK) return TTSPREP_ERR_USAGE;
    }
    while (optind < argc)
        if (syntax->take(args, COMMON_OPERAND, argv[optind++]) != TTSPREP_OK) return TTSPREP_ERR_USAGE;
    return TTSPREP_OK;
}

ttsprep_status common_take_once(const char *command, const char *what, const char **slot, const char *value) {
    if (*slot) return common_complain(command, "%s is given twice; keep one", what);
    *slot = value;
    return TTSPREP_OK;
}

ttsprep_status common_take_jobs(const char *command, const char *value, ttsprep_options *options) {
    char *end;
    long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > MAX_THREADS)
        return common_complain(command, "-j %s: give a number from 1 to %d", value, MAX_THREADS);
    options->n_threads = (int)count;
    return TTSPREP_OK;
}

ttsprep_status common_finish(ttsprep_status status, ttsprep_report *report, const ttsprep_error *err, bool json,
                             bool quiet) {
    if (report && !json) fputs(ttsprep_report_findings(report), stderr);
    if (report && (json || !quiet)) fputs(json ? ttsprep_report_json(report) : ttsprep_report_summary(report), stdout);
    fflush(stdout);
    if (status != TTSPREP_OK) failure_print(err->code, err->message, report != NULL);
    ttsprep_report_destroy(report);
    return status;
}

#define KEY_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

/* Such as model/generator=v2, but not a mistyped path such as runs/seed=1/train.json. */
static bool is_group_choice(const char *word) {
    const char *key = word + strspn(word, "+~"), *rest = key + strspn(key, KEY_CHARACTERS "/@");
    if (rest == key || strchr("./", key[0])) return false;
    return *rest == '=' ? !strstr(rest, ".json") && !strchr(rest, '/') : word[0] == '~' && !*rest;
}

bool common_is_override(const char *word) {
    if (access(word, F_OK) == 0) return false;
    const char *key = word + strspn(word, "+~");
    size_t key_size = strspn(key, KEY_CHARACTERS);
    if (strncmp(key, "hydra/", strlen("hydra/")) == 0 || is_group_choice(word)) return true;
    return key_size > 0 && (key[key_size] == '=' || (word[0] == '~' && key[key_size] == '\0'));
}

ttsprep_status common_make_settings(const char *config, ttsprep_strings overrides, ttsprep_strings assignments,
                                    ttsprep_settings **settings, ttsprep_error *err) {
    ttsprep_status status = ttsprep_settings_create(config, overrides, settings, err);
    for (size_t i = 0; i < assignments.count && status == TTSPREP_OK; i++)
        status = ttsprep_settings_set(*settings, assignments.items[i], err);
    return status;
}
