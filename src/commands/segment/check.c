/* The search knows only letters in isolation. The forced aligner, trained on the cuts, hears a wrong word. */
#include "aligner/long/slips.h"
#include "aligner/train.h"
#include "audio/chain.h"
#include "commands/align/sample.h"
#include "commands/segment/segmenting.h"

#include <stdlib.h>
#include <string.h>

/* Names and loan words fit their letters badly. At the limit for a warning, up to a tenth of a right text was lost, and
 * this lets through 3 more wrong words in 100. */
#define MAX_DOUBT (1.2F * TP_MAX_WORD_DOUBT)

enum { N_ROUNDS = 2 }; /* the second cuts around the words that the first doubted */

typedef struct {
    tp_long_recording *recording;
    tp_cut cut;
    size_t doubted_word; /* among its own, or SIZE_MAX */
    bool is_miscut[2];   /* at its start and at its end: it fits better with a word more there, or a word less */
} clip;

typedef struct {
    tp_segmenting *s;
    tp_cuts cuts; /* scratch */
    clip *clips;
    size_t n_clips, capacity;
    tp_ints lessons; /* indices into `clips` */
    tp_training_sample sample;
    tp_acoustic_model model;
} checking;

typedef struct {
    tp_chain chain;
    tp_cepstra_work analysis;
    tp_training_clip loaded;
    tp_align_work align;
    tp_slip_work slips;
    tp_buf segments;
} worker;

static void stop_worker(void *state) {
    worker *w = state;
    tp_chain_free(&w->chain);
    tp_cepstra_work_free(&w->analysis);
    tp_training_clip_free(&w->loaded);
    tp_align_work_free(&w->align);
    tp_slip_work_free(&w->slips);
    tp_buf_free(&w->segments);
}

/* Each recording is a voice of its own, since its reader and its room may be. */
static tp_status load(const tp_segmenting *s, const clip *c, worker *w, tp_training_clip *loaded, tp_error *err) {
    const tp_long_recording *r = c->recording;
    tp_audio_span span = tp_recording_span(r, &c->cut);
    w->analysis.simd = s->simd;
    TP_TRY(tp_chain_decode(&w->chain, r->audio, &span, TP_READ_SPEECH, err));
    TP_TRY(tp_cepstra_compute(&w->analysis, &w->chain.decoded, w->chain.rate_hz, &loaded->cepstra, err));
    TP_TRY(tp_pronunciation_part(&r->chunks.pronunciation, r->heard.words[c->cut.first].word, c->cut.count,
                                 &loaded->transcript, err));
    tp_buf_clear(&loaded->speaker);
    tp_buf_printf(&loaded->speaker, "%zu", (size_t)(r - s->recordings));
    return tp_buf_status(&loaded->speaker, err);
}

static tp_status load_lesson(void *shared, void *state, size_t index, tp_error *err) {
    checking *c = shared;
    return load(c->s, &c->clips[c->lessons.data[index]], state, &c->sample.clips[index], err);
}

static tp_status score_words(const checking *c, const tp_long_recording *r, size_t first, size_t end, worker *w,
                             double *score, tp_error *err) {
    const tp_pronunciation *text = &r->chunks.pronunciation;
    *score = -INFINITY;
    if (first >= end || end > text->n_words) return TP_OK;
    TP_TRY(tp_pronunciation_part(text, first, end - first, &w->loaded.transcript, err));
    return tp_align_score(&w->align, &c->model, &w->loaded.transcript, &w->loaded.cepstra, score, err);
}

/* A brief word may be put on the wrong side of a pause, and hardly lowers the score. Between two sentences that were
 * both heard, the punctuation is evidence enough. */
static tp_status try_other_ends(const checking *c, clip *one, worker *w, tp_error *err) {
    const tp_long_recording *r = one->recording;
    size_t first = r->heard.words[one->cut.first].word, end = first + one->cut.count;
    double own = NAN;
    for (size_t side = 0; side < 2; side++) {
        size_t word = side ? end : first, heard = one->cut.first + side * one->cut.count;
        bool is_joined = heard < r->heard.count && r->heard.words[heard].follows;
        if (is_joined && r->chunks.items[tp_chunk_of_word(&r->chunks, word)].before >= TP_BREAK_SENTENCE) continue;
        if (isnan(own)) TP_TRY(score_words(c, r, first, end, w, &own, err));
        for (size_t other = word - 1, k = 0; k < 2; k++, other += 2) {
            double score;
            TP_TRY(score_words(c, r, side ? first : other, side ? other : end, w, &score, err));
            one->is_miscut[side] |= score > own;
        }
    }
    return TP_OK;
}

static tp_status align(void *shared, void *state, size_t index, tp_error *err) {
    const checking *c = shared;
    worker *w = state;
    clip *one = &c->clips[index];
    tp_aligned aligned;
    TP_TRY(load(c->s, one, w, &w->loaded, err));
    tp_model_normalise(&c->model, w->loaded.speaker.data, &w->loaded.cepstra);
    w->align.kernel = tp_mixture_kernel_for(c->s->simd);
    TP_TRY(tp_align_clip(&w->align, &c->model, &w->loaded.transcript, &w->loaded.cepstra, &aligned, &w->segments, err));
    one->doubted_word = aligned.worst_word.word;
    if (w->segments.size == 0) return TP_OK;
    if (tp_aligned_is_sure(&aligned, MAX_DOUBT))
        TP_TRY(tp_slip_find(&w->slips, &w->align, &c->model, &w->loaded.transcript, &w->loaded.cepstra,
                            &one->doubted_word, err));
    return try_other_ends(c, one, w, err);
}

static tp_status list_clips(checking *c, tp_error *err) {
    c->n_clips = 0;
    for (tp_long_recording *r = c->s->recordings; r < c->s->recordings + c->s->n_recordings; r++) {
        if (r->is_left_out) continue;
        TP_TRY(tp_recording_cut(c->s, r, &c->cuts, err));
        if (!tp_grow(&c->clips, &c->capacity, c->n_clips + c->cuts.count, sizeof *c->clips)) return tp_fail_memory(err);
        for (size_t i = 0; i < c->cuts.count; i++) c->clips[c->n_clips++] = (clip){r, c->cuts.items[i]};
    }
    return TP_OK;
}

static double seconds_of(const clip *c) {
    return c->cut.end_s - c->cut.start_s;
}

/* The sample is taken evenly from all the cuts. */
static tp_status train(checking *c, tp_error *err) {
    const tp_pool *pool = &c->s->request->output.pool;
    double total_s = 0, passed_s = 0;
    for (size_t i = 0; i < c->n_clips; i++) total_s += seconds_of(&c->clips[i]);
    for (size_t i = 0; i < c->n_clips; i++) {
        passed_s += seconds_of(&c->clips[i]);
        if (c->sample.seconds > passed_s * TP_MAX_TRAINING_S / total_s) continue;
        TP_TRY(tp_ints_push(&c->lessons, (int64_t)i, err));
        c->sample.seconds += seconds_of(&c->clips[i]);
    }
    if (!(c->sample.clips = calloc(c->lessons.count, sizeof *c->sample.clips))) return tp_fail_memory(err);
    c->sample.count = c->lessons.count;
    tp_task task = {"Reading audio", c->sample.count, c, sizeof(worker), NULL, load_lesson, NULL, stop_worker};
    TP_TRY(tp_pool_run(pool, &task, err));
    return tp_aligner_train(c->sample.clips, c->sample.count, tp_segmenting_kind(c->s), c->s->simd, pool, &c->model,
                            err);
}

/* The neighbour that shares the pause has gained or lost the word. */
static void doubt_ends(const clip *c) {
    tp_heard *heard = &c->recording->heard;
    for (size_t side = 0; side < 2; side++) {
        size_t after = c->cut.first + side * c->cut.count;
        bool is_joined = after < heard->count && heard->words[after].follows;
        if (c->is_miscut[side] && (side == 0 || is_joined)) heard->words[after].is_start_doubted = true;
        if (c->is_miscut[side] && (side == 1 || is_joined)) heard->words[after - 1].is_end_doubted = true;
    }
}

static tp_status judge(const clip *c, tp_error *err) {
    tp_long_recording *r = c->recording;
    tp_heard_word *first = &r->heard.words[c->cut.first];
    if (first->is_start_doubted || first[c->cut.count - 1].is_end_doubted) return TP_OK;
    if (c->doubted_word != SIZE_MAX) {
        first[c->doubted_word].is_doubted = true;
        return TP_OK;
    }
    memset(r->fates + c->cut.first, TP_FATE_KEPT, c->cut.count);
    if (!tp_grow(&r->cuts.items, &r->cuts.capacity, r->cuts.count + 1, sizeof c->cut)) return tp_fail_memory(err);
    r->cuts.items[r->cuts.count++] = c->cut;
    return TP_OK;
}

static int compare_cuts(const void *a, const void *b) {
    return ((const tp_cut *)a)->first < ((const tp_cut *)b)->first ? -1 : 1;
}

static tp_status check(checking *c, tp_error *err) {
    for (int round = 0; round < N_ROUNDS; round++) {
        TP_TRY(list_clips(c, err));
        if (c->n_clips == 0) break;
        if (round == 0) TP_TRY(train(c, err));
        tp_task task = {"Checking", c->n_clips, c, sizeof(worker), NULL, align, NULL, stop_worker};
        TP_TRY(tp_pool_run(&c->s->request->output.pool, &task, err));
        for (size_t i = 0; i < c->n_clips; i++) doubt_ends(&c->clips[i]);
        for (size_t i = 0; i < c->n_clips; i++) TP_TRY(judge(&c->clips[i], err));
    }
    for (tp_long_recording *r = c->s->recordings; r < c->s->recordings + c->s->n_recordings; r++)
        if (r->cuts.count > 0) qsort(r->cuts.items, r->cuts.count, sizeof *r->cuts.items, compare_cuts);
    return TP_OK;
}

tp_status tp_segmenting_check(tp_segmenting *s, tp_error *err) {
    checking c = {s};
    tp_status status = check(&c, err);
    free(c.cuts.items);
    free(c.clips);
    tp_ints_free(&c.lessons);
    tp_training_sample_free(&c.sample);
    tp_model_free(&c.model);
    return status;
}
