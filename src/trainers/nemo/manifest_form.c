#include "trainers/nemo/manifest_form.h"

#include "base/text_file.h"
#include "base/utf8.h"
#include "base/words.h"
#include "text/unicode.h"
#include "trainers/nemo/python_json.h"
#include "trainers/nemo/remedy.h"

#include <string.h>

/* TTSDataset gives each line to json.loads as it is. All else uses read_manifest, which strips a line first, and skips
 * it if nothing is left. */
static bool strips_lines(const tp_dataset *dataset) {
    return !tp_dataset_reads_whole_files(dataset) || dataset->needs_only_audio;
}

static void strip_line(const char *text, tp_manifest_line *line) {
    const char *first = NULL, *last_end = NULL;
    for (const char *at = text + line->start, *end = at + line->size; at < end;) {
        const char *start = at;
        if (tp_is_space(tp_utf8_next(&at))) continue;
        if (!first) first = start;
        last_end = at;
    }
    line->size = first ? (uint32_t)(last_end - first) : 0;
    if (first) line->start = (size_t)(first - text);
}

static void strip_lines(tp_manifest *manifest) {
    size_t n_kept = 0;
    for (size_t i = 0; i < manifest->n_lines; i++) {
        tp_manifest_line line = manifest->lines[i];
        strip_line(manifest->text.data, &line);
        if (line.size > 0) manifest->lines[n_kept++] = line;
    }
    manifest->n_lines = n_kept;
}

/* Its number, or 0. */
static size_t first_blank_line(const tp_manifest *manifest) {
    for (size_t i = 0; i < manifest->n_lines; i++)
        if (manifest->lines[i].number != i + 1) return i + 1;
    if (manifest->n_lines == 0) return 0;
    const tp_manifest_line *last = &manifest->lines[manifest->n_lines - 1];
    return manifest->text.size > last->start + last->size + 1 ? manifest->n_lines + 1 : 0;
}

static bool has_entry_over_several_lines(const tp_manifest *manifest) {
    for (const tp_manifest_line *line = manifest->lines; line < manifest->lines + manifest->n_lines; line++)
        if (memchr(manifest->text.data + line->start, '\n', line->size)) return true;
    return false;
}

/* Its number, or 0. */
static size_t first_later_line_with_mark(const char *raw) {
    size_t number = 1;
    for (const char *at = raw; (at = strpbrk(at, "\r\n")); at++) {
        number += !(at[0] == '\r' && at[1] == '\n');
        if (tp_starts_with(at + 1, TP_UTF8_MARK)) return number;
    }
    return 0;
}

static tp_status report(tp_verify *verify, const tp_manifest *manifest, size_t line, const char *fix, const char *fault,
                        tp_error *err) {
    tp_place place = {.manifest = manifest->path.data, .line = line};
    return tp_verify_find(verify, TP_ERROR, "manifest_format", place, NULL, fix, err, "%s", fault);
}

static tp_status check_form(tp_verify *verify, const tp_dataset *dataset, const tp_manifest *manifest,
                            const tp_buf *raw, tp_error *err) {
    const char *fix = tp_dataset_reads_whole_files(dataset)
                          ? NULL
                          : "save it as UTF-8 with no byte-order mark, and with one object on each line";
    const char *fault = tp_python_encoding_fault(raw), *text = tp_buf_text(&manifest->text);
    size_t line = fault ? 0 : first_later_line_with_mark(tp_buf_text(raw));
    if (fault)
        TP_TRY(report(verify, manifest, 0, fix, tp_verify_string(verify, "the file %s, which NeMo cannot read", fault),
                      err));
    if (line)
        TP_TRY(report(verify, manifest, line, fix,
                      "the line begins with a byte-order mark, as when files are joined, which NeMo cannot read", err));
    if (text[strspn(text, " \t\n")] == '[')
        return report(verify, manifest, 0, fix, "the file is one JSON array, and NeMo wants an object on each line",
                      err);
    if (has_entry_over_several_lines(manifest))
        return report(verify, manifest, 0, fix,
                      "its objects are printed over several lines, and NeMo wants one to a line", err);
    if (strips_lines(dataset)) return TP_OK;
    if (strstr(tp_buf_text(raw), "\r\r\n"))
        return report(verify, manifest, 0, fix,
                      "a line ends in CR CR LF, which to NeMo is a blank line, and so broken JSON", err);
    if (!(line = first_blank_line(manifest))) return TP_OK;
    return report(verify, manifest, line, "delete the blank lines",
                  "the line is blank, which NeMo takes for broken JSON", err);
}

/* The bytes do not tell which code page it is, so the fix has to ask for its name. */
static tp_status report_encoding(tp_verify *verify, const char *path, tp_error *err) {
    tp_error cause = *err;
    tp_split_fix(cause.message);
    tp_buf fix = {0};
    tp_buf_puts(&fix,
                "with the name of the file's encoding, such as windows-1252, for NAME, run `iconv -f NAME -t UTF-8");
    tp_put_path_word(&fix, path);
    tp_buf_puts(&fix, " >");
    tp_put_path_word(&fix, tp_verify_string(verify, "%s.utf8", path));
    tp_buf_puts(&fix, "` and use that file, or give `ttsprep build` --set encoding=NAME");
    tp_status status = tp_buf_status(&fix, err);
    if (status == TP_OK)
        status = tp_verify_find(verify, TP_ERROR, cause.code, (tp_place){0}, NULL, fix.data, err, "%s", cause.message);
    tp_buf_free(&fix);
    return status;
}

/* After the manifest could not be read, as `err` says. Decoding alone tells whether its encoding is why. */
static tp_status report_unread(tp_verify *verify, const char *path, tp_buf *raw, tp_error *err) {
    tp_error cause = *err;
    if (tp_file_try_read(path, SIZE_MAX, raw, &(tp_stamp){0})) {
        tp_status status = tp_text_decode(path, NULL, raw, err);
        if (status != TP_OK) return status == TP_ERR_DATA ? report_encoding(verify, path, err) : status;
    }
    *err = cause;
    return tp_findings_catch(&verify->findings, (tp_place){0}, TP_ERR_DATA, err);
}

tp_status tp_manifest_form_read(tp_verify *verify, const tp_dataset *dataset, const char *path, tp_manifest *manifest,
                                bool *is_read, tp_error *err) {
    tp_buf raw = {0};
    tp_status status = tp_manifest_read(path, NULL, manifest, err);
    if (status == TP_OK) status = tp_file_read(path, SIZE_MAX, &raw, err);
    *is_read = status == TP_OK;
    if (*is_read && strips_lines(dataset)) strip_lines(manifest);
    if (*is_read)
        status = check_form(verify, dataset, manifest, &raw, err);
    else if (status == TP_ERR_DATA)
        status = report_unread(verify, path, &raw, err);
    tp_buf_free(&raw);
    return status;
}
