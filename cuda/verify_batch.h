/* A ragged batch of utterances as the verification kernels see it. The batch is one block of memory, laid out alike in
 * pinned host memory and on the GPU, so arrays are named by byte offsets (`..._at`), each a multiple of 16:
 *
 *   upload      packed_item[n_items]   float_span[n_spans]   the tokens, durations and tracks
 *   download    tp_check_result[n_items]   the tracks that the GPU makes, and the token means
 *   GPU only   the running sums of the durations */
#ifndef TP_CUDA_VERIFY_BATCH_H
#define TP_CUDA_VERIFY_BATCH_H

#include "compute/invariant.h"
#include "simt.h"

constexpr u64 NO_INDEX = ~0ULL;
constexpr size_t BATCH_ALIGN_BYTES = 16;

/* One block scans this many floats, so a long track is spread over many. A multiple of 4 keeps each span aligned. */
constexpr int64_t SPAN_FLOATS = 16384;

struct packed_track {
    bool present;
    int64_t n_frames, width;
    size_t values_at;
    size_t means_at;      /* 0 when no means are wanted */
    u64 first_not_finite; /* uploaded as NO_INDEX, and lowered by the scan */
};

/* tp_check_item, with offsets for its pointers. */
struct packed_item {
    bool has_tokens, has_durations, has_speaker;
    int64_t n_frames, n_tokens, n_symbols, n_durations, speaker_id, n_speakers;
    size_t tokens_at, durations_at, ends_at;
    packed_track tracks[TP_N_TRACKS];
};

/* Values [first, first + count) of one track. */
struct float_span {
    int64_t first;
    unsigned count, item, track;
};

/* The items lie at offset 0. */
struct batch_layout {
    size_t n_items, n_spans;
    size_t spans_at, arrays_at, results_at, outputs_at, ends_at, total_bytes;
};

/* Queues the kernels, which fill the download part of `batch` (GPU memory) from its upload part. */
cudaError_t tp_launch_verify(char *batch, const batch_layout &layout, cudaStream_t stream);

#endif
