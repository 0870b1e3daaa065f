/* `ttsprep manifest` on the forms in which public corpora come. */
#include "sources/fixture.h"

#include <string.h>

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

static void a_kaldi_folder_gives_texts_and_speakers(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir,
              WORDS("recipe/db/a.wav", "recipe/db/b c.wav", "recipe/db/d.wav", "recipe/db/e.wav", "recipe/db/z.wav"));
    test_write(
        dir, "recipe/data/all/wav.scp",
        test_format("u1 db/a.wav\nu2\t%s/recipe/db/b c.wav \r\nu3 db/d.wav\nu4 db/e.wav\nu4 db/d.wav\nu6 db/e.wav\n",
                    dir));
    test_write(dir, "recipe/data/all/text",
               "\ufeffu2 Two, \"or\" more\r\n\nu1\tOne\nu3 Three\nu4 Four\nu5 Five\nu1 One\n");
    test_write(dir, "recipe/data/all/utt2spk", "u1 ann\nu2 bo\nu4 bo\n");
    for (const char *const *source = WORDS("recipe/data/all", "recipe/data/all/wav.scp", "recipe/data/all/text");
         *source; source++) {
        assert_string_equal(left_out(manifest(0, dir, *source, "-o", "m.jsonl", "--json")),
                            "4:speaker_missing 5:conflicting_rows 6:audio_missing 7:duplicate_row 6:text_missing ");
        assert_string_equal(column(dir, "m.jsonl", "audio_filepath"), "b c.wav|a.wav");
        assert_string_equal(column(dir, "m.jsonl", "text"), "Two, \"or\" more|One");
        assert_string_equal(column(dir, "m.jsonl", "speaker"), "bo|ann");
    }
    test_write(dir, "recipe/data/all/utt2spk", "u1 u1\nu2 u2\n");
    test_write(dir, "recipe/data/all/text", "u1 One\nu2 Two and\nthe rest\nu3 <unk> three\n");
    assert_contains(left_out(manifest(0, dir, "recipe/data/all", "-o", "m.jsonl", "--json")),
                    "2:bad_row 3:audio_missing 4:text_missing");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "-");
    test_write(dir, "recipe/data/all/utt2spk", "");
    assert_contains(manifest(1, dir, "recipe/data/all", "-o", "m.jsonl").err, "utt2spk has no line for");
}

static void a_command_in_wav_scp_is_never_run(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("a.wav", "b c.wav", "d.wav", "e.wav", "f.wav"));
    test_write(dir, "wav.scp",
               "u1 flac -c -d -s a.wav |\nu2 /usr/bin/sox \"b c.wav\" -r 16000 -t wav - |\n"
               "u3 ffmpeg -i d.wav -f wav -ar 16000 -ac 1 -|\nu4 sox e.wav -t wav - speed 0.9 |\n"
               "u5 sph2pipe -f wav -p -c 2 f.wav |\nu6 touch ran.wav |\nu7 cat e.wav f.wav |\n");
    test_write(dir, "text", "u1 One\nu2 Two\nu3 Three\nu4 Four\nu5 Five\nu6 Six\nu7 Seven\n");
    assert_string_equal(left_out(manifest(0, dir, ".", "-o", "m.jsonl", "--json")),
                        "4:audio_is_command 5:audio_is_command 6:audio_is_command 7:audio_is_command ");
    assert_string_equal(column(dir, "m.jsonl", "audio_filepath"), "a.wav|b c.wav|d.wav");
    assert_false(test_exists(dir, "ran.wav"));
}

static void segments_are_stretches_of_one_file(void **state) {
    (void)state;
    const char *dir = test_folder();
    test_write_speech(dir, "long.wav", (test_speech){.seconds = 4});
    test_write(dir, "wav.scp", "r long.wav\n");
    test_write(dir, "segments", "u1 r 0 1.1\nu2 r 1.1 2.3\nu3 r 2.3 3\nu4 r 3 4.2\nu5 r 3.5 9\nu6 r 2,5 3\nu7 q 0 1\n");
    test_write(dir, "text", "u1 One\nu2 Two\nu3 Three\nu4 Four\nu5 Five\nu6 Six\nu7 Seven\n");
    assert_string_equal(left_out(manifest(0, dir, ".", "-o", "all.jsonl", "--json")),
                        "5:offset_out_of_range 6:bad_row 7:audio_missing ");
    const cJSON *entries = test_read_jsonl(dir, "all.jsonl");
    const double times_s[][2] = {{0, 1.1}, {1.1, 1.2}, {2.3, 0.7}, {3, 1}};
    for (size_t i = 0; i < TP_COUNT(times_s); i++) {
        assert_true(test_number_at(entries, test_format("%zu/offset", i)) == times_s[i][0]);
        assert_true(test_number_at(entries, test_format("%zu/duration", i)) == times_s[i][1]);
    }
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "2");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(dir, "v.jsonl")), 2);
    test_result built = run_ttsprep(0, "build", test_format("%s/t.jsonl", dir), "--val", test_format("%s/v.jsonl", dir),
                                    "-o", test_folder(), "--json");
    assert_int_equal(test_number_at(test_parse_json(built.out), "counts/kept"), 4);
    assert_contains(manifest(2, dir, ".", "-o", "t.jsonl").err, "would now have 2 of its clips");
    manifest(0, dir, "all.jsonl", "-o", "again.jsonl");
    assert_string_equal(contents(dir, "again.jsonl"), contents(dir, "all.jsonl"));
}

static void festival_prompts_find_the_audio_beside_etc(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("slt/wav/a1.wav", "slt/wav/a2.wav", "slt/wav/a3.wav", "slt/wav/a4.wav", "slt/wav/a5.wav"));
    test_write(
        dir, "slt/etc/txt.done.data",
        ";; prompts, by us\n( a1 \"Say \\\"one\\\", (twice).\" )\r\n(a2 \"Two\n  lines\")\n( a3 \"Never closed )\n"
        "(\u00a0a4\u00a0\"He said \"four\"\" )\n( a6 \"Six\" )\n");
    for (const char *const *source = WORDS("slt", "slt/etc", "slt/etc/txt.done.data"); *source; source++) {
        assert_string_equal(left_out(manifest(0, dir, *source, "-o", "m.jsonl", "--json")),
                            "5:bad_row 7:audio_missing 0:audio_not_listed ");
        assert_string_equal(column(dir, "m.jsonl", "text"), "Say \"one\", (twice).|Two lines|He said \"four\"");
    }
}

static void librispeech_has_a_transcript_for_each_chapter(void **state) {
    (void)state;
    const char *dir = test_folder(), *train = "LibriSpeech/train-clean-100/19/198";
    add_audio(dir, WORDS(test_format("%s/19-198-0000.wav", train), test_format("%s/19-198-0001.wav", train),
                         test_format("%s/19-198-0002.wav", train), "LibriSpeech/dev-clean/84/1/84-1-0000.wav"));
    test_write(dir, test_format("%s/19-198.trans.txt", train),
               "19-198-0000 NORTHANGER\u00a0ABBEY\n19-198-0001 IT'S OLD\n19-198-0009 GONE\n");
    test_write(dir, test_format("%s/19-198-0001.txt", train), "It is corrected.");
    test_write(dir, "LibriSpeech/dev-clean/84/1/84-1.trans.txt", "84-1-0000 GO\n");
    assert_string_equal(left_out(manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--json")),
                        "0:text_missing 3:audio_missing ");
    assert_string_equal(column(dir, "t.jsonl", "text"), "NORTHANGER ABBEY|It is corrected.");
    assert_string_equal(column(dir, "t.jsonl", "speaker"), "19|19");
    assert_string_equal(column(dir, "v.jsonl", "speaker"), "84");
    manifest(0, dir, test_format("%s/19-198.trans.txt", train), "-o", "one.jsonl");
    assert_string_equal(column(dir, "one.jsonl", "text"), "NORTHANGER ABBEY|IT'S OLD");
}

static void common_voice_keeps_its_dev_and_test_apart(void **state) {
    (void)state;
    const char
        *dir = test_folder(),
        *header =
            "client_id\tpath\tsentence_id\tsentence\tup_votes\tdown_votes\tage\tgender\taccents\tlocale\tsegment\n";
    const char *const sentences[] = {"\"Eins, sagte er", "Zwei\"", "Drei", "Vier", "Falsch"}, *rows[5];
    for (int i = 0; i < 5; i++) {
        add_audio(dir, WORDS(test_format("de/clips/cv_%d.wav", i)));
        rows[i] = test_format("c%d\tcv_%d.mp3\tff\t%s\t2\t0\t\t\t\tde\t\n", i / 2, i, sentences[i]);
    }
    test_write(dir, "de/train.tsv", test_format("%s%s", header, rows[0]));
    test_write(dir, "de/dev.tsv", test_format("%s%s", header, rows[2]));
    test_write(dir, "de/test.tsv", test_format("%s%s", header, rows[3]));
    manifest(0, dir, "de", "-o", "t.jsonl", "--val", "v.jsonl");
    assert_string_equal(column(dir, "t.jsonl", "text"), "\"Eins, sagte er");
    assert_string_equal(column(dir, "v.jsonl", "text"), "Drei");
    test_write(dir, "de/validated.tsv", test_format("%s%s%s%s%s", header, rows[0], rows[1], rows[2], rows[3]));
    test_write(dir, "de/invalidated.tsv", test_format("%s%s", header, rows[4]));
    test_write(dir, "de/other.tsv", header);
    assert_contains(manifest(1, dir, ".", "-o", "t.jsonl").err, "/de/ has the texts");
    test_result result = manifest(0, dir, "de", "-o", "t.jsonl", "--val", "v.jsonl", "--strict", "--json");
    assert_string_equal(left_out(result), "5:held_out 0:held_out ");
    assert_null(test_find(test_parse_json(result.out), "warnings/0"));
    assert_string_equal(column(dir, "t.jsonl", "text"), "\"Eins, sagte er|Zwei\"");
    assert_string_equal(column(dir, "t.jsonl", "language"), "de|de");
    assert_string_equal(column(dir, "v.jsonl", "speaker"), "c1");
}

static void hugging_face_has_a_list_in_each_subset(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("hf/data/train/a.wav", "hf/data/train/x/b.wav", "hf/data/train/c.wav",
                         "hf/data/validation/a.wav", "hf/data/test/a.wav"));
    test_write(
        dir, "hf/data/train/metadata.jsonl",
        "{\"file_name\": \"a.wav\", \"transcription\": \" Caf\\u00e9\\r\\nnoir \", \"speaker_id\": 100000, \"mood\": "
        "1}\n"
        "{\"speaker_id\": \"bo\", \"transcription\": 1984, \"file_name\": \"x/b.wav\"}\n{\"file_name\": \"d.wav\",\n"
        "{\"file_name\": \"c.wav\", \"transcription\": null, \"speaker_id\": 1}\n");
    test_write(dir, "hf/data/validation/metadata.csv", "file_name,text,speaker\na.wav,Dev,bo\n");
    test_result result = manifest(0, dir, "hf", "-o", "t.jsonl", "--val", "v.jsonl", "--json");
    assert_string_equal(left_out(result), "0:text_missing 3:bad_row 4:text_missing ");
    assert_contains(result.out, "mood\\\" is not used");
    assert_string_equal(column(dir, "t.jsonl", "text"), "Caf\u00e9 noir|1984");
    assert_string_equal(column(dir, "t.jsonl", "speaker"), "100000|bo");
    assert_string_equal(column(dir, "v.jsonl", "text"), "Dev");
    test_write(dir, "hf/data/train/metadata.jsonl", "{\"file_name\": \"a.wav\", \"label\": \"dog\"}\n");
    assert_contains(manifest(1, dir, "hf", "-o", "m.jsonl").err, "call that field text");
}

static void no_folder_beside_the_subsets_is_passed_over_in_silence(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("test/a.wav", "train_si84/a.wav"));
    test_write(dir, "test/metadata.csv", "id|text|language\na|One|English\n");
    const char *warnings = manifest(0, dir, ".", "-o", "m.jsonl").err;
    assert_contains(warnings, "train_si84: not searched");
    assert_contains(warnings, "\"English\" is not a tag");
    test_write(dir, "train_si84/metadata.csv", "a|Two\n");
    assert_contains(manifest(1, dir, ".", "-o", "m.jsonl").err, "train_si84: it has a list too");
}

static void its_own_output_is_no_list(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clip(dir, "a", "One");
    manifest(0, dir, ".", "-o", "metadata.jsonl");
    add_clip(dir, "b", "Two");
    manifest(0, dir, ".", "-o", "metadata.jsonl");
    assert_string_equal(column(dir, "metadata.jsonl", "text"), "One|Two");
}

static void vits_lists_have_numbers_and_placeholder_folders(void **state) {
    (void)state;
    const char *dir = test_folder(),
               *rows = "DUMMY2/p1/1.wav|67|Please call Stella and ask her.\nDUMMY2/p2/1.wav|0|Go.\n";
    add_audio(dir, WORDS("vctk/p1/1.wav", "vctk/p2/1.wav", "vits/data/1.wav", "vits/data/2.wav"));
    test_write(dir, "vits/filelists/a.txt", rows);
    const char *message = manifest(1, dir, "vits/filelists/a.txt", "-o", "m.jsonl").err;
    assert_contains(message, "--audio-dir");
    assert_int_equal(count_lines(message), 1);
    assert_contains(manifest(0, dir, "vits/filelists/a.txt", "-o", "m.jsonl", "--audio-dir", "vctk").err,
                    "no folder DUMMY2/");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "67|0");
    assert_string_equal(column(dir, "m.jsonl", "text"), "Please call Stella and ask her.|Go.");
    test_write(dir, "vits/filelists/a.txt.cleaned", rows);
    assert_contains(manifest(1, dir, "vits/filelists/a.txt.cleaned", "-o", "m.jsonl").err, "phonemes");
    test_write(dir, "vits/filelists/b.txt", "data/1.wav|0|Yes.\ndata/2.wav|0|No.\n");
    manifest(0, dir, "vits/filelists/b.txt", "-o", "m.jsonl", "--strict");
    assert_string_equal(column(dir, "m.jsonl", "text"), "Yes.|No.");
    test_write(dir, "vits/filelists/b.txt", "data/1.wav|0|\ndata/2.wav|1|\n");
    assert_contains(manifest(1, dir, "vits/filelists/b.txt", "-o", "m.jsonl").err, "has no text");
    test_write(dir, "vits/filelists/b.txt", "data/1.wav|7|seven\ndata/2.wav|21|twenty one\n");
    assert_contains(manifest(1, dir, "vits/filelists/b.txt", "-o", "m.jsonl").err, "--columns");
}

static void a_missing_folder_never_finds_another_speaker(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("wavs/bo/1.wav"));
    test_write(dir, "metadata.csv", "ann/1.wav|One\n");
    assert_contains(manifest(1, dir, ".", "-o", "m.jsonl").err, "no audio for \"ann/1.wav\"");
}

static void another_separator_is_named_and_then_read(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("wavs/f-1.wav", "wavs/f-2.wav"));
    const char *const cases[][3] = {{"wavs/f-1.wav==A = b.\nwavs/f-2.wav==\"Yes\", he said, \"no\"\n", "=="},
                                    {"f-1 :: A = b.\nf-2 :: \"Yes\", he said, \"no\"\n", "::"},
                                    {"f-1 - A = b.\nf-2 - \"Yes\", he said, \"no\"\n", " - "},
                                    {"f-1 A = b.\nf-2   \"Yes\", he said, \"no\"\n", " "}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        test_write(dir, "t.csv", cases[i][0]);
        const char *message = manifest(1, dir, "t.csv", "-o", "m.jsonl").err;
        assert_contains(
            message, test_format("followed by \"%s\"; if that separates the columns, give --separator", cases[i][1]));
        assert_int_equal(count_lines(message), 1);
        assert_string_equal(manifest(1, dir, "t.csv", "-o", "m.jsonl", "--columns", "id,text").err, message);
        manifest(0, dir, "t.csv", "-o", "m.jsonl", "--separator", cases[i][1], "--strict");
        assert_string_equal(column(dir, "m.jsonl", "text"), "A = b.|\"Yes\", he said, \"no\"");
    }
    test_write(dir, "t.csv", "f-1 ann One more\nf-2 bo Two\n");
    manifest(0, dir, "t.csv", "-o", "m.jsonl", "--separator", " ", "--columns", "id,speaker,text");
    assert_string_equal(column(dir, "m.jsonl", "text"), "One more|Two");
    manifest(2, dir, "t.csv", "-o", "m.jsonl", "--separator", "");
}

static void quoted_cells_may_stand_between_spaces(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("wav/take 01.wav", "wav/take 02.wav", "wav/take 03.wav"));
    test_write(dir, "list.txt",
               "\"take 01.wav\" \"One, two; three\"\n\"take 03.wav\" \"Open\n\"take 02.wav\"  \"Four\" \n");
    assert_string_equal(left_out(manifest(0, dir, "list.txt", "-o", "m.jsonl", "--json")), "2:bad_row ");
    assert_string_equal(column(dir, "m.jsonl", "text"), "One, two; three|Four");
}

static void an_unknown_form_gets_one_message(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("c/wavs/a1.wav", "c/wavs/a2.wav", "c/wavs/a3.wav"));
    test_write(dir, "c/prompts.csv", "<s id='a1'>One, two</s>\n<s id='a2'>Three, four</s>\n<s id='a3'>Five, six</s>\n");
    for (const char *const *source = WORDS("c", "c/prompts.csv"); *source; source++) {
        const char *message = manifest(1, dir, *source, "-o", "m.jsonl").err;
        assert_contains(message, "prompts.csv");
        assert_int_equal(count_lines(message), 1);
    }
    assert_false(test_exists(dir, "m.jsonl"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kaldi_folder_gives_texts_and_speakers),
        cmocka_unit_test(a_command_in_wav_scp_is_never_run),
        cmocka_unit_test(segments_are_stretches_of_one_file),
        cmocka_unit_test(festival_prompts_find_the_audio_beside_etc),
        cmocka_unit_test(librispeech_has_a_transcript_for_each_chapter),
        cmocka_unit_test(common_voice_keeps_its_dev_and_test_apart),
        cmocka_unit_test(hugging_face_has_a_list_in_each_subset),
        cmocka_unit_test(no_folder_beside_the_subsets_is_passed_over_in_silence),
        cmocka_unit_test(its_own_output_is_no_list),
        cmocka_unit_test(vits_lists_have_numbers_and_placeholder_folders),
        cmocka_unit_test(a_missing_folder_never_finds_another_speaker),
        cmocka_unit_test(another_separator_is_named_and_then_read),
        cmocka_unit_test(quoted_cells_may_stand_between_spaces),
        cmocka_unit_test(an_unknown_form_gets_one_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
