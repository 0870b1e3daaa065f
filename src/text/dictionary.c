#include "text/dictionary.h"

#include "base/utf8.h"
#include "text/arguments.h"

#include <stdlib.h>
#include <string.h>

enum { PRIMARY_STRESS = 0x2C8, SECONDARY_STRESS = 0x2CC, N_CODE_POINTS = 0x110000 };

bool tp_is_latin_letter(int32_t code_point) {
    if (code_point < 0x80) return tp_is_letter(code_point);
    return code_point >= 0xC0 && code_point <= 0xFF && code_point != 0xD7 && code_point != 0xF7;
}

const tp_entry *tp_dictionary_find(const tp_dictionary *dictionary, const char *word) {
    size_t index = tp_names_find(&dictionary->words, word);
    return index != TP_NO_INDEX && dictionary->entries[index].n_pronunciations ? &dictionary->entries[index] : NULL;
}

void tp_dictionary_free(tp_dictionary *dictionary) {
    tp_names_free(&dictionary->words);
    free(dictionary->entries);
    tp_buf_free(&dictionary->pronunciations);
    *dictionary = (tp_dictionary){0};
}

/* Finds or adds the word's entry, which is valid until the next call. */
static tp_status entry_for(tp_dictionary *dictionary, const char *word, tp_entry **entry, tp_error *err) {
    size_t count = dictionary->words.count, index;
    if (!tp_grow(&dictionary->entries, &dictionary->capacity, count + 1, sizeof **entry)) return tp_fail_memory(err);
    dictionary->entries[count] = (tp_entry){0};
    TP_TRY(tp_names_add(&dictionary->words, word, &index, err));
    *entry = &dictionary->entries[index];
    return TP_OK;
}

/* Offsets fit 32 bits: decoding or composing at most triples a file of TP_PYTHON_FILE_MAX_BYTES. */
static tp_status add_pronunciation(tp_dictionary *dictionary, tp_entry *entry, const char *text, tp_error *err) {
    if (entry->n_pronunciations++ > 0) return TP_OK;
    entry->start = (uint32_t)dictionary->pronunciations.size;
    tp_buf_append(&dictionary->pronunciations, text, strlen(text) + 1);
    return tp_buf_status(&dictionary->pronunciations, err);
}

/* Removes each "(2)", which marks a further pronunciation. */
static void remove_numbering(char *word) {
    char *to = word;
    for (const char *from = word; *from;) {
        size_t n_digits = *from == '(' ? strspn(from + 1, "0123456789") : 0;
        if (n_digits > 0 && from[1 + n_digits] == ')')
            from += n_digits + 2;
        else
            *to++ = *from++;
    }
    *to = '\0';
}

static tp_status refuse_nul(const tp_line *line, tp_error *err) {
    return tp_fail_refused(err, "%s:%zu: the line holds a NUL byte, as UTF-16 does; save the dictionary as UTF-8",
                           line->path, line->number);
}

typedef struct {
    tp_dictionary *dictionary;
    tp_buf word;
} arpabet_reader;

static tp_status read_arpabet_line(void *context, tp_line *line, tp_error *err) {
    arpabet_reader *reader = context;
    char *word = line->text;
    if ((*word < 'A' || *word > 'Z') && *word != '\'') return TP_OK;
    if (line->has_nul) return refuse_nul(line, err);
    char *gap = strstr(word, "  ");
    if (!gap)
        return tp_fail_refused(err,
                               "%s:%zu: EnglishG2p needs two spaces between a word and its phonemes, and \"%.*s\" has "
                               "none; write it like \"WORD  W ER1 D\"",
                               line->path, line->number, TP_CUT(word, 60));
    *gap = '\0';
    char *phonemes = gap + 2, *further_gap = strstr(phonemes, "  ");
    if (further_gap) *further_gap = '\0';
    tp_strip_end(phonemes);
    remove_numbering(word);
    tp_buf_clear(&reader->word);
    tp_put_in_case(&reader->word, word, strlen(word), TP_CASE_LOWER);
    TP_TRY(tp_buf_status(&reader->word, err));
    tp_entry *entry;
    TP_TRY(entry_for(reader->dictionary, tp_buf_text(&reader->word), &entry, err));
    return add_pronunciation(reader->dictionary, entry, phonemes + tp_leading_space_bytes(phonemes), err);
}

tp_status tp_dictionary_read_arpabet(tp_dictionary *dictionary, const char *path, tp_encoding encoding, tp_error *err) {
    arpabet_reader reader = {.dictionary = dictionary};
    tp_status status = tp_python_file_lines(path, "phoneme_dict", encoding, read_arpabet_line, &reader, err);
    tp_buf_free(&reader.word);
    return status;
}

/* What is known of a code point, so that each is looked up in a table of symbols only once. */
enum { IS_PHONEME = 1, IS_GRAPHEME = 2, IS_FIXED_PHONEME = 4, IS_FIXED_GRAPHEME = 8 };

typedef struct {
    const tp_ipa_options *options;
    tp_names *symbols;
    tp_dictionary as_written; /* before the words' case is changed */
    uint8_t *roles;           /* [N_CODE_POINTS] */
    tp_buf line, word, symbol;
} ipa_reader;

static tp_status add_symbol(ipa_reader *reader, int32_t c, int role, tp_error *err) {
    if (reader->roles[c] & role) return TP_OK;
    reader->roles[c] |= role;
    tp_buf_clear(&reader->symbol);
    if (role == IS_GRAPHEME) tp_buf_puts(&reader->symbol, reader->options->grapheme_prefix);
    tp_put_code_point(&reader->symbol, c);
    TP_TRY(tp_buf_status(&reader->symbol, err));
    return tp_names_add(reader->symbols, reader->symbol.data, NULL, err);
}

static void mark_fixed_symbols(ipa_reader *reader, const char *prefix, int role) {
    const tp_names *fixed = reader->options->fixed_vocab;
    for (size_t i = 0; fixed && i < fixed->count; i++) {
        const char *rest = tp_names_at(fixed, i);
        if (strncmp(rest, prefix, strlen(prefix)) != 0) continue;
        rest += strlen(prefix);
        if (*rest && !rest[tp_utf8_length(rest)]) reader->roles[tp_utf8_next(&rest)] |= role;
    }
}

static bool all_have_role(const ipa_reader *reader, const char *text, int role) {
    while (*text)
        if (!(reader->roles[tp_utf8_next(&text)] & role)) return false;
    return true;
}

/* Removes white space and unwanted stress marks in place, and notes the symbols that remain. */
static tp_status collect_phonemes(ipa_reader *reader, char *phonemes, tp_error *err) {
    char *to = phonemes;
    for (const char *next = phonemes; *next;) {
        const char *from = next;
        int32_t c = tp_utf8_next(&next);
        bool is_stress = c == PRIMARY_STRESS || c == SECONDARY_STRESS;
        if (tp_is_space(c) || (is_stress && !reader->options->use_stresses)) continue;
        TP_TRY(add_symbol(reader, c, IS_PHONEME, err));
        while (from < next) *to++ = *from++;
    }
    *to = '\0';
    return TP_OK;
}

/* Text below U+0300, whose bytes are below 0xCC, is always in normal form C. Most lines are, and composing is slow. */
static bool may_compose(const char *utf8) {
    while (*utf8 && (unsigned char)*utf8 < 0xCC) utf8++;
    return *utf8 != '\0';
}

static tp_status read_ipa_line(void *context, tp_line *line, tp_error *err) {
    ipa_reader *reader = context;
    if (!*line->text) return TP_OK;
    char *word = line->text;
    if (may_compose(word)) {
        TP_TRY(tp_text_compose(word, &reader->line, err));
        word = reader->line.data;
    }
    const char *next = word;
    if (*word != '\'' && !tp_is_latin_letter(tp_utf8_next(&next))) return TP_OK;
    if (line->has_nul) return refuse_nul(line, err);
    char *gap = word;
    for (next = word; *next && !tp_is_space(tp_utf8_next(&next));) gap = word + (next - word);
    char *phonemes = gap + tp_leading_space_bytes(gap);
    if (!*phonemes)
        return tp_fail_refused(err, "%s:%zu: \"%.*s\" has no pronunciation; add one after a space, or remove the line",
                               line->path, line->number, TP_CUT(word, 60));
    *gap = '\0';
    remove_numbering(word);
    TP_TRY(collect_phonemes(reader, phonemes, err));
    tp_entry *entry;
    TP_TRY(entry_for(&reader->as_written, word, &entry, err));
    if (reader->options->fixed_vocab && !all_have_role(reader, phonemes, IS_FIXED_PHONEME)) return TP_OK;
    return add_pronunciation(&reader->as_written, entry, phonemes, err);
}

/* Leaves the word in reader->word. Of two spellings that come to the same, the later replaces the earlier. */
static tp_status enter_in_case(ipa_reader *reader, size_t index, tp_case word_case, tp_dictionary *dictionary,
                               tp_error *err) {
    const char *word = tp_names_at(&reader->as_written.words, index);
    tp_buf_clear(&reader->word);
    tp_put_in_case(&reader->word, word, strlen(word), word_case);
    TP_TRY(tp_buf_status(&reader->word, err));
    tp_entry *entry;
    TP_TRY(entry_for(dictionary, tp_buf_text(&reader->word), &entry, err));
    *entry = reader->as_written.entries[index];
    return TP_OK;
}

static tp_status enter_words(ipa_reader *reader, tp_dictionary *dictionary, tp_error *err) {
    const tp_ipa_options *options = reader->options;
    for (size_t i = 0; i < reader->as_written.words.count; i++) {
        TP_TRY(enter_in_case(reader, i, options->grapheme_case, dictionary, err));
        for (const char *next = tp_buf_text(&reader->word); options->use_chars && *next;) {
            int32_t c = tp_utf8_next(&next);
            if (tp_is_latin_letter(c) || tp_is_digit(c)) TP_TRY(add_symbol(reader, c, IS_GRAPHEME, err));
        }
        if (options->grapheme_case == TP_CASE_MIXED) TP_TRY(enter_in_case(reader, i, TP_CASE_UPPER, dictionary, err));
    }
    dictionary->pronunciations = reader->as_written.pronunciations;
    reader->as_written.pronunciations = (tp_buf){0};
    return TP_OK;
}

static bool are_same_set(const tp_names *a, const tp_names *b) {
    for (size_t i = 0; i < a->count; i++)
        if (tp_names_find(b, tp_names_at(a, i)) == TP_NO_INDEX) return false;
    return a->count == b->count;
}

static tp_status read_ipa(ipa_reader *reader, const char *path, tp_dictionary *dictionary, tp_error *err) {
    mark_fixed_symbols(reader, "", IS_FIXED_PHONEME);
    mark_fixed_symbols(reader, reader->options->grapheme_prefix, IS_FIXED_GRAPHEME);
    TP_TRY(tp_python_file_lines(path, "phoneme_dict", TP_ENCODING_UTF_8, read_ipa_line, reader, err));
    if (reader->as_written.words.count == 0)
        return tp_fail_refused(err,
                               "%s: no line starts with a Latin letter, so IpaG2p finds no entries; give a UTF-8 file "
                               "with a word and its pronunciation on each line",
                               path);
    TP_TRY(enter_words(reader, dictionary, err));
    /* NeMo leaves the words alone when the fixed vocabulary is the one that it would have made. */
    const tp_names *fixed = reader->options->fixed_vocab;
    if (!fixed || are_same_set(fixed, reader->symbols)) return TP_OK;
    for (size_t i = 0; i < dictionary->words.count; i++)
        if (!all_have_role(reader, tp_names_at(&dictionary->words, i), IS_FIXED_GRAPHEME))
            dictionary->entries[i].n_pronunciations = 0;
    return TP_OK;
}

tp_status tp_dictionary_read_ipa(tp_dictionary *dictionary, const char *path, const tp_ipa_options *options,
                                 tp_names *symbols, tp_error *err) {
    uint8_t *roles = calloc(N_CODE_POINTS, 1);
    if (!roles) return tp_fail_memory(err);
    ipa_reader reader = {.options = options, .symbols = symbols, .roles = roles};
    tp_status status = read_ipa(&reader, path, dictionary, err);
    tp_dictionary_free(&reader.as_written);
    tp_buf_free(&reader.line);
    tp_buf_free(&reader.word);
    tp_buf_free(&reader.symbol);
    free(roles);
    return status;
}
