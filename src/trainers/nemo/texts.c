#include "trainers/nemo/texts.h"

#include "config/tokenizer_choice.h"
#include "config/tokenizer_setup.h"
#include "trainers/nemo/entries.h"
#include "trainers/nemo/finetuning.h"
#include "trainers/nemo/recipes.h"
#include "trainers/nemo/remedy.h"

#include <string.h>

typedef struct {
    tp_verify *verify;
    tp_entry entry;
    tp_place place;
    const char *text; /* that NeMo takes from the entry */
    bool is_raw;
    tp_language language;
    tp_alphabet alphabet;
    tp_tokenizer_choice choice;
    tp_settings settings; /* with that choice */
    tp_tokenizer *tokenizer, *checkpoints_tokenizer;
    tp_encoded encoded;
    tp_buf composed, cause;
} reader;

static tp_status read_sample(reader *r, const tp_sample *sample, tp_error *err) {
    TP_TRY(tp_sample_parse(r->verify, sample, &r->entry, &r->place, err));
    const cJSON *text = tp_entry_nemo_text(&r->entry, tp_sample_dataset(r->verify, sample)->dataset_class, &r->is_raw);
    r->text = cJSON_IsString(text) ? text->valuestring : "";
    r->language = tp_language_of(cJSON_GetStringValue(tp_entry_field(&r->entry, "language")));
    return tp_text_compose(r->text, &r->composed, err);
}

static tp_status choose(reader *r, const tp_settings *settings, tp_error *err) {
    const tp_verify *verify = r->verify;
    r->alphabet.language = tp_reading_of(verify)->language;
    for (const tp_sample *sample = verify->samples; sample < verify->samples + verify->n_samples; sample++) {
        if (sample->is_outside_splits) continue;
        TP_TRY(read_sample(r, sample, err));
        TP_TRY(tp_alphabet_add(&r->alphabet, r->text, r->language, err));
    }
    TP_TRY(tp_tokenizer_choose(&r->alphabet, &r->choice, err));
    TP_TRY(settings ? tp_settings_copy(&r->settings, settings, err) : tp_nemo_signal_init(&r->settings, err));
    TP_TRY(tp_settings_take_choice(&r->settings, &r->choice, err));
    return tp_settings_tokenizer(&r->settings, &r->tokenizer, err);
}

static void release(reader *r) {
    tp_entry_free(&r->entry);
    tp_alphabet_free(&r->alphabet);
    tp_tokenizer_choice_free(&r->choice);
    tp_settings_free(&r->settings);
    tp_tokenizer_destroy(r->tokenizer);
    tp_encoded_free(&r->encoded);
    tp_tokenizer_destroy(r->checkpoints_tokenizer);
    tp_buf_free(&r->composed);
    tp_buf_free(&r->cause);
}

tp_status tp_texts_choose_tokenizer(tp_verify *verify, tp_error *err) {
    if (!tp_reading_of(verify)->lacks_tokenizer) return TP_OK;
    reader r = {verify};
    tp_status status = choose(&r, verify->request->settings, err);
    tp_reading_of(verify)->tokenizer = r.tokenizer;
    r.tokenizer = NULL;
    if (status == TP_OK)
        status = tp_verify_unchecked(verify, err, "your trainer's tokenizer: none is named, so %s stood in for it",
                                     r.choice.class_name);
    release(&r);
    return status;
}

static tp_status find_loss(reader *r, const tp_tokenizer *tokenizer, const char *text, tp_loss *loss, tp_error *err) {
    TP_TRY(tp_tokenizer_encode(tokenizer, text, &r->encoded, err));
    *loss = tp_loss_of(&r->encoded, tp_alphabet_may_fold(&r->alphabet, tp_buf_text(&r->composed), r->language));
    return TP_OK;
}

/* In a build's folder the manifests are outputs, and an edit there would be set aside by the next build. */
static const char *fix_for(tp_verify *verify, bool is_tokenizers_fault) {
    if (is_tokenizers_fault && tp_reading_of(verify)->checkpoint)
        return "fine-tune a checkpoint of the text's language, as this one has no tokens for these letters";
    if (is_tokenizers_fault && verify->is_own) return "run the build again, with tokenizer=auto --refit";
    const char *command = is_tokenizers_fault ? tp_remedy_with(verify, "--set tokenizer=auto") : NULL;
    if (command) return command;
    if (is_tokenizers_fault)
        return "name a tokenizer for this alphabet, or prepare the manifests with `ttsprep build` and tokenizer=auto";
    return "write what is said, in the corpus's own letters, in the transcript or as \"normalized_text\" in the "
           "manifest that you prepare from; then prepare it again";
}

/* The checkpoint has the letters, and only the command's tokenizer lacks them. */
static const char *fix_by_checkpoint(tp_verify *verify) {
    return tp_training_of(verify)->sections.dataset_class == TP_DATASET_CACHED && verify->rebuild
               ? verify->rebuild
               : "use the checkpoint's own tokenizer, as `ttsprep build -c` on the checkpoint does";
}

static tp_status open_tokenizers(reader *r, tp_error *err) {
    const char *checkpoint = tp_reading_of(r->verify)->checkpoint;
    if (checkpoint)
        TP_TRY(
            tp_finetuning_tokenizer(checkpoint, r->verify->request->settings->layouts, &r->checkpoints_tokenizer, err));
    return choose(r, NULL, err);
}

static tp_status judge(reader *r, const tp_sample *sample, tp_error *err) {
    tp_verify *verify = r->verify;
    tp_loss loss, loss_of_choice, loss_of_checkpoint = TP_LOSS_LETTERS;
    TP_TRY(read_sample(r, sample, err));
    if (r->checkpoints_tokenizer) TP_TRY(find_loss(r, r->checkpoints_tokenizer, r->text, &loss_of_checkpoint, err));
    TP_TRY(find_loss(r, r->tokenizer, tp_buf_text(&r->composed), &loss_of_choice, err));
    TP_TRY(find_loss(r, tp_reading_of(verify)->tokenizer, r->text, &loss, err));
    /* A normalizer spells out numbers and symbols, but leaves letters as they are. */
    if (loss == TP_LOSS_NONE || (loss != TP_LOSS_LETTERS && r->is_raw && tp_training_of(verify)->has_normalizer))
        return TP_OK;
    tp_buf_clear(&r->cause);
    tp_loss_describe(loss, tp_reading_of(verify)->tokenizer, r->text, &r->encoded, &r->cause);
    TP_TRY(tp_buf_status(&r->cause, err));
    const char *fix = fix_for(verify, loss == TP_LOSS_LETTERS && loss_of_choice != TP_LOSS_LETTERS);
    if (loss == TP_LOSS_LETTERS && loss_of_checkpoint != TP_LOSS_LETTERS) fix = fix_by_checkpoint(verify);
    return tp_verify_find(verify, TP_ERROR, tp_loss_code(loss), r->place, NULL, fix, err, "%s", r->cause.data);
}

tp_status tp_texts_check(tp_verify *verify, tp_error *err) {
    reader r = {verify};
    tp_status status = TP_OK;
    for (size_t i = 0; i < verify->n_samples && status == TP_OK; i++) {
        if (!verify->samples[i].may_lose_text) continue;
        if (!r.tokenizer) status = open_tokenizers(&r, err);
        if (status == TP_OK) status = judge(&r, &verify->samples[i], err);
    }
    release(&r);
    return status;
}
