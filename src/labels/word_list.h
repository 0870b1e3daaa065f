/* Text or labels as words that can be compared: their letters, without case, accents or punctuation. */
#ifndef TP_LABELS_WORD_LIST_H
#define TP_LABELS_WORD_LIST_H

#include "labels/alignment.h"

/* In a script without spaces each letter is a word of its own, and weighs less. */
enum { TP_WORD_WEIGHT = 12 };

typedef struct {
    size_t start, end; /* in the list's letters */
    int weight;        /* 0 for a name of silence, which may also be a word that is said */
    int max_spoken;    /* the most weight that it may stand for, if it is wild */
    bool is_wild;      /* its letters do not tell what is said: <unk>, a number, a symbol */
    uint64_t scripts;  /* a bit for each block of Unicode that its letters are from */
} tp_listed_word;

/* Starts as {0} and is reused. */
typedef struct {
    tp_ints letters;
    tp_listed_word *words;
    size_t count, capacity;
    uint64_t scripts; /* of all the words */
} tp_word_list;

/* Both replace the list. */
tp_status tp_word_list_of_text(const char *text, tp_word_list *list, tp_error *err);
tp_status tp_word_list_of_labels(const tp_alignment *alignment, tp_word_list *list, tp_error *err);

/* Whether the labels, which `list` was made of, are words rather than phones or names of events. */
bool tp_labels_are_words(const tp_alignment *alignment, const tp_word_list *list);

void tp_word_list_free(tp_word_list *list);

#endif
