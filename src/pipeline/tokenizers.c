#include "pipeline/tokenizers.h"

#include "config/nemo_yaml.h"
#include "config/tokenizer_choice.h"
#include "config/tokenizer_setup.h"
#include "pipeline/entry_text.h"
#include "pipeline/records.h"

#include <string.h>

/* A YAML file's tokenizer that we cannot follow is no reason to withhold the features. */
static tp_status open_named(tp_build *build, tp_error *err) {
    tp_status status = tp_settings_tokenizer(&build->text_settings, &build->trainer_tokenizer, err);
    if (build->settings->tokenizer) build->tokenizer = build->trainer_tokenizer;
    if (status != TP_ERR_USAGE || !build->settings->command ||
        (build->settings->tokenizer && strcmp(err->code, "unknown_tokenizer") != 0))
        return status;
    tp_split_fix(err->message);
    return tp_findings_note(
        &build->findings, TP_WARNING, "text_unchecked", (tp_place){0}, err,
        "the texts were not checked: %s; see for yourself that none is empty or longer than its audio", err->message);
}

static tp_status find_if_training_file(const tp_hydra_command *command, bool *is_training_file, tp_error *err) {
    tp_yaml yaml;
    tp_yaml_open(&yaml, command);
    *is_training_file = tp_nemo_sections_of(&yaml).model != NULL;
    tp_status status = tp_yaml_status(&yaml, err);
    tp_yaml_close(&yaml);
    return status;
}

/* With tokenizer=null no tokens are stored, but NeMo still makes its own: by its YAML file's tokenizer, or by one that
 * nemo.args must choose for it. */
static tp_status stand_in_for_null(tp_build *build, tp_error *err) {
    const tp_hydra_command *command = build->settings->command;
    bool is_training_file = false;
    if (command) TP_TRY(find_if_training_file(command, &is_training_file, err));
    tp_settings_free(&build->text_settings);
    TP_TRY(tp_settings_init(&build->text_settings, err));
    if (!is_training_file) return TP_OK;
    tp_hydra_command copy = *command;
    tp_status status = tp_nemo_read_settings(&copy, &build->text_settings, err);
    build->text_settings.command = command;
    return status;
}

tp_status tp_tokenizers_open(tp_build *build, tp_error *err) {
    const tp_settings *settings = build->settings;
    build->alphabet.language = tp_language_of(settings->language);
    TP_TRY(tp_settings_copy(&build->text_settings, settings, err));
    if (!settings->tokenizer && !build->request->aligns_only && tp_layout_is_nemo(settings->layout))
        TP_TRY(stand_in_for_null(build, err));
    if (!tp_settings_choose_tokenizer(&build->text_settings)) return open_named(build, err);
    return tp_settings_check_tokenizer(&build->text_settings, err);
}

/* A new `language` asks for that language's tokenizer. Otherwise the record holds, and an alphabet only grows. */
static tp_status choose(tp_build *build, bool *is_recorded, tp_error *err) {
    tp_tokenizer_choice *choice = &build->tokenizer_choice, fresh = {0};
    tp_language language = build->alphabet.language;
    if (build->settings->tokenizer) TP_TRY(tp_records_read_tokenizer(build, choice, &build->choice_language, err));
    tp_status status = tp_tokenizer_choose(&build->alphabet, &fresh, err);
    bool is_asked_anew = language.code[0] && !tp_language_is(build->choice_language, language.code);
    *is_recorded = choice->class_name && (!is_asked_anew || strcmp(choice->class_name, fresh.class_name) == 0);
    if (language.code[0]) build->choice_language = language;
    tp_tokenizer_choice_free(*is_recorded ? &fresh : choice);
    if (!*is_recorded) *choice = fresh;
    return status == TP_OK && *is_recorded ? tp_tokenizer_choice_extend(&build->alphabet, choice, err) : status;
}

typedef struct {
    size_t n_entries;
    tp_dropped_counts characters; /* of those entries */
} damage;

/* Counts the entries that would be rejected for lost letters. */
static tp_status try_on_corpus(const tp_build *build, const tp_tokenizer *tokenizer, damage *lost, tp_error *err) {
    bool is_kept;
    TP_TRY(tp_alphabet_is_kept(&build->alphabet, tokenizer, &is_kept, err));
    tp_entry entry = {0};
    tp_entry_text spoken = {0};
    tp_status status = TP_OK;
    for (const tp_item *item = build->items; item < build->items + build->n_items && !is_kept && status == TP_OK;
         item++) {
        if (item->outcome != TP_PENDING) continue;
        status = tp_item_parse(build, item, &entry, err);
        if (status == TP_OK) status = tp_entry_text_try(build, tokenizer, &entry, &spoken, err);
        if (status != TP_OK || spoken.loss != TP_LOSS_LETTERS) continue;
        lost->n_entries++;
        status = tp_dropped_add(&lost->characters, &spoken.encoded, TP_CHARACTER_LETTER, err);
    }
    tp_entry_free(&entry);
    tp_entry_text_free(&spoken);
    return status;
}

/* What tokenizer=auto would take in a new folder. */
typedef struct {
    tp_tokenizer_choice choice;
    tp_settings settings;
    tp_tokenizer *tokenizer;
    damage lost;
} alternative;

static tp_status try_alternative(const tp_build *build, alternative *other, tp_error *err) {
    TP_TRY(tp_settings_init(&other->settings, err));
    TP_TRY(tp_tokenizer_choose(&build->alphabet, &other->choice, err));
    TP_TRY(tp_settings_take_choice(&other->settings, &other->choice, err));
    TP_TRY(tp_settings_tokenizer(&other->settings, &other->tokenizer, err));
    return try_on_corpus(build, other->tokenizer, &other->lost, err);
}

static const char *way_to_choose(const tp_build *build, bool is_recorded) {
    const tp_settings *settings = build->settings;
    if (is_recorded)
        return "add --refit, which gives new ids that a checkpoint will not know, to choose the tokenizer afresh";
    if (settings->lexicon && settings->durations != TP_DURATIONS_ALIGN)
        return "leave out lexicon and tokenizer_options, and use tokenizer=auto";
    if (settings->tokenizer_options && !settings->has_yaml_options)
        return "leave out tokenizer_options, and use tokenizer=auto";
    return settings->command ? "use --set tokenizer=auto" : "use tokenizer=auto";
}

static tp_status judge_damage(tp_build *build, bool is_recorded, damage *lost, alternative *other, tp_buf *list,
                              tp_error *err) {
    TP_TRY(try_on_corpus(build, build->trainer_tokenizer, lost, err));
    if (lost->n_entries == 0) return TP_OK;
    TP_TRY(try_alternative(build, other, err));
    if (other->lost.n_entries < lost->n_entries) build->better_tokenizer = way_to_choose(build, is_recorded);
    double n_allowed = build->settings->max_rejected * (double)build->n_items;
    if ((double)lost->n_entries <= n_allowed || (double)other->lost.n_entries > n_allowed) return TP_OK;
    TP_TRY(tp_dropped_list(&lost->characters, list, err));
    return tp_fail(err, TP_ERR_USAGE, "text_lost",
                   "%s: %s%s misspells %zu of the %zu texts, as these are dropped or lose their accents: %s; %s, which "
                   "takes %s%s and keeps them",
                   build->manifests[0].path.data, tp_tokenizer_class(build->trainer_tokenizer),
                   is_recorded ? ", which an earlier build into this folder used," : "", lost->n_entries,
                   build->alphabet.n_texts, tp_buf_text(list), build->better_tokenizer, other->choice.class_name,
                   other->choice.chars.size > 0 ? " with the corpus's own alphabet" : "");
}

static tp_status check_damage(tp_build *build, bool is_recorded, tp_error *err) {
    damage lost = {0};
    alternative other = {0};
    tp_buf list = {0};
    tp_status status = judge_damage(build, is_recorded, &lost, &other, &list, err);
    tp_dropped_free(&lost.characters);
    tp_dropped_free(&other.lost.characters);
    tp_tokenizer_destroy(other.tokenizer);
    tp_settings_free(&other.settings);
    tp_tokenizer_choice_free(&other.choice);
    tp_buf_free(&list);
    return status;
}

tp_status tp_tokenizers_settle(tp_build *build, tp_error *err) {
    if (!tp_settings_choose_tokenizer(&build->text_settings))
        return build->trainer_tokenizer ? check_damage(build, false, err) : TP_OK;
    bool is_recorded;
    TP_TRY(choose(build, &is_recorded, err));
    TP_TRY(tp_settings_take_choice(&build->text_settings, &build->tokenizer_choice, err));
    TP_TRY(tp_settings_tokenizer(&build->text_settings, &build->trainer_tokenizer, err));
    if (!build->settings->tokenizer) return TP_OK;
    build->settings = &build->text_settings;
    build->tokenizer = build->trainer_tokenizer;
    return is_recorded ? check_damage(build, true, err) : TP_OK;
}

void tp_tokenizers_write(const tp_build *build, tp_json *json, const char *key) {
    tp_tokenizer_choice_write(tp_build_chose_tokenizer(build) ? &build->tokenizer_choice : NULL, build->choice_language,
                              json, key);
}

tp_status tp_tokenizers_save(const tp_build *build, tp_error *err) {
    tp_buf record = {0};
    if (tp_build_chose_tokenizer(build)) tp_tokenizers_write(build, &(tp_json){.out = &record, .indent = 2}, NULL);
    tp_status status = tp_records_save(build, TP_STATE_TOKENIZER, &record, err);
    tp_buf_free(&record);
    return status;
}

/* The usual YAML files have English tokenizers, which lose no more than ours. */
const tp_tokenizer *tp_tokenizer_for_nemo(const tp_build *build) {
    const char *chosen = build->tokenizer_choice.class_name;
    return chosen && strcmp(chosen, TP_ENGLISH_TOKENIZER) != 0 ? build->trainer_tokenizer : build->tokenizer;
}
