#include "mel.h"

#include "fft.h"
#include "job_access.h"

namespace {

/* As in src/dsp/mel.c, which gives the reasons: tiny samples are dropped, and the windowed frame goes through a
 * circular high-pass filter whose response is divided out afterwards. */
constexpr float LEAST_SAMPLE = 1e-14F, EMPHASIS_LEAK = 0.125F;

struct mel_frame {
    clip_samples samples;
    const float *window;
    int64_t start, n_samples;
};

/* The signal is padded by reflection. It is longer than the padding, so one reflection is enough. */
__device__ __forceinline__ float windowed(const mel_frame &frame, unsigned i) {
    int64_t at = frame.start + i;
    if (at < 0) at = -at;
    if (at >= frame.n_samples) at = 2 * (frame.n_samples - 1) - at;
    float sample = sample_at(frame.samples, at);
    return fabsf(sample) < LEAST_SAMPLE ? 0 : sample * frame.window[i];
}

__device__ __forceinline__ float emphasised(float previous, float current) {
    return (current - previous) + EMPHASIS_LEAK * previous;
}

__device__ __forceinline__ void load_frame(const mel_shape &mel, const mel_frame &frame, float2 *data) {
    bool is_folded = mel.fft.n_points < mel.n_fft;
    for (unsigned point = threadIdx.x; point < mel.fft.n_points; point += blockDim.x) {
        unsigned i = is_folded ? 2 * point : point;
        float previous = windowed(frame, i > 0 ? i - 1 : mel.n_fft - 1), current = windowed(frame, i);
        data[slot(point)] = {emphasised(previous, current),
                             is_folded ? emphasised(current, windowed(frame, i + 1)) : 0};
    }
}

/* Fills magnitudes[n_fft / 2 + 1], and returns this thread's share of the sum of their squares. */
__device__ __forceinline__ float find_magnitudes(const mel_shape &mel, const char *tables, const float2 *data,
                                                 float *magnitudes) {
    const float *gains = array_at<float>(tables, mel.gains_at);
    unsigned n_points = mel.fft.n_points;
    float sum = 0;
    auto put = [&](unsigned k, float emphasised_power) {
        float power = fmaf(emphasised_power, gains[k], mel.power_epsilon);
        magnitudes[k] = sqrtf(power);
        sum += power;
    };
    for (unsigned k = threadIdx.x; k <= n_points / 2; k += blockDim.x) {
        if (n_points == mel.n_fft) {
            put(k, power_of(data[slot(k)]));
            continue;
        }
        float2 powers = unfolded_powers(data, n_points, k, array_at<float2>(tables, mel.fft.unfold_at)[k]);
        put(k, powers.x);
        if (2 * k < n_points) put(n_points - k, powers.y);
    }
    return sum;
}

__device__ __forceinline__ float log_mel_band(const mel_shape &mel, const char *tables, const float *magnitudes,
                                              unsigned band) {
    tp_cuda_mel_filter filter = array_at<tp_cuda_mel_filter>(tables, mel.filters_at)[band];
    const float *weights = array_at<float>(tables, mel.weights_at) + filter.first_weight;
    float sum = 0;
    for (int k = 0; k < filter.n_bins; k++) sum = fmaf(magnitudes[filter.first_bin + k], weights[k], sum);
    float value = mel.offset + filter.scale * sum;
    return logf(value < mel.floor ? mel.floor : value); /* NaN passes through, for the checks to find */
}

__global__ void __launch_bounds__(MAX_FEATURE_THREADS, MIN_FRAME_BLOCKS)
    mel_frames(mel_shape mel, const char *__restrict__ tables, const feature_job *__restrict__ jobs, unsigned n_jobs,
               const char *__restrict__ samples, char *__restrict__ batch) {
    const feature_job &job = job_of_frame(jobs, n_jobs, blockIdx.x);
    if (!wants(job, TP_KIND_LOG_MEL) && !wants(job, TP_KIND_ENERGY)) return;
    char *shared = tp_dynamic_shared();
    float2 *data = array_at<float2>(shared, 0), *spare = array_at<float2>(shared, mel.buffer_bytes);
    block_scratch &scratch = *array_at<block_scratch>(shared, 2 * mel.buffer_bytes);

    int64_t t = blockIdx.x - job.first_frame;
    mel_frame frame = {samples_of(samples, job), array_at<float>(tables, mel.window_at),
                       mel.first_start + t * mel.hop_samples, job.n_samples};
    load_frame(mel, frame, data);
    fft_forward(mel.fft, tables, data, spare);
    auto *magnitudes = reinterpret_cast<float *>(spare);
    float spectrum_squares = find_magnitudes(mel, tables, data, magnitudes), mel_squares = 0;
    __syncthreads();

    for (unsigned band = threadIdx.x; band < mel.n_mels; band += blockDim.x) {
        float value = log_mel_band(mel, tables, magnitudes, band);
        store_if_wanted(batch, job, TP_KIND_LOG_MEL, band * job.n_frames + t, value);
        mel_squares = fmaf(value, value, mel_squares);
    }
    float squares = block_scan(mel.energy_is_mel_norm ? mel_squares : spectrum_squares, scratch).total;
    if (threadIdx.x == 0) store_if_wanted(batch, job, TP_KIND_ENERGY, t, sqrtf(squares));
}

} // namespace

mel_shape tp_plan_mel(const tp_cuda_mel &mel, table_writer &tables) {
    mel_shape shape = {};
    shape.n_fft = static_cast<unsigned>(mel.n_fft);
    shape.fft = tp_plan_fft(shape.n_fft % 2 ? shape.n_fft : shape.n_fft / 2, tables);
    shape.hop_samples = static_cast<unsigned>(mel.hop_samples);
    shape.first_start = mel.first_start;
    shape.n_mels = static_cast<unsigned>(mel.n_mels);
    shape.power_epsilon = mel.power_epsilon;
    shape.offset = mel.offset;
    shape.floor = mel.floor;
    shape.energy_is_mel_norm = mel.energy_is_mel_norm;
    shape.window_at = tables.copy(mel.window, shape.n_fft);
    shape.gains_at = tables.generate(shape.n_fft / 2 + 1, [&](size_t k) {
        double a = 1.0 - EMPHASIS_LEAK;
        return static_cast<float>(1 / (1 + a * a - 2 * a * cos(2 * M_PI * static_cast<double>(k) / mel.n_fft)));
    });
    shape.filters_at = tables.copy(mel.filters, shape.n_mels);
    shape.weights_at = tables.copy(mel.weights, static_cast<size_t>(mel.n_weights));
    shape.buffer_bytes = fft_buffer_bytes(shape.fft);
    shape.shared_bytes = 2 * shape.buffer_bytes + sizeof(block_scratch);
    return shape;
}

cudaError_t tp_allow_mel(size_t shared_bytes) {
    return tp_allow_shared(mel_frames, shared_bytes);
}

cudaError_t tp_launch_mel(const mel_shape &mel, const feature_launch &on) {
    return tp_launch_shared(mel_frames, on.n_frames, fft_threads(mel.fft), mel.shared_bytes, on.stream, mel, on.tables,
                            on.jobs, on.n_jobs, on.samples, on.batch);
}
