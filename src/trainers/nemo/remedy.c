#include "trainers/nemo/remedy.h"

#include "base/path.h"
#include "config/advice.h"

#include <string.h>

/* Only a pitch_fmin below any voice calls for a longer window, and its hop would leave fewer frames than tokens. */
#define MAX_WINDOW_S 0.1

#define AFTER_BUILD "  # then train with the overrides in " TP_NEMO_ARGS " there"

bool tp_remedy_mends_settings(const tp_verify *verify) {
    if (verify->dir || tp_training_of(verify)->sections.dataset_class != TP_DATASET_CACHED) return false;
    tp_error ignored;
    tp_settings suited = tp_settings_with_suitable_grid(verify->request->settings);
    return suited.win_samples <= MAX_WINDOW_S * suited.rate_hz &&
           tp_settings_check(verify->request->settings, &ignored) != TP_OK &&
           tp_settings_check(&suited, &ignored) == TP_OK;
}

static void put_word(tp_buf *command, const char *word) {
    tp_buf_putc(command, ' ');
    tp_shell_word(command, word);
}

static bool is_taken(const tp_verify *verify, const tp_names *taken, const char *name) {
    return tp_names_find(taken, name) != TP_NO_INDEX ||
           tp_scheme_reserves(&tp_nemo_trainer_for(verify, TP_DATASET_CACHED)->scheme, name) ||
           tp_scheme_reserves(&tp_nemo_trainer_for(verify, TP_DATASET_FEATURES)->scheme, name);
}

/* NeMo expands a manifest's ~, which a shell does not do within quotes. */
static tp_status expand_home(tp_verify *verify, const char **path, tp_error *err) {
    tp_buf expanded = {0};
    tp_status status = tp_path_expand_home(*path, &expanded, err);
    *path = tp_verify_string(verify, "%s", tp_buf_text(&expanded));
    tp_buf_free(&expanded);
    return status;
}

/* A build keeps its manifests' names, so one whose name is taken is first copied beside itself. */
static tp_status put_manifest(tp_verify *verify, const char *path, bool is_validation, tp_names *taken, tp_buf *copies,
                              tp_buf *command, tp_error *err) {
    TP_TRY(expand_home(verify, &path, err));
    const char *name = tp_path_name(path), *used = path;
    tp_stamp stamp;
    for (int copy = 2; is_taken(verify, taken, tp_path_name(used)) || (used != path && tp_file_stamp(used, &stamp));
         copy++)
        used = tp_verify_string(verify, "%.*s%d-%s", (int)(name - path), path, copy, name);
    if (used != path) {
        tp_buf_puts(copies, "cp -i");
        tp_put_path_word(copies, path);
        tp_put_path_word(copies, used);
        tp_buf_puts(copies, " && ");
    }
    if (is_validation) tp_buf_puts(command, " --val");
    tp_put_path_word(command, used);
    return tp_names_add(taken, tp_path_name(used), NULL, err);
}

static tp_status put_manifests(tp_verify *verify, tp_buf *copies, tp_buf *command, tp_error *err) {
    const tp_training *training = tp_training_of(verify);
    tp_names taken = {0};
    tp_status status = TP_OK;
    for (const tp_dataset *dataset = training->datasets; dataset < training->datasets + training->n_datasets; dataset++)
        for (size_t i = 0; i < dataset->n_sources && status == TP_OK; i++)
            if (!dataset->is_validation || !tp_training_trains_on(training, dataset->sources[i].manifest))
                status = put_manifest(verify, dataset->sources[i].manifest, dataset->is_validation, &taken, copies,
                                      command, err);
    tp_names_free(&taken);
    return status;
}

/* Beside the old cache, which is left as it is. */
static const char *output_folder(tp_verify *verify) {
    const char *cache = tp_training_of(verify)->datasets[0].sup_data_path;
    size_t size = cache ? strlen(cache) : 0;
    while (size > 0 && cache[size - 1] == '/') size--;
    size_t name_size = strlen("/" TP_SUP_DATA_FOLDER);
    if (size > name_size &&
        tp_is_folder(tp_verify_string(verify, "%.*s/" TP_STATE_FOLDER, (int)(size - name_size), cache)))
        size -= name_size; /* and not inside another build's folder */
    return size > 0 && cache[size - 1] != '.' ? tp_verify_string(verify, "%.*s-ttsprep", (int)size, cache)
                                              : "ttsprep-data";
}

static void put_config(tp_buf *command, const char *option, const tp_hydra_command *config) {
    put_word(command, option);
    tp_put_path_word(command, config->path);
    for (size_t i = 0; i < config->overrides.count; i++) put_word(command, config->overrides.items[i]);
}

static void put_settings(tp_verify *verify, tp_buf *command) {
    const tp_settings *settings = verify->request->settings;
    put_config(command, "-c", settings->command);
    /* A build cannot call the function, and counts from the loudest frame instead. */
    if (tp_training_of(verify)->datasets[0].has_trim_function) tp_buf_puts(command, " --set trim_ref=null");
    if (!tp_remedy_mends_settings(verify)) return;
    tp_buf grid = {0};
    tp_settings_suggest_grid(settings, &grid);
    command->failed |= grid.failed;
    for (char *rest = grid.data, *assignment; (assignment = strsep(&rest, " "));)
        tp_buf_printf(command, " --set %s", assignment);
    tp_buf_free(&grid);
}

static void put_compute_features(const tp_verify *verify, const tp_source *source, tp_buf *command) {
    tp_buf_puts(command, "ttsprep nemo compute_features --overwrite --manifest_path");
    tp_put_path_word(command, source->manifest);
    tp_buf_puts(command, " --audio_dir");
    tp_put_path_word(command, source->audio_dir);
    tp_buf_puts(command, " --feature_dir");
    tp_put_path_word(command, source->feature_dir);
    put_config(command, "--feature_config_path", verify->request->settings->command);
}

/* The training file serves as the script's own if the datasets use the featurizers at its top, as NeMo's all do. */
static bool has_shared_featurizers(tp_training *training) {
    const tp_node *shared = tp_yaml_peek(&training->yaml, "", "featurizers");
    for (size_t i = 0; i < training->n_datasets; i++)
        if (tp_yaml_peek(&training->yaml, training->datasets[i].key, "featurizers") != shared) return false;
    return shared != NULL;
}

static tp_status make_for_featurizers(tp_verify *verify, tp_error *err) {
    tp_training *training = tp_training_of(verify);
    verify->rebuild =
        "run `ttsprep nemo compute_features --overwrite` on each manifest, with this command's featurizers";
    if (!has_shared_featurizers(training)) return TP_OK;
    tp_buf command = {0};
    for (const tp_dataset *dataset = training->datasets; dataset < training->datasets + training->n_datasets; dataset++)
        for (size_t i = 0; i < dataset->n_sources; i++) {
            if (command.size > 0) tp_buf_puts(&command, " && ");
            put_compute_features(verify, &dataset->sources[i], &command);
        }
    if (command.size > 0)
        verify->rebuild = tp_verify_string(
            verify, "%s  # this replaces the features there; then renew the statistics with compute_feature_stats",
            tp_buf_text(&command));
    tp_status status = tp_buf_status(&command, err);
    tp_buf_free(&command);
    return status;
}

tp_status tp_remedy_make(tp_verify *verify, tp_error *err) {
    if (tp_training_of(verify)->sections.dataset_class == TP_DATASET_FEATURES) return make_for_featurizers(verify, err);
    tp_buf copies = {0}, command = {0};
    const char *dir = output_folder(verify);
    tp_buf_puts(&command, "ttsprep build");
    tp_status status = put_manifests(verify, &copies, &command, err);
    tp_buf_puts(&command, " -o");
    tp_put_path_word(&command, dir);
    const char *checkpoint = tp_reading_of(verify)->checkpoint;
    if (checkpoint) { /* whose own settings are the only ones that it is sure to load */
        tp_buf_puts(&command, " -c");
        tp_put_path_word(&command, checkpoint);
    } else {
        put_settings(verify, &command);
    }
    tp_buf_puts(&command, checkpoint ? "  # then train by the command that it prints" : AFTER_BUILD);
    verify->rebuild = tp_verify_string(verify, "%s%s", tp_buf_text(&copies), tp_buf_text(&command));
    if (status == TP_OK && (copies.failed || command.failed)) status = tp_fail_memory(err);
    tp_buf_free(&copies);
    tp_buf_free(&command);
    return status;
}

const char *tp_remedy_with(tp_verify *verify, const char *words) {
    size_t size = strlen(verify->rebuild), comment_size = strlen(AFTER_BUILD);
    if (size < comment_size || strcmp(verify->rebuild + size - comment_size, AFTER_BUILD) != 0) return NULL;
    tp_buf command = {0};
    tp_buf_printf(&command, "%.*s %s" AFTER_BUILD, (int)(size - comment_size), verify->rebuild, words);
    pthread_mutex_lock(&verify->lock);
    tp_strings *strings = &verify->strings;
    const char *kept = strings->count > 0 ? strings->items[strings->count - 1] : "";
    if (strcmp(kept, tp_buf_text(&command)) != 0) /* every entry of a corpus may ask for the same */
        kept = tp_verify_string(verify, "%s", tp_buf_text(&command));
    strings->failed |= command.failed;
    pthread_mutex_unlock(&verify->lock);
    tp_buf_free(&command);
    return kept;
}
