/* What the steps of `ttsprep segment` share. command.c puts them in order. */
#ifndef TP_COMMANDS_SEGMENT_SEGMENTING_H
#define TP_COMMANDS_SEGMENT_SEGMENTING_H

#include "aligner/long/cuts.h"
#include "commands/segment/command.h"
#include "corpus/sources/corpus.h"
#include "text/chunks.h"
#include "text/word_breaks.h"

/* What became of a word, from the worst to the best. */
typedef enum {
    TP_FATE_NOT_READ,
    TP_FATE_RETAKEN,
    TP_FATE_UNREADABLE,
    TP_FATE_UNCUT,
    TP_FATE_DOUBTFUL,
    TP_FATE_KEPT,
    TP_N_FATES
} tp_fate;

typedef struct {
    const char *audio;                     /* absolute */
    const char *name;                      /* the same wherever the corpus is stored */
    const char *text_path;                 /* or the manifest, if `text` is set; NULL if there is neither */
    const char *text, *speaker, *language; /* may be NULL */
    tp_audio_span span;                    /* its duration is negative until it has been measured */
    size_t source;
    bool has_speaker_id, is_left_out;

    tp_prose prose;
    tp_chunks chunks;
    tp_heard heard;
    tp_learnt_sounds *learnt; /* NULL unless it can lend them */
    uint8_t *fates;           /* [heard.count] */
    tp_cuts cuts;             /* that the aligner is sure of, in the order of time */
} tp_long_recording;

typedef struct {
    const tp_segment_request *request;
    const tp_settings *settings;
    double min_duration_s, max_duration_s;
    tp_simd simd;
    tp_lexicon lexicon;
    tp_front_end front_end;
    tp_long_recording *recordings;
    size_t n_recordings, capacity;
    tp_findings findings;    /* an error is a recording that was left out */
    tp_source_corpus output; /* has the files that were listed, all the strings, and at last the clips */
} tp_segmenting;

static inline tp_model_kind tp_segmenting_kind(const tp_segmenting *s) {
    return s->front_end.units == TP_UNITS_LETTERS ? TP_MODEL_OF_LETTERS : TP_MODEL_OF_PHONES;
}

static inline tp_place tp_recording_place(const tp_segmenting *s, const tp_long_recording *r) {
    return (tp_place){(size_t)(r - s->recordings) + 1, .audio_filepath = r->audio};
}

/* If `status` blames the data, leaves the recording out for what `err` says, and returns TP_OK. */
tp_status tp_recording_catch(tp_segmenting *s, tp_long_recording *r, tp_status status, tp_error *err);

/* A cut's part of the file, in whole milliseconds. */
tp_audio_span tp_recording_span(const tp_long_recording *r, const tp_cut *cut);

/* The written text of `count` of the text's words from `first`. */
tp_text_span tp_recording_text(const tp_long_recording *r, size_t first, size_t count);

/* Gives each heard word the first of its fates. */
tp_status tp_recording_set_fates(tp_long_recording *r, tp_error *err);

/* Replaces `cuts` with cuts among the words that are not yet kept or ruled out, and makes those words doubtful. */
tp_status tp_recording_cut(const tp_segmenting *s, tp_long_recording *r, tp_cuts *cuts, tp_error *err);

/* ---- The steps */

/* Lists the recordings of the sources, with where their texts are. */
tp_status tp_segmenting_gather(tp_segmenting *s, tp_error *err);

/* Reads each text, and finds its words in the recording. */
tp_status tp_segmenting_search(tp_segmenting *s, tp_error *err);

/* Of two recordings of the same speech, keeps the larger file. */
tp_status tp_segmenting_drop_copies(tp_segmenting *s, tp_error *err);

/* Chooses cuts, trains the forced aligner on them, and keeps those that it is sure of. */
tp_status tp_segmenting_check(tp_segmenting *s, tp_error *err);

tp_status tp_segmenting_report(tp_segmenting *s, bool is_written, double elapsed_s, tp_report *report, tp_error *err);

#endif
