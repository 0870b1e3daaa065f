/* The invariant's checks in plain C. This defines the answer that a GPU must give. */
#ifndef TP_COMPUTE_INVARIANT_CPU_H
#define TP_COMPUTE_INVARIANT_CPU_H

#include "compute/invariant.h"

/* Allocates nothing and cannot fail. */
void tp_check_on_cpu(const tp_check_item *item, tp_check_result *result);

#endif
