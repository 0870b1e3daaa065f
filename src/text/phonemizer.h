/* g2p=espeak: a voice for each language that the texts are in. Threads may share a phonemizer. */
#ifndef TP_TEXT_PHONEMIZER_H
#define TP_TEXT_PHONEMIZER_H

#include "text/g2p_voice.h"

typedef struct tp_phonemizer tp_phonemizer;

/* `language` is the user's tag. Failing that, `usual_language` serves texts that have none: it is "" if no text has
 * one, and NULL if they differ. Fails as tp_espeak_load and tp_g2p_voice_create do, and with TP_ERR_USAGE
 * "g2p_language" if that tag has no voice. Destroy the phonemizer even then. */
tp_status tp_phonemizer_create(const char *language, const char *usual_language, tp_phone_set phone_set,
                               tp_phonemizer **phonemizer, tp_error *err);
void tp_phonemizer_destroy(tp_phonemizer *phonemizer);

/* The voice for a text whose own tag is `language`, which may be NULL. That tag counts where it has a voice, unless the
 * user's names a variety of the same language. Having no voice is TP_ERR_DATA "g2p_language". */
tp_status tp_phonemizer_voice(tp_phonemizer *phonemizer, const char *language, tp_g2p_voice **voice, tp_error *err);

/* May be NULL. */
const tp_lexicon *tp_phonemizer_lexicon(const tp_phonemizer *phonemizer);

/* eSpeak NG's version, and a hash of it for the keys of outputs. They are NULL and 0 if `phonemizer` is NULL. */
const char *tp_phonemizer_version(const tp_phonemizer *phonemizer);
uint64_t tp_phonemizer_key(const tp_phonemizer *phonemizer);

#endif
