/* The order of the symbols decides the ids, so it is that of NeMo 2.4 (tts_tokenizers.py). */
#include "text/phoneme_classes.h"

#include "text/locales.h"

#include <string.h>

#define SHARED_ARGUMENTS "g2p space silence oov sep"

/* The symbols that both classes let the user name. */
typedef struct {
    const char *space, *silence, *oov; /* `silence` may be NULL */
} named_symbols;

static tp_status read_named_symbols(const tp_arguments *arguments, named_symbols *named, tp_error *err) {
    *named = (named_symbols){0};
    TP_TRY(tp_argument_symbol(arguments, "space", " ", &named->space, err));
    TP_TRY(tp_argument_symbol(arguments, "oov", "<oov>", &named->oov, err));
    if (!tp_argument_text(arguments, "silence", NULL)) return TP_OK;
    return tp_argument_symbol(arguments, "silence", NULL, &named->silence, err);
}

static tp_status add_arpabet(tp_vocabulary *vocabulary, bool has_stresses, tp_error *err) {
    static const char consonants[][3] = {"B",  "CH", "D", "DH", "F",  "G", "HH", "JH", "K", "L", "M", "N",
                                         "NG", "P",  "R", "S",  "SH", "T", "TH", "V",  "W", "Y", "Z", "ZH"};
    static const char vowels[][3] = {"AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER",
                                     "EY", "IH", "IY", "OW", "OY", "UH", "UW"};
    for (size_t i = 0; i < TP_COUNT(consonants); i++) TP_TRY(tp_vocabulary_add(vocabulary, consonants[i], true, err));
    for (size_t i = 0; i < TP_COUNT(vowels); i++) {
        if (!has_stresses) TP_TRY(tp_vocabulary_add(vocabulary, vowels[i], true, err));
        for (char stress = '0'; has_stresses && stress <= '2'; stress++)
            TP_TRY(tp_vocabulary_add(vocabulary, (char[]){vowels[i][0], vowels[i][1], stress, '\0'}, true, err));
    }
    return TP_OK;
}

static tp_status add_basic_marks(tp_vocabulary *vocabulary, const tp_tokenizer_spec *spec, tp_error *err) {
    tp_buf marks = {0};
    tp_status status = tp_punctuation_list(spec, TP_BASIC_MARKS, &marks, err);
    for (size_t at = 0; status == TP_OK && at < marks.size; at += strlen(marks.data + at) + 1)
        status = tp_vocabulary_add(vocabulary, marks.data + at, true, err);
    tp_buf_free(&marks);
    return status;
}

tp_status tp_phonemizer_load_english(tp_phonemizer *phonemizer, const tp_tokenizer_spec *spec,
                                     tp_vocabulary *vocabulary, tp_error *err) {
    tp_arguments arguments = {"EnglishPhonemesTokenizer", spec->arguments, spec->n_arguments, spec->is_unfollowed};
    TP_TRY(tp_arguments_check(&arguments, SHARED_ARGUMENTS " stresses chars text_preprocessing_func", err));
    named_symbols named;
    TP_TRY(read_named_symbols(&arguments, &named, err));
    bool is_ipa;
    TP_TRY(tp_g2p_choose(spec, false, &is_ipa, err));
    TP_TRY(tp_g2p_load(&phonemizer->g2p, is_ipa, spec, NULL, err));
    phonemizer->prepare = tp_prepare_unaccented;
    phonemizer->strips_stress = !tp_argument_flag(&arguments, "stresses", false);
    phonemizer->pad_with_space = spec->pad_with_space;

    TP_TRY(tp_vocabulary_add(vocabulary, named.space, false, err));
    if (named.silence) TP_TRY(tp_vocabulary_add(vocabulary, named.silence, false, err));
    TP_TRY(add_arpabet(vocabulary, !phonemizer->strips_stress, err));
    if (tp_argument_flag(&arguments, "chars", false) || phonemizer->g2p.has_probability)
        for (char letter[] = "a"; *letter <= 'z'; ++*letter) TP_TRY(tp_vocabulary_add(vocabulary, letter, true, err));
    if (spec->apostrophe) TP_TRY(tp_vocabulary_add(vocabulary, "'", true, err));
    TP_TRY(add_basic_marks(vocabulary, spec, err));
    TP_TRY(tp_vocabulary_finish(vocabulary, named.space, named.oov, spec->add_blank_at, err));
    for (size_t i = 0; i < vocabulary->symbols.count; i++) {
        const char *symbol = tp_names_at(&vocabulary->symbols, i);
        vocabulary->usable.data[i] |= tp_is_alphanumeric(symbol) || strcmp(symbol, "'") == 0;
    }
    return TP_OK;
}

/* What making IPATokenizer's vocabulary needs for a while. */
typedef struct {
    tp_names fixed; /* fixed_vocab; empty if there is none */
    tp_names all;
    tp_ints order;
    tp_buf items, symbol;
    tp_code_points prepared;
} ipa_symbols;

static tp_status read_fixed_vocab(const tp_phonemizer *phonemizer, const char *value, ipa_symbols *symbols,
                                  tp_error *err) {
    TP_TRY(tp_value_split("fixed_vocab", value ? value : "", &symbols->items, err));
    for (size_t at = 0; at < symbols->items.size; at += strlen(symbols->items.data + at) + 1) {
        TP_TRY(phonemizer->prepare(symbols->items.data + at, &symbols->prepared, err));
        TP_TRY(tp_code_points_encode(&symbols->prepared, &symbols->symbol, err));
        TP_TRY(tp_names_add(&symbols->fixed, tp_buf_text(&symbols->symbol), NULL, err));
    }
    return TP_OK;
}

static tp_status add_sorted(const tp_names *own, const tp_tokenizer_spec *spec, const tp_locale *locale,
                            ipa_symbols *symbols, tp_vocabulary *vocabulary, tp_error *err) {
    for (size_t i = 0; i < own->count; i++) TP_TRY(tp_names_add(&symbols->all, tp_names_at(own, i), NULL, err));
    if (spec->apostrophe) TP_TRY(tp_names_add(&symbols->all, "'", NULL, err));
    TP_TRY(tp_punctuation_list(spec, locale->punctuation, &symbols->items, err));
    for (size_t at = 0; at < symbols->items.size; at += strlen(symbols->items.data + at) + 1)
        TP_TRY(tp_names_add(&symbols->all, symbols->items.data + at, NULL, err));
    TP_TRY(tp_names_sorted(&symbols->all, &symbols->order, err));
    for (size_t i = 0; i < symbols->order.count; i++)
        TP_TRY(tp_vocabulary_add(vocabulary, tp_names_at(&symbols->all, (size_t)symbols->order.data[i]), true, err));
    return TP_OK;
}

static tp_status load_ipa(tp_phonemizer *phonemizer, const tp_tokenizer_spec *spec, ipa_symbols *symbols,
                          tp_vocabulary *vocabulary, tp_error *err) {
    tp_arguments arguments = {"IPATokenizer", spec->arguments, spec->n_arguments, spec->is_unfollowed};
    TP_TRY(tp_arguments_check(&arguments, SHARED_ARGUMENTS " locale fixed_vocab", err));
    named_symbols named;
    TP_TRY(read_named_symbols(&arguments, &named, err));
    const tp_locale *locale;
    TP_TRY(tp_locale_find(&arguments, &locale, err));
    bool is_ipa;
    TP_TRY(tp_g2p_choose(spec, true, &is_ipa, err));
    if (!is_ipa) return tp_fail_refused(err, "IPATokenizer cannot take its symbols from EnglishG2p; use IpaG2p");
    phonemizer->prepare = locale->is_english ? tp_prepare_unaccented : tp_prepare_composed;
    phonemizer->unknown_raises = !spec->punct;
    phonemizer->pad_with_space = spec->pad_with_space;
    TP_TRY(read_fixed_vocab(phonemizer, tp_argument_text(&arguments, "fixed_vocab", NULL), symbols, err));
    const tp_names *fixed = symbols->fixed.count > 0 ? &symbols->fixed : NULL;
    TP_TRY(tp_g2p_load(&phonemizer->g2p, true, spec, fixed, err));

    const tp_names *own = fixed ? fixed : &phonemizer->g2p.symbols;
    TP_TRY(add_sorted(own, spec, locale, symbols, vocabulary, err));
    if (tp_names_find(own, named.space) == TP_NO_INDEX) TP_TRY(tp_vocabulary_add(vocabulary, named.space, true, err));
    if (named.silence) TP_TRY(tp_vocabulary_add(vocabulary, named.silence, true, err));
    TP_TRY(tp_vocabulary_finish(vocabulary, named.space, named.oov, spec->add_blank_at, err));
    for (size_t i = 0; i < vocabulary->usable.count; i++) vocabulary->usable.data[i] = true; /* even <pad> */
    return TP_OK;
}

tp_status tp_phonemizer_load_ipa(tp_phonemizer *phonemizer, const tp_tokenizer_spec *spec, tp_vocabulary *vocabulary,
                                 tp_error *err) {
    ipa_symbols symbols = {0};
    tp_status status = load_ipa(phonemizer, spec, &symbols, vocabulary, err);
    tp_names_free(&symbols.fixed);
    tp_names_free(&symbols.all);
    tp_ints_free(&symbols.order);
    tp_buf_free(&symbols.items);
    tp_buf_free(&symbols.symbol);
    tp_code_points_free(&symbols.prepared);
    return status;
}
