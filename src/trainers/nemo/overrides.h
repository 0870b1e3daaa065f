/* Writing Hydra overrides that give keys of one configuration the values we want. */
#ifndef TP_TRAINERS_NEMO_OVERRIDES_H
#define TP_TRAINERS_NEMO_OVERRIDES_H

#include "trainers/nemo/args.h"
#include "trainers/nemo/yaml.h"

typedef struct {
    const tp_nemo_folder *folder;
    tp_yaml yaml;
    tp_nemo_sections sections;
    bool is_usual;           /* no YAML file was given */
    tp_strings keys, values; /* of the overrides so far */
    tp_buf value;
    tp_buf *out;
} tp_overrides;

/* Gives the key the value in w->value. It is set where the file defines it, so that all that follows from it does
 * too, unless another key has already claimed that place for another value. */
void tp_override_commit(tp_overrides *w, const char *section, const char *name);

void tp_override_set_word(tp_overrides *w, const char *section, const char *name, const char *word);
void tp_override_set_number(tp_overrides *w, const char *section, const char *name, double number);

/* These two leave alone a key that is absent or null. */
void tp_override_replace_word(tp_overrides *w, const char *section, const char *name, const char *word);
void tp_override_replace_number(tp_overrides *w, const char *section, const char *name, double number);

/* The quoted path of a name in the output folder: appended to w->value, or given to a key. */
void tp_override_put_path(tp_overrides *w, const char *name);
void tp_override_set_path(tp_overrides *w, const char *section, const char *name, const char *file_name);

/* Appends a command's own overrides, in forms that can be applied twice. */
void tp_override_repeat(const tp_hydra_command *command, tp_buf *out);

/* layout=nemo_features: the keys of fastpitch/fastpitch_22050.yaml as YAML, and the overrides for one dataset. */
extern const char tp_usual_feature_keys[];
void tp_override_feature_dataset(tp_overrides *w, const char *dataset, const tp_names *manifests);

#endif
