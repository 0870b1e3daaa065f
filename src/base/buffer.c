#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool tp_grow(void *items, size_t *capacity, size_t count, size_t item_bytes) {
    if (count <= *capacity && *capacity > 0) return true;
    size_t wanted = *capacity + *capacity / 2 + 8;
    if (wanted < count) wanted = count;
    if (wanted > PTRDIFF_MAX / item_bytes) return false;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, wanted * item_bytes);
    if (!memory) return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = wanted;
    return true;
}

tp_status tp_floats_resize(tp_floats *array, size_t count, tp_error *err) {
    if (!tp_grow(&array->data, &array->capacity, count, sizeof *array->data)) return tp_fail_memory(err);
    array->count = count;
    return TP_OK;
}

tp_status tp_ints_resize(tp_ints *array, size_t count, tp_error *err) {
    if (!tp_grow(&array->data, &array->capacity, count, sizeof *array->data)) return tp_fail_memory(err);
    array->count = count;
    return TP_OK;
}

tp_status tp_ints_push(tp_ints *array, int64_t value, tp_error *err) {
    TP_TRY(tp_ints_resize(array, array->count + 1, err));
    array->data[array->count - 1] = value;
    return TP_OK;
}

void tp_floats_free(tp_floats *array) {
    free(array->data);
    *array = (tp_floats){0};
}

void tp_ints_free(tp_ints *array) {
    free(array->data);
    *array = (tp_ints){0};
}

char *tp_buf_extend(tp_buf *buf, size_t size) {
    if (buf->failed || size >= PTRDIFF_MAX - buf->size ||
        !tp_grow(&buf->data, &buf->capacity, buf->size + size + 1, 1)) {
        buf->failed = true;
        return NULL;
    }
    char *added = buf->data + buf->size;
    buf->size += size;
    buf->data[buf->size] = '\0';
    return added;
}

void tp_buf_append(tp_buf *buf, const void *bytes, size_t size) {
    char *added = tp_buf_extend(buf, size);
    if (added && size > 0) memcpy(added, bytes, size);
}

void tp_buf_puts(tp_buf *buf, const char *text) {
    tp_buf_append(buf, text, strlen(text));
}

void tp_buf_putc(tp_buf *buf, char c) {
    tp_buf_append(buf, &c, 1);
}

void tp_buf_printf(tp_buf *buf, const char *format, ...) {
    char small[256];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(small, sizeof small, format, args);
    va_end(args);
    if (length < 0) {
        buf->failed = true;
    } else if ((size_t)length < sizeof small) {
        tp_buf_append(buf, small, (size_t)length);
    } else {
        char *added = tp_buf_extend(buf, (size_t)length);
        if (!added) return;
        va_start(args, format);
        vsnprintf(added, (size_t)length + 1, format, args);
        va_end(args);
    }
}

void tp_buf_truncate(tp_buf *buf, size_t size) {
    if (size >= buf->size) return;
    buf->size = size;
    buf->data[size] = '\0';
}

void tp_buf_clear(tp_buf *buf) {
    tp_buf_truncate(buf, 0);
    buf->failed = false;
}

const char *tp_buf_text(const tp_buf *buf) {
    return buf->data ? buf->data : "";
}

tp_status tp_buf_status(const tp_buf *buf, tp_error *err) {
    return buf->failed ? tp_fail_memory(err) : TP_OK;
}

void tp_buf_free(tp_buf *buf) {
    free(buf->data);
    *buf = (tp_buf){0};
}
