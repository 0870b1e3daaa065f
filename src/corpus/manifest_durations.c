#include "corpus/manifest_durations.h"

#include "corpus/entry_labels.h"

#include <math.h>

#define ARITHMETIC_NOISE_SAMPLES 1e-6

static tp_status copy_frames(const cJSON *durations, int64_t n_missing, tp_durations *timing, tp_error *err) {
    timing->intervals.count = timing->frames.count = timing->n_cut_tokens = 0;
    timing->tail_s = 0;
    timing->n_frames_added = n_missing;
    for (const cJSON *length = durations->child; length; length = length->next) {
        TP_TRY(tp_ints_push(&timing->intervals, (int64_t)timing->frames.count, err));
        TP_TRY(tp_ints_push(&timing->frames, (int64_t)length->valuedouble + (length->next ? 0 : n_missing), err));
    }
    return TP_OK;
}

static tp_status lay_out(const cJSON *durations, double unit_s, tp_alignment *alignment, tp_error *err) {
    double before = 0;
    tp_alignment_clear(alignment);
    for (const cJSON *length = durations->child; length; length = length->next) {
        TP_TRY(tp_alignment_add(alignment, before * unit_s, (before + length->valuedouble) * unit_s, "token", err));
        before += length->valuedouble;
    }
    return TP_OK;
}

/* For frames of the audio before trimming, which are moved as any boundaries are. */
static tp_status time_untrimmed(const tp_known_clip *clip, tp_alignment *alignment, tp_durations *timing,
                                tp_error *err) {
    const tp_grid *grid = &clip->corpus->grid;
    TP_TRY(lay_out(clip->entry->durations, tp_grid_frames_to_seconds(grid, 1), alignment, err));
    tp_clip_window window = tp_known_clip_window(clip, 0);
    window.keep_all = true;
    /* They end within a hop of the audio, which at a long hop is more than an alignment may. */
    alignment->end_s = alignment->intervals[alignment->count - 1].end_s = window.audio_end_s;
    return tp_durations_from_alignment(grid, clip->entry->audio_filepath, alignment, &window, timing, err);
}

static tp_status time_frames(const tp_known_clip *clip, double sum, tp_alignment *alignment, tp_durations *timing,
                             tp_error *err) {
    const tp_grid *grid = &clip->corpus->grid;
    double n_kept = (double)tp_grid_frames(grid, clip->facts->n_samples);
    if (sum == n_kept) return copy_frames(clip->entry->durations, 0, timing, err);
    /* Resamplers round a length either way. */
    double n_samples = clip->facts->span_s * grid->rate_hz;
    double least = (double)tp_grid_frames(grid, (int64_t)(n_samples + ARITHMETIC_NOISE_SAMPLES)),
           most = (double)tp_grid_frames(grid, (int64_t)ceil(n_samples - ARITHMETIC_NOISE_SAMPLES));
    if (sum == n_kept - 1) return copy_frames(clip->entry->durations, 1, timing, err);
    if (sum < least - 1 || sum > most)
        return tp_fail(err, TP_ERR_DATA, "duration_sum",
                       "%s: its durations add up to %.0f frames but the audio has %.0f; count them for this audio at "
                       "sample_rate=%d and hop_length=%d, or give them in seconds",
                       clip->entry->audio_filepath, sum, most, grid->rate_hz, grid->hop_samples);
    TP_TRY(time_untrimmed(clip, alignment, timing, err));
    timing->n_frames_added = (int64_t)(most - sum);
    return TP_OK;
}

static tp_status time_seconds(const tp_known_clip *clip, tp_alignment *alignment, tp_label_fit_work *fit,
                              tp_durations *timing, tp_error *err) {
    const tp_grid *grid = &clip->corpus->grid;
    const char *audio = clip->entry->audio_filepath;
    tp_clip_window window = tp_known_clip_window(clip, 0);
    window.keep_all = !tp_may_gain_pause(clip->entry);
    TP_TRY(lay_out(clip->entry->durations, 1, alignment, err));
    TP_TRY(tp_durations_from_alignment(grid, audio, alignment, &window, timing, err));
    /* Seconds that were made of frames differ from the audio's by under one. */
    double missing_s = window.audio_end_s - alignment->end_s, frame_s = tp_grid_frames_to_seconds(grid, 1);
    if (fabs(missing_s) > frame_s + 1.0 / grid->rate_hz && missing_s <= TP_END_TOLERANCE_S)
        timing->n_frames_added = llround(missing_s / frame_s);
    return tp_labels_check_cover(clip, audio, alignment, &window, fit, err);
}

tp_status tp_manifest_durations_time(const tp_known_clip *clip, tp_alignment *scratch, tp_label_fit_work *fit,
                                     tp_durations *timing, tp_error *err) {
    const cJSON *durations = clip->entry->durations;
    double sum = 0, frame_s = tp_grid_frames_to_seconds(&clip->corpus->grid, 1);
    for (const cJSON *length = durations->child; length; length = length->next) sum += length->valuedouble;
    /* The two units differ by a factor of about 86, so the sum tells which is meant. */
    bool is_frames = tp_are_whole(durations) && sum > clip->facts->span_s / sqrt(frame_s);
    return is_frames ? time_frames(clip, sum, scratch, timing, err) : time_seconds(clip, scratch, fit, timing, err);
}
