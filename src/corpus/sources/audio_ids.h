/* Which audio file an id in a metadata file names. */
#ifndef TP_CORPUS_SOURCES_AUDIO_IDS_H
#define TP_CORPUS_SOURCES_AUDIO_IDS_H

#include "corpus/sources/corpus.h"

/* The files that answer to one id, as indices into corpus->files or TP_NO_INDEX. Of several, the one in the fewest
 * subfolders wins; a tie is ambiguous. */
typedef struct {
    size_t file, rival;
} tp_audio_match;

/* Starts as {0}. */
typedef struct {
    tp_source_corpus *corpus;
    tp_buf base, real_base; /* the folder that is searched; the second ends with a slash */
    tp_buf root;            /* where relative paths start: `base`, unless tp_audio_ids_survey finds that they do not */
    tp_buf prefix;          /* the folders that all surveyed paths start with */
    size_t n_surveyed;
    bool is_root_known, has_dropped_prefix;
    tp_buf searched; /* for messages */
    tp_names names;
    tp_audio_match *matches; /* [names.count] */
    size_t matches_capacity, n_files_indexed;
    tp_buf id, path, scratch;
} tp_audio_ids;

/* Adds the audio in the usual places to corpus->files. */
tp_status tp_audio_ids_list(tp_audio_ids *ids, tp_source_corpus *corpus, tp_error *err);

/* To be called with each id of the list before any is looked up. A trainer's or a recipe's list has paths that start
 * from its working directory, or with a folder that only its author has, such as VITS's DUMMY1/. */
tp_status tp_audio_ids_survey(tp_audio_ids *ids, const char *id, tp_error *err);

/* An id that is a path may add its folder to corpus->files. */
tp_status tp_audio_ids_find(tp_audio_ids *ids, const char *id, tp_audio_match *found, tp_error *err);

/* The path of the file that `id` found, without the folders that the metadata file lives under too. */
const char *tp_audio_ids_place(tp_audio_ids *ids, const char *id, const tp_source_file *file);

void tp_audio_ids_free(tp_audio_ids *ids);

#endif
