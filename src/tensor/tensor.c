#include "tensor/tensor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    size_t bytes;
    bool is_float;
} dtypes[] = {
    [TP_FLOAT32] = {"float32", 4, true},   [TP_INT64] = {"int64", 8, false},    [TP_FLOAT16] = {"float16", 2, true},
    [TP_BFLOAT16] = {"bfloat16", 2, true}, [TP_FLOAT64] = {"float64", 8, true}, [TP_INT8] = {"int8", 1, false},
    [TP_INT16] = {"int16", 2, false},      [TP_INT32] = {"int32", 4, false},    [TP_UINT8] = {"uint8", 1, false},
    [TP_BOOL] = {"bool", 1, false},
};

const char *tp_dtype_name(tp_dtype dtype) {
    return dtypes[dtype].name;
}

size_t tp_dtype_bytes(tp_dtype dtype) {
    return dtypes[dtype].bytes;
}

bool tp_dtype_is_float(tp_dtype dtype) {
    return dtypes[dtype].is_float;
}

int64_t tp_tensor_count(const tp_tensor *tensor) {
    uint64_t count = 1; /* unsigned, as the sizes before a 0 may overflow */
    for (int d = 0; d < tensor->n_dims; d++) count *= (uint64_t)tensor->shape[d];
    return (int64_t)count;
}

/* IEEE binary16: a sign, 5 bits of exponent biased by 15, and 10 bits of fraction. */
static double from_float16(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 0    ? ldexp(fraction, -24)
                       : exponent == 31 ? (fraction ? NAN : INFINITY)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static double from_bfloat16(uint16_t bits) {
    uint32_t widened = (uint32_t)bits << 16;
    float value;
    memcpy(&value, &widened, sizeof value);
    return value;
}

/* Exact, except for an int64 beyond 2^53. */
static double element(const tp_tensor *tensor, size_t i) {
    const void *data = tensor->data;
    switch (tensor->dtype) {
    case TP_FLOAT32: return ((const float *)data)[i];
    case TP_INT64: return (double)((const int64_t *)data)[i];
    case TP_FLOAT16: return from_float16(((const uint16_t *)data)[i]);
    case TP_BFLOAT16: return from_bfloat16(((const uint16_t *)data)[i]);
    case TP_FLOAT64: return ((const double *)data)[i];
    case TP_INT8: return ((const int8_t *)data)[i];
    case TP_INT16: return ((const int16_t *)data)[i];
    case TP_INT32: return ((const int32_t *)data)[i];
    case TP_UINT8: return ((const uint8_t *)data)[i];
    case TP_BOOL: return ((const uint8_t *)data)[i] != 0;
    }
    return NAN;
}

tp_status tp_tensor_to_floats(const tp_tensor *tensor, tp_floats *out, tp_error *err) {
    TP_TRY(tp_floats_resize(out, (size_t)tp_tensor_count(tensor), err));
    if (tensor->dtype == TP_FLOAT32 && out->count > 0)
        memcpy(out->data, tensor->data, out->count * sizeof *out->data);
    else
        for (size_t i = 0; i < out->count; i++) out->data[i] = (float)element(tensor, i);
    return TP_OK;
}

tp_status tp_tensor_to_ints(const tp_tensor *tensor, tp_ints *out, tp_error *err) {
    TP_TRY(tp_ints_resize(out, (size_t)tp_tensor_count(tensor), err));
    if (tensor->dtype == TP_INT64 && out->count > 0) {
        memcpy(out->data, tensor->data, out->count * sizeof *out->data);
        return TP_OK;
    }
    for (size_t i = 0; i < out->count; i++) {
        double value = element(tensor, i);
        if (!(value >= -0x1p63 && value < 0x1p63 && value == trunc(value)))
            return tp_fail(err, TP_ERR_DATA, "tensor_not_integer",
                           "element %zu is %g where a whole number is needed; save the tensor as int64", i, value);
        out->data[i] = (int64_t)value;
    }
    return TP_OK;
}
