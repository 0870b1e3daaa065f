#include "text/headwords.h"

#include "text/unicode.h"

/* Longer headwords are not looked for, so that time stays linear. A byte outside them costs more than any words do. */
enum { MAX_HEADWORD_BYTES = 96, UNLISTED_BYTE_COST = 1 << 20 };

#define NO_BOUNDARY (-1)

/* A word starts with a letter or a digit, never with a vowel sign or a tone mark. */
static void mark_boundaries(tp_text_span text, int64_t *costs) {
    for (size_t i = 0; i < tp_text_span_bytes(text); i++) costs[i] = NO_BOUNDARY;
    costs[0] = costs[tp_text_span_bytes(text)] = 0;
    for (const char *before = text.start, *at = before, *next = at; at < text.end; before = at, at = next) {
        int32_t c = tp_utf8_next(&next);
        if ((tp_is_letter(c) || tp_is_numeral(c)) && (tp_is_unspaced_at(before) || tp_is_unspaced_at(at)))
            costs[at - text.start] = 0;
    }
}

/* The costs of all later boundaries are known. */
static void choose_at(tp_headwords *h, const tp_lexicon *lexicon, tp_text_span text, size_t start) {
    int64_t *costs = h->costs.data;
    size_t end = start + 1;
    while (costs[end] == NO_BOUNDARY) end++;
    costs[start] = costs[end] + (int64_t)(end - start) * UNLISTED_BYTE_COST;
    for (; end <= tp_text_span_bytes(text) && end - start <= MAX_HEADWORD_BYTES; end++) {
        if (costs[end] == NO_BOUNDARY || costs[end] + 1 > costs[start]) continue;
        tp_buf_truncate(&h->word, 0);
        tp_buf_append(&h->word, text.start + start, end - start);
        if (!tp_lexicon_find(lexicon, tp_buf_text(&h->word))) continue;
        costs[start] = costs[end] + 1;
        h->sizes.data[start] = (int64_t)(end - start);
    }
}

tp_status tp_headwords_find(tp_headwords *headwords, const tp_lexicon *lexicon, tp_text_span text, tp_error *err) {
    tp_buf_clear(&headwords->word);
    TP_TRY(tp_ints_resize(&headwords->costs, tp_text_span_bytes(text) + 1, err));
    TP_TRY(tp_ints_resize(&headwords->sizes, tp_text_span_bytes(text), err));
    mark_boundaries(text, headwords->costs.data);
    for (size_t start = tp_text_span_bytes(text); start-- > 0;) {
        headwords->sizes.data[start] = 0;
        if (headwords->costs.data[start] != NO_BOUNDARY) choose_at(headwords, lexicon, text, start);
    }
    return tp_buf_status(&headwords->word, err);
}

void tp_headwords_free(tp_headwords *headwords) {
    tp_ints_free(&headwords->costs);
    tp_ints_free(&headwords->sizes);
    tp_buf_free(&headwords->word);
}
