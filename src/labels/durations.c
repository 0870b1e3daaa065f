#include "labels/durations.h"

#include <math.h>
#include <string.h>

#define MADE_PAUSE (-1)
#define ARITHMETIC_NOISE_S 1e-9

/* Tokens are added in order. Until finish(), out->frames holds the frame at which each one starts. */
typedef struct {
    const tp_grid *grid;
    double start_s, end_s; /* the kept audio */
    double slack_s;        /* half a sample */
    int64_t n_frames;
    tp_durations *out;
} builder;

static bool is_after(const builder *b, double start_s) {
    return start_s >= b->end_s - b->slack_s;
}

/* A label of no length on the very edge has not been cut away. */
static bool is_outside(const builder *b, double start_s, double end_s) {
    return (end_s <= b->start_s + b->slack_s && start_s < b->start_s - b->slack_s) ||
           (is_after(b, start_s) && end_s > b->end_s + b->slack_s);
}

static int64_t frame_at(const builder *b, double seconds) {
    int64_t frame = tp_grid_boundary_frame(b->grid, fmin(seconds, b->end_s) - b->start_s);
    return frame < 0 ? 0 : frame > b->n_frames ? b->n_frames : frame;
}

/* The last frame belongs to the last token that is heard, not to one after it. */
static void add_token(builder *b, int64_t interval, double start_s) {
    tp_durations *out = b->out;
    out->intervals.data[out->intervals.count++] = interval;
    out->frames.data[out->frames.count++] = is_after(b, start_s) ? b->n_frames : frame_at(b, start_s);
}

static bool add_pause(builder *b, double start_s, double end_s) {
    bool is_all_there_is = start_s <= b->start_s + b->slack_s && is_after(b, end_s); /* under half a hop is kept */
    if (frame_at(b, end_s) <= frame_at(b, start_s) && !is_all_there_is) return false;
    add_token(b, MADE_PAUSE, start_s);
    return true;
}

static void finish(builder *b) {
    tp_ints *frames = &b->out->frames;
    int64_t next_start = b->n_frames;
    for (size_t i = frames->count; i-- > 0;) {
        int64_t start = i == 0 ? 0 : frames->data[i];
        frames->data[i] = next_start - start;
        next_start = start;
    }
}

/* The last interval reaches to the end of the audio when it absorbs the difference. */
static double end_of(const tp_alignment *alignment, size_t index, double audio_end_s) {
    double end_s = alignment->intervals[index].end_s;
    bool absorbs = index + 1 == alignment->count && audio_end_s - end_s <= TP_END_TOLERANCE_S + ARITHMETIC_NOISE_S;
    return absorbs ? fmax(end_s, audio_end_s) : end_s;
}

static void add_labels_and_pauses(builder *b, const tp_alignment *alignment, double audio_end_s) {
    double labelled_to_s = b->start_s;
    for (size_t i = 0; i < alignment->count; i++) {
        const char *label = tp_alignment_label(alignment, i);
        if (!*label) continue;
        double start_s = alignment->intervals[i].start_s;
        add_pause(b, labelled_to_s, start_s);
        labelled_to_s = end_of(alignment, i, audio_end_s);
        if (!is_outside(b, start_s, labelled_to_s) || !tp_label_is_pause(label)) add_token(b, (int64_t)i, start_s);
    }
    /* Resampling can leave the kept audio a little past audio_end_s, which alone makes no pause. */
    bool ends_in_pause = labelled_to_s < audio_end_s && add_pause(b, labelled_to_s, b->end_s);
    if (b->out->frames.count == 0) add_token(b, MADE_PAUSE, b->start_s);
    double tail_s = audio_end_s - alignment->end_s;
    if (ends_in_pause && tail_s > TP_END_TOLERANCE_S + ARITHMETIC_NOISE_S && !is_after(b, alignment->end_s))
        b->out->tail_s = tail_s;
}

static size_t count_cut_tokens(const builder *b, const tp_alignment *alignment, double audio_end_s) {
    size_t count = 0;
    for (size_t token = 0; token < b->out->frames.count; token++) {
        if (b->out->frames.data[token] > 0 || b->out->intervals.data[token] == MADE_PAUSE) continue;
        size_t i = (size_t)b->out->intervals.data[token];
        const tp_interval *interval = &alignment->intervals[i];
        count += is_outside(b, interval->start_s, interval->end_s) && interval->start_s < audio_end_s - b->slack_s &&
                 !tp_label_is_pause(tp_alignment_label(alignment, i));
    }
    return count;
}

static tp_status check_fit(const char *path, const tp_alignment *alignment, const tp_clip_window *window,
                           tp_error *err) {
    size_t first_label = 0;
    while (first_label < alignment->count && !*tp_alignment_label(alignment, first_label)) first_label++;
    if (first_label == alignment->count)
        return tp_fail(err, TP_ERR_DATA, "alignment_invalid",
                       "%s: the alignment has no label for this clip; align it again, or choose another tier with "
                       "alignment_tier=",
                       path);
    double last_end_s = alignment->intervals[alignment->count - 1].end_s;
    double extent_s = fmax(alignment->end_s, last_end_s);
    if (extent_s - window->audio_end_s > TP_END_TOLERANCE_S + ARITHMETIC_NOISE_S)
        return tp_fail(
            err, TP_ERR_DATA, "alignment_overrun",
            "%s: the alignment ends at %.3f s but the audio at %.3f s, more than %.0f ms earlier; check that "
            "they belong together, and align again if the audio has been cut since",
            path, extent_s, window->audio_end_s, TP_END_TOLERANCE_S * 1000);
    if (window->keep_all && window->audio_end_s - last_end_s > TP_END_TOLERANCE_S + ARITHMETIC_NOISE_S)
        return tp_fail(err, TP_ERR_DATA, "alignment_too_short",
                       "%s: the tokens end at %.3f s but the audio at %.3f s, more than %.0f ms later; check the "
                       "durations' units and hop, or add a token for the rest",
                       path, last_end_s, window->audio_end_s, TP_END_TOLERANCE_S * 1000);
    return TP_OK;
}

tp_status tp_durations_from_alignment(const tp_grid *grid, const char *path, const tp_alignment *alignment,
                                      const tp_clip_window *window, tp_durations *durations, tp_error *err) {
    TP_TRY(check_fit(path, alignment, window, err));
    size_t max_tokens = 2 * alignment->count + 1; /* a pause on each side of every label */
    TP_TRY(tp_ints_resize(&durations->intervals, max_tokens, err));
    TP_TRY(tp_ints_resize(&durations->frames, max_tokens, err));
    durations->intervals.count = durations->frames.count = 0;
    durations->tail_s = 0;
    durations->n_frames_added = 0;

    builder b = {.grid = grid,
                 .start_s = window->start_s,
                 .end_s = window->start_s + tp_grid_samples_to_seconds(grid, window->n_samples),
                 .slack_s = tp_grid_samples_to_seconds(grid, 1) / 2,
                 .n_frames = tp_grid_frames(grid, window->n_samples),
                 .out = durations};
    if (window->keep_all)
        for (size_t i = 0; i < alignment->count; i++) add_token(&b, (int64_t)i, alignment->intervals[i].start_s);
    else
        add_labels_and_pauses(&b, alignment, window->audio_end_s);
    finish(&b);
    durations->n_cut_tokens = count_cut_tokens(&b, alignment, window->audio_end_s);
    return TP_OK;
}

void tp_durations_free(tp_durations *durations) {
    tp_ints_free(&durations->intervals);
    tp_ints_free(&durations->frames);
    *durations = (tp_durations){0};
}
