#include "commands/verify/scan.h"

#include "commands/verify/judge.h"
#include "commands/verify/recompute.h"
#include "trainers/reader.h"

enum { MAX_BATCH = 64 };

typedef struct {
    tp_scan scan;
    tp_recompute_plan plan;
} shared_state;

typedef struct {
    tp_checker *checker;
    tp_chain audio;
    tp_recompute_work recompute;
    tp_loaded batch[MAX_BATCH];
    size_t n_batched;
    tp_check_item items[2 * MAX_BATCH];
    tp_check_result results[2 * MAX_BATCH];
} worker;

static tp_status flush_batch(void *shared, void *state, tp_error *err) {
    const tp_scan *scan = &((shared_state *)shared)->scan;
    worker *w = state;
    size_t count = w->n_batched;
    w->n_batched = 0;
    TP_TRY(tp_checker_run(w->checker, w->items, 2 * count, w->results, err));
    for (size_t i = 0; i < count; i++)
        TP_TRY(tp_judge(scan, &w->batch[i], &w->results[2 * i], &w->results[2 * i + 1], err));
    return TP_OK;
}

/* Adds the sample's two items to the batch, and says whether they can wait there without the wide files. */
static bool add_items(worker *w, const tp_loaded *loaded) {
    tp_check_item *pair = &w->items[2 * w->n_batched++];
    pair[0] = loaded->from_entry;
    pair[1] = loaded->from_files;
    bool can_wait = true;
    for (tp_check_item *item = pair; item < pair + 2; item++) {
        tp_drop_finite_values(item);
        can_wait &= !item->tracks[TP_KIND_LOG_MEL].values && !item->tracks[TP_KIND_PRIOR].values;
    }
    return can_wait;
}

static tp_status take_sample(void *shared, void *state, size_t index, tp_error *err) {
    const shared_state *s = shared;
    const tp_scan *scan = &s->scan;
    worker *w = state;
    tp_loaded *loaded = &w->batch[w->n_batched];
    tp_loaded_reset(loaded, &scan->samples[index]);
    TP_TRY(scan->verify->reader->locate(scan->verify, loaded, err));
    if (loaded->audio_path.size > 0) loaded->sample->hashed = TP_BIT(TP_KIND_WAV) | TP_BIT(TP_KIND_FLAC);
    TP_TRY(scan->verify->reader->load(scan, &w->audio, loaded, err));
    if (loaded->from_entry.n_frames == 0) return TP_OK; /* there is no length to hold the rest to */
    TP_TRY(tp_recompute(scan, &s->plan, &w->recompute, &w->audio, loaded, err));
    tp_device_note_work(scan->verify->device, (size_t)(loaded->sample - scan->verify->samples),
                        scan->verify->n_samples);
    if (!add_items(w, loaded) || w->n_batched == MAX_BATCH || tp_checker_is_due(w->checker))
        TP_TRY(flush_batch(shared, state, err));
    tp_loaded_pass_wide_files(loaded, &w->batch[w->n_batched]);
    return TP_OK;
}

static tp_status start_worker(void *shared, void *state, tp_error *err) {
    return tp_checker_create(((shared_state *)shared)->scan.verify->device, &((worker *)state)->checker, err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_checker_destroy(w->checker);
    tp_chain_free(&w->audio);
    tp_recompute_work_free(&w->recompute);
    for (size_t i = 0; i < MAX_BATCH; i++) tp_loaded_free(&w->batch[i]);
}

static tp_status scan_set(shared_state *s, tp_error *err) {
    tp_scan *scan = &s->scan;
    tp_verify *verify = scan->verify;
    const tp_sample_set *set = scan->set;
    scan->pitch = tp_settings_features(set->settings, set->kinds & TP_PITCH_KINDS ? TP_PITCH_KINDS : 0);
    scan->spectrum = tp_settings_features(set->settings, set->kinds & TP_MEL_KINDS);
    if (verify->reader->begin_scan) TP_TRY(verify->reader->begin_scan(scan, err));
    TP_TRY(tp_recompute_plan_init(scan, &s->plan, err));
    tp_task task = {set->is_validation ? "Verifying validation" : "Verifying",
                    scan->n_samples,
                    s,
                    sizeof(worker),
                    start_worker,
                    take_sample,
                    flush_batch,
                    stop_worker};
    return tp_pool_run(&verify->request->pool, &task, err);
}

tp_status tp_scan_run(tp_verify *verify, tp_error *err) {
    for (size_t first = 0, end; first < verify->n_samples; first = end) {
        for (end = first; end < verify->n_samples && verify->samples[end].set == verify->samples[first].set;) end++;
        shared_state s = {
            .scan = {verify, tp_set_of(verify, &verify->samples[first]), verify->samples + first, end - first}};
        tp_status status = scan_set(&s, err);
        tp_recompute_plan_free(&s.plan);
        TP_TRY(status);
    }
    return TP_OK;
}
