/* Holding a training command to the checkpoints that it starts from. NeMo stops at a weight of another shape, but loads
 * one whose rows mean other symbols, or that was trained on another mel, without a word. */
#ifndef TP_TRAINERS_NEMO_FINETUNING_H
#define TP_TRAINERS_NEMO_FINETUNING_H

#include "base/findings.h"
#include "trainers/nemo/yaml.h"

/* Starts as {0}, but for what the caller gives. */
typedef struct {
    tp_yaml *yaml;
    const tp_tokenizer *tokenizer; /* the command's; NULL if it cannot be followed */
    const char *fix;               /* for a mismatch; NULL gives advice to build with -c */
    const tp_layout *const *layouts;
    tp_findings *findings;
    const char *unchecked; /* out: what could not be compared, or NULL */
} tp_finetuning;

/* Does nothing for a command that starts from no checkpoint. */
tp_status tp_finetuning_check(tp_finetuning *finetuning, tp_error *err);

/* The checkpoint's own tokenizer. It stays NULL if there is a fault, which tp_finetuning_check reports. */
tp_status tp_finetuning_tokenizer(const char *path, const tp_layout *const *layouts, tp_tokenizer **tokenizer,
                                  tp_error *err);

#endif
