/* An entry as the aligner takes it: its transcript in the corpus's units, and its audio as cepstra. */
#ifndef TP_COMMANDS_ALIGN_INPUT_H
#define TP_COMMANDS_ALIGN_INPUT_H

#include "commands/align/decoded.h"

/* A worker's. Starts as {0}. */
typedef struct {
    const tp_item *item;
    tp_entry entry;
    tp_transcript transcript;
    tp_buf speaker; /* as tp_label_of gives it */
    tp_buf path;
    tp_clip_work clip;
    tp_cepstra_work cepstra;
    tp_buf loud; /* for each frame, as tp_sound_mark_loud gives it */
} tp_aligner_input;

/* Fills all but the audio, which tp_aligner_input_analyse then takes. */
tp_status tp_aligner_input_read(const tp_corpus *corpus, const tp_item *item, tp_aligner_input *input, tp_error *err);
/* Gives the cepstra and `loud`, which an earlier pass may have left in `decoded`. Leaves there the clip for a build's
 * workers, and with `is_needed_again` these features too. */
tp_status tp_aligner_input_analyse(const tp_corpus *corpus, tp_decoded *decoded, bool is_needed_again,
                                   tp_aligner_input *input, tp_simd simd, tp_cepstra *cepstra, tp_error *err);
void tp_aligner_input_free(tp_aligner_input *input);

#endif
