#include "ttsprep/manifest.h"

#include "api/call.h"
#include "corpus/sources/source.h"

ttsprep_status ttsprep_manifest(const char *source, const char *output,
                                const ttsprep_manifest_options *manifest_options, const ttsprep_options *options,
                                ttsprep_report **report, ttsprep_error *err) {
    return ttsprep_manifest_sources((ttsprep_strings){&source, 1}, output, manifest_options, options, report, err);
}

ttsprep_status ttsprep_manifest_sources(ttsprep_strings sources, const char *output,
                                        const ttsprep_manifest_options *manifest_options,
                                        const ttsprep_options *options, ttsprep_report **report, ttsprep_error *err) {
    tp_call call;
    *report = NULL;
    if (manifest_options)
        TP_TRY(tp_check_reserved(manifest_options->reserved, TP_COUNT(manifest_options->reserved), err));
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    tp_source_request request = {
        .output = output, .strict = tp_options_or_defaults(options)->strict, .pool = tp_options_pool(options)};
    if (manifest_options) request.options = *manifest_options;
    return tp_call_end_command(&call, tp_source_run(sources, &request, &(*report)->parts, err), report);
}
