#include "quality/baselines.h"

#include "aligner/align.h"

#include <math.h>
#include <stdlib.h>

enum {
    BY_RATIO = 1,   /* judged on ln(value + offset) */
    IS_STYLE = 2,   /* a value that a tenth of the clips share is a way of recording, and no fault */
    IS_AVERAGE = 4, /* varies more in a short clip */
    IS_VOICE = 8,   /* says nothing when compared with other speakers */
    USUALLY_0 = 16  /* so it can be judged with no baseline */
};

typedef struct {
    float limit;        /* in spreads; 0 if the measure is not judged */
    float least_spread; /* so that in a uniform corpus what nobody could hear makes no suspect */
    unsigned traits;
    float offset;
    tp_complaint low, high;
} rule;

#define TRANSCRIPT_FIX "check that the transcript is of this clip, and all of it"
#define CLIPPING_FIX "use a copy that is not clipped, or leave it out"
#define SILENCE_FIX "cut the silence, or set trim=auto"
#define CUT_FIX "cut the clip again from its recording"

static const rule rules[TP_N_MEASURES] = {
    [TP_LEVEL_DB] = {5, 1.5F, IS_STYLE,
                     .low = {"quiet", "it is quiet, at %.0f dB", "%.0f", "raise its level, or set loudness=-23"},
                     .high = {"loud", "it is loud, at %.0f dB", "%.0f", "lower its level, or set loudness=-23"}},
    [TP_SNR_DB] = {4.5F, 2, IS_AVERAGE,
                   .low = {"noisy", "the speech is only %.0f dB above the noise", "%.0f", "listen for noise or hum"}},
    [TP_DC_OFFSET] = {5, 0.3F, BY_RATIO | USUALLY_0, 0.002F,
                      .high = {"dc_offset", "it has a DC offset of %.3f", "%.3f", "remove it with a high-pass filter"}},
    [TP_CLIPPED_PERCENT] = {4, 0.25F, BY_RATIO | USUALLY_0, 0.01F,
                            .high = {"clipping", "%.2f%% of its samples are clipped", "%.2f%%", CLIPPING_FIX}},
    [TP_NEAR_PEAK_PERCENT] = {6, 0.4F, BY_RATIO | IS_STYLE | IS_AVERAGE, 0.02F,
                              .high = {"squashed", "%.1f%% of its samples are near the peak, as after clipping",
                                       "%.2f%%", CLIPPING_FIX}},
    [TP_LEADING_S] = {6, 0.08F, IS_STYLE,
                      .high = {"leading_silence", "it starts with %.1f s of silence", "%.1f", SILENCE_FIX}},
    [TP_TRAILING_S] = {6, 0.08F, IS_STYLE,
                       .high = {"trailing_silence", "it ends with %.1f s of silence", "%.1f", SILENCE_FIX}},
    [TP_PAUSE_S] = {6, 0.15F, IS_STYLE,
                    .high = {"long_pause", "it has a pause of %.1f s", "%.1f", "split it there, or shorten the pause"}},
    [TP_START_DB] = {5, 7, IS_STYLE,
                     .high = {"cut_start", "it starts in mid-sound, at %+.0f dB against its speech", "%+.0f", CUT_FIX}},
    [TP_END_DB] = {5, 7, IS_STYLE,
                   .high = {"cut_end", "it ends in mid-sound, at %+.0f dB against its speech", "%+.0f", CUT_FIX}},
    [TP_BANDWIDTH_HZ] = {5, 0.03F, BY_RATIO, 1,
                         .low = {"narrow_band", "it has no sound above %.0f Hz", "%.0f",
                                 "use a copy that was not upsampled or filtered"}},
    [TP_PITCH_HZ] = {5, 0.04F, BY_RATIO | IS_STYLE | IS_AVERAGE | IS_VOICE,
                     .low = {"low_pitch", "its pitch is low, at %.0f Hz", "%.0f", "check the speaker and the rate"},
                     .high = {"high_pitch", "its pitch is high, at %.0f Hz", "%.0f", "check the speaker and the rate"}},
    [TP_VOICED_PERCENT] = {5, 6, IS_AVERAGE,
                           .low = {"unvoiced", "only %.0f%% of its speech has a pitch", "%.0f%%",
                                   "listen for whispering, creak or noise"}},
    [TP_OCTAVE_JUMPS] = {6, 0.25F, IS_STYLE | IS_AVERAGE,
                         .high = {"octave_jumps", "its pitch jumps an octave %.1f times a second", "%.1f",
                                  "look at the pitch, and narrow pitch_fmin and pitch_fmax"}},
    [TP_LETTERS_PER_S] = {3.5F, 0.05F, BY_RATIO | IS_AVERAGE,
                          .low = {"slow", "it has too little text, at %.1f letters a second", "%.1f", TRANSCRIPT_FIX},
                          .high = {"fast", "it has too much text, at %.1f letters a second", "%.1f", TRANSCRIPT_FIX}},
    [TP_LONGEST_TOKEN_S] = {5, 0.2F, BY_RATIO,
                            .high = {"long_token", "one token lasts %.2f s", "%.2f", "check its alignment"}},
    [TP_ALIGNMENT_SCORE] = {4.5F, 0.2F, IS_AVERAGE,
                            .low = {"poor_alignment", "the text fits the sound poorly, scoring %.1f", "%.1f",
                                    TRANSCRIPT_FIX}},
    [TP_WORST_SECOND_SCORE] = {5, 0.3F,
                               .low = {"poor_passage", "in one second the text fits the sound poorly, scoring %.1f",
                                       "%.1f", TRANSCRIPT_FIX}},
    [TP_WORD_DOUBT] = {.high = {"doubtful_word", "the word \"%s\" at %.2f s does not fit the sound", NULL,
                                "listen there for a wrong, missing or extra word, and correct the transcript"}},
    [TP_LOUD_PAUSE_S] = {.high = {"speech_in_pause", "the pause from %.2f s to %.2f s is as loud as speech", NULL,
                                  "add the words that are said there to the transcript, or cut out the noise"}},
};

static const tp_complaint no_speech = {"no_speech", "it holds no speech", NULL, "replace the recording"};

enum { NO_SPEECH_SEVERITY = 10, USUAL_LETTERS_PER_S = 16 };
#define SHORT_S 2.0F
#define DOUBT_PER_SEVERITY 10.0F
#define OTHER_SPEAKERS_WIDENING 1.5F /* of the spread, when a speaker is compared with others */

static float to_scale(const rule *r, float value) {
    return r->traits & BY_RATIO ? logf(value + r->offset) : value;
}

/* The value that would be at `index` if they were sorted (Hoare's FIND). It reorders them. */
static float select_value(float *values, int64_t count, int64_t index) {
    for (int64_t low = 0, high = count - 1; low < high;) {
        float pivot = values[index];
        int64_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot) i++;
            while (pivot < values[j]) j--;
            if (i > j) break;
            float held = values[i];
            values[i++] = values[j];
            values[j--] = held;
        }
        if (j < index) low = i;
        if (index < i) high = j;
    }
    return values[index];
}

/* The factors make each quantile of the distances a standard deviation, for normal values. Few values give a rough
 * spread, so it is widened. */
static tp_baseline baseline_of(const rule *r, float *values, int64_t count) {
    if (count < TP_MIN_BASELINE_CLIPS) return (tp_baseline){0};
    float centre = select_value(values, count, count / 2);
    for (int64_t i = 0; i < count; i++) values[i] = fabsf(values[i] - centre);
    float spread = 1.4826F * select_value(values, count, count / 2);
    if (r->traits & IS_STYLE) spread = fmaxf(spread, 0.608F * select_value(values, count, (count - 1) * 9 / 10));
    return (tp_baseline){centre, fmaxf(spread * (1 + 4 / (float)count), r->least_spread)};
}

static void fill_group(const tp_corpus *corpus, const uint32_t *members, size_t n_members, float *values,
                       tp_baseline group[TP_N_MEASURES]) {
    for (tp_measure m = 0; m < TP_N_MEASURES; m++) {
        int64_t count = 0;
        for (size_t i = 0; i < n_members && rules[m].limit > 0; i++) {
            values[count] = to_scale(&rules[m], tp_measure_of(corpus, &corpus->items[members[i]], m));
            count += isfinite(values[count]) != 0;
        }
        group[m] = baseline_of(&rules[m], values, count);
    }
}

static int compare_speakers(const void *a, const void *b, void *shared) {
    const tp_item *items = shared;
    int32_t x = items[*(const uint32_t *)a].speaker, y = items[*(const uint32_t *)b].speaker;
    return (x > y) - (x < y);
}

static void fill_baselines(const tp_corpus *corpus, uint32_t *members, float *values, tp_baselines *baselines) {
    const tp_item *items = corpus->items;
    size_t n_members = 0;
    for (uint32_t i = 0; i < corpus->n_items; i++)
        if (tp_item_is_kept(&items[i])) members[n_members++] = i;
    fill_group(corpus, members, n_members, values, baselines->groups[0]);
    qsort_r(members, n_members, sizeof *members, compare_speakers, corpus->items);
    baselines->has_several_speakers =
        n_members > 0 && items[members[0]].speaker != items[members[n_members - 1]].speaker;
    for (size_t first = 0, end = 0, group = 1; first < n_members && baselines->has_several_speakers; first = end) {
        while (end < n_members && items[members[end]].speaker == items[members[first]].speaker) end++;
        if (end - first < TP_MIN_BASELINE_CLIPS) continue;
        for (size_t i = first; i < end; i++) baselines->group_of[members[i]] = (uint32_t)group;
        fill_group(corpus, members + first, end - first, values, baselines->groups[group++]);
    }
}

tp_status tp_baselines_make(const tp_corpus *corpus, tp_baselines *baselines, tp_error *err) {
    uint32_t *members = calloc(corpus->n_items, sizeof *members);
    float *values = calloc(corpus->n_items, sizeof *values);
    baselines->group_of = calloc(corpus->n_items, sizeof *baselines->group_of);
    baselines->groups = calloc(1 + corpus->n_items / TP_MIN_BASELINE_CLIPS, sizeof *baselines->groups);
    bool has_memory = members && values && baselines->group_of && baselines->groups;
    if (has_memory) fill_baselines(corpus, members, values, baselines);
    free(members);
    free(values);
    return has_memory ? TP_OK : tp_fail_memory(err);
}

void tp_baselines_free(tp_baselines *baselines) {
    free(baselines->groups);
    free(baselines->group_of);
}

static tp_baseline baseline_for(const tp_corpus *corpus, const tp_baselines *baselines, const tp_item *item,
                                tp_measure measure) {
    const rule *r = &rules[measure];
    uint32_t group = baselines->group_of[item - corpus->items];
    tp_baseline baseline = baselines->groups[group][measure];
    if (baselines->has_several_speakers && (group == 0 || baseline.spread == 0)) {
        baseline = baselines->groups[0][measure];
        baseline.spread *= r->traits & IS_VOICE ? 0 : OTHER_SPEAKERS_WIDENING;
    }
    if (r->traits & USUALLY_0 && baseline.spread == 0) return (tp_baseline){to_scale(r, 0), r->least_spread};
    /* Either the audio or the text may be what is wrong, so a clip is short only if both are. */
    float length_s = fmaxf(tp_measure_of(corpus, item, TP_SPEECH_S),
                           (float)tp_item_reading(corpus, item)->n_letters / USUAL_LETTERS_PER_S);
    if (r->traits & IS_AVERAGE && length_s < SHORT_S && length_s > 0) baseline.spread *= sqrtf(SHORT_S / length_s);
    return baseline;
}

static tp_deviation from_baseline(const tp_corpus *corpus, const tp_baselines *baselines, const tp_item *item,
                                  tp_measure measure) {
    const rule *r = &rules[measure];
    float value = tp_measure_of(corpus, item, measure);
    if (tp_measure_of(corpus, item, TP_SPEECH_S) == 0)
        return measure == TP_SPEECH_S ? (tp_deviation){NO_SPEECH_SEVERITY, .complaint = &no_speech} : (tp_deviation){0};
    if (r->limit == 0 || !isfinite(value)) return (tp_deviation){0};
    tp_baseline baseline = baseline_for(corpus, baselines, item, measure);
    float distance = to_scale(r, value) - baseline.centre;
    const tp_complaint *complaint = distance < 0 ? &r->low : &r->high;
    if (baseline.spread == 0 || !complaint->code) return (tp_deviation){0};
    float usual = r->traits & BY_RATIO ? fmaxf(0, expf(baseline.centre) - r->offset) : baseline.centre;
    return (tp_deviation){fabsf(distance) / (baseline.spread * r->limit), value, usual, complaint};
}

/* For a measure whose limit is the aligner's, the same for every speaker. */
static tp_deviation over_limit(const tp_corpus *corpus, const tp_item *item, tp_measure measure, float limit) {
    float value = tp_measure_of(corpus, item, measure);
    if (!(value > limit)) return (tp_deviation){0};
    return (tp_deviation){1 + logf(value / limit), value, .complaint = &rules[measure].high};
}

/* What the aligner doubts is a suspect even if most of the speaker's clips are as bad, as when all their transcripts
 * are a line out. */
tp_deviation tp_deviation_of(const tp_corpus *corpus, const tp_baselines *baselines, const tp_item *item,
                             tp_measure measure) {
    if (measure == TP_WORD_DOUBT) return over_limit(corpus, item, measure, TP_MAX_WORD_DOUBT);
    if (measure == TP_LOUD_PAUSE_S) return over_limit(corpus, item, measure, TP_MAX_LOUD_PAUSE_S);
    /* The speaking rate is only a guess at what the aligner has checked word by word. */
    if (measure == TP_LETTERS_PER_S && tp_measure_of(corpus, item, TP_WORD_DOUBT) <= TP_MAX_WORD_DOUBT)
        return (tp_deviation){0};
    tp_deviation relative = from_baseline(corpus, baselines, item, measure);
    if (!tp_corpus_aligns(corpus) || (measure != TP_ALIGNMENT_SCORE && measure != TP_WORST_SECOND_SCORE))
        return relative;
    float value = tp_measure_of(corpus, item, measure),
          least = measure == TP_ALIGNMENT_SCORE ? TP_LEAST_SCORE : TP_LEAST_SECOND_SCORE;
    if (!(value < least) || relative.severity >= 1) return relative;
    return (tp_deviation){1 + (least - value) / DOUBT_PER_SEVERITY, value, baselines->usual_alignment_score,
                          &rules[measure].low};
}
