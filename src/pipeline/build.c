#include "pipeline/build.h"

#include "config/advice.h"
#include "config/nemo_yaml.h"
#include "core/path.h"
#include "core/utf8.h"
#include "pipeline/align_command.h"
#include "pipeline/aligner_findings.h"
#include "pipeline/aligner_model.h"
#include "pipeline/corpus_files.h"
#include "pipeline/depfile.h"
#include "pipeline/listed.h"
#include "pipeline/output_folder.h"
#include "pipeline/pitch_ranges.h"
#include "pipeline/plan.h"
#include "pipeline/protect.h"
#include "pipeline/recheck.h"
#include "pipeline/shards.h"
#include "pipeline/splits.h"
#include "pipeline/summary.h"
#include "pipeline/sweep.h"
#include "pipeline/tables.h"
#include "pipeline/tokenizers.h"
#include "pipeline/workers.h"
#include "pipeline/yaml_warnings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Everything that can refuse the build, before any output changes. */
static tp_status get_ready(tp_build *build, tp_error *err) {
    const tp_settings *settings = build->settings;
    if (settings->command) TP_TRY(tp_nemo_check_buildable(settings, err));
    TP_TRY(tp_settings_check(settings, err));
    TP_TRY(tp_tokenizers_open(build, err));
    TP_TRY(tp_device_open(build->request->device, &build->device, err));
    TP_TRY(tp_depfile_check(build->request, err));
    TP_TRY(tp_plan_read(build, err));
    if (settings->alignments)
        TP_TRY(tp_alignment_index_create(settings->alignments, settings->encoding, &build->alignments, err));
    TP_TRY(tp_output_open(build, err));
    TP_TRY(tp_plan_make(build, err));
    TP_TRY(tp_protect_audio(build, err));
    TP_TRY(tp_aligning_open(build, err));
    TP_TRY(tp_tables_make(build, err));
    TP_TRY(tp_listed_plan(build, err));
    TP_TRY(tp_pitch_ranges_find(build, err));
    return tp_aligner_model_get(build, err);
}

static tp_status write_build_json(const tp_summary *summary, tp_error *err) {
    tp_buf path = {0}, text = {0};
    tp_status status =
        tp_path_join(summary->build->dir.data, summary->ok ? TP_BUILD_JSON : TP_STATE_FAILED_BUILD, &path, err);
    if (status == TP_OK) status = tp_summary_json(summary, false, &text, err);
    if (status == TP_OK) status = tp_file_write_buf(path.data, &text, err);
    tp_buf_free(&path);
    tp_buf_free(&text);
    return status;
}

/* The ledger and the findings' JSON are the two largest things in memory, so the first goes before the second is made.
 */
static tp_status make_report(tp_build *build, tp_summary *summary, double start_s, tp_report *report, tp_error *err) {
    summary->pitch = tp_pitch_stats_of_training(build);
    summary->elapsed_s = tp_clock_s() - start_s;
    tp_ledger_free(&build->ledger);
    TP_TRY(tp_findings_report(&build->findings, "left out", &report->findings, err));
    TP_TRY(tp_summary_text(summary, &report->summary, err));
    tp_aligning_describe(build, &report->summary);
    return tp_summary_json(summary, true, &report->json, err);
}

static tp_status prepare_items(tp_build *build, tp_error *err) {
    if (build->aligning && build->aligning->trained.size > 0) TP_TRY(tp_output_will_change(build, err));
    TP_TRY(tp_aligning_run(build, false, err));
    TP_TRY(tp_recheck(build, err));
    return tp_workers_run(build, err);
}

/* The sources may be on another machine or disk, and the folder all that there is. */
static tp_status leave_as_it_was(tp_build *build, double start_s, tp_report *report, tp_error *err) {
    tp_summary summary = {.build = build, .totals = tp_totals_of(build)};
    TP_TRY(tp_summary_warn_of_symbols(build, err));
    tp_findings_sort(&build->findings);
    TP_TRY(tp_rejected_write(build, err));
    TP_TRY(tp_output_save_ledger(build, err));
    TP_TRY(make_report(build, &summary, start_s, report, err));
    return tp_splits_judge(build, err);
}

static tp_status run_whole(tp_build *build, double start_s, tp_report *report, tp_error *err) {
    TP_TRY(prepare_items(build, err));
    TP_TRY(tp_splits_separate(build, err));
    if (!tp_splits_are_filled(build) && !build->is_changing) return leave_as_it_was(build, start_s, report, err);
    TP_TRY(tp_output_will_change(build, err));
    TP_TRY(tp_aligning_warn(build, err));
    tp_summary summary = {.build = build, .totals = tp_totals_of(build)};
    TP_TRY(tp_summary_warn(build, &summary.totals, err));
    TP_TRY(tp_yaml_warn(build, err));
    tp_findings_sort(&build->findings);
    TP_TRY(tp_corpus_files_write(build, err));
    tp_findings_sort(&build->findings); /* with those about files that were set aside */
    summary.ok = tp_splits_judge(build, err) == TP_OK;
    /* Losing many entries suggests a wrong folder or a missing disk, and the next run will want the earlier work. */
    if (summary.ok) TP_TRY(tp_sweep(build, err));
    TP_TRY(tp_output_save_ledger(build, err));
    TP_TRY(tp_depfile_write(build, err));
    TP_TRY(make_report(build, &summary, start_s, report, err));
    TP_TRY(write_build_json(&summary, err));
    return tp_splits_judge(build, err);
}

/* Whether too much was rejected is for the merge to say, since a shard's share may be far from the corpus's. */
static tp_status run_shard(tp_build *build, double start_s, tp_report *report, tp_error *err) {
    for (tp_item *item = build->items; item < build->items + build->n_items; item++)
        if (!tp_item_is_ours(build, item)) item->outcome = TP_ELSEWHERE;
    TP_TRY(tp_output_will_change(build, err));
    TP_TRY(prepare_items(build, err));
    TP_TRY(tp_aligning_warn(build, err));
    TP_TRY(tp_output_save_ledger(build, err));
    tp_findings_sort(&build->findings);
    tp_summary summary = {.build = build, .totals = tp_totals_of(build), .ok = true};
    TP_TRY(make_report(build, &summary, start_s, report, err));
    return tp_shard_write_record(build, err);
}

static tp_status run(tp_build *build, tp_report *report, tp_error *err) {
    double start_s = tp_clock_s();
    TP_TRY(get_ready(build, err));
    TP_TRY(tp_output_begin(build, err));
    return (build->request->n_shards > 0 ? run_shard : run_whole)(build, start_s, report, err);
}

static tp_status run_aligner(tp_build *build, tp_report *report, tp_error *err) {
    TP_TRY(tp_encoding_check(build->settings->encoding, err));
    TP_TRY(tp_tokenizers_open(build, err));
    TP_TRY(tp_plan_read(build, err));
    return tp_align_command_run(build, report, err);
}

/* A view of the request's settings that shares their strings.  `ttsprep align` has no use for a tokenizer of
 * characters, which would only confine it to one alphabet. */
static tp_settings settings_in_effect(const tp_build_request *request) {
    tp_settings settings = *request->settings;
    if (request->aligns_only) {
        settings.durations = TP_DURATIONS_ALIGN;
        settings.layout = TP_LAYOUT_NEMO;
        if (!tp_tokenizer_takes_lexicon(settings.tokenizer)) settings.tokenizer = NULL;
    }
    return settings;
}

static void release(tp_build *build) {
    tp_aligning_destroy(build->aligning);
    tp_tokenizer_destroy(build->trainer_tokenizer);
    tp_alphabet_free(&build->alphabet);
    tp_settings_free(&build->text_settings);
    tp_tokenizer_choice_free(&build->tokenizer_choice);
    tp_device_close(build->device);
    for (size_t i = 0; i < build->n_manifests; i++) tp_manifest_free(&build->manifests[i]);
    free(build->manifests);
    free(build->items);
    tp_names_free(&build->speaker_labels);
    tp_alignment_index_destroy(build->alignments);
    tp_buf_free(&build->dir);
    tp_ledger_free(&build->ledger);
    tp_strings_free(&build->shard_ledgers);
    if (build->shard_lock_fd >= 0) close(build->shard_lock_fd);
    if (build->lock_fd >= 0) close(build->lock_fd);
    tp_id_table_free(&build->symbols);
    tp_id_table_free(&build->speakers);
    tp_ints_free(&build->speaker_names);
    tp_ints_free(&build->symbol_names);
    tp_pitch_ranges_free(build);
    tp_findings_free(&build->findings);
    tp_dropped_free(&build->dropped);
    tp_names_free(&build->unknown_symbols);
}

tp_status tp_build_run(const tp_build_request *request, tp_report *report, tp_error *err) {
    if (request->n_train_manifests == 0)
        return tp_fail(err, TP_ERR_USAGE, "usage", "there is no manifest; give at least one");
    if (!request->dir || !request->dir[0])
        return tp_fail(err, TP_ERR_USAGE, "usage", "there is no output folder; give -o DIR");
    if (request->n_shards != 0 &&
        (request->shard < 0 || request->shard >= request->n_shards || request->n_shards > TP_MAX_SHARDS))
        return tp_fail(err, TP_ERR_USAGE, "usage", "there is no shard %d of %d; count them from 0, and use at most %d",
                       request->shard, request->n_shards, TP_MAX_SHARDS);
    if (request->n_shards > 0 && request->depfile)
        return tp_fail(err, TP_ERR_USAGE, "usage", "a shard writes no depfile; give --depfile to merge");
    tp_settings settings = settings_in_effect(request);
    tp_build build = {.request = request,
                      .settings = &settings,
                      .grid = tp_settings_grid(request->settings),
                      .simd = tp_simd_best(),
                      .lock_fd = -1,
                      .shard_lock_fd = -1,
                      .findings = TP_FINDINGS_EMPTY,
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    tp_status status = (request->aligns_only ? run_aligner : run)(&build, report, err);
    release(&build);
    return status;
}
