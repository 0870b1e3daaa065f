/* Recordings that are there twice, as when a download has each chapter in two formats. Their clips might be cut a
 * little differently, and the same speech would then be on both sides of the split. */
#include "commands/segment/segmenting.h"

#include <stdlib.h>
#include <string.h>

enum { N_PROBES = 16, MAX_SHIFT_FRAMES = 5 };

static const char *label_of(const tp_long_recording *r, const tp_heard_word *w) {
    return tp_pronunciation_label(&r->chunks.pronunciation, r->chunks.pronunciation.words[w->word].label);
}

static int compare_to_start(const void *frame, const void *word) {
    int64_t gap = (int64_t) * (const uint32_t *)frame - ((const tp_heard_word *)word)->start;
    return (gap > MAX_SHIFT_FRAMES) - (gap < -MAX_SHIFT_FRAMES);
}

/* Most of the words that are tried start at the same times in both. No second reading keeps time so well. */
static bool is_copy(const tp_long_recording *a, const tp_long_recording *b) {
    size_t n_alike = 0;
    if (a->heard.count < 2 * (size_t)N_PROBES) return false;
    for (size_t i = 0; i < N_PROBES && 2 * (i - n_alike) < N_PROBES; i++) {
        const tp_heard_word *word = &a->heard.words[(i + 1) * (a->heard.count - 1) / N_PROBES];
        const tp_heard_word *other =
            bsearch(&word->start, b->heard.words, b->heard.count, sizeof *word, compare_to_start);
        n_alike += other && strcmp(label_of(a, word), label_of(b, other)) == 0;
    }
    return 2 * n_alike > N_PROBES;
}

static int64_t size_of(const tp_long_recording *r) {
    tp_stamp stamp = {0};
    tp_file_stamp(r->audio, &stamp);
    return stamp.size_bytes;
}

tp_status tp_segmenting_drop_copies(tp_segmenting *s, tp_error *err) {
    for (tp_long_recording *a = s->recordings; a < s->recordings + s->n_recordings; a++)
        for (tp_long_recording *b = s->recordings; b < a && !a->is_left_out; b++) {
            if (b->is_left_out || !is_copy(a, b)) continue;
            tp_long_recording *lesser = size_of(a) > size_of(b) ? b : a;
            lesser->is_left_out = true;
            TP_TRY(tp_findings_note(
                &s->findings, TP_WARNING, "duplicate_audio", tp_recording_place(s, lesser), err,
                "%s: it has the same speech as %s, and was not used; remove the one that you do not want",
                lesser->audio, (lesser == a ? b : a)->audio));
        }
    return TP_OK;
}
