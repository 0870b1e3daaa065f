#include "audio/channels.h"

#include "audio/decoder.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define LEAST_POWER 1e-12 /* that of digital silence, -120 dB */
#define EQUAL_POWERS 1.1  /* of two such channels the first is taken, so that noise does not decide */
#define WHOLE_LOSS 30.0   /* more than microphones that stand apart lose, even on one vowel */
#define MAX_CANCELLED_SHARE 0.1
enum { LANES = 8 }; /* sums are kept apart, so that they can be vectors */

void tp_channels_mix(const float *restrict values, int64_t n, int n_channels, int channel, float *restrict mono) {
    if (channel != TP_ALL_CHANNELS) {
        for (int64_t i = 0; i < n; i++) mono[i] = values[i * n_channels + channel];
    } else if (n_channels == 2) {
        for (int64_t i = 0; i < n; i++) mono[i] = (values[2 * i] + values[2 * i + 1]) * 0.5f;
    } else {
        for (int64_t i = 0; i < n; i++) {
            float sum = 0;
            for (int c = 0; c < n_channels; c++) sum += values[i * n_channels + c];
            mono[i] = sum / (float)n_channels;
        }
    }
}

/* The sum of a[i] b[i], or with `b` NULL of a[i]. */
static inline double sum_products(const float *a, const float *b, int64_t n) {
    double lanes[LANES] = {0}, sum = 0;
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        for (int lane = 0; lane < LANES; lane++) lanes[lane] += (double)a[i + lane] * (b ? b[i + lane] : 1);
    for (; i < n; i++) sum += (double)a[i] * (b ? b[i] : 1);
    for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
    return sum;
}

static double covariance(const tp_channel_moments *m, int a, int b) {
    double n = (double)m->n_samples, product = m->products[a < b ? a * m->n_channels + b : b * m->n_channels + a];
    return product / n - m->totals[a] / n * (m->totals[b] / n);
}

/* The power of the channels' sum, with those inverted that are opposed to `reference`, if that is a channel. */
static double summed_power(const tp_channel_moments *m, int reference) {
    double power = 0;
    for (int a = 0; a < m->n_channels; a++)
        for (int b = 0; b < m->n_channels; b++) {
            bool is_inverted =
                reference != TP_ALL_CHANNELS && (covariance(m, reference, a) < 0) != (covariance(m, reference, b) < 0);
            power += is_inverted ? -covariance(m, a, b) : covariance(m, a, b);
        }
    return fmax(power, LEAST_POWER);
}

static tp_opposition opposition_of(const tp_channel_moments *m) {
    int channel = TP_ALL_CHANNELS;
    double lowest = 0;
    for (int a = 0; a < m->n_channels; a++)
        for (int b = a + 1; b < m->n_channels; b++) {
            if (covariance(m, a, b) >= EQUAL_POWERS * lowest) continue;
            lowest = covariance(m, a, b);
            channel = covariance(m, b, b) > EQUAL_POWERS * covariance(m, a, a) ? b : a;
        }
    return (tp_opposition){channel, summed_power(m, channel) / summed_power(m, TP_ALL_CHANNELS)};
}

static void measure_block(tp_channel_sums *sums, const float *values, int64_t n) {
    float rows[TP_AUDIO_BLOCK_VALUES]; /* [n_channels, n] */
    tp_channel_moments *block = &sums->block;
    int32_t n_full = 0;
    for (int c = 0; c < block->n_channels; c++) {
        float *row = rows + c * n;
        tp_channels_mix(values, n, block->n_channels, c, row);
        for (int64_t i = 0; i < n; i++) row[i] = fabsf(row[i]) <= FLT_MAX ? row[i] : 0;
        for (int64_t i = 0; i < n; i++) n_full += fabsf(fabsf(row[i]) - 1) < 1e-4F;
        block->totals[c] = sum_products(row, NULL, n);
        for (int other = 0; other <= c; other++)
            block->products[other * block->n_channels + c] = sum_products(rows + other * n, row, n);
    }
    block->n_samples = n;
    sums->n_at_full_scale += n_full;
}

tp_status tp_channel_sums_add(tp_channel_sums *sums, const float *values, int64_t n, int n_channels, tp_error *err) {
    size_t n_moments = (size_t)n_channels * (size_t)(1 + n_channels);
    if (!sums->all.totals) {
        double *room = calloc(2 * n_moments, sizeof *room);
        if (!room) return tp_fail_memory(err);
        sums->all = (tp_channel_moments){n_channels, 0, room, room + n_channels};
        sums->block = (tp_channel_moments){n_channels, 0, room + n_moments, room + n_moments + n_channels};
    }
    measure_block(sums, values, n);
    for (size_t i = 0; i < n_moments; i++) sums->all.totals[i] += sums->block.totals[i]; /* and the products */
    sums->all.n_samples += n;
    tp_opposition opposition = opposition_of(&sums->block);
    double energy = summed_power(&sums->block, opposition.channel) * (double)n;
    sums->energy += energy;
    if (opposition.loss < WHOLE_LOSS) return TP_OK;
    if (sums->cancelled_energy == 0) sums->cancelled_channel = opposition.channel;
    sums->cancelled_energy += energy;
    return TP_OK;
}

void tp_channel_sums_free(tp_channel_sums *sums) {
    free(sums->all.totals);
    *sums = (tp_channel_sums){0};
}

double tp_channel_power(const tp_channel_sums *sums, int channel) {
    return covariance(&sums->all, channel, channel);
}

float tp_channels_cancelled_db(const tp_channel_sums *sums) {
    double unrelated_power = 0;
    for (int c = 0; c < sums->all.n_channels; c++) unrelated_power += tp_channel_power(sums, c);
    return (float)(10 * log10(fmax(1, unrelated_power / summed_power(&sums->all, TP_ALL_CHANNELS))));
}

tp_opposition tp_channels_opposition(const tp_channel_sums *sums) {
    tp_opposition overall = opposition_of(&sums->all);
    if (sums->cancelled_energy <= MAX_CANCELLED_SHARE * sums->energy) return overall;
    return (tp_opposition){overall.loss < WHOLE_LOSS ? sums->cancelled_channel : overall.channel, WHOLE_LOSS};
}
