#include "aligner/doubt.h"

#include "base/utf8.h"

#include <math.h>
#include <stdio.h>

#define LEAST_FRAME_SCORE (-20.0F) /* so that one click does not condemn a clip */
#define MOST_GAP 14.0F             /* so that a few odd frames do not count as much as a wrong word */
#define MARGIN 5.0F                /* some other state nearly always fits a frame a little better */
#define SKIP_WEIGHT 0.8F           /* a word that was not said is squeezed, and has few frames to show it */
#define TIMING_WEIGHT 0.7F
#define USUAL_TIMING 0.62F /* the mean of what timing_cost gives */
#define PAUSE_CREDIT 0.1F  /* for each frame, so that a run does not reach across a long pause */
#define SOUND_CREDIT 0.5F  /* for each frame that fits too well to be examined */

/* The limit in nats is a multiple of the model's usual doubt, within bounds: very regular speech leaves next to none,
 * and a corpus of wrong transcripts must not excuse itself. A model of little audio tells sounds apart by less. */
#define LIMIT_OVER_USUAL 2.8F
#define LEAST_ROUGH_LIMIT 13.5F
#define LEAST_FINE_LIMIT 17.0F
#define MOST_LIMIT 40.0F
#define STRANGER_ALLOWANCE 1.5F /* for a speaker whom the model has not heard */

/* Scoring every state is costly, so of each stretch of blocks only the worse half is examined, and a large model's
 * mixtures are sampled. */
enum { STRETCH_BLOCKS = 30, MIN_EXAMINED_BLOCKS = 8, MAX_RIVAL_GAUSSIANS = 1500 };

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

/* For the states that a phone left out, if it ends with this frame. */
static float skip_cost(const tp_align_work *work, const tp_acoustic_model *model, size_t frame) {
    const tp_state *state = state_at(work, frame);
    bool is_last = frame + 1 == work->search.path.count || state_at(work, frame + 1)->phone != state->phone;
    int n_skipped = is_last ? TP_N_POSITIONS - 1 - state->context.position : 0;
    return -SKIP_WEIGHT * tp_log_prior_of_skip(model) * (float)n_skipped;
}

/* How unlikely it is that the frame's state stays, or that it ever leaves, counted where it starts. */
static float timing_cost(const tp_align_work *work, const tp_acoustic_model *model, size_t frame) {
    const tp_state *state = state_at(work, frame);
    float stay = tp_model_stay(model, state->mixture);
    return -logf(frame > 0 && state_at(work, frame - 1) == state ? stay : 1 - stay);
}

/* An unknown word, or a pause that is quiet or sounds like one. */
static bool is_beyond_doubt(const tp_align_work *work, const tp_cepstra *cepstra, size_t frame) {
    uint16_t unit = state_at(work, frame)->context.unit;
    return unit == TP_UNIT_ANY || (unit == TP_UNIT_PAUSE && tp_frame_score(work, cepstra, frame) == 0);
}

static void examine_block(tp_align_work *work, const tp_acoustic_model *model, const tp_cepstra *cepstra,
                          size_t first) {
    tp_frame_block block;
    float best[TP_BLOCK_FRAMES], scores[TP_BLOCK_FRAMES];
    tp_block_fill(&block, cepstra, (int64_t)first);
    tp_score_block(model, work->kernel, TP_UNIT_PAUSE, &block, best);
    size_t stride = 1 + model->starts[model->n_mixtures] / MAX_RIVAL_GAUSSIANS;
    for (size_t mixture = TP_FIRST_PHONE_UNIT; mixture < model->n_mixtures; mixture += stride) {
        tp_score_block(model, work->kernel, mixture, &block, scores);
#pragma GCC unroll 1 /* unrolled, it does not become vector code */
        for (int lane = 0; lane < TP_BLOCK_FRAMES; lane++)
            best[lane] = scores[lane] > best[lane] ? scores[lane] : best[lane];
    }
    for (size_t t = first; t < first + TP_BLOCK_FRAMES && t < work->search.path.count; t++) {
        if (is_beyond_doubt(work, cepstra, t)) continue;
        float gap = fminf(fmaxf(best[t - first] - work->search.fits.data[t], 0), MOST_GAP);
        float *shortfall = &work->shortfalls.data[t];
        *shortfall = (gap - MARGIN) / TP_PRIOR_WEIGHT;
        if (is_pause(work, t)) continue;
        *shortfall += TIMING_WEIGHT * (timing_cost(work, model, t) - USUAL_TIMING) + skip_cost(work, model, t);
    }
}

/* How far a block and half of each neighbour lie under the clip's score, against the cheap model of any sound. */
static float suspicion_of(const tp_align_work *work, const tp_acoustic_model *model, const tp_cepstra *cepstra,
                          float usual, size_t first) {
    size_t reach = TP_BLOCK_FRAMES / 2, end = first + TP_BLOCK_FRAMES + reach;
    float sum = 0, n_doubtful = 0;
    for (size_t t = first < reach ? 0 : first - reach; t < end && t < work->search.path.count; t++) {
        if (is_beyond_doubt(work, cepstra, t)) continue;
        sum += usual - fminf(tp_frame_score(work, cepstra, t), 1.5F * usual);
        if (!is_pause(work, t)) sum += TP_PRIOR_WEIGHT * skip_cost(work, model, t);
        n_doubtful++;
    }
    return n_doubtful > 0 ? sum : -INFINITY;
}

static float mean_gain(const tp_align_work *work, const tp_cepstra *cepstra) {
    float sum = 0, count = 1;
    for (size_t t = 0; t < work->search.path.count; t++) {
        if (state_at(work, t)->context.unit < TP_FIRST_PHONE_UNIT) continue;
        float score = tp_frame_score(work, cepstra, t);
        sum += score > 0 ? score : 0;
        count++;
    }
    return sum / count;
}

static void examine_stretch(tp_align_work *work, const tp_acoustic_model *model, const tp_cepstra *cepstra, float usual,
                            size_t first) {
    float suspicions[STRETCH_BLOCKS];
    size_t count = 0;
    for (; count < STRETCH_BLOCKS && first + count * TP_BLOCK_FRAMES < work->search.path.count; count++)
        suspicions[count] = suspicion_of(work, model, cepstra, usual, first + count * TP_BLOCK_FRAMES);
    for (size_t n_examined = 0; count > 0 && (n_examined < MIN_EXAMINED_BLOCKS || 2 * n_examined < count);
         n_examined++) {
        size_t worst = 0;
        for (size_t i = 1; i < count; i++) worst = suspicions[i] > suspicions[worst] ? i : worst;
        if (suspicions[worst] == -INFINITY) return;
        suspicions[worst] = -INFINITY;
        examine_block(work, model, cepstra, first + worst * TP_BLOCK_FRAMES);
    }
}

static tp_status measure_shortfalls(tp_align_work *work, const tp_acoustic_model *model, const tp_cepstra *cepstra,
                                    tp_error *err) {
    size_t n_frames = work->search.path.count;
    TP_TRY(tp_floats_resize(&work->shortfalls, n_frames, err));
    for (size_t t = 0; t < n_frames; t++)
        work->shortfalls.data[t] = is_beyond_doubt(work, cepstra, t) ? -PAUSE_CREDIT : -SOUND_CREDIT;
    float usual = mean_gain(work, cepstra);
    for (size_t t = 0; t < n_frames; t += (size_t)STRETCH_BLOCKS * TP_BLOCK_FRAMES)
        examine_stretch(work, model, cepstra, usual, t);
    return TP_OK;
}

typedef struct {
    size_t first, end;
    float doubt;
} frame_run;

/* The frames whose shortfalls have the greatest sum, by Kadane's algorithm. */
static frame_run worst_run(const tp_align_work *work) {
    frame_run worst = {0}, run = {0};
    while (run.end < work->search.path.count) {
        if (run.doubt <= 0) run = (frame_run){run.end, run.end};
        run.doubt += work->shortfalls.data[run.end++];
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
tp_status tp_doubtful_word_find(tp_align_work *work, const tp_acoustic_model *model, const tp_cepstra *cepstra,
                                tp_doubtful_word *worst, tp_error *err) {
    TP_TRY(measure_shortfalls(work, model, cepstra, err));
    frame_run run = worst_run(work);
    float most = -INFINITY;
    *worst = (tp_doubtful_word){.doubt = run.doubt};
    for (size_t first = 0, end; first < work->search.path.count; first = end) {
        end = end_of_interval(work, first);
        if (is_pause(work, first)) continue;
        float share = 0;
        for (size_t t = first > run.first ? first : run.first; t < end && t < run.end; t++)
            share += work->shortfalls.data[t];
        if (end <= run.first) share = -(float)(run.first - end);
        if (first >= run.end) share = -(float)(first - run.end);
        if (share <= most) continue;
        most = share;
        worst->word = state_at(work, first)->word;
    }
    return TP_OK;
}

float tp_doubt_scale(const tp_acoustic_model *model, const tp_cepstra *cepstra) {
    float least = tp_by_experience(model, LEAST_ROUGH_LIMIT, LEAST_FINE_LIMIT);
    float limit = fminf(fmaxf(LIMIT_OVER_USUAL * model->usual_doubt, least), MOST_LIMIT);
    return TP_MAX_WORD_DOUBT / (cepstra->is_adapted ? limit : STRANGER_ALLOWANCE * limit);
}

void tp_doubtful_word_describe(const tp_align_work *work, const tp_pronunciation *transcript, tp_aligned *aligned) {
    tp_doubtful_word *worst = &aligned->worst_word;
    size_t first = 0;
    while (first + 1 < work->search.path.count && (is_pause(work, first) || state_at(work, first)->word != worst->word))
        first++;
    /* A wrong word is often squeezed, and leaves the rest of what was said to a pause. */
    size_t end = end_of_interval(work, first);
    frame_run run = worst_run(work);
    while (first > run.first && is_pause(work, first - 1)) first--;
    while (end < run.end && is_pause(work, end)) end++;
    worst->start_s = seconds_at(work, aligned, first);
    worst->end_s = seconds_at(work, aligned, end);
    const char *label = tp_pronunciation_label(transcript, transcript->words[worst->word].label);
    snprintf(worst->label, sizeof worst->label, "%.*s", TP_CUT(label, TP_WORD_LABEL_BYTES - 1));
}

void tp_loudest_pause_find(const tp_align_work *work, const char *loud, tp_aligned *aligned) {
    for (size_t first = 0, end; first < work->search.path.count; first = end) {
        end = end_of_interval(work, first);
        if (!is_pause(work, first)) continue;
        tp_loud_pause pause = {seconds_at(work, aligned, first), seconds_at(work, aligned, end)};
        pause.loud_s = (float)((double)tp_sound_count_loud(loud + first, (int64_t)(end - first)) * aligned->frame_s);
        if (pause.loud_s > aligned->loudest_pause.loud_s) aligned->loudest_pause = pause;
    }
}
