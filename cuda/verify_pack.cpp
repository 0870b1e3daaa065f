#include "verify_pack.h"

#include <string.h>

namespace {

size_t aligned(size_t bytes) {
    return (bytes + BATCH_ALIGN_BYTES - 1) / BATCH_ALIGN_BYTES * BATCH_ALIGN_BYTES;
}

size_t count_if(bool present, int64_t count) {
    return present && count > 0 ? static_cast<size_t>(count) : 0;
}

/* Where the track's token means go, or null when none are wanted. */
float *means_of(const tp_check_item &item, int track) {
    float *means = nullptr;
    if (track == TP_KIND_PITCH) means = item.token_pitch;
    if (track == TP_KIND_ENERGY) means = item.token_energy;
    return tp_means_wanted(&item, &item.tracks[track], means) ? means : nullptr;
}

/* The next free offset in each part of a batch. One walk serves to measure a batch, from zeros and with no staging
 * memory, and then to fill it, so the two cannot disagree. */
struct packer {
    char *staging;
    const unsigned *made;
    size_t spans_at, arrays_at, outputs_at, ends_at;
};

size_t take(size_t &cursor, size_t bytes) {
    size_t at = cursor;
    cursor += aligned(bytes);
    return at;
}

size_t put_array(packer &p, const void *values, size_t bytes) {
    size_t at = take(p.arrays_at, bytes);
    if (p.staging && bytes > 0) memcpy(p.staging + at, values, bytes);
    return at;
}

packed_track put_track(packer &p, const tp_check_item &item, size_t item_index, int kind) {
    const tp_track &track = item.tracks[kind];
    int64_t count = tp_track_count(&track);
    for (int64_t first = 0; first < count; first += SPAN_FLOATS) {
        int64_t length = count - first < SPAN_FLOATS ? count - first : SPAN_FLOATS;
        float_span span = {first, static_cast<unsigned>(length), static_cast<unsigned>(item_index),
                           static_cast<unsigned>(kind)};
        if (p.staging) memcpy(p.staging + p.spans_at, &span, sizeof span);
        p.spans_at += sizeof span;
    }
    size_t bytes = static_cast<size_t>(count) * sizeof(float);
    bool is_made = p.made && (p.made[item_index] >> kind & 1);
    size_t values_at = is_made ? take(p.outputs_at, bytes) : put_array(p, track.values, bytes);
    size_t means_at = means_of(item, kind) ? take(p.outputs_at, count_if(true, item.n_durations) * sizeof(float)) : 0;
    return {track.present, track.n_frames, track.width, values_at, means_at, NO_INDEX};
}

void put_item(packer &p, const tp_check_item &item, size_t index) {
    size_t duration_bytes = count_if(item.has_durations, item.n_durations) * sizeof(int64_t);
    packed_item packed = {};
    packed.has_tokens = item.has_tokens;
    packed.has_durations = item.has_durations;
    packed.has_speaker = item.has_speaker;
    packed.n_frames = item.n_frames;
    packed.n_tokens = item.n_tokens;
    packed.n_symbols = item.n_symbols;
    packed.n_durations = item.n_durations;
    packed.speaker_id = item.speaker_id;
    packed.n_speakers = item.n_speakers;
    packed.tokens_at = put_array(p, item.tokens, count_if(item.has_tokens, item.n_tokens) * sizeof(int64_t));
    packed.durations_at = put_array(p, item.durations, duration_bytes);
    packed.ends_at = take(p.ends_at, duration_bytes);
    for (int kind = 0; kind < TP_N_TRACKS; kind++) packed.tracks[kind] = put_track(p, item, index, kind);
    if (p.staging) memcpy(p.staging + index * sizeof packed, &packed, sizeof packed);
}

batch_layout lay_out(size_t n_items, const packer &sizes) {
    batch_layout layout = {};
    layout.n_items = n_items;
    layout.n_spans = sizes.spans_at / sizeof(float_span);
    take(layout.total_bytes, n_items * sizeof(packed_item));
    layout.spans_at = take(layout.total_bytes, sizes.spans_at);
    layout.arrays_at = take(layout.total_bytes, sizes.arrays_at);
    layout.results_at = take(layout.total_bytes, n_items * sizeof(tp_check_result));
    layout.outputs_at = take(layout.total_bytes, sizes.outputs_at);
    layout.ends_at = take(layout.total_bytes, sizes.ends_at);
    return layout;
}

} // namespace

batch_layout tp_plan_batch(const tp_check_item *items, const unsigned *made, size_t n_items, size_t max_bytes) {
    packer sizes = {};
    sizes.made = made;
    batch_layout layout = {};
    for (size_t i = 0; i < n_items; i++) {
        put_item(sizes, items[i], i);
        batch_layout larger = lay_out(i + 1, sizes);
        if (i > 0 && larger.total_bytes > max_bytes) break;
        layout = larger;
    }
    return layout;
}

void tp_pack_batch(const tp_check_item *items, const unsigned *made, const batch_layout &layout, char *staging) {
    packer p = {nullptr, made, layout.spans_at, layout.arrays_at, layout.outputs_at, layout.ends_at};
    p.staging = staging;
    for (size_t i = 0; i < layout.n_items; i++) put_item(p, items[i], i);
}

size_t tp_packed_values_at(const char *staging, size_t item, int track) {
    packed_item packed;
    memcpy(&packed, staging + item * sizeof packed, sizeof packed);
    return packed.tracks[track].values_at;
}

bool tp_unpack_batch(const tp_check_item *items, const batch_layout &layout, const char *staging,
                     tp_check_result *results) {
    for (size_t i = 0; i < layout.n_items; i++) {
        const auto &found = reinterpret_cast<const tp_check_result *>(staging + layout.results_at)[i];
        if (found.n_faults < 0 || found.n_faults > TP_MAX_FAULTS) return false;
        results[i].n_faults = found.n_faults;
        memcpy(results[i].faults, found.faults, static_cast<size_t>(found.n_faults) * sizeof *found.faults);
        if (found.n_faults > 0 || !items[i].has_durations) continue;
        packed_item packed;
        memcpy(&packed, staging + i * sizeof packed, sizeof packed);
        for (int kind = 0; kind < TP_N_TRACKS; kind++)
            if (float *means = means_of(items[i], kind))
                memcpy(means, staging + packed.tracks[kind].means_at,
                       count_if(true, packed.n_durations) * sizeof *means);
    }
    return true;
}
