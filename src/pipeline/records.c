#include "pipeline/records.h"

#include "config/tokenizer_choice.h"
#include "core/words.h"
#include "layouts/fastspeech2.h"

#include <string.h>

static tp_status find_record(const tp_build *build, const char *name, tp_buf *path, bool *exists, tp_error *err) {
    *exists = false;
    TP_TRY(tp_path_join(build->dir.data, name, path, err));
    return build->request->refit ? TP_OK : tp_file_exists(path->data, exists, err);
}

static tp_status fail_damaged(const char *path, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "bad_table",
                   "%s: the recorded table is damaged; add --refit to number speakers and symbols afresh", path);
}

tp_status tp_records_read_table(const tp_build *build, const char *name, tp_id_table *table, tp_error *err) {
    tp_buf path = {0};
    bool exists;
    tp_status status = find_record(build, name, &path, &exists, err);
    if (exists) status = tp_id_table_read(path.data, NULL, table, err);
    if (status == TP_ERR_DATA) status = fail_damaged(path.data, err);
    tp_buf_free(&path);
    return status;
}

tp_status tp_records_read_tokenizer(const tp_build *build, tp_tokenizer_choice *choice, tp_language *language,
                                    tp_error *err) {
    tp_buf path = {0};
    cJSON *record = NULL;
    bool exists;
    tp_status status = find_record(build, TP_STATE_TOKENIZER, &path, &exists, err);
    if (exists) status = tp_json_read(path.data, &record, err);
    if (exists && status == TP_OK) status = tp_tokenizer_choice_read(record, choice, language, err);
    if (status == TP_ERR_DATA || (exists && status == TP_OK && !choice->class_name))
        status = fail_damaged(path.data, err);
    cJSON_Delete(record);
    tp_buf_free(&path);
    return status;
}

tp_status tp_records_save(const tp_build *build, const char *name, const tp_buf *contents, tp_error *err) {
    tp_buf path = {0};
    tp_writer writer = {0};
    TP_TRY(tp_buf_status(contents, err));
    tp_status status = tp_path_join(build->dir.data, name, &path, err);
    if (status == TP_OK && contents->size > 0) {
        status = tp_writer_open(&writer, path.data, err);
        writer.keep_unchanged = true;
        tp_buf_append(&writer.pending, contents->data, contents->size);
        status = tp_writer_close(&writer, status, err);
    } else if (status == TP_OK && build->request->refit) {
        status = tp_file_remove(path.data, err);
    }
    tp_buf_free(&path);
    return status;
}

typedef struct {
    const tp_build *build;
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
    TP_TRY(find_record(r->build, record_name, &r->path, &exists, err));
    if (exists) return TP_OK;
    tp_id_table_free(&r->shown);
    tp_id_table_free(&r->kept);
    TP_TRY(tp_records_read_table(r->build, shown_name, &r->shown, err));
    for (size_t i = 0; i < r->shown.names.count; i++) {
        const char *name = tp_names_at(&r->shown.names, i);
        if (!tp_starts_with(name, TP_FS2_UNUSED_SPEAKER))
            TP_TRY(tp_id_table_set(&r->kept, name, r->shown.ids.data[i], err));
    }
    tp_buf_clear(&r->contents);
    if (r->kept.size > 0) TP_TRY(tp_id_table_encode(&r->kept, &r->contents, err));
    return tp_records_save(r->build, record_name, &r->contents, err);
}

/* A build.json with no "tokenizer_choice" is from when English was the default, and its checkpoints have those ids. */
static tp_status recover_tokenizer(recovery *r, tp_error *err) {
    bool exists;
    TP_TRY(find_record(r->build, TP_STATE_TOKENIZER, &r->path, &exists, err));
    if (exists || !tp_settings_choose_tokenizer(r->build->settings)) return TP_OK;
    const cJSON *record = member(r->build_json, "tokenizer_choice");
    tp_language language;
    TP_TRY(tp_tokenizer_choice_read(record, &r->choice, &language, err));
    if (!record && strcmp(tp_json_text_of(member(r->build_json, "settings"), "tokenizer"), TP_ENGLISH_TOKENIZER) == 0)
        r->choice.class_name = TP_ENGLISH_TOKENIZER;
    tp_buf_clear(&r->contents);
    if (r->choice.class_name)
        tp_tokenizer_choice_write(&r->choice, language, &(tp_json){.out = &r->contents, .indent = 2}, NULL);
    return tp_records_save(r->build, TP_STATE_TOKENIZER, &r->contents, err);
}

static tp_status recover(recovery *r, tp_error *err) {
    bool exists;
    TP_TRY(find_record(r->build, TP_BUILD_JSON, &r->path, &exists, err));
    tp_status status = exists ? tp_json_read(r->path.data, &r->build_json, err) : TP_ERR_DATA;
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
    TP_TRY(recover_tokenizer(r, err));
    TP_TRY(find_record(r->build, TP_STATE_LEDGER, &r->path, &exists, err));
    if (exists) return TP_OK;
    TP_TRY(recover_table(r, TP_SPEAKERS_JSON, TP_STATE_SPEAKERS, err));
    /* A tokenizer's ids are its own, and must not be mixed with labels'. */
    return strcmp(tp_json_text_of(r->build_json, "tokens"), "labels") == 0
               ? recover_table(r, TP_SYMBOLS_JSON, TP_STATE_SYMBOLS, err)
               : TP_OK;
}

tp_status tp_records_recover(const tp_build *build, tp_error *err) {
    recovery r = {.build = build};
    tp_status status = recover(&r, err);
    cJSON_Delete(r.build_json);
    tp_buf_free(&r.path);
    tp_buf_free(&r.contents);
    tp_id_table_free(&r.shown);
    tp_id_table_free(&r.kept);
    tp_tokenizer_choice_free(&r.choice);
    return status;
}
