#include "aligner/long/levels.h"

#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Ratios of power. */
#define OVER_NOISE 3.0F
#define AUDIBLE_SHARE 1e-3F /* of the speech's mean in the same band */
#define LOUD_SHARE 0.02F    /* of the vowels' */
#define LOUD_OVER_AUDIBLE 4.0F

/* Adds to each frame the band's share of how audible it is. `totals` are over all the bands. */
static void add_band(const float *powers, const float *totals, size_t n, float noise_total, float *audible) {
    double noise = 0, n_noise = 0, all = 0;
    for (size_t t = 0; t < n; t++) {
        noise += totals[t] <= noise_total ? powers[t] : 0;
        n_noise += totals[t] <= noise_total;
        all += powers[t];
    }
    float least = fmaxf(OVER_NOISE * (float)(noise / n_noise), AUDIBLE_SHARE * (float)(all / (double)n));
    for (size_t t = 0; t < n; t++) audible[t] += powers[t] / (TP_N_BANDS * least);
}

tp_status tp_levels_measure(tp_floats *log_mel, tp_floats *scratch, tp_buf *levels, tp_error *err) {
    size_t n = log_mel->count / TP_N_BANDS;
    TP_TRY(tp_floats_resize(scratch, 3 * n, err));
    float *totals = memset(scratch->data, 0, 3 * n * sizeof *totals), *sorted = totals + n, *audible = sorted + n;
    for (size_t band = 0; band < TP_N_BANDS; band++)
        for (size_t t = 0; t < n; t++) {
            float *value = &log_mel->data[band * n + t];
            totals[t] += *value = isfinite(*value) ? expf(2 * fminf(*value, 20)) : 1e-10F;
        }
    qsort(memcpy(sorted, totals, n * sizeof *sorted), n, sizeof *sorted, tp_compare_floats);
    for (size_t band = 0; band < TP_N_BANDS; band++)
        add_band(log_mel->data + band * n, totals, n, sorted[n / 10], audible);
    tp_buf_clear(levels);
    for (size_t t = 0; t < n; t++) {
        bool is_loud = totals[t] > LOUD_SHARE * sorted[n * 9 / 10] && audible[t] > LOUD_OVER_AUDIBLE;
        tp_buf_putc(levels, (char)(is_loud ? TP_LEVEL_LOUD : audible[t] > 1 ? TP_LEVEL_FAINT : TP_LEVEL_SILENT));
    }
    return tp_buf_status(levels, err);
}
