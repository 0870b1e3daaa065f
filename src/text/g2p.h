/* NeMo 2.4's EnglishG2p and IpaG2p: their arguments, and the rules that find one word's pronunciation. */
#ifndef TP_TEXT_G2P_H
#define TP_TEXT_G2P_H

#include "text/dictionary.h"
#include "text/tokenizer.h"

/* Starts as {0}. */
typedef struct {
    bool is_ipa;
    bool is_english, is_french; /* which rules split words and find their parts */
    bool ignore_ambiguous_words;
    bool has_probability;
    bool may_look_up, may_spell; /* what phoneme_probability allows */
    tp_case grapheme_case;
    tp_buf grapheme_prefix;
    tp_dictionary dictionary;
    tp_names heteronyms;
    tp_names symbols; /* IpaG2p's, before any fixed vocabulary */
} tp_g2p;

/* Whether the spec's G2P is IpaG2p rather than EnglishG2p. */
tp_status tp_g2p_choose(const tp_tokenizer_spec *spec, bool is_usually_ipa, bool *is_ipa, tp_error *err);
/* `fixed_vocab` may be NULL. */
tp_status tp_g2p_load(tp_g2p *g2p, bool is_ipa, const tp_tokenizer_spec *spec, const tp_names *fixed_vocab,
                      tp_error *err);
void tp_g2p_free(tp_g2p *g2p);

/* False for punctuation and other scripts, which pass through as they are, with no prefix. */
bool tp_g2p_is_word(const tp_g2p *g2p, const char *word);

typedef struct {
    const char *parts[3]; /* phonemes of a contraction, of the entry and of a suffix; all NULL if there is no entry */
    const char *spelling; /* what to spell out in that case */
    tp_word_fate fate;    /* if it is unknown or ambiguous, NeMo tries the parts between hyphens */
} tp_pronunciation;

/* `word` is in the G2P's case. The result may point into `upper`; the caller checks the status of both buffers. */
tp_pronunciation tp_g2p_look_up(const tp_g2p *g2p, const char *word, tp_buf *upper, tp_buf *stem);

#endif
