/* The main stage: each worker prepares a batch, has the back end compute and verify it, and only then writes it. */
#ifndef TP_COMMANDS_BUILD_WORKERS_H
#define TP_COMMANDS_BUILD_WORKERS_H

#include "commands/build/prepare.h"

/* Gives every pending item its outcome. It opens and closes the stage's back end. */
tp_status tp_workers_run(tp_prepare_stage *stage, tp_device *device, tp_error *err);

#endif
