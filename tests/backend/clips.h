/* Clips to send through a back end, and comparisons of what comes back. Memory comes in blocks of the exact size. */
#ifndef TP_TESTS_CLIPS_H
#define TP_TESTS_CLIPS_H

#include "compute/backend.h"
#include "dsp/features_support.h"

enum { ALL_FEATURES = (1 << TP_N_TRACKS) - 1 };

typedef struct {
    const float *samples;
    int64_t n_samples, n_tokens;
    unsigned features; /* those to make; 0 for all of the spec's */
    tp_floats tracks[TP_N_TRACKS];
    tp_job job;
} clip;

/* 80 bands up to half the rate, librosa's range of pitch, and every feature. */
tp_feature_spec spec_for(int rate_hz, int n_fft, int win_samples, int hop_samples);

/* Babble with exactly this many frames. */
clip babble_clip(const tp_feature_spec *spec, int64_t n_frames, int64_t n_tokens);

/* Gives a copy of each clip a sound job, with fresh outputs. */
clip *make_jobs(const tp_feature_spec *spec, const clip *clips, size_t count);

/* Runs the jobs as a worker does, filling each batch. */
tp_status run_jobs(const tp_backend *backend, clip *clips, size_t count, tp_error *err);

/* Both steps, on a back end of its own. */
clip *run_clips(tp_device *device, const tp_feature_spec *spec, const clip *clips, size_t count);

/* Expects the GPU's results to be within the bounds that the CPU keeps to NeMo's, with no fault found and the means
 * of its own tracks to the bit. */
void expect_parity(const char *name, const clip *gpu, const clip *cpu, size_t count);

void expect_same_bits(const clip *found, const clip *expected, size_t count);

#endif
