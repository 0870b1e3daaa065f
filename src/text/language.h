/* Language tags, and the character tokenizers that NeMo has for some languages. */
#ifndef TP_TEXT_LANGUAGE_H
#define TP_TEXT_LANGUAGE_H

#include <stdbool.h>

/* A tag's first part in lower case, such as "pt" of "pt-BR"; "" for none. */
typedef struct {
    char code[4];
} tp_language;

/* None unless `tag`, which may be NULL, has the form of a BCP 47 tag. POSIX's "pt_BR" passes too. */
tp_language tp_language_of(const char *tag);
bool tp_language_is(tp_language language, const char *code);

/* The class's bare name, or NULL if NeMo has none for the language. */
const char *tp_language_tokenizer(tp_language language);

#endif
