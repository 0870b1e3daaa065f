/* The Python paths of the tokenizers and G2Ps that are imitated, as a configuration's _target_ names them. */
#ifndef TP_TEXT_CLASS_PATHS_H
#define TP_TEXT_CLASS_PATHS_H

#define TP_TOKENIZER_MODULE "nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers."
#define TP_ENGLISH_G2P_PATH "nemo.collections.tts.g2p.models.en_us_arpabet.EnglishG2p"
#define TP_IPA_G2P_PATH "nemo.collections.tts.g2p.models.i18n_ipa.IpaG2p"

#endif
