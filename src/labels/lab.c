/* Label files, in three dialects:
 *   HTK and HTS   start end label [score ...]   times in units of 100 ns
 *   Audacity      start end [label]             times in seconds
 *   ESPS xlabel   end colour [label]            times in seconds, after a header that ends with the line "#" */
#include "labels/label_text.h"

#include <string.h>

#define HTK_UNITS_PER_S 1e7
/* Times with a decimal point are seconds below this (28 hours), and HTK units from it on (10 ms). */
#define MAX_SECONDS 1e5
/* Labels that average under 1 ms as HTK units are counted in something else. */
#define MIN_MEAN_HTK_UNITS 1e4

typedef struct {
    double start, end; /* in the file's unit */
    tp_span rest;      /* the label and what follows it */
} lab_row;

typedef struct {
    bool is_in_seconds;
    bool has_contexts; /* some label has the form left-centre+right */
    double last_end;   /* 0 unless every row could be split */
} lab_style;

static const char *find(tp_span span, char c) {
    return memchr(span.data, c, span.size);
}

static tp_span before(tp_span span, char c) {
    const char *found = find(span, c);
    return (tp_span){span.data, found ? (size_t)(found - span.data) : span.size};
}

static tp_span after(tp_span span, char c) {
    const char *found = find(span, c);
    return found ? tp_span_after(span, (size_t)(found - span.data) + 1) : span;
}

/* Passes over comments, Audacity's frequency ranges, and the full stop that ends an HTK transcription. */
static bool take_row_line(tp_line_cursor *lines, tp_span *line) {
    while (tp_line_cursor_take(lines, line))
        if (!tp_is_hash_comment(*line) && line->data[0] != '\\' && !tp_span_is(*line, ".")) return true;
    return false;
}

static bool split_row(tp_span line, lab_row *row) {
    row->rest = line;
    return tp_span_number(tp_span_take_field(&row->rest), &row->start) &&
           tp_span_number(tp_span_take_field(&row->rest), &row->end);
}

static tp_status fail_row(const char *path, tp_line_cursor lines, tp_span line, tp_error *err) {
    return tp_fail_alignment(err, path, lines.number,
                             "expected \"start end label\" with finite times but found \"%.*s\"; correct that line, or "
                             "copy the file again if it is cut off",
                             tp_span_shown(line), line.data);
}

static bool has_any_times(tp_line_cursor lines) {
    for (tp_span line; take_row_line(&lines, &line);)
        if (split_row(line, &(lab_row){0})) return true;
    return false;
}

static bool is_context_label(tp_span label) {
    const char *minus = find(label, '-'), *plus = find(label, '+');
    return minus && plus && minus > label.data && plus > minus + 1 && plus + 1 < label.data + label.size;
}

/* Checks the shape of every row, and finds what only the whole file shows. */
static tp_status find_style(const char *path, tp_line_cursor lines, lab_style *style, tp_error *err) {
    bool has_point = false;
    double last_end = 0;
    size_t n_rows = 0;
    for (tp_span line; take_row_line(&lines, &line); n_rows++) {
        lab_row row;
        if (!split_row(line, &row)) return fail_row(path, lines, line, err);
        tp_span times = {line.data, line.size - row.rest.size};
        has_point = has_point || find(times, '.') || find(times, ',');
        style->has_contexts = style->has_contexts || is_context_label(tp_span_take_field(&row.rest));
        if (row.end > last_end) last_end = row.end;
    }
    style->last_end = last_end;
    style->is_in_seconds = has_point && last_end < MAX_SECONDS;
    if (!style->is_in_seconds && last_end < MIN_MEAN_HTK_UNITS * (double)n_rows)
        return tp_fail_alignment(
            err, path, lines.number,
            "the times end at %.9g, too early for HTK's units of 100 ns, so they may be samples, "
            "frames or milliseconds; write them in those units, or in seconds with a decimal point",
            last_end);
    return TP_OK;
}

/* In seconds a label may hold spaces. It ends at a tab, or at a score after a space. */
static tp_span free_label(tp_span rest) {
    bool is_tabbed = rest.size > 0 && rest.data[0] == '\t';
    tp_span label = tp_span_trim(before(tp_span_trim(rest), '\t'));
    const char *space = memrchr(label.data, ' ', label.size);
    if (is_tabbed || !space) return label;
    size_t size = (size_t)(space - label.data);
    return tp_span_is_number(tp_span_after(label, size + 1)) ? (tp_span){label.data, size} : label;
}

static tp_span unquote(tp_span label) {
    bool is_quoted = label.size >= 2 && label.data[0] == '"' && label.data[label.size - 1] == '"';
    return is_quoted ? (tp_span){label.data + 1, label.size - 2} : label;
}

/* The state of an HMM that a row covers. */
typedef struct {
    tp_span model;
    int number; /* 0 if the row is a whole phone */
} hmm_state;

/* HTS writes "model[2]", "model[3]" and so on. HVite writes "s2 score model", then "s3 score". */
static hmm_state read_state(tp_span label, tp_span rest, hmm_state previous) {
    const char *end = label.data + label.size;
    if (label.size > 3 && end[-3] == '[' && end[-1] == ']' && end[-2] >= '1' && end[-2] <= '9')
        return (hmm_state){{label.data, label.size - 3}, end[-2] - '0'};
    if (label.size == 2 && label.data[0] == 's' && end[-1] >= '2' && end[-1] <= '9') {
        tp_span model = tp_span_take_field(&rest);
        if (tp_span_is_number(model)) model = tp_span_take_field(&rest);
        if (model.size > 0 && end[-1] == '2') return (hmm_state){model, 2};
        if (previous.number > 0) return (hmm_state){previous.model, end[-1] - '0'};
    }
    return (hmm_state){label, 0};
}

static tp_span centre_phone(tp_span label) {
    tp_span centre = before(after(label, '-'), '+');
    return centre.size > 0 ? centre : label;
}

static tp_status read_rows(const char *path, tp_line_cursor lines, lab_style style, tp_alignment *alignment,
                           tp_error *err) {
    double units_per_s = style.is_in_seconds ? 1 : HTK_UNITS_PER_S;
    hmm_state previous = {0};
    bool has_states = false;
    lab_row row;
    for (tp_span line; take_row_line(&lines, &line) && split_row(line, &row);) {
        bool is_free = style.is_in_seconds && !style.has_contexts;
        tp_span label = is_free ? free_label(row.rest) : tp_span_take_field(&row.rest);
        if (label.size == 0 && !style.is_in_seconds) return fail_row(path, lines, line, err);
        hmm_state state = is_free ? (hmm_state){label, 0} : read_state(unquote(label), row.rest, previous);
        if (has_states && state.number == 0)
            return tp_fail_alignment(err, path, lines.number,
                                     "the label has no state number, unlike those before it; correct that line, or "
                                     "copy the file again if it is cut off");
        label = style.has_contexts ? centre_phone(state.model) : state.model;
        TP_TRY(tp_alignment_add_line(alignment, row.start / units_per_s, row.end / units_per_s, label, path,
                                     lines.number, err));
        if (previous.number > 0 && state.number > previous.number && tp_spans_equal(state.model, previous.model)) {
            tp_interval *added = &alignment->intervals[--alignment->count];
            added[-1].end_s = added->end_s;
            has_states = true;
        }
        previous = state;
    }
    return TP_OK;
}

/* Moves past an xlabel header if there is one. A lone "#" may also be a comment, so a colour must follow it. */
static bool take_xlabel_header(tp_line_cursor *lines, char *separator) {
    tp_line_cursor ahead = *lines;
    tp_span line;
    do {
        if (!tp_line_cursor_take(&ahead, &line)) return false;
        tp_span rest = line, key = tp_span_take_field(&rest), value = tp_span_take_field(&rest);
        if (tp_span_is_number(key)) return false;
        if (tp_span_is(key, "separator") && value.size == 1 && value.data[0] > ' ' && value.data[0] <= '~')
            *separator = value.data[0];
    } while (!tp_span_is(line, "#"));
    tp_line_cursor body = ahead;
    if (!take_row_line(&ahead, &line)) return false;
    tp_span_take_field(&line);
    tp_span colour = tp_span_take_field(&line);
    if (!tp_span_is(colour, "-1") && !(tp_span_is_count(colour) && colour.size <= 3)) return false;
    *lines = body;
    return true;
}

static tp_status read_xlabel(const char *path, tp_line_cursor lines, char separator, tp_alignment *alignment,
                             tp_error *err) {
    double start_s = 0, end_s;
    for (tp_span line; take_row_line(&lines, &line); start_s = end_s) {
        tp_span rest = line;
        if (!tp_span_number(tp_span_take_field(&rest), &end_s) || !tp_span_is_number(tp_span_take_field(&rest)))
            return tp_fail_alignment(
                err, path, lines.number,
                "expected \"end colour label\" with a finite time but found \"%.*s\"; correct that "
                "line, or copy the file again if it is cut off",
                tp_span_shown(line), line.data);
        TP_TRY(tp_alignment_add_line(alignment, start_s, end_s, before(rest, separator), path, lines.number, err));
    }
    alignment->written_end = alignment->end_s;
    return TP_OK;
}

tp_status tp_lab_parse(const char *path, tp_span text, tp_alignment *alignment, tp_error *err) {
    tp_line_cursor lines = {text, 0}, ahead = lines;
    tp_span first;
    if (!tp_line_cursor_take(&ahead, &first))
        return tp_fail(err, TP_ERR_DATA, "alignment_invalid", "%s: the file is empty; align the clip again", path);
    if (tp_span_is(first, "#!MLF!#"))
        return tp_fail_alignment(err, path, ahead.number,
                                 "this is an HTK master label file; split it into one .lab file for each utterance");
    char separator = '\n';
    if (take_xlabel_header(&lines, &separator)) return read_xlabel(path, lines, separator, alignment, err);
    if (!has_any_times(lines))
        return tp_fail_alignment(err, path, ahead.number,
                                 "\"%.*s\" has no start and end times, so this looks like a plain transcript, which is "
                                 "an aligner's input; give its output: a TextGrid, a CTM or lines of \"start end "
                                 "label\" separated by spaces or tabs",
                                 tp_span_shown(first), first.data);
    lab_style style = {0};
    tp_status status = find_style(path, lines, &style, err);
    alignment->written_end = style.last_end;
    alignment->written_per_s = style.is_in_seconds ? 1 : HTK_UNITS_PER_S;
    return status == TP_OK ? read_rows(path, lines, style, alignment, err) : status;
}
