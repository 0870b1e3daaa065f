#include "labels/tier_choice.h"

#include "base/path.h"

#include <limits.h>
#include <string.h>

#define MAX_LISTED_TIERS 20

/* Best first. Where there is both a phonetic and a phonemic tier, as in EMU, the phonetic one has the measured times.
 */
static const char *const phone_tier_names[] = {"phones",    "phone",    "phonetic", "mau",   "phonemes",
                                               "phoneme",   "phonemic", "phon",     "phons", "phn",
                                               "phonalign", "segments", "segment"};

static const char *const word_tier_names[] = {"words",       "word", "ort-mau", "ort",        "wrd",
                                              "tokensalign", "text", "ortho",   "orthography"};

/* Best first. */
typedef enum { OWN_SPEAKER, SAME_SPELLING, OTHER_CASE, OTHER_SPEAKER, NO_MATCH } name_match;

static bool is_joiner(char c) {
    return c == '-' || c == '_' || c == ':' || c == '/' || c == '@';
}

/* The speaker in "SPEAKER - kind" or "kind@SPEAKER"; empty if the name has neither form. */
static tp_span speaker_in(tp_span name, tp_span kind) {
    tp_span none = {name.data, 0};
    if (name.size <= kind.size) return none;
    if (name.data[kind.size] == '@' && tp_spans_alike((tp_span){name.data, kind.size}, kind))
        return tp_span_after(name, kind.size + 1);
    if (!tp_spans_alike(tp_span_after(name, name.size - kind.size), kind)) return none;
    tp_span head = tp_span_trim((tp_span){name.data, name.size - kind.size});
    if (head.size == 0 || !is_joiner(head.data[head.size - 1])) return none;
    return tp_span_trim((tp_span){head.data, head.size - 1});
}

static bool is_speaker(tp_span owner, const char *speaker) {
    tp_buf composed = {0};
    tp_buf_append(&composed, owner.data, owner.size);
    tp_path_respell(&composed, 0, TP_COMPOSED);
    bool is_same = tp_spans_alike(composed.failed ? owner : tp_span_of(composed.data), tp_span_of(speaker));
    tp_buf_free(&composed);
    return is_same;
}

static name_match match_name(tp_span name, const char *kind_text, const char *speaker) {
    tp_span kind = tp_span_trim(tp_span_of(kind_text));
    if (tp_spans_equal(name, kind)) return SAME_SPELLING;
    if (tp_spans_alike(name, kind)) return OTHER_CASE;
    tp_span owner = speaker_in(name, kind);
    if (owner.size == 0) return NO_MATCH;
    return speaker && is_speaker(owner, speaker) ? OWN_SPEAKER : OTHER_SPEAKER;
}

/* Lower is better. A tier that no name fits ties with its like, so it is chosen only when it is alone. */
static int rank_tier(const tp_tier *tier, const tp_alignment_query *query) {
    if (!tier->has_intervals) return INT_MAX;
    if (query->tier) {
        name_match match = match_name(tier->name, query->tier, query->speaker);
        return match == NO_MATCH ? INT_MAX : (int)match;
    }
    int n_names = (int)TP_COUNT(phone_tier_names);
    for (int i = 0; i < n_names; i++) {
        name_match match = match_name(tier->name, phone_tier_names[i], query->speaker);
        if (match == OTHER_SPEAKER) return (int)match * n_names;
        if (match != NO_MATCH) return (int)(match == OTHER_CASE ? SAME_SPELLING : match) * n_names + i;
    }
    return (int)NO_MATCH * n_names;
}

static tp_status fail_choice(const char *path, const tp_tier *tiers, size_t n_tiers, const tp_alignment_query *query,
                             int best_rank, tp_error *err) {
    tp_buf text = {0};
    if (query->tier)
        tp_buf_printf(&text, "%s interval tier is named \"%s\"", best_rank == INT_MAX ? "no" : "more than one",
                      query->tier);
    else if (best_rank == INT_MAX)
        tp_buf_puts(&text, "there is no interval tier");
    else
        tp_buf_puts(&text, "cannot tell which tier holds the phones");
    if (query->speaker && best_rank != INT_MAX) tp_buf_printf(&text, " for the speaker \"%s\"", query->speaker);
    for (size_t i = 0; i < n_tiers && i < MAX_LISTED_TIERS; i++)
        tp_buf_printf(&text, "%s\"%.*s\"%s", i ? ", " : "; the tiers are ", tp_span_shown(tiers[i].name),
                      tiers[i].name.data, tiers[i].has_intervals ? "" : " (points)");
    if (n_tiers > MAX_LISTED_TIERS) tp_buf_printf(&text, " and %zu more", n_tiers - MAX_LISTED_TIERS);
    tp_status status = text.failed ? tp_fail_memory(err)
                                   : tp_fail(err, TP_ERR_DATA, "alignment_invalid",
                                             "%s: %s; set alignment_tier= to an interval tier with a name of its own",
                                             path, text.data);
    tp_buf_free(&text);
    return status;
}

tp_status tp_tier_choose(const char *path, const tp_tier *tiers, size_t n_tiers, const tp_alignment_query *query,
                         size_t *chosen, tp_error *err) {
    int best_rank = INT_MAX;
    size_t n_best = 0;
    for (size_t i = 0; i < n_tiers; i++) {
        int rank = rank_tier(&tiers[i], query);
        if (rank == INT_MAX || rank > best_rank) continue;
        n_best = rank < best_rank ? 1 : n_best + 1;
        best_rank = rank;
        *chosen = i;
    }
    return n_best == 1 ? TP_OK : fail_choice(path, tiers, n_tiers, query, best_rank, err);
}

/* Empty if the name has no speaker, or is not a usual one. */
static tp_span speaker_of(tp_span name) {
    tp_span owner = {name.data, 0};
    for (size_t i = 0; i < TP_COUNT(word_tier_names) && owner.size == 0; i++) {
        if (tp_spans_alike(name, tp_span_of(word_tier_names[i]))) return owner; /* ORT-MAU is nobody's "mau" */
        owner = speaker_in(name, tp_span_of(word_tier_names[i]));
    }
    for (size_t i = 0; i < TP_COUNT(phone_tier_names) && owner.size == 0; i++)
        owner = speaker_in(name, tp_span_of(phone_tier_names[i]));
    return owner;
}

/* In EMU the tier "Word" holds classes of one letter, and "Text" the words. */
const tp_tier *tp_tier_of_words(const tp_tier *tiers, size_t n_tiers, const tp_tier *chosen, const char *speaker) {
    tp_span owner = speaker_of(chosen->name);
    for (size_t i = 0; i < TP_COUNT(word_tier_names); i++)
        for (const tp_tier *tier = tiers; tier < tiers + n_tiers; tier++) {
            if (!tier->has_intervals || !tier->has_long_label) continue;
            if (owner.size > 0 ? tp_spans_alike(speaker_in(tier->name, tp_span_of(word_tier_names[i])), owner)
                               : match_name(tier->name, word_tier_names[i], speaker) < OTHER_SPEAKER)
                return tier;
        }
    return NULL;
}
