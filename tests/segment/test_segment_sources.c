/* What `segment` takes as recordings and texts, and what it refuses. */
#include "segment/toy_reading.h"

#include <sndfile.h>
#include <string.h>
#include <unistd.h>

enum { N_READ = 12 };

static toy_reading reading;

static int set_up(void **state) {
    (void)state;
    reading = toy_read_range(test_folder(), "take.wav", 0, N_READ);
    return 0;
}

static const char *copy_reading(const char *folder, const char *name) {
    size_t size;
    const char *bytes = test_read(reading.path, &size);
    return test_write_bytes(folder, name, bytes, size);
}

static const char *output_path(void) {
    return test_format("%s/out.jsonl", test_folder());
}

/* Each with a line break after it. */
static const char *texts_in(const char *manifest) {
    const char *texts = "";
    for (const cJSON *entry = test_read_jsonl("", manifest)->child; entry; entry = entry->next)
        texts = test_format("%s%s\n", texts, test_text_at(entry, "text"));
    return texts;
}

/* The cues end in mid-sentence, and are a minute late. */
static const char *subtitles(char decimal_mark) {
    const char *text = decimal_mark == '.' ? "WEBVTT\r\n\r\nNOTE sisi sisi\r\n\r\n" : "\xEF\xBB\xBF";
    for (int i = 0; i < 2 * N_READ; i++) {
        const char *line = toy_line(i / 2);
        text = test_format("%s%d\r\n00:01:%02d%c000 --> 00:01:%02d%c000\r\n<i>%.*s</i>\r\n\r\n", text, i + 1, 2 * i,
                           decimal_mark, 2 * i + 2, decimal_mark, i % 2 ? 99 : 20, i % 2 ? line + 21 : line);
    }
    return text;
}

static void test_every_form_of_text_gives_the_same_clips(void **state) {
    (void)state;
    const char *plain = toy_lines(0, N_READ, "\n");
    const char *const forms[][2] = {{"a.txt", plain},
                                    {"a.wav.TXT", toy_lines(0, N_READ, "[12] ")},
                                    {"a.srt", subtitles(',')},
                                    {"a.fi-FI.vtt", subtitles('.')}};
    for (size_t i = 0; i < TP_COUNT(forms); i++) {
        const char *folder = test_folder(), *out = output_path(), *audio = copy_reading(folder, "a.wav");
        test_write(folder, forms[i][0], forms[i][1]);
        assert_string_equal(run_ttsprep(0, "segment", i % 2 ? audio : folder, "-o", out).err, "");
        assert_string_equal(texts_in(out), plain);
    }
}

static void test_a_manifest_gives_texts_spans_speakers_and_languages(void **state) {
    (void)state;
    const char *folder = test_folder(), *out = output_path();
    copy_reading(folder, "a.wav");
    test_write(folder, "book/all.txt", toy_lines(0, 20, "\n"));
    double middle_s = reading.ends_s[5] + 0.3;
    const char *listing = test_write_json(
        folder, "long.jsonl",
        test_format(
            "{'audio_filepath': 'a.wav', 'offset': 0, 'duration': %g, 'text': '%s', 'speaker': 7, 'language': 'fi'}\n"
            "{'audio_filepath': 'a.wav', 'offset': %g, 'text_filepath': 'book/all.txt', 'speaker': 'ann'}\n",
            middle_s, toy_lines(0, 6, " "), middle_s));
    run_ttsprep(0, "segment", listing, "-o", out, "language=it");
    assert_string_equal(texts_in(out), toy_lines(0, N_READ, "\n"));
    const cJSON *entries = test_read_jsonl("", out);
    assert_int_equal(test_number_at(entries, "0/speaker"), 7);
    assert_string_equal(test_text_at(entries, "0/language"), "fi");
    assert_string_equal(test_text_at(entries, "6/speaker"), "ann");
    assert_string_equal(test_text_at(entries, "6/language"), "it");
    assert_true(test_number_at(entries, "6/offset") >= middle_s &&
                test_number_at(entries, "6/offset") < reading.starts_s[6]);
    assert_contains(run_ttsprep(2, "segment", listing, "-o", listing).err, "one of the inputs");
}

static void test_a_short_recording_borrows_the_sounds_of_a_longer_one(void **state) {
    (void)state;
    const char *folder = test_folder(), *out = output_path();
    copy_reading(folder, "ann/a.wav");
    test_write(folder, "ann/a.txt", toy_lines(0, N_READ, "\n"));
    toy_read_range(folder, "bob/b.wav", 40, 41);
    test_write(folder, "bob/b.txt", toy_line(40));
    test_write_speech(folder, "theme.wav", (test_speech){0});
    test_write(folder, "notes.txt", "To do");
    test_result result = run_ttsprep(0, "segment", folder, "-o", out);
    assert_contains(result.out, "13 clips in 3 recordings of 2 speakers");
    assert_contains(result.err, "theme.wav: it has no text");
    assert_contains(result.err, "notes.txt: no recording takes its text");
    assert_string_equal(test_text_at(test_read_jsonl("", out), "12/speaker"), "bob");
}

static void test_another_recordings_text_is_an_error(void **state) {
    (void)state;
    const char *folder = test_folder(), *out = output_path();
    copy_reading(folder, "a.wav");
    test_write(folder, "a.txt", toy_lines(0, N_READ, "\n"));
    const char *other = toy_read_range(folder, "b.wav", 20, 26).path;
    test_write(folder, "b.txt", toy_lines(30, 36, "\n"));
    const cJSON *report = test_parse_json(run_ttsprep(1, "segment", folder, "-o", out, "--json").out);
    assert_string_equal(test_text_at(finding(report, "wrong_text"), "audio_filepath"), other);
    assert_contains(run_ttsprep(1, "segment", folder, "-o", out).err, "max_rejected=0.5");
    assert_contains(run_ttsprep(1, "segment", other, "-o", out, "max_rejected=1").err, "b.txt");
    assert_int_not_equal(access(out, F_OK), 0);
    run_ttsprep(0, "segment", folder, "-o", out, "max_rejected=0.5");
    assert_string_equal(texts_in(out), toy_lines(0, N_READ, "\n"));
}

static void test_a_number_without_a_language_leaves_its_phrase_out(void **state) {
    (void)state;
    const char *folder = test_folder(), *out = output_path();
    copy_reading(folder, "a.wav");
    const char *last = toy_line(N_READ - 1);
    test_write(folder, "a.txt", test_format("%s%.16s7%s", toy_lines(0, N_READ - 1, "\n"), last, last + 20));
    assert_contains(run_ttsprep(0, "segment", folder, "-o", out).err, "language=en");
    assert_null(strchr(texts_in(out), '7'));
}

static void test_a_chapter_in_two_formats_is_used_once(void **state) {
    (void)state;
    const char *folder = test_folder(), *out = output_path();
    test_audio audio = test_read_audio(reading.path);
    test_write_samples(folder, "a_small.flac", audio.samples, audio.n_samples,
                       (test_speech){.rate_hz = audio.rate_hz, .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16});
    const char *larger = copy_reading(folder, "b.wav");
    test_write(folder, "a_small.srt", subtitles(','));
    test_write(folder, "b.txt", toy_lines(0, N_READ, "\n"));
    assert_contains(run_ttsprep(0, "segment", folder, "-o", out).err, "a_small.flac: it has the same speech as");
    assert_string_equal(texts_in(out), toy_lines(0, N_READ, "\n"));
    assert_string_equal(test_text_at(test_read_jsonl("", out), "0/audio_filepath"), larger);
}

static void test_bad_sources_are_named(void **state) {
    (void)state;
    const char *folder = test_folder(), *out = output_path();
    assert_contains(run_ttsprep(1, "segment", folder, "-o", out).err, "it has no recording");
    assert_contains(run_ttsprep(2, "segment", "absent", "-o", out).err, "absent: there is no such file");
    const char *audio = copy_reading(folder, "a.wav");
    assert_contains(run_ttsprep(1, "segment", folder, "-o", out).err, "a.wav: it has no text");
    test_write(folder, "a.de.srt", subtitles(','));
    test_write(folder, "a.fi.srt", subtitles(','));
    assert_contains(run_ttsprep(1, "segment", audio, "-o", out).err, "name the language that is spoken");
    run_ttsprep(0, "segment", audio, "-o", out, "language=fi");
    const char *text = test_write(folder, "a.txt", "Caf\xE9\n");
    assert_contains(run_ttsprep(1, "segment", audio, "-o", out).err, "encoding=");
    assert_contains(run_ttsprep(2, "segment", audio, "-o", text).err, "one of the inputs");
    test_write(folder, "a.txt", " * * *\n");
    assert_contains(run_ttsprep(1, "segment", audio, "-o", out).err, "a.txt: it has no words");
    assert_contains(run_ttsprep(2, "segment", text, "-o", out).err, "give the recording");
    test_write(folder, "a.txt", "Mama.\n");
    test_write(folder, "a.wav", "not audio");
    assert_contains(run_ttsprep(1, "segment", audio, "-o", out).err, "a.wav");
    assert_string_equal(texts_in(out), toy_lines(0, N_READ, "\n")); /* no failure has touched it */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_form_of_text_gives_the_same_clips),
        cmocka_unit_test(test_a_manifest_gives_texts_spans_speakers_and_languages),
        cmocka_unit_test(test_a_short_recording_borrows_the_sounds_of_a_longer_one),
        cmocka_unit_test(test_another_recordings_text_is_an_error),
        cmocka_unit_test(test_a_number_without_a_language_leaves_its_phrase_out),
        cmocka_unit_test(test_a_chapter_in_two_formats_is_used_once),
        cmocka_unit_test(test_bad_sources_are_named),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
