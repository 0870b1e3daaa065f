/* librosa 0.11 and 1.0 give our pitch in nearly every frame, so the bounds here are for 0.10. It looks at the first
 * half of each window only, so its tracks run late; it finds no period above half a window; it takes mains hum for a
 * voice more readily; and its probabilities are up to ten times ours, though they rise and fall together. */
#include "compute/agreement.h"

#include <math.h>

#define PITCH_RATIO 1.03F  /* half a semitone */
#define MIN_EVIDENCE 0.02F /* a frame whose troughs pass no threshold gets 0.01, and is voiced only by default */

/* On recorded speech, honest caches from 0.10 have scored at least 0.77 in pitch, 0.69 in voicing and 0.67 in
 * correlation (0.85, 0.85 and 0.78 in a second trial). The bounds stay well below, as a false error costs more than a
 * miss. So they do not exclude every other clip: one of the same speaker has scored up to 0.59, 0.77 and 0.70. Of 593
 * CMU ARCTIC clips given another's files, they caught 592 pitch, 534 voiced_mask and 585 p_voiced tracks. */
#define MIN_PITCH_SHARE 0.55
#define MIN_VOICING_SCORE 0.45
#define MIN_CORRELATION 0.45
#define WHOLE_VOICE_SHARE 0.9 /* 0.10 keeps 0.94 or more of the voice, whatever it makes of the rests */

enum {
    FORGIVEN_WINDOWS = 4, /* errors come in runs as long as a syllable, so this much of them proves nothing */
    MIN_FORGIVEN_FRAMES = 16,
    MAX_SHIFT_FRAMES = 16 /* further off, a track agrees no better than another clip's */
};

typedef struct {
    double n, n_agreeing;
} tally;

/* How well a stored track fits at one lag. */
typedef struct {
    bool agrees;
    double share;
    double n_misfits; /* in frames; comparable between lags */
} fit;

static void count(tally *t, bool agrees) {
    t->n++;
    t->n_agreeing += agrees;
}

static double share_of(tally t) {
    return t.n > 0 ? t.n_agreeing / t.n : 1;
}

static double misfits_of(tally t) {
    return t.n - t.n_agreeing;
}

static float stored_at(const float *stored, int64_t t, int64_t n_frames) {
    return t >= 0 && t < n_frames ? stored[t] : 0;
}

static double forgiven_frames(const tp_grid *grid) {
    return fmax(MIN_FORGIVEN_FRAMES, (double)FORGIVEN_WINDOWS * grid->win_samples / grid->hop_samples);
}

/* The score is Youden's index: the share of the voice that is kept, plus that of the rests, less 1. It is 0 for a
 * track that is all voiced, all unvoiced or unrelated, however much of the clip is voice. Hum can fill the rests of an
 * honest track, but never every frame, since 0.10 starts unvoiced. */
static bool does_voicing_fit(tally voice, tally rests, bool is_all_voiced, double n_forgiven) {
    if (voice.n <= n_forgiven || misfits_of(voice) + misfits_of(rests) <= n_forgiven) return true;
    if (share_of(voice) >= WHOLE_VOICE_SHARE) return !is_all_voiced;
    return share_of(voice) + share_of(rests) - 1 >= MIN_VOICING_SCORE;
}

static fit fit_track(bool has_hz, const float *stored, const tp_fresh_pitch *fresh, int lag) {
    float lowest_hz = 2.0F * (float)fresh->grid.rate_hz / (float)(fresh->grid.win_samples - 2);
    tally pitch = {0}, voice = {0}, rests = {0};
    bool is_all_voiced = true;
    for (int64_t t = 0; t < fresh->n_frames; t++) {
        float f0_hz = fresh->f0_hz[t], value = stored_at(stored, t + lag, fresh->n_frames);
        is_all_voiced &= stored[t] != 0;
        if (f0_hz == 0) count(&rests, value == 0);
        if (f0_hz < lowest_hz) continue;
        if (fresh->p_voiced[t] > MIN_EVIDENCE) count(&voice, value != 0);
        if (has_hz && value != 0) count(&pitch, value <= f0_hz * PITCH_RATIO && f0_hz <= value * PITCH_RATIO);
    }
    double n_forgiven = forgiven_frames(&fresh->grid), n_misvoiced = misfits_of(voice) + misfits_of(rests);
    bool pitch_fits = share_of(pitch) >= MIN_PITCH_SHARE || misfits_of(pitch) <= n_forgiven;
    bool voicing_fits = does_voicing_fit(voice, rests, is_all_voiced, n_forgiven);
    double share = pitch_fits ? fmin(share_of(voice), share_of(rests)) : share_of(pitch);
    return (fit){pitch_fits && voicing_fits, share, misfits_of(pitch) + n_misvoiced};
}

/* Pearson's correlation of the square roots, which evens out the versions' scales. */
static fit fit_probability(const float *stored, const tp_fresh_pitch *fresh, int lag) {
    double n = (double)fresh->n_frames, n_voiced = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (int64_t t = 0; t < fresh->n_frames; t++) {
        double a = sqrtf(fmaxf(stored_at(stored, t + lag, fresh->n_frames), 0)), b = sqrtf(fresh->p_voiced[t]);
        n_voiced += fresh->p_voiced[t] > MIN_EVIDENCE;
        x += a;
        y += b;
        xx += a * a;
        yy += b * b;
        xy += a * b;
    }
    double n_forgiven = forgiven_frames(&fresh->grid);
    if (n_voiced <= n_forgiven || n - n_voiced <= n_forgiven) return (fit){true, 1, 0}; /* too even to correlate */
    double spread = (xx - x * x / n) * (yy - y * y / n);
    double correlation = spread > 0 ? (xy - x * y / n) / sqrt(spread) : 0;
    return (fit){correlation >= MIN_CORRELATION, fmax(correlation, 0), n * (1 - correlation)};
}

tp_agreement tp_pitch_agreement(tp_kind kind, const float *stored, const tp_fresh_pitch *fresh) {
    int max_lag = (fresh->grid.win_samples / 2 + fresh->grid.hop_samples - 1) / fresh->grid.hop_samples, shift = 0;
    fit in_place = {.n_misfits = INFINITY}, shifted = in_place;
    bool agrees = false;
    for (int lag = -MAX_SHIFT_FRAMES; lag <= max_lag + MAX_SHIFT_FRAMES; lag++) {
        fit f = kind == TP_KIND_P_VOICED ? fit_probability(stored, fresh, lag)
                                         : fit_track(kind == TP_KIND_PITCH, stored, fresh, lag);
        if (lag >= 0 && lag <= max_lag) {
            agrees |= f.agrees;
            if (f.n_misfits < in_place.n_misfits) in_place = f;
        } else if (f.agrees && f.n_misfits < shifted.n_misfits) {
            shifted = f;
            shift = lag;
        }
    }
    /* Pitch moves slowly, so a shifted track can pass the bounds; it shows by fitting far better elsewhere. */
    bool is_shifted = 2 * shifted.n_misfits + forgiven_frames(&fresh->grid) < in_place.n_misfits;
    return (tp_agreement){agrees && !is_shifted, in_place.share, is_shifted ? shift : 0};
}
