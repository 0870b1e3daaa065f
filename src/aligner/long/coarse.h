/* The features of a long recording: 13 cepstra every 20 ms, which is 10 MB for an hour. */
#ifndef TP_ALIGNER_LONG_COARSE_H
#define TP_ALIGNER_LONG_COARSE_H

#include "aligner/long/levels.h"
#include "audio/audio.h"

#include <stdatomic.h>

#define TP_COARSE_FRAME_S 0.02

enum { TP_COARSE_FEATURES = 2 * TP_N_CEPSTRA /* with their slopes */ };

/* Starts as {0}. */
typedef struct {
    tp_floats values; /* [n_frames, TP_N_CEPSTRA] */
    tp_buf levels;    /* [n_frames] tp_level */
    size_t n_frames;
    double span_s;
} tp_coarse_frames;

/* Lets another thread follow the work on a long recording, and stop it. Starts as {0}. */
typedef struct {
    atomic_size_t done_ms; /* of audio, which counts once as it is read, and once for each search through all of it */
    atomic_bool is_stopped;
} tp_watch;

/* `watch` may be NULL. */
static inline tp_status tp_watch_check(const tp_watch *watch, tp_error *err) {
    return watch && watch->is_stopped ? tp_fail(err, TP_ERR_SYSTEM, "interrupted", "interrupted") : TP_OK;
}

/* Gives a span its length if that is negative, and shortens one that passes the recording's end. Fails with TP_ERR_DATA
 * if nothing is left, or over two days. */
tp_status tp_span_measure(const char *path, tp_audio_span *span, tp_error *err);

/* Decodes the span, which states its length, half a minute at a time. Each stretch loses its own mean, so the level
 * and the microphone may change. Each cepstrum has a variance of 1 over the frames that are not silent. */
tp_status tp_coarse_read(const char *path, tp_audio_span span, tp_simd simd, tp_watch *watch, tp_coarse_frames *frames,
                         tp_error *err);

static inline tp_level tp_level_at(const tp_coarse_frames *frames, size_t frame) {
    return (tp_level)frames->levels.data[frame];
}

void tp_coarse_features(const tp_coarse_frames *frames, size_t frame, float features[TP_COARSE_FEATURES]);
void tp_coarse_free(tp_coarse_frames *frames);

#endif
