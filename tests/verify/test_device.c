/* Finding the module, choosing a device, and what happens when CUDA is absent, fails or is wrong. */
#include "compute/known_answers.h"
#include "emulator/controls.h"
#include "utterances.h"

#include <dlfcn.h>
#include <math.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static tp_emulator_controls *emulator, working;

static int use_working_emulator(void **state) {
    (void)state;
    *emulator = working;
    return setenv("TTSPREP_GPU_MIN_RUN_S", "0", 1) || setenv("TTSPREP_CUDA_MODULE", EMULATED_MODULE, 1);
}

static void expect_released(void) {
    assert_int_equal(emulator->n_live, 0);
    assert_int_equal(emulator->n_contexts, 0);
    assert_int_equal(emulator->n_pushed, 0);
    assert_int_equal(emulator->n_reports, 0);
}

static tp_device *open_auto(const char *min_run_s) {
    tp_error err;
    tp_device *device;
    setenv("TTSPREP_GPU_MIN_RUN_S", min_run_s, 1);
    assert_ok(tp_device_open(TP_DEVICE_AUTO, &device, &err));
    return device;
}

static void check_one_fault(tp_device *device) {
    batch b = {0};
    utterance *u = add_utterance(&b, 5);
    u->durations[2]++;
    expect(u, TP_FAULT_DURATION_SUM, .found = u->item.n_frames + 1, .expected = u->item.n_frames);
    check_batch(device, &b);
}

/* TP_DEVICE_CUDA is an error with cause and fix, and TP_DEVICE_AUTO gives the CPU with the cause alone. */
static void expect_no_device(const char *cause, const char *fix) {
    tp_emulator_controls before = *emulator;
    tp_error err;
    tp_device *device;
    assert_fails(tp_device_open(TP_DEVICE_CUDA, &device, &err), TP_ERR_SYSTEM, "no_device", cause);
    assert_contains(err.message, fix);
    assert_null(device);
    emulator->n_calls = before.n_calls;
    emulator->n_launches = before.n_launches;
    device = open_auto("0");
    tp_device_note_work(device, 0, 1);
    assert_string_equal(tp_device_kind(device), "cpu");
    assert_contains(tp_device_detail(device), cause);
    assert_null(strstr(tp_device_detail(device), fix));
    assert_false(tp_device_is_gpu(device));
    expect_released();
    tp_device_close(device);
}

static void test_cpu_never_calls_cuda(void **state) {
    (void)state;
    tp_error err;
    tp_device *device;
    assert_ok(tp_device_open(TP_DEVICE_CPU, &device, &err));
    tp_device_note_work(device, 0, 1);
    assert_string_equal(tp_device_kind(device), "cpu");
    assert_string_equal(tp_device_detail(device), "");
    assert_int_equal(emulator->n_calls, 0);
    tp_device_close(device);
    tp_device_close(NULL);
    tp_checker_destroy(NULL);
}

static void test_auto_takes_a_working_device_and_releases_it(void **state) {
    (void)state;
    emulator->seed = 42;
    tp_device *device = open_auto("0");
    tp_device_note_work(device, 0, 1);
    long n_launches = emulator->n_launches;
    check_one_fault(device);
    assert_true(emulator->n_launches > n_launches);
    assert_string_equal(tp_device_kind(device), "cuda-emulated");
    assert_contains(tp_device_detail(device), "seed 42");
    assert_int_equal(emulator->n_contexts, 1);
    assert_int_equal(emulator->n_pushed, 0); /* between calls the thread has the context that it had before */
    tp_device_close(device);
    expect_released();
}

static void test_auto_leaves_the_gpu_alone_without_enough_work(void **state) {
    (void)state;
    tp_device *device = open_auto("0");
    check_one_fault(device);
    assert_string_equal(tp_device_detail(device), "");
    tp_device_close(device);

    device = open_auto("0.02"); /* the last utterance comes late, but then nothing is left */
    tp_device_note_work(device, 0, 1000);
    usleep(2000);
    tp_device_note_work(device, 999, 1000);
    assert_string_equal(tp_device_kind(device), "cpu");
    assert_contains(tp_device_remark(device), "too short");
    tp_device_close(device);

    device = open_auto("100000"); /* much is left, but the pace is not yet known */
    for (size_t i = 0; i < 100; i++) tp_device_note_work(device, i, SIZE_MAX);
    tp_device_close(device);
    assert_int_equal(emulator->n_calls, 0);
}

static sem_t has_begun, may_go_on;

static void hold_start(void) {
    sem_post(&has_begun);
    sem_wait(&may_go_on);
}

/* Gives a device whose GPU is in the middle of starting, and stays so until may_go_on. */
static tp_device *begin_slow_start(void) {
    assert_int_equal(sem_init(&has_begun, 0, 0) || sem_init(&may_go_on, 0, 0), 0);
    emulator->before_start = hold_start;
    tp_device *device = open_auto("0.02");
    tp_device_note_work(device, 0, 1000);
    usleep(2000);
    tp_device_note_work(device, 1, 1000);
    assert_int_equal(sem_timedwait(&has_begun, &(struct timespec){time(NULL) + 60}), 0);
    return device;
}

static void test_the_cpu_checks_while_the_gpu_starts(void **state) {
    (void)state;
    tp_device *device = begin_slow_start();
    check_one_fault(device);
    assert_int_equal(emulator->n_launches, 0);
    sem_post(&may_go_on);
    for (int waited_ms = 0; !tp_device_is_gpu(device); waited_ms++) {
        check(waited_ms < 60000, "%s", tp_device_detail(device));
        usleep(1000);
    }
    assert_string_equal(tp_device_kind(device), "cpu"); /* it has checked nothing yet */
    check_one_fault(device);
    assert_string_equal(tp_device_kind(device), "cuda-emulated");
    tp_device_close(device);
    expect_released();
}

static void test_a_gpu_that_comes_too_late_is_released(void **state) {
    (void)state;
    tp_device *device = begin_slow_start();
    sem_post(&may_go_on);
    tp_device_close(device);
    assert_true(emulator->n_launches > 0);
    expect_released();
}

static void test_a_program_that_uses_the_gpu_keeps_its_context(void **state) {
    (void)state;
    tp_error err;
    tp_device *device;
    emulator->n_primary_users = 1;
    assert_ok(tp_device_open(TP_DEVICE_CUDA, &device, &err));
    check_one_fault(device);
    assert_int_equal(emulator->n_contexts, 0);
    assert_int_equal(emulator->n_primary_users, 2);
    tp_device_close(device);
    assert_int_equal(emulator->n_primary_users, 1);
    expect_released();
}

/* The emulator's trip takes milliseconds, so the next is not due for fifty times as long. */
static void test_items_wait_only_for_a_gpu(void **state) {
    (void)state;
    tp_error err;
    tp_checker *checker;
    batch b = {0};
    tp_device *device = open_auto("0");
    for (int i = 0; i < 50; i++) add_utterance(&b, 40);
    assert_ok(tp_checker_create(device, &checker, &err));
    assert_null(batch_problem(checker, &b, &err));
    assert_true(tp_checker_is_due(checker));
    tp_device_note_work(device, 0, 1);
    assert_null(batch_problem(checker, &b, &err));
    assert_false(tp_checker_is_due(checker));
    emulator->fail_call = emulator->n_calls + 1;
    assert_null(batch_problem(checker, &b, &err));
    assert_contains(tp_device_detail(device), "CUDA could not");
    assert_true(tp_checker_is_due(checker));
    tp_checker_destroy(checker);
    tp_device_close(device);
    free_batch(&b);
    expect_released();
}

static void test_a_bad_time_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"soon", "-1", "5s", "nan"};
    for (size_t i = 0; i < TP_COUNT(texts); i++) {
        tp_error err;
        tp_device *device;
        setenv("TTSPREP_GPU_MIN_RUN_S", texts[i], 1);
        assert_fails(tp_device_open(TP_DEVICE_AUTO, &device, &err), TP_ERR_USAGE, "usage", texts[i]);
    }
}

/* What stays is what a mean needs, and what has a fault to find. */
static void test_finite_values_are_not_sent(void **state) {
    (void)state;
    tp_error err;
    tp_device *device;
    batch b = {0};
    assert_ok(tp_device_open(TP_DEVICE_CUDA, &device, &err));
    utterance *sound = add_utterance(&b, 40), *faulty = add_utterance(&b, 40);
    faulty->item.has_durations = false;
    faulty->values[TP_KIND_PRIOR][700] = INFINITY;
    expect(faulty, TP_FAULT_NOT_FINITE, .track = TP_KIND_PRIOR, .index = 700);
    tp_drop_finite_values(&sound->item);
    tp_drop_finite_values(&faulty->item);
    for (tp_kind kind = 0; kind < TP_N_TRACKS; kind++) {
        assert_int_equal(sound->item.tracks[kind].values != NULL, kind == TP_KIND_PITCH || kind == TP_KIND_ENERGY);
        assert_int_equal(faulty->item.tracks[kind].values != NULL, kind == TP_KIND_PRIOR);
    }
    check_batch(device, &b);
    tp_device_close(device);
}

static void test_known_answers_hold_in_many_thread_orders(void **state) {
    (void)state;
    for (emulator->seed = 100; emulator->seed < 150; emulator->seed++) {
        tp_error err;
        tp_device *device;
        check(tp_device_open(TP_DEVICE_CUDA, &device, &err) == TP_OK, "seed %d: %s", (int)emulator->seed, err.message);
        tp_device_close(device);
    }
}

static void test_unusable_machines(void **state) {
    (void)state;
    emulator->capability = 70;
    expect_no_device("compute capability 7.0 and ttsprep needs 7.5", "CUDA_VISIBLE_DEVICES");
    emulator->n_gpus = 0;
    expect_no_device("sees no GPU", "nvidia-smi");
    emulator->driver_version = 11040;
    expect_no_device(
        "too old: it supports CUDA 11.4 and ttsprep was built with CUDA 12.0, which needs driver 525 or later",
        "update the driver");
    emulator->driver_version = 0;
    expect_no_device("no NVIDIA driver", "install driver 525 or later");
}

static void test_variable_names_no_module(void **state) {
    (void)state;
    setenv("TTSPREP_CUDA_MODULE", test_format("%s/absent.so", test_folder()), 1);
    expect_no_device("absent.so", "unset TTSPREP_CUDA_MODULE");
    setenv("TTSPREP_CUDA_MODULE", OLD_DRIVER, 1);
    expect_no_device("is not the CUDA module of this version", "unset TTSPREP_CUDA_MODULE");
}

static void test_kernel_that_does_nothing_is_not_trusted(void **state) {
    (void)state;
    emulator->drop_launch = emulator->n_launches + 1;
    expect_no_device("disagrees with the CPU on case 2", "--device cpu");
    emulator->drop_launch = emulator->n_launches + 2;
    expect_no_device("returned no findings", "--device cpu");
}

static const tp_cuda_module *honest;
static unsigned kinds_seen;

static tp_status run_one_bit_off(tp_cuda_checker *checker, const tp_check_item *items, size_t n_items,
                                 tp_check_result *results, tp_error *err) {
    TP_TRY(honest->checker_run(checker, items, n_items, results, err));
    for (size_t i = 0; i < n_items; i++)
        for (int k = 0; k < results[i].n_faults; k++) kinds_seen |= 1U << results[i].faults[k].kind;
    float *mean = &items[n_items - 1].token_energy[items[n_items - 1].n_durations - 1];
    *mean = nextafterf(*mean, INFINITY);
    return TP_OK;
}

static void test_known_answers_cover_every_fault_and_the_last_bit(void **state) {
    (void)state;
    tp_error err;
    assert_ok(tp_cuda_module_load(&honest, &err));
    tp_cuda_module wrong = *honest;
    wrong.checker_run = run_one_bit_off;
    tp_cuda_gpu *gpu;
    char name[256];
    assert_ok(honest->open(&gpu, name, sizeof name, &err));
    assert_fails(tp_check_known_answers(&wrong, gpu, &err), TP_ERR_SYSTEM, "no_device", "disagrees with the CPU");
    honest->close(gpu);
    assert_int_equal(kinds_seen, (2U << TP_FAULT_NOT_FINITE) - 1);
}

/* Destroying a checker makes this many calls, whose failures nobody can be told of. */
enum { CLEAN_UP_CALLS = 3 };

static void test_each_call_fails_while_opening(void **state) {
    (void)state;
    tp_error err;
    tp_device *device;
    assert_ok(tp_device_open(TP_DEVICE_CUDA, &device, &err));
    long n_calls = emulator->n_calls - CLEAN_UP_CALLS;
    tp_device_close(device);
    assert_true(n_calls >= 10);
    int n_recovered = 0;
    for (long i = 0; i < 2 * n_calls; i++) {
        *emulator = working;
        emulator->fail_call = 1 + i / 2;
        emulator->keep_failing = i % 2;
        /* An allocation that fails once is tried again for half the batch. */
        if (!emulator->keep_failing && tp_device_open(TP_DEVICE_CUDA, &device, &err) == TP_OK) {
            tp_device_close(device);
            n_recovered++;
            continue;
        }
        *emulator = working;
        emulator->fail_call = 1 + i / 2;
        emulator->keep_failing = i % 2;
        expect_no_device("CUDA could not ", "--device cpu");
    }
    assert_in_range(n_recovered, 1, 2); /* on the GPU, and pinned */
}

/* The whole life of a checker whose second batch makes its buffers grow. After a failure that does not last, the
 * checker must still give right answers. */
static tp_status use_checker(tp_device *device, const batch batches[2], tp_error *err) {
    tp_checker *checker;
    TP_TRY(tp_checker_create(device, &checker, err));
    bool failed = batch_problem(checker, &batches[0], err) || batch_problem(checker, &batches[1], err);
    tp_error retry;
    if (failed && !emulator->keep_failing) check(!batch_problem(checker, &batches[1], &retry), "%s", retry.message);
    tp_checker_destroy(checker);
    return failed ? err->status : TP_OK;
}

static void test_each_call_fails_while_checking(void **state) {
    (void)state;
    tp_error err;
    tp_device *device;
    assert_ok(tp_device_open(TP_DEVICE_CUDA, &device, &err));
    batch batches[2] = {{0}};
    add_utterance(&batches[0], 3);
    add_utterance(&batches[1], 50);
    emulator->n_calls = 0;
    assert_ok(use_checker(device, batches, &err));
    long n_calls = emulator->n_calls, n_memory_errors = 0;
    for (long i = 0; i < 2 * n_calls; i++) {
        *emulator = working;
        emulator->fail_call = 1 + i / 2;
        emulator->keep_failing = i % 2;
        if (emulator->fail_call > n_calls - CLEAN_UP_CALLS) {
            assert_ok(use_checker(device, batches, &err));
        } else {
            tp_status status = use_checker(device, batches, &err);
            bool memory = strstr(err.message, "allocate") != NULL;
            assert_fails(status, TP_ERR_SYSTEM, memory ? "device_memory" : "device_error", "CUDA could not ");
            assert_contains(err.message, memory ? "lower -j" : "--device cpu");
            n_memory_errors += memory;
        }
        assert_int_equal(emulator->n_live, 0);
        assert_int_equal(emulator->n_reports, 0);
    }
    assert_int_equal(n_memory_errors, 8); /* two buffers, two sizes, once and lastingly */
    free_batch(&batches[0]);
    free_batch(&batches[1]);
    tp_device_close(device);
}

static void install(const char *from, const char *folder, const char *name) {
    size_t size;
    const char *contents = test_read(from, &size);
    assert_int_equal(chmod(test_write_bytes(folder, name, contents, size), 0700), 0);
}

/* Installs the probe as bin/probe, with `module` as `name`, and gives what it prints when found through PATH. */
static const char *probe_with(const char *module, const char *name, bool old_driver) {
    const char *root = test_folder();
    install(DEVICE_PROBE, root, "bin/probe");
    if (module) install(module, root, name);
    if (old_driver) install(OLD_DRIVER, root, "driver/libcuda.so.1");
    unsetenv("TTSPREP_CUDA_MODULE");
    setenv("ROOT", root, 1);
    const char *probe = sizeof CROSS_EMULATOR > 1 ? CROSS_EMULATOR " \"$ROOT/bin/probe\"" : "probe";
    int status = system(test_format("PATH=\"$ROOT/bin\" LD_LIBRARY_PATH=\"$ROOT/driver\" %s >\"$ROOT/output\"", probe));
    assert_int_equal(WEXITSTATUS(status), TP_ERR_SYSTEM);
    return test_read(test_format("%s/output", root), NULL);
}

static void test_search_finds_the_module_but_refuses_the_emulator(void **state) {
    (void)state;
    assert_contains(probe_with(NULL, NULL, true), "not built with CUDA");
    assert_contains(probe_with(EMULATED_MODULE, "bin/libttsprep_cuda_emulated.so", true), "not built with CUDA");
    assert_contains(probe_with(EMULATED_MODULE, "bin/libttsprep_cuda.so", true), "is an emulator");
    assert_contains(probe_with(EMULATED_MODULE, "lib/ttsprep/libttsprep_cuda.so", true), "is an emulator");
    assert_contains(probe_with(EMULATED_MODULE, "bin/ttsprep/libttsprep_cuda.so", true), "is an emulator");
}

/* The file in the module's place cannot be loaded, so the message shows that nothing tried to. */
static void test_without_a_driver_the_module_is_not_loaded(void **state) {
    (void)state;
    if (dlopen("libcuda.so.1", RTLD_LAZY)) {
        print_message("skipped: this machine has an NVIDIA driver\n");
        skip();
    }
    assert_contains(probe_with(test_source_path("LICENSE"), "bin/libttsprep_cuda.so", false), "no NVIDIA driver");
    assert_contains(probe_with(test_source_path("LICENSE"), "bin/libttsprep_cuda.so", true), "cannot load");
}

static void test_real_module_explains_an_old_driver(void **state) {
    (void)state;
#ifdef REAL_MODULE
    assert_contains(probe_with(REAL_MODULE, "bin/libttsprep_cuda.so", true), "too old: it supports CUDA 10.2");
#else
    print_message("skipped: the CUDA module was not built\n");
    skip();
#endif
}

int main(void) {
    void *module = dlopen(EMULATED_MODULE, RTLD_NOW);
    void *symbol = module ? dlsym(module, "ttsprep_emulator_controls") : NULL;
    if (!symbol) {
        puts(dlerror());
        return EXIT_FAILURE;
    }
    tp_emulator_controls *(*controls)(void);
    memcpy(&controls, &symbol, sizeof controls);
    emulator = controls();
    working = *emulator;
    printf("Emulator seed: %llu\n", (unsigned long long)working.seed);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_cpu_never_calls_cuda, use_working_emulator),
        cmocka_unit_test_setup(test_auto_takes_a_working_device_and_releases_it, use_working_emulator),
        cmocka_unit_test_setup(test_auto_leaves_the_gpu_alone_without_enough_work, use_working_emulator),
        cmocka_unit_test_setup(test_the_cpu_checks_while_the_gpu_starts, use_working_emulator),
        cmocka_unit_test_setup(test_a_gpu_that_comes_too_late_is_released, use_working_emulator),
        cmocka_unit_test_setup(test_a_program_that_uses_the_gpu_keeps_its_context, use_working_emulator),
        cmocka_unit_test_setup(test_items_wait_only_for_a_gpu, use_working_emulator),
        cmocka_unit_test_setup(test_a_bad_time_is_refused, use_working_emulator),
        cmocka_unit_test_setup(test_finite_values_are_not_sent, use_working_emulator),
        cmocka_unit_test_setup(test_known_answers_hold_in_many_thread_orders, use_working_emulator),
        cmocka_unit_test_setup(test_unusable_machines, use_working_emulator),
        cmocka_unit_test_setup(test_variable_names_no_module, use_working_emulator),
        cmocka_unit_test_setup(test_kernel_that_does_nothing_is_not_trusted, use_working_emulator),
        cmocka_unit_test_setup(test_known_answers_cover_every_fault_and_the_last_bit, use_working_emulator),
        cmocka_unit_test_setup(test_each_call_fails_while_opening, use_working_emulator),
        cmocka_unit_test_setup(test_each_call_fails_while_checking, use_working_emulator),
        cmocka_unit_test_setup(test_search_finds_the_module_but_refuses_the_emulator, use_working_emulator),
        cmocka_unit_test_setup(test_without_a_driver_the_module_is_not_loaded, use_working_emulator),
        cmocka_unit_test_setup(test_real_module_explains_an_old_driver, use_working_emulator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
