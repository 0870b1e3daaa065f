#include "text/g2p.h"

#include "text/locales.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define SHARED_ARGUMENTS                                                                                               \
    "phoneme_dict heteronyms ignore_ambiguous_words phoneme_probability mapping_file apply_to_oov_word"
#define ENGLISH_ARGUMENTS SHARED_ARGUMENTS " encoding word_tokenize_func"
#define IPA_ARGUMENTS SHARED_ARGUMENTS " locale use_chars use_stresses grapheme_case grapheme_prefix"

tp_status tp_g2p_choose(const tp_tokenizer_spec *spec, bool is_usually_ipa, bool *is_ipa, tp_error *err) {
    *is_ipa = is_usually_ipa;
    if (!spec->g2p_class) return TP_OK;
    const char *name = tp_bare_class_name(spec->g2p_class);
    *is_ipa = strcmp(name, "IpaG2p") == 0 || strcmp(name, "IPAG2P") == 0;
    if (*is_ipa || strcmp(name, "EnglishG2p") == 0) return TP_OK;
    return tp_fail_unfollowed(
        spec, err, "the G2P \"%s\" is not known; use EnglishG2p or IpaG2p to have the tokens checked", spec->g2p_class);
}

static tp_status read_probability(tp_g2p *g2p, const tp_arguments *arguments, tp_error *err) {
    const char *text = tp_argument_text(arguments, "phoneme_probability", NULL);
    g2p->may_look_up = true;
    if (!text) return TP_OK;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return tp_fail_memory(err);
    char *end;
    double probability = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text || *end)
        return tp_fail_refused(err, "%s's phoneme_probability is \"%s\"; give a number from 0 to 1, or null",
                               arguments->class_name, text);
    /* NeMo spells a word out when a draw from [0, 1) exceeds the probability. */
    g2p->has_probability = true;
    g2p->may_spell = probability < 1;
    g2p->may_look_up = !(probability <= 0);
    return TP_OK;
}

typedef struct {
    tp_g2p *g2p;
    tp_buf word;
} heteronym_reader;

static tp_status add_heteronym(void *context, tp_line *line, tp_error *err) {
    heteronym_reader *reader = context;
    if (line->has_nul) return TP_OK; /* no word can match it */
    tp_strip_end(line->text);
    tp_buf_clear(&reader->word);
    tp_put_in_case(&reader->word, line->text, strlen(line->text), reader->g2p->grapheme_case);
    TP_TRY(tp_buf_status(&reader->word, err));
    return tp_names_add(&reader->g2p->heteronyms, tp_buf_text(&reader->word), NULL, err);
}

static tp_status read_heteronyms(tp_g2p *g2p, const tp_arguments *arguments, tp_encoding encoding, tp_error *err) {
    const char *value = tp_argument_text(arguments, "heteronyms", "");
    if (!value) return TP_OK;
    heteronym_reader reader = {.g2p = g2p};
    tp_status status = TP_OK;
    if (!tp_value_is_list(value)) {
        status = tp_python_file_lines(value, "heteronyms", encoding, add_heteronym, &reader, err);
    } else if (!g2p->is_ipa) { /* IpaG2p ignores a list from YAML, because Hydra's lists are not Python's */
        status = tp_value_split("heteronyms", value, &reader.word, err);
        for (size_t at = 0; status == TP_OK && at < reader.word.size; at += strlen(reader.word.data + at) + 1)
            status = tp_names_add(&g2p->heteronyms, reader.word.data + at, NULL, err);
    }
    tp_buf_free(&reader.word);
    return status;
}

static tp_status load_english(tp_g2p *g2p, const tp_arguments *arguments, const char *path, tp_error *err) {
    tp_encoding encoding;
    TP_TRY(tp_encoding_find(arguments, &encoding, err));
    g2p->is_english = true;
    g2p->grapheme_case = TP_CASE_MIXED;
    TP_TRY(tp_dictionary_read_arpabet(&g2p->dictionary, path, encoding, err));
    return read_heteronyms(g2p, arguments, encoding, err);
}

static tp_status read_case(tp_g2p *g2p, const tp_arguments *arguments, tp_error *err) {
    static const char *const names[] = {
        [TP_CASE_MIXED] = "mixed", [TP_CASE_LOWER] = "lower", [TP_CASE_UPPER] = "upper"};
    const char *name = tp_argument_text(arguments, "grapheme_case", "upper");
    for (size_t i = 0; name && i < TP_COUNT(names); i++) {
        g2p->grapheme_case = (tp_case)i;
        if (strcmp(name, names[i]) == 0) return TP_OK;
    }
    return tp_fail_refused(err, "IpaG2p's grapheme_case is \"%s\"; use upper, lower or mixed", name ? name : "null");
}

static tp_status load_ipa(tp_g2p *g2p, const tp_arguments *arguments, const char *path, const tp_names *fixed_vocab,
                          tp_error *err) {
    const tp_locale *locale;
    TP_TRY(tp_locale_find(arguments, &locale, err));
    g2p->is_english = locale->is_english;
    g2p->is_french = locale->is_french;
    TP_TRY(read_case(g2p, arguments, err));
    const char *prefix = "None"; /* as Python formats it */
    if (tp_argument_text(arguments, "grapheme_prefix", ""))
        TP_TRY(tp_argument_symbol(arguments, "grapheme_prefix", "", &prefix, err));
    tp_buf_puts(&g2p->grapheme_prefix, prefix);
    TP_TRY(tp_buf_status(&g2p->grapheme_prefix, err));
    tp_ipa_options options = {.grapheme_case = g2p->grapheme_case,
                              .grapheme_prefix = prefix,
                              .use_chars = tp_argument_flag(arguments, "use_chars", false) || g2p->has_probability,
                              .use_stresses = tp_argument_flag(arguments, "use_stresses", true),
                              .fixed_vocab = fixed_vocab};
    TP_TRY(tp_dictionary_read_ipa(&g2p->dictionary, path, &options, &g2p->symbols, err));
    return read_heteronyms(g2p, arguments, TP_ENCODING_UTF_8, err);
}

tp_status tp_g2p_load(tp_g2p *g2p, bool is_ipa, const tp_tokenizer_spec *spec, const tp_names *fixed_vocab,
                      tp_error *err) {
    tp_arguments arguments = {is_ipa ? "IpaG2p" : "EnglishG2p", spec->g2p_arguments, spec->n_g2p_arguments,
                              spec->is_unfollowed};
    TP_TRY(tp_arguments_check(&arguments, is_ipa ? IPA_ARGUMENTS : ENGLISH_ARGUMENTS, err));
    g2p->is_ipa = is_ipa;
    g2p->ignore_ambiguous_words = tp_argument_flag(&arguments, "ignore_ambiguous_words", true);
    TP_TRY(read_probability(g2p, &arguments, err));
    const char *path = tp_argument_text(&arguments, "phoneme_dict", NULL);
    if (!path)
        return tp_fail_unfollowed(spec, err, "%s has no dictionary to read; give one with lexicon=FILE",
                                  tp_bare_class_name(spec->class_name));
    return is_ipa ? load_ipa(g2p, &arguments, path, fixed_vocab, err) : load_english(g2p, &arguments, path, err);
}

void tp_g2p_free(tp_g2p *g2p) {
    tp_buf_free(&g2p->grapheme_prefix);
    tp_dictionary_free(&g2p->dictionary);
    tp_names_free(&g2p->heteronyms);
    tp_names_free(&g2p->symbols);
}
