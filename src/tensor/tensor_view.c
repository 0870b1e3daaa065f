#include "tensor/tensor_view.h"

#include <stdlib.h>
#include <string.h>

/* Views may overlap or repeat an element, so a small file can describe any amount of data. Copies are limited to
 * MAX_EXPANSION times the file's size plus SPARE_BYTES. */
enum { MAX_EXPANSION = 16, SPARE_BYTES = 64 << 20, COPY_ALIGNMENT = 8 };

const char *tp_torch_storage_name(tp_dtype dtype) {
    static const char *const names[] = {
        [TP_FLOAT32] = "FloatStorage",     [TP_INT64] = "LongStorage",     [TP_FLOAT16] = "HalfStorage",
        [TP_BFLOAT16] = "BFloat16Storage", [TP_FLOAT64] = "DoubleStorage", [TP_INT8] = "CharStorage",
        [TP_INT16] = "ShortStorage",       [TP_INT32] = "IntStorage",      [TP_UINT8] = "ByteStorage",
        [TP_BOOL] = "BoolStorage"};
    return names[dtype];
}

void tp_tensor_file_free(tp_tensor_file *file) {
    free(file->tensors);
    free(file->views);
    tp_names_free(&file->keys);
    tp_buf_free(&file->copies);
    *file = (tp_tensor_file){0};
}

tp_status tp_tensor_file_begin(tp_tensor_file *file, const char *path, size_t size, tp_error *err) {
    file->count = 0;
    file->is_dict = false;
    tp_names_free(&file->keys);
    tp_buf_clear(&file->copies);
    if (size > 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "tensor_empty",
                   "%s: the file is empty, as after an interrupted write or a full disk; delete it and make it again",
                   path);
}

tp_status tp_tensor_file_set_view(tp_tensor_file *file, size_t index, const tp_tensor_view *view, tp_error *err) {
    if (!tp_grow(&file->views, &file->views_capacity, index + 1, sizeof *view)) return tp_fail_memory(err);
    file->views[index] = *view;
    return TP_OK;
}

static bool is_empty(const tp_tensor *tensor) {
    for (int d = 0; d < tensor->n_dims; d++)
        if (tensor->shape[d] == 0) return true;
    return false;
}

/* Whether every element lies in the storage, and the size in bytes is representable. */
static bool is_in_bounds(const tp_tensor_view *view) {
    const tp_tensor *tensor = &view->tensor;
    if (is_empty(tensor)) return true;
    int64_t last = view->offset, bytes = (int64_t)tp_dtype_bytes(tensor->dtype), reach;
    for (int d = 0; d < tensor->n_dims; d++)
        if (__builtin_mul_overflow(bytes, tensor->shape[d], &bytes) ||
            __builtin_mul_overflow(tensor->shape[d] - 1, view->strides[d], &reach) ||
            __builtin_add_overflow(last, reach, &last))
            return false;
    return (uint64_t)last < view->storage_bytes / tp_dtype_bytes(tensor->dtype);
}

/* The room that a copy needs; 0 if the view can be used where it lies. */
static size_t copy_bytes(const tp_tensor_view *view) {
    const tp_tensor *tensor = &view->tensor;
    if (is_empty(tensor)) return 0;
    size_t item_bytes = tp_dtype_bytes(tensor->dtype);
    bool is_plain = !view->is_big_endian && (uintptr_t)tensor->data % item_bytes == 0;
    int64_t count = 1;
    for (int d = tensor->n_dims - 1; d >= 0; d--) {
        if (tensor->shape[d] > 1 && view->strides[d] != count) is_plain = false;
        count *= tensor->shape[d];
    }
    return is_plain ? 0 : ((size_t)count * item_bytes + COPY_ALIGNMENT - 1) / COPY_ALIGNMENT * COPY_ALIGNMENT;
}

static void gather(const tp_tensor_view *view, char *out) {
    const tp_tensor *tensor = &view->tensor;
    size_t item_bytes = tp_dtype_bytes(tensor->dtype), flip = view->is_big_endian ? item_bytes - 1 : 0;
    int64_t index[TP_TENSOR_MAX_DIMS] = {0}, at = view->offset;
    for (int64_t left = tp_tensor_count(tensor); left > 0; left--) {
        const char *item = (const char *)tensor->data + (size_t)at * item_bytes;
        for (size_t b = 0; b < item_bytes; b++) *out++ = item[b ^ flip];
        for (int d = tensor->n_dims - 1; d >= 0; d--) {
            if (++index[d] < tensor->shape[d]) {
                at += view->strides[d];
                break;
            }
            at -= (index[d] - 1) * view->strides[d];
            index[d] = 0;
        }
    }
}

tp_status tp_tensor_file_finish(tp_tensor_file *file, size_t count, const char *path, size_t size, tp_error *err) {
    size_t total_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_in_bounds(&file->views[i]))
            return tp_fail_tensor_corrupt(err, path, "a tensor reaches beyond its stored data");
        total_bytes += copy_bytes(&file->views[i]);
        if (total_bytes > size * MAX_EXPANSION + SPARE_BYTES)
            return tp_fail_tensor_unsupported(err, path,
                                              "its views expand to over %d times the size of the file; save "
                                              "tensor.contiguous() instead",
                                              MAX_EXPANSION);
    }
    char *copy = tp_buf_extend(&file->copies, total_bytes);
    if (!copy || !tp_grow(&file->tensors, &file->tensors_capacity, count, sizeof *file->tensors))
        return tp_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        const tp_tensor_view *view = &file->views[i];
        tp_tensor *tensor = &file->tensors[i];
        *tensor = view->tensor;
        size_t bytes = copy_bytes(view);
        if (bytes > 0) gather(view, copy);
        if (bytes > 0 || is_empty(tensor))
            tensor->data = copy;
        else
            tensor->data = (const char *)tensor->data + (size_t)view->offset * tp_dtype_bytes(tensor->dtype);
        copy += bytes;
    }
    file->count = count;
    return TP_OK;
}
