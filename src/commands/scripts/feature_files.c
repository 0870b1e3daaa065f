#include "commands/scripts/feature_files.h"

#include "commands/scripts/kept_file.h"
#include "compute/faults.h"
#include "trainers/nemo/nemo.h"

typedef struct {
    tp_script *script;
    tp_scan scan;
    bool overwrites;
    tp_feature_plan plans[TP_N_TRACKS];
    size_t n_plans;
    tp_ints firsts; /* by name: the first sample that has it, which alone writes the files */
} job;

typedef struct {
    tp_checker *checker;
    tp_chain audio;
    tp_loaded loaded;
    tp_feature_work features[TP_N_TRACKS];
    tp_floats tracks[TP_N_TRACKS];
    tp_tensor tensors[TP_N_TRACKS]; /* views of the tracks */
    const tp_grid *grids[TP_N_TRACKS];
    tp_buf mask, words;
    tp_pt_encoder encoder;
} worker;

static bool is_cached(const tp_dataset *dataset) {
    return dataset->dataset_class == TP_DATASET_CACHED;
}

/* TTSDataset's entries are loaded as the verifier loads them, since the original goes through the same class. */
static tp_status load_as_dataset(const job *j, worker *w, bool *is_usable, tp_error *err) {
    tp_loaded *loaded = &w->loaded;
    TP_TRY(tp_load_audio(&j->scan, &w->audio, loaded, err));
    TP_TRY(tp_load_labels(&j->scan, loaded, err));
    loaded->from_entry.has_tokens &= loaded->is_text_certain;
    *is_usable = loaded->from_entry.n_frames > 0 && loaded->info.n_channels == 1; /* either fault has been reported */
    if (!*is_usable) return TP_OK;
    return tp_decode_for_set(&w->audio, loaded->audio_path.data, j->scan.set, &loaded->n_unpadded_samples, err);
}

static tp_status load_as_featurizer(worker *w, int rate_hz, tp_error *err) {
    const tp_loaded *loaded = &w->loaded;
    TP_TRY(tp_chain_decode(&w->audio, loaded->audio_path.data, NULL, TP_READ_PLAIN, err));
    if (w->audio.info.n_channels == 1) return tp_chain_resample(&w->audio, rate_hz, TP_RESAMPLER_SOXR_HQ, err);
    return tp_fail(err, TP_ERR_DATA, "stereo_audio",
                   "%s: it has %d channels, and NeMo's datasets do not mix them down; mix it down with `ttsprep nemo "
                   "preprocess_audio`",
                   loaded->place.audio_filepath, w->audio.info.n_channels);
}

static tp_status check(worker *w, const tp_check_item *item, tp_error *err) {
    tp_check_result result;
    TP_TRY(tp_checker_run(w->checker, item, 1, &result, err));
    if (result.n_faults == 0) return TP_OK;
    tp_buf_clear(&w->words);
    tp_fault_describe(result.faults, &w->words);
    return tp_fail(err, TP_ERR_DATA, tp_fault_code(result.faults),
                   "%s: %s; check that the audio is sound and the text is its own, or remove the entry",
                   w->loaded.place.audio_filepath, tp_buf_text(&w->words));
}

static tp_status compute(const job *j, worker *w, size_t index, tp_error *err) {
    const tp_feature_spec *spec = &j->plans[index].spec;
    const tp_grid *grid = &spec->mel.grid;
    int64_t n_samples = w->audio.n_samples;
    if (n_samples < tp_grid_min_samples(grid))
        return tp_fail(err, TP_ERR_DATA, "too_short",
                       "%s: it has %lld samples, and one frame needs %lld; remove the entry",
                       w->loaded.place.audio_filepath, (long long)n_samples, (long long)tp_grid_min_samples(grid));
    unsigned wanted = spec->features | (spec->features & TP_PITCH_KINDS ? TP_PITCH_KINDS : 0);
    TP_TRY(tp_features_compute(&j->plans[index], &w->features[index], w->audio.samples, n_samples, wanted, w->tracks,
                               err));
    tp_check_item item = w->loaded.from_entry;
    if (!is_cached(j->script->training->datasets)) item.n_frames = tp_grid_frames(grid, n_samples);
    for (int kind = 0; kind < TP_N_TRACKS; kind++) {
        if (!(spec->features & TP_BIT(kind))) continue;
        int64_t width = kind == TP_KIND_LOG_MEL ? spec->mel.n_mels : 1;
        item.tracks[kind] = (tp_track){true, (int64_t)w->tracks[kind].count / width, width, w->tracks[kind].data};
        w->tensors[kind] =
            tp_scheme_tensor(is_cached(j->script->training->datasets) ? &tp_nemo.scheme : &tp_nemo_features.scheme,
                             (tp_kind)kind, item.n_frames, 0, spec->mel.n_mels);
        w->tensors[kind].data = w->tracks[kind].data;
        w->grids[kind] = grid;
    }
    return check(w, &item, err);
}

/* The data of a bool tensor starts as floats. */
static tp_status pack_bools(worker *w, tp_kind kind, tp_tensor *tensor, tp_error *err) {
    tp_buf_clear(&w->mask);
    char *mask = tp_buf_extend(&w->mask, w->tracks[kind].count);
    if (!mask) return tp_fail_memory(err);
    for (size_t t = 0; t < w->tracks[kind].count; t++) mask[t] = (char)(w->tracks[kind].data[t] != 0);

    tensor->data = mask;
    return TP_OK;
}

/* Leaves w->loaded.files[kind].values as the file now has them. */
static tp_status write_file(const job *j, worker *w, tp_kind kind, tp_error *err) {
    tp_tensor tensor = w->tensors[kind];
    tp_loaded_file *file = &w->loaded.files[kind];
    tp_stamp stamp;
    TP_TRY(tp_sample_file_path(j->scan.verify, w->loaded.sample, kind, &file->path, err));
    if (!j->overwrites && tp_file_stamp(file->path.data, &stamp)) {
        TP_TRY(tp_kept_file_judge(j->script, &w->loaded, kind, (tp_fresh_feature){w->grids[kind], &tensor, w->tracks},
                                  err));
        return tp_script_keep(j->script, file->path.data, err);
    }
    file->values = w->tracks[kind].data;
    if (tensor.dtype == TP_BOOL) TP_TRY(pack_bools(w, kind, &tensor, err));
    TP_TRY((is_cached(j->script->training->datasets) ? tp_pt_encode : tp_npy_encode)(&w->encoder, &tensor, err));
    return tp_script_write(j->script, file->path.data, w->encoder.pieces, TP_COUNT(w->encoder.pieces), err);
}

static tp_status process(const job *j, worker *w, bool is_repeat, tp_error *err) {
    const tp_dataset *dataset = j->script->training->datasets;
    bool is_usable = true;
    if (is_cached(dataset)) TP_TRY(load_as_dataset(j, w, &is_usable, err));
    if (!is_usable) return TP_OK;
    for (size_t i = 0; i < j->n_plans; i++) {
        int rate_hz = j->plans[i].spec.mel.grid.rate_hz;
        if (!is_cached(dataset) && (i == 0 || rate_hz != j->plans[i - 1].spec.mel.grid.rate_hz))
            TP_TRY(load_as_featurizer(w, rate_hz, err));
        TP_TRY(compute(j, w, i, err));
    }
    if (is_repeat) return TP_OK;
    for (tp_kind kind = 0; kind < TP_KIND_TOKENS; kind++)
        if (dataset->folders[kind]) TP_TRY(write_file(j, w, kind, err));
    const float *pitch = w->loaded.files[TP_KIND_PITCH].values;
    if (pitch) w->loaded.sample->pitch = tp_pitch_sums_of(pitch, (int64_t)w->tracks[TP_KIND_PITCH].count);
    return TP_OK;
}

static tp_status take_sample(void *shared, void *state, size_t index, tp_error *err) {
    const job *j = shared;
    worker *w = state;
    tp_loaded *loaded = &w->loaded;
    loaded->sample = &j->scan.samples[index];
    bool is_repeat = j->firsts.data[loaded->sample->name] != (int64_t)index;
    /* A repeat in TTSDataset still has its own text to check. */
    if (loaded->sample->rival || (is_repeat && !is_cached(j->script->training->datasets))) return TP_OK;
    loaded->from_entry = loaded->from_files = (tp_check_item){0};
    TP_TRY(tp_nemo_locate(j->scan.verify, loaded, err));
    return tp_findings_catch(&j->scan.verify->findings, loaded->place, process(j, w, is_repeat, err), err);
}

static tp_status start_worker(void *shared, void *state, tp_error *err) {
    return tp_checker_create(((job *)shared)->scan.verify->device, &((worker *)state)->checker, err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_checker_destroy(w->checker);
    tp_chain_free(&w->audio);
    tp_loaded_free(&w->loaded);
    for (int i = 0; i < TP_N_TRACKS; i++) {
        tp_feature_work_free(&w->features[i]);
        tp_floats_free(&w->tracks[i]);
    }
    tp_buf_free(&w->mask);
    tp_buf_free(&w->words);
    tp_pt_encoder_free(&w->encoder);
}

static tp_status run(job *j, const tp_feature_spec *specs, tp_error *err) {
    tp_verify *corpus = &j->script->corpus;
    for (size_t i = 0; i < j->n_plans; i++) {
        tp_status status = tp_feature_plan_init(&j->plans[i], &specs[i], tp_simd_best(), err);
        if (status == TP_ERR_USAGE) tp_error_prefix(err, "%s", j->script->config.path);
        TP_TRY(status);
    }
    TP_TRY(tp_device_open(j->script->running.device, &corpus->device, err));
    TP_TRY(tp_script_read_entries(j->script, err));
    corpus->sets->grid = specs->mel.grid;
    j->scan = (tp_scan){corpus, corpus->sets, corpus->samples, corpus->n_samples, .decodes_later = true};
    for (size_t i = 0; i < corpus->n_samples; i++) /* names are numbered in the order of the samples */
        if (corpus->samples[i].name == j->firsts.count) TP_TRY(tp_ints_push(&j->firsts, (int64_t)i, err));
    tp_task task = {"Computing", corpus->n_samples, j, sizeof(worker), start_worker, take_sample, NULL, stop_worker};
    TP_TRY(tp_pool_run(&j->script->running.pool, &task, err));
    for (tp_sample *s = corpus->samples; s < corpus->samples + corpus->n_samples; s++)
        s->pitch = corpus->samples[j->firsts.data[s->name]].pitch; /* a repeat counts again in the statistics */
    return TP_OK;
}

tp_status tp_feature_files_write(tp_script *script, const tp_feature_spec *specs, size_t n_specs, bool overwrites,
                                 tp_error *err) {
    job j = {.script = script, .overwrites = overwrites, .n_plans = n_specs};
    tp_status status = run(&j, specs, err);
    for (size_t i = 0; i < n_specs; i++) tp_feature_plan_free(&j.plans[i]);
    tp_ints_free(&j.firsts);
    return status;
}
