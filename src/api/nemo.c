#include "ttsprep/nemo.h"

#include "api/call.h"
#include "commands/scripts/run.h"

ttsprep_status ttsprep_nemo_script(const char *name, ttsprep_strings arguments, const ttsprep_options *options,
                                   ttsprep_report **report, ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    tp_script_request request = {.name = name ? name : "",
                                 .words = arguments.items,
                                 .n_words = arguments.count,
                                 .device = tp_options_device(options),
                                 .pool = tp_options_pool(options),
                                 .has_thread_count = tp_options_or_defaults(options)->n_threads > 0};
    return tp_call_end_command(&call, tp_script_run(&request, &(*report)->parts, err), report);
}
