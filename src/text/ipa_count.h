/* Bounds on how many characters of IPA, with spaces and punctuation, a trainer's own eSpeak NG will make of a text. */
#ifndef TP_TEXT_IPA_COUNT_H
#define TP_TEXT_IPA_COUNT_H

#include "text/transcript.h"

typedef struct {
    int64_t least, most;
    bool is_read; /* by our eSpeak NG, and not guessed from the letters */
} tp_ipa_count;

/* From the letters alone, so the bounds are wide. */
tp_ipa_count tp_ipa_guess(const char *text);

/* Leaves *phonemizer NULL if eSpeak NG is not installed or lacks the language. The caller destroys it. */
tp_status tp_ipa_counter_create(const char *language, tp_phonemizer **phonemizer, tp_error *err);

/* Reads the text and allows for another version of eSpeak NG, which leaves its IPA in transcript->ipa. It guesses if
 * `phonemizer` is NULL or a word cannot be read. */
tp_status tp_ipa_count_of(const char *text, const char *language, tp_phonemizer *phonemizer, tp_transcript *transcript,
                          tp_ipa_count *count, tp_error *err);

#endif
