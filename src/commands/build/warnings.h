/* The warnings that need the corpus as a whole, for after the workers. */
#ifndef TP_COMMANDS_BUILD_WARNINGS_H
#define TP_COMMANDS_BUILD_WARNINGS_H

#include "commands/build/tokens.h"

/* Judges the suspects, which may filter them out, and writes their files. */
tp_status tp_warn_of_suspects(const tp_aligning *aligning, size_t *n_suspects, tp_error *err);
tp_status tp_warn_of_settings(const tp_corpus *corpus, tp_error *err);
tp_status tp_warn_of_sound(const tp_corpus *corpus, tp_error *err);
/* Lists all that a pinned table lacks. */
tp_status tp_warn_of_symbols(const tp_token_stage *tokens, tp_error *err);
tp_status tp_warn_of_training_set(const tp_corpus *corpus, tp_error *err);

#endif
