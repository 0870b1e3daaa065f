/* One utterance: finding what of it is out of date, and the arrays that will replace that. */
#ifndef TP_COMMANDS_BUILD_PREPARE_H
#define TP_COMMANDS_BUILD_PREPARE_H

#include "commands/build/pitch_ranges.h"
#include "commands/build/tokens.h"
#include "compute/backend.h"
#include "corpus/read_ahead.h"
#include "store/outputs.h"

/* What the workers share. */
typedef struct {
    const tp_corpus *corpus;
    tp_token_stage *tokens;
    const tp_pitch_ranges *pitch_ranges;
    tp_decoded *decoded;
    tp_simd simd;
    tp_backend *backend;
} tp_prepare_stage;

/* An utterance while it waits in a batch. Starts as {0} and is reused. */
typedef struct {
    tp_utterance utterance;
    tp_buf source_path; /* as found from the manifest */
    tp_buf link_target; /* the same, absolute and with links resolved, if the audio is linked */
    bool is_filtered;   /* a failure of tp_prepare is through no fault of the entry */
    bool was_known;     /* the recorded facts served */
    tp_outputs outputs;
    tp_buf wav; /* the file, or its header alone if the batch keeps the samples */
    tp_job job;
} tp_prepared;

/* A worker's scratch. Starts as {0}, but for the two stages. */
typedef struct {
    const tp_prepare_stage *stage;
    tp_token_work tokens;
    tp_clip_work clip;
    tp_read_ahead ahead;
    tp_speech_work *speech;
    tp_store_work store;
    tp_floats frames;
} tp_prepare_work;

/* Finds what of the item is missing or out of date on disk, and makes the job that will compute it. TP_ERR_DATA leaves
 * the item out. */
tp_status tp_prepare(tp_prepare_work *work, tp_item *item, tp_prepared *prepared, tp_error *err);

/* The tp_facts_output_samples() samples, if the job needs them, until the next utterance is prepared. */
const float *tp_prepared_samples(const tp_prepare_work *work, const tp_prepared *prepared);

/* Once the job is in a batch. Copies the audio to be written, unless the batch will lend it. */
tp_status tp_prepared_keep_audio(const tp_prepare_work *work, tp_prepared *prepared, tp_error *err);

/* Takes the sums and warnings that need the features, once the job is finished without a fault. TP_ERR_DATA rejects the
 * item. */
tp_status tp_prepared_conclude(tp_prepare_work *work, tp_prepared *prepared, tp_error *err);

/* Then gives the store its files. */
tp_status tp_prepared_put(tp_prepare_work *work, const tp_prepared *prepared, tp_error *err);

void tp_prepared_free(tp_prepared *prepared);
void tp_prepare_work_free(tp_prepare_work *work);

#endif
