/* NeMo's text tokenizers, giving NeMo 2.4's ids. */
#ifndef TP_TEXT_TOKENIZER_H
#define TP_TEXT_TOKENIZER_H

#include "text/arguments.h"
#include "text/unicode.h"

/* NeMo's add_blank_at: None, "last", or any other value. */
typedef enum { TP_BLANK_NONE, TP_BLANK_LAST, TP_BLANK_BEFORE_OOV } tp_blank_place;

/* The arguments of NeMo's constructor. Start from tp_tokenizer_defaults. */
typedef struct {
    const char *class_name; /* bare, or a full dotted _target_ */
    bool punct, apostrophe, pad_with_space;
    tp_blank_place add_blank_at;
    const char *punct_list;       /* non_default_punct_list as one UTF-8 string, or NULL for the class's own */
    const tp_argument *arguments; /* those with no field above; absent ones take NeMo's defaults */
    size_t n_arguments;
    const char *g2p_class; /* bare or dotted; NULL for the tokenizer's usual one */
    const tp_argument *g2p_arguments;
    size_t n_g2p_arguments;
    bool *is_unfollowed; /* out, or NULL: made true when tp_tokenizer_create fails with "unknown_tokenizer" */
} tp_tokenizer_spec;

/* NeMo's defaults for the class: `punct` is true, and so is `apostrophe` except for IPATokenizer. */
tp_tokenizer_spec tp_tokenizer_defaults(const char *class_name);

/* Whether the class, bare or dotted, looks words up in a dictionary. False for NULL. */
bool tp_tokenizer_takes_lexicon(const char *class_name);

/* Constant once created, so threads may share one. */
typedef struct tp_tokenizer tp_tokenizer;

/* A class or argument that NeMo accepts but that cannot be followed here (a Python function, another G2P, no
 * phoneme_dict), and an unknown class, is TP_ERR_USAGE "unknown_tokenizer". An argument that NeMo would refuse, or a
 * missing or malformed dictionary, is TP_ERR_USAGE "bad_tokenizer". The spec's strings are not kept. */
tp_status tp_tokenizer_create(const tp_tokenizer_spec *spec, tp_tokenizer **tokenizer, tp_error *err);
void tp_tokenizer_destroy(tp_tokenizer *tokenizer);

/* The bare class name, and NeMo's dotted path to it. */
const char *tp_tokenizer_class(const tp_tokenizer *tokenizer);
const char *tp_tokenizer_target(const tp_tokenizer *tokenizer);

/* Whether NeMo chooses anew, at each access, which words to look up: 0 < phoneme_probability < 1. */
bool tp_tokenizer_is_random(const tp_tokenizer *tokenizer);

/* len(tokens): it counts <pad>, <blank> and <oov>, and each copy of a repeated symbol. */
size_t tp_tokenizer_size(const tp_tokenizer *tokenizer);
/* `id` must be below the size. */
const char *tp_tokenizer_symbol(const tp_tokenizer *tokenizer, size_t id);

/* The encoder's working memory. */
typedef struct {
    tp_code_points prepared;
    tp_buf text, word, upper, stem, symbol, steps;
} tp_text_scratch;

/* What a G2P makes of a word, leaving its random choice aside. All but the first stay letters. */
typedef enum {
    TP_WORD_PRONOUNCED,
    TP_WORD_UNKNOWN,
    TP_WORD_AMBIGUOUS,
    TP_WORD_HETERONYM,
    TP_N_WORD_FATES
} tp_word_fate;

/* Starts as {0} and is reused. Characters are counted after the class's own preparation of the text (case, accents),
 * so an accent that English strips is folded, not dropped.
 * A random tokenizer gives the ids of a longest sequence that NeMo can produce, sets is_empty and would_raise if they
 * hold for any, and counts what is dropped when every word is looked up. */
typedef struct {
    tp_ints ids;
    tp_ints dropped;                 /* code points that have no id, in order */
    tp_ints folded;                  /* those of the text as it was given whose accent the class strips, in order */
    size_t n_words[TP_N_WORD_FATES]; /* all 0 without a G2P */
    bool is_empty;                   /* no ids but the padding spaces */
    bool has_word;                   /* some id stands for a letter, a phoneme or a numeral */
    bool would_raise;                /* NeMo raises an exception on this text instead of returning ids */
    tp_text_scratch scratch;
} tp_encoded;

/* Replaces `encoded`. Text that is not UTF-8 is TP_ERR_DATA "bad_encoding". */
tp_status tp_tokenizer_encode(const tp_tokenizer *tokenizer, const char *utf8, tp_encoded *encoded, tp_error *err);
void tp_encoded_free(tp_encoded *encoded);

#endif
