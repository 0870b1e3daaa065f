/* The aligner's numerical parts against their definitions, on made-up features, and the model's file. */
#include "aligner/align.h"
#include "aligner/mixture.h"
#include "aligner/train.h"
#include "base/hash.h"
#include "support/support.h"
#include "text/pronounce.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { N_CLIPS = 100, PHONE_FRAMES = 12, N_LETTERS = 12, EDGE_FRAMES = 15 };

static tp_training_clip clips[N_CLIPS];
static tp_acoustic_model model;

static float normal(uint64_t *seed) {
    return (float)(sqrt(-2 * log(test_uniform(seed, 1e-12, 1))) * cos(test_uniform(seed, 0, 2 * M_PI)));
}

/* Each letter has a mean of its own, which the letter before it shifts. */
static void make_clip(tp_training_clip *clip, uint64_t seed) {
    tp_error err;
    char text[N_LETTERS + 2] = "";
    for (int i = 0; i < N_LETTERS; i++) do
            text[i] = (char)('a' + test_random(&seed) % 6);
        while (i > 0 && text[i] == text[i - 1]);
    tp_cepstra *c = &clip->cepstra;
    *c = (tp_cepstra){.n_frames = 2 * EDGE_FRAMES + N_LETTERS * PHONE_FRAMES, .frame_s = 0.01, .quiet_level = -12};
    assert_ok(tp_floats_resize(&c->values, (size_t)c->n_frames * TP_FEATURE_STRIDE, &err));
    for (int64_t t = 0; t < c->n_frames; t++) {
        float *frame = tp_frame_at(c, t);
        int64_t i = (t - EDGE_FRAMES) / PHONE_FRAMES;
        for (int d = 0; d < TP_FEATURE_STRIDE; d++) frame[d] = d < TP_N_FEATURES ? normal(&seed) : 1;
        bool is_pause = t < EDGE_FRAMES || i >= N_LETTERS;
        frame[is_pause ? 0 : 1 + text[i] - 'a'] += is_pause ? -14 : 12;
        if (!is_pause && i > 0) frame[10 + text[i - 1] - 'a'] += 6;
    }
    memmove(text + 7, text + 6, N_LETTERS - 6);
    text[6] = ' ';
    tp_pronounce_work work = {0};
    assert_ok(tp_pronounce_text(text, NULL, &work, &clip->transcript, &err));
    tp_pronounce_work_free(&work);
    tp_buf_puts(&clip->speaker, "one");
}

static int train_once(void **state) {
    (void)state;
    tp_error err;
    for (size_t i = 0; i < N_CLIPS; i++) make_clip(&clips[i], i);
    assert_ok(tp_aligner_train(clips, N_CLIPS, TP_MODEL_OF_LETTERS, tp_simd_best(), &(tp_pool){2}, &model, &err));
    return 0;
}

static double exact_log_density(const tp_gaussian *gaussians, size_t count, const float *frame) {
    double sum = 0;
    for (const tp_gaussian *g = gaussians; g < gaussians + count; g++) {
        double exponent = g->constant;
        for (int d = 0; d < TP_N_FEATURES; d++) exponent -= pow((double)frame[d] * g->scale[d] - g->shift[d], 2);
        sum += exp(exponent);
    }
    return log(sum);
}

static void test_every_kernel_gives_the_mixtures_density(void **state) {
    (void)state;
    tp_frame_block block;
    float scores[TP_BLOCK_FRAMES];
    const tp_gaussian *gaussians = model.gaussians + model.starts[TP_UNIT_ANY];
    tp_block_fill(&block, &clips[0].cepstra, 8);
    for (int simd = TP_SIMD_PORTABLE; simd <= (int)tp_simd_best(); simd++)
        for (size_t count = 1; count <= 5; count++) {
            tp_mixture_kernel_for((tp_simd)simd)(gaussians, count, &block, scores);
            for (int lane = 0; lane < TP_BLOCK_FRAMES; lane++) {
                double exact = exact_log_density(gaussians, count, tp_frame_at(&clips[0].cepstra, 8 + lane));
                check(fabs(scores[lane] - exact) <= 1e-3 + 0.06 * (double)(count - 1), "%s, %zu Gaussians: %g, not %g",
                      tp_simd_name((tp_simd)simd), count, scores[lane], exact);
            }
        }
}

static void test_trees_ask_about_the_neighbour_that_matters(void **state) {
    (void)state;
    size_t n_questions[TP_LEAF + 1] = {0};
    for (size_t i = 0; i < model.n_nodes; i++) n_questions[model.nodes[i].question]++;
    check(n_questions[TP_ASK_LEFT] >= 3 && n_questions[TP_ASK_RIGHT] + n_questions[TP_ASK_TONE] == 0,
          "%zu left, %zu right", n_questions[TP_ASK_LEFT], n_questions[TP_ASK_RIGHT]);
}

/* The best total over all paths, with no beam and no band. */
static double best_total(const tp_graph *graph, const tp_cepstra *cepstra, const int64_t *only_path) {
    double *scores = test_keep(malloc(2 * graph->n_states * sizeof *scores)), *next = scores + graph->n_states,
           best = -INFINITY;
    for (size_t i = 0; i < graph->n_states; i++) scores[i] = i ? -INFINITY : 0;
    for (int64_t t = 0; t < cepstra->n_frames; t++) {
        tp_frame_block block;
        float fits[TP_BLOCK_FRAMES];
        tp_block_fill(&block, cepstra, t);
        for (size_t i = 0; i < graph->n_states; i++) next[i] = i ? scores[i] : -INFINITY;
        for (size_t i = 0; i < graph->n_states; i++)
            for (uint32_t k = 0; k < graph->states[i].n_arcs; k++) {
                const tp_arc *arc = &graph->arcs[graph->states[i].first_arc + k];
                next[arc->to] = fmax(next[arc->to], scores[i] + arc->log_weight);
            }
        for (size_t i = 0; i < graph->n_states; i++) {
            tp_score_block(&model, tp_score_mixture_portable, graph->states[i].mixture, &block, fits);
            scores[i] = only_path && only_path[t] != (int64_t)i ? -INFINITY : next[i] + fits[0];
        }
    }
    for (size_t i = 0; i < graph->n_states; i++)
        if (graph->states[i].frames_to_end == 0) best = fmax(best, scores[i]);
    return best;
}

static void test_the_search_finds_the_best_path_and_always_some_path(void **state) {
    (void)state;
    tp_error err;
    tp_align_work work = {0};
    for (size_t i = 0; i < 4; i++) { /* the last three with another clip's text; the last with a frame for each phone */
        tp_cepstra cepstra = clips[0].cepstra;
        if (i == 3) cepstra.n_frames = N_LETTERS;
        assert_ok(tp_graph_build(&model, &clips[i].transcript, &work.graph, &err));
        assert_true(tp_search_fits(&work.graph, N_LETTERS) && !tp_search_fits(&work.graph, N_LETTERS - 1));
        double best = best_total(&work.graph, &cepstra, NULL);
        assert_ok(tp_search_run(&work.search, &model, tp_score_mixture_portable, &work.graph, &cepstra, 1e9F, &err));
        double found = best_total(&work.graph, &cepstra, work.search.path.data);
        check(fabs(found - best) < 0.1, "text %zu: %g, not %g", i, found, best);
        assert_ok(tp_search_run(&work.search, &model, tp_score_mixture_portable, &work.graph, &cepstra, 0, &err));
        check(isfinite(best_total(&work.graph, &cepstra, work.search.path.data)), "text %zu: not a path", i);
    }
    tp_align_work_free(&work);
}

static double arc_probability(const tp_graph *graph, size_t from, size_t to) {
    const tp_state *state = &graph->states[from];
    double stay = tp_model_stay(&model, state->mixture), move = 1 - stay;
    if (state->phone == TP_NO_PHONE) {
        bool is_last = from + 1 == graph->n_states || state[1].phone != TP_NO_PHONE;
        stay = is_last && from > 0 ? 0.9 : 0;
        move = is_last ? 0.3 : 0.9;
    }
    for (const tp_arc *arc = graph->arcs + state->first_arc; arc < graph->arcs + state->first_arc + state->n_arcs;
         arc++)
        if (arc->to == to) return move * exp((double)arc->log_weight / TP_PRIOR_WEIGHT);
    return from == to ? stay : 0;
}

enum { SUMMED_FRAMES = 40, MAX_SUMMED_STATES = 80 };

/* The sum over all the paths that are in this state at this frame, by the definition, with no corridor. */
static double sum_of_paths(const tp_graph *graph, double (*likelihoods)[MAX_SUMMED_STATES], size_t frame,
                           size_t state) {
    double sums[2][MAX_SUMMED_STATES] = {{1}}, total = 0;
    for (size_t t = 0; t < SUMMED_FRAMES; t++)
        for (size_t to = 0; to < graph->n_states; to++) {
            double sum = 0;
            for (size_t from = 0; from <= to; from++)
                if (sums[t % 2][from] > 0) sum += sums[t % 2][from] * arc_probability(graph, from, to);
            sums[!(t % 2)][to] = t == frame && to != state ? 0 : sum * likelihoods[t][to];
        }
    for (size_t i = 0; i < graph->n_states; i++)
        if (graph->states[i].frames_to_end == 0) total += sums[SUMMED_FRAMES % 2][i];
    return total;
}

static void test_posteriors_are_shares_of_the_sum_over_all_paths(void **state) {
    (void)state;
    tp_error err;
    tp_graph graph = {0};
    tp_posterior posterior = {0};
    tp_cepstra cepstra = clips[0].cepstra;
    int64_t guide[SUMMED_FRAMES] = {0};
    const float weight = 0.02F;
    static double likelihoods[SUMMED_FRAMES][MAX_SUMMED_STATES];
    cepstra.n_frames = SUMMED_FRAMES;
    assert_ok(tp_graph_build(&model, &clips[0].transcript, &graph, &err));
    assert_true(graph.n_states <= MAX_SUMMED_STATES);
    for (int t = 0; t < SUMMED_FRAMES; t++)
        for (size_t i = 0; i < graph.n_states; i++) {
            tp_frame_block block;
            float fits[TP_BLOCK_FRAMES];
            tp_block_fill(&block, &cepstra, t);
            tp_score_block(&model, tp_score_mixture_portable, graph.states[i].mixture, &block, fits);
            likelihoods[t][i] = exp((double)weight * fits[0]);
        }
    assert_ok(tp_posterior_run(&posterior, &model, tp_score_mixture_portable, &graph, &cepstra,
                               (tp_guide){guide, 3, weight}, &err));
    assert_false(posterior.is_found); /* that corridor never reaches the end */
    assert_ok(tp_posterior_run(&posterior, &model, tp_score_mixture_portable, &graph, &cepstra,
                               (tp_guide){guide, graph.n_states, weight}, &err));
    assert_true(posterior.is_found);
    double total = sum_of_paths(&graph, likelihoods, SIZE_MAX, 0);
    for (size_t t = 0; t < SUMMED_FRAMES; t += 13) {
        double below = 0;
        for (size_t i = 0; i < graph.n_states; i++) {
            double exact = sum_of_paths(&graph, likelihoods, t, i) / total,
                   share = posterior.shares.data[t * posterior.width + i];
            check(fabs(share - exact) < 0.005, "frame %zu, state %zu: %g, not %g", t, i, share, exact);
            if ((int64_t)i == guide[t]) check(below < 0.505 && below + exact > 0.495, "frame %zu: not the median", t);
            below += exact;
        }
    }
    tp_posterior_free(&posterior);
    tp_graph_free(&graph);
}

static void test_placing_boundaries_keeps_every_phone_and_pause(void **state) {
    (void)state;
    tp_error err;
    tp_align_work work = {0};
    for (size_t i = 0; i < 20; i++) { /* mostly with another clip's text, and down to a frame for each phone */
        tp_cepstra cepstra = clips[0].cepstra;
        if (i >= 10) cepstra.n_frames = N_LETTERS + 3 * ((int64_t)i - 10);
        assert_ok(tp_graph_build(&model, &clips[i].transcript, &work.graph, &err));
        assert_ok(tp_search_run(&work.search, &model, tp_score_mixture_portable, &work.graph, &cepstra, 300, &err));
        const char *phones[2] = {"", ""};
        for (int pass = 0; pass < 2; pass++) {
            const tp_state *states = work.graph.states;
            const int64_t *path = work.search.path.data;
            for (int64_t t = 0; t < cepstra.n_frames; t++)
                if (t == 0 || states[path[t]].phone != states[path[t - 1]].phone)
                    phones[pass] = test_format("%s %u", phones[pass], states[path[t]].phone);
            assert_ok(tp_boundaries_place(&work.boundaries, &model, tp_score_mixture_portable, &work.graph, &cepstra,
                                          &work.search.path, &err));
            assert_true(work.boundaries.posterior.is_found);
        }
        assert_string_equal(phones[0], phones[1]);
    }
    tp_align_work_free(&work);
}

static void test_adaptation_undoes_a_distortion(void **state) {
    (void)state;
    enum { N_FRAMES = 20000, N_GAUSSIANS = 50 };
    uint64_t seed = 1;
    tp_gaussian gaussians[N_GAUSSIANS] = {0};
    tp_feature_map distortion, map;
    tp_map_identity(&distortion);
    for (int d = 0; d < TP_N_FEATURES; d++) {
        for (int j = 0; j < TP_MAP_INPUTS; j++) distortion.rows[d][j] += 0.1F * normal(&seed);
        for (int g = 0; g < N_GAUSSIANS; g++) {
            gaussians[g].scale[d] = (float)M_SQRT1_2;
            gaussians[g].shift[d] = 3 * normal(&seed);
        }
    }
    static tp_adaptation sums;
    for (int t = 0; t < N_FRAMES; t++) {
        const tp_gaussian *g = &gaussians[t % N_GAUSSIANS];
        float frame[TP_FEATURE_STRIDE];
        for (int d = 0; d < TP_N_FEATURES; d++) frame[d] = g->shift[d] / g->scale[d] + normal(&seed);
        tp_map_apply(&distortion, &(tp_cepstra){.values = {frame}, .n_frames = 1});
        tp_adaptation_add(&sums, g, 1, frame);
    }
    tp_adaptation_solve(&sums, &map);
    tp_map_append(&distortion, &map);
    for (int d = 0; d < TP_N_FEATURES; d++)
        for (int j = 0; j < TP_MAP_INPUTS; j++)
            check(fabsf(distortion.rows[d][j] - (j == d % TP_N_CEPSTRA)) < 0.04, "[%d][%d] is %g", d, j,
                  distortion.rows[d][j]);
}

/* With the hash mended, so that the checks behind it are reached. What passes them must be safe to align with. */
static void test_a_model_reads_back_and_damage_is_refused_or_harmless(void **state) {
    (void)state;
    tp_error err;
    tp_buf file = {0}, again = {0};
    tp_acoustic_model read = {0};
    tp_align_work work = {0};
    assert_ok(tp_model_encode(&model, &file, &err));
    assert_ok(tp_model_decode(file.data, file.size, &read, &err));
    assert_ok(tp_model_encode(&read, &again, &err));
    assert_true(file.size == again.size && memcmp(file.data, again.data, file.size) == 0);
    tp_model_free(&read);
    assert_fails(tp_model_decode(file.data, file.size - 1, &read, &err), TP_ERR_USAGE, "bad_aligner_model", "damaged");
    again.data[16] = 9;
    assert_fails(tp_model_decode(again.data, file.size, &read, &err), TP_ERR_USAGE, "bad_aligner_model", "format 9");
    size_t n_refused = 0;
    for (size_t at = 0; at < 1000; at++) {
        memcpy(again.data, file.data, file.size);
        again.data[at] ^= at % 3 ? 0x7F : 1;
        uint64_t hash = tp_hash_bytes(0, again.data, file.size - sizeof hash);
        memcpy(again.data + file.size - sizeof hash, &hash, sizeof hash);
        if (tp_model_decode(again.data, file.size, &read, &err) == TP_OK) {
            tp_cepstra cepstra = clips[0].cepstra;
            cepstra.n_frames = 2 * (int64_t)N_LETTERS + 8;
            assert_ok(tp_graph_build(&read, &clips[0].transcript, &work.graph, &err));
            assert_ok(tp_search_run(&work.search, &read, tp_score_mixture_portable, &work.graph, &cepstra, 50, &err));
        } else {
            n_refused++;
        }
        tp_model_free(&read);
    }
    assert_true(n_refused > 100);
    tp_align_work_free(&work);
    tp_buf_free(&file);
    tp_buf_free(&again);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_kernel_gives_the_mixtures_density),
                                       cmocka_unit_test(test_trees_ask_about_the_neighbour_that_matters),
                                       cmocka_unit_test(test_the_search_finds_the_best_path_and_always_some_path),
                                       cmocka_unit_test(test_posteriors_are_shares_of_the_sum_over_all_paths),
                                       cmocka_unit_test(test_placing_boundaries_keeps_every_phone_and_pause),
                                       cmocka_unit_test(test_adaptation_undoes_a_distortion),
                                       cmocka_unit_test(test_a_model_reads_back_and_damage_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, train_once, NULL);
}
