#include "commands/build/folder.h"

#include "corpus/records.h"
#include "store/foreign.h"
#include "store/inputs.h"

#include <strings.h>

static const char *manifest_at(const tp_request *request, size_t index) {
    size_t n_train = request->train_manifests.count;
    return index < n_train ? request->train_manifests.items[index]
                           : request->validation_manifests.items[index - n_train];
}

tp_status tp_folder_check_names(const tp_request *request, const tp_scheme *scheme, tp_error *err) {
    for (size_t i = 0; i < request->train_manifests.count + request->validation_manifests.count; i++) {
        const char *path = manifest_at(request, i), *name = tp_path_name(path);
        if (tp_scheme_reserves(scheme, name))
            return tp_fail(err, TP_ERR_USAGE, "manifest_name",
                           "%s: the output folder has a file of its own called %s; rename the manifest", path, name);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcasecmp(name, tp_path_name(manifest_at(request, earlier))) == 0)
                return tp_fail(err, TP_ERR_USAGE, "manifest_name",
                               "%s and %s would both be written as %s/%s; rename one, or give it only once",
                               manifest_at(request, earlier), path, request->dir, name);
    }
    return TP_OK;
}

static tp_status protect_inputs(const tp_request *request, const tp_corpus *corpus, const tp_strings *names,
                                tp_error *err) {
    const tp_settings *settings = corpus->settings;
    const char *named[] = {settings->symbols,    settings->speakers,    settings->lexicon,
                           settings->alignments, settings->ignore_file, request->config};
    for (size_t i = 0; i < corpus->n_manifests; i++)
        TP_TRY(tp_store_protect_input(corpus->store, names, corpus->manifests[i].path.data, err));
    for (size_t i = 0; i < TP_COUNT(named); i++) TP_TRY(tp_store_protect_input(corpus->store, names, named[i], err));
    return tp_store_protect_folder(corpus->store, names, err);
}

static tp_status open_folder(const tp_request *request, const tp_corpus *corpus, const tp_strings *names,
                             tp_error *err) {
    const tp_settings *settings = corpus->settings;
    tp_store *store = corpus->store;
    TP_TRY(tp_strings_status(names, err));
    TP_TRY(tp_check_folder_path(request->dir, "-o", err));
    TP_TRY(tp_store_create(store, err));
    TP_TRY(tp_check_folder_path(store->dir.data, "-o", err));
    TP_TRY(tp_store_check_format(store, err));
    TP_TRY(protect_inputs(request, corpus, names, err)); /* before anything is created among the user's files */
    TP_TRY(tp_store_open_build(store, tp_settings_have_default_layout(settings) ? "" : settings->layout->name,
                               corpus->n_items, err));
    TP_TRY(tp_records_recover(corpus, err));
    return protect_inputs(request, corpus, names, err); /* again, now that the earlier build's files are known */
}

tp_status tp_folder_open(const tp_request *request, const tp_corpus *corpus, tp_error *err) {
    tp_strings names = {0};
    for (size_t i = 0; i < corpus->n_manifests; i++)
        tp_strings_add(&names, "%s", tp_path_name(manifest_at(request, i)));
    tp_status status = open_folder(request, corpus, &names, err);
    tp_strings_free(&names);
    return status;
}

typedef struct {
    const tp_corpus *corpus;
    tp_kind_set kinds; /* that the build may write */
    tp_file_facts audio_folder;
} guard;

typedef struct {
    tp_entry entry;
    tp_buf found;
    tp_input_work input;
} guard_worker;

static tp_status guard_item(void *shared, void *worker, size_t index, tp_error *err) {
    const guard *g = shared;
    guard_worker *w = worker;
    const tp_item *item = &g->corpus->items[index];
    if (!tp_item_is_ours(g->corpus, item)) return TP_OK;
    tp_status status = tp_item_parse(g->corpus, item, &w->entry, err);
    if (status == TP_ERR_SYSTEM) return status;
    if (!w->entry.audio_filepath) return TP_OK;
    status = tp_item_locate(g->corpus, item, w->entry.audio_filepath, &w->found, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status; /* the entry is rejected when its turn comes */
    return tp_store_protect_recording(g->corpus->store, &g->audio_folder, g->kinds, w->found.data, &w->input, err);
}

static void guard_stop(void *worker) {
    guard_worker *w = worker;
    tp_entry_free(&w->entry);
    tp_buf_free(&w->found);
    tp_buf_free(&w->input.real);
    tp_buf_free(&w->input.scratch);
}

tp_status tp_folder_protect_audio(const tp_corpus *corpus, tp_error *err) {
    guard g = {corpus, corpus->kinds | TP_BIT(TP_KIND_WAV) | (corpus->clip.links_other_pcm ? TP_BIT(TP_KIND_FLAC) : 0)};
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++)
        if (item->has_record && item->outcome == TP_PENDING) tp_item_record(corpus, item)->is_pending = true;
    tp_buf folder = {0};
    tp_task task = {"Checking paths", corpus->n_items, &g, sizeof(guard_worker), NULL, guard_item, NULL, guard_stop};
    tp_status status = tp_store_path(corpus->store, TP_KIND_WAV, NULL, &folder, err);
    if (status == TP_OK) status = tp_file_look(folder.data, true, &g.audio_folder, err);
    tp_buf_free(&folder);
    if (status == TP_OK && g.audio_folder.is_folder) status = tp_pool_run(corpus->pool, &task, err);
    return status == TP_OK ? tp_store_protect_utterances(corpus->store, g.kinds, err) : status;
}
