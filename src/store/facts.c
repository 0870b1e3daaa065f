#include "store/facts.h"

#include <stddef.h>

#define PLACE(member) offsetof(tp_record, member), sizeof(((tp_record *)0)->member)
#define FIELD(name, member)                                                                                            \
    { name, PLACE(member) }
#define FACT(member)                                                                                                   \
    { #member, PLACE(facts.member) }
#define FACT_OF(member, kind)                                                                                          \
    { #member, PLACE(facts.member), TP_BIT(TP_KIND_##kind) }

const tp_fact tp_facts[] = {
    FIELD("source_key", source.key),
    FIELD("source_stamp", source.stamp),
    FIELD("source_hash", source.hash),
    FIELD("source_seal", source.seal),
    FACT(audio_key),
    FACT(n_samples),
    FACT(n_trimmed_before),
    FACT(n_cut_before),
    FACT(n_cut_after),
    FACT(n_clipped),
    FACT(source_rate_hz),
    FACT(link),
    FACT(span_s),
    FACT(source_s),
    FACT_OF(pitch.count, PITCH),
    FACT_OF(pitch.sum, PITCH),
    FACT_OF(pitch.sum_squares, PITCH),
    FACT_OF(pitch.min, PITCH),
    FACT_OF(pitch.max, PITCH),
    FACT_OF(melody.median_hz, PITCH),
    FACT_OF(melody.n_octave_jumps, PITCH),
    FACT_OF(energy_sum, ENERGY),
    FACT_OF(energy_sum_squares, ENERGY),
    FACT(mel_key),
    FACT(mel_sum),
    FACT(mel_sum_squares),
    FACT(sound.hash),
    FACT(sound.shape),
    FACT(sound.level_db),
    FACT(sound.noise_db),
    FACT(sound.peak_db),
    FACT(sound.dc_offset),
    FACT(sound.clipped_share),
    FACT(sound.crowded_share),
    FACT(sound.start_db),
    FACT(sound.end_db),
    FACT(sound.leading_s),
    FACT(sound.trailing_s),
    FACT(sound.speech_s),
    FACT(sound.pause_s),
    FACT(sound.bandwidth_hz),
    FACT(sound.cancelled_db),
    FACT(loudness.gain_db),
    FACT(loudness.shortfall_lu),
};

const size_t tp_n_facts = TP_COUNT(tp_facts);
