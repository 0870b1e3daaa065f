/* ICU's words for the numbers and units of one language.
 * ICU survives many failed allocations with a wrong result and no error. Only errno shows them, so a caller clears it
 * first, and if it is then ENOMEM trusts neither the words nor the speller. */
#ifndef TP_TEXT_SPOKEN_SPELLER_H
#define TP_TEXT_SPOKEN_SPELLER_H

#include "base/buffer.h"

enum { TP_MAX_RULE_SETS = 96, TP_WORD_BYTES = 64, TP_PHRASE_BYTES = 2048 };

typedef enum { TP_CARDINAL, TP_ORDINAL, TP_OTHER_FORM } tp_number_form;

/* One gender and case of one form. */
typedef struct {
    char name[TP_WORD_BYTES]; /* without ICU's "%spellout-" */
    tp_number_form form;
} tp_rule_set;

/* One thread's. */
typedef struct {
    tp_rule_set rule_sets[TP_MAX_RULE_SETS];
    size_t n_rule_sets;
    int32_t group_separator, decimal_separator;
    bool groups_of_two; /* before the last three digits, as in India */
    char digits[10][TP_WORD_BYTES];
    char point[TP_WORD_BYTES]; /* with the spaces around it; "" if decimals are not read as a word and digits */
    char minus[TP_WORD_BYTES]; /* with the space after it; "" if it does not come before the number */
    char locale[TP_WORD_BYTES];
    void *format;
} tp_speller;

/* Whether ICU has rules of that language's own. For the others it would silently give English. */
tp_status tp_speller_exists(const char *language, bool *exists, tp_error *err);

/* The speller must exist. */
tp_status tp_speller_create(const char *language, tp_speller **speller, tp_error *err);
void tp_speller_destroy(tp_speller *speller);

/* These give only letters, marks, spaces, hyphens and apostrophes, and are false where ICU has no such words. */
bool tp_spell(tp_speller *speller, const char *rule_set, int64_t value, char words[TP_PHRASE_BYTES]);
bool tp_spell_decimal(tp_speller *speller, const char *rule_set, double value, char words[TP_PHRASE_BYTES]);

/* What is said before and after an amount of an ICU unit, such as "" and " kilometers". `amount` is like "-2.50". */
bool tp_spell_unit(tp_speller *speller, const char *unit, const char *amount, char before[TP_PHRASE_BYTES],
                   char after[TP_PHRASE_BYTES]);

#endif
