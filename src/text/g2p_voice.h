/* The phones of single words in one language: eSpeak NG's own, or turned into a lexicon's. */
#ifndef TP_TEXT_G2P_VOICE_H
#define TP_TEXT_G2P_VOICE_H

#include "text/espeak.h"
#include "text/lexicon.h"

typedef struct tp_g2p_voice tp_g2p_voice;

typedef struct {
    const tp_lexicon *lexicon; /* whose phones to give, or NULL. It must outlast the voice */
    const char *lexicon_path;
    bool wants_arpabet; /* for English, where there is no lexicon */
} tp_phone_set;

/* eSpeak NG must be loaded, and have a voice for `tag`. Fails with TP_ERR_USAGE "g2p_lexicon" if the lexicon's phones
 * cannot be told from eSpeak NG's. Destroy the voice even then. */
tp_status tp_g2p_voice_create(const char *tag, tp_phone_set phone_set, tp_g2p_voice **voice, tp_error *err);
void tp_g2p_voice_destroy(tp_g2p_voice *voice);

/* Replaces `phones` with a line for each pronunciation, the usual one first, in which a space follows each phone.
 * There is none for a word that eSpeak NG cannot read. `word` is as tp_fold_text gives it. Threads may share a voice.
 */
tp_status tp_g2p_voice_pronounce(tp_g2p_voice *voice, const char *word, tp_buf *phones, tp_error *err);

/* The same as tp_espeak_words gives it, for words that can each be read. The clause starts with a space. */
tp_status tp_g2p_voice_read_clause(tp_g2p_voice *voice, const char *clause, tp_buf *ipa, tp_error *err);

/* Whether the lower case of I is ı in its language, as in Turkish. */
bool tp_g2p_voice_has_dotless_i(const tp_g2p_voice *voice);

#endif
