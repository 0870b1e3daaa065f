/* The ledger: what a build wrote, from what, and what it learned, so that a rerun can skip it.
 *
 * The file is a header line and then records, each appended as soon as it is known; the last record of an id counts.
 * A record is little-endian 64-bit words: the id's length in bytes, the mask of files, the id (NUL-terminated and
 * padded to a word), the facts, one tp_ledger_file per bit of the mask, and a hash of all those. Reading stops at the
 * first damaged record, which costs only work that is done again. */
#ifndef TP_FORMATS_LEDGER_H
#define TP_FORMATS_LEDGER_H

#include "core/file.h"
#include "core/measures.h"
#include "core/names.h"
#include "core/pitch_sums.h"

enum { TP_LEDGER_FILES = 12 }; /* per record; the layout says which is which */

typedef struct {
    uint64_t key; /* hash of all that the file depends on; 0 while it is being written */
    tp_stamp stamp;
    uint64_t hash; /* of its contents */
} tp_ledger_file;

/* Has the file made again, while its stamp and hash still tell whether it has been edited. */
static inline void tp_ledger_file_outdate(tp_ledger_file *file) {
    file->key = file->key != 0;
}

/* What is known about an utterance's audio without decoding it again. */
typedef struct {
    uint64_t audio_key; /* hash of the source and the settings that condition it */
    int64_t n_samples;  /* kept, at the output rate */
    int64_t n_trimmed_before;
    int64_t n_cut_before, n_cut_after; /* of those kept: pauses that the layout leaves out */
    int64_t n_clipped;
    int32_t source_rate_hz;
    int32_t linked_file;                   /* 1 + the number of the file that links to the source, or 0 */
    double span_s, source_s;               /* before trimming: the entry's part of the recording, and all of it */
    tp_pitch_sums pitch;                   /* belongs to the pitch file */
    double energy_sum, energy_sum_squares; /* over the same frames; only layout=nemo_features keeps them true */
    tp_melody melody;                      /* belongs to the pitch file */
    tp_sound sound;
} tp_clip_facts;

static inline int64_t tp_facts_output_samples(const tp_clip_facts *facts) {
    return facts->n_samples - facts->n_cut_before - facts->n_cut_after;
}

typedef struct {
    uint32_t mask;        /* the files that are, or may be, on disk */
    uint32_t spared_mask; /* see tp_record_spare */
    tp_clip_facts facts;
    tp_reading reading; /* lasts for one run */
} tp_record;

/* Puts the record's files out of the reach of whatever clears files away in this run. They are saved as before. */
static inline void tp_record_spare(tp_record *record) {
    record->spared_mask |= record->mask;
    record->mask = 0;
}

/* Starts as {0}. */
typedef struct {
    tp_names ids;
    tp_record *records; /* [ids.count] */
    /* [TP_LEDGER_FILES, capacity]. In this order the pages of a kind that the build lacks are never touched. */
    tp_ledger_file *files;
    size_t capacity;
    tp_buf path;
    int journal_fd;
    bool is_journal_open;
} tp_ledger;

/* It means something only while the record's mask has this bit. */
static inline tp_ledger_file *tp_record_file(const tp_ledger *ledger, const tp_record *record, int slot) {
    return &ledger->files[(size_t)slot * ledger->capacity + (size_t)(record - ledger->records)];
}

/* Adds a file's records over any read before, and makes it the one that is saved. A missing file has none. One from a
 * later format is TP_ERR_USAGE "newer_format". */
tp_status tp_ledger_read(const char *path, tp_ledger *ledger, tp_error *err);

/* Makes room for this many records. Growing step by step would leave holes in the heap. */
tp_status tp_ledger_reserve(tp_ledger *ledger, size_t count, tp_error *err);

/* Finds the id's record, adding an empty one if there is none. This may move `records` and `files`. */
tp_status tp_ledger_add(tp_ledger *ledger, const char *id, size_t *index, tp_error *err);

/* Rewrites the file with one record for each id that has files, and opens it for tp_ledger_append. */
tp_status tp_ledger_save(tp_ledger *ledger, tp_error *err);

/* Appends one record as it now is. Threads may do so at once, each for its own records. */
tp_status tp_ledger_append(const tp_ledger *ledger, size_t index, tp_buf *scratch, tp_error *err);

void tp_ledger_free(tp_ledger *ledger);

#endif
