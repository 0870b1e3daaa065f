#include "trainers/nemo/versions.h"

#include "base/json.h"
#include "base/path.h"
#include "base/utf8.h"
#include "config/tokenizer_setup.h"
#include "text/locales.h"
#include "text/python_file.h"
#include "trainers/nemo/targets.h"

#include <string.h>

static unsigned asked(const tp_verify *verify) {
    return verify->versions ? verify->versions : TP_NEMO_ALL;
}

tp_status tp_versions_stop(tp_verify *verify, unsigned version, const char *code, const char *message, const char *fix,
                           tp_error *err) {
    tp_finding finding = {TP_WARNING,          code,
                          .message = message,  .fix = fix ? fix : verify->rebuild,
                          .versions = version, .stops_training = true};
    return tp_findings_add(&verify->findings, &finding, err);
}

/* The ranges that 3.0 adds to a word's letters (tokenizer_utils.py). */
static tp_status note_first_letter(void *has_new_words, tp_line *line, tp_error *err) {
    (void)err;
    static const int32_t ranges[][2] = {{0x900, 0x9FF},   {0xA80, 0xAFF},   {0xB80, 0xCFF},
                                        {0x1100, 0x11FF}, {0x3130, 0x318F}, {0xAC00, 0xD7A3}};
    const char *text = line->text;
    int32_t first = tp_utf8_next(&text);
    for (size_t i = 0; i < TP_COUNT(ranges); i++)
        *(bool *)has_new_words |= first >= ranges[i][0] && first <= ranges[i][1];
    return TP_OK;
}

/* What IPATokenizer and its G2P ask for that came with 3.0, or NULL. */
static tp_status find_new_feature(tp_verify *verify, const cJSON *options, const char **feature, tp_error *err) {
    const cJSON *g2p = cJSON_GetObjectItemCaseSensitive(options, "g2p");
    const char *locale =
        tp_json_text_of(tp_locale_is_new(tp_json_text_of(options, "locale")) ? options : g2p, "locale");
    *feature = NULL;
    if (tp_locale_is_new(locale))
        *feature = tp_verify_string(verify, "has no locale %s", locale);
    else if (cJSON_GetObjectItemCaseSensitive(options, "locale_specific_punct"))
        *feature = "takes no argument locale_specific_punct";
    if (*feature || asked(verify) == TP_NEMO_2_4) return TP_OK;
    bool has_new_words = false;
    tp_status status = tp_python_file_lines(tp_json_text_of(g2p, "phoneme_dict"), "phoneme_dict", TP_ENCODING_UTF_8,
                                            note_first_letter, &has_new_words, err);
    if (status == TP_OK && has_new_words) *feature = "skips the dictionary's Indic and Korean words";
    return status == TP_ERR_USAGE ? TP_OK : status; /* the tokenizer will report that */
}

static tp_status check_ipa(tp_verify *verify, const tp_settings *settings, const cJSON *options, bool *is_followed,
                           tp_error *err) {
    const char *feature;
    TP_TRY(find_new_feature(verify, options, &feature, err));
    if (feature) {
        *is_followed = false;
        TP_TRY(tp_versions_stop(verify, TP_NEMO_2_4, "bad_tokenizer",
                                tp_verify_string(verify, "IPATokenizer in NeMo 2.4 %s", feature),
                                "use NeMo 3.0, and tell verify so with --nemo 3.0", err));
        return tp_verify_unchecked(verify, err, "the text's tokens: ttsprep has NeMo 2.4's IPATokenizer, which %s",
                                   feature);
    }
    bool has_japanese_marks =
        strcmp(tp_json_text_of(options, "locale"), "ja-JP") == 0 && settings->punct && !settings->punct_list;
    if (!has_japanese_marks || !(asked(verify) & TP_NEMO_3_0)) return TP_OK;
    *is_followed = asked(verify) != TP_NEMO_3_0;
    return tp_verify_unchecked(verify, err,
                               "the text's tokens in NeMo 3.0, where ja-JP has three more marks, and so other ids");
}

tp_status tp_versions_check_tokenizer(tp_verify *verify, const tp_settings *settings, bool *is_followed,
                                      tp_error *err) {
    *is_followed = true;
    if (strcmp(tp_bare_class_name(settings->tokenizer), "IPATokenizer") != 0) return TP_OK;
    cJSON *options;
    TP_TRY(tp_settings_tokenizer_options(settings, &options, err));
    tp_status status = check_ipa(verify, settings, options, is_followed, err);
    cJSON_Delete(options);
    return status;
}

typedef struct {
    tp_verify *verify;
    tp_buf overrides; /* one fix mends every path */
    tp_status status;
    tp_error *err;
} target_check;

static void add_override(void *user, const char *key, const char *target) {
    target_check *c = user;
    const char *current = tp_target_facts_of(target).current;
    if (!current) return;
    tp_buf_puts(&c->overrides, c->overrides.size > 0 ? " " : "train with ");
    tp_shell_word(&c->overrides, tp_verify_string(c->verify, "%s=%s", key, current));
}

static tp_status judge_target(const target_check *c, const char *key, const char *target, tp_error *err) {
    tp_verify *verify = c->verify;
    tp_target_facts facts = tp_target_facts_of(target);
    if (facts.lacking == TP_NEMO_ALL)
        return tp_verify_find(verify, TP_ERROR, "bad_target", (tp_place){0}, NULL,
                              facts.current ? tp_buf_text(&c->overrides) : "put the class's module before its name",
                              err, "%s is %s, %s, which neither NeMo 2.4 nor 3.0 can import", key, target,
                              strchr(target, '.') ? "a NeMo 1.x path or a mistaken one" : "a name with no module");
    if (!facts.lacking && !(facts.is_unsafe && tp_training_of(verify)->sections.model)) return TP_OK;
    unsigned version = facts.lacking ? facts.lacking : TP_NEMO_3_0;
    const char *other = tp_nemo_version_name(TP_NEMO_ALL & ~version);
    const char *message = facts.lacking
                              ? tp_verify_string(verify, "NeMo %s has no %s", tp_nemo_version_name(version), target)
                              : tp_verify_string(verify, "NeMo 3.0's models refuse %s with UnsafeTargetError", target);
    const char *fix = facts.current
                          ? tp_buf_text(&c->overrides)
                          : tp_verify_string(verify, "use NeMo %s, and tell verify so with --nemo %s", other, other);
    return tp_versions_stop(verify, version, "bad_target", message, fix, err);
}

static void visit_target(void *user, const char *key, const char *target) {
    target_check *c = user;
    if (c->status == TP_OK) c->status = judge_target(c, key, target, c->err);
}

tp_status tp_versions_check_targets(tp_verify *verify, tp_error *err) {
    tp_training *training = tp_training_of(verify);
    target_check c = {verify, .err = err};
    tp_nemo_visit_targets(&training->yaml, &training->sections, add_override, &c);
    c.status = tp_buf_status(&c.overrides, err);
    tp_nemo_visit_targets(&training->yaml, &training->sections, visit_target, &c);
    tp_buf_free(&c.overrides);
    return c.status;
}
