/* What the .pt and .npy readers share: tensors as they lie in a file, and the step that makes them plain. */
#ifndef TP_TENSOR_TENSOR_VIEW_H
#define TP_TENSOR_TENSOR_VIEW_H

#include "tensor/tensor.h"

/* As the file states it, unchecked but for n_dims and that no number is negative. */
typedef struct tp_tensor_view {
    tp_tensor tensor; /* data: the start of the storage, at any alignment */
    size_t storage_bytes;
    int64_t offset, strides[TP_TENSOR_MAX_DIMS]; /* in elements */
    bool is_big_endian;
} tp_tensor_view;

/* Forgets the last file, and refuses one of no bytes. */
tp_status tp_tensor_file_begin(tp_tensor_file *file, const char *path, size_t size, tp_error *err);

tp_status tp_tensor_file_set_view(tp_tensor_file *file, size_t index, const tp_tensor_view *view, tp_error *err);

/* Checks the first `count` views against their storages and turns them into file->tensors. */
tp_status tp_tensor_file_finish(tp_tensor_file *file, size_t count, const char *path, size_t size, tp_error *err);

/* The name of the class that stores this type in torch, such as "FloatStorage". */
const char *tp_torch_storage_name(tp_dtype dtype);

#define tp_fail_tensor_truncated(err, path, size)                                                                      \
    tp_fail(err, TP_ERR_DATA, "tensor_truncated",                                                                      \
            "%s: the file was cut off after %zu bytes, as by an interrupted write; delete it and make it again", path, \
            (size_t)(size))

#define tp_fail_tensor_corrupt(err, path, cause)                                                                       \
    tp_fail(err, TP_ERR_DATA, "tensor_corrupt", "%s: the file is damaged: %s; delete it and make it again", path, cause)

/* The arguments are a string literal, "cause; fix", and its values. */
#define tp_fail_tensor_unsupported(err, path, ...)                                                                     \
    (tp_error_set(err, TP_ERR_DATA, "tensor_unsupported", __VA_ARGS__), tp_error_prefix(err, "%s", path), TP_ERR_DATA)

#endif
