/* How each number or abbreviation of a text was read, according to the words of an alignment. */
#ifndef TP_LABELS_READINGS_H
#define TP_LABELS_READINGS_H

#include "labels/alignment.h"
#include "text/transcript.h"

/* Fills `choices` as tp_written takes them. Where the words show none of an expansion's readings, it keeps the first,
 * with the doubt TP_NOT_HEARD. */
tp_status tp_readings_of_words(const tp_transcript *transcript, const tp_alignment *words, uint8_t *choices,
                               tp_error *err);

#endif
