/* Where an entry's labels come from, if they are not the tokens of its text. */
#ifndef TP_CORPUS_ENTRY_LABELS_H
#define TP_CORPUS_ENTRY_LABELS_H

#include "corpus/alignment_index.h"
#include "corpus/corpus.h"

/* Whether the entry's tokens come from an alignment file rather than from its own fields. */
bool tp_uses_alignment(const tp_corpus *corpus, const tp_entry *entry);
tp_status tp_item_alignment(const tp_corpus *corpus, const tp_item *item, const tp_entry *entry,
                            tp_found_alignment *found, tp_error *err);

/* Whether the tokens are the phones and pauses of the text's words, rather than a list that is only timed. */
static inline bool tp_stores_aligned_phones(const tp_corpus *corpus) {
    return corpus->text.units == TP_UNITS_LEXICON || corpus->text.units == TP_UNITS_LETTERS ||
           corpus->text.units == TP_UNITS_G2P;
}

/* Whether the entry lists names with durations in seconds, to which a pause may be added as to any alignment. */
bool tp_may_gain_pause(const tp_entry *entry);

/* Whether every number of the array is whole. */
bool tp_are_whole(const cJSON *numbers);

#endif
