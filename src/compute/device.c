/* Chooses between the CPU and the CUDA module, and sends each batch to the one chosen. */
#include "base/pool.h"
#include "compute/cuda_module.h"
#include "compute/invariant_cpu.h"
#include "compute/known_answers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A GPU takes a second or more to start and to release, and a run that ended meanwhile would have to wait for it. */
#define DEFAULT_MIN_RUN_S 5.0
/* The pace is judged once this share of that time has passed. */
#define PACE_SHARE 0.05
/* The share of its time that a worker may spend on trips to the GPU. */
#define TRIP_SHARE 0.02

/* Under `auto` a device goes through these in order, and may skip some. ON_CPU is for good. */
typedef enum { NOT_STARTED, STARTING, ON_GPU, ON_CPU } device_state;

struct tp_device {
    bool is_for_features;
    double min_run_s;
    _Atomic device_state state;
    atomic_bool has_used_gpu;

    /* Set before the state becomes ON_GPU. */
    const tp_cuda_module *module;
    tp_cuda_gpu *gpu;
    char name[256];

    pthread_mutex_t lock; /* guards what follows, and the steps out of NOT_STARTED and into ON_CPU */
    bool has_work, has_starter;
    double first_work_s;
    size_t first_index;
    pthread_t starter;
    char why_cpu[sizeof((tp_error){0}.message)]; /* set before the state becomes ON_CPU */

    char features[96];
};

struct tp_checker {
    tp_device *device;
    tp_cuda_checker *cuda; /* NULL until there is a GPU */
    double due_s;
};

static tp_status start_gpu(tp_device *device, tp_error *err) {
    TP_TRY(tp_cuda_module_load(&device->module, err));
    TP_TRY(device->module->open(&device->gpu, device->name, sizeof device->name, err));
    tp_status status = tp_check_known_answers(device->module, device->gpu, err);
    if (status == TP_OK) {
        device->state = ON_GPU;
    } else {
        device->module->close(device->gpu);
        device->gpu = NULL;
    }
    return status;
}

/* With the lock held. A fall-back needs no fix, so only the cause is kept from "cause; fix". */
static void give_up(tp_device *device, const tp_error *why) {
    if (device->state == ON_CPU) return;
    snprintf(device->why_cpu, sizeof device->why_cpu, "%s", why->message);
    char *fix = strrchr(device->why_cpu, ';');
    if (fix) *fix = '\0';
    device->state = ON_CPU;
}

/* Under `auto` a GPU's failure is no error: another program may take it at any time, and the CPU gives the same
 * bits. */
static tp_status fall_back(tp_device *device, tp_status status, const tp_error *why) {
    if (status == TP_OK || device->is_for_features) return status;
    pthread_mutex_lock(&device->lock);
    give_up(device, why);
    pthread_mutex_unlock(&device->lock);
    return TP_OK;
}

static tp_status read_min_run(double *seconds, tp_error *err) {
    const char *text = getenv("TTSPREP_GPU_MIN_RUN_S");
    char *end = NULL;
    *seconds = text && *text ? strtod(text, &end) : DEFAULT_MIN_RUN_S;
    if (*seconds >= 0 && !(end && *end)) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "usage", "TTSPREP_GPU_MIN_RUN_S is \"%s\"; give 0 or more seconds, or unset it",
                   text);
}

tp_status tp_device_open(tp_device_choice choice, tp_device **device, tp_error *err) {
    *device = NULL;
    double min_run_s = 0;
    if (choice == TP_DEVICE_AUTO) TP_TRY(read_min_run(&min_run_s, err));
    tp_device *opened = calloc(1, sizeof *opened);
    if (!opened) return tp_fail_memory(err);
    pthread_mutex_init(&opened->lock, NULL);
    opened->is_for_features = choice == TP_DEVICE_CUDA;
    opened->min_run_s = min_run_s;
    opened->state = choice == TP_DEVICE_CPU ? ON_CPU : NOT_STARTED;
    tp_error why;
    if (choice == TP_DEVICE_CUDA && start_gpu(opened, &why) != TP_OK) {
        tp_device_close(opened);
        return tp_fail(err, TP_ERR_SYSTEM, "no_device", "%s", why.message);
    }
    *device = opened;
    return TP_OK;
}

/* The starter is always waited for, since CUDA must not be starting while the process exits. */
void tp_device_close(tp_device *device) {
    if (!device) return;
    if (device->has_starter) pthread_join(device->starter, NULL);
    if (device->gpu) device->module->close(device->gpu);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

static void *run_starter(void *device) {
    tp_error why;
    (void)fall_back(device, start_gpu(device, &why), &why);
    return NULL;
}

static bool will_outlast_start(tp_device *device, size_t index, size_t n_utterances) {
    double now_s = tp_clock_s();
    if (!device->has_work) {
        device->first_work_s = now_s;
        device->first_index = index;
    }
    double elapsed_s = now_s - device->first_work_s;
    if (index <= device->first_index || elapsed_s < PACE_SHARE * device->min_run_s) return false;
    return elapsed_s * (double)(n_utterances - 1 - index) >= device->min_run_s * (double)(index - device->first_index);
}

static void consider_starting(tp_device *device, size_t index, size_t n_utterances) {
    tp_error why;
    if (device->min_run_s == 0) {
        if (start_gpu(device, &why) != TP_OK) give_up(device, &why);
    } else if (will_outlast_start(device, index, n_utterances)) {
        device->state = STARTING;
        device->has_starter = pthread_create(&device->starter, NULL, run_starter, device) == 0;
        if (!device->has_starter) give_up(device, &(tp_error){.message = "no thread could be made to start the GPU"});
    }
    device->has_work = true;
}

void tp_device_note_work(tp_device *device, size_t index, size_t n_utterances) {
    if (device->state != NOT_STARTED) return;
    pthread_mutex_lock(&device->lock);
    if (device->state == NOT_STARTED) consider_starting(device, index, n_utterances);
    pthread_mutex_unlock(&device->lock);
}

bool tp_device_is_gpu(const tp_device *device) {
    return device->state == ON_GPU;
}

/* A GPU that came too late to check anything does not count. */
static bool counts_as_gpu(const tp_device *device) {
    return device->state == ON_GPU && (device->is_for_features || device->has_used_gpu);
}

const char *tp_device_kind(const tp_device *device) {
    return counts_as_gpu(device) ? device->module->kind : "cpu";
}

const char *tp_device_detail(const tp_device *device) {
    if (device->state == ON_CPU) return device->why_cpu;
    if (counts_as_gpu(device)) return device->name;
    return device->has_work ? "the run was too short to wait for a GPU" : "";
}

const char *tp_device_remark(const tp_device *device) {
    const char *detail = tp_device_detail(device);
    return *detail && tp_cuda_is_expected() ? detail : "";
}

const tp_cuda_features *tp_device_feature_calls(const tp_device *device) {
    return device->is_for_features ? &device->module->features : NULL;
}

const tp_cuda_gpu *tp_device_gpu(const tp_device *device) {
    return device->gpu;
}

void tp_device_note_features(tp_device *device, const char *left_to_cpu) {
    snprintf(device->features, sizeof device->features, left_to_cpu ? "%s (%s on cpu)" : "%s", tp_device_kind(device),
             left_to_cpu);
}

const char *tp_device_features(const tp_device *device) {
    return *device->features ? device->features : "cpu";
}

tp_status tp_checker_create(tp_device *device, tp_checker **checker, tp_error *err) {
    *checker = calloc(1, sizeof **checker);
    if (!*checker) return tp_fail_memory(err);
    (*checker)->device = device;
    return TP_OK;
}

void tp_checker_destroy(tp_checker *checker) {
    if (checker && checker->cuda) checker->device->module->checker_destroy(checker->cuda);
    free(checker);
}

bool tp_checker_is_due(const tp_checker *checker) {
    return !tp_device_is_gpu(checker->device) || tp_clock_s() >= checker->due_s;
}

static tp_status run_on_gpu(tp_checker *checker, const tp_check_item *items, size_t n_items, tp_check_result *results,
                            tp_error *err) {
    tp_device *device = checker->device;
    if (!checker->cuda) TP_TRY(device->module->checker_create(device->gpu, &checker->cuda, err));
    double start_s = tp_clock_s();
    TP_TRY(device->module->checker_run(checker->cuda, items, n_items, results, err));
    checker->due_s = start_s + (tp_clock_s() - start_s) / TRIP_SHARE;
    if (!device->has_used_gpu) device->has_used_gpu = true;
    return TP_OK;
}

tp_status tp_checker_run(tp_checker *checker, const tp_check_item *items, size_t n_items, tp_check_result *results,
                         tp_error *err) {
    if (n_items > 0 && tp_device_is_gpu(checker->device)) {
        tp_status status = run_on_gpu(checker, items, n_items, results, err);
        if (status == TP_OK) return TP_OK;
        TP_TRY(fall_back(checker->device, status, err));
    }
    for (size_t i = 0; i < n_items; i++) tp_check_on_cpu(&items[i], &results[i]);
    return TP_OK;
}
