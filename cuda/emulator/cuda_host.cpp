#include "cuda_host.h"

#include "allocations.h"
#include "controls.h"
#include "scheduler.h"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>

namespace emulator {

struct operation {
    std::function<report()> run;
    std::vector<const allocation *> uses;
};

struct context {};

struct stream {
    std::vector<operation> pending;
};

namespace {

uint64_t number_from(const char *variable, uint64_t otherwise) {
    const char *text = getenv(variable);
    return text && *text ? strtoull(text, nullptr, 10) : otherwise;
}

tp_emulator_controls initial_controls() {
    tp_emulator_controls initial = {};
    initial.seed = number_from("TTSPREP_EMULATOR_SEED", 1);
    initial.fail_call = static_cast<long>(number_from("TTSPREP_EMULATOR_FAIL_CALL", 0));
    initial.driver_version = CUDART_VERSION;
    initial.n_gpus = 1;
    initial.capability = 90;
    initial.gpu_bytes = number_from("TTSPREP_EMULATOR_GPU_BYTES", uint64_t{16} << 30);
    return initial;
}

std::mutex lock;
tp_emulator_controls controls = initial_controls();
std::list<stream> streams;
std::list<context> contexts;
context primary;
thread_local std::vector<context *> context_stack;
std::map<const void *, size_t> allowed_shared_bytes; /* by kernel */
std::list<report> reports;                           /* all are kept, since callers hold their text outside the lock */

/* Holds the lock for one API call, and knows whether a test wants that call to fail. */
class api_call {
    std::lock_guard<std::mutex> guard{lock};
    long number = ++controls.n_calls;

  public:
    bool must_fail() const {
        return controls.fail_call > 0 &&
               (number == controls.fail_call || (controls.keep_failing && number > controls.fail_call));
    }
};

cudaError_t misuse(const report &fault) {
    controls.n_reports++;
    reports.push_back(
        describe("emulator, seed %llu: %s", static_cast<unsigned long long>(controls.seed), fault.c_str()));
    return cudaErrorLaunchFailure;
}

bool exists(const context *wanted) {
    if (wanted == &primary) return controls.n_primary_users > 0;
    return std::any_of(contexts.begin(), contexts.end(), [wanted](const context &c) { return &c == wanted; });
}

bool lacks_context() {
    return context_stack.empty() || !exists(context_stack.back());
}

cudaError_t fail_no_context() {
    return misuse("a call needs a context, and none is current");
}

bool exists(const stream *wanted) {
    return std::any_of(streams.begin(), streams.end(), [wanted](const stream &s) { return &s == wanted; });
}

cudaError_t enqueue(stream *target, operation work) {
    if (!exists(target)) return misuse("work is queued on a stream that does not exist");
    target->pending.push_back(std::move(work));
    return cudaSuccess;
}

bool in_use(const allocation *memory) {
    for (const stream &s : streams)
        for (const operation &work : s.pending)
            if (std::find(work.uses.begin(), work.uses.end(), memory) != work.uses.end()) return true;
    return false;
}

size_t free_gpu_bytes() {
    return controls.gpu_bytes - std::min<size_t>(controls.gpu_bytes, allocated_bytes(place::device));
}

/* From the table of compute capabilities in the CUDA C++ Programming Guide. */
size_t max_shared_bytes() {
    size_t kib = controls.capability == 90 ? 227 : controls.capability == 80 ? 163 : controls.capability > 80 ? 99 : 64;
    return kib << 10;
}

cudaError_t allocate_call(place where, void **data, size_t bytes) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    bool is_too_much = where == place::device && bytes > free_gpu_bytes();
    controls.n_out_of_memory += is_too_much;
    *data = call.must_fail() || is_too_much ? nullptr : allocate(where, bytes);
    if (!*data) return cudaErrorMemoryAllocation;
    controls.n_live++;
    return cudaSuccess;
}

/* A release that is made to fail still releases, so that whatever stays live is the caller's leak. */
cudaError_t release_call(place where, void *data) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    if (data) {
        const allocation *memory = find_allocation(where, data, 0);
        if (!memory || memory->data != data)
            return misuse("the pointer being freed is not a live allocation of that kind");
        if (in_use(memory)) return misuse("memory is freed while queued work still uses it");
        release(*memory);
        controls.n_live--;
    }
    return call.must_fail() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t check_gpu(const api_call &call, int gpu) {
    if (call.must_fail()) return cudaErrorUnknown;
    return gpu >= 0 && gpu < controls.n_gpus ? cudaSuccess : misuse(describe("there is no GPU %d", gpu));
}

} // namespace

cudaError_t allow_shared(const void *address, size_t bytes) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    if (call.must_fail()) return cudaErrorUnknown;
    if (bytes > max_shared_bytes()) return misuse(describe("the GPU has no %zu bytes of shared memory", bytes));
    allowed_shared_bytes[address] = bytes;
    return cudaSuccess;
}

cudaError_t launch(const void *address, const std::function<void()> &kernel, launch_size size, cudaStream_t stream,
                   const std::vector<const void *> &pointers) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    if (call.must_fail()) return cudaErrorUnknown;
    unsigned n_blocks = size.n_blocks, n_threads = size.n_threads;
    size_t allowed_bytes = allowed_shared_bytes.try_emplace(address, DEFAULT_SHARED_BYTES).first->second;
    if (size.shared_bytes > allowed_bytes)
        return misuse(describe("a launch asks for %zu bytes of shared memory, and its kernel is allowed %zu",
                               size.shared_bytes, allowed_bytes));
    if (n_blocks < 1 || n_blocks > INT32_MAX || n_threads < 1 || n_threads > MAX_BLOCK_THREADS)
        return misuse(describe("a launch of %u blocks of %u threads is outside CUDA's limits", n_blocks, n_threads));
    operation work;
    for (size_t i = 0; i < pointers.size(); i++) {
        if (!pointers[i]) continue;
        work.uses.push_back(find_allocation(place::device, pointers[i], 0));
        if (!work.uses.back()) return misuse(describe("kernel argument %zu does not point to device memory", i + 1));
    }
    if (++controls.n_launches == controls.drop_launch) return cudaSuccess;
    uint64_t seed = controls.seed * 0x9e3779b97f4a7c15ULL + static_cast<uint64_t>(controls.n_launches);
    work.run = [=] {
        report fault = run_grid(kernel, n_blocks, n_threads, size.shared_bytes, seed), overrun = check_canaries();
        return fault.empty() ? overrun : fault;
    };
    return enqueue(stream, std::move(work));
}

} // namespace emulator

using namespace emulator;

tp_emulator_controls *ttsprep_emulator_controls(void) {
    return &controls;
}

const char *cudaGetErrorString(cudaError_t error) {
    std::lock_guard<std::mutex> guard(lock);
    if (error == cudaErrorLaunchFailure && !reports.empty()) return reports.back().c_str();
    return error == cudaErrorMemoryAllocation ? "out of memory" : "emulated failure";
}

cudaError_t cudaDriverGetVersion(int *version) {
    api_call call;
    if (call.must_fail()) return cudaErrorUnknown;
    *version = controls.driver_version;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    api_call call;
    if (call.must_fail()) return cudaErrorUnknown;
    if (controls.driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
    *count = controls.n_gpus;
    return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int gpu) {
    api_call call;
    if (cudaError_t result = check_gpu(call, gpu); result != cudaSuccess) return result;
    snprintf(properties->name, sizeof properties->name, "host emulator, seed %llu",
             static_cast<unsigned long long>(controls.seed));
    properties->major = controls.capability / 10;
    properties->minor = controls.capability % 10;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr /*attribute*/, int gpu) {
    api_call call;
    *value = static_cast<int>(max_shared_bytes());
    return check_gpu(call, gpu);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    *free_bytes = free_gpu_bytes();
    *total_bytes = controls.gpu_bytes;
    return call.must_fail() ? cudaErrorUnknown : cudaSuccess;
}

CUresult cuInit(unsigned /*flags*/) {
    if (controls.before_start) controls.before_start();
    return check_gpu(api_call(), 0);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return check_gpu(api_call(), ordinal);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active) {
    api_call call;
    *flags = 0;
    *is_active = controls.n_primary_users > 0;
    return check_gpu(call, device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    api_call call;
    if (cudaError_t result = check_gpu(call, device); result != cudaSuccess) return result;
    *context = &primary;
    controls.n_primary_users++;
    return cudaSuccess;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    api_call call;
    if (!exists(&primary)) return misuse("the primary context is released more often than it was retained");
    controls.n_primary_users--;
    return check_gpu(call, device);
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned /*flags*/, CUdevice device) {
    api_call call;
    if (cudaError_t result = check_gpu(call, device); result != cudaSuccess) return result;
    *context = context_stack.emplace_back(&contexts.emplace_back());
    controls.n_contexts++;
    controls.n_pushed++;
    return cudaSuccess;
}

CUresult cuCtxDestroy_v2(CUcontext context) {
    api_call call;
    if (context == &primary || !exists(context)) return misuse("the context being destroyed was not created");
    contexts.remove_if([context](const emulator::context &other) { return &other == context; });
    controls.n_contexts--;
    return call.must_fail() ? cudaErrorUnknown : cudaSuccess;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    std::lock_guard<std::mutex> guard(lock);
    if (!exists(context)) return misuse("the context being pushed does not exist");
    context_stack.push_back(context);
    controls.n_pushed++;
    return cudaSuccess;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    std::lock_guard<std::mutex> guard(lock);
    if (context_stack.empty()) return fail_no_context();
    *context = context_stack.back();
    context_stack.pop_back();
    controls.n_pushed--;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **data, size_t bytes) {
    return allocate_call(place::device, data, bytes);
}

cudaError_t cudaMallocHost(void **data, size_t bytes) {
    return allocate_call(place::pinned, data, bytes);
}

cudaError_t cudaFree(void *data) {
    return release_call(place::device, data);
}

cudaError_t cudaFreeHost(void *data) {
    return release_call(place::pinned, data);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned /*flags*/) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    if (call.must_fail()) return cudaErrorUnknown;
    *stream = &streams.emplace_back();
    controls.n_live++;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    if (!exists(stream)) return misuse("the stream being destroyed does not exist");
    if (!stream->pending.empty()) return misuse("a stream is destroyed with work pending");
    streams.remove_if([stream](const emulator::stream &other) { return &other == stream; });
    controls.n_live--;
    return call.must_fail() ? cudaErrorUnknown : cudaSuccess;
}

/* As on a GPU, work queued behind a failure is lost. */
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    if (!exists(stream)) return misuse("the stream being synchronised does not exist");
    std::vector<operation> pending;
    pending.swap(stream->pending);
    if (call.must_fail()) return cudaErrorUnknown;
    report fault = set_device_memory_open(true);
    for (size_t i = 0; i < pending.size() && fault.empty(); i++) fault = pending[i].run();
    fault += set_device_memory_open(false);
    return fault.empty() ? cudaSuccess : misuse(fault);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    if (call.must_fail()) return cudaErrorUnknown;
    bool upload = kind == cudaMemcpyHostToDevice;
    const allocation *gpu = find_allocation(place::device, upload ? to : from, bytes);
    const allocation *host = find_allocation(place::pinned, upload ? from : to, bytes);
    if (!gpu || !host)
        return misuse(describe("the %s of a %s copy of %zu bytes is not inside %s memory",
                               upload == !gpu ? "destination" : "source", upload ? "host-to-device" : "device-to-host",
                               bytes, gpu ? "pinned" : "device"));
    auto copy = [=] {
        memcpy(to, from, bytes);
        return report();
    };
    return enqueue(stream, {copy, {gpu, host}});
}

cudaError_t cudaMemsetAsync(void *data, int value, size_t bytes, cudaStream_t stream) {
    api_call call;
    if (lacks_context()) return fail_no_context();
    if (call.must_fail()) return cudaErrorUnknown;
    const allocation *gpu = find_allocation(place::device, data, bytes);
    if (!gpu) return misuse(describe("a memset of %zu bytes is not inside device memory", bytes));
    auto fill = [=] {
        memset(data, value, bytes);
        return report();
    };
    return enqueue(stream, {fill, {gpu}});
}
