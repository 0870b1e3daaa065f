#include "store/inputs.h"

#include "base/path.h"

#include <string.h>

static tp_status fail_replacing(const tp_store *store, const char *input, tp_error *err) {
    return tp_fail(err, TP_ERR_USAGE, "output_replaces_input",
                   "%s: this input would be replaced by an output in %s; give -o another folder", input,
                   store->given_dir);
}

static tp_status lies_in(const char *path, const tp_file_facts *folder, tp_buf *scratch, bool *is_in, tp_error *err) {
    tp_file_facts parent;
    TP_TRY(tp_path_folder(path, scratch, err));
    TP_TRY(tp_file_look(scratch->data, true, &parent, err));
    *is_in = parent.is_folder && parent.device == folder->device && parent.inode == folder->inode;
    return TP_OK;
}

/* Whether writing or removing a name directly in the output folder would affect this path itself. */
static tp_status is_output_name(const tp_store *store, const tp_strings *manifests, const char *path, tp_buf *scratch,
                                bool *is_output, tp_error *err) {
    const char *name = tp_path_name(path);
    tp_file_facts dir;
    bool is_in_dir;
    TP_TRY(tp_file_look(store->dir.data, true, &dir, err));
    TP_TRY(lies_in(path, &dir, scratch, &is_in_dir, err));
    if (!is_in_dir) return TP_OK;
    TP_TRY(tp_path_join("/", name, scratch, err));
    *is_output |= tp_scheme_reserves(store->scheme, name) || tp_strings_have(manifests, name) ||
                  tp_ledger_find(&store->ledger, scratch->data);
    return TP_OK;
}

/* Either the name that was given or the file behind it may be in the way. */
tp_status tp_store_protect_input(const tp_store *store, const tp_strings *manifests, const char *path, tp_error *err) {
    bool exists = false, is_output = false;
    if (path) TP_TRY(tp_file_exists(path, &exists, err));
    if (!exists) return TP_OK;
    tp_buf real = {0}, scratch = {0};
    tp_status status = is_output_name(store, manifests, path, &scratch, &is_output, err);
    if (status == TP_OK) status = tp_path_real(path, &real, err);
    if (status == TP_OK) status = is_output_name(store, manifests, real.data, &scratch, &is_output, err);
    tp_buf_free(&real);
    tp_buf_free(&scratch);
    return status == TP_OK && is_output ? fail_replacing(store, path, err) : status;
}

static tp_status is_audio_name(const tp_store *store, const tp_file_facts *audio_folder, tp_kind_set kinds,
                               const char *path, tp_buf *scratch, bool *is_output, tp_error *err) {
    const char *extension = tp_path_extension(path);
    tp_kind kind = tp_kind_named(extension + (extension[0] == '.'));
    if (kind != TP_KIND_WAV && kind != TP_KIND_FLAC) return TP_OK;
    TP_TRY(tp_path_stem(path, scratch, err));
    const tp_record *record = tp_ledger_find(&store->ledger, scratch->data);
    return record && ((kinds | record->mask) & TP_BIT(kind)) ? lies_in(path, audio_folder, scratch, is_output, err)
                                                             : TP_OK;
}

tp_status tp_store_protect_recording(const tp_store *store, const tp_file_facts *audio_folder, tp_kind_set kinds,
                                     const char *path, tp_input_work *work, tp_error *err) {
    bool is_output = false;
    TP_TRY(is_audio_name(store, audio_folder, kinds, path, &work->scratch, &is_output, err));
    TP_TRY(tp_path_real(path, &work->real, err));
    if (!is_output && strcmp(work->real.data, path) != 0)
        TP_TRY(is_audio_name(store, audio_folder, kinds, work->real.data, &work->scratch, &is_output, err));
    return is_output ? fail_replacing(store, path, err) : TP_OK;
}
