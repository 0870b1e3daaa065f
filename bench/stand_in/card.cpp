/* A CUDA runtime whose copies and kernels take no time, under the module's own host code. It measures what the host
 * must do however fast the GPU is. A download says that every item is sound, and gives a made-up pitch and energy, so
 * that the host has voiced frames to measure. The log-mel and the prior are whatever the memory held. */
#include "verify_batch.h"

#include <new>
#include <sys/mman.h>

namespace emulator {

struct context {};

/* The last launch before a download is check_items, which has a block for each item of `batch`. */
struct stream {
    const char *batch;
    unsigned n_items;
};

cudaError_t allow_shared(const void * /*address*/, size_t /*bytes*/) {
    return cudaSuccess;
}

cudaError_t launch(const void * /*address*/, const std::function<void()> & /*kernel*/, launch_size size,
                   cudaStream_t stream, const std::vector<const void *> &pointers) {
    *stream = {static_cast<const char *>(pointers[0]), size.n_blocks};
    return cudaSuccess;
}

} // namespace emulator

namespace {

constexpr size_t HEADER_BYTES = 4096; /* before each allocation, for its size */
constexpr size_t GPU_BYTES = size_t{16} << 30;
constexpr int SHARED_BYTES = 227 << 10;

emulator::context only_context;

cudaError_t map(void **data, size_t bytes, int flags) {
    bytes += HEADER_BYTES;
    void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (pages == MAP_FAILED) return cudaErrorMemoryAllocation;
    *static_cast<size_t *>(pages) = bytes;
    *data = static_cast<char *>(pages) + HEADER_BYTES;
    return cudaSuccess;
}

cudaError_t unmap(void *data) {
    void *pages = static_cast<char *>(data) - HEADER_BYTES;
    return munmap(pages, *static_cast<size_t *>(pages)) == 0 ? cudaSuccess : cudaErrorUnknown;
}

/* Two frames in three are voiced, as in speech. Only a track that the GPU was to make lies after the findings. */
void make_up(char *batch, size_t results_at, const packed_track &track) {
    if (!track.present || track.values_at <= results_at) return;
    auto *values = reinterpret_cast<float *>(batch + track.values_at);
    for (int64_t t = 0; t < track.n_frames; t++) values[t] = t % 48 < 32 ? static_cast<float>(180 + t % 48) : 0;
}

} // namespace

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t /*bytes*/, cudaMemcpyKind kind, cudaStream_t stream) {
    if (kind == cudaMemcpyHostToDevice) return cudaSuccess;
    auto results_at = static_cast<size_t>(static_cast<const char *>(from) - stream->batch);
    char *batch = static_cast<char *>(to) - results_at;
    for (unsigned i = 0; i < stream->n_items; i++) {
        const packed_item &item = reinterpret_cast<const packed_item *>(batch)[i];
        static_cast<tp_check_result *>(to)[i].n_faults = 0;
        make_up(batch, results_at, item.tracks[TP_KIND_PITCH]);
        make_up(batch, results_at, item.tracks[TP_KIND_ENERGY]);
    }
    return cudaSuccess;
}

/* The GPU's memory is never touched, and so costs nothing. Pinning must at least bring every page in. */
cudaError_t cudaMalloc(void **data, size_t bytes) {
    return map(data, bytes, MAP_NORESERVE);
}

cudaError_t cudaMallocHost(void **data, size_t bytes) {
    return map(data, bytes, MAP_POPULATE);
}

cudaError_t cudaFree(void *data) {
    return unmap(data);
}

cudaError_t cudaFreeHost(void *data) {
    return unmap(data);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned /*flags*/) {
    *stream = new (std::nothrow) emulator::stream();
    return *stream ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void * /*data*/, int /*value*/, size_t /*bytes*/, cudaStream_t /*stream*/) {
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t /*error*/) {
    return "the stand-in card failed";
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int /*gpu*/) {
    *properties = {"stand-in card", 9, 0};
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr /*attribute*/, int /*gpu*/) {
    *value = SHARED_BYTES;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    *free_bytes = *total_bytes = GPU_BYTES;
    return cudaSuccess;
}

CUresult cuInit(unsigned /*flags*/) {
    return cudaSuccess;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return cudaSuccess;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice /*device*/, unsigned *flags, int *is_active) {
    *flags = 0;
    *is_active = 0;
    return cudaSuccess;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    return cuCtxCreate_v2(context, 0, device);
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice /*device*/) {
    return cudaSuccess;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned /*flags*/, CUdevice /*device*/) {
    *context = &only_context;
    return cudaSuccess;
}

CUresult cuCtxDestroy_v2(CUcontext /*context*/) {
    return cudaSuccess;
}

CUresult cuCtxPushCurrent_v2(CUcontext /*context*/) {
    return cudaSuccess;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    *context = &only_context;
    return cudaSuccess;
}
