/* The ways in which trainers' features differ, beyond what the settings say. dsp/mel.h has the formulas. */
#ifndef TP_COMPUTE_RECIPE_H
#define TP_COMPUTE_RECIPE_H

#include "dsp/mel.h"
#include "dsp/prior.h"

typedef struct {
    tp_padding padding;
    bool has_periodic_hann; /* in place of the setting `window`, which is symmetric */
    float power_epsilon, log_offset, log_floor;
    bool has_unit_height_bank; /* the mel filters have a height of 1, rather than an area of 1 */
    bool energy_is_mel_norm;   /* the Euclidean norm of the log-mel, rather than of the magnitudes */
    bool pitch_reflects;       /* see tp_pyin_spec */
    float peak_level;          /* to which the audio is scaled for analysis; 0 leaves it */
    tp_prior_kind prior;       /* unless the settings ask for the interpolated one */
} tp_recipe;

/* Sets all that a recipe decides of a mel. */
static inline void tp_recipe_apply(const tp_recipe *recipe, tp_mel_spec *mel) {
    mel->grid.padding = recipe->padding;
    if (recipe->has_periodic_hann) mel->window = TP_WINDOW_PERIODIC_HANN;
    mel->power_epsilon = recipe->power_epsilon;
    mel->log_offset = recipe->log_offset;
    mel->log_floor = recipe->log_floor;
    mel->has_unit_height_bank = recipe->has_unit_height_bank;
    mel->energy_is_mel_norm = recipe->energy_is_mel_norm;
}

#endif
