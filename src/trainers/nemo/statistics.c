#include "trainers/nemo/corpus_checks.h"
#include "trainers/nemo/python_json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Statistics misfit when normalised pitch would be off centre by half a deviation, or off scale by a factor of two. */
#define MAX_SHIFT_DEVIATIONS 0.5
#define MIN_SHIFT_SHARE 0.05
#define MAX_SCALE 2.0

enum { MIN_VOICED_FRAMES = 300 }; /* fewer say too little about a voice */

#define find(verify, severity, fix, err, ...)                                                                          \
    tp_verify_find(verify, severity, "pitch_stats", (tp_place){0}, NULL, fix, err, __VA_ARGS__)

static const char *fix_from(tp_verify *verify, const tp_pitch_sums *sums) {
    tp_pitch_stats stats = tp_pitch_stats_of(sums);
    if (!stats.is_measured) return NULL;
    return tp_verify_string(verify, "use pitch_mean=%.1f pitch_std=%.1f", stats.mean_hz, stats.std_hz);
}

static tp_status judge(tp_verify *verify, const char *whose, double mean_hz, double std_hz, const tp_pitch_sums *sums,
                       tp_error *err) {
    if (!isfinite(mean_hz) || !(std_hz > 0) || !isfinite(std_hz))
        return find(verify, TP_ERROR, fix_from(verify, sums), err,
                    "%spitch_mean=%g and pitch_std=%g cannot normalise pitch", whose, mean_hz, std_hz);
    tp_pitch_stats stats = tp_pitch_stats_of(sums);
    if (sums->count < MIN_VOICED_FRAMES || !stats.is_measured) return TP_OK;
    bool is_shifted =
        fabs(mean_hz - stats.mean_hz) > fmax(MAX_SHIFT_DEVIATIONS * stats.std_hz, MIN_SHIFT_SHARE * stats.mean_hz);
    if (!is_shifted && std_hz <= MAX_SCALE * stats.std_hz && stats.std_hz <= MAX_SCALE * std_hz) return TP_OK;
    return find(verify, TP_WARNING, fix_from(verify, sums), err,
                "%spitch_mean=%g and pitch_std=%g do not fit the training set, which has %.1f and %.1f Hz", whose,
                mean_hz, std_hz, stats.mean_hz, stats.std_hz);
}

/* A file of statistics by speaker, with the pitch of the samples that each would normalise. */
typedef struct {
    cJSON *root;
    tp_names keys;
    tp_pitch_sums *sums;
    bool *is_used;
    tp_entry entry;
} by_speaker;

static tp_status assign(tp_verify *verify, const tp_sample *sample, by_speaker *table, tp_error *err) {
    const tp_dataset *dataset = tp_sample_dataset(verify, sample);
    tp_place place;
    TP_TRY(tp_sample_parse(verify, sample, &table->entry, &place, err));
    const cJSON *speaker = tp_entry_field(&table->entry, "speaker");
    char number[32] = "";
    if (tp_json_is_whole(speaker)) snprintf(number, sizeof number, "%.0f", speaker->valuedouble);
    bool is_by_speaker = dataset->dataset_class == TP_DATASET_CACHED || dataset->pitch_norm.needs_speaker;
    size_t key = is_by_speaker ? tp_names_find(&table->keys, cJSON_IsString(speaker) ? speaker->valuestring : number)
                               : TP_NO_INDEX;
    if (key == TP_NO_INDEX && dataset->pitch_norm.has_default) key = tp_names_find(&table->keys, "default");
    if (key == TP_NO_INDEX)
        return tp_verify_find(verify, TP_ERROR, "pitch_stats", place, NULL,
                              "compute the statistics again over all the manifests", err,
                              "%s has no statistics for its speaker", dataset->pitch_norm.stats_path);
    table->is_used[key] = true;
    if (!dataset->is_validation) tp_pitch_sums_add(&table->sums[key], &sample->pitch);
    return TP_OK;
}

static tp_status check_table(tp_verify *verify, const tp_dataset *dataset, by_speaker *table, tp_error *err) {
    const char *path = dataset->pitch_norm.stats_path;
    TP_TRY(tp_python_json_read(path, &table->root, err));
    if (!cJSON_IsObject(table->root))
        return tp_fail(err, TP_ERR_DATA, "pitch_stats", "%s: not a JSON object; compute the statistics again", path);
    for (const cJSON *member = table->root->child; member; member = member->next)
        TP_TRY(tp_names_add(&table->keys, member->string, NULL, err));
    table->sums = calloc(table->keys.count + 1, sizeof *table->sums);
    table->is_used = calloc(table->keys.count + 1, sizeof *table->is_used);
    if (!table->sums || !table->is_used) return tp_fail_memory(err);
    for (const tp_sample *s = verify->samples; s < verify->samples + verify->n_samples; s++)
        if (tp_sample_dataset(verify, s) == dataset) TP_TRY(assign(verify, s, table, err));
    for (const cJSON *member = table->root->child; member; member = member->next) {
        size_t key = tp_names_find(&table->keys, member->string);
        if (!table->is_used[key]) continue;
        TP_TRY(judge(verify, tp_verify_string(verify, "%s, \"%s\": ", path, member->string),
                     cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(member, "pitch_mean")),
                     cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(member, "pitch_std")), &table->sums[key],
                     err));
    }
    return TP_OK;
}

static tp_status check_dataset(tp_verify *verify, const tp_dataset *dataset, const tp_pitch_sums *training,
                               tp_error *err) {
    const tp_pitch_norm *norm = &dataset->pitch_norm;
    const char *fix = fix_from(verify, training);
    if (norm->is_unset)
        return tp_verify_unchecked(verify, err, "the pitch statistics: they are still %s%s%s", TP_UNSET_OPTION,
                                   fix ? "; " : "", fix ? fix : "");
    if (norm->needs_stats_path && (!norm->stats_path || (norm->needs_speaker && !dataset->speaker_path)))
        return find(
            verify, TP_ERROR,
            "give feature_stats_path and speaker_path, from NeMo's compute_feature_stats.py and create_speaker_map.py",
            err, "pitch is normalised from a file of statistics, but %s is not set",
            norm->stats_path ? "speaker_path" : "stats_path");
    if (isnan(norm->mean_hz) != isnan(norm->std_hz) || isnan(norm->mean_hz) == !norm->stats_path)
        return find(verify, TP_ERROR,
                    "give both pitch_mean and pitch_std, or set both to null and give pitch_stats_path", err,
                    "pitch_norm needs either pitch_mean and pitch_std, or pitch_stats_path alone");
    if (!dataset->is_validation && training->count < MIN_VOICED_FRAMES && !verify->is_own)
        TP_TRY(
            tp_verify_unchecked(verify, err, "whether the pitch statistics fit: there is too little pitch to measure"));
    if (!norm->stats_path) return judge(verify, "", norm->mean_hz, norm->std_hz, training, err);
    by_speaker table = {0};
    tp_status status =
        tp_findings_catch(&verify->findings, (tp_place){0}, check_table(verify, dataset, &table, err), err);
    cJSON_Delete(table.root);
    tp_names_free(&table.keys);
    free(table.sums);
    free(table.is_used);
    tp_entry_free(&table.entry);
    return status;
}

tp_status tp_statistics_check(tp_verify *verify, tp_error *err) {
    tp_pitch_sums training = {0};
    for (const tp_sample *s = verify->samples; s < verify->samples + verify->n_samples; s++)
        if (!tp_sample_dataset(verify, s)->is_validation) tp_pitch_sums_add(&training, &s->pitch);
    for (size_t i = 0; i < tp_training_of(verify)->n_datasets; i++)
        if (tp_training_of(verify)->datasets[i].pitch_norm.is_on)
            TP_TRY(check_dataset(verify, &tp_training_of(verify)->datasets[i], &training, err));
    return TP_OK;
}
