/* The aligner as a stage, before the workers: it aligns whatever its cache lacks, and keeps a few hundred bytes for
 * each utterance. It takes the entry's whole span, so trimming changes nothing. */
#ifndef TP_COMMANDS_ALIGN_STAGE_H
#define TP_COMMANDS_ALIGN_STAGE_H

#include "aligner/timeline.h"
#include "commands/align/cache.h"
#include "commands/align/decoded.h"

#define TP_ALIGNER_MODEL "aligner.model"
#define TP_UNKNOWN_WORDS_TXT "unknown_words.txt"
#define TP_STATE_ALIGNED TP_STATE_FOLDER "/aligned"

/* Its functions do nothing unless the corpus is aligned. */
typedef struct {
    const tp_corpus *corpus;
    tp_simd simd;
    pthread_mutex_t mutex;
    bool takes_long_entries; /* in pieces: see commands/align/long.h */

    tp_acoustic_model model;
    tp_buf model_path;
    tp_buf trained; /* the model's file, if this run trained it */
    uint64_t model_hash;

    tp_decoded decoded; /* the command opens it before there is a model */
    tp_aligned_cache results;
    int64_t *result_offsets; /* [n_items] into `results`, or -1 */
    size_t n_computed;

    tp_names unknown_words;
    tp_ints unknown_counts;
    size_t n_doubtful;
} tp_aligning;

static inline tp_aligning tp_aligning_of(const tp_corpus *corpus, tp_simd simd) {
    return (tp_aligning){corpus, simd, PTHREAD_MUTEX_INITIALIZER};
}

void tp_aligning_free(tp_aligning *aligning);

/* Once there is a model: aligns this shard's pending items. In a build, one that cannot be read is left for its turn to
 * reject. */
tp_status tp_aligning_run(tp_aligning *aligning, bool is_in_build, tp_error *err);

/* False if the item has not been aligned. */
bool tp_item_aligned(const tp_aligning *aligning, const tp_item *item, tp_aligned_record *record);

/* `transcript` is the entry's, with its phones. Fails with TP_ERR_DATA if the item could not be aligned. */
tp_status tp_item_timeline(const tp_aligning *aligning, const tp_item *item, const tp_entry *entry,
                           const tp_transcript *transcript, tp_timeline *timeline, tp_error *err);

#endif
