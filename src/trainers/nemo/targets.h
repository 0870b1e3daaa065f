/* The classes that a NeMo YAML file names in `_target_`, and which versions of NeMo can make them. */
#ifndef TP_TRAINERS_NEMO_TARGETS_H
#define TP_TRAINERS_NEMO_TARGETS_H

#include "trainers/nemo/releases.h"
#include "trainers/nemo/yaml.h"

/* Of a class that is not known here, all is taken to be well. */
typedef struct {
    unsigned lacking;    /* the versions that cannot import it by this path */
    bool is_unsafe;      /* NeMo 3.0's models refuse it, with UnsafeTargetError */
    const char *current; /* a path to the same class that mends either, or NULL */
} tp_target_facts;

tp_target_facts tp_target_facts_of(const char *target);

/* Calls `visit` once for each `_target_` that the model or the lone dataset reaches, with the key to override. */
typedef void tp_target_visitor(void *user, const char *key, const char *target);
void tp_nemo_visit_targets(tp_yaml *yaml, const tp_nemo_sections *sections, tp_target_visitor *visit, void *user);

/* Appends a line with an override for each that has a current path. */
void tp_nemo_put_current_targets(tp_yaml *yaml, const tp_nemo_sections *sections, tp_buf *out);

#endif
