/* What verification needs of FastSpeech 2's conventions. */
#ifndef TP_TRAINERS_FASTSPEECH2_H
#define TP_TRAINERS_FASTSPEECH2_H

#include "trainers/lists.h"

#define TP_FS2_STATS_JSON "stats.json"

extern const tp_trainer tp_fastspeech2;

bool tp_fs2_has_phone(const char *phone);

#endif
