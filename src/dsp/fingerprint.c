#include "dsp/fingerprint.h"

#include "dsp/kernels/vector.h"

#include <math.h>
#include <stdlib.h>

enum {
    LOW_RATE_HZ = 4000, /* about; it is reached by taking means of whole samples */
    LOWEST_HZ = 80,
    HIGHEST_HZ = 700,
    CELL_SAMPLES = 20, /* at that rate */
    RUNS_AT_ONCE = 4,
    AHEAD_SAMPLES = 1024,
    SHAPE_BITS = 112,
    EXTENT_SHIFT = SHAPE_BITS - 64,
    EXTENT_STEPS_PER_OCTAVE = 1024,
    MAX_EXTENT_STEPS = 22, /* 1.5% */
    MAX_COMPARED = 2048    /* on each side of a clip's own extent */
};

#define HALF_RANGE_DEVIATIONS 1.7
#define LEAST_WINDOW_S 0.05
#define NOISE_SHARE 0.1 /* of the speech's amplitude; what a pause holds is below this, and does not count */
#define MOST_POWER 1e30F
#define LEAST_RISE 1.05
#define MIN_SHAPE_S 1.0F /* less speech has too few rises and falls to be told by them */
#define MAX_PITCH_RATIO 1.05F

/* Fills each cell with the amplitude of the band. The small term keeps silence out of subnormal numbers. */
static void take_contour(const float *x, int n_averaged, int rate_hz, tp_floats *cells) {
    double radians_per_hz = 2 * M_PI * n_averaged / rate_hz;
    float fast = (float)exp(-HIGHEST_HZ * radians_per_hz), slow = (float)exp(-LOWEST_HZ * radians_per_hz);
    ptrdiff_t run = n_averaged;
    float once = 0, twice = 0, drift = 0;
    for (size_t cell = 0; cell < cells->count; cell++) {
        float power = 0;
        for (int first = 0; first < CELL_SAMPLES; first += RUNS_AT_ONCE, x += RUNS_AT_ONCE * run) {
            float sums[RUNS_AT_ONCE] = {-1e-9F, 1e-9F, -1e-9F, 1e-9F};
            UNROLLED for (int i = 0; i < RUNS_AT_ONCE; i++) fetch_ahead(x + i * run, AHEAD_SAMPLES);
            for (ptrdiff_t j = 0; j < run; j++) {
                UNROLLED for (int i = 0; i < RUNS_AT_ONCE; i++) sums[i] += x[i * run + j];
            }
            UNROLLED for (int i = 0; i < RUNS_AT_ONCE; i++) {
                once = fast * once + sums[i];
                twice = fast * twice + once;
                drift = slow * drift + (1 - slow) * twice;
                power += (twice - drift) * (twice - drift);
            }
        }
        cells->data[cell] = sqrtf(power < MOST_POWER ? power : MOST_POWER);
    }
}

/* The speech's amplitude is the mean that is weighted by amplitude, which silence does not change. */
static void remove_noise(tp_floats *cells) {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < cells->count; i++) {
        sum += cells->data[i];
        squares += (double)cells->data[i] * cells->data[i];
    }
    float noise = sum > 0 ? (float)(NOISE_SHARE * squares / sum) : 0;
    for (size_t i = 0; i < cells->count; i++) cells->data[i] = cells->data[i] > noise ? cells->data[i] - noise : 0;
}

/* The ends are in cells, and may lie within a cell or outside the clip. */
static double mean_between(const tp_floats *cells, double from, double to) {
    double sum = 0;
    for (size_t i = (size_t)fmax(from, 0); i < cells->count && (double)i < to; i++)
        sum += cells->data[i] * (((double)i + 1 < to ? (double)i + 1 : to) - ((double)i > from ? (double)i : from));
    return sum / (to - from);
}

static void take_shape(const tp_floats *cells, double cell_s, uint64_t shape[2]) {
    double total = 0, centre = 0, squares = 0;
    for (size_t i = 0; i < cells->count; i++) {
        double time = (double)i + 0.5;
        total += cells->data[i];
        centre += cells->data[i] * time;
        squares += cells->data[i] * time * time;
    }
    if (!(total > 0)) return;
    centre /= total;
    double range = fmax(1, 2 * HALF_RANGE_DEVIATIONS * sqrt(fmax(0, squares / total - centre * centre)));
    double step = range / SHAPE_BITS, window = fmax(step, LEAST_WINDOW_S / cell_s), floor = NOISE_SHARE * total / range;
    for (int bit = 0; bit < SHAPE_BITS; bit++) {
        double at = centre - range / 2 + (bit + 0.5) * step;
        bool rises =
            mean_between(cells, at, at + window) + floor > LEAST_RISE * (mean_between(cells, at - window, at) + floor);
        shape[bit / 64] |= (uint64_t)rises << bit % 64;
    }
    shape[1] |= (uint64_t)lround(EXTENT_STEPS_PER_OCTAVE * log2(1 + range * cell_s * 1000)) << EXTENT_SHIFT;
}

tp_status tp_fingerprint_take(const float *samples, int64_t n_samples, int rate_hz, tp_floats *scratch, tp_sound *sound,
                              tp_error *err) {
    int n_averaged = (int)lround(fmax(1, (double)rate_hz / LOW_RATE_HZ));
    int64_t cell_samples = (int64_t)n_averaged * CELL_SAMPLES;
    TP_TRY(tp_floats_resize(scratch, (size_t)(n_samples / cell_samples), err));
    take_contour(samples, n_averaged, rate_hz, scratch);
    remove_noise(scratch);
    sound->shape[0] = sound->shape[1] = 0;
    take_shape(scratch, (double)cell_samples / rate_hz, sound->shape);
    return TP_OK;
}

typedef struct tp_fingerprint {
    uint64_t shape[2]; /* a copy, so that a search reads this array alone */
    const tp_sound *sound;
    float pitch_hz;
    uint32_t id;
} fingerprint;

static int extent_of(const uint64_t shape[2]) {
    return (int)(shape[1] >> EXTENT_SHIFT);
}

tp_status tp_fingerprint_add(tp_fingerprint_index *index, const tp_sound *sound, float pitch_hz, size_t id,
                             tp_error *err) {
    if (!(sound->speech_s > 0)) return TP_OK;
    if (!tp_grow(&index->clips, &index->capacity, index->count + 1, sizeof *index->clips)) return tp_fail_memory(err);
    index->clips[index->count++] = (fingerprint){{sound->shape[0], sound->shape[1]}, sound, pitch_hz, (uint32_t)id};
    return TP_OK;
}

static int compare_extents(const void *a, const void *b) {
    const fingerprint *x = a, *y = b;
    int difference = extent_of(x->shape) - extent_of(y->shape);
    return difference ? difference : (x->id > y->id) - (x->id < y->id);
}

void tp_fingerprint_sort(tp_fingerprint_index *index) {
    if (index->count > 0) qsort(index->clips, index->count, sizeof *index->clips, compare_extents);
}

static bool shapes_match(const uint64_t a[2], const uint64_t b[2], int max_different_bits) {
    int n_different = __builtin_popcountll(a[0] ^ b[0]);
    return n_different <= max_different_bits &&
           n_different + __builtin_popcountll((a[1] ^ b[1]) << (64 - EXTENT_SHIFT)) <= max_different_bits;
}

bool tp_fingerprints_match(const tp_sound *a, const tp_sound *b, int max_different_bits) {
    return fmaxf(a->speech_s, b->speech_s) > MIN_SHAPE_S && shapes_match(a->shape, b->shape, max_different_bits) &&
           abs(extent_of(a->shape) - extent_of(b->shape)) <= MAX_EXTENT_STEPS;
}

static bool is_copy(const fingerprint *clip, int max_different_bits, const tp_sound *sound, float pitch_hz) {
    if (!shapes_match(clip->shape, sound->shape, max_different_bits)) return false;
    float lower_hz = fminf(clip->pitch_hz, pitch_hz);
    bool has_same_pitch = lower_hz == 0 || fmaxf(clip->pitch_hz, pitch_hz) <= MAX_PITCH_RATIO * lower_hz;
    return clip->sound->hash == sound->hash ||
           (has_same_pitch && tp_fingerprints_match(clip->sound, sound, max_different_bits));
}

size_t tp_fingerprint_search(const tp_fingerprint_index *index, const tp_sound *sound, float pitch_hz, size_t *ids,
                             size_t max_ids) {
    int extent = extent_of(sound->shape);
    size_t first = 0, n_found = 0;
    for (size_t end = index->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (extent_of(index->clips[middle].shape) < extent)
            first = middle + 1;
        else
            end = middle;
    }
    for (int is_below = 0; is_below <= 1; is_below++)
        for (size_t n = 0; n < MAX_COMPARED && n < (is_below ? first : index->count - first) && n_found < max_ids;
             n++) {
            const fingerprint *clip = &index->clips[is_below ? first - 1 - n : first + n];
            if (abs(extent_of(clip->shape) - extent) > MAX_EXTENT_STEPS) break;
            if (is_copy(clip, index->max_different_bits, sound, pitch_hz)) ids[n_found++] = clip->id;
        }
    return n_found;
}

void tp_fingerprint_index_free(tp_fingerprint_index *index) {
    free(index->clips);
    *index = (tp_fingerprint_index){0};
}
