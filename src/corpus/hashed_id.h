/* The id of an entry whose audio's stem will not do. */
#ifndef TP_CORPUS_HASHED_ID_H
#define TP_CORPUS_HASHED_ID_H

#include "corpus/manifest.h"

/* File systems allow 255 bytes, and an id may gain a hash, a number and an extension. */
enum { TP_MAX_STEM_BYTES = 200, TP_ID_HASH_DIGITS = 12 };

/* Replaces `id` with the stem, and a hash of the path as written and of the span. */
void tp_hashed_id(const tp_entry *entry, const char *stem, tp_buf *id);

#endif
