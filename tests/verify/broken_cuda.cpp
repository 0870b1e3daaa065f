#include "broken_cuda.h"

#include "emulator/support.h"
#include "simt.h"

#include <algorithm>
#include <cstdlib>

namespace {

constexpr unsigned THREADS = 64, COUNT = 256;
constexpr size_t BYTES = COUNT * sizeof(unsigned);

void must(cudaError_t result) {
    if (result != cudaSuccess) abort();
}

const char *outcome(cudaError_t result, bool right_answer = true) {
    if (result != cudaSuccess) return cudaGetErrorString(result);
    return right_answer ? "" : "wrong answer";
}

/* A context, a stream, and COUNT numbers on the GPU and in pinned memory. */
struct rig {
    CUcontext context = nullptr;
    cudaStream_t stream = nullptr;
    unsigned *gpu = nullptr, *host = nullptr;

    rig() {
        must(cuCtxCreate_v2(&context, 0, 0));
        must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        must(cudaMalloc(reinterpret_cast<void **>(&gpu), BYTES));
        must(cudaMallocHost(reinterpret_cast<void **>(&host), BYTES));
    }
    ~rig() {
        must(cudaStreamSynchronize(stream));
        must(cudaFree(gpu));
        must(cudaFreeHost(host));
        must(cudaStreamDestroy(stream));
        must(cuCtxPopCurrent_v2(&context));
        must(cuCtxDestroy_v2(context));
    }
    void clear() const { must(cudaMemsetAsync(gpu, 0, BYTES, stream)); }
    void queue_download() const { must(cudaMemcpyAsync(host, gpu, BYTES, cudaMemcpyDeviceToHost, stream)); }
    bool all_zero() const { return std::count(host, host + THREADS, 0U) == THREADS; }
    const char *expect_zeros() const {
        queue_download();
        cudaError_t result = cudaStreamSynchronize(stream);
        return outcome(result, all_zero());
    }
};

/* Each kernel leaves a zero for every thread when it is right. */
template <void (*kernel)(unsigned *, bool)> const char *run_kernel(bool broken) {
    rig r;
    must(tp_launch(kernel, 2, THREADS, r.stream, r.gpu, broken));
    return r.expect_zeros();
}

__global__ void returns_before_barrier(unsigned *out, bool broken) {
    out[threadIdx.x] = 0;
    if (broken && threadIdx.x == 40) return;
    __syncthreads();
}

__global__ void waits_at_two_barriers(unsigned *out, bool broken) {
    out[threadIdx.x] = 0;
    if (broken && threadIdx.x >= WARP_THREADS) {
        __syncthreads();
        return;
    }
    __syncthreads();
}

__global__ void skips_shuffle(unsigned *out, bool broken) {
    out[threadIdx.x] = broken && threadIdx.x == 5 ? 0 : __shfl_up_sync(WHOLE_WARP, 0U, 1);
    __syncthreads();
}

__global__ void shuffles_outside_own_mask(unsigned *out, bool broken) {
    unsigned lane = threadIdx.x % WARP_THREADS;
    out[threadIdx.x] = lane < 16 || broken ? __shfl_up_sync(0xffffU, lane, 1) - (lane > 0 ? lane - 1 : 0) : 0;
}

__global__ void shuffles_from_absent_lane(unsigned *out, bool broken) {
    bool upper = threadIdx.x % WARP_THREADS >= 16;
    out[threadIdx.x] = upper ? __shfl_up_sync(0xffff0000U, 0U, broken ? 1 : 0) : 0;
}

using one_per_thread = unsigned[THREADS];

__global__ void reads_before_barrier(unsigned *out, bool broken) {
    TP_SHARED(one_per_thread, numbers);
    numbers[threadIdx.x] = 0;
    if (!broken) __syncthreads();
    out[threadIdx.x] = numbers[THREADS - 1 - threadIdx.x];
}

/* The shuffle keeps a warp's own lanes in step, but nothing holds back the other warp. */
__global__ void overwrites_before_barrier(unsigned *out, bool broken) {
    TP_SHARED(one_per_thread, numbers);
    numbers[threadIdx.x] = 0;
    __syncthreads();
    out[threadIdx.x] = __shfl_up_sync(WHOLE_WARP, numbers[THREADS - 1 - threadIdx.x], 0);
    if (!broken) __syncthreads();
    numbers[threadIdx.x] = 1;
}

__global__ void trusts_fresh_shared_memory(unsigned *out, bool broken) {
    TP_SHARED(one_per_thread, numbers);
    if (!broken) numbers[threadIdx.x] = 0;
    out[threadIdx.x] = numbers[threadIdx.x];
    numbers[threadIdx.x] = 0; /* which the next block must not inherit */
}

using all_shared_memory = unsigned char[48 << 10];

__global__ void takes_too_much_shared_memory(unsigned *out, bool broken) {
    TP_SHARED(all_shared_memory, bytes);
    out[threadIdx.x] = bytes[threadIdx.x] = 0;
    if (!broken) return;
    TP_SHARED(unsigned, one_more);
    one_more = 0;
}

__global__ void uses_dynamic_shared_memory(unsigned *out, bool trusts_it) {
    auto *numbers = reinterpret_cast<unsigned *>(tp_dynamic_shared());
    if (!trusts_it) numbers[threadIdx.x] = 0;
    out[threadIdx.x] = numbers[threadIdx.x];
    numbers[threadIdx.x] = 0;
}

const char *launch_with_shared(size_t allowed_bytes, size_t bytes, bool trusts_it) {
    rig r;
    cudaError_t result = tp_allow_shared(uses_dynamic_shared_memory, allowed_bytes);
    if (result == cudaSuccess)
        result = tp_launch_shared(uses_dynamic_shared_memory, 2, THREADS, bytes, r.stream, r.gpu, trusts_it);
    return result == cudaSuccess ? r.expect_zeros() : outcome(result);
}

const char *trusts_fresh_dynamic_memory(bool broken) {
    return launch_with_shared(BYTES, BYTES, broken);
}

const char *launches_with_more_than_allowed(bool broken) {
    return launch_with_shared(60000, broken ? 60001 : 60000, false);
}

const char *allows_more_than_the_gpu_has(bool broken) {
    return launch_with_shared((size_t{227} << 10) + (broken ? 1 : 0), BYTES, false);
}

__global__ void trusts_fresh_device_memory(unsigned *out, bool broken) {
    if (!broken) out[threadIdx.x] = 0;
}

__global__ void writes_past_the_end(unsigned *out, bool broken) {
    out[threadIdx.x] = 0;
    if (threadIdx.x == 0) out[broken ? COUNT : COUNT - 1] = 0;
}

__global__ void writes_before_the_start(unsigned *out, bool broken) {
    *(out + threadIdx.x - (broken ? 1 : 0)) = 0;
}

__global__ void writes_far_past_the_end(unsigned *out, bool broken) {
    out[threadIdx.x + (broken ? 4096 : 0)] = 0;
}

__global__ void write_zeros(unsigned *out) {
    out[threadIdx.x] = 0;
}

const char *launches_no_blocks(bool broken) {
    rig r;
    return outcome(tp_launch(write_zeros, broken ? 0 : 1, THREADS, r.stream, r.gpu));
}

__global__ void do_nothing(int /*unused*/) {}

const char *launches_too_many_threads(bool broken) {
    rig r;
    return outcome(tp_launch(do_nothing, 1, broken ? 1025 : 1024, r.stream, 0));
}

const char *passes_host_pointer_to_kernel(bool broken) {
    rig r;
    return outcome(tp_launch(write_zeros, 1, THREADS, r.stream, broken ? r.host : r.gpu));
}

const char *copies_the_wrong_way(bool broken) {
    rig r;
    cudaMemcpyKind kind = broken ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    return outcome(cudaMemcpyAsync(r.gpu, r.host, BYTES, kind, r.stream));
}

const char *copies_too_much(bool broken) {
    rig r;
    return outcome(cudaMemcpyAsync(r.gpu + (broken ? 1 : 0), r.host, BYTES, cudaMemcpyHostToDevice, r.stream));
}

const char *copies_from_unpinned_memory(bool broken) {
    static unsigned pageable[COUNT];
    rig r;
    return outcome(cudaMemcpyAsync(r.gpu, broken ? pageable : r.host, BYTES, cudaMemcpyHostToDevice, r.stream));
}

const char *sets_too_much(bool broken) {
    rig r;
    return outcome(cudaMemsetAsync(r.gpu, 0, BYTES + (broken ? 1 : 0), r.stream));
}

const char *reads_before_synchronising(bool broken) {
    rig r;
    r.clear();
    r.queue_download();
    if (!broken) must(cudaStreamSynchronize(r.stream));
    return outcome(cudaSuccess, r.all_zero());
}

const char *reuses_staging_before_synchronising(bool broken) {
    rig r;
    std::fill_n(r.host, COUNT, 0);
    must(cudaMemcpyAsync(r.gpu, r.host, BYTES, cudaMemcpyHostToDevice, r.stream));
    if (!broken) must(cudaStreamSynchronize(r.stream));
    r.host[0] = 1;
    return r.expect_zeros();
}

const char *frees_memory_in_use(bool broken) {
    rig r;
    r.clear();
    if (!broken) must(cudaStreamSynchronize(r.stream));
    cudaError_t result = cudaFree(r.gpu);
    if (result == cudaSuccess) r.gpu = nullptr;
    return outcome(result);
}

const char *frees_pinned_memory_as_device_memory(bool broken) {
    rig r;
    return outcome(cudaFree(broken ? r.host : nullptr));
}

const char *destroys_busy_stream(bool broken) {
    rig r;
    r.clear();
    return outcome(broken ? cudaStreamDestroy(r.stream) : cudaStreamSynchronize(r.stream));
}

const char *uses_default_stream(bool broken) {
    rig r;
    return outcome(cudaMemsetAsync(r.gpu, 0, BYTES, broken ? nullptr : r.stream));
}

const char *reads_device_memory_on_host(bool broken) {
    rig r;
    r.clear();
    r.queue_download();
    must(cudaStreamSynchronize(r.stream));
    return outcome(cudaSuccess, (broken ? r.gpu : r.host)[0] == 0);
}

const char *calls_without_a_context(bool broken) {
    rig r;
    if (broken) must(cuCtxPopCurrent_v2(&r.context));
    cudaError_t result = cudaMemsetAsync(r.gpu, 0, BYTES, r.stream);
    if (broken) must(cuCtxPushCurrent_v2(r.context));
    return outcome(result);
}

unsigned n_started;

__global__ void note_place(unsigned *places) {
    places[blockIdx.x * THREADS + threadIdx.x] = n_started++;
}

} // namespace

const char *cuda_running_order(unsigned places[256]) {
    rig r;
    n_started = 0;
    must(tp_launch(note_place, COUNT / THREADS, THREADS, r.stream, r.gpu));
    r.queue_download();
    cudaError_t result = cudaStreamSynchronize(r.stream);
    std::copy_n(r.host, COUNT, places);
    return outcome(result);
}

// clang-format off
#define IN_KERNEL(kernel, symptom) {#kernel, run_kernel<kernel>, symptom}
#define ON_HOST(program, symptom) {#program, program, symptom}
// clang-format on

/* AddressSanitizer stops a write just outside an allocation before the emulator can report it. */
#ifdef TP_ASAN
#define OVERRUN nullptr
#else
#define OVERRUN "wrote outside a device allocation of 1024 bytes"
#endif

const cuda_mistake cuda_mistakes[] = {
    IN_KERNEL(returns_before_barrier, "which thread 40 never reaches: it has returned"),
    IN_KERNEL(waits_at_two_barriers, "which thread 32 never reaches: it waits at the barrier"),
    IN_KERNEL(skips_shuffle, "with mask 0xffffffff, which thread 5 never reaches"),
    IN_KERNEL(shuffles_outside_own_mask, "leaves out its own lane"),
    IN_KERNEL(shuffles_from_absent_lane, "leaves out the source lane 15"),
    IN_KERNEL(reads_before_barrier, "wrong answer"),
    IN_KERNEL(overwrites_before_barrier, "wrong answer"),
    IN_KERNEL(trusts_fresh_shared_memory, "wrong answer"),
    IN_KERNEL(takes_too_much_shared_memory, "49156 bytes of shared memory"),
    IN_KERNEL(trusts_fresh_device_memory, "wrong answer"),
    IN_KERNEL(writes_past_the_end, OVERRUN),
    IN_KERNEL(writes_before_the_start, OVERRUN),
    IN_KERNEL(writes_far_past_the_end, nullptr),
    ON_HOST(trusts_fresh_dynamic_memory, "wrong answer"),
    ON_HOST(launches_with_more_than_allowed, "asks for 60001 bytes of shared memory"),
    ON_HOST(allows_more_than_the_gpu_has, "no 232449 bytes of shared memory"),
    ON_HOST(launches_no_blocks, "outside CUDA's limits"),
    ON_HOST(launches_too_many_threads, "outside CUDA's limits"),
    ON_HOST(passes_host_pointer_to_kernel, "argument 1 does not point to device memory"),
    ON_HOST(copies_the_wrong_way, "source of a device-to-host copy of 1024 bytes is not inside device memory"),
    ON_HOST(copies_too_much, "destination of a host-to-device copy of 1024 bytes is not inside device memory"),
    ON_HOST(copies_from_unpinned_memory, "source of a host-to-device copy of 1024 bytes is not inside pinned memory"),
    ON_HOST(sets_too_much, "memset of 1025 bytes"),
    ON_HOST(reads_before_synchronising, "wrong answer"),
    ON_HOST(reuses_staging_before_synchronising, "wrong answer"),
    ON_HOST(frees_memory_in_use, "queued work still uses it"),
    ON_HOST(frees_pinned_memory_as_device_memory, "not a live allocation of that kind"),
    ON_HOST(destroys_busy_stream, "work pending"),
    ON_HOST(calls_without_a_context, "none is current"),
    ON_HOST(uses_default_stream, "stream that does not exist"),
    ON_HOST(reads_device_memory_on_host, nullptr),
    {},
};
