/* compute_speaker_stats.py: pitch statistics by speaker, from TTSDataset's cache. */
#include "commands/scripts/speaker_stats.h"

enum { MANIFEST, SUP_DATA, STATS };

static const tp_flag flags[] = {{"manifest_path", TP_FLAG_PATH, "the manifest", TP_REQUIRED},
                                {"sup_data_path", TP_FLAG_PATH, "the folder that holds pitch/", "sup_data"},
                                {"pitch_stats_path", TP_FLAG_PATH, "the JSON file to write", "pitch_stats.json"},
                                {0}};

static tp_status run(tp_script *script, tp_error *err) {
    static const tp_stats_spec spec = {{TP_KIND_PITCH},   {"pitch"},  1,
                                       TP_FRAMES_NONZERO, TP_WARNING, "extract_sup_data"};
    tp_dataset *dataset;
    TP_TRY(tp_script_add_dataset(script, TP_DATASET_CACHED, 1, &dataset, err));
    dataset->sources[0].manifest = tp_script_text(script, MANIFEST);
    dataset->folders[TP_KIND_PITCH] =
        tp_verify_string(&script->corpus, "%s/%s", tp_script_text(script, SUP_DATA), tp_kind_name(TP_KIND_PITCH));
    TP_TRY(tp_script_guard_inputs(script, tp_script_text(script, STATS), err));
    TP_TRY(tp_script_need_folder(dataset->folders[TP_KIND_PITCH], "pitch",
                                 "correct --sup_data_path, or run extract_sup_data first", err));
    return tp_speaker_stats_write(script, &spec, tp_script_text(script, STATS), err);
}

const tp_script_kind tp_compute_speaker_stats = {
    "compute_speaker_stats",
    "Writes the mean and deviation of voiced pitch, overall and by speaker, after extract_sup_data.", flags, false,
    run};
