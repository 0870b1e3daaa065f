/* eSpeak NG, loaded when it is first asked for and kept until the process ends. It has its state in globals, so
 * these functions take turns. */
#ifndef TP_TEXT_ESPEAK_H
#define TP_TEXT_ESPEAK_H

#include "base/buffer.h"

#define TP_PRIMARY_STRESS "ˈ"
#define TP_SECONDARY_STRESS "ˌ"

/* The other functions need this to have succeeded. `version` lasts. Fails with TP_ERR_SYSTEM "no_espeak". */
tp_status tp_espeak_load(const char **version, tp_error *err);

typedef struct {
    char file[64]; /* such as "gmw/en-US"; "" for none */
} tp_espeak_voice;

/* The voice for a BCP 47 tag, or else for the longest start of it that has one. */
tp_espeak_voice tp_espeak_find_voice(const char *tag);

/* Replaces `phones` with IPA phones, each followed by a space. A stress mark or a tone's digit is part of its vowel.
 * With `is_first_word` they are those of the text's first word alone. There may be none. */
tp_status tp_espeak_phones(const tp_espeak_voice *voice, const char *text, bool is_first_word, tp_buf *phones,
                           tp_error *err);

/* Replaces `ipa` with the same phones as running text, in which a space follows each word. */
tp_status tp_espeak_words(const tp_espeak_voice *voice, const char *text, tp_buf *ipa, tp_error *err);

/* The phone after its stress mark, if it has one. */
const char *tp_without_stress(const char *phone);

#endif
