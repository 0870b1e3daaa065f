/* Where the aligner's model comes from: the setting aligner_model, else DIR/aligner.model until --refit, else training
 * on a sample of the corpus. A shard never trains, since all must use one model. */
#ifndef TP_COMMANDS_ALIGN_MODEL_H
#define TP_COMMANDS_ALIGN_MODEL_H

#include "commands/align/stage.h"

/* Fills the model and its hash and path. Writes nothing. `is_shared` is for shards and their merge. */
tp_status tp_aligner_model_get(tp_aligning *aligning, bool is_shared, tp_error *err);

/* Writes the model if this run trained it. */
tp_status tp_aligner_model_save(const tp_aligning *aligning, tp_error *err);

#endif
