#include "compute/invariant_cpu.h"

#include "base/cpu.h"

#include <math.h>
#include <string.h>

static void add(tp_check_result *result, tp_fault fault) {
    result->faults[result->n_faults++] = fault;
}

static void add_mismatch(tp_check_result *result, tp_fault_kind kind, int64_t found, int64_t expected) {
    add(result, (tp_fault){.kind = kind, .found = found, .expected = expected});
}

static void check_tokens(const tp_check_item *item, tp_check_result *result) {
    if (item->n_tokens < 1) {
        add(result, (tp_fault){.kind = TP_FAULT_NO_TOKENS});
        return;
    }
    if (item->n_tokens > item->n_frames) add_mismatch(result, TP_FAULT_TOO_MANY_TOKENS, item->n_tokens, item->n_frames);
    for (int64_t i = 0; i < item->n_tokens; i++) {
        int64_t id = item->tokens[i];
        if (id >= 0 && id < item->n_symbols) continue;
        add(result, (tp_fault){.kind = TP_FAULT_TOKEN_RANGE, .index = i, .found = id, .expected = item->n_symbols});
        return;
    }
}

static void check_durations(const tp_check_item *item, tp_check_result *result) {
    if (item->has_tokens && item->n_durations != item->n_tokens)
        add_mismatch(result, TP_FAULT_DURATION_COUNT, item->n_durations, item->n_tokens);
    for (int64_t i = 0; i < item->n_durations; i++) {
        if (item->durations[i] >= 0) continue;
        add(result, (tp_fault){.kind = TP_FAULT_DURATION_NEGATIVE, .index = i, .found = item->durations[i]});
        break;
    }
    int64_t sum = 0;
    for (int64_t i = 0; i < item->n_durations; i++) {
        if (!__builtin_add_overflow(sum, item->durations[i], &sum)) continue;
        add(result, (tp_fault){.kind = TP_FAULT_DURATION_OVERFLOW, .index = i});
        return;
    }
    if (sum != item->n_frames) add_mismatch(result, TP_FAULT_DURATION_SUM, sum, item->n_frames);
}

static void check_shapes(const tp_check_item *item, tp_check_result *result) {
    const tp_track *prior = &item->tracks[TP_KIND_PRIOR];
    if (prior->present && item->has_tokens && prior->width != item->n_tokens)
        add_mismatch(result, TP_FAULT_PRIOR_COLUMNS, prior->width, item->n_tokens);
    for (tp_kind kind = 0; kind < TP_N_TRACKS; kind++) {
        const tp_track *track = &item->tracks[kind];
        if (!track->present || track->n_frames == item->n_frames) continue;
        add(result,
            (tp_fault){
                .kind = TP_FAULT_TRACK_LENGTH, .track = kind, .found = track->n_frames, .expected = item->n_frames});
    }
}

enum { SCAN_BLOCK = 256 };

/* Adding one to an exponent of all ones carries into the sign bit. With no branch and a fixed count, this vectorises.
 */
static inline __attribute__((always_inline)) bool block_is_finite(const float *values) {
    uint32_t carries = 0;
#pragma GCC unroll 8
    for (int i = 0; i < SCAN_BLOCK; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        carries |= (bits & 0x7f800000U) + 0x00800000U;
    }
    return carries >> 31 == 0;
}

/* The count of values in the whole blocks before the first that is not all finite. */
static inline __attribute__((always_inline)) int64_t skip_finite_blocks(const float *values, int64_t count) {
    int64_t i = 0;
    while (count - i >= SCAN_BLOCK && block_is_finite(values + i)) i += SCAN_BLOCK;
    return i;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static int64_t skip_with_avx2(const float *values, int64_t count) {
    return skip_finite_blocks(values, count);
}

__attribute__((target("avx512f"))) static int64_t skip_with_avx512(const float *values, int64_t count) {
    return skip_finite_blocks(values, count);
}
#endif

static int64_t skip_with_best(const float *values, int64_t count) {
#ifdef __x86_64__
    if (tp_cpu_has_fast_avx512()) return skip_with_avx512(values, count);
    if (tp_cpu_has_avx2()) return skip_with_avx2(values, count);
#endif
    return skip_finite_blocks(values, count);
}

/* The index of the first NaN or infinity, or `count`. */
static int64_t first_not_finite(const float *values, int64_t count) {
    int64_t i = skip_with_best(values, count);
    while (i < count && isfinite(values[i])) i++;
    return i;
}

static void check_values(const tp_check_item *item, tp_check_result *result) {
    for (tp_kind kind = 0; kind < TP_N_TRACKS; kind++) {
        int64_t count = tp_track_count(&item->tracks[kind]);
        int64_t index = first_not_finite(item->tracks[kind].values, count);
        if (index < count) add(result, (tp_fault){.kind = TP_FAULT_NOT_FINITE, .track = kind, .index = index});
    }
}

void tp_drop_finite_values(tp_check_item *item) {
    for (tp_kind kind = 0; kind < TP_N_TRACKS; kind++) {
        tp_track *track = &item->tracks[kind];
        const float *means = kind == TP_KIND_PITCH    ? item->token_pitch
                             : kind == TP_KIND_ENERGY ? item->token_energy
                                                      : NULL;
        int64_t count = tp_track_count(track);
        if (!tp_means_wanted(item, track, means) && first_not_finite(track->values, count) == count)
            track->values = NULL;
    }
}

/* Summed in double in frame order, which a GPU can repeat exactly. */
static void average_tokens(const tp_check_item *item, const tp_track *track, float *means) {
    if (!tp_means_wanted(item, track, means)) return;
    int64_t frame = 0;
    for (int64_t i = 0; i < item->n_durations; i++) {
        double sum = 0;
        int64_t n_nonzero = 0;
        for (int64_t end = frame + item->durations[i]; frame < end; frame++) {
            sum += track->values[frame];
            n_nonzero += track->values[frame] != 0;
        }
        means[i] = n_nonzero ? (float)(sum / (double)n_nonzero) : 0;
    }
}

void tp_check_on_cpu(const tp_check_item *item, tp_check_result *result) {
    result->n_faults = 0;
    if (item->has_tokens) check_tokens(item, result);
    if (item->has_speaker && (item->speaker_id < 0 || item->speaker_id >= item->n_speakers))
        add_mismatch(result, TP_FAULT_SPEAKER_RANGE, item->speaker_id, item->n_speakers);
    if (item->has_durations) check_durations(item, result);
    check_shapes(item, result);
    check_values(item, result);
    if (result->n_faults > 0) return;
    average_tokens(item, &item->tracks[TP_KIND_PITCH], item->token_pitch);
    average_tokens(item, &item->tracks[TP_KIND_ENERGY], item->token_energy);
}
