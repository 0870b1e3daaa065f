/* The characters that a corpus is written in, and the tokenizer that keeps them: tokenizer=auto. */
#ifndef TP_TEXT_ALPHABET_H
#define TP_TEXT_ALPHABET_H

#include "text/language.h"
#include "text/script.h"
#include "text/tokenizer.h"

#define TP_ENGLISH_TOKENIZER "EnglishCharsTokenizer"
#define TP_OWN_ALPHABET_TOKENIZER "BaseCharsTokenizer"

/* Starts as {0}, but for the language if the user gave one. */
typedef struct {
    tp_language language;
    tp_language entries_language; /* the first that an entry gave */
    bool entries_disagree;
    tp_ints counts; /* by code point, of the composed texts */
    size_t n_texts, n_accented_texts;
    size_t n_foreign_texts; /* of those with accents, the ones that are not English */
    size_t n_words, n_english_words, n_toned_words;
    size_t n_script_texts[TP_N_SCRIPTS], n_whole_texts[TP_N_SCRIPTS]; /* that have the script, and no other */
    tp_buf text;                                                      /* scratch */
} tp_alphabet;

/* `language` is the entry's own. */
tp_status tp_alphabet_add(tp_alphabet *alphabet, const char *utf8, tp_language language, tp_error *err);
void tp_alphabet_free(tp_alphabet *alphabet);

/* The user's, or else the one that the entries agree on, or none. */
tp_language tp_alphabet_language(const tp_alphabet *alphabet);

/* Whether this text of the corpus may lose its accents. That is so only in English, whose few are on loans such as
 * "café". */
bool tp_alphabet_may_fold(const tp_alphabet *alphabet, const char *composed, tp_language language);

/* Whether the tokenizer keeps every letter and mark of the corpus, and so needs no trial on each text. */
tp_status tp_alphabet_is_kept(const tp_alphabet *alphabet, const tp_tokenizer *tokenizer, bool *is_kept, tp_error *err);

/* Starts as {0}. The two lists are for TP_OWN_ALPHABET_TOKENIZER alone. */
typedef struct {
    const char *class_name; /* static */
    tp_buf chars;
    /* These follow the usual punctuation in non_default_punct_list, the one place where NeMo keeps combining marks.
     * Letters that come later go there too, so that no id moves but those of <pad> and <oov>. */
    tp_buf extras;
} tp_tokenizer_choice;

tp_status tp_tokenizer_choose(const tp_alphabet *alphabet, tp_tokenizer_choice *choice, tp_error *err);
/* Adds what an earlier choice of the corpus's own alphabet lacks. */
tp_status tp_tokenizer_choice_extend(const tp_alphabet *alphabet, tp_tokenizer_choice *choice, tp_error *err);
void tp_tokenizer_choice_free(tp_tokenizer_choice *choice);

#endif
