/* The written forms that can be read. */
#ifndef TP_TEXT_SPOKEN_FORMS_H
#define TP_TEXT_SPOKEN_FORMS_H

#include "text/spoken/numeral.h"
#include "text/spoken/scan.h"

/* Returns the end of its form at `at`, or NULL if something else stands there. The form with no readings means that the
 * text must stay as it is. The caller checks that the end is not inside a word or a number. */
typedef const char *tp_form(tp_reader *reader, const char *at, tp_readings *readings);

/* These need the reader's speller. */
tp_form tp_read_money, tp_read_measure, tp_read_height, tp_read_fraction; /* quantities.c */
tp_form tp_read_time, tp_read_numeric_date, tp_read_day, tp_read_decade;  /* dates.c */
tp_form tp_read_suffixed_ordinal, tp_read_dotted_ordinal, tp_read_number; /* numbers.c */
tp_form tp_read_digit_groups, tp_read_code, tp_read_verse;                /* codes.c */
tp_form tp_read_multiplier;                                               /* operators.c */
tp_form tp_read_roman_numeral;                                            /* roman.c */

/* These do not. */
tp_form tp_read_abbreviation, tp_read_symbol; /* abbreviations.c */
tp_form tp_read_operator;                     /* operators.c */

/* Whether only numbers and operators lie between `at` and an equals sign after it. */
bool tp_in_equation(const char *at);

/* Whether a number starts at `at`, perhaps with a sign or a currency. */
bool tp_at_signed_number(const char *at);

/* Whether what looks like an abbreviation before the number at `at` more likely ends a sentence: "He said no. 12 left."
 */
bool tp_follows_last_word(const tp_reader *reader, const char *at);

/* Whether tp_read_roman_numeral would read what is at `at`. */
bool tp_at_roman_numeral(const tp_reader *reader, const char *at);

/* Whether such a numeral runs into digits, as in "Chapter IV3". */
bool tp_starts_with_roman_numeral(const tp_reader *reader, const char *at);

/* Whether a character such as ½ is at `at`. */
bool tp_at_fraction_sign(const char *at);

#endif
