#include "commands/verify/splits.h"

#include "audio/audio.h"
#include "base/path.h"
#include "dsp/sound.h"
#include "quality/leaks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A copy in another lossless format or at another rate keeps its length to a sample or two. */
#define SAME_LENGTH_S 0.0002

typedef struct {
    tp_verify *verify;
    tp_split_clip *clips; /* [n_samples] */
    tp_sound *sounds;     /* [n_samples] */
    bool *is_compared;    /* [n_samples] by its sound, which must be decoded */
    tp_ints cut_samples;  /* whose "source" has an offset */
    tp_entry entry, other;
    tp_buf path;
} checker;

/* That is what nemo.args asks for after a build without --val, which has warned of it already. */
static tp_status report_shared_manifest(checker *c, const char *path, tp_error *err) {
    tp_verify *verify = c->verify;
    TP_TRY(tp_path_folder(path, &c->path, err));
    verify->lacks_validation = true;
    if (tp_file_stamp(tp_verify_string(verify, "%s/" TP_BUILD_JSON, c->path.data), &(tp_stamp){0})) return TP_OK;
    return tp_verify_find(verify, TP_WARNING, "no_validation_set", (tp_place){0}, NULL,
                          "hold some clips out, as `ttsprep manifest --val` does", err,
                          "%s serves for both training and validation, so validation will look better than it is",
                          path);
}

/* A build's manifests say which part of which recording each clip was. */
static void take_part(const cJSON *fields, tp_split_clip *clip) {
    double offset_s = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(fields, "offset"));
    double duration_s = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(fields, "duration"));
    if (!(offset_s >= 0)) return;
    clip->start_s = offset_s;
    if (duration_s > 0) clip->end_s = offset_s + duration_s;
}

static tp_status describe_clip(checker *c, size_t index, tp_error *err) {
    tp_verify *verify = c->verify;
    const tp_sample *sample = &verify->samples[index];
    const tp_dataset *dataset = tp_sample_dataset(verify, sample);
    tp_split_clip *clip = &c->clips[index];
    tp_place place;
    TP_TRY(tp_sample_parse(verify, sample, &c->entry, &place, err));
    TP_TRY(tp_sample_audio_path(verify, sample, place.audio_filepath, &c->path, err));
    *clip = (tp_split_clip){dataset->is_validation, tp_verify_string(verify, "%s", c->path.data), .end_s = INFINITY};
    if (sample->pitch.count > 0) clip->pitch_hz = (float)(sample->pitch.sum / (double)sample->pitch.count);
    if (dataset->dataset_class == TP_DATASET_FEATURES) take_part(c->entry.root, clip);
    if (cJSON_GetObjectItemCaseSensitive(tp_entry_field(&c->entry, "source"), "offset"))
        TP_TRY(tp_ints_push(&c->cut_samples, (int64_t)index, err));
    return tp_yaml_status(&verify->training.yaml, err);
}

static int compare_lengths(const void *a, const void *b, void *samples) {
    double x = ((const tp_sample *)samples)[*(const int64_t *)a].audio_s,
           y = ((const tp_sample *)samples)[*(const int64_t *)b].audio_s;
    return (x > y) - (x < y);
}

/* Without --deep, only clips as long as one of the other split are decoded. */
static tp_status choose_compared(checker *c, tp_ints *order, tp_error *err) {
    const tp_verify *verify = c->verify;
    for (size_t i = 0; i < verify->n_samples; i++)
        if (c->clips[i].path && isinf(c->clips[i].end_s)) TP_TRY(tp_ints_push(order, (int64_t)i, err));
    if (order->count > 0) qsort_r(order->data, order->count, sizeof *order->data, compare_lengths, verify->samples);
    for (int is_backwards = 0; is_backwards <= 1; is_backwards++) {
        double last_s[2] = {NAN, NAN}; /* of each split */
        for (size_t step = 0; step < order->count; step++) {
            int64_t i = order->data[is_backwards ? order->count - 1 - step : step];
            bool is_validation = c->clips[i].is_validation;
            last_s[is_validation] = verify->samples[i].audio_s;
            c->is_compared[i] |= verify->request->deep || fabs(last_s[0] - last_s[1]) <= SAME_LENGTH_S;
        }
    }
    return TP_OK;
}

typedef struct {
    tp_floats samples;
    tp_sound_work sound;
} worker;

static tp_status measure_clip(void *shared, void *state, size_t index, tp_error *err) {
    const checker *c = shared;
    worker *w = state;
    tp_audio_info info;
    if (!c->is_compared[index]) return TP_OK;
    tp_status status = tp_audio_read_unmended(c->clips[index].path, NULL, &w->samples, &info, err);
    if (status != TP_OK || w->samples.count == 0) return status == TP_ERR_SYSTEM ? status : TP_OK;
    tp_recording recording = {w->samples.data, (int64_t)w->samples.count, info.rate_hz,
                              .kept_to_s = (double)w->samples.count / info.rate_hz};
    c->clips[index].sound = &c->sounds[index];
    return tp_sound_measure(&w->sound, &recording, &c->sounds[index], err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_floats_free(&w->samples);
    tp_sound_work_free(&w->sound);
}

static tp_status measure_clips(checker *c, tp_error *err) {
    tp_ints order = {0};
    tp_task task = {
        "Comparing the splits", c->verify->n_samples, c, sizeof(worker), NULL, measure_clip, NULL, stop_worker};
    tp_status status = choose_compared(c, &order, err);
    tp_ints_free(&order);
    return status == TP_OK ? tp_pool_run(&c->verify->request->pool, &task, err) : status;
}

/* A clip that a build cut out is a file of its own, so its place in the recording comes from its "source". */
static tp_status go_by_source(checker *c, size_t index, tp_error *err) {
    tp_verify *verify = c->verify;
    tp_place place;
    TP_TRY(tp_sample_parse(verify, &verify->samples[index], &c->entry, &place, err));
    const cJSON *source = tp_entry_field(&c->entry, "source");
    const char *path = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(source, "audio_filepath"));
    if (!path || !tp_file_stamp(path, &(tp_stamp){0})) return TP_OK;
    c->clips[index].path = tp_verify_string(verify, "%s", path);
    take_part(source, &c->clips[index]);
    return TP_OK;
}

static tp_status report(checker *c, size_t index, tp_error *err) {
    tp_verify *verify = c->verify;
    tp_place place, other;
    TP_TRY(tp_sample_parse(verify, &verify->samples[index], &c->entry, &place, err));
    TP_TRY(tp_sample_parse(verify, &verify->samples[c->clips[index].twin - 1], &c->other, &other, err));
    return tp_verify_find(
        verify, TP_ERROR, "in_both_splits", place, NULL,
        verify->is_own ? "run the build again and, if the clip is still kept, remove it from the training manifest"
                       : "remove it from the training manifest, as `ttsprep build` does",
        err, "its audio is in the validation set too, as %s (%s:%zu)", other.audio_filepath, other.manifest,
        other.line);
}

static tp_status describe_clips(checker *c, bool *has_validation, tp_error *err) {
    const tp_verify *verify = c->verify;
    bool is_shared = false;
    for (size_t i = 0; i < verify->n_samples; i++) {
        const tp_sample *sample = &verify->samples[i];
        const char *manifest = verify->manifests[sample->manifest].path.data;
        bool is_validation = tp_sample_dataset(verify, sample)->is_validation;
        if (i == 0 || sample->manifest != sample[-1].manifest) {
            is_shared = tp_sample_repeats_training(verify, sample);
            if (is_shared) TP_TRY(report_shared_manifest(c, manifest, err));
        }
        if (is_shared || sample->audio_s == 0) continue;
        *has_validation |= is_validation;
        TP_TRY(describe_clip(c, i, err));
    }
    return TP_OK;
}

static tp_status check(checker *c, tp_error *err) {
    const tp_verify *verify = c->verify;
    bool has_validation = false;
    TP_TRY(describe_clips(c, &has_validation, err));
    if (!has_validation) return TP_OK;
    TP_TRY(measure_clips(c, err));
    for (size_t i = 0; i < c->cut_samples.count; i++) TP_TRY(go_by_source(c, (size_t)c->cut_samples.data[i], err));
    TP_TRY(tp_find_leaks(c->clips, verify->n_samples, err));
    for (size_t i = 0; i < verify->n_samples; i++)
        if (c->clips[i].twin) TP_TRY(report(c, i, err));
    return TP_OK;
}

tp_status tp_splits_check(tp_verify *verify, tp_error *err) {
    size_t count = verify->n_samples;
    if (count == 0 || verify->training.n_datasets < 2) return TP_OK;
    checker c = {verify, calloc(count, sizeof *c.clips), calloc(count, sizeof *c.sounds),
                 calloc(count, sizeof *c.is_compared)};
    tp_status status = c.clips && c.sounds && c.is_compared ? check(&c, err) : tp_fail_memory(err);
    free(c.clips);
    free(c.sounds);
    free(c.is_compared);
    tp_ints_free(&c.cut_samples);
    tp_entry_free(&c.entry);
    tp_entry_free(&c.other);
    tp_buf_free(&c.path);
    return status;
}
