/* The invariant that keeps training in bounds, checked on arrays in memory, on the CPU or a GPU.
 *
 *   frames = len(pitch) = len(energy) = rows(prior) = sum(durations)      1 <= len(tokens) <= frames
 *   len(tokens) = columns(prior) = len(durations)      every duration >= 0      every float is finite
 *   0 <= token id < vocabulary size      0 <= speaker id < n_speakers */
#ifndef TP_COMPUTE_INVARIANT_H
#define TP_COMPUTE_INVARIANT_H

#include "base/error.h"
#include "compute/kind.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    bool present;
    int64_t n_frames;
    int64_t width;       /* values per frame: mel bands, prior columns, or 1 */
    const float *values; /* [n_frames * width] in any order, or NULL to check the shape alone */
} tp_track;

/* One utterance. Nothing is trusted but that each pointer covers its count. */
typedef struct {
    int64_t n_frames; /* of the mel, as the trainer computes it */
    tp_track tracks[TP_N_TRACKS];

    const int64_t *tokens; /* [n_tokens] */
    int64_t n_tokens, n_symbols;

    const int64_t *durations; /* [n_durations] frames per token */
    int64_t n_durations;

    int64_t speaker_id, n_speakers;

    bool has_tokens, has_durations, has_speaker;

    /* Out, each [n_durations] or NULL: the mean of each token's non-zero frames, 0 if it has none, as FastPitch's
     * average_features gives. Written only when the utterance has no fault, and has durations and that track's values
     * at a width of 1. Every device gives the same bits. */
    float *token_pitch, *token_energy;
} tp_check_item;

/* How many values a track has to read: 0 when it is absent, a shape alone, or a shape that no array can have. */
static inline int64_t tp_track_count(const tp_track *track) {
    if (!track->present || !track->values || track->n_frames < 1 || track->width < 1) return 0;
    return track->width <= INT64_MAX / track->n_frames ? track->n_frames * track->width : 0;
}

/* Whether `means` is filled from `track` if the item proves sound. */
static inline bool tp_means_wanted(const tp_check_item *item, const tp_track *track, const float *means) {
    return means && item->has_durations && track->present && track->values && track->width == 1;
}

typedef enum {
    TP_FAULT_NO_TOKENS,
    TP_FAULT_TOO_MANY_TOKENS,   /* found tokens, expected at most that many */
    TP_FAULT_TOKEN_RANGE,       /* first bad id and its index; expected = n_symbols */
    TP_FAULT_SPEAKER_RANGE,     /* expected = n_speakers */
    TP_FAULT_DURATION_COUNT,    /* expected = n_tokens */
    TP_FAULT_DURATION_NEGATIVE, /* first one and its index */
    TP_FAULT_DURATION_OVERFLOW, /* index at which the running sum first leaves int64 */
    TP_FAULT_DURATION_SUM,      /* expected = n_frames; not reported beside an overflow */
    TP_FAULT_PRIOR_COLUMNS,     /* expected = n_tokens */
    TP_FAULT_TRACK_LENGTH,      /* expected = n_frames */
    TP_FAULT_NOT_FINITE         /* index of the track's first such value */
} tp_fault_kind;

/* Fields that do not apply to the kind are 0. */
typedef struct {
    tp_fault_kind kind;
    tp_kind track;
    int64_t index, found, expected;
} tp_fault;

enum { TP_MAX_FAULTS = TP_FAULT_TRACK_LENGTH + 2 * TP_N_TRACKS };

/* In the order of tp_fault_kind, then of tp_kind. */
typedef struct {
    int n_faults;
    tp_fault faults[TP_MAX_FAULTS];
} tp_check_result;

/* Leaves the shape alone of each track that is finite and gives no token means. The item's result stays the same, and
 * a GPU is not sent values that take longer to copy than to test. */
void tp_drop_finite_values(tp_check_item *item);

typedef enum { TP_DEVICE_AUTO, TP_DEVICE_CPU, TP_DEVICE_CUDA } tp_device_choice;

/* What --device chose: the CPU, or a GPU with the CPU to fall back on. Threads share it. */
typedef struct tp_device tp_device;

/* TP_DEVICE_CUDA starts the GPU at once, and fails with TP_ERR_SYSTEM ("no_device") if it cannot. TP_DEVICE_AUTO leaves
 * that to tp_device_note_work. Closing releases the GPU, and accepts NULL. */
tp_status tp_device_open(tp_device_choice choice, tp_device **device, tp_error *err);
void tp_device_close(tp_device *device);

/* Workers call this for each utterance that has something to check, with its place among all. Under TP_DEVICE_AUTO,
 * once their pace shows that the run will outlast a GPU's start-up, a thread starts one while the CPU goes on checking.
 * TTSPREP_GPU_MIN_RUN_S sets the time that must be left; at 0, the first call starts the GPU and waits for it. */
void tp_device_note_work(tp_device *device, size_t index, size_t n_utterances);

/* Whether checks now go to a GPU. */
bool tp_device_is_gpu(const tp_device *device);

/* The next three are for the end of a run. "cpu", "cuda" or "cuda-emulated". */
const char *tp_device_kind(const tp_device *device);
/* The GPU's name, or why TP_DEVICE_AUTO kept to the CPU, or "". */
const char *tp_device_detail(const tp_device *device);
/* The same for a summary, which has nothing to say on a machine without an NVIDIA driver. */
const char *tp_device_remark(const tp_device *device);
/* Where the last back end opened on this device makes features: a kind as above, perhaps followed by
 * " (pitch on cpu)" or the like. "cpu" until one says otherwise. */
const char *tp_device_features(const tp_device *device);

/* One thread's buffers and stream. */
typedef struct tp_checker tp_checker;

tp_status tp_checker_create(tp_device *device, tp_checker **checker, tp_error *err);
void tp_checker_destroy(tp_checker *checker);

/* Whether to run the items gathered so far, which leave the cache while they wait. On the CPU they always are due. A
 * trip to a GPU takes about as long for few as for many, so they wait until it is a small share of the time. */
bool tp_checker_is_due(const tp_checker *checker);

/* Fills results[n_items]. A fault in the data is a result; only the system makes the call fail, and only with
 * TP_DEVICE_CUDA ("device_error", "device_memory"). A GPU takes any number of items, but each must fit in its memory.
 */
tp_status tp_checker_run(tp_checker *checker, const tp_check_item *items, size_t n_items, tp_check_result *results,
                         tp_error *err);

#endif
