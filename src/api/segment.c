#include "ttsprep/manifest.h"

#include "api/call.h"
#include "commands/segment/command.h"

ttsprep_status ttsprep_segment(ttsprep_strings sources, const char *output, const ttsprep_settings *settings,
                               const ttsprep_manifest_options *manifest_options, const ttsprep_options *options,
                               ttsprep_report **report, ttsprep_error *err) {
    tp_call call;
    *report = NULL;
    if (manifest_options)
        TP_TRY(tp_check_reserved(manifest_options->reserved, TP_COUNT(manifest_options->reserved), err));
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    tp_segment_request request = {{sources.items, sources.count},
                                  &settings->values,
                                  {sources.count ? sources.items[0] : "", output, .pool = tp_options_pool(options)}};
    if (manifest_options) request.output.options = *manifest_options;
    return tp_call_end_command(&call, tp_segment_run(&request, &(*report)->parts, err), report);
}
