/* One run of a script, and the steps that all of them share. */
#ifndef TP_COMMANDS_SCRIPTS_SCRIPT_H
#define TP_COMMANDS_SCRIPTS_SCRIPT_H

#include "commands/scripts/flags.h"
#include "commands/scripts/run.h"
#include "trainers/nemo/load.h"

#include <stdatomic.h>

typedef struct {
    const tp_script_request *request;
    tp_flags flags;
    tp_hydra_command config;
    tp_verify_request running; /* the device and the pool */
    /* The entries as NeMo reads and names them, in one dataset, and the findings: the verifier's own view. */
    tp_verify corpus;
    tp_training *training; /* the corpus's */
    bool is_stopped;       /* by a fault that is among the findings already */
    tp_buf *out;           /* what the original prints */
    atomic_size_t n_written, n_kept;
    tp_names swept; /* the folders cleared of temporary files; corpus.lock guards it */
} tp_script;

typedef struct {
    const char *name, *about;
    const tp_flag *flags;
    bool takes_overrides;
    tp_status (*run)(tp_script *script, tp_error *err);
} tp_script_kind;

extern const tp_script_kind tp_extract_sup_data, tp_compute_features, tp_preprocess_audio, tp_compute_speaker_stats,
    tp_compute_feature_stats;

/* Ends the run for a fault that is among the findings already. */
static inline tp_status tp_script_stop(tp_script *script, tp_error *err) {
    script->is_stopped = true;
    return tp_fail(err, TP_ERR_DATA, "script_failed", "the script could not go on; see its findings");
}

static inline const char *tp_script_text(const tp_script *script, int flag) {
    return script->flags.values[flag].text;
}

static inline double tp_script_number(const tp_script *script, int flag) {
    return script->flags.values[flag].number;
}

#define TP_WORKERS_FLAG                                                                                                \
    { "num_workers", TP_FLAG_INT, "threads; -1, or leaving it out, uses all CPUs" }

/* Takes a worker count as joblib does: -1 is all CPUs and -2 all but one. 0 leaves the default. */
void tp_script_set_workers(tp_script *script, double count);

/* Reads a YAML file, with the overrides, into training->yaml. Comes before anything else is put in the corpus. */
tp_status tp_script_open_yaml(tp_script *script, const char *path, tp_error *err);

/* Adds the corpus's dataset for a script that needs only the entries' audio_filepath. */
tp_status tp_script_add_dataset(tp_script *script, tp_dataset_class dataset_class, size_t n_sources,
                                tp_dataset **dataset, tp_error *err);

/* Refuses a path that is not a folder. `fix` may be NULL. */
tp_status tp_script_need_folder(const char *path, const char *what, const char *fix, tp_error *err);

/* Reads the manifests. A faulty line is a finding; a fault of a whole manifest, or having no entry, stops the run. */
tp_status tp_script_read_entries(tp_script *script, tp_error *err);

/* Refuses an output that is a manifest, the configuration, or a folder. */
tp_status tp_script_guard_inputs(const tp_script *script, const char *output, tp_error *err);

/* The same, and refuses one that exists unless `flag` is on; then it prints that the `what` file will be replaced. */
tp_status tp_script_claim_output(tp_script *script, const char *output, const char *what, const tp_flag *flag,
                                 bool is_on, tp_error *err);

/* Counts an output that stays as it is. This and the next clear its folder of what a killed run left there. */
tp_status tp_script_keep(tp_script *script, const char *path, tp_error *err);

/* Writes atomically, making the folders, unless the file already has these bytes. For any thread. */
tp_status tp_script_write(tp_script *script, const char *path, const tp_bytes *pieces, size_t n_pieces, tp_error *err);

/* Append a value as Python prints a float, and a list of strings. */
void tp_put_python_float(tp_buf *out, double value);
void tp_put_python_list(tp_buf *out, const tp_strings *items);

/* Writes a JSON member as Python would. */
void tp_json_python_float(tp_json *json, const char *key, double value);

#endif
