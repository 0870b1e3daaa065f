/* pYIN on the GPU. yin.cu weighs each frame's troughs, as src/dsp/pyin_candidates.c does, and viterbi.cu picks the
 * path, as src/dsp/pyin_viterbi.c does. Those files explain the method. */
#ifndef TP_CUDA_PYIN_H
#define TP_CUDA_PYIN_H

#include "feature_jobs.h"
#include "fft_plan.h"

struct alignas(8) candidate {
    int bin;
    tp_score score; /* its evidence, which the way forward replaces with its best path */
};

/* GPU memory that the stages hand on, by the batch's frame. Scores are not yet relative to the frame's best. */
struct pyin_lattice {
    int *counts;           /* [frames] */
    candidate *candidates; /* [frames, max_candidates] */
    tp_score *rows;        /* [frames, width]: the score with which a bin's better state sets out for an unvoiced one */
    tp_score *bests;       /* [frames] */
};

struct yin_shape {
    fft_shape fft;
    int win_samples, hop_samples, first_start, min_lag, max_lag, n_bins;
    int max_troughs, max_candidates;
    float max_height;
    size_t lag_bins_at, mass_below_at, first_share_at, decays_at;
    size_t buffer_bytes, shared_bytes;
};

struct viterbi_shape {
    int n_bins, reach, max_candidates;
    int width, margin; /* n_bins and reach, rounded up to multiples of 4 */
    tp_score to_switch, jump;
    size_t moves_at; /* by distance from -margin - 4 to margin + 3; hopeless beyond reach */
    size_t leave_at; /* [width] */
    size_t bin_hz_at;
    size_t shared_bytes;
};

yin_shape tp_plan_yin(const tp_cuda_pyin &pyin, table_writer &tables);
viterbi_shape tp_plan_viterbi(const tp_cuda_pyin &pyin, int max_candidates, table_writer &tables);

/* Let the kernels have up to this much shared memory. */
cudaError_t tp_allow_yin(size_t shared_bytes);
cudaError_t tp_allow_viterbi(size_t shared_bytes);

/* Fills the counts and candidates, and p_voiced. */
cudaError_t tp_launch_yin(const yin_shape &yin, const pyin_lattice &lattice, const feature_launch &on);
/* Then fills the pitch and the voiced mask. */
cudaError_t tp_launch_viterbi(const viterbi_shape &viterbi, const pyin_lattice &lattice, const feature_launch &on);

#endif
