#include "aligner/long/track.h"

#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BEAM 1e-11F
#define LEAVE_CHANCE 0.002F /* in each frame of a pause at a junction */
#define RETURN_CHANCE 0.01F /* in each frame, to the junction where the text was left */
#define SWEEP_CHANCE 1e-6F  /* to each of those that are tried further off */
#define BACK_DISTANCE 5     /* in junctions, added to a jump back, which is rarer than one ahead */

enum {
    B = TP_CHAIN_BLOCK,
    NEAR_REACH = 12, /* junctions either way, to which a path may skip */
    LOST_REACH = 48, /* the same when it is most likely off the text */
    SWEEP_JUNCTIONS = 384,
    SWEEP_FRAMES = 50,    /* and then so many others are tried, for so long, in turn */
    ASTRAY_FRAMES = 1000, /* on the text elsewhere, after which the reader has really moved there */
    MAX_BLOCKS = 1024,
    LAG_FRAMES = 1500, /* after which the path is settled */
    FROM_OFF_TEXT = 3  /* as a step */
};

typedef struct {
    uint32_t block;
    uint8_t steps[B]; /* how many states back the path came from */
} block_steps;

typedef struct {
    size_t first_block; /* into `history`, where a frame's blocks are in falling order */
    int32_t left_from;  /* the state from which the path off the text came */
} frame_steps;

typedef struct {
    const tp_letter_chain *chain;
    tp_track_span span;
    size_t n_blocks;
    float *arrays, *mass, *stays, *moves, *skips; /* by state: its chance so far, and those of the arcs into it */
    uint32_t *first_junctions;                    /* [n_blocks + 1] */
    uint64_t *is_alive;                           /* a bit for each block */
    size_t low_word, high_word;                   /* of those bits; none is set outside */
    float off_text, scale, beam;                  /* `scale` makes the best mass 1 */
    size_t junction;                              /* where the text was most likely left */
    size_t anchor,
        n_astray; /* the last such junction on the reader's steady course, and frames on the text far from it */
    int32_t best_state;
    block_steps *history;
    size_t n_history, history_capacity;
    frame_steps *frames; /* [2 * LAG_FRAMES + 1] from first_frame on */
    size_t first_frame;
} tracker;

static float skip_chance(const tp_letter_chain *chain, const tp_sound_model *model, size_t state, size_t *word) {
    uint8_t sound = tp_sound_of_state(chain, state);
    return sound == TP_SOUND_PAUSE ? 1 - chain->pause_chances.data[(*word)++] : model->skips[sound];
}

static void set_arcs(tracker *t, const tp_sound_model *model) {
    const tp_letter_chain *chain = t->chain;
    for (size_t state = 0, word = 0; state < chain->n_states; state++) {
        float skip = skip_chance(chain, model, state, &word), leave = state > 0 ? 1 - t->stays[state - 1] : 0;
        t->stays[state] = model->stays[tp_sound_of_state(chain, state)];
        t->moves[state] = leave * (1 - skip);
        if (state + 1 < chain->n_states) t->skips[state + 1] = leave * skip;
    }
    for (size_t block = 0, j = 0; block <= t->n_blocks; block++) {
        while (j < chain->junctions.count && (size_t)chain->junctions.data[j] < block * B) j++;
        t->first_junctions[block] = (uint32_t)j;
    }
}

static void wake(tracker *t, size_t block) {
    t->is_alive[block / 64] |= UINT64_C(1) << block % 64;
    if (block / 64 < t->low_word) t->low_word = block / 64;
    if (block / 64 > t->high_word) t->high_word = block / 64;
}

/* Where paths off the text may come back in one frame. */
typedef struct {
    size_t near_first, near_end, sweep_first, sweep_end, anchor_first, anchor_end;
    float mass;
} returns;

static float return_chance(const tracker *t, const returns *r, size_t j) {
    bool is_tried = (j >= r->sweep_first && j < r->sweep_end) || (j >= r->anchor_first && j < r->anchor_end);
    if (j < r->near_first || j >= r->near_end) return is_tried ? SWEEP_CHANCE : 0;
    float distance = j >= t->junction ? 1 + (float)(j - t->junction) / 2 : BACK_DISTANCE + (float)(t->junction - j);
    return RETURN_CHANCE / (distance * distance);
}

static returns open_returns(tracker *t, size_t frame, bool is_pause) {
    size_t n = t->chain->junctions.count;
    returns r = {.mass = t->off_text * t->scale};
    bool is_lost = r.mass > 0.5F;
    size_t reach = is_lost ? LOST_REACH : NEAR_REACH;
    if (r.mass < t->beam || !is_pause) return r;
    r.near_first = t->junction > reach ? t->junction - reach : 0;
    r.near_end = t->junction + reach < n ? t->junction + reach : n;
    r.sweep_first = is_lost ? frame / SWEEP_FRAMES % (n / SWEEP_JUNCTIONS + 1) * SWEEP_JUNCTIONS : n;
    r.sweep_end = r.sweep_first + SWEEP_JUNCTIONS < n ? r.sweep_first + SWEEP_JUNCTIONS : n;
    /* A sentence that the text has twice draws the path far away, and the sweep would take minutes to come back. */
    r.anchor_first = is_lost && t->n_astray > 0 ? t->anchor : n;
    r.anchor_end = r.anchor_first + LOST_REACH < n ? r.anchor_first + LOST_REACH : n;
    for (size_t j = r.anchor_first; j < r.anchor_end; j++) wake(t, (size_t)t->chain->junctions.data[j] / B);
    for (size_t j = r.near_first; j < r.near_end; j++) wake(t, (size_t)t->chain->junctions.data[j] / B);
    for (size_t j = r.sweep_first; j < r.sweep_end; j++) wake(t, (size_t)t->chain->junctions.data[j] / B);
    return r;
}

typedef struct {
    const float *ratios;
    returns returns;
    float draw; /* in (0, 1): which of the ways into a state its step names */
    float best, leaving, most_leaving;
    size_t leaving_junction;
    int32_t best_state;
} step;

/* Blocks are taken from the last to the first, so the two states before one still have the last frame's mass. */
static void advance_block(tracker *t, step *s, size_t block, block_steps *out) {
    size_t first = block * B;
    float *mass = t->mass + first, next[B], best = 0;
    const float *stays = t->stays + first, *moves = t->moves + first, *skips = t->skips + first;
    int32_t steps[B];
    for (int i = 0; i < B; i++) {
        float stayed = mass[i] * stays[i], moved = stayed + mass[i - 1] * moves[i],
              all = moved + mass[i - 2] * skips[i];
        steps[i] = (stayed < all * s->draw) + (moved < all * s->draw);
        next[i] = all * t->scale;
    }
    for (size_t j = t->first_junctions[block]; j < t->first_junctions[block + 1]; j++) {
        size_t i = (size_t)t->chain->junctions.data[j] - first;
        float ease = t->chain->junction_weights.data[j];
        float leaving = mass[i] * t->scale * LEAVE_CHANCE * ease,
              returning = s->returns.mass * return_chance(t, &s->returns, j) * ease;
        s->leaving += leaving;
        if (leaving > s->most_leaving) s->leaving_junction = j;
        if (leaving > s->most_leaving) s->most_leaving = leaving;
        if (next[i] < (next[i] + returning) * s->draw) steps[i] = FROM_OFF_TEXT;
        next[i] += returning;
    }
    const uint8_t *sounds = (const uint8_t *)t->chain->sounds.data + first;
    for (int i = 0; i < B; i++) next[i] *= s->ratios[sounds[i]];
    for (int i = 0; i < B; i++) {
        mass[i] = next[i] > t->beam ? next[i] : 0;
        out->steps[i] = (uint8_t)steps[i];
    }
    for (int i = 0; i < B; i++) best = mass[i] > best ? mass[i] : best;
    out->block = (uint32_t)block;
    for (int i = 0; i < B && best > s->best; i++)
        if (mass[i] == best) s->best_state = (int32_t)first + i;
    if (best > s->best) s->best = best;
    if (best == 0) t->is_alive[block / 64] &= ~(UINT64_C(1) << block % 64);
    if (mass[B - 1] + mass[B - 2] > 0 && block + 1 < t->n_blocks) wake(t, block + 1);
}

static tp_status advance_blocks(tracker *t, step *s, tp_error *err) {
    for (size_t word = t->high_word + 1; word-- > t->low_word;) {
        if (!tp_grow(&t->history, &t->history_capacity, t->n_history + 64, sizeof *t->history))
            return tp_fail_memory(err);
        for (uint64_t bits = t->is_alive[word]; bits;) {
            size_t bit = 63 - (size_t)__builtin_clzll(bits);
            bits ^= UINT64_C(1) << bit;
            advance_block(t, s, word * 64 + bit, &t->history[t->n_history++]);
        }
    }
    while (t->low_word < t->high_word && !t->is_alive[t->low_word]) t->low_word++;
    while (t->low_word < t->high_word && !t->is_alive[t->high_word]) t->high_word--;
    return TP_OK;
}

static bool are_near(size_t a, size_t b) {
    return a + LOST_REACH > b && a < b + LOST_REACH;
}

static void follow_course(tracker *t, size_t last_junction) {
    if (!are_near(t->junction, last_junction)) t->n_astray = 0;
    t->n_astray += t->n_astray == 0 || t->best_state != TP_OFF_TEXT;
    if (!are_near(t->junction, t->anchor) && t->n_astray < ASTRAY_FRAMES) return;
    t->anchor = t->junction;
    t->n_astray = 0;
}

static tp_status advance(tracker *t, size_t frame, const float *ratios, tp_tracked_frame *found, tp_error *err) {
    frame_steps *record = &t->frames[frame - t->first_frame];
    found->is_pause = ratios[TP_SOUND_PAUSE] > 0.5F;
    step s = {ratios, open_returns(t, frame, found->is_pause), 0.5F};
    if (t->span.draw) s.draw = ((float)(tp_hash_int(t->span.draw, (int64_t)frame) >> 48) + 0.5F) / 65536;
    record->first_block = t->n_history;
    TP_TRY(advance_blocks(t, &s, err));
    record[1].first_block = t->n_history;
    t->off_text = s.returns.mass + s.leaving;
    bool has_left = s.returns.mass < t->off_text * s.draw;
    record->left_from = has_left ? (int32_t)t->chain->junctions.data[s.leaving_junction] : TP_OFF_TEXT;
    size_t last_junction = t->junction;
    if (s.most_leaving > s.returns.mass / 20) t->junction = s.leaving_junction;
    follow_course(t, last_junction);
    if (!found->is_pause) t->off_text *= expf(-t->span.toll);
    /* However well the text has fitted, the reader may have left it in mid-phrase. */
    float best = fmaxf(s.best, t->off_text);
    if (t->off_text < best * BEAM) {
        t->off_text = best * BEAM;
        record->left_from = t->best_state;
    }
    t->best_state = s.best > t->off_text ? s.best_state : TP_OFF_TEXT;
    t->scale = 1 / best;
    found->gain = logf(best);
    t->beam = t->n_history - record->first_block > MAX_BLOCKS ? fminf(2 * t->beam, 0.01F) : fmaxf(t->beam / 2, BEAM);
    return TP_OK;
}

static int32_t step_back(const tracker *t, size_t frame, int32_t state) {
    const frame_steps *record = &t->frames[frame - t->first_frame];
    if (state == TP_OFF_TEXT) return record->left_from;
    const block_steps *steps = t->history + record->first_block;
    while (steps->block != (uint32_t)state / B) steps++;
    return steps->steps[state % B] == FROM_OFF_TEXT ? TP_OFF_TEXT : state - steps->steps[state % B];
}

/* Traces back from the best state of frame `end` - 1, and forgets all but the last LAG_FRAMES. */
static void settle(tracker *t, size_t end, tp_tracked_frame *path) {
    int32_t state = t->best_state;
    for (size_t frame = end; frame-- > t->first_frame;) {
        path[frame].state = state;
        state = step_back(t, frame, state);
    }
    if (end - t->first_frame <= LAG_FRAMES) return;
    size_t n_dropped = end - t->first_frame - LAG_FRAMES, first_kept = t->frames[n_dropped].first_block;
    t->n_history -= first_kept;
    memmove(t->history, t->history + first_kept, t->n_history * sizeof *t->history);
    for (size_t i = 0; i <= LAG_FRAMES; i++) {
        t->frames[i] = t->frames[n_dropped + i];
        t->frames[i].first_block -= first_kept;
    }
    t->first_frame += n_dropped;
}

static tp_status run(tracker *t, const tp_sound_model *model, const tp_coarse_frames *frames, tp_tracked_frame *path,
                     tp_error *err) {
    size_t n = (t->n_blocks + 1) * B, start = (size_t)t->chain->junctions.data[t->junction];
    t->mass = t->arrays + B;
    t->stays = t->arrays + n;
    t->moves = t->arrays + 2 * n;
    t->skips = t->arrays + 3 * n;
    set_arcs(t, model);
    t->mass[start] = 1;
    t->best_state = (int32_t)start;
    t->low_word = t->high_word = start / B / 64;
    wake(t, start / B);
    wake(t, (start + 2) / B < t->n_blocks ? (start + 2) / B : start / B);
    tp_babble babble = {0};
    for (size_t frame = t->span.first; frame < t->span.end; frame++) {
        float ratios[TP_N_SOUNDS];
        tp_sounds_score(model, frames, frame, &babble, ratios);
        TP_TRY(advance(t, frame, ratios, &path[frame], err));
        if (frame + 1 - t->first_frame < 2 * (size_t)LAG_FRAMES && frame + 1 < t->span.end) continue;
        size_t first = t->first_frame;
        settle(t, frame + 1, path);
        if (t->span.watch && !t->span.draw)
            t->span.watch->done_ms += (size_t)(1000 * TP_COARSE_FRAME_S) * (t->first_frame - first);
        TP_TRY(tp_watch_check(t->span.watch, err));
    }
    return TP_OK;
}

tp_status tp_track(const tp_letter_chain *chain, const tp_sound_model *model, const tp_coarse_frames *frames,
                   tp_track_span span, tp_tracked_frame *path, tp_error *err) {
    size_t n_blocks = (chain->n_states + B - 1) / B;
    tracker t = {chain,
                 span,
                 n_blocks,
                 calloc(4 * (n_blocks + 1) * B, sizeof(float)),
                 .first_junctions = calloc(n_blocks + 1, sizeof(uint32_t)),
                 .is_alive = calloc(n_blocks / 64 + 1, sizeof(uint64_t)),
                 .off_text = 0.25F,
                 .scale = 1,
                 .beam = BEAM,
                 .junction = span.junction,
                 .anchor = span.junction,
                 .frames = calloc(2 * LAG_FRAMES + 1, sizeof(frame_steps)),
                 .first_frame = span.first};
    bool ok = tp_grow(&t.history, &t.history_capacity, MAX_BLOCKS, sizeof *t.history) && t.history && t.arrays &&
              t.first_junctions && t.is_alive && t.frames;
    tp_status status = ok ? run(&t, model, frames, path, err) : tp_fail_memory(err);
    void *arrays[] = {t.arrays, t.first_junctions, t.is_alive, t.frames, t.history};
    for (size_t i = 0; i < TP_COUNT(arrays); i++) free(arrays[i]);
    return status;
}
