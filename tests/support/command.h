/* Running the built ttsprep command, making its inputs and reading its outputs. Link ttsprep_test_command.
 * Whatever these functions return lives until the program ends, and whatever goes wrong in them fails the test. */
#ifndef TP_TESTS_COMMAND_H
#define TP_TESTS_COMMAND_H

#include "support/support.h"
#include "tensor/tensor.h"

#include <cJSON.h>
#include <sys/types.h>

/* A list of strings that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *const *args; /* after the command's name */
    const char *const *env;  /* "NAME=value" for each variable to add or replace; may be NULL */
    const char *cwd;         /* NULL: an empty folder */
    const char *stderr_path; /* a terminal, say; NULL captures it */
    int64_t max_file_bytes;  /* RLIMIT_FSIZE, or 0 */
    const char *input;       /* the text of standard input, or NULL */
} test_command;

typedef struct {
    int status; /* the exit status, or 128 + the signal that ended it */
    const char *out, *err;
} test_result;

typedef struct {
    pid_t pid;
    const char *out_path, *err_path;
} test_process;

test_process test_start(test_command command);
/* A sanitizer's report fails the test, whatever the status. */
test_result test_wait(test_process process);
test_result test_run(test_command command);

/* Fails, showing both streams, unless the command ended with `status`. */
#define expect_exit(status, result) test_expect_exit(__FILE__, __LINE__, status, result)
test_result test_expect_exit(const char *file, int line, int status, test_result result);

/* run_ttsprep(0, "build", manifest, "-o", dir) runs the command and checks its exit status. */
#define run_ttsprep(status, ...) expect_exit(status, test_run((test_command){.args = WORDS(__VA_ARGS__)}))

/* ---- Outputs */

const cJSON *test_parse_json(const char *text);
const cJSON *test_read_json(const char *dir, const char *name);
/* A manifest or rejected.jsonl, as an array with an item for each line. */
const cJSON *test_read_jsonl(const char *dir, const char *name);

/* The value at a path of keys and indices, such as "counts/kept" or "0/text". test_find gives NULL if there is none. */
const cJSON *test_find(const cJSON *json, const char *path);
const cJSON *test_at(const cJSON *json, const char *path);
const char *test_text_at(const cJSON *json, const char *path);
double test_number_at(const cJSON *json, const char *path);

/* The first item of an array whose "code" is `code`, or NULL. */
const cJSON *test_with_code(const cJSON *items, const char *code);

/* Any .pt file, and the tensor in DIR/sup_data/KIND/ID.pt. */
const tp_tensor_file *test_read_pt(const char *path);
tp_tensor test_read_tensor(const char *dir, const char *kind, const char *id);

typedef struct {
    const float *samples; /* the mean of the channels */
    int64_t n_samples;
    int rate_hz, n_channels;
} test_audio;

test_audio test_read_audio(const char *path);

bool test_exists(const char *dir, const char *name);

/* ---- Inputs */

/* Harmonics of a pitch that wavers around f0_hz, in syllables, over faint noise. A field left 0 takes its default. */
typedef struct {
    double seconds;   /* 0.5, without the silence */
    double silence_s; /* of zeros at each end */
    double f0_hz;     /* 150 */
    int rate_hz;      /* 22050 */
    int n_channels;   /* 1; channel c is the first times 1/(c + 1) */
    int format;       /* libsndfile's; 16-bit WAV */
} test_speech;

/* Both write FOLDER/NAME, making the folders in NAME, and return its path. */
const char *test_write_speech(const char *folder, const char *name, test_speech speech);
const char *test_write_samples(const char *folder, const char *name, const float *interleaved, int64_t n_samples,
                               test_speech layout);

/* test_write with each ' turned into ", so that JSON can be written without escapes. */
const char *test_write_json(const char *folder, const char *name, const char *text);

#endif
