/* Typed values from a Hydra configuration. The first failure is kept and later calls give their fallbacks, so a run of
 * reads needs one tp_yaml_status at its end. Keys are given as a section, which may be "", and a name below it. */
#ifndef TP_HYDRA_YAML_READER_H
#define TP_HYDRA_YAML_READER_H

#include "base/strings.h"
#include "hydra/yaml_config.h"

/* A YAML file and the overrides of one command line. Starts as {0}. */
typedef struct {
    tp_config *config; /* with the overrides applied */
    char *path;
    char *archive; /* the absolute path of the archive that the file came out of, or NULL */
    tp_strings overrides;
    /* Faults that stop a build but not a verification. Their status is TP_OK if none. */
    tp_error bad_value, idle_override;
} tp_hydra_command;

tp_status tp_hydra_command_read(const char *path, const char *const *overrides, size_t n_overrides,
                                tp_hydra_command *command, tp_error *err);
/* Only its first step, tp_config_compose. It leaves command->overrides empty. */
tp_status tp_hydra_command_compose(const char *path, const char *const *overrides, size_t n_overrides,
                                   tp_hydra_command *command, tp_error *err);
/* Fails if the settings read from the command have a default in place of a bad value. `command` may be NULL. */
tp_status tp_hydra_command_status(const tp_hydra_command *command, tp_error *err);
void tp_hydra_command_free(tp_hydra_command *command);

/* Owns every string that it returns. */
typedef struct {
    tp_config *config; /* its own copy, since reading is for one thread at a time */
    const char *path;
    tp_strings strings;
    tp_error failure;
    bool is_lenient; /* a value that its setting refuses gives way to the default, and its message goes below */
    tp_strings bad_values;
} tp_yaml;

void tp_yaml_open(tp_yaml *yaml, const tp_hydra_command *command);
tp_status tp_yaml_status(const tp_yaml *yaml, tp_error *err);
void tp_yaml_close(tp_yaml *yaml);

const char *tp_yaml_key(tp_yaml *yaml, const char *section, const char *name);
/* The key that a user would override to change it. */
const char *tp_yaml_origin(tp_yaml *yaml, const char *section, const char *name);

/* NULL if it is absent or null; `???` is returned as it is. */
const tp_node *tp_yaml_peek(tp_yaml *yaml, const char *section, const char *name);
bool tp_yaml_has_key(tp_yaml *yaml, const char *section, const char *name); /* even with null */
bool tp_yaml_is_unset(tp_yaml *yaml, const char *section, const char *name);

/* These need the value, so `???` is a failure, as is another type. Absent or null gives NULL or the fallback. */
const tp_node *tp_yaml_node(tp_yaml *yaml, const char *section, const char *name);
const char *tp_yaml_text(tp_yaml *yaml, const char *section, const char *name);
double tp_yaml_number(tp_yaml *yaml, const char *section, const char *name, double fallback);
int tp_yaml_int(tp_yaml *yaml, const char *section, const char *name, int fallback);
bool tp_yaml_truth(tp_yaml *yaml, const char *section, const char *name, bool fallback);

/* The items of a list, or the values of a map; a lone scalar counts as a list of one. */
size_t tp_yaml_count(tp_yaml *yaml, const char *section, const char *name);
/* The full key of one of them. */
const char *tp_yaml_item(tp_yaml *yaml, const char *section, const char *name, size_t index);

/* The class that the section's _target_ names, without its module; "" if there is none. */
const char *tp_yaml_class(tp_yaml *yaml, const char *section);

#endif
