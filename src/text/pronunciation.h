/* How a text may be said: its words, each with one or more variants, each a run of phones. A "phone" is whatever
 * the aligner places, so it may be a letter. */
#ifndef TP_TEXT_PRONUNCIATION_H
#define TP_TEXT_PRONUNCIATION_H

#include "base/buffer.h"

/* The phone that stands for a whole word of unknown pronunciation. The name is Kaldi's and MFA's. */
#define TP_UNKNOWN_PHONE "spn"

enum { TP_MAX_PRONUNCIATIONS = 16 }; /* of one word */

/* What stands between a word and the one before, in rising order of how likely a pause is there. */
typedef enum { TP_GAP_NOTHING, TP_GAP_SPACE, TP_GAP_PUNCTUATION } tp_gap;

typedef struct {
    uint32_t label; /* an offset into `labels` */
    uint32_t token; /* its place among the tokens, if the pronunciation was made from tokens */
} tp_phone;

typedef struct {
    uint32_t first_phone, n_phones;
    float log_prior; /* at most 0 */
} tp_variant;

typedef struct {
    uint32_t label;
    uint32_t first_variant, n_variants;
    uint32_t gap;       /* tp_gap */
    uint32_t n_letters; /* of a word whose one phone is TP_UNKNOWN_PHONE; otherwise 0 */
} tp_word;

/* Starts as {0} and is reused. Failure to grow is remembered, so a run of additions needs one tp_pronunciation_status.
 */
typedef struct {
    tp_word *words;
    tp_variant *variants;
    tp_phone *phones;
    size_t n_words, n_variants, n_phones;
    size_t words_capacity, variants_capacity, phones_capacity;
    tp_buf labels; /* each with its NUL */
    tp_buf roles;  /* a tp_token_role for each token; empty unless it was made from tokens */
} tp_pronunciation;

typedef enum {
    TP_TOKEN_SOUND,
    TP_TOKEN_MARK, /* has no sound of its own and lies within a word: an apostrophe, a stress mark */
    TP_TOKEN_SPACE,
    TP_TOKEN_PUNCTUATION
} tp_token_role;

void tp_pronunciation_clear(tp_pronunciation *pronunciation);
void tp_pronunciation_free(tp_pronunciation *pronunciation);
tp_status tp_pronunciation_status(const tp_pronunciation *pronunciation, tp_error *err);

/* Each adds to the last of the kind above it. Labels are `size` bytes. */
void tp_pronunciation_add_word(tp_pronunciation *pronunciation, const char *label, size_t size, tp_gap gap);
void tp_pronunciation_add_variant(tp_pronunciation *pronunciation, float log_prior);
void tp_pronunciation_add_phone(tp_pronunciation *pronunciation, const char *label, size_t size, size_t token);
void tp_pronunciation_rename_word(tp_pronunciation *pronunciation, size_t word, const char *label, size_t size);

/* Adds a word of another pronunciation, with all its variants. */
void tp_pronunciation_copy_word(tp_pronunciation *to, const tp_pronunciation *from, const tp_word *word, tp_gap gap);
/* Replaces `part` with `count` of the words. Their phones keep their order, and lose their places among any tokens. */
tp_status tp_pronunciation_part(const tp_pronunciation *whole, size_t first, size_t count, tp_pronunciation *part,
                                tp_error *err);

static inline const char *tp_pronunciation_label(const tp_pronunciation *pronunciation, uint32_t label) {
    return pronunciation->labels.data + label;
}

/* The first word that has only TP_UNKNOWN_PHONE, or NULL. */
const char *tp_pronunciation_unknown_word(const tp_pronunciation *pronunciation);

/* Folds all of it into `key`. */
uint64_t tp_pronunciation_hash(uint64_t key, const tp_pronunciation *pronunciation);

/* Replaces `tokens` with what is said where no audio chooses: each word's likeliest variant, and TP_PAUSE_LABEL for
 * punctuation between words. Each token has its NUL. */
tp_status tp_pronunciation_tokens(const tp_pronunciation *pronunciation, tp_buf *tokens, tp_error *err);

#endif
