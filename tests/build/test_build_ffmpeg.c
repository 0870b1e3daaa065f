/* Formats that are read through FFmpeg, and loudness as FFmpeg measures it. */
#include "verify/verdict.h"

#include "base/program.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STEP (1.0 / 32768) /* of 16-bit audio */
#define VIDEO "-f lavfi -i color=s=32x32:d=2 "

/* Gives its log. No word may hold a space. */
static const char *ffmpeg(const char *arguments) {
    const char *words[32] = {0};
    char *rest = (char *)test_format("ffmpeg -nostdin -hide_banner -nostats -y %s", arguments);
    for (size_t n = 0; (words[n] = strsep(&rest, " ")); n++) check(n + 1 < TP_COUNT(words), "too many words");
    tp_error err;
    tp_program_result result = {0};
    assert_ok(tp_program_run(words, STDOUT_FILENO, &result, &err));
    if (result.is_missing) {
        print_message("skipped: FFmpeg is not installed\n");
        skip();
    }
    check(result.exit_status == 0, "%s: %s", arguments, result.log.data);
    return test_keep(result.log.data);
}

static const char *encode(corpus c, const char *options, const char *name) {
    const char *source = test_write_speech(c.in, "source.wav", (test_speech){2, 0.1, .rate_hz = 48000});
    ffmpeg(test_format("-i %s %s%s/%s", source, options, c.in, name));
    return test_format("%s/%s", c.in, name);
}

static test_audio as_ffmpeg_decodes(const char *path) {
    ffmpeg(test_format("-i %s -c:a pcm_f32le %s.wav", path, path));
    return test_read_audio(test_format("%s.wav", path));
}

static void expect_part(corpus c, int line, const float *expected, int64_t n_samples) {
    const cJSON *entry = cJSON_GetArrayItem(test_read_jsonl(c.dir, "train.jsonl"), line);
    test_audio written = test_read_audio(test_text_at(entry, "audio_filepath"));
    assert_int_equal(written.n_samples, n_samples);
    for (int64_t i = 0; i < n_samples; i++) check(fabsf(written.samples[i] - expected[i]) <= STEP, "sample %d", (int)i);
}

static void test_samples_are_ffmpegs(void **state) {
    (void)state;
    static const char *const formats[][2] = {{"", "a.m4a"},
                                             {"-ac 2 ", "b.aac"},
                                             {"-c:a alac ", "c.m4a"},
                                             {"-c:a libopus ", "d.webm"},
                                             {VIDEO, "e.mp4"},
                                             {VIDEO, "f.mov"},
                                             {VIDEO, "g.avi"},
                                             {"-c:a flac ", "h.mka"},
                                             {VIDEO, "i.mts"},
                                             {"", "j.wma"},
                                             {"-f ipod ", "misnamed.wav"}};
    for (size_t i = 0; i < TP_COUNT(formats); i++) {
        const char *name = formats[i][1];
        corpus c = make_corpus(
            test_format(ENTRY("%s", "one", "") ENTRY("%s", "two", ", 'offset': 1.25, 'duration': 0.5"), name, name));
        test_audio expected = as_ffmpeg_decodes(encode(c, formats[i][0], name));
        build(c, 0, "-c", "48000", "features=[]", "max_rejected=0", "link_audio=true");
        expect_part(c, 0, expected.samples, expected.n_samples);
        expect_part(c, 1, expected.samples + 60000, 24000);
    }
}

static void test_manifest_takes_any_name(void **state) {
    (void)state;
    corpus c = make_corpus("");
    const char *folder = test_folder(), *name = "-Memo: it's $(x) %d";
    assert_int_equal(rename(encode(c, "", "a.m4a"), test_format("%s/%s.M4A", folder, name)), 0);
    test_write(folder, test_format("%s.txt", name), "One.");
    run_ttsprep(0, "manifest", folder, "-o", c.manifest = test_format("%s/train.jsonl", folder));
    expect_counts(build(c, 0), 1, 0, 0, 0);
}

static void test_damage_is_rejected(void **state) {
    (void)state;
    static const char *const formats[][2] = {
        {"", "a.m4a"}, {"-movflags faststart ", "b.m4a"}, {"-c:a libopus ", "c.webm"}};
    corpus c = make_corpus(ENTRY("a.m4a", "one", "") ENTRY("b.m4a", "one", "") ENTRY("c.webm", "one", "")
                               ENTRY("mute.mp4", "one", ""));
    for (size_t i = 0; i < TP_COUNT(formats); i++) {
        size_t size;
        const char *path = encode(c, formats[i][0], formats[i][1]);
        test_read(path, &size);
        assert_int_equal(truncate(path, (off_t)(size * 2 / 3)), 0);
    }
    encode(c, VIDEO "-an ", "mute.mp4");
    build(c, 1);
    assert_string_equal(rejections(c),
                        "1:audio_undecodable 2:audio_undecodable 3:audio_undecodable 4:audio_undecodable");
    assert_contains(test_text_at(test_read_jsonl(c.dir, "rejected.jsonl"), "0/message"),
                    "copy it again, or record it again");
    assert_contains(test_text_at(test_read_jsonl(c.dir, "rejected.jsonl"), "2/message"), "damaged or cut off");
    assert_contains(test_text_at(test_read_jsonl(c.dir, "rejected.jsonl"), "3/message"), "it has no sound");
}

/* With nothing on PATH but this script as ffmpeg, or nothing at all for NULL. */
static test_result build_with_script(corpus c, const char *script) {
    const char *folder = test_folder();
    if (script) assert_int_equal(chmod(test_write(folder, "ffmpeg", test_format("#!/bin/sh\n%s\n", script)), 0700), 0);
    return test_run(
        (test_command){WORDS("build", c.manifest, "-o", c.dir, "-j4"), WORDS(test_format("PATH=%s", folder))});
}

static void test_a_missing_or_failing_ffmpeg(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.m4a", "one", ""));
    test_write(c.in, "a.m4a", "....ftypM4A ");
    assert_contains(expect_exit(1, build_with_script(c, NULL)).err, "apt install ffmpeg");
    assert_string_equal(rejections(c), "1:audio_needs_ffmpeg");
    assert_contains(expect_exit(3, build_with_script(c, "kill -9 $$")).err, "status 137");
    assert_contains(expect_exit(3, build_with_script(c, "echo no library >&2; exit 127")).err, "status 127");
}

static void test_a_recording_is_decoded_once(void **state) {
    (void)state;
    const char *lines = "";
    for (int i = 0; i < 12; i++)
        lines = test_format("%s" ENTRY("%c.m4a", "a", ", 'offset': %g, 'duration': 0.25"), lines, 'a' + i % 2, i / 8.0);
    corpus c = make_corpus(lines);
    encode(c, "", "a.m4a");
    encode(c, "-ac 2 ", "b.m4a");
    const char *runs = test_write(c.in, "runs", "");
    expect_exit(0,
                build_with_script(c, test_format("echo run >>%s; PATH='%s' exec ffmpeg \"$@\"", runs, getenv("PATH"))));
    assert_string_equal(test_read(runs, NULL), "run\nrun\n");
}

static void test_loudness_is_ffmpegs(void **state) {
    (void)state;
    corpus c = corpus_at(test_data_path("mixed/manifest.jsonl"));
    build(c, 0, "loudness=-26", "trim=auto", "features=[]", "max_rejected=0");
    double worst_lu = 0;
    const cJSON *entry;
    cJSON_ArrayForEach(entry, test_read_jsonl(c.dir, "manifest.jsonl")) {
        const char *log =
            ffmpeg(test_format("-i %s -af ebur128=framelog=verbose -f null -", test_text_at(entry, "audio_filepath")));
        assert_contains(log, " I: ");
        worst_lu = fmax(worst_lu, fabs(strtod(strstr(log, " I: ") + 4, NULL) + 26));
    }
    print_message("loudness differs from FFmpeg's by up to %.1f LU\n", worst_lu);
    check(worst_lu <= 0.5, "%g LU", worst_lu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_samples_are_ffmpegs),         cmocka_unit_test(test_manifest_takes_any_name),
        cmocka_unit_test(test_damage_is_rejected),          cmocka_unit_test(test_a_missing_or_failing_ffmpeg),
        cmocka_unit_test(test_a_recording_is_decoded_once), cmocka_unit_test(test_loudness_is_ffmpegs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
