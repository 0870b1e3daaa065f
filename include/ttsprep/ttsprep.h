/* ttsprep: prepares speech for training FastPitch-style TTS models, and verifies it.
 *
 * The library never prints or exits. A fallible function returns a status and, on failure, fills the caller's
 * ttsprep_error. Strings are UTF-8. Calls may run on several threads at once; settings may be shared once they are no
 * longer being changed. Every destroy function accepts NULL. */
#ifndef TTSPREP_TTSPREP_H
#define TTSPREP_TTSPREP_H

#include "ttsprep/error.h"

#include <stdbool.h>
#include <stddef.h>

#define TTSPREP_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

TTSPREP_API const char *ttsprep_version(void);

/* A list of strings that the caller owns. */
typedef struct {
    const char *const *items;
    size_t count;
} ttsprep_strings;

/* ---- Settings: docs/settings.md */

typedef struct ttsprep_settings ttsprep_settings;

/* `config` is a preset's name, a JSON file, a NeMo YAML file, or NULL for the defaults. `overrides` apply in order:
 * they are Hydra's with a YAML file, and otherwise our own "key=value". */
TTSPREP_API ttsprep_status ttsprep_settings_create(const char *config, ttsprep_strings overrides,
                                                   ttsprep_settings **settings, ttsprep_error *err);
/* Applies one of our own "key=value". */
TTSPREP_API ttsprep_status ttsprep_settings_set(ttsprep_settings *settings, const char *assignment, ttsprep_error *err);
TTSPREP_API void ttsprep_settings_destroy(ttsprep_settings *settings);

/* ---- How to run */

typedef enum {
    TTSPREP_DEVICE_AUTO, /* a long run verifies on a GPU if there is one, which starts CUDA in this process */
    TTSPREP_DEVICE_CPU,
    TTSPREP_DEVICE_CUDA /* build makes the features there too; fail if there is no GPU */
} ttsprep_device;

/* Start from {0}, which gives the defaults, and set what you need. */
typedef struct {
    int n_threads; /* 0: as many as the CPUs that this process may use */
    ttsprep_device device;
    bool refit;      /* build, align: number speakers and symbols, and train the aligner, afresh */
    bool deep;       /* verify: compute the features again from the audio, and compare */
    bool strict;     /* verify: fail on warnings too */
    bool recheck;    /* build: hash every recording and file, even if it looks untouched */
    bool model_only; /* align: train and save the model, and align nothing */

    /* May be NULL. Called on the calling thread about ten times a second; return false to stop. */
    bool (*progress)(void *user, const char *stage, size_t n_done, size_t n_total);
    void *user;
    int shard, n_shards;      /* build: prepare only this share, counted from 0; n_shards 0 is the whole */
    const char *depfile;      /* build, merge: write make rules for DIR/build.json to this file */
    const char *nemo_version; /* verify: "2.4" or "3.0", which will train on the data; NULL: either */
    const char *vocoder;      /* verify: a vocoder's YAML or .nemo file, whose mel must be the acoustic model's */
    void *reserved[4];        /* must be zero */
} ttsprep_options;

/* ---- What happened. The strings live as long as the report. */

typedef struct ttsprep_report ttsprep_report;

/* A few lines for people. */
TTSPREP_API const char *ttsprep_report_summary(const ttsprep_report *report);
/* Rejections, errors and warnings, grouped by cause, each with its fix. Empty if there are none. */
TTSPREP_API const char *ttsprep_report_findings(const ttsprep_report *report);
/* The same for programs, with every finding. */
TTSPREP_API const char *ttsprep_report_json(const ttsprep_report *report);
TTSPREP_API void ttsprep_report_destroy(ttsprep_report *report);

/* ---- The commands. `options` may be NULL. Each sets *report to NULL, or to a report that the caller destroys. A call
 * that fails has one too if it ran to its end: a build that rejected too much, or a verification that found errors. */

/* Prepares the manifests' entries into `dir`, redoing only what has changed since the last build there. */
TTSPREP_API ttsprep_status ttsprep_build(ttsprep_strings train_manifests, ttsprep_strings validation_manifests,
                                         const char *dir, const ttsprep_settings *settings,
                                         const ttsprep_options *options, ttsprep_report **report, ttsprep_error *err);

/* Aligns each entry's text with its audio into DIR/ID.TextGrid. Unless the setting aligner_model names a model, one is
 * trained on these entries and kept as DIR/aligner.model. */
TTSPREP_API ttsprep_status ttsprep_align(ttsprep_strings manifests, const char *dir, const ttsprep_settings *settings,
                                         const ttsprep_options *options, ttsprep_report **report, ttsprep_error *err);

/* Finishes a build that was made in shards, with the bytes of a single run. It fails, naming them, if any shard is
 * missing or was made differently. It must run in the shards' working directory. */
TTSPREP_API ttsprep_status ttsprep_merge(const char *dir, const ttsprep_options *options, ttsprep_report **report,
                                         ttsprep_error *err);

/* Gives that directory, which the caller frees with free(), or NULL if this process is in it already. */
TTSPREP_API ttsprep_status ttsprep_merge_working_directory(const char *dir, char **working_directory,
                                                           ttsprep_error *err);

/* Makes the files of a built folder give `to` as its place or, if that is NULL, where it now is. It needs no source. */
TTSPREP_API ttsprep_status ttsprep_relocate(const char *dir, const char *to, const ttsprep_options *options,
                                            ttsprep_report **report, ttsprep_error *err);

/* Checks the files in `dir` or, if that is NULL, those that the settings' NeMo command would read. Writes nothing.
 * For a folder that a build wrote, the settings are the build's except for any that were given here. */
TTSPREP_API ttsprep_status ttsprep_verify(const char *dir, const ttsprep_settings *settings,
                                          const ttsprep_options *options, ttsprep_report **report, ttsprep_error *err);

/* Checks that the settings can work. The report's JSON holds them all, and its findings any advice. */
TTSPREP_API ttsprep_status ttsprep_config(const ttsprep_settings *settings, ttsprep_report **report,
                                          ttsprep_error *err);

#ifdef __cplusplus
}
#endif

#endif
