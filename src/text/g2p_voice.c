#include "text/g2p_voice.h"

#include "text/arpabet.h"
#include "text/language.h"
#include "text/phone_map.h"
#include "text/unicode.h"
#include "text/word_breaks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uscript.h>

#define MAX_ERROR_RATE 0.2

enum {
    MAX_WORD_BYTES = 150,       /* eSpeak NG cuts a word at 160 */
    MAX_PHONES_PER_LETTER = 10, /* more are the name or number of a letter that it does not know */
    MAX_SCRIPTS = 4,
    MIN_WORDS_LEARNED = 100,
    MAX_WORDS_LEARNED = 4000
};

struct tp_g2p_voice {
    tp_espeak_voice espeak;
    UScriptCode scripts[MAX_SCRIPTS]; /* of the language */
    int32_t n_scripts;
    bool reads_han, has_dotless_i;
    tp_arpabet arpabet;
    bool has_map;

    pthread_mutex_t mutex; /* of all that follows */
    tp_phone_map map;
    tp_names words;
    tp_ints offsets; /* by word, into `phones` */
    tp_buf phones;   /* as tp_g2p_voice_pronounce gives them, each word's with a NUL */
    tp_buf ipa, text;
};

/* Apostrophes, &, joiners, the length mark of kana, and the Latin letters of the languages that it has. */
static bool is_read_in_any_language(int32_t c) {
    static const int32_t ranges[][2] = {{0, 0x7F},        {0xC0, 0x17E},    {0x1A0, 0x1A1},  {0x1AF, 0x1B0},
                                        {0x1CD, 0x1DC},   {0x218, 0x21B},   {0x259, 0x259},  {0x2BB, 0x2BC},
                                        {0x1EA0, 0x1EF9}, {0x200C, 0x200D}, {0x30FC, 0x30FC}};
    for (size_t i = 0; i < TP_COUNT(ranges); i++)
        if (c >= ranges[i][0] && c <= ranges[i][1]) return true;
    return false;
}

/* Of any other letter, eSpeak NG says only the name, and on some it overruns its buffers. */
static bool reads_letter(const tp_g2p_voice *voice, int32_t c) {
    if (is_read_in_any_language(c)) return true;
    UScriptCode script = uscript_getScript(c, &(UErrorCode){U_ZERO_ERROR});
    if (script == USCRIPT_HAN) return voice->reads_han;
    if (script == USCRIPT_LATIN || script == USCRIPT_COMMON) return false;
    bool is_read = script == USCRIPT_INHERITED;
    for (int32_t i = 0; i < voice->n_scripts; i++) is_read |= script == voice->scripts[i];
    return is_read;
}

/* Leaves the word's IPA in voice->ipa, or nothing. */
static tp_status read_word(tp_g2p_voice *voice, const char *word, tp_error *err) {
    size_t n_letters = 0, n_phones = 0;
    tp_buf_clear(&voice->ipa);
    if (strlen(word) > MAX_WORD_BYTES) return TP_OK;
    for (const char *at = word; *at; n_letters++)
        if (!reads_letter(voice, tp_utf8_next(&at))) return TP_OK;
    TP_TRY(tp_espeak_phones(&voice->espeak, word, false, &voice->ipa, err));
    for (size_t i = 0; i < voice->ipa.size; i++) n_phones += voice->ipa.data[i] == ' ';
    if (n_phones > MAX_PHONES_PER_LETTER * n_letters) tp_buf_clear(&voice->ipa);
    return TP_OK;
}

static void put_line(tp_g2p_voice *voice, const char *ipa, tp_buf *phones) {
    size_t start = phones->size;
    bool is_whole = true;
    if (voice->arpabet != TP_ARPABET_NONE)
        is_whole = tp_arpabet_put(ipa, voice->arpabet, phones);
    else if (voice->has_map)
        is_whole = tp_phone_map_put(&voice->map, ipa, phones);
    else
        tp_buf_puts(phones, ipa);
    if (!is_whole) tp_buf_truncate(phones, start);
    if (phones->size > start) tp_buf_putc(phones, '\n');
}

/* Alone, a letter is read by its name. Before another word it is read as a word, such as English "a" or Russian "в". */
static tp_status put_letter_as_word(tp_g2p_voice *voice, const char *letter, tp_buf *phones, tp_error *err) {
    char twice[16];
    snprintf(twice, sizeof twice, "%.4s %.4s", letter, letter);
    TP_TRY(tp_espeak_phones(&voice->espeak, twice, true, &voice->text, err));
    if (strcmp(tp_buf_text(&voice->text), tp_buf_text(&voice->ipa)) != 0)
        put_line(voice, tp_buf_text(&voice->text), phones);
    return TP_OK;
}

static tp_status put_word(tp_g2p_voice *voice, const char *word, tp_buf *phones, tp_error *err) {
    TP_TRY(read_word(voice, word, err));
    bool is_letter = voice->ipa.size > 0 && strlen(word) == tp_utf8_length(word) && !tp_is_unspaced_at(word);
    if (is_letter) TP_TRY(put_letter_as_word(voice, word, phones, err));
    put_line(voice, tp_buf_text(&voice->ipa), phones);
    return tp_buf_status(phones, err);
}

/* A clause is remembered as a word is, and its first space keeps the two apart. */
static tp_status pronounce(tp_g2p_voice *voice, const char *word, tp_buf *phones, tp_error *err) {
    size_t index = tp_names_find(&voice->words, word);
    if (index != TP_NO_INDEX) {
        tp_buf_puts(phones, voice->phones.data + voice->offsets.data[index]);
        return tp_buf_status(phones, err);
    }
    TP_TRY(*word == ' ' ? tp_espeak_words(&voice->espeak, word, phones, err) : put_word(voice, word, phones, err));
    TP_TRY(tp_ints_resize(&voice->offsets, voice->words.count + 1, err));
    voice->offsets.data[voice->words.count] = (int64_t)voice->phones.size;
    tp_buf_append(&voice->phones, tp_buf_text(phones), phones->size + 1);
    TP_TRY(tp_buf_status(&voice->phones, err));
    return tp_names_add(&voice->words, word, NULL, err);
}

tp_status tp_g2p_voice_pronounce(tp_g2p_voice *voice, const char *word, tp_buf *phones, tp_error *err) {
    tp_buf_clear(phones);
    pthread_mutex_lock(&voice->mutex);
    tp_status status = pronounce(voice, word, phones, err);
    pthread_mutex_unlock(&voice->mutex);
    return status;
}

tp_status tp_g2p_voice_read_clause(tp_g2p_voice *voice, const char *clause, tp_buf *ipa, tp_error *err) {
    return tp_g2p_voice_pronounce(voice, clause, ipa, err);
}

static bool is_plain_word(const char *word) {
    while (*word)
        if (tp_role_at(word) != TP_TOKEN_SOUND || tp_is_numeral(tp_utf8_next(&word))) return false;
    return true;
}

/* Leaves words from all over the lexicon in voice->text, as tp_phone_map_learn takes them. */
static tp_status pair_words(tp_g2p_voice *voice, const tp_lexicon *lexicon, size_t *n_words, tp_error *err) {
    for (size_t i = 0; i < lexicon->words.count; i += 1 + lexicon->words.count / MAX_WORDS_LEARNED) {
        const char *word = tp_names_at(&lexicon->words, i);
        if (!is_plain_word(word)) continue;
        TP_TRY(read_word(voice, word, err));
        if (voice->ipa.size == 0) continue;
        tp_buf_append(&voice->text, voice->ipa.data, voice->ipa.size + 1);
        tp_buf_puts(&voice->text, lexicon->phones.data + tp_lexicon_find(lexicon, word)->phones);
        tp_buf_append(&voice->text, " ", sizeof " ");
        ++*n_words;
    }
    return tp_buf_status(&voice->text, err);
}

static tp_status learn_map(tp_g2p_voice *voice, const char *tag, tp_phone_set set, tp_error *err) {
    size_t n_words = 0;
    double error_rate;
    voice->has_map = true;
    TP_TRY(pair_words(voice, set.lexicon, &n_words, err));
    if (n_words < MIN_WORDS_LEARNED)
        return tp_fail(err, TP_ERR_USAGE, "g2p_lexicon",
                       "%s: g2p=espeak learns the lexicon's phones from the words that both can read in \"%s\", and "
                       "has %zu where it needs %d; add words, or leave out either lexicon or g2p",
                       set.lexicon_path, tag, n_words, MIN_WORDS_LEARNED);
    TP_TRY(tp_phone_map_learn(&voice->map, &voice->text, &error_rate, err));
    if (error_rate <= MAX_ERROR_RATE) return TP_OK;
    return tp_fail(
        err, TP_ERR_USAGE, "g2p_lexicon",
        "%s: g2p=espeak cannot fill this lexicon's gaps, since in \"%s\" it gets %.0f%% of the phones of "
        "listed words wrong, and %.0f%% is the limit; correct the language, or leave out either lexicon or g2p",
        set.lexicon_path, tag, 100 * error_rate, 100 * MAX_ERROR_RATE);
}

static void find_scripts(tp_g2p_voice *voice, tp_language language) {
    static const char *const unknown_to_icu[][2] = {{"grc", "Grek"}, {"hyw", "Armn"}, {"nog", "Cyrl"}};
    const char *name = language.code;
    for (size_t i = 0; i < TP_COUNT(unknown_to_icu); i++)
        if (tp_language_is(language, unknown_to_icu[i][0])) name = unknown_to_icu[i][1];
    UErrorCode code = U_ZERO_ERROR;
    voice->n_scripts = uscript_getCode(name, voice->scripts, MAX_SCRIPTS, &code);
    if (U_FAILURE(code)) voice->n_scripts = 0;
    /* Only the Chinese voices know characters; the Japanese one reads kana alone. */
    const char *file = voice->espeak.file;
    voice->reads_han = strstr(file, "cmn") || strstr(file, "yue") || strstr(file, "hak");
}

tp_status tp_g2p_voice_create(const char *tag, tp_phone_set phone_set, tp_g2p_voice **voice, tp_error *err) {
    tp_g2p_voice *v = *voice = calloc(1, sizeof *v);
    if (!v) return tp_fail_memory(err);
    v->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    v->espeak = tp_espeak_find_voice(tag);
    tp_language language = tp_language_of(tag);
    find_scripts(v, language);
    v->has_dotless_i = tp_language_is(language, "tr") || tp_language_is(language, "az");
    TP_TRY(tp_espeak_phones(&v->espeak, "", false, &v->ipa, err)); /* so that missing data is found now */
    if (tp_language_is(language, "en"))
        v->arpabet = phone_set.lexicon         ? tp_arpabet_of(phone_set.lexicon)
                     : phone_set.wants_arpabet ? TP_ARPABET_STRESSED
                                               : TP_ARPABET_NONE;
    return phone_set.lexicon && v->arpabet == TP_ARPABET_NONE ? learn_map(v, tag, phone_set, err) : TP_OK;
}

bool tp_g2p_voice_has_dotless_i(const tp_g2p_voice *voice) {
    return voice->has_dotless_i;
}

void tp_g2p_voice_destroy(tp_g2p_voice *voice) {
    if (!voice) return;
    tp_phone_map_free(&voice->map);
    tp_names_free(&voice->words);
    tp_ints_free(&voice->offsets);
    tp_buf_free(&voice->phones);
    tp_buf_free(&voice->ipa);
    tp_buf_free(&voice->text);
    free(voice);
}
