#include "corpus/entry_text.h"

const char *tp_entry_language(const tp_corpus *corpus, const tp_entry *entry) {
    const char *named = corpus->settings->language;
    tp_language own = tp_language_of(entry->language);
    if (own.code[0] && !tp_language_is(tp_language_of(named), own.code)) return entry->language;
    return named;
}

static tp_status make(const tp_corpus *corpus, const tp_tokenizer *tokenizer, const tp_entry *entry, unsigned parts,
                      tp_transcript *transcript, tp_error *err) {
    tp_front_end front_end = {tokenizer, &corpus->text.alphabet, &corpus->text.lexicon, corpus->text.units,
                              corpus->text.phonemizer};
    /* Durations without tokens were counted for the text as it stands. */
    tp_written written = {entry->text, tp_entry_language(corpus, entry), entry->tokens,
                          entry->is_normalized || (entry->durations && !entry->tokens), entry->choices};
    return tp_transcript_make(&front_end, written, parts, transcript, err);
}

tp_status tp_entry_try_tokenizer(const tp_corpus *corpus, const tp_tokenizer *tokenizer, const tp_entry *entry,
                                 tp_transcript *transcript, tp_error *err) {
    return make(corpus, tokenizer, entry, TP_WITH_IDS, transcript, err);
}

/* The output folder has a manifest of the same name, which the next build writes again. */
static void put_fix(const tp_corpus *corpus, const tp_entry *entry, tp_loss loss, tp_buf *fix) {
    tp_buf_printf(fix, "; write %s in the transcript, or as \"normalized_text\" in %s",
                  loss == TP_LOSS_LETTERS ? "those words in the corpus's usual letters"
                  : loss == TP_LOSS_ALL   ? "what is said"
                                          : "them out in words",
                  entry->manifest->path.data);
    bool is_unread = loss != TP_LOSS_LETTERS && loss != TP_LOSS_ALL;
    if (is_unread && !entry->is_normalized && !tp_entry_language(corpus, entry))
        tp_buf_printf(fix, ", or have them spelled out by naming the language, as in %slanguage=en",
                      tp_setting_prefix(corpus->settings));
    if (loss != TP_LOSS_LETTERS || !corpus->text.better_tokenizer) return;
    tp_buf_printf(fix, ", or %s", corpus->text.better_tokenizer);
}

static tp_status fail_loss(const tp_corpus *corpus, const tp_entry *entry, tp_transcript *t, tp_error *err) {
    tp_buf_clear(&t->scratch);
    tp_loss_describe(t->loss, corpus->text.tokenizer, tp_buf_text(&t->spoken), &t->encoded, &t->scratch);
    put_fix(corpus, entry, t->loss, &t->scratch);
    TP_TRY(tp_buf_status(&t->scratch, err));
    return tp_fail(err, TP_ERR_DATA, tp_loss_code(t->loss), "%s: %s", entry->audio_filepath, t->scratch.data);
}

tp_status tp_entry_transcribe(const tp_corpus *corpus, const tp_entry *entry, unsigned parts, tp_transcript *transcript,
                              tp_error *err) {
    const char *audio = entry->audio_filepath;
    tp_units units = parts & TP_WITH_PHONES ? corpus->text.units : TP_UNITS_NONE;
    bool needs_ids = (parts & TP_WITH_IDS) || units == TP_UNITS_TOKENIZER;
    bool needs_text =
        (needs_ids && corpus->text.stored_tokenizer) || (units != TP_UNITS_NONE && units != TP_UNITS_LISTED);
    if (needs_text && !entry->text)
        return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no text; put its transcript in \"text\"",
                       audio);
    tp_status status = make(corpus, corpus->text.tokenizer, entry, parts, transcript, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", audio);
    TP_TRY(status);
    if (needs_ids && transcript->loss != TP_LOSS_NONE) return fail_loss(corpus, entry, transcript, err);
    if (units == TP_UNITS_LISTED && !entry->tokens)
        return tp_fail(err, TP_ERR_DATA, "no_tokens",
                       "%s: other entries list their tokens, and this one does not; give it \"tokens\" like them",
                       audio);
    if (units == TP_UNITS_NONE || transcript->pronunciation.n_words > 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no word to align; write out what is said", audio);
}
