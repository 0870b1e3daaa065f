/* A reader for each form of corpus. Each adds a clip for every row of corpus->table_path, and but for Kaldi's, for
 * every audio file that no row names. */
#ifndef TP_CORPUS_SOURCES_READERS_H
#define TP_CORPUS_SOURCES_READERS_H

#include "corpus/sources/corpus.h"

typedef tp_status tp_source_reader(tp_source_corpus *corpus, tp_error *err);

/* Rows of cells, such as LJSpeech's metadata.csv and VITS's file lists. */
tp_status tp_source_read_metadata(tp_source_corpus *corpus, tp_error *err);

/* An object on each line, as in Hugging Face's metadata.jsonl. */
tp_status tp_source_read_json_lines(tp_source_corpus *corpus, tp_error *err);

/* ( arctic_a0001 "Author of the danger trail." ) */
tp_status tp_source_read_festival(tp_source_corpus *corpus, tp_error *err);
bool tp_source_starts_festival_prompt(const char *line);

/* table_path is a Kaldi folder's `text`. */
tp_status tp_source_read_kaldi(tp_source_corpus *corpus, tp_error *err);

/* table_path is Common Voice's validated.tsv. The lists beside it give the subsets. */
tp_status tp_source_read_common_voice(tp_source_corpus *corpus, tp_error *err);

/* There is no table_path. Adds a clip for each audio file below the source folder, and for each transcript without
 * audio. */
tp_status tp_source_read_transcripts(tp_source_corpus *corpus, tp_error *err);

#endif
