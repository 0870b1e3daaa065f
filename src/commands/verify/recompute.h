/* Features computed again from the audio: to find wrong content of the right length (--deep), and to learn the pitch
 * of a corpus that has no cache yet. */
#ifndef TP_COMMANDS_VERIFY_RECOMPUTE_H
#define TP_COMMANDS_VERIFY_RECOMPUTE_H

#include "trainers/loaded.h"

/* One set's plans. Each is empty if it is not needed or its settings cannot work. */
typedef struct {
    tp_feature_plan spectrum, pitch;
    tp_speech_plan *speech; /* in place of pYIN, for a folder built with that method */
    size_t pitch_stride;    /* without --deep, every this many samples stands in for an absent cache; 0 for none */
} tp_recompute_plan;

tp_status tp_recompute_plan_init(const tp_scan *scan, tp_recompute_plan *plan, tp_error *err);
void tp_recompute_plan_free(tp_recompute_plan *plan);

/* A worker's. Starts as {0}. */
typedef struct {
    tp_feature_work spectrum, pitch;
    tp_speech_work *speech;
    tp_prior_work prior;
    tp_floats tracks[TP_N_TRACKS], transposed;
} tp_recompute_work;

tp_status tp_recompute(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work, tp_chain *audio,
                       const tp_loaded *loaded, tp_error *err);
void tp_recompute_work_free(tp_recompute_work *work);

#endif
