#include "commands/verify/diagnose.h"

#include "commands/verify/hypothesis.h"
#include "trainers/reader.h"

#include <stdlib.h>

enum {
    MIN_STRONG_SUPPORT = 3,
    MIN_SUPPORT_PERCENT = 20,   /* among thousands of files, any guess fits a few by chance */
    MAX_VOTERS = 48,            /* clips on which the guesses are tried, which means decoding them */
    MIN_EXTENDING_PERCENT = 80, /* of those, for one way of trimming to be taken to explain the others too */
};

static const char EDITED[] = "the audio was probably edited after this was cached, as it is the newer of the two";
static const char UNEXPLAINED[] =
    "no other hop, rate or trim gives this length, so the audio was probably edited or replaced after this was cached";

typedef struct {
    tp_verify *verify;
    tp_kind file;
    tp_clue *clues; /* those that have no cause yet */
    size_t n_clues;
    tp_hypotheses hypotheses;
    tp_chain audio;
    tp_loaded loaded;
    tp_buf text;
} inquiry;

/* Only the first clues vote, so that a decoded sample counts as much as the rest. */
static size_t support_of(const inquiry *q, const tp_hypothesis *h, size_t n_voters) {
    size_t support = 0;
    for (size_t i = 0; i < n_voters; i++) support += tp_hypothesis_fits(q->verify, h, &q->clues[i]);
    return support;
}

static bool is_credible(const inquiry *q, const tp_hypothesis *h, size_t support, size_t n_voters) {
    if (support == 0 || 100 * support < MIN_SUPPORT_PERCENT * n_voters) return false;
    if (support >= MIN_STRONG_SUPPORT) return h->is_usual || 2 * support > n_voters;
    return h->is_usual || (support == q->n_clues && q->verify->n_sound[q->file] == 0);
}

/* An edit can give any length, so it is the better guess when the times point to it and the lengths do not outweigh
 * them. Copying a corpus makes all its audio newer, which shows in files that are right and older all the same. */
static bool looks_edited(const inquiry *q, const tp_hypothesis *h, size_t support, size_t n_voters) {
    const tp_verify *verify = q->verify;
    if (verify->n_sound_older[q->file] > 0 || (support >= MIN_STRONG_SUPPORT && verify->n_sound[q->file] == 0))
        return false;
    for (size_t i = 0; i < n_voters; i++)
        if (tp_hypothesis_fits(verify, h, &q->clues[i]) && !q->clues[i].mismatch->audio_is_newer) return false;
    return true;
}

/* One bit for each kind of setting that the guess changes. */
static unsigned kinds_of(const tp_hypothesis *h) {
    return (h->rate_hz ? 1U : 0) | (h->hop_samples ? 2U : 0) | (h->pad_multiple ? 4U : 0) |
           (h->trim != TP_TRIM_AS_SET ? 8U : 0) | (h->has_odd_window ? 16U : 0);
}

static bool fits_as_well(const inquiry *q, const tp_hypothesis *h, const tp_hypothesis *best, size_t n_voters) {
    for (const tp_clue *c = q->clues; c < q->clues + n_voters; c++)
        if (tp_hypothesis_fits(q->verify, best, c) && !tp_hypothesis_fits(q->verify, h, c)) return false;
    return true;
}

/* Lengths show only the time between frames, so twice the rate looks just like half the hop, and short clips cannot
 * tell near neighbours apart either. Each kind of setting that explains the same files is named. */
static void put_rivals(inquiry *q, const tp_hypothesis *best, const tp_clue *c, size_t n_voters) {
    unsigned named = kinds_of(best);
    for (const tp_hypothesis *h = q->hypotheses.items; h < q->hypotheses.items + q->hypotheses.count; h++) {
        if (!h->is_usual || (kinds_of(h) & named) || !fits_as_well(q, h, best, n_voters)) continue;
        named |= kinds_of(h);
        tp_buf_puts(&q->text, ", or else ");
        tp_hypothesis_describe(q->verify, h, c, &q->text);
    }
}

static const char *describe(inquiry *q, const tp_hypothesis *best, size_t support, size_t n_voters) {
    const tp_clue *c = q->clues;
    while (c + 1 < q->clues + n_voters && !tp_hypothesis_fits(q->verify, best, c)) c++;
    /* Of so many guesses, one often fits a stray file or two by chance. */
    bool is_stray = !best->is_implied && support < MIN_STRONG_SUPPORT && q->verify->n_sound[q->file] > 0;
    tp_buf_clear(&q->text);
    tp_buf_puts(&q->text, is_stray ? "other files are right, so this clip was probably edited, or its file was made "
                                   : "the cache was probably made ");
    tp_hypothesis_describe(q->verify, best, c, &q->text);
    if (!best->is_implied && !is_stray) put_rivals(q, best, c, n_voters);
    q->verify->strings.failed |= q->text.failed;
    return tp_verify_string(q->verify, "%s", tp_buf_text(&q->text));
}

static bool could_be_trimmed(const inquiry *q, const tp_clue *c) {
    const tp_mismatch *m = c->mismatch;
    const tp_sample_set *set = tp_set_of(q->verify, &q->verify->samples[m->sample]);
    return !set->analyses_whole_files &&
           m->n_frames < tp_grid_frames(&set->grid,
                                        tp_resampled_length(m->n_source_samples, m->source_rate_hz, set->grid.rate_hz));
}

/* Gives the best hypothesis to the clues that it fits, and takes those off the list. False if none is credible. */
static bool explain_some(inquiry *q) {
    size_t n_voters = q->n_clues < MAX_VOTERS ? q->n_clues : MAX_VOTERS, best_support = 0, n_left = 0;
    const tp_hypothesis *best = NULL;
    for (const tp_hypothesis *h = q->hypotheses.items; h < q->hypotheses.items + q->hypotheses.count; h++) {
        size_t support = support_of(q, h, n_voters);
        if (support <= best_support || !is_credible(q, h, support, n_voters)) continue;
        best = h;
        best_support = support;
    }
    if (!best) return false;
    const char *cause =
        looks_edited(q, best, best_support, n_voters) ? EDITED : describe(q, best, best_support, n_voters);
    bool extends = best->trim > TP_TRIM_OFF && 100 * best_support >= MIN_EXTENDING_PERCENT * n_voters;
    for (tp_clue *c = q->clues; c < q->clues + q->n_clues; c++) {
        if (tp_hypothesis_fits(q->verify, best, c) || (extends && !c->is_measured && could_be_trimmed(q, c)))
            c->mismatch->cause = cause;
        else
            q->clues[n_left++] = *c;
    }
    q->n_clues = n_left;
    return true;
}

static tp_status locate(inquiry *q, const tp_mismatch *m, tp_error *err) {
    q->loaded.sample = &q->verify->samples[m->sample];
    return q->verify->reader->locate(q->verify, &q->loaded, err);
}

static tp_status measure_trims(inquiry *q, tp_clue *c, tp_error *err) {
    TP_TRY(locate(q, c->mismatch, err));
    const tp_sample_set *set = tp_set_of(q->verify, q->loaded.sample);
    TP_TRY(tp_decode_at(&q->audio, q->loaded.audio_path.data, set->grid.rate_hz, err));
    for (int trim = TP_TRIM_OFF + 1; trim < TP_N_TRIMS; trim++) {
        tp_trim_spec spec = tp_trim_variant(set, trim);
        int64_t start, end;
        TP_TRY(tp_trim(&spec, q->audio.samples, q->audio.n_samples, &q->audio.scratch, &start, &end, err));
        c->n_trimmed_samples[trim] = end - start;
    }
    c->is_measured = true;
    return TP_OK;
}

static tp_status explain(inquiry *q, tp_error *err) {
    for (bool has_moved = true; has_moved && q->n_clues > 0;) {
        TP_TRY(tp_hypotheses_for(q->verify, q->clues, q->n_clues, &q->hypotheses, err));
        for (size_t i = 0; i < q->n_clues && i < MAX_VOTERS; i++) {
            tp_status status = !q->clues[i].is_measured && could_be_trimmed(q, &q->clues[i])
                                   ? measure_trims(q, &q->clues[i], err)
                                   : TP_OK;
            if (status != TP_ERR_DATA) TP_TRY(status);
        }
        has_moved = explain_some(q);
    }
    for (size_t i = 0; i < q->n_clues; i++)
        q->clues[i].mismatch->cause = q->clues[i].mismatch->audio_is_newer ? EDITED : UNEXPLAINED;
    return TP_OK;
}

static tp_status find_causes(inquiry *q, tp_error *err) {
    tp_verify *verify = q->verify;
    for (q->file = 0; q->file < TP_KIND_TOKENS; q->file++) {
        q->n_clues = 0;
        for (tp_mismatch *m = verify->mismatches; m < verify->mismatches + verify->n_mismatches; m++) {
            if (m->file != q->file) continue;
            if (verify->reader->explain) verify->reader->explain(verify, m);
            if (!m->cause) q->clues[q->n_clues++] = (tp_clue){.mismatch = m};
        }
        TP_TRY(explain(q, err));
    }
    return TP_OK;
}

static tp_status report(inquiry *q, const tp_mismatch *m, tp_error *err) {
    TP_TRY(locate(q, m, err));
    return tp_verify_find(q->verify, TP_ERROR, tp_kinds[m->file].length_code, q->loaded.place, m->cause, NULL, err,
                          "%s %s %lld frames but %s %lld%s", tp_kind_name(m->file), m->is_absent ? "will have" : "has",
                          (long long)m->n_frames, m->reference, (long long)m->n_expected, m->outcome);
}

static int compare_mismatches(const void *a, const void *b) {
    const tp_mismatch *x = a, *y = b;
    return x->sample != y->sample ? (x->sample > y->sample) - (x->sample < y->sample) : (int)x->file - (int)y->file;
}

tp_status tp_diagnose(tp_verify *verify, tp_error *err) {
    if (verify->n_mismatches == 0) return TP_OK;
    qsort(verify->mismatches, verify->n_mismatches, sizeof *verify->mismatches, compare_mismatches);
    tp_clue *clues = calloc(verify->n_samples, sizeof *clues);
    if (!clues) return tp_fail_memory(err);
    inquiry q = {.verify = verify, .clues = clues};
    tp_status status = find_causes(&q, err);
    for (size_t i = 0; i < verify->n_mismatches && status == TP_OK; i++)
        status = report(&q, &verify->mismatches[i], err);
    free(clues);
    free(q.hypotheses.items);
    tp_chain_free(&q.audio);
    tp_loaded_free(&q.loaded);
    tp_buf_free(&q.text);
    return status;
}
