#include "text/arpabet.h"

#include "base/words.h"
#include "text/espeak.h"

#include <string.h>

typedef struct {
    const char *ipa, *arpabet;
} sound;

/* The first that fits is taken, so the longer come first. The last are marks that ARPAbet does not write. */
static const sound sounds[] = {
    {"aɪ", "AY"},  {"aʊ", "AW"},  {"eɪ", "EY"}, {"oʊ", "OW"},   {"əʊ", "OW"},  {"ɔɪ", "OY"},  {"tʃ", "CH"},
    {"dʒ", "JH"},  {"ɜːɹ", "ER"}, {"oː", "AO"}, {"ɑ̃", "AA N"},  {"ɔ̃", "AO N"}, {"n̩", "AH N"}, {"m̩", "AH M"},
    {"l̩", "AH L"}, {"a", "AE"},   {"æ", "AE"},  {"ɑ", "AA"},    {"ɒ", "AA"},   {"ɐ", "AH"},   {"ə", "AH"},
    {"ʌ", "AH"},   {"ɔ", "AO"},   {"o", "OW"},  {"e", "EH"},    {"ɛ", "EH"},   {"ɚ", "ER"},   {"ɜ", "ER"},
    {"ɪ", "IH"},   {"ᵻ", "IH"},   {"i", "IY"},  {"ʊ", "UH"},    {"u", "UW"},   {"ʉ", "UW"},   {"b", "B"},
    {"d", "D"},    {"ð", "DH"},   {"f", "F"},   {"ɡ", "G"},     {"h", "HH"},   {"j", "Y"},    {"k", "K"},
    {"x", "K"},    {"ç", "HH"},   {"l", "L"},   {"ɬ", "L"},     {"m", "M"},    {"n", "N"},    {"ɲ", "N Y"},
    {"ŋ", "NG"},   {"p", "P"},    {"ɹ", "R"},   {"r", "R"},     {"s", "S"},    {"ʃ", "SH"},   {"t", "T"},
    {"ɾ", "T"},    {"ʔ", "T"},    {"θ", "TH"},  {"v", "V"},     {"w", "W"},    {"ʍ", "W"},    {"z", "Z"},
    {"ʒ", "ZH"},   {"ː", ""},     {"ʲ", ""},    {"\u0303", ""}, {"\u032A", ""}};

enum { MAX_ENTRIES_READ = 2000 };

static bool is_arpabet(const char *phone, size_t size) {
    for (size_t i = 0; i < TP_COUNT(sounds); i++)
        if (strlen(sounds[i].arpabet) == size && strncmp(sounds[i].arpabet, phone, size) == 0) return true;
    return false;
}

tp_arpabet tp_arpabet_of(const tp_lexicon *lexicon) {
    size_t n_phones = 0, n_others = 0, n_stressed = 0;
    for (size_t i = 0; i < lexicon->n_entries; i += 1 + lexicon->n_entries / MAX_ENTRIES_READ) {
        const char *at = lexicon->phones.data + lexicon->entries[i].phones;
        if (!strchr(at, ' ') && !is_arpabet(at, strcspn(at, "012"))) continue; /* such as spn or sil */
        for (size_t size; (size = strcspn(at, " ")) > 0; at += size + (at[size] == ' '), n_phones++) {
            bool is_stressed = strchr("012", at[size - 1]) != NULL;
            n_stressed += is_stressed;
            n_others += size == 1 && is_stressed ? 1 : !is_arpabet(at, size - is_stressed);
        }
    }
    if (n_phones == 0 || 100 * n_others > n_phones) return TP_ARPABET_NONE;
    return n_stressed > 0 ? TP_ARPABET_STRESSED : TP_ARPABET_PLAIN;
}

static const sound *first_sound(const char *ipa) {
    for (size_t i = 0; i < TP_COUNT(sounds); i++)
        if (tp_starts_with(ipa, sounds[i].ipa)) return &sounds[i];
    return NULL;
}

bool tp_arpabet_put(const char *ipa, tp_arpabet form, tp_buf *phones) {
    const char *last = "";
    for (char stress = '0'; *(ipa += strspn(ipa, " "));) {
        if (tp_without_stress(ipa) != ipa) stress = tp_starts_with(ipa, TP_PRIMARY_STRESS) ? '1' : '2';
        const sound *s = first_sound(ipa = tp_without_stress(ipa));
        if (!s) return false;
        ipa += strlen(s->ipa);
        /* eSpeak NG writes the r of "hurry" and "airy" twice: in the vowel, and after it. */
        bool is_second_r = strcmp(s->arpabet, "R") == 0 && (strcmp(last, "ER") == 0 || strcmp(last, "R") == 0);
        if (!s->arpabet[0] || is_second_r) continue;
        last = s->arpabet;
        if (strchr("AEIOU", last[0]) && form == TP_ARPABET_STRESSED) {
            tp_buf_printf(phones, "%.2s%c%s ", last, stress, last + 2);
            stress = '0';
        } else {
            tp_buf_printf(phones, "%s ", last);
        }
    }
    return true;
}
