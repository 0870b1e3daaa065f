#include "aligner/timeline.h"

#include "aligner/segments.h"

#include <stdlib.h>

typedef struct {
    const tp_pronunciation *transcript;
    tp_timeline *timeline;
    size_t word, variant; /* of the last phone */
    double word_start_s;
    size_t n_tokens;     /* that have their interval */
    double sounded_to_s; /* where the last phone ended */
    size_t n_reached;    /* words, up to the furthest so far */
    size_t doubted_word; /* or SIZE_MAX */
} maker;

static tp_status add_departure(tp_timeline *timeline, tp_departure departure, tp_error *err) {
    if (!tp_grow(&timeline->departures, &timeline->departures_capacity, timeline->n_departures + 1, sizeof departure))
        return tp_fail_memory(err);
    timeline->departures[timeline->n_departures++] = departure;
    return TP_OK;
}

/* Notes the words that were passed over to come to this one. */
static tp_status reach_word(maker *m, size_t word, tp_error *err) {
    size_t first = m->n_reached;
    if (word >= first) m->n_reached = word + 1;
    if (word <= first) return TP_OK;
    return add_departure(m->timeline, (tp_departure){TP_UNREAD, m->sounded_to_s, m->sounded_to_s, first, word - first},
                         err);
}

/* Gives intervals to the soundless tokens before `end`, in the time up to until_s. */
static tp_status add_soundless(maker *m, size_t end, double until_s, tp_error *err) {
    const char *roles = m->transcript->roles.data;
    double n_sharing = 0, n_served = 0, start_s = m->sounded_to_s, pause_s = until_s - start_s;
    for (size_t i = m->n_tokens; i < end; i++) n_sharing += roles[i] >= TP_TOKEN_SPACE;
    for (; m->n_tokens < end; m->n_tokens++) {
        n_served += roles[m->n_tokens] >= TP_TOKEN_SPACE;
        /* With only marks there, they stand at the end of the pause, which leaves it to the sound before. */
        if (n_sharing == 0) start_s = until_s;
        double end_s = n_served == n_sharing ? until_s : m->sounded_to_s + pause_s * n_served / n_sharing;
        TP_TRY(tp_alignment_add(&m->timeline->tokens, start_s, end_s, "", err));
        start_s = end_s;
    }
    return TP_OK;
}

static tp_status end_word(maker *m, double end_s, tp_error *err) {
    const tp_pronunciation *t = m->transcript;
    const tp_word *word = &t->words[m->word];
    tp_timeline *timeline = m->timeline;
    /* A digit is said as a word of several phones. */
    double each_s =
        (end_s - m->word_start_s) / (word->n_letters ? 2 * word->n_letters : t->variants[m->variant].n_phones);
    if (each_s > timeline->slowest_s) {
        timeline->slowest_s = each_s;
        timeline->slowest_word = timeline->words.count;
    }
    if (m->word == m->doubted_word) {
        m->doubted_word = SIZE_MAX;
        TP_TRY(add_departure(timeline, (tp_departure){TP_DOUBTED, m->word_start_s, end_s, m->word, 1}, err));
    }
    return tp_alignment_add(&timeline->words, m->word_start_s, end_s, tp_pronunciation_label(t, word->label), err);
}

static tp_status add_phone(maker *m, size_t index, double start_s, double end_s, tp_error *err) {
    const tp_pronunciation *t = m->transcript;
    const char *label = tp_pronunciation_label(t, t->phones[index].label);
    while (index < t->variants[m->variant].first_phone) m->variant--; /* the reader went back */
    while (m->variant < t->words[m->word].first_variant) m->word--;
    while (index >= t->variants[m->variant].first_phone + t->variants[m->variant].n_phones) m->variant++;
    while (m->variant >= t->words[m->word].first_variant + t->words[m->word].n_variants) m->word++;
    const tp_variant *variant = &t->variants[m->variant];
    TP_TRY(reach_word(m, m->word, err));
    if (index == variant->first_phone) m->word_start_s = start_s;
    if (index + 1 == variant->first_phone + variant->n_phones) TP_TRY(end_word(m, end_s, err));
    if (t->roles.size > 0) {
        TP_TRY(add_soundless(m, t->phones[index].token, start_s, err));
        TP_TRY(tp_alignment_add(&m->timeline->tokens, start_s, end_s, label, err));
        m->n_tokens++;
    }
    m->sounded_to_s = end_s;
    return tp_alignment_add(&m->timeline->phones, start_s, end_s, label, err);
}

static tp_status add_segment(maker *m, uint64_t number, double start_s, double end_s, tp_error *err) {
    bool is_unscripted = number == tp_segment_unscripted(m->transcript);
    if (number >= tp_segment_doubt(m->transcript, 0)) {
        m->doubted_word = number - tp_segment_doubt(m->transcript, 0);
        return TP_OK;
    }
    if (number != TP_SEGMENT_PAUSE && !is_unscripted) return add_phone(m, number - 1, start_s, end_s, err);
    if (is_unscripted) TP_TRY(add_departure(m->timeline, (tp_departure){TP_UNSCRIPTED, start_s, end_s}, err));
    TP_TRY(tp_alignment_add(&m->timeline->words, start_s, end_s, is_unscripted ? "<unk>" : "", err));
    return tp_alignment_add(&m->timeline->phones, start_s, end_s, is_unscripted ? TP_UNKNOWN_PHONE : "", err);
}

tp_status tp_timeline_make(const tp_pronunciation *transcript, const tp_aligned *aligned, const uint8_t *segments,
                           size_t size, tp_timeline *timeline, tp_error *err) {
    tp_alignment_clear(&timeline->words);
    tp_alignment_clear(&timeline->phones);
    tp_alignment_clear(&timeline->tokens);
    timeline->slowest_s = 0;
    timeline->n_departures = 0;
    maker m = {transcript, timeline, .doubted_word = SIZE_MAX};
    double start_s = 0, n_frames = 0;
    for (const uint8_t *at = segments, *end = segments + size; at < end;) {
        uint64_t number = tp_segment_take(&at, end);
        n_frames += (double)tp_segment_take(&at, end);
        if (number >= tp_segment_doubt(transcript, transcript->n_words))
            return tp_fail(err, TP_ERR_DATA, "alignment_invalid", "its stored alignment is damaged; add --refit");
        double end_s = at == end ? aligned->span_s : tp_boundary_s(aligned, n_frames);
        TP_TRY(add_segment(&m, number, start_s, end_s, err));
        start_s = end_s;
    }
    TP_TRY(reach_word(&m, transcript->n_words, err));
    TP_TRY(add_soundless(&m, transcript->roles.size, aligned->span_s, err));
    if (timeline->tokens.count > 0) timeline->tokens.intervals[timeline->tokens.count - 1].end_s = aligned->span_s;
    return TP_OK;
}

void tp_timeline_free(tp_timeline *timeline) {
    tp_alignment_free(&timeline->words);
    tp_alignment_free(&timeline->phones);
    tp_alignment_free(&timeline->tokens);
    free(timeline->departures);
}
