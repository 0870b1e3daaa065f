#include "text/tokenizer.h"

#include "text/class_paths.h"
#include "text/phoneme_classes.h"

#include <stdlib.h>
#include <string.h>

#define COMBINING_TILDE 0x303

typedef struct {
    const char *name, *target;
    tp_status (*load)(tp_phonemizer *, const tp_tokenizer_spec *, tp_vocabulary *, tp_error *);
} phoneme_class;

static const phoneme_class phoneme_classes[] = {
    {"EnglishPhonemesTokenizer", TP_TOKENIZER_MODULE "EnglishPhonemesTokenizer", tp_phonemizer_load_english},
    {"IPATokenizer", TP_TOKENIZER_MODULE "IPATokenizer", tp_phonemizer_load_ipa},
};

struct tp_tokenizer {
    const char *name, *target;
    tp_vocabulary vocabulary;
    tp_phonemizer phonemizer;
    const tp_char_class *char_class; /* NULL if the phonemizer does the work; the fields below go with it */
    bool pad_with_space;
    tp_ints char_ids; /* by code point, up to the highest that a text may use; TP_NO_ID for the others */
};

/* NeMo lets a text use every punctuation mark, but only these of the alphabet: the Italian tie bar has an id and is
 * dropped all the same. */
static bool is_usable_in_alphabet(const tp_char_class *char_class, const char *symbol) {
    if (tp_is_alphanumeric(symbol) || strcmp(symbol, "'") == 0) return true;
    return char_class->is_phonetic && tp_utf8_next(&symbol) == COMBINING_TILDE;
}

/* `items` is for the lists of symbols. */
static tp_status add_char_symbols(tp_tokenizer *tokenizer, const tp_tokenizer_spec *spec, const char *alphabet,
                                  tp_buf *items, tp_error *err) {
    tp_vocabulary *vocabulary = &tokenizer->vocabulary;
    TP_TRY(tp_vocabulary_add(vocabulary, " ", false, err));
    TP_TRY(tp_value_split("chars", alphabet, items, err));
    for (size_t at = 0; at < items->size; at += strlen(items->data + at) + 1) {
        const char *symbol = items->data + at;
        TP_TRY(tp_vocabulary_add(vocabulary, symbol, is_usable_in_alphabet(tokenizer->char_class, symbol), err));
    }
    if (spec->apostrophe) TP_TRY(tp_vocabulary_add(vocabulary, "'", true, err));
    TP_TRY(tp_punctuation_list(spec, tokenizer->char_class->punctuation, items, err));
    for (size_t at = 0; at < items->size; at += strlen(items->data + at) + 1)
        TP_TRY(tp_vocabulary_add(vocabulary, items->data + at, true, err));
    return tp_vocabulary_finish(vocabulary, " ", "<oov>", spec->add_blank_at, err);
}

static tp_status index_characters(tp_tokenizer *tokenizer, tp_error *err) {
    const tp_vocabulary *vocabulary = &tokenizer->vocabulary;
    for (size_t i = 0; i < vocabulary->symbols.count; i++) {
        const char *symbol = tp_names_at(&vocabulary->symbols, i);
        if (!vocabulary->usable.data[i] || symbol[tp_utf8_length(symbol)]) continue;
        size_t c = (size_t)tp_utf8_next(&symbol);
        while (tokenizer->char_ids.count <= c) TP_TRY(tp_ints_push(&tokenizer->char_ids, TP_NO_ID, err));
        tokenizer->char_ids.data[c] = vocabulary->symbol_ids.data[i];
    }
    return TP_OK;
}

static tp_status load_char_class(tp_tokenizer *tokenizer, const tp_tokenizer_spec *spec, tp_error *err) {
    tp_arguments arguments = {tokenizer->name, spec->arguments, spec->n_arguments, spec->is_unfollowed};
    if (spec->g2p_class || spec->n_g2p_arguments > 0)
        return tp_fail_refused(err, "%s takes no argument \"g2p\"; remove it from the configuration", tokenizer->name);
    TP_TRY(tp_arguments_check(&arguments, tokenizer->char_class->arguments, err));
    const char *alphabet = tp_argument_text(&arguments, "chars", tokenizer->char_class->alphabet);
    if (!alphabet)
        return tp_fail_refused(err,
                               "%s has no alphabet; use tokenizer=auto to take the corpus's own, or give one as in "
                               "tokenizer_options='{\"chars\": \"abc\"}'",
                               tokenizer->name);
    tokenizer->pad_with_space = spec->pad_with_space;
    tp_buf items = {0};
    tp_status status = add_char_symbols(tokenizer, spec, alphabet, &items, err);
    tp_buf_free(&items);
    return status == TP_OK ? index_characters(tokenizer, err) : status;
}

static tp_status fail_unknown_class(const tp_tokenizer_spec *spec, tp_error *err) {
    tp_buf known = {0};
    for (size_t i = 0; i < tp_n_char_classes; i++) tp_buf_printf(&known, i ? ", %s" : "%s", tp_char_classes[i].name);
    for (size_t i = 0; i < TP_COUNT(phoneme_classes); i++) tp_buf_printf(&known, ", %s", phoneme_classes[i].name);
    tp_status status =
        known.failed ? tp_fail_memory(err)
                     : tp_fail_unfollowed(spec, err,
                                          "the tokenizer \"%s\" is not known; set tokenizer= to auto, or to one of %s",
                                          spec->class_name, tp_buf_text(&known));
    tp_buf_free(&known);
    return status;
}

static tp_status load(tp_tokenizer *tokenizer, const tp_tokenizer_spec *spec, tp_error *err) {
    const char *name = tp_bare_class_name(spec->class_name);
    const tp_char_class *char_class = tp_char_class_find(name);
    if (char_class) {
        *tokenizer = (tp_tokenizer){.name = char_class->name, .target = char_class->target, .char_class = char_class};
        return load_char_class(tokenizer, spec, err);
    }
    for (size_t i = 0; i < TP_COUNT(phoneme_classes); i++) {
        const phoneme_class *known = &phoneme_classes[i];
        if (strcmp(name, known->name) != 0) continue;
        *tokenizer = (tp_tokenizer){.name = known->name, .target = known->target};
        return known->load(&tokenizer->phonemizer, spec, &tokenizer->vocabulary, err);
    }
    return fail_unknown_class(spec, err);
}

tp_tokenizer_spec tp_tokenizer_defaults(const char *class_name) {
    bool is_ipa = strcmp(tp_bare_class_name(class_name), "IPATokenizer") == 0;
    return (tp_tokenizer_spec){.class_name = class_name, .punct = true, .apostrophe = !is_ipa};
}

bool tp_tokenizer_takes_lexicon(const char *class_name) {
    for (size_t i = 0; i < TP_COUNT(phoneme_classes) && class_name; i++)
        if (strcmp(tp_bare_class_name(class_name), phoneme_classes[i].name) == 0) return true;
    return false;
}

tp_status tp_tokenizer_create(const tp_tokenizer_spec *spec, tp_tokenizer **tokenizer, tp_error *err) {
    *tokenizer = NULL;
    tp_tokenizer *made = calloc(1, sizeof *made);
    if (!made) return tp_fail_memory(err);
    tp_status status = load(made, spec, err);
    if (status == TP_OK)
        *tokenizer = made;
    else
        tp_tokenizer_destroy(made);
    return status;
}

void tp_tokenizer_destroy(tp_tokenizer *tokenizer) {
    if (!tokenizer) return;
    tp_vocabulary_free(&tokenizer->vocabulary);
    tp_g2p_free(&tokenizer->phonemizer.g2p);
    tp_ints_free(&tokenizer->char_ids);
    free(tokenizer);
}

const char *tp_tokenizer_class(const tp_tokenizer *tokenizer) {
    return tokenizer->name;
}

const char *tp_tokenizer_target(const tp_tokenizer *tokenizer) {
    return tokenizer->target;
}

bool tp_tokenizer_is_random(const tp_tokenizer *tokenizer) {
    return tokenizer->phonemizer.g2p.may_look_up && tokenizer->phonemizer.g2p.may_spell;
}

size_t tp_tokenizer_size(const tp_tokenizer *tokenizer) {
    return tokenizer->vocabulary.id_symbols.count;
}

const char *tp_tokenizer_symbol(const tp_tokenizer *tokenizer, size_t id) {
    return tp_names_at(&tokenizer->vocabulary.symbols, (size_t)tokenizer->vocabulary.id_symbols.data[id]);
}

/* Appends to encoded->ids, which has room. A space has an entry in char_ids only if the punctuation list holds one,
 * and then NeMo keeps leading and repeated spaces too. */
static tp_status look_up(const tp_tokenizer *tokenizer, const tp_code_points *text, tp_encoded *encoded,
                         tp_error *err) {
    tp_ints *ids = &encoded->ids;
    size_t first = ids->count;
    int64_t space_id = tokenizer->vocabulary.space_id;
    for (size_t i = 0; i < text->count; i++) {
        int32_t c = text->data[i];
        int64_t id = (size_t)c < tokenizer->char_ids.count ? tokenizer->char_ids.data[c] : TP_NO_ID;
        if (c == ' ' && ids->count > first && ids->data[ids->count - 1] != space_id) id = space_id;
        if (id != TP_NO_ID)
            ids->data[ids->count++] = id;
        else if (c != ' ')
            TP_TRY(tp_ints_push(&encoded->dropped, c, err));
    }
    bool has_ids = ids->count > first;
    while (ids->count > first && ids->data[ids->count - 1] == space_id) ids->count--;
    encoded->is_empty = ids->count == first;
    /* NeMo strips trailing spaces past the start of the list; the phonetic classes try it on an empty list too. */
    encoded->would_raise = encoded->is_empty && (has_ids || tokenizer->char_class->is_phonetic);
    return TP_OK;
}

static tp_status encode(const tp_tokenizer *tokenizer, const char *utf8, tp_encoded *encoded, tp_error *err) {
    tp_ints *ids = &encoded->ids;
    ids->count = encoded->dropped.count = 0;
    encoded->is_empty = true;
    encoded->would_raise = false;
    memset(encoded->n_words, 0, sizeof encoded->n_words);
    if (!tokenizer->char_class)
        return tp_phonemizer_encode(&tokenizer->phonemizer, &tokenizer->vocabulary, utf8, encoded, err);
    tp_code_points *text = &encoded->scratch.prepared;
    int64_t space_id = tokenizer->vocabulary.space_id;
    TP_TRY(tokenizer->char_class->prepare(utf8, text, err));
    if (!tp_grow(&ids->data, &ids->capacity, text->count + 2, sizeof *ids->data)) return tp_fail_memory(err);
    if (tokenizer->pad_with_space) ids->data[ids->count++] = space_id;
    TP_TRY(look_up(tokenizer, text, encoded, err));
    if (tokenizer->pad_with_space) ids->data[ids->count++] = space_id;
    return TP_OK;
}

static bool has_word(const tp_tokenizer *tokenizer, const tp_ints *ids) {
    for (size_t i = 0; i < ids->count; i++)
        for (const char *symbol = tp_tokenizer_symbol(tokenizer, (size_t)ids->data[i]); *symbol;) {
            int32_t c = tp_utf8_next(&symbol);
            if (tp_is_letter(c) || tp_is_numeral(c)) return true;
        }
    return false;
}

static tp_status list_folded(const tp_tokenizer *tokenizer, const char *utf8, tp_ints *folded, tp_error *err) {
    bool folds = tokenizer->char_class ? tokenizer->char_class->folds_accents
                                       : tokenizer->phonemizer.prepare == tp_prepare_unaccented;
    for (folded->count = 0; folds && *utf8;) {
        int32_t c = tp_utf8_next(&utf8);
        if (tp_has_accent(c)) TP_TRY(tp_ints_push(folded, c, err));
    }
    return TP_OK;
}

tp_status tp_tokenizer_encode(const tp_tokenizer *tokenizer, const char *utf8, tp_encoded *encoded, tp_error *err) {
    TP_TRY(encode(tokenizer, utf8, encoded, err));
    encoded->has_word = has_word(tokenizer, &encoded->ids);
    return list_folded(tokenizer, utf8, &encoded->folded, err);
}

void tp_encoded_free(tp_encoded *encoded) {
    tp_ints_free(&encoded->ids);
    tp_ints_free(&encoded->dropped);
    tp_ints_free(&encoded->folded);
    tp_text_scratch *scratch = &encoded->scratch;
    tp_code_points_free(&scratch->prepared);
    tp_buf *buffers[] = {&scratch->text, &scratch->word,   &scratch->upper,
                         &scratch->stem, &scratch->symbol, &scratch->steps};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
    *encoded = (tp_encoded){0};
}
