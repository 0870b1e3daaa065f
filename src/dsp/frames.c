#include "dsp/frames.h"

#include <string.h>

tp_status tp_frames_check(const tp_grid *grid, tp_error *err) {
    if (grid->rate_hz < 1)
        return tp_fail(err, TP_ERR_USAGE, "bad_grid", "sample_rate is %d; use a positive rate", grid->rate_hz);
    if (grid->hop_samples < 1)
        return tp_fail(err, TP_ERR_USAGE, "bad_grid", "hop_length is %d; use 1 or more", grid->hop_samples);
    if (grid->n_fft < 2 || grid->n_fft > TP_MAX_FFT)
        return tp_fail(err, TP_ERR_USAGE, "bad_grid", "n_fft is %d; use 2 to %d", grid->n_fft, TP_MAX_FFT);
    if (grid->win_samples < 1 || grid->win_samples > grid->n_fft)
        return tp_fail(err, TP_ERR_USAGE, "bad_grid", "win_length is %d; use 1 to n_fft, which is %d",
                       grid->win_samples, grid->n_fft);
    if (grid->padding == TP_PADDING_HALF_OVERLAP && grid->hop_samples > grid->n_fft)
        return tp_fail(err, TP_ERR_USAGE, "bad_grid", "hop_length is %d; use 1 to n_fft, which is %d",
                       grid->hop_samples, grid->n_fft);
    return TP_OK;
}

static void copy_padded(const tp_frames *frames, int64_t start, float *out) {
    int64_t length = frames->frame_samples, n = frames->n_samples;
    int64_t begin = start < 0 ? -start : 0, end = n - start < length ? n - start : length;
    memset(out, 0, (size_t)length * sizeof *out);
    if (end > begin) memcpy(out + begin, frames->samples + (start + begin), (size_t)(end - begin) * sizeof *out);
    if (frames->edge == TP_EDGE_ZEROS) return;
    for (int64_t i = 0; i < begin; i++) out[i] = frames->samples[-(start + i)];
    for (int64_t i = end; i < length; i++) out[i] = frames->samples[2 * (n - 1) - (start + i)];
}

int tp_frames_batch(const tp_frames *frames, int64_t first, int size, const float **batch) {
    int count = frames->n_frames - first < size ? (int)(frames->n_frames - first) : size;
    for (int i = 0; i < count; i++) {
        int64_t start = frames->first_start + (first + i) * frames->hop_samples;
        if (start >= 0 && start + frames->frame_samples <= frames->n_samples) {
            batch[i] = frames->samples + start;
        } else {
            float *spare = frames->spare + (size_t)i * (size_t)frames->frame_samples;
            copy_padded(frames, start, spare);
            batch[i] = spare;
        }
    }
    for (int i = count; i < size; i++) batch[i] = batch[count - 1];
    return count;
}
