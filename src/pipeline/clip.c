#include "pipeline/clip.h"

#include "core/hash.h"
#include "dsp/pcm.h"
#include "layouts/nemo.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Raise this when the same input and settings come to give other samples, so that reruns remake them. */
enum { ALGORITHM_VERSION = 4 };

#define PCM_STEP 0x1p-15F    /* of 16-bit samples */
#define PCM_STEP_DB (-90.0F) /* and its level; dither is below this */
#define LEAST_SNR_DB 10
#define LEAST_JUDGED_S 0.1 /* a shorter clip may be too brief for its sound to count as speech */

static tp_audio_span span_of(const tp_entry *entry) {
    return (tp_audio_span){entry->offset_s, entry->has_duration ? entry->duration_s : -1};
}

uint64_t tp_clip_key(const tp_settings *settings, const tp_entry *entry, uint64_t source_key, int source_rate_hz) {
    const tp_trim_spec *trim = &settings->trim_spec;
    double inputs[] = {
        ALGORITHM_VERSION,
        entry->has_offset ? entry->offset_s : -1,
        entry->has_offset ? span_of(entry).duration_s : -1,
        settings->rate_hz,
        source_rate_hz != settings->rate_hz ? settings->resampler : -1,
        settings->trim ? trim->top_db : -1,
        settings->trim ? trim->frame_samples : -1,
        settings->trim ? trim->hop_samples : -1,
        settings->trim ? trim->reference : -1,
        settings->link_audio,
        settings->peak_level,
    };
    return tp_hash_bytes(source_key, inputs, sizeof inputs);
}

static tp_status resample(const tp_settings *settings, const char *path, int source_rate_hz, tp_clip_work *work,
                          tp_error *err) {
    if (!work->resampler) TP_TRY(tp_resampler_create((tp_resampler_kind)settings->resampler, &work->resampler, err));
    tp_status status = tp_resample(work->resampler, work->decoded.data, (int64_t)work->decoded.count, source_rate_hz,
                                   settings->rate_hz, &work->resampled, err);
    if (status != TP_OK) tp_error_prefix(err, "%s", path);
    return status;
}

static bool can_link(const tp_settings *settings, const tp_audio_info *info, int64_t n_kept) {
    return settings->link_audio && settings->peak_level == 0 && info->is_plain_pcm && info->extension &&
           info->n_channels == 1 && info->rate_hz == settings->rate_hz && n_kept == info->n_samples;
}

static tp_status measure(const tp_settings *settings, tp_audio_mixdown mixdown, tp_clip_work *work,
                         tp_clip_facts *facts, tp_error *err) {
    tp_recording recording = {work->decoded.data, (int64_t)work->decoded.count, facts->source_rate_hz,
                              .kept_from_s = (double)facts->n_trimmed_before / settings->rate_hz,
                              .kept_to_s = (double)(facts->n_trimmed_before + facts->n_samples) / settings->rate_hz};
    TP_TRY(tp_sound_measure(&work->sound, &recording, &facts->sound, err));
    facts->sound.cancelled_db = mixdown.cancelled_db;
    facts->sound.clipped_share = fmaxf(facts->sound.clipped_share, (float)mixdown.full_scale_share);
    return TP_OK;
}

tp_status tp_clip_decode(const tp_entry *entry, const char *path, tp_floats *samples, tp_audio_info *info,
                         tp_audio_mixdown *mixdown, tp_error *err) {
    tp_audio_span span = span_of(entry);
    return tp_audio_read_clip(path, entry->has_offset ? &span : NULL, samples, info, mixdown, err);
}

tp_status tp_clip_load(const tp_settings *settings, const tp_entry *entry, const char *path, uint64_t source_key,
                       tp_clip_work *work, tp_clip_facts *facts, tp_error *err) {
    tp_audio_info info;
    tp_audio_mixdown mixdown;
    TP_TRY(tp_clip_decode(entry, path, &work->decoded, &info, &mixdown, err));
    tp_floats *audio = &work->decoded;
    if (info.rate_hz != settings->rate_hz && audio->count > 0) {
        TP_TRY(resample(settings, path, info.rate_hz, work, err));
        audio = &work->resampled;
    }
    int64_t start = 0, end = (int64_t)audio->count;
    if (settings->trim && end > 0)
        TP_TRY(tp_trim(&settings->trim_spec, audio->data, end, &work->trim_scratch, &start, &end, err));

    *facts = (tp_clip_facts){.audio_key = tp_clip_key(settings, entry, source_key, info.rate_hz),
                             .n_samples = end - start,
                             .n_trimmed_before = start,
                             .source_rate_hz = info.rate_hz,
                             .span_s = (double)work->decoded.count / info.rate_hz,
                             .source_s = (double)info.n_samples / info.rate_hz,
                             .pitch = facts->pitch,
                             .melody = facts->melody,
                             .energy_sum = facts->energy_sum,
                             .energy_sum_squares = facts->energy_sum_squares};
    if (facts->n_samples == 0) return TP_OK;
    TP_TRY(measure(settings, mixdown, work, facts, err));
    work->samples = audio->data + start;
    if (can_link(settings, &info, facts->n_samples)) {
        facts->linked_file = 1 + (strcmp(info.extension, ".flac") == 0 ? TP_FILE_FLAC : TP_FILE_WAV);
        return TP_OK;
    }
    if (!tp_grow(&work->pcm, &work->pcm_capacity, (size_t)facts->n_samples, sizeof *work->pcm))
        return tp_fail_memory(err);
    /* The largest positive 16-bit sample is just under full scale. */
    float peak = fminf((float)settings->peak_level, (float)INT16_MAX / -INT16_MIN);
    if (peak > 0) tp_scale_peak(audio->data + start, facts->n_samples, peak);
    facts->n_clipped = tp_quantise_pcm16(audio->data + start, facts->n_samples, work->pcm);
    return TP_OK;
}

static tp_status fail_silent(const tp_entry *entry, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "audio_silent",
                   "%s: %s is silent, so it cannot hold the transcript; %s, or remove the entry", entry->audio_filepath,
                   entry->has_offset ? "the part that the entry cuts out" : "the recording",
                   entry->has_offset ? "correct its offset" : "replace the file");
}

tp_status tp_clip_refuse_silence(const tp_settings *settings, const tp_entry *entry, const tp_clip_facts *facts,
                                 tp_error *err) {
    const tp_sound *sound = &facts->sound;
    bool is_raised = settings->peak_level > 0 && sound->level_db - sound->noise_db >= LEAST_SNR_DB;
    bool is_faint = sound->level_db < PCM_STEP_DB && !is_raised;
    return is_faint || (sound->speech_s == 0 && facts->span_s >= LEAST_JUDGED_S) ? fail_silent(entry, err) : TP_OK;
}

tp_status tp_samples_refuse_silence(const tp_settings *settings, const tp_entry *entry, const tp_floats *samples,
                                    tp_error *err) {
    float low = INFINITY, high = -INFINITY, silent_range = settings->peak_level > 0 ? 0 : 2 * PCM_STEP;
    for (size_t i = 0; i < samples->count && high - low <= silent_range; i++) {
        low = fminf(low, samples->data[i]);
        high = fmaxf(high, samples->data[i]);
    }
    return samples->count > 0 && high - low <= silent_range ? fail_silent(entry, err) : TP_OK;
}

void tp_clip_work_free(tp_clip_work *work) {
    tp_resampler_destroy(work->resampler);
    tp_floats_free(&work->decoded);
    tp_floats_free(&work->resampled);
    tp_floats_free(&work->trim_scratch);
    tp_sound_work_free(&work->sound);
    free(work->pcm);
}
