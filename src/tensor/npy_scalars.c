#include "tensor/npy_scalars.h"

#include "base/byte_order.h"
#include "tensor/pickle.h"
#include "tensor/tensor_view.h"

#include <string.h>

#define PREFIX "\x93NUMPY\1" /* with its NUL, version 1.0 */
#define HEADER "{'descr': '|O', 'fortran_order': False, 'shape': (), }"

enum { HEADER_START = sizeof PREFIX + 2, PICKLE_START = 128, MAX_FILE_BYTES = 1 << 20 };

/* The pickle is of numpy.array({key: numpy.float64(value)}). NumPy's own names modules that its versions rename. */
void tp_npy_put_scalars(tp_buf *file, const char *const *keys, const double *values, size_t count) {
    tp_buf_append(file, PREFIX, sizeof PREFIX);
    tp_buf_append(file, (char[]){PICKLE_START - HEADER_START, 0}, 2);
    tp_buf_printf(file, "%-*s\n", PICKLE_START - HEADER_START - 1, HEADER);
    tp_buf_printf(file, "%c\4%cnumpy\narray\n%c", TP_OP_PROTO, TP_OP_GLOBAL, TP_OP_EMPTY_DICT);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        tp_buf_printf(file, "%c%c%s%cnumpy\nfloat64\n%c", TP_OP_SHORT_BINUNICODE, (int)strlen(keys[i]), keys[i],
                      TP_OP_GLOBAL, TP_OP_BINFLOAT);
        for (int shift = 56; shift >= 0; shift -= 8) tp_buf_putc(file, (char)(bits >> shift));
        tp_buf_printf(file, "%c%c%c", TP_OP_TUPLE1, TP_OP_REDUCE, TP_OP_SETITEM);
    }
    tp_buf_printf(file, "%c%c%c", TP_OP_TUPLE1, TP_OP_REDUCE, TP_OP_STOP);
}

static bool is_text(const tp_pickle *pickle, const tp_pickle_value *value, const char *text) {
    tp_bytes string = tp_pickle_string(pickle, value);
    return string.data && string.size == strlen(text) && memcmp(string.data, text, string.size) == 0;
}

static const tp_pickle_value *argument(const tp_pickle *pickle, const tp_pickle_value *call, size_t index) {
    return tp_pickle_child(pickle, tp_pickle_child(pickle, call, TP_PICKLE_CALL, 1), TP_PICKLE_TUPLE, index);
}

/* Ours is float64(value), and NumPy's is scalar(dtype("f8"), bytes). */
static bool take_scalar(const tp_pickle *pickle, const tp_pickle_value *call, double *value) {
    const tp_pickle_value *first = argument(pickle, call, 0), *bytes = argument(pickle, call, 1);
    uint64_t bits;
    if (first && first->kind == TP_PICKLE_FLOAT)
        bits = __builtin_bswap64(tp_load_le(pickle->bytes + first->number, 8));
    else if (bytes && bytes->kind == TP_PICKLE_BYTES && (bytes->size == 8 || bytes->size == 4) &&
             is_text(pickle, argument(pickle, first, 0), bytes->size == 8 ? "f8" : "f4"))
        bits = tp_load_le(pickle->bytes + bytes->number, (int)bytes->size);
    else
        return false;
    float single;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(value, &bits, sizeof *value);
    if (bytes && bytes->size == 4) *value = single;
    return true;
}

static tp_status find_scalar(const char *path, const tp_pickle *pickle, const char *key, double *value, tp_error *err) {
    for (size_t i = 0; i < pickle->assignments.count; i += 3) {
        const int64_t *triple = pickle->assignments.data + i;
        if (is_text(pickle, &pickle->values[triple[1]], key) && take_scalar(pickle, &pickle->values[triple[2]], value))
            return TP_OK;
    }
    return tp_fail_tensor_unsupported(err, path,
                                      "it has no NumPy float under \"%s\"; save a dict of numpy.float64 values", key);
}

tp_status tp_npy_parse_scalars(const char *path, tp_bytes file, const char *const *keys, double *values, size_t count,
                               tp_error *err) {
    const uint8_t *bytes = file.data;
    if (file.size < HEADER_START || memcmp(bytes, PREFIX, sizeof PREFIX) != 0)
        return tp_fail_tensor_corrupt(err, path, "it does not begin as a file from numpy.save does");
    size_t start = HEADER_START + tp_load_le(bytes + sizeof PREFIX, 2);
    if (start >= file.size) return tp_fail_tensor_truncated(err, path, file.size);
    if (!memmem(bytes, start, "'|O'", strlen("'|O'")))
        return tp_fail_tensor_unsupported(err, path, "it holds an array of numbers; save a dict");
    tp_pickle pickle = {0};
    tp_status status = tp_pickle_parse(&pickle, path, (tp_bytes){bytes + start, file.size - start}, err);
    for (size_t i = 0; i < count && status == TP_OK; i++) status = find_scalar(path, &pickle, keys[i], &values[i], err);
    tp_pickle_free(&pickle);
    return status;
}

tp_status tp_npy_read_scalars(const char *path, const char *const *keys, double *values, size_t count, tp_error *err) {
    tp_buf file = {0};
    tp_status status = tp_file_read(path, MAX_FILE_BYTES, &file, err);
    if (status == TP_OK)
        status = tp_npy_parse_scalars(path, (tp_bytes){file.data, file.size}, keys, values, count, err);
    tp_buf_free(&file);
    return status;
}
