/* The reader of ignore_file. The pickles are what Python's pickle.dumps gives. */
#include "corpus/path_list.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *bytes;
    size_t size;
} pickle;

#define PICKLE(literal)                                                                                                \
    { literal, sizeof(literal) - 1 }

/* Each holds "a.wav", "ñ/b.wav" and, but for the set, "a.wav" again. */
static const pickle lists[] = {
    /* list, protocol 2 */
    PICKLE("\200\002]q\000(X\005\000\000\000a.wavq\001X\010\000\000\000\303\261/b.wavq\002h\001e."),
    /* list, protocol 3 */
    PICKLE("\200\003]q\000(X\005\000\000\000a.wavq\001X\010\000\000\000\303\261/b.wavq\002h\001e."),
    /* list, protocol 4 */
    PICKLE("\200\004\225\032\000\000\000\000\000\000\000]\224(\214\005a.wav\224\214\010\303\261/b.wav\224h\001e."),
    /* list, protocol 5 */
    PICKLE("\200\005\225\032\000\000\000\000\000\000\000]\224(\214\005a.wav\224\214\010\303\261/b.wav\224h\001e."),
    /* tuple */
    PICKLE("\200\004\225\030\000\000\000\000\000\000\000\214\005a.wav\224\214\010\303\261/b.wav\224h\000\207\224."),
    /* set */
    PICKLE("\200\004\225\030\000\000\000\000\000\000\000\217\224(\214\005a.wav\224\214\010\303\261/b.wav\224\220."),
};

static const pickle others[] = {
    /* protocol 0 */
    PICKLE("(lp0\012Va.wav\012p1\012a."),
    /* dict */
    PICKLE("\200\004\225\016\000\000\000\000\000\000\000}\224\214\005a.wav\224h\001s."),
    /* numbers */
    PICKLE("\200\004\225\006\000\000\000\000\000\000\000]\224K\001a."),
    /* Path objects */
    PICKLE("\200\002]q\000cpathlib\012PurePosixPath\012q\001X\005\000\000\000a.wavq\002\205q\003Rq\004a."),
};

static tp_status read_bytes(const char *folder, const char *bytes, size_t size, tp_names *paths, tp_error *err) {
    tp_names_free(paths);
    return tp_path_list_read(test_write_bytes(folder, "ignore.pkl", bytes, size), paths, err);
}

static void test_lists_and_every_truncation(void **state) {
    (void)state;
    const char *folder = test_folder();
    tp_names paths = {0};
    tp_error err;
    for (const pickle *p = lists; p < lists + TP_COUNT(lists); p++) {
        assert_ok(read_bytes(folder, p->bytes, p->size, &paths, &err));
        assert_int_equal(paths.count, 2);
        assert_true(tp_names_find(&paths, "a.wav") != TP_NO_INDEX && tp_names_find(&paths, "ñ/b.wav") != TP_NO_INDEX);
        for (size_t size = 0; size < p->size; size++)
            assert_fails(read_bytes(folder, p->bytes, size, &paths, &err), TP_ERR_DATA, "bad_ignore_file",
                         "ignore.pkl");
    }
    tp_names_free(&paths);
}

static void test_other_pickles_are_refused(void **state) {
    (void)state;
    tp_names paths = {0};
    tp_error err;
    for (const pickle *p = others; p < others + TP_COUNT(others); p++)
        assert_fails(read_bytes(test_folder(), p->bytes, p->size, &paths, &err), TP_ERR_DATA, "bad_ignore_file",
                     "pickle.dump");
    tp_names_free(&paths);
}

static void test_length_past_the_end(void **state) {
    (void)state;
    static const pickle vast = PICKLE("\200\002]X\377\377\377\377a.");
    tp_names paths = {0};
    tp_error err;
    assert_fails(read_bytes(test_folder(), vast.bytes, vast.size, &paths, &err), TP_ERR_DATA, "bad_ignore_file",
                 "list");
    tp_names_free(&paths);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lists_and_every_truncation),
        cmocka_unit_test(test_other_pickles_are_refused),
        cmocka_unit_test(test_length_past_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
