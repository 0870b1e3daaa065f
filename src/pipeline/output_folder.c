#include "pipeline/output_folder.h"

#include "core/hash.h"
#include "core/path.h"
#include "pipeline/lock.h"
#include "pipeline/pitch_ranges.h"
#include "pipeline/protect.h"
#include "pipeline/records.h"
#include "pipeline/shards.h"
#include "pipeline/strangers.h"
#include "pipeline/tables.h"
#include "pipeline/tokenizers.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* A shard's ledger is later than the folder's, and wins. */
static tp_status read_ledgers(tp_build *build, tp_buf *path, tp_error *err) {
    enum { ROOM_FOR_CORPUS_FILES = 64 };
    if (build->request->n_shards == 0)
        TP_TRY(tp_ledger_reserve(&build->ledger, build->n_items + ROOM_FOR_CORPUS_FILES, err));
    TP_TRY(tp_path_join(build->dir.data, TP_STATE_LEDGER, path, err));
    TP_TRY(tp_ledger_read(path->data, &build->ledger, err));
    if (build->request->n_shards > 0) {
        TP_TRY(tp_shard_path(build, ".ledger", path, err));
        return tp_ledger_read(path->data, &build->ledger, err);
    }
    TP_TRY(tp_shard_files(build->dir.data, ".ledger", &build->shard_ledgers, err));
    for (size_t i = 0; i < build->shard_ledgers.count; i++)
        TP_TRY(tp_ledger_read(build->shard_ledgers.items[i], &build->ledger, err));
    return tp_path_join("", path->data, &build->ledger.path, err);
}

/* The path goes into JSON manifests, and on one line of nemo.args. */
static tp_status check_spelling(const char *dir, tp_error *err) {
    utf8proc_int32_t code;
    for (const char *at = dir; *at;) {
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)at, (utf8proc_ssize_t)strnlen(at, 4), &code);
        if (size < 0 || code < ' ')
            return tp_fail(err, TP_ERR_USAGE, "bad_output_path",
                           "%s: the output path has a control character or is not UTF-8; give -o another folder", dir);
        at += size;
    }
    return TP_OK;
}

/* The ledger does not say which layout its files are in, so the other one's could not be cleared away. */
static tp_status check_layout(const tp_build *build, tp_buf *path, tp_error *err) {
    const char *wanted = build->settings->layout == TP_LAYOUT_NEMO ? "" : tp_settings_layout_name(build->settings);
    tp_buf mark = {0};
    bool is_marked;
    TP_TRY(tp_path_join(build->dir.data, TP_STATE_LAYOUT, path, err));
    TP_TRY(tp_file_exists(path->data, &is_marked, err));
    tp_status status = is_marked ? tp_file_read(path->data, SIZE_MAX, &mark, err) : TP_OK;
    bool is_same = strcmp(tp_buf_text(&mark), wanted) == 0;
    tp_buf_free(&mark);
    if (status != TP_OK || is_same) return status;
    if (build->ledger.ids.count == 0)
        return *wanted ? tp_file_write(path->data, &(tp_bytes){wanted, strlen(wanted)}, 1, NULL, err)
                       : tp_file_remove(path->data, err);
    return tp_fail(err, TP_ERR_USAGE, "other_layout",
                   "%s: this folder was built with another layout than %s; give -o another folder, or delete this one",
                   build->request->dir, tp_settings_layout_name(build->settings));
}

static tp_status open_folder(tp_build *build, tp_buf *path, tp_error *err) {
    TP_TRY(check_spelling(build->request->dir, err));
    TP_TRY(tp_make_folders(build->request->dir, err));
    TP_TRY(tp_path_real(build->request->dir, &build->dir, err));
    TP_TRY(check_spelling(build->dir.data, err));
    TP_TRY(tp_find_build_json(build, path, &(bool){false}, err));
    TP_TRY(tp_protect_files(build, err)); /* before anything is created among the user's files */
    TP_TRY(tp_folder_lock(build, path, err));
    TP_TRY(read_ledgers(build, path, err));
    TP_TRY(check_layout(build, path, err));
    TP_TRY(tp_records_recover(build, err));
    return tp_protect_files(build, err); /* again, now that the earlier build's files are known */
}

tp_status tp_output_open(tp_build *build, tp_error *err) {
    tp_buf path = {0};
    tp_status status = open_folder(build, &path, err);
    tp_buf_free(&path);
    return status;
}

static tp_status mark_unfinished(const tp_build *build, tp_buf *path, tp_error *err) {
    TP_TRY(tp_path_join(build->dir.data, TP_BUILD_JSON, path, err));
    TP_TRY(tp_file_remove(path->data, err));
    TP_TRY(tp_path_join(build->dir.data, TP_STATE_FAILED_BUILD, path, err));
    TP_TRY(tp_file_remove(path->data, err));
    if (build->request->n_shards > 0) return TP_OK;
    TP_TRY(tp_tables_save(build, err));
    TP_TRY(tp_tokenizers_save(build, err));
    return tp_pitch_ranges_save(build, err);
}

tp_status tp_output_will_change(tp_build *build, tp_error *err) {
    tp_buf path = {0};
    pthread_mutex_lock(&build->lock);
    tp_status status = build->is_changing ? TP_OK : mark_unfinished(build, &path, err);
    build->is_changing = status == TP_OK;
    pthread_mutex_unlock(&build->lock);
    tp_buf_free(&path);
    return status;
}

static tp_status begin(tp_build *build, tp_buf *path, tp_error *err) {
    const char *dir = build->dir.data;
    tp_stamp stamp;
    TP_TRY(tp_path_join(dir, TP_BUILD_JSON, path, err));
    bool was_finished = tp_file_stamp(path->data, &stamp);
    /* To a shard, another's file in the making looks just like one that a killed process left. */
    bool may_clean = !was_finished && build->request->n_shards == 0;
    static const char *const folders[] = {"", TP_STATE_FOLDER, TP_STATE_SHARDS};
    for (size_t i = 0; i < TP_COUNT(folders) && build->request->n_shards == 0; i++) {
        TP_TRY(tp_path_join(dir, folders[i], path, err));
        TP_TRY(tp_remove_temporaries(path->data, err));
    }
    for (tp_file_kind file = 0; file <= TP_FILE_WAV; file++) {
        TP_TRY(tp_output_path(build, file, NULL, path, err));
        if (may_clean) TP_TRY(tp_remove_temporaries(path->data, err));
        if (file == TP_FILE_WAV || (build->tensor_files & TP_BIT(file))) TP_TRY(tp_make_folders(path->data, err));
    }
    return tp_output_save_ledger(build, err);
}

/* The rest were read from the folder's ledger, and would outvote what their own shards are writing. */
static tp_status forget_others(tp_build *build, tp_error *err) {
    bool *is_ours = calloc(build->ledger.ids.count + 1, sizeof *is_ours);
    if (!is_ours) return tp_fail_memory(err);
    for (const tp_item *item = build->items; item < build->items + build->n_items; item++)
        if (item->has_record) is_ours[item->record] = true;
    for (size_t record = 0; record < build->ledger.ids.count; record++)
        if (!is_ours[record]) build->ledger.records[record].mask = 0;
    free(is_ours);
    return TP_OK;
}

tp_status tp_output_save_ledger(tp_build *build, tp_error *err) {
    if (build->request->n_shards > 0) TP_TRY(forget_others(build, err));
    TP_TRY(tp_ledger_save(&build->ledger, err));
    for (size_t i = 0; i < build->shard_ledgers.count; i++) TP_TRY(tp_file_remove(build->shard_ledgers.items[i], err));
    tp_strings_free(&build->shard_ledgers);
    return TP_OK;
}

tp_status tp_output_begin(tp_build *build, tp_error *err) {
    tp_buf path = {0};
    tp_status status = begin(build, &path, err);
    tp_buf_free(&path);
    return status;
}

/* Copying a folder changes the files' times, so the contents decide then. */
static tp_status find_if_unchanged(const char *path, tp_stamp stamp, const tp_ledger_file *written, bool *is_unchanged,
                                   tp_error *err) {
    *is_unchanged = tp_stamps_equal(stamp, written->stamp);
    if (*is_unchanged || stamp.size_bytes != written->stamp.size_bytes) return TP_OK;
    uint64_t hash;
    TP_TRY(tp_hash_file(path, &hash, err));
    *is_unchanged = hash == written->hash;
    return TP_OK;
}

/* Removing a link harms nothing, and a key of 0 marks a file whose writing was cut short. */
static tp_status find_if_ours(const char *path, const tp_ledger *ledger, const tp_record *record, tp_file_kind file,
                              bool *is_ours, tp_error *err) {
    const tp_ledger_file *written = tp_record_file(ledger, record, (int)file);
    tp_file_facts facts;
    TP_TRY(tp_file_look(path, false, &facts, err));
    *is_ours = facts.is_link || (facts.is_file && written->key == 0);
    if (*is_ours || !facts.is_file || record->facts.linked_file == 1 + (int)file) return TP_OK;
    return find_if_unchanged(path, facts.stamp, written, is_ours, err);
}

/* An empty file is what a power cut leaves. */
static tp_status set_aside_if_edited(tp_build *build, const tp_item *item, tp_file_kind file, const char *path,
                                     tp_buf *aside, tp_error *err) {
    const tp_ledger_file *written = tp_item_file(build, item, file);
    tp_file_facts facts;
    bool is_unchanged;
    TP_TRY(tp_file_look(path, false, &facts, err));
    if (!facts.is_file || facts.is_link || facts.stamp.size_bytes == 0 || written->key == 0) return TP_OK;
    TP_TRY(find_if_unchanged(path, facts.stamp, written, &is_unchanged, err));
    if (is_unchanged) return TP_OK;
    TP_TRY(tp_file_set_aside(path, aside, err));
    return tp_findings_note(&build->findings, TP_WARNING, "output_edited", tp_item_place(build, item, NULL), err,
                            "%s was not as a build left it, and is now %s; %s", path, tp_path_name(aside->data),
                            file >= TP_N_TENSOR_FILES
                                ? "to train on edited audio, make it the entry's audio_filepath"
                                : "to train on an edited feature, copy it back after the last build");
}

tp_status tp_output_set_aside(tp_build *build, const tp_item *item, uint32_t mask, tp_buf *path_scratch,
                              tp_buf *scratch, tp_error *err) {
    for (tp_file_kind file = 0; file < TP_N_FILES; file++) {
        if (!(mask & tp_item_record(build, item)->mask & TP_BIT(file))) continue;
        TP_TRY(tp_output_path(build, file, tp_item_id(build, item), path_scratch, err));
        TP_TRY(set_aside_if_edited(build, item, file, path_scratch->data, scratch, err));
    }
    return TP_OK;
}

tp_status tp_output_remove(tp_build *build, size_t record, uint32_t mask, tp_buf *path_scratch, tp_error *err) {
    for (tp_file_kind file = 0; file < TP_N_FILES; file++) {
        if (!(mask & build->ledger.records[record].mask & TP_BIT(file))) continue;
        TP_TRY(tp_output_path(build, file, tp_names_at(&build->ledger.ids, record), path_scratch, err));
        bool is_ours;
        TP_TRY(find_if_ours(path_scratch->data, &build->ledger, &build->ledger.records[record], file, &is_ours, err));
        if (is_ours) TP_TRY(tp_file_remove(path_scratch->data, err));
        build->ledger.records[record].mask &= ~TP_BIT(file);
        pthread_mutex_lock(&build->lock);
        build->n_files_removed += is_ours;
        pthread_mutex_unlock(&build->lock);
    }
    return TP_OK;
}
