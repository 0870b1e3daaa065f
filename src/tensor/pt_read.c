/* In a .pt file the entry data.pkl describes each tensor as the call
 *     torch._utils._rebuild_tensor_v2(storage, offset, shape, strides, requires_grad, hooks[, flags])
 * where storage is the persistent id ("storage", class, key, device, count), and the entry data/KEY holds its bytes. */
#include "tensor/pickle.h"
#include "tensor/tensor_view.h"
#include "tensor/zip.h"

#include <stdio.h>
#include <string.h>

#define SAVE_A_TENSOR "save a plain tensor, or a dict of them, with torch.save"

enum { MAX_NAME_BYTES = 64, MAX_KEY_BYTES = 4096 };

typedef const tp_pickle_value *value;

typedef struct {
    tp_tensor_file *file;
    const char *path;
    tp_zip zip;
    tp_pickle pickle;
    bool is_big_endian;
    tp_error *err;
} reader;

static bool equals(tp_bytes bytes, const char *text) {
    return bytes.data && bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

static value item(const reader *r, value tuple, size_t index) {
    return tp_pickle_child(&r->pickle, tuple, TP_PICKLE_TUPLE, index);
}

static value callee(const reader *r, value call) {
    return tp_pickle_child(&r->pickle, call, TP_PICKLE_CALL, 0);
}

static value argument(const reader *r, value call, size_t index) {
    return item(r, tp_pickle_child(&r->pickle, call, TP_PICKLE_CALL, 1), index);
}

/* Part 0 is the module and part 1 the name. */
static tp_bytes global_part(const reader *r, value global, size_t part) {
    return tp_pickle_string(&r->pickle, tp_pickle_child(&r->pickle, global, TP_PICKLE_GLOBAL, part));
}

static bool is_global(const reader *r, value global, const char *module, const char *name) {
    return equals(global_part(r, global, 0), module) && equals(global_part(r, global, 1), name);
}

static bool read_size(value number, int64_t *size) {
    if (!number || number->kind != TP_PICKLE_INT || number->number < 0) return false;
    *size = number->number;
    return true;
}

/* Text from the file, made safe for a message. */
static const char *printable(tp_bytes bytes, char text[MAX_NAME_BYTES]) {
    size_t size = bytes.size < MAX_NAME_BYTES ? bytes.size : MAX_NAME_BYTES - 1;
    for (size_t i = 0; i < size; i++) {
        text[i] = ((const char *)bytes.data)[i];
        if (text[i] < ' ' || text[i] > '~') text[i] = '?';
    }
    text[size] = '\0';
    return text;
}

static tp_status fail_foreign(const reader *r, value global) {
    char module[MAX_NAME_BYTES], name[MAX_NAME_BYTES];
    printable(global_part(r, global, 0), module);
    printable(global_part(r, global, 1), name);
    if (strncmp(module, "numpy", strlen("numpy")) == 0)
        return tp_fail_tensor_unsupported(r->err, r->path,
                                          "it holds a NumPy value, which torch.load refuses by default; save "
                                          "torch.from_numpy(array) instead");
    return tp_fail_tensor_unsupported(r->err, r->path, "it needs %s.%s, which is not supported; " SAVE_A_TENSOR, module,
                                      name);
}

static tp_status fail_not_tensor(const reader *r, value found) {
    if (callee(r, found)) return fail_foreign(r, callee(r, found));
    tp_pickle_kind kind = found ? found->kind : TP_PICKLE_OTHER;
    const char *what = kind == TP_PICKLE_LIST    ? "a list"
                       : kind == TP_PICKLE_TUPLE ? "a tuple"
                       : kind == TP_PICKLE_DICT  ? "a nested dict"
                                                 : "a plain Python value";
    return tp_fail_tensor_unsupported(r->err, r->path, "it holds %s where a tensor should be; " SAVE_A_TENSOR, what);
}

static tp_status read_storage(reader *r, value storage, tp_tensor_view *view) {
    value id = tp_pickle_child(&r->pickle, storage, TP_PICKLE_PERSISTENT, 0), type = item(r, id, 1);
    tp_bytes key = tp_pickle_string(&r->pickle, item(r, id, 2));
    int64_t count = 0;
    if (!key.data || key.size > MAX_NAME_BYTES || !read_size(item(r, id, 4), &count))
        return tp_fail_tensor_corrupt(r->err, r->path, "a tensor's reference to its data is malformed");
    tp_dtype dtype = TP_FLOAT32;
    for (; !is_global(r, type, "torch", tp_torch_storage_name(dtype)); dtype++)
        if (dtype == TP_BOOL) return fail_foreign(r, type);

    char name[sizeof "data/" + MAX_NAME_BYTES];
    snprintf(name, sizeof name, "data/%.*s", (int)key.size, (const char *)key.data);
    tp_bytes contents;
    TP_TRY(tp_zip_find(&r->zip, name, &contents, r->err));
    if (!contents.data || (uint64_t)count > contents.size / tp_dtype_bytes(dtype))
        return tp_fail_tensor_corrupt(r->err, r->path, "a tensor's data is missing or too short");
    view->tensor.dtype = dtype;
    view->tensor.data = contents.data;
    view->storage_bytes = (size_t)count * tp_dtype_bytes(dtype);
    return TP_OK;
}

static tp_status read_layout(const reader *r, value call, tp_tensor_view *view) {
    value shape = argument(r, call, 2), strides = argument(r, call, 3);
    bool is_sound = read_size(argument(r, call, 1), &view->offset) && shape && shape->kind == TP_PICKLE_TUPLE &&
                    strides && strides->kind == TP_PICKLE_TUPLE && shape->size == strides->size;
    if (is_sound && shape->size > TP_TENSOR_MAX_DIMS)
        return tp_fail_tensor_unsupported(r->err, r->path,
                                          "it holds a tensor of %u dimensions, and the limit is %d; check that it is "
                                          "the right file",
                                          shape->size, TP_TENSOR_MAX_DIMS);
    for (size_t d = 0; is_sound && d < shape->size; d++)
        is_sound =
            read_size(item(r, shape, d), &view->tensor.shape[d]) && read_size(item(r, strides, d), &view->strides[d]);
    if (!is_sound) return tp_fail_tensor_corrupt(r->err, r->path, "a tensor's shape is malformed");
    view->tensor.n_dims = (int)shape->size;
    return TP_OK;
}

static tp_status read_tensor(reader *r, value call, size_t index) {
    if (is_global(r, callee(r, call), "torch._utils", "_rebuild_parameter")) call = argument(r, call, 0);
    if (!is_global(r, callee(r, call), "torch._utils", "_rebuild_tensor_v2")) return fail_not_tensor(r, call);
    value flags = argument(r, call, 6);
    if (flags && flags->kind == TP_PICKLE_DICT)
        return tp_fail_tensor_unsupported(r->err, r->path,
                                          "it holds a lazily negated view; save tensor.resolve_neg() instead");
    tp_tensor_view view = {.is_big_endian = r->is_big_endian};
    TP_TRY(read_storage(r, argument(r, call, 0), &view));
    TP_TRY(read_layout(r, call, &view));
    return tp_tensor_file_set_view(r->file, index, &view, r->err);
}

static tp_status add_key(const reader *r, value key, size_t *index) {
    tp_bytes bytes = tp_pickle_string(&r->pickle, key);
    if (!bytes.data || bytes.size >= MAX_KEY_BYTES || memchr(bytes.data, '\0', bytes.size))
        return tp_fail_tensor_unsupported(r->err, r->path,
                                          "its dict has a key that is not text of under %d bytes; use strings as keys",
                                          MAX_KEY_BYTES);
    char text[MAX_KEY_BYTES];
    memcpy(text, bytes.data, bytes.size);
    text[bytes.size] = '\0';
    return tp_names_add(&r->file->keys, text, index, r->err);
}

static tp_status read_dict(reader *r) {
    const tp_pickle *pickle = &r->pickle;
    for (size_t i = 0; i < pickle->assignments.count; i += 3) {
        const int64_t *triple = pickle->assignments.data + i;
        if (&pickle->values[triple[0]] != pickle->root) continue;
        size_t index = 0;
        TP_TRY(add_key(r, &pickle->values[triple[1]], &index));
        TP_TRY(read_tensor(r, &pickle->values[triple[2]], index));
    }
    return TP_OK;
}

bool tp_pt_is_legacy(const void *bytes, size_t size) {
    static const char start[] =
        "\x80\x02\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19"; /* torch's magic number, pickled */
    return size >= sizeof start && memcmp(bytes, start, sizeof start - 1) == 0;
}

static tp_status check_signature(const char *path, const uint8_t *bytes, size_t size, tp_error *err) {
    if (memcmp(bytes, "PK\3\4", size < 4 ? size : 4) == 0) return TP_OK;
    if (size >= 2 && bytes[0] == TP_OP_PROTO && bytes[1] >= 2 && bytes[1] <= 5)
        return tp_fail_tensor_unsupported(err, path,
                                          "it is a bare pickle, or in the legacy format of torch before 1.6; load it "
                                          "and save it again with a current torch.save");
    if (size >= 6 && memcmp(bytes, "\x93NUMPY", 6) == 0)
        return tp_fail_tensor_unsupported(err, path,
                                          "it is a NumPy .npy file, which torch cannot load; " SAVE_A_TENSOR);
    return tp_fail_tensor_corrupt(err, path, "it does not begin as a file from torch.save does");
}

static tp_status read_archive(reader *r, const uint8_t *bytes, size_t size) {
    tp_bytes order, description;
    TP_TRY(tp_zip_open(&r->zip, r->path, bytes, size, r->err));
    r->zip.skips_crc = r->file->skips_crc;
    TP_TRY(tp_zip_find(&r->zip, "byteorder", &order, r->err));
    r->is_big_endian = equals(order, "big");
    TP_TRY(tp_zip_find(&r->zip, "data.pkl", &description, r->err));
    if (!description.data)
        return tp_fail_tensor_unsupported(r->err, r->path, "it is a ZIP archive with no data.pkl; " SAVE_A_TENSOR);
    TP_TRY(tp_pickle_parse(&r->pickle, r->path, description, r->err));
    value root = r->pickle.root;
    r->file->is_dict = root->kind == TP_PICKLE_DICT || is_global(r, callee(r, root), "collections", "OrderedDict");
    TP_TRY(r->file->is_dict ? read_dict(r) : read_tensor(r, root, 0));
    return tp_tensor_file_finish(r->file, r->file->is_dict ? r->file->keys.count : 1, r->path, size, r->err);
}

tp_status tp_pt_parse(tp_tensor_file *file, const char *path, const void *bytes, size_t size, tp_error *err) {
    TP_TRY(tp_tensor_file_begin(file, path, size, err));
    TP_TRY(check_signature(path, bytes, size, err));
    reader r = {.file = file, .path = path, .err = err};
    tp_status status = read_archive(&r, bytes, size);
    tp_zip_free(&r.zip);
    tp_pickle_free(&r.pickle);
    return status;
}
