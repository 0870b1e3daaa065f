#include "labels/word_list.h"

#include "labels/durations.h"
#include "text/losses.h"
#include "text/script.h"
#include "text/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum {
    UNKNOWN_SPOKEN = 2 * TP_WORD_WEIGHT - 1, /* one word, however long, of a script without spaces */
    SIGN_SPOKEN = 2 * TP_WORD_WEIGHT,        /* more for each digit or symbol, as in "five hundred" and "per cent" */
    MAX_SIGNS = 100,
    MAX_FOLDED_LETTERS = 18, /* of one character */
    KATAKANA_SHIFT = 0x60,
};

/* Phones last under 0.12 s on average, and their names have one or two letters. */
#define LEAST_MEAN_WORD_S 0.15
#define LEAST_MEAN_LETTERS 2.5
enum { LEAST_WORD_LABELS = 3, MAX_LABELS_COMPARED = 20 };

typedef struct {
    tp_word_list *list;
    tp_listed_word word; /* the one being read */
    int n_signs;
} splitter;

static tp_status end_word(splitter *s, int weight, tp_error *err) {
    tp_word_list *list = s->list;
    tp_listed_word word = s->word;
    word.end = list->letters.count;
    word.weight = weight;
    word.max_spoken = UNKNOWN_SPOKEN + SIGN_SPOKEN * s->n_signs;
    *s = (splitter){list, {.start = word.end}};
    if (word.end == word.start && !word.is_wild) return TP_OK;
    if (!tp_grow(&list->words, &list->capacity, list->count + 1, sizeof *list->words)) return tp_fail_memory(err);
    list->words[list->count++] = word;
    list->scripts |= word.scripts;
    return TP_OK;
}

/* A digit after letters is a tone or a stress, as in "ni3" and "AH0". A bracket opens a note such as [laughs]. */
static tp_status add_character(splitter *s, int32_t c, tp_error *err) {
    bool is_first = s->list->letters.count == s->word.start, is_numeral = tp_is_numeral(c);
    if (tp_is_space(c)) return end_word(s, TP_WORD_WEIGHT, err);
    if (is_numeral || tp_is_spoken_sign(c)) s->n_signs += s->n_signs < MAX_SIGNS;
    s->word.is_wild |= tp_is_spoken_sign(c) || (is_first && (is_numeral || c == '<' || c == '[' || c == '{'));
    if (!is_numeral && (!tp_is_letter(c) || utf8proc_category(c) == UTF8PROC_CATEGORY_LM)) return TP_OK;
    int n_per_word = is_numeral ? 0 : tp_unspaced_letters_per_word(c);
    int weight = n_per_word > 0 ? TP_WORD_WEIGHT / n_per_word : 0;
    if (weight > 0) TP_TRY(end_word(s, TP_WORD_WEIGHT, err));
    if (!s->word.is_wild) s->word.scripts |= UINT64_C(1) << (is_numeral ? TP_BLOCK_PHONETIC : tp_block_of(c));
    TP_TRY(tp_ints_push(&s->list->letters, c >= 0x30A1 && c <= 0x30F6 ? c - KATAKANA_SHIFT : c, err));
    return weight > 0 ? end_word(s, weight, err) : TP_OK;
}

static tp_status add_text(splitter *s, const char *text, int last_weight, tp_error *err) {
    for (const char *end = text + tp_utf8_valid_bytes(text, strlen(text)); text < end;) {
        int32_t folded[MAX_FOLDED_LETTERS];
        utf8proc_ssize_t count = utf8proc_decompose_char(
            tp_utf8_next(&text), folded, MAX_FOLDED_LETTERS,
            UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK, NULL);
        for (utf8proc_ssize_t i = 0; i < count && i < MAX_FOLDED_LETTERS; i++) TP_TRY(add_character(s, folded[i], err));
    }
    return end_word(s, last_weight, err);
}

static splitter begin(tp_word_list *list) {
    list->count = list->letters.count = 0;
    list->scripts = 0;
    return (splitter){list};
}

tp_status tp_word_list_of_text(const char *text, tp_word_list *list, tp_error *err) {
    splitter s = begin(list);
    return add_text(&s, text, TP_WORD_WEIGHT, err);
}

static bool is_unknown(const char *label) {
    return strcasecmp(label, "spn") == 0 || strcasecmp(label, "unk") == 0 || strcasecmp(label, "oov") == 0;
}

tp_status tp_word_list_of_labels(const tp_alignment *alignment, tp_word_list *list, tp_error *err) {
    splitter s = begin(list);
    for (size_t i = 0; i < alignment->count; i++) {
        const char *label = tp_alignment_label(alignment, i);
        bool is_pause = tp_label_is_pause(label);
        if (is_pause && strcasecmp(label, "silence") != 0 && strcasecmp(label, "pause") != 0) continue;
        s.word.is_wild = is_unknown(label);
        TP_TRY(add_text(&s, label, is_pause ? 0 : TP_WORD_WEIGHT, err));
    }
    return TP_OK;
}

/* As in Kaldi's "AH0_B" and SAMPA's "k@mp{r@tIvli". */
static bool is_code(const char *label) {
    for (const char *at = label + 1; *at; at++)
        if (*at == '_' || *at == '@' || (*at >= 'A' && *at <= 'Z' && at[-1] >= 'a' && at[-1] <= 'z')) return true;
    return false;
}

static bool repeats_earlier(const tp_alignment *alignment, size_t index) {
    for (size_t i = index > MAX_LABELS_COMPARED ? index - MAX_LABELS_COMPARED : 0; i < index; i++)
        if (strcmp(tp_alignment_label(alignment, i), tp_alignment_label(alignment, index)) == 0) return true;
    return false;
}

bool tp_labels_are_words(const tp_alignment *alignment, const tp_word_list *list) {
    double n_labels = 0, n_odd = 0, n_letters = 0, seconds = 0;
    for (size_t i = 0; i < alignment->count; i++) {
        const char *label = tp_alignment_label(alignment, i);
        if (tp_label_is_pause(label)) continue;
        n_labels++;
        n_odd += is_code(label) || repeats_earlier(alignment, i);
        seconds += alignment->intervals[i].end_s - alignment->intervals[i].start_s;
    }
    for (const tp_listed_word *word = list->words; word < list->words + list->count; word++)
        n_letters +=
            word->scripts == UINT64_C(1) << TP_BLOCK_HAN ? LEAST_MEAN_LETTERS : (double)(word->end - word->start);
    return n_labels >= LEAST_WORD_LABELS && 2 * n_odd < n_labels && seconds >= LEAST_MEAN_WORD_S * n_labels &&
           n_letters >= LEAST_MEAN_LETTERS * n_labels;
}

void tp_word_list_free(tp_word_list *list) {
    tp_ints_free(&list->letters);
    free(list->words);
    *list = (tp_word_list){0};
}
