/* Clips that may not be on both sides of a split. `groups` is [n_clips]. It holds one clip's index for all the clips of
 * a group, after any of these. Only clips with a duration, which were usable when they were measured, are joined. */
#ifndef TP_CORPUS_SOURCES_TAKES_H
#define TP_CORPUS_SOURCES_TAKES_H

#include "corpus/sources/corpus.h"

/* Makes a group of each set of clips with the same offset in files with the same bytes. Only files of one size are
 * read. */
tp_status tp_source_group_copies(const tp_source_corpus *corpus, size_t *groups, tp_error *err);

/* Joins to those groups one speaker's takes of a sentence, and "x - Copy.wav" to "x.wav". A group's index is then that
 * of its shortest key, or the first of those, since later takes and copies get longer or later names. */
tp_status tp_source_group_takes(const tp_source_corpus *corpus, size_t *groups, tp_error *err);

#endif
