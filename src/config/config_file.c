#include "config/config_file.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *json;
} presets[] = {
#include "presets.inc" /* made from configs/ by this folder's CMakeLists.txt */
};

bool tp_config_is_yaml(const char *config) {
    const char *extension = tp_path_extension(config);
    return strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0;
}

const char *tp_preset_for_rate(int rate_hz) {
    for (size_t i = 0; i < TP_COUNT(presets); i++)
        if (strtol(presets[i].name, NULL, 10) == rate_hz) return presets[i].name;
    return NULL;
}

static tp_status fail_missing(const char *config, tp_error *err) {
    tp_buf names = {0};
    for (size_t i = 0; i < TP_COUNT(presets); i++) tp_buf_printf(&names, "%s%s", i ? ", " : "", presets[i].name);
    tp_error_set(err, TP_ERR_USAGE, "config_missing", "%s: no such file or preset; check the path, or use one of %s",
                 config, tp_buf_text(&names));
    tp_buf_free(&names);
    return TP_ERR_USAGE;
}

static tp_status load(const char *config, cJSON **root, tp_error *err) {
    for (size_t i = 0; i < TP_COUNT(presets); i++)
        if (strcmp(presets[i].name, config) == 0)
            return (*root = cJSON_Parse(presets[i].json)) ? TP_OK : tp_fail_memory(err);
    tp_status status = tp_json_read(config, root, err);
    if (status != TP_ERR_DATA) return status;
    return tp_is_missing(config) ? fail_missing(config, err) : (err->status = TP_ERR_USAGE);
}

tp_status tp_config_name_kinds(const char *config, const char *trainers_kinds, tp_error *err) {
    bool is_no_text = strcmp(err->code, "bad_encoding") == 0 || strcmp(err->code, "file_too_large") == 0;
    if (!is_no_text || strcasecmp(tp_path_extension(config), ".json") == 0) return err->status;
    return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                   "%s: it is not a file of settings; -c takes a preset, a .json file, %s", config, trainers_kinds);
}

tp_status tp_config_apply(const char *config, tp_settings *settings, tp_error *err) {
    cJSON *root;
    TP_TRY(load(config, &root, err));
    tp_status status = tp_settings_set_json(settings, root, err);
    if (status != TP_OK) tp_error_prefix(err, "%s", config);
    cJSON_Delete(root);
    return status;
}
