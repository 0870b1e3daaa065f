/* Pronouncing dictionaries, read as NeMo 2.4's EnglishG2p and IpaG2p read them. */
#ifndef TP_TEXT_DICTIONARY_H
#define TP_TEXT_DICTIONARY_H

#include "base/names.h"
#include "text/python_file.h"
#include "text/unicode.h"

/* NeMo only ever uses a word's first pronunciation, and asks whether there are others. */
typedef struct {
    uint32_t start;            /* of the first, in `pronunciations` */
    uint32_t n_pronunciations; /* 0 for a word that a fixed vocabulary has removed */
} tp_entry;

/* Starts as {0}. */
typedef struct {
    tp_names words;
    tp_entry *entries; /* [words.count] */
    size_t capacity;
    tp_buf pronunciations; /* each with its NUL; ARPAbet symbols are separated by spaces, IPA ones are characters */
} tp_dictionary;

/* Lines of "WORD  W ER1 D". Words are put in lower case. */
tp_status tp_dictionary_read_arpabet(tp_dictionary *dictionary, const char *path, tp_encoding encoding, tp_error *err);

typedef struct {
    tp_case grapheme_case;
    const char *grapheme_prefix;
    bool use_chars, use_stresses;
    const tp_names *fixed_vocab; /* or NULL; what cannot be written with these symbols is left out */
} tp_ipa_options;

/* Lines of "WORD  ˈwɝd". Adds to `symbols` the phonemes of the whole file and, with use_chars, its prefixed letters. */
tp_status tp_dictionary_read_ipa(tp_dictionary *dictionary, const char *path, const tp_ipa_options *options,
                                 tp_names *symbols, tp_error *err);

/* NULL if the word is not there. */
const tp_entry *tp_dictionary_find(const tp_dictionary *dictionary, const char *word);
void tp_dictionary_free(tp_dictionary *dictionary);

/* What NeMo takes for a letter when it splits words: those of ASCII and Latin-1. */
bool tp_is_latin_letter(int32_t code_point);

#endif
