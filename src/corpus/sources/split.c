/* The validation split. Each group of takes draws a number from a name and the seed alone, and the lowest go to
 * validation, so neither the order of the clips nor the machine matters, and new clips do not shuffle the old. */
#include "base/hash.h"
#include "corpus/sources/subsets.h"
#include "corpus/sources/takes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double default_share = 0.05;

typedef struct {
    size_t n_clips; /* of those that draw */
    bool is_reserved, is_chosen;
    const char *audio[TP_N_SUBSETS]; /* of one clip in each subset, or NULL */
} group;

typedef struct {
    uint64_t number;
    size_t group, clip;
} draw;

/* The arrays are [n_clips]. */
typedef struct {
    tp_source_corpus *corpus;
    size_t *group_of;
    group *groups;
    draw *draws;
    size_t n_draws;
} splitter;

static int compare_draws(const void *a, const void *b) {
    const draw *x = a, *y = b;
    if (x->number != y->number) return x->number < y->number ? -1 : 1;
    return (x->clip > y->clip) - (x->clip < y->clip);
}

static void draw_numbers(splitter *s, tp_subset subset) {
    const tp_source_clip *clips = s->corpus->clips;
    for (size_t i = 0; i < s->corpus->n_clips; i++) {
        if (clips[i].code || clips[i].subset != subset) continue;
        const char *key = clips[s->group_of[i]].key;
        s->draws[s->n_draws++] =
            (draw){tp_hash_bytes(s->corpus->request->options.seed, key, strlen(key)), s->group_of[i], i};
        s->groups[s->group_of[i]].n_clips++;
    }
    qsort(s->draws, s->n_draws, sizeof *s->draws, compare_draws);
}

/* Takes the group with each speaker's highest draw out of the sorted list, which keeps it for training. */
static tp_status reserve_for_training(splitter *s, tp_error *err) {
    tp_names speakers = {0};
    tp_status status = TP_OK;
    for (size_t i = s->n_draws; i-- > 0 && status == TP_OK;) {
        const char *speaker = s->corpus->clips[s->draws[i].clip].speaker;
        size_t n_known = speakers.count;
        status = tp_names_add(&speakers, speaker ? speaker : "", NULL, err);
        s->groups[s->draws[i].group].is_reserved |= speakers.count > n_known;
    }
    tp_names_free(&speakers);
    size_t n_left = 0;
    for (size_t i = 0; i < s->n_draws; i++)
        if (!s->groups[s->draws[i].group].is_reserved) s->draws[n_left++] = s->draws[i];
    s->n_draws = n_left;
    return status;
}

/* A share is a threshold and not a count, so that no clip changes sides as the corpus grows. A count passes over the
 * groups that would exceed it. */
static void choose(splitter *s, double size) {
    size_t n_chosen = 0;
    for (const draw *d = s->draws; d < s->draws + s->n_draws; d++) {
        group *g = &s->groups[d->group];
        if (g->is_chosen) continue;
        g->is_chosen = size < 1 ? d->number < (uint64_t)ldexp(size, 64) : (double)(n_chosen + g->n_clips) <= size;
        if (g->is_chosen) n_chosen += g->n_clips;
    }
    s->groups[s->draws[0].group].is_chosen |= n_chosen == 0;
    for (const draw *d = s->draws; d < s->draws + s->n_draws; d++)
        s->corpus->clips[d->clip].is_validation = s->groups[d->group].is_chosen;
}

static tp_status draw_from_training(splitter *s, double size, tp_error *err) {
    draw_numbers(s, TP_SUBSET_TRAIN);
    TP_TRY(reserve_for_training(s, err));
    if (fmax(size, 1) > (double)s->n_draws)
        return tp_fail(err, TP_ERR_USAGE, "bad_option",
                       "validation needs %.0f, but only %zu clips can be spared if every speaker is to stay in "
                       "training, and copies and takes of one sentence together; %s",
                       fmax(size, 1), s->n_draws, s->n_draws ? "lower --val-size" : "leave out --val");
    choose(s, size > 0 ? size : default_share);
    return TP_OK;
}

static tp_status draw_from_dev(splitter *s, double size, tp_error *err) {
    draw_numbers(s, TP_SUBSET_DEV);
    if (s->n_draws == 0)
        return tp_fail(err, TP_ERR_DATA, "no_entries",
                       "%s: every clip of its dev subset is a take of a sentence in training, so nothing was written; "
                       "give --subset all for a new split, or leave out --val",
                       s->corpus->request->source);
    if (size > (double)s->n_draws)
        return tp_fail(err, TP_ERR_USAGE, "bad_option",
                       "validation needs %.0f, but the corpus's dev subset has only %zu clips; leave out --val-size",
                       size, s->n_draws);
    choose(s, size > 0 ? size : (double)s->n_draws);
    for (size_t i = 0; i < s->n_draws; i++) {
        tp_source_clip *clip = &s->corpus->clips[s->draws[i].clip];
        if (clip->is_validation) continue;
        clip->is_held_out |= !clip->code;
        TP_TRY(tp_source_leave_out(clip, TP_HELD_OUT, err,
                                   "%s: it is in the corpus's dev subset, and was not drawn; leave out --val-size",
                                   clip->audio));
    }
    return TP_OK;
}

/* Leaves out the clips of `subset` whose group reaches into another. */
static tp_status keep_apart(splitter *s, tp_subset subset, const char *relation, tp_error *err) {
    tp_source_clip *clips = s->corpus->clips;
    memset(s->groups, 0, s->corpus->n_clips * sizeof *s->groups);
    for (size_t i = 0; i < s->corpus->n_clips; i++)
        if (!clips[i].code || subset == TP_SUBSET_TRAIN)
            s->groups[s->group_of[i]].audio[clips[i].subset] = clips[i].audio;
    for (size_t i = 0; i < s->corpus->n_clips; i++) {
        const char *const *audio = s->groups[s->group_of[i]].audio;
        const char *held_out = audio[TP_SUBSET_DEV] ? audio[TP_SUBSET_DEV] : audio[TP_SUBSET_TEST];
        const char *other = subset == TP_SUBSET_TRAIN ? held_out : audio[TP_SUBSET_TRAIN];
        if (clips[i].subset == subset && other)
            TP_TRY(tp_source_leave_out(&clips[i], "in_both_splits", err,
                                       "%s: it is %s %s, which is in another subset; remove one", clips[i].audio,
                                       relation, other));
    }
    return TP_OK;
}

static bool has_kept(const tp_source_corpus *corpus, tp_subset subset) {
    for (size_t i = 0; i < corpus->n_clips; i++)
        if (!corpus->clips[i].code && corpus->clips[i].subset == subset) return true;
    return false;
}

/* Audio that the corpus holds out is never trained on, so its copy leaves training. Another take is other audio, and
 * only spoils validation, so there it is the dev clip that goes. */
static tp_status split(splitter *s, bool is_divided, tp_error *err) {
    const tp_source_request *request = s->corpus->request;
    TP_TRY(tp_source_group_copies(s->corpus, s->group_of, err));
    if (is_divided) TP_TRY(keep_apart(s, TP_SUBSET_TRAIN, "a copy of", err));
    if (!has_kept(s->corpus, TP_SUBSET_TRAIN))
        return tp_fail(err, TP_ERR_DATA, "no_entries",
                       "%s: every clip of its train subset is also in another, so nothing was written; give --subset "
                       "all for a new split",
                       request->source);
    if (!request->options.validation_output) return TP_OK;
    TP_TRY(tp_source_group_takes(s->corpus, s->group_of, err));
    if (!has_kept(s->corpus, TP_SUBSET_DEV)) return draw_from_training(s, request->options.validation_size, err);
    TP_TRY(keep_apart(s, TP_SUBSET_DEV, "another take of", err));
    return draw_from_dev(s, request->options.validation_size, err);
}

tp_status tp_source_split(tp_source_corpus *corpus, tp_error *err) {
    bool is_divided;
    TP_TRY(tp_source_hold_out(corpus, &is_divided, err));
    if (!is_divided && !corpus->request->options.validation_output) return TP_OK;
    size_t count = corpus->n_clips + 1;
    splitter s = {corpus, calloc(count, sizeof *s.group_of), calloc(count, sizeof *s.groups),
                  calloc(count, sizeof *s.draws)};
    tp_status status = s.group_of && s.groups && s.draws ? split(&s, is_divided, err) : tp_fail_memory(err);
    free(s.group_of);
    free(s.groups);
    free(s.draws);
    return status;
}
