/* The ways in which trainers' features differ, beyond what the settings say. With X the DFT of a windowed frame:
 *   magnitude(k) = sqrt(|X(k)|^2 + power_epsilon)
 *   log_mel(m)   = ln max(log_floor, log_offset + sum_k w[m][k] magnitude(k)) */
#ifndef TP_COMPUTE_RECIPE_H
#define TP_COMPUTE_RECIPE_H

#include "dsp/prior.h"

typedef struct {
    bool has_periodic_hann; /* in place of the setting `window`, which is symmetric */
    float power_epsilon, log_offset, log_floor;
    bool has_unit_height_bank; /* the triangles w have a height of 1, rather than an area of 1 */
    bool energy_is_mel_norm;   /* the Euclidean norm of the log-mel, rather than of the magnitudes */
    float peak_level;          /* to which the audio is scaled for analysis; 0 leaves it */
    tp_prior_kind prior;       /* unless the settings ask for the interpolated one */
} tp_recipe;

#endif
