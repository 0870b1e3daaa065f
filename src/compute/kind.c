#include "compute/kind.h"

#include "base/hash.h"

#include <string.h>

#define FROM(input) TP_BIT(TP_INPUT_##input)
#define NEEDS(kind) TP_BIT(TP_KIND_##kind)
#define BY_PITCH_TRACKER TP_AXIS_FRAMES, TP_FLOAT32, FROM(SAMPLES) | FROM(TRACKER)

/* A kind comes after those that it needs. */
const tp_kind_row tp_kinds[TP_N_KINDS] = {
    [TP_KIND_LOG_MEL] = {"log_mel", TP_AXIS_BANDS_BY_FRAMES, TP_FLOAT32, FROM(SAMPLES) | FROM(SPECTRUM) | FROM(BANDS),
                         .length_code = "mel_length"},
    [TP_KIND_PITCH] = {"pitch", BY_PITCH_TRACKER, .length_code = "pitch_length"},
    [TP_KIND_ENERGY] = {"energy", TP_AXIS_FRAMES, TP_FLOAT32, FROM(SAMPLES) | FROM(SPECTRUM) | FROM(ENERGY),
                        .length_code = "energy_length"},
    [TP_KIND_PRIOR] = {"align_prior_matrix", TP_AXIS_FRAMES_BY_TOKENS, TP_FLOAT32, FROM(PRIOR),
                       .length_code = "prior_shape"},
    [TP_KIND_VOICED_MASK] = {"voiced_mask", BY_PITCH_TRACKER, .length_code = "voicing_length"},
    [TP_KIND_P_VOICED] = {"p_voiced", BY_PITCH_TRACKER, .length_code = "voicing_length"},
    [TP_KIND_TOKENS] = {"tokens", TP_AXIS_TOKENS, TP_INT64, FROM(TOKENS)},
    [TP_KIND_DURATIONS] = {"durations", TP_AXIS_TOKENS, TP_INT64, FROM(DURATIONS)},
    [TP_KIND_TOKEN_PITCH] = {"token_pitch", TP_AXIS_TOKENS, TP_FLOAT32, .needs = NEEDS(PITCH) | NEEDS(DURATIONS)},
    [TP_KIND_TOKEN_ENERGY] = {"token_energy", TP_AXIS_TOKENS, TP_FLOAT32, .needs = NEEDS(ENERGY) | NEEDS(DURATIONS)},
    [TP_KIND_WAV] = {"wav", TP_AXIS_SAMPLES, TP_INT16, FROM(SAMPLES) | FROM(LINK)},
    [TP_KIND_FLAC] = {"flac", TP_AXIS_SAMPLES, TP_INT16, FROM(SAMPLES) | FROM(LINK)},
};

_Static_assert(TP_N_KINDS < 8 * sizeof(tp_kind_set), "a set has a bit for each kind");

tp_kind tp_kind_named(const char *name) {
    tp_kind kind = 0;
    while (kind < TP_N_KINDS && strcmp(name, tp_kinds[kind].name) != 0) kind++;
    return kind;
}

void tp_kind_keys(const uint64_t inputs[TP_N_INPUTS], uint64_t keys[TP_N_KINDS]) {
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        uint64_t parts[1 + TP_N_INPUTS + TP_N_KINDS] = {(uint64_t)tp_kinds[kind].version};
        size_t count = 1;
        for (int input = 0; input < TP_N_INPUTS; input++)
            if (tp_kinds[kind].inputs & TP_BIT(input)) parts[count++] = inputs[input];
        for (tp_kind needed = 0; needed < kind; needed++)
            if (tp_kinds[kind].needs & TP_BIT(needed)) parts[count++] = keys[needed];
        keys[kind] = tp_hash_bytes(0, parts, count * sizeof *parts) | 2;
    }
}

tp_kind_set tp_kinds_with_needs(tp_kind_set kinds) {
    for (int kind = TP_N_KINDS; kind-- > 0;)
        if (kinds & TP_BIT(kind)) kinds |= tp_kinds[kind].needs;
    return kinds;
}

tp_kind_set tp_kinds_with_derived(tp_kind_set available) {
    for (tp_kind kind = TP_N_TRACKS; kind < TP_N_KINDS; kind++)
        if (tp_kinds[kind].needs && !(tp_kinds[kind].needs & ~available)) available |= TP_BIT(kind);
    return available;
}
