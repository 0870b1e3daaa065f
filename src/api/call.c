#include "api/call.h"

#include "audio/ffmpeg.h"

#include <stdlib.h>

tp_status tp_call_enter(tp_call *call, tp_error *err) {
    call->ours = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!call->ours) return tp_fail_memory(err);
    call->callers = uselocale(call->ours);
    return TP_OK;
}

tp_status tp_call_leave(const tp_call *call, tp_status status) {
    uselocale(call->callers);
    freelocale(call->ours);
    return status;
}

tp_status tp_check_reserved(void *const *slots, size_t count, tp_error *err) {
    for (size_t i = 0; i < count; i++)
        if (slots[i])
            return tp_fail(err, TP_ERR_USAGE, "usage",
                           "the options' reserved fields are not zero; start the options from {0}");
    return TP_OK;
}

tp_status tp_call_begin_command(tp_call *call, const ttsprep_options *options, ttsprep_report **report, tp_error *err) {
    *report = NULL;
    options = tp_options_or_defaults(options);
    TP_TRY(tp_check_reserved(options->reserved, TP_COUNT(options->reserved), err));
    if ((unsigned)options->device > TTSPREP_DEVICE_CUDA)
        return tp_fail(err, TP_ERR_USAGE, "usage", "there is no device %d; give a ttsprep_device",
                       (int)options->device);
    TP_TRY(tp_call_enter(call, err));
    *report = calloc(1, sizeof **report);
    return *report ? TP_OK : tp_call_leave(call, tp_fail_memory(err));
}

void ttsprep_report_destroy(ttsprep_report *report) {
    if (!report) return;
    tp_buf_free(&report->parts.summary);
    tp_buf_free(&report->parts.findings);
    tp_buf_free(&report->parts.json);
    free(report);
}

tp_status tp_call_end_command(const tp_call *call, tp_status status, ttsprep_report **report) {
    tp_ffmpeg_forget();
    if (status != TP_OK && (status == TP_ERR_SYSTEM || (*report)->parts.json.size == 0)) {
        ttsprep_report_destroy(*report);
        *report = NULL;
    }
    return tp_call_leave(call, status);
}

const ttsprep_options *tp_options_or_defaults(const ttsprep_options *options) {
    static const ttsprep_options defaults;
    return options ? options : &defaults;
}

tp_pool tp_options_pool(const ttsprep_options *options) {
    options = tp_options_or_defaults(options);
    return (tp_pool){options->n_threads > 0 ? options->n_threads : tp_usable_cpus(), options->progress, options->user};
}

tp_device_choice tp_options_device(const ttsprep_options *options) {
    options = tp_options_or_defaults(options);
    return options->device == TTSPREP_DEVICE_CUDA  ? TP_DEVICE_CUDA
           : options->device == TTSPREP_DEVICE_CPU ? TP_DEVICE_CPU
                                                   : TP_DEVICE_AUTO;
}
