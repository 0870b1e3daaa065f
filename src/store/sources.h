/* Recordings go by their content. Each is hashed once, and again only when its seal breaks. */
#ifndef TP_STORE_SOURCES_H
#define TP_STORE_SOURCES_H

#include "store/store.h"

/* Brings record->source up to date for this part of the recording at `path`. *was_read says whether that took more
 * than a look. A file that may not be read is TP_ERR_DATA "audio_undecodable". Threads may call it for their own
 * records. */
tp_status tp_store_identify_source(tp_store *store, tp_record *record, const char *path, tp_part part, bool *was_read,
                                   tp_error *err);

#endif
