#include "compute/known_answers.h"

#include "compute/invariant_cpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Enough tokens for several passes of a block, and enough mel values for several blocks. */
enum { N_TOKENS = 300, N_FRAMES = 450, N_MELS = 41, N_SYMBOLS = 50, N_ITEMS = 5 };

typedef struct {
    int64_t tokens[N_TOKENS], bad_tokens[N_TOKENS], durations[N_TOKENS], bad_durations[N_TOKENS];
    float mel[N_FRAMES * N_MELS], bad_mel[N_FRAMES * N_MELS], pitch[N_FRAMES];
    tp_check_item items[N_ITEMS];
    tp_check_result results[N_ITEMS];
    float means[N_ITEMS][2][N_TOKENS]; /* pitch, then energy */
} trial;

static void fill_arrays(trial *t) {
    for (int i = 0; i < N_TOKENS; i++) {
        t->tokens[i] = t->bad_tokens[i] = i % N_SYMBOLS;
        t->durations[i] = t->bad_durations[i] = i % 4;
    }
    for (int i = 0; i < N_FRAMES * N_MELS; i++) t->mel[i] = t->bad_mel[i] = (float)(i % 97) / 7 - 11;
    for (int i = 0; i < N_FRAMES; i++) t->pitch[i] = i % 5 ? 100 + (float)i / 3 : 0;
    t->bad_tokens[N_TOKENS - 1] = N_SYMBOLS;
    t->bad_durations[33] = -1;
    t->bad_durations[257] = INT64_MAX;
    t->bad_mel[N_FRAMES * N_MELS - 1] = NAN;
}

static void fill_items(trial *t) {
    for (int i = 0; i < N_ITEMS; i++) {
        t->items[i] = (tp_check_item){
            .n_frames = N_FRAMES,
            .tracks = {[TP_KIND_LOG_MEL] = {true, N_FRAMES, N_MELS, t->mel},
                       [TP_KIND_PITCH] = {true, N_FRAMES, 1, t->pitch},
                       [TP_KIND_ENERGY] = {true, N_FRAMES, 1, t->mel},
                       [TP_KIND_PRIOR] = {true, N_FRAMES, N_TOKENS, NULL}},
            .has_tokens = true,
            .tokens = t->tokens,
            .n_tokens = N_TOKENS,
            .n_symbols = N_SYMBOLS,
            .has_durations = true,
            .durations = t->durations,
            .n_durations = N_TOKENS,
            .has_speaker = true,
            .n_speakers = 1,
            .token_pitch = t->means[i][0],
            .token_energy = t->means[i][1],
        };
    }
    /* The first and the last stay sound. */
    t->items[1].tokens = t->bad_tokens;
    t->items[1].durations = t->bad_durations;
    t->items[1].tracks[TP_KIND_LOG_MEL].values = t->bad_mel;
    t->items[2].n_frames = N_TOKENS - 1;
    t->items[3].n_tokens = 0;
    t->items[3].speaker_id = 1;
}

static bool same_fault(const tp_fault *a, const tp_fault *b) {
    return a->kind == b->kind && a->track == b->track && a->index == b->index && a->found == b->found &&
           a->expected == b->expected;
}

static bool cpu_agrees(const trial *t, int index) {
    float means[2][N_TOKENS] = {{0}};
    tp_check_item item = t->items[index];
    item.token_pitch = means[0];
    item.token_energy = means[1];
    tp_check_result expected;
    tp_check_on_cpu(&item, &expected);
    if (t->results[index].n_faults != expected.n_faults) return false;
    for (int i = 0; i < expected.n_faults; i++)
        if (!same_fault(&t->results[index].faults[i], &expected.faults[i])) return false;
    return memcmp((const void *)means, (const void *)t->means[index], sizeof means) == 0;
}

static tp_status run_trial(const tp_cuda_module *module, const tp_cuda_gpu *gpu, trial *t, tp_error *err) {
    tp_cuda_checker *checker;
    TP_TRY(module->checker_create(gpu, &checker, err));
    tp_status status = module->checker_run(checker, t->items, N_ITEMS, t->results, err);
    module->checker_destroy(checker);
    for (int i = 0; i < N_ITEMS && status == TP_OK; i++)
        if (!cpu_agrees(t, i))
            status = tp_fail(err, TP_ERR_SYSTEM, "no_device",
                             "the GPU disagrees with the CPU on case %d of the known-answer check; use --device cpu, "
                             "and report this with the GPU's model and driver version",
                             i + 1);
    return status;
}

tp_status tp_check_known_answers(const tp_cuda_module *module, const tp_cuda_gpu *gpu, tp_error *err) {
    trial *t = calloc(1, sizeof *t);
    if (!t) return tp_fail_memory(err);
    fill_arrays(t);
    fill_items(t);
    tp_status status = run_trial(module, gpu, t, err);
    free(t);
    return status;
}
