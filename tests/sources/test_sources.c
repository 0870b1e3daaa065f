/* `ttsprep manifest`, through the command. */
#include "sources/fixture.h"

#include <sndfile.h>
#include <stdlib.h>
#include <unistd.h>

static void ljspeech_is_read_and_builds(void **state) {
    (void)state;
    const char *dir = test_folder(), *wav = test_write_speech(dir, "lj/wavs/b.wav", (test_speech){.seconds = 1.234});
    test_write_speech(dir, "lj/wavs/a.1.FLAC",
                      (test_speech){.rate_hz = 16000, .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16});
    test_write(dir, "lj/metadata.csv",
               "b|\"Printed in 1455; so, he said|\"Printed in fourteen fifty-five; so, he said\n"
               "a.1|\"Yes,\" \"\"no\"\"|\"Yes,\" \"\"no\"\"\n");
    assert_string_equal(manifest(0, dir, "lj", "-o", "new/m.jsonl").err, "");
    const cJSON *entries = test_read_jsonl(dir, "new/m.jsonl");
    assert_string_equal(test_text_at(entries, "0/audio_filepath"), test_keep(realpath(wav, NULL)));
    assert_true(test_number_at(entries, "0/duration") == (double)test_read_audio(wav).n_samples / 22050);
    assert_true(test_number_at(entries, "1/duration") == 0.5);
    assert_string_equal(column(dir, "new/m.jsonl", "text"), "\"Printed in 1455; so, he said|\"Yes,\" \"\"no\"\"");
    assert_contains(test_text_at(entries, "0/normalized_text"), "fourteen");
    assert_null(test_find(entries, "0/speaker"));
    test_result built = run_ttsprep(0, "build", test_format("%s/new/m.jsonl", dir), "-o", test_folder(), "--json");
    assert_int_equal(test_number_at(test_parse_json(built.out), "counts/kept"), 2);
}

static void spellings_give_the_same_entries(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("wavs/a.1.WAV", "cafe\u0301.wav"));
    const char *const spellings[] = {
        "a.1|One, two; three\ncaf\u00e9|Say \"four\"\n",
        "\ufeff a.1 | One, two; three \r\n\r\n||\r\ncaf\u00e9\t|\tSay \"four\"\u00a0|",
        "a.1|One,\u00a0two;\u00a0three\ncaf\u00e9|Say \"four\"\n",
        "a.1.wav|One, two; three\ncaf\u00e9.flac|Say \"four\"\n",
        "wavs\\a.1.wav|One, two; three\n./cafe\u0301|Say \"four\"\n",
        "My corpus\na.1\tOne, two; three\ncaf\u00e9\tSay \"four\"\n",
        "My corpus, v2;\nID;Text\na.1;One, two; three\ncaf\u00e9;Say \"four\"\n",
        "a.1;\"One, two; three\"\ncaf\u00e9;\"Say \"\"four\"\"\"\n",
        "\"a.1\"|\"One, two; three\"\n\"caf\u00e9\"|\"Say \"\"four\"\"\"\n",
        "id,transcription,file_name\n1,\"One, two; three\",wavs/a.1.WAV\n2,\"Say \"\"four\"\"\",caf\u00e9.wav\n",
        test_format("%s/wavs/a.1.WAV|One, two; three|One, two; three\ncaf\u00e9|Say \"four\"\n", dir)};
    for (size_t i = 0; i < TP_COUNT(spellings); i++) {
        test_write(dir, "metadata.csv", spellings[i]);
        assert_string_equal(left_out(manifest(0, dir, "metadata.csv", "-o", "m.jsonl", "--json")), "");
        assert_string_equal(column(dir, "m.jsonl", "text"), "One, two; three|Say \"four\"");
        assert_string_equal(column(dir, "m.jsonl", "audio_filepath"), "a.1.WAV|cafe\u0301.wav");
    }
}

static void a_third_column_is_never_guessed(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("far/x/1.wav", "far/y/1.wav"));
    const char *const rows[] = {"x/1|Ann said hello|ann\ny/1|Good day|bo\n",
                                "x/1|ann|Ann said hello\ny/1|bo|Good day\n"};
    const char *const names[] = {"id,text,speaker", "id,speaker,text"};
    for (size_t i = 0; i < TP_COUNT(rows); i++) {
        test_write(dir, "t.csv", rows[i]);
        assert_contains(manifest(1, dir, "t.csv", "-o", "m.jsonl", "--audio-dir", "far").err,
                        "--columns id,speaker,text");
        manifest(0, dir, "t.csv", "-o", "m.jsonl", "--audio-dir", "far", "--columns", names[i]);
        assert_string_equal(column(dir, "m.jsonl", "speaker"), "ann|bo");
        assert_string_equal(column(dir, "m.jsonl", "text"), "Ann said hello|Good day");
    }
    test_write(dir, "t.csv", "audio_file|Speaker Name|text|mood\nx/1|7|Hi|glad\ny/1||Hi|sad\n1|7|Hi|sad\n");
    test_result result = manifest(0, dir, "t.csv", "-o", "m.jsonl", "--audio-dir", "far", "--json");
    assert_string_equal(left_out(result), "3:speaker_missing 4:ambiguous_audio ");
    assert_contains(test_text_at(test_parse_json(result.out), "warnings/0"), "\"mood\" is not used");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "7");
    manifest(2, dir, "t.csv", "-o", "m.jsonl", "--columns", "id,text,speeker");
    test_write(dir, "t.csv", "file_name,speaker\nx/1,ann\ny/1,bo\n");
    assert_contains(manifest(1, dir, "t.csv", "-o", "m.jsonl", "--audio-dir", "far").err, "names no text column");
}

static void every_loss_has_a_cause(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("wavs/a.wav", "wavs/b.wav", "wavs/c.wav", "wavs/d.wav", "wavs/e.wav", "e.wav", "wavs/z.wav"));
    test_write(dir, "wavs/junk.wav", "This is no audio at all, whatever its name says.");
    test_write(dir, "metadata.csv",
               "a|One\ngone|Two\n\nb|\na|One\nc|Three\nc|Four\nd|Five|six|seven\ne|Eight\njunk|Nine\n");
    assert_string_equal(
        left_out(manifest(0, dir, ".", "-o", "m.jsonl", "--json")),
        "2:audio_missing 4:text_missing 5:duplicate_row 6:conflicting_rows 7:conflicting_rows 8:bad_row "
        "9:ambiguous_audio 10:audio_undecodable 0:audio_not_listed ");
    assert_string_equal(column(dir, "m.jsonl", "text"), "One");
    test_result result = manifest(1, dir, ".", "-o", "strict.jsonl", "--strict");
    assert_contains(result.out, "Found 10: 1 usable, 9 left out");
    assert_contains(result.err, "metadata.csv:2: no audio for \"gone\"");
    assert_false(test_exists(dir, "strict.jsonl"));
    assert_contains(manifest(1, test_folder(), ".", "-o", "m.jsonl").err, "nothing was written");
}

static void folders_give_texts_and_speakers(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("train-clean-100/19/198/x.wav", "ann/a.1.wav", "ann/a.2.WAV", "ann/both.wav", "ann/htk.wav",
                         "ann/mute.wav", "ann/._a.1.wav", "wav48/p225/p_mic1.wav", "wav48/p225/p_mic2.wav", "loose.wav",
                         "out/audio/a.wav"));
    const char *const texts[][2] = {{"ann/a.1.txt", "\ufeffTwo\r\n lines \r\n"},
                                    {"ann/a.2.LAB", "10 20 go"},
                                    {"ann/both.txt", "Words"},
                                    {"ann/both.lab", "0 100 w\n100 200 z\n"},
                                    {"ann/htk.lab", "#\n0.1 125 w\n"},
                                    {"ann/orphan.txt", "Alone"},
                                    {"loose.txt", "Loose"},
                                    {"train-clean-100/19/198/x.original.txt", "Mr. X"},
                                    {"train-clean-100/19/198/x.normalized.txt", "mister X"},
                                    {"txt/p225/p.txt", "Call Stella"},
                                    {"out/.ttsprep/ledger", ""}};
    for (size_t i = 0; i < TP_COUNT(texts); i++) test_write(dir, texts[i][0], texts[i][1]);
    assert_int_equal(symlink("..", test_format("%s/ann/loop", dir)), 0);
    test_result result = manifest(0, dir, ".", "-o", "m.jsonl", "--json");
    assert_string_equal(left_out(result),
                        "0:text_missing 0:text_missing 0:speaker_missing 0:duplicate_audio 0:audio_missing ");
    assert_contains(result.out, "htk.lab: it holds times");
    assert_string_equal(column(dir, "m.jsonl", "text"), "Two lines|10 20 go|Words|Mr. X|Call Stella");
    assert_string_equal(column(dir, "m.jsonl", "normalized_text"), "-|-|-|mister X|-");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "ann|ann|ann|19|p225");
    manifest(0, dir, ".", "-o", "m.jsonl", "--speaker-level", "3");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "198");
    manifest(0, dir, ".", "-o", "m.jsonl", "--speaker-level", "0");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "-|-|-|-|-|-");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ljspeech_is_read_and_builds),     cmocka_unit_test(spellings_give_the_same_entries),
        cmocka_unit_test(a_third_column_is_never_guessed), cmocka_unit_test(every_loss_has_a_cause),
        cmocka_unit_test(folders_give_texts_and_speakers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
