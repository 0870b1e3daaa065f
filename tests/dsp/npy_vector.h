/* Loading the reference arrays in tests/vectors. */
#ifndef TP_TESTS_NPY_VECTOR_H
#define TP_TESTS_NPY_VECTOR_H

#include "support/support.h"
#include "tensor/tensor.h"

static inline tp_floats load_npy_vector(const char *name) {
    const char *path = test_source_path(test_format("tests/vectors/%s.npy", name));
    size_t size;
    const char *bytes = test_read(path, &size);
    tp_tensor_file file = {0};
    tp_floats values = {0};
    tp_error err;
    assert_ok(tp_npy_parse(&file, path, bytes, size, &err));
    assert_ok(tp_tensor_to_floats(&file.tensors[0], &values, &err));
    tp_tensor_file_free(&file);
    return values;
}

#endif
