#include "ttsprep/page.h"

#include "api/call.h"
#include "commands/report/report.h"

ttsprep_status ttsprep_write_page(const char *dir, const char *output, ttsprep_strings clips,
                                  const ttsprep_options *options, ttsprep_report **report, ttsprep_error *err) {
    tp_call call;
    TP_TRY(tp_call_begin_command(&call, options, report, err));
    tp_page_request request = {dir, output, clips.items, clips.count, tp_options_pool(options)};
    return tp_call_end_command(&call, tp_page_write(&request, &(*report)->parts, err), report);
}
