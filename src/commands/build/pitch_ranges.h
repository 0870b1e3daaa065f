/* Each speaker's range for pitch_method=speech. It is found from a sample of that speaker's clips and then recorded,
 * so that adding clips does not remake the others' pitch. Every shard samples the same clips. */
#ifndef TP_COMMANDS_BUILD_PITCH_RANGES_H
#define TP_COMMANDS_BUILD_PITCH_RANGES_H

#include "corpus/corpus.h"

/* Starts as {0}, but for the corpus. */
typedef struct {
    const tp_corpus *corpus;
    tp_speech_plan *plan; /* NULL unless that is the pitch method */
    tp_names speakers;    /* those recorded, then this build's; "" if entries have none */
    struct tp_speaker_range *by_name;
    size_t capacity;
    tp_ints by_id; /* [1 + speaker id] an index into both; empty if the settings fix the range */
} tp_pitch_ranges;

/* Once the id tables are made. The store records the ranges when the build changes the folder. */
tp_status tp_pitch_ranges_find(tp_pitch_ranges *ranges, tp_simd simd, tp_error *err);
tp_speech_range tp_item_pitch_range(const tp_pitch_ranges *ranges, const tp_item *item);
void tp_pitch_ranges_free(tp_pitch_ranges *ranges);

#endif
