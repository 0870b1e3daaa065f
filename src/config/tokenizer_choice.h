/* tokenizer=auto among the settings: turning a choice into them, and recording it. */
#ifndef TP_CONFIG_TOKENIZER_CHOICE_H
#define TP_CONFIG_TOKENIZER_CHOICE_H

#include "config/settings.h"
#include "text/alphabet.h"

bool tp_settings_choose_tokenizer(const tp_settings *settings);

/* Sets the tokenizer and its arguments. The user's `punct` and non_default_punct_list still decide the punctuation. */
tp_status tp_settings_take_choice(tp_settings *settings, const tp_tokenizer_choice *choice, tp_error *err);

/* `language` is the setting under which the choice was made. A NULL choice gives null. */
void tp_tokenizer_choice_write(const tp_tokenizer_choice *choice, tp_language language, tp_json *json, const char *key);
/* Leaves choice->class_name NULL unless `record` is what that wrote. */
tp_status tp_tokenizer_choice_read(const cJSON *record, tp_tokenizer_choice *choice, tp_language *language,
                                   tp_error *err);

#endif
