/* What a build or a verification found wrong, kept for a JSON listing and for a report grouped by cause. */
#ifndef TP_BASE_FINDINGS_H
#define TP_BASE_FINDINGS_H

#include "base/json.h"
#include "base/names.h"

#include <pthread.h>

typedef enum { TP_ERROR, TP_WARNING } tp_severity;

/* Where a finding applies. {0} is the corpus as a whole. */
typedef struct {
    size_t order; /* findings are listed by this, so that their order does not depend on the threads */
    const char *manifest;
    size_t line;
    const char *audio_filepath;
} tp_place;

/* Strings that do not apply are NULL. */
typedef struct {
    tp_severity severity;
    const char *code;
    tp_place place;
    const char *message; /* what is wrong with this entry */
    const char *cause;   /* a diagnosis in words that are the same for all the entries it explains */
    const char *fix;
    unsigned versions;   /* of the trainer, that it holds for; 0 if the version makes no difference */
    bool stops_training; /* a warning only as long as another version would train */
} tp_finding;

enum { TP_MAX_VERSIONS = 4 };

/* The versions of a trainer that data is held to. A set of them is an unsigned, whose bit i stands for names[i]. */
typedef struct {
    const char *trainer; /* its name in a report */
    const char *json_key;
    const char *names[TP_MAX_VERSIONS];
} tp_versions;

/* Of the first version in a set that is not empty. */
static inline const char *tp_version_name(const tp_versions *known, unsigned versions) {
    return known->names[__builtin_ctz(versions)];
}

/* Starts as TP_FINDINGS_EMPTY. Threads may add at once; reading is for afterwards. */
typedef struct {
    pthread_mutex_t lock;
    tp_names strings; /* each kept once, since thousands of findings share most of theirs */
    struct tp_stored_finding *items;
    size_t count, capacity;
    size_t n_errors, n_warnings;
    const tp_versions *known_versions; /* NULL unless the data was held to some */
    unsigned versions;                 /* that it was held to */
    unsigned stopped_versions;         /* of those, the ones that a finding with stops_training holds for */
} tp_findings;

#define TP_FINDINGS_EMPTY ((tp_findings){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Copies the strings. One that names no line is kept only once. */
tp_status tp_findings_add(tp_findings *findings, const tp_finding *finding, tp_error *err);

/* Adds a finding from text in the form of an error message, "what is wrong; fix". An argument may be err->message. */
tp_status tp_findings_note(tp_findings *findings, tp_severity severity, const char *code, tp_place place, tp_error *err,
                           const char *format, ...) TP_PRINTF(6, 7);

/* Turns a TP_ERR_DATA in `err` into a finding and returns TP_OK; passes any other status on. */
tp_status tp_findings_catch(tp_findings *findings, tp_place place, tp_status status, tp_error *err);

/* Drops the findings that hold for none of these versions. If those with stops_training leave none of them able to
 * train, they become errors. */
void tp_findings_settle(tp_findings *findings, const tp_versions *known, unsigned versions);

void tp_findings_sort(tp_findings *findings);

/* Its strings are valid until the next is added. */
tp_finding tp_findings_at(const tp_findings *findings, size_t index);

/* An array of {severity, code, manifest, line, audio_filepath, message, fix}, and the versions if the findings
 * have any. */
void tp_findings_write(const tp_findings *findings, tp_json *json, const char *key);

/* One paragraph for each code and cause, errors first: the count, a few examples and the fix. Errors are headed by
 * `error_word`. */
tp_status tp_findings_report(const tp_findings *findings, const char *error_word, tp_buf *text, tp_error *err);

void tp_findings_free(tp_findings *findings);

/* How a run ended, for people and for programs. Starts as {0}. */
typedef struct {
    tp_buf summary;  /* a few lines */
    tp_buf findings; /* from tp_findings_report */
    tp_buf json;     /* both, with every finding */
} tp_report;

#endif
