/* One run of `build`: its corpus, its store and the state of each stage. Only build.c and what describes the whole
 * run take all of it. */
#ifndef TP_COMMANDS_BUILD_STAGES_H
#define TP_COMMANDS_BUILD_STAGES_H

#include "commands/build/pitch_ranges.h"
#include "commands/build/tokens.h"
#include "commands/request.h"
#include "trainers/trainer.h"

typedef struct {
    const tp_request *request;
    const tp_trainer *trainer;
    tp_simd simd;
    tp_device *device;
    tp_findings findings;
    tp_store store;
    tp_corpus corpus;
    tp_aligning aligning;
    tp_pitch_ranges pitch_ranges;
    tp_token_stage tokens;
    size_t n_only_copies; /* see tp_sweep */
} tp_build;

#endif
