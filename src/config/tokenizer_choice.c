#include "config/tokenizer_choice.h"

#include "base/json.h"
#include "text/char_classes.h"
#include "text/locales.h"
#include "text/losses.h"

#include <string.h>

bool tp_settings_choose_tokenizer(const tp_settings *settings) {
    return settings->tokenizer && strcmp(settings->tokenizer, "auto") == 0;
}

static void put_punct_list(const tp_settings *settings, const char *extras, tp_buf *list) {
    bool is_ours = settings->punct && !settings->punct_list;
    if (settings->punct && settings->punct_list) tp_buf_puts(list, settings->punct_list);
    for (const char *mark = TP_BASIC_MARKS; is_ours && *mark; mark++)
        if (*mark != ' ') tp_buf_putc(list, *mark);
    while (*extras) {
        int32_t c = tp_utf8_next(&extras);
        if (is_ours || tp_character_kind_of(c) != TP_CHARACTER_PUNCTUATION) tp_put_code_point(list, c);
    }
}

static tp_status set_alphabet(tp_settings *settings, const tp_tokenizer_choice *choice, tp_buf *text, tp_error *err) {
    tp_json json = {.out = text};
    tp_json_open(&json, NULL, '{');
    tp_json_string(&json, "chars", tp_buf_text(&choice->chars));
    tp_json_close(&json, '}');
    TP_TRY(tp_buf_status(text, err));
    TP_TRY(tp_settings_set(settings, "tokenizer_options", text->data, err));
    if (choice->extras.size == 0) return TP_OK;
    tp_buf_clear(text);
    put_punct_list(settings, choice->extras.data, text);
    TP_TRY(tp_buf_status(text, err));
    if (text->size == 0) return TP_OK;
    settings->punct = true;
    return tp_settings_set(settings, TP_PUNCT_LIST, text->data, err);
}

tp_status tp_settings_take_choice(tp_settings *settings, const tp_tokenizer_choice *choice, tp_error *err) {
    TP_TRY(tp_settings_set(settings, "tokenizer", choice->class_name, err));
    if (strcmp(choice->class_name, TP_OWN_ALPHABET_TOKENIZER) != 0) return TP_OK;
    tp_buf text = {0};
    tp_status status = set_alphabet(settings, choice, &text, err);
    tp_buf_free(&text);
    return status;
}

void tp_tokenizer_choice_write(const tp_tokenizer_choice *choice, tp_language language, tp_json *json,
                               const char *key) {
    if (!choice) {
        tp_json_string(json, key, NULL);
        return;
    }
    tp_json_open(json, key, '{');
    tp_json_string(json, "tokenizer", choice->class_name);
    tp_json_string(json, "language", language.code[0] ? language.code : NULL);
    tp_json_string(json, "chars", tp_buf_text(&choice->chars));
    tp_json_string(json, "extras", tp_buf_text(&choice->extras));
    tp_json_close(json, '}');
}

tp_status tp_tokenizer_choice_read(const cJSON *record, tp_tokenizer_choice *choice, tp_language *language,
                                   tp_error *err) {
    const tp_char_class *char_class = tp_char_class_find(tp_json_text_of(record, "tokenizer"));
    choice->class_name = char_class ? char_class->name : NULL;
    *language = tp_language_of(tp_json_text_of(record, "language"));
    tp_buf_puts(&choice->chars, tp_json_text_of(record, "chars"));
    tp_buf_puts(&choice->extras, tp_json_text_of(record, "extras"));
    TP_TRY(tp_buf_status(&choice->chars, err));
    return tp_buf_status(&choice->extras, err);
}
