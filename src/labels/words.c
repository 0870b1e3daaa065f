#include "labels/words.h"

#include "base/utf8.h"
#include "labels/durations.h"

#include <string.h>

enum {
    MAX_WORDS_COMPARED = 1000, /* of a longer clip the start is judged, as the work grows with the square */
    MAX_JOINED_WORDS = 200,    /* in a run that matches another only as a whole */
    WORDS_PER_DIFFERENCE = 6,
    MAX_SHOWN_BYTES = 80,
};

static bool have_same_letters(const tp_word_list *a, const tp_word_list *b) {
    size_t count = a->letters.count;
    return count == b->letters.count &&
           (count == 0 || memcmp(a->letters.data, b->letters.data, count * sizeof *a->letters.data) == 0);
}

static int64_t weight_of(const tp_word_list *list) {
    int64_t weight = 0;
    for (size_t i = 0; i < list->count; i++) weight += list->words[i].weight;
    return weight;
}

/* Words in a script that the other side lacks become wild. False if they are too many to tell anything. */
static bool allow_for_scripts(tp_word_list *list, uint64_t other_scripts) {
    int64_t foreign_weight = 0;
    for (tp_listed_word *word = list->words; word < list->words + list->count; word++) {
        if (!(word->scripts & ~other_scripts)) continue;
        word->is_wild = true;
        foreign_weight += word->weight;
    }
    return 3 * foreign_weight < weight_of(list);
}

typedef struct {
    const tp_word_list *list;
    size_t index;
} place;

static const tp_listed_word *word_at(place p) {
    return &p.list->words[p.index];
}

/* "mr" and "mister", "color" and "colour", "grey" and "gray". */
static bool are_alike(place a, place b) {
    if (word_at(a)->end - word_at(a)->start > word_at(b)->end - word_at(b)->start) {
        place longer = a;
        a = b;
        b = longer;
    }
    size_t n_short = word_at(a)->end - word_at(a)->start, n_long = word_at(b)->end - word_at(b)->start;
    if (n_short < 2) return false;
    const int64_t *x = a.list->letters.data + word_at(a)->start, *y = b.list->letters.data + word_at(b)->start;
    size_t count = 0;
    if (n_short == n_long) {
        for (size_t i = 0; i < n_long; i++) count += x[i] != y[i];
        return 4 * count <= n_long;
    }
    for (size_t i = 0; i < n_long && count < n_short && x[0] == y[0]; i++) count += x[count] == y[i];
    return count == n_short;
}

/* Moves both past the shortest runs of words that have the same letters, as "isn't" and "is n't" do. */
static bool pass_equal_runs(place *a, place *b) {
    size_t x = word_at(*a)->start, y = word_at(*b)->start, last_a = a->index + MAX_JOINED_WORDS;
    while (a->index < a->list->count && b->index < b->list->count && a->index < last_a) {
        size_t x_end = word_at(*a)->end, y_end = word_at(*b)->end;
        for (; x < x_end && y < y_end; x++, y++)
            if (a->list->letters.data[x] != b->list->letters.data[y]) return false;
        a->index += x == x_end;
        b->index += y == y_end;
        if (x == x_end && y == y_end) return true;
    }
    return false;
}

/* Cell (i, j) holds the least weight that differs between the first i words of one list and the first j of the other.
 */
typedef struct {
    const tp_word_list *lists[2];
    int64_t *costs;
} table;

static void offer(const table *t, int side, size_t own, size_t other, int64_t cost) {
    if (own > t->lists[side]->count || other > t->lists[!side]->count) return;
    int64_t *cell = &t->costs[(side ? other : own) * (t->lists[1]->count + 1) + (side ? own : other)];
    if (cost < *cell) *cell = cost;
}

/* One side's next word is left out, or replaces one or two of the other's or, if it is wild, stands for some. */
static void offer_changes(const table *t, int side, size_t own, size_t other, int64_t cost) {
    if (own == t->lists[side]->count) return;
    const tp_listed_word *word = &t->lists[side]->words[own];
    const tp_word_list *others = t->lists[!side];
    offer(t, side, own + 1, other, cost + (word->is_wild ? 0 : word->weight));
    int spoken = 0;
    for (size_t next = other; next < others->count; next++) {
        spoken += others->words[next].weight;
        if (word->is_wild ? spoken > word->max_spoken : next == other + 2 || spoken > 2 * word->weight) break;
        offer(t, side, own + 1, next + 1, cost + (word->is_wild ? 0 : word->weight));
    }
}

static tp_status find_difference(tp_words_work *work, int64_t *weight, tp_error *err) {
    size_t n = work->said.count, m = work->aligned.count;
    TP_TRY(tp_ints_resize(&work->costs, (n + 1) * (m + 1), err));
    table t = {{&work->said, &work->aligned}, work->costs.data};
    for (size_t i = 0; i < work->costs.count; i++) t.costs[i] = i == 0 ? 0 : INT64_MAX;
    for (size_t i = 0; i <= n; i++)
        for (size_t j = 0; j <= m; j++) {
            int64_t cost = t.costs[i * (m + 1) + j];
            offer_changes(&t, 0, i, j, cost);
            offer_changes(&t, 1, j, i, cost);
            if (i == n || j == m) continue;
            place a = {&work->said, i}, b = {&work->aligned, j};
            if (are_alike(a, b)) offer(&t, 0, i + 1, j + 1, cost);
            if (pass_equal_runs(&a, &b)) offer(&t, 0, a.index, b.index, cost);
        }
    *weight = t.costs[work->costs.count - 1];
    return TP_OK;
}

/* Both keep the same share, so that one that lacks half still does. */
static void shorten(tp_word_list *a, tp_word_list *b) {
    size_t longest = a->count > b->count ? a->count : b->count;
    if (longest <= MAX_WORDS_COMPARED) return;
    a->count = a->count * MAX_WORDS_COMPARED / longest;
    b->count = b->count * MAX_WORDS_COMPARED / longest;
}

static tp_status fail_words(const char *path, const char *text, const tp_alignment *words, tp_error *err) {
    tp_buf shown = {0};
    for (size_t i = 0; i < words->count && shown.size <= MAX_SHOWN_BYTES && !shown.failed; i++)
        if (!tp_label_is_pause(tp_alignment_label(words, i)))
            tp_buf_printf(&shown, "%s%s", shown.size ? " " : "", tp_alignment_label(words, i));
    tp_status status = tp_buf_status(&shown, err);
    if (status == TP_OK)
        status = tp_fail(err, TP_ERR_DATA, "alignment_other_words",
                         "%s: its words are \"%.*s%s\", but the entry's text is \"%.*s%s\"; correct the text, or align "
                         "the clip again",
                         path, TP_CUT(tp_buf_text(&shown), MAX_SHOWN_BYTES), shown.size > MAX_SHOWN_BYTES ? "..." : "",
                         TP_CUT(text, MAX_SHOWN_BYTES), strlen(text) > MAX_SHOWN_BYTES ? "..." : "");
    tp_buf_free(&shown);
    return status;
}

/* Where our aligner cannot match tokens with the text's words, it names the words by their phones. */
static bool may_be_phones(const tp_words_work *work, const tp_transcribed *clip) {
    return have_same_letters(&work->aligned, &work->labelled) &&
           (clip->has_listed_tokens || work->aligned.count == work->labelled.count);
}

tp_status tp_words_check(tp_words_work *work, const char *path, const tp_transcribed *clip, tp_error *err) {
    const tp_alignment *words = clip->word_tier->count > 0 ? clip->word_tier : clip->labels;
    tp_word_list *said = &work->said, *aligned = &work->aligned;
    TP_TRY(tp_word_list_of_text(clip->text, said, err));
    TP_TRY(tp_word_list_of_labels(words, aligned, err));
    if (have_same_letters(said, aligned)) return TP_OK;
    TP_TRY(tp_word_list_of_labels(clip->labels, &work->labelled, err));
    if (have_same_letters(said, &work->labelled)) return TP_OK; /* the text is the phones */
    if (may_be_phones(work, clip) && !tp_labels_are_words(clip->labels, &work->labelled)) return TP_OK;
    if (!allow_for_scripts(said, aligned->scripts) || !allow_for_scripts(aligned, said->scripts)) return TP_OK;
    shorten(said, aligned);
    int64_t difference, longer = weight_of(said), shorter = weight_of(aligned);
    if (longer < shorter) {
        longer = shorter;
        shorter = weight_of(said);
    }
    TP_TRY(find_difference(work, &difference, err));
    bool agree = difference < shorter && difference <= TP_WORD_WEIGHT + longer / WORDS_PER_DIFFERENCE;
    return agree ? TP_OK : fail_words(path, clip->text, words, err);
}

void tp_words_work_free(tp_words_work *work) {
    tp_word_list_free(&work->said);
    tp_word_list_free(&work->aligned);
    tp_word_list_free(&work->labelled);
    tp_ints_free(&work->costs);
}
