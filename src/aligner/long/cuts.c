#include "aligner/long/cuts.h"

#include "aligner/long/chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INNER_PAUSE_S 2.0
#define AMPLE_PAUSE_S 0.3
#define SENTENCE_PAUSE_S 0.5 /* where there is no punctuation to tell */
#define LEAST_PIECE_S 3.0
#define MAX_PIECE_S 15.0
#define LEAST_OUTER_PHRASE_S 0.7

/* The best that can be done with the words before one. */
typedef struct {
    double worth;
    size_t first; /* of the clip that ends here, or this very place if none does */
} place;

static double start_of(const tp_heard_word *w) {
    double pause_s = w->pause_before * TP_COARSE_FRAME_S;
    return w->start * TP_COARSE_FRAME_S - fmin(TP_CUT_MARGIN_S, w->pause_before == w->start ? pause_s : pause_s / 2);
}

static bool ends_recording(const tp_heard_word *w, const tp_cut_rules *rules) {
    return (w->end + w->pause_after + 1.5) * TP_COARSE_FRAME_S > rules->span_s;
}

static double end_of(const tp_heard_word *w, const tp_cut_rules *rules) {
    double end_s = w->end * TP_COARSE_FRAME_S;
    return end_s + fmin(TP_CUT_MARGIN_S,
                        ends_recording(w, rules) ? rules->span_s - end_s : w->pause_after * TP_COARSE_FRAME_S / 2);
}

/* Of one end of a clip, in words; minus infinity where there can be none. */
static double worth_of_end(uint8_t kind, uint32_t pause_frames, bool is_outermost) {
    static const double worths[] = {[TP_BREAK_NONE] = -INFINITY,
                                    [TP_BREAK_WORD] = -0.45,
                                    [TP_BREAK_CLAUSE] = -0.1,
                                    [TP_BREAK_SENTENCE] = 0.05,
                                    [TP_BREAK_PARAGRAPH] = 0.05};
    double pause_s = pause_frames * TP_COARSE_FRAME_S;
    if (kind == TP_BREAK_WORD && pause_s >= SENTENCE_PAUSE_S) kind = TP_BREAK_SENTENCE;
    if (is_outermost) return kind >= TP_BREAK_SENTENCE || pause_s >= TP_LEAST_CUT_PAUSE_S ? worths[kind] : -INFINITY;
    if (pause_s < TP_LEAST_CUT_PAUSE_S) return -INFINITY;
    return worths[kind] + (pause_s < AMPLE_PAUSE_S ? 0.5 * (pause_s - AMPLE_PAUSE_S) : 0.001 * fmin(pause_s, 1));
}

/* A reader pauses between paragraphs. Where none is heard, one of them is a heading that was squeezed in unread. */
static bool is_unpaused_paragraph(const tp_heard_word *w, const tp_cut_rules *rules) {
    return rules->breaks[w->word] == TP_BREAK_PARAGRAPH && w->pause_before * TP_COARSE_FRAME_S < TP_LEAST_CUT_PAUSE_S;
}

static void end_clip_at(const tp_heard *heard, const tp_cut_rules *rules, place *places, size_t end) {
    const tp_heard_word *last = &heard->words[end - 1];
    double end_worth = worth_of_end(rules->breaks[last->word + 1], last->pause_after, ends_recording(last, rules));
    places[end] = (place){places[end - 1].worth, end};
    for (size_t first = end; first-- > 0 && isfinite(end_worth) && !last->is_end_doubted;) {
        const tp_heard_word *w = &heard->words[first];
        double duration_s = end_of(last, rules) - start_of(w);
        if (duration_s > rules->max_duration_s || w->is_doubted || (rules->is_barred && rules->is_barred[first]))
            return;
        double worth = places[first].worth + (double)(end - first) + end_worth +
                       worth_of_end(rules->breaks[w->word], w->pause_before, w->pause_before == w->start);
        if (!w->is_start_doubted && duration_s >= rules->min_duration_s && worth > places[end].worth)
            places[end] = (place){worth, first};
        if (!w->follows || w->pause_before * TP_COARSE_FRAME_S > MAX_INNER_PAUSE_S || is_unpaused_paragraph(w, rules))
            return;
    }
}

static tp_status list_cuts(const tp_heard *heard, const tp_cut_rules *rules, const place *places, tp_cuts *cuts,
                           tp_error *err) {
    cuts->count = 0;
    for (size_t end = heard->count; end > 0; end = places[end].first - (places[end].first == end))
        cuts->count += places[end].first < end;
    if (!tp_grow(&cuts->items, &cuts->capacity, cuts->count, sizeof *cuts->items)) return tp_fail_memory(err);
    tp_cut *cut = cuts->items + cuts->count;
    for (size_t end = heard->count; end > 0; end = places[end].first - (places[end].first == end)) {
        size_t first = places[end].first;
        if (first < end)
            *--cut =
                (tp_cut){first, end - first, start_of(&heard->words[first]), end_of(&heard->words[end - 1], rules)};
    }
    return TP_OK;
}

tp_status tp_cuts_choose(const tp_heard *heard, const tp_cut_rules *rules, tp_cuts *cuts, tp_error *err) {
    place *places = calloc(heard->count + 1, sizeof *places);
    if (!places) return tp_fail_memory(err);
    for (size_t end = 1; end <= heard->count; end++) end_clip_at(heard, rules, places, end);
    tp_status status = list_cuts(heard, rules, places, cuts, err);
    free(places);
    return status;
}

static size_t end_of_piece(const tp_heard *heard, size_t first) {
    const tp_heard_word *words = heard->words;
    size_t end = first + 1, best = end;
    for (; end < heard->count && words[end].follows && words[end].pause_before * TP_COARSE_FRAME_S <= MAX_INNER_PAUSE_S;
         end++) {
        double seconds = (words[end].start - words[first].start) * TP_COARSE_FRAME_S;
        if (seconds > MAX_PIECE_S) return best;
        if (seconds < LEAST_PIECE_S || words[end].pause_before >= words[best].pause_before) best = end;
    }
    return end;
}

tp_status tp_pieces_choose(const tp_heard *heard, double span_s, tp_cuts *pieces, tp_error *err) {
    const tp_cut_rules rules = {.span_s = span_s};
    pieces->count = 0;
    for (size_t first = 0, end; first < heard->count; first = end) {
        end = end_of_piece(heard, first);
        if (!tp_grow(&pieces->items, &pieces->capacity, pieces->count + 1, sizeof *pieces->items))
            return tp_fail_memory(err);
        pieces->items[pieces->count++] =
            (tp_cut){first, end - first, start_of(&heard->words[first]), end_of(&heard->words[end - 1], &rules)};
    }
    return TP_OK;
}

void tp_breaks_confine(uint8_t *breaks, size_t n_words) {
    for (size_t start = 0, end; start < n_words; start = end) {
        for (end = start + 1; breaks[end] <= TP_BREAK_WORD;) end++;
        if (end - start <= TP_MAX_PHRASE_WORDS) memset(breaks + start + 1, TP_BREAK_NONE, end - start - 1);
    }
}

static bool continues_phrase(const tp_heard_word *w, const uint8_t *breaks) {
    bool has_pause = w->pause_before * TP_COARSE_FRAME_S >= TP_LEAST_CUT_PAUSE_S;
    return w->follows && breaks[w->word] <= (has_pause ? TP_BREAK_NONE : TP_BREAK_WORD);
}

void tp_stray_phrases_mark(const tp_heard *heard, const uint8_t *breaks, size_t n_words, bool *is_stray) {
    const tp_heard_word *words = heard->words;
    for (size_t first = 0, end; first < heard->count; first = end) {
        for (end = first + 1; end < heard->count && continues_phrase(&words[end], breaks);) end++;
        bool comes_back = first > 0 ? !words[first].follows : words[first].word > 0;
        bool leaves = end < heard->count ? !words[end].follows : words[end - 1].word + 1 < n_words;
        bool opens = breaks[words[first].word] >= TP_BREAK_SENTENCE,
             closes = breaks[words[end - 1].word + 1] >= TP_BREAK_SENTENCE;
        if (((comes_back && (!opens || closes)) || (leaves && (!closes || opens))) &&
            (words[end - 1].end - words[first].start) * TP_COARSE_FRAME_S < LEAST_OUTER_PHRASE_S)
            memset(is_stray + first, true, end - first);
    }
}

void tp_ends_doubt_near_sounds(tp_heard *heard) {
    for (size_t i = 1; i < heard->count; i++) {
        tp_heard_word *last = &heard->words[i - 1], *next = &heard->words[i];
        double sound_s =
            ((double)(next->start - next->pause_before) - (last->end + last->pause_after)) * TP_COARSE_FRAME_S;
        if (next->follows || sound_s <= 0 || sound_s > LEAST_OUTER_PHRASE_S) continue;
        last->is_end_doubted |= last->pause_after * TP_COARSE_FRAME_S < AMPLE_PAUSE_S;
        next->is_start_doubted |= next->pause_before * TP_COARSE_FRAME_S < AMPLE_PAUSE_S;
    }
}
