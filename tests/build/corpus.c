#include "build/corpus.h"

#include "audio/audio.h"
#include "base/hash.h"
#include "base/path.h"

#include <fts.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_WORDS = 32 };

corpus corpus_at(const char *manifest) {
    return (corpus){test_format("%.*s", (int)(strrchr(manifest, '/') - manifest), manifest), manifest,
                    test_format("%s/out", test_folder())};
}

corpus make_corpus(const char *lines) {
    corpus c = corpus_at(test_write_json(test_folder(), "train.jsonl", lines));
    for (int i = 0; i < 3; i++)
        test_write_speech(c.in, test_format("%c.wav", 'a' + i), (test_speech){.f0_hz = 120 + 60 * i});
    return c;
}

void set_manifest(corpus c, const char *lines) {
    test_write_json(c.in, tp_path_name(c.manifest), lines);
}

static int count_of(const cJSON *report, const char *name) {
    return (int)test_number_at(test_at(report, "counts"), name);
}

static const cJSON *build_with(const char *file, int line, corpus c, int status, va_list more) {
    const char *words[MAX_WORDS] = {"build", c.manifest, "-o", c.dir, "--json", "--device=cpu"};
    for (size_t n = 6; (words[n] = va_arg(more, const char *)); n++) check(n + 1 < MAX_WORDS, "too many arguments");
    bool was_whole = test_exists(c.dir, "build.json");
    const cJSON *report = test_parse_json(test_expect_exit(file, line, status, test_run((test_command){words})).out);
    int n_left_out = count_of(report, "filtered") + count_of(report, "rejected");
    assert_int_equal(count_of(report, "kept"), count_of(report, "computed") + count_of(report, "reused"));
    assert_int_equal(count_of(report, "entries"), count_of(report, "kept") + n_left_out);
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(c.dir, "rejected.jsonl")), n_left_out);
    assert_int_equal(cJSON_IsTrue(test_at(report, "ok")), status == 0);
    bool is_untouched = status != 0 && count_of(report, "computed") == 0 && count_of(report, "kept") == 0;
    assert_int_equal(test_exists(c.dir, "build.json"), is_untouched ? was_whole : status == 0);
    return report;
}

const cJSON *build_at(const char *file, int line, corpus c, int status, ...) {
    va_list more;
    va_start(more, status);
    const cJSON *report = build_with(file, line, c, status, more);
    va_end(more);
    return report;
}

const char *counts_of(const cJSON *report) {
    return test_format("%d %d %d %d", count_of(report, "computed"), count_of(report, "reused"),
                       count_of(report, "filtered"), count_of(report, "rejected"));
}

const cJSON *finding(const cJSON *report, const char *code) {
    const cJSON *found = test_with_code(test_at(report, "findings"), code);
    check(found, "no %s among %s", code, compact(test_at(report, "findings")));
    return found;
}

/* The words that were each appended after a space. */
static const char *joined(tp_buf *words) {
    return words->size ? (const char *)test_keep(words->data) + 1 : "";
}

const char *rejections(corpus c) {
    tp_buf words = {0};
    for (const cJSON *line = test_read_jsonl(c.dir, "rejected.jsonl")->child; line; line = line->next)
        tp_buf_printf(&words, " %.0f:%s", test_number_at(line, "line"), test_text_at(line, "code"));
    return joined(&words);
}

const char *compact(const cJSON *json) {
    char *text = test_keep(cJSON_PrintUnformatted(json));
    for (char *quote = text; (quote = strchr(quote, '"'));) *quote = '\'';
    return text;
}

const char *id_of(const cJSON *entry) {
    const char *name = strrchr(test_text_at(entry, "audio_filepath"), '/') + 1;
    return test_format("%.*s", (int)(strrchr(name, '.') - name), name);
}

const char *ints_of(const char *dir, const char *kind, const char *id) {
    tp_tensor tensor = test_read_tensor(dir, kind, id);
    assert_int_equal(tensor.dtype, TP_INT64);
    tp_buf words = {0};
    for (int64_t i = 0; i < tensor.shape[0]; i++)
        tp_buf_printf(&words, " %lld", (long long)((const int64_t *)tensor.data)[i]);
    return joined(&words);
}

const char *symbol_named_by(const cJSON *symbols, int64_t id) {
    for (const cJSON *symbol = symbols->child; symbol; symbol = symbol->next)
        if (symbol->valueint == id) return symbol->string;
    test_fail("symbols.json has no id %lld", (long long)id);
}

const char *tokens_of(const char *dir, const char *id) {
    const cJSON *symbols = test_read_json(dir, "symbols.json");
    tp_tensor tokens = test_read_tensor(dir, "tokens", id);
    tp_buf words = {0};
    for (int64_t i = 0; i < tokens.shape[0]; i++)
        tp_buf_printf(&words, " %s", symbol_named_by(symbols, ((const int64_t *)tokens.data)[i]));
    return joined(&words);
}

static const char *describe(tp_tensor tensor) {
    const char *text = tp_dtype_name(tensor.dtype);
    for (int i = 0; i < tensor.n_dims; i++) text = test_format("%s %lld", text, (long long)tensor.shape[i]);
    return text;
}

static const char *expected_shape(const cJSON *info, const char *kind, long long n_frames, long long n_tokens) {
    if (strcmp(kind, "log_mel") == 0)
        return test_format("float32 1 %.0f %lld", test_number_at(info, "settings/n_mels"), n_frames);
    if (strcmp(kind, "align_prior_matrix") == 0) return test_format("float32 %lld %lld", n_frames, n_tokens);
    if (strcmp(kind, "tokens") == 0 || strcmp(kind, "durations") == 0) return test_format("int64 %lld", n_tokens);
    return test_format("float32 %lld", strncmp(kind, "token_", 6) == 0 ? n_tokens : n_frames);
}

static void expect_values(const cJSON *info, const char *kind, const char *id, tp_tensor tensor, int64_t n_frames) {
    int64_t sum = 0, count = tp_tensor_count(&tensor);
    int64_t limit = strcmp(kind, "tokens") == 0 ? (int64_t)test_number_at(info, "n_symbols") : n_frames + 1;
    for (int64_t i = 0; i < count && tensor.dtype == TP_FLOAT32; i++)
        check(isfinite(((const float *)tensor.data)[i]), "%s of %s is not finite", kind, id);
    for (int64_t i = 0; i < count && tensor.dtype == TP_INT64; i++) {
        int64_t value = ((const int64_t *)tensor.data)[i];
        check(value >= 0 && value < limit, "%s of %s holds %lld", kind, id, (long long)value);
        sum += value;
    }
    if (strcmp(kind, "durations") == 0) assert_int_equal(sum, n_frames);
}

static void expect_entry(const char *dir, const cJSON *info, const cJSON *entry) {
    tp_error err;
    tp_audio_info audio;
    const char *id = id_of(entry), *path = test_text_at(entry, "audio_filepath");
    assert_string_equal(path, test_format("%s/audio/%s%s", dir, id, strrchr(path, '.')));
    assert_ok(tp_audio_probe(path, &audio, &err));
    assert_int_equal(audio.n_channels, 1);
    assert_int_equal(audio.rate_hz, test_number_at(info, "settings/sample_rate"));
    assert_int_equal((int64_t)(test_number_at(entry, "duration") * audio.rate_hz), audio.n_samples);
    if (test_find(entry, "speaker"))
        assert_in_range(test_number_at(entry, "speaker"), 0, test_number_at(info, "n_speakers") - 1);
    int64_t n_frames = 1 + audio.n_samples / (int64_t)test_number_at(info, "settings/hop_length");
    int64_t n_tokens = cJSON_IsNull(test_at(info, "tokens")) ? 1 : test_read_tensor(dir, "tokens", id).shape[0];
    assert_in_range(n_tokens, 1, n_frames);
    for (const cJSON *kind = test_at(info, "sup_data")->child; kind; kind = kind->next) {
        tp_tensor tensor = test_read_tensor(dir, kind->valuestring, id);
        assert_string_equal(describe(tensor), expected_shape(info, kind->valuestring, n_frames, n_tokens));
        expect_values(info, kind->valuestring, id, tensor, n_frames);
    }
}

void expect_invariant(const char *dir) {
    static const char *const sets[] = {"train_manifests", "validation_manifests"};
    const cJSON *info = test_read_json(dir, "build.json");
    int n_entries = 0;
    for (size_t i = 0; i < TP_COUNT(sets); i++)
        for (const cJSON *name = test_at(info, sets[i])->child; name; name = name->next)
            for (const cJSON *entry = test_read_jsonl(dir, name->valuestring)->child; entry; entry = entry->next) {
                expect_entry(dir, info, entry);
                n_entries++;
            }
    assert_int_equal(n_entries, count_of(info, "kept"));
}

typedef struct {
    const char *name;
    uint64_t hash;
    struct timespec modified;
} seen_file;

struct snapshot {
    seen_file *files;
    size_t count, capacity;
};

static int compare_files(const void *a, const void *b) {
    return strcmp(((const seen_file *)a)->name, ((const seen_file *)b)->name);
}

const snapshot *take_snapshot(const char *dir) {
    tp_error err;
    snapshot *all = test_keep(calloc(1, sizeof *all));
    FTS *walk = fts_open((char *[]){(char *)dir, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    check(walk, "cannot list %s", dir);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F && entry->fts_info != FTS_SL) continue;
        const char *name = test_format("%s", entry->fts_path + strlen(dir) + 1);
        if (strstr(" build.json .ttsprep/ledger .ttsprep/lock ", test_format(" %s ", name))) continue;
        if (strstr(name, ".ttsprep/shards/") && strstr(name, "-of-")) continue;
        check(tp_grow(&all->files, &all->capacity, all->count + 1, sizeof *all->files), "out of memory");
        seen_file *file = &all->files[all->count++];
        *file = (seen_file){.name = name, .modified = entry->fts_statp->st_mtim};
        if (!tp_is_folder(entry->fts_path)) assert_ok(tp_hash_file(entry->fts_path, &file->hash, &err));
        file->hash += entry->fts_info == FTS_SL; /* a link differs from a copy */
    }
    fts_close(walk);
    check(all->count > 0, "%s has no files", dir);
    qsort(all->files, all->count, sizeof *all->files, compare_files);
    return all;
}

static const char *changes(const snapshot *before, const snapshot *after, bool by_time) {
    tp_buf words = {0};
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        const seen_file *x = &before->files[i], *y = &after->files[j];
        int order = i == before->count ? 1 : j == after->count ? -1 : compare_files(x, y);
        if (order != 0)
            tp_buf_printf(&words, " %c%s", order < 0 ? '-' : '+', order < 0 ? x->name : y->name);
        else if (x->hash != y->hash ||
                 (by_time && (x->modified.tv_sec != y->modified.tv_sec || x->modified.tv_nsec != y->modified.tv_nsec)))
            tp_buf_printf(&words, " ~%s", x->name);
        i += order <= 0;
        j += order >= 0;
    }
    return joined(&words);
}

const char *changed_bytes(const snapshot *before, const snapshot *after) {
    return changes(before, after, false);
}

const char *changed_files(const snapshot *before, const snapshot *after) {
    return changes(before, after, true);
}

const char *set_aside(corpus c) {
    const char *aside = test_format("%s/aside", test_folder());
    assert_int_equal(rename(c.dir, aside), 0);
    return aside;
}

void expect_fresh_bytes_at(const char *file, int line, corpus c, ...) {
    const char *aside = set_aside(c);
    va_list more;
    va_start(more, c);
    build_with(file, line, c, 0, more);
    va_end(more);
    const char *differences = changed_bytes(take_snapshot(set_aside(c)), take_snapshot(aside));
    if (*differences) test_fail_at(file, line, "unlike a fresh build: %s", differences);
    assert_int_equal(rename(aside, c.dir), 0);
}

int watch_recordings(const char *folder) {
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    assert_true(watch >= 0 && inotify_add_watch(watch, folder, IN_OPEN) >= 0);
    return watch;
}

int count_opened_recordings(int watch) {
    _Alignas(struct inotify_event) char events[1 << 16];
    int count = 0;
    for (ssize_t size; (size = read(watch, events, sizeof events)) > 0;)
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            count += event->len > 0 && strstr(event->name, ".wav");
            at += sizeof *event + event->len;
        }
    close(watch);
    return count;
}

const char *copy_of_folder(const char *dir) {
    const char *copy = test_format("%s/the copy's place", test_folder());
    assert_int_equal(setenv("FROM", dir, 1), 0);
    assert_int_equal(setenv("TO", copy, 1), 0);
    assert_int_equal(system("cp -R \"$FROM\" \"$TO\""), 0); /* NOLINT(cert-env33-c): a fixed command */
    return copy;
}
