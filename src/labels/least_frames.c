/* With b(k) the end of token k, counted from 1, every token has a frame if b(k) - k never falls. The nearest such
 * sequence comes from pooling adjacent violators (Ayer et al., 1955). */
#include "labels/least_frames.h"

#include <math.h>
#include <stdlib.h>

/* Boundaries that move together. */
typedef struct {
    double sum, count;
} pool;

static double mean_of(pool p) {
    return p.sum / p.count;
}

tp_status tp_durations_give_each_a_frame(tp_ints *durations, tp_error *err) {
    if (durations->count == 0) return TP_OK;
    pool *pools = calloc(durations->count, sizeof *pools);
    if (!pools) return tp_fail_memory(err);
    size_t n_pools = 0, last = durations->count - 1;
    int64_t n_spare = 0; /* b(k) - k */
    for (size_t k = 0; k < last; k++) {
        n_spare += durations->data[k] - 1;
        pool next = {(double)n_spare, 1};
        for (; n_pools > 0 && mean_of(pools[n_pools - 1]) > mean_of(next); n_pools--)
            next = (pool){next.sum + pools[n_pools - 1].sum, next.count + pools[n_pools - 1].count};
        pools[n_pools++] = next;
    }
    n_spare += durations->data[last] - 1;
    int64_t n_given = 0, *duration = durations->data;
    for (const pool *p = pools; p < pools + n_pools; p++)
        for (int64_t i = 0; i < (int64_t)p->count; i++) {
            int64_t n_due = llrint(fmin(fmax(mean_of(*p), 0), (double)n_spare));
            *duration++ = 1 + n_due - n_given;
            n_given = n_due;
        }
    *duration = 1 + n_spare - n_given;
    free(pools);
    return TP_OK;
}
