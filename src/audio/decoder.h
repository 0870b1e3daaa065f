/* The decoders behind audio/audio.h. */
#ifndef TP_AUDIO_DECODER_H
#define TP_AUDIO_DECODER_H

#include "audio/audio.h"
#include "audio/channels.h"
#include "audio/container.h"

/* Room for at least one sample of each of libsndfile's 1,024 channels. */
enum { TP_AUDIO_BLOCK_VALUES = 1 << 14 };

typedef struct tp_audio_decoder tp_audio_decoder;
struct tp_audio_decoder {
    tp_audio_source *source;
    tp_audio_container container;
    void *handle;
    tp_audio_info info;
    bool is_integer; /* so that every sample is finite */
    bool is_lossy;
    const char *damage;    /* why a call failed, if the library says; valid until the decoder is closed */
    bool goes_past_damage; /* a whole frame holds or follows it, so the file was not cut off there */
    /* Where the frames read so far end, all of which passed their checksums. May be NULL. */
    int64_t (*checked_bytes)(tp_audio_decoder *decoder);
    bool (*seek)(tp_audio_decoder *decoder, int64_t sample); /* before any other seek or read */
    /* Up to n samples of each channel, interleaved and at most TP_AUDIO_BLOCK_VALUES in all. Returns how many. */
    int64_t (*read)(tp_audio_decoder *decoder, float *values, int64_t n);
    void (*close)(tp_audio_decoder *decoder);
};

/* These take a decoder that is zero but for its source and container. Close it if `handle` is set, even after a
 * failure.
 */
tp_status tp_sndfile_open(tp_audio_decoder *decoder, tp_error *err);
/* Leaves a file with an unusual or faulty header to tp_sndfile_open. */
tp_status tp_flac_open(tp_audio_decoder *decoder, tp_error *err);
tp_status tp_mpeg_open(tp_audio_decoder *decoder, tp_error *err);

/* Opens the file with the decoder that suits it. `decoder` is zero but for room for its source. Close it whether or not
 * this succeeds; closing gives `status`, unless a read has failed. */
tp_status tp_audio_decoder_open(const char *path, bool mends, tp_audio_decoder *decoder, tp_error *err);
tp_status tp_audio_decoder_close(tp_audio_decoder *decoder, tp_status status, tp_error *err);

typedef struct {
    int channel;           /* the one to keep, or TP_ALL_CHANNELS */
    tp_channel_sums *sums; /* added to if there are several channels; may be NULL */
} tp_audio_mix;

/* tp_audio_read, with a choice of how the channels become one. */
tp_status tp_audio_read_mixed(const char *path, const tp_audio_span *span, tp_audio_mix mix, tp_floats *mono,
                              tp_audio_info *info, tp_error *err);

#endif
