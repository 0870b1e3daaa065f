#include "text/spoken/speller.h"

#include "text/language.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/uloc.h>
#include <unicode/unum.h>
#include <unicode/unumberformatter.h>
#include <unicode/ures.h>
#include <unicode/ustring.h>

enum {
    PHRASE_UNITS = TP_PHRASE_BYTES / 4,
    NAMES_UNITS = TP_MAX_RULE_SETS * TP_WORD_BYTES,
    ZERO_WIDTH_NON_JOINER = 0x200C
};

static const char RULE_SET_PREFIX[] = "%spellout-";

static bool succeeded(UErrorCode status) {
    if (status == U_MEMORY_ALLOCATION_ERROR) errno = ENOMEM;
    return U_SUCCESS(status);
}

/* Keeps the language, script and region. A tag's extensions could choose other digits, and are left out. */
static void make_locale(const char *language, char locale[TP_WORD_BYTES], UErrorCode *status) {
    char tag[TP_WORD_BYTES], full[ULOC_FULLNAME_CAPACITY] = "";
    snprintf(tag, sizeof tag, "%s", language);
    for (char *c = tag; (c = strchr(c, '_'));) *c = '-';
    uloc_forLanguageTag(tag, full, sizeof full - 1, NULL, status);
    snprintf(locale, TP_WORD_BYTES, "%.*s", (int)strcspn(full, "@"), full);
}

tp_status tp_speller_exists(const char *language, bool *exists, tp_error *err) {
    *exists = false;
    if (!tp_language_of(language).code[0]) return TP_OK;
    char locale[TP_WORD_BYTES];
    UErrorCode status = U_ZERO_ERROR;
    errno = 0;
    make_locale(language, locale, &status);
    UResourceBundle *rules = ures_open("ICUDATA-rbnf", locale, &status);
    if (U_SUCCESS(status) && status != U_USING_DEFAULT_WARNING) {
        /* The language is compared because a locale can inherit from another's, as hi-Latn does from English. */
        tp_language found = tp_language_of(ures_getLocaleByType(rules, ULOC_ACTUAL_LOCALE, &status));
        *exists = found.code[0] && tp_language_is(tp_language_of(locale), found.code);
    }
    ures_close(rules);
    return status == U_MEMORY_ALLOCATION_ERROR || errno == ENOMEM ? tp_fail_memory(err) : TP_OK;
}

/* ICU's words hold soft hyphens, zero-width spaces and commas, and are digits where its rules end. */
static bool take_words(const UChar *text, int32_t length, char words[TP_PHRASE_BYTES]) {
    int32_t size = 0;
    for (int32_t i = 0; i < length;) {
        UChar32 c;
        U16_NEXT(text, i, length, c);
        if (c == ',' || (u_charType(c) == U_FORMAT_CHAR && c != ZERO_WIDTH_NON_JOINER)) continue;
        if (u_isUWhiteSpace(c)) c = ' ';
        if (c == 0x2019) c = '\'';
        bool in_word = U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_NL_MASK);
        if (!in_word && c != ' ' && c != '-' && c != '\'' && c != ZERO_WIDTH_NON_JOINER) return false;
        if (c != ' ' || size == 0 || words[size - 1] != ' ') U8_APPEND_UNSAFE(words, size, c);
    }
    words[size] = '\0';
    return true;
}

static bool take_number(const UChar *text, int32_t length, char words[TP_PHRASE_BYTES]) {
    while (length > 0 && text[length - 1] == ' ') length--;
    while (length > 0 && text[0] == ' ') text++, length--;
    return take_words(text, length, words) && words[0] && words[0] != '-';
}

static void choose_rule_set(tp_speller *speller, const char *rule_set, UErrorCode *status) {
    UChar name[sizeof RULE_SET_PREFIX + TP_WORD_BYTES];
    int32_t prefix_length = sizeof RULE_SET_PREFIX - 1, length = (int32_t)strlen(rule_set);
    u_charsToUChars(RULE_SET_PREFIX, name, prefix_length);
    u_charsToUChars(rule_set, name + prefix_length, length);
    unum_setTextAttribute(speller->format, UNUM_DEFAULT_RULESET, name, prefix_length + length, status);
}

bool tp_spell(tp_speller *speller, const char *rule_set, int64_t value, char words[TP_PHRASE_BYTES]) {
    UChar text[PHRASE_UNITS];
    UErrorCode status = U_ZERO_ERROR;
    choose_rule_set(speller, rule_set, &status);
    int32_t length = unum_formatInt64(speller->format, value, text, PHRASE_UNITS, NULL, &status);
    return succeeded(status) && take_number(text, length, words);
}

bool tp_spell_decimal(tp_speller *speller, const char *rule_set, double value, char words[TP_PHRASE_BYTES]) {
    UChar text[PHRASE_UNITS];
    UErrorCode status = U_ZERO_ERROR;
    choose_rule_set(speller, rule_set, &status);
    int32_t length = unum_formatDouble(speller->format, value, text, PHRASE_UNITS, NULL, &status);
    return succeeded(status) && take_number(text, length, words);
}

bool tp_spell_unit(tp_speller *speller, const char *unit, const char *amount, char before[TP_PHRASE_BYTES],
                   char after[TP_PHRASE_BYTES]) {
    char skeleton[PHRASE_UNITS];
    UChar text[PHRASE_UNITS];
    const char *point = strchr(amount, '.');
    int32_t length = snprintf(skeleton, sizeof skeleton, "unit/%s unit-width-full-name latin %s", unit,
                              point ? ".0+" : "precision-integer");
    u_charsToUChars(skeleton, text, length);
    UErrorCode status = U_ZERO_ERROR;
    UNumberFormatter *formatter = unumf_openForSkeletonAndLocale(text, length, speller->locale, &status);
    UFormattedNumber *result = unumf_openResult(&status);
    unumf_formatDecimal(formatter, amount, -1, result, &status);
    length = unumf_resultToString(result, text, PHRASE_UNITS, &status);
    unumf_closeResult(result);
    unumf_close(formatter);
    if (!succeeded(status)) return false;
    int32_t start = 0, end = length;
    while (start < end && !u_isdigit(text[start])) start++;
    while (start < end && !u_isdigit(text[end - 1])) end--;
    return start < end && take_words(text, start, before) && take_words(text + end, length - end, after);
}

static tp_number_form form_of(const char *name) {
    if (strstr(name, "ordinal")) return TP_ORDINAL;
    return strstr(name, "year") || strstr(name, "days") || strstr(name, "financial") ? TP_OTHER_FORM : TP_CARDINAL;
}

static void list_rule_sets(tp_speller *speller, UErrorCode *status) {
    UChar wide[NAMES_UNITS];
    char names[NAMES_UNITS] = "", *rest = names;
    int32_t length = unum_getTextAttribute(speller->format, UNUM_PUBLIC_RULESETS, wide, NAMES_UNITS - 1, status);
    u_strToUTF8(names, sizeof names - 1, NULL, wide, length, status);
    for (char *name; (name = strsep(&rest, ";")) && speller->n_rule_sets < TP_MAX_RULE_SETS;) {
        if (strncmp(name, RULE_SET_PREFIX, sizeof RULE_SET_PREFIX - 1) != 0) continue;
        tp_rule_set *set = &speller->rule_sets[speller->n_rule_sets++];
        snprintf(set->name, sizeof set->name, "%s", name + sizeof RULE_SET_PREFIX - 1);
        set->form = form_of(name);
    }
}

/* Those that go with the digits 0 to 9. Arabic's own two separators are known to the scanner. */
static void find_separators(tp_speller *speller, UErrorCode *status) {
    char locale[2 * TP_WORD_BYTES];
    snprintf(locale, sizeof locale, "%s@numbers=latn", speller->locale);
    UNumberFormat *format = unum_open(UNUM_DECIMAL, NULL, 0, locale, NULL, status);
    if (U_SUCCESS(*status)) {
        UChar group[8] = {0}, decimal[8] = {0};
        unum_getSymbol(format, UNUM_GROUPING_SEPARATOR_SYMBOL, group, TP_COUNT(group), status);
        unum_getSymbol(format, UNUM_DECIMAL_SEPARATOR_SYMBOL, decimal, TP_COUNT(decimal), status);
        speller->group_separator = group[0], speller->decimal_separator = decimal[0];
        speller->groups_of_two = unum_getAttribute(format, UNUM_SECONDARY_GROUPING_SIZE) == 2;
    }
    unum_close(format);
}

/* Copies what `whole` has between `start` and `end`, if it has that form. */
static void take_middle(const char *whole, const char *start, const char *end, char middle[TP_WORD_BYTES]) {
    size_t size = strlen(whole), start_size = strlen(start), end_size = strlen(end);
    if (size <= start_size + end_size || size - start_size - end_size >= TP_WORD_BYTES) return;
    if (strncmp(whole, start, start_size) != 0 || strcmp(whole + size - end_size, end) != 0) return;
    memcpy(middle, whole + start_size, size - start_size - end_size);
}

/* ICU has no list of these words, so they are taken from what it says of 7.5 and -7. */
static void find_words(tp_speller *speller) {
    char words[TP_PHRASE_BYTES];
    for (int digit = 0; digit < 10; digit++)
        if (tp_spell(speller, "numbering", digit, words)) take_middle(words, "", "", speller->digits[digit]);
    if (tp_spell_decimal(speller, "numbering", 7.5, words))
        take_middle(words, speller->digits[7], speller->digits[5], speller->point);
    if (tp_spell(speller, "numbering", -7, words)) take_middle(words, "", speller->digits[7], speller->minus);
}

tp_status tp_speller_create(const char *language, tp_speller **speller, tp_error *err) {
    tp_speller *made = calloc(1, sizeof *made);
    if (!made) return tp_fail_memory(err);
    UErrorCode status = U_ZERO_ERROR;
    errno = 0;
    make_locale(language, made->locale, &status);
    made->format = unum_open(UNUM_SPELLOUT, NULL, 0, made->locale, NULL, &status);
    if (U_SUCCESS(status)) list_rule_sets(made, &status);
    find_separators(made, &status);
    if (succeeded(status)) find_words(made);
    bool out_of_memory = errno == ENOMEM;
    if (U_SUCCESS(status) && !out_of_memory) {
        *speller = made;
        return TP_OK;
    }
    tp_speller_destroy(made);
    if (out_of_memory) return tp_fail_memory(err);
    return tp_fail(err, TP_ERR_SYSTEM, "icu_failed",
                   "ICU cannot load its numbers for %s (%s); free some memory, or reinstall ICU", language,
                   u_errorName(status));
}

void tp_speller_destroy(tp_speller *speller) {
    if (!speller) return;
    unum_close(speller->format);
    free(speller);
}
