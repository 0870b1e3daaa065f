/* Log-mel, energy and pitch against the numbers of NeMo 2.4 and librosa 0.11. tests/vectors/make_vectors.py writes
 * the files and describes their layout. */
#include "features_support.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name, *bytes;
    size_t size;
} vector_file;

typedef struct {
    tp_mel_spec mel;
    tp_pyin_spec pyin;
    int64_t n_samples, n_frames;
    const float *samples, *log_mel, *energy, *f0_hz, *p_voiced;
} vector;

static void *take(vector_file *file, int64_t count, size_t item_bytes) {
    size_t size = (size_t)count * item_bytes;
    check(size <= file->size, "%s is cut short", file->name);
    void *items = memcpy(block(count, item_bytes), file->bytes, size);
    file->bytes += size;
    file->size -= size;
    return items;
}

static vector read_vector(const char *name) {
    vector_file file = {name, NULL, 0};
    file.bytes = test_read(test_source_path(test_format("tests/vectors/%s.bin", name)), &file.size);
    const int32_t *sizes = take(&file, 8, sizeof *sizes);
    const double *hz = take(&file, 4, sizeof *hz);
    tp_grid grid = {sizes[0], sizes[1], sizes[2], sizes[3]};
    vector v = {.mel = {grid, (tp_window)sizes[4], sizes[5], hz[0], hz[1], 1e-9F},
                .pyin = {grid, hz[2], hz[3]},
                .n_samples = sizes[6],
                .n_frames = sizes[7]};
    const int16_t *pcm = take(&file, v.n_samples, sizeof *pcm);
    float *samples = block(v.n_samples, sizeof *samples);
    for (int64_t i = 0; i < v.n_samples; i++) samples[i] = (float)pcm[i] / 32768;
    v.samples = samples;
    v.log_mel = take(&file, v.n_frames * v.mel.n_mels, sizeof(float));
    v.energy = take(&file, v.n_frames, sizeof(float));
    v.f0_hz = take(&file, v.n_frames, sizeof(float));
    v.p_voiced = take(&file, v.n_frames, sizeof(float));
    assert_int_equal(file.size, 0);
    assert_int_equal(tp_grid_frames(&grid, v.n_samples), v.n_frames);
    return v;
}

static void check_mel(const vector *v, tp_simd simd) {
    mel_result result = run_mel(&v->mel, simd, v->samples, v->n_samples);
    int n_cells = (int)v->n_frames * v->mel.n_mels, n_close = 0;
    for (int i = 0; i < n_cells; i++) {
        float difference = fabsf(result.log_mel[i] - v->log_mel[i]);
        check(difference <= 1e-2, "%s: cell %d is off by %g", tp_simd_name(simd), i, difference);
        n_close += difference <= 1e-3;
    }
    check(n_close >= 0.999 * n_cells, "%s: %d of %d cells are close", tp_simd_name(simd), n_close, n_cells);
    for (int t = 0; t < v->n_frames; t++)
        check(fabsf(result.energy[t] / v->energy[t] - 1) <= 1e-4, "%s: energy of frame %d", tp_simd_name(simd), t);
}

/* With fewer than 1,000 frames, 99.9% means all of them. */
static void check_pitch(const vector *v, tp_simd simd) {
    pyin_result result = run_pyin(&v->pyin, simd, v->samples, v->n_samples);
    for (int t = 0; t < v->n_frames; t++) {
        check(fabsf(result.f0_hz[t] - v->f0_hz[t]) <= 1e-6 * v->f0_hz[t], "%s, frame %d: %g Hz, not %g",
              tp_simd_name(simd), t, result.f0_hz[t], v->f0_hz[t]);
        check(result.voiced_mask[t] == (float)(v->f0_hz[t] > 0), "%s: voicing of frame %d", tp_simd_name(simd), t);
        check(fabsf(result.p_voiced[t] - v->p_voiced[t]) <= 1e-5, "%s: p of frame %d", tp_simd_name(simd), t);
    }
}

static void matches_vector(void **state) {
    vector v = read_vector(*state);
    FOR_EACH_LEVEL(simd) {
        check_mel(&v, simd);
        check_pitch(&v, simd);
    }
}

#define VECTOR(file)                                                                                                   \
    { .name = (file), .test_func = matches_vector, .initial_state = (file) }

int main(void) {
    const struct CMUnitTest tests[] = {
        VECTOR("22050_default"), VECTOR("16000_narrow"),   VECTOR("24000_odd"),
        VECTOR("44100_fftw"),    VECTOR("48000_blackman"), VECTOR("96000_upsampled"),
    };
    return cmocka_run_group_tests(tests, announce_levels, free_blocks);
}
