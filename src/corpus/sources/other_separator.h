/* Recognising a list whose separator is not one of those that are looked for. */
#ifndef TP_CORPUS_SOURCES_OTHER_SEPARATOR_H
#define TP_CORPUS_SOURCES_OTHER_SEPARATOR_H

#include "corpus/sources/audio_ids.h"
#include "corpus/sources/table.h"

/* Fails with TP_ERR_DATA "bad_metadata", naming the --separator to give, if most of the first rows have no cell that
 * names audio, but start with such a name. The separator is not taken without asking, as the columns after it may hold
 * more than the text. */
tp_status tp_refuse_other_separator(const tp_table *table, tp_audio_ids *ids, tp_error *err);

#endif
