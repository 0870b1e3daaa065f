/* Recordings of a known signal, edited copies of them, and what reading one gave. */
#ifndef TP_TESTS_AUDIO_FIXTURE_H
#define TP_TESTS_AUDIO_FIXTURE_H

#include "audio/audio.h"
#include "support/support.h"

#include <sndfile.h>

enum {
    RATE_HZ = 16000,
    N = 48000,
    WAV16 = SF_FORMAT_WAV | SF_FORMAT_PCM_16,
    FLAC16 = SF_FORMAT_FLAC | SF_FORMAT_PCM_16,
    OPUS = SF_FORMAT_OGG | 0x64, /* by number, for libsndfile before 1.1 */
    MP3 = 0x230082,
};

extern const char *folder; /* main sets it */

/* Of the last read. */
extern tp_floats mono;
extern tp_audio_info info;
extern tp_error err;

/* N samples of the signal. Skips the test if libsndfile cannot write the format. */
const char *write_audio(int format, int n_channels);
size_t size_of(const char *path);

/* A copy with `removed` bytes at `offset`, or all that follow, replaced by others. */
const char *edited(const char *path, size_t offset, size_t removed, const void *added, size_t added_size);
const char *followed_by(const char *path, const void *bytes, size_t size);

tp_status read_all(const char *path);
tp_status read_span(const char *path, double offset_s, double duration_s);
void expect_signal(const char *path, int n_channels, double max_rms_error);

#endif
