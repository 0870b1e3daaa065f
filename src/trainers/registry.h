/* The trainers that there are. */
#ifndef TP_TRAINERS_REGISTRY_H
#define TP_TRAINERS_REGISTRY_H

#include "trainers/trainer.h"

/* For tp_settings_init. Each is the start of a tp_trainer. */
extern const tp_layout *const tp_layouts[];

/* Of the trainer whose files -c takes. */
const tp_yaml_settings *tp_yaml_settings_reader(void);

#endif
