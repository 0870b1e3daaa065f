#include "commands/build/workers.h"

#include "compute/faults.h"
#include "trainers/trainer.h"

/* A batch and the utterances whose jobs it holds. Each slot keeps buffers for the longest clip it has had. */
typedef struct {
    tp_batch *batch;
    tp_prepared slots[TP_MAX_BATCH_JOBS];
    size_t count;
} load;

typedef struct {
    tp_prepare_work work;
    load loads[TP_MAX_BATCHES_IN_TURN];
    size_t n_loads, filling; /* the others are running or empty */
    tp_buf text;
} worker;

static tp_status fail_fault(worker *w, const tp_prepared *p, tp_error *err) {
    const tp_fault *fault = &p->job.result.faults[0];
    tp_buf_clear(&w->text);
    tp_fault_describe(fault, &w->text);
    return tp_fail(err, TP_ERR_DATA, tp_fault_code(fault),
                   "%s: %s; the earlier checks should have caught this, so please report it with the file",
                   p->utterance.entry.audio_filepath, tp_buf_text(&w->text));
}

static tp_status settle(worker *w, tp_prepared *p, tp_error *err) {
    const tp_utterance *u = &p->utterance;
    tp_status status = p->job.result.n_faults > 0 ? fail_fault(w, p, err) : tp_prepared_conclude(&w->work, p, err);
    if (status != TP_OK) return tp_item_reject(w->work.stage->corpus, u->item, u->entry.audio_filepath, status, err);
    TP_TRY(tp_prepared_put(&w->work, p, err));
    /* A link that only follows its recording to a new place is no new work. */
    tp_kind_set link = u->facts.link && p->was_known ? TP_BIT(tp_audio_kind(&u->facts)) : 0;
    u->item->outcome = p->outputs.stale & ~link ? TP_COMPUTED : TP_REUSED;
    return TP_OK;
}

/* Starts the load that was being filled, and empties the oldest one to take its place. */
static tp_status turn_over(worker *w, tp_error *err) {
    TP_TRY(tp_batch_start(w->loads[w->filling].batch, err));
    if (++w->filling == w->n_loads) w->filling = 0;
    load *oldest = &w->loads[w->filling];
    TP_TRY(tp_batch_finish_on_loan(oldest->batch, err));
    for (size_t i = 0; i < oldest->count; i++) TP_TRY(settle(w, &oldest->slots[i], err));
    tp_batch_end_loan(oldest->batch);
    oldest->count = 0;
    return TP_OK;
}

static tp_status flush(void *shared, void *state, tp_error *err) {
    (void)shared;
    worker *w = state;
    for (size_t i = 0; i < w->n_loads; i++) TP_TRY(turn_over(w, err));
    return TP_OK;
}

static tp_status take_item(void *shared, void *state, size_t index, tp_error *err) {
    const tp_corpus *corpus = ((const tp_prepare_stage *)shared)->corpus;
    tp_item *item = &corpus->items[index];
    worker *w = state;
    if (item->outcome != TP_PENDING) return TP_OK;
    load *filling = &w->loads[w->filling];
    tp_prepared *p = &filling->slots[filling->count];
    const tp_utterance *u = &p->utterance;
    tp_status status = tp_prepare(&w->work, item, p, err);
    if (status != TP_OK)
        return (p->is_filtered ? tp_item_filter : tp_item_reject)(corpus, item, u->entry.audio_filepath, status, err);
    if (u->computed) tp_backend_note_work(w->work.stage->backend, index, corpus->n_items);
    TP_TRY(tp_batch_add(filling->batch, &p->job, tp_prepared_samples(&w->work, p), tp_facts_output_samples(&u->facts),
                        err));
    TP_TRY(tp_prepared_keep_audio(&w->work, p, err));
    filling->count++;
    return tp_batch_is_full(filling->batch) ? turn_over(w, err) : TP_OK;
}

static tp_status start_worker(void *shared, void *state, tp_error *err) {
    const tp_prepare_stage *stage = shared;
    worker *w = state;
    w->work.stage = stage;
    w->work.tokens.stage = stage->tokens;
    w->n_loads = tp_backend_batches_in_turn(stage->backend);
    for (size_t i = 0; i < w->n_loads; i++) TP_TRY(tp_batch_create(stage->backend, &w->loads[i].batch, err));
    return TP_OK;
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_prepare_work_free(&w->work);
    for (load *l = w->loads; l < w->loads + w->n_loads; l++) {
        tp_batch_destroy(l->batch);
        for (size_t i = 0; i < TP_MAX_BATCH_JOBS; i++) tp_prepared_free(&l->slots[i]);
    }
    tp_buf_free(&w->text);
}

tp_status tp_workers_run(tp_prepare_stage *stage, tp_device *device, tp_error *err) {
    const tp_corpus *corpus = stage->corpus;
    tp_kind_set supplied = stage->pitch_ranges->plan ? TP_PITCH_KINDS : 0;
    tp_kind_set summed = tp_trainer_of(corpus->settings)->sums_mel ? TP_BIT(TP_KIND_LOG_MEL) : 0;
    tp_feature_spec spec = tp_settings_features(corpus->settings, (corpus->kinds | summed) & ~supplied);
    tp_task task = {"Preparing", corpus->n_items, stage, sizeof(worker), start_worker, take_item, flush, stop_worker};
    TP_TRY(tp_backend_open(device, &spec, stage->simd, &stage->backend, err));
    if (supplied) tp_backend_note_supplied(stage->backend, supplied);
    tp_status status = tp_pool_run(corpus->pool, &task, err);
    tp_backend_close(stage->backend);
    return status;
}
