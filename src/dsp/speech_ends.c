/* The vowels are found by their level. From the outermost, the search goes on outwards through whatever stands above
 * the noise in any octave: a weak "s" or "th" is under a room's rumble in total, but far over it at 4 kHz. */
#include "dsp/speech_ends.h"

#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    N_OCTAVES = 8,
    BLOCKS_PER_S = 100,
    SMOOTHED_BLOCKS = 3,
    VOWEL_BLOCKS = 8,    /* a shorter sound is a click, however loud */
    WORD_BLOCKS = 12,    /* and a shorter quiet one is no word by itself */
    FLOOR_BLOCKS = 25,   /* the least that shows an end's noise */
    CLOSURE_BLOCKS = 12, /* the silence within a stop */
    REACH_BLOCKS = 30,   /* of consonants beyond a word's vowel */
    SYLLABLE_BLOCKS = 10,
    LEAST_STEADY_BLOCKS = 100 /* a shorter clip may be one long sound of a word */
};

#define LOWEST_CENTRE_HZ 125.0
#define SILENT_POWER 1e-12F

/* Under the loudest vowel. */
#define VOWEL_RANGE_DB 15
#define WORD_RANGE_DB 30
#define CONSONANT_RANGE_DB 40

/* A sound passes the noise by this much, and by so many deviations of a noise's level in its octave. */
#define DRIFT_DB 3
#define N_DEVIATIONS 2.5

/* The margin grows with each dB of CONSONANT_RANGE_DB that the noise hides. */
#define MARGIN_S 0.12
#define MARGIN_S_PER_DB 0.003

/* In steady noise, the loudest stretch of a syllable's length passes the quiet ones by no more than this, and so many
 * deviations. */
#define STEADY_DB 1
#define STEADY_DEVIATIONS 6

typedef struct {
    float (*power)[N_OCTAVES]; /* [count] */
    float *values;             /* [count] scratch */
    int64_t count;
    float vowel_power; /* of the loudest */
} octaves;

static float from_decibels(double level_db) {
    return (float)pow(10, level_db / 10);
}

static double centre_hz(int octave) {
    return LOWEST_CENTRE_HZ * (1 << octave);
}

/* Of the level of a noise over B Hz and T seconds, which is 4.34 / sqrt(BT). */
static double deviation_db(int octave, int n_blocks) {
    return 4.34 / sqrt(M_SQRT1_2 * centre_hz(octave) * n_blocks / BLOCKS_PER_S);
}

/* Each octave is two equal band-pass sections in series (Bristow-Johnson's, with unit peak gain). */
static void filter(const float *samples, int64_t block_samples, int rate_hz, const octaves *o) {
    double gain[N_OCTAVES] = {0}, a1[N_OCTAVES] = {0}, a2[N_OCTAVES] = {0}, state[2][2][N_OCTAVES] = {0};
    for (int k = 0; k < N_OCTAVES && centre_hz(k) < 0.4 * rate_hz; k++) {
        double angle = 2 * M_PI * centre_hz(k) / rate_hz, alpha = sin(angle) * sinh(M_LN2 / 2 * angle / sin(angle));
        gain[k] = alpha / (1 + alpha);
        a1[k] = -2 * cos(angle) / (1 + alpha);
        a2[k] = (1 - alpha) / (1 + alpha);
    }
    for (int64_t t = 0; t < o->count; t++) {
        double sums[N_OCTAVES] = {0};
        for (int64_t i = t * block_samples; i < (t + 1) * block_samples; i++) {
            /* Less the first sample, so that an offset makes no step. The rest keeps the state from denormals. */
            double sample = (double)samples[i] - samples[0] + (i % 3 ? 1e-20 : -1e-20);
            for (int k = 0; k < N_OCTAVES; k++) {
                double x = sample;
                for (int section = 0; section < 2; section++) {
                    double y = gain[k] * x + state[section][0][k];
                    state[section][0][k] = state[section][1][k] - a1[k] * y;
                    state[section][1][k] = -gain[k] * x - a2[k] * y;
                    x = y;
                }
                sums[k] += x * x;
            }
        }
        for (int k = 0; k < N_OCTAVES; k++) o->power[t][k] = (float)(sums[k] / (double)block_samples);
    }
}

static void smooth(const octaves *o) {
    for (int k = 0; k < N_OCTAVES; k++) {
        float before = o->power[0][k];
        for (int64_t t = 0; t < o->count; t++) {
            float own = o->power[t][k];
            o->power[t][k] = (before + own + o->power[t + (t + 1 < o->count)][k]) / SMOOTHED_BLOCKS;
            before = own;
        }
    }
}

static float total(const float power[N_OCTAVES]) {
    float sum = 0;
    for (int k = 0; k < N_OCTAVES; k++) sum += power[k];
    return sum;
}

/* The power that is kept up for as long as a vowel, from block t on. */
static float held_power(const octaves *o, int64_t t) {
    float least = INFINITY;
    for (int i = 0; i < VOWEL_BLOCKS; i++) least = fminf(least, total(o->power[t + i]));
    return least;
}

/* The noise before block `vowel` is the median of the outer half, as the inner may be speech. Where that is too short,
 * it is the quietest twentieth of the clip. Digital silence, as an editor or a coder adds, is no noise. */
static void find_noise(const octaves *o, int64_t vowel, float noise[N_OCTAVES]) {
    int64_t first = 0;
    while (first < vowel && total(o->power[first]) < SILENT_POWER) first++;
    bool is_own = (vowel - first) / 2 >= FLOOR_BLOCKS;
    int64_t count = is_own ? (vowel - first) / 2 : o->count - first;
    for (int k = 0; k < N_OCTAVES; k++) {
        for (int64_t i = 0; i < count; i++) o->values[i] = o->power[first + i][k];
        qsort(o->values, (size_t)count, sizeof *o->values, tp_compare_floats);
        noise[k] = o->values[count / (is_own ? 2 : 20)];
    }
}

/* Leaves in `values` the power of each block before `vowel` that the noise does not explain. */
static void find_sound(const octaves *o, int64_t vowel, const float noise[N_OCTAVES]) {
    float threshold[N_OCTAVES];
    for (int k = 0; k < N_OCTAVES; k++)
        threshold[k] = noise[k] * from_decibels(DRIFT_DB + N_DEVIATIONS * deviation_db(k, SMOOTHED_BLOCKS));
    for (int64_t t = 0; t < vowel; t++) {
        o->values[t] = 0;
        for (int k = 0; k < N_OCTAVES; k++)
            o->values[t] += o->power[t][k] > threshold[k] ? o->power[t][k] - noise[k] : 0;
    }
}

/* Negative if the margin passes the clip's start. */
static int64_t count_leading_blocks(const octaves *o) {
    int64_t word = 0, run = 0;
    while (held_power(o, word) < o->vowel_power * from_decibels(-VOWEL_RANGE_DB)) word++;
    float noise[N_OCTAVES];
    find_noise(o, word, noise);
    find_sound(o, word, noise);
    float least_word = o->vowel_power * from_decibels(-WORD_RANGE_DB);
    for (int64_t t = 0; t < word; t++) {
        run = o->values[t] >= least_word ? run + 1 : 0;
        if (run == WORD_BLOCKS || t + 1 == word) word = t + 1 - run;
    }
    float least_consonant = o->vowel_power * from_decibels(-CONSONANT_RANGE_DB);
    int64_t first = word;
    for (int64_t t = word - 1; t >= 0 && first - t <= CLOSURE_BLOCKS && word - t <= REACH_BLOCKS; t--)
        if (o->values[t] >= least_consonant) first = t;
    double hidden_db = 10 * log10(fmax(1, total(noise) / least_consonant));
    return first - llround((MARGIN_S + MARGIN_S_PER_DB * hidden_db) * BLOCKS_PER_S);
}

static void reverse(const octaves *o) {
    for (int64_t a = 0, b = o->count - 1; a < b; a++, b--) {
        float held[N_OCTAVES];
        memcpy(held, o->power[a], sizeof held);
        memcpy(o->power[a], o->power[b], sizeof held);
        memcpy(o->power[b], held, sizeof held);
    }
}

static tp_status allocate(octaves *o, tp_floats *scratch, tp_error *err) {
    TP_TRY(tp_floats_resize(scratch, (size_t)o->count * (N_OCTAVES + 1), err));
    o->power = (float(*)[N_OCTAVES])scratch->data;
    o->values = scratch->data + o->count * N_OCTAVES;
    return TP_OK;
}

tp_status tp_find_speech_ends(const float *samples, int64_t n, int rate_hz, tp_floats *scratch, int64_t *start,
                              int64_t *end, tp_error *err) {
    int64_t block_samples = rate_hz / BLOCKS_PER_S;
    octaves o = {.count = n / block_samples};
    *start = 0;
    *end = n;
    if (o.count < VOWEL_BLOCKS) return TP_OK;
    TP_TRY(allocate(&o, scratch, err));
    filter(samples, block_samples, rate_hz, &o);
    smooth(&o);
    for (int64_t t = 0; t + VOWEL_BLOCKS <= o.count; t++) o.vowel_power = fmaxf(o.vowel_power, held_power(&o, t));
    if (!(o.vowel_power >= SILENT_POWER && isfinite(o.vowel_power))) return TP_OK;

    int64_t first = count_leading_blocks(&o) * block_samples;
    reverse(&o);
    int64_t last = (o.count - count_leading_blocks(&o)) * block_samples;
    *start = first > 0 ? first : 0;
    *end = last < n ? last : n;
    return TP_OK;
}

/* Leaves in `values` the octave's power in each stretch of a syllable's length, sorted, and gives their number. */
static int64_t sort_syllables(const octaves *o, int octave) {
    int64_t count = o->count / SYLLABLE_BLOCKS;
    for (int64_t i = 0; i < count; i++) {
        o->values[i] = 0;
        for (int t = 0; t < SYLLABLE_BLOCKS; t++) o->values[i] += o->power[i * SYLLABLE_BLOCKS + t][octave];
    }
    qsort(o->values, (size_t)count, sizeof *o->values, tp_compare_floats);
    return count;
}

/* A held note is steady too, but its strongest octave lacks even the wavering that noise has by chance. */
static bool is_steady_noise(const octaves *o, int rate_hz) {
    float strongest = 0;
    bool wavers = false;
    for (int k = 0; k < N_OCTAVES && centre_hz(k) < 0.4 * rate_hz; k++) {
        int64_t count = sort_syllables(o, k);
        const float *power = o->values;
        double chance_db = deviation_db(k, SYLLABLE_BLOCKS);
        if (power[count - 1] > power[count / 10] * from_decibels(STEADY_DB + STEADY_DEVIATIONS * chance_db))
            return false;
        if (power[count / 2] <= strongest) continue;
        strongest = power[count / 2];
        wavers = power[count - 1 - count / 10] > power[count / 10] * from_decibels(chance_db);
    }
    return wavers;
}

tp_status tp_find_steady_noise(const float *samples, int64_t n, int rate_hz, tp_floats *scratch, bool *is_noise,
                               tp_error *err) {
    int64_t block_samples = rate_hz / BLOCKS_PER_S;
    octaves o = {.count = block_samples > 0 ? n / block_samples : 0};
    *is_noise = false;
    if (o.count < LEAST_STEADY_BLOCKS) return TP_OK;
    TP_TRY(allocate(&o, scratch, err));
    filter(samples, block_samples, rate_hz, &o);
    *is_noise = is_steady_noise(&o, rate_hz);
    return TP_OK;
}
