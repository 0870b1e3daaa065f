#include "commands/verify/splits.h"

#include "dsp/sound.h"
#include "quality/leaks.h"
#include "trainers/reader.h"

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
    tp_loaded own, twin;
} checker;

static tp_status locate(const checker *c, size_t index, tp_loaded *loaded, tp_error *err) {
    loaded->sample = &c->verify->samples[index];
    return c->verify->reader->locate(c->verify, loaded, err);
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
    const tp_sample_set *set = tp_set_of(verify, sample);
    tp_split_clip *clip = &c->clips[index];
    TP_TRY(locate(c, index, &c->own, err));
    *clip =
        (tp_split_clip){set->is_validation, tp_verify_string(verify, "%s", c->own.audio_path.data), .end_s = INFINITY};
    if (sample->pitch.count > 0) clip->pitch_hz = (float)(sample->pitch.sum / (double)sample->pitch.count);
    if (set->analyses_whole_files) take_part(c->own.entry.root, clip);
    if (c->own.entry.root && cJSON_GetObjectItemCaseSensitive(tp_entry_field(&c->own.entry, "source"), "offset"))
        TP_TRY(tp_ints_push(&c->cut_samples, (int64_t)index, err));
    return tp_strings_status(&verify->strings, err);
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
    tp_chain audio;
    tp_sound_work sound;
} worker;

static tp_status measure_clip(void *shared, void *state, size_t index, tp_error *err) {
    const checker *c = shared;
    worker *w = state;
    const tp_chain *audio = &w->audio;
    if (!c->is_compared[index]) return TP_OK;
    tp_status status = tp_chain_decode(&w->audio, c->clips[index].path, NULL, TP_READ_UNMENDED, err);
    if (status != TP_OK || audio->n_samples == 0) return status == TP_ERR_SYSTEM ? status : TP_OK;
    tp_recording recording = {audio->samples, audio->n_samples, audio->rate_hz,
                              .kept_to_s = (double)audio->n_samples / audio->rate_hz};
    c->clips[index].sound = &c->sounds[index];
    return tp_sound_measure(&w->sound, &recording, &c->sounds[index], err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_chain_free(&w->audio);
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
    TP_TRY(locate(c, index, &c->own, err));
    const cJSON *source = tp_entry_field(&c->own.entry, "source");
    const char *path = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(source, "audio_filepath"));
    if (!path || !tp_file_stamp(path, &(tp_stamp){0})) return TP_OK;
    c->clips[index].path = tp_verify_string(verify, "%s", path);
    take_part(source, &c->clips[index]);
    return TP_OK;
}

static tp_status report(checker *c, size_t index, tp_error *err) {
    tp_verify *verify = c->verify;
    TP_TRY(locate(c, index, &c->own, err));
    TP_TRY(locate(c, c->clips[index].twin - 1, &c->twin, err));
    tp_place other = c->twin.place;
    return tp_verify_find(
        verify, TP_ERROR, "in_both_splits", c->own.place, NULL,
        verify->is_own ? "run the build again and, if the clip is still kept, remove it from the training manifest"
                       : "remove it from the training manifest, as `ttsprep build` does",
        err, "its audio is in the validation set too, as %s (%s:%zu)",
        other.audio_filepath ? other.audio_filepath : c->twin.audio_path.data, other.manifest, other.line);
}

static tp_status describe_clips(checker *c, bool *has_validation, tp_error *err) {
    tp_verify *verify = c->verify;
    for (size_t i = 0; i < verify->n_samples; i++) {
        const tp_sample *sample = &verify->samples[i];
        if (sample->is_outside_splits || sample->audio_s == 0) continue;
        *has_validation |= tp_set_of(verify, sample)->is_validation;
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
    if (count == 0 || verify->n_sets < 2) return TP_OK;
    checker c = {verify, calloc(count, sizeof *c.clips), calloc(count, sizeof *c.sounds),
                 calloc(count, sizeof *c.is_compared)};
    tp_status status = c.clips && c.sounds && c.is_compared ? check(&c, err) : tp_fail_memory(err);
    free(c.clips);
    free(c.sounds);
    free(c.is_compared);
    tp_ints_free(&c.cut_samples);
    tp_loaded_free(&c.own);
    tp_loaded_free(&c.twin);
    return status;
}
