#include "base/pool.h"

#include "base/file.h"

#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL_NS = 100000000, NS_PER_S = 1000000000 };

typedef struct {
    const tp_task *task;
    locale_t locale; /* the caller's, which decides how numbers are printed */
    atomic_size_t next, n_done;
    atomic_bool stopping;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t finished;
    size_t n_running;
    tp_error *err;
} run;

static void stop_with(run *r, const tp_error *failure) {
    pthread_mutex_lock(&r->lock);
    if (!atomic_exchange(&r->stopping, true)) *r->err = *failure;
    pthread_mutex_unlock(&r->lock);
}

static tp_status work_through_items(run *r, void *worker, tp_error *err) {
    const tp_task *task = r->task;
    if (task->start) TP_TRY(task->start(task->shared, worker, err));
    while (!atomic_load(&r->stopping)) {
        size_t index = atomic_fetch_add(&r->next, 1);
        if (index >= task->n_items) break;
        TP_TRY(task->item(task->shared, worker, index, err));
        atomic_fetch_add(&r->n_done, 1);
    }
    return task->flush ? task->flush(task->shared, worker, err) : TP_OK;
}

static void *thread_main(void *argument) {
    run *r = argument;
    uselocale(r->locale);
    tp_error err;
    void *worker = calloc(1, r->task->worker_bytes);
    tp_status status = worker ? work_through_items(r, worker, &err) : tp_fail_memory(&err);
    if (status != TP_OK) stop_with(r, &err);
    if (worker) r->task->stop(worker);
    free(worker);

    pthread_mutex_lock(&r->lock);
    r->n_running--;
    pthread_cond_signal(&r->finished);
    pthread_mutex_unlock(&r->lock);
    return NULL;
}

/* Waits for one progress interval at most; true while any thread is still running. */
static bool wait_briefly(run *r) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += PROGRESS_INTERVAL_NS;
    deadline.tv_sec += deadline.tv_nsec / NS_PER_S;
    deadline.tv_nsec %= NS_PER_S;
    pthread_mutex_lock(&r->lock);
    while (r->n_running > 0 && pthread_cond_timedwait(&r->finished, &r->lock, &deadline) == 0) continue;
    bool running = r->n_running > 0;
    pthread_mutex_unlock(&r->lock);
    return running;
}

static void report_progress(const tp_pool *pool, run *r) {
    if (!pool->progress || atomic_load(&r->stopping)) return;
    if (pool->progress(pool->user, r->task->stage, atomic_load(&r->n_done), r->task->n_items)) return;
    tp_error err;
    tp_error_set(&err, TP_ERR_SYSTEM, "interrupted", "interrupted; run the same command again to carry on");
    stop_with(r, &err);
}

static size_t start_threads(run *r, pthread_t *threads, size_t n_threads) {
    int failure = 0;
    pthread_mutex_lock(&r->lock);
    while (r->n_running < n_threads && (failure = pthread_create(&threads[r->n_running], NULL, thread_main, r)) == 0)
        r->n_running++;
    size_t n_started = r->n_running;
    pthread_mutex_unlock(&r->lock);
    if (n_started == 0) { /* with even one thread the result is the same, only later */
        tp_error err;
        tp_error_set(&err, TP_ERR_SYSTEM, "no_threads", "cannot start a thread: %s; raise the limit on processes",
                     strerror(failure));
        stop_with(r, &err);
    }
    return n_started;
}

tp_status tp_pool_run(const tp_pool *pool, const tp_task *task, tp_error *err) {
    size_t n_threads = pool->n_threads > 1 ? (size_t)pool->n_threads : 1;
    if (n_threads > task->n_items) n_threads = task->n_items;
    if (n_threads == 0) return TP_OK;
    pthread_t *threads = calloc(n_threads, sizeof *threads);
    if (!threads) return tp_fail_memory(err);

    run r = {.task = task,
             .locale = uselocale((locale_t)0),
             .lock = PTHREAD_MUTEX_INITIALIZER,
             .finished = PTHREAD_COND_INITIALIZER,
             .err = err};
    size_t n_started = start_threads(&r, threads, n_threads);
    for (bool running = true; running;) {
        running = wait_briefly(&r);
        report_progress(pool, &r);
    }
    for (size_t i = 0; i < n_started; i++) pthread_join(threads[i], NULL);
    free(threads);
    pthread_cond_destroy(&r.finished);
    pthread_mutex_destroy(&r.lock);
    return atomic_load(&r.stopping) ? err->status : TP_OK;
}

/* Whole CPUs allowed by cgroup v2's "QUOTA PERIOD", or 0 when there is no limit. */
static long quota_cpus(void) {
    tp_buf text = {0};
    tp_error ignored;
    long cpus = 0;
    if (tp_file_read("/sys/fs/cgroup/cpu.max", 64, &text, &ignored) == TP_OK) {
        char *end;
        long quota_us = strtol(tp_buf_text(&text), &end, 10), period_us = strtol(end, NULL, 10);
        if (quota_us > 0 && period_us > 0) cpus = (quota_us + period_us - 1) / period_us;
    }
    tp_buf_free(&text);
    return cpus;
}

int tp_usable_cpus(void) {
    cpu_set_t allowed;
    long cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    long quota = quota_cpus();
    if (quota > 0 && quota < cpus) cpus = quota;
    return cpus > 1 ? (int)cpus : 1;
}

double tp_clock_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / NS_PER_S;
}
