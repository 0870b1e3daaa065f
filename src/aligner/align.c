#include "aligner/align.h"

#include "aligner/doubt.h"
#include "aligner/segments.h"

#include <math.h>
#include <string.h>

#define BEAM 300
#define SCORING_BEAM 600 /* a path must get past another number that is still read wrongly */
#define WIDE_BEAM 3000
#define LOST_SCORE (-1.0F) /* a second below this may only mean that the beam lost the right path */
#define ADAPTATION_PASSES 2

static void measure_yardstick(const tp_acoustic_model *model, tp_mixture_kernel *kernel, const tp_cepstra *cepstra,
                              float *yardstick) {
    for (int64_t t = 0; t < cepstra->n_frames; t += TP_BLOCK_FRAMES) {
        tp_frame_block block;
        float scores[TP_BLOCK_FRAMES];
        int64_t count = cepstra->n_frames - t < TP_BLOCK_FRAMES ? cepstra->n_frames - t : TP_BLOCK_FRAMES;
        tp_block_fill(&block, cepstra, t);
        tp_score_block(model, kernel, TP_UNIT_ANY, &block, scores);
        memcpy(yardstick + t, scores, (size_t)count * sizeof *scores);
    }
}

static uint16_t unit_at(const tp_align_work *work, size_t frame) {
    return work->graph.states[work->search.path.data[frame]].context.unit;
}

static float mean_score(const tp_align_work *work, const tp_cepstra *cepstra) {
    double total = 0, n_spoken = 0;
    for (size_t t = 0; t < work->search.path.count; t++) {
        total += tp_frame_score(work, cepstra, t);
        n_spoken += unit_at(work, t) >= TP_FIRST_PHONE_UNIT;
    }
    return (float)(total / (n_spoken > 0 ? n_spoken : 1));
}

/* An unknown word has its own warning, and says nothing of how the text fits. */
static float score_or(const tp_align_work *work, const tp_cepstra *cepstra, size_t frame, float if_unknown) {
    return unit_at(work, frame) == TP_UNIT_ANY ? if_unknown : tp_frame_score(work, cepstra, frame);
}

static tp_fit fit_of_path(const tp_align_work *work, const tp_cepstra *cepstra) {
    size_t n_frames = work->search.path.count, width = n_frames < TP_FRAMES_PER_S ? n_frames : TP_FRAMES_PER_S;
    double window = 0;
    tp_fit fit = {.score = mean_score(work, cepstra), .worst_score = INFINITY};
    for (size_t t = 0; t < n_frames; t++) {
        window +=
            score_or(work, cepstra, t, fit.score) - (t >= width ? score_or(work, cepstra, t - width, fit.score) : 0);
        if (t + 1 < width || window / (double)width >= fit.worst_score) continue;
        fit.worst_score = (float)(window / (double)width);
        fit.worst_s = (float)((double)(t + 1 - width) * cepstra->frame_s);
    }
    return fit;
}

tp_status tp_find_path(tp_align_work *work, const tp_acoustic_model *model, const tp_cepstra *cepstra, float beam,
                       tp_fit *fit, tp_error *err) {
    TP_TRY(tp_floats_resize(&work->yardstick, (size_t)cepstra->n_frames, err));
    TP_TRY(tp_search_run(&work->search, model, work->kernel, &work->graph, cepstra, beam, err));
    measure_yardstick(model, work->kernel, cepstra, work->yardstick.data);
    *fit = fit_of_path(work, cepstra);
    return TP_OK;
}

static void put_segments(const tp_align_work *work, tp_buf *segments) {
    const tp_ints *path = &work->search.path;
    for (size_t start = 0, end = 0; start < path->count; start = end) {
        uint32_t phone = work->graph.states[path->data[start]].phone;
        while (end < path->count && work->graph.states[path->data[end]].phone == phone) end++;
        tp_segment_put(segments, phone == TP_NO_PHONE ? TP_SEGMENT_PAUSE : (uint64_t)phone + 1, end - start);
    }
}

/* For a speaker who has no map in the model, one is made from the clip alone, so that no other clip matters. */
static tp_status adapt_to_clip(tp_align_work *work, const tp_acoustic_model *model, tp_cepstra *cepstra,
                               tp_error *err) {
    TP_TRY(tp_search_run(&work->search, model, work->kernel, &work->graph, cepstra, BEAM, err));
    work->adaptation = (tp_adaptation){0};
    for (int64_t t = 0; t < cepstra->n_frames; t++) {
        const tp_state *state = &work->graph.states[work->search.path.data[t]];
        tp_model_adapt_to(model, state->context, tp_frame_at(cepstra, t), &work->adaptation);
    }
    tp_feature_map map;
    tp_adaptation_solve(&work->adaptation, &map);
    tp_map_apply(&map, cepstra);
    return TP_OK;
}

static tp_status build_graph(tp_align_work *work, const tp_acoustic_model *model, const tp_pronunciation *transcript,
                             const tp_cepstra *cepstra, bool *fits, tp_error *err) {
    *fits = false;
    if (transcript->n_words > (size_t)cepstra->n_frames) return TP_OK;
    TP_TRY(tp_graph_build(model, transcript, &work->graph, err));
    *fits = tp_search_fits(&work->graph, cepstra->n_frames);
    return TP_OK;
}

tp_status tp_align_adapt(tp_align_work *work, const tp_acoustic_model *model, const tp_pronunciation *transcript,
                         tp_cepstra *cepstra, tp_error *err) {
    bool fits = false;
    if (!cepstra->is_adapted) TP_TRY(build_graph(work, model, transcript, cepstra, &fits, err));
    for (int pass = 0; pass < ADAPTATION_PASSES && fits; pass++) TP_TRY(adapt_to_clip(work, model, cepstra, err));
    return TP_OK;
}

tp_status tp_align_score(tp_align_work *work, const tp_acoustic_model *model, const tp_pronunciation *transcript,
                         const tp_cepstra *cepstra, double *log_likelihood, tp_error *err) {
    const tp_graph *graph = &work->graph;
    bool fits;
    *log_likelihood = -INFINITY;
    TP_TRY(build_graph(work, model, transcript, cepstra, &fits, err));
    if (!fits) return TP_OK;
    TP_TRY(tp_search_run(&work->search, model, work->kernel, graph, cepstra, SCORING_BEAM, err));
    double sum = 0;
    const tp_state *from = graph->states;
    for (int64_t t = 0; t < cepstra->n_frames; from = &graph->states[work->search.path.data[t++]]) {
        sum += work->search.fits.data[t];
        for (const tp_arc *arc = graph->arcs + from->first_arc; arc < graph->arcs + from->first_arc + from->n_arcs;
             arc++)
            if (arc->to == work->search.path.data[t]) sum += arc->log_weight;
    }
    *log_likelihood = sum / TP_PRIOR_WEIGHT;
    return TP_OK;
}

tp_status tp_align_clip(tp_align_work *work, const tp_acoustic_model *model, const tp_pronunciation *transcript,
                        tp_cepstra *cepstra, tp_aligned *aligned, tp_buf *segments, tp_error *err) {
    tp_buf_clear(segments);
    *aligned = (tp_aligned){.frame_s = cepstra->frame_s, .span_s = cepstra->span_s};
    bool fits;
    TP_TRY(build_graph(work, model, transcript, cepstra, &fits, err));
    if (!fits) return TP_OK;
    aligned->n_unheard = (uint32_t)work->graph.n_unheard;
    for (int pass = 0; pass < ADAPTATION_PASSES && !cepstra->is_adapted; pass++)
        TP_TRY(adapt_to_clip(work, model, cepstra, err));
    TP_TRY(tp_find_path(work, model, cepstra, BEAM, &aligned->fit, err));
    if (aligned->fit.worst_score < LOST_SCORE)
        TP_TRY(tp_find_path(work, model, cepstra, WIDE_BEAM, &aligned->fit, err));
    TP_TRY(tp_doubtful_word_find(work, model, cepstra, &aligned->worst_word, err));
    aligned->worst_word.doubt *= tp_doubt_scale(model, cepstra);
    TP_TRY(tp_boundaries_place(&work->boundaries, model, work->kernel, &work->graph, cepstra, &work->search.path, err));
    tp_doubtful_word_describe(work, transcript, aligned);
    put_segments(work, segments);
    return tp_buf_status(segments, err);
}

void tp_align_work_free(tp_align_work *work) {
    tp_graph_free(&work->graph);
    tp_search_free(&work->search);
    tp_boundary_work_free(&work->boundaries);
    tp_floats_free(&work->shortfalls);
    tp_floats_free(&work->yardstick);
}
