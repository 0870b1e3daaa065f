/* The speakers of several sources, and those that --speaker names. */
#ifndef TP_CORPUS_SOURCES_SPEAKERS_H
#define TP_CORPUS_SOURCES_SPEAKERS_H

#include "corpus/sources/corpus.h"

/* Gives the request's `speakers` to the sources that have none: one name to each, or one to all. A clip's `source` is
 * an index into `sources`. It is TP_ERR_USAGE if a name is left over, or one of several sources stays without. */
tp_status tp_source_name_speakers(tp_source_corpus *corpus, ttsprep_strings sources, tp_error *err);

#endif
