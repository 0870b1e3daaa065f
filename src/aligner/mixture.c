#include "aligner/mixture.h"

#include "aligner/model.h"

#include <math.h>

#define LEAST_VARIANCE 1e-6F
#define VARIANCE_FLOOR 0.01F /* of the variance of all the audio */
#define MEAN_FRAMES 0.1F
#define NEGLIGIBLE_LOG (-5.0F)
#define SPLIT_SHIFT 0.15F /* a fifth of a standard deviation */

enum { MAX_FRAMES_PER_GAUSSIAN = 500, MIN_SAMPLE = 4000 };

void tp_spread_measure(tp_frame_list frames, tp_spread *spread) {
    double sum[TP_N_FEATURES] = {0}, squares[TP_N_FEATURES] = {0}, count = (double)frames.count;
    for (size_t i = 0; i < frames.count; i++)
        for (int d = 0; d < TP_N_FEATURES; d++) {
            sum[d] += frames.frames[i][d];
            squares[d] += (double)frames.frames[i][d] * frames.frames[i][d];
        }
    for (int d = 0; d < TP_N_FEATURES; d++) {
        spread->mean[d] = (float)(sum[d] / count);
        spread->variance[d] = fmaxf((float)((squares[d] - sum[d] * sum[d] / count) / count), LEAST_VARIANCE);
    }
}

void tp_gaussian_set(tp_gaussian *g, const float *mean, const float *variance, float weight) {
    double product = g->weight = weight;
    for (int d = 0; d < TP_N_FEATURES; d++) {
        g->scale[d] = 1 / sqrtf(2 * fmaxf(variance[d], VARIANCE_FLOOR * LEAST_VARIANCE));
        g->shift[d] = mean[d] * g->scale[d];
        product *= g->scale[d];
    }
    g->constant = (float)log(product);
}

static void set_gaussian(tp_gaussian *g, const tp_moments *m, const tp_spread *spread, float total) {
    float count = m->sum[TP_N_FEATURES], mean[TP_N_FEATURES], variance[TP_N_FEATURES];
    for (int d = 0; d < TP_N_FEATURES; d++) {
        mean[d] = (m->sum[d] + MEAN_FRAMES * spread->mean[d]) / (count + MEAN_FRAMES);
        float scatter = m->squares[d] - 2 * mean[d] * m->sum[d] + count * mean[d] * mean[d];
        variance[d] = (scatter + spread->variance_frames * spread->variance[d]) / (count + spread->variance_frames);
        variance[d] = fmaxf(variance[d], VARIANCE_FLOOR * spread->variance[d]);
    }
    tp_gaussian_set(g, mean, variance, (count + 1) / (total + 1));
}

/* Adds the frame to each Gaussian by its share of the likelihood. */
static void share_frame(const float *frame, float (*scores)[TP_BLOCK_FRAMES], int lane, size_t count,
                        tp_moments *moments) {
    float best = scores[0][lane], shares[TP_MAX_MIXTURE], total = 0;
    for (size_t i = 1; i < count; i++) best = scores[i][lane] > best ? scores[i][lane] : best;
    for (size_t i = 0; i < count; i++)
        total += shares[i] = scores[i][lane] - best > NEGLIGIBLE_LOG ? expf(scores[i][lane] - best) : 0;
    for (size_t i = 0; i < count; i++)
        if (shares[i] > 0) tp_moments_add(&moments[i], frame, shares[i] / total);
}

static void refit(tp_mixture_kernel *kernel, const tp_spread *spread, tp_frame_list frames, tp_gaussian *gaussians,
                  size_t count) {
    size_t n_used = MIN_SAMPLE + count * MAX_FRAMES_PER_GAUSSIAN;
    if (n_used > frames.count) n_used = frames.count;
    tp_moments moments[TP_MAX_MIXTURE];
    for (size_t i = 0; i < count; i++) moments[i] = (tp_moments){0};
    tp_frame_block block = {0};
    float scores[TP_MAX_MIXTURE][TP_BLOCK_FRAMES] = {0};
    for (size_t first = 0; first < n_used; first += TP_BLOCK_FRAMES) {
        const float *batch[TP_BLOCK_FRAMES];
        int n_lanes = n_used - first < TP_BLOCK_FRAMES ? (int)(n_used - first) : TP_BLOCK_FRAMES;
        for (int lane = 0; lane < n_lanes; lane++) batch[lane] = frames.frames[(first + lane) * frames.count / n_used];
        for (int lane = 0; lane < n_lanes && count > 1; lane++) tp_block_set(&block, lane, batch[lane]);
        for (size_t i = 0; i < count && count > 1; i++) kernel(&gaussians[i], 1, &block, scores[i]);
        for (int lane = 0; lane < n_lanes; lane++) {
            size_t ahead = first + lane + TP_FRAMES_AHEAD;
            if (ahead < n_used) tp_frame_fetch(frames.frames[ahead * frames.count / n_used]);
            share_frame(batch[lane], scores, lane, count, moments);
        }
    }
    for (size_t i = 0; i < count; i++) set_gaussian(&gaussians[i], &moments[i], spread, (float)n_used);
}

static void split_heaviest(tp_gaussian *gaussians, size_t count) {
    tp_gaussian *heaviest = gaussians;
    for (size_t i = 1; i < count; i++)
        if (gaussians[i].weight > heaviest->weight) heaviest = &gaussians[i];
    heaviest->weight /= 2;
    heaviest->constant -= (float)M_LN2;
    gaussians[count] = *heaviest;
    uint64_t signs = count * UINT64_C(0x9E3779B97F4A7C15); /* another direction for each split */
    for (int d = 0; d < TP_N_FEATURES; d++) {
        float step = signs >> (63 - d) & 1 ? SPLIT_SHIFT : -SPLIT_SHIFT;
        heaviest->shift[d] += step;
        gaussians[count].shift[d] -= step;
    }
}

void tp_mixture_fit(tp_mixture_kernel *kernel, const tp_spread *spread, tp_frame_list frames, tp_gaussian *gaussians,
                    size_t n_had, size_t n_wanted) {
    size_t count = n_had > 0 ? n_had : 1;
    refit(kernel, spread, frames, gaussians, count);
    while (count < n_wanted) {
        for (size_t doubled = 2 * count; count < doubled && count < n_wanted; count++) split_heaviest(gaussians, count);
        for (int i = 0; i < 2; i++) refit(kernel, spread, frames, gaussians, count);
    }
}
