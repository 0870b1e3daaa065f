/* Verifying a folder for FastSpeech 2 or DeepLearningExamples' FastPitch, whoever made it. listed.c reads the lists and
 * tables and runs the checks; listed_load.c loads one line as that trainer would. */
#ifndef TP_COMMANDS_VERIFY_LISTED_H
#define TP_COMMANDS_VERIFY_LISTED_H

#include "commands/verify/state.h"
#include "corpus/id_table.h"

#include <stdatomic.h>

/* The layout that another tool's folder appears to have. */
const tp_layout *tp_listed_guess_layout(tp_verify *verify);

/* Checks the folder with verify->listed_settings. */
tp_status tp_listed_verify(tp_verify *verify, tp_error *err);

enum { TP_MAX_LIST_FIELDS = 4 };

typedef struct {
    const char *list;
    size_t number;
    const char *fields[TP_MAX_LIST_FIELDS];
    size_t n_fields; /* it may be more than are kept */
} tp_list_line;

/* Ways in which lines may differ, although the trainer's configuration has one value for them all. */
typedef enum { TP_FORM_PITCH, TP_FORM_ENERGY, TP_FORM_SPEAKER, TP_FORM_MEL, TP_N_FORMS } tp_list_form;

typedef struct {
    tp_verify *verify;
    const tp_settings *settings;
    tp_id_table speakers, symbols; /* the second is empty for the unchanged trainer's */
    bool has_speakers, has_priors;
    tp_list_line *lines;
    size_t n_lines, lines_capacity;
    atomic_uint forms[TP_N_FORMS]; /* a bit for each of the two ways that was seen */
} tp_lists;

typedef struct {
    tp_buf path, bytes;
    tp_tensor_file parsed;
    tp_floats floats;
} tp_listed_file;

/* Starts as {0} and is reused. */
typedef struct {
    tp_place place;
    tp_listed_file files[TP_N_TENSORS];
    tp_ints tokens, durations;
    tp_buf word;
    tp_check_item by_frame, by_token; /* the second counts tokens as its frames */
} tp_listed_line;

/* Reports what can be seen in single files, and leaves the two items for the checker. */
tp_status tp_listed_load(tp_lists *lists, const tp_list_line *line, tp_listed_line *loaded, tp_error *err);
void tp_listed_line_free(tp_listed_line *loaded);

#endif
