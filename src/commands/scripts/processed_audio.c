#include "commands/scripts/processed_audio.h"

#include "base/path.h"
#include "dsp/pcm.h"

#include <math.h>
#include <string.h>

/* Rounding down to 16 bits moves a sample by up to one step, and builds of the resampler differ by less than another.
 */
#define SAME_TOLERANCE (2.0F / 32768)
/* Lossy encoders pad what they are given. */
#define LOSSY_TOLERANCE_S 0.1

tp_status tp_processing_read_trimmer(tp_script *script, const char *path, tp_processing *processing, tp_error *err) {
    tp_yaml *yaml = &script->training->yaml;
    TP_TRY(tp_script_open_yaml(script, path, err));
    const char *class_name = tp_yaml_class(yaml, "");
    if (strcmp(class_name, "EnergyAudioTrimmer") != 0)
        return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                       "%s: %s; use an EnergyAudioTrimmer, as in NeMo's examples/tts/conf/trim/energy.yaml, or run "
                       "NeMo's own script",
                       path,
                       strcmp(class_name, "VadAudioTrimmer") == 0
                           ? "VadAudioTrimmer needs a neural network, which ttsprep does not run"
                           : "its _target_ is not a trimmer that ttsprep knows");
    tp_energy_trim_spec *trim = &processing->trim;
    *trim = (tp_energy_trim_spec){{tp_yaml_number(yaml, "", "db_threshold", 50),
                                   tp_yaml_int(yaml, "", "trim_win_length", 2048),
                                   tp_yaml_int(yaml, "", "trim_hop_length", 512)},
                                  tp_yaml_number(yaml, "", "ref_amplitude", 1),
                                  tp_yaml_int(yaml, "", "speech_frame_threshold", 1),
                                  tp_yaml_number(yaml, "", "pad_seconds", 0.1)};
    processing->trims = true;
    processing->trims_at_full_scale = tp_yaml_truth(yaml, "", "volume_norm", true);
    TP_TRY(tp_yaml_status(yaml, err));
    if (trim->frames.top_db >= 0 && trim->reference >= 0 && trim->pad_s >= 0 && trim->run_frames > 0 &&
        trim->frames.frame_samples > 0 && trim->frames.hop_samples > 0)
        return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_config",
                   "%s: a value is negative, or a length or speech_frame_threshold is 0; correct it", path);
}

static tp_status trim(const tp_processing *processing, tp_processed_audio *result, tp_error *err) {
    tp_chain *audio = &result->audio;
    float *judged = audio->samples;
    int64_t n = audio->n_samples, start = 0, end = n;
    /* The trimmer's gain is left in only where the peak is set afterwards, which then gives NeMo's very samples. */
    if (processing->trims_at_full_scale && processing->peak == 0 && n > 0) {
        TP_TRY(tp_floats_resize(&result->other, (size_t)n, err));
        judged = memcpy(result->other.data, judged, (size_t)n * sizeof *judged);
    }
    if (processing->trims_at_full_scale) tp_scale_peak(judged, n, 1);
    TP_TRY(tp_trim_by_energy(&processing->trim, judged, n, audio->rate_hz, &audio->scratch, &start, &end, err));
    tp_chain_cut(audio, start, end);
    return TP_OK;
}

tp_status tp_processed_audio_make(const tp_processing *processing, const char *source, tp_processed_audio *result,
                                  tp_error *err) {
    tp_chain *audio = &result->audio;
    TP_TRY(tp_chain_decode(audio, source, NULL, TP_READ_SPEECH, err));
    result->n_clipped = 0;
    result->source_s = (double)audio->n_samples / audio->rate_hz;
    if (processing->trims) TP_TRY(trim(processing, result, err));
    if (audio->n_samples == 0) return TP_OK;
    if (processing->rate_hz) TP_TRY(tp_chain_resample(audio, processing->rate_hz, TP_RESAMPLER_SOXR_HQ, err));
    if (processing->peak > 0) tp_scale_peak(audio->samples, audio->n_samples, processing->peak);
    return TP_OK;
}

/* Resampling and lossy coding overshoot. */
static int64_t count_past_full_scale(const tp_processed_audio *result) {
    int64_t count = 0;
    for (int64_t i = 0; i < result->audio.n_samples; i++) count += fabsf(result->audio.samples[i]) > 1;
    return count;
}

/* How the decoded file in result->other differs from the result, or NULL. */
static const char *difference(const tp_processed_audio *result, const tp_audio_info *info, bool is_lossy) {
    double spare_s = fabs((double)result->other.count - (double)result->audio.n_samples) / result->audio.rate_hz;
    if (info->rate_hz != result->audio.rate_hz) return "another sample rate";
    if (info->n_channels > 1) return "more channels";
    if (spare_s > (is_lossy ? LOSSY_TOLERANCE_S : 0)) return "another length";
    for (int64_t i = 0; i < result->audio.n_samples && !is_lossy; i++)
        if (fabsf(result->other.data[i] - fmaxf(-1, fminf(1, result->audio.samples[i]))) > SAME_TOLERANCE)
            return "other samples";
    return NULL;
}

static tp_status judge_existing(tp_processed_audio *result, const char *path, bool is_lossy, tp_error *err) {
    tp_audio_info info;
    tp_status status = tp_audio_read(path, NULL, &result->other, &info, err);
    if (status != TP_OK && status != TP_ERR_DATA) return status;
    const char *fault = status == TP_OK ? difference(result, &info, is_lossy) : "other contents";
    int64_t n_past = status == TP_OK && !is_lossy ? count_past_full_scale(result) : 0;
    if (n_past > 0) tp_scale_peak(result->audio.samples, result->audio.n_samples, 1);
    if (n_past > 0 && !difference(result, &info, false)) return TP_OK;
    result->n_clipped = n_past;
    if (!fault) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "stale_file",
                   "%s: it exists with %s than this run gives; add --overwrite_audio to replace it", path, fault);
}

tp_status tp_processed_audio_write(tp_script *script, const tp_processing *processing, tp_processed_audio *result,
                                   const char *path, tp_error *err) {
    const char *extension = tp_path_extension(path), *format = extension + (extension[0] == '.');
    tp_stamp stamp;
    if (!tp_audio_format_is_known(format))
        return tp_fail(err, TP_ERR_DATA, "audio_format",
                       "%s: this format cannot be written; set --output_format to " TP_AUDIO_FORMATS, path);
    if (!processing->overwrites && tp_file_stamp(path, &stamp)) {
        TP_TRY(tp_script_keep(script, path, err));
        return judge_existing(result, path, tp_audio_format_is_lossy(format), err);
    }
    if (count_past_full_scale(result) > 0) tp_scale_peak(result->audio.samples, result->audio.n_samples, 1);
    TP_TRY(tp_audio_encode(format, result->audio.samples, result->audio.n_samples, result->audio.rate_hz, &result->file,
                           err));
    return tp_script_write(script, path, &(tp_bytes){result->file.data, result->file.size}, 1, err);
}

void tp_processed_audio_free(tp_processed_audio *result) {
    tp_chain_free(&result->audio);
    tp_floats_free(&result->other);
    tp_buf_free(&result->file);
}
