/* From eSpeak NG's English IPA to ARPAbet as CMUdict writes it. */
#ifndef TP_TEXT_ARPABET_H
#define TP_TEXT_ARPABET_H

#include "text/lexicon.h"

typedef enum { TP_ARPABET_NONE, TP_ARPABET_PLAIN, TP_ARPABET_STRESSED } tp_arpabet;

/* Whether the lexicon is in ARPAbet, apart from its pauses and noises, and whether its vowels have stress digits. */
tp_arpabet tp_arpabet_of(const tp_lexicon *lexicon);

/* Appends phones, each followed by a space as in `ipa`. False if a sound has no like in ARPAbet. */
bool tp_arpabet_put(const char *ipa, tp_arpabet form, tp_buf *phones);

#endif
