/* Writing Praat's TextGrid, in its long text form and UTF-8. */
#ifndef TP_LABELS_TEXTGRID_WRITE_H
#define TP_LABELS_TEXTGRID_WRITE_H

#include "labels/alignment.h"

typedef struct {
    const char *name;
    const tp_alignment *intervals; /* without gaps from 0 to the end, and none of no length, as Praat requires */
} tp_named_tier;

/* Replaces `file`. The grid ends where the first tier does. */
tp_status tp_textgrid_encode(const tp_named_tier *tiers, size_t n_tiers, tp_buf *file, tp_error *err);

#endif
