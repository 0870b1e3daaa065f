/* The ledger: what a build wrote, from what, and what it learned, so that a rerun can skip it.
 *
 * The file is three lines and then records, each appended as soon as it is known; the last record of an id counts.
 *
 *   ttsprep ledger 2
 *   kinds log_mel pitch ...              in the order of the bits of a record's mask
 *   facts source_key:8 n_samples:8 ...   with their sizes in bytes, in the order of a record's facts
 *
 * A record is little-endian: two 64-bit words with the id's length in bytes and the mask, the id (NUL-terminated and
 * padded to a word), the facts, one tp_stored_file for each bit of the mask, and a hash of all those and of the last
 * two lines. Reading stops at the first damaged record, which costs only work that is done again. Kinds and facts
 * that the reader does not know are passed over, and a fact that is missing is measured again. */
#ifndef TP_STORE_LEDGER_H
#define TP_STORE_LEDGER_H

#include "base/names.h"
#include "store/record.h"

/* Starts as {0}. */
typedef struct {
    tp_names ids;
    tp_record *records; /* [ids.count] */
    /* [TP_N_KINDS, capacity]. In this order the pages of a kind that the build lacks are never touched. */
    tp_stored_file *files;
    size_t capacity;
    tp_buf path;
    uint64_t header_hash;
    int journal_fd;
    bool is_journal_open;
} tp_ledger;

/* It means something only while the record's mask has this bit. */
static inline tp_stored_file *tp_record_file(const tp_ledger *ledger, const tp_record *record, tp_kind kind) {
    return &ledger->files[(size_t)kind * ledger->capacity + (size_t)(record - ledger->records)];
}

static inline const char *tp_record_id(const tp_ledger *ledger, const tp_record *record) {
    return tp_names_at(&ledger->ids, (size_t)(record - ledger->records));
}

/* The record of that id, or NULL. */
tp_record *tp_ledger_find(const tp_ledger *ledger, const char *id);

/* Adds a file's records over any read before, and makes it the one that is saved. A missing file has none. One from a
 * later format is TP_ERR_USAGE "newer_format". */
tp_status tp_ledger_read(const char *path, tp_ledger *ledger, tp_error *err);

/* Makes room for this many records. Growing step by step would leave holes in the heap. */
tp_status tp_ledger_reserve(tp_ledger *ledger, size_t count, tp_error *err);

/* Finds the id's record, adding an empty one if there is none. This may move `records` and `files`. */
tp_status tp_ledger_add(tp_ledger *ledger, const char *id, size_t *index, tp_error *err);

/* Rewrites the file with one record for each id that has files, or is listed and has a known recording, and opens it
 * for tp_ledger_append. */
tp_status tp_ledger_save(tp_ledger *ledger, tp_error *err);

/* Appends one record as it now is. Threads may do so at once, each for its own records. */
tp_status tp_ledger_append(const tp_ledger *ledger, const tp_record *record, tp_buf *scratch, tp_error *err);

void tp_ledger_free(tp_ledger *ledger);

#endif
