/* An entry as the aligner takes it: its transcript in the build's units, and its audio as cepstra. */
#ifndef TP_PIPELINE_ALIGNER_INPUT_H
#define TP_PIPELINE_ALIGNER_INPUT_H

#include "aligner/spelling.h"
#include "aligner/timeline.h"
#include "pipeline/entry_text.h"
#include "pipeline/state.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_transcript transcript;
    tp_timeline timeline;
    tp_spelling_work work;
    tp_buf tokens;
    tp_entry_text spoken;
} tp_spelt;

/* Fills spelt->transcript with at least one word, or fails with TP_ERR_DATA. */
tp_status tp_entry_spell(const tp_build *build, const tp_entry *entry, tp_spelt *spelt, tp_error *err);
void tp_spelt_free(tp_spelt *spelt);

/* A worker's scratch. Starts as {0}. */
typedef struct {
    tp_entry entry;
    tp_spelt spelt;
    tp_buf speaker; /* as tp_label_of gives it */
    tp_buf path, real_path;
    uint64_t key; /* of the transcript, the speaker, and the audio's path, size, time and span */
    tp_floats samples;
    tp_cepstra_work cepstra;
} tp_listener;

/* Fills all but the audio, which tp_listener_hear then decodes. */
tp_status tp_listener_read(const tp_build *build, const tp_item *item, tp_listener *listener, tp_error *err);
tp_status tp_listener_hear(const tp_build *build, tp_listener *listener, tp_cepstra *cepstra, tp_error *err);
void tp_listener_free(tp_listener *listener);

#endif
