#include "aligner/doubt.h"

#include "base/utf8.h"

#include <math.h>
#include <stdio.h>

#define LEAST_FRAME_SCORE (-20.0F) /* so that one click does not condemn a clip */
#define EXPECTED_SHARE 0.35F       /* of the clip's mean score */
#define SKIP_WEIGHT 0.6F           /* a word that was not said is squeezed, and has few frames to show it */
#define PAUSE_CREDIT 0.5F          /* for each frame, so that a run does not reach across a long pause */

static const tp_state *state_at(const tp_align_work *work, size_t frame) {
    return &work->graph.states[work->search.path.data[frame]];
}

static bool is_pause(const tp_align_work *work, size_t frame) {
    return state_at(work, frame)->phone == TP_NO_PHONE;
}

float tp_frame_score(const tp_align_work *work, const tp_cepstra *cepstra, size_t frame) {
    float score = work->search.fits.data[frame] - work->yardstick.data[frame];
    if (is_pause(work, frame) && (score > 0 || tp_frame_is_quiet(cepstra, (int64_t)frame))) return 0;
    return score < LEAST_FRAME_SCORE ? LEAST_FRAME_SCORE : score;
}

/* It follows the clip, so that a voice or a room which the model knows less well is not doubted throughout. */
static float expected_score(const tp_align_work *work, const tp_cepstra *cepstra) {
    float sum = 0, count = 1;
    for (size_t t = 0; t < work->search.path.count; t++) {
        if (state_at(work, t)->context.unit < TP_FIRST_PHONE_UNIT) continue;
        float score = tp_frame_score(work, cepstra, t);
        sum += score > 0 ? score : 0;
        count++;
    }
    return EXPECTED_SHARE * sum / count;
}

/* The states that a phone left out, if it ends with this frame. */
static int n_skipped(const tp_align_work *work, size_t frame) {
    const tp_state *state = state_at(work, frame);
    bool is_last = frame + 1 == work->search.path.count || state_at(work, frame + 1)->phone != state->phone;
    return is_last ? TP_N_POSITIONS - 1 - state->context.position : 0;
}

static float shortfall(const tp_align_work *work, const tp_cepstra *cepstra, float expected, size_t frame) {
    float score = tp_frame_score(work, cepstra, frame);
    if (state_at(work, frame)->context.unit < TP_FIRST_PHONE_UNIT && score == 0) return -PAUSE_CREDIT / TP_PRIOR_WEIGHT;
    float skips = is_pause(work, frame) ? 0 : -SKIP_WEIGHT * TP_LOG_PRIOR_OF_SKIP * (float)n_skipped(work, frame);
    return (expected - score) / TP_PRIOR_WEIGHT + skips;
}

typedef struct {
    size_t first, end;
    float doubt;
} frame_run;

/* The frames whose shortfalls have the greatest sum, by Kadane's algorithm. */
static frame_run worst_run(const tp_align_work *work, const tp_cepstra *cepstra, float expected) {
    frame_run worst = {0}, run = {0};
    while (run.end < work->search.path.count) {
        if (run.doubt <= 0) run = (frame_run){run.end, run.end};
        run.doubt += shortfall(work, cepstra, expected, run.end++);
        if (run.doubt > worst.doubt) worst = run;
    }
    return worst;
}

/* The end of the word or pause that has this frame. */
static size_t end_of_interval(const tp_align_work *work, size_t frame) {
    size_t end = frame + 1;
    while (end < work->search.path.count && state_at(work, end)->word == state_at(work, frame)->word &&
           is_pause(work, end) == is_pause(work, frame))
        end++;
    return end;
}

static float seconds_at(const tp_align_work *work, const tp_aligned *aligned, size_t frame) {
    return (float)(frame == work->search.path.count ? aligned->span_s : tp_boundary_s(aligned, (double)frame));
}

/* The word with the greatest share of the run, or the nearer neighbour of a pause that holds all of it. */
tp_doubtful_word tp_doubtful_word_find(const tp_align_work *work, const tp_pronunciation *transcript,
                                       const tp_cepstra *cepstra) {
    const tp_aligned clock = {.frame_s = cepstra->frame_s, .span_s = cepstra->span_s};
    tp_doubtful_word worst = {0};
    float expected = expected_score(work, cepstra), most = -INFINITY;
    frame_run run = worst_run(work, cepstra, expected);
    for (size_t first = 0, end; first < work->search.path.count; first = end) {
        end = end_of_interval(work, first);
        if (is_pause(work, first)) continue;
        float share = 0;
        for (size_t t = first > run.first ? first : run.first; t < end && t < run.end; t++)
            share += shortfall(work, cepstra, expected, t);
        if (end <= run.first) share = -(float)(run.first - end);
        if (first >= run.end) share = -(float)(first - run.end);
        if (share <= most) continue;
        most = share;
        worst = (tp_doubtful_word){state_at(work, first)->word, seconds_at(work, &clock, first),
                                   seconds_at(work, &clock, end), run.doubt};
    }
    const char *label = tp_pronunciation_label(transcript, transcript->words[worst.word].label);
    snprintf(worst.label, sizeof worst.label, "%.*s", TP_CUT(label, TP_WORD_LABEL_BYTES - 1));
    return worst;
}

tp_status tp_loudest_pause_find(const tp_align_work *work, tp_sound_work *sound_work, const tp_floats *samples,
                                int rate_hz, tp_aligned *aligned, tp_error *err) {
    tp_recording recording = {samples->data, (int64_t)samples->count, rate_hz, 0, aligned->span_s};
    tp_sound sound;
    TP_TRY(tp_sound_measure(sound_work, &recording, &sound, err));
    for (size_t first = 0, end; first < work->search.path.count; first = end) {
        end = end_of_interval(work, first);
        if (!is_pause(work, first)) continue;
        tp_loud_pause pause = {seconds_at(work, aligned, first), seconds_at(work, aligned, end)};
        recording.kept_from_s = pause.start_s;
        recording.kept_to_s = pause.end_s;
        pause.loud_s = (float)tp_sound_loud_s(&recording, &sound);
        if (pause.loud_s > aligned->loudest_pause.loud_s) aligned->loudest_pause = pause;
    }
    return TP_OK;
}
