/* Runs one task over many items on worker threads, while the calling thread reports progress. */
#ifndef TP_BASE_POOL_H
#define TP_BASE_POOL_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int n_threads;
    /* May be NULL. Called on the calling thread about ten times a second, and once when all items are done.
     * Returning false stops the run with the code "interrupted". */
    bool (*progress)(void *user, const char *stage, size_t n_done, size_t n_total);
    void *user;
} tp_pool;

typedef struct {
    const char *stage;
    size_t n_items;
    void *shared;
    size_t worker_bytes; /* each thread gets this much zeroed memory as `worker` */
    tp_status (*start)(void *shared, void *worker, tp_error *err); /* may be NULL */
    tp_status (*item)(void *shared, void *worker, size_t index, tp_error *err);
    tp_status (*flush)(void *shared, void *worker, tp_error *err); /* after a thread's last item; may be NULL */
    void (*stop)(void *worker);                                    /* always called, even after a failed start */
} tp_task;

/* Items are handed out in order. The first failure stops the run and is returned. */
tp_status tp_pool_run(const tp_pool *pool, const tp_task *task, tp_error *err);

/* The CPUs this process may use: its affinity mask, capped by its container's quota. */
int tp_usable_cpus(void);

/* Seconds on a clock that never goes back. */
double tp_clock_s(void);

#endif
