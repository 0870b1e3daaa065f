#include "trainers/nemo/vocoder_reader.h"

#include "base/path.h"
#include "trainers/nemo/command_checks.h"
#include "trainers/nemo/corpus_checks.h"
#include "trainers/nemo/entries.h"
#include "trainers/nemo/finetuning.h"
#include "trainers/nemo/folder.h"
#include "trainers/nemo/load.h"
#include "trainers/nemo/remedy.h"
#include "trainers/nemo/vocoder_config.h"
#include "trainers/nemo/vocoder_model.h"
#include "trainers/plain_load.h"

#include <math.h>
#include <string.h>

#define FIX_MEL "make the mel again from this audio, with the vocoder's rate, hop and bands"

static void read_dataset(tp_verify *verify, tp_dataset *dataset) {
    tp_yaml *yaml = &tp_training_of(verify)->yaml;
    int rate_hz = tp_yaml_int(yaml, dataset->key, "sample_rate", 0);
    if (rate_hz > 0) dataset->rate_hz = rate_hz;
    dataset->segment_samples = tp_yaml_int(yaml, dataset->key, "n_segments", 0);
    dataset->loads_mel = tp_yaml_truth(yaml, dataset->key, "load_precomputed_mel", false);
    dataset->signal.trim = false; /* it trims each segment, and not the clip */
    if (!dataset->is_validation || dataset->signal.min_duration_s == 0) return;
    dataset->fix_if_empty = tp_verify_string(verify, "add %s to the command, as validation can take shorter clips",
                                             tp_vocoder_override(yaml, dataset->key, "min_duration", "null"));
}

static tp_status describe_command(tp_verify *verify, tp_error *err) {
    tp_training *training = tp_training_of(verify);
    TP_TRY(tp_training_read(verify->request->settings->command, true, training, err));
    if (training->sections.dataset_class != TP_DATASET_VOCODER)
        return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                       "%s: its dataset does not read layout=" TP_NEMO_VOCODER_LAYOUT "; leave that setting out",
                       training->yaml.path);
    for (size_t i = 0; i < training->n_datasets; i++) read_dataset(verify, &training->datasets[i]);
    TP_TRY(tp_yaml_status(&training->yaml, err));
    return tp_remedy_make(verify, err);
}

static tp_status describe_folder(tp_verify *verify, tp_error *err) {
    tp_training *training = tp_training_of(verify);
    TP_TRY(tp_nemo_add_folder_datasets(verify, err));
    for (size_t i = 0; i < training->n_datasets; i++) {
        tp_dataset *dataset = &training->datasets[i];
        dataset->dataset_class = TP_DATASET_VOCODER;
        if (!verify->is_own) memset(dataset->folders, 0, sizeof dataset->folders);
        if (dataset->is_validation) dataset->signal.min_duration_s = 0;
    }
    return TP_OK;
}

static tp_status read_index(tp_verify *verify, tp_error *err) {
    TP_TRY(verify->dir ? tp_verify_catch(verify, (tp_place){0}, describe_folder(verify, err), err)
                       : describe_command(verify, err));
    return tp_entries_read(verify, err);
}

/* The dataset takes the same frames of the mel and of the audio, from anywhere but the mel's last frame. A model makes
 * one frame more than the audio has hops, or with exact_pad as many. */
static tp_status check_mel_length(const tp_scan *scan, const tp_loaded *loaded, int64_t n_frames, tp_error *err) {
    int64_t hop = scan->set->grid.hop_samples, n_hops = loaded->n_samples / hop;
    int64_t segment = tp_scan_dataset(scan)->segment_samples;
    if (n_frames != n_hops && n_frames != n_hops + 1)
        return tp_loaded_fault(scan, loaded, "mel_length", FIX_MEL, err,
                               "%s has %lld frames, but the audio has %lld or %lld", loaded->other_file.path.data,
                               (long long)n_frames, (long long)n_hops, (long long)n_hops + 1);
    bool is_cut = loaded->n_samples >= segment;
    if (is_cut ? n_frames > (segment + hop - 1) / hop : segment % hop == 0) return TP_OK;
    return tp_loaded_fault(scan, loaded, "vocoder_short_clip", "remove the entry", err,
                           is_cut
                               ? "its mel has no frame beyond a segment of %lld samples, and VocoderDataset needs one"
                               : "it is padded to %lld samples, which is not whole frames as the other segments are",
                           (long long)segment);
}

static tp_status check_mel(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    const char *path = loaded->other_file.path.data;
    const tp_tensor *mel = loaded->other_file.parsed.tensors;
    int n_bands = scan->set->settings->n_mels;
    if (mel->n_dims != 2 || mel->shape[0] != n_bands)
        return tp_loaded_fault(scan, loaded, "bad_shape", FIX_MEL, err, "%s does not have the shape [%d, frames]", path,
                               n_bands);
    if (mel->dtype != TP_FLOAT32)
        return tp_loaded_fault(scan, loaded, "bad_dtype", "save it as float32", err, "%s is %s, not float32", path,
                               tp_dtype_name(mel->dtype));
    const float *values = mel->data;
    for (int64_t i = 0, count = tp_tensor_count(mel); i < count; i++)
        if (!isfinite(values[i]))
            return tp_loaded_fault(scan, loaded, "not_finite", FIX_MEL, err, "%s holds NaN or infinity", path);
    return check_mel_length(scan, loaded, mel->shape[1], err);
}

static tp_status load_mel(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    tp_loaded_file *file = &loaded->other_file;
    tp_buf_puts(&file->path, cJSON_GetStringValue(tp_entry_field(&loaded->entry, "mel_filepath")));
    TP_TRY(tp_buf_status(&file->path, err));
    const char *path = tp_buf_text(&file->path);
    bool is_npy = strcmp(tp_path_extension(path), ".npy") == 0;
    tp_status status = tp_file_read(path, TP_TENSOR_MAX_BYTES, &file->bytes, err);
    if (status == TP_OK && tp_pt_is_legacy(file->bytes.data, file->bytes.size))
        return tp_verify_unchecked(scan->verify, err, "mels in the format of torch before 1.6");
    if (status == TP_OK)
        status = (is_npy ? tp_npy_parse : tp_pt_parse)(&file->parsed, path, file->bytes.data, file->bytes.size, err);
    if (status == TP_ERR_DATA) {
        tp_error cause = *err;
        tp_split_fix(cause.message);
        return tp_loaded_fault(scan, loaded, cause.code, FIX_MEL, err, "%s", cause.message);
    }
    TP_TRY(status);
    if (file->parsed.is_dict)
        return tp_loaded_fault(scan, loaded, "bad_shape", FIX_MEL, err, "%s holds a dict, not a tensor", path);
    return check_mel(scan, loaded, err);
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    if (scan->verify->is_own) return tp_load_plain(scan, loaded, err);
    TP_TRY(tp_load_audio(scan, audio, loaded, err));
    return loaded->from_entry.n_frames > 0 && tp_scan_dataset(scan)->loads_mel ? load_mel(scan, loaded, err) : TP_OK;
}

static bool is_short(const tp_verify *verify, const tp_sample *sample) {
    const tp_dataset *dataset = tp_sample_dataset(verify, sample);
    return !dataset->is_validation && !dataset->loads_mel && sample->audio_s > 0 &&
           llround(sample->audio_s * dataset->rate_hz) < dataset->segment_samples;
}

/* A batch is padded to its longest clip, so short clips stop training only if they can fill one. */
static tp_status report_short_clips(tp_verify *verify, size_t smallest_batch, tp_entry *entry, tp_error *err) {
    size_t n_short = 0;
    for (size_t i = 0; i < verify->n_samples; i++) n_short += is_short(verify, &verify->samples[i]);
    bool stops = n_short >= smallest_batch;
    for (size_t i = 0; i < verify->n_samples; i++) {
        const tp_sample *sample = &verify->samples[i];
        tp_place place;
        if (!is_short(verify, sample)) continue;
        TP_TRY(tp_sample_parse(verify, sample, entry, &place, err));
        TP_TRY(tp_verify_find(
            verify, stops ? TP_ERROR : TP_WARNING, "vocoder_short_clip", place, NULL, NULL, err,
            "it is shorter than a segment of %d samples, %s", tp_sample_dataset(verify, sample)->segment_samples,
            stops ? "and training stops at a batch that has only such clips" : "so it is padded with silence"));
    }
    return TP_OK;
}

static tp_status check_batches(tp_verify *verify, tp_error *err) {
    size_t n_smallest;
    TP_TRY(tp_batches_check(verify, &n_smallest, err));
    if (n_smallest == 0) return TP_OK;
    tp_entry entry = {0};
    tp_status status = report_short_clips(verify, n_smallest, &entry, err);
    tp_entry_free(&entry);
    return status;
}

static tp_status check_command(tp_verify *verify, tp_error *err) {
    tp_training *training = tp_training_of(verify);
    tp_finetuning finetuning = {&training->yaml, .layouts = verify->request->settings->layouts,
                                .findings = &verify->findings};
    TP_TRY(tp_command_check_file(verify, err));
    TP_TRY(tp_vocoder_check_model(&training->yaml, &verify->findings, err));
    TP_TRY(check_batches(verify, err));
    TP_TRY(tp_finetuning_check(&finetuning, err));
    if (finetuning.unchecked) TP_TRY(tp_verify_unchecked(verify, err, "%s", finetuning.unchecked));
    if (training->datasets[0].loads_mel)
        TP_TRY(tp_verify_unchecked(verify, err, "whether each precomputed mel is of its own clip, beyond its length"));
    if (!tp_is_hifigan(&training->yaml, training->sections.model))
        TP_TRY(tp_verify_unchecked(verify, err,
                                   "the generator and its segments: it has no upsample_rates, as HiFi-GAN's has"));
    return tp_yaml_status(&training->yaml, err);
}

static tp_status check(tp_verify *verify, tp_error *err) {
    TP_TRY(tp_shared_manifests_check(verify, err));
    return verify->dir ? TP_OK : check_command(verify, err);
}

static void free_state(void *state) {
    tp_training_free(&((tp_nemo_reading *)state)->training);
}

const tp_reader tp_vocoder_reader = {
    .name = "NeMo",
    .versions = &tp_nemo_versions,
    .state_bytes = sizeof(tp_nemo_reading),
    .read_index = read_index,
    .locate = tp_nemo_locate,
    .load = load,
    .check = check,
    .free_state = free_state,
};
