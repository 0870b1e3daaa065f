/* How a language writes and says numbers, beyond what ICU knows.
 * A list has "|" between its items. Any field may be NULL, and then the language does not have that form. An array ends
 * with an item of zeros. Rule sets are ICU's, without "%spellout-". */
#ifndef TP_TEXT_SPOKEN_CONVENTIONS_H
#define TP_TEXT_SPOKEN_CONVENTIONS_H

#include "text/language.h"

typedef struct {
    const char *written, *spoken;
} tp_substitution;

/* Words beside a number that decide its gender, case or form. */
typedef struct {
    const char *words, *rule_set;
} tp_cue;

typedef struct {
    const char *signs;
    const char *one, *many;    /* lists of readings, as are the rest */
    const char *after_million; /* such as "de dólares", where it is not `many` */
    const char *one_cent, *cents;
    const char *rule_set; /* for a feminine name */
} tp_currency;

typedef enum {
    TP_ANYWHERE,
    TP_BEFORE_NAME,   /* "Gen. Lee", whose full stop ends no sentence */
    TP_AFTER_NAME,    /* "Elm St." */
    TP_BEFORE_NUMBER, /* "No. 5" */
} tp_abbreviation_place;

typedef struct {
    const char *written; /* without its last full stop; if it starts in lower case, it may be capitalised */
    const char *spoken;  /* a list */
    tp_abbreviation_place place;
    bool stop_is_optional;
} tp_abbreviation;

typedef struct {
    const char *names, *abbreviations;     /* lists of twelve */
    const char *before_day, *before_month; /* "the" and "of", in "the fifth of May" */
    const char *day_first_regions;         /* where 5/11/1990 is in November */
    const char *full_hour, *hours, *day_halves;
} tp_calendar;

typedef struct {
    const char *headings; /* "Chapter IV" */
    const char *series;   /* "World War I", whose I is never the pronoun */
    const char *rulers;   /* "Henry IV" */
    const char *article;
    const char *not_after_pronoun; /* words that show the I before them to be a numeral */

    /* For a language that has no `article` for all rulers alike. Only unmistakable numerals are then read. */
    const char *queens;
    const tp_cue *ruler_forms, *queen_forms; /* an article, which may be "", and its ordinal; the likeliest first */
    int last_ruler_ordinal, last_heading_ordinal; /* above these, the cardinal is likelier */
    const char *nouns_after;                      /* "secolo" in "XIX secolo" */
    const char *suffixes;                         /* "e" in "XIXe siècle" */
    bool ordinals_have_stop;                      /* "Ludwig XIV." */
} tp_roman_numerals;

typedef struct {
    const char *conjunction, *article, *over;
    const char *half, *halves, *quarter, *quarters;
} tp_fraction_words;

typedef struct {
    const char *languages;

    const char *plain_rule_set;                 /* where it is not "numbering" */
    const char *counted_rule_set;               /* before a noun */
    const tp_cue *counted_cues;                 /* nouns that need another */
    const tp_substitution *short_starts;        /* "a hundred" for "one hundred" */
    const tp_substitution *decimal_corrections; /* of ICU's words */
    const char *point;                          /* where ICU has no word */
    const char *oh;                             /* another word for the digit 0; with it, years are read in pairs */
    const char *hundred, *hundred_and;          /* for "fourteen hundred and five" */
    const char *range;                          /* between the ends of "10-20" */
    const char *before_ranges;                  /* words after which "476-1453" is no telephone number */
    const char *plus;
    const char *labels;                   /* words after which a number is a name, as in "room 143" */
    const char *calibres;                 /* words before which ".38" is "thirty-eight" */
    const char *before_telephone_numbers; /* "call 911" */
    const char *books, *chapter, *verse;  /* for "John 3:16" */

    const tp_substitution *ordinal_suffixes;      /* a list of suffixes, and how the ordinal then ends */
    const tp_cue *ordinal_cues;                   /* before the number */
    const tp_cue *ordinal_nouns;                  /* after it */
    const char *cardinal_suffixes;                /* those that more often end a cardinal, unless the number is round */
    const char *before_ordinals, *before_degrees; /* words that show which of the two "30°" is */
    const char *months, *day_rule_set;

    const char *before_years;       /* words that show 1492 to be a year */
    const tp_cue *after_years;      /* the same, after it */
    const char *counted_nouns;      /* words after it that show it to be a count */
    const char *plural_ending;      /* which does so too, and makes decades */
    const char *false_plurals;      /* words that merely end so */
    const tp_substitution *plurals; /* the end of a number, and of its plural; the first that fits */
    const char *decade_endings;     /* added to the number as it is, as in "1980er" */

    const tp_currency *currencies;
    const char *before_cents;             /* a list */
    const tp_substitution *scales;        /* "million" in "$5 million"; lists, with any singular last */
    const char *small_scales;             /* those below a million, as they are spoken */
    const char *money_scales;             /* those that stand for the currency too, as in "$3 grand" */
    const char *before_currency;          /* "de" in "2 millones de €" */
    const char *indefinite_articles;      /* after which a unit is singular, as in "a $20 bill" */
    const tp_substitution *decimal_units; /* those that are units only after decimals, as in "9.58s" */
    const tp_substitution *units;         /* a list of symbols and ICU's name, besides tp_common_units */
    const char *word_units;               /* those that are also words, and need a full stop inside the sentence */

    const tp_calendar *calendar;
    const tp_fraction_words *fractions;
    const tp_roman_numerals *roman_numerals;
    const tp_substitution *symbols;   /* `spoken` is a list */
    const char *number_symbols;       /* those that are read only before a number */
    const tp_substitution *operators; /* read only between numbers */
    const char *minus;                /* a hyphen in an equation */
    const char *times, *by;           /* lists, for "2x" and for "2x4" */
    const char *per;
    const tp_substitution *per_units; /* what may follow the slash of "$5/month" */
    const tp_abbreviation *abbreviations;
    const char *word_abbreviations; /* those that are also words, and may end a sentence */
    const char *before_words;       /* what shows them to be that */
    const char *after_ranks;        /* what shows them not to be, as in "She was no. 2 in the world" */
    const char *sentence_starts;    /* capitalised words that are no names */

    bool spaces_group;       /* "10 500" is one number, although ICU's separator is another */
    bool short_starts_first; /* they are likelier than the full ones */
    bool whole_decimals;     /* 3,14 is more often "three comma fourteen" */
    bool has_codes;          /* "A4", "B-52" and "555-0100" are read */
    bool dot_ordinals;       /* "3." can be an ordinal before a capital too */
    bool bare_ordinals;      /* "3" can be an ordinal */
    bool capital_nouns;      /* a capital shows a noun */
    bool years_first;        /* 1492 by itself is more often a year than a count */
} tp_conventions;

extern const tp_conventions tp_english_conventions;
extern const tp_substitution tp_common_units[];

/* The rule set of the cue that stands at `at`, or NULL. */
const char *tp_cue_at(const tp_cue *cues, const char *at);
/* The rule set for a number that counts the noun at `at`, or NULL for the plainest. */
const char *tp_counted_rule_set(const tp_conventions *conventions, const char *at);

/* Whether the word at `at` is one that a number counts. */
bool tp_at_counted_noun(const tp_conventions *conventions, const char *at);

/* Never NULL. */
const tp_conventions *tp_conventions_of(tp_language language);

#endif
