/* Memory that grows on demand and is reused from one utterance to the next. All types start as {0}. */
#ifndef TP_BASE_BUFFER_H
#define TP_BASE_BUFFER_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes room for `count` items in a malloc'd array, keeping its contents. `items` is the address of the pointer.
 * On success the pointer is not NULL, even for a count of 0. On failure the array is as it was. */
bool tp_grow(void *items, size_t *capacity, size_t count, size_t item_bytes);

typedef struct {
    float *data;
    size_t count, capacity;
} tp_floats;

typedef struct {
    int64_t *data;
    size_t count, capacity;
} tp_ints;

/* Set the count, keeping existing items; new ones are uninitialised. */
tp_status tp_floats_resize(tp_floats *array, size_t count, tp_error *err);
tp_status tp_ints_resize(tp_ints *array, size_t count, tp_error *err);
tp_status tp_ints_push(tp_ints *array, int64_t value, tp_error *err);
void tp_floats_free(tp_floats *array);
void tp_ints_free(tp_ints *array);

/* Bytes or text, always followed by a NUL. Failure to grow is remembered, so a run of appends needs one
 * tp_buf_status at its end. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} tp_buf;

/* Adds `size` uninitialised bytes and returns them, or NULL. */
char *tp_buf_extend(tp_buf *buf, size_t size);
void tp_buf_append(tp_buf *buf, const void *bytes, size_t size);
void tp_buf_puts(tp_buf *buf, const char *text);
void tp_buf_putc(tp_buf *buf, char c);
void tp_buf_printf(tp_buf *buf, const char *format, ...) TP_PRINTF(2, 3);
void tp_buf_truncate(tp_buf *buf, size_t size);
/* Empties it and forgets any failure; the memory stays. */
void tp_buf_clear(tp_buf *buf);
/* Never NULL. */
const char *tp_buf_text(const tp_buf *buf);
tp_status tp_buf_status(const tp_buf *buf, tp_error *err);
void tp_buf_free(tp_buf *buf);

#endif
