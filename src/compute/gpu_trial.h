/* The known-answer check of a card's features, with the settings that the build will use. */
#ifndef TP_COMPUTE_GPU_TRIAL_H
#define TP_COMPUTE_GPU_TRIAL_H

#include "compute/backend.h"

/* Has both back ends make `features` for two short made-up clips. Fails with "no_device" if they disagree. */
tp_status tp_card_trial(const tp_backend *card, const tp_backend *cpu, const tp_mel_spec *mel, unsigned features,
                        tp_error *err);

#endif
