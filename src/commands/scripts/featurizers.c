#include "commands/scripts/featurizers.h"

#include "trainers/nemo/recipes.h"

#include <string.h>

#define refuse(yaml, err, format, ...)                                                                                 \
    tp_fail(err, TP_ERR_USAGE, "unsupported_config", "%s: " format, (yaml)->path, __VA_ARGS__)

static tp_status read_spec(tp_yaml *yaml, const char *section, const tp_dataset *own, tp_feature_spec *spec,
                           tp_error *err) {
    tp_settings settings;
    tp_status status = tp_nemo_signal_init(&settings, err);
    if (status == TP_OK) status = tp_nemo_read_featurizer(yaml, section, &settings, err);
    spec->mel = tp_settings_mel(&settings);
    spec->pyin = tp_settings_pyin(&settings);
    tp_recipe_apply(&(tp_recipe)TP_NEMO_FEATURIZER_RECIPE, &spec->mel);
    spec->peak_level = own->scales_peak ? TP_FEATURIZER_PEAK : 0;
    tp_settings_free(&settings);
    return status;
}

static tp_status take_files(const tp_yaml *yaml, const char *key, const tp_dataset *own, tp_dataset *dataset,
                            unsigned *features, tp_error *err) {
    for (tp_kind file = 0; file < TP_KIND_TOKENS; file++) {
        if (!own->folders[file]) continue;
        if (dataset->folders[file])
            return refuse(yaml, err, "%s is a second featurizer of its class; give each a file and a run of its own",
                          key);
        for (tp_kind other = 0; other < TP_KIND_TOKENS; other++)
            if (dataset->folders[other] && strcmp(dataset->folders[other], own->folders[file]) == 0)
                return refuse(yaml, err, "two features are named \"%s\", and would share their files; rename one",
                              own->folders[file]);
        dataset->folders[file] = own->folders[file];
        dataset->made_with[file] = own->made_with[file];
        *features |= TP_BIT(file);
    }
    return TP_OK;
}

static tp_status read_one(tp_yaml *yaml, const char *key, tp_dataset *dataset, tp_featurizers *featurizers,
                          tp_error *err) {
    tp_dataset own = {0};
    tp_feature_spec spec = {0};
    const char *section = tp_dataset_add_featurizer(yaml, key, &own);
    TP_TRY(tp_yaml_status(yaml, err));
    if (!section)
        return refuse(yaml, err, "%s is not NeMo's mel, energy or pitch featurizer; leave it to NeMo's own script",
                      key);
    TP_TRY(take_files(yaml, key, &own, dataset, &spec.features, err));
    if (!spec.features) return TP_OK;
    TP_TRY(read_spec(yaml, section, &own, &spec, err));
    featurizers->sections[featurizers->n_specs] = section;
    featurizers->specs[featurizers->n_specs++] = spec; /* each has a feature that no other has, so there is room */
    return TP_OK;
}

tp_status tp_featurizers_read(tp_script *script, const char *path, size_t n_sources, tp_featurizers *featurizers,
                              tp_error *err) {
    tp_yaml *yaml = &script->training->yaml;
    tp_dataset *dataset;
    TP_TRY(tp_script_open_yaml(script, path, err));
    TP_TRY(tp_script_add_dataset(script, TP_DATASET_FEATURES, n_sources, &dataset, err));
    const tp_node *map = tp_yaml_node(yaml, "", "featurizers");
    for (size_t i = 0; map && map->kind == TP_NODE_MAP && i < map->count; i++) {
        tp_strings_add(&featurizers->keys, "%s", tp_node_child(map, i)->key);
        TP_TRY(read_one(yaml, tp_yaml_item(yaml, "", "featurizers", i), dataset, featurizers, err));
    }
    TP_TRY(tp_yaml_status(yaml, err));
    if (featurizers->n_specs > 0) return tp_strings_status(&featurizers->keys, err);
    return refuse(yaml, err, "it has no `featurizers` that make a file; give one such as NeMo's %s",
                  "examples/tts/conf/feature/feature_22050.yaml");
}
