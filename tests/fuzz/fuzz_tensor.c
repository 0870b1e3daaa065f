/* .pt files with their ZIP container and pickle, and .npy files. */
#include "fuzz/fuzz.h"
#include "tensor/npy_scalars.h"
#include "tensor/pickle.h"
#include "tensor/tensor.h"

/* Converting reads every element, so the sanitizers see a tensor that reaches outside the file. */
static void read_elements(const tp_tensor_file *file) {
    tp_error err;
    tp_floats floats = {0};
    tp_ints ints = {0};
    fuzz_check(file->is_dict ? file->keys.count == file->count : file->count == 1);
    for (size_t i = 0; i < file->count; i++) {
        const tp_tensor *tensor = &file->tensors[i];
        fuzz_check(tensor->n_dims <= TP_TENSOR_MAX_DIMS && tp_tensor_count(tensor) >= 0);
        fuzz_check(tp_tensor_to_floats(tensor, &floats, &err) == TP_OK);
        (void)fuzz_accepts(tp_tensor_to_ints(tensor, &ints, &err));
    }
    tp_floats_free(&floats);
    tp_ints_free(&ints);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_error err;
    tp_tensor_file file = {0};
    if (fuzz_accepts(tp_npy_parse(&file, "a.npy", data, size, &err))) read_elements(&file);
    /* With the checksums on, no mutation of an entry would get as far as the pickle. */
    file.skips_crc = true;
    if (fuzz_accepts(tp_pt_parse(&file, "a.pt", data, size, &err))) {
        read_elements(&file);
        file.skips_crc = false;
        (void)fuzz_accepts(tp_pt_parse(&file, "a.pt", data, size, &err));
    }
    tp_tensor_file_free(&file);

    (void)fuzz_accepts(
        tp_npy_parse_scalars("a.npy", (tp_bytes){data, size}, (const char *[]){"mean"}, &(double){0}, 1, &err));

    tp_pickle pickle = {0};
    if (fuzz_accepts(tp_pickle_parse(&pickle, "data.pkl", (tp_bytes){data, size}, &err))) fuzz_check(pickle.root);
    tp_pickle_free(&pickle);
    return 0;
}
