#include "commands/text.h"

#include "base/path.h"
#include "base/utf8.h"
#include "config/advice.h"
#include "config/phonemizer_setup.h"
#include "config/tokenizer_choice.h"
#include "config/tokenizer_setup.h"
#include "text/pause.h"
#include "text/unicode.h"

#include <stdlib.h>
#include <string.h>

static tp_status take_settings(tp_text_reader *r, const char *dir, const tp_settings *given, tp_error *err) {
    if (dir) TP_TRY(tp_built_read(dir, &r->built, err));
    TP_TRY(tp_settings_copy(&r->settings, dir ? &r->built.settings : given, err));
    if (dir) TP_TRY(tp_settings_overlay(&r->settings, given, err));
    TP_TRY(tp_settings_check(&r->settings, err));
    r->language = r->settings.language ? r->settings.language
                                       : cJSON_GetStringValue(cJSON_GetObjectItem(r->built.record, "language"));
    return TP_OK;
}

static tp_units units_of(const tp_text_reader *r) {
    bool has_labels = strcmp(tp_json_text_of(r->built.record, "tokens"), "labels") == 0;
    bool has_phonemes = r->tokenizer && tp_tokenizer_takes_lexicon(tp_tokenizer_class(r->tokenizer));
    if (r->settings.g2p != TP_G2P_NONE) return r->settings.layout->wants_running_ipa ? TP_UNITS_IPA : TP_UNITS_G2P;
    if (r->settings.lexicon && (has_labels || !has_phonemes)) return TP_UNITS_LEXICON;
    if (!has_labels) return r->tokenizer ? TP_UNITS_TOKENIZER : TP_UNITS_NONE;
    return r->settings.durations == TP_DURATIONS_ALIGN ? TP_UNITS_LETTERS : TP_UNITS_NONE;
}

static tp_status read_symbols(tp_text_reader *r, const char *dir, tp_error *err) {
    const char *pinned = r->settings.symbols;
    bool is_folders = dir && tp_json_text_of(r->built.record, "tokens")[0] && !(pinned && !r->built.settings.symbols);
    if (!is_folders && !pinned)
        return r->units == TP_UNITS_TOKENIZER ? TP_OK
                                              : tp_fail(err, TP_ERR_USAGE, "usage",
                                                        "phonemes get their ids in a build; give the folder of one "
                                                        "that stores tokens, or symbols=FILE");
    TP_TRY(is_folders ? tp_path_join(dir, TP_SYMBOLS_JSON, &r->symbols_path, err)
                      : tp_path_join(".", pinned, &r->symbols_path, err));
    return tp_id_table_read(r->symbols_path.data, is_folders ? NULL : r->settings.encoding, &r->symbols, err);
}

tp_status tp_text_reader_open(tp_text_reader *r, const char *dir, const tp_settings *given, tp_error *err) {
    TP_TRY(take_settings(r, dir, given, err));
    const tp_settings *settings = &r->settings;
    r->alphabet.language = tp_language_of(r->language);
    if (!tp_settings_choose_tokenizer(settings)) TP_TRY(tp_settings_tokenizer(settings, &r->tokenizer, err));
    if (r->form == TP_TEXT_SPOKEN) return TP_OK;
    if ((r->units = units_of(r)) == TP_UNITS_NONE)
        return tp_fail(err, TP_ERR_USAGE, "usage", "%s; give g2p=espeak, lexicon=FILE or tokenizer=NAME%s",
                       dir ? "this folder's tokens were not made from its text" : "these settings make no tokens",
                       dir ? "" : ", or the folder that a build wrote");
    if (settings->lexicon && r->units != TP_UNITS_TOKENIZER)
        TP_TRY(tp_lexicon_read(settings->lexicon, settings->encoding, &r->lexicon, err));
    if (settings->g2p != TP_G2P_NONE)
        TP_TRY(tp_settings_phonemizer(settings, &r->lexicon, r->language ? r->language : "", &r->phonemizer, err));
    return r->form == TP_TEXT_IDS ? read_symbols(r, dir, err) : TP_OK;
}

static const char *fix_for_unread(const tp_text_reader *r) {
    return r->language ? "write it out in words" : "name the language, as in language=en, or write it out in words";
}

/* Without a tokenizer, which might have a token for it, no number or sign may be left. */
static tp_status check_spoken(tp_text_reader *r, tp_error *err) {
    tp_transcript *t = &r->transcript;
    const char *spoken = tp_buf_text(&t->spoken);
    if (t->loss != TP_LOSS_NONE) {
        tp_loss_describe(t->loss, r->tokenizer, spoken, &t->encoded, &r->tokens);
        return tp_fail(err, TP_ERR_DATA, tp_loss_code(t->loss), "%s; %s", tp_buf_text(&r->tokens),
                       t->loss == TP_LOSS_LETTERS ? "write those words in the voice's own letters" : fix_for_unread(r));
    }
    for (const char *next = spoken, *word = spoken; *next && !r->tokenizer && r->units == TP_UNITS_NONE;) {
        int32_t c = tp_utf8_next(&next);
        if (c == ' ') word = next;
        bool is_numeral = tp_character_kind_of(c) == TP_CHARACTER_NUMERAL;
        if (is_numeral || tp_is_spoken_sign(c))
            return tp_fail(err, TP_ERR_DATA, tp_loss_code(is_numeral ? TP_LOSS_NUMERALS : TP_LOSS_SYMBOLS),
                           "\"%.*s\" cannot be read; %s",
                           tp_utf8_cut_bytes(word, strcspn(word, " ") < 60 ? strcspn(word, " ") : 60), word,
                           fix_for_unread(r));
    }
    return TP_OK;
}

static tp_status list_tokens(tp_text_reader *r, tp_error *err) {
    const tp_pronunciation *words = &r->transcript.pronunciation;
    if (r->units == TP_UNITS_TOKENIZER) {
        tp_transcript_put_symbols(&r->transcript, r->tokenizer, &r->tokens);
        return tp_buf_status(&r->tokens, err);
    }
    if (r->units == TP_UNITS_IPA) {
        tp_buf_append(&r->tokens, r->transcript.ipa.data, r->transcript.ipa.size);
        return tp_buf_status(&r->tokens, err);
    }
    const char *unknown = tp_pronunciation_unknown_word(words);
    if (unknown)
        return tp_fail(err, TP_ERR_DATA, "unknown_words", "\"%.*s\" has no pronunciation; %s", TP_CUT(unknown, 60),
                       r->units == TP_UNITS_LEXICON ? "add it to the lexicon, or add g2p=espeak"
                                                    : "write it as it is said");
    return tp_pronunciation_tokens(words, &r->tokens, err);
}

/* As in a build, the outer blanks take the place of outer spaces. */
static tp_status add_blanks(tp_text_reader *r, const char *blank, tp_error *err) {
    tp_buf plain = r->tokens;
    r->tokens = r->transcript.scratch;
    r->transcript.scratch = plain;
    tp_buf_clear(&r->tokens);
    tp_buf_append(&r->tokens, blank, strlen(blank) + 1);
    for (size_t at = 0, size; at < plain.size; at += size) {
        size = strlen(plain.data + at) + 1;
        if (strcmp(plain.data + at, " ") == 0 && (at == 0 || at + size == plain.size)) continue;
        tp_buf_append(&r->tokens, plain.data + at, size);
        tp_buf_append(&r->tokens, blank, strlen(blank) + 1);
    }
    return tp_buf_status(&r->tokens, err);
}

static int64_t id_of(const tp_id_table *symbols, const char *name) {
    return strcmp(name, TP_PAUSE_LABEL) == 0 ? tp_id_table_pause(symbols) : tp_id_table_find(symbols, name);
}

static tp_status number_tokens(tp_text_reader *r, tp_error *err) {
    const char *pause_token = r->settings.layout->pause_token;
    for (size_t at = 0; at < r->tokens.size; at += strlen(r->tokens.data + at) + 1) {
        const char *name = r->tokens.data + at;
        if (!tp_grow(&r->names, &r->names_capacity, r->n_names + 1, sizeof *r->names)) return tp_fail_memory(err);
        bool is_renamed = pause_token && strcmp(name, TP_PAUSE_LABEL) == 0;
        r->names[r->n_names++] = is_renamed ? pause_token : name;
        if (r->form != TP_TEXT_IDS) continue;
        int64_t id =
            r->symbols_path.size > 0 ? id_of(&r->symbols, name) : r->transcript.encoded.ids.data[r->n_names - 1];
        if (id < 0)
            return tp_fail(err, TP_ERR_DATA, "unknown_symbol",
                           "\"%s\" is not in %s, so the voice has not learnt it; use another word", name,
                           r->symbols_path.data);
        TP_TRY(tp_ints_push(&r->ids, id, err));
    }
    return TP_OK;
}

tp_status tp_text_reader_read(tp_text_reader *r, const char *text, tp_error *err) {
    tp_buf_clear(&r->tokens);
    tp_buf_clear(&r->transcript.spoken);
    r->n_names = r->ids.count = 0;
    if (tp_utf8_valid_bytes(text, strlen(text)) < strlen(text))
        return tp_fail(err, TP_ERR_DATA, "bad_encoding", "the text is not UTF-8; convert it, as with iconv");
    TP_TRY(tp_text_compose(text, &r->line, err));
    if (r->line.size > 0) tp_make_spaces_plain(r->line.data);
    text = tp_buf_text(&r->line);
    if (!text[strspn(text, " ")]) return TP_OK;
    bool has_phones = r->units != TP_UNITS_NONE && r->units != TP_UNITS_TOKENIZER;
    tp_front_end front_end = {r->tokenizer, &r->alphabet, &r->lexicon, r->units, r->phonemizer};
    TP_TRY(tp_transcript_make(&front_end, (tp_written){text, r->language},
                              TP_WITH_IDS | (has_phones ? TP_WITH_PHONES : 0), &r->transcript, err));
    TP_TRY(check_spoken(r, err));
    if (r->form != TP_TEXT_SPOKEN) TP_TRY(list_tokens(r, err));
    const char *blank = r->settings.layout->blank_token;
    if (r->form == TP_TEXT_IDS && blank && r->symbols_path.size > 0) TP_TRY(add_blanks(r, blank, err));
    return number_tokens(r, err);
}

void tp_text_reader_free(tp_text_reader *r) {
    tp_phonemizer_destroy(r->phonemizer);
    tp_tokenizer_destroy(r->tokenizer);
    tp_built_free(&r->built);
    tp_settings_free(&r->settings);
    tp_lexicon_free(&r->lexicon);
    tp_id_table_free(&r->symbols);
    tp_buf_free(&r->symbols_path);
    tp_buf_free(&r->line);
    tp_transcript_free(&r->transcript);
    tp_buf_free(&r->tokens);
    free(r->names);
    tp_ints_free(&r->ids);
}
