/* Training the model from nothing but clips and their transcripts. */
#ifndef TP_ALIGNER_TRAIN_H
#define TP_ALIGNER_TRAIN_H

#include "aligner/model.h"
#include "base/pool.h"
#include "text/pronunciation.h"

typedef struct {
    tp_pronunciation transcript; /* with at least one word */
    tp_cepstra cepstra;          /* with at least one frame; training normalises them in place */
    tp_buf speaker;              /* not empty */
} tp_training_clip;

/* There is at least one clip. The model is the same for any number of threads: clips are aligned one to a thread, and
 * mixtures fitted one to a thread, so no sum is shared. Free the model after a failure too. */
tp_status tp_aligner_train(tp_training_clip *clips, size_t n_clips, tp_model_kind kind, tp_simd simd,
                           const tp_pool *pool, tp_acoustic_model *model, tp_error *err);

#endif
