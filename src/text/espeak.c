#include "text/espeak.h"

#include "base/words.h"

#include <dlfcn.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unicode/uloc.h>

#define LIBRARY "libespeak-ng.so.1"
#define DIGITS "0123456789"

/* From speak_lib.h and espeak_ng.h, which a build does not need. */
enum { ENS_OK = 0, CHARS_UTF8 = 1, PHONEMES_IPA = 2, SEPARATED = '_' << 8 };

enum { MAX_SYLLABLES = 80 };

typedef struct {
    const char *name;
    const char *languages; /* a byte of priority, the lowest first, and a tag with its NUL; and so on until a 0 */
    const char *file;
} listed_voice;

static struct {
    pthread_mutex_t mutex;
    void (*initialize_path)(const char *path);
    int (*initialize)(void *error_context);
    const char *(*info)(const char **data_path);
    const listed_voice **(*list_voices)(void *filter);
    int (*set_voice)(const char *name);
    const char *(*text_to_phonemes)(const void **text, int text_mode, int phoneme_mode);
    const char *version; /* NULL until it is ready */
    tp_espeak_voice voice;
} espeak = {PTHREAD_MUTEX_INITIALIZER};

static bool find_function(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address != NULL;
}

static tp_status fail_data(tp_error *err) {
    const char *path;
    espeak.info(&path);
    return tp_fail(err, TP_ERR_SYSTEM, "no_espeak",
                   "%s: eSpeak NG's data is missing or incomplete; install espeak-ng-data, and unset ESPEAK_DATA_PATH "
                   "or set it to the folder that holds espeak-ng-data",
                   path);
}

static tp_status load(tp_error *err) {
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library || !find_function(library, "espeak_ng_InitializePath", (void *)&espeak.initialize_path) ||
        !find_function(library, "espeak_ng_Initialize", (void *)&espeak.initialize) ||
        !find_function(library, "espeak_Info", (void *)&espeak.info) ||
        !find_function(library, "espeak_ListVoices", (void *)&espeak.list_voices) ||
        !find_function(library, "espeak_ng_SetVoiceByName", (void *)&espeak.set_voice) ||
        !find_function(library, "espeak_TextToPhonemes", (void *)&espeak.text_to_phonemes))
        return tp_fail(err, TP_ERR_SYSTEM, "no_espeak",
                       "g2p=espeak needs eSpeak NG, which cannot be loaded (%s); install it (apt-get install "
                       "libespeak-ng1, or dnf install espeak-ng), or add the folder of " LIBRARY " to LD_LIBRARY_PATH",
                       dlerror());
    char locale[256]; /* which eSpeak NG changes */
    snprintf(locale, sizeof locale, "%s", setlocale(LC_CTYPE, NULL));
    espeak.initialize_path(NULL);
    int result = espeak.initialize(NULL);
    setlocale(LC_CTYPE, locale);
    if (result != ENS_OK || !espeak.list_voices(NULL)[0]) return fail_data(err);
    espeak.version = espeak.info(NULL);
    return TP_OK;
}

tp_status tp_espeak_load(const char **version, tp_error *err) {
    pthread_mutex_lock(&espeak.mutex);
    tp_status status = espeak.version ? TP_OK : load(err);
    *version = espeak.version;
    espeak.voice.file[0] = '\0'; /* the calling program may have chosen another since */
    pthread_mutex_unlock(&espeak.mutex);
    return status;
}

static bool find_exactly(const listed_voice **voices, const char *tag, tp_espeak_voice *found) {
    int best = INT_MAX;
    for (; *voices; voices++)
        for (const char *at = (*voices)->languages; *at; at += strlen(at) + 1) {
            if (*at >= best || strcasecmp(at + 1, tag) != 0) continue;
            best = (unsigned char)*at;
            snprintf(found->file, sizeof found->file, "%s", (*voices)->file);
        }
    return best < INT_MAX;
}

/* With hyphens, and with two letters for a language that was given three. Plain English is American, as in CMUdict. */
static void standardise(const char *tag, char *standard, size_t size) {
    char code[ULOC_LANG_CAPACITY] = "";
    uloc_getLanguage(tag, code, sizeof code - 1, &(UErrorCode){U_ZERO_ERROR});
    const char *rest = tag + strcspn(tag, "-_");
    snprintf(standard, size, "%s%s", code, !*rest && strcmp(code, "en") == 0 ? "-us" : rest);
    for (char *at = standard; (at = strchr(at, '_'));) *at = '-';
}

tp_espeak_voice tp_espeak_find_voice(const char *tag) {
    char wanted[64];
    standardise(tag, wanted, sizeof wanted);
    tp_espeak_voice found = {0};
    pthread_mutex_lock(&espeak.mutex);
    const listed_voice **voices = espeak.list_voices(NULL);
    for (char *end = wanted + strlen(wanted); end && !found.file[0]; end = strrchr(wanted, '-')) {
        *end = '\0';
        /* The plain Mandarin voice of 1.51 turns characters into pinyin, and reads that as English. */
        bool is_mandarin = strcmp(wanted, "zh") == 0 || strcmp(wanted, "cmn") == 0;
        if (!is_mandarin || !find_exactly(voices, "cmn-latn-pinyin", &found)) find_exactly(voices, wanted, &found);
    }
    pthread_mutex_unlock(&espeak.mutex);
    return found;
}

static bool is_voice(const char *file_start) {
    return tp_starts_with(espeak.voice.file, file_start);
}

static char tone_of_contour(const char *digits) {
    if (tp_starts_with(digits, "55")) return '1';
    if (tp_starts_with(digits, "35")) return '2';
    if (tp_starts_with(digits, "21")) return '3';
    return *digits == '5' ? '4' : '5';
}

/* Its IPA has only the first digit of a tone's contour, which is 5 for both the first and the fourth tone of Mandarin.
 * Its own notation has the whole contour. Writes pinyin's digit for each syllable. */
static void list_mandarin_tones(const void *text, char *tones, size_t size) {
    size_t count = 0;
    for (const char *at; text && (at = espeak.text_to_phonemes(&text, CHARS_UTF8, SEPARATED));)
        while ((at = strpbrk(at, DIGITS))) {
            size_t n_digits = strspn(at, DIGITS);
            if (n_digits > 1 && count + 1 < size) tones[count++] = tone_of_contour(at);
            at += n_digits;
        }
    tones[count] = '\0';
}

/* Mends the IPA of 1.51, which writes the tone 3 as a vowel, and has nothing for German's "ur". */
static void put_phone(const char *phone, size_t size, const char **tones, tp_buf *phones) {
    const size_t three_bytes = strlen("ɜ");
    bool has_tones = is_voice("sit/") || is_voice("aav/") || is_voice("tai/");
    bool has_three = has_tones && size > three_bytes && tp_starts_with(phone + size - three_bytes, "ɜ");
    if (is_voice("gmw/de") && tp_starts_with(phone, "??")) {
        tp_buf_puts(phones, "ʊɐ");
    } else if (has_three || (has_tones && strchr(DIGITS, phone[size - 1]))) {
        tp_buf_append(phones, phone, size - (has_three ? three_bytes : 1));
        tp_buf_append(phones, **tones ? (*tones)++ : has_three ? "3" : phone + size - 1, 1);
    } else {
        tp_buf_append(phones, phone, size);
    }
    tp_buf_putc(phones, ' ');
}

/* Leaves out marks such as "(en)", where it changes language, and the hyphen after a vowel that may be elided. */
static void put_clause(const char *at, const char *end, const char **tones, tp_buf *phones) {
    for (size_t size; at<end; at += size> 0 ? size : 1) {
        size = *at == '(' ? strcspn(at, ")") : strcspn(at, "_ -()");
        if (size == 0 || *at == '(') continue;
        const char *bare = tp_without_stress(at);
        if (bare == at + size) continue;
        tp_buf_append(phones, at, (size_t)(bare - at));
        put_phone(bare, (size_t)(at + size - bare), tones, phones);
    }
}

/* Appends each word's phones with nothing between them, and then a space. */
static void put_words(const char *at, const char **tones, tp_buf *ipa) {
    for (size_t size; *(at += strspn(at, " ")); at += size) {
        size_t start = ipa->size, n_kept = start;
        put_clause(at, at + (size = strcspn(at, " ")), tones, ipa);
        for (size_t i = start; i < ipa->size; i++)
            if (ipa->data[i] != ' ') ipa->data[n_kept++] = ipa->data[i];
        tp_buf_truncate(ipa, n_kept);
        if (n_kept > start) tp_buf_putc(ipa, ' ');
    }
}

typedef enum { ALL_PHONES, FIRST_WORDS_PHONES, WORDS } output_form;

static void translate(const void *text, output_form form, tp_buf *phones) {
    bool is_first_word = form == FIRST_WORDS_PHONES;
    char tones[MAX_SYLLABLES + 1] = "";
    const char *next_tone = tones;
    if (is_voice("sit/cmn")) list_mandarin_tones(text, tones, sizeof tones);
    tp_buf_clear(phones);
    while (text && !(is_first_word && phones->size > 0)) {
        const char *clause = espeak.text_to_phonemes(&text, CHARS_UTF8, PHONEMES_IPA | SEPARATED);
        if (!clause) break;
        if (form == WORDS)
            put_words(clause, &next_tone, phones);
        else
            put_clause(clause, clause + strcspn(clause, is_first_word ? " " : ""), &next_tone, phones);
    }
}

/* A voice whose dictionary is missing is set all the same, and then says nothing. */
static tp_status set_voice(const tp_espeak_voice *voice, tp_buf *scratch, tp_error *err) {
    if (strcmp(espeak.voice.file, voice->file) == 0) return TP_OK;
    espeak.voice.file[0] = '\0';
    if (espeak.set_voice(voice->file) != ENS_OK) return fail_data(err);
    translate("a 1", ALL_PHONES, scratch);
    TP_TRY(tp_buf_status(scratch, err));
    if (scratch->size == 0) return fail_data(err);
    espeak.voice = *voice;
    return TP_OK;
}

static tp_status read_aloud(const tp_espeak_voice *voice, const char *text, output_form form, tp_buf *phones,
                            tp_error *err) {
    pthread_mutex_lock(&espeak.mutex);
    tp_status status = set_voice(voice, phones, err);
    if (status == TP_OK) translate(text, form, phones);
    pthread_mutex_unlock(&espeak.mutex);
    return status == TP_OK ? tp_buf_status(phones, err) : status;
}

tp_status tp_espeak_phones(const tp_espeak_voice *voice, const char *text, bool is_first_word, tp_buf *phones,
                           tp_error *err) {
    return read_aloud(voice, text, is_first_word ? FIRST_WORDS_PHONES : ALL_PHONES, phones, err);
}

tp_status tp_espeak_words(const tp_espeak_voice *voice, const char *text, tp_buf *ipa, tp_error *err) {
    return read_aloud(voice, text, WORDS, ipa, err);
}

const char *tp_without_stress(const char *phone) {
    bool is_stressed = tp_starts_with(phone, TP_PRIMARY_STRESS) || tp_starts_with(phone, TP_SECONDARY_STRESS);
    return is_stressed ? phone + strlen(TP_PRIMARY_STRESS) : phone;
}
