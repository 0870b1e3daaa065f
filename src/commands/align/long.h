/* Entries that are too long to learn from whole, in `align`. Their words are found as `segment` finds them, and the
 * forced aligner then takes them a piece at a time. A build does not do this, since its tokens must all be spoken. */
#ifndef TP_COMMANDS_ALIGN_LONG_H
#define TP_COMMANDS_ALIGN_LONG_H

#include "commands/align/input.h"
#include "commands/align/sample.h"

/* For an input that has been read. Leaves `segments` empty if it is to be aligned whole: it is a clip, or it lasts a
 * few minutes and its words cannot be found. A longer one then fails with TP_ERR_DATA. */
tp_status tp_long_entry_align(const tp_corpus *corpus, const tp_acoustic_model *model, tp_simd simd,
                              tp_aligner_input *input, tp_align_work *work, tp_aligned *aligned, tp_buf *segments,
                              tp_error *err);

/* Adds pieces of these items, as much of each as of any other, until the sample is full. */
tp_status tp_long_entries_sample(const tp_corpus *corpus, tp_simd simd, const tp_ints *items,
                                 tp_training_sample *sample, tp_error *err);

#endif
