#include "commands/build/keys.h"

#include "base/hash.h"

#define HASH(...) tp_hash_bytes(0, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))

static uint64_t hash_ints(const tp_ints *values) {
    return tp_hash_bytes(0, values->data, values->count * sizeof *values->data);
}

static uint64_t hash_tracker(const tp_prepare_stage *stage, const tp_feature_spec *spec, const tp_utterance *u) {
    const tp_pyin_spec *pyin = &spec->pyin;
    const tp_settings *settings = stage->corpus->settings;
    uint64_t frames = HASH(pyin->grid.hop_samples, tp_grid_first_centre(&pyin->grid), (double)u->n_frames,
                           pyin->fmin_hz, pyin->fmax_hz);
    if (!stage->pitch_ranges->plan)
        return frames ^
               HASH(tp_backend_variant(stage->backend, TP_KIND_PITCH), pyin->grid.win_samples, spec->peak_level);
    tp_speech_range range = tp_item_pitch_range(stage->pitch_ranges, u->item);
    return frames ^ HASH(stage->simd, settings->pitch_frame_samples, range.fmin_hz, range.fmax_hz);
}

void tp_utterance_keys(const tp_prepare_stage *stage, const tp_utterance *u, const char *link_target,
                       uint64_t keys[TP_N_KINDS]) {
    tp_feature_spec spec = tp_settings_features(stage->corpus->settings, 0);
    const tp_mel_spec *mel = &spec.mel;
    uint64_t bands =
        HASH(mel->n_mels, mel->low_hz, mel->high_hz, mel->has_unit_height_bank, mel->log_offset, mel->log_floor);
    uint64_t inputs[TP_N_INPUTS] = {
        [TP_INPUT_SAMPLES] = u->facts.audio_key ^ HASH((double)u->facts.n_cut_before, (double)u->facts.n_cut_after),
        [TP_INPUT_LINK] = tp_hash_text(0, link_target),
        [TP_INPUT_SPECTRUM] =
            HASH(tp_backend_variant(stage->backend, TP_KIND_LOG_MEL), mel->grid.n_fft, mel->grid.win_samples,
                 mel->grid.hop_samples, mel->grid.padding, mel->window, mel->power_epsilon, spec.peak_level),
        [TP_INPUT_BANDS] = bands,
        [TP_INPUT_ENERGY] = mel->energy_is_mel_norm ? bands : 0,
        [TP_INPUT_TRACKER] = hash_tracker(stage, &spec, u),
        [TP_INPUT_PRIOR] = HASH(tp_backend_variant(stage->backend, TP_KIND_PRIOR), spec.prior, (double)u->n_frames,
                                (double)u->tokens.count),
        [TP_INPUT_TOKENS] = hash_ints(&u->tokens) ^ tp_phonemizer_key(stage->corpus->text.phonemizer),
        [TP_INPUT_DURATIONS] = hash_ints(&u->durations)};
    tp_kind_keys(inputs, keys);
}
