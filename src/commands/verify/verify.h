/* Verification from the files on disk, whoever wrote them. It writes nothing. */
#ifndef TP_COMMANDS_VERIFY_VERIFY_H
#define TP_COMMANDS_VERIFY_VERIFY_H

#include "base/findings.h"
#include "base/pool.h"
#include "compute/invariant.h"
#include "config/settings.h"

typedef struct {
    const char *dir; /* NULL: the data that the settings' NeMo command would read */
    const tp_settings *settings;
    bool deep, strict;
    tp_device_choice device;
    tp_pool pool;
    unsigned nemo_versions; /* that will train on it; 0 if that is not known */
} tp_verify_request;

/* Fills `report` whenever it ran to its end, which includes failing with "verification_failed". */
tp_status tp_verify_run(const tp_verify_request *request, tp_report *report, tp_error *err);

#endif
