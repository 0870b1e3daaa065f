/* LibriSpeech's transcripts: a file NAME.trans.txt in each chapter's folder, with a line "ID TEXT" for each clip. */
#ifndef TP_CORPUS_SOURCES_CHAPTERS_H
#define TP_CORPUS_SOURCES_CHAPTERS_H

#include "corpus/sources/corpus.h"

bool tp_source_is_chapter(const char *name);

/* The corpus has a clip for each audio file. This gives a text to those that have no transcript of their own, and adds
 * a clip for each line that names no audio. */
tp_status tp_source_read_chapters(tp_source_corpus *corpus, tp_error *err);

#endif
