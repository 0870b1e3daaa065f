/* The ttsprep command. Results go to stdout; progress, warnings and errors to stderr. */
#include "cli/arguments.h"
#include "cli/common.h"
#include "cli/deadline.h"
#include "cli/failure.h"
#include "cli/help.h"
#include "cli/manifest.h"
#include "cli/nemo.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/segment.h"
#include "cli/text.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t caught_signal;

static void note_signal(int number) {
    caught_signal = number;
    deadline_start(number);
}

/* The first signal lets the workers finish the files in hand, if that is soon; a second one ends the process at once.
 */
static void catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)}, before;
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is reported like a full disk */
}

static bool on_progress(void *bar, const char *stage, size_t n_done, size_t n_total) {
    progress_draw(bar, stage, n_done, n_total);
    return !caught_signal;
}

static ttsprep_strings strings_of(word_list list) {
    return (ttsprep_strings){list.items, list.count};
}

/* The shards' relative paths start from their working directory. If that cannot be entered, or a depfile is wanted, the
 * merge itself says where to run it. */
static ttsprep_status merge(const char *dir, const ttsprep_options *options, ttsprep_report **report,
                            ttsprep_error *err) {
    char *theirs, absolute[PATH_MAX];
    ttsprep_status status = ttsprep_merge_working_directory(dir, &theirs, err);
    if (theirs && !options->depfile && realpath(dir, absolute) && chdir(theirs) == 0) dir = absolute;
    free(theirs);
    return status == TTSPREP_OK ? ttsprep_merge(dir, options, report, err) : status;
}

static ttsprep_status call(const arguments *args, const ttsprep_settings *settings, ttsprep_report **report,
                           ttsprep_error *err) {
    if (args->command == COMMAND_CONFIG) return ttsprep_config(settings, report, err);
    progress_bar bar = progress_start(args->quiet);
    ttsprep_options options = args->options;
    options.progress = on_progress;
    options.user = &bar;
    catch_signals();
    ttsprep_status status;
    if (args->command == COMMAND_VERIFY)
        status = ttsprep_verify(args->paths.items[0], settings, &options, report, err);
    else if (args->command == COMMAND_ALIGN)
        status = ttsprep_align(strings_of(args->paths), args->output, settings, &options, report, err);
    else if (args->command == COMMAND_MERGE)
        status = merge(args->paths.items[0], &options, report, err);
    else if (args->command == COMMAND_RELOCATE)
        status = ttsprep_relocate(args->paths.items[0], args->to, &options, report, err);
    else
        status = ttsprep_build(strings_of(args->paths), strings_of(args->validation_manifests), args->output, settings,
                               &options, report, err);
    progress_erase(&bar);
    return status;
}

/* Each group is a paragraph, and the warnings come last. */
static void print_findings(const char *findings, bool with_warnings, FILE *stream) {
    const char *end = findings;
    while (*end && (with_warnings || strncmp(end, "warning: ", strlen("warning: ")) != 0))
        end = strstr(end, "\n\n") ? strstr(end, "\n\n") + 2 : end + strlen(end);
    fwrite(findings, 1, (size_t)(end - findings), stream);
}

static void print_report(const arguments *args, const ttsprep_report *report, bool failed) {
    if (args->command == COMMAND_CONFIG) {
        fputs(ttsprep_report_json(report), stdout);
        fflush(stdout);
        if (!args->quiet) fprintf(stderr, "%s%s", ttsprep_report_summary(report), ttsprep_report_findings(report));
    } else if (args->json) {
        fputs(ttsprep_report_json(report), stdout);
    } else {
        /* What verify finds is its result; what build meets on the way is not. */
        if (!args->quiet || failed)
            print_findings(ttsprep_report_findings(report), !args->quiet || args->options.strict,
                           args->command == COMMAND_VERIFY ? stdout : stderr);
        if (!args->quiet) fputs(ttsprep_report_summary(report), stdout);
    }
    fflush(stdout);
}

static ttsprep_status run(const arguments *args) {
    ttsprep_error err;
    ttsprep_settings *settings = NULL;
    ttsprep_report *report = NULL;
    ttsprep_status status =
        common_make_settings(args->config, strings_of(args->overrides), strings_of(args->assignments), &settings, &err);
    if (status == TTSPREP_OK && args->command == COMMAND_TEXT) {
        status = text_command(args, settings);
        ttsprep_settings_destroy(settings);
        return status;
    }
    if (status == TTSPREP_OK) status = call(args, settings, &report, &err);
    if (report) print_report(args, report, status != TTSPREP_OK);
    /* A verification's summary has said that it failed. */
    bool is_said = report && args->command == COMMAND_VERIFY && !args->json && !args->quiet;
    if (status != TTSPREP_OK && !is_said) failure_print(err.code, err.message, report != NULL);
    ttsprep_report_destroy(report);
    ttsprep_settings_destroy(settings);
    return status;
}

static ttsprep_status run_command(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "nemo") == 0) {
        catch_signals();
        return run_nemo(argc - 2, argv + 2, on_progress);
    }
    static const struct {
        const char *name;
        ttsprep_status (*run)(int argc, char **argv, bool (*progress)(void *, const char *, size_t, size_t));
    } with_own_options[] = {{"manifest", manifest_command}, {"report", report_command}, {"segment", segment_command}};
    for (size_t i = 0; i < sizeof with_own_options / sizeof with_own_options[0] && argc > 1; i++) {
        if (strcmp(argv[1], with_own_options[i].name) != 0) continue;
        catch_signals();
        return with_own_options[i].run(argc - 1, argv + 1, on_progress);
    }
    arguments args;
    ttsprep_status status = arguments_parse(argc, argv, &args);
    if (status == TTSPREP_OK && args.help)
        print_help(args.command);
    else if (status == TTSPREP_OK && args.version)
        printf("ttsprep %s\n", ttsprep_version());
    else if (status == TTSPREP_OK)
        status = run(&args);
    arguments_free(&args);
    return status;
}

int main(int argc, char **argv) {
    failure_prepare(argc, argv);
    ttsprep_status status = run_command(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "ttsprep: cannot write to standard output: %s\n", strerror(errno));
        status = TTSPREP_ERR_SYSTEM;
    }
    if (caught_signal && status != TTSPREP_OK) raise(caught_signal); /* so that make and the shell stop too */
    return (int)status;
}
