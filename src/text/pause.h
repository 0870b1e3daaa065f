/* The names that phone sets and aligners give to silence. */
#ifndef TP_TEXT_PAUSE_H
#define TP_TEXT_PAUSE_H

#include <stdbool.h>

/* The symbol for pauses that have no label of their own. */
#define TP_PAUSE_LABEL "sil"

/* A blank, or one of aligners' names for silence: sil, sp, pau, <eps> and the like. Not spn, which is speech. */
bool tp_label_is_pause(const char *label);

#endif
