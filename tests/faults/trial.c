#include "faults/trial.h"

#include "base/file.h"
#include "base/words.h"
#include "build/corpus.h"

#include <signal.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 24 };

#define ALIGNED(id, speaker) ENTRY(id ".wav", "hi", ", 'speaker': '" speaker "', 'alignment_filepath': '" id ".lab'")

static const char *const text_inputs[][2] = {
    /* After old.jsonl, new.jsonl drops an entry and brings a speaker and a label that sort before the recorded ones. */
    {"old.jsonl", ALIGNED("a", "zoe") ALIGNED("b", "zoe")},
    {"new.jsonl", ALIGNED("a", "zoe") ENTRY("c.wav", "hi", ", 'speaker': 'al', 'alignment_filepath': 'c.TextGrid'")},
    {"a.lab", "0 1000000 S\n1000000 2500000 T\n"},
    {"b.lab", "0 1500000 T\n1500000 2500000 S\n"},
    {"c.TextGrid", "File type = 'ooTextFile'\nObject class = 'TextGrid'\n\n0 0.25 <exists> 1\n"
                   "'IntervalTier' 'phones' 0 0.25 2\n0 0.1 'B'\n0.1 0.25 'S'\n"},
    {"text.jsonl", ENTRY("a.wav", "ab", ", 'speaker': 'al'") ENTRY("b.wav", "ba", ", 'speaker': 'al'")},
    {"more.jsonl", ENTRY("a.wav", "ab", ", 'speaker': 'al'") ENTRY("c.wav", "ba", ", 'speaker': 'al'")},
    {"renamed.jsonl", ENTRY("a.wav", "ab", ", 'speaker': 'al'") ENTRY("b2.wav", "ba", ", 'speaker': 'al'")},
    {"formats.jsonl", ENTRY("d.flac", "hi", "") ENTRY("e.ogg", "hi", "")},
    {"flac.jsonl", ENTRY("d.flac", "hi", ", 'offset': 0.05")},
    {"long.jsonl", ENTRY("long.wav", "hi", "")},
};

/* Enough to keep several threads busy together: formats, rates and speakers in turn, and a missing file among them. */
static const char *crowd_lines(void) {
    static const char *const files[] = {"a.wav", "d.flac", "e.ogg", "b.wav", "d.flac", "gone.wav", "c.wav"};
    const char *lines = "";
    for (size_t i = 0; i < 4 * TP_COUNT(files); i++)
        lines = test_format("%s" ENTRY("%s", "hi *", ", 'speaker': 'v%zu', 'alignment_filepath': '%s'"), lines,
                            files[i % TP_COUNT(files)], i % 3, i % 2 ? "a.lab" : "c.TextGrid");
    return lines;
}

static const char *write_inputs(void) {
    const char *folder = test_folder();
    for (size_t i = 0; i < TP_COUNT(text_inputs); i++) test_write_json(folder, text_inputs[i][0], text_inputs[i][1]);
    for (int i = 0; i < 3; i++)
        test_write_speech(folder, test_format("%c.wav", 'a' + i), (test_speech){0.25, .f0_hz = 120 + 60 * i});
    test_write_speech(folder, "b2.wav", (test_speech){0.25, .f0_hz = 180}); /* the bytes of b.wav */
    test_write_speech(folder, "d.flac",
                      (test_speech){0.25, .rate_hz = 16000, .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16});
    test_write_speech(folder, "e.ogg", (test_speech){0.25, .format = SF_FORMAT_OGG | SF_FORMAT_VORBIS});
    const char *minute = ""; /* the least that the aligner trains on */
    for (int i = 0; i < 4; i++) minute = test_format("%s" ENTRY("long.wav", "a b ab ba", ", 'speaker': 'al'"), minute);
    test_write_json(folder, "minute.jsonl", minute);
    test_write_speech(folder, "long.wav", (test_speech){15.5, .rate_hz = 8000});
    const char *queue = ""; /* the least in which a recording is fetched ahead */
    for (int i = 0; i < 18; i++) queue = test_format("%s" ENTRY("a.wav", "ab", ""), queue);
    test_write_json(folder, "queue.jsonl", queue);
    test_write_json(folder, "crowd.jsonl", crowd_lines());
    return folder;
}

test_process trial_start(const trial *t, const char *command, const fault *f, long target) {
    const char *words[MAX_WORDS] = {0};
    char *rest = (char *)test_format("%s --device=cpu --quiet", command);
    for (size_t n = 0; (words[n] = strsep(&rest, " ")); n++) check(n + 1 < MAX_WORDS, "too many words");
    if (!f) return test_start((test_command){words, .cwd = t->inputs});
    /* A crash in another library is for the test to judge, so AddressSanitizer must let it be a signal. */
    const char *const *env = WORDS(
        test_format("LD_PRELOAD=%s", SHIM_PATH), "ASAN_OPTIONS=verify_asan_link_order=0:handle_segv=0",
        test_format("LSAN_OPTIONS=print_suppressions=0:suppressions=%s", test_source_path("tests/faults/leaks.txt")),
        test_format(SHIM_VARIABLE "=%d %ld %d %d", f->kinds, target, f->blow, f->error_number));
    return test_start((test_command){words, env, t->inputs});
}

static void run_undisturbed(const trial *t, const char *command) {
    if (command) expect_exit(0, test_wait(trial_start(t, command, NULL, 0)));
}

trial trial_open(const scenario *s) {
    static const char *inputs;
    if (!inputs) inputs = write_inputs();
    trial t = {.scenario = s, .inputs = inputs, .dir = test_format("%s/out", inputs)};
    tree_restore(&t.before, t.dir);
    for (size_t i = 0; i < TP_COUNT(s->earlier); i++) run_undisturbed(&t, s->earlier[i]);
    t.before = tree_read(t.dir);
    run_undisturbed(&t, s->disturbed);
    t.after = tree_read(t.dir);
    check(tree_difference(&t.before, &t.after), "%s: the command changes nothing", s->name);
    run_undisturbed(&t, s->later);
    t.finished = tree_read(t.dir);
    return t;
}

void trial_close(trial *t) {
    tree_free(&t->before);
    tree_free(&t->after);
    tree_free(&t->finished);
    tree_free(&t->last_left);
}

test_process trial_disturb(const trial *t, const fault *f, long target) {
    tree_restore(&t->before, t->dir);
    return trial_start(t, t->scenario->disturbed, f, target);
}

long calls_counted(const char *err) {
    const char *line = strstr(err, SHIM_COUNTED);
    return line ? strtol(line + strlen(SHIM_COUNTED), NULL, 10) : -1;
}

long trial_count(const trial *t, const fault *f) {
    long count = calls_counted(expect_exit(0, test_wait(trial_disturb(t, f, 0))).err);
    if (count > 0) return count;
    print_message("skipped: a preloaded library sees none of these calls, as with a statically linked sanitizer\n");
    skip();
    abort();
}

/* These do not check their own allocations, or abort when one fails. */
static bool may_crash(const fault *f, const char *err) {
    static const char *const libraries[] = {" in libfftw3f", " in libsoxr", " in libsndfile", " in libvorbis",
                                            " in libogg"};
    for (size_t i = 0; i < TP_COUNT(libraries); i++)
        if (f->kinds == CALL_ALLOCATES && strstr(err, libraries[i])) return true;
    return false;
}

/* A run may succeed in spite of a fault, as when closing an input fails; its folder is then judged as a finished one.
 */
static const char *wrong_status(const fault *f, test_result result) {
    bool was_struck = strstr(result.err, SHIM_STRUCK) != NULL, is_right;
    if (!was_struck) return "the call was never made";
    switch (f->blow) {
    case BLOW_KILL: is_right = result.status == 128 + SIGKILL; break;
    case BLOW_PAUSE: is_right = result.status == 0; break;
    case BLOW_INTERRUPT: is_right = result.status == 0 || result.status == 128 + SIGINT; break;
    case BLOW_INTERRUPT_AND_HANG: is_right = result.status == 128 + SIGINT; break;
    default:
        is_right = result.status == 0 || (result.status == 3 && strstr(result.err, "ttsprep: ")) ||
                   (result.status > 128 && may_crash(f, result.err));
    }
    return is_right ? NULL : "the exit status is wrong";
}

static const char *wrong_folder(const trial *t, const tree *left, int status) {
    const char *name = tree_partial_file(left, &t->before, &t->after);
    if (name) return test_format("%s is neither the old file nor the new", name);
    if (status == 0 && (name = tree_final_difference(left, &t->after)))
        return test_format("it succeeded, but %s differs", name);
    bool is_marked = tree_find(left, "build.json") != NULL;
    if (status == 0 && is_marked != (tree_find(&t->after, "build.json") != NULL)) return "build.json is amiss";
    /* A relocation keeps build.json, and changes it last. */
    bool is_promised = is_marked && !tp_starts_with(t->scenario->disturbed, "relocate");
    if (is_promised && tree_final_difference(left, &t->before) && (name = tree_final_difference(left, &t->after)))
        return test_format("build.json is there, but %s differs", name);
    return NULL;
}

static const char *wrong_rerun(const trial *t) {
    const char *commands[] = {t->scenario->disturbed, t->scenario->later};
    for (size_t i = 0; i < TP_COUNT(commands) && commands[i]; i++) {
        test_result result = test_wait(trial_start(t, commands[i], NULL, 0));
        if (result.status != 0) return test_format("the rerun ended with %d: %s", result.status, result.err);
    }
    tree left = tree_read(t->dir);
    const char *name = tree_difference(&left, &t->finished);
    const char *wrong = name ? test_format("after the rerun %s differs", name) : NULL;
    tree_free(&left);
    return wrong;
}

bool trial_passes(trial *t, const fault *f, long target, test_result result) {
    tree left = tree_read(t->dir);
    const char *wrong = wrong_status(f, result);
    if (!wrong) wrong = wrong_folder(t, &left, result.status);
    /* Neighbouring calls mostly leave the same folder, and one rerun serves for them all. */
    bool is_new = !wrong && !trees_are_alike(&left, &t->last_left);
    if (is_new) wrong = wrong_rerun(t);
    tree_free(is_new ? &t->last_left : &left);
    if (is_new) t->last_left = left;
    if (wrong)
        print_error("WRONG: %s, %s at call %ld, status %d: %s\n%s", t->scenario->name, f->name, target, result.status,
                    wrong, result.err);
    return !wrong;
}

bool is_exhaustive(void) {
    const char *value = getenv("TTSPREP_EXHAUSTIVE");
    return value && *value;
}
