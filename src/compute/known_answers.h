/* The short test that a GPU must pass before its findings are trusted. */
#ifndef TP_COMPUTE_KNOWN_ANSWERS_H
#define TP_COMPUTE_KNOWN_ANSWERS_H

#include "compute/cuda_module.h"

/* Runs sound utterances, and faulty ones that between them have every kind of fault, through the module and the CPU.
 * Any difference in the findings or in the bits of the token means is TP_ERR_SYSTEM ("no_device"). */
tp_status tp_check_known_answers(const tp_cuda_module *module, const tp_cuda_gpu *gpu, tp_error *err);

#endif
