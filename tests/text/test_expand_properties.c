/* What holds for the spoken form of any text, on lines that are made at random. */
#include "support/support.h"
#include "text/expand_promises.h"
#include "text/tokenizer.h"
#include "text/wording.h"

#include <string.h>
#include <unicode/uenum.h>
#include <unicode/ures.h>

enum { N_LINES = 1500, MAX_PIECES = 8 };

static tp_error err;
static tp_expansions expansions;
static tp_buf text, spoken;

/* In a piece, D is any digit and N any but 0. */
static const struct {
    const char *language, *tokenizer, *pieces;
} READABLE[] = {
    {"en", "EnglishCharsTokenizer",
     "N|ND|NDD|1DDD|NDDDDDDD|0DD|N,DDD|ND,DDD,DDD|D.DD|-ND|$ND.DD|£N,DDD|€N million|ND%|N.D km|N lbs.|N°C|N4th|19D0s|"
     "N:3D|N:0D pm|May 1D|1D May|N/1D/19DD|N 1/2|¾|ND-NDD|AN|B-ND|No. NDD|Mr. Hill|St. Paul|Elm St.|etc.|R&D|"
     "Henry VIII|Chapter IV|Messrs. Hill|in Feb|N fl oz|men|I|The|"
     "$N/month|N x N|N - N = N|<N mm|Nx|Nam|Psalm ND:N|said no. ND|$N grand"},
    {"de", "GermanCharsTokenizer",
     "N|NDD|1DDD|N.DDD.DDD|D,DD|-N|am ND. Mai|der N. Tag|ND,DD €|N Mio. $|ND %|N km|N-ND|und|19D0er|Karl V. "
     "und|Kapitel IV"},
    {"es", "SpanishCharsTokenizer",
     "N|NDD|1DDD|N.DDD.DDD|D,DD|-N|ND.º|Nª|ND,DD €|NDD £|N millones $|ND %|N km|años|"
     "Luis XIV|Isabel I|siglo V|$N mil"},
    {"fr", "FrenchCharsTokenizer",
     "N|NDD|1DDD|N DDD DDD|D,DD|-N|1er|N2e|ND,DD €|N 000 000 €|ND %|N km|ans|"
     "Louis XIV|XIXe siècle"},
    {"it", "ItalianCharsTokenizer",
     "N|NDD|1DDD|N.DDD.DDD|D,DD|-N|ND°|Nª|ND,DD €|N milioni $|ND%|N km|anni|"
     "XIX secolo|Pio X"},
    {"pt", NULL, "N|NDD|1DDD|N.DDD.DDD|D,DD|-N|NDº|Nª|R$ ND,DD|ND%|N km|anos|Pedro II|século XIX"},
    {"ru", NULL, "N|NDD|1DDD году|N DDD DDD|D,DN|-N|N-го|N мая|ND %|книг"},
};

static const char SCRAPS[] =
    "N|DD|DDD|1DDD|0|.|,|:|/|-|–| | | |$|€|%|°|&|+|=|#|§|'|½|²|\u0301|٣|５|年|st|th|s|e|º|km|m|pm|A|I|IV|"
    "Mr|No|St|May|Henry|Chapter|million|é";

static void put_piece(const char *pieces, uint64_t *random) {
    size_t count = 1;
    for (const char *c = pieces; *c; c++) count += *c == '|';
    for (size_t skip = test_random(random) % count; skip > 0; skip--) pieces = strchr(pieces, '|') + 1;
    for (const char *c = pieces; *c && *c != '|'; c++) {
        bool is_digit = (*c == 'D' && (c == pieces || c[-1] != '&')) || (*c == 'N' && c[1] != 'o');
        int least = *c == 'N';
        tp_buf_putc(&text, (char)(is_digit ? '0' + least + (int)(test_random(random) % (10 - least)) : *c));
    }
}

static void make_line(const char *pieces, const char *between, uint64_t *random) {
    tp_buf_clear(&text);
    for (size_t n = 1 + test_random(random) % MAX_PIECES; n > 0; n--) {
        put_piece(pieces, random);
        if (n > 1) tp_buf_puts(&text, between);
    }
}

/* Leaves the text with a reading at random for each expansion in `spoken`. */
static void expand_checked(const char *language, uint64_t *random) {
    assert_ok(tp_expand(text.data, language, &expansions, &err));
    const char *broken = broken_promise(text.data, &expansions);
    check(!broken, "%s \"%s\" breaks this: %s", language, text.data, broken);
    uint8_t choices[4 * MAX_PIECES];
    assert_true(expansions.count <= TP_COUNT(choices));
    for (size_t i = 0; i < expansions.count; i++)
        choices[i] = (uint8_t)(test_random(random) % expansions.items[i].n_readings);
    tp_buf_clear(&spoken);
    tp_expansions_put(text.data, &expansions, choices, &spoken);
}

static void check_second_pass(const char *language) {
    assert_ok(tp_expand(spoken.data, language, &expansions, &err));
    check(expansions.count == 0, "%s \"%s\" gave \"%s\", which changes again", language, text.data, spoken.data);
}

/* Or else `verify` would refuse what `build` wrote. */
static void check_wording(void) {
    tp_wording_work work = {0};
    assert_ok(tp_wording_check(&work, text.data, spoken.data, &err));
    tp_wording_work_free(&work);
}

static void readable_text_keeps_no_digit_and_loses_no_letter(void **state) {
    (void)state;
    uint64_t random = 1;
    tp_encoded encoded = {0};
    for (size_t i = 0; i < TP_COUNT(READABLE); i++) {
        tp_tokenizer *tokenizer = NULL;
        if (READABLE[i].tokenizer) {
            tp_tokenizer_spec spec = tp_tokenizer_defaults(READABLE[i].tokenizer);
            assert_ok(tp_tokenizer_create(&spec, &tokenizer, &err));
        }
        for (int line = 0; line < N_LINES; line++) {
            make_line(READABLE[i].pieces, line % 2 ? ", " : "; ", &random);
            expand_checked(READABLE[i].language, &random);
            check(!has_digit(spoken.data), "\"%s\" gave \"%s\"", text.data, spoken.data);
            if (tokenizer) assert_ok(tp_tokenizer_encode(tokenizer, spoken.data, &encoded, &err));
            check(!tokenizer || encoded.dropped.count == 0, "the tokenizer drops part of \"%s\"", spoken.data);
            check_wording();
            check_second_pass(READABLE[i].language);
        }
        tp_tokenizer_destroy(tokenizer);
    }
    tp_encoded_free(&encoded);
}

static void a_second_pass_over_any_text_changes_nothing(void **state) {
    (void)state;
    uint64_t random = 2;
    for (size_t i = 0; i < TP_COUNT(READABLE); i++)
        for (int line = 0; line < 10 * N_LINES; line++) {
            make_line(SCRAPS, "", &random);
            expand_checked(READABLE[i].language, &random);
            check_second_pass(READABLE[i].language);
        }
}

static void every_language_of_icu_reads_whole_numbers(void **state) {
    (void)state;
    uint64_t random = 3;
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration *locales = ures_openAvailableLocales("ICUDATA-rbnf", &status);
    size_t n_locales = 0;
    for (const char *locale; (locale = uenum_next(locales, NULL, &status)); n_locales++) {
        check(tp_can_expand(locale), "%s", locale);
        for (int line = 0; line < 20; line++) {
            make_line("D|ND|NDD|1DDD|NDDDDD|NDDDDDDDDDDDDD|00D|NDDDDDDDDDDDDDDDDDDDDDD", "; ", &random);
            expand_checked(locale, &random);
            check(!has_digit(spoken.data), "%s \"%s\" gave \"%s\"", locale, text.data, spoken.data);
            make_line(SCRAPS, "", &random);
            expand_checked(locale, &random);
        }
    }
    uenum_close(locales);
    assert_true(n_locales >= 70);
}

static void thousands_of_digits_are_read_one_by_one(void **state) {
    (void)state;
    enum { N_DIGITS = 50000 };
    tp_buf_clear(&text);
    for (int i = 0; i < N_DIGITS; i++) tp_buf_putc(&text, '7');
    assert_ok(tp_expand(text.data, "en", &expansions, &err));
    assert_int_equal(expansions.count, 1);
    assert_int_equal(expansions.items[0].n_readings, 1);
    assert_int_equal(strlen(tp_expansion_words(&expansions, 0, 0)), N_DIGITS * strlen("seven ") - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(readable_text_keeps_no_digit_and_loses_no_letter),
                                       cmocka_unit_test(a_second_pass_over_any_text_changes_nothing),
                                       cmocka_unit_test(every_language_of_icu_reads_whole_numbers),
                                       cmocka_unit_test(thousands_of_digits_are_read_one_by_one)};
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_expansions_free(&expansions);
    tp_buf_free(&text);
    tp_buf_free(&spoken);
    return n_failed;
}
