#include "commands/align/decoded.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SPILL_BYTES (INT64_C(4) << 30) /* a day of speech at 22,050 Hz */

/* Each record starts with one of these. Its arrays follow. */
typedef struct {
    uint64_t source_key;
    tp_cepstra cepstra; /* without its values */
} features_header;

typedef struct {
    uint64_t source_key;
    tp_clip_facts facts;
} clip_header;

tp_status tp_decoded_open(tp_decoded *decoded, const tp_corpus *corpus, tp_keeping keeping, tp_error *err) {
    if (!(decoded->features = calloc(2 * corpus->n_items + 1, sizeof *decoded->features))) return tp_fail_memory(err);
    decoded->clips = decoded->features + corpus->n_items;
    decoded->corpus = corpus;
    decoded->keeping = keeping;
    tp_spill_open(&decoded->spill, corpus->store->dir.data, MAX_SPILL_BYTES);
    return TP_OK;
}

void tp_decoded_close(tp_decoded *decoded) {
    tp_spill_close(&decoded->spill);
    free(decoded->features);
    *decoded = (tp_decoded){0};
}

static uint64_t source_key(const tp_decoded *decoded, const tp_item *item) {
    return tp_item_record(decoded->corpus, item)->source.key;
}

void tp_decoded_put_features(tp_decoded *decoded, const tp_item *item, const tp_cepstra *cepstra, const tp_buf *loud) {
    if (!tp_spill_has_room(&decoded->spill) || cepstra->n_frames == 0) return;
    features_header header = {source_key(decoded, item), *cepstra};
    header.cepstra.values = (tp_floats){0};
    tp_bytes pieces[] = {{&header, sizeof header},
                         {cepstra->values.data, cepstra->values.count * sizeof(float)},
                         {loud->data, loud->size}};
    decoded->features[item - decoded->corpus->items] = tp_spill_put(&decoded->spill, pieces, TP_COUNT(pieces));
}

tp_status tp_decoded_take_features(tp_decoded *decoded, const tp_item *item, tp_cepstra *cepstra, tp_buf *loud,
                                   bool *is_found, tp_error *err) {
    *is_found = false;
    if (decoded->keeping == TP_KEEPS_NOTHING) return TP_OK;
    const tp_spill *spill = &decoded->spill;
    tp_spilled *record = &decoded->features[item - decoded->corpus->items], rest = *record;
    features_header header;
    if (tp_spill_read(spill, &rest, &header, sizeof header) && header.source_key == source_key(decoded, item)) {
        size_t n_frames = (size_t)header.cepstra.n_frames;
        header.cepstra.values = cepstra->values;
        *cepstra = header.cepstra;
        TP_TRY(tp_floats_resize(&cepstra->values, n_frames * TP_FEATURE_STRIDE, err));
        tp_buf_clear(loud);
        if (!tp_buf_extend(loud, n_frames)) return tp_fail_memory(err);
        *is_found = tp_spill_read(spill, &rest, cepstra->values.data, cepstra->values.count * sizeof(float)) &&
                    tp_spill_read(spill, &rest, loud->data, n_frames);
    }
    tp_spill_drop(spill, record);
    return TP_OK;
}

/* A clip whose facts are current may still lack a file, but mostly it needs only new durations. */
bool tp_decoded_wants_clip(const tp_decoded *decoded, const tp_item *item, const tp_audio_info *info) {
    if (decoded->keeping != TP_KEEPS_FEATURES_AND_CLIPS || !tp_spill_has_room(&decoded->spill)) return false;
    const tp_corpus *corpus = decoded->corpus;
    const tp_record *record = tp_item_record(corpus, item);
    bool is_ready = info->is_plain_pcm && strcmp(info->extension, ".wav") == 0 && info->rate_hz == corpus->clip.rate_hz;
    return !is_ready && decoded->clips[item - corpus->items].size_bytes == 0 &&
           record->facts.audio_key != tp_clip_key(&corpus->clip, record->source.key, info->rate_hz);
}

void tp_decoded_put_clip(tp_decoded *decoded, const tp_item *item, const tp_clip_work *work,
                         const tp_clip_facts *facts) {
    clip_header header = {source_key(decoded, item), *facts};
    tp_bytes pieces[] = {{&header, sizeof header}, {work->pcm, (size_t)facts->n_samples * sizeof *work->pcm}};
    decoded->clips[item - decoded->corpus->items] = tp_spill_put(&decoded->spill, pieces, TP_COUNT(pieces));
}

tp_status tp_decoded_take_clip(tp_decoded *decoded, const tp_item *item, tp_clip_work *work, tp_clip_facts *facts,
                               bool *is_found, tp_error *err) {
    *is_found = false;
    if (decoded->keeping == TP_KEEPS_NOTHING) return TP_OK;
    const tp_spill *spill = &decoded->spill;
    tp_spilled *record = &decoded->clips[item - decoded->corpus->items], rest = *record;
    clip_header header;
    if (tp_spill_read(spill, &rest, &header, sizeof header) && header.source_key == source_key(decoded, item)) {
        size_t n_samples = (size_t)header.facts.n_samples;
        if (!tp_grow(&work->pcm, &work->pcm_capacity, n_samples, sizeof *work->pcm)) return tp_fail_memory(err);
        *is_found = tp_spill_read(spill, &rest, work->pcm, n_samples * sizeof *work->pcm);
    }
    tp_spill_drop(spill, record);
    return *is_found ? tp_clip_restore(&decoded->corpus->clip, &header.facts, work, facts, err) : TP_OK;
}
