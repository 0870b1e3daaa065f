/* NeMo's preparation scripts, with their own arguments, files and printed lines. */
#ifndef TP_COMMANDS_SCRIPTS_RUN_H
#define TP_COMMANDS_SCRIPTS_RUN_H

#include "trainers/verification.h"

typedef struct {
    const char *name; /* may have a folder and ".py" */
    const char *const *words;
    size_t n_words;
    tp_device_choice device;
    tp_pool pool;
    bool has_thread_count; /* the pool's then goes before the script's own */
} tp_script_request;

/* Fills `report` unless the command line, a configuration or the system is at fault. */
tp_status tp_script_run(const tp_script_request *request, tp_report *report, tp_error *err);

#endif
