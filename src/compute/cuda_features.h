/* What the library tells the CUDA module about features. The tables are those of src/dsp, which defines the answers;
 * the module copies them while it makes a plan. */
#ifndef TP_COMPUTE_CUDA_FEATURES_H
#define TP_COMPUTE_CUDA_FEATURES_H

#include "compute/invariant.h"
#include "dsp/pyin_model.h"

enum { TP_CUDA_MAX_JOBS = 32 };

typedef struct {
    int first_bin, n_bins, first_weight;
    float scale;
} tp_cuda_mel_filter;

/* magnitude(k) = sqrt(|X(k)|^2 + power_epsilon)
 * log_mel(m)   = ln max(floor, offset + scale(m) sum_k weight(m, k) magnitude(k)) */
typedef struct {
    int n_fft, hop_samples, n_mels, n_weights;
    int first_start; /* the sample at which frame 0 starts, from tp_grid_first_start */
    float power_epsilon, offset, floor;
    bool energy_is_mel_norm;           /* otherwise it is the norm of the magnitudes */
    const float *window;               /* [n_fft] */
    const tp_cuda_mel_filter *filters; /* [n_mels] */
    const float *weights;              /* [n_weights] */
} tp_cuda_mel;

/* As in tp_yin_plan and tp_viterbi_plan. */
typedef struct {
    int win_samples, hop_samples, first_start;
    int n_fft; /* even, and at least win_samples + max_lag */
    int min_lag, max_lag, n_levels, n_bins, reach;
    tp_score to_switch, jump;
    const double *lag_bins, *mass_below, *first_share;
    const tp_score *moves, *leave;
    const float *bin_hz;
} tp_cuda_pyin;

/* One utterance. The pointers, here and in the item, must stay good until its batch is finished. */
typedef struct {
    tp_check_item item;
    float *outputs[TP_N_TRACKS]; /* for each track to make, where its values go; otherwise NULL */
    int64_t n_frames;            /* of every track to make */
    int64_t n_samples;           /* 0 when there is no mel or pitch to make */
    bool is_pcm16; /* out, once added: the batch holds the samples as 16-bit integers, which loses nothing */
    /* Both 0 for the exact prior; otherwise as tp_prior_bank_size gives them. */
    int64_t bank_frames, bank_tokens;
    tp_check_result *result;
} tp_cuda_job;

/* Where a job's tracks and samples lie in its batch's pinned memory, until that batch is used again. */
typedef struct {
    float *tracks[TP_N_TRACKS];
    const int16_t *pcm; /* if is_pcm16 */
} tp_cuda_loan;

typedef struct tp_cuda_gpu tp_cuda_gpu;     /* threads share it; it must outlive all that is made on it */
typedef struct tp_cuda_plan tp_cuda_plan;   /* threads share it */
typedef struct tp_cuda_batch tp_cuda_batch; /* one thread's; its plan must outlive it */

typedef struct {
    /* Either stage may be NULL. `tracks` gets the bits of those that the plan can make: a stage whose frames do not fit
     * in this GPU's shared memory is left out. Creation leaves NULL on failure, and destruction accepts NULL. */
    tp_status (*plan_create)(const tp_cuda_gpu *gpu, const tp_cuda_mel *mel, const tp_cuda_pyin *pyin,
                             tp_cuda_plan **plan, unsigned *tracks, tp_error *err);
    void (*plan_destroy)(tp_cuda_plan *plan);

    /* As their namesakes in compute/backend.h. Adding copies the job and its samples. */
    tp_status (*batch_create)(tp_cuda_plan *plan, tp_cuda_batch **batch, tp_error *err);
    void (*batch_destroy)(tp_cuda_batch *batch);
    tp_status (*batch_add)(tp_cuda_batch *batch, tp_cuda_job *job, const float *samples, tp_error *err);
    bool (*batch_is_full)(const tp_cuda_batch *batch);
    tp_status (*batch_start)(tp_cuda_batch *batch, tp_error *err);
    /* `loans` is NULL, or has a zeroed one for each job. A track that is lent there is not copied to its output. */
    tp_status (*batch_finish)(tp_cuda_batch *batch, tp_cuda_loan *loans, tp_error *err);
} tp_cuda_features;

#endif
