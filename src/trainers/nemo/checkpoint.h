/* A .nemo file: a tar archive of a model's configuration, its weights and its tokenizer's files. Of the weights only
 * the description at their start is read, and nothing in it is executed. */
#ifndef TP_TRAINERS_NEMO_CHECKPOINT_H
#define TP_TRAINERS_NEMO_CHECKPOINT_H

#include "hydra/yaml_reader.h"
#include "tensor/pickle.h"

/* The keys below `model` whose values may name a member of the archive. Ends with NULL. */
extern const char *const tp_artifact_keys[];

/* Starts as {0}. Free it even after a failure. */
typedef struct {
    tp_hydra_command command; /* the model's configuration under `model`, with ARCHIVE/NAME for each member it names */
    tp_buf weights_start;
    tp_pickle weights;
} tp_checkpoint;

bool tp_is_checkpoint_path(const char *path);

/* A fault of the file is TP_ERR_USAGE, "bad_checkpoint". */
tp_status tp_checkpoint_read(const char *path, tp_checkpoint *checkpoint, tp_error *err);
void tp_checkpoint_free(tp_checkpoint *checkpoint);

/* The first dimension of the tensor of that name in the state dict, or 0 if there is none. */
int64_t tp_checkpoint_rows(const tp_checkpoint *checkpoint, const char *name);

/* Fills a command, which starts as {0}, with a whole configuration that fine-tunes the checkpoint. */
tp_status tp_checkpoint_command(const char *path, tp_hydra_command *command, tp_error *err);

/* Appends such a command's configuration, with ??? for every path that nemo.args gives. */
tp_status tp_checkpoint_put_yaml(const tp_hydra_command *command, tp_buf *out, tp_error *err);

#endif
