#include "text/spoken/readings.h"

#include "text/spoken/scan.h"

#include <string.h>

static bool is_too_unlikely(const tp_readings *readings, float log_prior) {
    return readings->count == TP_MAX_READINGS && log_prior <= readings->items[TP_MAX_READINGS - 1].log_prior;
}

static void insert(const tp_reader *reader, tp_readings *readings, size_t start, size_t size, float log_prior) {
    if (reader->words->failed || is_too_unlikely(readings, log_prior)) return;
    size_t place = 0;
    while (place < readings->count &&
           (readings->items[place].size != size ||
            memcmp(tp_reading_words(reader, readings, place), reader->words->data + start, size) != 0))
        place++;
    if (place < readings->count && readings->items[place].log_prior >= log_prior) return;
    if (place == TP_MAX_READINGS) place--;
    if (place == readings->count) readings->count++;
    for (; place > 0 && readings->items[place - 1].log_prior < log_prior; place--)
        readings->items[place] = readings->items[place - 1];
    readings->items[place].start = start, readings->items[place].size = size;
    readings->items[place].log_prior = log_prior;
}

void tp_readings_take(tp_reader *reader, tp_readings *readings, size_t start, float log_prior) {
    size_t size = reader->words->size - start;
    tp_buf_putc(reader->words, '\0');
    insert(reader, readings, start, size, log_prior);
}

void tp_readings_add(tp_reader *reader, tp_readings *readings, const char *words, float log_prior) {
    size_t start = reader->words->size;
    tp_buf_puts(reader->words, words);
    tp_readings_take(reader, readings, start, log_prior);
}

void tp_readings_merge(tp_reader *reader, tp_readings *readings, const tp_readings *more, float log_prior) {
    for (size_t i = 0; i < more->count; i++)
        insert(reader, readings, more->items[i].start, more->items[i].size, more->items[i].log_prior + log_prior);
}

tp_readings tp_readings_of(tp_reader *reader, const char *list) {
    tp_readings readings = {0};
    const char *item;
    for (size_t size; tp_list_next(&list, &item, &size);) {
        size_t start = reader->words->size;
        tp_buf_append(reader->words, item, size);
        tp_readings_take(reader, &readings, start, TP_COMMON * (float)readings.count);
    }
    return readings;
}

tp_readings tp_readings_of_text(tp_reader *reader, const char *start, const char *end) {
    tp_readings readings = {0};
    size_t offset = reader->words->size;
    tp_buf_append(reader->words, start, (size_t)(end - start));
    tp_readings_take(reader, &readings, offset, TP_USUAL);
    return readings;
}

void tp_reader_copy(tp_reader *reader, size_t start, size_t size) {
    char *copy = tp_buf_extend(reader->words, size);
    if (copy) memcpy(copy, reader->words->data + start, size);
}

void tp_readings_join(tp_reader *reader, tp_readings *readings, const char *between, const tp_readings *next) {
    tp_readings joined = {0};
    for (size_t i = 0; i < readings->count; i++)
        for (size_t k = 0; k < next->count; k++) {
            float log_prior = readings->items[i].log_prior + next->items[k].log_prior;
            if (is_too_unlikely(&joined, log_prior)) break;
            size_t start = reader->words->size;
            tp_reader_copy(reader, readings->items[i].start, readings->items[i].size);
            if (readings->items[i].size && next->items[k].size) tp_buf_puts(reader->words, between);
            tp_reader_copy(reader, next->items[k].start, next->items[k].size);
            tp_readings_take(reader, &joined, start, log_prior);
        }
    *readings = joined;
}

void tp_readings_append(tp_reader *reader, tp_readings *readings, const char *list) {
    tp_readings next = tp_readings_of(reader, list);
    tp_readings_join(reader, readings, " ", &next);
}

void tp_readings_prepend(tp_reader *reader, const char *list, tp_readings *readings) {
    tp_readings joined = tp_readings_of(reader, list);
    tp_readings_join(reader, &joined, " ", readings);
    *readings = joined;
}

void tp_readings_wrap(tp_reader *reader, const char *before, tp_readings *readings, const char *after) {
    tp_readings wrapped = {0};
    for (size_t i = 0; i < readings->count; i++) {
        size_t start = reader->words->size;
        tp_buf_puts(reader->words, before);
        tp_reader_copy(reader, readings->items[i].start, readings->items[i].size);
        tp_buf_puts(reader->words, after);
        tp_readings_take(reader, &wrapped, start, readings->items[i].log_prior);
    }
    *readings = wrapped;
}
