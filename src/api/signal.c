/* The public functions for features of samples in memory. */
#include "ttsprep/signal.h"

#include "api/call.h"
#include "dsp/pcm.h"
#include "dsp/speech_pitch.h"

#include <math.h>
#include <stdlib.h>

/* Admits unscaled 16-bit samples, and keeps every float32 power spectrum finite. */
static const float MAX_SAMPLE = 65536;
enum { MAX_PRIOR_SIDE = 1 << 24 };

struct ttsprep_mel {
    tp_mel_spec spec;
    tp_mel_plan *plan;
    tp_mel_work *work;
    float peak_level;
    tp_floats scaled;
};

struct ttsprep_pyin {
    tp_pyin_spec spec;
    tp_pyin_plan *plan;
    tp_pyin_work *work;
};

struct ttsprep_speech_pitch {
    tp_speech_spec spec;
    tp_speech_plan *plan;
    tp_speech_work *work;
};

static tp_status check_samples(const float *samples, size_t n_samples, tp_error *err) {
    int any_bad = 0; /* no early exit, so that the loop is vectorised */
    for (size_t i = 0; i < n_samples; i++) any_bad |= !(fabsf(samples[i]) <= MAX_SAMPLE);
    if (!any_bad) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "bad_samples",
                   "a sample is not finite, or is beyond %d in size; give audio with full scale at 1", (int)MAX_SAMPLE);
}

static tp_status fill_mel(ttsprep_mel *mel, const tp_settings *settings, tp_error *err) {
    mel->peak_level = settings->layout->recipe.peak_level;
    mel->spec = tp_settings_mel(settings);
    TP_TRY(tp_mel_plan_create(&mel->spec, tp_simd_best(), &mel->plan, err));
    return tp_mel_work_create(mel->plan, &mel->work, err);
}

ttsprep_status ttsprep_mel_create(const ttsprep_settings *settings, ttsprep_mel **mel, ttsprep_error *err) {
    tp_call call;
    *mel = NULL;
    TP_TRY(tp_call_enter(&call, err));
    ttsprep_mel *made = calloc(1, sizeof *made);
    tp_status status = made ? fill_mel(made, &settings->values, err) : tp_fail_memory(err);
    if (status == TP_OK)
        *mel = made;
    else
        ttsprep_mel_destroy(made);
    return tp_call_leave(&call, status);
}

void ttsprep_mel_destroy(ttsprep_mel *mel) {
    if (!mel) return;
    tp_mel_work_destroy(mel->work);
    tp_mel_plan_destroy(mel->plan);
    tp_floats_free(&mel->scaled);
    free(mel);
}

size_t ttsprep_mel_bands(const ttsprep_mel *mel) {
    return (size_t)mel->spec.n_mels;
}

size_t ttsprep_mel_frames(const ttsprep_mel *mel, size_t n_samples) {
    return (size_t)tp_grid_frames(&mel->spec.grid, (int64_t)n_samples);
}

ttsprep_status ttsprep_mel_compute(ttsprep_mel *mel, const float *samples, size_t n_samples, float *log_mel,
                                   float *energy, ttsprep_error *err) {
    size_t min_samples = (size_t)tp_grid_min_samples(&mel->spec.grid);
    if (n_samples < min_samples)
        return tp_fail(err, TP_ERR_DATA, "too_few_samples",
                       "%zu samples are too few to pad by reflection at n_fft %d; give %zu or more", n_samples,
                       mel->spec.grid.n_fft, min_samples);
    TP_TRY(check_samples(samples, n_samples, err));
    TP_TRY(tp_at_peak_level(mel->peak_level, &samples, (int64_t)n_samples, &mel->scaled, err));
    tp_mel_compute(mel->work, samples, (int64_t)n_samples, log_mel, energy);
    return TP_OK;
}

static tp_status fill_pyin(ttsprep_pyin *pyin, tp_pyin_spec spec, tp_error *err) {
    pyin->spec = spec;
    TP_TRY(tp_pyin_plan_create(&spec, tp_simd_best(), &pyin->plan, err));
    return tp_pyin_work_create(pyin->plan, &pyin->work, err);
}

ttsprep_status ttsprep_pyin_create(int rate_hz, int frame_samples, int hop_samples, double fmin_hz, double fmax_hz,
                                   ttsprep_pyin **pyin, ttsprep_error *err) {
    tp_call call;
    *pyin = NULL;
    TP_TRY(tp_call_enter(&call, err));
    tp_pyin_spec spec = {{rate_hz, frame_samples, frame_samples, hop_samples}, fmin_hz, fmax_hz};
    ttsprep_pyin *made = calloc(1, sizeof *made);
    tp_status status = made ? fill_pyin(made, spec, err) : tp_fail_memory(err);
    if (status == TP_OK)
        *pyin = made;
    else
        ttsprep_pyin_destroy(made);
    return tp_call_leave(&call, status);
}

void ttsprep_pyin_destroy(ttsprep_pyin *pyin) {
    if (!pyin) return;
    tp_pyin_work_destroy(pyin->work);
    tp_pyin_plan_destroy(pyin->plan);
    free(pyin);
}

size_t ttsprep_pyin_frames(const ttsprep_pyin *pyin, size_t n_samples) {
    return (size_t)tp_pyin_unpadded_frames(&pyin->spec.grid, (int64_t)n_samples);
}

ttsprep_status ttsprep_pyin_states(ttsprep_pyin *pyin, const float *samples, size_t n_samples, int32_t *states,
                                   float *p_voiced, ttsprep_error *err) {
    TP_TRY(check_samples(samples, n_samples, err));
    return tp_pyin_unpadded_states(pyin->work, samples, (int64_t)n_samples, states, p_voiced, err);
}

static tp_status fill_speech_pitch(ttsprep_speech_pitch *pitch, tp_speech_spec spec, tp_error *err) {
    pitch->spec = spec;
    TP_TRY(tp_speech_plan_create(&spec, tp_simd_best(), &pitch->plan, err));
    return tp_speech_work_create(pitch->plan, &pitch->work, err);
}

ttsprep_status ttsprep_speech_pitch_create(int rate_hz, int frame_samples, int hop_samples, double fmin_hz,
                                           double fmax_hz, ttsprep_speech_pitch **pitch, ttsprep_error *err) {
    tp_call call;
    *pitch = NULL;
    TP_TRY(tp_call_enter(&call, err));
    /* Every even n_fft gives the same frames. */
    tp_speech_spec spec = {{rate_hz, 2, 2, hop_samples}, frame_samples, fmin_hz, fmax_hz};
    ttsprep_speech_pitch *made = calloc(1, sizeof *made);
    tp_status status = made ? fill_speech_pitch(made, spec, err) : tp_fail_memory(err);
    if (status == TP_OK)
        *pitch = made;
    else
        ttsprep_speech_pitch_destroy(made);
    return tp_call_leave(&call, status);
}

void ttsprep_speech_pitch_destroy(ttsprep_speech_pitch *pitch) {
    if (!pitch) return;
    tp_speech_work_destroy(pitch->work);
    tp_speech_plan_destroy(pitch->plan);
    free(pitch);
}

size_t ttsprep_speech_pitch_frames(const ttsprep_speech_pitch *pitch, size_t n_samples) {
    return (size_t)tp_grid_frames(&pitch->spec.grid, (int64_t)n_samples);
}

ttsprep_status ttsprep_speech_pitch_range(ttsprep_speech_pitch *pitch, const float *const *clips,
                                          const size_t *clip_samples, size_t n_clips, double *fmin_hz, double *fmax_hz,
                                          ttsprep_error *err) {
    tp_speech_histogram histogram = {0};
    for (size_t i = 0; i < n_clips; i++) {
        TP_TRY(check_samples(clips[i], clip_samples[i], err));
        if (tp_speech_needs_survey(&pitch->spec))
            TP_TRY(tp_speech_survey(pitch->work, clips[i], (int64_t)clip_samples[i], &histogram, err));
    }
    tp_speech_range range = tp_speech_find_range(&pitch->spec, &histogram);
    *fmin_hz = range.fmin_hz;
    *fmax_hz = range.fmax_hz;
    return TP_OK;
}

ttsprep_status ttsprep_speech_pitch_compute(ttsprep_speech_pitch *pitch, const float *samples, size_t n_samples,
                                            float *f0_hz, float *p_voiced, ttsprep_error *err) {
    tp_speech_range range;
    TP_TRY(ttsprep_speech_pitch_range(pitch, &samples, &n_samples, 1, &range.fmin_hz, &range.fmax_hz, err));
    return tp_speech_compute(pitch->work, range, samples, (int64_t)n_samples, f0_hz, NULL, p_voiced, err);
}

ttsprep_status ttsprep_prior(size_t n_frames, size_t n_tokens, bool interpolated, float *prior, ttsprep_error *err) {
    if (n_frames < 1 || n_frames > MAX_PRIOR_SIDE || n_tokens < 1 || n_tokens > MAX_PRIOR_SIDE)
        return tp_fail(err, TP_ERR_USAGE, "bad_shape",
                       "there is no prior of %zu frames and %zu tokens; give 1 to %d of each", n_frames, n_tokens,
                       MAX_PRIOR_SIDE);
    tp_prior_work work = {0};
    tp_status status = tp_prior_compute(&work, interpolated ? TP_PRIOR_INTERPOLATED : TP_PRIOR_EXACT, (int64_t)n_frames,
                                        (int64_t)n_tokens, prior, err);
    tp_prior_work_free(&work);
    return status;
}
