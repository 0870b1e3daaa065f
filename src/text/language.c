#include "text/language.h"

#include "base/error.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { MAX_SUBTAG_BYTES = 8 };

/* Corpora often have the three letters of ISO 639-3, where BCP 47 wants two. */
static const struct {
    const char *code, *long_code, *tokenizer;
} known[] = {{"en", "eng", "EnglishCharsTokenizer"}, {"de", "deu", "GermanCharsTokenizer"},
             {"es", "spa", "SpanishCharsTokenizer"}, {"fr", "fra", "FrenchCharsTokenizer"},
             {"it", "ita", "ItalianCharsTokenizer"}, {"vi", "vie", "VietnameseCharsTokenizer"}};

tp_language tp_language_of(const char *tag) {
    tp_language language = {0};
    size_t size = tag ? strspn(tag, LETTERS) : 0;
    if (size < 2 || size >= sizeof language.code) return language;
    for (const char *at = tag + size; *at;) {
        size_t n_bytes = *at == '-' || *at == '_' ? strspn(at + 1, LETTERS "0123456789") : 0;
        if (n_bytes == 0 || n_bytes > MAX_SUBTAG_BYTES) return language;
        at += 1 + n_bytes;
    }
    for (size_t i = 0; i < size; i++) language.code[i] = (char)(tag[i] | 0x20);
    for (size_t i = 0; i < TP_COUNT(known); i++)
        if (tp_language_is(language, known[i].long_code)) memcpy(language.code, known[i].code, sizeof "en");
    return language;
}

bool tp_language_is(tp_language language, const char *code) {
    return strcmp(language.code, code) == 0;
}

const char *tp_language_tokenizer(tp_language language) {
    for (size_t i = 0; i < TP_COUNT(known); i++)
        if (tp_language_is(language, known[i].code)) return known[i].tokenizer;
    return NULL;
}
