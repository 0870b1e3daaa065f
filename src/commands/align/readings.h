/* Choosing, by the audio, how each number or abbreviation of a text was read. Every reading is made into the corpus's
 * own units and searched in turn, so this serves letters, lexicons, tokenizers and G2P alike. */
#ifndef TP_COMMANDS_ALIGN_READINGS_H
#define TP_COMMANDS_ALIGN_READINGS_H

#include "aligner/train.h"
#include "commands/align/input.h"

/* That the aligner can tell apart, as it cannot if the tokens come with the entry. */
bool tp_has_several_readings(const tp_corpus *corpus, const tp_transcript *transcript);

/* Folds the readings and their priors into `key`. */
uint64_t tp_readings_hash(uint64_t key, const tp_expansions *expansions);

/* The input has its transcript, and the cepstra are normalised and adapted. Replaces `choices` with what
 * tp_written.choices takes, and leaves the transcript in any of its readings. */
tp_status tp_readings_choose(const tp_corpus *corpus, const tp_acoustic_model *model, tp_aligner_input *input,
                             const tp_cepstra *cepstra, tp_align_work *work, tp_buf *choices, tp_error *err);

/* For tp_training_clip.revise. */
tp_status tp_readings_revise(tp_training_clip *clip, const tp_acoustic_model *model, tp_align_work *work,
                             tp_error *err);

#endif
