#include "text/pronounce.h"

#include "text/pause.h"
#include "text/unicode.h"

#include <math.h>
#include <string.h>
#include <utf8proc.h>

#define LEAST_PROBABILITY 0.01F

void tp_pronounce_work_free(tp_pronounce_work *work) {
    tp_buf_free(&work->text);
    tp_buf_free(&work->word);
}

static bool is_stress(int32_t c) {
    return c == 0x2C8 || c == 0x2CC;
}

/* Apostrophes; IPA's raised letters and its marks of stress and length; accents; the soft hyphen and the joiners. */
static bool is_mark(int32_t c) {
    return c == '\'' || c == 0x2019 || (c >= 0x2B0 && c <= 0x36F) || c == 0xAD || c == 0x200C || c == 0x200D;
}

static tp_token_role role_of(int32_t c) {
    if (is_mark(c)) return TP_TOKEN_MARK;
    if (tp_is_space(c)) return TP_TOKEN_SPACE;
    return strchr("LMN", utf8proc_category_string(c)[0]) ? TP_TOKEN_SOUND : TP_TOKEN_PUNCTUATION;
}

static tp_token_role role_at(const char *text) {
    return role_of(tp_utf8_next(&text));
}

/* Kana and Han are written without spaces, so a pause may follow any character. */
static bool stands_alone(const char *text) {
    int32_t c = tp_utf8_next(&text);
    return (c >= 0x3040 && c <= 0x30FF) || (c >= 0x3400 && c <= 0x9FFF);
}

typedef struct {
    const char *start, *end;
} span;

static size_t size_of(span s) {
    return (size_t)(s.end - s.start);
}

/* From the first sound in `within` to the last or, if `is_piece`, to the last before any punctuation. May be empty. */
static span find_sounds(span within, bool is_piece) {
    while (within.start < within.end && role_at(within.start) != TP_TOKEN_SOUND)
        within.start += tp_utf8_length(within.start);
    span found = {within.start, within.start};
    for (const char *at = within.start; at < within.end; at += tp_utf8_length(at)) {
        tp_token_role role = role_at(at);
        if (is_piece &&
            (role >= TP_TOKEN_SPACE || (at > found.start && (stands_alone(at) || stands_alone(found.start)))))
            break;
        if (role == TP_TOKEN_SOUND || (role == TP_TOKEN_MARK && *at != '\'')) found.end = at + tp_utf8_length(at);
    }
    return found;
}

typedef struct {
    const tp_lexicon *lexicon;
    tp_buf *word;
    tp_pronunciation *pronunciation;
    const char *spelt_to; /* the end of the last word */
} speller;

static void begin_word(speller *s, span word) {
    tp_gap gap = TP_GAP_NOTHING;
    bool is_hyphen = word.start == s->spelt_to + 1 && *s->spelt_to == '-';
    for (const char *at = s->spelt_to; at < word.start && !is_hyphen; at += tp_utf8_length(at))
        if (role_at(at) == TP_TOKEN_PUNCTUATION)
            gap = TP_GAP_PUNCTUATION;
        else if (gap == TP_GAP_NOTHING)
            gap = TP_GAP_SPACE;
    tp_pronunciation_add_word(s->pronunciation, word.start, size_of(word), gap);
    s->spelt_to = word.end;
}

static void add_unknown(speller *s, span word) {
    tp_pronunciation *t = s->pronunciation;
    begin_word(s, word);
    tp_pronunciation_add_variant(t, 0);
    tp_pronunciation_add_phone(t, TP_UNKNOWN_PHONE, strlen(TP_UNKNOWN_PHONE), 0);
    for (const char *at = word.start; at < word.end && !t->labels.failed; at += tp_utf8_length(at))
        t->words[t->n_words - 1].n_letters++;
}

static void add_letters(speller *s, span word) {
    for (const char *at = word.start; at < word.end;)
        if (tp_is_numeral(tp_utf8_next(&at))) {
            add_unknown(s, word);
            return;
        }
    begin_word(s, word);
    tp_pronunciation_add_variant(s->pronunciation, 0);
    for (const char *at = word.start; at < word.end; at += tp_utf8_length(at))
        if (role_at(at) == TP_TOKEN_SOUND) tp_pronunciation_add_phone(s->pronunciation, at, tp_utf8_length(at), 0);
}

/* The bytes of a letter and the marks that belong to it. */
static size_t letter_bytes(const char *text) {
    const char *end = text + tp_utf8_length(text);
    for (const char *next = end; *end; end = next) {
        int32_t c = tp_utf8_next(&next);
        if (!is_mark(c) || is_stress(c)) break;
    }
    return (size_t)(end - text);
}

static void add_phones(speller *s, const tp_lexicon_entry *entry) {
    for (const char *at = s->lexicon->phones.data + entry->phones, *next; *at; at += *at == ' ') {
        size_t size = s->lexicon->is_unspaced ? letter_bytes(at) : strcspn(at, " ");
        next = at;
        bool is_dropped = s->lexicon->is_unspaced && is_stress(tp_utf8_next(&next)) && *next;
        if (!is_dropped) tp_pronunciation_add_phone(s->pronunciation, at, size, 0);
        at = is_dropped ? next : at + size;
    }
}

static const tp_lexicon_entry *look_up(speller *s, span word) {
    tp_buf_truncate(s->word, 0);
    tp_buf_append(s->word, word.start, size_of(word));
    return tp_lexicon_find(s->lexicon, tp_buf_text(s->word));
}

/* The word's pronunciations are those of `stem`, between the first of `before` and of `after`, which may be NULL. */
static void add_entries(speller *s, span word, const tp_lexicon_entry *before, const tp_lexicon_entry *stem,
                        const tp_lexicon_entry *after) {
    begin_word(s, word);
    for (; stem; stem = tp_lexicon_next(s->lexicon, stem)) {
        tp_pronunciation_add_variant(s->pronunciation, logf(fmaxf(stem->probability, LEAST_PROBABILITY)));
        if (before) add_phones(s, before);
        add_phones(s, stem);
        if (after) add_phones(s, after);
    }
}

static bool add_if_listed(speller *s, span word) {
    const tp_lexicon_entry *entry = look_up(s, word);
    if (entry) add_entries(s, word, NULL, entry, NULL);
    return entry != NULL;
}

/* "ann's" as "ann" and "'s"; "l'eau" as "l'" and "eau". */
static bool add_with_clitic(speller *s, span word) {
    const char *mark = memchr(word.start, '\'', size_of(word));
    for (int is_prefix = 0; mark && is_prefix < 2; is_prefix++) {
        const tp_lexicon_entry *first = look_up(s, (span){word.start, mark + is_prefix}),
                               *second = look_up(s, (span){mark + is_prefix, word.end});
        if (!first || !second) continue;
        add_entries(s, word, is_prefix ? first : NULL, is_prefix ? second : first, is_prefix ? NULL : second);
        return true;
    }
    return false;
}

/* What stands between two spaces. A lexicon may list it with its apostrophes ("'em", "goin'") or a stop ("e.g."). */
static void add_chunk(speller *s, span chunk) {
    span core = find_sounds(chunk, false);
    if (s->lexicon && size_of(core) > 0) {
        bool has_next = core.end < chunk.end;
        span quoted = {core.start - (core.start > chunk.start && core.start[-1] == '\''),
                       core.end + (has_next && *core.end == '\'')};
        if (add_if_listed(s, quoted) || add_if_listed(s, core) ||
            (has_next && *core.end == '.' && add_if_listed(s, (span){core.start, core.end + 1})) ||
            (strchr("[<{", *chunk.start) && add_if_listed(s, chunk)))
            return;
    }
    for (span piece; size_of(piece = find_sounds(core, true)) > 0; core.start = piece.end)
        if (!s->lexicon)
            add_letters(s, piece);
        else if (!add_if_listed(s, piece) && !add_with_clitic(s, piece))
            add_unknown(s, piece);
}

tp_status tp_pronounce_text(const char *utf8, const tp_lexicon *lexicon, tp_pronounce_work *work,
                            tp_pronunciation *pronunciation, tp_error *err) {
    tp_pronunciation_clear(pronunciation);
    tp_buf_clear(&work->word);
    TP_TRY(tp_fold_text(utf8, &work->text, err));
    speller s = {lexicon, &work->word, pronunciation, tp_buf_text(&work->text)};
    for (const char *at = s.spelt_to; *(at += tp_leading_space_bytes(at));) {
        span chunk = {at, at};
        while (*chunk.end && role_at(chunk.end) != TP_TOKEN_SPACE) chunk.end += tp_utf8_length(chunk.end);
        add_chunk(&s, chunk);
        at = chunk.end;
    }
    TP_TRY(tp_buf_status(&work->word, err));
    return tp_pronunciation_status(pronunciation, err);
}

static tp_token_role role_of_token(const char *token) {
    if (strcmp(token, "<space>") == 0 || strcmp(token, "|") == 0 || !token[tp_leading_space_bytes(token)])
        return TP_TOKEN_SPACE;
    if (tp_label_is_pause(token)) return TP_TOKEN_PUNCTUATION;
    for (const char *at = token; *at; at += tp_utf8_length(at))
        if (role_at(at) == TP_TOKEN_SOUND) return TP_TOKEN_SOUND;
    return role_at(token);
}

/* Leaves the words as they are unless the text has just as many. */
static tp_status name_words(const char *text, tp_pronounce_work *work, tp_pronunciation *pronunciation, tp_error *err) {
    TP_TRY(tp_fold_text(text, &work->text, err));
    const span all = {tp_buf_text(&work->text), tp_buf_text(&work->text) + work->text.size};
    size_t count = 0;
    for (span rest = all, piece; size_of(piece = find_sounds(rest, true)) > 0; rest.start = piece.end) count++;
    if (count != pronunciation->n_words) return TP_OK;
    count = 0;
    for (span rest = all, piece; size_of(piece = find_sounds(rest, true)) > 0; rest.start = piece.end)
        tp_pronunciation_rename_word(pronunciation, count++, piece.start, size_of(piece));
    return TP_OK;
}

static void name_by_phones(tp_pronunciation *t, tp_buf *name) {
    for (size_t word = 0; word < t->n_words && !t->labels.failed; word++) {
        const tp_variant *variant = &t->variants[word];
        tp_buf_truncate(name, 0);
        for (uint32_t i = 0; i < variant->n_phones; i++)
            tp_buf_puts(name, tp_pronunciation_label(t, t->phones[variant->first_phone + i].label));
        tp_pronunciation_rename_word(t, word, tp_buf_text(name), name->size);
    }
}

static void add_tokens(const tp_buf *tokens, tp_pronunciation *t) {
    /* Spaces at the ends are padding, and say nothing of whether the words are divided. */
    const char *first = memchr(t->roles.data, TP_TOKEN_SOUND, t->roles.size), *token = tokens->data,
               *last = memrchr(t->roles.data, TP_TOKEN_SOUND, t->roles.size);
    bool has_spaces = first && memchr(first, TP_TOKEN_SPACE, (size_t)(last - first));
    tp_gap gap = TP_GAP_PUNCTUATION;
    for (size_t i = 0; i < t->roles.size; i++, token += strlen(token) + 1) {
        tp_token_role role = (tp_token_role)t->roles.data[i];
        if (role == TP_TOKEN_PUNCTUATION) gap = TP_GAP_PUNCTUATION;
        if (role == TP_TOKEN_SPACE && gap == TP_GAP_NOTHING) gap = TP_GAP_SPACE;
        if (role != TP_TOKEN_SOUND) continue;
        if (gap != TP_GAP_NOTHING || !has_spaces) {
            tp_pronunciation_add_word(t, "", 0, gap);
            tp_pronunciation_add_variant(t, 0);
        }
        tp_pronunciation_add_phone(t, token, strlen(token), i);
        gap = TP_GAP_NOTHING;
    }
}

tp_status tp_pronounce_tokens(const tp_buf *tokens, const char *text, tp_pronounce_work *work,
                              tp_pronunciation *pronunciation, tp_error *err) {
    tp_pronunciation_clear(pronunciation);
    tp_buf_clear(&work->word);
    for (size_t at = 0; at < tokens->size; at += strlen(tokens->data + at) + 1)
        tp_buf_putc(&pronunciation->roles, (char)role_of_token(tokens->data + at));
    if (pronunciation->roles.size > 0) add_tokens(tokens, pronunciation);
    name_by_phones(pronunciation, &work->word);
    TP_TRY(tp_buf_status(&work->word, err));
    if (text) TP_TRY(name_words(text, work, pronunciation, err));
    return tp_pronunciation_status(pronunciation, err);
}
