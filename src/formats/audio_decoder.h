/* The two decoders behind formats/audio.h. */
#ifndef TP_FORMATS_AUDIO_DECODER_H
#define TP_FORMATS_AUDIO_DECODER_H

#include "formats/audio.h"
#include "formats/audio_container.h"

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
    const char *damage; /* why a call failed, if the library says; valid until the decoder is closed */
    bool (*seek)(tp_audio_decoder *decoder, int64_t sample); /* before any other seek or read */
    /* Up to n samples of each channel, interleaved and at most TP_AUDIO_BLOCK_VALUES in all. Returns how many. */
    int64_t (*read)(tp_audio_decoder *decoder, float *values, int64_t n);
    void (*close)(tp_audio_decoder *decoder);
};

/* Both take a decoder that is zero but for its source and container. Close it if `handle` is set, even after a failure.
 */
tp_status tp_sndfile_open(tp_audio_decoder *decoder, tp_error *err);
tp_status tp_mpeg_open(tp_audio_decoder *decoder, tp_error *err);

#endif
