#include "verify/verdict.h"

#include <stdlib.h>
#include <string.h>

static void expect_keys(const cJSON *object, const char *const *keys) {
    const cJSON *member = object->child;
    for (; *keys && member; keys++, member = member->next) assert_string_equal(member->string, *keys);
    check(!*keys && !member, "wrong keys in %s", compact(object));
}

const cJSON *verify_at(const char *file, int line, int status, const char *const *args, const char *const *env) {
    const cJSON *report =
        test_parse_json(test_expect_exit(file, line, status, test_run((test_command){args, env})).out);
    expect_keys(report, WORDS("ok", "utterances", "device", "unchecked", "findings"));
    assert_int_equal(cJSON_IsTrue(test_at(report, "ok")), status == 0);
    assert_true(cJSON_IsArray(test_at(report, "unchecked")) && cJSON_IsArray(test_at(report, "findings")));
    for (const cJSON *item = test_at(report, "findings")->child; item; item = item->next) {
        const char *last = test_find(item, "nemo_versions") ? "nemo_versions" : NULL; /* other trainers have none */
        expect_keys(item, WORDS("severity", "code", "manifest", "line", "audio_filepath", "message", "fix", last));
        assert_true(test_text_at(item, "message")[0] && test_text_at(item, "fix")[0]);
    }
    return report;
}

const char *codes_of(const cJSON *report, const char *severity) {
    const char *codes = "";
    for (const cJSON *item = test_at(report, "findings")->child; item; item = item->next)
        if (strcmp(test_text_at(item, "severity"), severity) == 0)
            codes = test_format("%s%s%d:%s", codes, *codes ? " " : "", test_at(item, "line")->valueint,
                                test_text_at(item, "code"));
    return codes;
}

const char *tensor_path(const char *dir, const char *kind, const char *id) {
    return test_format("%s/sup_data/%s/%s.pt", dir, kind, id);
}

void plant(const char *dir, const char *kind, const char *id, tp_tensor tensor) {
    tp_pt_encoder encoder = {0};
    tp_buf bytes = {0};
    tp_error err;
    assert_ok(tp_pt_encode(&encoder, &tensor, &err));
    for (size_t i = 0; i < TP_COUNT(encoder.pieces); i++)
        tp_buf_append(&bytes, encoder.pieces[i].data, encoder.pieces[i].size);
    test_write_bytes(dir, test_format("sup_data/%s/%s.pt", kind, id), bytes.data, bytes.size);
    tp_buf_free(&bytes);
    tp_pt_encoder_free(&encoder);
}

void shorten(const char *dir, const char *kind, const char *id, int64_t count) {
    tp_tensor tensor = test_read_tensor(dir, kind, id);
    tensor.shape[tensor.n_dims == 3 ? 2 : 0] -= count;
    plant(dir, kind, id, tensor);
}

void overwrite(const char *dir, const char *kind, const char *id, int64_t index, float value) {
    tp_tensor tensor = test_read_tensor(dir, kind, id);
    size_t size = (size_t)tp_tensor_count(&tensor) * sizeof(float);
    float *values = memcpy(test_keep(malloc(size)), tensor.data, size);
    values[index] = value;
    tensor.data = values;
    plant(dir, kind, id, tensor);
}
