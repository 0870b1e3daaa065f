/* Files that are not ours stay as they are: outside the folder, behind links, and among our own. */
#include "faults/tree.h"

#include "base/file.h"
#include "base/path.h"
#include "build/corpus.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TIMED ", 'tokens': ['S', 'T'], 'durations': [20, 24]"

static const char *const layouts[] = {"layout=nemo", "layout=nemo_features", "layout=fastspeech2",
                                      "layout=fastpitch_dle"};

static void expect_same(tree *before, const char *folder) {
    tree after = tree_read(folder);
    const char *name = tree_difference(before, &after);
    check(!name, "%s/%s was changed", folder, name);
    tree_free(before);
    tree_free(&after);
}

static void link_in(corpus c, const char *name, const char *target) {
    tp_error err;
    const char *path = test_format("%s/%s", c.dir, name);
    assert_ok(tp_make_folders(test_format("%.*s", (int)(tp_path_name(path) - path), path), &err));
    if (test_exists(c.dir, name)) assert_int_equal(rename(path, test_format("%s/aside", test_folder())), 0);
    assert_int_equal(symlink(target, path), 0);
}

static void expect_refusal(corpus c, const char *originals, const char *name, const char *setting, const char *more) {
    tree before = tree_read(originals);
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, setting, more).err, name);
    expect_same(&before, originals);
}

/* The output folder lies deep in an otherwise empty tree, so that a path which climbs out lands in that tree. */
static void test_no_name_leads_out_of_the_folder(void **state) {
    (void)state;
    static const char *const files[] = {
        "...wav", "..", ".wav", "-x.wav", "..\\..\\x.wav", "x\ny.wav", ".ttsprep-tmp-1-2.wav", "%2e%2e%2fx.wav"};
    static const char *const speakers[] = {"..", "../../x", "/x", ".", "x/../../y", "..\\\\x"};
    for (size_t k = 0; k < TP_COUNT(layouts); k++) {
        const char *timing = k == 2 ? TIMED : "", *lines = "", *root = test_folder();
        corpus c = make_corpus("");
        c.dir = test_format("%s/1/2/3/out", root);
        for (size_t i = 0; i < TP_COUNT(files); i++) {
            if (strcmp(files[i], "..") != 0) test_write_speech(c.in, files[i], (test_speech){0});
            const char *quoted = test_keep(cJSON_PrintUnformatted(test_keep(cJSON_CreateString(files[i]))));
            lines = test_format("%s{'audio_filepath': %s, 'text': 'hi', 'speaker': 'al'%s}\n", lines, quoted, timing);
        }
        for (size_t i = 0; i < TP_COUNT(speakers); i++)
            lines = test_format("%s" ENTRY("../%s/a.wav", "hi", ", 'speaker': '%s', 'id': '../x'%s"), lines,
                                tp_path_name(c.in), speakers[i], timing);
        set_manifest(c, lines);
        tree inputs = tree_read(c.in);
        double n_kept = test_number_at(build(c, 0, layouts[k], "max_rejected=1"), "counts/kept");
        assert_true(n_kept >= 8);
        assert_int_equal(remove(test_format("%s/build.json", c.dir)), 0); /* so that temporary files are looked for */
        assert_int_equal(test_number_at(build(c, 0, layouts[k], "max_rejected=1"), "counts/reused"), n_kept);
        expect_same(&inputs, c.in);
        set_aside(c);
        expect_same(&(tree){0}, root);
    }
}

/* Every file of the folder, the ledger included, becomes a link to a copy elsewhere; then each is remade or removed. */
static void expect_links_replaced(int (*make_link)(const char *, const char *)) {
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    const char *copies = test_folder();
    tree built = tree_read(c.dir);
    tree_restore(&built, copies);
    for (const tree_file *file = built.files; file < built.files + built.count; file++) {
        const char *path = test_format("%s/%s", c.dir, file->name);
        assert_int_equal(remove(path), 0);
        assert_int_equal(make_link(test_format("%s/%s", copies, file->name), path), 0);
    }
    set_manifest(c, ENTRY("a.wav", "uno", "") ENTRY("b.wav", "dos", ""));
    expect_counts(build(c, 0, "sample_rate=16000"), 2, 0, 0, 0);
    size_t ledger_bytes;
    test_read(test_format("%s/.ttsprep/ledger", copies), &ledger_bytes);
    assert_int_equal(ledger_bytes, tree_find(&built, ".ttsprep/ledger")->contents.size);
    expect_same(&built, copies);
    expect_invariant(c.dir);
}

static void test_no_write_goes_through_a_symbolic_link(void **state) {
    (void)state;
    expect_links_replaced(symlink);
}

static void test_no_write_goes_through_a_hard_link(void **state) {
    (void)state;
    expect_links_replaced(link);
}

static void test_linked_audio_outlives_its_links(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("b.wav", "two", ""));
    build(c, 0, "link_audio=true");
    set_manifest(c, ENTRY("a.wav", "one", ""));
    tree inputs = tree_read(c.in);
    build(c, 0, "link_audio=true", "sample_rate=16000");
    expect_same(&inputs, c.in);
}

/* None of these originals is an input, so only the ledger can tell them from our files. */
static void test_a_linked_folder_of_originals(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"layout=nemo", "audio", "b.wav"},
        {"layout=nemo", "sup_data", "pitch/b.pt"},
        {"layout=nemo", "sup_data/log_mel", "b.pt"},
        {"layout=nemo_features", "features", "energy/b.npy"},
        {"layout=fastspeech2", "mel", "unknown-mel-b.npy"},
        {"layout=fastspeech2", "pitch", "unknown-pitch-b.npy"},
    };
    const char *only_a = ENTRY("a.wav", "one", TIMED),
               *both = ENTRY("a.wav", "one", TIMED) ENTRY("b.wav", "two", TIMED);
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        const char *layout = cases[i][0], *folder = cases[i][1], *originals = test_folder();
        test_write(originals, cases[i][2], "mine");
        /* No earlier build; one that lacked the entry; and one whose file the original has taken the place of. */
        const char *earlier[] = {NULL, only_a, both};
        for (size_t k = 0; k < TP_COUNT(earlier); k++) {
            corpus c = make_corpus(earlier[k] ? earlier[k] : "");
            if (earlier[k]) build(c, 0, layout);
            link_in(c, folder, originals);
            set_manifest(c, both);
            expect_refusal(c, originals, folder, layout, NULL);
            if (k < 2) continue;
            set_manifest(c, only_a); /* which would sweep the entry's files away */
            tree before = tree_read(originals);
            test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, layout)});
            assert_string_equal(test_read(test_format("%s/%s", originals, cases[i][2]), NULL), "mine");
            tree_restore(&before, originals);
            tree_free(&before);
        }
    }
}

/* The link's stamp in the ledger is that of the original, so the original must not pass for it. */
static void test_a_linked_folder_in_place_of_linked_audio(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "link_audio=true");
    link_in(c, "audio", c.in);
    test_write_speech(c.in, "more/d.wav", (test_speech){0});
    set_manifest(c, ENTRY("more/d.wav", "four", ""));
    expect_refusal(c, c.in, "may be an original", "link_audio=true", NULL);
}

static void test_a_link_to_another_disk_serves_as_a_folder(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const char *disk = test_folder();
    link_in(c, "sup_data", disk);
    link_in(c, "audio", test_folder());
    test_write(disk, "pitch/mine.pt", "mine");
    build(c, 0);
    set_manifest(c, ENTRY("a.wav", "one", ""));
    expect_counts(build(c, 0, "sample_rate=16000"), 1, 0, 0, 0);
    assert_true(test_exists(disk, "pitch/a.pt") && test_exists(disk, "pitch/mine.pt"));
    assert_false(test_exists(disk, "pitch/b.pt"));
}

static void test_a_refusal_holds_the_second_time(void **state) {
    (void)state;
    static const char *const names[] = {"audio/b.wav", "sup_data/pitch/b.pt"};
    for (size_t i = 0; i < TP_COUNT(names); i++) {
        corpus c = make_corpus(THREE_ENTRIES);
        const char *path = test_write(c.dir, names[i], "mine");
        for (int round = 0; round < 2; round++) {
            assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir).err, names[i]);
            assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "--shard", "1/2").err, names[i]);
        }
        run_ttsprep(0, "build", c.manifest, "-o", c.dir, "--shard", "0/2");
        assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "--shard", "1/2").err, names[i]);
        assert_string_equal(test_read(path, NULL), "mine");
    }
}

/* A file of the user's goes into each folder, and then nearly all of ours become unwanted, after a killed run. */
static void test_a_folder_with_other_files_is_never_cleaned(void **state) {
    (void)state;
    for (size_t k = 0; k < TP_COUNT(layouts); k++) {
        const char *timing = k == 2 ? TIMED : "";
        corpus c = make_corpus(test_format(ENTRY("a.wav", "one", "%s") ENTRY("b.wav", "two", "%s"), timing, timing));
        build(c, 0, layouts[k], "features=[log_mel,pitch,energy,align_prior_matrix,p_voiced]");
        tree built = tree_read(c.dir);
        for (size_t i = 0; i < built.count; i++) test_write(c.dir, test_format("%s.mine", built.files[i].name), "mine");
        assert_int_equal(remove(test_format("%s/build.json", c.dir)), 0);
        set_manifest(c, test_format(ENTRY("c.wav", "three", "%s"), timing));
        build(c, 0, layouts[k], "--refit");
        for (size_t i = 0; i < built.count; i++)
            assert_true(test_exists(c.dir, test_format("%s.mine", built.files[i].name)));
        assert_false(test_exists(c.dir, k == 2 ? "audio/unknown-wav-a.wav" : "audio/a.wav"));
        tree_free(&built);
    }
}

static void test_a_file_in_place_of_an_unwanted_output_stays(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "link_audio=true");
    assert_int_equal(rename(test_format("%s/b.wav", c.in), test_format("%s/audio/b.wav", c.dir)), 0);
    test_write(c.dir, "sup_data/pitch/b.pt", "mine");
    set_manifest(c, ENTRY("a.wav", "one", ""));
    build(c, 0, "link_audio=true");
    assert_true(test_exists(c.dir, "audio/b.wav") && test_exists(c.dir, "sup_data/pitch/b.pt"));
    assert_false(test_exists(c.dir, "audio/c.wav") || test_exists(c.dir, "sup_data/energy/b.pt"));
}

static void test_a_build_json_that_is_not_ours(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"{'mine': 1}", "no build wrote"},
                                           {"mine", "no build wrote"},
                                           {"{'ttsprep_version': '9', 'format_version': 99}", "a later version"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        corpus c = make_corpus(THREE_ENTRIES);
        test_write_json(c.dir, "build.json", cases[i][0]);
        expect_refusal(c, c.dir, cases[i][1], NULL, NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_name_leads_out_of_the_folder),
        cmocka_unit_test(test_no_write_goes_through_a_symbolic_link),
        cmocka_unit_test(test_no_write_goes_through_a_hard_link),
        cmocka_unit_test(test_linked_audio_outlives_its_links),
        cmocka_unit_test(test_a_linked_folder_of_originals),
        cmocka_unit_test(test_a_linked_folder_in_place_of_linked_audio),
        cmocka_unit_test(test_a_link_to_another_disk_serves_as_a_folder),
        cmocka_unit_test(test_a_refusal_holds_the_second_time),
        cmocka_unit_test(test_a_folder_with_other_files_is_never_cleaned),
        cmocka_unit_test(test_a_file_in_place_of_an_unwanted_output_stays),
        cmocka_unit_test(test_a_build_json_that_is_not_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
