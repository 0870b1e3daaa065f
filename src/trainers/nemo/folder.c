#include "trainers/nemo/folder.h"

#include "base/path.h"
#include "config/tokenizer_choice.h"
#include "config/tokenizer_setup.h"
#include "trainers/foreign_folder.h"
#include "trainers/nemo/command_checks.h"

#include <stdlib.h>
#include <string.h>

static tp_status add_dataset(tp_verify *verify, size_t n_sources, tp_dataset **added, tp_error *err) {
    const tp_settings *settings = &verify->settings;
    TP_TRY(tp_training_add(tp_training_of(verify), n_sources, added, err));
    tp_dataset *dataset = *added;
    tp_settings_free(&dataset->signal);
    TP_TRY(tp_settings_copy(&dataset->signal, settings, err));
    dataset->dataset_class = TP_DATASET_CACHED;
    dataset->rate_hz = settings->rate_hz;
    dataset->sup_data_path = verify->is_own || tp_is_folder(tp_verify_path(verify, TP_SUP_DATA_FOLDER))
                                 ? tp_verify_path(verify, TP_SUP_DATA_FOLDER)
                                 : verify->dir;
    for (tp_kind file = 0; file < TP_N_TENSORS; file++) {
        const char *folder = tp_verify_string(verify, "%s/%s", dataset->sup_data_path, tp_kind_name(file));
        if (verify->is_own ? verify->built_kinds & TP_BIT(file) : tp_is_folder(folder) || file == TP_KIND_PITCH)
            dataset->folders[file] = folder;
    }
    if (tp_training_of(verify)->n_speakers > 0) dataset->types |= TP_BIT(TP_TYPE_SPEAKER_ID);
    if (tp_verify_holds(verify, TP_DURATIONS_PT)) dataset->durs_file = tp_verify_path(verify, TP_DURATIONS_PT);
    if (dataset->folders[TP_KIND_PITCH] && tp_verify_holds(verify, TP_PITCH_STATS_JSON)) {
        dataset->pitch_norm.is_on = dataset->pitch_norm.has_default = true;
        dataset->pitch_norm.stats_path = tp_verify_path(verify, TP_PITCH_STATS_JSON);
    }
    return TP_OK;
}

/* From the same folder as TTSDataset would see it. The manifests' paths are below where it was built. */
static void recast_for_featurizers(tp_verify *verify, const char *built_in, tp_dataset *dataset) {
    dataset->dataset_class = TP_DATASET_FEATURES;
    dataset->scales_peak = true;
    dataset->speaker_path = tp_verify_path(verify, TP_SPEAKERS_JSON);
    for (size_t i = 0; i < dataset->n_sources; i++) {
        dataset->sources[i].audio_dir =
            tp_verify_string(verify, "%s/" TP_AUDIO_FOLDER, built_in ? built_in : verify->dir);
        dataset->sources[i].feature_dir = tp_verify_path(verify, TP_FEATURES_FOLDER);
    }
    for (tp_kind file = 0; file < TP_N_TENSORS; file++) {
        if (dataset->folders[file]) dataset->folders[file] = tp_scheme_folder(&verify->trainer->scheme, file);
        dataset->made_with[file] = tp_settings_grid(&dataset->signal);
    }
    if (!dataset->folders[TP_KIND_PITCH] || !tp_verify_holds(verify, TP_FEATURE_STATS_JSON)) return;
    dataset->pitch_norm.is_on = dataset->pitch_norm.needs_speaker = true;
    dataset->pitch_norm.stats_path = tp_verify_path(verify, TP_FEATURE_STATS_JSON);
}

static tp_status add_built_dataset(tp_verify *verify, const char *key, tp_error *err) {
    const cJSON *names = cJSON_GetObjectItemCaseSensitive(verify->record, key);
    if (!names->child) return TP_OK;
    tp_dataset *dataset;
    TP_TRY(add_dataset(verify, (size_t)cJSON_GetArraySize(names), &dataset, err));
    dataset->is_validation = tp_training_of(verify)->n_datasets > 1;
    size_t i = 0;
    for (const cJSON *name = names->child; name; name = name->next)
        dataset->sources[i++].manifest = tp_verify_path(verify, cJSON_IsString(name) ? name->valuestring : "");
    if (verify->trainer == tp_nemo_trainer_for(verify, TP_DATASET_FEATURES))
        recast_for_featurizers(verify, cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(verify->record, "dir")),
                               dataset);
    return TP_OK;
}

/* Each manifest is a dataset of its own, as NeMo names cache files by what one dataset's paths have in common. */
static tp_status add_foreign_datasets(tp_verify *verify, tp_strings *paths, tp_error *err) {
    TP_TRY(tp_folder_manifests(verify, paths, err));
    for (size_t i = 0; i < paths->count; i++) {
        tp_dataset *dataset;
        TP_TRY(add_dataset(verify, 1, &dataset, err));
        dataset->sources[0].manifest = tp_verify_string(verify, "%s", paths->items[i]);
        dataset->is_validation = tp_is_named_for_validation(paths, i);
    }
    if (paths->count > 0) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                   "%s: there is no " TP_BUILD_JSON " and no manifest here; give the folder that holds them, or your "
                   "training command's YAML file with -c",
                   verify->dir);
}

tp_status tp_nemo_add_folder_datasets(tp_verify *verify, tp_error *err) {
    if (verify->is_own) {
        TP_TRY(add_built_dataset(verify, "train_manifests", err));
        return add_built_dataset(verify, "validation_manifests", err);
    }
    tp_strings paths = {0};
    tp_status status = add_foreign_datasets(verify, &paths, err);
    tp_strings_free(&paths);
    return status;
}

static tp_status map_text_tokens(tp_verify *verify, const tp_tokenizer *tokenizer, tp_error *err) {
    bool stores_text_tokens = strcmp(tp_json_text_of(verify->record, "tokens"), "text") == 0;
    if (!stores_text_tokens || !tokenizer || verify->symbols.size == 0) return TP_OK;
    size_t size = tp_tokenizer_size(tokenizer);
    if (!(verify->stored_ids = calloc(size, sizeof *verify->stored_ids))) return tp_fail_memory(err);
    for (size_t id = 0; id < size; id++)
        verify->stored_ids[id] = tp_id_table_find(&verify->symbols, tp_tokenizer_symbol(tokenizer, id));
    return TP_OK;
}

tp_status tp_nemo_describe_folder(tp_verify *verify, tp_error *err) {
    tp_nemo_reading *reading = tp_reading_of(verify);
    const tp_settings *settings = &verify->settings;
    bool has_one_voice = verify->is_own && !verify->has_faulty_speakers;
    reading->training.n_speakers = verify->speakers.size > 0 ? verify->speakers.size : has_one_voice ? 0 : -1;
    reading->training.n_speakers_key = TP_SPEAKERS_JSON;
    TP_TRY(tp_nemo_add_folder_datasets(verify, err));
    reading->language = tp_language_of(settings->language);
    if ((reading->lacks_tokenizer = tp_settings_choose_tokenizer(settings)))
        return tp_settings_check_tokenizer(settings, err);
    TP_TRY(tp_command_open_tokenizer(verify, settings, err));
    return map_text_tokens(verify, reading->tokenizer, err);
}
