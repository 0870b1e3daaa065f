#include "text/expand_promises.h"

#include "text/unicode.h"

#include <string.h>

bool has_digit(const char *text) {
    while (*text)
        if (tp_is_digit(tp_utf8_next(&text))) return true;
    return false;
}

static const char *broken_by_readings(const tp_expansions *expansions, size_t index) {
    const tp_expansion *item = &expansions->items[index];
    const tp_verbalization *readings = expansions->readings + item->first_reading;
    if (item->n_readings < 1 || item->n_readings > TP_MAX_READINGS) return "there are 1 to 24 readings";
    if (readings[0].log_prior != 0) return "the first prior is 0";
    for (size_t k = 0; k < item->n_readings; k++) {
        const char *words = tp_expansion_words(expansions, index, k);
        if (tp_utf8_valid_bytes(words, strlen(words)) != strlen(words)) return "a reading is UTF-8";
        if (!words[strspn(words, " ")] || strstr(words, "  ")) return "a reading has words, with one space between";
        if (has_digit(words) || strstr(words, "\u00AD") || strstr(words, "\u200B") || strpbrk(words, "|,%$"))
            return "a reading has only what can be said";
        if (k > 0 && !(readings[k].log_prior <= readings[k - 1].log_prior)) return "the likeliest is first";
        for (size_t other = 0; other < k; other++)
            if (strcmp(words, tp_expansion_words(expansions, index, other)) == 0) return "all readings differ";
    }
    return NULL;
}

const char *broken_promise(const char *text, const tp_expansions *expansions) {
    size_t size = strlen(text), done = 0;
    for (size_t i = 0; i < expansions->count; i++) {
        const tp_expansion *item = &expansions->items[i];
        if (item->start < done || item->end <= item->start || item->end > size) return "spans are in order";
        if ((text[item->start] & 0xC0) == 0x80 || (text[item->end] & 0xC0) == 0x80)
            return "spans hold whole characters";
        const char *broken = broken_by_readings(expansions, i);
        if (broken) return broken;
        done = item->end;
    }
    return NULL;
}
