/* What several trainers share from Tacotron 2: lists with "|" between fields, phones in braces, and the mel. */
#ifndef TP_TRAINERS_LISTS_H
#define TP_TRAINERS_LISTS_H

#include "trainers/trainer.h"

#define TP_TRAIN_LIST "train.txt"
#define TP_VALIDATION_LIST "val.txt"

/* Members of a tp_recipe. Their mel is of plain magnitudes. */
#define TP_TACOTRON_MEL .has_periodic_hann = true, .log_floor = 1e-5F

/* Whether the text can be a field as it is. There is no escaping. */
bool tp_list_can_hold(const char *text);

/* Whether it can be a phone between braces. */
bool tp_list_can_hold_phone(const char *phone);

/* Appends text that is only for people to read, with a space for whatever would end the field. */
void tp_list_put_remark(tp_buf *line, const char *text);

/* For a layout's check: refuses what only NeMo can use. `own_fix` is for a fault of its own, or NULL. */
tp_status tp_list_check_settings(const tp_settings *settings, const char *own_fix, tp_error *err);

/* FastSpeech 2 and DeepLearningExamples drop a symbol that they lack, and then have fewer tokens than durations or
 * columns of the prior. This refuses a corpus that has one, unless the setting `symbols` says that the trainer was
 * changed. `advice` follows "use", and `noun` is what its symbols are. */
tp_status tp_list_check_symbols(const tp_corpus *corpus, bool (*is_known)(const char *symbol), const char *advice,
                                const char *noun, tp_error *err);

/* Rejects an utterance whose id or tokens a list cannot hold. */
tp_status tp_list_check_spelling(const tp_corpus *corpus, const tp_utterance *utterance, bool allows_spaces,
                                 tp_error *err);

/* The same for a list whose text has one character for each token. */
tp_status tp_list_check_characters(const tp_corpus *corpus, const tp_utterance *utterance, tp_error *err);

/* Whether it has one of the abbreviations that the English cleaners spell out. */
bool tp_has_cleaners_abbreviation(const char *text);

/* Whether eSpeak NG gets the same words from those cleaners as from us: there is no number, abbreviation, acronym or
 * quote, and no sign but sentence punctuation and those given. */
bool tp_is_plain_english(const char *text, const char *other_signs);

/* For the rule needs_speaker_ids. */
bool tp_list_names_every_speaker(const tp_settings *settings);

#endif
