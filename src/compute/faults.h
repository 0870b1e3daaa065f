/* Names and words for what the invariant's checks find. */
#ifndef TP_COMPUTE_FAULTS_H
#define TP_COMPUTE_FAULTS_H

#include "base/buffer.h"
#include "compute/invariant.h"

/* A stable code for programs, such as "duration_sum" or "pitch_length". */
const char *tp_fault_code(const tp_fault *fault);

/* Appends one clause with the numbers, such as "pitch has 335 frames but the mel has 336". Indices count from 0. */
void tp_fault_describe(const tp_fault *fault, tp_buf *text);

#endif
