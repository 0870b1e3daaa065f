#include "text/pronounce.h"

#include "text/losses.h"
#include "text/unicode.h"

#include <math.h>
#include <string.h>

#define LEAST_PROBABILITY 0.01F

/* A headword is looked for with this many marks on each side at most, and across this many spaces. */
enum { MAX_OUTER_MARKS = 3, MAX_INNER_SPACES = 7, COMBINING_ACUTE = 0x301, SOFT_HYPHEN = 0xAD, TATWEEL = 0x640 };

void tp_pronounce_work_free(tp_pronounce_work *work) {
    tp_buf_free(&work->text);
    tp_buf_free(&work->word);
    tp_buf_free(&work->phones);
    tp_headwords_free(&work->headwords);
    tp_word_breaker_free(&work->breaker);
}

typedef struct {
    const tp_lexicon *lexicon; /* may be NULL */
    tp_g2p_voice *voice;       /* may be NULL */
    tp_pronounce_work *work;
    tp_pronunciation *pronunciation;
    const char *last_end; /* of the last word */
} pronouncer;

/* ---- Adding a word */

static void open_word(pronouncer *p, tp_text_span word) {
    tp_gap gap = TP_GAP_NOTHING;
    bool is_hyphen = word.start == p->last_end + 1 && *p->last_end == '-';
    for (const char *at = p->last_end; at < word.start && !is_hyphen; at += tp_utf8_length(at))
        if (tp_role_at(at) == TP_TOKEN_PUNCTUATION)
            gap = TP_GAP_PUNCTUATION;
        else if (gap == TP_GAP_NOTHING)
            gap = TP_GAP_SPACE;
    tp_pronunciation_add_word(p->pronunciation, word.start, tp_text_span_bytes(word), gap);
    p->last_end = word.end;
}

static void open_unknown(pronouncer *p, tp_text_span word) {
    tp_pronunciation *t = p->pronunciation;
    open_word(p, word);
    tp_pronunciation_add_variant(t, 0);
    tp_pronunciation_add_phone(t, TP_UNKNOWN_PHONE, strlen(TP_UNKNOWN_PHONE), 0);
    for (const char *at = word.start; at < word.end && !t->labels.failed; at += tp_utf8_length(at))
        t->words[t->n_words - 1].n_letters++;
}

/* A sign such as & or <, which no word has taken, is spoken and must not pass for a pause. A + before a letter marks
 * stress. */
static void add_signs_before(pronouncer *p, const char *end) {
    for (const char *at = p->last_end, *next = at; p->voice && at < end; at = next) {
        int32_t c = tp_utf8_next(&next);
        if (tp_character_kind_of(c) == TP_CHARACTER_SYMBOL && !(c == '+' && *next && next == end))
            open_unknown(p, (tp_text_span){at, next});
    }
}

static void begin_word(pronouncer *p, tp_text_span word) {
    add_signs_before(p, word.start);
    open_word(p, word);
}

static void add_unknown(pronouncer *p, tp_text_span word) {
    add_signs_before(p, word.start);
    open_unknown(p, word);
}

static void add_letters(pronouncer *p, tp_text_span word) {
    begin_word(p, word);
    tp_pronunciation_add_variant(p->pronunciation, 0);
    for (const char *at = word.start; at < word.end; at += tp_utf8_length(at))
        if (tp_role_at(at) == TP_TOKEN_SOUND) tp_pronunciation_add_phone(p->pronunciation, at, tp_utf8_length(at), 0);
}

/* Adds the phones of one line, and returns its end. */
static const char *add_phones(pronouncer *p, const char *at) {
    for (size_t size; (size = strcspn(at, " \n")) > 0; at += size + (at[size] == ' '))
        tp_pronunciation_add_phone(p->pronunciation, at, size, 0);
    return at;
}

/* The pronunciations of `stem`, between the first of `before` and of `after`, which may be NULL. */
static void add_entries(pronouncer *p, const tp_lexicon_entry *before, const tp_lexicon_entry *stem,
                        const tp_lexicon_entry *after) {
    tp_pronunciation *t = p->pronunciation;
    const char *phones = p->lexicon->phones.data;
    for (; stem && !t->labels.failed && t->words[t->n_words - 1].n_variants < TP_MAX_PRONUNCIATIONS;
         stem = tp_lexicon_next(p->lexicon, stem)) {
        tp_pronunciation_add_variant(t, logf(fmaxf(stem->probability, LEAST_PROBABILITY)));
        if (before) add_phones(p, phones + before->phones);
        add_phones(p, phones + stem->phones);
        if (after) add_phones(p, phones + after->phones);
    }
}

/* ---- Looking words up */

static const tp_lexicon_entry *look_up(pronouncer *p, tp_text_span word) {
    tp_buf_truncate(&p->work->word, 0);
    tp_buf_append(&p->work->word, word.start, tp_text_span_bytes(word));
    return tp_lexicon_find(p->lexicon, tp_buf_text(&p->work->word));
}

/* The word without the signs within it, which eSpeak NG would read out. An & is a word, and stays. */
static const char *without_signs(pronouncer *p, tp_text_span word, bool keeps_stress) {
    tp_buf_truncate(&p->work->word, 0);
    for (const char *at = word.start; at < word.end;) {
        int32_t c = tp_utf8_next(&at);
        bool is_sign = c == '+' || c == SOFT_HYPHEN || c == TATWEEL || (c != '&' && tp_joins_letters(c));
        if (!is_sign && (keeps_stress || c != COMBINING_ACUTE)) tp_put_code_point(&p->work->word, c);
    }
    return tp_buf_text(&p->work->word);
}

static bool add_if_found(pronouncer *p, tp_text_span word, const tp_lexicon_entry *entry) {
    if (!entry) return false;
    begin_word(p, word);
    add_entries(p, NULL, entry, NULL);
    return true;
}

/* A stop may end an abbreviation or a sentence, so where both "no." and "no" are listed the audio chooses. */
static bool add_if_listed(pronouncer *p, tp_text_span word) {
    const tp_lexicon_entry *entry = look_up(p, word);
    tp_text_span bare = {word.start, word.end - 1};
    const tp_lexicon_entry *bare_entry = entry && *bare.end == '.' ? look_up(p, bare) : NULL;
    if (!add_if_found(p, bare_entry ? bare : word, entry)) return false;
    add_entries(p, NULL, bare_entry, NULL);
    return true;
}

/* Tries the word with all the punctuation around it, and then with less and less. */
static bool add_as_written(pronouncer *p, tp_text_span chunk) {
    tp_text_span core = tp_text_sounds(chunk);
    if (tp_text_span_bytes(core) == 0) return add_if_listed(p, chunk);
    const char *starts[MAX_OUTER_MARKS + 1] = {core.start}, *ends[MAX_OUTER_MARKS + 1] = {core.end};
    int n_before = 0, n_after = 0;
    for (const char *at = core.start; at > chunk.start && n_before < MAX_OUTER_MARKS;)
        if ((*--at & 0xC0) != 0x80) starts[++n_before] = at;
    for (const char *at = core.end; at < chunk.end && n_after < MAX_OUTER_MARKS;)
        ends[++n_after] = at += tp_utf8_length(at);
    /* The quoted word 'gain' is not the headword 'gain. */
    bool is_quoted = n_before > 0 && n_after > 0 && *starts[1] == '\'' && *core.end == '\'';
    for (int before = n_before; before >= 0; before--)
        for (int after = n_after; after >= 0; after--)
            if ((!is_quoted || (before > 0) == (after > 0)) &&
                add_if_listed(p, (tp_text_span){starts[before], ends[after]}))
                return true;
    return false;
}

/* "ann's" as "ann" and "'s" or, if `is_prefix`, "l'eau" as "l'" and "eau". */
static bool add_with_clitic(pronouncer *p, tp_text_span word, bool is_prefix) {
    const char *mark = memchr(word.start, '\'', tp_text_span_bytes(word));
    if (!mark) return false;
    const tp_lexicon_entry *first = look_up(p, (tp_text_span){word.start, mark + is_prefix}),
                           *second = look_up(p, (tp_text_span){mark + is_prefix, word.end});
    if (!first || !second) return false;
    begin_word(p, word);
    add_entries(p, is_prefix ? first : NULL, is_prefix ? second : first, is_prefix ? NULL : second);
    return true;
}

/* The sound of an ending such as 's depends on the word before it, which a G2P knows and a lexicon does not. */
static bool add_from_lexicon(pronouncer *p, tp_text_span word) {
    return add_if_listed(p, word) ||
           add_if_found(p, word, tp_lexicon_find(p->lexicon, without_signs(p, word, false))) ||
           (!p->voice && add_with_clitic(p, word, false)) || add_with_clitic(p, word, true);
}

static tp_status add_from_voice(pronouncer *p, tp_text_span word, tp_error *err) {
    TP_TRY(tp_g2p_voice_pronounce(p->voice, without_signs(p, word, true), &p->work->phones, err));
    const char *at = tp_buf_text(&p->work->phones);
    (*at ? begin_word : add_unknown)(p, word);
    for (; *at; at += *at == '\n') {
        tp_pronunciation_add_variant(p->pronunciation, 0);
        at = add_phones(p, at);
    }
    return TP_OK;
}

static bool has_digits(tp_text_span word) {
    for (const char *at = word.start; at < word.end;)
        if (tp_is_numeral(tp_utf8_next(&at))) return true;
    return false;
}

static tp_status add_word(pronouncer *p, tp_text_span word, tp_error *err) {
    if (tp_text_span_bytes(word) == 0 || (p->lexicon && add_from_lexicon(p, word))) return TP_OK;
    if (p->voice && !has_digits(word)) return add_from_voice(p, word, err);
    (p->lexicon || has_digits(word) ? add_unknown : add_letters)(p, word);
    return TP_OK;
}

/* ---- Dividing the text */

static tp_status add_by_breaker(pronouncer *p, tp_text_span text, tp_error *err) {
    if (tp_text_span_bytes(text) == 0) return TP_OK;
    const tp_ints *ends = &p->work->breaker.ends;
    TP_TRY(tp_word_breaker_run(&p->work->breaker, text, err));
    for (size_t i = 0; i < ends->count; i++) {
        tp_text_span word = {text.start + (i > 0 ? ends->data[i - 1] : 0), text.start + ends->data[i]};
        TP_TRY(add_word(p, tp_text_sounds(word), err));
    }
    return TP_OK;
}

static tp_status add_unspaced(pronouncer *p, tp_text_span text, tp_error *err) {
    if (p->lexicon) TP_TRY(tp_headwords_find(&p->work->headwords, p->lexicon, text, err));
    const char *unlisted = text.start;
    for (const char *at = text.start; p->lexicon && at < text.end;) {
        size_t size = tp_headword_bytes(&p->work->headwords, (size_t)(at - text.start));
        if (size > 0) {
            TP_TRY(add_by_breaker(p, (tp_text_span){unlisted, at}, err));
            unlisted = at + size;
            add_if_listed(p, (tp_text_span){at, unlisted});
        }
        at += size > 0 ? size : 1;
    }
    return add_by_breaker(p, (tp_text_span){unlisted, text.end}, err);
}

static bool is_unspaced(tp_text_span text) {
    while (text.start < text.end && !tp_is_unspaced_at(text.start)) text.start += tp_utf8_length(text.start);
    return text.start < text.end;
}

/* A chunk is what stands between two spaces. */
static const char *chunk_end(const char *at) {
    while (*at && tp_role_at(at) != TP_TOKEN_SPACE) at += tp_utf8_length(at);
    return at;
}

/* Adds the longest headword that is one or more whole chunks, and returns their end, or NULL. */
static const char *add_listed_chunks(pronouncer *p, const char *start) {
    const char *ends[MAX_INNER_SPACES + 1] = {chunk_end(start)};
    size_t last = 0;
    for (; last < p->lexicon->max_spaces && last < MAX_INNER_SPACES && *ends[last] == ' '; last++)
        ends[last + 1] = chunk_end(ends[last] + 1);
    for (size_t i = last + 1; i-- > 0;) {
        tp_text_span chunks = {start, ends[i]}, core = tp_text_sounds(chunks);
        bool is_whole = i == 0 || (core.start < ends[0] && core.end > ends[i - 1]);
        if (is_whole && add_as_written(p, chunks)) return ends[i];
    }
    return NULL;
}

static tp_status add_chunk(pronouncer *p, tp_text_span chunk, tp_error *err) {
    for (tp_text_span word; tp_text_span_bytes(word = tp_text_first_word(chunk)) > 0; chunk.start = word.end)
        TP_TRY((is_unspaced(word) ? add_unspaced : add_word)(p, word, err));
    return TP_OK;
}

static tp_status pronounce(pronouncer *p, const char *utf8, tp_error *err) {
    tp_pronunciation_clear(p->pronunciation);
    tp_buf_clear(&p->work->word);
    TP_TRY(tp_fold_text(utf8, &p->work->text, err));
    p->last_end = tp_buf_text(&p->work->text);
    for (const char *at = p->last_end, *end; *(at += tp_leading_space_bytes(at)); at = end) {
        end = p->lexicon ? add_listed_chunks(p, at) : NULL;
        if (end) continue;
        end = chunk_end(at);
        TP_TRY(add_chunk(p, (tp_text_span){at, end}, err));
    }
    add_signs_before(p, p->last_end + strlen(p->last_end));
    TP_TRY(tp_buf_status(&p->work->word, err));
    return tp_pronunciation_status(p->pronunciation, err);
}

tp_status tp_pronounce_text(const char *utf8, const tp_lexicon *lexicon, tp_pronounce_work *work,
                            tp_pronunciation *pronunciation, tp_error *err) {
    return pronounce(&(pronouncer){lexicon, NULL, work, pronunciation}, utf8, err);
}

tp_status tp_pronounce_by_g2p(const char *utf8, tp_phonemizer *phonemizer, const char *language,
                              tp_pronounce_work *work, tp_pronunciation *pronunciation, tp_error *err) {
    pronouncer p = {tp_phonemizer_lexicon(phonemizer), NULL, work, pronunciation};
    TP_TRY(tp_phonemizer_voice(phonemizer, language, &p.voice, err));
    if (!tp_g2p_voice_has_dotless_i(p.voice)) return pronounce(&p, utf8, err);
    tp_buf *dotless = &work->phones; /* which is free until the text has been folded */
    TP_TRY(tp_text_compose(utf8, &work->text, err));
    tp_buf_clear(dotless);
    for (const char *at = tp_buf_text(&work->text); *at; at++)
        tp_buf_append(dotless, *at == 'I' ? "ı" : at, *at == 'I' ? strlen("ı") : 1);
    TP_TRY(tp_buf_status(dotless, err));
    return pronounce(&p, tp_buf_text(dotless), err);
}
