/* `ttsprep manifest`: find the clips, measure them, split them, and write the manifests. */
#ifndef TP_CORPUS_SOURCES_SOURCE_H
#define TP_CORPUS_SOURCES_SOURCE_H

#include "ttsprep/manifest.h"

#include "base/findings.h"
#include "base/pool.h"

typedef struct {
    const char *source, *output; /* the first is for messages, if there are several */
    ttsprep_manifest_options options;
    bool strict;
    tp_pool pool;
} tp_source_request;

/* request->source is not read. */
tp_status tp_source_run(ttsprep_strings sources, const tp_source_request *request, tp_report *report, tp_error *err);

#endif
