#include "aligner/long/locate.h"

#include "aligner/long/edges.h"
#include "aligner/long/track.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* While the sounds are rough their likelihoods count for little, so that pauses and lengths guide the path. */
#define FIRST_SCALE 0.1F
#define LAST_SCALE 0.2F
#define LEARNING_TOLL 0.05F
/* A higher toll keeps more phrases that fit their letters badly, and so more wrong ones, for the forced aligner to
 * judge. It does that well only after much speech. */
#define SHORT_TOLL 0.1F
#define LONG_TOLL 0.2F
#define LONG_S 1800.0F

/* A run is a stretch that the path spends on the text. Short ones are found by chance in any speech, with gains of up
 * to about this. What the runs gain beyond it is the evidence that the text is the recording's. */
#define CHANCE_GAIN 10.0
#define LEAST_GAIN 2.0
#define LEAST_EVIDENCE 10.0
#define LEAST_EVIDENCE_PER_S 0.2
#define LEAST_HEARD_SHARE 0.15
#define LEAST_GROWTH 1.1 /* of the evidence in a round, for another to be worth its time */

enum {
    LESSON_FRAMES = 15000,
    LEAST_ROUNDS = 5,
    LEAST_RUN_FRAMES = 50,
    LEAST_PARTING_FRAMES = 7,
    MAX_LAPSE_FRAMES = 22
};

/* Sounds are first learnt from five minutes, whatever the recording's length. */
typedef struct {
    tp_seed_kind seed;
    double place;    /* of those minutes: 0 at the start, and 1 at the end */
    size_t patience; /* rounds to go on for without evidence */
} attempt;

static const attempt attempts[] = {
    {TP_SEED_LATIN, 0.5, 8}, {TP_SEED_LATIN, 0, 8}, {TP_SEED_LATIN, 1, 8}, {TP_SEED_VOWELS, 0.5, 24}};

typedef struct {
    const tp_coarse_frames *frames;
    tp_watch *watch;
    tp_lenders lenders;
    tp_letter_chain chain;
    tp_sound_model model;
    tp_tracked_frame *path;
    bool *is_used; /* by state; scratch */
} locator;

typedef struct {
    size_t first, end;
    double gain;
} run;

/* Moves `r` on to the next run before frame `end`. */
static bool next_run(const tp_tracked_frame *path, size_t end, run *r) {
    for (r->first = r->end; r->first < end && path[r->first].state == TP_OFF_TEXT;) r->first++;
    if (r->first == end) return false;
    r->gain = path[r->first].gain;
    for (r->end = r->first + 1; r->end < end; r->gain += path[r->end++].gain) {
        int32_t step = path[r->end].state - path[r->end - 1].state;
        if (path[r->end].state == TP_OFF_TEXT || step < 0 || step > 2) break;
    }
    return true;
}

static void forget(locator *l, run r) {
    for (size_t t = r.first; t < r.end; t++) l->path[t].state = TP_OFF_TEXT;
}

/* The index of the last of these rising states that is not past `state`, or 0. */
static size_t last_reached(const tp_ints *states, int32_t state) {
    size_t low = 0;
    for (size_t high = states->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(states->data[middle] <= state ? &low : &high) = middle;
    }
    return low;
}

/* Forgets the short runs, and those over text that another has had, or else the sounds would be bent until a few
 * phrases fitted everything. Gives the evidence, and moves the span's start in the text to the first run with any. */
static double weigh_runs(locator *l, tp_track_span *span) {
    double evidence = 0;
    memset(l->is_used, 0, l->chain.n_states);
    for (run r = {.end = span->first}; next_run(l->path, span->end, &r);) {
        int32_t first = l->path[r.first].state, last = l->path[r.end - 1].state, n_used = 0;
        for (int32_t state = first; state <= last; state++) n_used += l->is_used[state];
        if (last - first < LEAST_RUN_FRAMES / 2 || 2 * n_used > last - first) {
            forget(l, r);
            continue;
        }
        memset(l->is_used + first, 1, (size_t)(last - first) + 1);
        if (evidence == 0 && r.gain > 2 * CHANCE_GAIN) span->junction = last_reached(&l->chain.junctions, first);
        evidence += fmax(r.gain - CHANCE_GAIN, 0);
    }
    return evidence;
}

static tp_track_span lesson_of(const locator *l, double place) {
    size_t n_frames = l->frames->n_frames, length = n_frames < LESSON_FRAMES ? n_frames : LESSON_FRAMES;
    size_t first = (size_t)(place * (double)(n_frames - length));
    return (tp_track_span){first, first + length, first * (l->chain.junctions.count - 1) / n_frames,
                           .toll = LEARNING_TOLL, .watch = l->watch};
}

/* Expectation-maximisation from a seed. *is_found is whether the text was heard. */
static tp_status learn(locator *l, attempt a, bool *is_found, tp_error *err) {
    tp_track_span span = lesson_of(l, a.place);
    double seconds = (double)(span.end - span.first) * TP_COARSE_FRAME_S, last = 0;
    tp_seed_make(a.seed, &l->chain, l->frames, &l->model.seed);
    tp_seed_borrow(l->lenders, &l->chain, &l->model.seed);
    *is_found = l->lenders.count > 0;
    TP_TRY(tp_sounds_fit(&l->model, &l->chain, l->frames, l->path, 0, 0, err));
    for (size_t round = 0;; round++) {
        l->model.scale = *is_found ? (FIRST_SCALE + LAST_SCALE) / 2 : FIRST_SCALE;
        span.draw = round + 1;
        TP_TRY(tp_track(&l->chain, &l->model, l->frames, span, l->path, err));
        double evidence = weigh_runs(l, &span);
        TP_TRY(tp_sounds_fit(&l->model, &l->chain, l->frames, l->path, span.first, span.end, err));
        *is_found = l->lenders.count > 0 || evidence > LEAST_EVIDENCE + LEAST_EVIDENCE_PER_S * seconds;
        bool grows = evidence > LEAST_GROWTH * last + 1;
        if (!grows && round + 1 >= (*is_found ? LEAST_ROUNDS : a.patience)) return TP_OK;
        last = fmax(last, evidence);
    }
}

static tp_status follow(locator *l, bool *is_found, tp_error *err) {
    size_t n_frames = l->frames->n_frames;
    for (size_t i = 0; i < TP_COUNT(attempts) && !*is_found; i++)
        if (attempts[i].place == 0.5 || n_frames > LESSON_FRAMES) TP_TRY(learn(l, attempts[i], is_found, err));
    if (!*is_found) return TP_OK;
    float toll = SHORT_TOLL + (LONG_TOLL - SHORT_TOLL) * fminf((float)l->frames->span_s / LONG_S, 1);
    tp_track_span all = {.end = n_frames, .toll = toll, .watch = l->watch};
    l->model.scale = LAST_SCALE;
    TP_TRY(tp_track(&l->chain, &l->model, l->frames, all, l->path, err));
    weigh_runs(l, &all);
    TP_TRY(tp_sounds_fit(&l->model, &l->chain, l->frames, l->path, 0, n_frames, err));
    return tp_track(&l->chain, &l->model, l->frames, all, l->path, err);
}

static bool is_pause(const locator *l, size_t frame) {
    int32_t state = l->path[frame].state;
    return state == TP_OFF_TEXT ? l->path[frame].is_pause
                                : tp_sound_of_state(&l->chain, (size_t)state) == TP_SOUND_PAUSE;
}

/* A word counts only if the path went through all of it. */
static tp_status add_word(const locator *l, size_t word, size_t start, size_t end, tp_heard *heard, tp_error *err) {
    const int64_t *pauses = l->chain.pauses.data + word;
    if (l->path[start].state > pauses[0] + 2 || l->path[end - 1].state < pauses[1] - 2) return TP_OK;
    if (!tp_grow(&heard->words, &heard->capacity, heard->count + 1, sizeof *heard->words)) return tp_fail_memory(err);
    tp_heard_word *w = &heard->words[heard->count++];
    *w = (tp_heard_word){(uint32_t)word, (uint32_t)start, (uint32_t)end};
    while (w->pause_before < start && is_pause(l, start - w->pause_before - 1)) w->pause_before++;
    while (end + w->pause_after < l->frames->n_frames && is_pause(l, end + w->pause_after)) w->pause_after++;
    w->follows = heard->count > 1 && w[-1].word + 1 == word && w[-1].end + w->pause_before == start;
    return TP_OK;
}

/* A sound that its letters do not suggest, such as the end of "palace", sends the path off the text for a moment. It is
 * given back to the word that it touches, for the forced aligner to judge. */
static void mend_lapse(locator *l, size_t from, size_t to) {
    tp_tracked_frame *path = l->path;
    size_t before = from, after = to;
    while (before > 0 && is_pause(l, before - 1) && from - before < LEAST_PARTING_FRAMES) before--;
    while (after < l->frames->n_frames && is_pause(l, after) && after - to < LEAST_PARTING_FRAMES) after++;
    bool touches_last = before > 0 && !is_pause(l, before - 1) && path[before - 1].state != TP_OFF_TEXT;
    bool touches_next = after < l->frames->n_frames && !is_pause(l, after) && path[after].state != TP_OFF_TEXT;
    if (touches_last && (!touches_next || from - before <= after - to))
        for (size_t t = before; t < to; t++) path[t].state = path[before - 1].state;
    else if (touches_next)
        for (size_t t = from; t < after; t++) path[t].state = path[after].state;
}

/* Takes each stretch off the text apart at its pauses. */
static void mend_lapses(locator *l) {
    const tp_tracked_frame *path = l->path;
    for (size_t first = 0, end; first < l->frames->n_frames; first = end + 1) {
        end = first;
        if (path[first].state != TP_OFF_TEXT || path[first].is_pause) continue;
        for (size_t t = first;
             t < l->frames->n_frames && path[t].state == TP_OFF_TEXT && t - end < LEAST_PARTING_FRAMES; t++)
            if (!path[t].is_pause) end = t + 1;
        if (end - first <= MAX_LAPSE_FRAMES) mend_lapse(l, first, end);
    }
}

static tp_status list_words(locator *l, tp_heard *heard, tp_error *err) {
    for (run r = {0}; next_run(l->path, l->frames->n_frames, &r);)
        if (r.gain < LEAST_GAIN) forget(l, r);
    mend_lapses(l);
    for (run r = {0}; next_run(l->path, l->frames->n_frames, &r);)
        for (size_t start = r.first, end; start < r.end; start = end) {
            end = start + 1;
            if (is_pause(l, start)) continue;
            size_t word = last_reached(&l->chain.pauses, l->path[start].state);
            while (end < r.end && l->path[end].state < l->chain.pauses.data[word + 1]) end++;
            TP_TRY(add_word(l, word, start, end, heard, err));
        }
    return TP_OK;
}

static tp_status locate(locator *l, const tp_pronunciation *text, tp_model_kind kind, tp_heard *heard, tp_error *err) {
    TP_TRY(tp_letter_chain_make(text, kind, &l->chain, err));
    l->path = calloc(l->frames->n_frames, sizeof *l->path);
    l->is_used = malloc(l->chain.n_states);
    if (!l->path || !l->is_used) return tp_fail_memory(err);
    bool is_found = false;
    TP_TRY(follow(l, &is_found, err));
    if (is_found) TP_TRY(list_words(l, heard, err));
    tp_edges_widen(l->frames, heard);
    return TP_OK;
}

tp_status tp_locate(const tp_locating *locating, tp_heard *heard, tp_error *err) {
    heard->count = 0;
    if (locating->frames->n_frames == 0) return TP_OK;
    locator *l = calloc(1, sizeof *l);
    if (!l) return tp_fail_memory(err);
    l->frames = locating->frames;
    l->watch = locating->watch;
    l->lenders = locating->lenders;
    tp_status status = locate(l, locating->text, locating->kind, heard, err);
    if (locating->learnt) *locating->learnt = l->model.learnt;
    tp_letter_chain_free(&l->chain);
    free(l->path);
    free(l->is_used);
    free(l);
    return status;
}

bool tp_heard_is_its_text(const tp_heard *heard, size_t n_words, double span_s) {
    double heard_s = 0;
    for (size_t i = 0; i < heard->count; i++)
        heard_s += (heard->words[i].end - heard->words[i].start) * TP_COARSE_FRAME_S;
    return (double)heard->count > LEAST_HEARD_SHARE * (double)n_words || heard_s > LEAST_HEARD_SHARE * span_s;
}
