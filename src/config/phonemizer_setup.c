#include "config/phonemizer_setup.h"

tp_status tp_settings_phonemizer(const tp_settings *settings, const tp_lexicon *lexicon, const char *usual_language,
                                 tp_phonemizer **phonemizer, tp_error *err) {
    *phonemizer = NULL;
    if (settings->g2p == TP_G2P_NONE) return TP_OK;
    tp_phone_set phone_set = {settings->lexicon ? lexicon : NULL, settings->lexicon,
                              settings->layout->wants_arpabet && !settings->symbols};
    return tp_phonemizer_create(settings->language, usual_language, phone_set, phonemizer, err);
}
