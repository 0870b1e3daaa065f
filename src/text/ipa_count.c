#include "text/ipa_count.h"

#include "text/script.h"
#include "text/unicode.h"

#include <string.h>

/* Versions differ by a tenth, and in a short text by a few characters. A lone "w" is read as ten. */
enum { MARGIN_PERCENT = 10, MARGIN_CHARACTERS = 2, LETTER_NAME_CHARACTERS = 10 };
enum { FIRST_OF_SYLLABIC_SCRIPTS = 0x590, FIRST_HANGUL = 0xAC00, LAST_HANGUL = 0xD7A3 };

/* In tenths of a character. From Hebrew on, most scripts leave some vowels unwritten. */
static tp_ipa_count tenths_for(int32_t c) {
    switch (tp_character_kind_of(c)) {
    case TP_CHARACTER_NUMERAL: return (tp_ipa_count){0, 160};
    case TP_CHARACTER_SYMBOL: return (tp_ipa_count){0, 100};
    case TP_CHARACTER_LETTER: break;
    default: return (tp_ipa_count){0, 10};
    }
    if (tp_block_of(c) == TP_BLOCK_HAN) return (tp_ipa_count){20, 65};
    if (c >= FIRST_HANGUL && c <= LAST_HANGUL) return (tp_ipa_count){15, 45};
    if (c >= FIRST_OF_SYLLABIC_SCRIPTS && tp_script_of(c) != TP_SCRIPT_LATIN) return (tp_ipa_count){6, 30};
    return (tp_ipa_count){6, c >= 'A' && c <= 'Z' ? 35 : 16};
}

tp_ipa_count tp_ipa_guess(const char *text) {
    tp_ipa_count tenths = {0};
    while (*text) {
        tp_ipa_count own = tenths_for(tp_utf8_next(&text));
        tenths.least += own.least;
        tenths.most += own.most;
    }
    return (tp_ipa_count){tenths.least / 10, tenths.most / 10 + LETTER_NAME_CHARACTERS};
}

tp_status tp_ipa_counter_create(const char *language, tp_phonemizer **phonemizer, tp_error *err) {
    tp_status status = tp_phonemizer_create(language, "", (tp_phone_set){0}, phonemizer, err);
    if (status == TP_OK) return TP_OK;
    tp_phonemizer_destroy(*phonemizer);
    *phonemizer = NULL;
    return status == TP_ERR_USAGE || strcmp(err->code, "no_espeak") == 0 ? TP_OK : status;
}

tp_status tp_ipa_count_of(const char *text, const char *language, tp_phonemizer *phonemizer, tp_transcript *transcript,
                          tp_ipa_count *count, tp_error *err) {
    *count = tp_ipa_guess(text);
    if (!phonemizer) return TP_OK;
    tp_front_end front_end = {.units = TP_UNITS_IPA, .phonemizer = phonemizer};
    tp_status status = tp_transcript_make(&front_end, (tp_written){text, language}, TP_WITH_PHONES, transcript, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
    const tp_buf *roles = &transcript->pronunciation.roles;
    int64_t n_all = (int64_t)roles->size - 2, n_unmarked = n_all; /* without the two outer spaces */
    for (size_t i = 0; i < roles->size; i++) n_unmarked -= roles->data[i] == TP_TOKEN_PUNCTUATION;
    int64_t least = n_unmarked * (100 - MARGIN_PERCENT) / 100 - MARGIN_CHARACTERS;
    *count = (tp_ipa_count){least > 0 ? least : 0, n_all * (100 + MARGIN_PERCENT) / 100 + MARGIN_CHARACTERS, true};
    return TP_OK;
}
