/* Settings from a preset or a JSON file. */
#ifndef TP_CONFIG_CONFIG_FILE_H
#define TP_CONFIG_CONFIG_FILE_H

#include "config/settings.h"

/* Whether `config` names a NeMo YAML file, which trainers/nemo/yaml.h reads instead. */
bool tp_config_is_yaml(const char *config);

/* `config` is a preset's name or a path. Failures are TP_ERR_USAGE. */
tp_status tp_config_apply(const char *config, tp_settings *settings, tp_error *err);

/* The name of the preset for this rate, or NULL. */
const char *tp_preset_for_rate(int rate_hz);

/* After tp_config_apply has failed: if the file is not meant as JSON at all, says instead what -c takes. */
tp_status tp_config_name_kinds(const char *config, const char *trainers_kinds, tp_error *err);

#endif
