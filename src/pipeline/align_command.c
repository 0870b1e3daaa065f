#include "pipeline/align_command.h"

#include "core/path.h"
#include "core/words.h"
#include "pipeline/aligner_findings.h"
#include "pipeline/aligner_model.h"
#include "pipeline/lock.h"
#include "pipeline/plan.h"
#include "pipeline/textgrids.h"

#include <math.h>

static tp_status open_folder(tp_build *build, tp_buf *path, tp_error *err) {
    TP_TRY(tp_make_folders(build->request->dir, err));
    TP_TRY(tp_path_real(build->request->dir, &build->dir, err));
    return tp_folder_lock(build, path, err);
}

/* `next` steps through the sorted findings. */
static void put_line(const tp_build *build, const tp_item *item, const tp_entry *entry, size_t *next, tp_json *json) {
    tp_place place = tp_item_place(build, item, NULL);
    tp_json_open(json, NULL, '{');
    tp_json_string(json, "manifest", place.manifest);
    tp_json_int(json, "line", (int64_t)place.line);
    tp_json_string(json, "audio_filepath", entry->audio_filepath);
    tp_aligned_record record = {0};
    bool is_kept = tp_item_is_kept(item) && tp_item_aligned(build, item, &record);
    tp_json_string(json, "id", is_kept ? tp_item_id(build, item) : NULL);
    tp_json_double(json, "score", is_kept ? round(record.aligned.fit.score * 100.0) / 100 : NAN);
    tp_json_double(json, "worst_second", is_kept ? round(record.aligned.fit.worst_score * 100.0) / 100 : NAN);
    tp_json_open(json, "findings", '[');
    for (tp_finding f; *next < build->findings.count; ++*next) {
        if ((f = tp_findings_at(&build->findings, *next)).place.order > place.order) break;
        if (f.place.order < place.order) continue;
        tp_json_open(json, NULL, '{');
        tp_json_string(json, "code", f.code);
        tp_json_string(json, "message", f.message);
        tp_json_close(json, '}');
    }
    tp_json_close(json, ']');
    tp_json_close(json, '}');
}

static tp_status write_listing(const tp_build *build, tp_buf *path, tp_error *err) {
    TP_TRY(tp_path_join(build->dir.data, TP_ALIGNED_JSONL, path, err));
    tp_writer writer = {0};
    tp_entry entry = {0};
    tp_status status = tp_writer_open(&writer, path->data, err);
    writer.keep_unchanged = true;
    for (size_t i = 0, next = 0; i < build->n_items && status == TP_OK; i++) {
        if ((status = tp_item_parse(build, &build->items[i], &entry, err)) == TP_ERR_SYSTEM) break;
        put_line(build, &build->items[i], &entry, &next, &(tp_json){.out = &writer.pending});
        status = tp_writer_drain(&writer, err);
    }
    tp_entry_free(&entry);
    return tp_writer_close(&writer, status, err);
}

static tp_status align_all(tp_build *build, tp_textgrids *textgrids, tp_buf *path, tp_error *err) {
    TP_TRY(tp_aligning_run(build, true, err));
    TP_TRY(tp_textgrids_write(textgrids, err));
    TP_TRY(tp_aligning_warn(build, err));
    tp_findings_sort(&build->findings);
    return write_listing(build, path, err);
}

typedef struct {
    size_t outcomes[TP_N_OUTCOMES], n_kept;
    double audio_s, elapsed_s;
} totals;

static totals totals_of(const tp_build *build, double start_s) {
    totals t = {.elapsed_s = tp_clock_s() - start_s};
    for (const tp_item *item = build->items; item < build->items + build->n_items; item++) {
        tp_aligned_record record;
        t.outcomes[item->outcome]++;
        if (!tp_item_is_kept(item) || !tp_item_aligned(build, item, &record)) continue;
        t.n_kept++;
        t.audio_s += record.aligned.span_s;
    }
    return t;
}

static tp_status judge(const tp_build *build, const totals *t, tp_error *err) {
    size_t n_rejected = t->outcomes[TP_REJECTED];
    if (build->request->model_only) return TP_OK;
    if (t->n_kept == 0)
        return tp_fail(err, TP_ERR_DATA, "nothing_kept",
                       "no entry was aligned; %s/" TP_ALIGNED_JSONL " says why for each", build->request->dir);
    if ((double)n_rejected / (double)build->n_items <= build->settings->max_rejected) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "too_many_rejected",
                   "%zu of %zu entries could not be aligned, more than max_rejected=%g allows; mend those in "
                   "%s/" TP_ALIGNED_JSONL ", or raise max_rejected to go on without them",
                   n_rejected, build->n_items, build->settings->max_rejected, build->request->dir);
}

static void put_summary(const tp_build *build, const totals *t, tp_buf *text) {
    if (build->request->model_only) {
        tp_buf_puts(text, "The model is ready (took ");
    } else {
        tp_buf_printf(text, "Aligned %zu of %zu %s in %s (", t->n_kept, build->n_items,
                      tp_plural(build->n_items, "entry", "entries"), build->request->dir);
        tp_put_time(text, t->audio_s);
        tp_buf_puts(text, " of audio, took ");
    }
    tp_put_time(text, t->elapsed_s);
    tp_buf_puts(text, ")\n");
    if (!build->request->model_only)
        tp_buf_printf(
            text, "  entries    %zu written + %zu unchanged + %zu filtered + %zu rejected (" TP_ALIGNED_JSONL ")\n",
            t->outcomes[TP_COMPUTED], t->outcomes[TP_REUSED], t->outcomes[TP_FILTERED], t->outcomes[TP_REJECTED]);
    tp_aligning_describe(build, text);
}

static void put_json(const tp_build *build, const totals *t, bool ok, tp_json *json) {
    tp_json_open(json, NULL, '{');
    tp_json_bool(json, "ok", ok);
    tp_json_string(json, "dir", build->dir.data);
    tp_json_int(json, "entries", (int64_t)build->n_items);
    tp_json_int(json, "kept", (int64_t)t->n_kept);
    tp_json_int(json, "rejected", (int64_t)t->outcomes[TP_REJECTED]);
    tp_json_double(json, "audio_seconds", t->audio_s);
    tp_aligning_write(build, json, "aligner");
    tp_json_string(json, "device", "cpu");
    tp_json_string(json, "simd", tp_simd_name(build->simd));
    tp_json_double(json, "elapsed_seconds", round(t->elapsed_s * 1000) / 1000);
    tp_findings_write(&build->findings, json, "findings");
    tp_json_close(json, '}');
}

static tp_status run(tp_build *build, tp_buf *path, tp_textgrids *textgrids, tp_report *report, tp_error *err) {
    double start_s = tp_clock_s();
    TP_TRY(tp_plan_make(build, err));
    TP_TRY(tp_aligning_open(build, err));
    TP_TRY(open_folder(build, path, err));
    if (!build->request->model_only) TP_TRY(tp_textgrids_protect(textgrids, err));
    TP_TRY(tp_aligner_model_get(build, err));
    TP_TRY(build->request->model_only ? tp_aligner_model_save(build, err) : align_all(build, textgrids, path, err));

    totals t = totals_of(build, start_s);
    /* A run that fails may have met a missing disk or the wrong lexicon, and the earlier work is still wanted. */
    if (!build->request->model_only && judge(build, &t, err) == TP_OK) TP_TRY(tp_textgrids_sweep(textgrids, err));
    put_summary(build, &t, &report->summary);
    put_json(build, &t, judge(build, &t, err) == TP_OK, &(tp_json){.out = &report->json, .indent = 2});
    TP_TRY(tp_buf_status(&report->summary, err));
    TP_TRY(tp_buf_status(&report->json, err));
    TP_TRY(tp_findings_report(&build->findings, "left out", &report->findings, err));
    return judge(build, &t, err);
}

tp_status tp_align_command_run(tp_build *build, tp_report *report, tp_error *err) {
    tp_buf path = {0};
    tp_textgrids textgrids = {build};
    tp_status status = run(build, &path, &textgrids, report, err);
    tp_textgrids_free(&textgrids);
    tp_buf_free(&path);
    return status;
}
