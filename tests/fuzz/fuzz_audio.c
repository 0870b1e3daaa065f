/* The checks of audio containers, and what we do with the decoders' answers. */
#include "audio/audio.h"
#include "fuzz/fuzz.h"

#include <math.h>

enum { MAX_SAMPLES = 1 << 12, MAX_SURVEYED_SAMPLES = 1 << 16 }; /* a few bytes can stand for hours of silence */

/* libsndfile leaks libvorbis's tables when it refuses a Vorbis header. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer chooses this name */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libvorbis";
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void read_span(const char *path, const tp_audio_info *probed, int64_t start) {
    int64_t n = probed->n_samples - start < MAX_SAMPLES ? probed->n_samples - start : MAX_SAMPLES;
    tp_audio_span span = {(double)start / probed->rate_hz, (double)n / probed->rate_hz};
    tp_error err;
    tp_audio_info info;
    tp_floats mono = {0};
    if (fuzz_accepts(tp_audio_read(path, &span, &mono, &info, &err))) {
        fuzz_check((int64_t)mono.count <= n && info.rate_hz == probed->rate_hz);
        for (size_t i = 0; i < mono.count; i++) fuzz_check(isfinite(mono.data[i]));
    }
    tp_audio_mixdown mixdown;
    if (probed->n_samples <= MAX_SURVEYED_SAMPLES / probed->n_channels &&
        fuzz_accepts(tp_audio_read_clip(path, &span, &mono, &info, &mixdown, &err))) {
        fuzz_check((int64_t)mono.count <= n && isfinite(mixdown.cancelled_db));
        for (size_t i = 0; i < mono.count; i++) fuzz_check(fabsf(mono.data[i]) <= 16);
    }
    tp_floats_free(&mono);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_write("audio", data, size);
    tp_error err;
    tp_audio_info info;
    if (!fuzz_accepts(tp_audio_probe(path, &info, &err))) return 0;
    fuzz_check(info.rate_hz > 0 && info.n_channels > 0 && info.n_samples >= 0);
    read_span(path, &info, 0);
    read_span(path, &info, info.n_samples / 2);
    return 0;
}
