/* The types of a tensor's elements. */
#ifndef TP_TENSOR_DTYPE_H
#define TP_TENSOR_DTYPE_H

typedef enum {
    TP_FLOAT32,
    TP_INT64,
    TP_FLOAT16,
    TP_BFLOAT16,
    TP_FLOAT64,
    TP_INT8,
    TP_INT16,
    TP_INT32,
    TP_UINT8,
    TP_BOOL,
} tp_dtype;

#endif
