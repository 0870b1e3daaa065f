/* Training the model from nothing but clips and their transcripts. */
#ifndef TP_ALIGNER_TRAIN_H
#define TP_ALIGNER_TRAIN_H

#include "aligner/align.h"
#include "base/pool.h"
#include "text/pronunciation.h"

typedef struct tp_training_clip {
    tp_pronunciation transcript; /* with at least one word */
    tp_cepstra cepstra;          /* with at least one frame; training normalises them in place */
    tp_buf speaker;              /* not empty */
    /* For a text that can be read in several ways, or NULL. It replaces the transcript with the reading that the model
     * so far hears. A model that had learnt the first guess would go on hearing it. */
    tp_status (*revise)(struct tp_training_clip *clip, const tp_acoustic_model *model, tp_align_work *work,
                        tp_error *err);
    const void *corpus, *item; /* for that function */
} tp_training_clip;

void tp_training_clip_free(tp_training_clip *clip);

/* Starts as {0}. */
typedef struct {
    tp_training_clip *clips;
    size_t count, capacity;
    double seconds;
} tp_training_sample;

void tp_training_sample_free(tp_training_sample *sample);

/* There is at least one clip. The model is the same for any number of threads: clips are aligned one to a thread, and
 * mixtures fitted one to a thread, so no sum is shared. Free the model after a failure too. */
tp_status tp_aligner_train(tp_training_clip *clips, size_t n_clips, tp_model_kind kind, tp_simd simd,
                           const tp_pool *pool, tp_acoustic_model *model, tp_error *err);

#endif
