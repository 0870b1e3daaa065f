#include "commands/verify/folder.h"

#include "base/file.h"
#include "base/path.h"
#include "commands/built.h"
#include "commands/verify/hashes.h"
#include "commands/verify/manifests.h"
#include "commands/verify/unfinished.h"
#include "trainers/registry.h"

#include <string.h>

/* A faulty table is left empty. */
static tp_status read_table(tp_verify *verify, const char *name, tp_id_table *table, bool *is_faulty, tp_error *err) {
    if (!tp_verify_holds(verify, name)) return TP_OK;
    tp_status status = tp_id_table_read(tp_verify_path(verify, name), NULL, table, err);
    if (status == TP_OK) return TP_OK;
    *is_faulty = true;
    tp_id_table_free(table);
    *table = (tp_id_table){0};
    return tp_verify_catch(verify, (tp_place){0}, status, err);
}

static tp_status read_tables(tp_verify *verify, tp_error *err) {
    TP_TRY(read_table(verify, TP_SPEAKERS_JSON, &verify->speakers, &verify->has_faulty_speakers, err));
    verify->has_speakers = tp_verify_holds(verify, TP_SPEAKERS_JSON) && !verify->has_faulty_speakers;
    return read_table(verify, TP_SYMBOLS_JSON, &verify->symbols, &(bool){false}, err);
}

/* Whether that place lacks a folder of audio or tensors that this one has. */
static bool lacks_data(tp_verify *verify, const char *place) {
    tp_buf here = {0}, there = {0};
    tp_error ignored; /* the buffers keep the failure */
    bool lacks_any = false;
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++)
        lacks_any |= tp_scheme_path(&verify->trainer->scheme, verify->dir, kind, NULL, &here, &ignored) == TP_OK &&
                     tp_scheme_path(&verify->trainer->scheme, place, kind, NULL, &there, &ignored) == TP_OK &&
                     tp_is_folder(here.data) && !tp_is_folder(there.data);
    verify->strings.failed |= here.failed || there.failed;
    tp_buf_free(&here);
    tp_buf_free(&there);
    return lacks_any;
}

/* A trainer that has its own index, and no file that names the place, trains wherever the folder lies. */
static tp_status check_place(tp_verify *verify, tp_error *err) {
    const char *place = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(verify->record, "dir"));
    if (!place || tp_same_file(place, verify->dir)) return TP_OK;
    verify->moved_from = tp_verify_string(verify, "%s", place);
    bool has_settings = verify->trainer->placed_files[0].name, exists = tp_is_folder(place);
    bool is_gone = !exists || lacks_data(verify, place);
    tp_buf fix = {0};
    tp_buf_puts(&fix, "ttsprep relocate");
    tp_put_path_word(&fix, verify->dir);
    tp_buf_puts(&fix, "  # unless you will train where the folder has that path");
    tp_status status = tp_buf_status(&fix, err);
    if (status == TP_OK)
        status = tp_verify_find(verify, is_gone && (has_settings || !verify->trainer->reader) ? TP_ERROR : TP_WARNING,
                                "folder_moved", (tp_place){0}, NULL, fix.data, err,
                                "the manifests%s in %s give its place as %s, which %s",
                                has_settings ? " and the trainer's settings" : "", verify->dir, place,
                                !exists   ? "does not exist here"
                                : is_gone ? "does not hold its data"
                                          : "is another folder");
    tp_buf_free(&fix);
    return status;
}

static tp_status check_outside_files(tp_verify *verify, const tp_built *built, tp_error *err) {
    const tp_placed_file *files = verify->trainer->placed_files;
    tp_buf text = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < TP_MAX_PLACED_FILES && files[i].name && status == TP_OK; i++)
        if (tp_file_try_read(tp_verify_path(verify, files[i].name), SIZE_MAX, &text, &(tp_stamp){0}))
            status = tp_built_warn_of_outside_files(built, files[i], tp_buf_text(&text),
                                                    "run the build again with its new path", &verify->findings, err);
    if (status == TP_OK) status = tp_buf_status(&text, err);
    tp_buf_free(&text);
    return status;
}

/* What the build has trimmed and filtered is not done again, as the trainer is told not to. So these count only where
 * the given settings ask for something else. */
static tp_status forget_what_is_done(const tp_settings *built, tp_settings *settings, tp_error *err) {
    if (tp_settings_trim_alike(built, settings)) settings->trim = false;
    if (settings->min_duration_s == built->min_duration_s) settings->min_duration_s = 0;
    if (settings->max_duration_s == built->max_duration_s) settings->max_duration_s = 0;
    bool is_same_list =
        settings->ignore_file && built->ignore_file && strcmp(settings->ignore_file, built->ignore_file) == 0;
    return is_same_list ? tp_settings_set(settings, "ignore_file", "null", err) : TP_OK;
}

static tp_status overlay_given(tp_settings *settings, const tp_settings *given, tp_error *err) {
    if (tp_settings_is_given(given, "tokenizer") && !tp_is_same_class(given->tokenizer, settings->tokenizer)) {
        TP_TRY(tp_settings_set(settings, "tokenizer_options", "null", err));
        TP_TRY(tp_settings_set(settings, "lexicon", "null", err));
    }
    tp_settings built;
    tp_status status = tp_settings_copy(&built, settings, err);
    if (status == TP_OK) status = tp_settings_overlay(settings, given, err);
    if (status == TP_OK) status = forget_what_is_done(&built, settings, err);
    tp_settings_free(&built);
    return status;
}

static bool lists_manifests(const cJSON *record) {
    const cJSON *training = cJSON_GetObjectItemCaseSensitive(record, "train_manifests"),
                *validation = cJSON_GetObjectItemCaseSensitive(record, "validation_manifests");
    return cJSON_IsArray(training) && cJSON_IsArray(validation) && (training->child || validation->child);
}

static tp_status open_built(tp_verify *verify, tp_built *built, tp_error *err) {
    TP_TRY(tp_built_read(verify->dir, built, err));
    TP_TRY(tp_settings_copy(&verify->settings, &built->settings, err));
    TP_TRY(overlay_given(&verify->settings, verify->request->settings, err));
    verify->trainer = tp_trainer_of(&verify->settings);
    if (!lists_manifests(built->record))
        return tp_fail(err, TP_ERR_DATA, "bad_json", "%s: this is not as a build writes it; run the build again",
                       built->path.data);
    verify->record = built->record;
    verify->built_kinds = built->kinds;
    TP_TRY(check_place(verify, err));
    TP_TRY(check_outside_files(verify, built, err));
    TP_TRY(tp_ledger_read(tp_verify_path(verify, TP_STATE_LEDGER), &verify->ledger, err));
    return tp_verify_catch(verify, (tp_place){0}, tp_hashes_check_index(verify, err), err);
}

static const tp_layout *recognise(tp_verify *verify) {
    for (const tp_layout *const *layout = tp_layouts; *layout; layout++) {
        const tp_reader *reader = (verify->trainer = (const tp_trainer *)*layout)->reader;
        if (reader && reader->recognises && reader->recognises(verify)) return *layout;
    }
    return tp_layouts[0];
}

static tp_status open_foreign(tp_verify *verify, tp_error *err) {
    tp_settings *settings = &verify->settings;
    TP_TRY(tp_settings_init(settings, tp_layouts, err));
    TP_TRY(tp_settings_overlay(settings, verify->request->settings, err));
    if (!tp_settings_is_given(settings, "layout")) settings->layout = recognise(verify);
    verify->trainer = tp_trainer_of(settings);
    if (verify->trainer->reader) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                   "%s: there is no " TP_BUILD_JSON
                   " here, which layout=%s needs; give a folder that `ttsprep build` wrote",
                   verify->dir, settings->layout->name);
}

static tp_status open_folder(tp_verify *verify, tp_built *built, tp_error *err) {
    bool has_record = tp_verify_holds(verify, TP_BUILD_JSON);
    verify->is_own = has_record || tp_verify_holds(verify, TP_STATE_FAILED_BUILD);
    TP_TRY(tp_hydra_command_status(verify->request->settings->command, err));
    verify->rebuild = verify->is_own ? TP_FIX_MODIFIED : "prepare the manifests with `ttsprep build`";
    if (!verify->is_own &&
        (tp_verify_holds(verify, TP_STATE_LEDGER) || tp_is_folder(tp_verify_path(verify, TP_STATE_SHARDS))))
        return tp_report_unfinished(verify, err);
    if (verify->is_own && !has_record)
        TP_TRY(tp_verify_find(
            verify, TP_WARNING, "build_failed", (tp_place){0}, NULL, "see " TP_REJECTED_JSONL ", or raise max_rejected",
            err, "the build in %s rejected too many entries; those that it kept were checked", verify->dir));
    TP_TRY(read_tables(verify, err));
    TP_TRY(verify->is_own ? open_built(verify, built, err) : open_foreign(verify, err));
    return tp_verify_take_reader(verify, verify->trainer->reader ? verify->trainer->reader : &tp_manifest_reader, err);
}

tp_status tp_folder_read(tp_verify *verify, tp_error *err) {
    const char *dir = verify->request->dir;
    if (!tp_is_folder(dir))
        return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                       "%s: no such folder; give a folder, or a %s YAML file with -c", dir,
                       tp_verify_trainer_name(verify));
    size_t size = strlen(dir);
    while (size > 1 && dir[size - 1] == '/') size--;
    verify->dir = tp_verify_string(verify, "%.*s", (int)size, dir);
    tp_built built = {0};
    tp_status status = tp_verify_catch(verify, (tp_place){0}, open_folder(verify, &built, err), err);
    if (status == TP_OK && verify->reader) status = verify->reader->read_index(verify, err);
    verify->record = NULL;
    tp_built_free(&built);
    return status;
}
