#include "commands/relocate/relocate.h"

#include "base/words.h"
#include "commands/built.h"
#include "commands/relocate/places.h"
#include "store/files.h"
#include "trainers/trainer.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    tp_findings findings;
    tp_store store;
    tp_built built;
    const tp_trainer *trainer;
    tp_places places;
    bool has_ledger;
    bool is_users_manifest; /* the one in hand; its other audio, and any that is missing, is the user's affair */
    tp_strings changed;     /* the files' names */
    tp_manifest manifest;
    tp_entry entry;
    tp_file_work file;
    tp_buf path, old_text, new_text;
} relocation;

static tp_status save_if_changed(relocation *r, const char *name, const tp_buf *old_text, tp_error *err) {
    TP_TRY(tp_buf_status(&r->new_text, err));
    if (strcmp(tp_buf_text(old_text), tp_buf_text(&r->new_text)) == 0) return TP_OK;
    tp_strings_add(&r->changed, "%s", name);
    TP_TRY(tp_places_save(&r->places, &r->store, err));
    return tp_store_amend_file(&r->store, name, &r->new_text, &r->file, err);
}

/* The "/audio/NAME" that ends the path, or NULL. */
static const char *audio_ending(const relocation *r, const char *path) {
    const char *folder = tp_scheme_folder(&r->trainer->scheme, TP_KIND_WAV), *name = tp_path_name(path);
    size_t size = strlen(folder);
    if (path[0] != '/' || (size_t)(name - path) < size + 3) return NULL;
    const char *ending = name - size - 2;
    return ending[0] == '/' && strncmp(ending + 1, folder, size) == 0 ? ending : NULL;
}

static tp_status report_missing(relocation *r, tp_place place, tp_error *err) {
    tp_file_facts link;
    TP_TRY(tp_file_look(r->path.data, false, &link, err));
    return tp_findings_note(&r->findings, TP_ERROR, "audio_missing", place, err, "%s %s", r->path.data,
                            link.is_link ? "is a link to a recording that is not here; copy the folder again with "
                                           "`cp -RL` or `rsync -L`, which copy the recordings in their links' place"
                                         : "is missing; copy the whole folder again");
}

/* Gives the ending of the entry's audio_filepath if that is the folder's own audio. A line that a person added may name
 * another folder's, and a path that leads nowhere may have been changed by hand for an earlier move. */
static tp_status find_own_audio(relocation *r, const char *audio, size_t line, const char **ending, tp_error *err) {
    bool is_here, is_there = false;
    if (!(*ending = audio_ending(r, audio))) return TP_OK;
    TP_TRY(tp_path_join(r->store.given_dir, *ending + 1, &r->path, err));
    TP_TRY(tp_file_exists(r->path.data, &is_here, err));
    size_t place_bytes = (size_t)(*ending - audio);
    if (r->is_users_manifest) {
        if (!tp_places_have(&r->places, audio, place_bytes)) *ending = NULL;
        return TP_OK;
    }
    if (!tp_places_have(&r->places, audio, place_bytes)) {
        is_there = tp_file_stamp(audio, &(tp_stamp){0});
        if (is_there || !is_here) *ending = NULL;
        return *ending ? tp_places_add(&r->places, audio, place_bytes, err) : TP_OK;
    }
    const tp_manifest *manifest = &r->manifest;
    return is_here ? TP_OK
                   : report_missing(
                         r, (tp_place){r->findings.count + 1, manifest->path.data, manifest->lines[line].number}, err);
}

/* Appends the manifest from *copied up to the end of this line's audio_filepath, if that changes. */
static tp_status relocate_entry(relocation *r, size_t line, const char **copied, tp_error *err) {
    tp_status status = tp_entry_parse_json(&r->manifest, line, &r->entry, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status; /* it is for verify to report */
    const cJSON *audio = tp_entry_field(&r->entry, "audio_filepath");
    const char *ending = NULL;
    if (cJSON_IsString(audio)) TP_TRY(find_own_audio(r, audio->valuestring, line, &ending, err));
    if (!ending) return TP_OK;
    tp_json_scan scan = tp_entry_scan(&r->entry);
    for (const cJSON *field = r->entry.root->child; tp_json_scan_next(&scan) && field != audio;) field = field->next;
    if (scan.failed) return tp_fail_memory(err);
    const char *value = tp_entry_scanned_value(&r->entry, &scan);
    tp_buf_append(&r->new_text, *copied, (size_t)(value - *copied));
    *copied = value + scan.value_size;
    TP_TRY(tp_path_join(r->places.target.data, ending + 1, &r->path, err));
    tp_json_quote(&r->new_text, r->path.data);
    return TP_OK;
}

static tp_status relocate_manifest(relocation *r, const char *name, tp_error *err) {
    tp_manifest_free(&r->manifest);
    tp_buf_clear(&r->new_text);
    TP_TRY(tp_path_join(r->store.given_dir, name, &r->path, err));
    TP_TRY(tp_manifest_read(r->path.data, NULL, &r->manifest, err));
    const char *copied = tp_buf_text(&r->manifest.text);
    for (size_t line = 0; line < r->manifest.n_lines; line++) TP_TRY(relocate_entry(r, line, &copied, err));
    tp_buf_puts(&r->new_text, copied);
    return save_if_changed(r, name, &r->manifest.text, err);
}

static tp_status relocate_manifests(relocation *r, const char *key, tp_error *err) {
    const cJSON *names = cJSON_GetObjectItemCaseSensitive(r->built.record, key);
    for (const cJSON *name = names ? names->child : NULL; name; name = name->next)
        if (cJSON_IsString(name)) TP_TRY(relocate_manifest(r, tp_path_name(name->valuestring), err));
    return TP_OK;
}

static int is_json(const struct dirent *entry) {
    const char *extension = tp_path_extension(entry->d_name);
    return strcmp(extension, ".json") == 0 || strcmp(extension, ".jsonl") == 0;
}

/* Such as a subset that the user has cut from the build's. Those that are done already stay as they are. */
static tp_status relocate_other_manifests(relocation *r, tp_error *err) {
    struct dirent **entries;
    int count = scandir(r->store.given_dir, &entries, is_json, alphasort);
    if (count < 0) return tp_fail_errno(err, "list", r->store.given_dir);
    tp_status status = TP_OK;
    r->is_users_manifest = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (status == TP_OK && !tp_scheme_reserves(&r->trainer->scheme, name) && !tp_strings_have(&r->changed, name))
            status = relocate_manifest(r, name, err);
        if (status == TP_ERR_DATA) status = TP_OK; /* it is no manifest */
        free(entries[i]);
    }
    free(entries);
    return status;
}

static tp_status relocate_file(relocation *r, tp_placed_file file, tp_error *err) {
    TP_TRY(tp_path_join(r->store.given_dir, file.name, &r->path, err));
    TP_TRY(tp_file_read(r->path.data, SIZE_MAX, &r->old_text, err));
    TP_TRY(tp_places_replace(&r->places, file.quote, tp_buf_text(&r->old_text), &r->new_text, err));
    return save_if_changed(r, file.name, &r->old_text, err);
}

/* A build that kept nothing of a split has none of the trainer's files. */
static tp_status relocate_trainers_files(relocation *r, tp_error *err) {
    const tp_placed_file *files = r->trainer->placed_files;
    for (size_t i = 0; i < TP_MAX_PLACED_FILES && files[i].name; i++) {
        bool exists;
        TP_TRY(tp_path_join(r->store.given_dir, files[i].name, &r->path, err));
        TP_TRY(tp_file_exists(r->path.data, &exists, err));
        if (!exists && (files[i].is_optional || strcmp(r->built.name, TP_BUILD_JSON) != 0)) continue;
        TP_TRY(relocate_file(r, files[i], err));
        TP_TRY(tp_built_warn_of_outside_files(&r->built, files[i], tp_buf_text(&r->new_text), "correct the path there",
                                              &r->findings, err));
    }
    return r->trainer->warn_of_place ? r->trainer->warn_of_place(r->places.target.data, &r->findings, err) : TP_OK;
}

/* The record is read again under the lock, as a build may have ended in between. A folder that came without its ledger
 * gets none, since that is how the next build knows to recover its ids. */
static tp_status open_folder(relocation *r, tp_error *err) {
    tp_store *store = &r->store;
    TP_TRY(tp_built_read(store->given_dir, &r->built, err));
    TP_TRY(tp_path_real(store->given_dir, &store->dir, err));
    TP_TRY(tp_store_open(store, TP_STATE_LEDGER, 0, err));
    tp_built_free(&r->built);
    r->built = (tp_built){0};
    TP_TRY(tp_built_read(store->given_dir, &r->built, err));
    r->trainer = tp_trainer_of(&r->built.settings);
    TP_TRY(tp_remove_temporaries(store->dir.data, err));
    TP_TRY(tp_path_join(store->dir.data, TP_STATE_FOLDER, &r->path, err));
    TP_TRY(tp_remove_temporaries(r->path.data, err));
    r->has_ledger = store->ledger.ids.count > 0;
    return r->has_ledger ? tp_store_commit(store, err) : TP_OK;
}

static tp_status make_report(const relocation *r, tp_report *report, tp_error *err) {
    const char *place = r->places.target.data;
    tp_buf_printf(&report->summary, "%s %s its place as %s\n", r->store.given_dir,
                  r->changed.count ? "now gives" : "already gives", place);
    for (size_t i = 0; i < r->changed.count; i++)
        tp_buf_printf(&report->summary, "%s%s%s", i ? ", " : "  changed    ", r->changed.items[i],
                      i + 1 == r->changed.count ? "\n" : "");
    tp_json json = {.out = &report->json, .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_bool(&json, "ok", r->findings.n_errors == 0);
    tp_json_string(&json, "dir", r->store.dir.data);
    tp_json_string(&json, "place", place);
    tp_json_open(&json, "changed", '[');
    for (size_t i = 0; i < r->changed.count; i++) tp_json_string(&json, NULL, r->changed.items[i]);
    tp_json_close(&json, ']');
    tp_json_string(&json, "device", "cpu");
    tp_findings_write(&r->findings, &json, "findings");
    tp_json_close(&json, '}');
    TP_TRY(tp_strings_status(&r->changed, err));
    TP_TRY(tp_buf_status(&report->summary, err));
    TP_TRY(tp_findings_report(&r->findings, "error", &report->findings, err));
    return tp_buf_status(&report->json, err);
}

/* build.json comes last, so until all is done `verify` still finds the folder moved. */
static tp_status run(relocation *r, const char *to, tp_report *report, tp_error *err) {
    if (to) TP_TRY(tp_places_check_target(to, err));
    TP_TRY(open_folder(r, err));
    TP_TRY(tp_places_open(&r->places, &r->store, tp_json_text_of(r->built.record, "dir"), to, err));
    TP_TRY(relocate_manifests(r, "train_manifests", err));
    TP_TRY(relocate_manifests(r, "validation_manifests", err));
    TP_TRY(relocate_other_manifests(r, err));
    TP_TRY(relocate_trainers_files(r, err));
    if (r->has_ledger) TP_TRY(tp_store_commit(&r->store, err));
    TP_TRY(relocate_file(r, (tp_placed_file){r->built.name, tp_json_quote}, err));
    TP_TRY(tp_places_forget(&r->store, err));
    TP_TRY(make_report(r, report, err));
    if (r->findings.n_errors == 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "audio_missing",
                   "%s: it is relocated, but lacks the audio of %zu %s; copy that too", r->store.given_dir,
                   r->findings.n_errors, tp_plural(r->findings.n_errors, "entry", "entries"));
}

tp_status tp_relocate_run(const char *dir, const char *to, tp_report *report, tp_error *err) {
    relocation r = {TP_FINDINGS_EMPTY, TP_STORE_EMPTY};
    r.store.given_dir = dir;
    tp_status status = run(&r, to, report, err);
    tp_findings_free(&r.findings);
    tp_store_close(&r.store);
    tp_built_free(&r.built);
    tp_places_free(&r.places);
    tp_strings_free(&r.changed);
    tp_manifest_free(&r.manifest);
    tp_entry_free(&r.entry);
    tp_file_work_free(&r.file);
    tp_buf *buffers[] = {&r.path, &r.old_text, &r.new_text};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
    return status;
}
