/* `ttsprep segment`: long recordings with their texts, to a manifest of clips. */
#ifndef TP_COMMANDS_SEGMENT_COMMAND_H
#define TP_COMMANDS_SEGMENT_COMMAND_H

#include "config/settings.h"
#include "corpus/plan.h"
#include "corpus/sources/source.h"

typedef struct {
    tp_paths sources;
    const tp_settings *settings;
    tp_source_request output; /* the manifests, the split and the speakers, as for `manifest` */
} tp_segment_request;

tp_status tp_segment_run(const tp_segment_request *request, tp_report *report, tp_error *err);

#endif
