#include "commands/merge.h"

#include "base/path.h"
#include "base/utf8.h"
#include "base/words.h"
#include "commands/build/build.h"
#include "trainers/registry.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_RANGES_SHOWN = 100, MAX_DIFFERENCES_SHOWN = 8 };

typedef struct {
    const char *dir;
    int n_shards;
    cJSON **records; /* [n_shards], NULL where a shard has not finished */
    tp_strings paths;
    tp_buf text;
    tp_settings settings;
    tp_hydra_command command;
    tp_strings train, validation, overrides;
} merger;

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* From a name of the form I-of-N.EXTENSION. */
static bool parse_name(const char *path, int *shard, int *n_shards) {
    char *end;
    long index = strtol(tp_path_name(path), &end, 10),
         count = strncmp(end, "-of-", 4) == 0 ? strtol(end + 4, NULL, 10) : 0;
    *shard = (int)index;
    *n_shards = (int)count;
    return index >= 0 && index < count && count <= TP_MAX_SHARDS;
}

/* The folder may have been divided another way before, so the shard that started last says how many there are. */
static tp_status count_shards(merger *m, tp_error *err) {
    TP_TRY(tp_shard_files(m->dir, ".lock", &m->paths, err));
    int64_t latest_ns = INT64_MIN;
    for (size_t i = 0; i < m->paths.count; i++) {
        int shard, n_shards;
        tp_file_facts lock;
        TP_TRY(tp_file_look(m->paths.items[i], true, &lock, err));
        if (!parse_name(m->paths.items[i], &shard, &n_shards) || lock.stamp.modified_ns < latest_ns) continue;
        latest_ns = lock.stamp.modified_ns;
        m->n_shards = n_shards;
    }
    if (m->n_shards > 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "shard_missing",
                   "%s: no shard has been built into this folder; run build with --shard I/N and -o set to it", m->dir);
}

static tp_status read_records(merger *m, tp_error *err) {
    TP_TRY(count_shards(m, err));
    if (!(m->records = calloc((size_t)m->n_shards, sizeof(cJSON *)))) return tp_fail_memory(err);
    for (int shard = 0; shard < m->n_shards; shard++) {
        const char *path =
            tp_strings_add(&m->paths, "%s/" TP_STATE_SHARDS "/%d-of-%d.json", m->dir, shard, m->n_shards);
        tp_status status = tp_json_read(path, &m->records[shard], err);
        if (status != TP_ERR_DATA) TP_TRY(status); /* a damaged record is as good as none */
    }
    return tp_strings_status(&m->paths, err);
}

static const cJSON *made_with(const merger *m, int shard) {
    return member(m->records[shard], "made_with");
}

/* Lists them as Slurm's --array does: 1,4-6. */
static size_t list_missing(merger *m) {
    size_t n_missing = 0, n_ranges = 0;
    for (int first = 0, end; first < m->n_shards; first = end + 1) {
        for (end = first; end < m->n_shards && !made_with(m, end);) end++;
        n_missing += (size_t)(end - first);
        if (end == first || n_ranges++ > MAX_RANGES_SHOWN) continue;
        tp_buf_printf(&m->text, n_ranges > MAX_RANGES_SHOWN ? ",..." : n_ranges > 1 ? ",%d" : "%d", first);
        if (end - first > 1 && n_ranges <= MAX_RANGES_SHOWN) tp_buf_printf(&m->text, "-%d", end - 1);
    }
    return n_missing;
}

/* The way of making that over half of the finished shards share, if there is one (Boyer and Moore's vote). */
static const cJSON *usual_way(const merger *m) {
    const cJSON *leader = NULL;
    for (int shard = 0, lead = 0; shard < m->n_shards; shard++) {
        if (!made_with(m, shard)) continue;
        if (lead == 0) leader = made_with(m, shard);
        lead += cJSON_Compare(leader, made_with(m, shard), true) ? 1 : -1;
    }
    return leader;
}

static void put_difference(tp_buf *text, const cJSON *usual, const cJSON *other) {
    for (const cJSON *value = usual->child; value; value = value->next) {
        const cJSON *theirs = member(other, value->string);
        if (cJSON_Compare(value, theirs, true)) continue;
        if (strcmp(value->string, "settings") == 0 && theirs) {
            put_difference(text, value, theirs);
            return;
        }
        char *printed[2] = {cJSON_PrintUnformatted(theirs), cJSON_PrintUnformatted(value)};
        tp_buf_printf(text, "%s %.*s rather than %.*s", value->string, TP_CUT(printed[0] ? printed[0] : "unset", 80),
                      TP_CUT(printed[1] ? printed[1] : "unset", 80));
        cJSON_free(printed[0]);
        cJSON_free(printed[1]);
        return;
    }
    tp_buf_puts(text, "further settings");
}

static tp_status check_records(merger *m, const cJSON **usual, tp_error *err) {
    size_t n_missing = list_missing(m), n_different = 0;
    if (n_missing > 0)
        tp_buf_printf(&m->text, " of %d %s not finished", m->n_shards, tp_plural(n_missing, "has", "have"));
    *usual = usual_way(m);
    for (int shard = 0; shard < m->n_shards; shard++) {
        if (!made_with(m, shard) || cJSON_Compare(*usual, made_with(m, shard), true) ||
            n_different++ >= MAX_DIFFERENCES_SHOWN)
            continue;
        tp_buf_printf(&m->text, "%s%d of %d was made with ", m->text.size ? ", and shard " : "", shard, m->n_shards);
        put_difference(&m->text, *usual, made_with(m, shard));
    }
    if (n_different > MAX_DIFFERENCES_SHOWN)
        tp_buf_printf(&m->text, ", and %zu more differ", n_different - MAX_DIFFERENCES_SHOWN);
    TP_TRY(tp_buf_status(&m->text, err));
    if (n_missing + n_different == 0 && *usual) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, n_missing ? "shard_missing" : "shard_differs",
                   "%s: %s %s; run each again with --shard I/%d and the others' arguments, then merge", m->dir,
                   n_missing > 1 ? "shards" : "shard", tp_buf_text(&m->text), m->n_shards);
}

/* Otherwise every file would count as stale, and this one process would do all the shards' work again. */
static tp_status check_machine(const merger *m, const cJSON *way, tp_error *err) {
    const char *simd = tp_simd_name(tp_simd_best());
    if (strcmp(tp_json_text_of(way, "ttsprep_version"), TP_VERSION) == 0 &&
        strcmp(tp_json_text_of(way, "simd"), simd) == 0)
        return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "shard_differs",
                   "%s: the shards were made by ttsprep %s with %s kernels, and this is %s with %s; merge on a machine "
                   "like theirs, or set TTSPREP_SIMD to their level",
                   m->dir, tp_json_text_of(way, "ttsprep_version"), tp_json_text_of(way, "simd"), TP_VERSION, simd);
}

static tp_status take_strings(const cJSON *way, const char *key, tp_strings *strings, tp_error *err) {
    const cJSON *list = member(way, key);
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        tp_strings_add(strings, "%s", cJSON_IsString(item) ? item->valuestring : "");
    return tp_strings_status(strings, err);
}

static tp_status run_whole(merger *m, const cJSON *way, tp_request request, tp_report *report, tp_error *err) {
    TP_TRY(take_strings(way, "train_manifests", &m->train, err));
    TP_TRY(take_strings(way, "validation_manifests", &m->validation, err));
    TP_TRY(take_strings(way, "hydra_overrides", &m->overrides, err));
    TP_TRY(tp_settings_init(&m->settings, tp_layouts, err));
    TP_TRY(tp_settings_set_json(&m->settings, member(way, "settings"), err));
    request.config = cJSON_GetStringValue(member(way, "config"));
    if (request.config && tp_yaml_settings_reader()->reads(request.config)) {
        TP_TRY(tp_yaml_settings_reader()->read(request.config, (const char *const *)m->overrides.items,
                                               m->overrides.count, &m->command, NULL, err));
        m->settings.command = &m->command;
    }
    request.train_manifests = (tp_paths){(const char *const *)m->train.items, m->train.count};
    request.validation_manifests = (tp_paths){(const char *const *)m->validation.items, m->validation.count};
    request.settings = &m->settings;
    request.refit = cJSON_IsTrue(member(way, "refit"));
    request.manifests_hash = strtoull(tp_json_text_of(way, "manifest_contents"), NULL, 16);
    /* The files' keys name the device that made them, so any other would make them all again. */
    if (!cJSON_IsTrue(member(way, "features_on_cuda"))) {
        if (request.device == TP_DEVICE_CUDA) request.device = TP_DEVICE_AUTO;
        return tp_build_run(&request, report, err);
    }
    tp_device *device = NULL;
    tp_status status = request.device == TP_DEVICE_CPU ? TP_ERR_USAGE : tp_device_open(TP_DEVICE_CUDA, &device, err);
    tp_device_close(device);
    request.device = TP_DEVICE_CUDA;
    if (status == TP_OK) return tp_build_run(&request, report, err);
    return tp_fail(err, status, "no_device",
                   "%s: the shards were made with --device cuda; merge on a machine with a GPU, without --device cpu",
                   m->dir);
}

/* Gives NULL for this one. One that is gone, such as a job's scratch folder, cannot have mattered if the inputs are
 * still there. */
static tp_status find_other_working_dir(const merger *m, const char **other, tp_error *err) {
    const char *dir = tp_json_text_of(m->records[0], "working_directory");
    if (!tp_is_folder(dir)) return TP_OK;
    tp_file_facts theirs, ours;
    TP_TRY(tp_file_look(dir, true, &theirs, err));
    TP_TRY(tp_file_look(".", true, &ours, err));
    if (theirs.device != ours.device || theirs.inode != ours.inode) *other = dir;
    return TP_OK;
}

static tp_status read_shards(merger *m, const cJSON **way, tp_error *err) {
    tp_file_facts dir = {0};
    if (m->dir) TP_TRY(tp_file_look(m->dir, true, &dir, err));
    if (!dir.is_folder)
        return tp_fail(err, TP_ERR_USAGE, "usage", "%s: no such folder; give the one that the shards were built into",
                       m->dir ? m->dir : "");
    TP_TRY(read_records(m, err));
    TP_TRY(check_records(m, way, err));
    return check_machine(m, *way, err);
}

static tp_status merge(merger *m, const tp_request *request, tp_report *report, tp_error *err) {
    const cJSON *way;
    TP_TRY(read_shards(m, &way, err));
    const char *other = NULL;
    TP_TRY(find_other_working_dir(m, &other, err));
    if (!other) return run_whole(m, way, *request, report, err);
    return tp_fail(err, TP_ERR_USAGE, "usage", "%s: %s; merge from %s", m->dir,
                   request->depfile ? "a depfile would name files from the shards' working directory"
                                    : "the shards' relative paths start from another working directory",
                   other);
}

static void release(merger *m) {
    for (int shard = 0; shard < m->n_shards && m->records; shard++) cJSON_Delete(m->records[shard]);
    free(m->records);
    tp_strings_free(&m->paths);
    tp_buf_free(&m->text);
    tp_settings_free(&m->settings);
    tp_hydra_command_free(&m->command);
    tp_strings_free(&m->train);
    tp_strings_free(&m->validation);
    tp_strings_free(&m->overrides);
}

tp_status tp_merge_run(const tp_request *request, tp_report *report, tp_error *err) {
    merger m = {.dir = request->dir};
    tp_status status = merge(&m, request, report, err);
    release(&m);
    return status;
}

tp_status tp_merge_working_dir(const char *dir, char **working_dir, tp_error *err) {
    merger m = {.dir = dir};
    const cJSON *way;
    tp_status status = read_shards(&m, &way, err);
    const char *other = NULL;
    if (status == TP_OK) status = find_other_working_dir(&m, &other, err);
    *working_dir = other ? strdup(other) : NULL;
    if (other && !*working_dir) status = tp_fail_memory(err);
    release(&m);
    return status;
}
