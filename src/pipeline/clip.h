/* From a recording to the samples that the trainer will read: decode, cut, mix down, resample, trim, scale, quantise.
 */
#ifndef TP_PIPELINE_CLIP_H
#define TP_PIPELINE_CLIP_H

#include "config/settings.h"
#include "dsp/sound.h"
#include "formats/audio.h"
#include "formats/ledger.h"
#include "formats/manifest.h"

/* A worker's buffers. Starts as {0}. */
typedef struct {
    tp_resampler *resampler;
    tp_floats decoded, resampled, trim_scratch;
    const float *samples; /* [facts.n_samples] after tp_clip_load, within one of the above */
    int16_t *pcm;         /* the same samples, unless the source is to be linked */
    size_t pcm_capacity;
    tp_sound_work sound;
} tp_clip_work;

/* A hash of all that the samples depend on. `source_key` stands for the file: its path, size and time. */
uint64_t tp_clip_key(const tp_settings *settings, const tp_entry *entry, uint64_t source_key, int source_rate_hz);

/* The entry's part of its recording, at the recording's rate. The build and the aligner both start from this. */
tp_status tp_clip_decode(const tp_entry *entry, const char *path, tp_floats *samples, tp_audio_info *info,
                         tp_audio_mixdown *mixdown, tp_error *err);

/* Fills the work's samples, and all the facts but the sums and the melody. */
tp_status tp_clip_load(const tp_settings *settings, const tp_entry *entry, const char *path, uint64_t source_key,
                       tp_clip_work *work, tp_clip_facts *facts, tp_error *err);

/* Fails with TP_ERR_DATA "audio_silent" if the clip is digital silence, but for an offset, dither or clicks. */
tp_status tp_clip_refuse_silence(const tp_settings *settings, const tp_entry *entry, const tp_clip_facts *facts,
                                 tp_error *err);
/* The same for samples that have not been measured. It lets clicks pass. */
tp_status tp_samples_refuse_silence(const tp_settings *settings, const tp_entry *entry, const tp_floats *samples,
                                    tp_error *err);

void tp_clip_work_free(tp_clip_work *work);

#endif
