#include "trainers/nemo/index.h"

#include "base/archive.h"
#include "base/words.h"
#include "corpus/pitch_stats.h"
#include "corpus/tokenizers.h"
#include "text/python_file.h"
#include "trainers/nemo/args.h"
#include "trainers/nemo/checkpoint.h"
#include "trainers/nemo/finetuning.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/vocoder_model.h"

#include <stdlib.h>

bool tp_nemo_can_use_durations(const tp_corpus *corpus) {
    for (size_t i = 0; i < corpus->n_items; i++)
        if (tp_item_is_kept(&corpus->items[i]) && !corpus->items[i].fits_text_tokens) return false;
    return corpus->has_durations;
}

/* All but what is known only after the workers. */
static tp_nemo_folder folder_of(const tp_corpus *corpus, const tp_names *train, const tp_names *validation) {
    return (tp_nemo_folder){.dir = corpus->store->dir.data,
                            .train_manifests = train,
                            .validation_manifests = validation,
                            .settings = corpus->settings,
                            .tokenizer = tp_tokenizer_to_name(corpus),
                            .tokenizer_settings = &corpus->text.settings,
                            .language = tp_alphabet_language(&corpus->text.alphabet),
                            .n_speakers = tp_corpus_n_speakers(corpus),
                            .has_speakers = corpus->speakers.size > 0,
                            .is_for_vocoder = corpus->rules->reads_only_audio,
                            .is_for_featurizers = strcmp(corpus->settings->layout->name, TP_NEMO_FEATURES_LAYOUT) == 0};
}

/* Leaves in `yaml` the configuration as nemo.args will make it. */
static tp_status apply_args(const tp_corpus *corpus, tp_yaml *yaml, tp_error *err) {
    tp_names manifests = {0};
    tp_buf args = {0};
    tp_nemo_folder folder = folder_of(corpus, &manifests, &manifests);
    tp_status status = tp_names_add(&manifests, "", NULL, err);
    if (status == TP_OK) status = tp_nemo_args(&folder, &args, err);
    for (char *rest = args.data, *line; status == TP_OK && (line = strsep(&rest, "\n")) && *line;)
        status = tp_config_override(yaml->config, line, err);
    tp_names_free(&manifests);
    tp_buf_free(&args);
    return status;
}

static tp_status check_checkpoint(const tp_corpus *corpus, tp_yaml *yaml, tp_findings *findings, tp_error *err) {
    bool is_vocoder = corpus->rules->reads_only_audio;
    if (!is_vocoder && !tp_yaml_peek(yaml, "", TP_INIT_KEY)) return tp_yaml_status(yaml, err);
    TP_TRY(apply_args(corpus, yaml, err));
    if (is_vocoder) TP_TRY(tp_vocoder_check_model(yaml, findings, err));
    TP_TRY(tp_finetuning_check(
        &(tp_finetuning){yaml, corpus->text.tokenizer, NULL, corpus->settings->layouts, findings}, err));
    for (size_t i = 0; i < findings->count; i++) {
        tp_finding found = tp_findings_at(findings, i);
        if (found.severity == TP_ERROR)
            return tp_fail(err, TP_ERR_USAGE, found.code, "%s; %s", found.message, found.fix);
        TP_TRY(tp_findings_add(corpus->findings, &found, err));
    }
    return TP_OK;
}

tp_status tp_nemo_check_checkpoint(const tp_corpus *corpus, tp_error *err) {
    if (!corpus->settings->command) return TP_OK;
    tp_yaml yaml;
    tp_findings findings = TP_FINDINGS_EMPTY;
    tp_yaml_open(&yaml, corpus->settings->command);
    tp_status status = check_checkpoint(corpus, &yaml, &findings, err);
    tp_findings_free(&findings);
    tp_yaml_close(&yaml);
    return status;
}

static tp_status fill_args(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    tp_names train = {0}, validation = {0};
    int64_t n_training_clips = 0;
    tp_status status = TP_OK;
    for (size_t i = 0; i < corpus->n_items && status == TP_OK; i++) { /* NeMo cannot load a set with no entries */
        const tp_item *item = &corpus->items[i];
        const char *name = tp_path_name(corpus->manifests[item->manifest].path.data);
        n_training_clips += tp_item_is_kept(item) && tp_item_is_training(corpus, item);
        if (tp_item_is_kept(item))
            status = tp_names_add(tp_item_is_training(corpus, item) ? &train : &validation, name, NULL, err);
    }
    tp_pitch_stats pitch = tp_pitch_stats_of_training(corpus);
    tp_nemo_folder folder = folder_of(corpus, &train, &validation);
    folder.has_durations_file = !folder.is_for_featurizers && tp_nemo_can_use_durations(corpus);
    folder.n_training_clips = n_training_clips;
    folder.pitch_mean_hz = pitch.mean_hz;
    folder.pitch_std_hz = pitch.std_hz;
    if (status == TP_OK) status = tp_nemo_args(&folder, tp_index_text(out), err);
    tp_names_free(&train);
    tp_names_free(&validation);
    return status;
}

static tp_status fill_member(tp_index_writer *out, tp_error *err) {
    return tp_file_or_member_read(out->topic, TP_PYTHON_FILE_MAX_BYTES, tp_index_text(out), err);
}

static tp_status fill_yaml(tp_index_writer *out, tp_error *err) {
    return tp_checkpoint_put_yaml(out->corpus->settings->command, tp_index_text(out), err);
}

static tp_status unpack_checkpoint(tp_index_writer *out, tp_yaml *yaml, const char *archive, tp_error *err) {
    for (const char *const *key = tp_artifact_keys; *key; key++) {
        const tp_node *node = tp_yaml_peek(yaml, "model", *key);
        if (!node || !tp_starts_with(node->text, archive)) continue;
        const char *name = tp_strings_add(&yaml->strings, TP_UNPACKED_FOLDER "/%s", tp_path_name(node->text));
        TP_TRY(tp_yaml_status(yaml, err));
        TP_TRY(tp_index_make_folder(out, TP_UNPACKED_FOLDER, err));
        TP_TRY(tp_index_write(out, name, fill_member, node->text, err));
    }
    TP_TRY(tp_yaml_status(yaml, err));
    return tp_index_write(out, TP_FINETUNE_YAML, fill_yaml, NULL, err);
}

tp_status tp_nemo_write_command(tp_index_writer *out, tp_error *err) {
    const tp_hydra_command *command = out->corpus->settings->command;
    TP_TRY(tp_index_write(out, TP_NEMO_ARGS, fill_args, NULL, err));
    if (!command || !command->archive) return TP_OK;
    tp_yaml yaml;
    tp_yaml_open(&yaml, command);
    tp_status status = unpack_checkpoint(out, &yaml, command->archive, err);
    tp_yaml_close(&yaml);
    return status;
}

typedef struct {
    const char **ids;
    tp_tensor *tensors;
    size_t count;
    tp_buf values;

} all_durations;

static tp_status gather_durations(tp_index_writer *out, all_durations *all, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    for (size_t i = 0; i < corpus->n_items; i++) {
        if (!tp_item_is_kept(&corpus->items[i])) continue;
        tp_tensor tensor;
        TP_TRY(tp_index_read_back(out, &corpus->items[i], TP_KIND_DURATIONS, &tensor, err));
        tp_buf_append(&all->values, tensor.data, (size_t)tensor.shape[0] * sizeof(int64_t));
        all->ids[all->count] = tp_item_id(corpus, &corpus->items[i]);
        all->tensors[all->count++] = tensor;
    }
    TP_TRY(tp_buf_status(&all->values, err));
    for (size_t i = 0, offset = 0; i < all->count; offset += (size_t)all->tensors[i++].shape[0] * sizeof(int64_t))
        all->tensors[i].data = all->values.data + offset;
    return TP_OK;
}

static tp_status fill_durations(tp_index_writer *out, tp_error *err) {
    all_durations all = {.ids = calloc(out->corpus->n_items, sizeof *all.ids),
                         .tensors = calloc(out->corpus->n_items, sizeof *all.tensors)};
    tp_status status = all.ids && all.tensors ? gather_durations(out, &all, err) : tp_fail_memory(err);
    if (status == TP_OK) status = tp_pt_encode_dict(all.ids, all.tensors, all.count, tp_index_text(out), err);
    free(all.ids);
    free(all.tensors);
    tp_buf_free(&all.values);

    return status;
}

tp_status tp_nemo_write_cached_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_pitch_stats_write(out, TP_PITCH_STATS_JSON, false, err));
    if (tp_nemo_can_use_durations(out->corpus)) TP_TRY(tp_index_write(out, TP_DURATIONS_PT, fill_durations, NULL, err));
    return tp_nemo_write_command(out, err);
}

tp_status tp_nemo_write_feature_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_pitch_stats_write(out, TP_FEATURE_STATS_JSON, true, err));
    return tp_nemo_write_command(out, err);
}
