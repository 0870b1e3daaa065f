/* Disturbing a run of the command, and judging what it leaves and what the next run makes of that. */
#ifndef TP_TESTS_FAULTS_TRIAL_H
#define TP_TESTS_FAULTS_TRIAL_H

#include "faults/shim.h"
#include "faults/tree.h"
#include "support/command.h"

/* Settings that make the aligner cheap to train on minute.jsonl. */
#define ALIGNING " durations=align features=[] sample_rate=8000 highfreq=4000"

/* Commands are words with spaces between, run in a folder of inputs, and write to "out". */
typedef struct {
    const char *name;
    const char *earlier[3]; /* make the folder that the disturbed run starts from */
    const char *disturbed;
    const char *later; /* finishes the folder; may be NULL */
    bool is_costly;    /* even an exhaustive sweep takes only a sample of its calls */
} scenario;

typedef struct {
    const char *name;
    int kinds;
    shim_blow blow;
    int error_number;
} fault;

typedef struct {
    const scenario *scenario;
    const char *inputs, *dir;
    tree before, after, finished; /* of undisturbed runs: around the disturbed command, and after `later` */
    tree last_left;               /* what the last rerun started from */
} trial;

/* Writes the inputs that trial.c lists, and runs the scenario undisturbed. */
trial trial_open(const scenario *s);
void trial_close(trial *t);

/* Starts a command in the folder as it is. With a fault, its call number `target` is struck; 0 strikes none. */
test_process trial_start(const trial *t, const char *command, const fault *f, long target);

/* How many calls of the fault's kinds a run made, from its stderr; -1 if the shim gave no count. */
long calls_counted(const char *err);

/* How many calls the fault can strike. Skips the test, saying so, if the shim sees none. */
long trial_count(const trial *t, const fault *f);

/* Starts the disturbed command in the folder as it was before. */
test_process trial_disturb(const trial *t, const fault *f, long target);

/* Checks the run's status and the folder, and runs the command again. Prints what is wrong, if anything is. */
bool trial_passes(trial *t, const fault *f, long target, test_result result);

/* Whether TTSPREP_EXHAUSTIVE is set, which asks for every case rather than a sample. */
bool is_exhaustive(void);

#endif
