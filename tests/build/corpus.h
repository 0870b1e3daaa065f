/* A small corpus to build, and checks on the folder that comes out. */
#ifndef TP_TESTS_BUILD_CORPUS_H
#define TP_TESTS_BUILD_CORPUS_H

#include "support/command.h"

/* Of the default grid. */
enum { RATE_HZ = 22050, HOP_SAMPLES = 256, CLIP_SAMPLES = 11025, CLIP_FRAMES = 44 };

/* Manifest lines, with ' for ". `more` is further fields, each after a comma. */
#define ENTRY(audio, text, more) "{'audio_filepath': '" audio "', 'text': '" text "'" more "}\n"
#define THREE_ENTRIES ENTRY("a.wav", "one", "") ENTRY("b.wav", "two", "") ENTRY("c.wav", "three", "")

typedef struct {
    const char *in;       /* holds a.wav, b.wav and c.wav: half a second at 120, 180 and 240 Hz */
    const char *manifest; /* IN/train.jsonl */
    const char *dir;      /* does not exist yet */
} corpus;

corpus make_corpus(const char *lines);
void set_manifest(corpus c, const char *lines);
/* A manifest that is already there. */
corpus corpus_at(const char *manifest);

/* build(c, 0, "trim=true") checks the exit status and that the counts add up, and gives what --json printed. */
#define build(...) build_at(__FILE__, __LINE__, __VA_ARGS__, NULL)
const cJSON *build_at(const char *file, int line, corpus c, int status, ...);

#define expect_counts(report, computed, reused, filtered, rejected)                                                    \
    assert_string_equal(counts_of(report), #computed " " #reused " " #filtered " " #rejected)
const char *counts_of(const cJSON *report);

/* The first finding with this code. */
const cJSON *finding(const cJSON *report, const char *code);
/* "LINE:CODE" for each line of rejected.jsonl, with spaces between. */
const char *rejections(corpus c);
/* A JSON file or value without white space, and with ' for ". */
const char *compact(const cJSON *json);

/* The ID of an entry of an output manifest. */
const char *id_of(const cJSON *entry);
/* An int64 tensor's values, and the names in symbols.json of an utterance's tokens, with spaces between. */
const char *ints_of(const char *dir, const char *kind, const char *id);
const char *tokens_of(const char *dir, const char *id);
const char *symbol_named_by(const cJSON *symbols, int64_t id);

/* Checks the type and shape of every file of every entry against its audio, and the invariant. */
void expect_invariant(const char *dir);

/* Every file below a folder, but for the ledger, the lock, the shards' records and build.json. */
typedef struct snapshot snapshot;
const snapshot *take_snapshot(const char *dir);
/* Sorted by name, with spaces between: +added, -removed and ~changed. */
const char *changed_bytes(const snapshot *before, const snapshot *after);
/* The same, counting a file that was written again with the same bytes as changed. */
const char *changed_files(const snapshot *before, const snapshot *after);

/* Sets the folder aside, builds afresh at its path with these settings, and expects the same bytes. */
#define expect_fresh_bytes(...) expect_fresh_bytes_at(__FILE__, __LINE__, __VA_ARGS__, NULL)
void expect_fresh_bytes_at(const char *file, int line, corpus c, ...);
/* Moves the output folder away, and gives its new path. */
const char *set_aside(corpus c);

/* The second ends the watch, and gives how often a .wav file in that folder has been opened since the first. */
int watch_recordings(const char *folder);
int count_opened_recordings(int watch);

/* Copies a folder as scp does, to a new path: no file keeps its time or inode. */
const char *copy_of_folder(const char *dir);

#endif
