/* `ttsprep report`: one HTML file about a folder that build wrote. It holds its data as JSON, which its scripts draw.
 */
#ifndef TP_COMMANDS_REPORT_REPORT_H
#define TP_COMMANDS_REPORT_REPORT_H

#include "base/findings.h"
#include "base/pool.h"

typedef struct {
    const char *dir;
    const char *output;       /* NULL: DIR/report.html */
    const char *const *names; /* of clips to draw: ids, or audio paths, file names or stems */
    size_t n_names;
    tp_pool pool;
} tp_page_request;

tp_status tp_page_write(const tp_page_request *request, tp_report *report, tp_error *err);

#endif
