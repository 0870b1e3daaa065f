/* Placing the boundaries. The search decides which pronunciations and pauses there are. Each boundary between them then
 * moves to the median of its posterior distribution, which is the time with the least expected error. */
#ifndef TP_ALIGNER_BOUNDARIES_H
#define TP_ALIGNER_BOUNDARIES_H

#include "aligner/posterior.h"

/* One for each thread. Starts as {0}. */
typedef struct {
    tp_graph chain;  /* the phones and pauses of the path, with no others */
    tp_ints origins; /* for each state of the chain, that of the whole graph */
    tp_ints guide;
    tp_posterior posterior;
} tp_boundary_work;

/* `path` has a state of the graph for each frame, before and after. It keeps its phones and pauses. */
tp_status tp_boundaries_place(tp_boundary_work *work, const tp_acoustic_model *model, tp_mixture_kernel *kernel,
                              const tp_graph *graph, const tp_cepstra *cepstra, tp_ints *path, tp_error *err);
void tp_boundary_work_free(tp_boundary_work *work);

#endif
