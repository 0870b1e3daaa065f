#include "config/tokenizer_setup.h"

#include "base/words.h"
#include "config/tokenizer_choice.h"
#include "text/class_paths.h"

#include <string.h>

enum { MAX_ARGUMENTS = 32 };

/* Whether the aligner or the G2P reads the lexicon. */
static bool makes_phones(const tp_settings *settings) {
    return settings->durations == TP_DURATIONS_ALIGN || settings->g2p != TP_G2P_NONE;
}

static bool add_lexicon(const char *lexicon, cJSON *options) {
    cJSON *g2p = cJSON_GetObjectItemCaseSensitive(options, "g2p");
    if (!cJSON_IsObject(g2p)) {
        cJSON_DeleteItemFromObjectCaseSensitive(options, "g2p");
        g2p = cJSON_AddObjectToObject(options, "g2p");
    }
    cJSON_DeleteItemFromObjectCaseSensitive(g2p, "phoneme_dict");
    return cJSON_AddStringToObject(g2p, "phoneme_dict", lexicon) != NULL;
}

static bool default_to_true(cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name) || cJSON_AddTrueToObject(object, name);
}

/* A G2P that no YAML file described is set up as NeMo's own files do it. With the classes' defaults, every word that
 * is unknown or has two pronunciations ("the") would be dropped instead of spelled out. */
static bool complete_g2p(const char *tokenizer, cJSON *options) {
    cJSON *g2p = cJSON_GetObjectItemCaseSensitive(options, "g2p");
    if (!cJSON_IsObject(g2p) || cJSON_GetObjectItemCaseSensitive(g2p, "_target_")) return true;
    if (tokenizer && strstr(tokenizer, "IPATokenizer"))
        return cJSON_AddStringToObject(g2p, "_target_", TP_IPA_G2P_PATH) && default_to_true(g2p, "use_chars");
    if (!cJSON_AddStringToObject(g2p, "_target_", TP_ENGLISH_G2P_PATH)) return false;
    bool is_arpabet = tokenizer && strstr(tokenizer, "EnglishPhonemesTokenizer");
    return !is_arpabet || (default_to_true(options, "stresses") && default_to_true(options, "chars"));
}

tp_status tp_settings_tokenizer_options(const tp_settings *settings, cJSON **options, tp_error *err) {
    *options = cJSON_Parse(settings->tokenizer_options ? settings->tokenizer_options : "{}");
    /* One that the tokenizer cannot take is the aligner's. */
    bool has_lexicon =
        settings->lexicon && (!makes_phones(settings) || tp_tokenizer_takes_lexicon(settings->tokenizer));
    if (*options && (!has_lexicon || add_lexicon(settings->lexicon, *options)) &&
        complete_g2p(settings->tokenizer, *options))
        return TP_OK;
    cJSON_Delete(*options);
    *options = NULL;
    return tp_fail_memory(err);
}

tp_status tp_settings_move_dictionaries(tp_settings *settings, const char *from, const char *to, tp_error *err) {
    cJSON *options = cJSON_Parse(settings->tokenizer_options), *g2p = cJSON_GetObjectItemCaseSensitive(options, "g2p");
    tp_strings paths = {0};
    for (cJSON *file = g2p ? g2p->child : NULL; file; file = file->next)
        if (cJSON_IsString(file) && tp_starts_with(file->valuestring, from) && file->valuestring[strlen(from)] == '/')
            paths.failed |=
                !cJSON_SetValuestring(file, tp_strings_add(&paths, "%s%s", to, file->valuestring + strlen(from)));
    char *text = paths.failed ? NULL : cJSON_PrintUnformatted(options);
    tp_status status = text ? tp_settings_set(settings, "tokenizer_options", text, err) : tp_fail_memory(err);
    cJSON_free(text);
    cJSON_Delete(options);
    tp_strings_free(&paths);
    return status;
}

static void put_scalar(tp_buf *text, const cJSON *value) {
    if (cJSON_IsString(value)) tp_buf_puts(text, value->valuestring);
    if (cJSON_IsNumber(value)) tp_put_double(text, value->valuedouble);
    if (cJSON_IsBool(value)) tp_buf_puts(text, cJSON_IsTrue(value) ? "true" : "false");
    if (cJSON_IsObject(value)) tp_buf_puts(text, "{...}"); /* no argument takes one, so the tokenizer refuses it */
}

static const char *argument_text(const cJSON *value, tp_strings *strings) {
    if (cJSON_IsNull(value)) return NULL;
    tp_buf text = {0};
    put_scalar(&text, value);
    for (const cJSON *item = cJSON_IsArray(value) ? value->child : NULL; item; item = item->next) {
        put_scalar(&text, item);
        if (item->next || item == value->child) tp_buf_putc(&text, '\n');
    }
    strings->failed |= text.failed;
    const char *kept = tp_strings_add(strings, "%s", tp_buf_text(&text));
    tp_buf_free(&text);
    return kept;
}

static tp_status list_arguments(const cJSON *object, tp_strings *strings, tp_argument *arguments, size_t *count,
                                tp_error *err) {
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next) {
        const char *value = argument_text(member, strings);
        if (*count == MAX_ARGUMENTS)
            return tp_fail(err, TP_ERR_USAGE, "bad_tokenizer",
                           "the tokenizer has over %d options; remove those it does not take", MAX_ARGUMENTS);
        if (value && strcmp(value, TP_UNSET_OPTION) == 0)
            return tp_fail(err, TP_ERR_USAGE, "unset_tokenizer", "the tokenizer's %s is ???; give it in the overrides",
                           member->string);
        arguments[(*count)++] = (tp_argument){member->string, value};
    }
    return tp_strings_status(strings, err);
}

/* What NeMo takes, but tp_tokenizer_spec cannot express. */
static tp_status check_expressible(const tp_tokenizer_spec *spec, const cJSON *options, const cJSON *g2p,
                                   tp_error *err) {
    if (cJSON_IsObject(cJSON_GetObjectItemCaseSensitive(g2p, "phoneme_dict")))
        return tp_fail_unfollowed(spec, err,
                                  "the tokenizer's phoneme_dict is a mapping, and only files are read here; "
                                  "give a file to have the tokens checked");
    if (cJSON_GetObjectItemCaseSensitive(options, TP_PUNCT_LIST))
        return tp_fail_unfollowed(spec, err,
                                  "the tokenizer's " TP_PUNCT_LIST " is not one or more single characters; "
                                  "list only such to have the tokens checked");
    return TP_OK;
}

tp_status tp_settings_try_tokenizer(const tp_settings *settings, tp_tokenizer **tokenizer, bool *is_unfollowed,
                                    tp_error *err) {
    *tokenizer = NULL;
    *is_unfollowed = false;
    if (!settings->tokenizer) return TP_OK;
    cJSON *options;
    TP_TRY(tp_settings_tokenizer_options(settings, &options, err));
    const cJSON *g2p = cJSON_GetObjectItemCaseSensitive(options, "g2p");
    const char *blank = settings->add_blank_at;
    tp_strings strings = {0};
    tp_argument arguments[MAX_ARGUMENTS], g2p_arguments[MAX_ARGUMENTS];
    tp_tokenizer_spec spec = {.class_name = settings->tokenizer,
                              .punct = settings->punct,
                              .apostrophe = settings->apostrophe,
                              .pad_with_space = settings->pad_with_space,
                              .add_blank_at = !blank                       ? TP_BLANK_NONE
                                              : strcmp(blank, "last") == 0 ? TP_BLANK_LAST
                                                                           : TP_BLANK_BEFORE_OOV,
                              .punct_list = settings->punct_list,
                              .arguments = arguments,
                              .g2p_class = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(g2p, "_target_")),
                              .g2p_arguments = g2p_arguments,
                              .is_unfollowed = is_unfollowed};
    tp_status status = list_arguments(options, &strings, arguments, &spec.n_arguments, err);
    if (status == TP_OK) status = list_arguments(g2p, &strings, g2p_arguments, &spec.n_g2p_arguments, err);
    if (status == TP_OK) status = check_expressible(&spec, options, g2p, err);
    if (status == TP_OK) status = tp_tokenizer_create(&spec, tokenizer, err);
    tp_strings_free(&strings);
    cJSON_Delete(options);
    return status;
}

tp_status tp_settings_tokenizer(const tp_settings *settings, tp_tokenizer **tokenizer, tp_error *err) {
    return tp_settings_try_tokenizer(settings, tokenizer, &(bool){false}, err);
}

tp_status tp_settings_check_tokenizer(const tp_settings *settings, tp_error *err) {
    if (!tp_settings_choose_tokenizer(settings)) {
        tp_tokenizer *tokenizer;
        TP_TRY(tp_settings_tokenizer(settings, &tokenizer, err));
        tp_tokenizer_destroy(tokenizer);
        return TP_OK;
    }
    if (settings->tokenizer_options)
        return tp_fail_refused(
            err, "tokenizer_options are for a tokenizer that is named; add tokenizer=CLASS, or leave them out");
    if (settings->lexicon && !makes_phones(settings))
        return tp_fail_refused(
            err,
            "nothing would read lexicon=%s; add durations=align, or tokenizer=EnglishPhonemesTokenizer or IPATokenizer",
            settings->lexicon);
    return TP_OK;
}
