#include "pipeline/entry_text.h"

#include <string.h>

static tp_status encode(const tp_tokenizer *tokenizer, tp_entry_text *spoken, tp_error *err) {
    TP_TRY(tp_tokenizer_encode(tokenizer, tp_buf_text(&spoken->text), &spoken->encoded, err));
    bool is_mended = tp_text_mend_joins(tp_buf_text(&spoken->text), &spoken->encoded, &spoken->scratch);
    TP_TRY(tp_buf_status(&spoken->scratch, err));
    if (!is_mended) return TP_OK;
    TP_TRY(tp_text_compose(spoken->scratch.data, &spoken->text, err));
    return tp_tokenizer_encode(tokenizer, tp_buf_text(&spoken->text), &spoken->encoded, err);
}

tp_status tp_entry_text_try(const tp_build *build, const tp_tokenizer *tokenizer, const tp_entry *entry,
                            tp_entry_text *spoken, tp_error *err) {
    spoken->loss = TP_LOSS_NONE;
    spoken->encoded.ids.count = spoken->encoded.dropped.count = spoken->encoded.folded.count = 0;
    TP_TRY(tp_text_compose(entry->text ? entry->text : "", &spoken->text, err));
    if (!tokenizer || !entry->text) return TP_OK;
    TP_TRY(encode(tokenizer, spoken, err));
    bool may_fold = spoken->encoded.folded.count > 0 &&
                    tp_alphabet_may_fold(&build->alphabet, tp_buf_text(&spoken->text), tp_language_of(entry->language));
    spoken->loss = tp_loss_of(&spoken->encoded, may_fold);
    return TP_OK;
}

/* The output folder has a manifest of the same name, which the next build writes again. */
static void put_fix(const tp_build *build, const tp_entry *entry, tp_loss loss, tp_buf *fix) {
    tp_buf_printf(fix, "; write %s in the transcript, or as \"normalized_text\" in %s",
                  loss == TP_LOSS_LETTERS ? "those words in the corpus's usual letters"
                  : loss == TP_LOSS_ALL   ? "what is said"
                                          : "them out in words",
                  entry->manifest->path.data);
    if (loss != TP_LOSS_LETTERS || !build->better_tokenizer) return;
    tp_buf_printf(fix, ", or %s", build->better_tokenizer);
}

tp_status tp_entry_text_read(const tp_build *build, const tp_entry *entry, tp_entry_text *spoken, tp_error *err) {
    if (build->tokenizer && !entry->text)
        return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no text; put its transcript in \"text\"",
                       entry->audio_filepath);
    TP_TRY(tp_entry_text_try(build, build->trainer_tokenizer, entry, spoken, err));
    if (spoken->loss == TP_LOSS_NONE) return TP_OK;
    tp_buf_clear(&spoken->scratch);
    tp_loss_describe(spoken->loss, build->trainer_tokenizer, tp_buf_text(&spoken->text), &spoken->encoded,
                     &spoken->scratch);
    put_fix(build, entry, spoken->loss, &spoken->scratch);
    TP_TRY(tp_buf_status(&spoken->scratch, err));
    return tp_fail(err, TP_ERR_DATA, tp_loss_code(spoken->loss), "%s: %s", entry->audio_filepath, spoken->scratch.data);
}

tp_status tp_entry_text_write_out(const tp_build *build, const tp_entry *entry, tp_entry_text *spoken, tp_error *err) {
    bool may_join = entry->text && tp_text_may_join(entry->text);
    return tp_entry_text_try(build, may_join ? build->trainer_tokenizer : NULL, entry, spoken, err);
}

tp_status tp_entry_text_count(tp_build *build, const tp_entry_text *spoken, tp_error *err) {
    if (spoken->encoded.dropped.count + spoken->encoded.folded.count == 0) return TP_OK;
    pthread_mutex_lock(&build->lock);
    tp_status status = tp_dropped_add(&build->dropped, &spoken->encoded, TP_CHARACTER_SILENT, err);
    pthread_mutex_unlock(&build->lock);
    return status;
}

void tp_entry_text_free(tp_entry_text *spoken) {
    tp_buf_free(&spoken->text);
    tp_buf_free(&spoken->scratch);
    tp_encoded_free(&spoken->encoded);
}
