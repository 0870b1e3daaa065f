#include "store/scheme.h"

#include <string.h>

tp_status tp_check_format(const char *path, const cJSON *record, tp_error *err) {
    if (cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(record, "format_version")) > TP_FORMAT_VERSION)
        return tp_fail(err, TP_ERR_USAGE, "newer_format",
                       "%s: written by a later version of ttsprep; upgrade, or use another folder", path);
    return TP_OK;
}

const char *tp_scheme_folder(const tp_scheme *scheme, tp_kind kind) {
    if (kind >= TP_N_TENSORS) return scheme->audio_folder ? scheme->audio_folder : TP_AUDIO_FOLDER;
    return scheme->tensors[kind].folder ? scheme->tensors[kind].folder : tp_kind_name(kind);
}

void tp_scheme_put_tensor_name(const tp_scheme *scheme, const char *folder, const char *id, tp_buf *path) {
    tp_buf_puts(path, folder);
    tp_buf_putc(path, '/');
    if (scheme->put_name)
        scheme->put_name(folder, id, path);
    else
        tp_buf_puts(path, id);
    tp_buf_puts(path, scheme->is_npy ? ".npy" : ".pt");
}

tp_status tp_scheme_path(const tp_scheme *scheme, const char *dir, tp_kind kind, const char *id, tp_buf *path,
                         tp_error *err) {
    const char *folder = tp_scheme_folder(scheme, kind);
    tp_buf_clear(path);
    tp_buf_puts(path, dir);
    if (id && id[0] == '/') {
        tp_buf_puts(path, id);
        return tp_buf_status(path, err);
    }
    tp_buf_putc(path, '/');
    if (kind < TP_N_TENSORS && scheme->parent) {
        tp_buf_puts(path, scheme->parent);
        tp_buf_putc(path, '/');
    }
    if (!id)
        tp_buf_puts(path, folder);
    else if (kind < TP_N_TENSORS)
        tp_scheme_put_tensor_name(scheme, folder, id, path);
    else
        tp_buf_printf(path, "%s/%s.%s", folder, id, tp_kind_name(kind));
    return tp_buf_status(path, err);
}

static tp_tensor tensor_in_memory(tp_kind kind, int64_t n_frames, int64_t n_tokens, int n_mels) {
    tp_dtype dtype = tp_kinds[kind].dtype;
    switch (tp_kinds[kind].axis) {
    case TP_AXIS_BANDS_BY_FRAMES: return (tp_tensor){dtype, 2, {n_mels, n_frames}};
    case TP_AXIS_FRAMES_BY_TOKENS: return (tp_tensor){dtype, 2, {n_frames, n_tokens}};
    case TP_AXIS_TOKENS: return (tp_tensor){dtype, 1, {n_tokens}};
    default: return (tp_tensor){dtype, 1, {n_frames}};
    }
}

tp_tensor tp_scheme_tensor(const tp_scheme *scheme, tp_kind kind, int64_t n_frames, int64_t n_tokens, int n_mels) {
    tp_tensor t = tensor_in_memory(kind, n_frames, n_tokens, n_mels);
    switch (scheme->tensors[kind].form) {
    case TP_STORED_WITH_UNIT_AXIS: return (tp_tensor){t.dtype, t.n_dims + 1, {1, t.shape[0], t.shape[1]}};
    case TP_STORED_TRANSPOSED: return (tp_tensor){t.dtype, 2, {t.shape[1], t.shape[0]}};
    case TP_STORED_AS_BOOL: return (tp_tensor){TP_BOOL, 1, {t.shape[0]}};
    default: return t;
    }
}

static tp_status pack_bools(tp_tensor *tensor, tp_buf *bytes, tp_error *err) {
    const float *values = tensor->data;
    tp_buf_clear(bytes);
    for (int64_t i = 0; i < tensor->shape[0]; i++) tp_buf_putc(bytes, (char)(values[i] != 0));
    tensor->data = bytes->data;
    return tp_buf_status(bytes, err);
}

static tp_status transpose(tp_tensor *tensor, tp_floats *transposed, tp_error *err) {
    const float *values = tensor->data;
    int64_t n_rows = tensor->shape[0], n_columns = tensor->shape[1];
    TP_TRY(tp_floats_resize(transposed, (size_t)(n_rows * n_columns), err));
    for (int64_t row = 0; row < n_rows; row++)
        for (int64_t column = 0; column < n_columns; column++)
            transposed->data[row * n_columns + column] = values[column * n_rows + row];
    tensor->data = transposed->data;
    return TP_OK;
}

tp_status tp_scheme_encode(const tp_scheme *scheme, tp_kind kind, tp_tensor tensor, tp_scheme_encoder *out,
                           tp_error *err) {
    if (scheme->tensors[kind].form == TP_STORED_AS_BOOL) TP_TRY(pack_bools(&tensor, &out->bools, err));
    if (scheme->tensors[kind].form == TP_STORED_TRANSPOSED) TP_TRY(transpose(&tensor, &out->transposed, err));
    return (scheme->is_npy ? tp_npy_encode : tp_pt_encode)(&out->encoder, &tensor, err);
}

void tp_scheme_encoder_free(tp_scheme_encoder *encoder) {
    tp_pt_encoder_free(&encoder->encoder);
    tp_floats_free(&encoder->transposed);
    tp_buf_free(&encoder->bools);
}

tp_status tp_scheme_parse(const tp_scheme *scheme, tp_tensor_file *file, const char *path, const tp_buf *bytes,
                          tp_error *err) {
    return (scheme->is_npy ? tp_npy_parse : tp_pt_parse)(file, path, bytes->data, bytes->size, err);
}

bool tp_scheme_reserves(const tp_scheme *scheme, const char *name) {
    static const char *const common[] = {TP_BUILD_JSON,     TP_PITCH_STATS_JSON, TP_REJECTED_JSONL,
                                         TP_SPEAKERS_JSON,  TP_SYMBOLS_JSON,     TP_STATE_FOLDER,
                                         TP_MEASURES_JSONL, TP_SUSPECTS_JSONL,   TP_EXPANSIONS_JSONL};
    for (size_t i = 0; i < TP_COUNT(common); i++)
        if (strcmp(name, common[i]) == 0) return true;
    for (size_t i = 0; i < TP_MAX_OWN_NAMES && scheme->own_names[i]; i++)
        if (strcmp(name, scheme->own_names[i]) == 0) return true;
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++)
        if (strcmp(name, kind < TP_N_TENSORS && scheme->parent ? scheme->parent : tp_scheme_folder(scheme, kind)) == 0)
            return true;
    return false;
}
