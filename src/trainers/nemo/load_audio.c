#include "base/path.h"
#include "dsp/pcm.h"
#include "trainers/nemo/load.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Manifests often round durations to two decimals, and decoders disagree on the padding of MP3. */
#define MAX_DURATION_DIFFERENCE_S 0.1
/* Resamplers and lossy coders overshoot full scale, but by far less. */
#define MAX_PEAK 4.0F

static tp_status report_missing(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    tp_verify *verify = scan->verify;
    const char *written = loaded->place.audio_filepath;
    tp_stamp stamp;
    TP_TRY(tp_path_join(verify->manifests[loaded->sample->manifest].folder.data, written, &loaded->scratch, err));
    if (tp_dataset_reads_whole_files(tp_scan_dataset(scan)) && tp_file_stamp(loaded->scratch.data, &stamp))
        return tp_verify_find(
            verify, TP_ERROR, "audio_missing", loaded->place,
            "NeMo looks for a relative path from the working directory, and this one is relative to the manifest", NULL,
            err, "no such file");
    const char *fix = verify->is_own ? NULL : "correct the path, or remove the entry";
    if (strcmp(written, loaded->audio_path.data) == 0)
        return tp_verify_find(verify, TP_ERROR, "audio_missing", loaded->place, NULL, fix, err, "no such file");
    return tp_verify_find(verify, TP_ERROR, "audio_missing", loaded->place, NULL, fix, err, "there is no file %s",
                          loaded->audio_path.data);
}

static double number_of(const tp_loaded *loaded, const char *name) {
    const cJSON *value = tp_entry_field(&loaded->entry, name);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

/* TTSDataset loads the whole file, whatever the entry says. */
static tp_status check_uncut(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    double source_s = (double)loaded->info.n_samples / loaded->info.rate_hz, duration_s = number_of(loaded, "duration");
    bool differs = isnan(duration_s) || (duration_s > 0 && fabs(duration_s - source_s) > MAX_DURATION_DIFFERENCE_S);
    bool has_offset = cJSON_IsNumber(tp_entry_field(&loaded->entry, "offset"));
    bool is_part =
        has_offset && (number_of(loaded, "offset") > MAX_DURATION_DIFFERENCE_S || (differs && duration_s < source_s));
    if (is_part && tp_scan_dataset(scan)->dataset_class == TP_DATASET_VOCODER)
        return tp_verify_find(scan->verify, TP_WARNING, "offset_ignored", loaded->place, NULL, NULL, err,
                              "VocoderDataset ignores \"offset\", and takes its segments from all %.1f s of the file",
                              source_s);
    if (is_part)
        return tp_verify_find(
            scan->verify, TP_ERROR, "offset_ignored", loaded->place, NULL, NULL, err,
            "TTSDataset ignores \"offset\", so the text of one part is paired with all %.1f s of the file", source_s);
    if (!differs) return TP_OK;
    return tp_verify_find(scan->verify, TP_WARNING, "duration_differs", loaded->place, NULL,
                          "check the file, and correct \"duration\", by which NeMo filters", err,
                          "the manifest says %.2f s but the audio lasts %.2f s", duration_s, source_s);
}

/* TextToSpeechDataset reads int(duration * rate) samples from int(offset * rate), or all if the duration is 0. */
static tp_status cut(const tp_scan *scan, const tp_loaded *loaded, int64_t *n_samples, tp_error *err) {
    const tp_audio_info *info = &loaded->info;
    double offset_s = number_of(loaded, "offset"), duration_s = number_of(loaded, "duration");
    double n_left = (double)info->n_samples - floor(fmax(offset_s, 0) * info->rate_hz);
    double n_read = duration_s > 0 ? fmin(floor(duration_s * info->rate_hz), n_left) : n_left;
    *n_samples = n_read > 0 ? tp_resampled_length((int64_t)n_read, info->rate_hz, tp_scan_dataset(scan)->rate_hz) : 0;
    double spare_s = n_left / info->rate_hz - duration_s;
    if (duration_s <= 0 || fabs(spare_s) <= MAX_DURATION_DIFFERENCE_S ||
        (spare_s > 0 && tp_entry_field(&loaded->entry, "offset")))
        return TP_OK;
    return tp_verify_find(scan->verify, TP_WARNING, "duration_differs", loaded->place, NULL,
                          "check the file, and correct \"duration\", at which NeMo cuts the audio", err,
                          "the manifest says %.2f s but the audio lasts %.2f s", duration_s,
                          fmax(n_left, 0) / info->rate_hz);
}

/* NeMo takes floats as they are, even at the scale of 16-bit integers. */
static tp_status check_level(const tp_scan *scan, const tp_chain *audio, const tp_loaded *loaded, tp_error *err) {
    float peak = 0;
    for (int64_t i = 0; i < audio->n_samples; i++)
        peak = fabsf(audio->samples[i]) > peak ? fabsf(audio->samples[i]) : peak;
    if (peak <= MAX_PEAK) return TP_OK;
    return tp_verify_find(scan->verify, TP_ERROR, "audio_out_of_range", loaded->place, NULL,
                          "scale it to fit, as `ttsprep nemo preprocess_audio` does, and make its features again", err,
                          "its samples reach %g, where full scale is 1", peak);
}

/* Looks for the damage that a header hides: floats can be NaN, and a compressed file can be broken anywhere. */
static tp_status check_samples(const tp_scan *scan, tp_chain *audio, const tp_loaded *loaded, tp_error *err) {
    const tp_audio_info *info = &loaded->info;
    bool is_plain_wav = info->is_plain_pcm && info->extension && strcmp(info->extension, ".wav") == 0;
    if (is_plain_wav || info->n_samples == 0 || scan->decodes_later) return TP_OK;
    TP_TRY(tp_chain_decode(audio, loaded->audio_path.data, NULL, TP_READ_UNMENDED, err));
    return check_level(scan, audio, loaded, err);
}

/* TTSDataset goes by the manifest's duration, and then loads all of a file that is no longer than a segment. */
static void take_segment(const tp_dataset *dataset, tp_loaded *loaded) {
    bool is_cut = dataset->segment_s > 0 && number_of(loaded, "duration") > dataset->segment_s;
    double n_wanted = floor(dataset->segment_s * dataset->rate_hz);
    double n_source = ceil(n_wanted * loaded->info.rate_hz / dataset->rate_hz);
    loaded->is_segment = is_cut && n_source > 0 && n_source < (double)loaded->info.n_samples;
    if (loaded->is_segment) loaded->n_unpadded_samples = (int64_t)n_wanted;
    loaded->is_length_unknown = dataset->signal.trim && (is_cut || dataset->has_trim_function);
}

static tp_status measure(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    const tp_dataset *dataset = tp_scan_dataset(scan);
    const char *path = loaded->audio_path.data;
    TP_TRY(tp_audio_read_unmended(path, NULL, NULL, &loaded->info, err));
    loaded->n_unpadded_samples = tp_resampled_length(loaded->info.n_samples, loaded->info.rate_hz, dataset->rate_hz);
    take_segment(dataset, loaded);
    if (dataset->signal.trim && !loaded->is_length_unknown && loaded->info.n_samples > 0) {
        TP_TRY(tp_decode_for_set(audio, path, scan->set, &loaded->n_unpadded_samples, err));
        if (!scan->decodes_later) TP_TRY(check_level(scan, audio, loaded, err));
    } else if (!scan->verify->is_own) { /* there the hash shows any damage */
        TP_TRY(check_samples(scan, audio, loaded, err));
    }
    loaded->n_samples = tp_padded_length(loaded->n_unpadded_samples, dataset->pad_multiple);
    if (!loaded->is_length_unknown) return TP_OK;
    return tp_verify_unchecked(scan->verify, err,
                               "the exact lengths in %s, where %s: its cache files were held only to each other and to "
                               "the untrimmed audio",
                               dataset->key,
                               dataset->has_trim_function ? "trim_ref is a function" : "random segments are trimmed");
}

/* NeMo 2.4's TTSDataset gives libsndfile only the files whose extension is the lower-case name of one of its formats.
 */
static bool has_libsndfile_extension(const char *path) {
    static const char *const extensions[] = {".wav", ".flac", ".mp3",   ".ogg",  ".aiff", ".au",    ".avr",
                                             ".caf", ".htk",  ".ircam", ".mat4", ".mat5", ".mpc2k", ".nist",
                                             ".paf", ".pvf",  ".raw",   ".rf64", ".sd2",  ".sds",   ".svx",
                                             ".voc", ".w64",  ".wavex", ".wve",  ".xi"};
    for (size_t i = 0; i < TP_COUNT(extensions); i++)
        if (strcmp(tp_path_extension(path), extensions[i]) == 0) return true;
    return false;
}

static tp_status report_in(tp_verify *verify, const tp_loaded *loaded, tp_finding finding, tp_error *err) {
    tp_buf message = {0};
    tp_buf_printf(&message, "%s: %s", loaded->place.audio_filepath, finding.message);
    finding.message = message.data;
    finding.place = loaded->place;
    tp_status status = tp_buf_status(&message, err);
    if (status == TP_OK) status = tp_findings_add(&verify->findings, &finding, err);
    tp_buf_free(&message);
    return status;
}

/* NeMo 2.4 may well load it, but nothing about such a clip can be checked, so it does not pass there either. */
static tp_status report_foreign_format(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    tp_verify *verify = scan->verify;
    if (tp_scan_dataset(scan)->dataset_class == TP_DATASET_VOCODER && !tp_scan_dataset(scan)->loads_mel)
        return tp_loaded_fault(scan, loaded, "audio_undecodable", NULL, err,
                               "libsndfile lacks its format, and VocoderDataset has no other reader");
    const char *fix = "convert it to WAV or FLAC with ffmpeg";
    TP_TRY(report_in(verify, loaded,
                     (tp_finding){TP_ERROR, "audio_undecodable", .fix = fix, .versions = TP_NEMO_3_0,
                                  .message = "libsndfile lacks its format, and NeMo 3.0 has no other reader"},
                     err));
    return report_in(
        verify, loaded,
        (tp_finding){TP_ERROR, "audio_needs_ffmpeg", .fix = fix, .versions = TP_NEMO_2_4,
                     .message =
                         "NeMo 2.4 reads its format only through pydub and ffmpeg, so it cannot be checked here"},
        err);
}

static tp_status report_segment(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    const tp_training *training = tp_training_of(scan->verify);
    tp_buf fix = {0};
    tp_buf_puts(&fix, "train with");
    for (const tp_dataset *dataset = training->datasets; dataset < training->datasets + training->n_datasets; dataset++)
        if (dataset->segment_s > 0) tp_buf_printf(&fix, " %s.segment_max_duration=null", dataset->key);
    tp_status status = tp_buf_status(&fix, err);
    if (status == TP_OK)
        status = tp_verify_find(scan->verify, TP_ERROR, "random_segment", loaded->place, NULL, fix.data, err,
                                "NeMo loads a random %g s of it, which fits neither its text nor its cached features",
                                tp_scan_dataset(scan)->segment_s);
    tp_buf_free(&fix);
    return status;
}

/* Ways in which the trainer will read the file otherwise than a person would think. */
static tp_status check_reading(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    tp_verify *verify = scan->verify;
    if (loaded->info.lacks_end)
        TP_TRY(tp_verify_find(verify, TP_WARNING, "audio_truncated", loaded->place, NULL, "copy or download it again",
                              err, "it ends up to 50 ms short of what its header promises, and NeMo loads the rest"));
    if (loaded->is_segment && tp_training_of(verify)->is_fastpitch) TP_TRY(report_segment(scan, loaded, err));
    if (tp_scan_dataset(scan)->dataset_class != TP_DATASET_CACHED || has_libsndfile_extension(loaded->audio_path.data))
        return TP_OK;
    return report_in(
        verify, loaded,
        (tp_finding){
            TP_WARNING, "audio_needs_ffmpeg", .fix = verify->rebuild, .versions = TP_NEMO_2_4,
            .message = "NeMo 2.4 leaves this extension to pydub, which can fail without ffmpeg or give another length"},
        err);
}

tp_status tp_load_audio(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    tp_verify *verify = scan->verify;
    if (!tp_file_stamp(loaded->audio_path.data, &loaded->audio_stamp)) return report_missing(scan, loaded, err);
    tp_status status = measure(scan, audio, loaded, err);
    if (status == TP_ERR_DATA && verify->is_own) return tp_verify_catch(verify, loaded->place, status, err);
    if (status == TP_ERR_DATA && tp_audio_is_for_ffmpeg(loaded->audio_path.data))
        return report_foreign_format(scan, loaded, err);
    if (status != TP_OK) return tp_findings_catch(&verify->findings, loaded->place, status, err);
    TP_TRY(tp_check_audio_hash(scan, loaded, err));
    TP_TRY(check_reading(scan, loaded, err));
    bool is_whole = tp_dataset_reads_whole_files(tp_scan_dataset(scan));
    if (loaded->info.has_placeholder_size && loaded->info.n_samples == 0)
        return tp_verify_find(verify, TP_ERROR, "audio_undecodable", loaded->place, NULL,
                              is_whole ? NULL : "write it again, as `ttsprep nemo preprocess_audio` does", err,
                              "its header gives a size of 0, as when written to a pipe, so NeMo loads no samples");
    if (loaded->info.n_channels > 1)
        TP_TRY(tp_verify_find(verify, TP_ERROR, "stereo_audio", loaded->place, NULL,
                              is_whole ? NULL : "mix it down, as NeMo's preprocess_audio.py does", err,
                              "it has %d channels, and NeMo's datasets do not mix them down", loaded->info.n_channels));
    int64_t n_read = loaded->n_samples;
    TP_TRY(is_whole ? check_uncut(scan, loaded, err) : cut(scan, loaded, &n_read, err));
    if (n_read < tp_grid_min_samples(&scan->set->grid))
        return tp_verify_find(verify, TP_ERROR, "too_short", loaded->place, NULL,
                              "remove the entry, or set min_duration", err,
                              "NeMo loads %lld samples, and one frame at n_fft=%d needs %lld", (long long)n_read,
                              scan->set->grid.n_fft, (long long)tp_grid_min_samples(&scan->set->grid));
    loaded->from_entry.n_frames = tp_grid_frames(&scan->set->grid, n_read);
    loaded->sample->n_frames = loaded->is_length_unknown ? 0 : loaded->from_entry.n_frames;
    loaded->sample->audio_s = (double)loaded->info.n_samples / loaded->info.rate_hz;
    loaded->from_files.n_frames = tp_grid_frames(&scan->set->grid, loaded->n_samples);
    return TP_OK;
}
