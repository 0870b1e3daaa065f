#include "audio/clip.h"

#include "base/hash.h"
#include "dsp/pcm.h"
#include "dsp/speech_ends.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Raise this when the same input and settings come to give other samples, so that reruns remake them. */
enum { ALGORITHM_VERSION = 4 };

#define PCM_STEP 0x1p-15F    /* of 16-bit samples */
#define PCM_STEP_DB (-90.0F) /* and its level; dither is below this */
#define LEAST_SNR_DB 10
#define MOST_NOISE_RANGE_DB 15 /* between the level of a rumble and its quietest moments */
#define LEAST_JUDGED_S 0.1     /* a shorter clip may be too brief for its sound to count as speech */

uint64_t tp_part_key(tp_part part, uint64_t source_hash) {
    tp_audio_span span = part.is_cut ? part.span : (tp_audio_span){-1, -1};
    return tp_hash_bytes(source_hash, &span, sizeof span);
}

uint64_t tp_clip_key(const tp_clip_spec *spec, uint64_t part_key, int source_rate_hz) {
    tp_trim_spec trim = spec->trimming == TP_TRIMMING_FIXED ? spec->trim : (tp_trim_spec){0};
    double inputs[] = {
        ALGORITHM_VERSION, spec->rate_hz,         source_rate_hz != spec->rate_hz ? (int)spec->resampler : -1,
        trim.top_db,       trim.frame_samples,    trim.hop_samples,
        trim.reference,    spec->links_pcm16_wav, spec->links_other_pcm,
        spec->peak_level,  spec->trimming,        spec->loudness_lufs};
    return tp_hash_bytes(part_key, inputs, sizeof inputs);
}

static bool sets_level(const tp_clip_spec *spec) {
    return spec->peak_level > 0 || spec->loudness_lufs != 0;
}

static tp_link link_for(const tp_clip_spec *spec, const tp_audio_info *info, int64_t n_kept) {
    if (sets_level(spec) || !info->is_plain_pcm || !info->extension || info->n_channels > 1 ||
        info->rate_hz != spec->rate_hz || n_kept != info->n_samples)
        return TP_LINK_NONE;
    bool is_flac = strcmp(info->extension, ".flac") == 0;
    if (!(info->is_pcm16 && !is_flac ? spec->links_pcm16_wav : spec->links_other_pcm)) return TP_LINK_NONE;
    return is_flac ? TP_LINK_FLAC : TP_LINK_WAV;
}

/* By its level alone, a clip that is all noise is like one that is all speech. */
static tp_status discount_noise(const tp_recording *r, tp_floats *scratch, tp_sound *sound, tp_error *err) {
    bool is_noise = false;
    if (sound->level_db - sound->noise_db < MOST_NOISE_RANGE_DB)
        TP_TRY(tp_find_steady_noise(r->samples, r->n_samples, r->rate_hz, scratch, &is_noise, err));
    if (is_noise) sound->speech_s = sound->pause_s = sound->leading_s = sound->trailing_s = 0;
    return TP_OK;
}

static tp_status measure(const tp_clip_spec *spec, tp_clip_work *work, tp_clip_facts *facts, tp_error *err) {
    const tp_chain *chain = &work->chain;
    tp_recording recording = {chain->decoded.data, (int64_t)chain->decoded.count, facts->source_rate_hz,
                              .kept_from_s = (double)facts->n_trimmed_before / spec->rate_hz,
                              .kept_to_s = (double)(facts->n_trimmed_before + facts->n_samples) / spec->rate_hz};
    TP_TRY(tp_sound_measure(&work->sound, &recording, &facts->sound, err));
    facts->sound.cancelled_db = chain->mixdown.cancelled_db;
    facts->sound.clipped_share = fmaxf(facts->sound.clipped_share, (float)chain->mixdown.full_scale_share);
    return discount_noise(&recording, &work->octaves, &facts->sound, err);
}

static tp_status quantise(const tp_clip_spec *spec, tp_clip_work *work, tp_clip_facts *facts, tp_error *err) {
    if (!tp_grow(&work->pcm, &work->pcm_capacity, (size_t)facts->n_samples, sizeof *work->pcm))
        return tp_fail_memory(err);
    /* The largest positive 16-bit sample is just under full scale. */
    float peak = fminf((float)spec->peak_level, (float)INT16_MAX / -INT16_MIN);
    if (peak > 0) tp_scale_peak(work->chain.samples, facts->n_samples, peak);
    if (spec->loudness_lufs != 0)
        TP_TRY(tp_set_loudness(work->chain.samples, facts->n_samples, spec->rate_hz, spec->loudness_lufs,
                               &facts->loudness, err));
    facts->n_clipped = tp_quantise_pcm16(work->chain.samples, facts->n_samples, work->pcm);
    return TP_OK;
}

tp_status tp_part_decode(tp_part part, const char *path, tp_chain *chain, tp_error *err) {
    return tp_chain_decode(chain, path, part.is_cut ? &part.span : NULL, TP_READ_SPEECH, err);
}

/* What belongs to the pitch file stays. */
static void replace_facts(tp_clip_facts *facts, tp_clip_facts fresh) {
    fresh.pitch = facts->pitch;
    fresh.melody = facts->melody;
    fresh.energy_sum = facts->energy_sum;
    fresh.energy_sum_squares = facts->energy_sum_squares;
    *facts = fresh;
}

tp_status tp_clip_finish(const tp_clip_spec *spec, tp_clip_work *work, tp_clip_facts *facts, tp_error *err) {
    tp_chain *chain = &work->chain;
    TP_TRY(tp_chain_resample(chain, spec->rate_hz, spec->resampler, err));
    if (spec->trimming == TP_TRIMMING_FIXED) TP_TRY(tp_chain_trim(chain, &spec->trim, err));
    if (spec->trimming == TP_TRIMMING_AUTO) TP_TRY(tp_chain_trim_to_speech(chain, err));
    replace_facts(facts, (tp_clip_facts){.n_samples = chain->n_samples,
                                         .n_trimmed_before = chain->n_cut_before,
                                         .source_rate_hz = chain->info.rate_hz,
                                         .span_s = (double)chain->decoded.count / chain->info.rate_hz,
                                         .source_s = (double)chain->info.n_samples / chain->info.rate_hz});
    if (facts->n_samples == 0) return TP_OK;
    TP_TRY(measure(spec, work, facts, err));
    facts->link = link_for(spec, &chain->info, facts->n_samples);
    return facts->link ? TP_OK : quantise(spec, work, facts, err);
}

tp_status tp_clip_load(const tp_clip_spec *spec, tp_part part, const char *path, tp_clip_work *work,
                       tp_clip_facts *facts, tp_error *err) {
    TP_TRY(tp_part_decode(part, path, &work->chain, err));
    return tp_clip_finish(spec, work, facts, err);
}

tp_status tp_clip_restore(const tp_clip_spec *spec, const tp_clip_facts *kept, tp_clip_work *work, tp_clip_facts *facts,
                          tp_error *err) {
    replace_facts(facts, *kept);
    return tp_chain_take_pcm16(&work->chain, work->pcm, kept->n_samples, spec->rate_hz, err);
}

static tp_status fail_silent(tp_part part, bool has_noise, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "audio_silent",
                   "%s: %s is silent%s, so it cannot hold the transcript; %s, or remove the entry", part.name,
                   part.is_cut ? "the part that the entry cuts out" : "the recording",
                   has_noise ? " but for noise" : "", part.is_cut ? "correct its offset" : "replace the file");
}

tp_status tp_clip_refuse_silence(const tp_clip_spec *spec, tp_part part, const tp_clip_facts *facts, tp_error *err) {
    const tp_sound *sound = &facts->sound;
    bool is_raised = sets_level(spec) && sound->level_db - sound->noise_db >= LEAST_SNR_DB;
    bool is_faint = sound->level_db < PCM_STEP_DB && !is_raised;
    return is_faint || (sound->speech_s == 0 && facts->span_s >= LEAST_JUDGED_S) ? fail_silent(part, !is_faint, err)
                                                                                 : TP_OK;
}

tp_status tp_samples_refuse_silence(const tp_clip_spec *spec, tp_part part, const tp_floats *samples, tp_error *err) {
    float low = INFINITY, high = -INFINITY, silent_range = sets_level(spec) ? 0 : 2 * PCM_STEP;
    for (size_t i = 0; i < samples->count && high - low <= silent_range; i++) {
        low = fminf(low, samples->data[i]);
        high = fmaxf(high, samples->data[i]);
    }
    return samples->count > 0 && high - low <= silent_range ? fail_silent(part, false, err) : TP_OK;
}

void tp_clip_work_free(tp_clip_work *work) {
    tp_chain_free(&work->chain);
    tp_sound_work_free(&work->sound);
    tp_floats_free(&work->octaves);
    free(work->pcm);
}
