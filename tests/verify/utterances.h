/* Batches of made-up utterances in which tests plant faults and say what must be found. */
#ifndef TP_TESTS_UTTERANCES_H
#define TP_TESTS_UTTERANCES_H

#include "compute/invariant.h"
#include "support/support.h"

enum { TEST_SYMBOLS = 114, TEST_SPEAKERS = 3, TEST_MELS = 5 };

/* Every array is an allocation of its exact size, so that AddressSanitizer sees a read past its end. */
typedef struct {
    tp_check_item item;
    int64_t *tokens, *durations;
    float *values[TP_N_TRACKS];
    tp_check_result expected;
} utterance;

/* Starts as {0}. */
typedef struct {
    utterance **utterances;
    size_t count, capacity;
    uint64_t random;
} batch;

/* Adds a sound utterance with every track. Its durations are 0 to 4 frames and a third of its pitch is zero. Past
 * 300 tokens the prior is a shape alone. */
utterance *add_utterance(batch *b, int64_t n_tokens);

/* The same with chosen durations, which must sum to at least n_tokens. */
utterance *add_timed_utterance(batch *b, const int64_t *durations, int64_t n_tokens);

/* Replaces a track with fresh finite values of this shape. */
void reshape_track(batch *b, utterance *u, tp_kind track, int64_t n_frames, int64_t width);

/* Adds a fault that must be found, in the order of reporting: expect(u, TP_FAULT_DURATION_SUM, .found = 3, ...). */
#define expect(u, ...) ((u)->expected.faults[(u)->expected.n_faults++] = (tp_fault){.kind = __VA_ARGS__})

/* Runs the batch in one call. Returns NULL when the findings are the expected ones, the token means have the CPU's
 * bits and follow FastPitch's formula, and no other mean was touched; otherwise writes what is wrong to `err` and
 * returns its message. Threads may call it on batches of their own. */
const char *batch_problem(tp_checker *checker, const batch *b, tp_error *err);

/* Fails the test unless batch_problem finds nothing on a new checker; then frees the batch. */
void check_batch(tp_device *device, batch *b);

void free_batch(batch *b);

#endif
