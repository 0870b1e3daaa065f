#include "text/lexicon.h"

#include "base/text_file.h"
#include "base/utf8.h"
#include "base/words.h"
#include "text/unicode.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

enum { MAX_FILE_BYTES = 1 << 30, MAX_NUMBER_COLUMNS = 4, RIGHT_QUOTE = 0x2019, DOT_ABOVE = 0x307 };

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80)) text++;
    return !*text;
}

tp_status tp_fold_text(const char *utf8, tp_buf *folded, tp_error *err) {
    tp_buf_clear(folded);
    if (is_ascii(utf8)) {
        tp_buf_puts(folded, utf8);
        for (size_t i = 0; i < folded->size; i++)
            if (folded->data[i] >= 'A' && folded->data[i] <= 'Z') folded->data[i] += 'a' - 'A';
        return tp_buf_status(folded, err);
    }
    tp_code_points text = {0};
    tp_status status = tp_code_points_decode(utf8, TP_FORM_NFC, &text, err);
    if (status == TP_OK) status = tp_code_points_lower(&text, err);
    for (size_t i = 0; i < text.count && status == TP_OK; i++) {
        bool is_second_dot = text.data[i] == DOT_ABOVE && i > 0 && text.data[i - 1] == 'i'; /* from Turkish İ */
        if (!is_second_dot) tp_put_code_point(folded, text.data[i] == RIGHT_QUOTE ? '\'' : text.data[i]);
    }
    tp_code_points_free(&text);
    return status == TP_OK ? tp_buf_status(folded, err) : status;
}

/* Ends the next field with a NUL and steps over it. NULL at the end of the line, or at a comment. */
static char *next_field(char **line) {
    char *field = *line + strspn(*line, BLANKS), *end = field + strcspn(field, BLANKS);
    *line = *end ? end + 1 : end;
    *end = '\0';
    return *field && strcmp(field, "#") != 0 ? field : NULL;
}

static void strip_variant_number(char *word) {
    char *open = strrchr(word, '(');
    size_t n_digits = open ? strspn(open + 1, DIGITS) : 0;
    if (n_digits > 0 && open > word && strcmp(open + 1 + n_digits, ")") == 0) *open = '\0';
}

/* A lone digit other than 1 is left for a phone, as some alphabets have them (SAMPA's 2 and 9). */
static bool parse_column(const char *field, double *value) {
    return strchr(DIGITS ".", field[0]) && (strchr(field, '.') || strchr(field, '-') || strcmp(field, "1") == 0) &&
           tp_parse_double(field, value);
}

/* A repeated pronunciation is dropped, and so is the least likely one of a word that has too many. */
static void link_entry(tp_lexicon *lexicon, size_t first, tp_lexicon_entry added) {
    tp_lexicon_entry *last = &lexicon->entries[first], *least = last;
    for (int count = 1;; count++, last = &lexicon->entries[last->next - 1]) {
        if (strcmp(lexicon->phones.data + last->phones, lexicon->phones.data + added.phones) == 0) return;
        if (last->probability < least->probability) least = last;
        if (last->next) continue;
        if (count < TP_MAX_PRONUNCIATIONS) break;
        added.next = least->next;
        if (added.probability > least->probability) *least = added;
        return;
    }
    lexicon->entries[lexicon->n_entries++] = added;
    last->next = (uint32_t)lexicon->n_entries;
}

static tp_status add_entry(tp_lexicon *lexicon, const char *word, tp_lexicon_entry entry, tp_error *err) {
    size_t index;
    TP_TRY(tp_buf_status(&lexicon->phones, err));
    if (!tp_grow(&lexicon->entries, &lexicon->capacity, lexicon->n_entries + 1, sizeof entry))
        return tp_fail_memory(err);
    TP_TRY(tp_names_add(&lexicon->words, word, &index, err));
    if (index < lexicon->firsts.count) {
        link_entry(lexicon, (size_t)lexicon->firsts.data[index], entry);
        return TP_OK;
    }
    lexicon->entries[lexicon->n_entries] = entry;
    return tp_ints_push(&lexicon->firsts, (int64_t)lexicon->n_entries++, err);
}

static tp_status read_line(tp_lexicon *lexicon, char *line, tp_buf *folded, tp_error *err) {
    char *word = strncmp(line, ";;;", 3) == 0 ? NULL : next_field(&line);
    if (!word) return TP_OK;
    strip_variant_number(word);
    double columns[MAX_NUMBER_COLUMNS] = {1}, value;
    char *field = next_field(&line);
    for (int i = 0; i < MAX_NUMBER_COLUMNS && field && parse_column(field, &value); i++, field = next_field(&line))
        columns[i] = value;
    if (!field)
        return tp_fail(err, TP_ERR_DATA, "bad_lexicon",
                       "\"%.*s\" has no phones; write each line as a word and its phones, with spaces between",
                       TP_CUT(word, 60));
    if (columns[0] < 0 || columns[0] > 1)
        return tp_fail(err, TP_ERR_DATA, "bad_lexicon", "\"%.*s\" has the probability %g; give one from 0 to 1",
                       TP_CUT(word, 60), columns[0]);
    tp_lexicon_entry entry = {.phones = (uint32_t)lexicon->phones.size, .probability = (float)columns[0]};
    while (field) {
        tp_buf_puts(&lexicon->phones, field);
        field = next_field(&line);
        tp_buf_putc(&lexicon->phones, field ? ' ' : '\0');
        lexicon->is_unspaced &= !field;
    }
    TP_TRY(tp_fold_text(word, folded, err));
    return add_entry(lexicon, tp_buf_text(folded), entry, err);
}

static tp_status read_lines(const char *path, const char *encoding, tp_lexicon *lexicon, tp_buf *text, tp_buf *folded,
                            tp_error *err) {
    TP_TRY(tp_text_file_read(path, encoding, MAX_FILE_BYTES, text, err));
    lexicon->is_unspaced = true;
    size_t number = 1;
    for (char *rest = text->data, *line; (line = strsep(&rest, "\n")); number++) {
        tp_status status = read_line(lexicon, line, folded, err);
        if (status == TP_ERR_DATA) tp_error_prefix(err, "%s:%zu", path, number);
        TP_TRY(status);
    }
    if (lexicon->n_entries > 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "bad_lexicon",
                   "%s: the lexicon has no words; write each line as a word and its phones, with spaces between", path);
}

tp_status tp_lexicon_read(const char *path, const char *encoding, tp_lexicon *lexicon, tp_error *err) {
    tp_buf text = {0}, folded = {0};
    tp_status status = read_lines(path, encoding, lexicon, &text, &folded, err);
    tp_buf_free(&text);
    tp_buf_free(&folded);
    return status == TP_ERR_DATA ? tp_fail(err, TP_ERR_USAGE, "bad_lexicon", "%s", err->message) : status;
}

void tp_lexicon_free(tp_lexicon *lexicon) {
    tp_names_free(&lexicon->words);
    tp_ints_free(&lexicon->firsts);
    free(lexicon->entries);
    tp_buf_free(&lexicon->phones);
    *lexicon = (tp_lexicon){0};
}

const tp_lexicon_entry *tp_lexicon_find(const tp_lexicon *lexicon, const char *word) {
    size_t index = tp_names_find(&lexicon->words, word);
    return index == TP_NO_INDEX ? NULL : &lexicon->entries[lexicon->firsts.data[index]];
}

const tp_lexicon_entry *tp_lexicon_next(const tp_lexicon *lexicon, const tp_lexicon_entry *entry) {
    return entry->next ? &lexicon->entries[entry->next - 1] : NULL;
}
