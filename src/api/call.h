/* What the public functions share. Each runs in the C locale, since the files we write need "." in their numbers. */
#ifndef TP_API_CALL_H
#define TP_API_CALL_H

#include "ttsprep/ttsprep.h"

#include "base/findings.h"
#include "base/pool.h"
#include "compute/invariant.h"
#include "config/settings.h"

#include <locale.h>

struct ttsprep_settings {
    tp_settings values;
    tp_hydra_command command; /* empty unless they came from a YAML file */
    char *config;             /* as it was given, or NULL */
};

struct ttsprep_report {
    tp_report parts;
};

typedef struct {
    locale_t ours, callers;
} tp_call;

tp_status tp_call_enter(tp_call *call, tp_error *err);
/* Returns `status`. */
tp_status tp_call_leave(const tp_call *call, tp_status status);

/* The same around a command, which has a report unless it stopped part-way. */
tp_status tp_call_begin_command(tp_call *call, const ttsprep_options *options, ttsprep_report **report, tp_error *err);
tp_status tp_call_end_command(const tp_call *call, tp_status status, ttsprep_report **report);

/* Each takes NULL for the defaults. */
/* So that a later release can give these slots a meaning. */
tp_status tp_check_reserved(void *const *slots, size_t count, tp_error *err);

const ttsprep_options *tp_options_or_defaults(const ttsprep_options *options);
tp_pool tp_options_pool(const ttsprep_options *options);
tp_device_choice tp_options_device(const ttsprep_options *options);

#endif
