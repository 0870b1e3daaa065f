/* Times of day, dates and decades. */
#include "text/spoken/forms.h"

#include <string.h>

enum { LAST_DAY = 31, LAST_MONTH = 12, HALF_DAY_HOURS = 12 };

static tp_readings say_clock(tp_reader *reader, const tp_digits *hour, int64_t minute, bool has_day_half) {
    const tp_calendar *calendar = reader->conventions->calendar;
    tp_readings readings = tp_say_in(reader, NULL, hour->value), padded = tp_say_pair(reader, hour->value);
    if (hour->leading_zero) tp_readings_merge(reader, &readings, &padded, TP_COMMON);
    tp_readings minutes = {0}, full_hour = tp_readings_of(reader, calendar->full_hour);
    bool is_24_hour = hour->value > HALF_DAY_HOURS || hour->value == 0;
    if (minute > 0)
        minutes = tp_say_pair(reader, minute);
    else {
        tp_readings hours = tp_readings_of(reader, calendar->hours);
        tp_readings_add(reader, &minutes, "", has_day_half ? TP_USUAL : TP_COMMON);
        tp_readings_merge(reader, &minutes, &full_hour, has_day_half || is_24_hour ? TP_COMMON : TP_USUAL);
        if (!has_day_half) tp_readings_merge(reader, &minutes, &hours, is_24_hour ? TP_USUAL : TP_RARE);
    }
    tp_readings_join(reader, &readings, " ", &minutes);
    return readings;
}

/* "p.m." is said as it is written and stays, but "pm" would be taken for a word. */
static const char *add_day_half(tp_reader *reader, const char *end, tp_readings *readings) {
    const char *letters = tp_skip_space(end);
    if (letters[1] == '.' && letters > end) return end;
    const char *after = tp_match_any_case(reader->conventions->calendar->day_halves, letters, NULL);
    char spelled[] = {(char)(letters[0] | 0x20), '.', (char)(after[-1] | 0x20), '.', '\0'};
    tp_readings_append(reader, readings, spelled);
    return after + (*after == '.' && after[1] != '.' && !tp_is_word_part(tp_peek(after + 1))); /* one stop is enough */
}

const char *tp_read_time(tp_reader *reader, const char *at, tp_readings *readings) {
    const tp_calendar *calendar = reader->conventions->calendar;
    tp_digits hour = tp_scan_digits(at), minute = {.end = hour.end}, second = {0};
    if (!calendar || !hour.count || hour.count > 2 || hour.value > 24) return NULL;
    char separator = *hour.end;
    if ((separator == ':' || separator == '.') && tp_at_digit(hour.end + 1)) {
        minute = tp_scan_digits(hour.end + 1);
        if (minute.count != 2 || minute.value > 59) return NULL;
        if (separator == ':' && *minute.end == ':') second = tp_scan_digits(minute.end + 1);
        if (second.count && (second.count != 2 || second.value > 59)) return NULL;
    }
    const char *end = second.count ? second.end : minute.end;
    bool has_day_half = tp_match_any_case(calendar->day_halves, tp_skip_space(end), NULL);
    bool has_full_hour = tp_match_any_case(calendar->full_hour, tp_skip_space(end), NULL);
    if (!has_day_half && !(minute.count && (separator == ':' || has_full_hour))) return NULL;
    *readings = say_clock(reader, &hour, minute.value, has_day_half || has_full_hour);
    if (second.value > 0) {
        tp_readings minutes = tp_say_pair(reader, minute.value), seconds = tp_say_pair(reader, second.value);
        *readings = tp_say_in(reader, NULL, hour.value);
        tp_readings_join(reader, readings, " ", &minutes);
        tp_readings_join(reader, readings, " ", &seconds);
    }
    return has_day_half ? add_day_half(reader, end, readings) : end;
}

static tp_readings say_day_after_month(tp_reader *reader, int64_t day) {
    tp_readings readings = tp_say_ordinal(reader, day, NULL), cardinal = tp_say_in(reader, NULL, day), full = readings;
    tp_readings_prepend(reader, reader->conventions->calendar->before_day, &full);
    tp_readings_merge(reader, &readings, &cardinal, TP_COMMON);
    tp_readings_merge(reader, &readings, &full, TP_UNCOMMON);
    return readings;
}

static tp_readings say_day_before_month(tp_reader *reader, const char *at, int64_t day) {
    const tp_calendar *calendar = reader->conventions->calendar;
    tp_readings readings = tp_say_ordinal(reader, day, NULL), cardinal = tp_say_in(reader, NULL, day), full = readings;
    tp_readings_append(reader, &full, calendar->before_month);
    tp_readings_merge(reader, &readings, &full, TP_COMMON);
    if (!tp_follows(calendar->before_day, reader->text, at)) tp_readings_prepend(reader, calendar->before_day, &full);
    tp_readings_merge(reader, &readings, &full, -TP_COMMON);
    tp_readings_merge(reader, &readings, &cardinal, TP_COMMON);
    return readings;
}

static tp_readings say_date(tp_reader *reader, const char *at, int64_t day, int64_t month, bool day_first) {
    tp_readings readings = {0};
    if (day < 1 || day > LAST_DAY || month < 1 || month > LAST_MONTH) return readings;
    const char *names = reader->conventions->calendar->names, *name = names;
    size_t size = 0;
    while (month-- > 0) tp_list_next(&names, &name, &size);
    tp_readings named = tp_readings_of_text(reader, name, name + size), after = say_day_after_month(reader, day);
    tp_readings before = say_day_before_month(reader, at, day);
    tp_readings_join(reader, &before, " ", &named);
    tp_readings_join(reader, &named, " ", &after);
    tp_readings_merge(reader, &readings, &before, day_first ? TP_COMMON : TP_UNCOMMON + TP_COMMON);
    tp_readings_merge(reader, &readings, &named, day_first ? TP_UNCOMMON : TP_USUAL);
    return readings;
}

static bool writes_day_first(const tp_reader *reader) {
    const char *region = strrchr(reader->speller->locale, '_');
    return region && tp_match(reader->conventions->calendar->day_first_regions, region + 1);
}

/* 11/22/1963, 22.11.1963 and 1963-11-22. */
const char *tp_read_numeric_date(tp_reader *reader, const char *at, tp_readings *readings) {
    tp_digits first = tp_scan_digits(at);
    char separator = *first.end;
    if (!reader->conventions->calendar || !first.count || !separator || !strchr("/-.", separator)) return NULL;
    tp_digits second = tp_scan_digits(first.end + 1);
    if (!second.count || second.count > 2 || *second.end != separator) return NULL;
    tp_digits third = tp_scan_digits(second.end + 1), year = first.count == 4 ? first : third;
    if (first.count == 4 && third.count <= 2)
        *readings = say_date(reader, at, third.value, second.value, writes_day_first(reader));
    else if (first.count <= 2 && (third.count == 4 || (third.count == 2 && separator == '/'))) {
        bool day_first = writes_day_first(reader) || separator == '.';
        tp_readings american = say_date(reader, at, second.value, first.value, false);
        tp_readings british = say_date(reader, at, first.value, second.value, true);
        tp_readings_merge(reader, readings, &american, day_first ? TP_UNCOMMON : TP_USUAL);
        tp_readings_merge(reader, readings, &british, day_first ? TP_USUAL : TP_UNCOMMON);
    }
    if (!readings->count || (year.count == 4 && year.leading_zero)) return NULL;
    tp_readings as_numbers = tp_say_in(reader, NULL, first.value), middle = tp_say_in(reader, NULL, second.value);
    tp_readings_join(reader, &as_numbers, " ", &middle);
    if (first.count != 4) tp_readings_merge(reader, readings, &as_numbers, TP_UNCOMMON);
    tp_readings years = year.count == 4 ? tp_say_year(reader, year.value) : tp_say_pair(reader, year.value);
    tp_readings_join(reader, readings, " ", &years);
    return third.end;
}

/* A month's name is capitalised, unlike "may" and "march". */
static bool follows_month(const tp_reader *reader, const char *at) {
    const tp_calendar *calendar = reader->conventions->calendar;
    if (at - reader->text < 2 || at[-1] != ' ') return false;
    const char *end = at - 1 - (at[-2] == '.'), *start = end;
    if (!tp_follows(calendar->abbreviations, reader->text, end) &&
        (*end == '.' || !tp_follows(calendar->names, reader->text, end)))
        return false;
    while (start > reader->text && (unsigned char)start[-1] < 0x80 && tp_is_word_part(start[-1])) start--;
    return tp_is_capital(*start) || !tp_match("may|march|mar", start);
}

const char *tp_read_day(tp_reader *reader, const char *at, tp_readings *readings) {
    const tp_conventions *conventions = reader->conventions;
    const tp_calendar *calendar = conventions->calendar;
    tp_numeral day;
    if (!tp_scan_numeral(reader, at, &day) || day.decimals.count || day.whole.count > 2) return NULL;
    int64_t value = day.whole.value;
    if (value < 1 || value > LAST_DAY || tp_is_word_part(tp_peek(day.end))) return NULL;
    const char *next = tp_skip_space(day.end);
    if (!calendar) {
        if (!conventions->day_rule_set || !tp_match_any_case(conventions->months, next, NULL)) return NULL;
        tp_readings ordinals = tp_say_ordinal(reader, value, NULL);
        *readings = tp_say_in(reader, conventions->day_rule_set, value);
        tp_readings_merge(reader, readings, &ordinals, conventions->bare_ordinals || value == 1 ? TP_COMMON : TP_RARE);
        ordinals = tp_say_in(reader, NULL, value);
        tp_readings_merge(reader, readings, &ordinals, TP_UNCOMMON);
    } else if (follows_month(reader, at))
        *readings = say_day_after_month(reader, value);
    else if (tp_match(calendar->names, next) || tp_match(calendar->abbreviations, next))
        *readings = say_day_before_month(reader, at, value);
    return readings->count ? day.end : NULL;
}

static tp_readings say_plural(tp_reader *reader, const tp_readings *singular) {
    tp_readings readings = {0};
    for (size_t i = 0; i < singular->count; i++)
        for (const tp_substitution *s = reader->conventions->plurals; s->written; s++) {
            size_t size = singular->items[i].size, cut = strlen(s->written), start = reader->words->size;
            if (cut > size || strcmp(tp_reading_words(reader, singular, i) + size - cut, s->written) != 0) continue;
            tp_reader_copy(reader, singular->items[i].start, size - cut);
            tp_buf_puts(reader->words, s->spoken);
            tp_readings_take(reader, &readings, start, singular->items[i].log_prior);
            break;
        }
    return readings;
}

/* "1980er" and "80er". */
static const char *read_suffixed_decade(tp_reader *reader, const tp_digits *digits, tp_readings *readings) {
    const char *end = tp_match(reader->conventions->decade_endings, digits->end);
    if (!end || digits->value % 10 != 0) return NULL;
    tp_readings ending = tp_readings_of_text(reader, digits->end, end);
    *readings = tp_say_year(reader, digits->value);
    tp_readings_join(reader, readings, "", &ending);
    return end;
}

/* "1960s", "60's" and "747s". "10s" is more often seconds or shillings. */
const char *tp_read_decade(tp_reader *reader, const char *at, tp_readings *readings) {
    tp_digits digits = tp_scan_digits(at);
    if (digits.value < 20 || digits.count > 4 || digits.leading_zero) return NULL;
    if (!reader->conventions->plurals) return read_suffixed_decade(reader, &digits, readings);
    const char *ending = *digits.end == '\'' || tp_peek(digits.end) == 0x2019 ? tp_step(digits.end) : digits.end;
    const char *end = tp_match(reader->conventions->plural_ending, ending);
    if (!end || (digits.value % 10 != 0 && (ending > digits.end || digits.count == 2))) return NULL;
    tp_readings singular =
        digits.count == 2 ? tp_say_in(reader, NULL, digits.value) : tp_say_in_pairs(reader, digits.value);
    *readings = say_plural(reader, &singular);
    return end;
}
