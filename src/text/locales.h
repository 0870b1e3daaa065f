/* The locales of NeMo's IPA tokenizer, and their punctuation (ipa_lexicon.py). Marks are separated by spaces. */
#ifndef TP_TEXT_LOCALES_H
#define TP_TEXT_LOCALES_H

#include "text/arguments.h"

#define TP_BASIC_MARKS ", . ! ? - : ; / \" ( ) [ ] { }"

/* These are in code-point order, which decides the ids of the character tokenizers. */
#define TP_SORTED_MARKS "! \" ( ) , - . / : ; ? [ ] { }"
#define TP_SPANISH_MARKS TP_SORTED_MARKS " ¡ « » ¿ ‹ ›"
#define TP_GERMAN_MARKS TP_SORTED_MARKS " « » \u2012 \u2013 \u2014 ‘ ‚ “ „ ‹ ›"
#define TP_FRENCH_MARKS TP_SORTED_MARKS " « » \u0300 \u0301 \u0302 \u0308 \u0327 \u2013 “ ” … ‹ ›"
/* "˞↓" is one symbol in NeMo's list. No character matches it, but it takes up an id. */
#define TP_ITALIAN_MARKS TP_SORTED_MARKS " « » ʰ ʱ ʲ ʴ ʷ ˞↓ ˠ ˤ \u2012 \u2013 \u2014 ‘ ’ ‚ “ ” „ ‹ › ↑ → ↗ ↘"

typedef struct {
    const char *name, *punctuation;
    bool is_english, is_french;
} tp_locale;

/* Whether NeMo 3.0 has the locale and 2.4 does not. */
bool tp_locale_is_new(const char *name);

/* Reads the argument `locale`. Absent, it is en-US; None has no rules of its own. */
tp_status tp_locale_find(const tp_arguments *arguments, const tp_locale **locale, tp_error *err);

#endif
