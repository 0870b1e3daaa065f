#include "aligner/gaussians.h"

#include "dsp/kernels/vector.h"

enum { VECTORS = TP_BLOCK_FRAMES / LANES, GROUP = VECTORS == 1 ? 4 : 1 /* as the registers allow */ };

/* ln(e^a + e^b), with a parabola for ln(1 + e^-|a - b|). */
INLINE vfloat log_add(vfloat a, vfloat b) {
    const float reach = 3.6F;
    vfloat nearness = 1 - absolute(a - b) * (1 / reach);
    return choose(a > b, a, b) + choose(nearness > 0, nearness * nearness * (float)M_LN2, splat(0));
}

/* Adds `count` Gaussians, a constant of at most GROUP. They share each load of the frames. */
INLINE void add_gaussians(const tp_gaussian *g, int count, const tp_frame_block *block, vfloat total[VECTORS]) {
    vfloat sums[GROUP][3][VECTORS] = {0}; /* three chains, to hide the latency of each addition */
    NOT_UNROLLED for (int d = 0; d < TP_N_FEATURES; d += 3) {
        UNROLLED for (int i = 0; i < 3; i++) {
            UNROLLED for (int v = 0; v < VECTORS; v++) {
                vfloat row = load(&block->rows[d + i][v * LANES]);
                UNROLLED for (int k = 0; k < count; k++) {
                    vfloat distance = row * g[k].scale[d + i] - g[k].shift[d + i];
                    sums[k][i][v] += distance * distance;
                }
            }
        }
    }
    UNROLLED for (int k = 0; k < count; k++) {
        UNROLLED for (int v = 0; v < VECTORS; v++) total[v] =
            log_add(total[v], g[k].constant - (sums[k][0][v] + sums[k][1][v] + sums[k][2][v]));
    }
}

void AT_LEVEL(tp_score_mixture)(const tp_gaussian *gaussians, size_t count, const tp_frame_block *block, float *out) {
    vfloat total[VECTORS];
    UNROLLED for (int v = 0; v < VECTORS; v++) total[v] = splat(-1e30F);
    size_t done = 0;
    for (; done + GROUP <= count; done += GROUP) add_gaussians(gaussians + done, GROUP, block, total);
    for (; done < count; done++) add_gaussians(gaussians + done, 1, block, total);
    memcpy(out, total, sizeof total);
}
