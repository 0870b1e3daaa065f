#include "commands/verify/folder.h"

#include "base/hash.h"
#include "base/path.h"
#include "commands/verify/command.h"
#include "commands/verify/listed.h"
#include "commands/verify/loaded.h"
#include "commands/verify/unfinished.h"
#include "config/tokenizer_choice.h"
#include "config/tokenizer_setup.h"
#include "corpus/id_table.h"
#include "trainers/registry.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *path_in(tp_verify *verify, const char *name) {
    return tp_verify_string(verify, "%s/%s", verify->dir, name);
}

static bool holds(tp_verify *verify, const char *name) {
    tp_stamp stamp;
    return tp_file_stamp(path_in(verify, name), &stamp);
}

static tp_status add_dataset(tp_verify *verify, const tp_settings *settings, size_t n_sources, uint32_t files,
                             tp_dataset **added, tp_error *err) {
    TP_TRY(tp_training_add(&verify->training, n_sources, added, err));
    tp_dataset *dataset = *added;
    tp_settings_free(&dataset->signal);
    TP_TRY(tp_settings_copy(&dataset->signal, settings, err));
    dataset->dataset_class = TP_DATASET_CACHED;
    dataset->rate_hz = settings->rate_hz;
    dataset->sup_data_path = verify->is_own || tp_is_folder(path_in(verify, TP_SUP_DATA_FOLDER))
                                 ? path_in(verify, TP_SUP_DATA_FOLDER)
                                 : verify->dir;
    for (tp_kind file = 0; file < TP_N_TENSORS; file++) {
        const char *folder = tp_verify_string(verify, "%s/%s", dataset->sup_data_path, tp_kind_name(file));
        if (verify->is_own ? files & TP_BIT(file) : tp_is_folder(folder) || file == TP_KIND_PITCH)
            dataset->folders[file] = folder;
    }
    if (verify->training.n_speakers > 0) dataset->types |= TP_BIT(TP_TYPE_SPEAKER_ID);
    if (holds(verify, TP_DURATIONS_PT)) dataset->durs_file = path_in(verify, TP_DURATIONS_PT);
    if (dataset->folders[TP_KIND_PITCH] && holds(verify, TP_PITCH_STATS_JSON)) {
        dataset->pitch_norm.is_on = dataset->pitch_norm.has_default = true;
        dataset->pitch_norm.stats_path = path_in(verify, TP_PITCH_STATS_JSON);
    }
    return TP_OK;
}

/* The sizes of the two embeddings, from the tables themselves. */
static tp_status read_tables(tp_verify *verify, tp_id_table *symbols, tp_error *err) {
    tp_id_table speakers = {0};
    tp_status status = holds(verify, TP_SPEAKERS_JSON)
                           ? tp_id_table_read(path_in(verify, TP_SPEAKERS_JSON), NULL, &speakers, err)
                           : TP_OK;
    verify->training.n_speakers = speakers.size > 0 ? speakers.size : verify->is_own && status == TP_OK ? 0 : -1;
    verify->training.n_speakers_key = TP_SPEAKERS_JSON;
    tp_id_table_free(&speakers);
    TP_TRY(tp_verify_catch(verify, (tp_place){0}, status, err));
    status =
        holds(verify, TP_SYMBOLS_JSON) ? tp_id_table_read(path_in(verify, TP_SYMBOLS_JSON), NULL, symbols, err) : TP_OK;
    verify->n_symbols = status == TP_OK && symbols->size > 0 ? symbols->size : -1;
    return tp_verify_catch(verify, (tp_place){0}, status, err);
}

static tp_status map_text_tokens(tp_verify *verify, const tp_id_table *symbols, tp_error *err) {
    if (!verify->stores_text_tokens || !verify->tokenizer || verify->n_symbols < 0) return TP_OK;
    size_t size = tp_tokenizer_size(verify->tokenizer);
    if (!(verify->stored_ids = calloc(size, sizeof *verify->stored_ids))) return tp_fail_memory(err);
    for (size_t id = 0; id < size; id++)
        verify->stored_ids[id] = tp_id_table_find(symbols, tp_tokenizer_symbol(verify->tokenizer, id));
    return TP_OK;
}

/* People edit manifests and nemo.args on purpose, and what those say is checked in any case, so this only warns. */
static tp_status check_corpus_files(tp_verify *verify, tp_error *err) {
    const tp_ledger *ledger = &verify->ledger;
    for (size_t i = 0; i < ledger->ids.count; i++) {
        const char *id = tp_names_at(&ledger->ids, i);
        if (id[0] != '/' || !ledger->records[i].mask) continue;
        uint64_t hash = 0;
        if (!holds(verify, id + 1)) {
            TP_TRY(tp_verify_find(verify, TP_ERROR, "file_missing", (tp_place){0}, NULL, NULL, err, "%s is missing",
                                  path_in(verify, id + 1)));
            continue;
        }
        TP_TRY(tp_hash_file(path_in(verify, id + 1), &hash, err));
        if (hash != tp_record_file(ledger, &ledger->records[i], 0)->hash)
            TP_TRY(
                tp_verify_find(verify, TP_WARNING, "file_modified", (tp_place){0}, NULL,
                               "make the change in the build's inputs too, as the next build will set this file aside",
                               err, "%s is not what the build wrote", path_in(verify, id + 1)));
    }
    return TP_OK;
}

static tp_status fail_record(const char *path, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "bad_json", "%s: this is not as a build writes it; run the build again", path);
}

/* From the same folder as TTSDataset would see it. The manifests' paths are below where it was built. */
static void recast_for_featurizers(tp_verify *verify, const char *built_in, tp_dataset *dataset) {
    dataset->dataset_class = TP_DATASET_FEATURES;
    dataset->scales_peak = true;
    dataset->speaker_path = path_in(verify, TP_SPEAKERS_JSON);
    for (size_t i = 0; i < dataset->n_sources; i++) {
        dataset->sources[i].audio_dir =
            tp_verify_string(verify, "%s/" TP_AUDIO_FOLDER, built_in ? built_in : verify->dir);
        dataset->sources[i].feature_dir = path_in(verify, TP_FEATURES_FOLDER);
    }
    for (tp_kind file = 0; file < TP_N_TENSORS; file++) {
        if (dataset->folders[file]) dataset->folders[file] = tp_scheme_folder(&tp_nemo_features.scheme, file);
        dataset->made_with[file] = tp_settings_grid(&dataset->signal);
    }
    if (!dataset->folders[TP_KIND_PITCH] || !holds(verify, TP_FEATURE_STATS_JSON)) return;
    dataset->pitch_norm.is_on = dataset->pitch_norm.needs_speaker = true;
    dataset->pitch_norm.stats_path = path_in(verify, TP_FEATURE_STATS_JSON);
}

static tp_status add_built_dataset(tp_verify *verify, const cJSON *record, const char *key, const tp_settings *settings,
                                   tp_error *err) {
    const cJSON *names = cJSON_GetObjectItemCaseSensitive(record, key),
                *kinds = cJSON_GetObjectItemCaseSensitive(record, "sup_data");
    if (!cJSON_IsArray(names) || !cJSON_IsArray(kinds)) return fail_record(path_in(verify, TP_BUILD_JSON), err);
    if (!names->child) return TP_OK;
    uint32_t files = 0;
    for (const cJSON *kind = kinds->child; kind; kind = kind->next)
        for (tp_kind file = 0; file < TP_N_TENSORS; file++)
            if (cJSON_IsString(kind) && strcmp(kind->valuestring, tp_kind_name(file)) == 0) files |= TP_BIT(file);
    tp_dataset *dataset;
    TP_TRY(add_dataset(verify, settings, (size_t)cJSON_GetArraySize(names), files, &dataset, err));
    dataset->is_validation = verify->training.n_datasets > 1;
    size_t i = 0;
    for (const cJSON *name = names->child; name; name = name->next)
        dataset->sources[i++].manifest = path_in(verify, cJSON_IsString(name) ? name->valuestring : "");
    if (settings->layout == &tp_nemo_features.layout)
        recast_for_featurizers(verify, cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, "dir")), dataset);
    return TP_OK;
}

static tp_status check_place(tp_verify *verify, const cJSON *record, const tp_settings *settings, tp_error *err) {
    const char *built_in = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, "dir"));
    if (!built_in || tp_same_file(built_in, verify->dir)) return TP_OK;
    verify->moved_from = tp_verify_string(verify, "%s", built_in);
    bool is_gone =
        is_nemo(settings->layout) && !tp_is_folder(tp_verify_string(verify, "%s/" TP_AUDIO_FOLDER, built_in));
    return tp_verify_find(verify, is_gone ? TP_ERROR : TP_WARNING, "folder_moved", (tp_place){0}, NULL,
                          "where the source recordings are at hand, run the same build with -o set to this folder; "
                          "elsewhere, put the folder or a link to it at its old path",
                          err, "%s was built as %s, and its manifests and the trainer's settings still point there%s",
                          verify->dir, built_in, is_gone ? ", where there is no audio now" : "");
}

/* What the build has trimmed and filtered is not done again, as nemo.args turns it off. So these count only where the
 * given settings ask for something else. */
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

static tp_status describe_built(tp_verify *verify, const char *path, const cJSON *record, tp_settings *settings,
                                tp_error *err) {
    TP_TRY(tp_check_format(path, record, err));
    tp_status status = tp_settings_set_json(settings, cJSON_GetObjectItemCaseSensitive(record, "settings"), err);
    TP_TRY(status == TP_ERR_USAGE ? fail_record(path, err) : status);
    TP_TRY(overlay_given(settings, verify->request->settings, err));

    const char *tokens = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, "tokens"));
    verify->stores_text_tokens = tokens && strcmp(tokens, "text") == 0;
    TP_TRY(add_built_dataset(verify, record, "train_manifests", settings, err));
    TP_TRY(add_built_dataset(verify, record, "validation_manifests", settings, err));
    if (verify->training.n_datasets == 0) return fail_record(path, err);
    TP_TRY(check_place(verify, record, settings, err));
    TP_TRY(tp_ledger_read(path_in(verify, TP_STATE_LEDGER), &verify->ledger, err));
    return check_corpus_files(verify, err);
}

/* Whether the start of a JSON file looks like a manifest. */
static bool is_manifest(const char *path) {
    const char *extension = tp_path_extension(path);
    if (strcasecmp(extension, ".json") != 0 && strcasecmp(extension, ".jsonl") != 0) return false;
    char start[1 << 14] = {0};
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    size_t n_kept = 0;
    for (size_t i = 0; i < size; i++)
        if (start[i]) start[n_kept++] = start[i]; /* so that one in UTF-16 is reported rather than passed over */
    return memmem(start, n_kept, "\"audio_filepath\"", strlen("\"audio_filepath\"")) != NULL;
}

/* Only if every manifest's name says which it is. One such as all.json rightly holds the validation clips too. */
static void mark_validation_sets(tp_training *training) {
    tp_dataset *end = training->datasets + training->n_datasets;
    bool are_all_named = true, has_training = false;
    for (tp_dataset *dataset = training->datasets; dataset < end; dataset++) {
        const char *name = tp_path_name(dataset->sources[0].manifest);
        bool is_training = strcasestr(name, "train");
        dataset->is_validation =
            !is_training && (strcasestr(name, "val") || strcasestr(name, "dev") || strcasestr(name, "test"));
        are_all_named &= is_training || dataset->is_validation;
        has_training |= is_training;
    }
    for (tp_dataset *dataset = training->datasets; dataset < end; dataset++)
        dataset->is_validation &= are_all_named && has_training;
}

static tp_status describe_foreign(tp_verify *verify, tp_settings *settings, tp_error *err) {
    TP_TRY(tp_settings_overlay(settings, verify->request->settings, err));
    if (!tp_settings_is_given(settings, "layout")) settings->layout = tp_listed_guess_layout(verify);
    if (!is_nemo(settings->layout)) return TP_OK;
    struct dirent **names;
    int count = scandir(verify->dir, &names, NULL, alphasort);
    if (count < 0) return tp_fail_errno(err, "list", verify->dir);
    tp_status status = TP_OK;
    for (int i = 0; i < count; i++) {
        const char *path = path_in(verify, names[i]->d_name);
        tp_dataset *dataset;
        /* Each is a dataset of its own, as NeMo names cache files by what one dataset's paths have in common. */
        if (status == TP_OK && !tp_scheme_reserves(&tp_nemo.scheme, names[i]->d_name) && is_manifest(path) &&
            (status = add_dataset(verify, settings, 1, 0, &dataset, err)) == TP_OK)
            dataset->sources[0].manifest = path;
        free(names[i]);
    }
    free(names);
    if (status == TP_OK && verify->training.n_datasets > 1) mark_validation_sets(&verify->training);
    if (status == TP_OK && verify->training.n_datasets == 0)
        return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                       "%s: there is no " TP_BUILD_JSON
                       " and no manifest here; give the folder that holds them, or your "
                       "training command's YAML file with -c",
                       verify->dir);
    return status;
}

static tp_status describe(tp_verify *verify, tp_settings *settings, tp_id_table *symbols, cJSON **record,
                          tp_error *err) {
    TP_TRY(tp_settings_init(settings, tp_layouts, err));
    bool has_failed = !holds(verify, TP_BUILD_JSON) && holds(verify, TP_STATE_FAILED_BUILD);
    verify->is_own = has_failed || holds(verify, TP_BUILD_JSON);
    TP_TRY(tp_hydra_command_status(verify->request->settings->command, err));
    verify->rebuild = verify->is_own ? TP_FIX_MODIFIED : "prepare the manifests with `ttsprep build`";
    if (!verify->is_own && (holds(verify, TP_STATE_LEDGER) || tp_is_folder(path_in(verify, TP_STATE_SHARDS))))
        return tp_report_unfinished(verify, err);
    if (has_failed)
        TP_TRY(tp_verify_find(
            verify, TP_WARNING, "build_failed", (tp_place){0}, NULL, "see " TP_REJECTED_JSONL ", or raise max_rejected",
            err, "the build in %s rejected too many entries; those that it kept were checked", verify->dir));
    TP_TRY(read_tables(verify, symbols, err));
    if (verify->is_own) {
        const char *path = path_in(verify, has_failed ? TP_STATE_FAILED_BUILD : TP_BUILD_JSON);
        TP_TRY(tp_json_read(path, record, err));
        TP_TRY(describe_built(verify, path, *record, settings, err));
    } else {
        TP_TRY(describe_foreign(verify, settings, err));
    }
    if (!is_nemo(settings->layout)) return tp_settings_copy(&verify->listed_settings, settings, err);
    verify->language = tp_language_of(settings->language);
    if ((verify->lacks_tokenizer = tp_settings_choose_tokenizer(settings)))
        return tp_settings_check_tokenizer(settings, err);
    TP_TRY(tp_command_open_tokenizer(verify, settings, err));
    return map_text_tokens(verify, symbols, err);
}

tp_status tp_folder_describe(tp_verify *verify, tp_error *err) {
    const char *dir = verify->request->dir;
    if (!tp_is_folder(dir))
        return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                       "%s: no such folder; give a folder, or a NeMo YAML file with -c", dir);
    size_t size = strlen(dir);
    while (size > 1 && dir[size - 1] == '/') size--;
    verify->dir = tp_verify_string(verify, "%.*s", (int)size, dir);
    tp_settings settings;
    tp_id_table symbols = {0};
    cJSON *record = NULL;
    tp_status status = tp_verify_catch(verify, (tp_place){0}, describe(verify, &settings, &symbols, &record, err), err);
    cJSON_Delete(record);
    tp_id_table_free(&symbols);
    tp_settings_free(&settings);
    return status;
}
