/* What is wrong with all of a speaker's clips, and so makes none of them stand out. */
#ifndef TP_QUALITY_SPEAKERS_H
#define TP_QUALITY_SPEAKERS_H

#include "corpus/corpus.h"

/* Warns of long silences at the ends, and of a level far from the other speakers'. After the workers. */
tp_status tp_warn_of_speakers_sound(const tp_corpus *corpus, tp_error *err);

#endif
