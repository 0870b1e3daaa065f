/* For the readers of trainers that have a configuration of their own, which names their lists and their grid. */
#ifndef TP_TRAINERS_TRAINER_CONFIG_H
#define TP_TRAINERS_TRAINER_CONFIG_H

#include "trainers/verification.h"

typedef struct {
    const char *usual;                       /* its name in a build's folder */
    const char *extension, *other_extension; /* the second may be NULL */
    const char *key;                         /* that only this trainer's configurations hold */
} tp_trainer_config_form;

/* The setting trainer_config if that file has the key, or without the setting the first such file in the folder.
 * NULL if there is none. */
const char *tp_trainer_config_find(tp_verify *verify, const tp_trainer_config_form *form);

/* The same, but its absence is TP_ERR_USAGE. In a build's folder that has been reported already, and gives NULL. */
tp_status tp_trainer_config_need(tp_verify *verify, const tp_trainer_config_form *form, const char **path,
                                 tp_error *err);

/* A path as the configuration or a list has it. A relative one is taken from the folder, unless it exists only from
 * the working directory. Workers may call the first. */
tp_status tp_trainer_path(const tp_verify *verify, const char *written, tp_buf *path, tp_error *err);
const char *tp_trainer_config_path(tp_verify *verify, const char *written);

/* Gives one of our settings the configuration's value, unless the user gave it. NaN is null. */
tp_status tp_trainer_config_take(tp_verify *verify, const char *key, double value, tp_error *err);

/* An error finding about the configuration. */
#define tp_trainer_config_fault(verify, code, fix, err, ...)                                                           \
    tp_verify_find(verify, TP_ERROR, code, (tp_place){0}, NULL, fix, err, __VA_ARGS__)

/* Whether the settings give frames and a mel at all. If not, that is reported. */
tp_status tp_trainer_config_check_grid(tp_verify *verify, bool *is_sound, tp_error *err);

#endif
