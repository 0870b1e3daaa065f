/* Whether a text's tokens still say what is spoken. `build` and `verify` both go by this. */
#ifndef TP_TEXT_LOSSES_H
#define TP_TEXT_LOSSES_H

#include "base/names.h"
#include "text/tokenizer.h"

/* What a character is to speech, and so what it costs to drop it. */
typedef enum {
    TP_CHARACTER_SILENT,      /* spaces, emoji, markup such as * and _, and marks of layout */
    TP_CHARACTER_PUNCTUATION, /* with the apostrophes, the joiners, and IPA's ties and marks of stress */
    TP_CHARACTER_SYMBOL,      /* read out as a word: & % + € */
    TP_CHARACTER_NUMERAL,
    TP_CHARACTER_LETTER,
    TP_CHARACTER_MARK,   /* an accent or a vowel sign */
    TP_CHARACTER_GARBLED /* left where a letter was read in the wrong encoding */
} tp_character_kind;

tp_character_kind tp_character_kind_of(int32_t code_point);
/* The symbols that are never markup, as # and < may be: currencies, and the likes of & and %. */
bool tp_is_spoken_sign(int32_t code_point);
bool tp_is_among(int32_t code_point, const char *characters);

/* In the order in which they are reported. */
typedef enum { TP_LOSS_NONE, TP_LOSS_LETTERS, TP_LOSS_ALL, TP_LOSS_NUMERALS, TP_LOSS_SYMBOLS } tp_loss;

/* With `may_fold`, a letter that only lost its accent is no loss. */
tp_loss tp_loss_of(const tp_encoded *encoded, bool may_fold);

/* The finding's code, and its cause without a fix. `loss` is not TP_LOSS_NONE. */
const char *tp_loss_code(tp_loss loss);
void tp_loss_describe(tp_loss loss, const tp_tokenizer *tokenizer, const char *text, const tp_encoded *encoded,
                      tp_buf *cause);

/* How often each character got no token of its own, over a corpus. Starts as {0}. */
typedef struct {
    tp_names characters;
    tp_ints counts;
} tp_dropped_counts;

/* Adds the dropped and the folded characters that are at least of that kind. */
tp_status tp_dropped_add(tp_dropped_counts *dropped, const tp_encoded *encoded, tp_character_kind least, tp_error *err);
/* Indices into `characters`, the commonest first. */
tp_status tp_dropped_order(const tp_dropped_counts *dropped, tp_ints *order, tp_error *err);
/* Appends the first few, as "ß (12), ö (3) and 5 more". */
tp_status tp_dropped_list(const tp_dropped_counts *dropped, tp_buf *list, tp_error *err);
/* Appends a summary's line about them, if there are any. */
tp_status tp_dropped_describe(const tp_dropped_counts *dropped, tp_buf *summary, tp_error *err);
void tp_dropped_free(tp_dropped_counts *dropped);

/* A quick test that is true of every text that the next function may change. */
bool tp_text_may_join(const char *text);
/* A tokenizer that drops a dash, a separator such as an ellipsis, or a curly apostrophe joins the words on either side
 * of it. Replaces `mended` with the text, with a space or a straight apostrophe in place of each, and returns whether
 * there was any. */
bool tp_text_mend_joins(const char *text, const tp_encoded *encoded, tp_buf *mended);

#endif
