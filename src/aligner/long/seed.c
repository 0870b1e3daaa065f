#include "aligner/long/seed.h"

#include "text/unicode.h"

#include <math.h>
#include <string.h>

#define USUAL_VARIANCE 0.6F /* within one sound */
#define GUESS_FRAMES 5.0F   /* the weight of a guess against what is lent */

enum { N_GUESSED = 5, N_PAUSES = TP_SOUND_ANY - TP_SOUND_PAUSE };

/* The level and the next cepstra, in standard deviations from the speech's mean. They are rough means of what
 * recordings of English and eSpeak NG's Finnish converge to. */
typedef struct {
    const char *letters;
    float cepstra[N_GUESSED];
} broad_class;

static const broad_class vowel = {"", {0.3F, 0.2F}}, consonant = {"", {-0.9F, -0.3F}};

static const broad_class latin_classes[] = {
    {"aɑɐæʌ", {0.7F, 0.3F, -0.7F, -0.2F, -0.5F}},      {"oɔɒɤ", {0.3F, 0.6F, -0.2F, -0.5F, -0.7F}},
    {"uʊɯ", {0.1F, 0.5F, 0.1F, -0.2F, -0.1F}},         {"eəɛɜøœ", {0.1F, 0, 0.1F, 0.7F, -0.2F}},
    {"iyɪıɨᵻʏ", {0.1F, -0.1F, 0.3F, 0.9F, -0.3F}},     {"rɹɾʁɻɚɝ", {-0.2F, 0.6F, -0.9F, -0.3F, 0.8F}},
    {"lwɫłʎ", {-0.3F, 0.6F, 0.4F, -0.5F, -0.3F}},      {"mnŋɲ", {-0.8F, 0.4F, 0.6F, 0.5F, 0.8F}},
    {"szxßʃʒɕʂʐʑ", {-0.7F, -1.8F, 0.8F, -0.8F, 0.8F}}, {"ptkcqfθʔʈ", {-1.4F, -0.9F, -0.2F, -0.3F, 0.4F}},
    {"bdgvɡðđɖβɣʋ", {-1.1F, 0, 0.4F, 0.3F, 0.7F}},     {"hjχħ", {-0.3F, -0.3F, 0.2F, 0.4F, 0}},
};

static const broad_class *latin_class_of(int32_t letter) {
    for (const broad_class *c = latin_classes; c < latin_classes + TP_COUNT(latin_classes); c++)
        for (const char *at = c->letters; *at;)
            if (tp_utf8_next(&at) == letter) return c;
    return NULL;
}

/* Sukhotin's algorithm (1962): vowels stand beside consonants more often than beside each other. */
static void find_vowels(const tp_letter_chain *chain, bool *is_vowel) {
    float beside[TP_MAX_LETTERS] = {0};
    for (size_t a = 0; a < chain->n_letters; a++)
        for (size_t b = 0; b < chain->n_letters; b++) beside[a] += a == b ? 0 : chain->pairs[a][b] + chain->pairs[b][a];
    for (;;) {
        size_t best = 0;
        for (size_t a = 0; a < chain->n_letters; a++) best = beside[a] > beside[best] ? a : best;
        if (beside[best] <= 0) return;
        is_vowel[best] = true;
        beside[best] = -INFINITY;
        for (size_t a = 0; a < chain->n_letters; a++) beside[a] -= 2 * (chain->pairs[a][best] + chain->pairs[best][a]);
    }
}

/* The quiet frames' mean, a quieter sound for digital silence, and a louder one for breaths. */
static void seed_pauses(const tp_coarse_frames *frames, tp_sound_seed *seed) {
    static const float levels[N_PAUSES] = {1.2F, 1, 0.75F};
    double sums[TP_N_CEPSTRA] = {-3}, count = 1;
    for (size_t t = 0; t < frames->n_frames; t++) {
        if (tp_level_at(frames, t) != TP_LEVEL_SILENT) continue;
        count++;
        for (int k = 0; k < TP_N_CEPSTRA; k++) sums[k] += frames->values.data[t * TP_N_CEPSTRA + k];
    }
    for (int i = 0; i < N_PAUSES; i++)
        for (int k = 0; k < TP_N_CEPSTRA; k++)
            seed->means[TP_SOUND_PAUSE + i][k] = (float)(sums[k] / count) * (k == 0 ? levels[i] : 1);
}

void tp_seed_make(tp_seed_kind kind, const tp_letter_chain *chain, const tp_coarse_frames *frames,
                  tp_sound_seed *seed) {
    bool is_vowel[TP_MAX_LETTERS] = {0};
    *seed = (tp_sound_seed){0};
    for (int d = 0; d < TP_COARSE_FEATURES; d++) seed->covariance[d][d] = USUAL_VARIANCE;
    find_vowels(chain, is_vowel);
    for (size_t letter = 0; letter < chain->n_letters; letter++) {
        const broad_class *guess = kind == TP_SEED_LATIN ? latin_class_of(chain->letters[letter]) : NULL;
        if (!guess) guess = is_vowel[letter] ? &vowel : &consonant;
        for (size_t half = 0; half < 2; half++)
            memcpy(seed->means[2 * letter + half], guess->cepstra, sizeof guess->cepstra);
    }
    seed_pauses(frames, seed);
}

/* Moves a mean of *weight values on by `more` values whose mean is `other`. */
static void blend(float *mean, float *weight, const float *other, float more, size_t size) {
    *weight += more;
    for (size_t i = 0; i < size; i++) mean[i] += (other[i] - mean[i]) * more / *weight;
}

void tp_seed_borrow(tp_lenders lenders, const tp_letter_chain *chain, tp_sound_seed *seed) {
    for (size_t s = 0; s < 2 * chain->n_letters; s++) {
        float weight = GUESS_FRAMES;
        for (size_t i = 0; i < lenders.count; i++)
            for (size_t theirs = s % 2; theirs < TP_SOUND_PAUSE; theirs += 2)
                if (lenders.items[i]->letters[theirs / 2] == chain->letters[s / 2])
                    blend(seed->means[s], &weight, lenders.items[i]->sounds.means[theirs],
                          lenders.items[i]->n_frames[theirs], TP_COARSE_FEATURES);
    }
    for (size_t d = 0; d < TP_COARSE_FEATURES; d++) {
        float weight = 0;
        for (size_t i = 0; i < lenders.count; i++)
            blend(seed->covariance[d], &weight, lenders.items[i]->sounds.covariance[d], 1, d + 1);
    }
}
