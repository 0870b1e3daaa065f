#include "corpus/path_list.h"

#include "base/file.h"
#include "base/json.h"

#include <string.h>

enum { MAX_FILE_BYTES = 1 << 30, STOP = '.', LONG_STRING = 'X', SHORT_STRING = 0x8C, NOT_ALLOWED = -1 };

/* The size of an opcode's argument (Python's pickletools), for those that only build a container of strings. */
static int argument_bytes(unsigned char opcode) {
    static const char bare[] = "](aet)\x85\x86\x87\x8F\x90\x91\x94";
    if (opcode && strchr(bare, opcode)) return 0;
    if (opcode == 0x80 || opcode == 'q' || opcode == 'h' || opcode == SHORT_STRING) return 1; /* protocol, memo */
    if (opcode == 'r' || opcode == 'j' || opcode == LONG_STRING) return 4;
    return opcode == 0x95 ? 8 : NOT_ALLOWED; /* frame */
}

static tp_status parse(const char *path, const tp_buf *file, tp_buf *item, tp_names *paths, tp_error *err) {
    const unsigned char *at = (const unsigned char *)tp_buf_text(file), *end = at + file->size;
    bool has_container = false; /* NeMo would take a lone string for a set of its letters */
    while (at < end && *at != STOP) {
        unsigned char opcode = *at++;
        has_container |= opcode && strchr("]()\x85\x86\x87\x8F", opcode);
        int n_bytes = argument_bytes(opcode);
        if (n_bytes == NOT_ALLOWED || n_bytes > end - at) break;
        size_t size = 0;
        for (int i = 0; i < n_bytes && (opcode == LONG_STRING || opcode == SHORT_STRING); i++)
            size |= (size_t)at[i] << 8 * i;
        at += n_bytes;
        if (size > (size_t)(end - at)) break;
        if (size > 0) {
            tp_buf_clear(item);
            tp_buf_append(item, at, size);
            TP_TRY(tp_buf_status(item, err));
            TP_TRY(tp_names_add(paths, item->data, NULL, err));
        }
        if ((at += size) < end && *at == STOP && has_container) return TP_OK;
    }
    /* It is NeMo's file too, and Python's json module refuses the mark. */
    if (strncmp(tp_buf_text(file), "\xEF\xBB\xBF", 3) == 0)
        return tp_fail(err, TP_ERR_DATA, "bad_ignore_file",
                       "%s: it begins with a byte-order mark; save it as UTF-8 without one", path);
    return tp_fail(err, TP_ERR_DATA, "bad_ignore_file",
                   "%s: not a pickled list of strings; write it with pickle.dump([str(path) for path in paths], file)",
                   path);
}

tp_status tp_path_list_parse_json(const char *path, const tp_buf *file, tp_names *paths, tp_error *err) {
    size_t fault_offset;
    cJSON *list = tp_json_parse(file->data, file->size, &fault_offset);
    if (!list && fault_offset == TP_JSON_NO_MEMORY) return tp_fail_memory(err);
    bool is_list = list && cJSON_IsArray(list);
    tp_status status = TP_OK;
    for (const cJSON *item = is_list ? list->child : NULL; item && is_list && status == TP_OK; item = item->next)
        if ((is_list = cJSON_IsString(item))) status = tp_names_add(paths, item->valuestring, NULL, err);
    cJSON_Delete(list);
    return is_list ? status
                   : tp_fail(err, TP_ERR_DATA, "bad_ignore_file",
                             "%s: not a JSON list of strings; write it as [\"a.wav\", ...]", path);
}

bool tp_path_list_is_json(const tp_buf *file) {
    return tp_buf_text(file)[strspn(tp_buf_text(file), " \t\r\n")] == '[';
}

tp_status tp_path_list_read(const char *path, tp_names *paths, tp_error *err) {
    tp_buf file = {0}, item = {0};
    tp_status status = tp_file_read(path, MAX_FILE_BYTES, &file, err);
    bool is_json = tp_path_list_is_json(&file);
    if (status == TP_OK)
        status = is_json ? tp_path_list_parse_json(path, &file, paths, err) : parse(path, &file, &item, paths, err);
    tp_buf_free(&file);
    tp_buf_free(&item);
    return status;
}
