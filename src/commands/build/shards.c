#include "commands/build/shards.h"

#include "base/hash.h"
#include "base/path.h"
#include "commands/align/stage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t tp_manifests_hash(const tp_corpus *corpus) {
    uint64_t hash = 0;
    for (size_t i = 0; i < corpus->n_manifests; i++)
        hash = tp_hash_bytes(hash, corpus->manifests[i].text.data, corpus->manifests[i].text.size);
    return hash;
}

static uint64_t hash_table(uint64_t hash, const tp_id_table *table) {
    hash = tp_hash_bytes(hash, table->names.text.data, table->names.text.size);
    return tp_hash_bytes(hash, table->ids.data, table->ids.count * sizeof *table->ids.data);
}

static void put_hash(tp_json *json, const char *key, uint64_t hash) {
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    tp_json_string(json, key, digits);
}

static void put_strings(tp_json *json, const char *key, const char *const *items, size_t count) {
    tp_json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) tp_json_string(json, NULL, items[i]);
    tp_json_close(json, ']');
}

static void put_record(const tp_build *build, const char *working_dir, tp_json *json) {
    const tp_request *request = build->request;
    const tp_hydra_command *command = request->settings->command;
    tp_json_open(json, NULL, '{');
    tp_json_int(json, "shard", request->shard.index);
    tp_json_int(json, "shards", request->shard.count);
    tp_json_string(json, "working_directory", working_dir);
    tp_json_open(json, "made_with", '{');
    tp_json_string(json, "ttsprep_version", TP_VERSION);
    tp_json_string(json, "simd", tp_simd_name(build->simd));
    tp_json_bool(json, "features_on_cuda", request->device == TP_DEVICE_CUDA);

    put_strings(json, "train_manifests", request->train_manifests.items, request->train_manifests.count);
    put_strings(json, "validation_manifests", request->validation_manifests.items, request->validation_manifests.count);
    tp_json_string(json, "config", request->config);
    put_strings(json, "hydra_overrides", command ? (const char *const *)command->overrides.items : NULL,
                command ? command->overrides.count : 0);
    tp_json_bool(json, "refit", request->refit);
    tp_settings_write(request->settings, json, "settings");
    put_hash(json, "manifest_contents", tp_manifests_hash(&build->corpus));
    if (tp_corpus_aligns(&build->corpus)) put_hash(json, "aligner_model_contents", build->aligning.model_hash);
    if (build->corpus.text.phonemizer)
        tp_json_string(json, "espeak_version", tp_phonemizer_version(build->corpus.text.phonemizer));
    put_hash(json, "id_tables", hash_table(hash_table(0, &build->corpus.symbols), &build->corpus.speakers));
    tp_json_close(json, '}');
    tp_json_close(json, '}');
}

tp_status tp_shard_write_record(const tp_build *build, tp_error *err) {
    tp_buf path = {0}, text = {0};
    tp_status status = tp_path_real(".", &path, err);
    if (status == TP_OK) put_record(build, path.data, &(tp_json){.out = &text, .indent = 2});
    if (status == TP_OK) status = tp_shard_path(build->store.dir.data, build->store.shard, ".json", &path, err);
    if (status == TP_OK) status = tp_file_write_buf(path.data, &text, err);
    tp_buf_free(&path);
    tp_buf_free(&text);
    return status;
}
