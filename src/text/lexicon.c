#include "text/lexicon.h"

#include "base/text_file.h"
#include "base/utf8.h"
#include "base/words.h"
#include "text/unicode.h"
#include "text/word_breaks.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

enum { MAX_FILE_BYTES = 1 << 30, MAX_NUMBER_COLUMNS = 4, RIGHT_QUOTE = 0x2019, DOT_ABOVE = 0x307 };
enum { PRIMARY_STRESS = 0x2C8, SECONDARY_STRESS = 0x2CC };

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

/* Ends the headword with a NUL and steps over it. NULL for a blank line or a comment. */
static char *next_headword(char **line) {
    char *word = *line + strspn(*line, BLANKS), *tab = strchr(word, '\t');
    if (strncmp(word, ";;;", 3) == 0) return NULL;
    const char *comment = strstr(word, " # ");
    bool ends_at_tab =
        tab && !strchr("#", tab[strspn(tab, BLANKS)]) && strncmp(word, "# ", 2) != 0 && !(comment && comment < tab);
    if (!ends_at_tab) return next_field(line);
    *line = tab + 1;
    while (tab[-1] == ' ') tab--;
    *tab = '\0';
    return strcmp(word, "#") != 0 ? word : NULL;
}

/* A number with a point or an exponent, which no phone is. */
static bool is_fraction(const char *field) {
    double value;
    return field && strchr(DIGITS ".", field[0]) && strpbrk(field, ".-") && tp_parse_double(field, &value);
}

static bool is_one(const char *field) {
    return field && strcmp(field, "1") == 0;
}

/* A 1 after the headword is a probability or, in X-SAMPA, a vowel. Only the whole file can tell which. */
typedef struct {
    bool has_fractions, has_plain_lines; /* that start with a fraction; with no number */
    bool has_one_as_phone;               /* after another phone */
} numbers;

static void note_numbers(char *line, numbers *seen) {
    char *field = next_headword(&line) ? next_field(&line) : NULL;
    seen->has_fractions |= is_fraction(field);
    seen->has_plain_lines |= field && !is_fraction(field) && !is_one(field);
    for (bool is_in_phones = false; field; field = next_field(&line)) {
        seen->has_one_as_phone |= is_in_phones && is_one(field);
        is_in_phones |= !is_fraction(field) && !is_one(field);
    }
}

typedef struct {
    tp_lexicon *lexicon;
    tp_buf text, scratch;
    numbers seen;
    bool has_spaced_phones;
    size_t n_lines, n_csv_lines; /* with a headword; with one that a comma, a semicolon or quotes have spoilt */
} reader;

/* Steps over the numbers that follow a headword, and returns the first phone, or NULL. The numbers are one or four. */
static char *read_numbers(const numbers *seen, char **line, double *probability) {
    bool one_is_probability = !seen->has_plain_lines || (seen->has_fractions && !seen->has_one_as_phone);
    char *field = next_field(line);
    if (!is_fraction(field) && !(is_one(field) && one_is_probability)) return field;
    tp_parse_double(field, probability);
    field = next_field(line);
    bool has_pauses = is_fraction(field) || (is_one(field) && !seen->has_one_as_phone);
    for (int i = 1; has_pauses && i < MAX_NUMBER_COLUMNS && (is_fraction(field) || is_one(field)); i++)
        field = next_field(line);
    return field;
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

/* Phones are separated by spaces or by tabs. With both, some of them are another column, such as a part of speech. */
static bool has_further_column(const char *phones) {
    bool has_space = false, has_tab = false;
    for (const char *at = phones; *at;) {
        const char *gap = at + strcspn(at, BLANKS);
        at = gap + strspn(gap, BLANKS);
        if (!*at || *at == '#') break;
        *(memchr(gap, '\t', (size_t)(at - gap)) ? &has_tab : &has_space) = true;
    }
    return has_space && has_tab;
}

/* Folds it into r->scratch, with plain spaces for those that do not break. */
static tp_status take_headword(reader *r, char *word, tp_error *err) {
    strip_variant_number(word);
    size_t size = 0, n_spaces = 0;
    for (const char *at = word; *at; at++) {
        bool is_space = *at == ' ' || tp_starts_with(at, "\u00A0");
        at += is_space && *at != ' ';
        word[size++] = (char)(is_space ? ' ' : *at);
        n_spaces += is_space;
    }
    word[size] = '\0';
    if (n_spaces > r->lexicon->max_spaces) r->lexicon->max_spaces = n_spaces;
    r->n_lines++;
    r->n_csv_lines += size > 2 && (strpbrk(word + 1, ",;") || (word[0] == '"' && word[size - 1] == '"'));
    return tp_fold_text(word, &r->scratch, err);
}

static tp_status read_line(reader *r, char *line, tp_error *err) {
    tp_lexicon *lexicon = r->lexicon;
    char *word = next_headword(&line);
    if (!word) return TP_OK;
    TP_TRY(take_headword(r, word, err));
    double probability = 1;
    char *field = read_numbers(&r->seen, &line, &probability);
    if (!field)
        return tp_fail(err, TP_ERR_DATA, "bad_lexicon",
                       "\"%.*s\" has no phones; write each line as a word and its phones, with spaces between",
                       TP_CUT(word, 60));
    if (has_further_column(line))
        return tp_fail(
            err, TP_ERR_DATA, "bad_lexicon",
            "\"%.*s\" has both tabs and spaces among its phones; remove any other column, or start it with \"# \"",
            TP_CUT(word, 60));
    if (probability < 0 || probability > 1)
        return tp_fail(err, TP_ERR_DATA, "bad_lexicon", "\"%.*s\" has the probability %g; give one from 0 to 1",
                       TP_CUT(word, 60), probability);
    tp_lexicon_entry entry = {.phones = (uint32_t)lexicon->phones.size, .probability = (float)probability};
    while (field) {
        tp_buf_puts(&lexicon->phones, field);
        field = next_field(&line);
        tp_buf_putc(&lexicon->phones, field ? ' ' : '\0');
        r->has_spaced_phones |= field != NULL;
    }
    return add_entry(lexicon, tp_buf_text(&r->scratch), entry, err);
}

/* Each letter is a phone, with the marks that follow it. Stress marks go. */
static void put_spaced(const char *phones, tp_buf *spaced) {
    size_t start = spaced->size;
    for (const char *at = phones, *next = at; *at; at = next) {
        int32_t c = tp_utf8_next(&next);
        if ((c == PRIMARY_STRESS || c == SECONDARY_STRESS) && (*next || spaced->size > start)) continue;
        if (spaced->size > start && tp_role_at(at) != TP_TOKEN_MARK) tp_buf_putc(spaced, ' ');
        tp_put_code_point(spaced, c);
    }
    tp_buf_putc(spaced, '\0');
}

static tp_status space_phones(tp_lexicon *lexicon, tp_error *err) {
    tp_buf written = lexicon->phones;
    lexicon->phones = (tp_buf){0};
    for (size_t i = 0; i < lexicon->n_entries; i++) {
        const char *phones = written.data + lexicon->entries[i].phones;
        lexicon->entries[i].phones = (uint32_t)lexicon->phones.size;
        put_spaced(phones, &lexicon->phones);
    }
    tp_buf_free(&written);
    return tp_buf_status(&lexicon->phones, err);
}

static tp_status read_lines(const char *path, const char *encoding, reader *r, tp_error *err) {
    TP_TRY(tp_text_file_read(path, encoding, MAX_FILE_BYTES, &r->text, err));
    tp_buf_append(&r->scratch, r->text.data, r->text.size);
    TP_TRY(tp_buf_status(&r->scratch, err));
    for (char *rest = r->scratch.data, *line; (line = strsep(&rest, "\n"));) note_numbers(line, &r->seen);
    size_t number = 1;
    for (char *rest = r->text.data, *line; (line = strsep(&rest, "\n")); number++) {
        tp_status status = read_line(r, line, err);
        if (status == TP_ERR_DATA) tp_error_prefix(err, "%s:%zu", path, number);
        TP_TRY(status);
    }
    if (2 * r->n_csv_lines > r->n_lines)
        return tp_fail(
            err, TP_ERR_DATA, "bad_lexicon",
            "%s: the lexicon seems to be CSV; write each line as a word, a tab and its phones, without quotes", path);
    if (r->lexicon->n_entries > 0) return r->has_spaced_phones ? TP_OK : space_phones(r->lexicon, err);
    return tp_fail(err, TP_ERR_DATA, "bad_lexicon",
                   "%s: the lexicon has no words; write each line as a word and its phones, with spaces between", path);
}

tp_status tp_lexicon_read(const char *path, const char *encoding, tp_lexicon *lexicon, tp_error *err) {
    reader r = {lexicon};
    tp_status status = read_lines(path, encoding, &r, err);
    tp_buf_free(&r.text);
    tp_buf_free(&r.scratch);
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
