/* A YAML file or checkpoint and its overrides on ttsprep's command line, where a user may take a bare key=value for our
 * own. */
#ifndef TP_TRAINERS_NEMO_COMMAND_H
#define TP_TRAINERS_NEMO_COMMAND_H

#include "config/settings.h"

/* As tp_hydra_command_read, but advice about a key that is one of our settings points to --set. An override that adds
 * such a key, which nothing in the file then reads, is left out of command->overrides and noted in idle_override. */
tp_status tp_nemo_command_read(const char *path, const char *const *overrides, size_t n_overrides,
                               tp_hydra_command *command, tp_error *err);

/* The settings of a command that was read with those overrides. */
tp_status tp_nemo_command_settings(tp_hydra_command *command, const char *const *overrides, size_t n_overrides,
                                   tp_settings *settings, tp_error *err);

#endif
