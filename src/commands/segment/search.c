/* From a recording and its text to the words that were heard. */
#include "base/text_file.h"
#include "base/words.h"
#include "commands/segment/segmenting.h"
#include "labels/subtitles.h"

#include <stdlib.h>
#include <string.h>

/* A short recording of which some words were missed is searched again with the sounds of others. */
#define MAX_HELPED_S 300.0
#define AMPLE_HEARD_SHARE 0.99
#define LEAST_HELPED_SHARE 0.7 /* since a few phrases of any text are heard then */
enum { LEAST_LENDING_WORDS = 30, MAX_LENDERS = 32 };

enum { MAX_TEXT_BYTES = 64 << 20 };

typedef struct {
    tp_segmenting *s;
    tp_watch watch;
    double total_s;
} searching;

typedef struct {
    tp_buf file;
    tp_coarse_frames frames;
    tp_heard heard;
} worker;

static tp_status read_text(const tp_segmenting *s, tp_long_recording *r, tp_buf *file, tp_error *err) {
    if (!r->text) TP_TRY(tp_text_file_read(r->text_path, s->settings->encoding, MAX_TEXT_BYTES, file, err));
    const char *text = r->text ? r->text : tp_buf_text(file);
    TP_TRY(tp_is_subtitles(text) ? tp_subtitles_read(text, &r->prose, err) : tp_prose_add_plain(&r->prose, text, err));
    tp_status status = tp_chunks_make(&r->prose, &s->front_end, r->language, &r->chunks, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", r->text_path);
    TP_TRY(status);
    if (r->chunks.count > 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "text_missing", "%s: it has no words for %s; write there what is said",
                   r->text_path, r->audio);
}

static tp_status prepare(void *shared, void *state, size_t index, tp_error *err) {
    tp_segmenting *s = ((searching *)shared)->s;
    tp_long_recording *r = &s->recordings[index];
    if (r->is_left_out) return TP_OK;
    tp_status status = tp_span_measure(r->audio, &r->span, err);
    if (status == TP_OK) status = read_text(s, r, &((worker *)state)->file, err);
    return tp_recording_catch(s, r, status, err);
}

static tp_status check_match(const tp_long_recording *r, tp_error *err) {
    if (tp_heard_is_its_text(&r->heard, r->chunks.pronunciation.n_words, r->span.duration_s)) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "wrong_text",
                   "%s: %s of its text in %s could be heard; give it its own text, or remove it%s", r->audio,
                   r->heard.count ? "hardly any" : "none", r->text_path,
                   r->span.duration_s < 20 ? ", as it may be too short to learn from" : "");
}

static double heard_share(const tp_long_recording *r, const tp_heard *heard) {
    return (double)heard->count / (double)r->chunks.pronunciation.n_words;
}

static tp_status locate(searching *all, const tp_long_recording *r, worker *w, tp_locating locating, tp_heard *heard,
                        tp_error *err) {
    tp_coarse_free(&w->frames);
    TP_TRY(tp_coarse_read(r->audio, r->span, all->s->simd, &all->watch, &w->frames, err));
    locating.text = &r->chunks.pronunciation;
    locating.kind = tp_segmenting_kind(all->s);
    locating.frames = &w->frames;
    locating.watch = &all->watch;
    return tp_locate(&locating, heard, err);
}

static tp_status search_alone(void *shared, void *state, size_t index, tp_error *err) {
    searching *all = shared;
    tp_long_recording *r = &all->s->recordings[index];
    tp_learnt_sounds learnt;
    if (r->is_left_out) return TP_OK;
    TP_TRY(tp_recording_catch(all->s, r, locate(all, r, state, (tp_locating){.learnt = &learnt}, &r->heard, err), err));
    if (r->is_left_out || r->heard.count < LEAST_LENDING_WORDS) return TP_OK;
    if (!(r->learnt = malloc(sizeof learnt))) return tp_fail_memory(err);
    *r->learnt = learnt;
    return TP_OK;
}

static bool is_same_voice(const tp_long_recording *a, const tp_long_recording *b) {
    return !a->speaker || !b->speaker || strcmp(a->speaker, b->speaker) == 0;
}

/* Those of its own speaker, or failing that of any. */
static size_t list_lenders(const tp_segmenting *s, const tp_long_recording *r,
                           const tp_learnt_sounds *lenders[MAX_LENDERS]) {
    size_t count = 0;
    for (int is_any = 0; is_any <= 1 && count == 0; is_any++)
        for (const tp_long_recording *other = s->recordings;
             other < s->recordings + s->n_recordings && count < MAX_LENDERS; other++)
            if (other != r && other->learnt && (is_any || is_same_voice(r, other))) lenders[count++] = other->learnt;
    return count;
}

static tp_status search_with_help(searching *all, tp_long_recording *r, worker *w, tp_error *err) {
    const tp_learnt_sounds *lenders[MAX_LENDERS];
    bool wants_help = r->span.duration_s < MAX_HELPED_S && heard_share(r, &r->heard) < AMPLE_HEARD_SHARE;
    size_t count = wants_help ? list_lenders(all->s, r, lenders) : 0;
    if (count > 0) TP_TRY(locate(all, r, w, (tp_locating){.lenders = {lenders, count}}, &w->heard, err));
    if (count > 0 && w->heard.count > r->heard.count && heard_share(r, &w->heard) > LEAST_HELPED_SHARE) {
        tp_heard alone = r->heard;
        r->heard = w->heard;
        w->heard = alone;
    }
    TP_TRY(check_match(r, err));
    return tp_recording_set_fates(r, err);
}

static tp_status search_again(void *shared, void *state, size_t index, tp_error *err) {
    searching *all = shared;
    tp_long_recording *r = &all->s->recordings[index];
    return r->is_left_out ? TP_OK : tp_recording_catch(all->s, r, search_with_help(all, r, state, err), err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_buf_free(&w->file);
    tp_coarse_free(&w->frames);
    free(w->heard.words);
}

/* By seconds of audio, since there may be just one recording. */
static bool show_seconds(void *user, const char *stage, size_t n_done, size_t n_total) {
    searching *all = user;
    const tp_pool *pool = &all->s->request->output.pool;
    size_t total_s = (size_t)all->total_s + 1,
           done_s = n_done == n_total ? total_s : all->watch.done_ms / TP_LOCATE_PASSES / 1000;
    if (!pool->progress(pool->user, stage, done_s, total_s)) all->watch.is_stopped = true;
    return !all->watch.is_stopped;
}

tp_status tp_segmenting_search(tp_segmenting *s, tp_error *err) {
    const tp_pool *pool = &s->request->output.pool;
    searching all = {s};
    TP_TRY(tp_pool_run(
        pool, &(tp_task){"Reading texts", s->n_recordings, &all, sizeof(worker), NULL, prepare, NULL, stop_worker},
        err));
    for (size_t i = 0; i < s->n_recordings; i++)
        if (!s->recordings[i].is_left_out) all.total_s += s->recordings[i].span.duration_s;
    tp_pool by_seconds = {pool->n_threads, pool->progress ? show_seconds : NULL, &all};
    tp_task task = {
        "Searching (seconds)", s->n_recordings, &all, sizeof(worker), NULL, search_alone, NULL, stop_worker};
    TP_TRY(tp_pool_run(&by_seconds, &task, err));
    task.stage = "Searching again";
    task.item = search_again;
    return tp_pool_run(pool, &task, err);
}
