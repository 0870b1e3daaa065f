/* From a recording to the samples that the trainer will read: the chain in a build's order, which is to cut, mix
 * down, resample, trim, scale and quantise. */
#ifndef TP_AUDIO_CLIP_H
#define TP_AUDIO_CLIP_H

#include "audio/chain.h"
#include "dsp/loudness.h"
#include "dsp/pitch_sums.h"
#include "dsp/sound.h"

typedef struct {
    int rate_hz;
    tp_resampler_kind resampler;
    tp_trimming trimming;
    tp_trim_spec trim;
    double peak_level;                     /* of full scale; 0 leaves the level */
    double loudness_lufs;                  /* likewise */
    bool links_pcm16_wav, links_other_pcm; /* such a WAV or FLAC file may be linked if it needs no change */
} tp_clip_spec;

/* What an entry takes of a recording. */
typedef struct {
    const char *name; /* as the entry writes it, for messages */
    bool is_cut;
    tp_audio_span span; /* if it is cut */
} tp_part;

typedef enum { TP_LINK_NONE, TP_LINK_WAV, TP_LINK_FLAC } tp_link;

/* What is known about an utterance's audio without decoding it again. store/facts.c names each for the ledger. */
typedef struct {
    uint64_t audio_key; /* from tp_clip_key */
    int64_t n_samples;  /* kept, at the output rate */
    int64_t n_trimmed_before;
    int64_t n_cut_before, n_cut_after; /* of those kept: pauses that the layout leaves out */
    int64_t n_clipped;
    int32_t source_rate_hz;
    int32_t link;                          /* a tp_link */
    double span_s, source_s;               /* before trimming: the entry's part of the recording, and all of it */
    tp_pitch_sums pitch;                   /* belongs to the pitch file */
    double energy_sum, energy_sum_squares; /* over the same frames, if energy was computed together with pitch */
    tp_melody melody;                      /* belongs to the pitch file */
    uint64_t mel_key; /* of the log-mel whose values the next two add up, stored or not; 0 if there is none */
    double mel_sum, mel_sum_squares;
    tp_sound sound;
    tp_loudness_change loudness;
} tp_clip_facts;

static inline int64_t tp_facts_output_samples(const tp_clip_facts *facts) {
    return facts->n_samples - facts->n_cut_before - facts->n_cut_after;
}

/* A worker's buffers. Starts as {0}. */
typedef struct {
    tp_chain chain; /* holds the facts' n_samples after tp_clip_load */
    int16_t *pcm;   /* the same samples, unless the source is to be linked */
    size_t pcm_capacity;
    tp_sound_work sound;
    tp_floats octaves;
} tp_clip_work;

/* Stands for this part of a recording whose bytes have that hash. */
uint64_t tp_part_key(tp_part part, uint64_t source_hash);

/* A hash of all that the samples depend on. */
uint64_t tp_clip_key(const tp_clip_spec *spec, uint64_t part_key, int source_rate_hz);

/* The part at the recording's rate. The build and the aligner both start from this. */
tp_status tp_part_decode(tp_part part, const char *path, tp_chain *chain, tp_error *err);

/* Fills the work's samples, and all the facts but the key, the sums and the melody. */
tp_status tp_clip_load(const tp_clip_spec *spec, tp_part part, const char *path, tp_clip_work *work,
                       tp_clip_facts *facts, tp_error *err);

/* Its second half, after tp_part_decode. It may change the decoded samples. */
tp_status tp_clip_finish(const tp_clip_spec *spec, tp_clip_work *work, tp_clip_facts *facts, tp_error *err);
/* In its place, for a clip that it made earlier and whose samples are now in work->pcm. */
tp_status tp_clip_restore(const tp_clip_spec *spec, const tp_clip_facts *kept, tp_clip_work *work, tp_clip_facts *facts,
                          tp_error *err);

/* Fails with TP_ERR_DATA "audio_silent" if the clip is digital silence, but for an offset, dither or clicks. */
tp_status tp_clip_refuse_silence(const tp_clip_spec *spec, tp_part part, const tp_clip_facts *facts, tp_error *err);
/* The same for samples that have not been measured. It lets clicks pass. */
tp_status tp_samples_refuse_silence(const tp_clip_spec *spec, tp_part part, const tp_floats *samples, tp_error *err);

void tp_clip_work_free(tp_clip_work *work);

#endif
