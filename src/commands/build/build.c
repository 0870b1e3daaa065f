#include "commands/build/build.h"

#include "commands/align/findings.h"
#include "commands/align/model.h"
#include "commands/build/depfile.h"
#include "commands/build/folder.h"
#include "commands/build/index.h"
#include "commands/build/shards.h"
#include "commands/build/summary.h"
#include "commands/build/sweep.h"
#include "commands/build/warnings.h"
#include "commands/build/workers.h"
#include "config/advice.h"
#include "corpus/pitch_stats.h"
#include "corpus/tables.h"
#include "corpus/tokenizers.h"
#include "quality/splits.h"
#include "store/seal.h"
#include "trainers/registry.h"

static tp_status read_inputs(tp_build *build, tp_error *err) {
    const tp_request *request = build->request;
    const tp_settings *settings = request->settings;
    tp_corpus *corpus = &build->corpus;
    if (settings->command) TP_TRY(tp_yaml_settings_reader()->check_buildable(settings, err));
    TP_TRY(tp_settings_check(settings, err));
    if (tp_settings_for_trainer_config(settings))
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "%s is for `ttsprep verify`, and a build would ignore it; leave it out, or pin a table with "
                       "symbols= or speakers=",
                       tp_settings_for_trainer_config(settings));
    TP_TRY(tp_tokenizers_open(corpus, err));
    TP_TRY(tp_device_open(request->device, &build->device, err));
    TP_TRY(tp_depfile_check(request, err));
    TP_TRY(tp_folder_check_names(request, &build->trainer->scheme, err));
    TP_TRY(tp_plan_read(corpus, request->train_manifests, request->validation_manifests, err));
    if (request->manifests_hash && request->manifests_hash != tp_manifests_hash(corpus))
        return tp_fail(err, TP_ERR_DATA, "shard_differs",
                       "%s: a manifest has changed since the shards were built; run them all again, then merge",
                       request->dir);
    if (!settings->alignments) return TP_OK;
    return tp_alignment_index_create(settings->alignments, settings->encoding, &corpus->alignments, err);
}

/* Everything that can refuse the build, before any output changes. */
static tp_status get_ready(tp_build *build, tp_error *err) {
    const tp_request *request = build->request;
    tp_corpus *corpus = &build->corpus;
    TP_TRY(read_inputs(build, err));
    TP_TRY(tp_folder_open(request, corpus, err));
    TP_TRY(tp_plan_make(corpus, err));
    TP_TRY(tp_folder_protect_audio(corpus, err));
    TP_TRY(tp_tables_make(corpus, err));
    TP_TRY(tp_tables_record(corpus, err));
    TP_TRY(tp_tokenizers_record(corpus, err));
    if (build->trainer->check_corpus) TP_TRY(build->trainer->check_corpus(corpus, err));
    TP_TRY(tp_pitch_ranges_find(&build->pitch_ranges, build->simd, err));
    if (tp_corpus_aligns(corpus))
        TP_TRY(tp_decoded_open(&build->aligning.decoded, corpus, TP_KEEPS_FEATURES_AND_CLIPS, err));
    return tp_aligner_model_get(&build->aligning, request->shard.count > 0 || request->manifests_hash, err);
}

static tp_status write_build_json(const tp_summary *summary, tp_error *err) {
    tp_buf path = {0}, text = {0};
    tp_status status =
        tp_path_join(summary->build->store.dir.data, summary->ok ? TP_BUILD_JSON : TP_STATE_FAILED_BUILD, &path, err);
    if (status == TP_OK) status = tp_summary_json(summary, false, &text, err);
    if (status == TP_OK) status = tp_file_write_buf(path.data, &text, err);
    tp_buf_free(&path);
    tp_buf_free(&text);
    return status;
}

/* The ledger and the findings' JSON are the two largest things in memory, so the first goes before the second is made.
 */
static tp_status make_report(tp_build *build, tp_summary *summary, double start_s, tp_report *report, tp_error *err) {
    summary->pitch = tp_pitch_stats_of_training(&build->corpus);
    summary->elapsed_s = tp_clock_s() - start_s;
    tp_ledger_free(&build->store.ledger);
    TP_TRY(tp_findings_report(&build->findings, "left out", &report->findings, err));
    TP_TRY(tp_summary_text(summary, &report->summary, err));
    tp_aligning_describe(&build->aligning, &report->summary);
    TP_TRY(tp_summary_put_command(summary, &report->summary, err));
    return tp_summary_json(summary, true, &report->json, err);
}

static tp_status prepare_items(tp_build *build, tp_error *err) {
    if (build->aligning.trained.size > 0) TP_TRY(tp_store_will_change(&build->store, err));
    TP_TRY(tp_aligner_model_save(&build->aligning, err));
    TP_TRY(tp_aligning_run(&build->aligning, true, err));
    tp_prepare_stage stage = {&build->corpus, &build->tokens, &build->pitch_ranges, &build->aligning.decoded,
                              build->simd};
    return tp_workers_run(&stage, build->device, err);
}

/* The sources may be on another machine or disk, and the folder all that there is. */
static tp_status leave_as_it_was(tp_build *build, double start_s, tp_report *report, tp_error *err) {
    tp_summary summary = {.build = build, .totals = tp_totals_of(&build->corpus)};
    TP_TRY(tp_warn_of_symbols(&build->tokens, err));
    tp_findings_sort(&build->findings);
    TP_TRY(tp_index_write_rejected(&build->corpus, err));
    TP_TRY(tp_store_commit(&build->store, err));
    TP_TRY(make_report(build, &summary, start_s, report, err));
    return tp_splits_judge(&build->corpus, err);
}

/* Suspects may be filtered out, so this comes before anything that counts the kept. */
static tp_status judge_corpus(tp_build *build, size_t *n_suspects, tp_error *err) {
    TP_TRY(tp_aligning_warn(&build->aligning, err));
    TP_TRY(tp_warn_of_suspects(&build->aligning, n_suspects, err));
    TP_TRY(tp_warn_of_sound(&build->corpus, err));
    TP_TRY(tp_warn_of_settings(&build->corpus, err));
    TP_TRY(tp_warn_of_symbols(&build->tokens, err));
    TP_TRY(tp_warn_of_training_set(&build->corpus, err));
    if (build->trainer->warn) TP_TRY(build->trainer->warn(&build->corpus, err));
    tp_findings_sort(&build->findings);
    return TP_OK;
}

static tp_status run_whole(tp_build *build, double start_s, tp_report *report, tp_error *err) {
    const tp_corpus *corpus = &build->corpus;
    TP_TRY(prepare_items(build, err));
    TP_TRY(tp_splits_separate(corpus, err));
    if (!tp_splits_are_filled(corpus) && !build->store.is_changing) return leave_as_it_was(build, start_s, report, err);
    TP_TRY(tp_store_will_change(&build->store, err));
    tp_summary summary = {.build = build};
    TP_TRY(judge_corpus(build, &summary.n_suspects, err));
    summary.totals = tp_totals_of(corpus);
    TP_TRY(tp_expansions_write(corpus, &summary.expansions, err));
    TP_TRY(tp_index_write_all(corpus, err));
    tp_findings_sort(&build->findings); /* with those about files that were set aside */
    summary.ok = tp_splits_judge(corpus, err) == TP_OK;
    /* Losing many entries suggests a wrong folder or a missing disk, and the next run will want the earlier work. */
    if (summary.ok) TP_TRY(tp_sweep(corpus, &build->n_only_copies, err));
    TP_TRY(tp_store_commit(&build->store, err));
    TP_TRY(tp_depfile_write(build, err));
    TP_TRY(make_report(build, &summary, start_s, report, err));
    TP_TRY(write_build_json(&summary, err));
    return tp_splits_judge(corpus, err);
}

/* Whether too much was rejected is for the merge to say, since a shard's share may be far from the corpus's. */
static tp_status run_shard(tp_build *build, double start_s, tp_report *report, tp_error *err) {
    const tp_corpus *corpus = &build->corpus;
    for (tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++)
        if (!tp_item_is_ours(corpus, item)) item->outcome = TP_ELSEWHERE;
    TP_TRY(tp_store_will_change(&build->store, err));
    TP_TRY(prepare_items(build, err));
    TP_TRY(tp_aligning_warn(&build->aligning, err));
    tp_store_make_seals_last(&build->store);
    TP_TRY(tp_store_commit(&build->store, err));
    tp_findings_sort(&build->findings);
    tp_summary summary = {.build = build, .totals = tp_totals_of(corpus), .ok = true};
    TP_TRY(make_report(build, &summary, start_s, report, err));
    return tp_shard_write_record(build, err);
}

static tp_status run(tp_build *build, tp_report *report, tp_error *err) {
    double start_s = tp_clock_s();
    TP_TRY(get_ready(build, err));
    TP_TRY(tp_store_begin(&build->store, build->corpus.kinds, err));
    return (build->request->shard.count > 0 ? run_shard : run_whole)(build, start_s, report, err);
}

tp_status tp_build_run(const tp_request *request, tp_report *report, tp_error *err) {
    TP_TRY(tp_request_check(request, err));
    tp_build build = {request, tp_trainer_of(request->settings), tp_simd_best(), .findings = TP_FINDINGS_EMPTY};
    build.store = tp_request_store(request, &build.trainer->scheme, &build.findings);
    build.corpus = tp_corpus_of(request->settings, &build.trainer->rules, &build.store);
    build.aligning = tp_aligning_of(&build.corpus, build.simd);
    build.pitch_ranges = (tp_pitch_ranges){&build.corpus};
    build.tokens = (tp_token_stage){&build.corpus, &build.aligning, PTHREAD_MUTEX_INITIALIZER};
    tp_status status = run(&build, report, err);
    tp_token_stage_free(&build.tokens);
    tp_pitch_ranges_free(&build.pitch_ranges);
    tp_aligning_free(&build.aligning);
    tp_corpus_free(&build.corpus);
    tp_store_close(&build.store);
    tp_findings_free(&build.findings);
    tp_device_close(build.device);
    return status;
}
