#include "corpus/hashed_id.h"

#include "base/hash.h"
#include "base/utf8.h"

#include <inttypes.h>

void tp_hashed_id(const tp_entry *entry, const char *stem, tp_buf *id) {
    uint64_t hash = tp_hash_text(0, entry->audio_filepath);
    if (entry->has_offset) hash = tp_hash_double(tp_hash_double(hash, entry->offset_s), entry->duration_s);
    tp_buf_clear(id);
    tp_buf_printf(id, "%.*s-%0*" PRIx64, TP_CUT(stem, TP_MAX_STEM_BYTES), TP_ID_HASH_DIGITS,
                  hash >> (64 - 4 * TP_ID_HASH_DIGITS));
}
