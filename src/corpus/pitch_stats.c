#include "corpus/pitch_stats.h"

#include <stdio.h>
#include <stdlib.h>

static const tp_pitch_sums *training_sums(const tp_corpus *corpus, const tp_item *item) {
    return tp_item_is_kept(item) && tp_item_is_training(corpus, item) ? &tp_item_record(corpus, item)->facts.pitch
                                                                      : NULL;
}

tp_pitch_stats tp_pitch_stats_of_training(const tp_corpus *corpus) {
    tp_pitch_sums total = {0};
    for (size_t i = 0; i < corpus->n_items && (corpus->kinds & TP_BIT(TP_KIND_PITCH)); i++) {
        const tp_pitch_sums *sums = training_sums(corpus, &corpus->items[i]);
        if (sums) tp_pitch_sums_add(&total, sums);
    }
    return tp_pitch_stats_of(&total);
}

/* Sums of pitch and of energy, over the same voiced frames. */
typedef struct {
    tp_pitch_sums pitch, energy;
} voiced_sums;

static void add_clip(voiced_sums *sums, const tp_clip_facts *clip) {
    tp_pitch_sums_add(&sums->pitch, &clip->pitch);
    tp_pitch_sums_add(&sums->energy, &(tp_pitch_sums){clip->pitch.count, clip->energy_sum, clip->energy_sum_squares});
}

static void put_stats(bool with_energy, tp_json *json, const char *key, const voiced_sums *sums) {
    tp_pitch_stats pitch = tp_pitch_stats_of(&sums->pitch), energy = tp_pitch_stats_of(&sums->energy);
    tp_json_open(json, key, '{');
    tp_json_double(json, "pitch_mean", pitch.mean_hz);
    tp_json_double(json, "pitch_std", pitch.std_hz);
    if (with_energy) {
        tp_json_double(json, "energy_mean", energy.mean_hz);
        tp_json_double(json, "energy_std", energy.std_hz);
    }
    tp_json_close(json, '}');
}

static tp_status fill(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    bool with_energy = *(const bool *)out->topic && (corpus->kinds & TP_BIT(TP_KIND_ENERGY));
    tp_buf *file = tp_index_text(out);
    voiced_sums all = {0}, *by_speaker = calloc((size_t)corpus->speakers.size + 1, sizeof *by_speaker);
    if (!by_speaker) return tp_fail_memory(err);
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (!training_sums(corpus, item)) continue;
        add_clip(&all, &tp_item_record(corpus, item)->facts);
        if (item->speaker >= 0) add_clip(&by_speaker[item->speaker], &tp_item_record(corpus, item)->facts);
    }
    tp_json json = {.out = file, .indent = 4};
    tp_json_open(&json, NULL, '{');
    if (tp_id_table_find(&corpus->speakers, "default") < 0 || !corpus->rules->knows_speakers_by_name)
        put_stats(with_energy, &json, "default", &all);
    for (int64_t id = 0; id < corpus->speakers.size; id++) {
        bool is_measured = tp_pitch_stats_of(&by_speaker[id].pitch).is_measured;
        char digits[24];
        snprintf(digits, sizeof digits, "%lld", (long long)id);
        /* A trainer that goes by ids takes the default for a speaker with no statistics. One that goes by names stops.
         */
        const char *name = tp_speaker_name(corpus, id);
        if (name || is_measured)
            put_stats(with_energy, &json, name ? name : digits, is_measured ? &by_speaker[id] : &all);
    }
    tp_json_close(&json, '}');
    free(by_speaker);
    return tp_buf_status(file, err);
}

tp_status tp_pitch_stats_write(tp_index_writer *out, const char *name, bool with_energy, tp_error *err) {
    return out->corpus->kinds & TP_BIT(TP_KIND_PITCH) ? tp_index_write(out, name, fill, &with_energy, err) : TP_OK;
}
