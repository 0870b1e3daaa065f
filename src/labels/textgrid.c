/* Praat's TextGrid. The long and short text forms hold the same numbers, quoted strings and <flags> in the same order;
 * the long one adds names and [indices], which carry no meaning. So one scanner reads both, as in Praat itself. */
#include "labels/tier_choice.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    char *text, *next;
    size_t line;
} scanner;

typedef enum { END_OF_FILE, NUMBER, STRING, FLAG } value_kind;

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static bool ends_value(char c) {
    return (unsigned char)c <= ' ';
}

/* What programs print for a time that is not finite. Any other word is a name. */
static bool is_number_word(const char *word, size_t size) {
    if ((word[0] | 0x20) != 'n' && size != 3) return false;
    tp_span span = {word, size};
    return tp_spans_alike(span, tp_span_of("nan")) || tp_spans_alike(span, tp_span_of("inf")) ||
           tp_spans_alike(span, tp_span_of("none"));
}

/* Moves to the start of the next value. */
static value_kind seek_value(scanner *s) {
    for (char *next = s->next;;) {
        while (*next == ' ') next++;
        s->next = next;
        char c = *next++;
        if (c == '\0') return END_OF_FILE;
        if (c == '"') return STRING;
        if (c == '<') return FLAG;
        if ((c >= '0' && c <= '9') || c == '-' || c == '+' || c == '.') return NUMBER;
        if (c == '\n') {
            s->line++;
        } else if (c == '!' || c == '[') {
            while (*next && *next != '\n' && (c == '!' || *next != ']')) next++;
        } else if (is_letter(c)) {
            while (is_letter(*next)) next++;
            if (is_number_word(s->next, (size_t)(next - s->next))) return NUMBER;
        }
    }
}

static tp_span take_word(scanner *s) {
    const char *start = s->next;
    while (!ends_value(*s->next)) s->next++;
    return (tp_span){start, (size_t)(s->next - start)};
}

static tp_status fail_found(scanner *s, tp_span found, const char *wanted, tp_error *err) {
    return tp_fail_alignment(err, s->path, s->line,
                             "expected %s but found %.*s; correct it, and check the quotes and counts before it",
                             wanted, tp_span_shown(found), found.data);
}

static tp_status expect(scanner *s, value_kind kind, const char *wanted, tp_error *err) {
    value_kind found = seek_value(s);
    if (found == END_OF_FILE)
        return tp_fail_alignment(err, s->path, s->line,
                                 "the file is cut off: it ends where %s should be; copy or export it again", wanted);
    return found == kind ? TP_OK : fail_found(s, take_word(s), wanted, err);
}

static tp_status read_time(scanner *s, double *seconds, tp_error *err) {
    TP_TRY(expect(s, NUMBER, "a time", err));
    tp_span word = take_word(s);
    return tp_span_number(word, seconds) ? TP_OK : fail_found(s, word, "a finite time in seconds", err);
}

static tp_status read_count(scanner *s, size_t *count, tp_error *err) {
    TP_TRY(expect(s, NUMBER, "a count", err));
    tp_span word = take_word(s);
    double value;
    if (!tp_span_number(word, &value) || value < 0 || value > (double)TP_ALIGNMENT_MAX_BYTES ||
        value != (double)(size_t)value)
        return fail_found(s, word, "a count", err);
    *count = (size_t)value;
    return TP_OK;
}

/* Gives the string as written. A quote inside is doubled; scripts forget that, so a single one closes the string only
 * if white space follows. */
static tp_status read_raw_string(scanner *s, const char *wanted, tp_span *raw, tp_error *err) {
    TP_TRY(expect(s, STRING, wanted, err));
    size_t first_line = s->line;
    const char *start = ++s->next;
    for (; s->next[0] != '"' || !ends_value(s->next[1]); s->next++) {
        if (s->next[0] == '\0')
            return tp_fail_alignment(err, s->path, first_line,
                                     "a quote is never closed, so the file may be cut off; copy or export it again");
        s->line += s->next[0] == '\n';
        s->next += s->next[0] == '"' && s->next[1] == '"';
    }
    *raw = (tp_span){start, (size_t)(s->next++ - start)};
    return TP_OK;
}

/* Undoubles the quotes in place, so that string cannot be scanned again. */
static tp_status read_string(scanner *s, const char *wanted, tp_span *string, tp_error *err) {
    tp_span raw;
    TP_TRY(read_raw_string(s, wanted, &raw, err));
    char *out = s->text + (raw.data - s->text);
    size_t size = 0;
    for (size_t i = 0; i < raw.size; i++) {
        i += raw.data[i] == '"' && raw.data[i + 1] == '"';
        out[size++] = raw.data[i];
    }
    *string = tp_span_trim((tp_span){out, size});
    return TP_OK;
}

static tp_status read_header(scanner *s, double *end_s, size_t *n_tiers, tp_error *err) {
    tp_span file_type, object_class;
    TP_TRY(read_string(s, "the file type", &file_type, err));
    if (tp_span_is(file_type, "Praat chronological TextGrid text file"))
        return tp_fail_alignment(err, s->path, s->line,
                                 "this is a chronological TextGrid; open it in Praat and choose \"Save as text file\"");
    TP_TRY(read_string(s, "the object class", &object_class, err));
    if (!tp_spans_alike(object_class, tp_span_of("TextGrid")))
        return tp_fail_alignment(err, s->path, s->line, "this Praat file holds a \"%.*s\"; give a TextGrid",
                                 tp_span_shown(object_class), object_class.data);
    double start_s;
    TP_TRY(read_time(s, &start_s, err));
    TP_TRY(read_time(s, end_s, err));
    if (*end_s < start_s || *end_s > TP_ALIGNMENT_MAX_S)
        return tp_fail_alignment(err, s->path, s->line, "the TextGrid runs from %.9g s to %.9g s; correct its times",
                                 start_s, *end_s);
    *n_tiers = 0;
    if (seek_value(s) == FLAG && tp_span_is(take_word(s), "<absent>")) return TP_OK;
    return read_count(s, n_tiers, err);
}

/* Reads the tier's heading and passes over its items, checking their shape but not their values. */
static tp_status survey_tier(scanner *s, tp_tier *tier, tp_error *err) {
    tp_span kind, label;
    *tier = (tp_tier){0};
    TP_TRY(read_string(s, "the class of a tier", &kind, err));
    tier->has_intervals = tp_span_is(kind, "IntervalTier");
    if (!tier->has_intervals && !tp_span_is(kind, "TextTier") && !tp_span_is(kind, "PointTier"))
        return fail_found(s, kind, "IntervalTier or TextTier", err);
    TP_TRY(read_string(s, "the name of a tier", &tier->name, err));
    double unused_s;
    TP_TRY(read_time(s, &unused_s, err));
    TP_TRY(read_time(s, &unused_s, err));
    TP_TRY(read_count(s, &tier->n_items, err));
    tier->offset = (size_t)(s->next - s->text);
    tier->line = s->line;
    for (size_t i = 0; i < tier->n_items; i++) {
        for (int n_times = tier->has_intervals ? 2 : 1; n_times > 0; n_times--) {
            TP_TRY(expect(s, NUMBER, "a time", err));
            take_word(s);
        }
        TP_TRY(read_raw_string(s, "a label in quotes", &label, err));
        tier->has_long_label |= label.size > 1;
    }
    return TP_OK;
}

static tp_status read_intervals(scanner *s, const tp_tier *tier, tp_alignment *alignment, tp_error *err) {
    s->next = s->text + tier->offset;
    s->line = tier->line;
    for (size_t i = 0; i < tier->n_items; i++) {
        double start_s, end_s;
        tp_span label;
        TP_TRY(read_time(s, &start_s, err));
        size_t line = s->line;
        TP_TRY(read_time(s, &end_s, err));
        TP_TRY(read_string(s, "a label in quotes", &label, err));
        TP_TRY(tp_alignment_add_line(alignment, start_s, end_s, label, s->path, line, err));
    }
    return TP_OK;
}

/* The words are only checked against, so a tier that cannot be read is as good as none. */
static tp_status read_words(scanner *s, const tp_tier *tiers, size_t n_tiers, size_t chosen,
                            const tp_alignment_query *query, const tp_alignment *alignment, tp_error *err) {
    const tp_tier *tier = tp_tier_of_words(tiers, n_tiers, &tiers[chosen], query->speaker);
    if (!tier) return TP_OK;
    if (tier == &tiers[chosen]) return tp_alignment_copy_part(alignment, 0, alignment->end_s, query->words, err);
    tp_status status = read_intervals(s, tier, query->words, err);
    if (status == TP_ERR_DATA) tp_alignment_clear(query->words);
    return status == TP_ERR_DATA ? TP_OK : status;
}

/* The caller frees `tiers`, which grows as tiers are found and not by the count that the file claims. */
static tp_status read_textgrid(scanner *s, const tp_alignment_query *query, tp_tier **tiers, tp_alignment *alignment,
                               tp_error *err) {
    size_t n_tiers, capacity = 0, chosen = 0;
    TP_TRY(read_header(s, &alignment->written_end, &n_tiers, err));
    if (n_tiers == 0)
        return tp_fail_alignment(err, s->path, s->line, "the TextGrid has no tiers; align the clip again");
    for (size_t i = 0; i < n_tiers; i++) {
        if (!tp_grow(tiers, &capacity, i + 1, sizeof **tiers)) return tp_fail_memory(err);
        TP_TRY(survey_tier(s, &(*tiers)[i], err));
    }
    if (seek_value(s) != END_OF_FILE) return fail_found(s, take_word(s), "the end of the file", err);
    TP_TRY(tp_tier_choose(s->path, *tiers, n_tiers, query, &chosen, err));
    TP_TRY(read_intervals(s, &(*tiers)[chosen], alignment, err));
    if (alignment->written_end > alignment->end_s) alignment->end_s = alignment->written_end;
    return query->words ? read_words(s, *tiers, n_tiers, chosen, query, alignment, err) : TP_OK;
}

bool tp_looks_like_textgrid(tp_span text) {
    tp_line_cursor lines = {text, 0};
    tp_span line;
    do {
        if (!tp_line_cursor_take(&lines, &line)) return false;
    } while (line.data[0] == '!');
    return memmem(line.data, line.size, "\"ooTextFile", 11) || memmem(line.data, line.size, "\"Praat chrono", 13);
}

tp_status tp_textgrid_parse(const char *path, char *text, const tp_alignment_query *query, tp_alignment *alignment,
                            tp_error *err) {
    scanner s = {.path = path, .line = 1};
    s.text = s.next = text;
    tp_tier *tiers = NULL;
    tp_status status = read_textgrid(&s, query, &tiers, alignment, err);
    free(tiers);
    return status;
}
