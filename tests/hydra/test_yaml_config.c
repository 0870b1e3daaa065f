/* What the comparison with Hydra leaves out: look-ups, origins, messages, limits and damaged input. */
#include "hydra/yaml_config.h"
#include "support/support.h"

#include <ftw.h>
#include <string.h>

static tp_error err;

static const char *plain_path(void) {
    return test_source_path("tests/vectors/config/plain.yaml");
}

static tp_config *read_config(const char *path) {
    tp_config *config;
    assert_ok(tp_config_read(path, &config, &err));
    return config;
}

static tp_config *parse(const char *text) {
    tp_config *config;
    assert_ok(tp_config_parse("a.yaml", text, strlen(text), &config, &err));
    return config;
}

static const tp_node *get(tp_config *config, const char *key) {
    const tp_node *node;
    assert_ok(tp_config_get(config, key, &node, &err));
    return node;
}

static void expect_unreadable(const char *text, const char *message_part) {
    tp_config *config;
    assert_fails(tp_config_parse("a.yaml", text, strlen(text), &config, &err), TP_ERR_USAGE, "bad_config",
                 message_part);
    assert_null(config);
}

/* Resolves everything; returns the number of values that cannot be. */
static size_t count_broken(tp_config *config, const tp_node *written, int depth) {
    const tp_node *node;
    size_t n_broken = 0;
    if (tp_config_resolve(config, written, &node, &err) != TP_OK) {
        assert_string_equal(err.code, "bad_config");
        return 1;
    }
    for (size_t i = 0; depth < 8 && i < node->count; i++)
        n_broken += count_broken(config, tp_node_child(node, i), depth + 1);
    return n_broken;
}

static void finds_keys_through_interpolations(void **state) {
    (void)state;
    tp_config *config = read_config(plain_path());
    assert_string_equal(get(config, "model.decoder.act")->text, "relu");
    assert_string_equal(get(config, "model.kinds[1]")->text, "energy");
    assert_true(get(config, "model.layers.1.1")->number == 22050);
    assert_string_equal(get(config, "floor")->text, "1e-05");
    assert_string_equal(tp_node_child(get(config, ""), 1)->key, "manifest");
    assert_int_equal(get(config, "manifest.below")->kind, TP_NODE_MISSING);
    const char *absent[] = {"nope", "model.nope.x", "rate.x", "upper.x", "kinds.3", "kinds.-1", "kinds.x"};
    for (size_t i = 0; i < TP_COUNT(absent); i++) check(!get(config, absent[i]), "%s", absent[i]);
    assert_null(tp_config_unread_default(config));
    tp_config_destroy(config);
}

static void overrides_reach_resolved_values_but_not_copies(void **state) {
    (void)state;
    tp_config *config = read_config(plain_path()), *copy;
    assert_string_equal(get(config, "model.list")->text, "/data/set/Voice_22050.json");
    assert_ok(tp_config_copy(config, &copy, &err));
    assert_ok(tp_config_override(config, "rate=96_000", &err));
    assert_string_equal(get(config, "model.list")->text, "/data/set/Voice_96000.json");
    tp_config_destroy(config);
    assert_string_equal(get(copy, "model.list")->text, "/data/set/Voice_22050.json");
    tp_config_destroy(copy);
}

static void origin_is_the_key_to_override(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"model.hop", "stride"},
        {"model.grid.again", "rate"},
        {"rate", "rate"},
        {"model.first", "kinds.0"},
        {"model.list", "model.list"},
        {"model.needs", "model.needs"},
        {"model.decoder.size", "shared.size"},
        {"model.decoder.no.such", "shared.no.such"},
        {"nope.x", "nope.x"},
        {"cache", "cache"},
        {"unset", "manifest"},
        {"unset.x", "manifest.x"},
    };
    tp_config *config = read_config(plain_path());
    tp_buf origin = {0};
    assert_ok(tp_config_override(config, "+unset=${manifest}", &err));
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_ok(tp_config_origin(config, cases[i][0], &origin, &err));
        assert_string_equal(tp_buf_text(&origin), cases[i][1]);
    }
    tp_buf_free(&origin);
    tp_config_destroy(config);
}

static void broken_interpolations_matter_only_when_asked_for(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a", "a.yaml: a: ${b} depends on itself"},
        {"c.d", "a.yaml: c.d: ${nope} names a key that does not exist"},
        {"e.x", "a.yaml: e: only the training program can evaluate ${mul:...}"},
        {"f", "is malformed at its end"},
        {"g", "TTSPREP_TEST_UNSET is not set"},
    };
    tp_config *config = parse("a: ${b}\nb: ${a}\nc:\n  d: ${nope}\ne: ${mul:1,2}\nf: ${a\n"
                              "g: ${oc.env:TTSPREP_TEST_UNSET}\nh: 1");
    const tp_node *node;
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_fails(tp_config_get(config, cases[i][0], &node, &err), TP_ERR_USAGE, "bad_config", cases[i][1]);
    assert_true(get(config, "h")->number == 1);
    tp_config_destroy(config);
}

static void refused_overrides_name_cause_and_fix(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"model.encodr.size=1", "has no key model.encodr; write model.encoder if you meant that, or put +"},
        {"layers=1", "write model.layers if you meant that"},
        {"zzzzzz=1", "has no key zzzzzz; put + before"},
        {"+rate=1", "already has rate; remove the +"},
        {"rate=1,2", "a sweep"},
        {"rate=int(1)", "functions, which are not supported"},
        {"name=\xC3\xA9", "use quotes"},
        {"kinds=[a,", "not closed"},
        {"rate", "has no value"},
        {"--rate=1", "does not start with a key"},
        {"kinds[0]=a", "a.0=value"},
        {"~rate=1", "the key's value is 22050"},
        {"model.decoder.size=1", "override the key that it refers to"},
        {"voice=high", "config group"},
    };
    tp_config *config = read_config(plain_path());
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_fails(tp_config_override(config, cases[i][0], &err), TP_ERR_USAGE, "bad_override", cases[i][1]);
        assert_contains(err.message, test_format("override %s: ", cases[i][0]));
    }
    tp_config_destroy(config);
}

static const char *groups_path(void) {
    const char *folder = test_folder();
    test_write(folder, "a/b/one.yaml", "x: 1\nonly_one: 1");
    test_write(folder, "a/b/two.yaml", "x: 2");
    test_write(folder, "c/three.yaml", "x: 3");
    return test_write(folder, "main.yaml", "defaults: [a/b: one, a/b@other: one]\nc: {x: 0}");
}

/* The values of a.b.x, a.b.only_one, other.x and c.x, with - for one that is absent. */
static const char *chosen_values(const char *first, const char *second) {
    static const char *const keys[] = {"a.b.x", "a.b.only_one", "other.x", "c.x"};
    const char *overrides[] = {first, second}, *values = "";
    tp_config *config;
    assert_ok(tp_config_compose(groups_path(), overrides, 2, &config, &err));
    for (size_t i = 0; i < 2; i++) assert_ok(tp_config_override(config, overrides[i], &err));
    for (size_t i = 0; i < TP_COUNT(keys); i++) {
        const tp_node *node;
        assert_ok(tp_config_get(config, keys[i], &node, &err));
        values = test_format("%s%s", values, node ? node->text : "-");
    }
    tp_config_destroy(config);
    return values;
}

static void groups_are_chosen_before_values_are_overridden(void **state) {
    (void)state;
    assert_string_equal(chosen_values("a/b=two", "c.x=0"), "2-10");
    assert_string_equal(chosen_values("a.b.x=7", "a/b=two"), "7-10");
    assert_string_equal(chosen_values("a/b=two", "a/b=one"), "1110");
    assert_string_equal(chosen_values("a/b=[one,two]", "a/b@other=two"), "2120");
    assert_string_equal(chosen_values("~a/b", "+c=three"), "--13");
}

static void choices_that_hydra_refuses_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a/b=six", "six.yaml"},      {"c=three", "put + before"},        {"+a/b=two", "remove the +"},
        {"++a/b=two", "takes no ++"}, {"a/b=null", "the name of a file"}, {"~a/b=two", "leave the override out"}};
    tp_config *config;
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_fails(tp_config_compose(groups_path(), cases[i], 1, &config, &err), TP_ERR_USAGE, "bad_override",
                     cases[i][1]);
}

static void bad_files_name_line_and_fix(void **state) {
    (void)state;
    tp_config *config;
    expect_unreadable("a: 1\nb: 2\na: 3", "a.yaml:3: the key \"a\" appears twice");
    expect_unreadable("a:\n\tb: 1", "indent with spaces");
    expect_unreadable("a: \"C:\\data\"", "single quotes");
    expect_unreadable("a: \"\\0\"", "NUL");
    expect_unreadable("a: 1\nb: \x01", "a.yaml:2: control characters");
    expect_unreadable("```yaml\na: 1\n```", "Markdown fence");
    expect_unreadable("k:\xC2\xA0x\nb: 1", "no-break spaces");
    expect_unreadable("- a", "a.yaml:1: the top level is not a mapping");
    expect_unreadable("defaults: 1", "the defaults list is not a list");
    assert_fails(tp_config_read(test_format("%s/no.yaml", test_folder()), &config, &err), TP_ERR_USAGE, "file_missing",
                 "no.yaml");
}

static void reads_utf16_and_python_tags(void **state) {
    (void)state;
    static const char utf16[] = "\xFF\xFEk\0:\0 \0\xE9\0\r\0\n\0";
    tp_config *config = read_config(test_write_bytes(test_folder(), "a.yaml", utf16, sizeof utf16 - 1));
    assert_string_equal(get(config, "k")->text, "\xC3\xA9");
    tp_config_destroy(config);
    config = parse("betas: !!python/tuple [0.9, 0.5]\nact: !!python/name:torch.relu ''\nids: {0: a}");
    assert_true(get(config, "betas.1")->number == 0.5);
    assert_string_equal(get(config, "ids.0")->text, "a");
    tp_config_destroy(config);
}

static void absent_defaults_are_named_and_cycles_refused(void **state) {
    (void)state;
    const char *folder = test_folder();
    test_write(folder, "g/old.yaml", "# @package _group_\nx: 2");
    tp_config *config = read_config(test_write(folder, "a.yaml", "defaults: [g: old, m/net: v1, other]\nk: 1"));
    assert_string_equal(tp_config_unread_default(config), test_format("%s/m/net/v1.yaml", folder));
    assert_true(get(config, "k")->number == 1 && get(config, "g.x")->number == 2);
    assert_fails(tp_config_override(config, "m.net.x=1", &err), TP_ERR_USAGE, "bad_override", "v1.yaml was not found");
    tp_config_destroy(config);
    assert_fails(tp_config_read(test_write(folder, "b.yaml", "defaults: [b]"), &config, &err), TP_ERR_USAGE,
                 "bad_config", "cycle");
}

/* `first`, then `n_lines` of `format`, which is given i, i, i - 1 and i - 1. */
static const char *repeat(const char *first, const char *format, int n_lines) {
    tp_buf text = {0};
    tp_buf_puts(&text, first);
    for (int i = 1; i <= n_lines; i++) tp_buf_printf(&text, format, i, i, i - 1, i - 1);
    const char *kept = test_format("%s", tp_buf_text(&text));
    tp_buf_free(&text);
    return kept;
}

static void limits_stop_runaway_input(void **state) {
    (void)state;
    const tp_node *node;
    expect_unreadable(repeat("a: ", "[", 5000), "nested more than 64");
    expect_unreadable(repeat("k0: &k0 x\n", "k%d: &k%d [*k%d, *k%d]\n", 40), "more than 262144 values");
    expect_unreadable(repeat("", "k%d: 0\n", TP_CONFIG_MAX_KEYS + 1), "more than 8192 keys");
    tp_config *config = parse(repeat("k0: x\n", "k%d: %d${k%d}${k%d}\n", 100));
    assert_fails(tp_config_get(config, "k100", &node, &err), TP_ERR_USAGE, "bad_config", "more than 64 deep");
    assert_fails(tp_config_override(config, repeat("k0=", "[", 5000), &err), TP_ERR_USAGE, "bad_override", "nested");
    assert_fails(tp_config_override(config, test_format("%s=1", repeat("+a", ".a", 99)), &err), TP_ERR_USAGE,
                 "bad_override", "nested");
    assert_fails(tp_config_get(config, "k40", &node, &err), TP_ERR_USAGE, "bad_config", "expands to more than");
    tp_config_destroy(config);
}

static void mutate(tp_buf *text, uint64_t *seed) {
    static const char marks[] = "${}[]:,.&*!<'\"\\ \n-?~+=@0a\xC3";
    for (uint64_t n = 1 + test_random(seed) % 3; n > 0; n--)
        text->data[test_random(seed) % text->size] = marks[test_random(seed) % (sizeof marks - 1)];
}

/* Returns whether the text loads. */
static bool survive(const char *text, size_t size, uint64_t *seed) {
    static const char *const overrides[] = {"++model={decoder:{size:'${oc.env:A,[1,{b:\"${..rate}\"}]}'}}",
                                            "~model.layers=[{width:3},[1,22050]]", "+model.layers.1.0=[a\\,b, 1e3]"};
    tp_config *config;
    tp_buf override = {0};
    tp_status status = tp_config_parse("a.yaml", text, size, &config, &err);
    if (status != TP_OK) {
        check(status == TP_ERR_USAGE && strstr(err.message, "a.yaml"), "%s", err.message);
        return false;
    }
    tp_buf_puts(&override, overrides[test_random(seed) % TP_COUNT(overrides)]);
    mutate(&override, seed);
    if (tp_config_override(config, override.data, &err) != TP_OK) assert_string_equal(err.code, "bad_override");
    count_broken(config, get(config, ""), 0);
    tp_buf_free(&override);
    tp_config_destroy(config);
    return true;
}

static void survives_truncation_and_mutation(void **state) {
    (void)state;
    const char *paths[] = {plain_path(), test_source_path("tests/vectors/config/composed.yaml")};
    uint64_t seed = 1;
    tp_buf damaged = {0};
    for (size_t i = 0; i < TP_COUNT(paths); i++) {
        size_t size, n_loaded = 0, n_trials = 4000;
        const char *text = test_read(paths[i], &size);
        for (size_t cut = 0; cut <= size; cut++) survive(text, cut, &seed);
        for (size_t trial = 0; trial < n_trials; trial++) {
            tp_buf_clear(&damaged);
            tp_buf_append(&damaged, text, size);
            mutate(&damaged, &seed);
            n_loaded += survive(damaged.data, size, &seed);
        }
        check(n_loaded > 0 && n_loaded < n_trials, "%zu of %zu loaded", n_loaded, n_trials);
    }
    tp_buf_free(&damaged);
}

static size_t n_corpus_files;

static int load_if_yaml(const char *path, const struct stat *info, int type, struct FTW *place) {
    (void)info, (void)place;
    const char *extension = strrchr(path, '.');
    if (type != FTW_F || !extension || strcmp(extension, ".yaml") != 0) return 0;
    tp_config *config = read_config(path);
    check(get(config, "")->count > 0, "%s is empty", path);
    size_t n_broken = count_broken(config, get(config, ""), 0);
    check(n_broken == 0 || tp_config_unread_default(config), "%s", err.message);
    tp_config_destroy(config);
    n_corpus_files++;
    return 0;
}

static void loads_nemo_configurations(void **state) {
    (void)state;
    assert_int_equal(nftw(test_data_path("nemo"), load_if_yaml, 8, 0), 0);
    assert_true(n_corpus_files > 0);
    tp_config *config = read_config(test_data_path("nemo/examples/tts/conf/fastpitch_align_v1.05.yaml"));
    tp_buf origin = {0};
    assert_ok(tp_config_origin(config, "model.train_ds.dataset.hop_length", &origin, &err));
    assert_string_equal(tp_buf_text(&origin), "n_window_stride");
    tp_buf_free(&origin);
    tp_config_destroy(config);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_keys_through_interpolations),
        cmocka_unit_test(overrides_reach_resolved_values_but_not_copies),
        cmocka_unit_test(origin_is_the_key_to_override),
        cmocka_unit_test(broken_interpolations_matter_only_when_asked_for),
        cmocka_unit_test(refused_overrides_name_cause_and_fix),
        cmocka_unit_test(groups_are_chosen_before_values_are_overridden),
        cmocka_unit_test(choices_that_hydra_refuses_are_refused),
        cmocka_unit_test(bad_files_name_line_and_fix),
        cmocka_unit_test(reads_utf16_and_python_tags),
        cmocka_unit_test(absent_defaults_are_named_and_cycles_refused),
        cmocka_unit_test(limits_stop_runaway_input),
        cmocka_unit_test(survives_truncation_and_mutation),
        cmocka_unit_test(loads_nemo_configurations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
