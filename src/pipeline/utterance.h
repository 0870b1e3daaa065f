/* One utterance in memory: what is out of date, and the arrays that will replace it. */
#ifndef TP_PIPELINE_UTTERANCE_H
#define TP_PIPELINE_UTTERANCE_H

#include "pipeline/backend.h"
#include "pipeline/clip.h"
#include "pipeline/read_ahead.h"
#include "pipeline/tokens.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_item *item;
    tp_entry entry;
    tp_buf source_path; /* as found from the manifest */
    tp_buf real_path;   /* absolute, with links resolved */
    tp_clip_facts facts;
    int64_t n_frames;

    uint32_t wanted, stale, computed; /* a TP_BIT for each file */
    uint64_t keys[TP_N_FILES];

    tp_buf wav;
    tp_ints tokens, durations;
    tp_floats floats[TP_N_TENSOR_FILES]; /* by tp_file_kind; unused for the two above */
    tp_job job;
} tp_utterance;

/* A worker's scratch. Starts as {0}, but for the back end. */
typedef struct {
    tp_clip_work clip;
    tp_read_ahead ahead;
    tp_token_work tokens;
    const tp_backend *backend;
    tp_speech_work *speech;
    tp_prior_work prior;
    tp_floats frames;
    tp_buf path;
} tp_utterance_work;

/* Finds what of the item is missing or out of date on disk, and makes the job that will compute it.  TP_ERR_DATA
 * rejects the item. */
tp_status tp_utterance_prepare(tp_build *build, tp_item *item, tp_utterance_work *work, tp_utterance *utterance,
                               tp_error *err);

/* The tp_facts_output_samples() samples, if the job needs them, until the next utterance is prepared. */
const float *tp_utterance_samples(const tp_utterance_work *work, const tp_utterance *utterance);

/* Takes the sums and warnings that need the features, once the job is finished without a fault. TP_ERR_DATA rejects the
 * item. */
tp_status tp_utterance_conclude(tp_build *build, tp_utterance_work *work, tp_utterance *utterance, tp_error *err);

/* A tensor file's type, shape and, if it was computed, data. The data of a bool tensor is still floats, and a mel is
 * still [n_mels, frames]. */
tp_tensor tp_utterance_tensor(const tp_build *build, const tp_utterance *utterance, tp_file_kind file);

void tp_utterance_free(tp_utterance *utterance);
void tp_utterance_work_free(tp_utterance_work *work);

#endif
