/* A YAML file and its overrides on ttsprep's command line, where a user may take a bare key=value for our own. */
#ifndef TP_TRAINERS_NEMO_COMMAND_H
#define TP_TRAINERS_NEMO_COMMAND_H

#include "hydra/yaml_reader.h"

/* As tp_hydra_command_read, but advice about a key that is one of our settings points to --set. An override that adds
 * such a key, which nothing in the file then reads, is left out of command->overrides and noted in idle_override. */
tp_status tp_nemo_command_read(const char *path, const char *const *overrides, size_t n_overrides,
                               tp_hydra_command *command, tp_error *err);

#endif
