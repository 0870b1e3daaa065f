#include "corpus/sources/corpus.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tp_status tp_source_add_clip(tp_source_corpus *corpus, tp_source_clip **clip, tp_error *err) {
    if (!tp_grow(&corpus->clips, &corpus->clips_capacity, corpus->n_clips + 1, sizeof **clip))
        return tp_fail_memory(err);
    *clip = &corpus->clips[corpus->n_clips++];
    **clip = (tp_source_clip){0};
    return TP_OK;
}

tp_status tp_source_leave_out(tp_source_clip *clip, const char *code, tp_error *err, const char *format, ...) {
    if (clip->code) return TP_OK; /* the first cause stands */
    va_list args;
    va_start(args, format);
    if (vasprintf(&clip->message, format, args) < 0) clip->message = NULL;
    va_end(args);
    clip->code = strdup(code);
    return clip->code && clip->message ? TP_OK : tp_fail_memory(err);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static tp_status leave_out_for(tp_source_clip *clip, const tp_source_clip *other, bool is_same, tp_error *err) {
    const char *code = is_same ? "duplicate_row" : "conflicting_rows";
    if (!other->line || !clip->line)
        return tp_source_leave_out(clip, code, err, "%s: another source has it too%s; take it out of one", clip->audio,
                                   is_same ? "" : ", with another text or speaker");
    const char *of = other->list == clip->list ? "" : " of ", *list = of[0] ? other->list : "";
    if (is_same)
        return tp_source_leave_out(clip, code, err, "it repeats line %zu%s%s; remove it", other->line, of, list);
    return tp_source_leave_out(clip, code, err, "line %zu%s%s says something else of %s; remove the wrong one",
                               other->line, of, list, clip->audio);
}

tp_status tp_source_leave_out_repeat(tp_source_clip *first, tp_source_clip *clip, tp_error *err) {
    bool is_same = same_text(first->text, clip->text) && same_text(first->normalized_text, clip->normalized_text) &&
                   same_text(first->speaker, clip->speaker) && first->length_s == clip->length_s;
    if (!is_same) TP_TRY(leave_out_for(first, clip, false, err));
    return leave_out_for(clip, first, is_same, err);
}

static void stop_worker(void *worker) {
    (void)worker;
}

tp_status tp_source_for_each(const tp_source_corpus *corpus, const char *stage, size_t n_items,
                             tp_status (*item)(void *shared, void *worker, size_t index, tp_error *err), void *shared,
                             tp_error *err) {
    tp_task task = {stage, n_items, shared, .worker_bytes = 1, .item = item, .stop = stop_worker};
    return n_items ? tp_pool_run(&corpus->request->pool, &task, err) : TP_OK;
}

void tp_source_corpus_free(tp_source_corpus *corpus) {
    for (size_t i = 0; i < corpus->n_clips; i++) {
        free(corpus->clips[i].code);
        free(corpus->clips[i].message);
    }
    free(corpus->clips);
    tp_source_files_free(&corpus->files);
    tp_strings_free(&corpus->strings);
    tp_strings_free(&corpus->warnings);
}
