#include "base/findings.h"

#include "base/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CODE, MANIFEST, AUDIO, MESSAGE, CAUSE, FIX, N_STRINGS };
enum { N_EXAMPLES = 3, LONG_FIX_BYTES = 120 };

typedef struct tp_stored_finding {
    tp_severity severity;
    uint32_t strings[N_STRINGS]; /* index + 1 into tp_findings.strings, or 0 for NULL */
    size_t order, line, serial;
    unsigned versions;
    bool stops_training;
} stored;

static tp_status store(tp_findings *findings, const tp_finding *f, tp_error *err) {
    const char *strings[N_STRINGS] = {f->code,    f->place.manifest, f->place.audio_filepath,
                                      f->message, f->cause,          f->fix};
    stored item = {.severity = f->severity,
                   .order = f->place.order,
                   .line = f->place.line,
                   .serial = findings->count,
                   .versions = f->versions,
                   .stops_training = f->stops_training};
    for (int i = 0; i < N_STRINGS; i++) {
        size_t index;
        if (!strings[i]) continue;
        TP_TRY(tp_names_add(&findings->strings, strings[i], &index, err));
        item.strings[i] = (uint32_t)index + 1;
    }
    /* Training and validation usually share their settings, and so the faults in them. */
    for (size_t i = 0; i < findings->count && item.line == 0; i++)
        if (findings->items[i].severity == item.severity &&
            memcmp(findings->items[i].strings, item.strings, sizeof item.strings) == 0)
            return TP_OK;
    if (!tp_grow(&findings->items, &findings->capacity, findings->count + 1, sizeof item)) return tp_fail_memory(err);
    findings->items[findings->count++] = item;
    findings->n_errors += f->severity == TP_ERROR;
    findings->n_warnings += f->severity == TP_WARNING;
    return TP_OK;
}

tp_status tp_findings_add(tp_findings *findings, const tp_finding *finding, tp_error *err) {
    pthread_mutex_lock(&findings->lock);
    tp_status status = store(findings, finding, err);
    pthread_mutex_unlock(&findings->lock);
    return status;
}

tp_status tp_findings_note(tp_findings *findings, tp_severity severity, const char *code, tp_place place, tp_error *err,
                           const char *format, ...) {
    char *message;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&message, format, args);
    va_end(args);
    if (length < 0) return tp_fail_memory(err);
    tp_finding finding = {severity, code, place, message, .fix = tp_split_fix(message)};
    tp_status status = tp_findings_add(findings, &finding, err);
    free(message);
    return status;
}

tp_status tp_findings_catch(tp_findings *findings, tp_place place, tp_status status, tp_error *err) {
    return status == TP_ERR_DATA ? tp_findings_note(findings, TP_ERROR, err->code, place, err, "%s", err->message)
                                 : status;
}

void tp_findings_settle(tp_findings *findings, const tp_versions *known, unsigned versions) {
    size_t n_kept = 0;
    findings->known_versions = known;
    findings->versions = versions;
    for (size_t i = 0; i < findings->count; i++) {
        stored item = findings->items[i];
        if (item.stops_training) findings->stopped_versions |= item.versions & versions;
        if (!item.versions || (item.versions & versions)) findings->items[n_kept++] = item;
    }
    findings->count = n_kept;
    findings->n_errors = 0;
    for (size_t i = 0; i < n_kept; i++) {
        stored *item = &findings->items[i];
        if (item->stops_training && findings->stopped_versions == versions) item->severity = TP_ERROR;
        findings->n_errors += item->severity == TP_ERROR;
    }
    findings->n_warnings = n_kept - findings->n_errors;
}

static int compare_places(const void *a, const void *b) {
    const stored *x = a, *y = b;
    if (x->order != y->order) return x->order < y->order ? -1 : 1;
    return (x->serial > y->serial) - (x->serial < y->serial);
}

void tp_findings_sort(tp_findings *findings) {
    if (findings->count > 1) qsort(findings->items, findings->count, sizeof *findings->items, compare_places);
}

tp_finding tp_findings_at(const tp_findings *findings, size_t index) {
    const stored *item = &findings->items[index];
    const char *s[N_STRINGS];
    for (int i = 0; i < N_STRINGS; i++)
        s[i] = item->strings[i] ? tp_names_at(&findings->strings, item->strings[i] - 1) : NULL;
    return (tp_finding){item->severity,
                        s[CODE],
                        {item->order, s[MANIFEST], item->line, s[AUDIO]},
                        s[MESSAGE],
                        s[CAUSE],
                        s[FIX],
                        item->versions,
                        item->stops_training};
}

static void write_versions(tp_json *json, const tp_versions *known, unsigned versions) {
    tp_json_open(json, known->json_key, '[');
    for (unsigned version = 1; version <= versions; version <<= 1)
        if (versions & version) tp_json_string(json, NULL, tp_version_name(known, version));
    tp_json_close(json, ']');
}

void tp_findings_write(const tp_findings *findings, tp_json *json, const char *key) {
    tp_buf message = {0};
    tp_json_open(json, key, '[');
    for (size_t i = 0; i < findings->count; i++) {
        tp_finding f = tp_findings_at(findings, i);
        tp_buf_clear(&message);
        tp_buf_printf(&message, "%s%s%s", f.message, f.cause ? ": " : "", f.cause ? f.cause : "");
        json->out->failed |= message.failed;
        tp_json_open(json, NULL, '{');
        tp_json_string(json, "severity", f.severity == TP_ERROR ? "error" : "warning");
        tp_json_string(json, "code", f.code);
        tp_json_string(json, "manifest", f.place.manifest);
        if (f.place.line)
            tp_json_int(json, "line", (int64_t)f.place.line);
        else
            tp_json_string(json, "line", NULL);
        tp_json_string(json, "audio_filepath", f.place.audio_filepath);
        tp_json_string(json, "message", tp_buf_text(&message));
        tp_json_string(json, "fix", f.fix);
        if (findings->known_versions)
            write_versions(json, findings->known_versions, f.versions ? f.versions : findings->versions);
        tp_json_close(json, '}');
    }
    tp_json_close(json, ']');
    tp_buf_free(&message);
}

typedef struct {
    size_t count, examples[N_EXAMPLES];
} group;

static void put_line(tp_buf *text, const char *label, const char *words) {
    tp_buf_puts(text, label);
    tp_put_printable(text, words);
    tp_buf_putc(text, '\n');
}

static void put_group(const tp_findings *findings, const group *g, const char *error_word, const char **long_fix,
                      tp_buf *text) {
    tp_finding first = tp_findings_at(findings, g->examples[0]);
    size_t n_shown = g->count < N_EXAMPLES ? g->count : N_EXAMPLES;
    tp_buf_printf(text, "%s: %s", first.severity == TP_ERROR ? error_word : "warning", first.code);
    if (first.place.line) tp_buf_printf(text, " (%zu %s)", g->count, tp_plural(g->count, "entry", "entries"));
    if (first.versions && findings->known_versions)
        tp_buf_printf(text, ", in %s %s", findings->known_versions->trainer,
                      tp_version_name(findings->known_versions, first.versions));
    tp_buf_putc(text, '\n');
    for (size_t i = 0; i < n_shown; i++) {
        tp_finding f = tp_findings_at(findings, g->examples[i]);
        tp_buf_puts(text, "  ");
        if (f.place.manifest) tp_put_printable(text, f.place.manifest);
        if (f.place.line) tp_buf_printf(text, ":%zu", f.place.line);
        put_line(text, f.place.manifest ? ": " : "", f.message);
    }
    if (g->count > n_shown) tp_buf_printf(text, "  ... and %zu more\n", g->count - n_shown);
    if (first.cause) put_line(text, "  cause: ", first.cause);
    for (size_t i = 0; i < n_shown; i++) {
        const char *fix = tp_findings_at(findings, g->examples[i]).fix;
        for (size_t j = 0; j < i; j++)
            if (tp_findings_at(findings, g->examples[j]).fix == fix) fix = NULL; /* equal strings are stored once */
        if (!fix) continue;
        put_line(text, "  fix: ", fix == *long_fix ? "the same command as above" : fix);
        if (strlen(fix) > LONG_FIX_BYTES && strstr(fix, "ttsprep ")) *long_fix = fix;
    }
    tp_buf_putc(text, '\n');
}

static tp_status gather_groups(const tp_findings *findings, tp_names *keys, group **groups, tp_error *err) {
    size_t capacity = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const stored *item = &findings->items[i];
        char key[48];
        size_t index, n_groups = keys->count;
        snprintf(key, sizeof key, "%d %u %u %d %u", item->severity, item->strings[CODE], item->strings[CAUSE],
                 item->line > 0, item->versions);
        if (!tp_grow(groups, &capacity, n_groups + 1, sizeof **groups)) return tp_fail_memory(err);
        TP_TRY(tp_names_add(keys, key, &index, err));
        group *g = &(*groups)[index];
        if (index == n_groups) *g = (group){0};
        if (g->count < N_EXAMPLES) g->examples[g->count] = i;
        g->count++;
    }
    return TP_OK;
}

tp_status tp_findings_report(const tp_findings *findings, const char *error_word, tp_buf *text, tp_error *err) {
    tp_names keys = {0};
    group *groups = NULL;
    const char *long_fix = NULL; /* one command often mends several causes, and is printed once */
    tp_status status = gather_groups(findings, &keys, &groups, err);
    for (tp_severity severity = TP_ERROR; severity <= TP_WARNING && status == TP_OK && groups; severity++)
        for (size_t i = 0; i < keys.count; i++)
            if (findings->items[groups[i].examples[0]].severity == severity)
                put_group(findings, &groups[i], error_word, &long_fix, text);
    free(groups);
    tp_names_free(&keys);
    return status == TP_OK ? tp_buf_status(text, err) : status;
}

void tp_findings_free(tp_findings *findings) {
    tp_names_free(&findings->strings);
    free(findings->items);
    *findings = TP_FINDINGS_EMPTY;
}
