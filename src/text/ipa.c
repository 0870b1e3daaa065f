#include "text/ipa.h"

#include "text/losses.h"
#include "text/unicode.h"

#include <string.h>

/* The token for a character that ends a clause: "" if it has none, and NULL if it ends no clause. */
static const char *mark_of(int32_t c) {
    static const char *const marks[][2] = {
        {",，、،", ","}, {".。।॥۔։።", "."}, {"?？؟", "?"}, {"!！", "!"}, {";；؛", ";"},         {":：", ":"},
        {"—–―", "—"},    {"…", "…"},        {"¡", "¡"},    {"¿", "¿"},   {"\"“”„«»「」", "\""}, {"()[]{}（）", ""}};
    for (size_t i = 0; i < TP_COUNT(marks); i++)
        if (tp_is_among(c, marks[i][0])) return marks[i][1];
    return NULL;
}

static void put_token(tp_buf *tokens, const char *token, size_t size) {
    bool follows_space = tokens->size >= 2 && tokens->data[tokens->size - 2] == ' ';
    if (size == 0 || (*token == ' ' && follows_space)) return;
    tp_buf_append(tokens, token, size);
    tp_buf_putc(tokens, '\0');
}

/* Leaves the words up to the next mark in `clause`, and returns their end. eSpeak NG would read out other signs. */
static const char *take_clause(const char *at, tp_buf *clause) {
    tp_buf_clear(clause);
    tp_buf_putc(clause, ' ');
    for (const char *next = at; *at && !mark_of(tp_utf8_next(&next)); at = next) {
        if (tp_role_at(at) < TP_TOKEN_SPACE || *at == '-')
            tp_buf_append(clause, at, (size_t)(next - at));
        else if (*at != '+') /* which marks stress */
            tp_buf_putc(clause, ' ');
    }
    return at;
}

static tp_status put_clause(tp_g2p_voice *voice, tp_pronounce_work *work, tp_buf *tokens, tp_error *err) {
    TP_TRY(tp_buf_status(&work->word, err));
    const char *clause = work->word.data;
    if (clause[1] == ' ') put_token(tokens, " ", 1);
    if (!clause[strspn(clause, " ")]) return TP_OK;
    TP_TRY(tp_g2p_voice_read_clause(voice, clause, &work->phones, err));
    for (const char *at = tp_buf_text(&work->phones); *at && strcmp(at, " ") != 0; at += tp_utf8_length(at))
        put_token(tokens, at, tp_utf8_length(at));
    if (clause[work->word.size - 1] == ' ') put_token(tokens, " ", 1);
    return TP_OK;
}

/* The words are first read one by one, which keeps from eSpeak NG the letters on which it overruns its buffers. That
 * leaves the folded text in work->text. */
tp_status tp_pronounce_as_ipa(const char *utf8, tp_phonemizer *phonemizer, const char *language,
                              tp_pronounce_work *work, tp_buf *tokens, tp_pronunciation *pronunciation, tp_error *err) {
    tp_g2p_voice *voice;
    TP_TRY(tp_pronounce_by_g2p(utf8, phonemizer, language, work, pronunciation, err));
    const char *unknown = tp_pronunciation_unknown_word(pronunciation);
    if (unknown)
        return tp_fail(err, TP_ERR_DATA, "unknown_words",
                       "eSpeak NG cannot read \"%.*s\"; write it as it is said, in the language's own letters",
                       TP_CUT(unknown, 60));
    TP_TRY(tp_phonemizer_voice(phonemizer, language, &voice, err));
    tp_buf_clear(tokens);
    put_token(tokens, " ", 1);
    for (const char *at = tp_buf_text(&work->text); *at;) {
        at = take_clause(at, &work->word);
        TP_TRY(put_clause(voice, work, tokens, err));
        const char *mark = *at ? mark_of(tp_utf8_next(&at)) : "";
        put_token(tokens, mark, strlen(mark));
    }
    put_token(tokens, " ", 1);
    TP_TRY(tp_buf_status(tokens, err));
    return tp_pronounce_tokens(tokens, utf8, work, pronunciation, err);
}
