/* Chooses between the CPU and the CUDA module, and sends each batch to the one chosen. */
#include "compute/cuda_module.h"
#include "compute/invariant_cpu.h"
#include "compute/known_answers.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tp_device {
    const tp_cuda_module *module; /* NULL on the CPU */
    bool is_for_features;
    atomic_bool has_given_up; /* the GPU failed after it was opened; the thread that sets this writes `detail` */
    char detail[sizeof((tp_error){0}.message)];
    char features[96];
};

struct tp_checker {
    tp_device *device;
    const tp_cuda_module *module;
    tp_cuda_checker *cuda;
};

static tp_status open_cuda(tp_device *device, tp_error *err) {
    const tp_cuda_module *module = NULL;
    TP_TRY(tp_cuda_module_load(&module, err));
    TP_TRY(module->open(device->detail, sizeof device->detail, err));
    TP_TRY(tp_check_known_answers(module, err));
    device->module = module;
    return TP_OK;
}

/* A fall-back needs no fix, so only the cause is kept from "cause; fix". */
static void note_fall_back(tp_device *device, const tp_error *why) {
    snprintf(device->detail, sizeof device->detail, "%s", why->message);
    char *fix = strrchr(device->detail, ';');
    if (fix) *fix = '\0';
}

tp_status tp_device_open(tp_device_choice choice, tp_device **device, tp_error *err) {
    *device = NULL;
    tp_device *opened = calloc(1, sizeof *opened);
    if (!opened) return tp_fail_memory(err);
    tp_error why;
    if (choice != TP_DEVICE_CPU && open_cuda(opened, &why) != TP_OK) {
        if (choice == TP_DEVICE_CUDA) {
            free(opened);
            return tp_fail(err, TP_ERR_SYSTEM, "no_device", "%s", why.message);
        }
        note_fall_back(opened, &why);
    }
    opened->is_for_features = choice == TP_DEVICE_CUDA;
    *device = opened;
    return TP_OK;
}

void tp_device_close(tp_device *device) {
    free(device);
}

const char *tp_device_kind(const tp_device *device) {
    return device->module && !device->has_given_up ? device->module->kind : "cpu";
}

const char *tp_device_remark(const tp_device *device) {
    return device->detail[0] && tp_cuda_is_expected() ? device->detail : "";
}

const char *tp_device_detail(const tp_device *device) {
    return device->detail;
}

const tp_cuda_features *tp_device_feature_calls(const tp_device *device) {
    return device->is_for_features ? &device->module->features : NULL;
}

void tp_device_note_features(tp_device *device, const char *left_to_cpu) {
    snprintf(device->features, sizeof device->features, left_to_cpu ? "%s (%s on cpu)" : "%s", tp_device_kind(device),
             left_to_cpu);
}

const char *tp_device_features(const tp_device *device) {
    return *device->features ? device->features : "cpu";
}

size_t tp_device_batch_bytes(const tp_device *device) {
    return device->module ? device->module->batch_bytes : 0;
}

/* Under `auto` a GPU's failure is no error: another program may take it at any time, and the CPU gives the same
 * bits. */
static tp_status fall_back(tp_device *device, tp_status status, const tp_error *why) {
    if (status == TP_OK || device->is_for_features) return status;
    if (!atomic_exchange(&device->has_given_up, true)) note_fall_back(device, why);
    return TP_OK;
}

tp_status tp_checker_create(tp_device *device, tp_checker **checker, tp_error *err) {
    *checker = NULL;
    tp_checker *created = calloc(1, sizeof *created);
    if (!created) return tp_fail_memory(err);
    *created = (tp_checker){.device = device, .module = device->module};
    tp_status status =
        device->module ? fall_back(device, device->module->checker_create(&created->cuda, err), err) : TP_OK;
    if (status != TP_OK) {
        free(created);
        return status;
    }
    *checker = created;
    return TP_OK;
}

void tp_checker_destroy(tp_checker *checker) {
    if (checker && checker->module) checker->module->checker_destroy(checker->cuda);
    free(checker);
}

tp_status tp_checker_run(tp_checker *checker, const tp_check_item *items, size_t n_items, tp_check_result *results,
                         tp_error *err) {
    if (checker->module && !checker->device->has_given_up) {
        tp_status status = checker->module->checker_run(checker->cuda, items, n_items, results, err);
        if (status == TP_OK) return TP_OK;
        TP_TRY(fall_back(checker->device, status, err));
    }
    for (size_t i = 0; i < n_items; i++) tp_check_on_cpu(&items[i], &results[i]);
    return TP_OK;
}
