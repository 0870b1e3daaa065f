/* A .npy file that holds a dict of NumPy's scalars, which numpy.save pickles. Coqui keeps its statistics so. */
#ifndef TP_TENSOR_NPY_SCALARS_H
#define TP_TENSOR_NPY_SCALARS_H

#include "base/file.h"

/* Appends the file. Any version of NumPy loads it. Keys are short, and ASCII. */
void tp_npy_put_scalars(tp_buf *file, const char *const *keys, const double *values, size_t count);

/* Gives the value of each key. Nothing in the file is executed. If one is not a NumPy float32 or float64, that is
 * TP_ERR_DATA "tensor_unsupported"; other faults have the codes of tensor/tensor.h. `path` is for messages. */
tp_status tp_npy_parse_scalars(const char *path, tp_bytes file, const char *const *keys, double *values, size_t count,
                               tp_error *err);
tp_status tp_npy_read_scalars(const char *path, const char *const *keys, double *values, size_t count, tp_error *err);

#endif
