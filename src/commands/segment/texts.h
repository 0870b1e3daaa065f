/* Finding the text that lies beside a recording. */
#ifndef TP_COMMANDS_SEGMENT_TEXTS_H
#define TP_COMMANDS_SEGMENT_TEXTS_H

#include "corpus/sources/files.h"

/* Starts as {0}, with files.with_subtitles set. Each folder is listed once. */
typedef struct {
    tp_source_files files;
    tp_names stems;  /* a folder, and a name there less one extension or two */
    tp_ints lasts;   /* [stems.count] into `links` */
    tp_ints links;   /* pairs: an index into `files`, and the place here of the stem's pair before, or -1 */
    tp_strings none; /* the warnings of a listing that enters no subfolder */
    tp_buf name, key;
} tp_text_finder;

/* For "a.mp3" that is a.txt, a.mp3.txt, a.srt, a.vtt or a.lab, in this order, and else one with a language's tag, such
 * as a.en.vtt. *path is NULL if there is none. Fails with TP_ERR_DATA if `language`, which may be NULL, does not choose
 * among several tags. */
tp_status tp_text_find(tp_text_finder *finder, const char *audio, const char *language, const char **path,
                       tp_error *err);
void tp_text_finder_free(tp_text_finder *finder);

#endif
