#include "corpus/tokenizers.h"

#include "config/tokenizer_choice.h"
#include "config/tokenizer_setup.h"
#include "corpus/entry_text.h"
#include "corpus/records.h"

#include <string.h>

/* A YAML file's tokenizer that we cannot follow is no reason to withhold the features. */
static tp_status open_named(tp_corpus *corpus, tp_error *err) {
    bool is_unfollowed;
    tp_status status = tp_settings_try_tokenizer(&corpus->text.settings, &corpus->text.tokenizer, &is_unfollowed, err);
    if (corpus->settings->tokenizer) corpus->text.stored_tokenizer = corpus->text.tokenizer;
    if (status != TP_ERR_USAGE || !corpus->settings->command || (corpus->settings->tokenizer && !is_unfollowed))
        return status;
    tp_split_fix(err->message);
    return tp_findings_note(
        corpus->findings, TP_WARNING, "text_unchecked", (tp_place){0}, err,
        "the texts were not checked: %s; see for yourself that none is empty or longer than its audio", err->message);
}

/* With tokenizer=null no tokens are stored, but a trainer may still make its own. */
static tp_status stand_in_for_null(tp_corpus *corpus, tp_error *err) {
    tp_settings_free(&corpus->text.settings);
    TP_TRY(tp_settings_init(&corpus->text.settings, corpus->settings->layouts, err));
    return corpus->rules->find_tokenizer(corpus->settings, &corpus->text.settings, err);
}

tp_status tp_tokenizers_open(tp_corpus *corpus, tp_error *err) {
    const tp_settings *settings = corpus->settings;
    corpus->text.alphabet.language = tp_language_of(settings->language);
    TP_TRY(tp_settings_copy(&corpus->text.settings, settings, err));
    if (!settings->tokenizer && corpus->rules->find_tokenizer) TP_TRY(stand_in_for_null(corpus, err));
    if (!tp_settings_choose_tokenizer(&corpus->text.settings)) return open_named(corpus, err);
    return tp_settings_check_tokenizer(&corpus->text.settings, err);
}

/* A new `language` asks for that language's tokenizer. Otherwise the record holds, and an alphabet only grows. */
static tp_status choose(tp_corpus *corpus, bool *is_recorded, tp_error *err) {
    tp_tokenizer_choice *choice = &corpus->text.choice, fresh = {0};
    tp_language language = corpus->text.alphabet.language;
    if (corpus->settings->tokenizer)
        TP_TRY(tp_records_read_tokenizer(corpus, choice, &corpus->text.choice_language, err));
    tp_status status = tp_tokenizer_choose(&corpus->text.alphabet, &fresh, err);
    bool is_asked_anew = language.code[0] && !tp_language_is(corpus->text.choice_language, language.code);
    *is_recorded = choice->class_name && (!is_asked_anew || strcmp(choice->class_name, fresh.class_name) == 0);
    if (language.code[0]) corpus->text.choice_language = language;
    tp_tokenizer_choice_free(*is_recorded ? &fresh : choice);
    if (!*is_recorded) *choice = fresh;
    return status == TP_OK && *is_recorded ? tp_tokenizer_choice_extend(&corpus->text.alphabet, choice, err) : status;
}

typedef struct {
    size_t n_entries;
    tp_dropped_counts characters; /* of those entries */
} damage;

/* Counts the entries that would be rejected for lost letters. */
static tp_status try_on_corpus(const tp_corpus *corpus, const tp_tokenizer *tokenizer, damage *lost, tp_error *err) {
    bool is_kept;
    TP_TRY(tp_alphabet_is_kept(&corpus->text.alphabet, tokenizer, &is_kept, err));
    tp_entry entry = {0};
    tp_transcript transcript = {0};
    tp_status status = TP_OK;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items && !is_kept && status == TP_OK;
         item++) {
        if (item->outcome != TP_PENDING) continue;
        status = tp_item_parse(corpus, item, &entry, err);
        if (status == TP_OK) status = tp_entry_try_tokenizer(corpus, tokenizer, &entry, &transcript, err);
        if (status != TP_OK || transcript.loss != TP_LOSS_LETTERS) continue;
        lost->n_entries++;
        status = tp_dropped_add(&lost->characters, &transcript.encoded, TP_CHARACTER_LETTER, err);
    }
    tp_entry_free(&entry);
    tp_transcript_free(&transcript);
    return status;
}

/* What tokenizer=auto would take in a new folder. */
typedef struct {
    tp_tokenizer_choice choice;
    tp_settings settings;
    tp_tokenizer *tokenizer;
    damage lost;
} alternative;

static tp_status try_alternative(const tp_corpus *corpus, alternative *other, tp_error *err) {
    TP_TRY(tp_settings_init(&other->settings, corpus->settings->layouts, err));
    TP_TRY(tp_tokenizer_choose(&corpus->text.alphabet, &other->choice, err));
    TP_TRY(tp_settings_take_choice(&other->settings, &other->choice, err));
    TP_TRY(tp_settings_tokenizer(&other->settings, &other->tokenizer, err));
    return try_on_corpus(corpus, other->tokenizer, &other->lost, err);
}

static const char *way_to_choose(const tp_corpus *corpus, bool is_recorded) {
    const tp_settings *settings = corpus->settings;
    if (is_recorded)
        return "add --refit, which gives new ids that a checkpoint will not know, to choose the tokenizer afresh";
    if (corpus->rules->starts_from_checkpoint && corpus->rules->starts_from_checkpoint(settings))
        return "fine-tune a checkpoint of the text's language, or else train without one and with tokenizer=auto";
    if (settings->lexicon && settings->durations != TP_DURATIONS_ALIGN && settings->g2p == TP_G2P_NONE)
        return "leave out lexicon and tokenizer_options, and use tokenizer=auto";
    if (settings->tokenizer_options && !settings->has_yaml_options)
        return "leave out tokenizer_options, and use tokenizer=auto";
    return settings->command ? "use --set tokenizer=auto" : "use tokenizer=auto";
}

static tp_status judge_damage(tp_corpus *corpus, bool is_recorded, damage *lost, alternative *other, tp_buf *list,
                              tp_error *err) {
    TP_TRY(try_on_corpus(corpus, corpus->text.tokenizer, lost, err));
    if (lost->n_entries == 0) return TP_OK;
    TP_TRY(try_alternative(corpus, other, err));
    if (other->lost.n_entries < lost->n_entries) corpus->text.better_tokenizer = way_to_choose(corpus, is_recorded);
    double n_allowed = corpus->settings->max_rejected * (double)corpus->n_items;
    if ((double)lost->n_entries <= n_allowed || (double)other->lost.n_entries > n_allowed) return TP_OK;
    TP_TRY(tp_dropped_list(&lost->characters, list, err));
    return tp_fail(err, TP_ERR_USAGE, "text_lost",
                   "%s: %s%s misspells %zu of the %zu texts, as these are dropped or lose their accents: %s; %s, which "
                   "takes %s%s and keeps them",
                   corpus->manifests[0].path.data, tp_tokenizer_class(corpus->text.tokenizer),
                   is_recorded ? ", which an earlier build into this folder used," : "", lost->n_entries,
                   corpus->text.alphabet.n_texts, tp_buf_text(list), corpus->text.better_tokenizer,
                   other->choice.class_name, other->choice.chars.size > 0 ? " with the corpus's own alphabet" : "");
}

static tp_status check_damage(tp_corpus *corpus, bool is_recorded, tp_error *err) {
    damage lost = {0};
    alternative other = {0};
    tp_buf list = {0};
    tp_status status = judge_damage(corpus, is_recorded, &lost, &other, &list, err);
    tp_dropped_free(&lost.characters);
    tp_dropped_free(&other.lost.characters);
    tp_tokenizer_destroy(other.tokenizer);
    tp_settings_free(&other.settings);
    tp_tokenizer_choice_free(&other.choice);
    tp_buf_free(&list);
    return status;
}

/* The trainer, and whatever reads build.json, will find the dictionaries of an archive in the folder. */
static tp_status name_unpacked_files(tp_corpus *corpus, tp_error *err) {
    const tp_hydra_command *command = corpus->settings->command;
    if (!command || !command->archive || !corpus->text.settings.tokenizer_options) return TP_OK;
    if (corpus->settings->tokenizer) corpus->settings = &corpus->text.settings;
    tp_buf folder = {0};
    tp_status status = tp_path_join(corpus->store->dir.data, TP_UNPACKED_FOLDER, &folder, err);
    if (status == TP_OK)
        status = tp_settings_move_dictionaries(&corpus->text.settings, command->archive, folder.data, err);
    tp_buf_free(&folder);
    return status;
}

tp_status tp_tokenizers_settle(tp_corpus *corpus, tp_error *err) {
    TP_TRY(name_unpacked_files(corpus, err));
    if (!tp_settings_choose_tokenizer(&corpus->text.settings))
        return corpus->text.tokenizer ? check_damage(corpus, false, err) : TP_OK;
    bool is_recorded;
    TP_TRY(choose(corpus, &is_recorded, err));
    TP_TRY(tp_settings_take_choice(&corpus->text.settings, &corpus->text.choice, err));
    TP_TRY(tp_settings_tokenizer(&corpus->text.settings, &corpus->text.tokenizer, err));
    if (!corpus->settings->tokenizer) return TP_OK;
    corpus->settings = &corpus->text.settings;
    corpus->text.stored_tokenizer = corpus->text.tokenizer;
    return is_recorded ? check_damage(corpus, true, err) : TP_OK;
}

void tp_tokenizers_write(const tp_corpus *corpus, tp_json *json, const char *key) {
    tp_tokenizer_choice_write(tp_corpus_chose_tokenizer(corpus) ? &corpus->text.choice : NULL,
                              corpus->text.choice_language, json, key);
}

tp_status tp_tokenizers_record(const tp_corpus *corpus, tp_error *err) {
    tp_buf record = {0};
    if (tp_corpus_chose_tokenizer(corpus)) tp_tokenizers_write(corpus, &(tp_json){.out = &record, .indent = 2}, NULL);
    tp_status status = tp_store_defer_state(corpus->store, TP_STATE_TOKENIZER, &record, err);
    tp_buf_free(&record);
    return status;
}

/* The usual YAML files have English tokenizers, which lose no more than ours. */
const tp_tokenizer *tp_tokenizer_to_name(const tp_corpus *corpus) {
    const char *chosen = corpus->text.choice.class_name;
    return chosen && strcmp(chosen, TP_ENGLISH_TOKENIZER) != 0 ? corpus->text.tokenizer : corpus->text.stored_tokenizer;
}
