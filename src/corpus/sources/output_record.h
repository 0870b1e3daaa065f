/* What `ttsprep manifest` remembers of a manifest NAME, in the hidden file .NAME.ttsprep beside it: a line with the
 * hash of what it wrote, and a line for each manifest that has held the other side of the split. */
#ifndef TP_CORPUS_SOURCES_OUTPUT_RECORD_H
#define TP_CORPUS_SOURCES_OUTPUT_RECORD_H

#include "base/names.h"

/* Starts as {0}. */
typedef struct {
    tp_buf folder, path; /* of the record */
    bool has_hash;
    uint64_t hash;
    tp_names partners; /* real paths */
} tp_output_record;

/* `manifest` is a real path. If it has no record, the manifests beside it that are named for validation are taken for
 * its partners. */
tp_status tp_output_record_read(const char *manifest, tp_output_record *record, tp_error *err);

/* Adds `partner`, which may be NULL. Others are forgotten if they no longer exist, or were only taken for partners. */
tp_status tp_output_record_write(tp_output_record *record, uint64_t hash, const char *partner, tp_error *err);

void tp_output_record_free(tp_output_record *record);

#endif
