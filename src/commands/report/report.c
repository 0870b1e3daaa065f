#include "commands/report/page.h"

#include "base/path.h"
#include "base/words.h"
#include "commands/report/page_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REPORT_HTML "report.html"
#define FIRST_LINE "<!doctype html><!-- ttsprep report -->\n"

/* Only a report, or an empty file, may be replaced. */
static tp_status check_output(const char *path, tp_error *err) {
    char start[sizeof FIRST_LINE] = {0};
    tp_stamp stamp;
    if (tp_is_folder(path))
        return tp_fail(err, TP_ERR_USAGE, "usage", "%s is a folder; give -o the name of a file", path);
    if (!tp_file_stamp(path, &stamp) || stamp.size_bytes == 0) return TP_OK;
    FILE *file = fopen(path, "rbe");
    if (!file) return tp_fail_errno(err, "read", path);
    bool is_ours = fread(start, strlen(FIRST_LINE), 1, file) == 1 && strcmp(start, FIRST_LINE) == 0;
    fclose(file);
    if (is_ours) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "output_replaces_input",
                   "%s: this file is not a report, and would be replaced; give -o another name, or move it", path);
}

static tp_status compose(tp_page *page, tp_error *err) {
    tp_buf_printf(&page->html, FIRST_LINE "%s<style>\n%s</style>\n<body>\n", tp_page_head_html, tp_page_style_css);
    tp_buf_puts(&page->html, "<noscript>This report needs JavaScript.</noscript>\n"
                             "<script id=\"data\" type=\"application/json\">");
    page->json = (tp_json){.out = &page->html};
    tp_json_open(&page->json, NULL, '{');
    tp_page_put_totals(page);
    TP_TRY(tp_page_put_rejections(page, err));
    TP_TRY(tp_page_put_suspects(page, err));
    TP_TRY(tp_page_put_expansions(page, err));
    TP_TRY(tp_page_put_speakers(page, err));
    TP_TRY(tp_page_put_tokens(page, err));
    TP_TRY(tp_page_put_clips(page, err));
    tp_json_close(&page->json, '}');
    tp_buf_printf(&page->html, "</script>\n<script>\n'use strict';\n%s%s%s%s</script>\n", tp_page_elements_js,
                  tp_page_charts_js, tp_page_clip_js, tp_page_main_js);
    return tp_buf_status(&page->html, err);
}

static tp_status summarise(const tp_page *page, const char *path, tp_report *report, tp_error *err) {
    size_t n_suspects = 0;
    for (size_t i = 0; i < page->n_clips; i++) n_suspects += page->clips[i].is_suspect;
    tp_buf_printf(&report->summary, "Wrote %s (%.1f MB): %zu %s among %zu %s; %zu drawn, with audio\n", path,
                  (double)page->html.size / 1e6, n_suspects, tp_plural(n_suspects, "suspect", "suspects"),
                  page->n_clips, tp_plural(page->n_clips, "clip", "clips"), page->n_drawn);
    tp_json json = {.out = &report->json, .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_bool(&json, "ok", true);
    tp_json_string(&json, "path", path);
    tp_json_int(&json, "bytes", (int64_t)page->html.size);
    tp_json_int(&json, "clips", (int64_t)page->n_clips);
    tp_json_int(&json, "suspects", (int64_t)n_suspects);
    tp_json_int(&json, "drawn", (int64_t)page->n_drawn);
    tp_json_string(&json, "device", "cpu");
    tp_findings_write(&page->findings, &json, "findings");
    tp_json_close(&json, '}');
    TP_TRY(tp_buf_status(&report->summary, err));
    TP_TRY(tp_buf_status(&report->json, err));
    return tp_findings_report(&page->findings, "error", &report->findings, err);
}

static tp_status run(tp_page *page, tp_buf *usual_path, tp_report *report, tp_error *err) {
    const tp_page_request *request = page->request;
    TP_TRY(tp_page_read_folder(page, err));
    TP_TRY(tp_path_join(request->dir, REPORT_HTML, usual_path, err));
    const char *path = request->output ? request->output : usual_path->data;
    TP_TRY(check_output(path, err));
    TP_TRY(compose(page, err));
    TP_TRY(tp_path_folder(path, &page->path, err));
    TP_TRY(tp_remove_abandoned_temporaries(page->path.data, err));
    TP_TRY(tp_file_write_buf(path, &page->html, err));
    return summarise(page, path, report, err);
}

tp_status tp_page_write(const tp_page_request *request, tp_report *report, tp_error *err) {
    tp_page page = {.request = request, .findings = TP_FINDINGS_EMPTY};
    tp_buf path = {0};
    tp_status status = run(&page, &path, report, err);
    tp_buf *buffers[] = {&path, &page.html, &page.path, &page.ids};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
    tp_findings_free(&page.findings);
    tp_built_free(&page.built);
    tp_id_table_free(&page.symbols);
    free(page.clips);
    tp_names_free(&page.speakers);
    cJSON_Delete(page.named);
    for (int i = 0; i < TP_MAX_WORST_CLIPS; i++) cJSON_Delete(page.worst[i]);
    return status;
}
