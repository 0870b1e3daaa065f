/* Which of the heard words a clip may have. */
#include "commands/segment/segmenting.h"

#include <stdlib.h>
#include <string.h>

#define RETAKE_S 60.0

/* A reader goes back because the first take was wrong. */
tp_status tp_recording_set_fates(tp_long_recording *r, tp_error *err) {
    const tp_heard *heard = &r->heard;
    uint32_t *next_ends = calloc(r->chunks.pronunciation.n_words, sizeof *next_ends); /* by word; 0 for none */
    r->fates = next_ends ? malloc(heard->count) : NULL;
    for (size_t i = heard->count; r->fates && i-- > 0;) {
        const tp_heard_word *word = &heard->words[i];
        uint32_t *next_end = &next_ends[word->word];
        bool is_retaken = *next_end > 0 && (*next_end - word->end) * TP_COARSE_FRAME_S < RETAKE_S;
        bool is_unreadable = r->chunks.items[tp_chunk_of_word(&r->chunks, word->word)].is_unreadable;
        r->fates[i] = is_retaken ? TP_FATE_RETAKEN : is_unreadable ? TP_FATE_UNREADABLE : TP_FATE_UNCUT;
        *next_end = word->end;
    }
    free(next_ends);
    return r->fates ? TP_OK : tp_fail_memory(err);
}

/* The rest of its phrase is lost with a word that cannot be read, and for the same cause. */
static void spread_unreadable(tp_long_recording *r) {
    const tp_heard_word *words = r->heard.words;
    uint8_t *fates = r->fates;
    for (size_t i = 1; i < r->heard.count; i++)
        if (fates[i] == TP_FATE_UNCUT && fates[i - 1] == TP_FATE_UNREADABLE && words[i].follows)
            fates[i] = TP_FATE_UNREADABLE;
    for (size_t i = r->heard.count; i-- > 1;)
        if (fates[i - 1] == TP_FATE_UNCUT && fates[i] == TP_FATE_UNREADABLE && words[i].follows)
            fates[i - 1] = TP_FATE_UNREADABLE;
}

/* What cannot be read has no known length, so the search may misplace its neighbours. They go with it. */
static uint8_t break_before(const tp_chunks *chunks, size_t index) {
    const tp_chunk *chunk = &chunks->items[index];
    bool is_beside = chunk->is_unreadable || (index > 0 && chunk[-1].is_unreadable);
    return is_beside && chunk->before == TP_BREAK_CLAUSE ? TP_BREAK_WORD : chunk->before;
}

/* `breaks` is [n_words + 1], and `is_barred` is [heard.count]. */
static tp_status cut(const tp_segmenting *s, tp_long_recording *r, uint8_t *breaks, bool *is_barred, tp_cuts *cuts,
                     tp_error *err) {
    size_t n_words = r->chunks.pronunciation.n_words;
    for (size_t i = 0; i < r->chunks.count; i++) breaks[r->chunks.items[i].first_word] = break_before(&r->chunks, i);
    breaks[n_words] = TP_BREAK_PARAGRAPH;
    tp_breaks_confine(breaks, n_words);
    for (size_t i = 0; i < r->heard.count; i++)
        is_barred[i] = r->fates[i] != TP_FATE_UNCUT && r->fates[i] != TP_FATE_DOUBTFUL;
    tp_ends_doubt_near_sounds(&r->heard);
    tp_stray_phrases_mark(&r->heard, breaks, n_words, is_barred);
    tp_cut_rules rules = {breaks, is_barred, s->min_duration_s, s->max_duration_s, r->span.duration_s};
    TP_TRY(tp_cuts_choose(&r->heard, &rules, cuts, err));
    for (size_t i = 0; i < cuts->count; i++)
        memset(r->fates + cuts->items[i].first, TP_FATE_DOUBTFUL, cuts->items[i].count);
    spread_unreadable(r);
    return TP_OK;
}

tp_status tp_recording_cut(const tp_segmenting *s, tp_long_recording *r, tp_cuts *cuts, tp_error *err) {
    uint8_t *breaks = calloc(r->chunks.pronunciation.n_words + 1, 1);
    bool *is_barred = calloc(r->heard.count, sizeof *is_barred);
    tp_status status = breaks && is_barred ? cut(s, r, breaks, is_barred, cuts, err) : tp_fail_memory(err);
    free(breaks);
    free(is_barred);
    return status;
}
