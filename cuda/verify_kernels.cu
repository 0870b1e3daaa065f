/* The invariant's checks on the GPU. src/compute/invariant_cpu.c defines what they must find, and in which order. */
#include "block.h"
#include "verify_batch.h"

namespace {

constexpr unsigned SCAN_THREADS = 256;
constexpr unsigned ITEM_THREADS = 128; /* about one sentence's tokens */
constexpr unsigned ITEM_WARPS = ITEM_THREADS / WARP_THREADS;
static_assert(ITEM_THREADS % WARP_THREADS == 0, "the shuffles name whole warps");

/* On the bits, so that no floating-point option can change the answer. */
__device__ bool not_finite(unsigned bits) {
    return (bits & 0x7f800000U) == 0x7f800000U;
}

/* The first NaN or infinity in this thread's share of `count` floats, or `count`. `bits` is aligned to 16 bytes. */
__device__ unsigned first_not_finite(const unsigned *bits, unsigned count) {
    unsigned n_quads = count / 4;
    for (unsigned i = threadIdx.x; i < n_quads; i += SCAN_THREADS) {
        uint4 quad = reinterpret_cast<const uint4 *>(bits)[i];
        if (not_finite(quad.x)) return 4 * i;
        if (not_finite(quad.y)) return 4 * i + 1;
        if (not_finite(quad.z)) return 4 * i + 2;
        if (not_finite(quad.w)) return 4 * i + 3;
    }
    unsigned tail = 4 * n_quads + threadIdx.x;
    return tail < count && not_finite(bits[tail]) ? tail : count;
}

/* One block per span. */
__global__ void __launch_bounds__(SCAN_THREADS) scan_floats(char *batch, size_t spans_at) {
    float_span span = array_at<float_span>(batch, spans_at)[blockIdx.x];
    packed_track &track = array_at<packed_item>(batch, 0)[span.item].tracks[span.track];
    unsigned index = first_not_finite(array_at<unsigned>(batch, track.values_at) + span.first, span.count);
    if (index < span.count) atomicMin(&track.first_not_finite, static_cast<u64>(span.first) + index);
}

/* What a block's threads find together about one item. */
struct item_state {
    u64 first_bad_token, first_negative, first_overflow; /* indices, or NO_INDEX */
    u64 warp_sums[ITEM_WARPS];
    bool sound;
};

/* The sum modulo 2^64 of `value` over this thread and those before it; `total` gets the whole block's. Every thread of
 * the block must call it. */
__device__ u64 scan_block(u64 value, u64 *warp_sums, u64 *total) {
    unsigned lane = threadIdx.x % WARP_THREADS, warp = threadIdx.x / WARP_THREADS;
    for (unsigned step = 1; step < WARP_THREADS; step *= 2) {
        u64 earlier = __shfl_up_sync(WHOLE_WARP, value, step);
        if (lane >= step) value += earlier;
    }
    if (lane == WARP_THREADS - 1) warp_sums[warp] = value;
    __syncthreads();
    u64 sum = 0;
    for (unsigned w = 0; w < ITEM_WARPS; w++) {
        if (w == warp) value += sum;
        sum += warp_sums[w];
    }
    __syncthreads(); /* the next call overwrites warp_sums */
    *total = sum;
    return value;
}

/* Fills `ends` with the running sums, and returns the total to every thread. Sums wrap modulo 2^64, which makes them
 * associative. They are exact up to the first step that leaves int64, so that step is also the first at which the
 * wrapped sum's sign differs from the signs of both its terms. */
__device__ int64_t scan_durations(const int64_t *durations, int64_t count, int64_t *ends, item_state &state) {
    u64 carry = 0;
    for (int64_t first = 0; first < count; first += ITEM_THREADS) { /* the same number of turns for every thread */
        int64_t i = first + threadIdx.x;
        u64 duration = i < count ? static_cast<u64>(durations[i]) : 0, turn_total;
        u64 end = carry + scan_block(duration, state.warp_sums, &turn_total), start = end - duration;
        carry += turn_total;
        if (i < count) {
            ends[i] = static_cast<int64_t>(end);
            if (duration >> 63) atomicMin(&state.first_negative, static_cast<u64>(i));
            if (((start ^ end) & (duration ^ end)) >> 63) atomicMin(&state.first_overflow, static_cast<u64>(i));
        }
    }
    return static_cast<int64_t>(carry);
}

__device__ void find_bad_token(const int64_t *tokens, const packed_item &item, item_state &state) {
    for (int64_t i = threadIdx.x; i < item.n_tokens; i += ITEM_THREADS) {
        if (tokens[i] >= 0 && tokens[i] < item.n_symbols) continue;
        atomicMin(&state.first_bad_token, static_cast<u64>(i));
        return;
    }
}

__device__ void add_fault(tp_check_result &result, tp_fault_kind kind, u64 index, int64_t found, int64_t expected,
                          int track = 0) {
    result.faults[result.n_faults++] = {kind, static_cast<tp_kind>(track), static_cast<int64_t>(index), found,
                                        expected};
}

__device__ void report_ids(const int64_t *tokens, const packed_item &item, const item_state &state,
                           tp_check_result &result) {
    if (item.has_tokens && item.n_tokens < 1)
        add_fault(result, TP_FAULT_NO_TOKENS, 0, 0, 0);
    else if (item.has_tokens && item.n_tokens > item.n_frames)
        add_fault(result, TP_FAULT_TOO_MANY_TOKENS, 0, item.n_tokens, item.n_frames);
    if (state.first_bad_token != NO_INDEX)
        add_fault(result, TP_FAULT_TOKEN_RANGE, state.first_bad_token, tokens[state.first_bad_token], item.n_symbols);
    if (item.has_speaker && (item.speaker_id < 0 || item.speaker_id >= item.n_speakers))
        add_fault(result, TP_FAULT_SPEAKER_RANGE, 0, item.speaker_id, item.n_speakers);
}

__device__ void report_durations(const int64_t *durations, int64_t sum, const packed_item &item,
                                 const item_state &state, tp_check_result &result) {
    if (item.has_tokens && item.n_durations != item.n_tokens)
        add_fault(result, TP_FAULT_DURATION_COUNT, 0, item.n_durations, item.n_tokens);
    if (state.first_negative != NO_INDEX)
        add_fault(result, TP_FAULT_DURATION_NEGATIVE, state.first_negative, durations[state.first_negative], 0);
    if (state.first_overflow != NO_INDEX)
        add_fault(result, TP_FAULT_DURATION_OVERFLOW, state.first_overflow, 0, 0);
    else if (sum != item.n_frames)
        add_fault(result, TP_FAULT_DURATION_SUM, 0, sum, item.n_frames);
}

__device__ void report_tracks(const packed_item &item, tp_check_result &result) {
    const packed_track &prior = item.tracks[TP_KIND_PRIOR];
    if (prior.present && item.has_tokens && prior.width != item.n_tokens)
        add_fault(result, TP_FAULT_PRIOR_COLUMNS, 0, prior.width, item.n_tokens);
    for (int k = 0; k < TP_N_TRACKS; k++)
        if (item.tracks[k].present && item.tracks[k].n_frames != item.n_frames)
            add_fault(result, TP_FAULT_TRACK_LENGTH, 0, item.tracks[k].n_frames, item.n_frames, k);
    for (int k = 0; k < TP_N_TRACKS; k++)
        if (item.tracks[k].first_not_finite != NO_INDEX)
            add_fault(result, TP_FAULT_NOT_FINITE, item.tracks[k].first_not_finite, 0, 0, k);
}

/* One thread per token, summing in double in frame order: each step is one correctly rounded operation, so the bits
 * are the CPU's. The item is sound, which keeps every frame inside the track. */
__device__ void average_tokens(char *batch, const packed_item &item, const packed_track &track) {
    if (track.means_at == 0) return;
    const int64_t *ends = array_at<int64_t>(batch, item.ends_at);
    const float *values = array_at<float>(batch, track.values_at);
    float *means = array_at<float>(batch, track.means_at);
    for (int64_t i = threadIdx.x; i < item.n_durations; i += ITEM_THREADS) {
        double sum = 0;
        int64_t n_nonzero = 0;
        for (int64_t frame = i > 0 ? ends[i - 1] : 0, end = ends[i]; frame < end; frame++) {
            sum += values[frame];
            n_nonzero += values[frame] != 0;
        }
        means[i] = n_nonzero ? static_cast<float>(sum / static_cast<double>(n_nonzero)) : 0;
    }
}

/* One block per item, after scan_floats. Every branch around a barrier depends on the item alone. */
__global__ void __launch_bounds__(ITEM_THREADS) check_items(char *batch, size_t results_at) {
    TP_SHARED(item_state, state);
    const packed_item &item = array_at<packed_item>(batch, 0)[blockIdx.x];
    const int64_t *tokens = array_at<int64_t>(batch, item.tokens_at);
    const int64_t *durations = array_at<int64_t>(batch, item.durations_at);
    if (threadIdx.x == 0) state.first_bad_token = state.first_negative = state.first_overflow = NO_INDEX;
    __syncthreads();

    int64_t sum = 0;
    if (item.has_durations)
        sum = scan_durations(durations, item.n_durations, array_at<int64_t>(batch, item.ends_at), state);
    if (item.has_tokens) find_bad_token(tokens, item, state);
    __syncthreads();

    if (threadIdx.x == 0) {
        tp_check_result &result = array_at<tp_check_result>(batch, results_at)[blockIdx.x];
        result.n_faults = 0;
        report_ids(tokens, item, state, result);
        if (item.has_durations) report_durations(durations, sum, item, state, result);
        report_tracks(item, result);
        state.sound = result.n_faults == 0;
    }
    __syncthreads();

    if (!state.sound) return;
    average_tokens(batch, item, item.tracks[TP_KIND_PITCH]);
    average_tokens(batch, item, item.tracks[TP_KIND_ENERGY]);
}

} // namespace

cudaError_t tp_launch_verify(char *batch, const batch_layout &layout, cudaStream_t stream) {
    constexpr size_t max_blocks = 0x7fffffff;
    if (layout.n_spans > max_blocks || layout.n_items > max_blocks) return cudaErrorInvalidConfiguration;
    auto n_spans = static_cast<unsigned>(layout.n_spans), n_items = static_cast<unsigned>(layout.n_items);
    if (n_spans > 0) { /* a grid of no blocks is an error */
        cudaError_t result = tp_launch(scan_floats, n_spans, SCAN_THREADS, stream, batch, layout.spans_at);
        if (result != cudaSuccess) return result;
    }
    return tp_launch(check_items, n_items, ITEM_THREADS, stream, batch, layout.results_at);
}
