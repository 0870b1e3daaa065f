/* NumPy's NPY 1.0, as numpy.lib.format describes it and as np.save writes it. */
#include "tensor/tensor.h"

enum { PREAMBLE_BYTES = 10, ALIGNMENT_BYTES = 64 };

static const char *descriptor_of(tp_dtype dtype) {
    return dtype == TP_FLOAT32 ? "<f4" : dtype == TP_INT64 ? "<i8" : dtype == TP_BOOL ? "|b1" : NULL;
}

tp_status tp_npy_encode(tp_pt_encoder *encoder, const tp_tensor *tensor, tp_error *err) {
    size_t data_bytes = (size_t)tp_tensor_count(tensor) * tp_dtype_bytes(tensor->dtype);
    if (!descriptor_of(tensor->dtype) || data_bytes > TP_TENSOR_MAX_BYTES)
        return tp_fail(err, TP_ERR_DATA, "tensor_too_large",
                       "%zu bytes of %s cannot be written as one file; cut the recording into shorter clips",
                       data_bytes, tp_dtype_name(tensor->dtype));
    tp_buf *head = &encoder->head;
    tp_buf_clear(head);
    tp_buf_append(head, "\x93NUMPY\1\0\0", PREAMBLE_BYTES); /* the last two bytes become the header's length */
    tp_buf_printf(head, "{'descr': '%s', 'fortran_order': False, 'shape': (", descriptor_of(tensor->dtype));
    for (int i = 0; i < tensor->n_dims; i++) tp_buf_printf(head, "%s%lld", i ? ", " : "", (long long)tensor->shape[i]);
    tp_buf_puts(head, tensor->n_dims == 1 ? ",), }" : "), }");
    tp_buf_printf(head, "%*s\n", (int)(ALIGNMENT_BYTES - 1 - head->size % ALIGNMENT_BYTES), "");
    TP_TRY(tp_buf_status(head, err));
    head->data[PREAMBLE_BYTES - 2] = (char)(head->size - PREAMBLE_BYTES); /* four dimensions stay under 256 bytes */
    encoder->pieces[0] = (tp_bytes){head->data, head->size};
    encoder->pieces[1] = (tp_bytes){tensor->data, data_bytes};
    encoder->pieces[2] = (tp_bytes){"", 0};
    return TP_OK;
}
