/* The way forward takes a block for each utterance, with four bins to a thread and two barriers to a frame. The way
 * back takes a warp, and finds each predecessor again from the stored rows. Scores are whole numbers, so the path is
 * the one that the CPU finds through the same candidates.
 *
 * A frame's best score is subtracted when its row is read, not when it is written, which saves a barrier. */
#include "job_access.h"
#include "pyin.h"

namespace {

/* Below any real score by more than a jump. Two of them still add up within 32 bits. */
constexpr tp_score HOPELESS = -2048 * TP_SCORE_ONE;

constexpr int QUAD = 4;
constexpr int BEST_SLOTS = 4; /* one is read, one is written and one is cleared; the fourth keeps the alignment */

/* Offsets in shared memory, in scores. There are two rows and two lists, which frames use in turn. */
struct shared_layout {
    int moves, leave, rows, row_stride, lists, list_stride, end;
};

__host__ __device__ inline shared_layout lay_out(const viterbi_shape &v) {
    int moves = BEST_SLOTS, leave = moves + 2 * (v.margin + QUAD), rows = leave + v.width;
    int row_stride = v.width + 2 * v.margin, lists = rows + 2 * row_stride, list_stride = 2 * v.max_candidates;
    return {moves, leave, rows, row_stride, lists, list_stride, lists + 2 * list_stride};
}

/* One frame in shared memory. The scores in its list include the cost of leaving their bins. */
struct frame_state {
    tp_score *row; /* with `margin` hopeless scores on each side */
    candidate *list;
    tp_score *best;
};

__device__ __forceinline__ frame_state state_of(const viterbi_shape &v, tp_score *shared, int64_t t) {
    shared_layout at = lay_out(v);
    auto turn = static_cast<int>(t & 1);
    return {shared + (at.rows + turn * at.row_stride + v.margin),
            reinterpret_cast<candidate *>(shared + (at.lists + turn * at.list_stride)),
            shared + (t & (BEST_SLOTS - 1))};
}

__device__ __forceinline__ int4 quad_at(const tp_score *scores, int index) {
    return *reinterpret_cast<const int4 *>(scores + index);
}

__device__ __forceinline__ tp_score best_of(tp_score best, int4 from, int a, int b, int c, int d) {
    return larger(larger(larger(larger(best, from.x + a), from.y + b), from.z + c), from.w + d);
}

/* For four bins from `bin` on, the best of row[bin + m] + moves[m]. Each pair of loads serves sixteen moves. */
__device__ __forceinline__ int4 band_max(const tp_score *row, const tp_score *moves, int margin, int bin) {
    int4 best = {HOPELESS, HOPELESS, HOPELESS, HOPELESS}, low = quad_at(moves, -margin - QUAD);
    for (int m = -margin; m <= margin; m += QUAD) {
        int4 from = quad_at(row, bin + m), high = quad_at(moves, m);
        best.x = best_of(best.x, from, high.x, high.y, high.z, high.w);
        best.y = best_of(best.y, from, low.w, high.x, high.y, high.z);
        best.z = best_of(best.z, from, low.z, low.w, high.x, high.y);
        best.w = best_of(best.w, from, low.y, low.z, low.w, high.x);
        low = high;
    }
    return best;
}

struct model {
    const tp_score *moves; /* by signed distance */
    const tp_score *leave;
};

/* Ends with a barrier. */
__device__ __forceinline__ model load_model(const viterbi_shape &v, const char *tables, tp_score *shared) {
    shared_layout at = lay_out(v);
    for (auto i = static_cast<int>(threadIdx.x); i < at.lists; i += static_cast<int>(blockDim.x)) {
        bool is_move = i >= at.moves && i < at.leave, is_leave = i >= at.leave && i < at.rows;
        shared[i] = is_move    ? array_at<tp_score>(tables, v.moves_at)[i - at.moves]
                    : is_leave ? array_at<tp_score>(tables, v.leave_at)[i - at.leave]
                               : HOPELESS;
    }
    __syncthreads();
    return {shared + (at.moves + v.margin + QUAD), shared + at.leave};
}

/* Fills the row with the unvoiced states. All start level. */
__device__ __forceinline__ void reach_unvoiced(const viterbi_shape &v, const model &hmm, const frame_state &before,
                                               const frame_state &now, bool is_first, tp_score *stored_row) {
    tp_score top = HOPELESS, shift = is_first ? 0 : *before.best;
    for (int bin = QUAD * static_cast<int>(threadIdx.x); bin < v.width; bin += QUAD * static_cast<int>(blockDim.x)) {
        int4 band = is_first ? int4{0, 0, 0, 0} : band_max(before.row, hmm.moves, v.margin, bin);
        auto settle = [&](int offset, tp_score best_way, tp_score leave) {
            if (bin + offset >= v.n_bins) return HOPELESS;
            tp_score arrival = larger(best_way - shift, v.jump);
            top = larger(top, arrival);
            return arrival + leave;
        };
        int4 leave = quad_at(hmm.leave, bin);
        int4 scores = {settle(0, band.x, leave.x), settle(1, band.y, leave.y), settle(2, band.z, leave.z),
                       settle(3, band.w, leave.w)};
        *reinterpret_cast<int4 *>(now.row + bin) = scores;
        *reinterpret_cast<int4 *>(stored_row + bin) = scores;
    }
    atomicMax(now.best, top);
}

/* The best score with which a path arrives in the voiced state of `bin`. */
__device__ __forceinline__ tp_score reach_voiced(const viterbi_shape &v, const model &hmm, const frame_state &before,
                                                 int n_before, const frame_state &now, int bin) {
    tp_score arrival = larger(now.row[bin] - hmm.leave[bin] + v.to_switch, v.jump);
    for (int i = 0; i < n_before; i++) {
        int distance = before.list[i].bin - bin;
        if (abs(distance) <= v.reach)
            arrival = larger(arrival, before.list[i].score + hmm.moves[distance] - *before.best);
    }
    return arrival;
}

__global__ void __launch_bounds__(MAX_FEATURE_THREADS, 1)
    viterbi_forward(viterbi_shape v, const char *__restrict__ tables, const feature_job *__restrict__ jobs,
                    const int *__restrict__ counts, candidate *candidates, tp_score *rows, tp_score *bests) {
    const feature_job &job = jobs[blockIdx.x];
    if (!wants_path(job)) return;
    tp_score *shared = array_at<tp_score>(tp_dynamic_shared(), 0);
    model hmm = load_model(v, tables, shared);
    auto thread = static_cast<int>(threadIdx.x);
    int64_t first = job.first_frame, end = first + job.n_frames;
    int n_before = 0, n_now = counts[first];
    for (int64_t t = first; t < end; t++) {
        frame_state before = state_of(v, shared, t - 1), now = state_of(v, shared, t);
        candidate *own = candidates + t * v.max_candidates;
        tp_score *stored_row = rows + t * v.width;
        /* Asked for before the band, which hides the wait for them. */
        int n_next = t + 1 < end ? counts[t + 1] : 0;
        candidate c = thread < n_now ? own[thread] : candidate{0, 0};
        if (thread == 0) *state_of(v, shared, t + 1).best = HOPELESS;
        reach_unvoiced(v, hmm, before, now, t == first, stored_row);
        __syncthreads();

        for (int i = thread; i < n_now; i += static_cast<int>(blockDim.x)) { /* no two share a bin */
            if (i > thread) c = own[i];
            tp_score path = c.score + (t == first ? 0 : reach_voiced(v, hmm, before, n_before, now, c.bin));
            own[i].score = path;
            now.list[i] = {c.bin, path + hmm.leave[c.bin]};
            stored_row[c.bin] = now.row[c.bin] = larger(now.row[c.bin], path + hmm.leave[c.bin] + v.to_switch);
            atomicMax(now.best, path);
        }
        __syncthreads();
        if (thread == 0) bests[t] = *now.best;
        n_before = n_now;
        n_now = n_next;
    }
}

/* A state and its score as one number, so that the largest wins and ties go to voiced states, then to lower bins. */
constexpr i64 KEY_VOICED = 1 << 20, KEY_SCORE = 2 * KEY_VOICED, NO_KEY = INT64_MIN;

__device__ __forceinline__ i64 key_of(i64 score, bool is_voiced, int bin) {
    return score * KEY_SCORE + (is_voiced ? KEY_VOICED : 0) + (KEY_VOICED - 1 - bin);
}

__device__ __forceinline__ bool is_voiced(i64 key) {
    return (key & KEY_VOICED) != 0;
}

__device__ __forceinline__ int bin_of(i64 key) {
    return static_cast<int>(KEY_VOICED - 1 - (key & (KEY_VOICED - 1)));
}

struct stored_frame {
    const tp_score *row;
    const candidate *list;
    int count;
    i64 best;
};

__device__ __forceinline__ i64 best_state(const viterbi_shape &v, const model &hmm, const stored_frame &frame) {
    constexpr int LANES = WARP_THREADS;
    i64 key = NO_KEY;
    for (auto bin = static_cast<int>(threadIdx.x); bin < v.n_bins; bin += LANES)
        key = larger(key, key_of(i64{frame.row[bin]} - hmm.leave[bin], false, bin));
    for (auto i = static_cast<int>(threadIdx.x); i < frame.count; i += LANES)
        key = larger(key, key_of(frame.list[i].score, true, frame.list[i].bin));
    return warp_max(key);
}

/* The best way into `next` from within reach. Where a row's entry came from a candidate, the candidate's own key is at
 * least as large. */
__device__ __forceinline__ i64 best_move(const viterbi_shape &v, const model &hmm, const stored_frame &before,
                                         i64 next) {
    constexpr int LANES = WARP_THREADS;
    int to = bin_of(next), lane = static_cast<int>(threadIdx.x);
    i64 key = NO_KEY, from_unvoiced = is_voiced(next) ? v.to_switch : 0, from_voiced = v.to_switch - from_unvoiced;
    for (int bin = larger(to - v.reach, 0) + lane; bin <= smaller(to + v.reach, v.n_bins - 1); bin += LANES)
        key = larger(key, key_of(from_unvoiced + before.row[bin] + hmm.moves[bin - to], false, bin));
    for (int i = lane; i < before.count; i += LANES) {
        candidate c = before.list[i];
        if (abs(c.bin - to) <= v.reach)
            key = larger(key, key_of(from_voiced + c.score + hmm.leave[c.bin] + hmm.moves[c.bin - to], true, c.bin));
    }
    return warp_max(key);
}

/* Every lane holds the same state, so all take the same branches. */
__global__ void __launch_bounds__(WARP_THREADS, 1)
    viterbi_back(viterbi_shape v, const char *__restrict__ tables, const feature_job *__restrict__ jobs,
                 const int *__restrict__ counts, const candidate *__restrict__ candidates,
                 const tp_score *__restrict__ rows, const tp_score *__restrict__ bests, char *__restrict__ batch) {
    const feature_job &job = jobs[blockIdx.x];
    if (!wants_path(job)) return;
    model hmm = {array_at<tp_score>(tables, v.moves_at) + v.margin + QUAD, array_at<tp_score>(tables, v.leave_at)};
    i64 state = NO_KEY;
    auto frame_at = [&](int64_t t) {
        int64_t at = job.first_frame + t;
        return stored_frame{rows + at * v.width, candidates + at * v.max_candidates, counts[at], bests[at]};
    };
    stored_frame earlier = frame_at(job.n_frames - 1);
    for (int64_t t = job.n_frames - 1; t >= 0; t--) {
        stored_frame frame = earlier;
        if (t > 0) earlier = frame_at(t - 1); /* asked for a turn early, which hides the wait */
        if (t < job.n_frames - 1) state = best_move(v, hmm, frame, state);
        if (state < (frame.best + v.jump) * KEY_SCORE) state = best_state(v, hmm, frame);
        if (threadIdx.x == 0) {
            float hz = is_voiced(state) ? array_at<float>(tables, v.bin_hz_at)[bin_of(state)] : 0;
            store_if_wanted(batch, job, TP_KIND_PITCH, t, hz);
            store_if_wanted(batch, job, TP_KIND_VOICED_MASK, t, is_voiced(state) ? 1 : 0);
        }
    }
}

} // namespace

viterbi_shape tp_plan_viterbi(const tp_cuda_pyin &pyin, int max_candidates, table_writer &tables) {
    viterbi_shape v = {};
    v.n_bins = pyin.n_bins;
    v.reach = pyin.reach;
    v.max_candidates = max_candidates;
    v.width = (pyin.n_bins + QUAD - 1) / QUAD * QUAD;
    v.margin = (pyin.reach + QUAD - 1) / QUAD * QUAD;
    v.to_switch = pyin.to_switch;
    v.jump = pyin.jump;
    v.moves_at = tables.generate(2 * static_cast<size_t>(v.margin + QUAD), [&](size_t i) {
        int distance = abs(static_cast<int>(i) - v.margin - QUAD);
        return distance <= pyin.reach ? pyin.moves[distance] : HOPELESS;
    });
    v.leave_at = tables.generate(static_cast<size_t>(v.width),
                                 [&](size_t bin) { return static_cast<int>(bin) < pyin.n_bins ? pyin.leave[bin] : 0; });
    v.bin_hz_at = tables.copy(pyin.bin_hz, static_cast<size_t>(pyin.n_bins));
    v.shared_bytes = static_cast<size_t>(lay_out(v).end) * sizeof(tp_score);
    return v;
}

cudaError_t tp_allow_viterbi(size_t shared_bytes) {
    return tp_allow_shared(viterbi_forward, shared_bytes);
}

cudaError_t tp_launch_viterbi(const viterbi_shape &v, const pyin_lattice &lattice, const feature_launch &on) {
    cudaError_t result = tp_launch_shared(viterbi_forward, on.n_jobs, threads_for(static_cast<size_t>(v.width / QUAD)),
                                          v.shared_bytes, on.stream, v, on.tables, on.jobs, lattice.counts,
                                          lattice.candidates, lattice.rows, lattice.bests);
    if (result != cudaSuccess) return result;
    return tp_launch(viterbi_back, on.n_jobs, WARP_THREADS, on.stream, v, on.tables, on.jobs, lattice.counts,
                     lattice.candidates, lattice.rows, lattice.bests, on.batch);
}
