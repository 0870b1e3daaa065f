/* Reading audio files of any kind that libsndfile knows, MP3, and what audio/ffmpeg.h reads; writing 16-bit WAV.
 * Safe across threads.
 *
 * A fault of the file is TP_ERR_DATA, with one of these codes:
 *   audio_missing        there is no such file
 *   audio_undecodable    it is not audio, is damaged, or may not be read
 *   audio_needs_ffmpeg   only FFmpeg reads its format, and is not installed
 *   audio_truncated      it ends short of what its header promises (see docs/guarantees.md for the formats)
 *   audio_not_finite     it holds NaN or infinity
 *   audio_out_of_range   it holds a spike far past full scale; only from tp_audio_read_clip
 *   audio_too_long       the part asked for passes the limits below
 *   offset_out_of_range  the span does not lie within it
 * A failing disk is TP_ERR_SYSTEM. */
#ifndef TP_AUDIO_AUDIO_H
#define TP_AUDIO_AUDIO_H

#include "base/buffer.h"

/* A lower rate is damage to the header, and resampling would turn a small file into gigabytes. */
#define TP_AUDIO_MIN_RATE_HZ 1000

/* Limits on one read. Spans may be taken from a longer file. */
#define TP_AUDIO_MAX_HOURS 4
#define TP_AUDIO_MAX_SAMPLES (INT64_C(96000) * 3600 * TP_AUDIO_MAX_HOURS)

typedef struct {
    int rate_hz, n_channels;
    int64_t n_samples;         /* per channel */
    bool is_plain_pcm;         /* well-formed integer PCM in WAV or FLAC; false if the header has a placeholder size */
    const char *extension;     /* ".wav" or ".flac", by the actual container; otherwise NULL */
    bool has_placeholder_size; /* its header was never finished */
    bool lacks_end; /* a few samples that its header promises are missing; only an unmended read allows that */
    bool is_pcm16;
    bool is_float; /* its samples are stored as floats, which may be at any scale */
} tp_audio_info;

typedef struct {
    double offset_s;
    double duration_s; /* negative: to the end */
} tp_audio_span;

/* Reads headers only, so it cannot see damage further in, or that a FLAC file was cut off. The exceptions are
 * decoded to count their samples: a FLAC file that does not state its length, and what FFmpeg reads. */
tp_status tp_audio_probe(const char *path, tp_audio_info *info, tp_error *err);

/* Whether the file starts as one that only FFmpeg reads. */
bool tp_audio_is_for_ffmpeg(const char *path);

/* Replaces `mono` with the mean of the channels, full scale being 1. `info` describes the whole file.
 * `span` is NULL for all of it. As in NeMo, a span is int(duration * rate) samples from int(offset * rate); one that
 * runs up to 50 ms past the end is cut there. What comes before a span is not decoded, and a long file that must be
 * read through to learn its length is read through once. Some joins of files are noticed only by a span that reaches
 * the end (see docs/guarantees.md). */
tp_status tp_audio_read(const char *path, const tp_audio_span *span, tp_floats *mono, tp_audio_info *info,
                        tp_error *err);

/* Both of those for a file as libsndfile alone takes it, and so as a trainer will: a placeholder size is not mended,
 * a WAV file may lack its last 50 ms, and most joins are not looked for. With `mono` NULL, only headers are read. */
tp_status tp_audio_read_unmended(const char *path, const tp_audio_span *span, tp_floats *mono, tp_audio_info *info,
                                 tp_error *err);

/* What the mono samples no longer show of several channels. Both are 0 for one. */
typedef struct {
    float cancelled_db;      /* what their mean loses, beyond what that of unrelated channels would */
    double full_scale_share; /* of the samples that were mixed */
} tp_audio_mixdown;

/* tp_audio_read for speech to train on. Of channels that would cancel it takes one. Samples past full scale are scaled
 * to fit, but for a click and for a lossy coder's overshoot. So that all its spans are treated alike, a recording is
 * read through once if it holds floats, or if a span of it needs either. */
tp_status tp_audio_read_clip(const char *path, const tp_audio_span *span, tp_floats *mono, tp_audio_info *info,
                             tp_audio_mixdown *mixdown, tp_error *err);

/* Replaces `file` with a mono 16-bit WAV file. */
tp_status tp_wav_encode(const int16_t *pcm, int64_t n, int rate_hz, tp_buf *file, tp_error *err);
/* The same without the samples, which follow it as they lie in memory. */
tp_status tp_wav_header(int64_t n, int rate_hz, tp_buf *file, tp_error *err);

/* Whether tp_audio_encode knows the format, which is named by its extension without the dot, in either case. */
#define TP_AUDIO_FORMATS "wav, flac, aiff, au, caf, w64, rf64, ogg or mp3"
bool tp_audio_format_is_known(const char *format);
bool tp_audio_format_is_lossy(const char *format);

/* Replaces `file` with mono audio as Python's soundfile writes it by default: clipped, and 16-bit unless it is lossy.
 * A format that cannot hold this rate is TP_ERR_DATA, "audio_format". */
tp_status tp_audio_encode(const char *format, const float *samples, int64_t n, int rate_hz, tp_buf *file,
                          tp_error *err);

#endif
