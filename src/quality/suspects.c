#include "quality/suspects.h"

#include "quality/duplicates.h"
#include "quality/odd_words.h"

#include <math.h>
#include <stdlib.h>

enum { N_GROUNDS = TP_N_MEASURES + 1, DUPLICATE_SEVERITY = 2 };

#define LEAST_REASON 0.7F    /* a lesser severity is not worth telling, unless it is the greatest */
#define NARROW_SHARE 0.8     /* of highfreq */
#define CLIPPED_PERCENT 0.1F /* audible */

static const tp_complaint copy = {"duplicate", "it has the same audio and words as %s", NULL, "remove one of them"},
                          mislabelled = {"duplicate", "it has the same audio as %s, with other words", NULL,
                                         "keep the one whose transcript is right"};

/* The measures, and then being a duplicate. */
static tp_deviation ground_of(const tp_suspects *s, const tp_item *item, int ground) {
    const tp_corpus *corpus = s->corpus;
    if (ground == TP_WORD_DOUBT && s->word_limits &&
        tp_measure_of(corpus, item, TP_WORD_DOUBT) <= s->word_limits[item - corpus->items])
        return (tp_deviation){0};
    if (ground < TP_N_MEASURES) return tp_deviation_of(corpus, &s->baselines, item, (tp_measure)ground);
    uint32_t twin = s->twins[item - corpus->items];
    if (!twin) return (tp_deviation){0};
    bool is_copy =
        tp_item_reading(corpus, &corpus->items[twin - 1])->letters_hash == tp_item_reading(corpus, item)->letters_hash;
    return (tp_deviation){DUPLICATE_SEVERITY, .complaint = is_copy ? &copy : &mislabelled};
}

/* The 4-baseline of the severities: close to the greatest, but two of 0.85 reach 1. In hundredths, as it is printed. */
static float score_of(const tp_suspects *s, const tp_item *item) {
    double sum = 0;
    for (int ground = 0; ground < N_GROUNDS; ground++) {
        double severity = ground_of(s, item, ground).severity;
        sum += severity * severity * severity * severity;
    }
    return (float)round(100 * sqrt(sqrt(sum)));
}

static int compare_scores(const void *a, const void *b, void *shared) {
    const float *scores = shared;
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    if (scores[i] != scores[j]) return scores[i] > scores[j] ? -1 : 1;
    return (i > j) - (i < j);
}

static void rank(const tp_corpus *corpus, tp_suspects *s) {
    for (uint32_t i = 0; i < corpus->n_items; i++) {
        if (!tp_item_is_kept(&corpus->items[i])) continue;
        float hundredths = score_of(s, &corpus->items[i]);
        s->scores[i] = hundredths / 100;
        s->ranked[s->n_ranked++] = i;
        s->count += hundredths / 100.0 >= corpus->settings->suspect_score;
    }
    qsort_r(s->ranked, s->n_ranked, sizeof *s->ranked, compare_scores, s->scores);
    for (uint32_t place = 0; place < s->n_ranked; place++) s->ranks[s->ranked[place]] = place + 1;
}

static tp_status put_reason(const tp_suspects *s, const tp_item *item, tp_measure ground, const tp_deviation *d,
                            tp_entry *twin, tp_buf *words, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    tp_buf_clear(words);
    if (d->complaint == &copy || d->complaint == &mislabelled) {
        TP_TRY(tp_item_parse(corpus, &corpus->items[s->twins[item - corpus->items] - 1], twin, err));
        tp_buf_printf(words, d->complaint->words, twin->audio_filepath);
    } else if (ground == TP_WORD_DOUBT) {
        tp_doubtful_word word = s->aligned(s->aligner, item).worst_word;
        tp_buf_printf(words, d->complaint->words, word.label, (double)word.start_s);
    } else if (ground == TP_LOUD_PAUSE_S) {
        tp_loud_pause pause = s->aligned(s->aligner, item).loudest_pause;
        tp_buf_printf(words, d->complaint->words, (double)pause.start_s, (double)pause.end_s);
    } else {
        tp_buf_printf(words, d->complaint->words, (double)d->value);
    }
    if (d->complaint->usual) {
        tp_buf_puts(words, " (usually ");
        tp_buf_printf(words, d->complaint->usual, (double)d->usual);
        tp_buf_putc(words, ')');
    }
    return tp_buf_status(words, err);
}

/* Where both are grave, the first only repeats the second. */
static void drop_echo(tp_deviation *echo, const tp_deviation *plain) {
    if (plain->severity >= 1) echo->severity = 0;
}

tp_status tp_reasons_find(const tp_suspects *s, const tp_item *item, tp_reasons *reasons, tp_error *err) {
    tp_deviation all[N_GROUNDS];
    for (int ground = 0; ground < N_GROUNDS; ground++) all[ground] = ground_of(s, item, ground);
    drop_echo(&all[TP_NEAR_PEAK_PERCENT], &all[TP_CLIPPED_PERCENT]);
    drop_echo(&all[TP_WORST_SECOND_SCORE], &all[TP_ALIGNMENT_SCORE]);
    drop_echo(&all[TP_WORST_SECOND_SCORE], &all[TP_WORD_DOUBT]);
    /* No one word is to blame for a transcript that is wrong throughout. */
    if (tp_measure_of(s->corpus, item, TP_ALIGNMENT_SCORE) < TP_LEAST_SCORE)
        all[TP_WORD_DOUBT].severity = all[TP_LOUD_PAUSE_S].severity = 0;
    for (reasons->count = 0; reasons->count < TP_MAX_REASONS; reasons->count++) {
        tp_deviation *worst = all;
        for (tp_deviation *d = all; d < all + N_GROUNDS; d++)
            if (d->severity > worst->severity) worst = d;
        if (worst->severity <= (reasons->count ? LEAST_REASON : 0)) break;
        reasons->items[reasons->count] = *worst;
        TP_TRY(put_reason(s, item, (tp_measure)(worst - all), worst, &reasons->twin, &reasons->words[reasons->count],
                          err));
        worst->severity = 0;
    }
    return TP_OK;
}

void tp_reasons_free(tp_reasons *reasons) {
    for (int i = 0; i < TP_MAX_REASONS; i++) tp_buf_free(&reasons->words[i]);
    tp_entry_free(&reasons->twin);
}

typedef struct {
    tp_entry entry;
    tp_reasons reasons;
    tp_buf message;
} reporter;

static tp_status report_suspect(const tp_suspects *s, size_t place, reporter *a, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    tp_item *item = &corpus->items[s->ranked[place]];
    bool drops = corpus->settings->drop_suspects;
    TP_TRY(tp_item_parse(corpus, item, &a->entry, err));
    TP_TRY(tp_reasons_find(s, item, &a->reasons, err));
    tp_buf_clear(&a->message);
    tp_buf_printf(&a->message, "%s: rank %zu", a->entry.audio_filepath, place + 1);
    for (size_t i = 0; i < a->reasons.count; i++)
        tp_buf_printf(&a->message, "%s%s", i ? ", and " : ": ", a->reasons.words[i].data);
    TP_TRY(tp_buf_status(&a->message, err));
    if (drops) {
        item->outcome = TP_FILTERED;
        tp_record_spare(tp_item_record(corpus, item)); /* every run judges it again, from its record */
    }
    tp_finding finding = {drops ? TP_ERROR : TP_WARNING, "suspect",
                          tp_item_place(corpus, item, a->entry.audio_filepath), a->message.data,
                          .fix = drops ? "mend the clip, or raise suspect_score to keep it"
                                       : "look and listen with `ttsprep report`, or set drop_suspects=true"};
    return tp_findings_add(corpus->findings, &finding, err);
}

static tp_status report_suspects(const tp_suspects *s, tp_error *err) {
    reporter a = {0};
    tp_status status = TP_OK;
    for (size_t place = 0; place < s->count && status == TP_OK; place++) status = report_suspect(s, place, &a, err);
    tp_entry_free(&a.entry);
    tp_reasons_free(&a.reasons);
    tp_buf_free(&a.message);
    return status;
}

/* A fault that a speaker's clips share makes none of them a suspect, so it gets one warning for all. */
static tp_status warn_of_shared_faults(const tp_suspects *s, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    double high_hz = tp_settings_mel(corpus->settings).high_hz, sum_hz = 0;
    size_t n_narrow = 0, n_clipped = 0, least = TP_MIN_BASELINE_CLIPS + s->n_ranked / 20;
    for (size_t place = s->count; place < s->n_ranked; place++) {
        const tp_item *item = &corpus->items[s->ranked[place]];
        float bandwidth_hz = tp_measure_of(corpus, item, TP_BANDWIDTH_HZ);
        n_narrow += bandwidth_hz < NARROW_SHARE * high_hz;
        sum_hz += bandwidth_hz < NARROW_SHARE * high_hz ? bandwidth_hz : 0;
        n_clipped += tp_measure_of(corpus, item, TP_CLIPPED_PERCENT) > CLIPPED_PERCENT;
    }
    bool is_mel_fixed =
        corpus->rules->starts_from_checkpoint && corpus->rules->starts_from_checkpoint(corpus->settings);
    if (n_narrow >= least)
        TP_TRY(tp_findings_note(corpus->findings, TP_WARNING, "often_narrow_band", (tp_place){0}, err,
                                "%zu of %zu clips have no sound above about %.0f Hz, and the mel reaches %.0f Hz; use "
                                "copies that were not upsampled, or %s",
                                n_narrow, s->n_ranked, 100 * round(sum_hz / (double)n_narrow / 100), high_hz,
                                is_mel_fixed ? "a checkpoint whose mel ends lower"
                                             : "lower highfreq if the vocoder allows"));
    if (n_clipped < least) return TP_OK;
    return tp_findings_note(
        corpus->findings, TP_WARNING, "often_clipped", (tp_place){0}, err,
        "%zu of %zu clips are clipped, as is usual for their speakers; see clipped_percent in " TP_MEASURES_JSONL
        ", and use other copies if there are any",
        n_clipped, s->n_ranked);
}

tp_status tp_suspects_judge(tp_suspects *s, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    s->twins = calloc(corpus->n_items, sizeof *s->twins);
    s->scores = calloc(corpus->n_items, sizeof *s->scores);
    s->ranks = calloc(corpus->n_items, sizeof *s->ranks);
    s->ranked = calloc(corpus->n_items, sizeof *s->ranked);
    if (!s->twins || !s->scores || !s->ranks || !s->ranked) return tp_fail_memory(err);
    TP_TRY(tp_baselines_make(corpus, &s->baselines, err));
    TP_TRY(tp_find_duplicates(corpus, &s->baselines, s->twins, err));
    TP_TRY(tp_word_limits_find(s, err));
    rank(corpus, s);
    TP_TRY(report_suspects(s, err));
    return warn_of_shared_faults(s, err);
}

void tp_suspects_free(tp_suspects *suspects) {
    tp_baselines_free(&suspects->baselines);
    free(suspects->twins);
    free(suspects->scores);
    free(suspects->word_limits);
    free(suspects->ranks);
    free(suspects->ranked);
}
