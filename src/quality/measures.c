#include "quality/measures.h"

#include "dsp/melody.h"
#include "text/pause.h"

#include <math.h>
#include <string.h>

#define MAX_JUMP_GAP_S 0.05
#define NOISE_MARGIN_DB 6
#define LEAST_EDGE_DB (-40.0F) /* all silence is alike */

/* Speech slows at the end of each phrase, by about this many letters' time; and from kana on, a sign is a syllable. */
enum { PHRASE_LETTERS = 5, SYLLABLE_LETTERS = 3, FIRST_SYLLABLE_SIGN = 0x3040 };

static const struct {
    const char *name;
    int decimals;
} measures[TP_N_MEASURES] = {
    [TP_SECONDS] = {"seconds", 3},
    [TP_SPEECH_S] = {"speech_s", 2},
    [TP_LEVEL_DB] = {"level_db", 1},
    [TP_PEAK_DB] = {"peak_db", 1},
    [TP_NOISE_DB] = {"noise_db", 1},
    [TP_SNR_DB] = {"snr_db", 1},
    [TP_DC_OFFSET] = {"dc_offset", 4},
    [TP_CLIPPED_PERCENT] = {"clipped_percent", 3},
    [TP_NEAR_PEAK_PERCENT] = {"near_peak_percent", 3},
    [TP_LEADING_S] = {"leading_s", 2},
    [TP_TRAILING_S] = {"trailing_s", 2},
    [TP_PAUSE_S] = {"pause_s", 2},
    [TP_START_DB] = {"start_db", 1},
    [TP_END_DB] = {"end_db", 1},
    [TP_BANDWIDTH_HZ] = {"bandwidth_hz", 0},
    [TP_CANCELLED_DB] = {"cancelled_db", 1},
    [TP_PITCH_HZ] = {"pitch_hz", 1},
    [TP_VOICED_PERCENT] = {"voiced_percent", 1},
    [TP_OCTAVE_JUMPS] = {"octave_jumps_per_s", 2},
    [TP_LETTERS_PER_S] = {"letters_per_s", 2},
    [TP_LONGEST_TOKEN_S] = {"longest_token_s", 2},
    [TP_ALIGNMENT_SCORE] = {"alignment_score", 2},
    [TP_WORST_SECOND_SCORE] = {"worst_second_score", 2},
    [TP_WORD_DOUBT] = {"word_doubt", 1},
    [TP_LOUD_PAUSE_S] = {"loud_pause_s", 2},
};

const char *tp_measure_name(tp_measure measure) {
    return measures[measure].name;
}

int tp_measure_decimals(tp_measure measure) {
    return measures[measure].decimals;
}

static float seconds_of(const tp_corpus *corpus, int64_t n_samples) {
    return (float)tp_grid_samples_to_seconds(&corpus->grid, n_samples);
}

/* Of the speech, since pYIN also finds pitch in silence; so this can pass 100 and is cut there. */
static float voiced_percent(const tp_corpus *corpus, const tp_clip_facts *facts) {
    double voiced_s = tp_grid_frames_to_seconds(&corpus->grid, facts->pitch.count);
    return (float)fmin(100, 100 * voiced_s / facts->sound.speech_s);
}

/* What volume_level or loudness did to every level. */
static float gain_db(const tp_corpus *corpus, const tp_clip_facts *facts) {
    const tp_sound *sound = &facts->sound;
    double peak = corpus->settings->peak_level;
    return peak > 0 && sound->level_db > TP_SILENCE_DB ? (float)(20 * log10(peak)) - sound->peak_db
                                                       : facts->loudness.gain_db;
}

/* Noise at an edge is not speech that was cut. */
static float edge_db(const tp_sound *sound, float db) {
    return sound->level_db + db < sound->noise_db + NOISE_MARGIN_DB ? LEAST_EDGE_DB : fmaxf(db, LEAST_EDGE_DB);
}

float tp_measure_of(const tp_corpus *corpus, const tp_item *item, tp_measure measure) {
    const tp_clip_facts *facts = &tp_item_record(corpus, item)->facts;
    const tp_sound *sound = &facts->sound;
    const tp_reading *reading = tp_item_reading(corpus, item);
    bool has_speech = sound->speech_s > 0, has_pitch = has_speech && (corpus->kinds & TP_BIT(TP_KIND_PITCH));
    bool has_noise = sound->noise_db > TP_SILENCE_DB;
    switch (measure) {
    case TP_SECONDS: return seconds_of(corpus, tp_facts_output_samples(facts));
    case TP_SPEECH_S: return sound->speech_s;
    case TP_LEVEL_DB: return sound->level_db + gain_db(corpus, facts);
    case TP_PEAK_DB: return sound->peak_db + gain_db(corpus, facts);
    case TP_NOISE_DB: return has_noise ? sound->noise_db + gain_db(corpus, facts) : NAN;
    case TP_SNR_DB: return has_speech && has_noise ? sound->level_db - sound->noise_db : NAN;
    case TP_DC_OFFSET: return fabsf(sound->dc_offset);
    case TP_CLIPPED_PERCENT: return 100 * sound->clipped_share;
    case TP_NEAR_PEAK_PERCENT: return 100 * sound->crowded_share;
    case TP_LEADING_S: return fmaxf(0, sound->leading_s - seconds_of(corpus, facts->n_cut_before));
    case TP_TRAILING_S: return fmaxf(0, sound->trailing_s - seconds_of(corpus, facts->n_cut_after));
    case TP_PAUSE_S: return sound->pause_s;
    case TP_START_DB: return has_speech ? edge_db(sound, sound->start_db) : NAN;
    case TP_END_DB: return has_speech ? edge_db(sound, sound->end_db) : NAN;
    case TP_BANDWIDTH_HZ: return has_speech ? fminf(sound->bandwidth_hz, (float)corpus->grid.rate_hz / 2) : NAN;
    case TP_CANCELLED_DB: return sound->cancelled_db;
    case TP_PITCH_HZ: return has_pitch && facts->melody.median_hz > 0 ? facts->melody.median_hz : NAN;
    case TP_VOICED_PERCENT: return has_pitch ? voiced_percent(corpus, facts) : NAN;
    case TP_OCTAVE_JUMPS: return has_pitch ? (float)facts->melody.n_octave_jumps / sound->speech_s : NAN;
    case TP_LETTERS_PER_S: return has_speech && reading->n_letters ? (float)reading->n_letters / sound->speech_s : NAN;
    case TP_LONGEST_TOKEN_S: return reading->longest_token_s > 0 ? reading->longest_token_s : NAN;
    case TP_ALIGNMENT_SCORE: return reading->is_aligned ? reading->alignment_score : NAN;
    case TP_WORST_SECOND_SCORE: return reading->is_aligned ? reading->worst_second_score : NAN;
    case TP_WORD_DOUBT: return reading->is_aligned ? reading->word_doubt : NAN;
    case TP_LOUD_PAUSE_S: return reading->is_aligned ? reading->loud_pause_s : NAN;
    default: return NAN;
    }
}

static bool ends_phrase(int32_t c) {
    static const int32_t marks[] = {',',    '.',    ';',    ':',    '!',    '?',   0x2014,
                                    0x2026, 0x3001, 0x3002, 0xFF01, 0xFF0C, 0xFF1F};
    for (size_t i = 0; i < TP_COUNT(marks); i++)
        if (c == marks[i]) return true;
    return false;
}

/* The hash is of the letters alone, so that punctuation and capitals do not make two transcripts differ. */
void tp_measures_take_text(const tp_corpus *corpus, const tp_item *item, const char *text) {
    tp_reading *reading = tp_item_reading(corpus, item);
    const char *end = text + tp_utf8_valid_bytes(text, strlen(text));
    bool is_in_phrase = false;
    reading->n_letters = reading->letters_hash = 0;
    while (text < end) {
        int32_t c = tp_utf8_next(&text);
        if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
        bool is_letter = c < 0x80 ? (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') : tp_is_letter(c);
        if (!is_letter) {
            is_in_phrase &= !ends_phrase(c);
            continue;
        }
        reading->n_letters += (c >= FIRST_SYLLABLE_SIGN ? SYLLABLE_LETTERS : 1) + (is_in_phrase ? 0 : PHRASE_LETTERS);
        reading->letters_hash = (reading->letters_hash ^ (uint32_t)c) * 16777619U; /* FNV-1a */
        is_in_phrase = true;
    }
}

/* Spaces, punctuation and <pad> take the pauses when tokens are characters. An unknown word is no one sound. */
static bool is_spoken(const tp_id_table *symbols, int64_t id) {
    for (size_t i = 0; i < symbols->names.count; i++) {
        if (symbols->ids.data[i] != id) continue;
        const char *name = tp_names_at(&symbols->names, i);
        return !tp_label_is_pause(name) && strcmp(name, TP_UNKNOWN_PHONE) != 0 && !strchr(" <.,;:!?\"'()[]/-", name[0]);
    }
    return true;
}

static float longest_token_s(const tp_corpus *corpus, const tp_utterance *u) {
    int64_t n_frames = 0;
    for (size_t i = 0; i < u->durations.count; i++)
        if (u->durations.data[i] > n_frames && is_spoken(&corpus->symbols, u->tokens.data[i]))
            n_frames = u->durations.data[i];
    return (float)tp_grid_frames_to_seconds(&corpus->grid, n_frames);
}

void tp_measures_take(const tp_corpus *corpus, tp_utterance *u, const tp_aligned *aligned) {
    if (u->computed & TP_BIT(TP_KIND_PITCH))
        u->facts.melody = tp_melody_of(u->floats[TP_KIND_PITCH].data, u->n_frames,
                                       tp_grid_boundary_frame(&corpus->grid, MAX_JUMP_GAP_S));
    tp_reading *reading = tp_item_reading(corpus, u->item);
    reading->longest_token_s = longest_token_s(corpus, u);
    reading->is_aligned = aligned != NULL;
    if (!aligned) return;
    reading->alignment_score = aligned->fit.score;
    reading->worst_second_score = aligned->fit.worst_score;
    reading->word_doubt = aligned->worst_word.doubt;
    reading->loud_pause_s = aligned->loudest_pause.loud_s;
}
