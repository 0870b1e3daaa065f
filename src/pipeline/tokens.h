/* An utterance's tokens and durations, from its text, its alignment, its own manifest fields or the aligner. */
#ifndef TP_PIPELINE_TOKENS_H
#define TP_PIPELINE_TOKENS_H

#include "align/words.h"
#include "pipeline/aligner_input.h"
#include "pipeline/entry_text.h"
#include "pipeline/manifest_durations.h"

/* A worker's scratch. Starts as {0}. */
typedef struct {
    tp_buf text, label;
    tp_entry_text spoken;
    tp_found_alignment found;
    tp_spelt spelt;
    tp_durations timing;
    tp_label_fit_work fit;
    tp_words_work words;
    tp_ints listed; /* the ids of the tokens that the entry lists, or of its text's */
} tp_token_work;

void tp_token_work_free(tp_token_work *work);

/* After tp_entry_text_read into work->spoken: fills `tokens` and, if the build has them, `durations`, and sets
 * fits_text_tokens. */
tp_status tp_tokens_make(tp_build *build, tp_item *item, const tp_entry *entry, const tp_clip_facts *clip,
                         tp_token_work *work, tp_ints *tokens, tp_ints *durations, tp_error *err);

/* After tp_tokens_make: warns of labels that were cut or added. */
tp_status tp_tokens_warn(tp_build *build, tp_place place, const tp_token_work *work, tp_error *err);

/* Whether the entry's tokens come from an alignment file rather than from its own fields. */
bool tp_uses_alignment(const tp_build *build, const tp_entry *entry);
tp_status tp_item_alignment(const tp_build *build, const tp_item *item, const tp_entry *entry,
                            tp_found_alignment *found, tp_error *err);

/* Whether the tokens are the phones and pauses that the aligner finds, rather than a list that it only times. */
static inline bool tp_stores_aligned_phones(const tp_build *build) {
    return build->aligner_units == TP_UNITS_LEXICON || build->aligner_units == TP_UNITS_LETTERS;
}

#endif
