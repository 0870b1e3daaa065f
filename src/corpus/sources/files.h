/* Listing a corpus's audio and transcripts, in an order that does not depend on the file system or the locale. */
#ifndef TP_CORPUS_SOURCES_FILES_H
#define TP_CORPUS_SOURCES_FILES_H

#include "base/names.h"
#include "base/strings.h"

typedef struct {
    const char *path; /* absolute. Links to folders are resolved; a link to a file keeps its own name */
    const char *name; /* below the folder that was listed, as tp_source_fold_name gives it */
    const char *stem; /* `name` without its extension */
    bool is_audio;    /* otherwise .txt or .lab */
    size_t clip;      /* the first clip to use it, or TP_NO_INDEX */
} tp_source_file;

/* Starts as {0}. */
typedef struct {
    tp_source_file *items;
    size_t count, capacity;
    tp_names folders;       /* real paths of those listed, so that none is listed twice */
    const char *other_list; /* a file whose extension is that of a list, or NULL */
    tp_strings strings;
    bool with_subtitles; /* .srt and .vtt files are listed too */
} tp_source_files;

/* Adds the files in `folder`, and with `recursive` those below it. Hidden files are not listed. Subfolders that `build`
 * wrote, or that were reached before by another name, get a line in `warnings` instead. */
tp_status tp_source_list(tp_source_files *files, const char *folder, bool recursive, tp_strings *warnings,
                         tp_error *err);

bool tp_source_has_audio_extension(const char *path);

/* The form in which names are compared: composed accents, forward slashes, and a known extension in lower case. */
tp_status tp_source_fold_name(const char *name, tp_buf *folded, tp_error *err);

/* The length of the folders, with their slashes, that two paths start with. */
size_t tp_source_shared_folder_bytes(const char *a, const char *b);

bool tp_source_is_utf8(const char *text);

void tp_source_files_free(tp_source_files *files);

#endif
