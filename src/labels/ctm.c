/* NIST's CTM: lines of "utterance channel start duration label [confidence ...]", in seconds.
 * A corpus has millions of lines, so each is kept as five variable-length integers: the distance back to the
 * utterance's previous record (0 for its first), the line number, start, duration and label. */
#include "labels/label_text.h"

#include "base/file.h"
#include "base/names.h"
#include "base/path.h"
#include "base/text_file.h"
#include "base/utf8.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NS_PER_S 1e9
#define PIECE_BYTES ((size_t)1 << 20)
/* Times printed to 10 ms can overlap by that much from rounding alone. No CTM is coarser. */
#define MAX_ROUNDING_NS 10000000

struct tp_ctm {
    tp_buf path;
    tp_names utterances, labels;
    tp_ints last_records; /* [utterances.count] offsets into records */
    tp_buf records;
    int64_t resolution_ns; /* the place of the finest digit in any time */
    tp_buf name;           /* scratch while reading */
};

typedef struct {
    int64_t start_ns, duration_ns;
    size_t line, label;
} ctm_row;

static void put_number(tp_buf *records, uint64_t value) {
    uint8_t bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    tp_buf_append(records, bytes, size);
}

static uint64_t take_number(const uint8_t **next) {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *(*next)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
}

/* Whole nanoseconds make start + duration exact. The low four bits count the zeros left off the end. */
static void put_time(tp_ctm *ctm, double seconds) {
    uint64_t digits = (uint64_t)llround(seconds * NS_PER_S), n_zeros = 0;
    int64_t place_ns = 1;
    for (; n_zeros < 9 && digits % 10 == 0; n_zeros++, place_ns *= 10) digits /= 10;
    if (place_ns < ctm->resolution_ns) ctm->resolution_ns = place_ns;
    put_number(&ctm->records, digits << 4 | n_zeros);
}

static int64_t take_time_ns(const uint8_t **next) {
    uint64_t packed = take_number(next), time_ns = packed >> 4;
    for (uint64_t n_zeros = packed & 15; n_zeros > 0; n_zeros--) time_ns *= 10;
    return (int64_t)time_ns;
}

static tp_status add_name(tp_ctm *ctm, tp_names *names, tp_span name, size_t *index, tp_error *err) {
    tp_buf_clear(&ctm->name);
    tp_buf_append(&ctm->name, name.data, name.size);
    if (names == &ctm->utterances) tp_path_respell(&ctm->name, 0, TP_COMPOSED);
    TP_TRY(tp_buf_status(&ctm->name, err));
    return tp_names_add(names, ctm->name.data, index, err);
}

enum { UTTERANCE, CHANNEL, START, DURATION, LABEL, N_FIELDS };

/* Splits the next line that is not a comment. */
static bool take_fields(tp_line_cursor *lines, tp_span *line, tp_span fields[N_FIELDS]) {
    while (tp_line_cursor_take(lines, line)) {
        if (line->data[0] == ';' || tp_is_hash_comment(*line)) continue;
        tp_span rest = *line;
        for (int i = 0; i < N_FIELDS; i++) fields[i] = tp_span_take_field(&rest);
        return true;
    }
    return false;
}

static bool read_time(tp_span field, double *seconds) {
    return tp_span_number(field, seconds) && *seconds >= 0 && *seconds <= TP_ALIGNMENT_MAX_S;
}

static tp_status add_row(tp_ctm *ctm, tp_span line, const tp_span fields[N_FIELDS], size_t number, tp_error *err) {
    if (fields[LABEL].size == 0)
        return tp_fail_alignment(err, ctm->path.data, number,
                                 "expected \"utterance channel start duration label\" but found \"%.*s\"; correct that "
                                 "line, or copy the file again if it is cut off",
                                 tp_span_shown(line), line.data);
    double start_s, duration_s;
    if (!read_time(fields[START], &start_s) || !read_time(fields[DURATION], &duration_s))
        return tp_fail_alignment(err, ctm->path.data, number,
                                 "the start \"%.*s\" and the duration \"%.*s\" must be seconds between 0 and %.0f; "
                                 "correct or remove that line",
                                 tp_span_shown(fields[START]), fields[START].data, tp_span_shown(fields[DURATION]),
                                 fields[DURATION].data, TP_ALIGNMENT_MAX_S);
    size_t utterance, label;
    TP_TRY(add_name(ctm, &ctm->utterances, fields[UTTERANCE], &utterance, err));
    TP_TRY(add_name(ctm, &ctm->labels, fields[LABEL], &label, err));
    int64_t offset = (int64_t)ctm->records.size;
    if (utterance == ctm->last_records.count) TP_TRY(tp_ints_push(&ctm->last_records, offset, err));
    put_number(&ctm->records, (uint64_t)(offset - ctm->last_records.data[utterance]));
    put_number(&ctm->records, number);
    put_time(ctm, start_s);
    put_time(ctm, duration_s);
    put_number(&ctm->records, label);
    ctm->last_records.data[utterance] = offset;
    return tp_buf_status(&ctm->records, err);
}

static tp_status add_lines(tp_ctm *ctm, tp_line_cursor *lines, tp_error *err) {
    for (tp_span line, fields[N_FIELDS]; take_fields(lines, &line, fields);)
        TP_TRY(add_row(ctm, line, fields, lines->number, err));
    return TP_OK;
}

static void release(tp_ctm *ctm) {
    tp_buf_free(&ctm->path);
    tp_names_free(&ctm->utterances);
    tp_names_free(&ctm->labels);
    tp_ints_free(&ctm->last_records);
    tp_buf_free(&ctm->records);
    tp_buf_free(&ctm->name);
}

static tp_status reset(tp_ctm *ctm, const char *path, tp_error *err) {
    release(ctm);
    ctm->resolution_ns = MAX_ROUNDING_NS;
    tp_buf_puts(&ctm->path, path);
    return tp_buf_status(&ctm->path, err);
}

/* About PIECE_BYTES of whole lines; false at the end, or if a line is longer than that. */
static bool read_piece(FILE *file, tp_buf *piece) {
    tp_buf_clear(piece);
    if (!tp_buf_extend(piece, PIECE_BYTES)) return false;
    tp_buf_truncate(piece, fread(piece->data, 1, PIECE_BYTES, file));
    if (piece->size < PIECE_BYTES) return piece->size > 0;
    const char *newline = memrchr(piece->data, '\n', piece->size);
    if (!newline) return false;
    size_t size = (size_t)(newline - piece->data) + 1;
    tp_buf_truncate(piece, size);
    return fseeko(file, -(off_t)(PIECE_BYTES - size), SEEK_CUR) == 0;
}

/* Reads a large file in pieces, so that its text is never in memory at once. That is right only if decoding changes
 * nothing; otherwise, or on any fault, this returns false and the file is read whole, which reports the fault. */
static bool read_in_pieces(tp_ctm *ctm, const char *path) {
    tp_stamp stamp;
    if (!tp_file_stamp(path, &stamp) || (size_t)stamp.size_bytes <= PIECE_BYTES) return false;
    FILE *file = (size_t)stamp.size_bytes <= TP_CTM_MAX_BYTES ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    tp_buf piece = {0};
    tp_line_cursor lines = {0};
    tp_error ignored;
    size_t n_read = 0;
    while (read_piece(file, &piece)) {
        size_t size = piece.size;
        if (tp_text_decode(path, NULL, &piece, &ignored) != TP_OK || piece.size != size) break;
        lines.rest = (tp_span){piece.data, size};
        if (add_lines(ctm, &lines, &ignored) != TP_OK) break;
        n_read += size;
    }
    tp_buf_free(&piece);
    fclose(file);
    return n_read == (size_t)stamp.size_bytes;
}

static tp_status read_corpus(tp_ctm *ctm, const char *path, const char *encoding, tp_error *err) {
    TP_TRY(reset(ctm, path, err));
    if ((encoding && !tp_is_utf8_name(encoding)) || !read_in_pieces(ctm, path)) {
        TP_TRY(reset(ctm, path, err));
        tp_buf text = {0};
        tp_status status = tp_alignment_read_bytes(path, TP_CTM_MAX_BYTES, &text, err);
        if (status == TP_OK) status = tp_alignment_decode(path, encoding, &text, err);
        if (status == TP_OK) status = add_lines(ctm, &(tp_line_cursor){{text.data, text.size}, 0}, err);
        tp_buf_free(&text);
        TP_TRY(status);
    }
    if (ctm->utterances.count == 0)
        return tp_fail(err, TP_ERR_DATA, "alignment_invalid", "%s: the file has no CTM lines; align the clips again",
                       path);
    return TP_OK;
}

tp_status tp_ctm_read(const char *path, const char *encoding, tp_ctm **ctm, tp_error *err) {
    *ctm = calloc(1, sizeof **ctm);
    if (!*ctm) return tp_fail_memory(err);
    tp_status status = read_corpus(*ctm, path, encoding, err);
    if (status != TP_OK) {
        tp_ctm_destroy(*ctm);
        *ctm = NULL;
    }
    return status;
}

void tp_ctm_destroy(tp_ctm *ctm) {
    if (!ctm) return;
    release(ctm);
    free(ctm);
}

/* Counts the utterance's rows and, unless `rows` is NULL, gives them. */
static size_t unpack_rows(const tp_ctm *ctm, size_t utterance, ctm_row *rows) {
    const uint8_t *record = (const uint8_t *)ctm->records.data + ctm->last_records.data[utterance];
    size_t count = 0;
    for (uint64_t back = 1; back > 0; count++) {
        const uint8_t *next = record;
        back = take_number(&next);
        record -= back;
        if (!rows) continue;
        rows[count].line = take_number(&next);
        rows[count].start_ns = take_time_ns(&next);
        rows[count].duration_ns = take_time_ns(&next);
        rows[count].label = take_number(&next);
    }
    return count;
}

static int compare_rows(const void *left, const void *right) {
    const ctm_row *a = left, *b = right;
    if (a->start_ns != b->start_ns) return a->start_ns < b->start_ns ? -1 : 1;
    if (a->duration_ns != b->duration_ns) return a->duration_ns < b->duration_ns ? -1 : 1;
    return a->line < b->line ? -1 : a->line > b->line;
}

static tp_status add_sorted(const tp_ctm *ctm, const ctm_row *rows, size_t count, tp_alignment *alignment,
                            tp_error *err) {
    for (size_t i = 0; i < count; i++) {
        int64_t end_ns = rows[i].start_ns + rows[i].duration_ns;
        int64_t overlap_ns = i + 1 < count ? end_ns - rows[i + 1].start_ns : 0;
        if (overlap_ns > 0 && overlap_ns <= ctm->resolution_ns) end_ns -= overlap_ns;
        TP_TRY(tp_alignment_add_line(alignment, (double)rows[i].start_ns / NS_PER_S, (double)end_ns / NS_PER_S,
                                     tp_span_of(tp_names_at(&ctm->labels, rows[i].label)), ctm->path.data, rows[i].line,
                                     err));
    }
    return TP_OK;
}

tp_status tp_ctm_get(const tp_ctm *ctm, const char *utterance, tp_alignment *alignment, tp_error *err) {
    tp_alignment_clear(alignment);
    alignment->is_of_corpus = ctm->utterances.count > 1;
    size_t index = tp_names_find(&ctm->utterances, utterance);
    if (index == TP_NO_INDEX)
        return tp_fail(err, TP_ERR_DATA, "alignment_missing",
                       "%s: no line is for the utterance \"%s\"; align that clip, or put the audio's name without its "
                       "extension in the first column, where the file has names like \"%s\"",
                       ctm->path.data, utterance, tp_names_at(&ctm->utterances, 0));
    size_t count = unpack_rows(ctm, index, NULL);
    ctm_row *rows = malloc(count * sizeof *rows);
    if (!rows) return tp_fail_memory(err);
    unpack_rows(ctm, index, rows);
    qsort(rows, count, sizeof *rows, compare_rows);
    tp_status status = add_sorted(ctm, rows, count, alignment, err);
    free(rows);
    if (status == TP_OK) alignment->written_end = alignment->end_s;
    return status;
}

/* A label file's row ("0 1300000 17 -250.3 word") and a transcript ("turn to 12 30 now") can have numbers in the same
 * places. Neither has a channel of one character, or fractions after something that is not a time. */
static bool is_ctm_row(const tp_span fields[N_FIELDS]) {
    if (fields[LABEL].size == 0 || !tp_span_is_number(fields[START]) || !tp_span_is_number(fields[DURATION]))
        return false;
    bool has_fraction = !tp_span_is_count(fields[START]) || !tp_span_is_count(fields[DURATION]);
    bool starts_with_times = tp_span_is_number(fields[UTTERANCE]) && tp_span_is_number(fields[CHANNEL]);
    return fields[CHANNEL].size == 1 || (has_fraction && !starts_with_times);
}

/* Two lines are tried, so that a damaged first one gets a CTM's message. */
bool tp_looks_like_ctm(tp_span text) {
    tp_line_cursor lines = {text, 0};
    tp_span line, fields[N_FIELDS];
    for (int i = 0; i < 2 && take_fields(&lines, &line, fields); i++)
        if (is_ctm_row(fields)) return true;
    return false;
}

static tp_status parse_one(tp_ctm *ctm, tp_span text, const char *utterance, tp_alignment *alignment, tp_error *err) {
    TP_TRY(add_lines(ctm, &(tp_line_cursor){text, 0}, err));
    if (ctm->utterances.count == 1) utterance = tp_names_at(&ctm->utterances, 0);
    if (!utterance)
        return tp_fail(err, TP_ERR_DATA, "alignment_invalid",
                       "%s: the CTM holds %zu utterances and none was named; give a file with one", ctm->path.data,
                       ctm->utterances.count);
    return tp_ctm_get(ctm, utterance, alignment, err);
}

tp_status tp_ctm_parse(const char *path, tp_span text, const char *utterance, tp_alignment *alignment, tp_error *err) {
    tp_ctm ctm = {0};
    tp_status status = reset(&ctm, path, err);
    if (status == TP_OK) status = parse_one(&ctm, text, utterance, alignment, err);
    release(&ctm);
    return status;
}
