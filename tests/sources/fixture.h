/* Corpora for `ttsprep manifest`, and what it makes of them. */
#ifndef TP_TESTS_SOURCES_FIXTURE_H
#define TP_TESTS_SOURCES_FIXTURE_H

#include "support/command.h"

#define manifest(status, dir, ...)                                                                                     \
    expect_exit(status, test_run((test_command){.args = WORDS("manifest", __VA_ARGS__), .cwd = (dir)}))

/* No two of these files have the same samples. */
void add_audio(const char *dir, const char *const *names);
/* STEM.wav and STEM.txt */
void add_clip(const char *dir, const char *stem, const char *text);
/* SPEAKER/NN.wav, with the text SPEAKERNN. */
void add_clips(const char *dir, const char *speaker, int from, int to);

const char *contents(const char *dir, const char *name);

/* One field of every entry, joined by bars; "-" where there is none, and a path without its folders. */
const char *column(const char *dir, const char *name, const char *field);

/* "LINE:CODE" for all that was left out, after checking that the counts add up. */
const char *left_out(test_result result);

#endif
