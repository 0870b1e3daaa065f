/* From a recording and its text to the cuts that seem right. */
#include "base/text_file.h"
#include "base/words.h"
#include "commands/segment/segmenting.h"
#include "labels/subtitles.h"

#include <stdlib.h>
#include <string.h>

/* Of the text and of the recording. With less of both, all that matched is a title or an announcement. */
#define LEAST_HEARD_SHARE 0.15
#define RETAKE_S 60.0

enum { MAX_TEXT_BYTES = 64 << 20, MAX_HOURS = 48 };

typedef struct {
    tp_segmenting *s;
    tp_watch watch;
    double total_s;
} searching;

typedef struct {
    tp_buf file, breaks, is_barred;
    tp_ints next_starts;
    tp_coarse_frames frames;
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

static tp_status measure(tp_long_recording *r, tp_error *err) {
    tp_audio_info info;
    TP_TRY(tp_audio_probe(r->audio, &info, err));
    double total_s = (double)info.n_samples / info.rate_hz, rest_s = total_s - r->span.offset_s;
    if (info.n_samples == 0)
        return tp_fail(err, TP_ERR_DATA, "audio_empty", "%s: it has no samples; replace it", r->audio);
    if (rest_s <= 0)
        return tp_fail(err, TP_ERR_DATA, "offset_out_of_range",
                       "%s: the offset %g s is outside the recording, which lasts %.3f s; correct the entry's offset, "
                       "which is in seconds",
                       r->audio, r->span.offset_s, total_s);
    if (r->span.duration_s < 0 || r->span.duration_s > rest_s) r->span.duration_s = rest_s;
    if (r->span.duration_s <= MAX_HOURS * 3600.0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "audio_too_long", "%s: it lasts over %d hours; divide it and its text into parts",
                   r->audio, MAX_HOURS);
}

static tp_status prepare(void *shared, void *state, size_t index, tp_error *err) {
    tp_segmenting *s = ((searching *)shared)->s;
    tp_long_recording *r = &s->recordings[index];
    if (r->is_left_out) return TP_OK;
    tp_status status = measure(r, err);
    if (status == TP_OK) status = read_text(s, r, &((worker *)state)->file, err);
    return tp_recording_catch(s, r, status, err);
}

static tp_status check_match(const tp_long_recording *r, tp_error *err) {
    double heard_s = 0;
    for (const tp_heard_word *w = r->heard.words; w < r->heard.words + r->heard.count; w++)
        heard_s += (w->end - w->start) * TP_COARSE_FRAME_S;
    if ((double)r->heard.count > LEAST_HEARD_SHARE * (double)r->chunks.pronunciation.n_words ||
        heard_s > LEAST_HEARD_SHARE * r->span.duration_s)
        return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "wrong_text",
                   "%s: %s of its text in %s could be heard; give it its own text, or remove it%s", r->audio,
                   r->heard.count ? "hardly any" : "none", r->text_path,
                   r->span.duration_s < 20 ? ", as it may be too short to learn from" : "");
}

/* A reader goes back because the first take was wrong. */
static tp_status set_fates(tp_long_recording *r, worker *w, tp_error *err) {
    const tp_heard *heard = &r->heard;
    TP_TRY(tp_ints_resize(&w->next_starts, r->chunks.pronunciation.n_words, err));
    for (size_t i = 0; i < w->next_starts.count; i++) w->next_starts.data[i] = INT32_MAX;
    tp_buf_clear(&w->is_barred);
    bool *is_barred = (bool *)tp_buf_extend(&w->is_barred, heard->count);
    if (!is_barred || !(r->fates = malloc(heard->count))) return tp_fail_memory(err);
    for (size_t i = heard->count; i-- > 0;) {
        const tp_heard_word *word = &heard->words[i];
        int64_t *next_start = &w->next_starts.data[word->word];
        bool is_retaken = (double)(*next_start - word->start) * TP_COARSE_FRAME_S < RETAKE_S;
        bool is_unreadable = r->chunks.items[tp_chunk_of_word(&r->chunks, word->word)].is_unreadable;
        r->fates[i] = is_retaken ? TP_FATE_RETAKEN : is_unreadable ? TP_FATE_UNREADABLE : TP_FATE_UNCUT;
        is_barred[i] = is_retaken || is_unreadable;
        *next_start = word->start;
    }
    return TP_OK;
}

/* The rest of its phrase is lost with a word that cannot be read, and for the same cause. */
static void spread_unreadable(tp_long_recording *r) {
    const tp_heard_word *words = r->heard.words;
    uint8_t *fates = r->fates;
    for (size_t i = 1; i < r->heard.count; i++)
        if (fates[i] == TP_FATE_UNCUT && fates[i - 1] == TP_FATE_UNREADABLE && words[i].follows)
            fates[i] = TP_FATE_UNREADABLE;
    for (size_t i = r->heard.count; i-- > 1;)
        if (fates[i - 1] == TP_FATE_UNCUT && fates[i] == TP_FATE_UNREADABLE && words[i].follows)
            fates[i - 1] = TP_FATE_UNREADABLE;
}

static tp_status cut(const tp_segmenting *s, tp_long_recording *r, worker *w, tp_error *err) {
    size_t n_words = r->chunks.pronunciation.n_words;
    tp_buf_clear(&w->breaks);
    uint8_t *breaks = (uint8_t *)tp_buf_extend(&w->breaks, n_words + 1);
    if (!breaks) return tp_fail_memory(err);
    memset(breaks, TP_BREAK_NONE, n_words);
    for (size_t i = 0; i < r->chunks.count; i++) breaks[r->chunks.items[i].first_word] = r->chunks.items[i].before;
    breaks[n_words] = TP_BREAK_PARAGRAPH;
    tp_breaks_confine(breaks, n_words);
    tp_cut_rules rules = {breaks, (const bool *)w->is_barred.data, s->min_duration_s, s->max_duration_s,
                          r->span.duration_s};
    TP_TRY(tp_cuts_choose(&r->heard, &rules, &r->cuts, err));
    for (const tp_cut *c = r->cuts.items; c < r->cuts.items + r->cuts.count; c++)
        memset(r->fates + c->first, TP_FATE_DOUBTFUL, c->count);
    spread_unreadable(r);
    return (r->verdicts = calloc(r->cuts.count + 1, sizeof *r->verdicts)) ? TP_OK : tp_fail_memory(err);
}

static tp_status search(searching *all, tp_long_recording *r, worker *w, tp_error *err) {
    const tp_segmenting *s = all->s;
    tp_coarse_free(&w->frames);
    TP_TRY(tp_coarse_read(r->audio, r->span, s->simd, &all->watch, &w->frames, err));
    TP_TRY(tp_locate(&r->chunks.pronunciation, tp_segmenting_kind(s), &w->frames, &all->watch, &r->heard, err));
    TP_TRY(check_match(r, err));
    TP_TRY(set_fates(r, w, err));
    return cut(s, r, w, err);
}

static tp_status search_one(void *shared, void *state, size_t index, tp_error *err) {
    searching *all = shared;
    tp_long_recording *r = &all->s->recordings[index];
    return r->is_left_out ? TP_OK : tp_recording_catch(all->s, r, search(all, r, state, err), err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_buf_free(&w->file);
    tp_buf_free(&w->breaks);
    tp_buf_free(&w->is_barred);
    tp_ints_free(&w->next_starts);
    tp_coarse_free(&w->frames);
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
    return tp_pool_run(
        &by_seconds,
        &(tp_task){"Searching (seconds)", s->n_recordings, &all, sizeof(worker), NULL, search_one, NULL, stop_worker},
        err);
}
