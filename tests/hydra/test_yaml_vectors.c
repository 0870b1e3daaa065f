/* Compares with what Hydra and OmegaConf gave; tests/vectors/make_config_vectors.py describes the records. */
#include "base/names.h"
#include "hydra/yaml_config.h"
#include "support/support.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 8 };

static tp_error err;

static void describe(tp_buf *line, const tp_node *node) {
    uint64_t bits;
    memcpy(&bits, &node->number, sizeof bits);
    switch (node->kind) {
    case TP_NODE_NULL: tp_buf_puts(line, " null"); break;
    case TP_NODE_BOOL: tp_buf_printf(line, " bool %d", node->truth); break;
    case TP_NODE_INT: tp_buf_printf(line, " int %.0f", node->number + 0.0); break;
    case TP_NODE_FLOAT: tp_buf_printf(line, isnan(node->number) ? " float nan" : " float %016" PRIx64, bits); break;
    case TP_NODE_STRING: tp_buf_printf(line, " string %s", node->text); break;
    case TP_NODE_LIST: tp_buf_puts(line, " list"); break;
    case TP_NODE_MAP: tp_buf_puts(line, " map"); break;
    case TP_NODE_MISSING: tp_buf_puts(line, " missing"); break;
    }
}

static void add_lines(tp_config *config, const tp_node *written, tp_buf *path, int depth, tp_names *lines) {
    const tp_node *node;
    size_t path_size = path->size;
    if (tp_config_resolve(config, written, &node, &err) == TP_OK)
        describe(path, node);
    else
        tp_buf_puts(path, " error");
    assert_ok(tp_names_add(lines, tp_buf_text(path), NULL, &err));
    for (size_t i = 0; node && depth < MAX_DEPTH && i < node->count; i++) {
        const tp_node *child = tp_node_child(node, i);
        tp_buf_truncate(path, path_size);
        if (child->key)
            tp_buf_printf(path, "/%s", child->key);
        else
            tp_buf_printf(path, "/%zu", i);
        add_lines(config, child, path, depth + 1, lines);
    }
}

static void add_strings(const cJSON *record, const char *field, const tp_names *except, tp_names *lines) {
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(record, field)) {
        if (!except || tp_names_find(except, item->valuestring) == TP_NO_INDEX)
            assert_ok(tp_names_add(lines, item->valuestring, NULL, &err));
    }
}

static bool is_subset(const tp_names *part, const tp_names *whole, const char *complaint) {
    for (size_t i = 0; i < part->count; i++) {
        if (tp_names_find(whole, tp_names_at(part, i)) != TP_NO_INDEX) continue;
        print_message("%s: %s\n", complaint, tp_names_at(part, i));
        return false;
    }
    return true;
}

static bool outcome_matches(tp_status status, tp_config *config, const cJSON *base, const cJSON *record) {
    if (cJSON_HasObjectItem(record, "refused")) return status == TP_ERR_USAGE;
    if (status != TP_OK) {
        print_message("%s\n", err.message);
        return false;
    }
    tp_names removed = {0}, expected = {0}, actual = {0};
    tp_buf path = {0};
    const tp_node *root;
    add_strings(record, "removed", NULL, &removed);
    add_strings(base, "tree", &removed, &expected);
    add_strings(record, "added", NULL, &expected);
    assert_ok(tp_config_get(config, "", &root, &err));
    add_lines(config, root, &path, 0, &actual);
    bool matches = is_subset(&actual, &expected, "unexpected") && is_subset(&expected, &actual, "absent");
    tp_buf_free(&path);
    tp_names_free(&removed);
    tp_names_free(&expected);
    tp_names_free(&actual);
    return matches;
}

static bool overrides_match(const tp_config *original, const cJSON *base, const cJSON *record) {
    tp_config *config;
    tp_status status = TP_OK;
    const cJSON *override;
    assert_ok(tp_config_copy(original, &config, &err));
    cJSON_ArrayForEach(override, cJSON_GetObjectItem(record, "overrides")) {
        if (status == TP_OK) status = tp_config_override(config, override->valuestring, &err);
    }
    bool matches = outcome_matches(status, config, base, record);
    tp_config_destroy(config);
    return matches;
}

static bool quoting_matches(const char *text, const char *quoted) {
    tp_buf override = {0};
    tp_config *config;
    const tp_node *node;
    tp_buf_puts(&override, "+k=");
    tp_hydra_quote(&override, text);
    assert_ok(tp_config_parse("empty", "", 0, &config, &err));
    assert_ok(tp_config_override(config, override.data, &err));
    assert_ok(tp_config_get(config, "k", &node, &err));
    bool matches = !strcmp(override.data + strlen("+k="), quoted) && !strcmp(node->text, text);
    tp_config_destroy(config);
    tp_buf_free(&override);
    return matches;
}

static const char *text_of(const cJSON *record, const char *field) {
    return cJSON_GetStringValue(cJSON_GetObjectItem(record, field));
}

static tp_status load(const cJSON *record, tp_config **config) {
    const char *yaml = text_of(record, "yaml");
    if (yaml) return tp_config_parse("text", yaml, strlen(yaml), config, &err);
    return tp_config_read(test_format("%s/%s", test_source_path("tests/vectors/config"), text_of(record, "file")),
                          config, &err);
}

static void agrees_with_hydra(void **state) {
    (void)state;
    const char *wide = getenv("TTSPREP_CONFIG_VECTORS");
    const char *line = test_read(wide ? wide : test_source_path("tests/vectors/config/cases.jsonl"), NULL);
    size_t n_records = 0, n_different = 0;
    tp_config *config = NULL;
    cJSON *base = NULL;
    setenv("TTSPREP_TEST_HOME", "/home/a b", 1);
    unsetenv("TTSPREP_TEST_UNSET");
    for (const char *end; (end = strchr(line, '\n')); line = end + 1, n_records++) {
        cJSON *record = cJSON_ParseWithLength(line, (size_t)(end - line));
        bool matches;
        check(record, "record %zu is not JSON", n_records + 1);
        if (text_of(record, "quoted")) {
            matches = quoting_matches(text_of(record, "text"), text_of(record, "quoted"));
        } else if (cJSON_HasObjectItem(record, "overrides")) {
            matches = config && overrides_match(config, base, record);
        } else {
            tp_config_destroy(config);
            cJSON_Delete(base);
            base = record;
            tp_status status = load(record, &config);
            matches = outcome_matches(status, config, base, record);
        }
        if (!matches) print_message("differs: %.*s\n", end - line < 200 ? (int)(end - line) : 200, line);
        n_different += !matches;
        if (record != base) cJSON_Delete(record);
    }
    tp_config_destroy(config);
    cJSON_Delete(base);
    check(n_records > 0 && n_different == 0, "%zu of %zu records differ", n_different, n_records);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_hydra)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
