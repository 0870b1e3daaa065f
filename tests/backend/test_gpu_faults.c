/* The GPU's back end on small, failing and wrong GPUs, as the emulator plays them. */
#include "clips.h"
#include "compute/gpu_trial.h"
#include "emulator/controls.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N_CLIPS = 9 };

static tp_emulator_controls *emulator, working;
static tp_device *gpu;
static tp_feature_spec spec;
static clip clips[N_CLIPS];
static const clip *expected;

static int use_working_emulator(void **state) {
    (void)state;
    *emulator = working;
    return 0;
}

static void expect_tidy(void) {
    assert_int_equal(emulator->n_live, 0);
    assert_int_equal(emulator->n_pushed, 0);
    assert_int_equal(emulator->n_reports, 0);
}

static tp_backend *open_backend(const tp_feature_spec *with) {
    tp_error err;
    tp_backend *backend;
    assert_ok(tp_backend_open(gpu, with, tp_simd_best(), &backend, &err));
    return backend;
}

static int make_expected(void **state) {
    (void)state;
    spec = spec_for(8000, 128, 128, 100);
    spec.mel.n_mels = 12;
    spec.pyin = (tp_pyin_spec){spec.mel.grid, 130, 400};
    for (int i = 0; i < N_CLIPS; i++) clips[i] = babble_clip(&spec, 20 + 3 * i, 1 + i);
    expected = run_clips(gpu, &spec, clips, N_CLIPS);
    return 0;
}

static void test_thread_order_changes_nothing(void **state) {
    (void)state;
    tp_feature_spec usual = spec_for(22050, 1024, 1024, 256); /* whose blocks have several warps */
    clip c = babble_clip(&usual, 30, 5);
    const clip *first = run_clips(gpu, &usual, &c, 1);
    for (emulator->seed = 100; emulator->seed < 108; emulator->seed++)
        expect_same_bits(run_clips(gpu, &usual, &c, 1), first, 1);
    expect_tidy();
}

static void test_batches_are_sized_to_free_memory(void **state) {
    (void)state;
    emulator->gpu_bytes = 400000; /* all the clips together need more */
    expect_same_bits(run_clips(gpu, &spec, clips, N_CLIPS), expected, N_CLIPS);
    assert_int_equal(emulator->n_out_of_memory, 0);
    expect_tidy();
}

/* Another program takes the memory after the batches were sized. */
static void test_running_out_of_memory_shrinks_the_batch(void **state) {
    (void)state;
    tp_error err;
    for (uint64_t bytes = 300000; bytes > 50000; bytes = bytes * 2 / 3) {
        *emulator = working;
        tp_backend *backend = open_backend(&spec);
        emulator->gpu_bytes = bytes + 20000;
        clip *found = make_jobs(&spec, clips, N_CLIPS);
        assert_ok(run_jobs(backend, found, N_CLIPS, &err));
        assert_true(emulator->n_out_of_memory > 0);
        expect_same_bits(found, expected, N_CLIPS);
        emulator->gpu_bytes = 30000;
        assert_fails(run_jobs(backend, found, N_CLIPS, &err), TP_ERR_SYSTEM, "device_memory", "lower -j");
        tp_backend_close(backend);
        expect_tidy();
    }
}

/* The GPU holds one of the clips at a time, so each batch must take the memory of the one that is still running.
 * When a call fails on the way, no batch may deliver what its stream never made. */
static void test_batches_take_turns_on_a_gpu_that_holds_one_clip(void **state) {
    (void)state;
    tp_error err;
    for (long call = 0, n_calls = 0; call <= n_calls; call++) {
        *emulator = working;
        tp_backend *backend = open_backend(&spec);
        tp_batch *batches[2];
        clip *found = make_jobs(&spec, clips + N_CLIPS - 2, 2);
        emulator->gpu_bytes = 80000;
        for (int i = 0; i < 2; i++) {
            assert_ok(tp_batch_create(backend, &batches[i], &err));
            assert_ok(tp_batch_add(batches[i], &found[i].job, found[i].samples, found[i].n_samples, &err));
        }
        assert_ok(tp_batch_start(batches[0], &err));
        emulator->n_calls = 0;
        emulator->fail_call = call;
        bool has_started = tp_batch_start(batches[1], &err) == TP_OK;
        if (call == 0) n_calls = emulator->n_calls;
        emulator->fail_call = 0;
        for (int i = 0; i < 1 + has_started; i++) {
            tp_status status = tp_batch_finish(batches[i], &err);
            if (status == TP_OK) expect_same_bits(&found[i], &expected[N_CLIPS - 2 + i], 1);
            check(status == TP_OK || (!has_started && strstr(err.message, "could not compute")), "%s", err.message);
        }
        assert_true(call > 0 || (has_started && emulator->n_out_of_memory > 0));
        for (int i = 0; i < 2; i++) tp_batch_destroy(batches[i]);
        tp_backend_close(backend);
        expect_tidy();
    }
}

/* On the smaller GPU the batch runs in parts, of which only the last can lend. */
static void test_a_loan_gives_the_same_features_and_ends(void **state) {
    (void)state;
    tp_error err;
    for (int is_small = 0; is_small < 2; is_small++) {
        tp_backend *backend = open_backend(&spec);
        tp_batch *batch;
        clip *found = make_jobs(&spec, clips, N_CLIPS);
        const float *own[N_CLIPS];
        assert_ok(tp_batch_create(backend, &batch, &err));
        for (int i = 0; i < N_CLIPS; i++) {
            own[i] = found[i].tracks[TP_KIND_LOG_MEL].data;
            assert_ok(tp_batch_add(batch, &found[i].job, found[i].samples, found[i].n_samples, &err));
        }
        if (is_small) emulator->gpu_bytes = 200000;
        assert_ok(tp_batch_start(batch, &err));
        assert_ok(tp_batch_finish_on_loan(batch, &err));
        int n_lent = 0;
        for (int i = 0; i < N_CLIPS; i++) {
            n_lent += found[i].tracks[TP_KIND_LOG_MEL].data != own[i];
            for (int k = 0; k < TP_N_TRACKS; k++) found[i].job.item.tracks[k].values = found[i].tracks[k].data;
        }
        assert_in_range(n_lent, is_small ? 1 : N_CLIPS, is_small ? N_CLIPS - 1 : N_CLIPS);
        expect_same_bits(found, expected, N_CLIPS);
        if (is_small) tp_batch_end_loan(batch);
        tp_batch_destroy(batch);
        for (int i = 0; i < N_CLIPS; i++) assert_ptr_equal(found[i].tracks[TP_KIND_LOG_MEL].data, own[i]);
        tp_backend_close(backend);
        expect_tidy();
    }
}

static tp_status open_and_run(clip *found, tp_error *err) {
    tp_backend *backend;
    TP_TRY(tp_backend_open(gpu, &spec, tp_simd_best(), &backend, err));
    tp_status status = run_jobs(backend, found, 2, err);
    tp_backend_close(backend);
    return status;
}

/* Either the failure is reported, or it was one that a smaller batch or a clean-up can survive, and all is right. */
static void test_each_call_fails(void **state) {
    (void)state;
    tp_error err;
    emulator->n_calls = 0;
    assert_ok(open_and_run(make_jobs(&spec, clips, 2), &err));
    long n_calls = emulator->n_calls, n_failed = 0;
    for (long i = 0; i < 2 * n_calls; i++) {
        *emulator = working;
        emulator->n_calls = 0;
        emulator->fail_call = 1 + i / 2;
        emulator->keep_failing = i % 2;
        clip *found = make_jobs(&spec, clips, 2);
        tp_status status = open_and_run(found, &err);
        n_failed += status != TP_OK;
        if (status == TP_OK)
            expect_same_bits(found, expected, 2);
        else
            assert_fails(status, TP_ERR_SYSTEM, strstr(err.message, "allocate") ? "device_memory" : "device_error",
                         "CUDA could not ");
        expect_tidy();
    }
    assert_true(n_failed > n_calls);
}

static void test_kernel_that_does_nothing_is_not_trusted(void **state) {
    (void)state;
    /* For each kernel, in the order of launch. */
    const char *symptoms[] = {"on the log-mel", "on the pitch", "on the pitch",
                              "on the pitch",   "on the prior", "on the prior"};
    for (size_t i = 0; i < TP_COUNT(symptoms); i++) {
        tp_error err;
        tp_backend *backend;
        emulator->drop_launch = emulator->n_launches + 1 + (long)i;
        assert_fails(tp_backend_open(gpu, &spec, tp_simd_best(), &backend, &err), TP_ERR_SYSTEM, "no_device",
                     symptoms[i]);
        assert_null(backend);
        expect_tidy();
    }
}

/* Sets the GPU up with `given`, and checks it against the CPU with `wanted`. */
static void expect_trial_to_fail(const tp_feature_spec *given, const tp_feature_spec *wanted, const char *symptom) {
    tp_error err;
    tp_feature_plan plan;
    tp_gpu_features wrong = {0};
    assert_ok(tp_feature_plan_init(&plan, wanted, tp_simd_best(), &err));
    assert_ok(tp_gpu_features_open(&wrong, gpu, given, &err));
    assert_fails(tp_gpu_trial(&wrong, &plan, &err), TP_ERR_SYSTEM, "no_device", symptom);
    tp_gpu_features_close(&wrong);
    tp_feature_plan_free(&plan);
}

/* The GPU is asked for pitch bins that are half a bin higher, or for bands that are 0.1% narrower. */
static void test_small_errors_are_noticed(void **state) {
    (void)state;
    for (int is_pitch = 0; is_pitch < 2; is_pitch++) {
        tp_feature_spec off = spec;
        *(is_pitch ? &off.pyin.fmin_hz : &off.mel.high_hz) *= is_pitch ? 1.003 : 0.999;
        expect_trial_to_fail(
            &off, &spec, is_pitch ? "disagrees with the CPU on the pitch" : "disagrees with the CPU on the log-mel");
    }
}

static void test_a_wrong_padding_is_noticed(void **state) {
    (void)state;
    tp_feature_spec wanted = spec_for(22050, 1024, 1024, 256);
    wanted.mel.grid.padding = wanted.pyin.grid.padding = TP_PADDING_HALF_OVERLAP;
    for (int is_pitch = 0; is_pitch < 2; is_pitch++) {
        tp_feature_spec off = wanted;
        (is_pitch ? &off.pyin.grid : &off.mel.grid)->padding = TP_PADDING_HALF_FFT;
        expect_trial_to_fail(&off, &wanted, is_pitch ? "on the pitch" : "on the log-mel");
    }
}

static void expect_stages(int capability, tp_feature_spec large, const char *where) {
    tp_error err;
    tp_device *cpu;
    emulator->capability = capability;
    clip c = babble_clip(&large, 10, 3);
    const clip *found = run_clips(gpu, &large, &c, 1);
    assert_string_equal(tp_device_features(gpu), where);
    assert_ok(tp_device_open(TP_DEVICE_CPU, &cpu, &err));
    expect_parity(where, found, run_clips(cpu, &large, &c, 1), 1);
    tp_device_close(cpu);
    expect_tidy();
}

static void test_stage_too_large_for_the_gpu_stays_on_the_cpu(void **state) {
    (void)state;
    expect_stages(75, spec_for(96000, 4096, 4096, 1024), "cuda-emulated"); /* the largest preset, on the least GPU */
    expect_stages(75, spec_for(96000, 8192, 4096, 1024), "cuda-emulated (mel on cpu)");
    expect_stages(86, spec_for(96000, 8192, 8192, 1024), "cuda-emulated (pitch on cpu)");
    expect_stages(75, spec_for(96000, 8192, 8192, 1024), "cuda-emulated (mel and pitch on cpu)");
    expect_stages(90, spec_for(96000, 8192, 8192, 1024), "cuda-emulated");
}

static void test_keys_and_summary_follow_each_stage(void **state) {
    (void)state;
    emulator->capability = 75;
    tp_feature_spec large = spec_for(96000, 8192, 4096, 1024);
    large.features = TP_BIT(TP_KIND_LOG_MEL) | TP_BIT(TP_KIND_PRIOR);
    tp_backend *backend = open_backend(&large);
    assert_int_equal(tp_backend_variant(backend, TP_KIND_LOG_MEL), tp_simd_best());
    assert_true(tp_backend_variant(backend, TP_KIND_PRIOR) > (int)tp_simd_best());
    tp_backend_note_supplied(backend, TP_PITCH_KINDS);
    assert_string_equal(tp_device_features(gpu), "cuda-emulated (mel and pitch on cpu)");
    tp_backend_close(backend);
}

int main(void) {
    tp_error err;
    setenv("TTSPREP_CUDA_MODULE", EMULATED_MODULE, 1);
    void *module = dlopen(EMULATED_MODULE, RTLD_NOW);
    void *symbol = module ? dlsym(module, "ttsprep_emulator_controls") : NULL;
    if (!symbol || tp_device_open(TP_DEVICE_CUDA, &gpu, &err) != TP_OK) {
        puts(symbol ? err.message : dlerror());
        return EXIT_FAILURE;
    }
    tp_emulator_controls *(*controls)(void);
    memcpy(&controls, &symbol, sizeof controls);
    emulator = controls();
    working = *emulator;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_thread_order_changes_nothing, use_working_emulator),
        cmocka_unit_test_setup(test_batches_are_sized_to_free_memory, use_working_emulator),
        cmocka_unit_test_setup(test_running_out_of_memory_shrinks_the_batch, use_working_emulator),
        cmocka_unit_test_setup(test_batches_take_turns_on_a_gpu_that_holds_one_clip, use_working_emulator),
        cmocka_unit_test_setup(test_a_loan_gives_the_same_features_and_ends, use_working_emulator),
        cmocka_unit_test_setup(test_each_call_fails, use_working_emulator),
        cmocka_unit_test_setup(test_kernel_that_does_nothing_is_not_trusted, use_working_emulator),
        cmocka_unit_test_setup(test_small_errors_are_noticed, use_working_emulator),
        cmocka_unit_test_setup(test_a_wrong_padding_is_noticed, use_working_emulator),
        cmocka_unit_test_setup(test_stage_too_large_for_the_gpu_stays_on_the_cpu, use_working_emulator),
        cmocka_unit_test_setup(test_keys_and_summary_follow_each_stage, use_working_emulator),
    };
    int n_failed = cmocka_run_group_tests(tests, make_expected, free_blocks);
    tp_device_close(gpu);
    return n_failed;
}
