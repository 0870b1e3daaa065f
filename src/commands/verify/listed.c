#include "commands/verify/listed.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text_file.h"
#include "commands/verify/loaded.h"
#include "compute/faults.h"
#include "trainers/fastpitch_dle.h"
#include "trainers/fastspeech2.h"
#include "trainers/lists.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BATCH = 16, MAX_LIST_BYTES = INT32_MAX };

#define find(verify, code, place, fix, err, ...)                                                                       \
    tp_verify_find(verify, TP_ERROR, code, place, NULL, fix, err, __VA_ARGS__)

static const char *path_in(tp_verify *verify, const char *name) {
    return tp_verify_string(verify, "%s/%s", verify->dir, name);
}

static bool has_folder(tp_verify *verify, const tp_layout *layout, tp_kind file) {
    return tp_is_folder(path_in(verify, tp_scheme_folder(&((const tp_trainer *)layout)->scheme, file)));
}

const tp_layout *tp_listed_guess_layout(tp_verify *verify) {
    if (has_folder(verify, &tp_fastspeech2.layout, TP_KIND_LOG_MEL) &&
        has_folder(verify, &tp_fastspeech2.layout, TP_KIND_DURATIONS))
        return &tp_fastspeech2.layout;
    return has_folder(verify, &tp_fastpitch_dle.layout, TP_KIND_LOG_MEL) ? &tp_fastpitch_dle.layout : &tp_nemo.layout;
}

static tp_status split_lines(tp_lists *lists, const char *path, char *text, tp_error *err) {
    for (size_t number = 1; text && *text; number++) {
        if (!tp_grow(&lists->lines, &lists->lines_capacity, lists->n_lines + 1, sizeof *lists->lines))
            return tp_fail_memory(err);
        tp_list_line *line = &lists->lines[lists->n_lines++];
        *line = (tp_list_line){.list = path, .number = number};
        char *rest = strsep(&text, "\n");
        for (const char *field; (field = strsep(&rest, "|")); line->n_fields++)
            if (line->n_fields < TP_MAX_LIST_FIELDS) line->fields[line->n_fields] = field;
    }
    return TP_OK;
}

/* Whether a file of another tool's is a list at all is told by its first line. */
static bool is_dle_list(const char *text) {
    const char *bar = text + strcspn(text, "|\n");
    return *bar == '|' && bar - text > 4 && (strncmp(bar - 3, ".pt", 3) == 0 || strncmp(bar - 4, ".wav", 4) == 0);
}

/* Python's universal newlines agree with tp_text_decode's, but nothing else that it mends is forgiven. */
static tp_status read_list(tp_lists *lists, const char *name, bool may_be_other, tp_buf *text, tp_error *err) {
    tp_verify *verify = lists->verify;
    const char *path = path_in(verify, name);
    tp_place place = {.manifest = path};
    tp_status status = tp_file_read(path, MAX_LIST_BYTES, text, err);
    size_t n_plain_bytes = 0;
    for (size_t i = 0; status == TP_OK && i < text->size; i++)
        n_plain_bytes += text->data[i] != '\r' || text->data[i + 1] != '\n';
    if (status == TP_OK) status = tp_text_decode(path, NULL, text, err);
    if (may_be_other && status != TP_ERR_SYSTEM && (status != TP_OK || !is_dle_list(tp_buf_text(text)))) return TP_OK;
    if (status != TP_OK) return tp_verify_catch(verify, place, status, err);
    if (text->size != n_plain_bytes)
        TP_TRY(find(verify, "bad_encoding", place, "save it as UTF-8 without a byte-order mark", err,
                    "the trainer reads %s as plain UTF-8, which it is not", path));
    if (text->size == 0) return find(verify, "empty_dataset", place, "add entries", err, "%s has no lines", path);
    char *kept = (char *)tp_verify_string(verify, "%s", text->data);
    TP_TRY(tp_yaml_status(&verify->training.yaml, err));
    return split_lines(lists, path, kept, err);
}

static tp_status read_dle_lists(tp_lists *lists, tp_buf *text, tp_error *err) {
    struct dirent **names;
    int count = scandir(lists->verify->dir, &names, NULL, alphasort);
    if (count < 0) return tp_fail_errno(err, "list", lists->verify->dir);
    tp_status status = TP_OK;
    for (int i = 0; i < count; i++) {
        const char *name = names[i]->d_name;
        bool is_ours =
            lists->verify->is_own && (strcmp(name, TP_TRAIN_LIST) == 0 || strcmp(name, TP_VALIDATION_LIST) == 0);
        if (status == TP_OK && strcmp(tp_path_extension(name), ".txt") == 0)
            status = read_list(lists, name, !is_ours, text, err);
        free(names[i]);
    }
    free(names);
    if (status != TP_OK || lists->n_lines > 0 || lists->verify->is_own) return status;
    return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                   "%s: no .txt file here lists mels or audio; copy or link the trainer's file lists into this folder",
                   lists->verify->dir);
}

/* The trainer stops if its two sets share a file. Of another tool's lists it is not known which those are. */
static tp_status check_overlap(tp_lists *lists, tp_error *err) {
    tp_names training = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < lists->n_lines && status == TP_OK; i++) { /* train.txt sorts first */
        const tp_list_line *line = &lists->lines[i];
        const char *list = tp_path_name(line->list);
        if (strcmp(list, TP_TRAIN_LIST) == 0) status = tp_names_add(&training, line->fields[0], NULL, err);
        if (strcmp(list, TP_VALIDATION_LIST) == 0 && tp_names_find(&training, line->fields[0]) != TP_NO_INDEX)
            status =
                find(lists->verify, "duplicate_entry", ((tp_place){i + 1, line->list, line->number, line->fields[0]}),
                     "keep it in one list", err, "it is in " TP_TRAIN_LIST " too, which the trainer refuses");
    }
    tp_names_free(&training);
    return status;
}

static bool are_stats(const cJSON *list) {
    bool are_numbers = cJSON_IsArray(list) && cJSON_GetArraySize(list) >= 4;
    for (const cJSON *value = are_numbers ? list->child : NULL; value; value = value->next)
        are_numbers &= cJSON_IsNumber(value) && isfinite(value->valuedouble);
    return are_numbers && cJSON_GetArrayItem(list, 0)->valuedouble <= cJSON_GetArrayItem(list, 1)->valuedouble;
}

static tp_status check_fs2_stats(tp_verify *verify, tp_error *err) {
    const char *path = path_in(verify, TP_FS2_STATS_JSON);
    cJSON *root = NULL;
    TP_TRY(tp_json_read(path, &root, err));
    bool is_sound = are_stats(cJSON_GetObjectItemCaseSensitive(root, "pitch")) &&
                    are_stats(cJSON_GetObjectItemCaseSensitive(root, "energy"));
    cJSON_Delete(root);
    if (is_sound) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "pitch_stats",
                   "%s: it does not give \"pitch\" and \"energy\" as [min, max, mean, deviation]; make it again", path);
}

static tp_status read_folder(tp_lists *lists, tp_buf *text, tp_error *err) {
    tp_verify *verify = lists->verify;
    tp_stamp stamp;
    bool is_fs2 = lists->settings->layout == &tp_fastspeech2.layout;
    const char *speakers = path_in(verify, TP_SPEAKERS_JSON), *symbols = lists->settings->symbols;
    if (symbols && !verify->request->settings->symbols)
        symbols = path_in(verify, TP_SYMBOLS_JSON); /* the build's copy */
    if (symbols)
        TP_TRY(tp_verify_catch(verify, (tp_place){0},
                               tp_id_table_read(symbols, verify->listed_settings.encoding, &lists->symbols, err), err));
    if (is_fs2 || tp_file_stamp(speakers, &stamp)) {
        tp_status status = tp_id_table_read(speakers, NULL, &lists->speakers, err);
        lists->has_speakers = status == TP_OK;
        TP_TRY(tp_verify_catch(verify, (tp_place){0}, status, err));
    }
    if (is_fs2) {
        TP_TRY(tp_verify_catch(verify, (tp_place){0}, check_fs2_stats(verify, err), err));
        TP_TRY(read_list(lists, TP_TRAIN_LIST, false, text, err));
        return read_list(lists, TP_VALIDATION_LIST, false, text, err);
    }
    lists->has_priors = tp_is_folder(path_in(verify, tp_scheme_folder(&tp_fastpitch_dle.scheme, TP_KIND_PRIOR)));
    TP_TRY(read_dle_lists(lists, text, err));
    return check_overlap(lists, err);
}

typedef struct {
    tp_checker *checker;
    tp_listed_line batch[MAX_BATCH];
    size_t n_batched, batched_bytes;
    tp_buf text;
} worker;

static tp_status report(tp_lists *lists, worker *w, const tp_listed_line *loaded, const tp_check_result *result,
                        tp_error *err) {
    for (const tp_fault *fault = result->faults; fault < result->faults + result->n_faults; fault++) {
        tp_buf_clear(&w->text);
        tp_fault_describe(fault, &w->text);
        TP_TRY(find(lists->verify, tp_fault_code(fault), loaded->place, NULL, err, "%s", tp_buf_text(&w->text)));
    }
    return TP_OK;
}

static tp_status flush_batch(void *shared, void *state, tp_error *err) {
    worker *w = state;
    tp_check_item items[2 * MAX_BATCH];
    tp_check_result results[2 * MAX_BATCH];
    size_t count = 2 * w->n_batched;
    w->n_batched = w->batched_bytes = 0;
    if (count == 0) return TP_OK;
    for (size_t i = 0; i < count; i++) items[i] = i % 2 ? w->batch[i / 2].by_token : w->batch[i / 2].by_frame;
    TP_TRY(tp_checker_run(w->checker, items, count, results, err));
    for (size_t i = 0; i < count; i++) TP_TRY(report(shared, w, &w->batch[i / 2], &results[i], err));
    return TP_OK;
}

static tp_status take_line(void *shared, void *state, size_t index, tp_error *err) {
    tp_lists *lists = shared;
    worker *w = state;
    tp_listed_line *loaded = &w->batch[w->n_batched];
    TP_TRY(tp_listed_load(lists, &lists->lines[index], loaded, err));
    w->batched_bytes += loaded->files[TP_KIND_LOG_MEL].bytes.size + loaded->files[TP_KIND_PRIOR].bytes.size;
    bool is_full = ++w->n_batched == MAX_BATCH || w->batched_bytes >= tp_device_batch_bytes(lists->verify->device);
    return is_full ? flush_batch(shared, state, err) : TP_OK;
}

static tp_status start_worker(void *shared, void *state, tp_error *err) {
    return tp_checker_create(((tp_lists *)shared)->verify->device, &((worker *)state)->checker, err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_checker_destroy(w->checker);
    for (size_t i = 0; i < MAX_BATCH; i++) tp_listed_line_free(&w->batch[i]);
    tp_buf_free(&w->text);
}

/* A missing file that the trainer reads has been reported with its line. */
static tp_status check_hashes(void *shared, void *state, size_t index, tp_error *err) {
    const tp_lists *lists = shared;
    tp_verify *verify = lists->verify;
    tp_buf *path = &((worker *)state)->text;
    const char *id = tp_names_at(&verify->ledger.ids, index);
    const tp_record *record = &verify->ledger.records[index];
    for (tp_kind file = 0; file < TP_N_KINDS && id[0] != '/'; file++) {
        tp_stamp stamp;
        uint64_t hash;
        TP_TRY(tp_scheme_path(&tp_trainer_of(lists->settings)->scheme, verify->dir, file, id, path, err));
        if (!(record->mask & TP_BIT(file)) || !tp_file_stamp(path->data, &stamp)) continue;
        TP_TRY(tp_hash_file(path->data, &hash, err));
        if (hash != tp_record_file(&verify->ledger, record, (int)file)->hash)
            TP_TRY(find(verify, "file_modified", (tp_place){.order = lists->n_lines + 1 + index}, TP_FIX_MODIFIED, err,
                        "%s is not what the build wrote", path->data));
    }
    return TP_OK;
}

static tp_status check_forms(const tp_lists *lists, tp_error *err) {
    static const char *const fs2[TP_N_FORMS] = {"have pitch for each token, and others for each frame",
                                                "have energy for each token, and others for each frame"};
    static const char *const dle[TP_N_FORMS] = {[TP_FORM_PITCH] = "name a pitch file, and others do not",
                                                [TP_FORM_SPEAKER] = "have a speaker, and others do not",
                                                [TP_FORM_MEL] = "name a mel, and others audio"};
    bool is_fs2 = lists->settings->layout == &tp_fastspeech2.layout;
    for (int form = 0; form < TP_N_FORMS; form++)
        if (lists->forms[form] == 3)
            TP_TRY(tp_verify_find(lists->verify, is_fs2 || lists->verify->is_own ? TP_ERROR : TP_WARNING, "bad_list",
                                  (tp_place){0}, NULL, "make alike all that one training run reads", err,
                                  "some entries %s", (is_fs2 ? fs2 : dle)[form]));
    return TP_OK;
}

static tp_status run(tp_lists *lists, tp_buf *text, tp_error *err) {
    tp_verify *verify = lists->verify;
    TP_TRY(read_folder(lists, text, err));
    verify->n_samples = verify->n_entries = lists->n_lines;
    tp_task lines = {"Verifying",  lists->n_lines, lists,       sizeof(worker),
                     start_worker, take_line,      flush_batch, stop_worker};
    tp_task hashes = {"Hashing",  verify->ledger.ids.count, lists, sizeof(worker), NULL, check_hashes, NULL,
                      stop_worker};
    TP_TRY(tp_pool_run(&verify->request->pool, &lines, err));
    if (verify->is_own) TP_TRY(tp_pool_run(&verify->request->pool, &hashes, err));
    if (verify->request->deep)
        TP_TRY(tp_verify_unchecked(verify, err, "the content of the features: --deep serves NeMo's layouts only"));
    return check_forms(lists, err);
}

tp_status tp_listed_verify(tp_verify *verify, tp_error *err) {
    tp_lists lists = {.verify = verify, .settings = &verify->listed_settings};
    tp_buf text = {0};
    tp_status status = run(&lists, &text, err);
    tp_buf_free(&text);
    tp_id_table_free(&lists.speakers);
    tp_id_table_free(&lists.symbols);
    free(lists.lines);
    return status;
}
