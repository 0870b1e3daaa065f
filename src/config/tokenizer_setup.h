/* From the settings to a tokenizer. */
#ifndef TP_CONFIG_TOKENIZER_SETUP_H
#define TP_CONFIG_TOKENIZER_SETUP_H

#include "config/settings.h"

/* Gives NULL when `tokenizer` is null. Fails as tp_tokenizer_create does, and with "unset_tokenizer" if an option is
 * still `???`. */
tp_status tp_settings_tokenizer(const tp_settings *settings, tp_tokenizer **tokenizer, tp_error *err);
/* The same. *is_unfollowed is true if it failed because the tokenizer, though it may be sound, cannot be followed here.
 */
tp_status tp_settings_try_tokenizer(const tp_settings *settings, tp_tokenizer **tokenizer, bool *is_unfollowed,
                                    tp_error *err);

/* `tokenizer_options` as an object, with `lexicon` as its g2p's phoneme_dict and the g2p's class filled in. */
tp_status tp_settings_tokenizer_options(const tp_settings *settings, cJSON **options, tp_error *err);

/* Gives each of the G2P's files that is named FROM/NAME the path TO/NAME. */
tp_status tp_settings_move_dictionaries(tp_settings *settings, const char *from, const char *to, tp_error *err);

/* Whether the settings give a tokenizer, or will once one is chosen. */
tp_status tp_settings_check_tokenizer(const tp_settings *settings, tp_error *err);

#endif
