/* What the steps of `ttsprep manifest` share. Every row and file met becomes one clip, which is kept or has a cause. */
#ifndef TP_CORPUS_SOURCES_CORPUS_H
#define TP_CORPUS_SOURCES_CORPUS_H

#include "base/strings.h"
#include "corpus/sources/files.h"
#include "corpus/sources/source.h"

/* The part of the corpus that its makers put a clip in. Most corpora have only the first. */
typedef enum { TP_SUBSET_TRAIN, TP_SUBSET_DEV, TP_SUBSET_TEST, TP_N_SUBSETS } tp_subset;

typedef struct {
    const char *audio; /* absolute; NULL if none was found */
    const char *key;   /* what the split hashes: the same wherever the corpus is stored */
    const char *place; /* the audio's path as the corpus spells it, whose folders may name a subset */
    const char *text, *normalized_text, *speaker; /* the last two may be NULL, as is the first with no_text */
    const char *language;                         /* a BCP 47 tag; NULL for the corpus's */
    const char *list;                             /* the file that has its row, or NULL */
    size_t line;                                  /* in `list`, or 0 */
    size_t source;                                /* which of those that the user gave it is from */
    bool has_speaker_id;                          /* `speaker` is a number's digits */
    bool has_offset;                              /* it is a stretch of `audio`, and needs a `key` of its own */
    double offset_s, duration_s;
    double length_s;       /* of a stretch, as its list has it; 0 runs to the end. Only tp_source_measure reads it */
    double start_s, end_s; /* from columns of those names, or 0 */
    tp_subset subset;
    bool is_validation;
    bool is_unlisted;     /* audio that its list has no row for */
    bool is_held_out;     /* left out only because its subset was not asked for */
    char *code, *message; /* why it is left out, as "cause; fix". NULL while it is kept */
} tp_source_clip;

/* Starts as {0}, with `request` set. */
typedef struct {
    const tp_source_request *request;
    const char *table_path;     /* the metadata file, or NULL for a folder of transcripts */
    const char *encoding;       /* of that file, or of the transcripts */
    const char *language;       /* of the clips that have none; may be NULL */
    const char *how_to_correct; /* for one who has edited the manifest; NULL where its texts are transcripts or rows */
    tp_source_files files;
    tp_source_clip *clips;
    size_t n_clips, clips_capacity;
    tp_strings strings; /* the clips' texts */
    tp_strings warnings;
    const char *fault_code, *fault; /* one cause for most of the clips, told in place of theirs; nothing is written */
} tp_source_corpus;

/* *clip is valid until the next is added. */
tp_status tp_source_add_clip(tp_source_corpus *corpus, tp_source_clip **clip, tp_error *err);

/* Threads may call this for different clips. An argument may be err->message. */
tp_status tp_source_leave_out(tp_source_clip *clip, const char *code, tp_error *err, const char *format, ...)
    TP_PRINTF(4, 5);

/* For two clips of the same audio. A repeat is dropped; of two that disagree, neither can be trusted. */
tp_status tp_source_leave_out_repeat(tp_source_clip *first, tp_source_clip *clip, tp_error *err);

/* Calls `item` for each index below `n_items`, on the request's threads. Its `worker` is of no use. */
tp_status tp_source_for_each(const tp_source_corpus *corpus, const char *stage, size_t n_items,
                             tp_status (*item)(void *shared, void *worker, size_t index, tp_error *err), void *shared,
                             tp_error *err);

void tp_source_corpus_free(tp_source_corpus *corpus);

/* Of the file `name` below a source folder, by the folder that it is in; NULL for none. */
const char *tp_source_speaker_of(tp_source_corpus *corpus, const char *name);

tp_status tp_source_check_options(const ttsprep_manifest_options *options, tp_error *err);
/* Refuses a name that cannot be a manifest's, or that is one of the listed files. */
tp_status tp_source_check_output(const tp_source_corpus *corpus, const char *output, tp_error *err);
tp_status tp_source_fail_output_is_input(const char *output, tp_error *err);

/* ---- The steps */

/* Sets the duration of each clip that is kept, or leaves it out. */
tp_status tp_source_measure(tp_source_corpus *corpus, tp_error *err);

/* Sets is_validation on some of the kept clips, if a split is wanted. Leaves out the subsets that are not wanted, and
 * clips that would be on both sides. */
tp_status tp_source_split(tp_source_corpus *corpus, tp_error *err);

/* Writes the manifests. One that a person has changed is set aside first, with a warning. */
tp_status tp_source_write(tp_source_corpus *corpus, tp_error *err);

tp_status tp_source_report(const tp_source_corpus *corpus, bool is_written, tp_report *report, tp_error *err);

#endif
