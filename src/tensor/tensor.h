/* Tensors in PyTorch's .pt files and NumPy's .npy files. */
#ifndef TP_TENSOR_TENSOR_H
#define TP_TENSOR_TENSOR_H

#include "base/file.h"
#include "base/names.h"
#include "tensor/dtype.h"

#define TP_TENSOR_MAX_DIMS 4
/* The most data in one file that we write. */
#define TP_TENSOR_MAX_BYTES INT32_MAX

/* As torch names it: "float32", "int64", "bool". */
const char *tp_dtype_name(tp_dtype dtype);
size_t tp_dtype_bytes(tp_dtype dtype);
bool tp_dtype_is_float(tp_dtype dtype);

/* Contiguous, last index fastest, in this machine's byte order. With no dimensions it holds one element. */
typedef struct {
    tp_dtype dtype;
    int n_dims;
    int64_t shape[TP_TENSOR_MAX_DIMS];
    const void *data;
} tp_tensor;

int64_t tp_tensor_count(const tp_tensor *tensor);

/* Replaces `out` with the elements, of any type, rounded to float. */
tp_status tp_tensor_to_floats(const tp_tensor *tensor, tp_floats *out, tp_error *err);

/* Replaces `out` with the elements. A float that is not a whole number within int64 is TP_ERR_DATA,
 * "tensor_not_integer", with a message that the caller should prefix with the file. */
tp_status tp_tensor_to_ints(const tp_tensor *tensor, tp_ints *out, tp_error *err);

/* ---- Writing. Equal tensors give equal bytes, which torch.load accepts with weights_only and with mmap. More than
 * TP_TENSOR_MAX_BYTES is TP_ERR_DATA, "tensor_too_large". */

/* Starts as {0} and is reused from file to file. */
typedef struct {
    tp_buf head, tail;
    tp_bytes pieces[3]; /* the file, for tp_file_write: head, the tensor's own memory, tail */
} tp_pt_encoder;

tp_status tp_pt_encode(tp_pt_encoder *encoder, const tp_tensor *tensor, tp_error *err);
/* The same for a .npy file, of float32, int64 or bool. */
tp_status tp_npy_encode(tp_pt_encoder *encoder, const tp_tensor *tensor, tp_error *err);
void tp_pt_encoder_free(tp_pt_encoder *encoder);

/* Replaces `file` with a dict from distinct UTF-8 keys to tensors, which must have one dtype as they share a storage.
 */
tp_status tp_pt_encode_dict(const char *const *keys, const tp_tensor *tensors, size_t n, tp_buf *file, tp_error *err);

/* ---- Reading. Nothing in a file is executed. A fault of the file is TP_ERR_DATA, with one of these codes:
 *   tensor_empty        it has no bytes
 *   tensor_truncated    it was cut off
 *   tensor_corrupt      it is damaged (a wrong CRC included, which torch does not notice), or not of this format
 *   tensor_unsupported  it is sound, but is not a tensor or a dict of tensors with the types and ranks above */

/* Starts as {0} and is reused from file to file. */
typedef struct {
    size_t count; /* 1 unless is_dict; 0 after a failure */
    tp_tensor *tensors;
    bool skips_crc; /* set by a caller that has already checked the bytes against a hash */
    bool is_dict;   /* a dict or OrderedDict */
    tp_names keys;  /* if is_dict, key i names tensors[i] */

    size_t tensors_capacity;
    struct tp_tensor_view *views;
    size_t views_capacity;
    tp_buf copies;
} tp_tensor_file;

/* The tensors are aligned for their type. They point into `bytes` where they can, so they are valid as long as it is,
 * and until `file` is used again. `path` is for messages only. */
tp_status tp_pt_parse(tp_tensor_file *file, const char *path, const void *bytes, size_t size, tp_error *err);
tp_status tp_npy_parse(tp_tensor_file *file, const char *path, const void *bytes, size_t size, tp_error *err);
void tp_tensor_file_free(tp_tensor_file *file);

/* Whether it is in the format of torch before 1.6, which torch still loads and tp_pt_parse does not. */
bool tp_pt_is_legacy(const void *bytes, size_t size);

#endif
