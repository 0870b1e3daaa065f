/* The text front end of a build, for synthesis: docs/spoken.md. */
#ifndef TTSPREP_TEXT_H
#define TTSPREP_TEXT_H

#include "ttsprep/ttsprep.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One thread at a time may use it. */
typedef struct ttsprep_front_end ttsprep_front_end;

/* Each includes those before it. */
typedef enum { TTSPREP_TEXT_SPOKEN, TTSPREP_TEXT_PHONEMES, TTSPREP_TEXT_IDS } ttsprep_text_form;

/* It lasts until the front end's next call. */
typedef struct {
    const char *spoken;
    ttsprep_strings phonemes; /* or whatever else the tokens are, such as letters */
    const int64_t *ids;       /* one for each of them */
} ttsprep_transcript;

/* `dir` is a folder that a build wrote, whose settings hold except for any that were given here, or NULL. Fails with
 * TTSPREP_ERR_USAGE if they do not say how to make that form. */
TTSPREP_API ttsprep_status ttsprep_front_end_create(const char *dir, const ttsprep_settings *settings,
                                                    ttsprep_text_form form, ttsprep_front_end **front_end,
                                                    ttsprep_error *err);

/* Fails with TTSPREP_ERR_DATA rather than leave out any of what the text says. */
TTSPREP_API ttsprep_status ttsprep_text(ttsprep_front_end *front_end, const char *text, ttsprep_transcript *transcript,
                                        ttsprep_error *err);

TTSPREP_API void ttsprep_front_end_destroy(ttsprep_front_end *front_end);

#ifdef __cplusplus
}
#endif

#endif
