/* From the settings to a phonemizer. */
#ifndef TP_CONFIG_PHONEMIZER_SETUP_H
#define TP_CONFIG_PHONEMIZER_SETUP_H

#include "config/settings.h"
#include "text/phonemizer.h"

/* Gives NULL when `g2p` is null. `lexicon` is the setting's, and is ignored when that is null; it and the settings must
 * outlast the phonemizer. The rest is as for tp_phonemizer_create. tp_phonemizer_destroy closes it, even on failure. */
tp_status tp_settings_phonemizer(const tp_settings *settings, const tp_lexicon *lexicon, const char *usual_language,
                                 tp_phonemizer **phonemizer, tp_error *err);

#endif
