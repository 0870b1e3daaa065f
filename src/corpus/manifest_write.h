/* A line of an output manifest. */
#ifndef TP_CORPUS_MANIFEST_WRITE_H
#define TP_CORPUS_MANIFEST_WRITE_H

#include "corpus/manifest.h"
#include "dsp/grid.h"

/* What a build puts in place of the entry's own values. */
typedef struct {
    const char *audio_filepath;
    const char *normalized_text;
    int64_t n_samples;
    const char *speaker_name; /* written instead of the id, unless it is NULL */
    int64_t speaker_id;       /* -1 if the corpus names no speakers */
} tp_prepared_entry;

/* Appends the entry's fields in their own order and spelling, except that the prepared values replace theirs, and that
 * those which would make a trainer read something else move under "source". */
tp_status tp_manifest_put_line(const tp_entry *entry, const tp_prepared_entry *prepared, const tp_grid *grid,
                               tp_buf *out, tp_error *err);

#endif
