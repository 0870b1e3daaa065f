#include "sources/fixture.h"

#include <string.h>

void add_audio(const char *dir, const char *const *names) {
    static int n_written;
    for (; *names; names++) test_write_speech(dir, *names, (test_speech){.seconds = 0.02, .f0_hz = 100 + n_written++});
}

const char *column(const char *dir, const char *name, const char *field) {
    const char *joined = "";
    const cJSON *entry, *entries = test_read_jsonl(dir, name);
    cJSON_ArrayForEach(entry, entries) {
        const char *value = test_find(entry, field) ? test_text_at(entry, field) : "-";
        joined = test_format("%s%s%s", joined, joined[0] ? "|" : "", value[0] == '/' ? strrchr(value, '/') + 1 : value);
    }
    return joined;
}

const char *left_out(test_result result) {
    const cJSON *item, *report = test_parse_json(result.out), *items = test_at(report, "left_out");
    assert_int_equal(test_number_at(report, "counts/left_out"), cJSON_GetArraySize(items));
    assert_int_equal(test_number_at(report, "counts/found"), test_number_at(report, "counts/training") +
                                                                 test_number_at(report, "counts/validation") +
                                                                 cJSON_GetArraySize(items));
    const char *joined = "";
    cJSON_ArrayForEach(item, items) joined =
        test_format("%s%d:%s ", joined, test_at(item, "line")->valueint, test_text_at(item, "code"));
    return joined;
}

void add_clips(const char *dir, const char *speaker, int from, int to) {
    for (int i = from; i < to; i++) {
        add_audio(dir, WORDS(test_format("%s/%02d.wav", speaker, i)));
        test_write(dir, test_format("%s/%02d.txt", speaker, i), test_format("%s%02d", speaker, i));
    }
}

void add_clip(const char *dir, const char *stem, const char *text) {
    add_audio(dir, WORDS(test_format("%s.wav", stem)));
    test_write(dir, test_format("%s.txt", stem), text);
}

const char *contents(const char *dir, const char *name) {
    return test_read(test_format("%s/%s", dir, name), NULL);
}
