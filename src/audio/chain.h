/* The steps from a recording to samples. A caller takes those that it needs, in its own order. */
#ifndef TP_AUDIO_CHAIN_H
#define TP_AUDIO_CHAIN_H

#include "audio/audio.h"
#include "dsp/resample.h"
#include "dsp/trim.h"

typedef enum {
    TP_READ_SPEECH,  /* tp_audio_read_clip */
    TP_READ_PLAIN,   /* tp_audio_read */
    TP_READ_UNMENDED /* tp_audio_read_unmended */
} tp_read_mode;

/* One thread's. Starts as {0} and is reused. */
typedef struct {
    float *samples; /* [n_samples] as the last step left them; they may be changed in place */
    int64_t n_samples;
    int rate_hz;
    int64_t n_cut_before; /* since the last decoding or resampling */

    const char *path; /* the caller's, for messages */
    tp_audio_info info;
    tp_audio_mixdown mixdown; /* only from TP_READ_SPEECH */
    tp_floats decoded;        /* at the recording's rate; `samples` lies within it until they are resampled or padded */
    tp_floats resampled, padded, scratch;
    tp_resampler *resampler;
} tp_chain;

/* Decodes the span, or all for NULL, and mixes it down. */
tp_status tp_chain_decode(tp_chain *chain, const char *path, const tp_audio_span *span, tp_read_mode mode,
                          tp_error *err);

/* Starts from 16-bit samples in place of a recording. */
tp_status tp_chain_take_pcm16(tp_chain *chain, const int16_t *pcm, int64_t n, int rate_hz, tp_error *err);

/* At most once for each decoding, and always with one kind. */
tp_status tp_chain_resample(tp_chain *chain, int rate_hz, tp_resampler_kind kind, tp_error *err);

/* Keeps the samples from `start` up to `end`. */
void tp_chain_cut(tp_chain *chain, int64_t start, int64_t end);
tp_status tp_chain_trim(tp_chain *chain, const tp_trim_spec *spec, tp_error *err);
tp_status tp_chain_trim_to_speech(tp_chain *chain, tp_error *err);

/* Adds zeros until there are n_samples. At most once for each decoding. */
tp_status tp_chain_pad(tp_chain *chain, int64_t n_samples, tp_error *err);

void tp_chain_free(tp_chain *chain);

#endif
