#include "pipeline/summary.h"

#include "config/advice.h"
#include "core/path.h"
#include "core/words.h"
#include "pipeline/aligner_findings.h"
#include "pipeline/corpus_files.h"
#include "pipeline/pitch_stats.h"
#include "pipeline/splits.h"
#include "pipeline/suspect_files.h"
#include "pipeline/tokenizers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

tp_totals tp_totals_of(const tp_build *build) {
    tp_totals totals = {0};
    for (size_t i = 0; i < build->n_items; i++) {
        const tp_item *item = &build->items[i];
        totals.outcomes[item->outcome]++;
        totals.n_entries += item->outcome != TP_ELSEWHERE;
        if (!tp_item_is_kept(item)) continue;
        int64_t n_samples = tp_facts_output_samples(&tp_item_record(build, item)->facts);
        totals.n_kept++;
        totals.n_kept_training += tp_item_is_training(build, item);
        totals.n_samples += n_samples;
        totals.n_frames += tp_grid_frames(&build->grid, n_samples);
    }
    return totals;
}

#define warn(build, code, err, ...)                                                                                    \
    tp_findings_note(&(build)->findings, TP_WARNING, code, (tp_place){0}, err, __VA_ARGS__)

tp_status tp_summary_warn_of_symbols(tp_build *build, tp_error *err) {
    if (build->unknown_symbols.count == 0 || !build->settings->symbols) return TP_OK;
    tp_ints order = {0};
    tp_buf list = {0};
    tp_status status = tp_names_sorted(&build->unknown_symbols, &order, err);
    for (size_t i = 0; i < order.count; i++)
        tp_buf_printf(&list, " \"%s\"", tp_names_at(&build->unknown_symbols, (size_t)order.data[i]));
    if (status == TP_OK) status = tp_buf_status(&list, err);
    if (status == TP_OK)
        status = warn(build, "unknown_symbol", err, "%s lacks%s; add them there", build->settings->symbols, list.data);
    tp_ints_free(&order);
    tp_buf_free(&list);
    return status;
}

static tp_status warn_of_settings(tp_build *build, tp_error *err) {
    tp_buf lines = {0};
    tp_settings_advise(build->settings, &lines);
    tp_status status = tp_buf_status(&lines, err);
    for (char *rest = lines.data, *line; status == TP_OK && (line = strsep(&rest, "\n")) && *line;)
        status = warn(build, "settings_advice", err, "%s", line);
    tp_buf_free(&lines);
    return status;
}

static tp_status judge_suspects(tp_build *build, tp_totals *totals, tp_error *err) {
    tp_suspects suspects = {.build = build};
    tp_status status = tp_suspects_judge(&suspects, err);
    if (status == TP_OK) status = tp_suspect_files_write(&suspects, err);
    *totals = tp_totals_of(build);
    totals->n_suspects = suspects.count;
    tp_suspects_free(&suspects);
    return status;
}

tp_status tp_summary_warn(tp_build *build, tp_totals *totals, tp_error *err) {
    TP_TRY(judge_suspects(build, totals, err));
    TP_TRY(warn_of_settings(build, err));
    TP_TRY(tp_summary_warn_of_symbols(build, err));
    if (totals->n_kept_training == 0) return TP_OK;
    if (tp_layout_is_nemo(build->settings->layout) && strstr(build->dir.data, "${"))
        TP_TRY(warn(build, "output_path", err,
                    "NeMo takes the \"${\" in %s for an interpolation, however it is quoted; build into another folder "
                    "to train with NeMo",
                    build->dir.data));
    TP_TRY(tp_splits_warn_of_speakers(build, err));
    if (build->request->n_validation_manifests == 0)
        TP_TRY(warn(build, "no_validation_set", err, "there is no validation set, %s; give --val MANIFEST",
                    build->settings->layout == TP_LAYOUT_FASTPITCH_DLE ? "and this trainer will not start without one"
                                                                       : "so the training data will serve as one"));
    if ((build->tensor_files & TP_BIT(TP_FILE_PITCH)) && !tp_pitch_stats_of_training(build).is_measured)
        TP_TRY(
            warn(build, "no_pitch_stats", err,
                 "the training set has too little pitch to measure, so pitch_mean is 0 and pitch_std 1; check that it "
                 "is speech, within pitch_fmin to pitch_fmax"));
    if (build->speakers.size > 2 * (int64_t)build->speakers.names.count && !build->settings->speakers)
        TP_TRY(
            warn(build, "sparse_speaker_ids", err,
                 "speaker numbers are kept as ids, so n_speakers is %lld for %zu speakers; put them in quotes and add "
                 "--refit to have them numbered from 0",
                 (long long)build->speakers.size, build->speakers.names.count));
    return TP_OK;
}

static void put_choice(const tp_build *build, tp_buf *text) {
    const tp_tokenizer *tokenizer = tp_tokenizer_for_nemo(build);
    if (!tokenizer || !build->tokenizer_choice.class_name) return;
    tp_language language = tp_alphabet_language(&build->alphabet);
    const char *own = tp_language_tokenizer(language);
    tp_buf_printf(text, "  tokenizer  %s, ", tp_tokenizer_class(tokenizer));
    if (own && strcmp(own, tp_tokenizer_class(tokenizer)) == 0)
        tp_buf_printf(text, "chosen for language=%s\n", language.code);
    else
        tp_buf_printf(text, "%s alphabet\n",
                      build->tokenizer_choice.chars.size > 0 ? "with the corpus's own" : "chosen for the corpus's");
}

static void put_tokens(const tp_build *build, tp_buf *text) {
    const char *source = build->aligning ? "aligned" : "imported";
    if (build->token_source == TP_TOKENS_NONE)
        tp_buf_puts(text, "  tokens     none stored, and so no prior: there is no fixed sequence\n");
    if (build->token_source == TP_TOKENS_TEXT)
        tp_buf_printf(text, "  tokens     from the text, by %s", tp_tokenizer_class(build->tokenizer));
    if (build->token_source == TP_TOKENS_LABELS) tp_buf_printf(text, "  tokens     %s labels", source);
    if (build->token_source != TP_TOKENS_NONE) tp_buf_printf(text, " (%lld symbols)\n", (long long)build->symbols.size);
    if (!build->has_durations)
        tp_buf_puts(text, "  durations  none stored; FastPitch learns its own\n");
    else if (build->settings->layout == TP_LAYOUT_FASTSPEECH2)
        tp_buf_puts(text, "  durations  stored, without the pauses at each clip's ends\n");
    else if (tp_has_nemo_durations(build))
        tp_buf_printf(text,
                      "  durations  %s, one per NeMo token (" TP_DURATIONS_PT "); NeMo's FastPitch learns its own\n",
                      source);
    else
        tp_buf_printf(text, "  durations  %s; NeMo will not use them, as it tokenizes the text and learns its own\n",
                      source);
}

tp_status tp_summary_text(const tp_summary *summary, tp_buf *text, tp_error *err) {
    const tp_build *build = summary->build;
    const tp_totals *totals = &summary->totals;
    const size_t *outcomes = totals->outcomes;
    bool is_shard = build->request->n_shards > 0;
    tp_buf_printf(text, "Prepared %zu of %zu %s in %s (", totals->n_kept, totals->n_entries,
                  tp_plural(totals->n_entries, "entry", "entries"), build->request->dir);
    tp_put_time(text, tp_grid_samples_to_seconds(&build->grid, totals->n_samples));
    tp_buf_puts(text, " of audio, took ");
    tp_put_time(text, summary->elapsed_s);
    tp_buf_printf(text, ")\n  entries    %zu computed + %zu reused + %zu filtered + %zu rejected%s\n",
                  outcomes[TP_COMPUTED], outcomes[TP_REUSED], outcomes[TP_FILTERED], outcomes[TP_REJECTED],
                  totals->n_kept < build->n_items && !is_shard ? " (see " TP_REJECTED_JSONL ")" : "");
    if (is_shard)
        tp_buf_printf(text, "  shard      %d of %d; when all have finished, run `ttsprep merge`\n",
                      build->request->shard, build->request->n_shards);
    if (totals->n_suspects > 0)
        tp_buf_printf(text, "  suspects   %zu, %s (see " TP_SUSPECTS_JSONL ", or run `ttsprep report`)\n",
                      totals->n_suspects, build->settings->drop_suspects ? "filtered out" : "kept");
    if (build->n_files_removed > 0)
        tp_buf_printf(text, "  removed    %zu files of an earlier build that are no longer wanted\n",
                      build->n_files_removed);
    if (build->n_only_copies > 0)
        tp_buf_printf(text, "  spared     %zu prepared %s whose %s cannot be read\n", build->n_only_copies,
                      tp_plural(build->n_only_copies, "recording", "recordings"),
                      tp_plural(build->n_only_copies, "source", "sources"));
    if (!build->is_changing) tp_buf_puts(text, "  unchanged  all of the folder but " TP_REJECTED_JSONL "\n");
    if (totals->n_kept == 0 || !build->is_changing) return tp_buf_status(text, err);
    put_choice(build, text);
    put_tokens(build, text);
    TP_TRY(tp_dropped_describe(&build->dropped, text, err));
    if (build->speakers.size > 1)
        tp_buf_printf(text, "  speakers   %zu (" TP_SPEAKERS_JSON ")\n", build->speakers.names.count);
    tp_pitch_stats pitch = summary->pitch;
    if (pitch.is_measured && !is_shard)
        tp_buf_printf(text, "  pitch      mean %.1f Hz, standard deviation %.1f Hz\n", pitch.mean_hz, pitch.std_hz);
    tp_buf_printf(text, "  features   on %s\n", tp_device_features(build->device));
    const char *detail = tp_device_detail(build->device);
    tp_buf_printf(text, "  verified   on %s%s%s%s\n", tp_device_kind(build->device), *detail ? " (" : "", detail,
                  *detail ? ")" : "");
    return tp_buf_status(text, err);
}

static void put_manifest_names(const tp_build *build, tp_json *json, const char *key, size_t first, size_t end) {
    tp_json_open(json, key, '[');
    for (size_t i = first; i < end; i++) tp_json_string(json, NULL, tp_path_name(build->manifests[i].path.data));
    tp_json_close(json, ']');
}

static void put_counts(const tp_summary *summary, tp_json *json) {
    const tp_totals *totals = &summary->totals;
    tp_json_open(json, "counts", '{');
    tp_json_int(json, "entries", (int64_t)totals->n_entries);
    tp_json_int(json, "kept", (int64_t)totals->n_kept);
    tp_json_int(json, "computed", (int64_t)totals->outcomes[TP_COMPUTED]);
    tp_json_int(json, "reused", (int64_t)totals->outcomes[TP_REUSED]);
    tp_json_int(json, "filtered", (int64_t)totals->outcomes[TP_FILTERED]);
    tp_json_int(json, "rejected", (int64_t)totals->outcomes[TP_REJECTED]);
    tp_json_int(json, "suspects", (int64_t)totals->n_suspects);
    tp_json_int(json, "warnings", (int64_t)summary->build->findings.n_warnings);
    tp_json_int(json, "frames", totals->n_frames);
    tp_json_double(json, "audio_seconds", tp_grid_samples_to_seconds(&summary->build->grid, totals->n_samples));
    tp_json_close(json, '}');
}

static tp_status put_corpus(const tp_summary *summary, tp_json *json, tp_error *err) {
    const tp_build *build = summary->build;
    static const char *const sources[] = {
        [TP_TOKENS_NONE] = NULL, [TP_TOKENS_TEXT] = "text", [TP_TOKENS_LABELS] = "labels"};
    put_manifest_names(build, json, "train_manifests", 0, build->request->n_train_manifests);
    put_manifest_names(build, json, "validation_manifests", build->request->n_train_manifests, build->n_manifests);
    tp_json_open(json, "sup_data", '[');
    for (tp_file_kind file = 0; file < TP_N_TENSOR_FILES; file++)
        if (build->tensor_files & TP_BIT(file)) tp_json_string(json, NULL, tp_file_kind_name(file));
    tp_json_close(json, ']');
    tp_json_string(json, "tokens", sources[build->token_source]);
    tp_tokenizers_write(build, json, "tokenizer_choice");
    tp_json_int(json, "n_symbols", build->symbols.size);
    tp_json_int(json, "n_speakers", build->speakers.size > 1 ? build->speakers.size : 1);
    tp_pitch_stats pitch = summary->pitch;
    tp_json_double(json, "pitch_mean", pitch.is_measured ? pitch.mean_hz : NAN);
    tp_json_double(json, "pitch_std", pitch.is_measured ? pitch.std_hz : NAN);
    tp_json_double(json, "pitch_min", pitch.is_measured ? pitch.min_hz : NAN);
    tp_json_double(json, "pitch_max", pitch.is_measured ? pitch.max_hz : NAN);
    tp_ints order = {0};
    TP_TRY(tp_dropped_order(&build->dropped, &order, err));
    tp_json_open(json, "dropped_characters", '{');
    for (size_t i = 0; i < order.count; i++)
        tp_json_int(json, tp_names_at(&build->dropped.characters, (size_t)order.data[i]),
                    build->dropped.counts.data[order.data[i]]);
    tp_json_close(json, '}');
    tp_ints_free(&order);
    return TP_OK;
}

tp_status tp_summary_json(const tp_summary *summary, bool with_findings, tp_buf *text, tp_error *err) {
    const tp_build *build = summary->build;
    tp_json json = {.out = text, .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_int(&json, "format_version", TP_FORMAT_VERSION);
    tp_json_string(&json, "ttsprep_version", TP_VERSION);
    tp_json_bool(&json, "ok", summary->ok);
    tp_json_string(&json, "dir", build->dir.data);
    if (build->request->n_shards > 0) tp_json_int(&json, "shard", build->request->shard);
    put_counts(summary, &json);
    TP_TRY(put_corpus(summary, &json, err));
    tp_aligning_write(build, &json, "aligner");
    tp_json_string(&json, "device", tp_device_kind(build->device));
    tp_json_string(&json, "feature_device", tp_device_features(build->device));
    tp_json_string(&json, "device_detail", tp_device_detail(build->device));
    tp_json_string(&json, "simd", tp_simd_name(build->simd));
    tp_json_double(&json, "elapsed_seconds", round(summary->elapsed_s * 1000) / 1000);
    tp_settings_write(build->settings, &json, "settings");
    if (with_findings) tp_findings_write(&build->findings, &json, "findings");
    tp_json_close(&json, '}');
    return tp_buf_status(text, err);
}
