#include "text/locales.h"

#include <string.h>

static const tp_locale no_locale = {.punctuation = TP_SORTED_MARKS};
static const tp_locale locales[] = {
    {.name = "en-US", .punctuation = TP_SORTED_MARKS, .is_english = true},
    {.name = "de-DE", .punctuation = TP_GERMAN_MARKS},
    {.name = "es-ES", .punctuation = TP_SPANISH_MARKS},
    {.name = "it-IT", .punctuation = TP_ITALIAN_MARKS},
    {.name = "fr-FR", .punctuation = TP_FRENCH_MARKS, .is_french = true},
    {.name = "vi-VN", .punctuation = TP_SORTED_MARKS},
    {.name = "ja-JP",
     .punctuation =
         TP_SORTED_MARKS " « » ‹ › 【 】 … ‥ 「 」 『 』 〜 。 、 ー ・・・ 〃 〔 〕 ｟ ｠ \u3008 \u3009 《 》"
                         " 〖 〗 〘 〙 〚 〛 • ◦ ﹅ ﹆ ※ ＊ 〽 〓 〒"},
};

bool tp_locale_is_new(const char *name) {
    static const char *const names[] = {"ar-MSA", "hi-IN", "ko-KR", "pt-BR"};
    for (size_t i = 0; i < TP_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

tp_status tp_locale_find(const tp_arguments *arguments, const tp_locale **locale, tp_error *err) {
    const char *name = tp_argument_text(arguments, "locale", "en-US");
    *locale = &no_locale;
    if (!name) return TP_OK;
    for (size_t i = 0; i < TP_COUNT(locales); i++) {
        *locale = &locales[i];
        if (strcmp(name, locales[i].name) == 0) return TP_OK;
    }
    if (tp_locale_is_new(name))
        return tp_fail_unfollowed(
            arguments, err,
            "%s's locale %s is only in its newer versions, and cannot be followed here; use a tokenizer of "
            "characters to have the tokens checked",
            arguments->class_name, name);
    return tp_fail_refused(err, "%s has no locale \"%s\"; use en-US, de-DE, es-ES, it-IT, fr-FR, vi-VN, ja-JP or null",
                           arguments->class_name, name);
}
