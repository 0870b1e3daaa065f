/* `ttsprep align` leaves alone what a person has corrected. */
#include "aligner/toy_speech.h"

#include <stdio.h>
#include <string.h>

static const cJSON *align(corpus c, const char *setting) {
    return test_parse_json(run_ttsprep(0, "align", c.manifest, "-o", c.dir, "--json", "max_rejected=1", setting).out);
}

static const char *textgrid_of(corpus c, const char *id) {
    return test_read(test_format("%s/%s.TextGrid", c.dir, id), NULL);
}

static void test_an_edited_textgrid_stays_and_an_unedited_one_follows(void **state) {
    (void)state;
    toy_corpus toy = toy_corpus_get();
    const char *edited = toy.clips[0].id, *plain = toy.clips[1].id;
    align(toy.c, NULL);
    const char *mine = test_format("%s\n", textgrid_of(toy.c, edited)), *of_letters = textgrid_of(toy.c, plain);
    test_write(toy.c.dir, test_format("%s.TextGrid", edited), mine);

    const cJSON *report =
        test_parse_json(run_ttsprep(0, "align", toy.c.manifest, "-o", toy.c.dir, "--json", "--refit", toy.lexicon).out);
    assert_contains(test_text_at(finding(report, "textgrid_edited"), "message"), edited);
    assert_string_equal(textgrid_of(toy.c, edited), mine);
    assert_string_not_equal(textgrid_of(toy.c, plain), of_letters);

    const char *list = test_write(test_folder(), "ignore.txt", test_format("%s\n%s\n", edited, plain));
    run_ttsprep(0, "align", toy.c.manifest, "-o", toy.c.dir, toy.lexicon, test_format("ignore_file=%s", list));
    assert_string_equal(textgrid_of(toy.c, edited), mine);
    assert_false(test_exists(toy.c.dir, test_format("%s.TextGrid", plain)));

    assert_int_equal(remove(test_format("%s/%s.TextGrid", toy.c.dir, edited)), 0);
    assert_null(test_with_code(test_at(align(toy.c, toy.lexicon), "findings"), "textgrid_edited"));
    assert_string_not_equal(textgrid_of(toy.c, edited), mine);
}

/* As in a folder whose run recorded no hashes. */
static void test_a_textgrid_that_would_be_written_alike_is_not_called_edited(void **state) {
    (void)state;
    toy_corpus toy = toy_corpus_get();
    align(toy.c, NULL);
    assert_int_equal(remove(test_format("%s/.ttsprep/textgrid_hashes", toy.c.dir)), 0);
    assert_null(test_with_code(test_at(align(toy.c, NULL), "findings"), "textgrid_edited"));
}

static void test_pronunciations_added_to_the_unknown_words_stay(void **state) {
    (void)state;
    toy_corpus toy = toy_corpus_get();
    const char *text = strstr(toy.lines, toy.clips[0].text);
    const char *lines = test_format("%.*szoz %s", (int)(text - toy.lines), toy.lines, text);
    set_manifest(toy.c, lines);
    align(toy.c, toy.lexicon);
    const char *mine = test_format("%sword\tW O\n", test_read(test_format("%s/unknown_words.txt", toy.c.dir), NULL));
    const char *path = test_write(toy.c.dir, "unknown_words.txt", mine);
    set_manifest(toy.c, toy.lines);
    align(toy.c, toy.lexicon);
    assert_string_equal(test_read(path, NULL), mine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_edited_textgrid_stays_and_an_unedited_one_follows),
        cmocka_unit_test(test_a_textgrid_that_would_be_written_alike_is_not_called_edited),
        cmocka_unit_test(test_pronunciations_added_to_the_unknown_words_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
