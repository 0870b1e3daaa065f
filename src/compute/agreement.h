/* Whether a stored feature is the one that its audio gives. The bounds pass honest caches, including the pitch of
 * librosa 0.10, which looks at other samples of each frame than 0.11 and 1.0 do. All values must be finite. */
#ifndef TP_COMPUTE_AGREEMENT_H
#define TP_COMPUTE_AGREEMENT_H

#include "compute/invariant.h"

#include "dsp/grid.h"

typedef struct {
    bool agrees;
    double share;     /* of the values compared, those that fit */
    int shift_frames; /* if not 0, it is wrong because it fits this many frames late */
} tp_agreement;

/* What pYIN gives for the audio. */
typedef struct {
    tp_grid grid;
    const float *f0_hz, *p_voiced;
    int64_t n_frames;
} tp_fresh_pitch;

/* `stored` is [n_frames] of TP_KIND_PITCH, TP_KIND_VOICED_MASK or TP_KIND_P_VOICED. A clip with a voice in only a
 * few frames proves nothing, and passes. */
tp_agreement tp_pitch_agreement(tp_kind kind, const float *stored, const tp_fresh_pitch *fresh);

/* The frames at each end whose window reaches past the audio. NeMo's preprocessor reflects the audio there up to 2.4;
 * from 2.5 on it pads with zeros, and blanks the last frame. */
int tp_edge_frames(const tp_grid *grid);

/* These two pass over those frames. A mel is [n_mels, n_frames]. */
tp_agreement tp_energy_agreement(const tp_grid *grid, const float *stored, const float *fresh, int64_t n_frames);
tp_agreement tp_log_mel_agreement(const tp_grid *grid, const float *stored, const float *fresh, int64_t n_mels,
                                  int64_t n_frames);

tp_agreement tp_prior_agreement(const float *stored, const float *fresh, int64_t n_values);

#endif
