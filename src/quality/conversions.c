#include "quality/conversions.h"

#include "audio/audio.h"
#include "base/hash.h"
#include "base/path.h"
#include "dsp/fingerprint.h"
#include "dsp/sound.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PADDING_S 0.15 /* that a lossy encoder adds */
#define EXCERPT_S 30.0

typedef struct {
    tp_split_clip *clip;
    uint64_t stem_hash;
    double length_s; /* of its file; 0 if that cannot be read */
} stem_clip;

typedef struct {
    tp_buf stem;
    tp_floats samples;
    tp_sound_work sound;
} workspace;

static int compare_clips(const void *a, const void *b) {
    const stem_clip *x = a, *y = b;
    if (x->stem_hash != y->stem_hash) return x->stem_hash < y->stem_hash ? -1 : 1;
    if (x->length_s != y->length_s) return x->length_s < y->length_s ? -1 : 1;
    return strcmp(x->clip->path, y->clip->path);
}

static bool starts_file(const stem_clip *run, size_t i) {
    return i == 0 || strcmp(run[i].clip->path, run[i - 1].clip->path) != 0;
}

static bool may_leak(const stem_clip *run, size_t count) {
    bool has_parts = false, has_both_splits = false;
    for (size_t i = 0; i < count; i++) {
        has_parts |= tp_split_clip_is_part(run[i].clip);
        has_both_splits |= run[i].clip->is_validation != run[0].clip->is_validation;
    }
    return has_parts && has_both_splits && strcmp(run[0].clip->path, run[count - 1].clip->path) != 0;
}

static tp_status sort_by_length(stem_clip *run, size_t count, tp_error *err) {
    tp_audio_info info = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < count; i++) {
        if (starts_file(run, i) && (status = tp_audio_probe(run[i].clip->path, &info, err)) == TP_ERR_SYSTEM)
            return status;
        run[i].length_s = status == TP_OK ? (double)info.n_samples / info.rate_hz : 0;
    }
    qsort(run, count, sizeof *run, compare_clips);
    return TP_OK;
}

/* A file that cannot be read has no speech, and so is like no other. */
static tp_status measure(workspace *w, const char *path, tp_audio_span span, tp_sound *sound, tp_error *err) {
    tp_audio_info info;
    *sound = (tp_sound){0};
    tp_status status = tp_audio_read(path, &span, &w->samples, &info, err);
    if (status != TP_OK) return status == TP_ERR_SYSTEM ? status : TP_OK;
    tp_recording excerpt = {w->samples.data, (int64_t)w->samples.count, info.rate_hz, .kept_to_s = span.duration_s};
    return tp_sound_measure(&w->sound, &excerpt, sound, err);
}

/* The excerpt is from the middle, since the episodes of a series may all open alike. */
static tp_status compare_files(workspace *w, const stem_clip *shorter, const stem_clip *longer, bool *is_same,
                               tp_error *err) {
    *is_same = false;
    if (shorter->length_s == 0 || longer->length_s - shorter->length_s > MAX_PADDING_S) return TP_OK;
    double excerpt_s = fmin(EXCERPT_S, shorter->length_s);
    tp_audio_span span = {(shorter->length_s - excerpt_s) / 2, excerpt_s};
    tp_sound first, second;
    TP_TRY(measure(w, shorter->clip->path, span, &first, err));
    TP_TRY(measure(w, longer->clip->path, span, &second, err));
    *is_same = tp_fingerprints_match(&first, &second, TP_LIKELY_COPY_BITS);
    return TP_OK;
}

/* `run` holds the clips of one stem. Each file is compared with the one before it in length. */
static tp_status join_run(workspace *w, stem_clip *run, size_t count, tp_error *err) {
    TP_TRY(sort_by_length(run, count, err));
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && !starts_file(run, end);) end++;
        bool is_same = false;
        if (first > 0) TP_TRY(compare_files(w, &run[first - 1], &run[first], &is_same, err));
        for (size_t i = first; i < end && is_same; i++) run[i].clip->path = run[first - 1].clip->path;
    }
    return TP_OK;
}

static tp_status join(workspace *w, tp_split_clip *clips, size_t n_clips, stem_clip *sorted, tp_error *err) {
    size_t count = 0;
    for (tp_split_clip *clip = clips; clip < clips + n_clips; clip++) {
        if (!clip->path) continue;
        TP_TRY(tp_path_stem(clip->path, &w->stem, err));
        sorted[count++] = (stem_clip){clip, tp_hash_text(0, tp_buf_text(&w->stem))};
    }
    qsort(sorted, count, sizeof *sorted, compare_clips);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && sorted[end].stem_hash == sorted[first].stem_hash;) end++;
        if (may_leak(sorted + first, end - first)) TP_TRY(join_run(w, sorted + first, end - first, err));
    }
    return TP_OK;
}

tp_status tp_join_conversions(tp_split_clip *clips, size_t count, tp_error *err) {
    workspace w = {0};
    stem_clip *sorted = calloc(count + 1, sizeof *sorted);
    tp_status status = sorted ? join(&w, clips, count, sorted, err) : tp_fail_memory(err);
    free(sorted);
    tp_buf_free(&w.stem);
    tp_floats_free(&w.samples);
    tp_sound_work_free(&w.sound);
    return status;
}
