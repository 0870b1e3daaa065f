#include "dsp/loudness.h"

#include "dsp/pcm.h"

#include <ebur128.h>
#include <math.h>

#define BLOCK_S 0.4
#define MAX_PEAK_DB (-0.1)

/* A clip shorter than one block is measured as if it were repeated. */
static tp_status measure(const float *samples, int64_t n, int rate_hz, double *loudness_lufs, tp_error *err) {
    ebur128_state *meter = ebur128_init(1, (unsigned long)rate_hz, EBUR128_MODE_I);
    if (!meter) return tp_fail_memory(err);
    int error = 0;
    for (int64_t n_added = 0; !error && (double)n_added <= BLOCK_S * rate_hz + 4; n_added += n)
        error = ebur128_add_frames_float(meter, samples, (size_t)n);
    if (!error) error = ebur128_loudness_global(meter, loudness_lufs);
    ebur128_destroy(&meter);
    return error ? tp_fail_memory(err) : TP_OK;
}

/* It is measured at full scale, since the meter takes anything under -70 LUFS for silence. */
tp_status tp_set_loudness(float *samples, int64_t n, int rate_hz, double target_lufs, tp_loudness_change *change,
                          tp_error *err) {
    float peak = 0;
    for (int64_t i = 0; i < n; i++) peak = fabsf(samples[i]) > peak ? fabsf(samples[i]) : peak;
    *change = (tp_loudness_change){0};
    if (peak == 0) return TP_OK;
    double full_scale_lufs;
    tp_scale_peak(samples, n, 1);
    TP_TRY(measure(samples, n, rate_hz, &full_scale_lufs, err));
    double old_peak_db = 20 * log10((double)peak);
    double wanted_peak_db = isfinite(full_scale_lufs) ? target_lufs - full_scale_lufs : old_peak_db;
    double peak_db = fmin(wanted_peak_db, MAX_PEAK_DB);
    tp_scale_peak(samples, n, (float)pow(10, peak_db / 20));
    *change = (tp_loudness_change){(float)(peak_db - old_peak_db), (float)(wanted_peak_db - peak_db)};
    return TP_OK;
}
