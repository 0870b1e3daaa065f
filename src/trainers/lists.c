#include "trainers/lists.h"

#include "base/utf8.h"
#include "base/words.h"

#include <string.h>

#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define LETTERS SMALL_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { MAX_SYMBOLS_SHOWN = 60 };

static bool ends_field(char c) {
    return c == '|' || (unsigned char)c < ' ';
}

bool tp_list_can_hold(const char *text) {
    while (*text && !ends_field(*text)) text++;
    return !*text;
}

bool tp_list_can_hold_phone(const char *phone) {
    return phone[0] && tp_list_can_hold(phone) && !strpbrk(phone, " {}");
}

void tp_list_put_remark(tp_buf *line, const char *text) {
    for (; *text; text++) tp_buf_append(line, ends_field(*text) ? " " : text, 1);
}

tp_status tp_list_check_settings(const tp_settings *settings, const char *own_fix, tp_error *err) {
    const char *fix = own_fix                              ? own_fix
                      : settings->interpolate_prior        ? "drop use_beta_binomial_interpolator, which is NeMo's"
                      : settings->window != TP_WINDOW_HANN ? "set window=hann"
                                                           : NULL;
    if (!fix) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_setting", "the trainer of layout=%s cannot use these settings; %s",
                   settings->layout->name, fix);
}

tp_status tp_list_check_symbols(const tp_corpus *corpus, bool (*is_known)(const char *symbol), const char *advice,
                                const char *noun, tp_error *err) {
    const tp_names *names = &corpus->symbols.names;
    tp_buf list = {0};
    size_t n_unknown = 0;
    for (size_t i = 0; i < names->count && !corpus->settings->symbols; i++)
        if (!is_known(tp_names_at(names, i)) && n_unknown++ <= MAX_SYMBOLS_SHOWN)
            tp_buf_printf(&list, " %.*s", TP_CUT(n_unknown > MAX_SYMBOLS_SHOWN ? "..." : tp_names_at(names, i), 16));
    tp_status status = tp_buf_status(&list, err);
    if (status == TP_OK && n_unknown > 0)
        status = tp_fail(err, TP_ERR_USAGE, "symbol_not_in_trainer",
                         "the trainer has no symbol for%s, and would drop them and crash; use %s, or add them to its "
                         "text/symbols.py and give symbols=FILE with all its %s, one per line",
                         list.data, advice, noun);
    tp_buf_free(&list);
    return status;
}

static tp_status check_id(const tp_corpus *corpus, const tp_utterance *u, tp_error *err) {
    if (tp_list_can_hold(tp_item_id(corpus, u->item))) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "bad_name",
                   "%s: the trainer's lists cannot hold the \"|\" or control character in this name; rename it",
                   u->entry.audio_filepath);
}

tp_status tp_list_check_spelling(const tp_corpus *corpus, const tp_utterance *u, bool allows_spaces, tp_error *err) {
    TP_TRY(check_id(corpus, u, err));
    for (size_t i = 0; i < u->tokens.count; i++) {
        const char *symbol = tp_symbol_name(corpus, u->tokens.data[i]);
        bool is_space = allows_spaces && strcmp(symbol, " ") == 0;
        if (!is_space && !tp_list_can_hold_phone(symbol))
            return tp_fail(err, TP_ERR_DATA, "bad_name",
                           "%s: the trainer's lists cannot hold the token \"%s\"; use names without spaces, braces or "
                           "\"|\"",
                           u->entry.audio_filepath, symbol);
    }
    return TP_OK;
}

tp_status tp_list_check_characters(const tp_corpus *corpus, const tp_utterance *u, tp_error *err) {
    for (size_t i = 0; i < u->tokens.count; i++) {
        const char *symbol = tp_symbol_name(corpus, u->tokens.data[i]);
        if (strlen(symbol) != tp_utf8_length(symbol) || !tp_list_can_hold(symbol))
            return tp_fail(err, TP_ERR_DATA, "bad_name",
                           "%s: the trainer takes each character but \"|\" as a token, so it cannot have the token "
                           "\"%s\"; take the tokens from the text, by its letters or with g2p=espeak",
                           u->entry.audio_filepath, symbol);
    }
    return check_id(corpus, u, err);
}

bool tp_has_cleaners_abbreviation(const char *text) {
    static const char abbreviations[] = " mrs mr dr st co jr maj gen drs rev lt hon sgt capt esq ltd col ft ";
    for (size_t size; *(text += strcspn(text, LETTERS)); text += size) {
        size = strspn(text, LETTERS);
        if (text[size] == '.' && tp_word_is_listed(text, size, abbreviations)) return true;
    }
    return false;
}

bool tp_is_plain_english(const char *text, const char *other_signs) {
    for (const char *at = text; *at;) {
        size_t size = strspn(at, LETTERS);
        bool is_acronym =
            size > 1 ? strspn(at + 1, SMALL_LETTERS) < size - 1 : size == 1 && !strchr(SMALL_LETTERS "AI", *at);
        if (is_acronym || (size == 0 && !strchr(" ',.;:?!", *at) && !strchr(other_signs, *at))) return false;
        if (strchr(",.;:?!", *at) && strspn(at + 1, LETTERS) > 0) return false;
        at += size > 0 ? size : 1;
    }
    return !tp_has_cleaners_abbreviation(text);
}

bool tp_list_names_every_speaker(const tp_settings *settings) {
    (void)settings;
    return true;
}
