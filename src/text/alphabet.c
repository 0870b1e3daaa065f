#include "text/alphabet.h"

#include "base/words.h"
#include "text/char_classes.h"
#include "text/locales.h"
#include "text/losses.h"

#include <string.h>
#include <utf8proc.h>

/* A second script is the corpus's own if more than one text in 5 has it, or if more than one in 20 is wholly in it, as
 * in a corpus of several languages. Otherwise its words are foreign. */
enum { TEXTS_PER_SECOND_SCRIPT = 5, TEXTS_PER_SECOND_LANGUAGE = 20 };
/* English may have this many texts with accents, and one more in every 20. */
enum { FEW_ACCENTED_TEXTS = 3, TEXTS_PER_ACCENTED_TEXT = 20 };
/* A language's own tokenizer is worth the loss of one text in this many, which is then rejected. */
enum { TEXTS_PER_LOST_TEXT = 50 };
/* A corpus is English if one word in 14 is among its own. A text this short may well have no common word. */
enum { WORDS_PER_ENGLISH_WORD = 14, MAX_SHORT_TEXT_WORDS = 5 };

/* Common English words that other languages in Latin letters seldom have. They are a sixth of English text. */
#define ENGLISH_WORDS " the and it you that with this she his they but from there what when who were him would our "
/* As common, but Dutch, Danish or Czech has them too. */
#define SHARED_WORDS " to of at is we for are have be or not her been had "

static bool is_written(int32_t c) {
    if (c < 0x80) return tp_is_letter(c);
    tp_character_kind kind = tp_character_kind_of(c);
    return kind == TP_CHARACTER_LETTER || kind == TP_CHARACTER_MARK;
}

typedef struct {
    size_t n_words, n_english, n_shared, n_accented, n_toned;
    uint64_t scripts; /* a bit for each */
} word_counts;

static word_counts count_words(const char *text) {
    word_counts counts = {0};
    while (*text) {
        const char *start = text, *end = text;
        bool is_accented = false;
        int32_t c;
        for (; is_written(c = *text ? tp_utf8_next(&text) : 0); end = text) {
            int script = c < 0x80 ? TP_SCRIPT_LATIN : tp_script_of(c);
            counts.scripts |= (uint64_t)1 << script;
            is_accented |= c >= 0x80 && script <= TP_SCRIPT_LATIN;
        }
        if (end == start) continue;
        counts.n_words++;
        counts.n_english += tp_word_is_listed(start, (size_t)(end - start), ENGLISH_WORDS);
        counts.n_shared += tp_word_is_listed(start, (size_t)(end - start), SHARED_WORDS);
        counts.n_accented += is_accented;
        counts.n_toned += c >= '0' && c <= '9';
    }
    return counts;
}

/* Whether a text with accents may be English, whatever the rest of the corpus is. */
static bool may_be_english(const tp_alphabet *alphabet, word_counts counts, tp_language language) {
    if (!language.code[0]) language = alphabet->language;
    if (language.code[0]) return tp_language_is(language, "en");
    return counts.n_english + counts.n_shared > 0 || (counts.n_accented <= 1 && counts.n_words <= MAX_SHORT_TEXT_WORDS);
}

tp_status tp_alphabet_add(tp_alphabet *alphabet, const char *utf8, tp_language language, tp_error *err) {
    if (!alphabet->entries_language.code[0]) alphabet->entries_language = language;
    alphabet->entries_disagree |= language.code[0] && !tp_language_is(alphabet->entries_language, language.code);
    TP_TRY(tp_text_compose(utf8, &alphabet->text, err));
    for (const char *at = tp_buf_text(&alphabet->text); *at;) {
        size_t c = (size_t)tp_utf8_next(&at);
        while (alphabet->counts.count <= c) TP_TRY(tp_ints_push(&alphabet->counts, 0, err));
        alphabet->counts.data[c]++;
    }
    word_counts counts = count_words(tp_buf_text(&alphabet->text));
    alphabet->n_texts++;
    alphabet->n_accented_texts += counts.n_accented > 0;
    alphabet->n_foreign_texts += counts.n_accented > 0 && !may_be_english(alphabet, counts, language);
    alphabet->n_words += counts.n_words;
    alphabet->n_english_words += counts.n_english;
    alphabet->n_toned_words += counts.n_toned;
    for (uint64_t rest = counts.scripts; rest; rest &= rest - 1) alphabet->n_script_texts[__builtin_ctzll(rest)]++;
    uint64_t scripts = counts.scripts & ~((uint64_t)1 << TP_SCRIPT_COMMON);
    if (__builtin_popcountll(scripts) == 1) alphabet->n_whole_texts[__builtin_ctzll(scripts)]++;
    return TP_OK;
}

void tp_alphabet_free(tp_alphabet *alphabet) {
    tp_ints_free(&alphabet->counts);
    tp_buf_free(&alphabet->text);
}

tp_language tp_alphabet_language(const tp_alphabet *alphabet) {
    return alphabet->language.code[0] || alphabet->entries_disagree ? alphabet->language : alphabet->entries_language;
}

/* Text with no accents at all passes too, as English's tokenizer loses nothing of it. */
static bool is_english_with_few_accents(const tp_alphabet *alphabet) {
    tp_language language = tp_alphabet_language(alphabet);
    size_t n_loans = alphabet->n_accented_texts - alphabet->n_foreign_texts;
    if (n_loans > FEW_ACCENTED_TEXTS + alphabet->n_texts / TEXTS_PER_ACCENTED_TEXT) return false;
    if (language.code[0]) return tp_language_is(language, "en");
    return alphabet->n_accented_texts == 0 || (alphabet->n_english_words >= alphabet->n_accented_texts &&
                                               alphabet->n_english_words * WORDS_PER_ENGLISH_WORD >= alphabet->n_words);
}

bool tp_alphabet_may_fold(const tp_alphabet *alphabet, const char *composed, tp_language language) {
    return is_english_with_few_accents(alphabet) && may_be_english(alphabet, count_words(composed), language);
}

static int64_t count_of(const tp_alphabet *alphabet, int32_t c) {
    return (size_t)c < alphabet->counts.count ? alphabet->counts.data[c] : 0;
}

tp_status tp_alphabet_is_kept(const tp_alphabet *alphabet, const tp_tokenizer *tokenizer, bool *is_kept,
                              tp_error *err) {
    tp_buf letters = {0};
    tp_encoded encoded = {0};
    for (int32_t c = 0; (size_t)c < alphabet->counts.count; c++) {
        if (count_of(alphabet, c) == 0 || !is_written(c)) continue;
        for (int i = 0; i < 5; i++) tp_put_code_point(&letters, c); /* a word that no dictionary has */
        tp_buf_putc(&letters, ' ');
    }
    tp_status status = tp_buf_status(&letters, err);
    if (status == TP_OK) status = tp_tokenizer_encode(tokenizer, tp_buf_text(&letters), &encoded, err);
    *is_kept = tp_loss_of(&encoded, false) != TP_LOSS_LETTERS;
    tp_buf_free(&letters);
    tp_encoded_free(&encoded);
    return status;
}

static bool is_common_script(const tp_alphabet *alphabet, int script) {
    size_t n_with = alphabet->n_script_texts[script], n_whole = alphabet->n_whole_texts[script];
    return (n_with > 1 && n_with * TEXTS_PER_SECOND_SCRIPT > alphabet->n_texts) ||
           (n_whole > 1 && n_whole * TEXTS_PER_SECOND_LANGUAGE > alphabet->n_texts && !alphabet->language.code[0]);
}

/* A bit for each: the commonest, and any other that many texts have. */
static uint64_t own_scripts(const tp_alphabet *alphabet) {
    const size_t *n_texts = alphabet->n_script_texts;
    uint64_t scripts = 1 << TP_SCRIPT_COMMON;
    int64_t n_letters[TP_N_SCRIPTS] = {0};
    int first = TP_SCRIPT_LATIN;
    for (int32_t c = 0; (size_t)c < alphabet->counts.count; c++)
        if (count_of(alphabet, c) > 0 && is_written(c)) n_letters[tp_script_of(c)] += count_of(alphabet, c);
    for (int script = TP_SCRIPT_LATIN; script < TP_N_SCRIPTS; script++) {
        if (is_common_script(alphabet, script)) scripts |= (uint64_t)1 << script;
        if (n_texts[script] > n_texts[first] ||
            (n_texts[script] == n_texts[first] && n_letters[script] > n_letters[first]))
            first = script;
    }
    return scripts | (uint64_t)1 << first;
}

static bool is_own(const tp_alphabet *alphabet, uint64_t scripts, int32_t c) {
    return count_of(alphabet, c) > 0 && is_written(c) && scripts >> tp_script_of(c) & 1;
}

/* As in pinyin's "ni3 hao3" and in ARPAbet, where digits are not numbers. */
static bool has_tone_digits(const tp_alphabet *alphabet) {
    return 2 * alphabet->n_toned_words > alphabet->n_words;
}

/* Every class keeps both cases of its alphabet, by listing or by folding them. */
static int64_t count_lacking(const tp_alphabet *alphabet, uint64_t scripts, const tp_char_class *char_class) {
    int64_t n_lacking = 0;
    for (int32_t c = 0x80; (size_t)c < alphabet->counts.count; c++)
        if (is_own(alphabet, scripts, c) &&
            (utf8proc_tolower(c) < 0x80 || !tp_is_among(utf8proc_tolower(c), char_class->alphabet)))
            n_lacking += count_of(alphabet, c);
    return n_lacking;
}

/* Whether the corpus has a quarter of the letters that the class adds to English's. Vietnamese's would hold most of
 * Portuguese, but is not its alphabet. */
static bool uses_alphabet(const tp_alphabet *alphabet, const tp_char_class *char_class) {
    size_t n_letters = 0, n_used = 0;
    for (const char *at = char_class->alphabet; *at;) {
        int32_t c = tp_utf8_next(&at);
        if (c < 0x80 || utf8proc_tolower(c) != c) continue;
        n_letters++;
        n_used += count_of(alphabet, c) + count_of(alphabet, utf8proc_toupper(c)) > 0;
    }
    return 4 * n_used >= n_letters;
}

static const char *choose_class(const tp_alphabet *alphabet, uint64_t scripts) {
    static const char *const by_size[] = {"de", "es", "it", "fr", "vi"};
    tp_language language = tp_alphabet_language(alphabet);
    if (scripts >> (TP_SCRIPT_LATIN + 1) || has_tone_digits(alphabet)) return TP_OWN_ALPHABET_TOKENIZER;
    size_t n_affordable = alphabet->n_texts / TEXTS_PER_LOST_TEXT;
    if (is_english_with_few_accents(alphabet) && alphabet->n_foreign_texts <= n_affordable) return TP_ENGLISH_TOKENIZER;
    if (language.code[0]) {
        const char *name = tp_language_tokenizer(language);
        bool serves = name && count_lacking(alphabet, scripts, tp_char_class_find(name)) <= (int64_t)n_affordable;
        return serves ? name : TP_OWN_ALPHABET_TOKENIZER;
    }
    for (size_t i = 0; i < TP_COUNT(by_size); i++) {
        const tp_char_class *char_class = tp_char_class_find(tp_language_tokenizer(tp_language_of(by_size[i])));
        if (count_lacking(alphabet, scripts, char_class) == 0 && uses_alphabet(alphabet, char_class))
            return char_class->name;
    }
    return TP_OWN_ALPHABET_TOKENIZER;
}

/* `is_listed` is by code point. `list` may be NULL. */
static tp_status add_once(int32_t c, tp_ints *is_listed, tp_buf *list, tp_error *err) {
    while (is_listed->count <= (size_t)c) TP_TRY(tp_ints_push(is_listed, false, err));
    if (list && !is_listed->data[c]) tp_put_code_point(list, c);
    is_listed->data[c] = true;
    return TP_OK;
}

static tp_status note_listed(const char *characters, tp_ints *is_listed, tp_error *err) {
    while (*characters) TP_TRY(add_once(tp_utf8_next(&characters), is_listed, NULL, err));
    return TP_OK;
}

/* NeMo does not fold case here, so a letter brings its other case: a sentence to synthesise may start with any. */
static tp_status add_characters(const tp_alphabet *alphabet, tp_ints *is_listed, tp_buf *letters, tp_buf *others,
                                tp_error *err) {
    uint64_t scripts = own_scripts(alphabet);
    for (int32_t c = 0; (size_t)c < alphabet->counts.count; c++) {
        if (count_of(alphabet, c) == 0) continue;
        tp_character_kind kind = tp_character_kind_of(c);
        bool is_wanted = is_own(alphabet, scripts, c) || kind == TP_CHARACTER_PUNCTUATION ||
                         (c >= '0' && c <= '9' && has_tone_digits(alphabet));
        int32_t cases[] = {c, utf8proc_tolower(c), utf8proc_toupper(c)};
        bool is_alphanumeric = kind == TP_CHARACTER_LETTER || kind == TP_CHARACTER_NUMERAL;
        for (size_t i = 0; is_wanted && i < (is_alphanumeric ? TP_COUNT(cases) : 1); i++)
            TP_TRY(add_once(cases[i], is_listed, is_alphanumeric ? letters : others, err));
    }
    TP_TRY(tp_buf_status(letters, err));
    return tp_buf_status(others, err);
}

static tp_status add_lacking(const tp_alphabet *alphabet, tp_tokenizer_choice *choice, tp_buf *letters, tp_error *err) {
    if (strcmp(choice->class_name, TP_OWN_ALPHABET_TOKENIZER) != 0) return TP_OK;
    tp_ints is_listed = {0};
    tp_status status = note_listed("'" TP_BASIC_MARKS, &is_listed, err);
    if (status == TP_OK) status = note_listed(tp_buf_text(&choice->chars), &is_listed, err);
    if (status == TP_OK) status = note_listed(tp_buf_text(&choice->extras), &is_listed, err);
    if (status == TP_OK) status = add_characters(alphabet, &is_listed, letters, &choice->extras, err);
    tp_ints_free(&is_listed);
    return status;
}

tp_status tp_tokenizer_choose(const tp_alphabet *alphabet, tp_tokenizer_choice *choice, tp_error *err) {
    choice->class_name = choose_class(alphabet, own_scripts(alphabet));
    return add_lacking(alphabet, choice, &choice->chars, err);
}

tp_status tp_tokenizer_choice_extend(const tp_alphabet *alphabet, tp_tokenizer_choice *choice, tp_error *err) {
    return add_lacking(alphabet, choice, &choice->extras, err);
}

void tp_tokenizer_choice_free(tp_tokenizer_choice *choice) {
    tp_buf_free(&choice->chars);
    tp_buf_free(&choice->extras);
}
