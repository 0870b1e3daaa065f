/* The spoken form of LJSpeech's lines against what its reader said. */
#include "support/support.h"
#include "text/spoken/expand.h"
#include "text/spoken/scan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tp_error err;
static tp_expansions expansions;
static tp_buf spoken, ours, theirs;

#define MONTHS "january|february|march|april|may|june|july|august|september|october|november|december"
static const char CARDINALS[] =
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|"
    "sixteen|seventeen|eighteen|nineteen|twenty|thirty";
static const char ORDINALS[] =
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth|"
    "fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth|thirtieth";
static const char OTHER_NUMBER_WORDS[] =
    "forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|billion|point|half|"
    "quarter|quarters|dollar|dollars|cent|cents|pound|pounds|shillings|pence|percent";

/* The words of the numbers, without "and" and with "zero" for "oh". Beside a month, an ordinal counts as its cardinal.
 */
static void list_number_words(const char *text, tp_buf *words) {
    enum { MONTH_BYTES_AWAY = 24 };
    tp_buf_clear(words);
    for (const char *at = text; *at; at++) {
        if (!isalnum((unsigned char)*at) || (at > text && isalnum((unsigned char)at[-1]))) continue;
        size_t index;
        bool is_day = false;
        if (tp_match_any_case(ORDINALS, at, &index)) {
            const char *near = at - text > MONTH_BYTES_AWAY ? at - MONTH_BYTES_AWAY : text;
            for (; *near && near < at + MONTH_BYTES_AWAY; near++)
                is_day |= isupper((unsigned char)*near) && tp_match_any_case(MONTHS, near, NULL);
            tp_buf_printf(words, is_day ? "c%zu " : "o%zu ", index);
        } else if (tp_match_any_case(CARDINALS, at, &index))
            tp_buf_printf(words, "c%zu ", index);
        else if (tp_match_any_case(OTHER_NUMBER_WORDS, at, &index))
            tp_buf_printf(words, "w%zu ", index);
        else if (tp_match_any_case("oh|zero", at, NULL))
            tp_buf_puts(words, "zero ");
        else if (isdigit((unsigned char)*at))
            tp_buf_puts(words, "unread ");
    }
}

static bool agrees(const char *text, const uint8_t *choices) {
    tp_buf_clear(&spoken);
    tp_expansions_put(text, &expansions, choices, &spoken);
    list_number_words(spoken.data, &ours);
    return strcmp(tp_buf_text(&ours), tp_buf_text(&theirs)) == 0;
}

static bool some_choice_agrees(const char *text) {
    enum { MAX_EXPANSIONS = 32, MAX_TRIES = 20000 };
    uint8_t choices[MAX_EXPANSIONS] = {0};
    assert_true(expansions.count <= MAX_EXPANSIONS);
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        if (agrees(text, choices)) return true;
        size_t i = 0;
        while (i < expansions.count && ++choices[i] == expansions.items[i].n_readings) choices[i++] = 0;
        if (i == expansions.count) break;
    }
    return false;
}

/* Whether each expansion is of a symbol, a Roman numeral or an abbreviation that the books are known to use. */
static void check_only_abbreviations_change(const char *text) {
    static const char known[] =
        "&|Mr|Mrs|Messrs|Dr|Drs|St|Ft|Co|Jr|Esq|Rev|Hon|Lt|Col|Capt|Maj|Gen|Sgt|Gov|Inc|Ltd|No|etc|viz|i.e|e.g";
    for (size_t i = 0; i < expansions.count; i++) {
        const char *start = text + expansions.items[i].start, *end = text + expansions.items[i].end;
        bool is_roman = start + strspn(start, "IVX.") >= end &&
                        tp_follows("George|William|Charles|James|Henry|Edward|War|Chapter", text, start);
        check(is_roman || *start == '&' || tp_match_any_case(known, start, NULL), "\"%.*s\" changes in: %s",
              (int)(end - start), start, text);
    }
}

static void numbers_are_read_as_the_reader_did(void **state) {
    (void)state;
    char *rows = test_keep(strdup(test_read(test_data_path("text/ljspeech_odd_chapters.csv"), NULL)));
    int n_lines = 0, n_first = 0, n_some = 0;
    for (char *row; (row = strsep(&rows, "\n")) && *row;) {
        strsep(&row, "|");
        const char *text = strsep(&row, "|");
        assert_ok(tp_expand(text, "en", &expansions, &err));
        if (!strpbrk(text, "0123456789")) {
            check_only_abbreviations_change(text);
            continue;
        }
        list_number_words(row, &theirs);
        n_lines++, n_first += agrees(text, NULL), n_some += some_choice_agrees(text);
    }
    printf("Of %d lines with digits, the first readings are right in %d (%.1f%%), and some readings in %d (%.1f%%).\n",
           n_lines, n_first, 100.0 * n_first / n_lines, n_some, 100.0 * n_some / n_lines);
    assert_true(n_lines > 700);
    assert_true(n_first >= 0.92 * n_lines);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_read_as_the_reader_did)};
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_expansions_free(&expansions);
    tp_buf_free(&spoken);
    tp_buf_free(&ours);
    tp_buf_free(&theirs);
    return n_failed;
}
