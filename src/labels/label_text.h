/* What the readers of alignment files share: pieces of decoded text, numbers, and each reader's entry point. */
#ifndef TP_LABELS_LABEL_TEXT_H
#define TP_LABELS_LABEL_TEXT_H

#include "labels/alignment.h"

typedef struct {
    const char *data;
    size_t size;
} tp_span;

tp_span tp_span_of(const char *text);
bool tp_span_is(tp_span span, const char *text);
bool tp_spans_equal(tp_span a, tp_span b);
/* Ignores the case of ASCII letters. */
bool tp_spans_alike(tp_span a, tp_span b);
tp_span tp_span_after(tp_span span, size_t n_bytes);
/* Without outer white space, no-break and ideographic spaces included. */
tp_span tp_span_trim(tp_span span);
/* The precision for "%.*s" that quotes the span in a message: short, and not splitting a character. */
int tp_span_shown(tp_span span);

/* Takes the next run of characters other than space and tab from `rest`; empty when there is none. */
tp_span tp_span_take_field(tp_span *rest);

/* Reads a decimal number, with a point or a comma and an optional exponent, correctly rounded in any locale.
 * False if the span is anything else, or not finite. */
bool tp_span_number(tp_span span, double *value);
bool tp_span_is_number(tp_span span);
/* Nothing but digits. */
bool tp_span_is_count(tp_span span);

/* Whether a line begins with "#" and is not a row that does so, such as one with a spreadsheet's "#N/A" for a time. */
bool tp_is_hash_comment(tp_span line);

typedef struct {
    tp_span rest;
    size_t number; /* of the line last taken */
} tp_line_cursor;

/* Takes the next line that is not blank, without outer spaces and tabs; false at the end. */
bool tp_line_cursor_take(tp_line_cursor *cursor, tp_span *line);

/* Sets "alignment_invalid" with the message "PATH: line N: ...". */
void tp_alignment_error(tp_error *err, const char *path, size_t line, const char *format, ...) TP_PRINTF(4, 5);
#define tp_fail_alignment(...) (tp_alignment_error(__VA_ARGS__), TP_ERR_DATA)

/* tp_alignment_add, with the file and line in its messages. */
tp_status tp_alignment_add_line(tp_alignment *alignment, double start_s, double end_s, tp_span label, const char *path,
                                size_t line, tp_error *err);

/* tp_file_read and tp_text_decode, with the alignments' error codes. */
tp_status tp_alignment_read_bytes(const char *path, size_t max_bytes, tp_buf *bytes, tp_error *err);
tp_status tp_alignment_decode(const char *path, const char *encoding, tp_buf *text, tp_error *err);

/* Each parser appends to an empty alignment. `text` is decoded and followed by a NUL; the TextGrid's is overwritten. */
bool tp_looks_like_textgrid(tp_span text);
tp_status tp_textgrid_parse(const char *path, char *text, const tp_alignment_query *query, tp_alignment *alignment,
                            tp_error *err);
bool tp_looks_like_ctm(tp_span text);
tp_status tp_ctm_parse(const char *path, tp_span text, const char *utterance, tp_alignment *alignment, tp_error *err);
tp_status tp_lab_parse(const char *path, tp_span text, tp_alignment *alignment, tp_error *err);

/* tp_alignment_read for a file whose bytes, not yet decoded, are in alignment->source. */
tp_status tp_alignment_parse(const char *path, const tp_alignment_query *query, tp_alignment *alignment, tp_error *err);

#endif
