#include "quality/odd_words.h"

#include <stdlib.h>
#include <string.h>

#define OVER_ELSEWHERE 1.5F
#define MOST_LIMIT (1.4F * TP_MAX_WORD_DOUBT)

enum { LEAST_WORD_BYTES = 5 }; /* shorter words are named for their neighbours too often to tell anything */

typedef struct {
    tp_doubtful_word word;
    size_t item;
} worst_word;

/* By label, and then the most doubted first. */
static int compare_words(const void *a, const void *b) {
    const tp_doubtful_word *x = a, *y = b;
    int order = strcmp(x->label, y->label);
    return order ? order : (x->doubt < y->doubt) - (x->doubt > y->doubt);
}

tp_status tp_word_limits_find(tp_suspects *s, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    if (!tp_corpus_aligns(corpus)) return TP_OK;
    worst_word *words = calloc(corpus->n_items, sizeof *words);
    size_t count = 0;
    s->word_limits = words ? calloc(corpus->n_items, sizeof *s->word_limits) : NULL;
    for (size_t i = 0; i < corpus->n_items && s->word_limits; i++) {
        s->word_limits[i] = TP_MAX_WORD_DOUBT;
        if (!tp_item_is_kept(&corpus->items[i]) || isnan(tp_measure_of(corpus, &corpus->items[i], TP_WORD_DOUBT)))
            continue;
        words[count] = (worst_word){s->aligned(s->aligner, &corpus->items[i]).worst_word, i};
        count += strlen(words[count].word.label) >= LEAST_WORD_BYTES;
    }
    if (count > 0) qsort(words, count, sizeof *words, compare_words);
    for (size_t i = 0, first = 0; i < count; i++) {
        if (strcmp(words[i].word.label, words[first].word.label) != 0) first = i;
        size_t other = i == first ? i + 1 : first;
        if (other < count && strcmp(words[other].word.label, words[i].word.label) == 0)
            s->word_limits[words[i].item] =
                fminf(fmaxf(OVER_ELSEWHERE * words[other].word.doubt, TP_MAX_WORD_DOUBT), MOST_LIMIT);
    }
    free(words);
    return s->word_limits ? TP_OK : tp_fail_memory(err);
}
