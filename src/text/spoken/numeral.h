/* A number as it is written, and the ways to say it. */
#ifndef TP_TEXT_SPOKEN_NUMERAL_H
#define TP_TEXT_SPOKEN_NUMERAL_H

#include "text/spoken/readings.h"

enum { TP_MAX_SPELLED_DIGITS = 15 }; /* longer numbers are read digit by digit */

typedef struct {
    const char *start, *end;
    size_t count;  /* of digits, which may be none */
    int64_t value; /* -1 if there are too many */
    bool leading_zero;
} tp_digits;

typedef struct {
    tp_digits whole, decimals;
    bool grouped;
    const char *end;
} tp_numeral;

tp_digits tp_scan_digits(const char *at);
/* Takes the language's group and decimal separators too. False if there is no number at `at`. */
bool tp_scan_numeral(const tp_reader *reader, const char *at, tp_numeral *numeral);

static inline bool tp_is_integer(const tp_numeral *numeral) {
    return !numeral->decimals.count && numeral->whole.value >= 0 && !numeral->whole.leading_zero;
}

/* In one rule set. */
tp_readings tp_say_in(tp_reader *reader, const char *rule_set, int64_t value);
/* In every gender and case. `likeliest` is a rule set, or NULL for the plainest. */
tp_readings tp_say_cardinal(tp_reader *reader, int64_t value, const char *likeliest);
tp_readings tp_say_ordinal(tp_reader *reader, int64_t value, const char *likeliest);

/* One by one, without the separators between them. */
tp_readings tp_say_digits(tp_reader *reader, const tp_digits *digits);
/* From 0 to 99 as the second half of a year or a time: "oh five". */
tp_readings tp_say_pair(tp_reader *reader, int64_t value);
/* From 100 to 9999: "nineteen oh five", "one forty-three". */
tp_readings tp_say_in_pairs(tp_reader *reader, int64_t value);
tp_readings tp_say_year(tp_reader *reader, int64_t value);
/* A number that names something, as a room's does. */
tp_readings tp_say_label(tp_reader *reader, const tp_digits *digits);
/* A number that counts or measures something, with its decimals. */
tp_readings tp_say_amount(tp_reader *reader, const tp_numeral *numeral, const char *likeliest);

#endif
