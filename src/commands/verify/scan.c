#include "commands/verify/scan.h"

#include "commands/verify/judge.h"
#include "commands/verify/python_json.h"
#include "commands/verify/recompute.h"

enum { MAX_BATCH = 64 };

typedef struct {
    tp_scan scan;
    tp_recompute_plan plan;
} shared_state;

typedef struct {
    tp_checker *checker;
    tp_audio_work audio;
    tp_recompute_work recompute;
    tp_loaded batch[MAX_BATCH];
    size_t n_batched, batched_bytes;
    tp_check_item items[2 * MAX_BATCH];
    tp_check_result results[2 * MAX_BATCH];
} worker;

static tp_status flush_batch(void *shared, void *state, tp_error *err) {
    const tp_scan *scan = &((shared_state *)shared)->scan;
    worker *w = state;
    size_t count = w->n_batched;
    w->n_batched = w->batched_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        w->items[2 * i] = w->batch[i].from_entry;
        w->items[2 * i + 1] = w->batch[i].from_files;
    }
    TP_TRY(tp_checker_run(w->checker, w->items, 2 * count, w->results, err));
    for (size_t i = 0; i < count; i++)
        TP_TRY(tp_judge(scan, &w->batch[i], &w->results[2 * i], &w->results[2 * i + 1], err));
    return TP_OK;
}

static void reset(tp_loaded *loaded, tp_sample *sample) {
    loaded->sample = sample;
    loaded->length_from = NULL;
    loaded->from_entry = loaded->from_files = (tp_check_item){0};
    for (tp_loaded_file *f = loaded->files; f < loaded->files + TP_N_TENSORS; f++) {
        f->values = NULL;
        f->parsed.count = 0;
        f->is_absent = f->is_older_than_audio = false;
        tp_buf_clear(&f->bytes);
    }
}

static tp_status take_sample(void *shared, void *state, size_t index, tp_error *err) {
    const shared_state *s = shared;
    const tp_scan *scan = &s->scan;
    worker *w = state;
    tp_loaded *loaded = &w->batch[w->n_batched];
    reset(loaded, &scan->samples[index]);
    TP_TRY(tp_sample_parse(scan->verify, loaded->sample, &loaded->entry, &loaded->place, err));
    TP_TRY(tp_load_audio(scan, &w->audio, loaded, err));
    if (loaded->from_entry.n_frames > 0)
        loaded->sample->audio_s = (double)loaded->info.n_samples / loaded->info.rate_hz;
    TP_TRY(tp_load_labels(scan, loaded, err));
    if (loaded->from_entry.n_frames == 0) return TP_OK; /* there is no length to hold the rest to */
    TP_TRY(tp_load_files(scan, loaded, err));
    TP_TRY(tp_recompute(scan, &s->plan, &w->recompute, &w->audio, loaded, err));
    for (int file = 0; file < TP_N_TENSORS; file++) w->batched_bytes += loaded->files[file].bytes.size;
    bool is_full = ++w->n_batched == MAX_BATCH || w->batched_bytes >= tp_device_batch_bytes(scan->verify->device);
    return is_full ? flush_batch(shared, state, err) : TP_OK;
}

static tp_status start_worker(void *shared, void *state, tp_error *err) {
    return tp_checker_create(((shared_state *)shared)->scan.verify->device, &((worker *)state)->checker, err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_checker_destroy(w->checker);
    tp_audio_work_free(&w->audio);
    tp_recompute_work_free(&w->recompute);
    for (size_t i = 0; i < MAX_BATCH; i++) tp_loaded_free(&w->batch[i]);
}

static tp_status read_durations(tp_scan *scan, tp_error *err) {
    const char *path = scan->dataset->durs_file;
    TP_TRY(tp_file_read(path, TP_TENSOR_MAX_BYTES, &scan->durations_bytes, err));
    TP_TRY(tp_pt_parse(&scan->durations, path, scan->durations_bytes.data, scan->durations_bytes.size, err));
    scan->has_durations = scan->durations.is_dict;
    if (scan->has_durations) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "bad_shape",
                   "%s: it holds one tensor; save a dict from each audio file's stem to its durations", path);
}

/* Of the forms that an id table may have, NeMo reads only the JSON object. */
static tp_status read_speakers(tp_scan *scan, tp_error *err) {
    const char *path = scan->dataset->speaker_path;
    cJSON *root = NULL;
    tp_status status = tp_python_json_read(path, &root, err);
    bool is_object = cJSON_IsObject(root);
    cJSON_Delete(root);
    TP_TRY(status);
    if (!is_object)
        return tp_fail(err, TP_ERR_DATA, "bad_table",
                       "%s: it is not a JSON object; write it as {\"name\": 0, \"other name\": 1}", path);
    TP_TRY(tp_id_table_read(path, NULL, &scan->speakers, err));
    scan->has_speakers = true;
    return TP_OK;
}

static tp_status scan_dataset(shared_state *s, tp_error *err) {
    tp_scan *scan = &s->scan;
    tp_verify *verify = scan->verify;
    const tp_dataset *dataset = scan->dataset;
    if (dataset->durs_file) TP_TRY(tp_findings_catch(&verify->findings, (tp_place){0}, read_durations(scan, err), err));
    if (dataset->speaker_path)
        TP_TRY(tp_findings_catch(&verify->findings, (tp_place){0}, read_speakers(scan, err), err));
    TP_TRY(tp_recompute_plan_init(scan, &s->plan, err));
    tp_task task = {dataset->is_validation ? "Verifying validation" : "Verifying",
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
        const tp_dataset *dataset = tp_sample_dataset(verify, &verify->samples[first]);
        for (end = first; end < verify->n_samples && verify->samples[end].dataset == verify->samples[first].dataset;)
            end++;
        shared_state s = {.scan = {verify, dataset, tp_training_grid(&verify->training, dataset),
                                   verify->samples + first, end - first}};
        tp_status status = scan_dataset(&s, err);
        tp_recompute_plan_free(&s.plan);
        tp_buf_free(&s.scan.durations_bytes);
        tp_tensor_file_free(&s.scan.durations);
        tp_id_table_free(&s.scan.speakers);
        TP_TRY(status);
    }
    return TP_OK;
}
