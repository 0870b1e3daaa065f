#include "pipeline/workers.h"

#include "core/hash.h"
#include "pipeline/output_folder.h"
#include "pipeline/plan.h"
#include "pipeline/utterance.h"
#include "verify/faults.h"

typedef struct {
    tp_build *build;
    tp_backend *backend;
} stage;

/* A batch and the utterances whose jobs it holds. Each slot keeps buffers for the longest clip it has had. */
typedef struct {
    tp_batch *batch;
    tp_utterance utterances[TP_MAX_BATCH_JOBS];
    size_t count;
} load;

typedef struct {
    tp_utterance_work work;
    load loads[TP_MAX_BATCHES_IN_TURN];
    size_t n_loads, filling; /* the others are running or empty */
    tp_pt_encoder encoder;
    tp_buf path, scratch;
} worker;

static tp_status pack_bools(tp_tensor *tensor, tp_buf *bytes, tp_error *err) {
    const float *values = tensor->data;
    tp_buf_clear(bytes);
    for (int64_t i = 0; i < tensor->shape[0]; i++) tp_buf_putc(bytes, (char)(values[i] != 0));
    tensor->data = bytes->data;
    return tp_buf_status(bytes, err);
}

static tp_status put_frames_first(tp_tensor *mel, tp_floats *turned, tp_error *err) {
    const float *bands = mel->data;
    int64_t n_frames = mel->shape[0], n_mels = mel->shape[1];
    TP_TRY(tp_floats_resize(turned, (size_t)(n_frames * n_mels), err));
    for (int64_t t = 0; t < n_frames; t++)
        for (int64_t m = 0; m < n_mels; m++) turned->data[t * n_mels + m] = bands[m * n_frames + t];
    mel->data = turned->data;
    return TP_OK;
}

static tp_status write_file(const tp_build *build, worker *w, const tp_utterance *u, tp_file_kind file,
                            tp_ledger_file *written, tp_error *err) {
    TP_TRY(tp_output_path(build, file, tp_item_id(build, u->item), &w->path, err));
    const char *path = w->path.data;
    if (u->facts.linked_file == 1 + (int)file) {
        TP_TRY(tp_file_link(path, u->real_path.data, err));
        if (!tp_file_stamp(path, &written->stamp)) return tp_fail_errno(err, "examine", path);
        return tp_hash_file(path, &written->hash, err);
    }
    tp_bytes wav = {u->wav.data, u->wav.size};
    const tp_bytes *pieces = &wav;
    size_t n_pieces = 1;
    if (file < TP_N_TENSOR_FILES) {
        tp_layout layout = (tp_layout)build->settings->layout;
        tp_tensor tensor = tp_utterance_tensor(build, u, file);
        if (tensor.dtype == TP_BOOL) TP_TRY(pack_bools(&tensor, &w->scratch, err));
        if (file == TP_FILE_LOG_MEL && layout == TP_LAYOUT_FASTSPEECH2)
            TP_TRY(put_frames_first(&tensor, &w->work.frames, err));
        TP_TRY((tp_layout_is_npy(layout) ? tp_npy_encode : tp_pt_encode)(&w->encoder, &tensor, err));
        pieces = w->encoder.pieces;
        n_pieces = TP_COUNT(w->encoder.pieces);
    }
    written->hash = tp_hash_contents(pieces, n_pieces);
    return tp_file_write(path, pieces, n_pieces, &written->stamp, err);
}

static tp_status publish(tp_build *build, worker *w, const tp_utterance *u, tp_error *err) {
    tp_record *record = tp_item_record(build, u->item);
    uint32_t unwanted = record->mask & ~u->wanted;
    if (!u->stale && !unwanted) return TP_OK;
    TP_TRY(tp_output_will_change(build, err));
    TP_TRY(tp_output_set_aside(build, u->item, u->stale, &w->path, &w->scratch, err));
    /* The ledger hears of the files first, so that whenever we are killed it knows all that may be ours. */
    record->mask |= u->stale;
    for (tp_file_kind file = 0; file < TP_N_FILES; file++)
        if (u->stale & TP_BIT(file)) *tp_item_file(build, u->item, file) = (tp_ledger_file){0};
    TP_TRY(tp_ledger_append(&build->ledger, u->item->record, &w->scratch, err));

    TP_TRY(tp_output_remove(build, u->item->record, unwanted, &w->path, err));
    for (tp_file_kind file = 0; file < TP_N_FILES; file++) {
        if (!(u->stale & TP_BIT(file))) continue;
        TP_TRY(write_file(build, w, u, file, tp_item_file(build, u->item, file), err));
        tp_item_file(build, u->item, file)->key = u->keys[file];
    }
    record->facts = u->facts;
    return tp_ledger_append(&build->ledger, u->item->record, &w->scratch, err);
}

static tp_status reject_for_fault(tp_build *build, worker *w, const tp_utterance *u, const tp_fault *fault,
                                  tp_error *err) {
    tp_buf_clear(&w->scratch);
    tp_fault_describe(fault, &w->scratch);
    tp_status status = tp_fail(err, TP_ERR_DATA, tp_fault_code(fault),
                               "%s: %s; the earlier checks should have caught this, so please report it with the file",
                               u->entry.audio_filepath, tp_buf_text(&w->scratch));
    return tp_item_reject(build, u->item, u->entry.audio_filepath, status, err);
}

static tp_status settle(tp_build *build, worker *w, tp_utterance *u, tp_error *err) {
    if (u->job.result.n_faults > 0) return reject_for_fault(build, w, u, &u->job.result.faults[0], err);
    tp_status status = tp_utterance_conclude(build, &w->work, u, err);
    if (status != TP_OK) return tp_item_reject(build, u->item, u->entry.audio_filepath, status, err);
    TP_TRY(publish(build, w, u, err));
    u->item->outcome = u->stale ? TP_COMPUTED : TP_REUSED;
    return TP_OK;
}

/* Starts the load that was being filled, and empties the oldest one to take its place. */
static tp_status turn_over(tp_build *build, worker *w, tp_error *err) {
    TP_TRY(tp_batch_start(w->loads[w->filling].batch, err));
    if (++w->filling == w->n_loads) w->filling = 0;
    load *oldest = &w->loads[w->filling];
    TP_TRY(tp_batch_finish(oldest->batch, err));
    for (size_t i = 0; i < oldest->count; i++) TP_TRY(settle(build, w, &oldest->utterances[i], err));
    oldest->count = 0;
    return TP_OK;
}

static tp_status flush(void *shared, void *state, tp_error *err) {
    worker *w = state;
    for (size_t i = 0; i < w->n_loads; i++) TP_TRY(turn_over(((stage *)shared)->build, w, err));
    return TP_OK;
}

static tp_status take_item(void *shared, void *state, size_t index, tp_error *err) {
    tp_build *build = ((stage *)shared)->build;
    tp_item *item = &build->items[index];
    worker *w = state;
    if (item->outcome != TP_PENDING) return TP_OK;
    load *filling = &w->loads[w->filling];
    tp_utterance *u = &filling->utterances[filling->count];
    tp_status status = tp_utterance_prepare(build, item, &w->work, u, err);
    if (status != TP_OK) return tp_item_reject(build, item, u->entry.audio_filepath, status, err);
    TP_TRY(tp_batch_add(filling->batch, &u->job, tp_utterance_samples(&w->work, u), tp_facts_output_samples(&u->facts),
                        err));
    filling->count++;
    return tp_batch_is_full(filling->batch) ? turn_over(build, w, err) : TP_OK;
}

static tp_status start_worker(void *shared, void *state, tp_error *err) {
    const tp_backend *backend = ((stage *)shared)->backend;
    worker *w = state;
    w->work.backend = backend;
    w->n_loads = tp_backend_batches_in_turn(backend);
    for (size_t i = 0; i < w->n_loads; i++) TP_TRY(tp_batch_create(backend, &w->loads[i].batch, err));
    return TP_OK;
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_utterance_work_free(&w->work);
    for (load *l = w->loads; l < w->loads + w->n_loads; l++) {
        tp_batch_destroy(l->batch);
        for (size_t i = 0; i < TP_MAX_BATCH_JOBS; i++) tp_utterance_free(&l->utterances[i]);
    }
    tp_pt_encoder_free(&w->encoder);
    tp_buf_free(&w->path);
    tp_buf_free(&w->scratch);
}

tp_status tp_workers_run(tp_build *build, tp_error *err) {
    tp_feature_spec spec = tp_feature_spec_of(build->settings, build->tensor_files);
    if (build->speech_plan) spec.features &= ~(unsigned)TP_FEATURES_FROM_PYIN;
    stage s = {.build = build};
    tp_task task = {"Preparing", build->n_items, &s, sizeof(worker), start_worker, take_item, flush, stop_worker};
    TP_TRY(tp_backend_open(build->device, &spec, build->simd, &s.backend, err));
    if (build->speech_plan) tp_backend_note_supplied(s.backend, TP_FEATURES_FROM_PYIN);
    tp_status status = tp_pool_run(&build->request->pool, &task, err);
    tp_backend_close(s.backend);
    return status;
}
