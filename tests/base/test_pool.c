#include "base/pool.h"
#include "support/support.h"

#include <sched.h>
#include <stdatomic.h>

enum { N_ITEMS = 1000 };

typedef struct {
    atomic_int visits[N_ITEMS], n_started, n_stopped, n_flushed_items;
    size_t failing_item; /* 0 for none */
    bool start_fails;
    size_t n_reported;
    bool keep_going;
} tally;

typedef struct {
    tally *all;
    int n_items;
} counter;

static tp_status start(void *shared, void *worker, tp_error *err) {
    tally *all = ((counter *)worker)->all = shared;
    all->n_started++;
    return all->start_fails ? tp_fail_memory(err) : TP_OK;
}

static tp_status visit(void *shared, void *worker, size_t index, tp_error *err) {
    tally *all = shared;
    if (index > 0 && index == all->failing_item) return tp_fail(err, TP_ERR_DATA, "planted", "item %zu", index);
    all->visits[index % N_ITEMS]++;
    ((counter *)worker)->n_items++;
    return TP_OK;
}

static tp_status flush(void *shared, void *worker, tp_error *err) {
    (void)err;
    ((tally *)shared)->n_flushed_items += ((counter *)worker)->n_items;
    return TP_OK;
}

static void stop(void *worker) {
    ((counter *)worker)->all->n_stopped++;
}

static bool progress(void *user, const char *stage, size_t n_done, size_t n_total) {
    tally *all = user;
    assert_string_equal(stage, "Counting");
    assert_true(all->n_reported <= n_done && n_done <= n_total);
    all->n_reported = n_done;
    return all->keep_going;
}

static tp_status run(tally *all, int n_threads, size_t n_items, tp_error *err) {
    tp_task task = {"Counting", n_items, all, sizeof(counter), start, visit, flush, stop};
    tp_status status = tp_pool_run(&(tp_pool){n_threads, progress, all}, &task, err);
    assert_int_equal(all->n_stopped, all->n_started);
    return status;
}

static void test_each_item_once(void **state) {
    (void)state;
    static const int cases[][3] = {{1, N_ITEMS, 1}, {7, N_ITEMS, 7}, {7, 3, 3}, {0, 3, 1}, {2, 0, 0}};
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        tally all = {.keep_going = true};
        assert_ok(run(&all, cases[i][0], (size_t)cases[i][1], &err));
        for (int item = 0; item < N_ITEMS; item++) assert_int_equal(all.visits[item], item < cases[i][1]);
        assert_int_equal(all.n_flushed_items, cases[i][1]);
        assert_int_equal(all.n_reported, cases[i][1]);
        assert_int_equal(all.n_started, cases[i][2]);
    }
}

/* These runs have no end but their failure. */
static void test_failures_stop_the_run(void **state) {
    (void)state;
    tp_error err;
    assert_fails(run(&(tally){.failing_item = 500, .keep_going = true}, 3, SIZE_MAX, &err), TP_ERR_DATA, "planted",
                 "item 500");
    assert_fails(run(&(tally){.start_fails = true, .keep_going = true}, 3, SIZE_MAX, &err), TP_ERR_SYSTEM,
                 "out_of_memory", "lower -j");
    assert_fails(run(&(tally){.keep_going = false}, 2, SIZE_MAX, &err), TP_ERR_SYSTEM, "interrupted", "again");
}

static void test_usable_cpus_follow_the_affinity(void **state) {
    (void)state;
    cpu_set_t before, one;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_in_range(tp_usable_cpus(), 1, CPU_COUNT(&before));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(tp_usable_cpus(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_item_once),
        cmocka_unit_test(test_failures_stop_the_run),
        cmocka_unit_test(test_usable_cpus_follow_the_affinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
