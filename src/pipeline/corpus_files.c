#include "pipeline/corpus_files.h"

#include "core/path.h"
#include "layouts/nemo_args.h"
#include "layouts/nemo_manifest.h"
#include "pipeline/listed_files.h"
#include "pipeline/pitch_stats.h"
#include "pipeline/splits.h"
#include "pipeline/tables.h"
#include "pipeline/tokenizers.h"

#include <stdlib.h>

static tp_status fill_manifest(tp_corpus_writer *out, tp_error *err) {
    const tp_build *build = out->build;
    for (size_t i = 0; i < build->n_items; i++) {
        const tp_item *item = &build->items[i];
        if (&build->manifests[item->manifest] != out->topic || !tp_item_is_kept(item)) continue;
        const tp_clip_facts *facts = &tp_item_record(build, item)->facts;
        tp_file_kind audio = facts->linked_file ? (tp_file_kind)(facts->linked_file - 1) : TP_FILE_WAV;
        TP_TRY(tp_item_parse(build, item, &out->entry, err));
        TP_TRY(tp_output_path(build, audio, tp_item_id(build, item), &out->scratch, err));
        TP_TRY(tp_entry_text_write_out(build, &out->entry, &out->spoken, err));
        tp_prepared_entry prepared = {out->scratch.data, tp_buf_text(&out->spoken.text), tp_facts_output_samples(facts),
                                      tp_speaker_name(build, item->speaker), item->speaker};
        TP_TRY(tp_nemo_manifest_line(&out->entry, &prepared, &build->grid, &out->writer.pending, err));
        TP_TRY(tp_writer_drain(&out->writer, err));
    }
    return TP_OK;
}

static tp_status fill_rejected(tp_corpus_writer *out, tp_error *err) {
    const tp_findings *findings = &out->build->findings;
    for (size_t i = 0; i < findings->count; i++) {
        tp_finding f = tp_findings_at(findings, i);
        if (f.severity != TP_ERROR) continue;
        tp_buf_clear(&out->text);
        tp_buf_printf(&out->text, "%s%s%s", f.message, f.fix ? "; " : "", f.fix ? f.fix : "");
        TP_TRY(tp_buf_status(&out->text, err));
        tp_json json = {.out = &out->writer.pending};
        tp_json_open(&json, NULL, '{');
        tp_json_string(&json, "manifest", f.place.manifest);
        tp_json_int(&json, "line", (int64_t)f.place.line);
        tp_json_string(&json, "audio_filepath", f.place.audio_filepath);
        tp_json_string(&json, "code", f.code);
        tp_json_string(&json, "message", out->text.data);
        tp_json_close(&json, '}');
        TP_TRY(tp_writer_drain(&out->writer, err));
    }
    return TP_OK;
}

static tp_status fill_symbols(tp_corpus_writer *out, tp_error *err) {
    return tp_id_table_encode(&out->build->symbols, &out->writer.pending, err);
}

static tp_status fill_speakers(tp_corpus_writer *out, tp_error *err) {
    if (out->build->settings->layout == TP_LAYOUT_FASTSPEECH2)
        return tp_listed_speakers_encode(out->build, &out->writer.pending, err);
    return tp_id_table_encode(&out->build->speakers, &out->writer.pending, err);
}

static tp_status fill_pitch_stats(tp_corpus_writer *out, tp_error *err) {
    return tp_pitch_stats_encode(out->build, &out->writer.pending, err);
}

static tp_status fill_nemo_args(tp_corpus_writer *out, tp_error *err) {
    const tp_build *build = out->build;
    tp_names train = {0}, validation = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < build->n_items && status == TP_OK; i++) { /* NeMo cannot load a set with no entries */
        const tp_item *item = &build->items[i];
        const char *name = tp_path_name(build->manifests[item->manifest].path.data);
        if (tp_item_is_kept(item))
            status = tp_names_add(tp_item_is_training(build, item) ? &train : &validation, name, NULL, err);
    }
    tp_pitch_stats pitch = tp_pitch_stats_of_training(build);
    tp_nemo_folder folder = {.dir = build->dir.data,
                             .train_manifests = &train,
                             .validation_manifests = &validation,
                             .settings = build->settings,
                             .tokenizer = tp_tokenizer_for_nemo(build),
                             .tokenizer_settings = &build->text_settings,
                             .n_speakers = build->speakers.size > 1 ? build->speakers.size : 1,
                             .has_speakers = build->speakers.size > 0,
                             .has_durations_file = tp_has_nemo_durations(build),
                             .pitch_mean_hz = pitch.mean_hz,
                             .pitch_std_hz = pitch.std_hz};
    if (status == TP_OK) status = tp_nemo_args(&folder, &out->writer.pending, err);
    tp_names_free(&train);
    tp_names_free(&validation);
    return status;
}

typedef struct {
    const char **ids;
    tp_tensor *tensors;
    size_t count;
    tp_buf values;

} all_durations;

static tp_status gather_durations(tp_corpus_writer *out, all_durations *all, tp_error *err) {
    const tp_build *build = out->build;
    for (size_t i = 0; i < build->n_items; i++) {
        if (!tp_item_is_kept(&build->items[i])) continue;
        tp_tensor tensor;
        TP_TRY(tp_corpus_read_back(out, &build->items[i], TP_FILE_DURATIONS, &tensor, err));
        tp_buf_append(&all->values, tensor.data, (size_t)tensor.shape[0] * sizeof(int64_t));
        all->ids[all->count] = tp_item_id(build, &build->items[i]);
        all->tensors[all->count++] = tensor;
    }
    TP_TRY(tp_buf_status(&all->values, err));
    for (size_t i = 0, offset = 0; i < all->count; offset += (size_t)all->tensors[i++].shape[0] * sizeof(int64_t))
        all->tensors[i].data = all->values.data + offset;
    return TP_OK;
}

static tp_status fill_durations(tp_corpus_writer *out, tp_error *err) {
    all_durations all = {.ids = calloc(out->build->n_items, sizeof *all.ids),
                         .tensors = calloc(out->build->n_items, sizeof *all.tensors)};
    tp_status status = all.ids && all.tensors ? gather_durations(out, &all, err) : tp_fail_memory(err);
    if (status == TP_OK) status = tp_pt_encode_dict(all.ids, all.tensors, all.count, &out->writer.pending, err);
    free(all.ids);
    free(all.tensors);
    tp_buf_free(&all.values);

    return status;
}

bool tp_has_nemo_durations(const tp_build *build) {
    for (size_t i = 0; i < build->n_items; i++)
        if (tp_item_is_kept(&build->items[i]) && !build->items[i].fits_text_tokens) return false;
    return build->has_durations && build->settings->layout == TP_LAYOUT_NEMO;
}

static tp_status write_all(tp_corpus_writer *out, tp_error *err) {
    const tp_build *build = out->build;
    bool can_train = tp_splits_are_filled(build);
    for (const tp_manifest *manifest = build->manifests; manifest < build->manifests + build->n_manifests; manifest++)
        TP_TRY(tp_corpus_write(out, tp_path_name(manifest->path.data), fill_manifest, manifest, err));
    TP_TRY(tp_corpus_write(out, TP_REJECTED_JSONL, fill_rejected, NULL, err));
    TP_TRY(tp_names_add(&out->written, "/" TP_MEASURES_JSONL, NULL, err)); /* these two when the clips were judged */
    TP_TRY(tp_names_add(&out->written, "/" TP_SUSPECTS_JSONL, NULL, err));
    TP_TRY(tp_corpus_write(out, TP_SYMBOLS_JSON, fill_symbols, NULL, err));
    TP_TRY(tp_corpus_write(out, TP_SPEAKERS_JSON, fill_speakers, NULL, err));
    if (can_train && (build->tensor_files & TP_BIT(TP_FILE_PITCH)))
        TP_TRY(tp_corpus_write(out, tp_build_is_for_featurizers(build) ? TP_FEATURE_STATS_JSON : TP_PITCH_STATS_JSON,
                               fill_pitch_stats, NULL, err));
    if (can_train && tp_has_nemo_durations(build))
        TP_TRY(tp_corpus_write(out, TP_DURATIONS_PT, fill_durations, NULL, err));
    if (can_train)
        TP_TRY(tp_layout_is_nemo(build->settings->layout)
                   ? tp_corpus_write(out, TP_NEMO_ARGS, fill_nemo_args, NULL, err)
                   : tp_listed_files_write(out, err));
    return tp_corpus_remove_outdated(out, err);
}

tp_status tp_corpus_files_write(tp_build *build, tp_error *err) {
    tp_corpus_writer out = {.build = build};
    tp_status status = write_all(&out, err);
    tp_corpus_writer_free(&out);
    return status;
}

tp_status tp_rejected_write(tp_build *build, tp_error *err) {
    tp_corpus_writer out = {.build = build};
    tp_status status = tp_corpus_write(&out, TP_REJECTED_JSONL, fill_rejected, NULL, err);
    tp_corpus_writer_free(&out);
    return status;
}
