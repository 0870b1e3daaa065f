#include "aligner/long/chain.h"

#include "text/romanise.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_VOWEL_SHARE 0.25 /* English has 0.38 */
#define OPEN_JUNCTION_WEIGHT 0.1F

enum { LETTERS_PER_DIGIT = 4, MAX_UNKNOWN_LETTERS = 40, MAX_LEANING_LETTERS = 3 };
enum { WORD_END = -1, UNKNOWN = -2, SCHWA = 0x259 };

typedef struct {
    const tp_pronunciation *text;
    tp_romaniser romaniser;
    tp_ints spelling; /* a code point or UNKNOWN for each letter, and WORD_END after each word */
    tp_ints sorted;
} speller;

static tp_status spell(speller *s, uint32_t label, size_t most, tp_error *err) {
    TP_TRY(tp_romanise(&s->romaniser, tp_pronunciation_label(s->text, label), err));
    const tp_code_points *letters = &s->romaniser.letters;
    for (size_t i = 0; i < letters->count && i < most; i++)
        if (i == 0 || letters->data[i] != letters->data[i - 1])
            TP_TRY(tp_ints_push(&s->spelling, letters->data[i], err));
    return TP_OK;
}

static tp_status spell_word(speller *s, const tp_word *word, tp_model_kind kind, tp_error *err) {
    const tp_variant *variant = &s->text->variants[word->first_variant];
    size_t start = s->spelling.count;
    if (kind == TP_MODEL_OF_PHONES && word->n_letters == 0)
        for (uint32_t i = 0; i < variant->n_phones; i++)
            TP_TRY(spell(s, s->text->phones[variant->first_phone + i].label, 1, err));
    else
        TP_TRY(spell(s, word->label, SIZE_MAX, err));
    size_t n_unknown = word->n_letters ? LETTERS_PER_DIGIT * (size_t)word->n_letters : variant->n_phones;
    if (s->spelling.count == start)
        for (size_t i = 0; i == 0 || (i < n_unknown && i < MAX_UNKNOWN_LETTERS); i++)
            TP_TRY(tp_ints_push(&s->spelling, UNKNOWN, err));
    return tp_ints_push(&s->spelling, WORD_END, err);
}

static bool is_latin(int64_t letter) {
    return letter >= 'a' && letter <= 'z';
}

static bool is_consonant(int64_t letter) {
    return is_latin(letter) && !strchr("aeiou", (int)letter);
}

static int compare_ints(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static tp_status choose_letters(speller *s, tp_letter_chain *chain, tp_error *err) {
    size_t n = s->spelling.count, n_distinct = 0;
    TP_TRY(tp_ints_resize(&s->sorted, n, err));
    int64_t *sorted = memcpy(s->sorted.data, s->spelling.data, n * sizeof *sorted);
    qsort(sorted, n, sizeof *sorted, compare_ints);
    for (size_t start = 0, end = 0; start < n; start = end) {
        while (end < n && sorted[end] == sorted[start]) end++;
        if (sorted[start] >= 0) sorted[n_distinct++] = (int64_t)(end - start) << 32 | sorted[start];
    }
    qsort(sorted, n_distinct, sizeof *sorted, compare_ints);
    for (; chain->n_letters < n_distinct && chain->n_letters < TP_MAX_LETTERS; chain->n_letters++)
        chain->letters[chain->n_letters] = (int32_t)(sorted[n_distinct - 1 - chain->n_letters] & INT32_MAX);
    return TP_OK;
}

/* Where no punctuation tells. The shortest words of a language lean on the next. */
static float open_pause_chance(const tp_letter_chain *chain, size_t word) {
    int64_t n_letters_before = (chain->pauses.data[word] - chain->pauses.data[word - 1]) / 2;
    return n_letters_before > MAX_LEANING_LETTERS ? 0.15F : 0.015F;
}

static tp_status add_junction(tp_letter_chain *chain, size_t word, float weight, tp_error *err) {
    chain->junction_weights.data[chain->junctions.count] = weight;
    return tp_ints_push(&chain->junctions, chain->pauses.data[word], err);
}

static tp_status place_pauses(const tp_pronunciation *text, tp_letter_chain *chain, tp_error *err) {
    static const float chances[] = {[TP_GAP_NOTHING] = 0.005F, [TP_GAP_SPACE] = 0.03F, [TP_GAP_PUNCTUATION] = 0.7F};
    TP_TRY(tp_floats_resize(&chain->pause_chances, text->n_words + 1, err));
    TP_TRY(tp_floats_resize(&chain->junction_weights, text->n_words + 1, err));
    for (size_t start = 0, end; start < text->n_words; start = end) {
        for (end = start + 1; end < text->n_words && text->words[end].gap != TP_GAP_PUNCTUATION;) end++;
        for (size_t w = start; w < end; w++) {
            bool is_open = end - start > TP_MAX_PHRASE_WORDS;
            chain->pause_chances.data[w] = w == start ? chances[TP_GAP_PUNCTUATION]
                                           : is_open  ? open_pause_chance(chain, w)
                                                      : chances[text->words[w].gap];
            if (w == start || is_open) TP_TRY(add_junction(chain, w, w == start ? 1 : OPEN_JUNCTION_WEIGHT, err));
        }
    }
    chain->pause_chances.data[text->n_words] = 1;
    return add_junction(chain, text->n_words, 1, err);
}

static tp_status add_pause(tp_letter_chain *chain, tp_error *err) {
    TP_TRY(tp_ints_push(&chain->pauses, (int64_t)chain->sounds.size, err));
    tp_buf_putc(&chain->sounds, TP_SOUND_PAUSE);
    return TP_OK;
}

static tp_status add_states(const speller *s, tp_letter_chain *chain, tp_error *err) {
    TP_TRY(add_pause(chain, err));
    for (size_t i = 0; i < s->spelling.count; i++) {
        if (s->spelling.data[i] == WORD_END) {
            TP_TRY(add_pause(chain, err));
            continue;
        }
        size_t letter = 0;
        while (letter < chain->n_letters && chain->letters[letter] != s->spelling.data[i]) letter++;
        for (size_t half = 0; half < 2; half++)
            tp_buf_putc(&chain->sounds, (char)(letter < chain->n_letters ? 2 * letter + half : TP_SOUND_ANY));
    }
    chain->n_states = chain->sounds.size;
    for (size_t i = 0; i < 2 * (size_t)TP_CHAIN_BLOCK; i++) tp_buf_putc(&chain->sounds, TP_SOUND_ANY);
    return tp_buf_status(&chain->sounds, err);
}

static void count_pairs(tp_letter_chain *chain) {
    size_t last = TP_MAX_LETTERS, word = 0;
    float pause_chance = 0;
    for (size_t state = 0; state < chain->n_states; state++) {
        size_t sound = tp_sound_of_state(chain, state);
        if (sound == TP_SOUND_PAUSE) pause_chance = chain->pause_chances.data[word++];
        if (sound >= TP_SOUND_PAUSE || sound % 2) continue;
        chain->pairs[last][sound / 2] += 1 - pause_chance;
        if (last != TP_MAX_LETTERS) chain->pairs[last][TP_MAX_LETTERS] += pause_chance;
        chain->pairs[TP_MAX_LETTERS][sound / 2] += pause_chance;
        last = sound / 2;
        pause_chance = 0;
    }
}

/* Arabic and Hebrew leave most vowels unwritten. In such a text, one is put between any two consonants. */
static tp_status supply_vowels(speller *s, tp_error *err) {
    size_t n_vowels = 0, n_latin = 0;
    for (size_t i = 0; i < s->spelling.count; i++) {
        n_vowels += is_latin(s->spelling.data[i]) && !is_consonant(s->spelling.data[i]);
        n_latin += is_latin(s->spelling.data[i]);
    }
    if ((double)n_vowels >= LEAST_VOWEL_SHARE * (double)n_latin) return TP_OK;
    tp_ints written = s->spelling;
    s->spelling = s->sorted;
    s->sorted = written;
    for (size_t i = 0; i < written.count; i++) {
        TP_TRY(tp_ints_push(&s->spelling, written.data[i], err));
        if (is_consonant(written.data[i]) && is_consonant(written.data[i + 1]))
            TP_TRY(tp_ints_push(&s->spelling, SCHWA, err));
    }
    return TP_OK;
}

static tp_status make(speller *s, tp_model_kind kind, tp_letter_chain *chain, tp_error *err) {
    for (size_t w = 0; w < s->text->n_words; w++) TP_TRY(spell_word(s, &s->text->words[w], kind, err));
    if (kind == TP_MODEL_OF_LETTERS) TP_TRY(supply_vowels(s, err));
    TP_TRY(choose_letters(s, chain, err));
    TP_TRY(add_states(s, chain, err));
    TP_TRY(place_pauses(s->text, chain, err));
    count_pairs(chain);
    return TP_OK;
}

tp_status tp_letter_chain_make(const tp_pronunciation *text, tp_model_kind kind, tp_letter_chain *chain,
                               tp_error *err) {
    speller s = {text};
    tp_status status = make(&s, kind, chain, err);
    tp_romaniser_free(&s.romaniser);
    tp_ints_free(&s.spelling);
    tp_ints_free(&s.sorted);
    return status;
}

void tp_letter_chain_free(tp_letter_chain *chain) {
    tp_buf_free(&chain->sounds);
    tp_ints_free(&chain->pauses);
    tp_floats_free(&chain->pause_chances);
    tp_ints_free(&chain->junctions);
    tp_floats_free(&chain->junction_weights);
}
