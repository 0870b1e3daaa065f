/* What an utterance's files depend on, as the inputs of their keys. */
#ifndef TP_COMMANDS_BUILD_KEYS_H
#define TP_COMMANDS_BUILD_KEYS_H

#include "commands/build/prepare.h"

/* Once the facts, tokens and durations are known. `link_target` is "" unless the audio is linked. */
void tp_utterance_keys(const tp_prepare_stage *stage, const tp_utterance *utterance, const char *link_target,
                       uint64_t keys[TP_N_KINDS]);

#endif
