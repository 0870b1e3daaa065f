#include "trainers/nemo/python_json.h"

#include "base/file.h"
#include "base/utf8.h"

#include <string.h>

enum { MAX_INTEGER_DIGITS = 4300 }; /* sys.get_int_max_str_digits() */

const char *tp_python_encoding_fault(const tp_buf *raw) {
    const char *marked = tp_encoding_of_mark(tp_buf_text(raw));
    if (!marked) return NULL;
    return tp_is_utf8_name(marked) ? "begins with a byte-order mark" : "is UTF-16";
}

const char *tp_python_json_fault(const char *text, size_t size, tp_buf *scratch) {
    bool is_quoted = false;
    size_t n_digits = 0;
    for (const char *at = text; at < text + size; at++) {
        if (*at == '"') is_quoted = !is_quoted;
        if (is_quoted && *at == '\\' && *++at == 'u' && strspn(at + 1, "0123456789abcdefABCDEF") < 4)
            return "a \\u that four hexadecimal digits do not follow";
        if (is_quoted) continue;
        if ((unsigned char)*at < ' ' && !strchr("\t\n\r", *at)) return "a control character outside its strings";
        n_digits = *at >= '0' && *at <= '9' ? n_digits + 1 : 0;
        if (n_digits > MAX_INTEGER_DIGITS) return "a number of thousands of digits";
    }
    tp_buf_clear(scratch);
    bool is_mended = tp_json_copy(&(tp_json){.out = scratch}, NULL, text, size);
    return is_mended ? "a bare control character in a string, or a number such as 01 or 1." : NULL;
}

static tp_status check_file(const char *path, tp_buf *raw, tp_buf *scratch, tp_error *err) {
    TP_TRY(tp_file_read(path, SIZE_MAX, raw, err));
    const char *fault = tp_python_encoding_fault(raw);
    if (fault)
        return tp_fail(err, TP_ERR_DATA, "bad_json",
                       "%s: the file %s, which NeMo cannot read; save it as UTF-8 with no byte-order mark", path,
                       fault);
    fault = tp_python_json_fault(tp_buf_text(raw), raw->size, scratch);
    if (!fault) return tp_buf_status(scratch, err);
    return tp_fail(err, TP_ERR_DATA, "bad_json", "%s: it has %s, which Python refuses; write it with a JSON library",
                   path, fault);
}

tp_status tp_python_json_read(const char *path, cJSON **root, tp_error *err) {
    TP_TRY(tp_json_read(path, root, err));
    tp_buf raw = {0}, scratch = {0};
    tp_status status = check_file(path, &raw, &scratch, err);
    tp_buf_free(&raw);
    tp_buf_free(&scratch);
    return status;
}
