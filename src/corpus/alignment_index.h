/* Finds and reads the alignment of an entry: in the folder or CTM file that the setting `alignments` names, or else at
 * the entry's alignment_filepath. */
#ifndef TP_CORPUS_ALIGNMENT_INDEX_H
#define TP_CORPUS_ALIGNMENT_INDEX_H

#include "base/names.h"
#include "corpus/manifest.h"
#include "labels/alignment.h"

/* Threads may share one. */
typedef struct tp_alignment_index tp_alignment_index;

/* Lists a folder and all below it, or reads a CTM file. */
tp_status tp_alignment_index_create(const char *source, const char *encoding, tp_alignment_index **index,
                                    tp_error *err);
void tp_alignment_index_destroy(tp_alignment_index *index);

typedef struct {
    const tp_alignment_index *index; /* may be NULL */
    const char *tier;                /* may be NULL */
    const char *encoding, *manifest_folder;
    const tp_entry *entry;
    bool shares_stem; /* other audio has the same stem, so the stem alone is no match */
} tp_alignment_request;

typedef struct {
    tp_alignment alignment, words;
} tp_held_alignment;

/* Starts as {0} and is reused. */
typedef struct {
    tp_alignment alignment;
    tp_alignment words; /* a TextGrid's word tier, or empty */
    tp_buf path;        /* where it was read from */
    tp_buf stem, speaker, key;
    tp_names recording_keys;       /* path, stem and speaker */
    tp_held_alignment *recordings; /* [recording_keys.count] alignments that entries take parts of */
    size_t recordings_capacity, n_intervals_held;
    tp_names ctm_paths; /* of CTM files that serve many entries */
    tp_ctm **ctms;      /* [ctm_paths.count] */
    size_t ctms_capacity;
} tp_found_alignment;

/* Adds the code "alignment_ambiguous" to those of tp_alignment_read. Of a long recording's alignment, an entry with an
 * offset and a duration gets only the intervals that touch its part. */
tp_status tp_alignment_find(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err);
void tp_found_alignment_free(tp_found_alignment *found);

#endif
