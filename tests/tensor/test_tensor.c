/* The files in tests/vectors/tensors were saved by torch and NumPy; make_tensor_vectors.py shows what they hold. */
#include "support/support.h"
#include "tensor/tensor.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const float grid[] = {0, 1, 2, 3, 4, 5}, grid_as_bool[] = {0, 1, 1, 1, 1, 1};
static tp_tensor_file file; /* shared, so that every test also tests reuse */
static tp_error err;

static tp_bytes fixture(const char *name) {
    tp_bytes bytes;
    bytes.data = test_read(test_source_path(test_format("tests/vectors/tensors/%s", name)), &bytes.size);
    return bytes;
}

static tp_status parse(const char *name, const void *bytes, size_t size) {
    return (strstr(name, ".npy") ? tp_npy_parse : tp_pt_parse)(&file, name, bytes, size, &err);
}

static tp_status load(const char *name) {
    tp_bytes bytes = fixture(name);
    return parse(name, bytes.data, bytes.size);
}

static const tp_tensor *entry(const char *key) {
    size_t index = tp_names_find(&file.keys, key);
    check(file.is_dict && index < file.count, "no key %s", key);
    return &file.tensors[index];
}

/* `shape` reads like "2x3". */
static void expect(const tp_tensor *tensor, tp_dtype dtype, const char *shape, const float *values) {
    const char *found = "";
    for (int d = 0; d < tensor->n_dims; d++)
        found = test_format("%s%s%ld", found, d ? "x" : "", (long)tensor->shape[d]);
    assert_string_equal(found, shape);
    assert_int_equal(tensor->dtype, dtype);
    tp_floats floats = {0};
    tp_ints ints = {0};
    assert_ok(tp_tensor_to_floats(tensor, &floats, &err));
    assert_ok(tp_tensor_to_ints(tensor, &ints, &err));
    for (size_t i = 0; i < floats.count; i++)
        check(floats.data[i] == values[i] && ints.data[i] == (int64_t)values[i], "element %zu is %g", i,
              floats.data[i]);
    tp_floats_free(&floats);
    tp_ints_free(&ints);
}

static void reads_one_tensor_however_it_was_saved(void **state) {
    (void)state;
    static const char *const names[] = {"grid.pt",       "parameter.pt",  "protocol_4.pt", "version_1.npy",
                                        "version_2.npy", "version_3.npy", "fortran.npy"};
    for (size_t i = 0; i < TP_COUNT(names); i++) {
        assert_ok(load(names[i]));
        assert_true(file.count == 1 && !file.is_dict);
        expect(file.tensors, TP_FLOAT32, "2x3", grid);
    }
    assert_ok(load("big_endian.npy"));
    expect(file.tensors, TP_FLOAT64, "2x3", grid);
    assert_ok(load("scalar.npy"));
    expect(file.tensors, TP_INT64, "", (float[]){7});
    assert_ok(load("empty.npy"));
    expect(file.tensors, TP_FLOAT32, "0x3", grid);
    assert_ok(load("state_dict.pt"));
    assert_int_equal(file.count, 1);
    expect(entry("weight"), TP_FLOAT32, "2x3", grid);
}

static void reads_every_dtype(void **state) {
    (void)state;
    for (tp_dtype dtype = TP_FLOAT32; dtype <= TP_BOOL; dtype++) {
        const float *values = dtype == TP_BOOL ? grid_as_bool : grid;
        assert_ok(load("dtypes.pt"));
        expect(entry(tp_dtype_name(dtype)), dtype, "2x3", values);
        if (dtype == TP_BFLOAT16) continue; /* NumPy has none */
        assert_ok(load(test_format("%s.npy", tp_dtype_name(dtype))));
        expect(file.tensors, dtype, "2x3", values);
    }
    tp_floats floats = {0};
    tp_ints ints = {0};
    assert_ok(load("halves.pt"));
    assert_ok(tp_tensor_to_floats(file.tensors, &floats, &err));
    assert_memory_equal(floats.data, ((float[]){-2.5f, 65504, 0x1p-24f, INFINITY}), 4 * sizeof(float));
    assert_true(isnan(floats.data[4]));
    assert_fails(tp_tensor_to_ints(file.tensors, &ints, &err), TP_ERR_DATA, "tensor_not_integer", "-2.5");
    tp_floats_free(&floats);
    tp_ints_free(&ints);
}

static void views_become_contiguous(void **state) {
    (void)state;
    for (int has_crc = 0; has_crc < 2; has_crc++) {
        assert_ok(load(has_crc ? "views.pt" : "views_no_crc.pt"));
        expect(entry("row"), TP_INT64, "5", (float[]){115, 116, 117, 118, 119});
        expect(entry("stepped"), TP_INT64, "3x2", (float[]){69, 79, 89, 99, 109, 119});
        expect(entry("permuted"), TP_INT64, "2x1x2x2", (float[]){3, 63, 23, 83, 4, 64, 24, 84});
        expect(entry("expanded"), TP_INT64, "2x2", (float[]){5, 6, 5, 6});
        expect(entry("scalar"), TP_INT64, "", (float[]){61});
        expect(entry("empty"), TP_INT64, "2x0x4x5", grid);
    }
}

static void data_is_copied_only_when_misaligned(void **state) {
    (void)state;
    static _Alignas(8) char memory[4096];
    tp_bytes bytes = fixture("grid.pt");
    for (size_t shift = 0; shift < 2; shift++) {
        memcpy(memory + shift, bytes.data, bytes.size);
        assert_ok(parse("grid.pt", memory + shift, bytes.size));
        assert_int_equal((uintptr_t)file.tensors->data - (uintptr_t)memory < sizeof memory, shift == 0);
        assert_int_equal((uintptr_t)file.tensors->data % sizeof(float), 0);
        expect(file.tensors, TP_FLOAT32, "2x3", grid);
    }
}

static void says_what_it_does_not_support(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"legacy.pt", "legacy format"},   {"numpy_value.pt", "from_numpy"}, {"list.pt", "a list"},
        {"nested.pt", "nested dict"},     {"integer_key.pt", "key"},        {"complex.pt", "ComplexFloatStorage"},
        {"five_dims.pt", "5 dimensions"}, {"vast_view.pt", "contiguous"},   {"text.npy", "<U1"},
        {"record.npy", "a record"},       {"five_dims.npy", "5 dimensions"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_fails(load(cases[i][0]), TP_ERR_DATA, "tensor_unsupported", cases[i][1]);
        assert_contains(err.message, cases[i][0]);
        assert_int_equal(file.count, 0);
    }
    tp_bytes pt = fixture("grid.pt"), npy = fixture("float32.npy");
    assert_fails(parse("a.pt", npy.data, npy.size), TP_ERR_DATA, "tensor_unsupported", ".npy");
    assert_fails(parse("a.npy", pt.data, pt.size), TP_ERR_DATA, "tensor_unsupported", "numpy.save");
    assert_fails(parse("a.pt", "version https://git-lfs", 23), TP_ERR_DATA, "tensor_corrupt", "does not begin");
}

/* A copy of exactly this size, so that AddressSanitizer sees any overrun. */
static uint8_t *copy_of(const void *data, size_t size) {
    uint8_t *copy = malloc(size ? size : 1);
    check(copy, "out of memory");
    return memcpy(copy, data, size);
}

static void a_flipped_bit_in_the_data_is_noticed(void **state) {
    (void)state;
    tp_bytes bytes = fixture("grid.pt");
    uint8_t *copy = copy_of(bytes.data, bytes.size), *data = memmem(copy, bytes.size, grid, sizeof grid);
    check(data, "no data in the file");
    data[5] ^= 1;
    assert_fails(parse("grid.pt", copy, bytes.size), TP_ERR_DATA, "tensor_corrupt", "checksum");
    free(copy);
}

static const char *const damaged_names[] = {"views_no_crc.pt", "protocol_4.pt",  "state_dict.pt",
                                            "numpy_value.pt",  "big_endian.npy", "version_2.npy"};

static void a_cut_at_any_byte_is_reported_as_one(void **state) {
    (void)state;
    for (size_t i = 0; i < TP_COUNT(damaged_names); i++) {
        tp_bytes bytes = fixture(damaged_names[i]);
        for (size_t size = 0; size < bytes.size; size++) {
            uint8_t *copy = copy_of(bytes.data, size);
            assert_fails(parse(damaged_names[i], copy, size), TP_ERR_DATA, size ? "tensor_truncated" : "tensor_empty",
                         damaged_names[i]);
            free(copy);
        }
    }
}

/* Without its checksums an archive lets damage through to the pickle reader. */
static void clear_checksums(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i + 20 <= size; i++)
        if (memcmp(bytes + i, "PK\1\2", 4) == 0) memset(bytes + i + 16, 0, 4);
}

static void mutated_files_are_read_or_refused(void **state) {
    (void)state;
    uint64_t seed = 7;
    tp_floats floats = {0};
    int n_read = 0, n_refused = 0;
    for (size_t i = 0; i < TP_COUNT(damaged_names); i++) {
        tp_bytes bytes = fixture(damaged_names[i]);
        uint8_t *clean = copy_of(bytes.data, bytes.size);
        clear_checksums(clean, bytes.size);
        for (int round = 0; round < 10000; round++) {
            uint8_t *copy = copy_of(clean, bytes.size);
            for (int n = 0; n <= round % 4; n++) {
                uint64_t r = test_random(&seed);
                copy[(r >> 32) % bytes.size] = r & 256 ? (uint8_t)r : r & 512 ? 0xFF : clean[(r >> 10) % bytes.size];
            }
            tp_status status = parse(damaged_names[i], copy, bytes.size);
            check(status == TP_OK || (status == TP_ERR_DATA && strncmp(err.code, "tensor_", 7) == 0), "%s",
                  err.message);
            for (size_t t = 0; t < file.count; t++) assert_ok(tp_tensor_to_floats(&file.tensors[t], &floats, &err));
            *(status == TP_OK ? &n_read : &n_refused) += 1;
            free(copy);
        }
        free(clean);
    }
    assert_true(n_read > 1000 && n_refused > 1000);
    tp_floats_free(&floats);
}

static tp_buf encode(tp_pt_encoder *encoder, const tp_tensor *tensor) {
    tp_buf bytes = {0};
    assert_ok(tp_pt_encode(encoder, tensor, &err));
    assert_ptr_equal(encoder->pieces[1].data, tensor->data);
    assert_int_equal(encoder->pieces[0].size % 64, 0);
    for (int i = 0; i < 3; i++) tp_buf_append(&bytes, encoder->pieces[i].data, encoder->pieces[i].size);
    return bytes;
}

static void what_is_written_reads_back(void **state) {
    (void)state;
    static const tp_tensor tensors[] = {{TP_FLOAT32, 3, {1, 2, 3}, grid},
                                        {TP_INT64, 1, {2}, grid},
                                        {TP_FLOAT32, 0, {0}, grid},
                                        {TP_BOOL, 4, {2, 1, 3, 1}, "\1\0\1\1\0"},
                                        {TP_INT64, 2, {3, 0}, NULL}};
    tp_pt_encoder reused = {0};
    for (size_t i = 0; i < TP_COUNT(tensors); i++) {
        tp_pt_encoder fresh = {0};
        tp_buf bytes = encode(&reused, &tensors[i]), again = encode(&fresh, &tensors[i]);
        assert_int_equal(bytes.size, again.size);
        assert_memory_equal(bytes.data, again.data, bytes.size);
        assert_ok(parse("ours.pt", bytes.data, bytes.size));
        assert_true(file.tensors->dtype == tensors[i].dtype && file.tensors->n_dims == tensors[i].n_dims);
        assert_memory_equal(file.tensors->shape, tensors[i].shape, sizeof tensors[i].shape);
        if (tensors[i].data) assert_memory_equal(file.tensors->data, tensors[i].data, fresh.pieces[1].size);
        tp_buf_free(&bytes);
        tp_buf_free(&again);
        tp_pt_encoder_free(&fresh);
    }
    tp_tensor vast = {TP_FLOAT32, 2, {1 << 15, 1 << 14}, grid};
    assert_fails(tp_pt_encode(&reused, &vast, &err), TP_ERR_DATA, "tensor_too_large", "2 GiB");
    tp_pt_encoder_free(&reused);
}

static void a_large_dict_reads_back(void **state) {
    (void)state;
    enum { COUNT = 131000 };
    static char names[COUNT][16];
    static const char *keys[COUNT];
    static tp_tensor tensors[COUNT];
    static int64_t values[COUNT + 5];
    for (int i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "señal %d", i);
        keys[i] = names[i];
        values[i] = (int64_t)i << 33;
        tensors[i] = (tp_tensor){TP_INT64, 1, {i % 5}, values + i};
    }
    tp_buf bytes = {0};
    for (size_t n = 0; n <= COUNT; n += COUNT) {
        assert_ok(tp_pt_encode_dict(keys, tensors, n, &bytes, &err));
        assert_ok(parse("ours.pt", bytes.data, bytes.size));
        assert_true(file.is_dict && file.count == n);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_string_equal(tp_names_at(&file.keys, i), keys[i]);
        assert_int_equal(file.tensors[i].shape[0], i % 5);
        assert_memory_equal(file.tensors[i].data, values + i, i % 5 * sizeof *values);
    }
    tensors[1].dtype = TP_INT32;
    assert_fails(tp_pt_encode_dict(keys, tensors, 2, &bytes, &err), TP_ERR_USAGE, "tensor_unsupported", "int32");
    tp_buf_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_one_tensor_however_it_was_saved),
        cmocka_unit_test(reads_every_dtype),
        cmocka_unit_test(views_become_contiguous),
        cmocka_unit_test(data_is_copied_only_when_misaligned),
        cmocka_unit_test(says_what_it_does_not_support),
        cmocka_unit_test(a_flipped_bit_in_the_data_is_noticed),
        cmocka_unit_test(a_cut_at_any_byte_is_reported_as_one),
        cmocka_unit_test(mutated_files_are_read_or_refused),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(a_large_dict_reads_back),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_tensor_file_free(&file);
    return n_failed;
}
