/* The search knows only letters in isolation. The forced aligner, trained on the cuts, hears a wrong word. */
#include "aligner/train.h"
#include "audio/chain.h"
#include "commands/align/sample.h"
#include "commands/segment/segmenting.h"

#include <stdlib.h>
#include <string.h>

#define TRAINING_S 1800.0 /* at most; taken evenly from all the cuts */

typedef struct {
    tp_long_recording *recording;
    size_t cut;
} clip;

typedef struct {
    tp_segmenting *s;
    clip *clips, *lessons;
    size_t n_clips;
    tp_training_sample sample;
    tp_acoustic_model model;
} checking;

typedef struct {
    tp_chain chain;
    tp_cepstra_work analysis;
    tp_training_clip loaded;
    tp_align_work align;
    tp_buf segments;
} worker;

static void stop_worker(void *state) {
    worker *w = state;
    tp_chain_free(&w->chain);
    tp_cepstra_work_free(&w->analysis);
    tp_training_clip_free(&w->loaded);
    tp_align_work_free(&w->align);
    tp_buf_free(&w->segments);
}

/* Each recording is a voice of its own, since its reader and its room may be. */
static tp_status load(const tp_segmenting *s, clip c, worker *w, tp_training_clip *loaded, tp_error *err) {
    const tp_long_recording *r = c.recording;
    const tp_cut *cut = &r->cuts.items[c.cut];
    tp_audio_span span = tp_recording_span(r, cut);
    w->analysis.simd = s->simd;
    TP_TRY(tp_chain_decode(&w->chain, r->audio, &span, TP_READ_SPEECH, err));
    TP_TRY(tp_cepstra_compute(&w->analysis, &w->chain.decoded, w->chain.rate_hz, &loaded->cepstra, err));
    TP_TRY(tp_pronunciation_part(&r->chunks.pronunciation, r->heard.words[cut->first].word, cut->count,
                                 &loaded->transcript, err));
    tp_buf_clear(&loaded->speaker);
    tp_buf_printf(&loaded->speaker, "%zu", (size_t)(r - s->recordings));
    return tp_buf_status(&loaded->speaker, err);
}

static tp_status load_lesson(void *shared, void *state, size_t index, tp_error *err) {
    checking *c = shared;
    return load(c->s, c->lessons[index], state, &c->sample.clips[index], err);
}

static bool is_sure(const tp_aligned *aligned) {
    return aligned->fit.score >= TP_LEAST_SCORE && aligned->fit.worst_score >= TP_LEAST_SECOND_SCORE &&
           aligned->worst_word.doubt <= TP_MAX_WORD_DOUBT;
}

static tp_status judge(void *shared, void *state, size_t index, tp_error *err) {
    const checking *c = shared;
    worker *w = state;
    tp_long_recording *r = c->clips[index].recording;
    const tp_cut *cut = &r->cuts.items[c->clips[index].cut];
    tp_aligned aligned;
    TP_TRY(load(c->s, c->clips[index], w, &w->loaded, err));
    tp_model_normalise(&c->model, w->loaded.speaker.data, &w->loaded.cepstra);
    w->align.kernel = tp_mixture_kernel_for(c->s->simd);
    TP_TRY(tp_align_clip(&w->align, &c->model, &w->loaded.transcript, &w->loaded.cepstra, &aligned, &w->segments, err));
    tp_cut_verdict *verdict = &r->verdicts[c->clips[index].cut];
    *verdict = (tp_cut_verdict){w->segments.size > 0 && is_sure(&aligned),
                                r->heard.words[cut->first].word + aligned.worst_word.word};
    if (verdict->is_sure) memset(r->fates + cut->first, TP_FATE_KEPT, cut->count);
    return TP_OK;
}

static double seconds_of(clip c) {
    return c.recording->cuts.items[c.cut].end_s - c.recording->cuts.items[c.cut].start_s;
}

static void list_clips(checking *c) {
    double total_s = 0, passed_s = 0;
    for (tp_long_recording *r = c->s->recordings; r < c->s->recordings + c->s->n_recordings; r++)
        for (size_t i = 0; i < r->cuts.count; i++) total_s += seconds_of(c->clips[c->n_clips++] = (clip){r, i});
    for (size_t i = 0; i < c->n_clips; i++) {
        passed_s += seconds_of(c->clips[i]);
        if (c->sample.seconds > passed_s * TRAINING_S / total_s) continue;
        c->lessons[c->sample.count++] = c->clips[i];
        c->sample.seconds += seconds_of(c->clips[i]);
    }
}

static tp_status check(checking *c, tp_error *err) {
    const tp_pool *pool = &c->s->request->output.pool;
    list_clips(c);
    TP_TRY(tp_pool_run(
        pool, &(tp_task){"Reading audio", c->sample.count, c, sizeof(worker), NULL, load_lesson, NULL, stop_worker},
        err));
    TP_TRY(
        tp_aligner_train(c->sample.clips, c->sample.count, tp_segmenting_kind(c->s), c->s->simd, pool, &c->model, err));
    return tp_pool_run(pool, &(tp_task){"Checking", c->n_clips, c, sizeof(worker), NULL, judge, NULL, stop_worker},
                       err);
}

tp_status tp_segmenting_check(tp_segmenting *s, tp_error *err) {
    size_t count = 0;
    for (size_t i = 0; i < s->n_recordings; i++) count += s->recordings[i].cuts.count;
    if (count == 0) return TP_OK;
    checking c = {s, calloc(count, sizeof(clip)), calloc(count, sizeof(clip)),
                  .sample.clips = calloc(count, sizeof(tp_training_clip))};
    tp_status status = c.clips && c.lessons && c.sample.clips ? check(&c, err) : tp_fail_memory(err);
    free(c.clips);
    free(c.lessons);
    tp_training_sample_free(&c.sample);
    tp_model_free(&c.model);
    return status;
}
