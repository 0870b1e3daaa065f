#include "commands/build/warnings.h"

#include "base/words.h"
#include "config/advice.h"
#include "corpus/pitch_stats.h"
#include "quality/speakers.h"
#include "quality/splits.h"
#include "quality/suspect_files.h"
#include "trainers/trainer.h"

#include <math.h>
#include <string.h>

#define MAX_SHORTFALL_LU 0.5F

#define warn(corpus, code, err, ...)                                                                                   \
    tp_findings_note((corpus)->findings, TP_WARNING, code, (tp_place){0}, err, __VA_ARGS__)

tp_status tp_warn_of_symbols(const tp_token_stage *tokens, tp_error *err) {
    const tp_corpus *corpus = tokens->corpus;
    if (tokens->unknown_symbols.count == 0 || !corpus->settings->symbols) return TP_OK;
    tp_ints order = {0};
    tp_buf list = {0};
    tp_status status = tp_names_sorted(&tokens->unknown_symbols, &order, err);
    for (size_t i = 0; i < order.count; i++)
        tp_buf_printf(&list, " \"%s\"", tp_names_at(&tokens->unknown_symbols, (size_t)order.data[i]));
    if (status == TP_OK) status = tp_buf_status(&list, err);
    if (status == TP_OK)
        status =
            warn(corpus, "unknown_symbol", err, "%s lacks%s; add them there", corpus->settings->symbols, list.data);
    tp_ints_free(&order);
    tp_buf_free(&list);
    return status;
}

tp_status tp_warn_of_settings(const tp_corpus *corpus, tp_error *err) {
    tp_buf lines = {0};
    tp_settings_advise(corpus->settings, &lines);
    tp_status status = tp_buf_status(&lines, err);
    for (char *rest = lines.data, *line; status == TP_OK && (line = strsep(&rest, "\n")) && *line;)
        status = warn(corpus, "settings_advice", err, "%s", line);
    tp_buf_free(&lines);
    return status;
}

static tp_aligned aligned_of(const void *aligning, const tp_item *item) {
    tp_aligned_record record = {0};
    tp_item_aligned(aligning, item, &record);
    return record.aligned;
}

tp_status tp_warn_of_suspects(const tp_aligning *aligning, size_t *n_suspects, tp_error *err) {
    tp_suspects suspects = {
        aligning->corpus, {.usual_alignment_score = aligning->model.usual_score}, aligned_of, aligning};
    tp_status status = tp_suspects_judge(&suspects, err);
    if (status == TP_OK) status = tp_suspect_files_write(&suspects, err);
    *n_suspects = suspects.count;
    tp_suspects_free(&suspects);
    return status;
}

tp_status tp_warn_of_sound(const tp_corpus *corpus, tp_error *err) {
    size_t n_short = 0;
    float worst_lu = 0;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        float shortfall_lu = tp_item_is_kept(item) ? tp_item_record(corpus, item)->facts.loudness.shortfall_lu : 0;
        n_short += shortfall_lu > MAX_SHORTFALL_LU;
        worst_lu = fmaxf(worst_lu, shortfall_lu);
    }
    double target_lufs = corpus->settings->loudness_lufs;
    if (n_short > 0)
        TP_TRY(warn(corpus, "loudness_not_reached", err,
                    "%zu %s up to %.1f LU under loudness=%g, since more gain would clip; use %sloudness=%.0f to have "
                    "all alike",
                    n_short, tp_plural(n_short, "clip is", "clips are"), worst_lu, target_lufs,
                    tp_setting_prefix(corpus->settings), floor(target_lufs - worst_lu)));
    return tp_warn_of_speakers_sound(corpus, err);
}

tp_status tp_warn_of_training_set(const tp_corpus *corpus, tp_error *err) {
    const tp_trainer *trainer = tp_trainer_of(corpus->settings);
    if (tp_corpus_count_kept(corpus, true) == 0) return TP_OK;
    if (trainer->warn_of_place) TP_TRY(trainer->warn_of_place(corpus->store->dir.data, corpus->findings, err));
    TP_TRY(tp_splits_warn_of_speakers(corpus, err));
    if (!tp_corpus_has_validation(corpus) && trainer->without_validation)
        TP_TRY(warn(corpus, "no_validation_set", err, "there is no validation set, %s; give --val MANIFEST",
                    trainer->without_validation));
    if ((corpus->kinds & TP_BIT(TP_KIND_PITCH)) && !tp_pitch_stats_of_training(corpus).is_measured)
        TP_TRY(
            warn(corpus, "no_pitch_stats", err,
                 "the training set has too little pitch to measure, so pitch_mean is 0 and pitch_std 1; check that it "
                 "is speech, within pitch_fmin to pitch_fmax"));
    if (corpus->speakers.size > 2 * (int64_t)corpus->speakers.names.count && !corpus->settings->speakers)
        TP_TRY(
            warn(corpus, "sparse_speaker_ids", err,
                 "speaker numbers are kept as ids, so n_speakers is %lld for %zu speakers; put them in quotes and add "
                 "--refit to have them numbered from 0",
                 (long long)corpus->speakers.size, corpus->speakers.names.count));
    return TP_OK;
}
