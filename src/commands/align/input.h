/* An entry as the aligner takes it: its transcript in the corpus's units, and its audio as cepstra. */
#ifndef TP_COMMANDS_ALIGN_INPUT_H
#define TP_COMMANDS_ALIGN_INPUT_H

#include "aligner/cepstra.h"
#include "corpus/corpus.h"

/* A worker's. Starts as {0}. */
typedef struct {
    tp_entry entry;
    tp_transcript transcript;
    tp_buf speaker; /* as tp_label_of gives it */
    tp_buf path;
    tp_chain chain;
    tp_cepstra_work cepstra;
} tp_aligner_input;

/* Fills all but the audio, which tp_aligner_input_analyse then decodes. */
tp_status tp_aligner_input_read(const tp_corpus *corpus, const tp_item *item, tp_aligner_input *input, tp_error *err);
tp_status tp_aligner_input_analyse(const tp_corpus *corpus, tp_aligner_input *input, tp_simd simd, tp_cepstra *cepstra,
                                   tp_error *err);
void tp_aligner_input_free(tp_aligner_input *input);

#endif
