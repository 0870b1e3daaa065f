#include "support/support.h"
#include "text/tokenizer.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

static tp_error err;

static const char *string_in(const cJSON *record, const char *key) {
    return cJSON_GetStringValue(cJSON_GetObjectItem(record, key));
}

static tp_tokenizer *create_recorded(const cJSON *record) {
    const char *blank = string_in(record, "add_blank_at");
    tp_tokenizer_spec spec = {.class_name = string_in(record, "class"),
                              .punct = !cJSON_IsFalse(cJSON_GetObjectItem(record, "punct")),
                              .apostrophe = !cJSON_IsFalse(cJSON_GetObjectItem(record, "apostrophe")),
                              .pad_with_space = cJSON_IsTrue(cJSON_GetObjectItem(record, "pad_with_space")),
                              .punct_list = string_in(record, "non_default_punct_list")};
    if (blank) spec.add_blank_at = strcmp(blank, "last") == 0 ? TP_BLANK_LAST : TP_BLANK_BEFORE_OOV;
    tp_tokenizer *tokenizer;
    assert_ok(tp_tokenizer_create(&spec, &tokenizer, &err));
    assert_string_equal(tp_tokenizer_target(tokenizer), spec.class_name);
    const cJSON *symbols = cJSON_GetObjectItem(record, "symbols");
    assert_int_equal(tp_tokenizer_size(tokenizer), cJSON_GetArraySize(symbols));
    for (size_t id = 0; id < tp_tokenizer_size(tokenizer); id++)
        assert_string_equal(tp_tokenizer_symbol(tokenizer, id), cJSON_GetArrayItem(symbols, (int)id)->valuestring);
    return tokenizer;
}

static bool equals_array(const tp_ints *values, const cJSON *array) {
    size_t i = 0;
    for (const cJSON *item = array->child; item; item = item->next, i++)
        if (i == values->count || values->data[i] != item->valueint) return false;
    return i == values->count;
}

static void symbols_ids_and_dropped_characters_are_nemos(void **state) {
    (void)state;
    const char *path = getenv("TTSPREP_TOKEN_VECTORS");
    const char *next = test_read(path ? path : test_source_path("tests/vectors/tokens.jsonl"), NULL);
    tp_tokenizer *tokenizer = NULL;
    tp_encoded encoded = {0};
    size_t n_texts = 0, line = 1;
    for (const char *end; (end = strchr(next, '\n')); next = end + 1, line++) {
        cJSON *record = cJSON_ParseWithLength(next, (size_t)(end - next));
        check(record, "line %zu is not JSON", line);
        if (string_in(record, "class")) {
            tp_tokenizer_destroy(tokenizer);
            tokenizer = create_recorded(record);
        } else {
            assert_ok(tp_tokenizer_encode(tokenizer, string_in(record, "text"), &encoded, &err));
            const cJSON *ids = cJSON_GetObjectItem(record, "ids");
            check(cJSON_IsNull(ids) ? encoded.is_empty : equals_array(&encoded.ids, ids), "ids on line %zu", line);
            check(equals_array(&encoded.dropped, cJSON_GetObjectItem(record, "dropped")), "dropped on line %zu", line);
            check(encoded.would_raise == cJSON_IsNull(ids), "would_raise on line %zu", line);
            n_texts++;
        }
        cJSON_Delete(record);
    }
    print_message("compared %zu texts\n", n_texts);
    assert_true(n_texts >= 120);
    tp_tokenizer_destroy(tokenizer);
    tp_encoded_free(&encoded);
}

static tp_tokenizer *create(const char *class_name) {
    tp_tokenizer_spec spec = {.class_name = class_name, .punct = true, .apostrophe = true, .pad_with_space = true};
    tp_tokenizer *tokenizer;
    assert_ok(tp_tokenizer_create(&spec, &tokenizer, &err));
    return tokenizer;
}

static void losses_are_counted(void **state) {
    (void)state;
    tp_tokenizer *tokenizer = create("EnglishCharsTokenizer");
    tp_encoded encoded = {0};
    assert_ok(tp_tokenizer_encode(tokenizer, "Né 42½ 中文 $.", &encoded, &err));
    assert_int_equal(encoded.folded.count, 1);
    assert_int_equal(encoded.folded.data[0], 0xE9);
    assert_memory_equal(encoded.dropped.data, ((int64_t[]){'4', '2', 0xBD, 0x4E2D, 0x6587, '$'}), 6 * sizeof(int64_t));
    assert_int_equal(encoded.dropped.count, 6);
    assert_false(encoded.is_empty);

    assert_ok(tp_tokenizer_encode(tokenizer, " 7 ", &encoded, &err));
    assert_true(encoded.is_empty);
    assert_int_equal(encoded.ids.count, 2);
    assert_int_equal(encoded.dropped.count, 1);
    assert_int_equal(encoded.folded.count, 0);

    assert_fails(tp_tokenizer_encode(tokenizer, "caf\xE9", &encoded, &err), TP_ERR_DATA, "bad_encoding", "UTF-8");
    tp_encoded_free(&encoded);
    tp_tokenizer_destroy(tokenizer);
}

static void a_repeated_symbol_has_its_last_id(void **state) {
    (void)state;
    tp_tokenizer *tokenizer = create("ItalianPhonemesTokenizer");
    assert_string_equal(tp_tokenizer_symbol(tokenizer, 4), "d");
    tp_encoded encoded = {0};
    assert_ok(tp_tokenizer_encode(tokenizer, "d", &encoded, &err));
    assert_int_equal(encoded.ids.count, 3); // between two spaces
    int64_t id = encoded.ids.data[1];
    assert_true(id > 4);
    assert_string_equal(tp_tokenizer_symbol(tokenizer, (size_t)id), "d");
    assert_string_equal(tp_tokenizer_symbol(tokenizer, tp_tokenizer_size(tokenizer) - 1), "<oov>");
    for (size_t i = 0; i < tp_tokenizer_size(tokenizer); i++)
        assert_string_not_equal(tp_tokenizer_symbol(tokenizer, i), "<blank>");
    tp_encoded_free(&encoded);
    tp_tokenizer_destroy(tokenizer);
}

static void classes_are_found_by_name_or_refused(void **state) {
    (void)state;
    tp_tokenizer *tokenizer = create("nemo.collections.tts.torch.tts_tokenizers.GermanCharsTokenizer");
    assert_string_equal(tp_tokenizer_class(tokenizer), "GermanCharsTokenizer");
    tp_tokenizer_destroy(tokenizer);

    tp_tokenizer_spec spec = {.class_name = "KlingonCharsTokenizer"};
    assert_fails(tp_tokenizer_create(&spec, &tokenizer, &err), TP_ERR_USAGE, "unknown_tokenizer", "Klingon");
    assert_contains(err.message, "EnglishCharsTokenizer, SpanishCharsTokenizer");
    assert_null(tokenizer);
    spec = (tp_tokenizer_spec){.class_name = "EnglishCharsTokenizer", .punct = true, .punct_list = ".\xC3"};
    assert_fails(tp_tokenizer_create(&spec, &tokenizer, &err), TP_ERR_USAGE, "bad_encoding", "punctuation");
}

static void composing_gives_normal_form_c(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {"plain", "plain"},
        {"cafe\u0301", "caf\u00E9"},
        {"a\u0302\u0323", "\u1EAD"},                   /* the marks are sorted first */
        {"\u212B", "\u00C5"},                          /* a singleton */
        {"\u0958", "\u0915\u093C"},                    /* excluded from composition */
        {"\u1112\u1161\u11AB", "\uD55C"},              /* Hangul */
        {"\uAC00\u11A7e\u0301", "\uAC00\u11A7\u00E9"}, /* a vowel next to the final consonants */
        {"\u0390\u0390\u0390\u0390\u0390\u0390", "\u0390\u0390\u0390\u0390\u0390\u0390"}, /* outgrows its bytes */
    };
    tp_buf nfc = {0};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_ok(tp_text_compose(cases[i][0], &nfc, &err));
        assert_string_equal(tp_buf_text(&nfc), cases[i][1]);
    }
    assert_fails(tp_text_compose("\xFF", &nfc, &err), TP_ERR_DATA, "bad_encoding", "UTF-8");
    tp_buf_free(&nfc);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_ids_and_dropped_characters_are_nemos),
        cmocka_unit_test(losses_are_counted),
        cmocka_unit_test(a_repeated_symbol_has_its_last_id),
        cmocka_unit_test(classes_are_found_by_name_or_refused),
        cmocka_unit_test(composing_gives_normal_form_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
