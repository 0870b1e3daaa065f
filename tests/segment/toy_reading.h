/* Long recordings in the made-up language, with the time of every sentence. */
#ifndef TP_TESTS_TOY_READING_H
#define TP_TESTS_TOY_READING_H

#include "aligner/toy_speech.h"

enum { TOY_SENTENCES = 60, TOY_MUSIC = -1 };

typedef struct {
    const char *path;
    double seconds;
    double starts_s[TOY_SENTENCES], ends_s[TOY_SENTENCES]; /* of each sentence's last take; 0 if it was not read */
} toy_reading;

/* Seven words, with a capital first and a comma after the second. */
const char *toy_line(int sentence);
/* Those from `first` up to `end`, with `between` after each. */
const char *toy_lines(int first, int end, const char *between);

/* Writes FOLDER/NAME. `order` has the sentences' numbers, and TOY_MUSIC for five seconds of tones. */
toy_reading toy_read(const char *folder, const char *name, const int *order, size_t count);
toy_reading toy_read_range(const char *folder, const char *name, int first, int end);

#endif
