/* Writes the ZIP archive and pickle that pt_read.c describes, with a single storage as the last entry. Only
 * opcodes of protocol 2 are used, since torch.load(weights_only=True) knows few others. */
#include "base/byte_order.h"
#include "tensor/pickle.h"
#include "tensor/tensor_view.h"
#include "tensor/zip.h"

#include <libdeflate.h>
#include <string.h>

enum {
    DATA_ALIGNMENT = 64,    /* torch's own, which its mmap mode relies on */
    PADDING_BLOCK = 0x4246, /* "FB", the id torch gives its padding */
    ZIP_VERSION = 20,       /* 2.0 */
    ZIP_DATE = 1 << 5 | 1,  /* 1 January 1980 */
    N_ENTRIES = 4,
};

/* Memo slots, so that a dict names these once rather than for every tensor. */
enum { MEMO_REBUILD, MEMO_STORAGE, MEMO_HOOKS };

typedef struct {
    const char *name;
    size_t header_offset, size;
    uint32_t crc;
} entry;

static void put_op(tp_buf *out, tp_pickle_op op) {
    tp_append_le(out, op, 1);
}

static void put_op_with(tp_buf *out, tp_pickle_op op, uint64_t operand, int operand_bytes) {
    tp_append_le(out, op | operand << 8, 1 + operand_bytes);
}

static void put_string(tp_buf *out, const char *text) {
    put_op_with(out, TP_OP_BINUNICODE, strlen(text), 4);
    tp_buf_puts(out, text);
}

static void put_global(tp_buf *out, const char *module, const char *name) {
    put_op(out, TP_OP_GLOBAL);
    tp_buf_puts(out, module);
    tp_buf_putc(out, '\n');
    tp_buf_puts(out, name);
    tp_buf_putc(out, '\n');
}

static void put_sizes(tp_buf *out, const int64_t *sizes, int n) {
    put_op(out, TP_OP_MARK);
    for (int i = 0; i < n; i++) put_op_with(out, TP_OP_BININT, (uint64_t)sizes[i], 4);
    put_op(out, TP_OP_TUPLE);
}

static void put_storage(tp_buf *out, tp_dtype dtype, int64_t count) {
    put_op(out, TP_OP_MARK);
    put_string(out, "storage");
    put_global(out, "torch", tp_torch_storage_name(dtype));
    put_string(out, "0");
    put_string(out, "cpu");
    put_op_with(out, TP_OP_BININT, (uint64_t)count, 4);
    put_op(out, TP_OP_TUPLE);
    put_op(out, TP_OP_BINPERSID);
}

static void put_tensor(tp_buf *out, const tp_tensor *tensor, int64_t offset, int64_t storage_count, bool is_first) {
    tp_pickle_op memo = is_first ? TP_OP_BINPUT : TP_OP_BINGET;
    if (is_first) put_global(out, "torch._utils", "_rebuild_tensor_v2");
    put_op_with(out, memo, MEMO_REBUILD, 1);
    put_op(out, TP_OP_MARK);
    if (is_first) put_storage(out, tensor->dtype, storage_count);
    put_op_with(out, memo, MEMO_STORAGE, 1);
    put_op_with(out, TP_OP_BININT, (uint64_t)offset, 4);
    int64_t strides[TP_TENSOR_MAX_DIMS], stride = 1;
    for (int d = tensor->n_dims - 1; d >= 0; d--) {
        strides[d] = stride;
        if (tensor->shape[d] > 0) stride *= tensor->shape[d];
    }
    put_sizes(out, tensor->shape, tensor->n_dims);
    put_sizes(out, strides, tensor->n_dims);
    put_op(out, TP_OP_NEWFALSE);
    if (is_first) put_global(out, "collections", "OrderedDict");
    put_op_with(out, memo, MEMO_HOOKS, 1);
    put_op(out, TP_OP_EMPTY_TUPLE);
    put_op(out, TP_OP_REDUCE);
    put_op(out, TP_OP_TUPLE);
    put_op(out, TP_OP_REDUCE);
}

/* The fields that an entry's local header and its directory record have in common. */
static void put_entry_fields(tp_buf *out, const entry *e) {
    tp_append_le(out, ZIP_VERSION, 2);
    tp_append_le(out, 0, 6); /* flags, method (stored), time */
    tp_append_le(out, ZIP_DATE, 2);
    tp_append_le(out, e->crc, 4);
    tp_append_le(out, e->size, 4);
    tp_append_le(out, e->size, 4);
    tp_append_le(out, strlen(e->name), 2);
}

static entry put_header(tp_buf *out, const char *name, size_t size, uint32_t crc, size_t alignment) {
    static const char zeros[DATA_ALIGNMENT];
    entry e = {name, out->size, size, crc};
    tp_append_le(out, TP_ZIP_LOCAL_SIGNATURE, 4);
    put_entry_fields(out, &e);
    size_t padding = (alignment - (e.header_offset + TP_ZIP_LOCAL_BYTES + strlen(name) + 4) % alignment) % alignment;
    tp_append_le(out, 4 + padding, 2);
    tp_buf_puts(out, name);
    tp_append_le(out, PADDING_BLOCK, 2);
    tp_append_le(out, padding, 2);
    tp_buf_append(out, zeros, padding);
    return e;
}

static uint32_t add_to_crc(uint32_t crc, const void *data, size_t size) {
    return size > 0 ? libdeflate_crc32(crc, data, size) : crc;
}

static entry put_entry(tp_buf *out, const char *name, const void *data, size_t size) {
    entry e = put_header(out, name, size, add_to_crc(0, data, size), 1);
    tp_buf_append(out, data, size);
    return e;
}

/* Everything before the storage's bytes. */
static void put_head(tp_buf *out, const tp_buf *pickle, size_t data_bytes, uint32_t data_crc, entry *entries) {
    entries[0] = put_entry(out, "archive/data.pkl", pickle->data, pickle->size);
    entries[1] = put_entry(out, "archive/byteorder", "little", strlen("little"));
    entries[2] = put_entry(out, "archive/version", "3\n", strlen("3\n"));
    entries[3] = put_header(out, "archive/data/0", data_bytes, data_crc, DATA_ALIGNMENT);
}

static void put_directory(tp_buf *out, const entry *entries, size_t file_offset) {
    size_t start = out->size;
    for (int i = 0; i < N_ENTRIES; i++) {
        tp_append_le(out, TP_ZIP_CENTRAL_SIGNATURE, 4);
        tp_append_le(out, ZIP_VERSION, 2);
        put_entry_fields(out, &entries[i]);
        tp_append_le(out, 0, 6); /* sizes of the extra field and comment; disk */
        tp_append_le(out, 0, 6); /* attributes */
        tp_append_le(out, entries[i].header_offset, 4);
        tp_buf_puts(out, entries[i].name);
    }
    size_t directory_bytes = out->size - start;
    tp_append_le(out, TP_ZIP_END_SIGNATURE, 4);
    tp_append_le(out, 0, 4); /* disks */
    tp_append_le(out, N_ENTRIES, 2);
    tp_append_le(out, N_ENTRIES, 2);
    tp_append_le(out, directory_bytes, 4);
    tp_append_le(out, file_offset, 4);
    tp_append_le(out, 0, 2); /* size of the comment */
}

static size_t data_bytes(const tp_tensor *tensor) {
    return (size_t)tp_tensor_count(tensor) * tp_dtype_bytes(tensor->dtype);
}

/* Within this limit sizes fit the pickle's 32-bit integers and the archive needs no ZIP64. */
static tp_status check_size(size_t bytes, tp_error *err) {
    if (bytes <= TP_TENSOR_MAX_BYTES) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "tensor_too_large",
                   "%zu bytes are over the limit of 2 GiB for one tensor file; cut the recording into shorter clips",
                   bytes);
}

tp_status tp_pt_encode(tp_pt_encoder *encoder, const tp_tensor *tensor, tp_error *err) {
    size_t size = data_bytes(tensor);
    TP_TRY(check_size(size, err));
    tp_buf *head = &encoder->head, *tail = &encoder->tail, *pickle = tail; /* the tail is free until the end */
    tp_buf_clear(pickle);
    put_op_with(pickle, TP_OP_PROTO, 2, 1);
    put_tensor(pickle, tensor, 0, tp_tensor_count(tensor), true);
    put_op(pickle, TP_OP_STOP);
    TP_TRY(tp_buf_status(pickle, err));

    entry entries[N_ENTRIES];
    tp_buf_clear(head);
    put_head(head, pickle, size, add_to_crc(0, tensor->data, size), entries);
    TP_TRY(tp_buf_status(head, err));
    tp_buf_clear(tail);
    put_directory(tail, entries, head->size + size);
    encoder->pieces[0] = (tp_bytes){head->data, head->size};
    encoder->pieces[1] = (tp_bytes){tensor->data, size};
    encoder->pieces[2] = (tp_bytes){tail->data, tail->size};
    return tp_buf_status(tail, err);
}

void tp_pt_encoder_free(tp_pt_encoder *encoder) {
    tp_buf_free(&encoder->head);
    tp_buf_free(&encoder->tail);
    *encoder = (tp_pt_encoder){0};
}

static void put_dict(tp_buf *out, const char *const *keys, const tp_tensor *tensors, size_t n, int64_t total_count) {
    put_op_with(out, TP_OP_PROTO, 2, 1);
    put_op(out, TP_OP_EMPTY_DICT);
    int64_t offset = 0;
    for (size_t i = 0; i < n; i++) {
        put_string(out, keys[i]);
        put_tensor(out, &tensors[i], offset, total_count, i == 0);
        put_op(out, TP_OP_SETITEM);
        offset += tp_tensor_count(&tensors[i]);
    }
    put_op(out, TP_OP_STOP);
}

tp_status tp_pt_encode_dict(const char *const *keys, const tp_tensor *tensors, size_t n, tp_buf *file, tp_error *err) {
    size_t size = 0;
    int64_t total_count = 0;
    uint32_t crc = 0;
    for (size_t i = 0; i < n; i++) {
        if (tensors[i].dtype != tensors[0].dtype)
            return tp_fail(err, TP_ERR_USAGE, "tensor_unsupported", "%s: is %s in a dict of %s; convert it", keys[i],
                           tp_dtype_name(tensors[i].dtype), tp_dtype_name(tensors[0].dtype));
        size += data_bytes(&tensors[i]);
        TP_TRY(check_size(size, err));
        total_count += tp_tensor_count(&tensors[i]);
        crc = add_to_crc(crc, tensors[i].data, data_bytes(&tensors[i]));
    }
    tp_buf pickle = {0};
    put_dict(&pickle, keys, tensors, n, total_count);
    tp_status status = pickle.failed ? tp_fail_memory(err) : check_size(pickle.size + size, err);
    if (status == TP_OK) {
        entry entries[N_ENTRIES];
        tp_buf_clear(file);
        put_head(file, &pickle, size, crc, entries);
        for (size_t i = 0; i < n; i++) tp_buf_append(file, tensors[i].data, data_bytes(&tensors[i]));
        put_directory(file, entries, file->size);
        status = tp_buf_status(file, err);
    }
    tp_buf_free(&pickle);
    return status;
}
