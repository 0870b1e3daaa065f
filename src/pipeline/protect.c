#include "pipeline/protect.h"

#include "core/path.h"
#include "pipeline/strangers.h"

#include <string.h>

static tp_status fail_replacing(const tp_build *build, const char *input, tp_error *err) {
    return tp_fail(err, TP_ERR_USAGE, "output_replaces_input",
                   "%s: this input would be replaced by an output in %s; give -o another folder", input,
                   build->request->dir);
}

static bool is_manifest_name(const tp_build *build, const char *name) {
    for (size_t i = 0; i < build->n_manifests; i++)
        if (strcmp(name, tp_path_name(build->manifests[i].path.data)) == 0) return true;
    return false;
}

static tp_status lies_in(const char *path, const tp_file_facts *folder, tp_buf *scratch, bool *is_in, tp_error *err) {
    tp_file_facts parent;
    TP_TRY(tp_path_folder(path, scratch, err));
    TP_TRY(tp_file_look(scratch->data, true, &parent, err));
    *is_in = parent.is_folder && parent.device == folder->device && parent.inode == folder->inode;
    return TP_OK;
}

/* Whether writing or removing a name directly in the output folder would affect this path itself. */
static tp_status is_output_name(const tp_build *build, const char *path, tp_buf *scratch, bool *is_output,
                                tp_error *err) {
    const char *name = tp_path_name(path);
    tp_file_facts dir;
    bool is_in_dir;
    TP_TRY(tp_file_look(build->dir.data, true, &dir, err));
    TP_TRY(lies_in(path, &dir, scratch, &is_in_dir, err));
    if (!is_in_dir) return TP_OK;
    TP_TRY(tp_path_join("/", name, scratch, err));
    *is_output |= tp_layout_reserves((tp_layout)build->settings->layout, name) || is_manifest_name(build, name) ||
                  tp_names_find(&build->ledger.ids, scratch->data) != TP_NO_INDEX;
    return TP_OK;
}

/* Either the name that was given or the file behind it may be in the way. */
static tp_status protect_file(const tp_build *build, const char *path, tp_error *err) {
    bool exists = false, is_output = false;
    if (path) TP_TRY(tp_file_exists(path, &exists, err));
    if (!exists) return TP_OK;
    tp_buf real = {0}, scratch = {0};
    tp_status status = is_output_name(build, path, &scratch, &is_output, err);
    if (status == TP_OK) status = tp_path_real(path, &real, err);
    if (status == TP_OK) status = is_output_name(build, real.data, &scratch, &is_output, err);
    tp_buf_free(&real);
    tp_buf_free(&scratch);
    return status == TP_OK && is_output ? fail_replacing(build, path, err) : status;
}

static tp_status refuse_filled(void *user, const char *folder, const char *name, tp_error *err) {
    (void)user;
    if (name[0] == '.') return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "output_replaces_input",
                   "%s: no build filled this folder, and this one would write into it; give -o another folder", folder);
}

typedef struct {
    const tp_build *build;
    tp_buf path;
} inspection;

/* The other trainers' own scripts fill folders of the same names, with files that may have taken hours. */
static tp_status protect_name(void *user, const char *dir, const char *name, tp_error *err) {
    inspection *look = user;
    tp_layout layout = (tp_layout)look->build->settings->layout;
    if (name[0] == '.' || (!tp_layout_reserves(layout, name) && !is_manifest_name(look->build, name))) return TP_OK;
    bool is_file;
    TP_TRY(tp_path_join(dir, name, &look->path, err));
    TP_TRY(tp_file_exists(look->path.data, &is_file, err));
    if (is_file) return tp_fail_stranger(look->path.data, err);
    if (tp_layout_is_nemo(layout) || strcmp(name, TP_AUDIO_FOLDER) == 0) return TP_OK;
    return tp_folder_visit(look->path.data, refuse_filled, NULL, err);
}

static tp_status note_ledger(void *is_first, const char *folder, const char *name, tp_error *err) {
    (void)folder, (void)err;
    if (strcmp(tp_path_extension(name), ".ledger") == 0) *(bool *)is_first = false;
    return TP_OK;
}

/* A build writes its ledger before any output. A folder whose ledger was deleted still has its build.json. */
static tp_status find_if_first(const tp_build *build, tp_buf *path, bool *is_first, tp_error *err) {
    bool was_built;
    TP_TRY(tp_was_built_whole(build, path, &was_built, err));
    *is_first = !was_built;
    TP_TRY(tp_path_join(build->dir.data, TP_STATE_SHARDS, path, err));
    return was_built ? TP_OK : tp_folder_visit(path->data, note_ledger, is_first, err);
}

static tp_status protect_strangers(const tp_build *build, inspection *look, tp_error *err) {
    bool is_first;
    TP_TRY(find_if_first(build, &look->path, &is_first, err));
    tp_status status = is_first ? tp_folder_visit(build->dir.data, protect_name, look, err) : TP_OK;
    if (status != TP_ERR_USAGE) return status;
    TP_TRY(find_if_first(build, &look->path, &is_first, err)); /* a shard or build may have begun just now */
    return is_first ? status : TP_OK;
}

tp_status tp_protect_files(const tp_build *build, tp_error *err) {
    const tp_settings *settings = build->settings;
    const char *named[] = {settings->symbols,    settings->speakers,    settings->lexicon,
                           settings->alignments, settings->ignore_file, build->request->config};
    for (size_t i = 0; i < build->n_manifests; i++) TP_TRY(protect_file(build, build->manifests[i].path.data, err));
    for (size_t i = 0; i < TP_COUNT(named); i++) TP_TRY(protect_file(build, named[i], err));
    inspection look = {build};
    tp_status status = protect_strangers(build, &look, err);
    tp_buf_free(&look.path);
    return status;
}

typedef struct {
    const tp_build *build;
    tp_file_facts audio_folder;
} guard;

typedef struct {
    tp_entry entry;
    tp_buf found, real, scratch;
} guard_worker;

static tp_status protect_audio_path(const guard *g, const char *path, guard_worker *w, tp_error *err) {
    const tp_build *build = g->build;
    const char *extension = tp_path_extension(path);
    bool is_wav = strcmp(extension, ".wav") == 0, is_in_the_way;
    if (!is_wav && strcmp(extension, ".flac") != 0) return TP_OK;
    TP_TRY(tp_path_stem(path, &w->scratch, err));
    size_t record = tp_names_find(&build->ledger.ids, w->scratch.data);
    if (record == TP_NO_INDEX) return TP_OK;
    if (!is_wav && !build->settings->link_audio && !(build->ledger.records[record].mask & TP_BIT(TP_FILE_FLAC)))
        return TP_OK;
    TP_TRY(lies_in(path, &g->audio_folder, &w->scratch, &is_in_the_way, err));
    return is_in_the_way ? fail_replacing(build, w->found.data, err) : TP_OK;
}

static tp_status guard_item(void *shared, void *worker, size_t index, tp_error *err) {
    const guard *g = shared;
    guard_worker *w = worker;
    const tp_item *item = &g->build->items[index];
    if (!tp_item_is_ours(g->build, item)) return TP_OK;
    tp_status status = tp_item_parse(g->build, item, &w->entry, err);
    if (status == TP_ERR_SYSTEM) return status;
    if (!w->entry.audio_filepath) return TP_OK;
    status = tp_item_locate(g->build, item, w->entry.audio_filepath, &w->found, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status; /* the entry is rejected when its turn comes */
    TP_TRY(protect_audio_path(g, w->found.data, w, err));
    TP_TRY(tp_path_real(w->found.data, &w->real, err));
    return strcmp(w->real.data, w->found.data) == 0 ? TP_OK : protect_audio_path(g, w->real.data, w, err);
}

static void guard_stop(void *worker) {
    guard_worker *w = worker;
    tp_entry_free(&w->entry);
    tp_buf_free(&w->found);
    tp_buf_free(&w->real);
    tp_buf_free(&w->scratch);
}

tp_status tp_protect_audio(tp_build *build, tp_error *err) {
    guard g = {.build = build};
    tp_buf folder = {0};
    tp_task task = {"Checking paths", build->n_items, &g, sizeof(guard_worker), NULL, guard_item, NULL, guard_stop};
    tp_status status = tp_output_path(build, TP_FILE_WAV, NULL, &folder, err);
    if (status == TP_OK) status = tp_file_look(folder.data, true, &g.audio_folder, err);
    tp_buf_free(&folder);
    if (status == TP_OK && g.audio_folder.is_folder) status = tp_pool_run(&build->request->pool, &task, err);
    return status == TP_OK ? tp_strangers_protect(build, err) : status;
}
