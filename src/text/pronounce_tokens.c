#include "text/pause.h"
#include "text/pronounce.h"
#include "text/script.h"
#include "text/unicode.h"

#include <string.h>

static tp_token_role role_of_token(const char *token) {
    if (strcmp(token, "<space>") == 0 || strcmp(token, "|") == 0 || !token[tp_leading_space_bytes(token)])
        return TP_TOKEN_SPACE;
    if (tp_label_is_pause(token)) return TP_TOKEN_PUNCTUATION;
    for (const char *at = token; *at; at += tp_utf8_length(at))
        if (tp_role_at(at) == TP_TOKEN_SOUND) return TP_TOKEN_SOUND;
    return tp_role_at(token);
}

static bool is_kana_or_han(const char *text) {
    int block = tp_block_of(tp_utf8_next(&text));
    return block == TP_BLOCK_KANA || block == TP_BLOCK_HAN;
}

/* Counts the words of the text, and gives their names to those of `named`, which may be NULL. The tokens of Chinese and
 * Japanese go by the character, so each of those is a word here. */
static size_t count_words(tp_text_span rest, tp_pronunciation *named) {
    size_t count = 0;
    for (tp_text_span word; tp_text_span_bytes(word = tp_text_first_word(rest)) > 0; rest.start = word.end)
        for (const char *start = word.start, *at = start; at < word.end;) {
            at += tp_utf8_length(at);
            if (at < word.end && (tp_role_at(at) != TP_TOKEN_SOUND || !(is_kana_or_han(start) || is_kana_or_han(at))))
                continue;
            if (named) tp_pronunciation_rename_word(named, count, start, (size_t)(at - start));
            count++;
            start = at;
        }
    return count;
}

/* Leaves the words as they are unless the text has just as many. */
static tp_status name_words(const char *text, tp_pronounce_work *work, tp_pronunciation *pronunciation, tp_error *err) {
    TP_TRY(tp_fold_text(text, &work->text, err));
    tp_text_span all = {tp_buf_text(&work->text), tp_buf_text(&work->text) + work->text.size};
    if (count_words(all, NULL) == pronunciation->n_words) count_words(all, pronunciation);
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
