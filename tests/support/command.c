#include "support/command.h"

#include "audio/audio.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGS = 64, CANNOT_START = 127, TIMEOUT_S = 600 };

static bool redirect(int fd, const char *path) {
    int opened = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return opened >= 0 && dup2(opened, fd) == fd;
}

_Noreturn static void become_ttsprep(const test_command *command, const test_process *process, char *const *argv) {
    struct rlimit limit = {(rlim_t)command->max_file_bytes, (rlim_t)command->max_file_bytes};
    for (const char *const *variable = command->env; variable && *variable; variable++) putenv((char *)*variable);
    signal(SIGINT, SIG_DFL); /* a shell has its background jobs ignore it */
    alarm(TIMEOUT_S);
    if ((!command->input || freopen(command->input, "r", stdin)) && redirect(STDOUT_FILENO, process->out_path) &&
        redirect(STDERR_FILENO, command->stderr_path ? command->stderr_path : process->err_path) &&
        chdir(command->cwd) == 0 && (command->max_file_bytes == 0 || setrlimit(RLIMIT_FSIZE, &limit) == 0))
        execv(argv[0], argv);
    _exit(CANNOT_START);
}

test_process test_start(test_command command) {
    const char *argv[MAX_ARGS + 2] = {TTSPREP_COMMAND}, *streams = test_folder();
    for (size_t i = 0; command.args[i]; i++) {
        check(i < MAX_ARGS, "more than %d arguments", MAX_ARGS);
        argv[i + 1] = command.args[i];
    }
    if (!command.cwd) command.cwd = test_folder();
    if (command.input) command.input = test_write(streams, "in", command.input); /* now its path */
    test_process process = {.out_path = test_write(streams, "out", ""), .err_path = test_write(streams, "err", "")};
    process.pid = fork();
    check(process.pid >= 0, "cannot fork: %s", strerror(errno));
    if (process.pid == 0) become_ttsprep(&command, &process, (char *const *)argv);
    return process;
}

test_result test_wait(test_process process) {
    int how;
    check(waitpid(process.pid, &how, 0) == process.pid, "cannot wait: %s", strerror(errno));
    test_result result = {WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how), test_read(process.out_path, NULL),
                          test_read(process.err_path, NULL)};
    check(result.status != CANNOT_START, "cannot start %s\n%s", TTSPREP_COMMAND, result.err);
    /* Sanitizers exit with 1, which would pass for faulty data. */
    check(!strstr(result.err, "Sanitizer") && !strstr(result.err, "runtime error:"), "%s", result.err);
    return result;
}

test_result test_run(test_command command) {
    return test_wait(test_start(command));
}

test_result test_expect_exit(const char *file, int line, int status, test_result result) {
    if (result.status != status)
        test_fail_at(file, line, "exit status %d, not %d\nstdout:\n%s\nstderr:\n%s", result.status, status, result.out,
                     result.err);
    return result;
}

const cJSON *test_parse_json(const char *text) {
    cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
    check(json, "not JSON:\n%s", text);
    return test_keep(json);
}

const cJSON *test_read_json(const char *dir, const char *name) {
    return test_parse_json(test_read(test_format("%s/%s", dir, name), NULL));
}

const cJSON *test_read_jsonl(const char *dir, const char *name) {
    cJSON *lines = test_keep(cJSON_CreateArray());
    for (const char *line = test_read(test_format("%s/%s", dir, name), NULL), *end; *line; line = end + 1) {
        end = strchr(line, '\n');
        check(end, "%s/%s does not end with a newline", dir, name);
        cJSON_AddItemToArray(lines, (cJSON *)test_parse_json(test_format("%.*s", (int)(end - line), line)));
    }
    return lines;
}

const cJSON *test_find(const cJSON *json, const char *path) {
    while (json && *path) {
        size_t size = strcspn(path, "/");
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(path, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, test_format("%.*s", (int)size, path));
        path += size + (path[size] == '/');
    }
    return json;
}

const cJSON *test_at(const cJSON *json, const char *path) {
    const cJSON *value = test_find(json, path);
    check(value, "no %s in %s", path, json ? cJSON_Print(json) : "NULL");
    return value;
}

const char *test_text_at(const cJSON *json, const char *path) {
    const cJSON *value = test_at(json, path);
    check(cJSON_IsString(value), "%s is not a string in %s", path, cJSON_Print(json));
    return value->valuestring;
}

double test_number_at(const cJSON *json, const char *path) {
    const cJSON *value = test_at(json, path);
    check(cJSON_IsNumber(value), "%s is not a number in %s", path, cJSON_Print(json));
    return value->valuedouble;
}

const cJSON *test_with_code(const cJSON *items, const char *code) {
    const cJSON *item = items->child;
    while (item && strcmp(test_text_at(item, "code"), code) != 0) item = item->next;
    return item;
}

const tp_tensor_file *test_read_pt(const char *path) {
    tp_error err;
    size_t size;
    const char *bytes = test_read(path, &size);
    tp_tensor_file *file = test_keep(calloc(1, sizeof *file));
    assert_ok(tp_pt_parse(file, path, bytes, size, &err));
    return file;
}

tp_tensor test_read_tensor(const char *dir, const char *kind, const char *id) {
    const tp_tensor_file *file = test_read_pt(test_format("%s/sup_data/%s/%s.pt", dir, kind, id));
    check(!file->is_dict, "%s of %s is a dict", kind, id);
    return file->tensors[0];
}

test_audio test_read_audio(const char *path) {
    tp_error err;
    tp_floats mono = {0};
    tp_audio_info info;
    assert_ok(tp_audio_read(path, NULL, &mono, &info, &err));
    return (test_audio){test_keep(mono.data), (int64_t)mono.count, info.rate_hz, info.n_channels};
}

bool test_exists(const char *dir, const char *name) {
    struct stat info;
    return lstat(test_format("%s/%s", dir, name), &info) == 0;
}

static test_speech with_defaults(test_speech speech) {
    if (speech.seconds == 0) speech.seconds = 0.5;
    if (speech.f0_hz == 0) speech.f0_hz = 150;
    if (speech.rate_hz == 0) speech.rate_hz = 22050;
    if (speech.n_channels == 0) speech.n_channels = 1;
    if (speech.format == 0) speech.format = SF_FORMAT_WAV | SF_FORMAT_PCM_16;
    return speech;
}

const char *test_write_samples(const char *folder, const char *name, const float *interleaved, int64_t n_samples,
                               test_speech layout) {
    layout = with_defaults(layout);
    const char *path = test_write(folder, name, "");
    SF_INFO info = {.samplerate = layout.rate_hz, .channels = layout.n_channels, .format = layout.format};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    check(file, "%s: %s", path, sf_strerror(NULL));
    check(sf_writef_float(file, interleaved, n_samples) == n_samples && sf_close(file) == 0, "cannot write %s", path);
    return path;
}

const char *test_write_speech(const char *folder, const char *name, test_speech speech) {
    speech = with_defaults(speech);
    int64_t n_spoken = llround(speech.seconds * speech.rate_hz), n_silent = llround(speech.silence_s * speech.rate_hz);
    float *samples = test_keep(calloc((size_t)((n_spoken + 2 * n_silent) * speech.n_channels) + 1, sizeof *samples));
    uint64_t seed = (uint64_t)speech.f0_hz;
    double phase = 0;
    for (int64_t i = 0; i < n_spoken; i++) {
        double time_s = (double)i / speech.rate_hz, voice = 0;
        phase += 2 * M_PI * speech.f0_hz * (1 + 0.05 * sin(2 * M_PI * 3 * time_s)) / speech.rate_hz;
        for (int harmonic = 1; harmonic <= 5; harmonic++) voice += sin(harmonic * phase) / harmonic;
        double sample = 0.2 * (0.6 - 0.4 * cos(2 * M_PI * 4 * time_s)) * voice + test_uniform(&seed, -1e-3, 1e-3);
        for (int c = 0; c < speech.n_channels; c++)
            samples[(n_silent + i) * speech.n_channels + c] = (float)(sample / (c + 1));
    }
    return test_write_samples(folder, name, samples, n_spoken + 2 * n_silent, speech);
}

const char *test_write_json(const char *folder, const char *name, const char *text) {
    char *json = test_keep(strdup(text));
    for (char *quote = json; (quote = strchr(quote, '\''));) *quote = '"';
    return test_write(folder, name, json);
}
