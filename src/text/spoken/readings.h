/* The ways to say one part of a text, which are built up from those of its smaller parts. */
#ifndef TP_TEXT_SPOKEN_READINGS_H
#define TP_TEXT_SPOKEN_READINGS_H

#include "text/spoken/conventions.h"
#include "text/spoken/expand.h"
#include "text/spoken/speller.h"

/* Log priors, against the usual reading. They are judgements of usage, and were not fitted to a corpus. */
#define TP_USUAL 0.0f
#define TP_COMMON (-0.7f)
#define TP_UNCOMMON (-2.0f)
#define TP_RARE (-4.0f)

/* What reading one text needs. */
typedef struct {
    const char *text, *language;
    const tp_conventions *conventions;
    tp_speller *speller; /* NULL until a number is met */
    tp_buf *words;       /* holds the words of every tp_readings, and remembers a failure to grow */
} tp_reader;

/* The likeliest first, without repeats. Starts as {0}, which stands for something that cannot be read. */
typedef struct {
    size_t count;
    struct {
        size_t start, size; /* in the reader's `words` */
        float log_prior;
    } items[TP_MAX_READINGS];
} tp_readings;

static inline const char *tp_reading_words(const tp_reader *reader, const tp_readings *readings, size_t index) {
    return reader->words->data + readings->items[index].start;
}

/* Adds what was appended to the reader's `words` from `start` on. When there are too many, the least likely goes. */
void tp_readings_take(tp_reader *reader, tp_readings *readings, size_t start, float log_prior);
/* `words` may not lie in the reader's. */
void tp_readings_add(tp_reader *reader, tp_readings *readings, const char *words, float log_prior);
void tp_readings_merge(tp_reader *reader, tp_readings *readings, const tp_readings *more, float log_prior);

/* From a list with "|" between its items, of which each is less likely than the one before. NULL gives none. */
tp_readings tp_readings_of(tp_reader *reader, const char *list);
tp_readings tp_readings_of_text(tp_reader *reader, const char *start, const char *end);

/* Makes `readings` each of its own followed by each of `next`. `between` is left out beside an empty reading. */
void tp_readings_join(tp_reader *reader, tp_readings *readings, const char *between, const tp_readings *next);
/* The same with a space and the items of a list. */
void tp_readings_append(tp_reader *reader, tp_readings *readings, const char *list);
void tp_readings_prepend(tp_reader *reader, const char *list, tp_readings *readings);
/* Puts these before and after each reading, as they are. */
void tp_readings_wrap(tp_reader *reader, const char *before, tp_readings *readings, const char *after);

/* Appends `size` bytes of the reader's `words` to them. */
void tp_reader_copy(tp_reader *reader, size_t start, size_t size);

#endif
