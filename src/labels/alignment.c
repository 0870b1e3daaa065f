#include "labels/alignment.h"

#include "base/file.h"
#include "base/text_file.h"
#include "labels/label_text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A little more than the stated figure, since a difference of exactly 1 ms is not exact in binary. */
#define ROUNDING_S (TP_ALIGNMENT_ROUNDING_S + 1e-9)

const char *tp_alignment_label(const tp_alignment *alignment, size_t index) {
    return alignment->labels.data + alignment->intervals[index].label_offset;
}

static tp_status check_times(const tp_interval *previous, double start_s, double end_s, tp_span label, tp_error *err) {
    int shown = tp_span_shown(label);
    if (!(start_s >= -ROUNDING_S && start_s <= TP_ALIGNMENT_MAX_S && end_s <= TP_ALIGNMENT_MAX_S))
        return tp_fail(err, TP_ERR_DATA, "alignment_invalid",
                       "\"%.*s\" runs from %.9g s to %.9g s, but times must lie between 0 and %.0f s; correct them",
                       shown, label.data, start_s, end_s, TP_ALIGNMENT_MAX_S);
    if (end_s < start_s - ROUNDING_S)
        return tp_fail(err, TP_ERR_DATA, "alignment_invalid",
                       "\"%.*s\" ends at %.9g s, before it starts at %.9g s; correct its times", shown, label.data,
                       end_s, start_s);
    if (previous && start_s < previous->end_s - ROUNDING_S)
        return tp_fail(
            err, TP_ERR_DATA, "alignment_invalid",
            "\"%.*s\" starts at %.9g s and so overlaps the interval before it, which ends at %.9g s; correct "
            "the times or their order",
            shown, label.data, start_s, previous->end_s);
    return TP_OK;
}

static tp_status add(tp_alignment *alignment, double start_s, double end_s, tp_span label, tp_error *err) {
    if (!tp_grow(&alignment->intervals, &alignment->capacity, alignment->count + 1, sizeof *alignment->intervals))
        return tp_fail_memory(err);
    tp_interval *previous = alignment->count > 0 ? &alignment->intervals[alignment->count - 1] : NULL;
    label = tp_span_trim(label);
    TP_TRY(check_times(previous, start_s, end_s, label, err));
    size_t label_offset = alignment->labels.size;
    tp_buf_append(&alignment->labels, label.data, label.size);
    tp_buf_putc(&alignment->labels, '\0');
    TP_TRY(tp_buf_status(&alignment->labels, err));

    double earliest_s = previous ? previous->start_s : 0;
    if (start_s <= earliest_s) start_s = earliest_s; /* this also turns minus zero into zero */
    if (end_s <= start_s) end_s = start_s;
    if (previous && start_s <= previous->end_s + ROUNDING_S) previous->end_s = start_s;
    alignment->intervals[alignment->count++] = (tp_interval){start_s, end_s, label_offset};
    if (end_s > alignment->end_s) alignment->end_s = end_s;
    return TP_OK;
}

tp_status tp_alignment_add(tp_alignment *alignment, double start_s, double end_s, const char *label, tp_error *err) {
    return add(alignment, start_s, end_s, tp_span_of(label), err);
}

tp_status tp_alignment_add_line(tp_alignment *alignment, double start_s, double end_s, tp_span label, const char *path,
                                size_t line, tp_error *err) {
    tp_status status = add(alignment, start_s, end_s, label, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s: line %zu", path, line);
    return status;
}

void tp_alignment_crop(tp_alignment *alignment, double start_s, double end_s) {
    size_t kept = 0;
    for (size_t i = 0; i < alignment->count; i++) {
        tp_interval interval = alignment->intervals[i];
        bool is_astride = interval.start_s < start_s || interval.end_s > end_s;
        interval.start_s = fmax(interval.start_s, start_s);
        interval.end_s = fmin(interval.end_s, end_s);
        if (!is_astride || interval.end_s - interval.start_s > ROUNDING_S) alignment->intervals[kept++] = interval;
    }
    alignment->count = kept;
    alignment->end_s = fmin(alignment->end_s, end_s);
}

tp_status tp_alignment_copy_part(const tp_alignment *whole, double start_s, double end_s, tp_alignment *part,
                                 tp_error *err) {
    size_t first = 0;
    for (size_t last = whole->count; first < last;) {
        size_t middle = first + (last - first) / 2;
        if (whole->intervals[middle].end_s < start_s)
            first = middle + 1;
        else
            last = middle;
    }
    tp_alignment_clear(part);
    for (size_t i = first; i < whole->count && whole->intervals[i].start_s <= end_s; i++) {
        if (!tp_grow(&part->intervals, &part->capacity, part->count + 1, sizeof *part->intervals))
            return tp_fail_memory(err);
        const char *label = tp_alignment_label(whole, i);
        part->intervals[part->count++] =
            (tp_interval){whole->intervals[i].start_s, whole->intervals[i].end_s, part->labels.size};
        tp_buf_append(&part->labels, label, strlen(label) + 1);
    }
    part->end_s = whole->end_s;
    part->written_end = whole->written_end;
    part->written_per_s = whole->written_per_s;
    return tp_buf_status(&part->labels, err);
}

void tp_alignment_clear(tp_alignment *alignment) {
    alignment->count = 0;
    alignment->end_s = alignment->written_end = 0;
    alignment->written_per_s = 1;
    alignment->is_of_corpus = false;
    tp_buf_clear(&alignment->labels);
}

void tp_alignment_free(tp_alignment *alignment) {
    free(alignment->intervals);
    tp_buf_free(&alignment->labels);
    tp_buf_free(&alignment->source);
    *alignment = (tp_alignment){0};
}

void tp_alignment_error(tp_error *err, const char *path, size_t line, const char *format, ...) {
    char cause[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    tp_error_set(err, TP_ERR_DATA, "alignment_invalid", "%s: line %zu: %s", path, line, cause);
}

tp_status tp_alignment_read_bytes(const char *path, size_t max_bytes, tp_buf *bytes, tp_error *err) {
    tp_status status = tp_file_read(path, max_bytes, bytes, err);
    if (status != TP_ERR_DATA) return status;
    return tp_fail(err, TP_ERR_DATA, tp_is_missing(path) ? "alignment_missing" : "alignment_invalid", "%s",
                   err->message);
}

tp_status tp_alignment_decode(const char *path, const char *encoding, tp_buf *text, tp_error *err) {
    tp_status status = tp_text_decode(path, encoding, text, err);
    return status == TP_ERR_DATA ? tp_fail(err, TP_ERR_DATA, "alignment_invalid", "%s", err->message) : status;
}
