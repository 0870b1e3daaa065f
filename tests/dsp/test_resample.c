#include "dsp/npy_vector.h"
#include "dsp/resample.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* What the libraries document: libsoxr HQ has 20 bits and a ripple of 0.01 dB up to 91% of the band; libsamplerate
 * has 97 dB and is 3 dB down at 97, 90 and 80%. flat_share stays clear of those corners. */
static const struct {
    tp_resampler_kind kind;
    const char *name;
    double flat_share, max_error_db, max_alias_db;
} methods[] = {
    {TP_RESAMPLER_SOXR_HQ, "soxr_hq", 0.90, -58.7, -120},
    {TP_RESAMPLER_SOXR_FFT, "soxr_fft", 0.90, -58.7, -120},
    {TP_RESAMPLER_SINC_BEST, "sinc_best", 0.90, -97, -97},
    {TP_RESAMPLER_SINC_MEDIUM, "sinc_medium", 0.75, -97, -97},
    {TP_RESAMPLER_SINC_FASTEST, "sinc_fastest", 0.55, -90, -97},
};

static const struct {
    int from_hz, to_hz;
} conversions[] = {{48000, 22050}, {96000, 22050}, {44100, 22050}, {22050, 16000}, {16000, 22050}, {8000, 48000}};

enum { N = 12000, IN_BLOCKS = 1, N_SOXR_METHODS = 2 };

static tp_floats resample(size_t method, const float *in, int64_t n, int from_hz, int to_hz) {
    tp_error err;
    tp_resampler *resampler;
    tp_floats out = {0};
    assert_ok(tp_resampler_create(methods[method].kind, &resampler, &err));
    assert_ok(tp_resample(resampler, in, n, from_hz, to_hz, &out, &err));
    tp_resampler_destroy(resampler);
    return out;
}

/* RMS of (resampled tone - gain * the same tone sampled at the new rate), away from the ends, relative to the tone. */
static double tone_error_db(size_t method, int from_hz, int to_hz, double tone_hz, double gain) {
    static float in[N];
    for (int i = 0; i < N; i++) in[i] = (float)sin(2 * M_PI * tone_hz * i / from_hz);
    tp_floats out = resample(method, in, N, from_hz, to_hz);
    size_t margin = out.count / 4;
    double sum = 0;
    for (size_t i = margin; i < out.count - margin; i++)
        sum += pow(out.data[i] - gain * sin(2 * M_PI * tone_hz * (double)i / to_hz), 2);
    double error_db = 10 * log10(2 * sum / (double)(out.count - 2 * margin));
    tp_floats_free(&out);
    return error_db;
}

/* The error includes any delay and, going up, any image. */
static void tones_in_the_pass_band_survive(void **state) {
    (void)state;
    for (size_t m = 0; m < TP_COUNT(methods); m++) {
        double worst_db = -INFINITY;
        for (size_t c = 0; c < TP_COUNT(conversions); c++) {
            int from_hz = conversions[c].from_hz, to_hz = conversions[c].to_hz;
            for (int step = 1; step <= 4; step++) {
                double tone_hz = fmin(from_hz, to_hz) / 2 * methods[m].flat_share * step / 4;
                double error_db = tone_error_db(m, from_hz, to_hz, tone_hz, 1);
                check(error_db <= methods[m].max_error_db, "%s, %d to %d Hz, tone %.0f Hz: %.1f dB", methods[m].name,
                      from_hz, to_hz, tone_hz, error_db);
                worst_db = fmax(worst_db, error_db);
            }
        }
        print_message("%s: pass-band error at most %.1f dB\n", methods[m].name, worst_db);
    }
}

static void tones_above_the_new_nyquist_vanish(void **state) {
    (void)state;
    static const double shares[] = {1.02, 1.1, 1.35, 1.9, 4.1};
    for (size_t m = 0; m < TP_COUNT(methods); m++) {
        double worst_db = -INFINITY;
        for (size_t c = 0; c < TP_COUNT(conversions); c++) {
            int from_hz = conversions[c].from_hz, to_hz = conversions[c].to_hz;
            for (size_t s = 0; s < TP_COUNT(shares) && shares[s] * to_hz < from_hz; s++) {
                double alias_db = tone_error_db(m, from_hz, to_hz, shares[s] * to_hz / 2, 0);
                check(alias_db <= methods[m].max_alias_db, "%s, %d to %d Hz, %.2f of Nyquist: %.1f dB", methods[m].name,
                      from_hz, to_hz, shares[s], alias_db);
                worst_db = fmax(worst_db, alias_db);
            }
        }
        print_message("%s: aliasing at most %.1f dB\n", methods[m].name, worst_db);
    }
}

static void an_impulse_is_not_delayed(void **state) {
    (void)state;
    enum { AT = 5003 };
    static const float in[N] = {[AT] = 1};
    for (size_t m = 0; m < TP_COUNT(methods); m++) {
        for (size_t c = 0; c < TP_COUNT(conversions); c++) {
            tp_floats out = resample(m, in, N, conversions[c].from_hz, conversions[c].to_hz);
            double energy = 0, moment = 0;
            for (size_t i = 0; i < out.count; i++) {
                energy += (double)out.data[i] * out.data[i];
                moment += (double)out.data[i] * out.data[i] * (double)i;
            }
            double delay = moment / energy - (double)AT * conversions[c].to_hz / conversions[c].from_hz;
            check(fabs(delay) <= 1e-3, "%s, from %d Hz: %g samples", methods[m].name, conversions[c].from_hz, delay);
            tp_floats_free(&out);
        }
    }
}

static void lengths_follow_librosa(void **state) {
    (void)state;
    assert_int_equal(tp_resampled_length(147, 44100, 48000), 161); /* exactly 160, but the ratio rounds up */
    assert_int_equal(tp_resampled_length(180000, 48000, 22050), 82688);
    static const int lengths[] = {0, 1, 2, 147, 220, 8191, 8192, 8193};
    static float in[N];
    for (int i = 0; i < N; i++) in[i] = 1;
    for (size_t m = 0; m < TP_COUNT(methods); m++) {
        for (size_t c = 0; c < TP_COUNT(conversions); c++) {
            for (size_t i = 0; i < TP_COUNT(lengths); i++) {
                int from_hz = conversions[c].from_hz, to_hz = conversions[c].to_hz;
                tp_floats out = resample(m, in, lengths[i], from_hz, to_hz);
                assert_int_equal(out.count, tp_resampled_length(lengths[i], from_hz, to_hz));
                /* The filter was drained: the signal is still there just before its last sample. */
                int64_t near_end = (int64_t)(lengths[i] - 1) * to_hz / from_hz - 1;
                if (lengths[i] > 2) check(out.data[near_end] > 0.8f, "%s lost the end", methods[m].name);
                tp_floats_free(&out);
            }
        }
    }
}

/* Builds of libsoxr for other processors round differently, so this allows a few ulps of the peak. */
static void soxr_matches_librosa(void **state) {
    (void)state;
    static const int rates_hz[] = {48000, 96000, 44100, 16000};
    tp_floats in = load_npy_vector("conditioning/swell");
    for (size_t trial = 0; trial < N_SOXR_METHODS * TP_COUNT(rates_hz); trial++) {
        size_t r = trial / N_SOXR_METHODS;
        tp_floats expected = load_npy_vector(test_format("conditioning/swell_%d_to_22050", rates_hz[r]));
        tp_floats out = resample(trial % N_SOXR_METHODS, in.data, (int64_t)in.count, rates_hz[r], 22050);
        assert_int_equal(out.count, expected.count);
        for (size_t i = 0; i < out.count; i++)
            check(fabsf(out.data[i] - expected.data[i]) <= 5e-7f, "from %d Hz, sample %zu", rates_hz[r], i);
        tp_floats_free(&out);
        tp_floats_free(&expected);
    }
    tp_floats_free(&in);
}

/* Over more ratios than a resampler keeps filters for, and lengths that end anywhere in a block and in a batch. */
static void blocks_match_libsoxr_and_are_the_same_at_every_level(void **state) {
    (void)state;
    enum { LONGEST = 140001 };
    static const int rates_hz[][2] = {{48000, 22050}, {96000, 22050}, {44100, 22050}, {16000, 22050},
                                      {44100, 16000}, {48000, 16000}, {48000, 22050}};
    static const int lengths[] = {LONGEST, 5120, 7681, 61440, 61443};
    static float in[LONGEST];
    uint64_t seed = 1;
    for (int i = 0; i < LONGEST; i++) in[i] = (float)(test_random(&seed) % 32768) / 65536 - 0.25F;
    tp_error err;
    tp_resampler *reused;
    tp_floats out = {0};
    assert_ok(tp_resampler_create(TP_RESAMPLER_SOXR_FFT, &reused, &err));
    for (size_t i = 0; i < TP_COUNT(rates_hz) * TP_COUNT(lengths); i++) {
        int from_hz = rates_hz[i / TP_COUNT(lengths)][0], to_hz = rates_hz[i / TP_COUNT(lengths)][1];
        int n = lengths[i % TP_COUNT(lengths)];
        assert_ok(tp_resample(reused, in, n, from_hz, to_hz, &out, &err));
        tp_floats expected = resample(0, in, n, from_hz, to_hz);
        assert_int_equal(out.count, expected.count);
        for (size_t j = 0; j < out.count; j++)
            check(fabsf(out.data[j] - expected.data[j]) <= 5e-7f, "%d from %d Hz, sample %zu", n, from_hz, j);
        assert_memory_not_equal(out.data, expected.data, out.count * sizeof(float)); /* or libsoxr did it all */
        tp_floats_free(&expected);
        setenv("TTSPREP_SIMD", i % 2 ? "portable" : "avx2", 1);
        expected = resample(IN_BLOCKS, in, n, from_hz, to_hz);
        unsetenv("TTSPREP_SIMD");
        assert_memory_equal(out.data, expected.data, out.count * sizeof(float));
        tp_floats_free(&expected);
    }
    tp_resampler_destroy(reused);
    tp_floats_free(&out);
}

typedef struct {
    tp_resampler_kind kind;
    tp_status status;
    const tp_floats *in;
    size_t first;
    tp_floats out[TP_COUNT(conversions)];
} job;

static int rate_of(size_t conversion) {
    return conversions[conversion].from_hz + 50; /* ratios that no earlier test has used */
}

static void *run_job(void *argument) {
    job *j = argument;
    tp_error err;
    tp_resampler *resampler;
    j->status = tp_resampler_create(j->kind, &resampler, &err);
    for (size_t i = 0; i < TP_COUNT(conversions) && j->status == TP_OK; i++) {
        size_t c = (j->first + i) % TP_COUNT(conversions);
        j->status = tp_resample(resampler, j->in->data, (int64_t)j->in->count, rate_of(c), conversions[c].to_hz,
                                &j->out[c], &err);
    }
    tp_resampler_destroy(resampler);
    return NULL;
}

static void earlier_clips_and_other_threads_change_nothing(void **state) {
    (void)state;
    tp_floats in = load_npy_vector("conditioning/swell");
    for (size_t m = 0; m < TP_COUNT(methods); m++) {
        job jobs[4];
        pthread_t threads[TP_COUNT(jobs)];
        for (size_t t = 0; t < TP_COUNT(jobs); t++) {
            jobs[t] = (job){.kind = methods[m].kind, .in = &in, .first = t};
            assert_int_equal(pthread_create(&threads[t], NULL, run_job, &jobs[t]), 0);
        }
        for (size_t t = 0; t < TP_COUNT(jobs); t++) pthread_join(threads[t], NULL);
        for (size_t c = 0; c < TP_COUNT(conversions); c++) {
            tp_floats fresh = resample(m, in.data, (int64_t)in.count, rate_of(c), conversions[c].to_hz);
            for (size_t t = 0; t < TP_COUNT(jobs); t++) {
                assert_int_equal(jobs[t].status, TP_OK);
                assert_memory_equal(jobs[t].out[c].data, fresh.data, fresh.count * sizeof(float));
                tp_floats_free(&jobs[t].out[c]);
            }
            tp_floats_free(&fresh);
        }
    }
    tp_floats_free(&in);
}

static void equal_and_extreme_rates(void **state) {
    (void)state;
    const float in[] = {0.25f, -1, 0.5f};
    for (size_t m = 0; m < TP_COUNT(methods); m++) {
        tp_error err;
        tp_resampler *resampler;
        tp_floats out = {0};
        assert_ok(tp_resampler_create(methods[m].kind, &resampler, &err));
        assert_ok(tp_resample(resampler, in, 3, 22050, 22050, &out, &err));
        assert_memory_equal(out.data, in, sizeof in);
        int factor = m < N_SOXR_METHODS ? 4096 : 256;
        const char *fix = m < N_SOXR_METHODS ? "header" : "resampler=soxr_hq";
        assert_ok(tp_resample(resampler, in, 3, 10, 10 * factor, &out, &err));
        assert_ok(tp_resample(resampler, in, 3, 10 * factor, 10, &out, &err));
        assert_fails(tp_resample(resampler, in, 3, 10, 10 * factor + 1, &out, &err), TP_ERR_DATA, "resample_ratio",
                     fix);
        assert_fails(tp_resample(resampler, in, 3, 10 * factor + 1, 10, &out, &err), TP_ERR_DATA, "resample_ratio",
                     fix);
        tp_resampler_destroy(resampler);
        tp_floats_free(&out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(earlier_clips_and_other_threads_change_nothing),
        cmocka_unit_test(tones_in_the_pass_band_survive),
        cmocka_unit_test(tones_above_the_new_nyquist_vanish),
        cmocka_unit_test(an_impulse_is_not_delayed),
        cmocka_unit_test(lengths_follow_librosa),
        cmocka_unit_test(soxr_matches_librosa),
        cmocka_unit_test(blocks_match_libsoxr_and_are_the_same_at_every_level),
        cmocka_unit_test(equal_and_extreme_rates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
