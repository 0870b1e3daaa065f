/* A ledger is read on other machines than wrote it, so every SIMD level must give XXH3's own hash. */
#include "base/cpu.h"
#include "base/hash.h"
#include "base/hash_bulk.h"
#include "support/support.h"

#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#define XXH_VECTOR 0 /* its scalar code */
#include <xxhash.h>

static void expect_xxh3(const tp_bulk_hash *level) {
    static unsigned char bytes[200001];
    static const size_t sizes[] = {0, 1, 240, 241, 1024, 1025, 65536, 65537, 200000};
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (unsigned char)(i * i >> 7);
    const unsigned char *data = bytes + 1;
    for (const size_t *size = sizes; size < sizes + TP_COUNT(sizes); size++) {
        uint64_t expected = XXH3_64bits(data, *size), found = 0;
        tp_bytes whole = {data, *size}, parts[] = {{data, *size / 3}, {data + *size / 3, *size - *size / 3}};
        assert_int_equal(level->of_pieces(&whole, 1), expected);
        assert_int_equal(level->of_pieces(parts, 2), expected);
        assert_int_equal(tp_hash_contents(parts, 2), expected);
        int fd = open(test_write_bytes(test_folder(), "file", data, *size), O_RDONLY | O_CLOEXEC);
        assert_true(level->of_descriptor(fd, &found));
        assert_int_equal(found, expected);
        close(fd);
    }
    assert_false(level->of_descriptor(-1, &(uint64_t){0}));
}

static void test_every_level(void **state) {
    (void)state;
    expect_xxh3(&tp_bulk_hash_portable);
#ifdef __x86_64__
    if (tp_cpu_has_avx2()) expect_xxh3(&tp_bulk_hash_avx2);
    if (tp_cpu_has_fast_avx512()) expect_xxh3(&tp_bulk_hash_avx512f);
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_level)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
