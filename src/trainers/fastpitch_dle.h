/* What verification needs of the conventions of DeepLearningExamples' FastPitch. */
#ifndef TP_TRAINERS_FASTPITCH_DLE_H
#define TP_TRAINERS_FASTPITCH_DLE_H

#include "trainers/lists.h"

extern const tp_trainer tp_fastpitch_dle;

bool tp_dle_has_character(const char *character);

#endif
