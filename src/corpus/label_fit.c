#include "corpus/label_fit.h"

#include "audio/clip.h"

#include <math.h>
#include <stdio.h>

#define LEAST_COVERED_SHARE 0.2
#define MAX_UNLABELLED_S 0.15 /* of loud speech in one stretch: about a syllable */
#define MAX_PAST_END_S 0.06   /* the same, where the labels stop short of the audio and so may be another clip's */
#define LEAST_FITTING_SHARE 0.8

/* Times are on the alignment's clock. */
typedef struct {
    const tp_known_clip *clip;
    const char *path;
    tp_label_fit_work *work;
    double decoded_from_s, speech_from_s, speech_to_s;
    int rate_hz; /* 0 until the clip has been decoded */
} inspection;

static tp_status decode(inspection *in, tp_error *err) {
    const tp_known_clip *clip = in->clip;
    TP_TRY(tp_item_locate(clip->corpus, clip->item, clip->entry->audio_filepath, &in->work->path, err));
    TP_TRY(tp_part_decode(tp_entry_part(clip->entry), in->work->path.data, &in->work->chain, err));
    in->rate_hz = in->work->chain.rate_hz;
    return TP_OK;
}

/* The facts count a breath or a knock as speech, so the samples have the last word. */
static tp_status find_speech(inspection *in, double start_s, double end_s, double max_loud_s, bool *has_speech,
                             tp_error *err) {
    const tp_sound *sound = &in->clip->facts->sound;
    bool is_inside = start_s > in->speech_from_s && end_s < in->speech_to_s;
    start_s = fmax(start_s, in->speech_from_s);
    end_s = fmin(end_s, in->speech_to_s);
    *has_speech = false;
    if (end_s - start_s - (is_inside ? sound->pause_s : 0) <= max_loud_s) return TP_OK;
    if (in->rate_hz == 0) TP_TRY(decode(in, err));
    tp_recording stretch = {in->work->chain.samples, in->work->chain.n_samples, in->rate_hz,
                            start_s - in->decoded_from_s, end_s - in->decoded_from_s};
    *has_speech = tp_sound_loud_s(&stretch, sound) > max_loud_s;
    return TP_OK;
}

static tp_status check_stretch(inspection *in, double start_s, double end_s, tp_error *err) {
    bool has_speech;
    TP_TRY(find_speech(in, start_s, end_s, MAX_UNLABELLED_S, &has_speech, err));
    if (!has_speech) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "unlabelled_speech",
                   "%s: the speech from %.2f s to %.2f s has no label, and would become a pause; add any words that "
                   "the transcript lacks there and align the whole clip again, or label that stretch \"" TP_PAUSE_LABEL
                   "\" if it is only noise",
                   in->path, fmax(start_s, in->speech_from_s), fmin(end_s, in->speech_to_s));
}

static tp_status check_extent(const inspection *in, const tp_alignment *alignment, tp_error *err) {
    double first_s = INFINITY, last_s = 0, speech_s = in->clip->facts->sound.speech_s;
    for (size_t i = 0; i < alignment->count; i++) {
        if (!*tp_alignment_label(alignment, i)) continue;
        first_s = fmin(first_s, alignment->intervals[i].start_s);
        last_s = alignment->intervals[i].end_s;
    }
    if (last_s - first_s >= LEAST_COVERED_SHARE * speech_s) return TP_OK;
    return tp_fail(
        err, TP_ERR_DATA, "alignment_too_short",
        "%s: the labels cover only %.3f s, and the clip has %.2f s of speech; the unit of their times may be "
        "wrong, so write them in seconds, or else align the clip again",
        in->path, last_s - first_s, speech_s);
}

tp_status tp_labels_check_cover(const tp_known_clip *clip, const char *path, const tp_alignment *alignment,
                                const tp_clip_window *window, tp_label_fit_work *work, tp_error *err) {
    const tp_clip_facts *facts = clip->facts;
    double kept_to_s = window->start_s + tp_grid_samples_to_seconds(&clip->corpus->grid, window->n_samples);
    inspection in = {clip,
                     path,
                     work,
                     .decoded_from_s = window->audio_end_s - facts->span_s,
                     .speech_from_s = window->start_s + facts->sound.leading_s,
                     .speech_to_s = kept_to_s - facts->sound.trailing_s};
    TP_TRY(check_extent(&in, alignment, err));
    double labelled_to_s = 0, spoken_to_s = 0;
    for (size_t i = 0; i < alignment->count; i++) {
        const char *label = tp_alignment_label(alignment, i);
        if (!*label) continue;
        TP_TRY(check_stretch(&in, labelled_to_s, alignment->intervals[i].start_s, err));
        labelled_to_s = alignment->intervals[i].end_s;
        if (!tp_label_is_pause(label)) spoken_to_s = labelled_to_s;
    }
    TP_TRY(check_stretch(&in, labelled_to_s, INFINITY, err));
    if (alignment->end_s >= window->audio_end_s - TP_END_TOLERANCE_S) return TP_OK;
    bool has_speech;
    TP_TRY(find_speech(&in, spoken_to_s, INFINITY, MAX_PAST_END_S, &has_speech, err));
    if (!has_speech) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "unlabelled_speech",
                   "%s: it ends %.2f s before the audio, and speech goes on past its last phone, so its times are "
                   "probably shifted or for another sample rate; align this very recording again or, if that is only "
                   "noise, make its last pause end with the audio",
                   path, window->audio_end_s - alignment->end_s);
}

typedef struct {
    double per_s;
    const char *name; /* NULL for samples */
} time_unit;

/* Labels end with the speech, with the audio, or between the two. */
static bool ends_with_clip(const tp_known_clip *clip, double end_s) {
    const tp_clip_facts *facts = clip->facts;
    double kept_to_s = tp_grid_samples_to_seconds(&clip->corpus->grid, facts->n_trimmed_before + facts->n_samples);
    bool fits_part = end_s >= LEAST_FITTING_SHARE * (kept_to_s - facts->sound.trailing_s) &&
                     end_s <= facts->span_s + TP_END_TOLERANCE_S;
    return fits_part ||
           (end_s >= LEAST_FITTING_SHARE * facts->source_s && end_s <= facts->source_s + TP_END_TOLERANCE_S);
}

/* The likeliest unit in which the times fit, or one with per_s 0. */
static time_unit fitting_unit(const tp_known_clip *clip, double written_end) {
    const tp_grid *grid = &clip->corpus->grid;
    const time_unit units[] = {{1, "seconds"},
                               {1e7, "units of 100 ns"},
                               {clip->facts->source_rate_hz},
                               {1e3, "milliseconds"},
                               {1e6, "microseconds"},
                               {1 / tp_grid_frames_to_seconds(grid, 1), "frames of hop_length samples"},
                               {100, "frames of 10 ms"},
                               {200, "frames of 5 ms"},
                               {80, "frames of 12.5 ms"},
                               {50, "frames of 20 ms"},
                               {grid->rate_hz},
                               {16000},
                               {44100},
                               {48000}};
    for (size_t i = 0; i < TP_COUNT(units); i++)
        if (ends_with_clip(clip, written_end / units[i].per_s)) return units[i];
    return (time_unit){0};
}

void tp_labels_suggest_unit(const tp_known_clip *clip, const tp_alignment *alignment, tp_error *err) {
    if (alignment->written_end <= 0) return;
    time_unit unit = fitting_unit(clip, alignment->written_end);
    if (unit.per_s == 0 || unit.per_s == alignment->written_per_s) return;
    char samples[32];
    snprintf(samples, sizeof samples, "samples at %.0f Hz", unit.per_s);
    tp_split_fix(err->message);
    tp_error_set(
        err, TP_ERR_DATA, err->code,
        "%s; the unit seems wrong, as the times would fit as %s, so write them in seconds with a decimal point",
        err->message, unit.name ? unit.name : samples);
}

void tp_label_fit_work_free(tp_label_fit_work *work) {
    tp_buf_free(&work->path);
    tp_chain_free(&work->chain);
}
