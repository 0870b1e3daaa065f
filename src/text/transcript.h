/* What an utterance says, in every form that a stage needs: as written, as spoken, as ids, and as words and phones. */
#ifndef TP_TEXT_TRANSCRIPT_H
#define TP_TEXT_TRANSCRIPT_H

#include "base/json.h"
#include "text/alphabet.h"
#include "text/losses.h"
#include "text/pronounce.h"
#include "text/spoken/expand.h"

/* What serves as phones: tokens that come with the text, the lexicon's, the tokenizer's, the text's letters, or
 * the phonemizer's with those of its lexicon, or the characters of its running IPA. */
typedef enum {
    TP_UNITS_NONE,
    TP_UNITS_LISTED,
    TP_UNITS_LEXICON,
    TP_UNITS_TOKENIZER,
    TP_UNITS_LETTERS,
    TP_UNITS_G2P,
    TP_UNITS_IPA
} tp_units;

/* All that a transcript depends on beside its text. Threads may share one. */
typedef struct {
    const tp_tokenizer *tokenizer; /* may be NULL, but not for TP_UNITS_TOKENIZER */
    const tp_alphabet *alphabet;   /* of the corpus, which decides whether accents may go */
    const tp_lexicon *lexicon;     /* for TP_UNITS_LEXICON */
    tp_units units;
    tp_phonemizer *phonemizer; /* for TP_UNITS_G2P and TP_UNITS_IPA */
} tp_front_end;

enum { TP_NOT_HEARD = UINT8_MAX }; /* in place of a doubt, where nothing but the text chose */

/* Any of these may be NULL. */
typedef struct {
    const char *text, *language;
    const cJSON *tokens; /* an array of names or ids, for TP_UNITS_LISTED */
    bool is_spoken;      /* it is to be taken as it stands, with nothing expanded */
    /* For each expansion the index of its reading, and then for each the doubt of that, in percent. NULL gives the
     * likeliest. */
    const uint8_t *choices;
} tp_written;

/* The parts to make beside the spoken text. */
enum { TP_WITH_IDS = 1, TP_WITH_PHONES = 2 };

/* Starts as {0} and is reused. */
typedef struct {
    const char *written;            /* the caller's text, or "" */
    tp_buf composed;                /* that text in NFC, if it has expansions */
    tp_expansions expansions;       /* within `composed` */
    tp_buf spoken;                  /* composed and expanded, and with no words that the tokenizer would join */
    tp_encoded encoded;             /* the tokenizer's ids, and the characters that got none */
    tp_loss loss;                   /* what those ids fail to say */
    tp_pronunciation pronunciation; /* the words, each with its phones; there may be none */
    tp_buf ipa;                     /* for TP_UNITS_IPA: its tokens, each with its NUL */
    tp_buf scratch;
    tp_pronounce_work work;
} tp_transcript;

static inline float tp_expansion_prior(const tp_expansions *expansions, size_t index, size_t choice) {
    return expansions->readings[expansions->items[index].first_reading + choice].log_prior;
}

/* A loss is no failure. Parts that are not asked for are empty, or made all the same if another part needs them. */
tp_status tp_transcript_make(const tp_front_end *front_end, tp_written written, unsigned parts,
                             tp_transcript *transcript, tp_error *err);
/* Appends the symbol of each of its ids, with its NUL. */
void tp_transcript_put_symbols(const tp_transcript *transcript, const tp_tokenizer *tokenizer, tp_buf *symbols);
void tp_transcript_free(tp_transcript *transcript);

#endif
