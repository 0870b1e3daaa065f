/* The mean and deviation of stored features, over the corpus and by speaker. */
#ifndef TP_COMMANDS_SCRIPTS_SPEAKER_STATS_H
#define TP_COMMANDS_SCRIPTS_SPEAKER_STATS_H

#include "commands/scripts/script.h"

typedef struct {
    tp_kind files[TP_N_TRACKS];     /* each has one value a frame */
    const char *names[TP_N_TRACKS]; /* NAME_mean and NAME_std are written */
    size_t n_files;
    enum { TP_FRAMES_ALL, TP_FRAMES_NONZERO, TP_FRAMES_MASKED } frames;
    tp_severity absent_file;
    const char *maker; /* the script that writes the files */
} tp_stats_spec;

/* Reads the corpus's entries and their files, and writes the JSON file: "default", then the speakers in the order in
 * which they first appear. */
tp_status tp_speaker_stats_write(tp_script *script, const tp_stats_spec *spec, const char *path, tp_error *err);

#endif
