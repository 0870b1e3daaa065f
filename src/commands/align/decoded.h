/* What one decoding of a recording gave, kept for the later passes of the same run: the aligner's features, from
 * training to aligning, and the finished clip, from either of those to the build's workers. It lies in a spill in the
 * output folder, under the hash of the recording. What is not found there is decoded again, with the same result.
 * An item belongs to one thread at a time, whose tp_store_identify_source comes first. */
#ifndef TP_COMMANDS_ALIGN_DECODED_H
#define TP_COMMANDS_ALIGN_DECODED_H

#include "aligner/cepstra.h"
#include "base/spill.h"
#include "corpus/corpus.h"

typedef enum { TP_KEEPS_NOTHING, TP_KEEPS_FEATURES, TP_KEEPS_FEATURES_AND_CLIPS } tp_keeping;

/* Starts as {0}, which keeps nothing. */
typedef struct {
    const tp_corpus *corpus;
    tp_keeping keeping;
    tp_spill spill;
    tp_spilled *features, *clips; /* [n_items] */
} tp_decoded;

tp_status tp_decoded_open(tp_decoded *decoded, const tp_corpus *corpus, tp_keeping keeping, tp_error *err);
void tp_decoded_close(tp_decoded *decoded);

/* The cepstra are as tp_cepstra_compute left them, and `loud` has a byte for each frame. */
void tp_decoded_put_features(tp_decoded *decoded, const tp_item *item, const tp_cepstra *cepstra, const tp_buf *loud);
tp_status tp_decoded_take_features(tp_decoded *decoded, const tp_item *item, tp_cepstra *cepstra, tp_buf *loud,
                                   bool *is_found, tp_error *err);

/* Whether the workers will want this item's samples, and would take longer to make them than to read them. */
bool tp_decoded_wants_clip(const tp_decoded *decoded, const tp_item *item, const tp_audio_info *info);
/* After tp_clip_finish, of a clip that is not linked. */
void tp_decoded_put_clip(tp_decoded *decoded, const tp_item *item, const tp_clip_work *work,
                         const tp_clip_facts *facts);
/* If it is found, this does what tp_clip_load does. */
tp_status tp_decoded_take_clip(tp_decoded *decoded, const tp_item *item, tp_clip_work *work, tp_clip_facts *facts,
                               bool *is_found, tp_error *err);

#endif
