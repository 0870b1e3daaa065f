#include "text/transcript.h"

#include "text/ipa.h"
#include "text/unicode.h"

#include <string.h>

static tp_status encode(const tp_tokenizer *tokenizer, tp_transcript *t, tp_error *err) {
    TP_TRY(tp_tokenizer_encode(tokenizer, tp_buf_text(&t->spoken), &t->encoded, err));
    bool is_mended = tp_text_mend_joins(tp_buf_text(&t->spoken), &t->encoded, &t->scratch);
    TP_TRY(tp_buf_status(&t->scratch, err));
    if (!is_mended) return TP_OK;
    TP_TRY(tp_text_compose(t->scratch.data, &t->spoken, err));
    return tp_tokenizer_encode(tokenizer, tp_buf_text(&t->spoken), &t->encoded, err);
}

static tp_status make_ids(const tp_front_end *front_end, const char *language, tp_transcript *t, tp_error *err) {
    TP_TRY(encode(front_end->tokenizer, t, err));
    bool may_fold = t->encoded.folded.count > 0 &&
                    tp_alphabet_may_fold(front_end->alphabet, tp_buf_text(&t->spoken), tp_language_of(language));
    t->loss = tp_loss_of(&t->encoded, may_fold);
    return TP_OK;
}

void tp_transcript_put_symbols(const tp_transcript *transcript, const tp_tokenizer *tokenizer, tp_buf *symbols) {
    for (size_t i = 0; i < transcript->encoded.ids.count; i++) {
        const char *symbol = tp_tokenizer_symbol(tokenizer, (size_t)transcript->encoded.ids.data[i]);
        tp_buf_append(symbols, symbol, strlen(symbol) + 1);
    }
}

/* An id says nothing of its sound, so each becomes a phone of its own. */
static tp_status list_given(const cJSON *tokens, tp_transcript *t, tp_error *err) {
    for (const cJSON *token = tokens ? tokens->child : NULL; token; token = token->next) {
        if (cJSON_IsString(token)) {
            TP_TRY(tp_text_compose(token->valuestring, &t->work.text, err));
            tp_buf_puts(&t->scratch, tp_buf_text(&t->work.text));
        } else {
            tp_buf_printf(&t->scratch, "[%d]", token->valueint);
        }
        tp_buf_putc(&t->scratch, '\0');
    }
    return TP_OK;
}

static tp_status make_phones(const tp_front_end *front_end, tp_written written, tp_transcript *t, tp_error *err) {
    tp_units units = front_end->units;
    const char *spoken = tp_buf_text(&t->spoken);
    if (units == TP_UNITS_G2P)
        return tp_pronounce_by_g2p(spoken, front_end->phonemizer, written.language, &t->work, &t->pronunciation, err);
    if (units == TP_UNITS_IPA)
        return tp_pronounce_as_ipa(spoken, front_end->phonemizer, written.language, &t->work, &t->ipa,
                                   &t->pronunciation, err);
    if (units == TP_UNITS_LEXICON || units == TP_UNITS_LETTERS)
        return tp_pronounce_text(spoken, units == TP_UNITS_LEXICON ? front_end->lexicon : NULL, &t->work,
                                 &t->pronunciation, err);
    tp_buf_clear(&t->scratch);
    if (units == TP_UNITS_TOKENIZER) tp_transcript_put_symbols(t, front_end->tokenizer, &t->scratch);
    if (units == TP_UNITS_LISTED) TP_TRY(list_given(written.tokens, t, err));
    TP_TRY(tp_buf_status(&t->scratch, err));
    return tp_pronounce_tokens(&t->scratch, written.text ? tp_buf_text(&t->spoken) : NULL, &t->work, &t->pronunciation,
                               err);
}

/* Between bars or braces stand phonemes, whose digits are stresses. */
static void spare_phonemes(const char *text, tp_expansions *expansions) {
    size_t n_kept = 0, at = 0;
    bool is_within = false;
    for (size_t i = 0; i < expansions->count; i++) {
        tp_expansion expansion = expansions->items[i];
        for (; at < expansion.start; at++)
            if (strchr("|{}", text[at])) is_within = text[at] == '{' || (text[at] == '|' && !is_within);
        if (!is_within) expansions->items[n_kept++] = expansion;
    }
    expansions->count = n_kept;
}

static tp_status make_spoken(tp_written written, tp_transcript *t, tp_error *err) {
    TP_TRY(tp_text_compose(t->written, &t->spoken, err));
    TP_TRY(tp_expand(tp_buf_text(&t->spoken), written.is_spoken ? NULL : written.language, &t->expansions, err));
    spare_phonemes(tp_buf_text(&t->spoken), &t->expansions);
    if (t->expansions.count == 0) return TP_OK;
    tp_buf spare = t->composed;
    t->composed = t->spoken;
    t->spoken = spare;
    tp_buf_clear(&t->spoken);
    tp_expansions_put(t->composed.data, &t->expansions, written.choices, &t->spoken);
    return tp_buf_status(&t->spoken, err);
}

tp_status tp_transcript_make(const tp_front_end *front_end, tp_written written, unsigned parts,
                             tp_transcript *transcript, tp_error *err) {
    tp_transcript *t = transcript;
    t->written = written.text ? written.text : "";
    t->loss = TP_LOSS_NONE;
    t->encoded.ids.count = t->encoded.dropped.count = t->encoded.folded.count = 0;
    tp_pronunciation_clear(&t->pronunciation);
    TP_TRY(make_spoken(written, t, err));
    bool needs_phones = (parts & TP_WITH_PHONES) && front_end->units != TP_UNITS_NONE;
    bool needs_ids = (parts & TP_WITH_IDS) || (needs_phones && front_end->units == TP_UNITS_TOKENIZER) ||
                     tp_text_may_join(tp_buf_text(&t->spoken));
    if (needs_ids && front_end->tokenizer && written.text) TP_TRY(make_ids(front_end, written.language, t, err));
    return needs_phones ? make_phones(front_end, written, t, err) : TP_OK;
}

void tp_transcript_free(tp_transcript *transcript) {
    tp_buf_free(&transcript->composed);
    tp_expansions_free(&transcript->expansions);
    tp_buf_free(&transcript->spoken);
    tp_encoded_free(&transcript->encoded);
    tp_pronunciation_free(&transcript->pronunciation);
    tp_buf_free(&transcript->ipa);
    tp_buf_free(&transcript->scratch);
    tp_pronounce_work_free(&transcript->work);
}
