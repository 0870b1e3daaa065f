#include "aligner/long/edges.h"

/* In frames. */
enum { LONGEST_CLOSURE = 8, LEAST_SILENCE = 3, FURTHEST_REACH = 25 };

/* How far it is, from frame `from` in the direction `step`, to the first silence that is no closure, or else to the
 * longest. Gives -1 if there is none within the `length` frames of the pause. */
static int reach_to_silence(const tp_coarse_frames *frames, int64_t from, int step, int length) {
    int reach = -1, longest = LEAST_SILENCE - 1;
    for (int start = 0, end; start < length && start <= FURTHEST_REACH && longest <= LONGEST_CLOSURE; start = end + 1) {
        for (end = start; end < length && tp_level_at(frames, (size_t)(from + (int64_t)step * end)) == TP_LEVEL_SILENT;)
            end++;
        if (end - start <= longest) continue;
        longest = end - start;
        reach = start;
    }
    return reach;
}

static uint32_t reach_of(const tp_coarse_frames *frames, int64_t from, int step, uint32_t length) {
    int reach = reach_to_silence(frames, from, step, (int)length);
    return reach >= 0 ? (uint32_t)reach : length / 4 < LONGEST_CLOSURE ? length / 4 : LONGEST_CLOSURE;
}

void tp_edges_widen(const tp_coarse_frames *frames, tp_heard *heard) {
    for (tp_heard_word *w = heard->words; w < heard->words + heard->count; w++) {
        uint32_t from = w->start - w->pause_before, to = w->end + w->pause_after;
        uint32_t last_end = from > 0 ? from + reach_of(frames, from, 1, w->pause_before) : from,
                 next_start = to < frames->n_frames ? to - reach_of(frames, (int64_t)to - 1, -1, w->pause_after) : to;
        w->start -= reach_of(frames, (int64_t)w->start - 1, -1, w->pause_before);
        w->end += reach_of(frames, w->end, 1, w->pause_after);
        w->pause_before = w->start > last_end ? w->start - last_end : 0;
        w->pause_after = next_start > w->end ? next_start - w->end : 0;
    }
}
