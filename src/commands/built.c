#include "commands/built.h"

#include "base/file.h"
#include "base/path.h"
#include "trainers/registry.h"

#include <string.h>

static tp_status find_record(const char *dir, tp_built *built, tp_error *err) {
    tp_file_facts found = {0};
    if (dir) TP_TRY(tp_file_look(dir, true, &found, err));
    if (!found.is_folder)
        return tp_fail(err, TP_ERR_USAGE, "not_a_dataset", "%s: no such folder; give one that `ttsprep build` wrote",
                       dir ? dir : "");
    TP_TRY(tp_path_join(dir, built->name = TP_BUILD_JSON, &built->path, err));
    TP_TRY(tp_file_look(built->path.data, true, &found, err));
    if (found.is_file) return TP_OK;
    TP_TRY(tp_path_join(dir, built->name = TP_STATE_FAILED_BUILD, &built->path, err));
    TP_TRY(tp_file_look(built->path.data, true, &found, err));
    if (found.is_file) return TP_OK;
    TP_TRY(tp_path_join(dir, TP_STATE_FOLDER, &built->path, err));
    if (tp_is_folder(built->path.data))
        return tp_fail(err, TP_ERR_DATA, "build_unfinished",
                       "%s has no " TP_BUILD_JSON
                       ", so no build has finished there; run `ttsprep build` to its end, or merge its shards",
                       dir);
    return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                   "%s: no build wrote this folder; run `ttsprep build MANIFEST -o DIR`, and give that DIR", dir);
}

static tp_status fail_damaged(const char *path, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "bad_json", "%s: this is not as a build writes it; run the build again", path);
}

tp_status tp_built_read(const char *dir, tp_built *built, tp_error *err) {
    TP_TRY(find_record(dir, built, err));
    const char *path = built->path.data;
    TP_TRY(tp_json_read(path, &built->record, err));
    TP_TRY(tp_check_format(path, built->record, err));
    const cJSON *settings = cJSON_GetObjectItemCaseSensitive(built->record, "settings"),
                *kinds = cJSON_GetObjectItemCaseSensitive(built->record, "sup_data");
    if (!cJSON_IsObject(settings) || !cJSON_IsArray(kinds)) return fail_damaged(path, err);
    TP_TRY(tp_settings_init(&built->settings, tp_layouts, err));
    tp_status status = tp_settings_set_json(&built->settings, settings, err);
    TP_TRY(status == TP_ERR_USAGE ? fail_damaged(path, err) : status);
    for (const cJSON *name = kinds->child; name; name = name->next) {
        tp_kind kind = cJSON_IsString(name) ? tp_kind_named(name->valuestring) : TP_N_KINDS;
        if (kind < TP_N_TENSORS) built->kinds |= TP_BIT(kind);
    }
    return TP_OK;
}

tp_status tp_built_warn_of_outside_files(const tp_built *built, tp_placed_file file, const char *text, const char *fix,
                                         tp_findings *findings, tp_error *err) {
    const char *paths[] = {built->settings.lexicon, tp_json_text_of(built->record, "checkpoint")};
    tp_buf quoted = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < TP_COUNT(paths) && status == TP_OK; i++) {
        if (!paths[i] || !*paths[i] || !tp_is_missing(paths[i])) continue;
        tp_buf_clear(&quoted);
        (file.quote ? file.quote : tp_buf_puts)(&quoted, paths[i]);
        if ((status = tp_buf_status(&quoted, err)) == TP_OK && strstr(text, quoted.data))
            status = tp_findings_note(findings, TP_WARNING, "outside_file", (tp_place){0}, err,
                                      "%s names %s, which is not here; copy it to that path, or %s", file.name,
                                      paths[i], fix);
    }
    tp_buf_free(&quoted);
    return status;
}

void tp_built_free(tp_built *built) {
    tp_buf_free(&built->path);
    cJSON_Delete(built->record);
    tp_settings_free(&built->settings);
}
