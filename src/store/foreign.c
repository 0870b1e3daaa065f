#include "store/foreign.h"

#include "base/hash.h"
#include "base/path.h"

#include <stdio.h>
#include <string.h>

static tp_status fail_foreign(const char *path, tp_error *err) {
    return tp_fail(
        err, TP_ERR_USAGE, "output_replaces_input",
        "%s: no build wrote this file, and this one would replace it; give -o another folder, or move the file", path);
}

static tp_status find_build_json(const tp_store *store, tp_buf *path, bool *is_ours, tp_error *err) {
    TP_TRY(tp_path_join(store->dir.data, TP_BUILD_JSON, path, err));
    TP_TRY(tp_file_exists(path->data, is_ours, err));
    if (!*is_ours) return TP_OK;
    cJSON *record;
    tp_error failure; /* `err` may hold a refusal that stands */
    tp_status status = tp_json_read(path->data, &record, &failure);
    *is_ours = cJSON_IsString(cJSON_GetObjectItemCaseSensitive(record, "ttsprep_version"));
    if (*is_ours) status = tp_check_format(path->data, record, &failure);
    cJSON_Delete(record);
    if (status == TP_OK || status == TP_ERR_DATA) return TP_OK;
    *err = failure;
    return status;
}

tp_status tp_store_check_format(const tp_store *store, tp_error *err) {
    tp_buf path = {0};
    tp_status status = find_build_json(store, &path, &(bool){false}, err);
    tp_buf_free(&path);
    return status;
}

typedef struct {
    tp_shard shard; /* the other shards of its division write other names, and do not count */
    bool is_first;
} history;

static tp_status note_ledger(void *user, const char *folder, const char *name, tp_error *err) {
    (void)folder, (void)err;
    history *h = user;
    char own[48];
    snprintf(own, sizeof own, "%d-of-%d.ledger", h->shard.index, h->shard.count);
    const char *division = strchr(name, '-');
    bool is_sibling = division && strcmp(division, strchr(own, '-')) == 0 && strcmp(name, own) != 0;
    if (strcmp(tp_path_extension(name), ".ledger") == 0 && !is_sibling) h->is_first = false;
    return TP_OK;
}

/* A build writes its ledger before any output. A folder whose ledger was deleted still has its build.json. */
static tp_status find_if_first(const tp_store *store, tp_shard shard, tp_buf *path, bool *is_first, tp_error *err) {
    bool was_built;
    TP_TRY(tp_path_join(store->dir.data, TP_STATE_LEDGER, path, err));
    TP_TRY(tp_file_exists(path->data, &was_built, err));
    if (!was_built) TP_TRY(find_build_json(store, path, &was_built, err));
    history h = {shard, !was_built};
    TP_TRY(tp_path_join(store->dir.data, TP_STATE_SHARDS, path, err));
    if (!was_built) TP_TRY(tp_folder_visit(path->data, note_ledger, &h, err));
    *is_first = h.is_first;
    return TP_OK;
}

static tp_status refuse_filled(void *user, const char *folder, const char *name, tp_error *err) {
    (void)user;
    if (name[0] == '.') return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "output_replaces_input",
                   "%s: no build filled this folder, and this one would write into it; give -o another folder", folder);
}

typedef struct {
    const tp_store *store;
    const tp_strings *manifests;
    tp_buf path;
} folder_check;

/* Trainers' own scripts fill folders of the same names, with files that may have taken hours. The folders of audio and
 * of all tensors may be shared, and are looked at file by file. */
static tp_status protect_name(void *user, const char *dir, const char *name, tp_error *err) {
    folder_check *c = user;
    const tp_scheme *scheme = c->store->scheme;
    if (name[0] == '.' || !(tp_scheme_reserves(scheme, name) || tp_strings_have(c->manifests, name))) return TP_OK;
    bool is_file;
    TP_TRY(tp_path_join(dir, name, &c->path, err));
    TP_TRY(tp_file_exists(c->path.data, &is_file, err));
    if (is_file) return fail_foreign(c->path.data, err);
    if (strcmp(name, tp_scheme_folder(scheme, TP_KIND_WAV)) == 0 ||
        (scheme->parent && strcmp(name, scheme->parent) == 0))
        return TP_OK;
    return tp_folder_visit(c->path.data, refuse_filled, NULL, err);
}

static tp_status protect_folder(folder_check *c, tp_error *err) {
    bool is_first;
    TP_TRY(find_if_first(c->store, (tp_shard){0}, &c->path, &is_first, err));
    tp_status status = is_first ? tp_folder_visit(c->store->dir.data, protect_name, c, err) : TP_OK;
    if (status != TP_ERR_USAGE) return status;
    TP_TRY(find_if_first(c->store, (tp_shard){0}, &c->path, &is_first,
                         err)); /* a shard or build may have begun just now */
    return is_first ? status : TP_OK;
}

tp_status tp_store_protect_folder(const tp_store *store, const tp_strings *manifests, tp_error *err) {
    folder_check c = {store, manifests};
    tp_status status = protect_folder(&c, err);
    tp_buf_free(&c.path);
    return status;
}

typedef struct {
    const tp_store *store;
    tp_kind_set written;    /* by this build */
    bool is_first;          /* for these names */
    tp_kind_set searched;   /* the kinds whose folders are to be searched */
    unsigned index_folders; /* likewise, a TP_BIT for each of the scheme's */
    tp_buf path;
} search;

typedef struct {
    tp_buf path, id;
} searcher;

/* Sets the bit if the folder in s->path is to be searched. That path starts with DIR's real one. */
static tp_status consider_folder(search *s, uint32_t *mask, uint32_t bit, tp_error *err) {
    tp_file_facts facts;
    TP_TRY(tp_file_look(s->path.data, true, &facts, err));
    if (!facts.is_folder) return TP_OK;
    tp_buf real = {0};
    tp_status status = tp_path_real(s->path.data, &real, err);
    if (status == TP_OK && (s->is_first || strcmp(real.data, s->path.data) != 0)) *mask |= bit;
    tp_buf_free(&real);
    return status;
}

static tp_status choose_folders(search *s, tp_error *err) {
    const tp_store *store = s->store;
    TP_TRY(find_if_first(store, store->shard, &s->path, &s->is_first, err));
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        TP_TRY(tp_store_path(store, kind, NULL, &s->path, err));
        TP_TRY(consider_folder(s, &s->searched, TP_BIT(kind), err));
    }
    for (size_t i = 0; i < TP_MAX_INDEX_FOLDERS && store->scheme->index_folders[i] && store->shard.count == 0; i++) {
        TP_TRY(tp_path_join(store->dir.data, store->scheme->index_folders[i], &s->path, err));
        TP_TRY(consider_folder(s, &s->index_folders, TP_BIT(i), err));
    }
    return TP_OK;
}

/* `record` may be NULL. Replacing a link harms nothing. A key of 0 marks a file whose writing was cut short. A
 * recording can have the very bytes of our copy, so audio must have its time too. */
static tp_status protect_path(const char *path, const tp_ledger *ledger, const tp_record *record, tp_kind kind,
                              tp_error *err) {
    tp_file_facts file;
    TP_TRY(tp_file_look(path, false, &file, err));
    if (!file.is_file) return TP_OK;
    if (!record || !(record->mask & TP_BIT(kind))) return fail_foreign(path, err);
    const tp_stored_file *stored = tp_record_file(ledger, record, kind);
    if (stored->key == 0 || (!tp_is_link(&record->facts, kind) && tp_stamps_equal(file.stamp, stored->stamp)))
        return TP_OK;
    uint64_t hash = ~stored->hash;
    if (kind < TP_N_TENSORS) TP_TRY(tp_hash_file(path, &hash, err));
    if (hash == stored->hash) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "output_replaces_input",
                   "%s: this is not the file that a build wrote, and its folder is a link, so it may be an original; "
                   "give -o another folder, or move or delete the file",
                   path);
}

static tp_status protect_index_files(const search *s, const char *id, searcher *w, tp_error *err) {
    const tp_store *store = s->store;
    for (size_t i = 0; i < TP_MAX_INDEX_FOLDERS; i++) {
        if (!(s->index_folders & TP_BIT(i))) continue;
        tp_buf_clear(&w->id);
        tp_buf_putc(&w->id, '/');
        tp_scheme_put_tensor_name(store->scheme, store->scheme->index_folders[i], id, &w->id);
        TP_TRY(tp_buf_status(&w->id, err));
        TP_TRY(tp_store_path(store, TP_SOLE_FILE, w->id.data, &w->path, err));
        TP_TRY(
            protect_path(w->path.data, &store->ledger, tp_ledger_find(&store->ledger, w->id.data), TP_SOLE_FILE, err));
    }
    return TP_OK;
}

static tp_status protect_record(void *shared, void *worker, size_t index, tp_error *err) {
    const search *s = shared;
    const tp_ledger *ledger = &s->store->ledger;
    const tp_record *record = &ledger->records[index];
    const char *id = tp_record_id(ledger, record);
    searcher *w = worker;
    /* A shard sweeps nothing, and a file of the whole folder goes only if it is unchanged. */
    if (!record->is_pending && (s->store->shard.count > 0 || id[0] == '/')) return TP_OK;
    tp_kind_set kinds = s->searched & (record->mask | (record->is_pending ? s->written : 0));
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        if (!(kinds & TP_BIT(kind))) continue;
        TP_TRY(tp_store_path(s->store, kind, id, &w->path, err));
        TP_TRY(protect_path(w->path.data, ledger, record, kind, err));
    }
    return record->is_pending ? protect_index_files(s, id, w, err) : TP_OK;
}

static void stop_searcher(void *worker) {
    searcher *w = worker;
    tp_buf_free(&w->path);
    tp_buf_free(&w->id);
}

tp_status tp_store_protect_utterances(const tp_store *store, tp_kind_set kinds, tp_error *err) {
    search s = {store, kinds};
    tp_task task = {"Checking paths", store->ledger.ids.count, &s, sizeof(searcher), NULL, protect_record, NULL,
                    stop_searcher};
    tp_status status = choose_folders(&s, err);
    if (status == TP_OK && (s.searched || s.index_folders)) status = tp_pool_run(store->pool, &task, err);
    tp_buf_free(&s.path);
    return status;
}
