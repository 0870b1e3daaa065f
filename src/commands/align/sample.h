/* The clips that the aligner learns from: the whole of a small corpus, or as much of each speaker as of any other, up
 * to a fixed length. The choice depends on the manifests alone. */
#ifndef TP_COMMANDS_ALIGN_SAMPLE_H
#define TP_COMMANDS_ALIGN_SAMPLE_H

#include "aligner/train.h"
#include "commands/align/decoded.h"

enum {
    TP_MIN_TRAINING_S = 30, /* or the next two, for short clips */
    TP_MIN_TRAINING_CLIPS = 10,
    TP_MIN_TRAINING_CLIPS_S = 15,
    TP_GOOD_TRAINING_S = 600, /* with less, there is a warning */
    TP_MAX_TRAINING_S = 7200,
    TP_MAX_TRAINING_CLIP_S = 60
};

/* Fails with TP_ERR_DATA "too_little_audio". Free the sample after a failure too. */
tp_status tp_training_sample_take(const tp_corpus *corpus, tp_simd simd, tp_decoded *decoded, bool with_long_entries,
                                  tp_training_sample *sample, tp_error *err);

#endif
