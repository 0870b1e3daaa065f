#include "dsp/sound.h"

#include "base/hash.h"
#include "dsp/fingerprint.h"
#include "dsp/kernels/vector.h"

enum {
    BLOCKS_PER_S = 100,
    EDGE_BLOCKS = 3,
    MIN_SPEECH_BLOCKS = 4,   /* a shorter sound is a click */
    MAX_CLOSURE_BLOCKS = 12, /* a longer silence is a pause, and no part of a word */
    STEPS_PER_DB = 4,
    N_LEVELS = 140 * STEPS_PER_DB
};

static const float LEAST_POWER = 1e-12F, MOST_POWER = 1e12F; /* the first is TP_SILENCE_DB */
static const float STEADY_DB = 4;
static const float LOUD_RANGE_DB = 20;   /* the level is that of blocks within this of the loud ones */
static const float SPEECH_RANGE_DB = 27; /* speech is within this of the level, */
static const float ABOVE_NOISE_DB = 6;   /* and this far above the noise where there is room */
static const float VOWEL_RANGE_DB = 15;

typedef struct {
    const tp_recording *recording;
    tp_sound_work *work;
    int64_t block_samples, count; /* the last block is moved back to end with the samples */
    double block_s;
} blocks;

static float decibels(double power) {
    return (float)(10 * log10(fmin(fmax(power, LEAST_POWER), MOST_POWER)));
}

/* Within 0.03 dB, from a parabola through the mantissa. */
static float rough_decibels(float power) {
    int32_t bits;
    memcpy(&bits, &power, sizeof bits);
    float fraction = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    return 3.0103F * ((float)((bits >> 23) - 127) + fraction * (1.3466F - 0.3466F * fraction));
}

static const float *block_at(const blocks *b, int64_t index) {
    int64_t start = index * b->block_samples, last_start = b->recording->n_samples - b->block_samples;
    return b->recording->samples + (start < last_start ? start : last_start);
}

static float total(vfloat x) {
    return (x[0] + x[1]) + (x[2] + x[3]);
}

static float larger(float a, float b) {
    return a > b ? a : b;
}

/* Returns the mean. The power is about it, and was summed about the first sample so that an offset costs no digits. */
static float take_block(const blocks *b, int64_t index, const tp_partial_sums *scanned) {
    int64_t n = b->block_samples, i = index % TP_SCANNED_STRETCHES;
    const float *peak = scanned->peaks[i];
    float mean = total(load(scanned->sums[i])) / (float)n,
          power = total(load(scanned->squares[i])) / (float)n - mean * mean;
    b->work->power.data[index] = power < MOST_POWER ? larger(power, LEAST_POWER) : MOST_POWER;
    b->work->level_db.data[index] = rough_decibels(b->work->power.data[index]);
    b->work->change.data[index] = total(load(scanned->changes[i]));
    b->work->peak.data[index] = larger(larger(peak[0], peak[1]), larger(peak[2], peak[3]));
    return mean + *block_at(b, index);
}

/* Returns the sum of the blocks' means. */
static double scan_blocks(const blocks *b) {
    tp_kernels kernels;
    tp_kernels_init(&kernels, tp_simd_best());
    double sum = 0;
    for (int64_t first = 0; first < b->count; first += TP_SCANNED_STRETCHES) {
        const float *stretches[TP_SCANNED_STRETCHES];
        tp_partial_sums scanned;
        for (int i = 0; i < TP_SCANNED_STRETCHES; i++) stretches[i] = block_at(b, first + i);
        kernels.scan_stretches(stretches, (int)b->block_samples, &scanned);
        for (int64_t i = first; i < first + TP_SCANNED_STRETCHES && i < b->count; i++)
            sum += take_block(b, i, &scanned);
    }
    return sum;
}

static double mean_power(const blocks *b, int64_t first, int64_t end) {
    double sum = 0;
    for (int64_t i = first; i < end; i++) sum += b->work->power.data[i];
    return sum / (double)(end - first);
}

static float level_at_share(const int32_t counts[N_LEVELS], int64_t n_blocks, double share) {
    int step = 0;
    for (int64_t n_below = counts[0]; step < N_LEVELS - 1 && (double)n_below < share * (double)n_blocks;)
        n_below += counts[++step];
    return TP_SILENCE_DB + (float)step / STEPS_PER_DB;
}

static void measure_levels(const blocks *b, tp_sound *sound) {
    const float *level_db = b->work->level_db.data, *power = b->work->power.data;
    int32_t counts[N_LEVELS] = {0};
    int64_t n_sounding = 0, n_loud = 0, n_edge = b->count < EDGE_BLOCKS ? b->count : EDGE_BLOCKS;
    for (int64_t i = 0; i < b->count; i++) {
        if (power[i] == LEAST_POWER) continue;
        int step = (int)((level_db[i] - TP_SILENCE_DB) * STEPS_PER_DB);
        counts[step < N_LEVELS ? step : N_LEVELS - 1]++;
        n_sounding++;
    }
    sound->noise_db = level_at_share(counts, n_sounding, 0.05);
    /* Noise is steady. Where the pauses are digital silence, the quietest of the rest may be only fading speech. */
    bool is_gated = 20 * (b->count - n_sounding) >= b->count;
    if (is_gated && level_at_share(counts, n_sounding, 0.08) - level_at_share(counts, n_sounding, 0.02) > STEADY_DB)
        sound->noise_db = TP_SILENCE_DB;
    float least_db = level_at_share(counts, n_sounding, 0.97) - LOUD_RANGE_DB;
    double sum = 0;
    for (int64_t i = 0; i < b->count; i++) {
        sum += level_db[i] >= least_db ? power[i] : 0;
        n_loud += level_db[i] >= least_db;
    }
    sound->level_db = decibels(sum / (double)n_loud);
    sound->start_db = decibels(mean_power(b, 0, n_edge)) - sound->level_db;
    sound->end_db = decibels(mean_power(b, b->count - n_edge, b->count)) - sound->level_db;
}

/* Looks only into the few blocks that come near the peak. A flat top is three samples that are level. */
static void measure_peaks(const blocks *b, tp_sound *sound) {
    float peak = 0;
    for (int64_t i = 0; i < b->count; i++) peak = larger(peak, b->work->peak.data[i]);
    float near = 0.9F * peak, top = 0.98F * peak, level = 1e-5F * peak;
    int64_t n_near = 0, n_flat = 0;
    for (int64_t index = 0; index < b->count && sound->level_db > TP_SILENCE_DB; index++) {
        if (b->work->peak.data[index] < near) continue;
        const float *x = block_at(b, index);
        int32_t n_near_here = 0, n_flat_here = 0;
        for (int64_t i = 2; i < b->block_samples; i++) {
            n_near_here += fabsf(x[i]) >= near;
            n_flat_here += (fabsf(x[i]) >= top) & (fabsf(x[i] - x[i - 1]) + fabsf(x[i] - x[i - 2]) <= level);
        }
        n_near += n_near_here;
        n_flat += n_flat_here;
    }
    sound->peak_db = decibels((double)peak * peak);
    sound->crowded_share = (float)n_near / (float)b->recording->n_samples;
    sound->clipped_share = (float)n_flat / (float)b->recording->n_samples;
}

static float least_speech_db(const tp_sound *sound, float range_db) {
    float above_noise_db = fminf(sound->noise_db + ABOVE_NOISE_DB, sound->level_db - ABOVE_NOISE_DB);
    return larger(larger(sound->level_db - range_db, above_noise_db), TP_SILENCE_DB + 1);
}

/* Gives the blocks from the first speech to the last, or none. */
static void find_speech(const blocks *b, tp_sound *sound, int64_t *first, int64_t *end) {
    float least_db = least_speech_db(sound, SPEECH_RANGE_DB);
    int64_t run = 0, n_paused = 0, longest = 0;
    *first = *end = 0;
    for (int64_t i = 0; i < b->count; i++) {
        run = b->work->level_db.data[i] >= least_db ? run + 1 : 0;
        if (run < MIN_SPEECH_BLOCKS) continue;
        int64_t gap = i + 1 - run - *end;
        if (*end == 0) *first = gap;
        if (*end > 0 && gap > longest) longest = gap;
        if (*end > 0 && gap > MAX_CLOSURE_BLOCKS) n_paused += gap - MAX_CLOSURE_BLOCKS;
        *end = i + 1;
    }
    sound->speech_s = (float)((double)(*end - *first - n_paused) * b->block_s);
    sound->pause_s = (float)((double)longest * b->block_s);
    if (*end == 0) return;
    sound->leading_s = (float)fmax(0, (double)*first * b->block_s - b->recording->kept_from_s);
    sound->trailing_s = (float)fmax(0, b->recording->kept_to_s - (double)*end * b->block_s);
}

/* From the block in each part of the speech that changes fastest, since hissed sounds reach highest. */
static tp_status measure_bandwidth(const blocks *b, int64_t first, int64_t end, tp_sound *sound, tp_error *err) {
    const tp_recording *r = b->recording;
    const float *frames[TP_BANDWIDTH_FRAMES], *change = b->work->change.data;
    sound->bandwidth_hz = (float)r->rate_hz / 2;
    if (end == 0 || r->n_samples < TP_BANDWIDTH_SAMPLES) return TP_OK;
    for (int64_t part = 0, i = first; part < TP_BANDWIDTH_FRAMES; part++) {
        int64_t best = i, last_start = r->n_samples - TP_BANDWIDTH_SAMPLES;
        for (; i < first + (end - first) * (part + 1) / TP_BANDWIDTH_FRAMES; i++)
            if (change[i] > change[best]) best = i;
        int64_t start = best * b->block_samples + (b->block_samples - TP_BANDWIDTH_SAMPLES) / 2;
        frames[part] = r->samples + (start < 0 ? 0 : start < last_start ? start : last_start);
    }
    return tp_bandwidth(&b->work->bandwidth, frames, r->rate_hz, &sound->bandwidth_hz, err);
}

/* Leaves no blocks if there are too few samples for one. */
static tp_status scan(blocks *b, tp_sound *sound, tp_error *err) {
    const tp_recording *recording = b->recording;
    *sound = (tp_sound){.level_db = TP_SILENCE_DB, .noise_db = TP_SILENCE_DB, .peak_db = TP_SILENCE_DB};
    b->block_samples = (int64_t)(recording->rate_hz / BLOCKS_PER_S + LANES - 1) / LANES * LANES;
    if (b->block_samples == 0 || recording->n_samples < b->block_samples) return TP_OK;
    b->count = (recording->n_samples + b->block_samples - 1) / b->block_samples;
    b->block_s = (double)b->block_samples / recording->rate_hz;
    tp_floats *arrays[] = {&b->work->power, &b->work->change, &b->work->peak, &b->work->level_db};
    for (size_t i = 0; i < TP_COUNT(arrays); i++) TP_TRY(tp_floats_resize(arrays[i], (size_t)b->count, err));

    sound->dc_offset = (float)fmax(-1, fmin(1, scan_blocks(b) / (double)b->count));
    measure_levels(b, sound);
    return TP_OK;
}

tp_status tp_sound_measure_levels(tp_sound_work *work, const tp_recording *recording, tp_sound *sound, tp_error *err) {
    return scan(&(blocks){recording, work}, sound, err);
}

tp_status tp_sound_measure(tp_sound_work *work, const tp_recording *recording, tp_sound *sound, tp_error *err) {
    blocks b = {recording, work};
    TP_TRY(scan(&b, sound, err));
    if (b.count == 0) return TP_OK;
    sound->hash = tp_hash_bytes((uint64_t)recording->n_samples, work->power.data, (size_t)b.count * sizeof(float));
    measure_peaks(&b, sound);
    int64_t first, end;
    find_speech(&b, sound, &first, &end);
    TP_TRY(
        tp_fingerprint_take(recording->samples, recording->n_samples, recording->rate_hz, &work->contour, sound, err));
    return measure_bandwidth(&b, first, end, sound, err);
}

static bool is_loud(const float *x, int64_t n, float least_power) {
    vfloat sums[2] = {{0}}, squares[2] = {{0}}, pivot = splat(x[0]);
    int64_t i = 0;
    for (; i + 2 * LANES <= n; i += 2 * LANES)
        for (int half = 0; half < 2; half++) {
            vfloat centred = load(x + i + half * LANES) - pivot;
            sums[half] += centred;
            squares[half] += centred * centred;
        }
    float sum = total(sums[0] + sums[1]), sum_squares = total(squares[0] + squares[1]);
    for (; i < n; i++) {
        sum += x[i] - x[0];
        sum_squares += (x[i] - x[0]) * (x[i] - x[0]);
    }
    return !(sum_squares - sum * sum / (float)n < least_power * (float)n);
}

static float least_loud_power(const tp_sound *sound) {
    return powf(10, least_speech_db(sound, VOWEL_RANGE_DB) / 10);
}

/* How many more blocks count as loud once a run of them has this length. */
static int64_t gain_of_run(int64_t run) {
    return run == MIN_SPEECH_BLOCKS ? run : run > MIN_SPEECH_BLOCKS;
}

double tp_sound_loud_s(const tp_recording *recording, const tp_sound *sound) {
    int64_t n = recording->rate_hz / BLOCKS_PER_S, n_loud = 0, run = 0;
    int64_t end = llround(fmin(recording->kept_to_s * recording->rate_hz, (double)recording->n_samples));
    float least_power = least_loud_power(sound);
    for (int64_t start = llround(fmax(0, recording->kept_from_s * recording->rate_hz)); start + n <= end; start += n) {
        run = is_loud(recording->samples + start, n, least_power) ? run + 1 : 0;
        n_loud += gain_of_run(run);
    }
    return (double)(n_loud * n) / recording->rate_hz;
}

void tp_sound_mark_loud(const tp_recording *recording, const tp_sound *sound, double frame_s, int64_t n_frames,
                        char *marks) {
    int64_t n = recording->rate_hz / BLOCKS_PER_S;
    float least_power = least_loud_power(sound);
    for (int64_t t = 0; t < n_frames; t++) {
        int64_t start = t > 0 ? llround(((double)t - 0.5) * frame_s * recording->rate_hz) : 0;
        marks[t] = (char)(start + n <= recording->n_samples && is_loud(recording->samples + start, n, least_power));
    }
}

int64_t tp_sound_count_loud(const char *marks, int64_t n_frames) {
    int64_t n_loud = 0;
    for (int64_t t = 0, run = 0; t < n_frames; t++) {
        run = marks[t] ? run + 1 : 0;
        n_loud += gain_of_run(run);
    }
    return n_loud;
}

void tp_sound_work_free(tp_sound_work *work) {
    tp_floats_free(&work->power);
    tp_floats_free(&work->change);
    tp_floats_free(&work->peak);
    tp_floats_free(&work->level_db);
    tp_floats_free(&work->contour);
    tp_bandwidth_work_free(&work->bandwidth);
}
