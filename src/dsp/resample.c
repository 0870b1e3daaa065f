#include "dsp/resample.h"

#include "dsp/block_resample.h"

#include <math.h>
#include <pthread.h>
#include <samplerate.h>
#include <soxr.h>
#include <stdlib.h>
#include <string.h>

enum {
    SOXR_CHUNK_SAMPLES = 1 << 13, /* libsoxr copies what it is given; small pieces keep that copy in the cache */
    MAX_SOXR_FACTOR = 4096,
    MAX_SINC_FACTOR = 256, /* libsamplerate's own limit */
    MAX_KNOWN_RATIOS = 64,
    N_KEPT_FILTERS = 4,
    SOXR_REACH_SAMPLES = 112, /* of its filter, at the lower rate */
};

#define MAX_SOXR_TAIL 1e-7F /* of its response beyond that, which is its rounding */

typedef struct {
    int from_hz, to_hz;
    tp_block_resampler blocks; /* stays {0} if the ratio is left to libsoxr */
} kept_filter;

struct tp_resampler {
    SRC_STATE *sinc; /* NULL for libsoxr, which designs its filters anew even when it is only cleared */
    bool works_in_blocks;
    kept_filter filters[N_KEPT_FILTERS];
    size_t n_filters_made;
};

/* libsoxr's engines without SIMD share FFT tables that are created and enlarged on demand. Only OpenMP builds lock
 * them, and even those race to create the lock. The sizes depend on the ratio alone, so the first clip at each ratio
 * runs by itself and later ones, which only read the tables, run together. */
static struct {
    pthread_rwlock_t lock;
    double known[MAX_KNOWN_RATIOS];
    size_t n_added;
} soxr_tables = {.lock = PTHREAD_RWLOCK_INITIALIZER};

int64_t tp_resampled_length(int64_t n, int from_hz, int to_hz) {
    return (int64_t)ceil((double)n * ((double)to_hz / from_hz));
}

tp_status tp_resampler_create(tp_resampler_kind kind, tp_resampler **resampler, tp_error *err) {
    static const int converters[] = {[TP_RESAMPLER_SINC_BEST] = SRC_SINC_BEST_QUALITY,
                                     [TP_RESAMPLER_SINC_MEDIUM] = SRC_SINC_MEDIUM_QUALITY,
                                     [TP_RESAMPLER_SINC_FASTEST] = SRC_SINC_FASTEST};
    *resampler = calloc(1, sizeof **resampler);
    if (!*resampler) return tp_fail_memory(err);
    (*resampler)->works_in_blocks = kind == TP_RESAMPLER_SOXR_FFT;
    if (kind == TP_RESAMPLER_SOXR_HQ || kind == TP_RESAMPLER_SOXR_FFT) return TP_OK;
    int error = 0;
    (*resampler)->sinc = src_new(converters[kind], 1, &error);
    if ((*resampler)->sinc) return TP_OK;
    free(*resampler);
    *resampler = NULL;
    return tp_fail(err, TP_ERR_SYSTEM, "resample_failed", "libsamplerate cannot start: %s; use resampler=soxr_hq",
                   src_strerror(error));
}

void tp_resampler_destroy(tp_resampler *resampler) {
    if (!resampler) return;
    if (resampler->sinc) src_delete(resampler->sinc);
    for (size_t i = 0; i < N_KEPT_FILTERS; i++) tp_block_resampler_free(&resampler->filters[i].blocks);
    free(resampler);
}

static soxr_error_t run_soxr(const float *in, size_t n, int from_hz, int to_hz, tp_floats *out, size_t *n_made) {
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
    soxr_error_t error = NULL;
    soxr_t soxr = soxr_create(from_hz, to_hz, 1, &error, NULL, &quality, &one_thread);
    for (size_t used = 0, piece = 1; !error && piece > 0; used += piece) {
        piece = n - used < SOXR_CHUNK_SAMPLES ? n - used : SOXR_CHUNK_SAMPLES;
        size_t made = 0;
        error = soxr_process(soxr, piece > 0 ? in + used : NULL, piece, NULL, out->data + *n_made, out->count - *n_made,
                             &made);
        *n_made += made;
    }
    soxr_delete(soxr);
    return error;
}

static bool is_known_ratio(double ratio) {
    for (size_t i = 0; i < MAX_KNOWN_RATIOS; i++)
        if (soxr_tables.known[i] == ratio) return true;
    return false;
}

static const char *resample_soxr(const float *in, size_t n, int from_hz, int to_hz, tp_floats *out, size_t *n_made) {
    double ratio = (double)from_hz / to_hz;
    pthread_rwlock_rdlock(&soxr_tables.lock);
    bool is_first = !is_known_ratio(ratio);
    if (is_first) {
        pthread_rwlock_unlock(&soxr_tables.lock);
        pthread_rwlock_wrlock(&soxr_tables.lock);
    }
    soxr_error_t error = run_soxr(in, n, from_hz, to_hz, out, n_made);
    if (is_first && !error && !is_known_ratio(ratio))
        soxr_tables.known[soxr_tables.n_added++ % MAX_KNOWN_RATIOS] = ratio;
    pthread_rwlock_unlock(&soxr_tables.lock);
    return error;
}

/* libsamplerate stops short of the length we want, so the clip is followed by silence rather than declared over. */
static const char *resample_sinc(SRC_STATE *sinc, const float *in, size_t n, double ratio, tp_floats *out,
                                 size_t *n_made) {
    static const float silence[1024];
    int error = src_reset(sinc);
    for (size_t used = 0; !error && *n_made < out->count;) {
        SRC_DATA data = {.data_in = used < n ? in + used : silence,
                         .input_frames = (long)(used < n ? n - used : TP_COUNT(silence)),
                         .data_out = out->data + *n_made,
                         .output_frames = (long)(out->count - *n_made),
                         .src_ratio = ratio};
        error = src_process(sinc, &data);
        if (!error && data.input_frames_used == 0 && data.output_frames_gen == 0) return "it made no progress";
        used += (size_t)data.input_frames_used;
        *n_made += (size_t)data.output_frames_gen;
    }
    return error ? src_strerror(error) : NULL;
}

static tp_status check_ratio(const tp_resampler *resampler, int from_hz, int to_hz, tp_error *err) {
    int64_t factor = resampler->sinc ? MAX_SINC_FACTOR : MAX_SOXR_FACTOR;
    if (from_hz > 0 && to_hz > 0 && from_hz <= factor * to_hz && to_hz <= factor * from_hz) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "resample_ratio",
                   "cannot resample from %d Hz to %d Hz, more than a factor of %d; check the rate in the file's "
                   "header%s",
                   from_hz, to_hz, (int)factor, resampler->sinc ? ", or use resampler=soxr_hq" : "");
}

static tp_status resample_by_library(tp_resampler *resampler, const float *in, int64_t n, int from_hz, int to_hz,
                                     tp_floats *out, tp_error *err) {
    size_t n_made = 0;
    const char *error = resampler->sinc
                            ? resample_sinc(resampler->sinc, in, (size_t)n, (double)to_hz / from_hz, out, &n_made)
                            : resample_soxr(in, (size_t)n, from_hz, to_hz, out, &n_made);
    if (error)
        return tp_fail(err, TP_ERR_SYSTEM, "resample_failed",
                       "resampling from %d Hz to %d Hz failed: %s; free some memory, or try another resampler", from_hz,
                       to_hz, error);
    /* libsoxr rounds the length to nearest; librosa makes up the last sample with a zero. */
    memset(out->data + n_made, 0, (out->count - n_made) * sizeof *out->data);
    return TP_OK;
}

static bool ends_within_margin(const float *response, tp_block_sizes sizes) {
    for (int i = 0; i < sizes.n_out; i++)
        if (abs(i - sizes.n_out / 2) > sizes.margin_out && fabsf(response[i]) > MAX_SOXR_TAIL) return false;
    return true;
}

/* Takes libsoxr's filter from its response to an impulse. */
static tp_status make_filter(tp_resampler *resampler, int from_hz, int to_hz, tp_block_resampler *blocks,
                             tp_error *err) {
    tp_block_sizes sizes;
    if (!tp_block_sizes_find(from_hz, to_hz, SOXR_REACH_SAMPLES / fmin(from_hz, to_hz), &sizes)) return TP_OK;
    float *impulse = calloc((size_t)sizes.n_in + (size_t)sizes.n_out, sizeof *impulse);
    if (!impulse) return tp_fail_memory(err);
    impulse[sizes.n_in / 2] = 1;
    tp_floats response = {.data = impulse + sizes.n_in, .count = (size_t)sizes.n_out};
    tp_status status = resample_by_library(resampler, impulse, sizes.n_in, from_hz, to_hz, &response, err);
    if (status == TP_OK && ends_within_margin(response.data, sizes))
        status = tp_block_resampler_init(blocks, sizes, response.data, tp_simd_best(), err);
    free(impulse);
    return status;
}

static tp_status find_filter(tp_resampler *resampler, int from_hz, int to_hz, kept_filter **found, tp_error *err) {
    for (*found = resampler->filters; *found < resampler->filters + N_KEPT_FILTERS; ++*found)
        if ((*found)->from_hz == from_hz && (*found)->to_hz == to_hz) return TP_OK;
    kept_filter *oldest = *found = &resampler->filters[resampler->n_filters_made++ % N_KEPT_FILTERS];
    tp_block_resampler_free(&oldest->blocks);
    oldest->from_hz = 0;
    TP_TRY(make_filter(resampler, from_hz, to_hz, &oldest->blocks, err));
    oldest->from_hz = from_hz;
    oldest->to_hz = to_hz;
    return TP_OK;
}

/* One stage of libsoxr drops what the stage before it gave ahead of the first sample, so the start is libsoxr's own. */
static tp_status match_ends(tp_resampler *resampler, const kept_filter *filter, const float *in, int64_t n,
                            tp_floats *out, tp_error *err) {
    tp_block_sizes sizes = filter->blocks.filter.sizes;
    if (floor((double)n / ((double)filter->from_hz / filter->to_hz) + 0.5) < (double)out->count)
        out->data[out->count - 1] = 0; /* as in resample_by_library */
    tp_floats start = {.data = out->data, .count = 2 * (size_t)sizes.margin_out};
    return resample_by_library(resampler, in, 3 * (int64_t)sizes.margin_in, filter->from_hz, filter->to_hz, &start,
                               err);
}

tp_status tp_resample(tp_resampler *resampler, const float *in, int64_t n, int from_hz, int to_hz, tp_floats *out,
                      tp_error *err) {
    TP_TRY(check_ratio(resampler, from_hz, to_hz, err));
    TP_TRY(tp_floats_resize(out, (size_t)tp_resampled_length(n, from_hz, to_hz), err));
    if (n == 0) return TP_OK;
    if (from_hz == to_hz) {
        memcpy(out->data, in, out->count * sizeof *in);
        return TP_OK;
    }
    kept_filter *filter = NULL;
    if (resampler->works_in_blocks) TP_TRY(find_filter(resampler, from_hz, to_hz, &filter, err));
    bool is_in_blocks = filter && filter->blocks.points && n >= filter->blocks.filter.sizes.n_in;
    if (!is_in_blocks) return resample_by_library(resampler, in, n, from_hz, to_hz, out, err);
    TP_TRY(tp_block_resample(&filter->blocks, in, n, out, err));
    return match_ends(resampler, filter, in, n, out, err);
}
