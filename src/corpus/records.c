#include "corpus/records.h"

#include "base/words.h"
#include "config/tokenizer_choice.h"

#include <string.h>

static tp_status fail_damaged(const char *path, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "bad_table",
                   "%s: the recorded table is damaged; add --refit to number speakers and symbols afresh", path);
}

tp_status tp_records_read_table(const tp_corpus *corpus, const char *name, tp_id_table *table, tp_error *err) {
    tp_buf path = {0};
    bool exists;
    tp_status status = tp_store_find_state(corpus->store, name, &path, &exists, err);
    if (exists) status = tp_id_table_read(path.data, NULL, table, err);
    if (status == TP_ERR_DATA) status = fail_damaged(path.data, err);
    tp_buf_free(&path);
    return status;
}

tp_status tp_records_read_tokenizer(const tp_corpus *corpus, tp_tokenizer_choice *choice, tp_language *language,
                                    tp_error *err) {
    tp_buf path = {0};
    cJSON *record = NULL;
    bool exists;
    tp_status status = tp_store_find_state(corpus->store, TP_STATE_TOKENIZER, &path, &exists, err);
    if (exists) status = tp_json_read(path.data, &record, err);
    if (exists && status == TP_OK) status = tp_tokenizer_choice_read(record, choice, language, err);
    if (status == TP_ERR_DATA || (exists && status == TP_OK && !choice->class_name))
        status = fail_damaged(path.data, err);
    cJSON_Delete(record);
    tp_buf_free(&path);
    return status;
}

typedef struct {
    const tp_corpus *corpus;
    cJSON *build_json;
    tp_buf path, contents;
    tp_id_table shown, kept;
    tp_tokenizer_choice choice;
} recovery;

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static tp_status recover_table(recovery *r, const char *shown_name, const char *record_name, tp_error *err) {
    bool exists;
    TP_TRY(tp_store_find_state(r->corpus->store, record_name, &r->path, &exists, err));
    if (exists) return TP_OK;
    tp_id_table_free(&r->shown);
    tp_id_table_free(&r->kept);
    TP_TRY(tp_records_read_table(r->corpus, shown_name, &r->shown, err));
    for (size_t i = 0; i < r->shown.names.count; i++) {
        const char *name = tp_names_at(&r->shown.names, i);
        const char *unused = r->corpus->rules->unused_speaker;
        if (!unused || !tp_starts_with(name, unused))
            TP_TRY(tp_id_table_set(&r->kept, name, r->shown.ids.data[i], err));
    }
    tp_buf_clear(&r->contents);
    if (r->kept.size > 0) TP_TRY(tp_id_table_encode(&r->kept, &r->contents, err));
    return tp_store_save_state(r->corpus->store, record_name, &r->contents, err);
}

/* A build.json with no "tokenizer_choice" is from when English was the default, and its checkpoints have those ids. */
static tp_status recover_tokenizer(recovery *r, tp_error *err) {
    bool exists;
    TP_TRY(tp_store_find_state(r->corpus->store, TP_STATE_TOKENIZER, &r->path, &exists, err));
    if (exists || !tp_settings_choose_tokenizer(r->corpus->settings)) return TP_OK;
    const cJSON *record = member(r->build_json, "tokenizer_choice");
    tp_language language;
    TP_TRY(tp_tokenizer_choice_read(record, &r->choice, &language, err));
    if (!record && strcmp(tp_json_text_of(member(r->build_json, "settings"), "tokenizer"), TP_ENGLISH_TOKENIZER) == 0)
        r->choice.class_name = TP_ENGLISH_TOKENIZER;
    tp_buf_clear(&r->contents);
    if (r->choice.class_name)
        tp_tokenizer_choice_write(&r->choice, language, &(tp_json){.out = &r->contents, .indent = 2}, NULL);
    return tp_store_save_state(r->corpus->store, TP_STATE_TOKENIZER, &r->contents, err);
}

static tp_status recover(recovery *r, tp_error *err) {
    bool exists;
    TP_TRY(tp_store_find_state(r->corpus->store, TP_BUILD_JSON, &r->path, &exists, err));
    tp_status status = exists ? tp_json_read(r->path.data, &r->build_json, err) : TP_ERR_DATA;
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
    TP_TRY(recover_tokenizer(r, err));
    TP_TRY(tp_store_find_state(r->corpus->store, TP_STATE_LEDGER, &r->path, &exists, err));
    if (exists) return TP_OK;
    TP_TRY(recover_table(r, TP_SPEAKERS_JSON, TP_STATE_SPEAKERS, err));
    /* A tokenizer's ids are its own, and must not be mixed with labels'. */
    return strcmp(tp_json_text_of(r->build_json, "tokens"), "labels") == 0
               ? recover_table(r, TP_SYMBOLS_JSON, TP_STATE_SYMBOLS, err)
               : TP_OK;
}

tp_status tp_records_recover(const tp_corpus *corpus, tp_error *err) {
    recovery r = {.corpus = corpus};
    tp_status status = recover(&r, err);
    cJSON_Delete(r.build_json);
    tp_buf_free(&r.path);
    tp_buf_free(&r.contents);
    tp_id_table_free(&r.shown);
    tp_id_table_free(&r.kept);
    tp_tokenizer_choice_free(&r.choice);
    return status;
}
