/* What the store knows of one utterance, or of one file that describes the whole folder. */
#ifndef TP_STORE_RECORD_H
#define TP_STORE_RECORD_H

#include "audio/clip.h"
#include "base/file.h"
#include "compute/kind.h"

/* A file as it was last seen. The ledger stores these as they lie in memory. */
typedef struct {
    uint64_t key; /* hash of all that the file depends on; 0 while it is being written */
    tp_stamp stamp;
    uint64_t hash; /* of its contents */
    uint64_t seal; /* with the stamp, the shortcut past hashing it again (store/seal.h); 0 for none */
} tp_stored_file;

/* The key of a file that no utterance's key matches: one that is out of date, or describes the whole folder. */
enum { TP_KEY_NONE = 1 };

/* Where the record of such a file, whose id is "/NAME", keeps it. */
#define TP_SOLE_FILE ((tp_kind)0)

typedef struct {
    tp_kind_set mask;        /* the files that are, or may be, on disk */
    tp_kind_set spared_mask; /* see tp_record_spare */
    tp_stored_file source;   /* the recording; its key is from tp_part_key */
    tp_clip_facts facts;
    /* The rest last for one run. */
    tp_reading reading;
    bool is_listed;  /* an entry of this run has its id */
    bool is_pending; /* and may have files written */
    bool is_adopted; /* see tp_store_adopt */
} tp_record;

/* Puts the record's files out of the reach of whatever clears files away in this run. They are saved as before. */
static inline void tp_record_spare(tp_record *record) {
    record->spared_mask |= record->mask;
    record->mask = 0;
}

static inline tp_kind tp_audio_kind(const tp_clip_facts *facts) {
    return facts->link == TP_LINK_FLAC ? TP_KIND_FLAC : TP_KIND_WAV;
}

static inline bool tp_is_link(const tp_clip_facts *facts, tp_kind kind) {
    return facts->link && kind == tp_audio_kind(facts);
}

#endif
