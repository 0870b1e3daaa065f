/* One block takes a frame from samples to pitch candidates. Its two buffers of shared memory serve each step in turn:
 *
 *   data    the frame, its spectrum, its autocorrelation, then the troughs
 *   spare   the other half of each FFT pass, the normalised difference, then the thresholds */
#include "fft.h"
#include "job_access.h"
#include "pyin.h"

#include <float.h>

namespace {

constexpr int MASK_BITS = 32;

struct trough {
    double probability; /* at first 1 for the deepest, and 0 for the others */
    int bin;
    int level; /* how many thresholds it is not under */
};

/* Thresholds that have the same troughs under them form a group, which is named by the lowest of them. */
struct groups {
    double share[TP_THRESHOLDS]; /* of the first trough under it */
    int next[TP_THRESHOLDS];
    /* Followed by unsigned [words][TP_THRESHOLDS]: a bit for each trough that is under the threshold. */
};

struct yin_frame {
    clip_samples samples;
    int64_t start, n_samples;
    int win_samples;
};

struct lag_range {
    int first, end;
};

/* The signal is padded with zeros, and so is the frame. */
__device__ __forceinline__ float sample_of(const yin_frame &frame, int i) {
    int64_t at = frame.start + i;
    float sample = i < frame.win_samples && at >= 0 && at < frame.n_samples ? sample_at(frame.samples, at) : 0;
    return fabsf(sample) < TP_YIN_LEAST_SAMPLE ? 0 : sample * TP_YIN_GAIN;
}

/* This thread's run of the lags from `first` to `last`. */
__device__ __forceinline__ lag_range share_of(int first, int last) {
    int length = (last - first) / static_cast<int>(blockDim.x) + 1,
        start = first + static_cast<int>(threadIdx.x) * length;
    return {start, smaller(start + length, last + 1)};
}

/* The power spectrum is real and even, so a second forward transform inverts it. Afterwards point m of `data` is
 * 2 n_points (r(2m), -r(2m + 1)). */
__device__ __forceinline__ void autocorrelate(const fft_shape &fft, const char *tables, const yin_frame &frame,
                                              float2 *&data, float2 *&spare) {
    for (unsigned point = threadIdx.x; point < fft.n_points; point += blockDim.x) {
        int i = 2 * static_cast<int>(point);
        data[slot(point)] = {sample_of(frame, i), sample_of(frame, i + 1)};
    }
    fft_forward(fft, tables, data, spare);
    for (unsigned k = threadIdx.x; k <= fft.n_points / 2; k += blockDim.x) { /* a thread writes only what it read */
        float2 root = array_at<float2>(tables, fft.unfold_at)[k], powers = unfolded_powers(data, fft.n_points, k, root);
        float sum = powers.x + powers.y, difference = powers.x - powers.y;
        data[slot(k)] = {fmaf(root.y, difference, sum), -root.x * difference};
        if (k > 0 && 2 * k < fft.n_points)
            data[slot(fft.n_points - k)] = {fmaf(-root.y, difference, sum), -root.x * difference};
    }
    fft_forward(fft, tables, data, spare);
}

/* d(k) = 2 (r(0) - r(k)) - sum of x[j]^2 for j < k, and q(k) = d(k) / mean of d(1..k). librosa 0.11 takes that sum as 0
 * at k = 1. Ends with a barrier. */
__device__ __forceinline__ void normalised_difference(const yin_shape &yin, const yin_frame &frame, const float2 *data,
                                                      float *q, block_scratch &scratch) {
    lag_range lags = share_of(1, yin.max_lag);
    float energy = 0, total = 0, scale = 1 / static_cast<float>(yin.fft.n_points);
    for (int k = lags.first; k < lags.end; k++) {
        float sample = sample_of(frame, k - 1);
        q[k] = energy = fmaf(sample, sample, energy);
    }
    energy = block_scan(energy, scratch).before;
    for (int k = lags.first; k < lags.end; k++) {
        float2 pair = data[slot(static_cast<unsigned>(k) / 2)];
        q[k] = fmaf(scale, data[0].x - (k % 2 ? -pair.y : pair.x), k > 1 ? -(energy + q[k]) : 0);
        total += q[k];
    }
    total = block_scan(total, scratch).before;
    for (int k = lags.first; k < lags.end; k++) {
        total += q[k];
        q[k] = q[k] * static_cast<float>(k) / (total + FLT_MIN);
    }
    __syncthreads();
}

struct neighbourhood {
    float left, height, right;
};

/* Mirrored, an end is a trough only if strictly below its one neighbour, and its parabola does not move it. */
__device__ __forceinline__ neighbourhood around(const yin_shape &yin, const float *q, int lag) {
    return {q[lag > yin.min_lag ? lag - 1 : lag + 1], q[lag], q[lag < yin.max_lag ? lag + 1 : lag - 1]};
}

__device__ __forceinline__ bool is_trough(const neighbourhood &at) {
    return at.height < at.left && at.height <= at.right;
}

/* The lag of the deepest trough, the shortest among equals, or 0. */
__device__ __forceinline__ int find_deepest(const yin_shape &yin, const float *q, block_scratch &scratch) {
    lag_range lags = share_of(yin.min_lag, yin.max_lag);
    u64 best = 0;
    for (int lag = lags.first; lag < lags.end; lag++) {
        if (!is_trough(around(yin, q, lag))) continue;
        unsigned bits = __float_as_uint(q[lag]), depth = bits >> 31 ? bits : 0x7fffffffU - bits;
        best = larger(best, u64{depth} << 32 | ~static_cast<unsigned>(lag));
    }
    best = block_max(best, scratch);
    return best ? static_cast<int>(~static_cast<unsigned>(best)) : 0;
}

/* Moves the lag to the vertex of the parabola through its neighbours, and rounds that to a bin. */
__device__ __forceinline__ trough describe_trough(const neighbourhood &at, int lag, double lag_bin, bool is_deepest) {
    double left = at.left, height = at.height, right = at.right;
    double curvature = left + right - 2 * height, slope = (right - left) / 2;
    double u = fabs(slope) < fabs(curvature) ? slope / (slope - 2 * lag * curvature) : 0, u2 = u * u;
    double log_ratio = u * (2 + u2 * (2.0 / 3 + u2 * (2.0 / 5 + u2 * (2.0 / 7))));
    int bin = static_cast<int>(rint(lag_bin - TP_BINS_PER_OCTAVE / M_LN2 * log_ratio));
    int level = height <= 0 ? 0 : height >= 1 ? TP_THRESHOLDS : static_cast<int>(height * TP_THRESHOLDS);
    return {is_deepest ? 1.0 : 0.0, larger(bin, 0), level};
}

/* Lists the troughs that will get a probability, by rising lag, and returns their number. Ends with a barrier. */
__device__ __forceinline__ int list_troughs(const yin_shape &yin, const char *tables, const float *q, trough *list,
                                            block_scratch &scratch) {
    int deepest = find_deepest(yin, q, scratch), n_mine = 0;
    auto is_listed = [&](int lag) {
        return is_trough(around(yin, q, lag)) && (q[lag] < yin.max_height || lag == deepest);
    };
    lag_range lags = share_of(yin.min_lag, yin.max_lag);
    for (int lag = lags.first; lag < lags.end; lag++) n_mine += is_listed(lag);
    block_sums counts = block_scan(static_cast<float>(n_mine), scratch); /* small whole numbers, so exact */
    for (int lag = lags.first, i = static_cast<int>(counts.before); lag < lags.end; lag++)
        if (is_listed(lag))
            list[i++] = describe_trough(around(yin, q, lag), lag, array_at<double>(tables, yin.lag_bins_at)[lag],
                                        lag == deepest);
    __syncthreads();
    return static_cast<int>(counts.total);
}

__device__ __forceinline__ void form_group(const yin_shape &yin, const char *tables, const trough *list, int count,
                                           int level, groups &all, unsigned *under) {
    int next = TP_THRESHOLDS, n_under = 0;
    for (int first = 0; first < count; first += MASK_BITS) {
        unsigned mask = 0;
        for (int i = first; i < smaller(first + MASK_BITS, count); i++) {
            if (list[i].level <= level)
                mask |= 1U << (i - first);
            else
                next = smaller(next, list[i].level);
        }
        under[first / MASK_BITS * TP_THRESHOLDS + level] = mask;
        n_under += __popc(mask);
    }
    const double *mass_below = array_at<double>(tables, yin.mass_below_at);
    all.next[level] = next;
    all.share[level] = (mass_below[next] - mass_below[level]) *
                       array_at<double>(tables, yin.first_share_at)[smaller<int>(n_under, TP_SHARE_COUNTS)];
}

/* From each group that it is under, a trough gets a share that decays with the number of troughs before it there. */
__device__ __forceinline__ double probability_of(const yin_shape &yin, const char *tables, const trough &own, int index,
                                                 const groups &all, const unsigned *under) {
    double probability = own.probability * TP_NO_TROUGH_SHARE * array_at<double>(tables, yin.mass_below_at)[own.level];
    int own_word = index / MASK_BITS;
    for (int level = own.level; level < TP_THRESHOLDS; level = all.next[level]) {
        int rank = __popc(under[own_word * TP_THRESHOLDS + level] & ((1U << index % MASK_BITS) - 1));
        for (int word = 0; word < own_word; word++) rank += __popc(under[word * TP_THRESHOLDS + level]);
        probability += all.share[level] * array_at<double>(tables, yin.decays_at)[rank];
    }
    return probability;
}

/* Ends with a barrier. */
__device__ __forceinline__ void weigh_troughs(const yin_shape &yin, const char *tables, trough *list, int count,
                                              char *room) {
    groups &all = *array_at<groups>(room, 0);
    unsigned *under = array_at<unsigned>(room, sizeof all);
    int thread = static_cast<int>(threadIdx.x), n_threads = static_cast<int>(blockDim.x);
    for (int level = thread; level < TP_THRESHOLDS; level += n_threads)
        form_group(yin, tables, list, count, level, all, under);
    __syncthreads();
    for (int i = thread; i < count; i += n_threads)
        list[i].probability = probability_of(yin, tables, list[i], i, all, under);
    __syncthreads();
}

/* Leaves one trough in each bin, the one with the longest lag, and returns the probability of being voiced. */
__device__ __forceinline__ double drop_lost_troughs(const yin_shape &yin, trough *list, int &count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (list[i].bin >= yin.n_bins || !(list[i].probability > 0)) continue;
        if (kept > 0 && list[kept - 1].bin == list[i].bin) kept--;
        list[kept++] = list[i];
    }
    count = kept;
    double voiced = 0;
    for (int i = 0; i < count; i++) voiced += list[i].probability;
    return smaller(voiced, 1.0);
}

/* Writes the troughs that can lie on a best path, and returns their number. */
__device__ __forceinline__ int write_candidates(const yin_shape &yin, const trough *list, int count, double voiced,
                                                candidate *candidates) {
    constexpr double SWITCH_ODDS = TP_SWITCH_PROBABILITY / (1 - TP_SWITCH_PROBABILITY);
    double unvoiced = (1 - voiced) / yin.n_bins + DBL_MIN, least = unvoiced * SWITCH_ODDS * SWITCH_ODDS;
    int n_written = 0;
    for (int i = 0; i < count && n_written < yin.max_candidates; i++)
        if (list[i].probability >= least)
            candidates[n_written++] = {list[i].bin,
                                       static_cast<tp_score>(rint(log(list[i].probability / unvoiced) * TP_SCORE_ONE))};
    return n_written;
}

__global__ void __launch_bounds__(MAX_FEATURE_THREADS, MIN_FRAME_BLOCKS)
    yin_frames(yin_shape yin, const char *__restrict__ tables, const feature_job *__restrict__ jobs, unsigned n_jobs,
               const char *__restrict__ samples, char *__restrict__ batch, int *__restrict__ counts,
               candidate *__restrict__ candidates) {
    const feature_job &job = job_of_frame(jobs, n_jobs, blockIdx.x);
    if (!wants_path(job) && !wants(job, TP_KIND_P_VOICED)) return;
    char *shared = tp_dynamic_shared();
    float2 *data = array_at<float2>(shared, 0), *spare = array_at<float2>(shared, yin.buffer_bytes);
    block_scratch &scratch = *array_at<block_scratch>(shared, 2 * yin.buffer_bytes);

    int64_t t = blockIdx.x - job.first_frame;
    yin_frame frame = {samples_of(samples, job), yin.first_start + t * yin.hop_samples, job.n_samples, yin.win_samples};
    autocorrelate(yin.fft, tables, frame, data, spare);
    auto *q = reinterpret_cast<float *>(spare);
    normalised_difference(yin, frame, data, q, scratch);
    auto *list = reinterpret_cast<trough *>(data);
    int count = list_troughs(yin, tables, q, list, scratch);
    weigh_troughs(yin, tables, list, count, reinterpret_cast<char *>(spare));

    if (threadIdx.x > 0) return; /* speech leaves a handful of troughs, and the sum must be taken in order */
    double voiced = drop_lost_troughs(yin, list, count);
    store_if_wanted(batch, job, TP_KIND_P_VOICED, t, static_cast<float>(voiced));
    counts[blockIdx.x] =
        write_candidates(yin, list, count, voiced, candidates + int64_t{yin.max_candidates} * blockIdx.x);
}

size_t buffer_bytes_of(const yin_shape &yin) {
    auto n_troughs = static_cast<size_t>(yin.max_troughs);
    const size_t uses[] = {fft_buffer_bytes(yin.fft), (static_cast<size_t>(yin.max_lag) + 1) * sizeof(float),
                           n_troughs * sizeof(trough),
                           sizeof(groups) + (n_troughs / MASK_BITS + 1) * TP_THRESHOLDS * sizeof(unsigned)};
    size_t most = 0;
    for (size_t bytes : uses) most = bytes > most ? bytes : most;
    return aligned_16(most);
}

} // namespace

yin_shape tp_plan_yin(const tp_cuda_pyin &pyin, table_writer &tables) {
    yin_shape shape = {};
    shape.fft = tp_plan_fft(static_cast<unsigned>(pyin.n_fft) / 2, tables);
    shape.win_samples = pyin.win_samples;
    shape.hop_samples = pyin.hop_samples;
    shape.first_start = pyin.first_start;
    shape.min_lag = pyin.min_lag;
    shape.max_lag = pyin.max_lag;
    shape.n_bins = pyin.n_bins;
    shape.max_troughs = (pyin.max_lag - pyin.min_lag) / 2 + 1; /* no two are neighbours */
    shape.max_candidates = shape.max_troughs < pyin.n_bins ? shape.max_troughs : pyin.n_bins;
    shape.max_height = static_cast<float>(pyin.n_levels) / TP_THRESHOLDS;
    shape.lag_bins_at = tables.copy(pyin.lag_bins, static_cast<size_t>(pyin.max_lag) + 1);
    shape.mass_below_at = tables.copy(pyin.mass_below, TP_THRESHOLDS + 1);
    shape.first_share_at = tables.copy(pyin.first_share, TP_SHARE_COUNTS + 1);
    shape.decays_at = tables.generate(static_cast<size_t>(shape.max_troughs),
                                      [](size_t rank) { return pow(TP_RANK_DECAY, static_cast<double>(rank)); });
    shape.buffer_bytes = buffer_bytes_of(shape);
    shape.shared_bytes = 2 * shape.buffer_bytes + sizeof(block_scratch);
    return shape;
}

cudaError_t tp_allow_yin(size_t shared_bytes) {
    return tp_allow_shared(yin_frames, shared_bytes);
}

cudaError_t tp_launch_yin(const yin_shape &yin, const pyin_lattice &lattice, const feature_launch &on) {
    return tp_launch_shared(yin_frames, on.n_frames, fft_threads(yin.fft), yin.shared_bytes, on.stream, yin, on.tables,
                            on.jobs, on.n_jobs, on.samples, on.batch, lattice.counts, lattice.candidates);
}
