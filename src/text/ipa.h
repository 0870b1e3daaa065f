/* A text as running IPA, with its spaces and punctuation, which is how Matcha-TTS, VITS and Coqui take phonemes.
 * eSpeak NG reads all the words between two marks together, so that small words lose their stress. */
#ifndef TP_TEXT_IPA_H
#define TP_TEXT_IPA_H

#include "text/pronounce.h"

/* Replaces `tokens` with each character of the IPA and its NUL, and `pronunciation` with that of those tokens. There is
 * a space at each end, for the silence there. A word that cannot be read is TP_ERR_DATA "unknown_words". */
tp_status tp_pronounce_as_ipa(const char *utf8, tp_phonemizer *phonemizer, const char *language,
                              tp_pronounce_work *work, tp_buf *tokens, tp_pronunciation *pronunciation, tp_error *err);

#endif
