/* The part of CUDA's runtime API that the module uses, on the host. It is stricter than the real one:
 *
 *   - fresh memory is poisoned, and device memory cannot be touched outside kernels and copies;
 *   - a copy's direction and range are checked, and its host side must be pinned;
 *   - a launch gets only the shared memory that its kernel was allowed, and that a GPU of that capability has;
 *   - nothing queued on a stream happens until that stream is synchronised;
 *   - a call that needs a context must find one current, where CUDA would start the primary one for good;
 *   - memory or a stream with work pending cannot be released.
 *
 * A misuse is cudaErrorLaunchFailure, and cudaGetErrorString then gives the latest report with the seed. Threads may
 * call at once; one lock serialises them. Emulation checks logic, not rounding, memory ordering or speed. */
#ifndef TP_EMULATOR_CUDA_HOST_H
#define TP_EMULATOR_CUDA_HOST_H

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

#define CUDART_VERSION 12000

enum [[nodiscard]] cudaError_t{
    cudaSuccess = 0,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorInsufficientDriver = 35,
    cudaErrorNoDevice = 100,
    cudaErrorLaunchFailure = 719,
    cudaErrorUnknown = 999,
};

enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };

enum cudaDeviceAttr { cudaDevAttrMaxSharedMemoryPerBlockOptin = 97 };

constexpr unsigned cudaStreamNonBlocking = 1;

struct cudaDeviceProp {
    char name[256];
    int major, minor;
};

namespace emulator {
struct context;
struct stream;
} // namespace emulator
using cudaStream_t = emulator::stream *;

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int gpu);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int gpu);

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaMalloc(void **data, size_t bytes);
cudaError_t cudaMallocHost(void **data, size_t bytes);
cudaError_t cudaFree(void *data);
cudaError_t cudaFreeHost(void *data);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMemsetAsync(void *data, int value, size_t bytes, cudaStream_t stream);

/* The driver's contexts. Pushing and popping are not counted as calls, and fail only when they are misused. */
using CUresult = cudaError_t;
using CUdevice = int;
using CUcontext = emulator::context *;

constexpr unsigned CU_CTX_SCHED_YIELD = 2;

CUresult cuInit(unsigned flags);
CUresult cuDeviceGet(CUdevice *device, int ordinal);
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active);
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device);
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device);
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);
CUresult cuCtxDestroy_v2(CUcontext context);
CUresult cuCtxPushCurrent_v2(CUcontext context);
CUresult cuCtxPopCurrent_v2(CUcontext *context);

namespace emulator {

struct launch_size {
    unsigned n_blocks, n_threads;
    size_t shared_bytes; /* dynamic */
};

/* Raises the dynamic shared memory that launches of the kernel at this address may ask for. */
cudaError_t allow_shared(const void *address, size_t bytes);

/* Queues `kernel` to run once per thread. Each of `pointers` must be null or lead to device memory. */
cudaError_t launch(const void *address, const std::function<void()> &kernel, launch_size size, cudaStream_t stream,
                   const std::vector<const void *> &pointers);

template <typename T> const void *pointer_in([[maybe_unused]] const T &argument) {
    if constexpr (std::is_pointer_v<T>) return argument;
    return nullptr;
}

} // namespace emulator

#endif
