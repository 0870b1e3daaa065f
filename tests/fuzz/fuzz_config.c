/* YAML with its defaults and interpolations, Hydra's overrides, and the settings that are read from the result.
 * Parts: the file, overrides one to a line, and a second file that `defaults` can name as "base". */
#include "fuzz/fuzz.h"
#include "trainers/nemo/yaml.h"
#include "trainers/registry.h"

enum { MAX_VISITS = 500 };

static void walk(tp_config *config, const tp_node *node, int *n_visits) {
    tp_error err;
    for (size_t i = 0; i < node->count && ++*n_visits < MAX_VISITS; i++) {
        const tp_node *child;
        if (!fuzz_accepts(tp_config_resolve(config, tp_node_child(node, i), &child, &err))) continue;
        fuzz_check(child->text);
        walk(config, child, n_visits);
    }
}

/* Each line is also looked up as a key. */
static void override(tp_config *config, char *lines) {
    tp_error err;
    tp_buf origin = {0};
    for (char *line; (line = strsep(&lines, "\n"));) {
        const tp_node *node;
        (void)fuzz_accepts(tp_config_override(config, line, &err));
        line[strcspn(line, "=")] = '\0';
        (void)fuzz_accepts(tp_config_get(config, line, &node, &err));
        (void)fuzz_accepts(tp_config_origin(config, line, &origin, &err));
    }
    tp_buf_free(&origin);
}

static void read_settings(tp_config *config) {
    tp_error err;
    tp_settings settings;
    char name[] = "main.yaml";
    tp_hydra_command command = {config, name};
    fuzz_check(tp_settings_init(&settings, tp_layouts, &err) == TP_OK);
    (void)fuzz_accepts(tp_nemo_read_settings(&command, &settings, &err));
    tp_settings_free(&settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_bytes rest = {data, size}, file = fuzz_take_part(&rest), overrides = fuzz_take_part(&rest);
    const char *path = fuzz_write("main.yaml", file.data, file.size);
    fuzz_write("base.yaml", rest.data, rest.size);
    tp_error err;
    tp_config *config;
    if (!fuzz_accepts(tp_config_read(path, &config, &err))) return 0;
    char *lines = fuzz_string(overrides);
    override(config, lines);
    free(lines);
    const tp_node *root;
    if (fuzz_accepts(tp_config_get(config, "", &root, &err))) walk(config, root, &(int){0});
    read_settings(config);
    tp_config_destroy(config);
    return 0;
}
