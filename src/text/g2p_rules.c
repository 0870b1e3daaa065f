/* parse_one_word of NeMo 2.4's two G2P classes (en_us_arpabet.py and i18n_ipa.py in nemo/collections/tts/g2p/models),
 * after the random choice. */
#include "text/g2p.h"

#include <string.h>

bool tp_g2p_is_word(const tp_g2p *g2p, const char *word) {
    while (*word) {
        int32_t c = tp_utf8_next(&word);
        if (tp_is_latin_letter(c) || tp_is_digit(c) || (!g2p->is_ipa && (c == 0xD7 || c == 0xF7))) return true;
    }
    return false;
}

/* NULL if there is no entry, or if it is ambiguous and such words are spelled out. */
static const char *phonemes_of(const tp_g2p *g2p, const tp_entry *entry) {
    if (!entry || (g2p->ignore_ambiguous_words && entry->n_pronunciations > 1)) return NULL;
    return g2p->dictionary.pronunciations.data + entry->start;
}

/* Looks up part of a word, which IpaG2p also tries in upper case. Leaves the form that was found in `stem`. */
static const char *stem_phonemes(const tp_g2p *g2p, const char *start, size_t size, tp_buf *stem) {
    tp_buf_truncate(stem, 0);
    tp_buf_append(stem, start, size);
    const tp_entry *entry = tp_dictionary_find(&g2p->dictionary, tp_buf_text(stem));
    if (!entry && g2p->is_ipa) {
        tp_buf_truncate(stem, 0);
        tp_put_in_case(stem, start, size, TP_CASE_UPPER);
        entry = tp_dictionary_find(&g2p->dictionary, tp_buf_text(stem));
    }
    return stem->size > 0 ? phonemes_of(g2p, entry) : NULL;
}

static const char *ipa_suffix(char last_letter, bool is_possessive) {
    if (last_letter == 't' || last_letter == 'T') return "s";
    return is_possessive && (last_letter == 's' || last_letter == 'S') ? "ɪz" : "z";
}

/* A known word followed by 's or s. */
static bool find_suffixed(const tp_g2p *g2p, const char *word, tp_buf *stem, tp_pronunciation *found) {
    size_t size = strlen(word);
    if (size < 2 || (word[size - 1] != 's' && (word[size - 1] != 'S' || !g2p->is_ipa))) return false;
    for (size_t cut = word[size - 2] == '\'' ? 2 : 1; cut > 0; cut--) {
        const char *phonemes = stem_phonemes(g2p, word, size - cut, stem);
        if (!phonemes) continue;
        const char *suffix = g2p->is_ipa ? ipa_suffix(stem->data[stem->size - 1], cut == 2) : "Z";
        *found = (tp_pronunciation){.parts = {NULL, phonemes, suffix}};
        return true;
    }
    return false;
}

/* A known French word after l', qu' and the like, written all in one case. */
static bool find_contracted(const tp_g2p *g2p, const char *word, tp_buf *stem, tp_pronunciation *found) {
    static const struct {
        const char *lower, *upper, *phonemes;
    } contractions[] = {{"l'", "L'", "l"},
                        {"c'", "C'", "s"},
                        {"d'", "D'", "d"},
                        {"j'", "J'", "ʒ"},
                        {"m'", "M'", "m"},
                        {"n'", "N'", "n"},
                        {"qu'", "QU'", "k"},
                        {"s'", "S'", "s"},
                        {"t'", "T'", "t"},
                        {"puisqu'", "PUISQU'", "pyisk"},
                        {"lorsqu'", "LORSQU'", "loʁsk"},
                        {"jusqu'", "JUSQU'", "ʒysk"}};
    for (size_t i = 0; i < TP_COUNT(contractions); i++) {
        size_t size = strlen(contractions[i].lower);
        if (strncmp(word, contractions[i].lower, size) != 0 && strncmp(word, contractions[i].upper, size) != 0)
            continue;
        const char *phonemes = stem_phonemes(g2p, word + size, strlen(word + size), stem);
        if (!phonemes) return false;
        *found = (tp_pronunciation){.parts = {contractions[i].phonemes, phonemes}};
        return true;
    }
    return false;
}

tp_pronunciation tp_g2p_look_up(const tp_g2p *g2p, const char *word, tp_buf *upper, tp_buf *stem) {
    tp_pronunciation found = {.spelling = word};
    if (tp_names_find(&g2p->heteronyms, word) != TP_NO_INDEX)
        return (tp_pronunciation){.spelling = word, .fate = TP_WORD_HETERONYM};
    const tp_entry *entry = tp_dictionary_find(&g2p->dictionary, word), *upper_entry = NULL;
    if (!entry && g2p->is_ipa) {
        tp_buf_truncate(upper, 0);
        tp_put_in_case(upper, word, strlen(word), TP_CASE_UPPER);
        upper_entry = tp_dictionary_find(&g2p->dictionary, tp_buf_text(upper));
    }
    if (!entry && !upper_entry) {
        if (g2p->is_english && find_suffixed(g2p, word, stem, &found)) return found;
        if (g2p->is_french && find_contracted(g2p, word, stem, &found)) return found;
    }
    if (upper_entry && g2p->grapheme_case == TP_CASE_MIXED) {
        entry = upper_entry;
        found.spelling = tp_buf_text(upper); /* so an ambiguous word is spelled out in capitals, as in NeMo */
    }
    found.parts[1] = phonemes_of(g2p, entry);
    if (!found.parts[1]) found.fate = entry ? TP_WORD_AMBIGUOUS : TP_WORD_UNKNOWN;
    return found;
}
