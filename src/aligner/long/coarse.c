#include "aligner/long/coarse.h"

#include "audio/chain.h"

#include <math.h>

#define STRETCH_S 30.0

enum { MAX_HOURS = 48 };

static const float *nearest(const tp_cepstra *stretch, double time_s) {
    int64_t frame = llround(time_s / stretch->frame_s);
    return tp_frame_at(stretch, frame < 0 ? 0 : frame < stretch->n_frames ? frame : stretch->n_frames - 1);
}

static tp_status append(tp_coarse_frames *frames, const tp_cepstra *stretch, const tp_buf *levels, tp_error *err) {
    double offset_s = frames->span_s;
    frames->span_s += stretch->span_s;
    size_t end = (size_t)(frames->span_s / TP_COARSE_FRAME_S);
    if (stretch->n_frames == 0) return TP_OK;
    TP_TRY(tp_floats_resize(&frames->values, end * TP_N_CEPSTRA, err));
    for (; frames->n_frames < end; frames->n_frames++) {
        double centre_s = ((double)frames->n_frames + 0.5) * TP_COARSE_FRAME_S - offset_s;
        const float *before = nearest(stretch, centre_s - stretch->frame_s), *at = nearest(stretch, centre_s),
                    *after = nearest(stretch, centre_s + stretch->frame_s);
        float *values = frames->values.data + frames->n_frames * TP_N_CEPSTRA;
        for (int k = 0; k < TP_N_CEPSTRA; k++)
            values[k] = (before[k] + 2 * at[k] + after[k]) / 4 - stretch->loud_sum[k] / fmaxf(stretch->n_loud, 1);
        tp_buf_putc(&frames->levels, levels->data[(at - stretch->values.data) / TP_FEATURE_STRIDE]);
    }
    return tp_buf_status(&frames->levels, err);
}

static void standardise(tp_coarse_frames *frames) {
    double squares[TP_N_CEPSTRA] = {0}, count = 0;
    for (size_t t = 0; t < frames->n_frames; t++) {
        const float *values = frames->values.data + t * TP_N_CEPSTRA;
        if (tp_level_at(frames, t) == TP_LEVEL_SILENT) continue;
        count++;
        for (int k = 0; k < TP_N_CEPSTRA; k++) squares[k] += values[k] * values[k];
    }
    float scales[TP_N_CEPSTRA];
    for (int k = 0; k < TP_N_CEPSTRA; k++) scales[k] = (float)sqrt((count + 1) / (squares[k] + 1e-3));
    for (size_t t = 0; t < frames->n_frames; t++)
        for (int k = 0; k < TP_N_CEPSTRA; k++) frames->values.data[t * TP_N_CEPSTRA + k] *= scales[k];
}

tp_status tp_span_measure(const char *path, tp_audio_span *span, tp_error *err) {
    tp_audio_info info;
    TP_TRY(tp_audio_probe(path, &info, err));
    double total_s = (double)info.n_samples / info.rate_hz, rest_s = total_s - span->offset_s;
    if (info.n_samples == 0) return tp_fail(err, TP_ERR_DATA, "audio_empty", "%s: it has no samples; replace it", path);
    if (rest_s <= 0)
        return tp_fail(err, TP_ERR_DATA, "offset_out_of_range",
                       "%s: the offset %g s is outside the recording, which lasts %.3f s; correct the entry's offset, "
                       "which is in seconds",
                       path, span->offset_s, total_s);
    if (span->duration_s < 0 || span->duration_s > rest_s) span->duration_s = rest_s;
    if (span->duration_s <= MAX_HOURS * 3600.0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "audio_too_long", "%s: it lasts over %d hours; divide it and its text into parts",
                   path, MAX_HOURS);
}

typedef struct {
    tp_chain chain;
    tp_cepstra_work work;
    tp_cepstra stretch;
    tp_floats scratch;
    tp_buf levels;
} reader;

static tp_status read_stretch(reader *r, const char *path, tp_audio_span span, tp_coarse_frames *frames,
                              tp_error *err) {
    TP_TRY(tp_chain_decode(&r->chain, path, &span, TP_READ_SPEECH, err));
    TP_TRY(tp_cepstra_compute(&r->work, &r->chain.decoded, r->chain.rate_hz, &r->stretch, err));
    r->stretch.span_s = span.duration_s; /* so that rounding to samples does not add up */
    if (r->stretch.n_frames > 0) TP_TRY(tp_levels_measure(&r->work.log_mel, &r->scratch, &r->levels, err));
    return append(frames, &r->stretch, &r->levels, err);
}

tp_status tp_coarse_read(const char *path, tp_audio_span span, tp_simd simd, tp_watch *watch, tp_coarse_frames *frames,
                         tp_error *err) {
    reader r = {.work.simd = simd};
    size_t n_stretches = (size_t)fmax(round(span.duration_s / STRETCH_S), 1);
    double stretch_s = span.duration_s / (double)n_stretches;
    tp_status status = TP_OK;
    for (size_t i = 0; i < n_stretches && status == TP_OK; i++) {
        status = read_stretch(&r, path, (tp_audio_span){span.offset_s + (double)i * stretch_s, stretch_s}, frames, err);
        if (watch) watch->done_ms += (size_t)(1000 * stretch_s);
        if (status == TP_OK) status = tp_watch_check(watch, err);
    }
    if (status == TP_OK) standardise(frames);
    tp_chain_free(&r.chain);
    tp_cepstra_work_free(&r.work);
    tp_floats_free(&r.stretch.values);
    tp_floats_free(&r.scratch);
    tp_buf_free(&r.levels);
    return status;
}

void tp_coarse_features(const tp_coarse_frames *frames, size_t frame, float features[TP_COARSE_FEATURES]) {
    const float *at = frames->values.data + frame * TP_N_CEPSTRA, *before = frame > 0 ? at - TP_N_CEPSTRA : at,
                *after = frame + 1 < frames->n_frames ? at + TP_N_CEPSTRA : at;
    for (int k = 0; k < TP_N_CEPSTRA; k++) {
        features[k] = at[k];
        features[TP_N_CEPSTRA + k] = after[k] - before[k];
    }
}

void tp_coarse_free(tp_coarse_frames *frames) {
    tp_floats_free(&frames->values);
    tp_buf_free(&frames->levels);
    *frames = (tp_coarse_frames){0};
}
