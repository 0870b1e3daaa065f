/* A .npy file (numpy.lib.format) is a magic string, a version, the length of a header, that header as a Python
 * literal such as {'descr': '<f4', 'fortran_order': False, 'shape': (80, 3), }, and then the elements. */
#include "base/byte_order.h"
#include "tensor/tensor_view.h"

#include <string.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, PREFIX_BYTES = MAGIC_BYTES + 2, MAX_WORD_BYTES = 32 };

typedef struct {
    const char *next, *end;
} cursor;

typedef struct {
    char type[MAX_WORD_BYTES];
    bool has_order, has_shape, is_fortran, has_fields;
    size_t n_dims; /* may pass TP_TENSOR_MAX_DIMS */
    int64_t shape[TP_TENSOR_MAX_DIMS];
} header;

static void skip_space(cursor *at) {
    while (at->next < at->end && (*at->next == ' ' || *at->next == '\n' || *at->next == '\t')) at->next++;
}

static bool take(cursor *at, const char *token) {
    skip_space(at);
    size_t size = strlen(token);
    if ((size_t)(at->end - at->next) < size || memcmp(at->next, token, size) != 0) return false;
    at->next += size;
    return true;
}

static bool take_string(cursor *at, char word[MAX_WORD_BYTES]) {
    if (!take(at, "'") && !take(at, "\"")) return false;
    char quote = at->next[-1];
    for (size_t i = 0; i < MAX_WORD_BYTES && at->next < at->end; i++) {
        word[i] = *at->next++;
        if (word[i] < ' ' || word[i] > '~') return false;
        if (word[i] != quote) continue;
        word[i] = '\0';
        return true;
    }
    return false;
}

static bool take_size(cursor *at, int64_t *size) {
    skip_space(at);
    const char *start = at->next;
    for (*size = 0; at->next < at->end && *at->next >= '0' && *at->next <= '9'; at->next++) {
        if (*size >= INT64_MAX / 10) return false;
        *size = *size * 10 + (*at->next - '0');
    }
    if (at->next == start) return false;
    take(at, "L"); /* Python 2 */
    return true;
}

static bool take_shape(cursor *at, header *h) {
    if (!take(at, "(")) return false;
    h->has_shape = true;
    for (h->n_dims = 0; !take(at, ")");) {
        int64_t size;
        if (!take_size(at, &size)) return false;
        if (h->n_dims < TP_TENSOR_MAX_DIMS) h->shape[h->n_dims] = size;
        h->n_dims++;
        if (!take(at, ",")) return take(at, ")");
    }
    return true;
}

static bool take_item(cursor *at, header *h) {
    char key[MAX_WORD_BYTES];
    if (!take_string(at, key) || !take(at, ":")) return false;
    if (strcmp(key, "shape") == 0) return take_shape(at, h);
    if (strcmp(key, "descr") == 0) {
        h->has_fields = take(at, "[");
        return !h->has_fields && take_string(at, h->type);
    }
    h->is_fortran = take(at, "True");
    h->has_order = strcmp(key, "fortran_order") == 0 && (h->is_fortran || take(at, "False"));
    return h->has_order;
}

static bool take_header(cursor *at, header *h) {
    if (!take(at, "{")) return false;
    for (bool has_comma = true; !take(at, "}"); has_comma = take(at, ","))
        if (!has_comma || !take_item(at, h)) return false;
    return h->type[0] != '\0' && h->has_order && h->has_shape;
}

static bool find_dtype(const char *type, tp_tensor_view *view) {
    static const char *const codes[] = {
        [TP_FLOAT32] = "f4", [TP_INT64] = "i8", [TP_FLOAT16] = "f2", [TP_FLOAT64] = "f8", [TP_INT8] = "i1",
        [TP_INT16] = "i2",   [TP_INT32] = "i4", [TP_UINT8] = "u1",   [TP_BOOL] = "b1"};
    view->is_big_endian = type[0] == '>';
    if (strchr("<>|=", type[0])) type++;
    for (size_t i = 0; i < TP_COUNT(codes); i++) {
        view->tensor.dtype = (tp_dtype)i;
        if (codes[i] && strcmp(codes[i], type) == 0) return true;
    }
    return false;
}

static tp_status parse_header(const char *path, cursor text, header *h, tp_tensor_view *view, tp_error *err) {
    if (!take_header(&text, h) && !h->has_fields) return tp_fail_tensor_corrupt(err, path, "its header is malformed");
    if (h->has_fields || !find_dtype(h->type, view))
        return tp_fail_tensor_unsupported(err, path,
                                          "its element type (%s) is not supported; save array.astype('float32') or "
                                          "'int64'",
                                          h->has_fields ? "a record" : h->type);
    if (h->n_dims > TP_TENSOR_MAX_DIMS)
        return tp_fail_tensor_unsupported(err, path,
                                          "it holds an array of %zu dimensions, and the limit is %d; check that it is "
                                          "the right file",
                                          h->n_dims, TP_TENSOR_MAX_DIMS);
    return TP_OK;
}

/* False if the number of elements overflows. */
static bool lay_out(const header *h, tp_tensor_view *view, int64_t *count) {
    view->tensor.n_dims = (int)h->n_dims;
    *count = 1;
    for (size_t i = 0; i < h->n_dims; i++) {
        size_t d = h->is_fortran ? i : h->n_dims - 1 - i;
        view->tensor.shape[d] = h->shape[d];
        view->strides[d] = *count;
        if (__builtin_mul_overflow(*count, h->shape[d], count)) return false;
    }
    return true;
}

static tp_status locate_header(const char *path, const uint8_t *bytes, size_t size, cursor *text, tp_error *err) {
    if (size >= 4 && memcmp(bytes, "PK\3\4", 4) == 0)
        return tp_fail_tensor_unsupported(err, path,
                                          "it is an archive from numpy.savez or torch.save; save one array with "
                                          "numpy.save");
    if (memcmp(bytes, MAGIC, size < MAGIC_BYTES ? size : MAGIC_BYTES) != 0)
        return tp_fail_tensor_corrupt(err, path, "it does not begin as a file from numpy.save does");
    if (size < PREFIX_BYTES + 4) return tp_fail_tensor_truncated(err, path, size);
    int major = bytes[MAGIC_BYTES], minor = bytes[MAGIC_BYTES + 1], length_bytes = major == 1 ? 2 : 4;
    if (major < 1 || major > 3 || minor != 0)
        return tp_fail_tensor_unsupported(err, path, "it is in version %d.%d of the .npy format; save it as 1.0 to 3.0",
                                          major, minor);
    size_t start = PREFIX_BYTES + (size_t)length_bytes, length = tp_load_le(bytes + PREFIX_BYTES, length_bytes);
    if (length > size - start) return tp_fail_tensor_truncated(err, path, size);
    *text = (cursor){(const char *)bytes + start, (const char *)bytes + start + length};
    return TP_OK;
}

tp_status tp_npy_parse(tp_tensor_file *file, const char *path, const void *bytes, size_t size, tp_error *err) {
    cursor text = {0};
    TP_TRY(tp_tensor_file_begin(file, path, size, err));
    TP_TRY(locate_header(path, bytes, size, &text, err));
    header h = {0};
    tp_tensor_view view = {.tensor.data = text.end, .storage_bytes = size - (size_t)(text.end - (const char *)bytes)};
    TP_TRY(parse_header(path, text, &h, &view, err));
    int64_t count;
    if (!lay_out(&h, &view, &count)) return tp_fail_tensor_corrupt(err, path, "its shape is impossibly large");
    if ((uint64_t)count > view.storage_bytes / tp_dtype_bytes(view.tensor.dtype))
        return tp_fail_tensor_truncated(err, path, size);
    TP_TRY(tp_tensor_file_set_view(file, 0, &view, err));
    return tp_tensor_file_finish(file, 1, path, size, err);
}
