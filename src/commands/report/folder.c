#include "commands/report/page.h"

#include "base/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_BETWEEN_PROGRESS = 8192, MAX_TENSOR_FILE_BYTES = 1 << 28 };

const char *const tp_page_columns[TP_N_COLUMNS] = {"seconds",  "pitch_hz", "letters_per_s",
                                                   "level_db", "snr_db",   "bandwidth_hz"};

static tp_status fail_damaged(const char *path, size_t number, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "bad_json", "%s:%zu: this is not as a build writes it; run the build again", path,
                   number);
}

static tp_status tell_progress(const tp_page *page, FILE *file, tp_stamp stamp, tp_error *err) {
    const tp_pool *pool = &page->request->pool;
    if (!pool->progress ||
        pool->progress(pool->user, "Reading", (size_t)ftello(file) >> 10, ((size_t)stamp.size_bytes >> 10) + 1))
        return TP_OK;
    return tp_fail(err, TP_ERR_SYSTEM, "interrupted", "interrupted; no report was written");
}

tp_status tp_page_read_lines(tp_page *page, const char *name, tp_line_taker *take, void *state, tp_error *err) {
    tp_stamp stamp;
    TP_TRY(tp_path_join(page->request->dir, name, &page->path, err));
    const char *path = page->path.data;
    FILE *file = tp_file_stamp(path, &stamp) ? fopen(path, "rbe") : NULL;
    if (!file && errno == ENOENT)
        return tp_fail(err, TP_ERR_DATA, "file_missing", "%s is missing; run the build again", path);
    if (!file) return tp_fail_errno(err, "read", path);
    char *text = NULL;
    size_t capacity = 0, number = 0, fault_offset;
    tp_status status = TP_OK;
    bool is_done = false;
    for (ssize_t size; status == TP_OK && !is_done && (size = getline(&text, &capacity, file)) > 0;) {
        cJSON *line = tp_json_parse(text, (size_t)size, &fault_offset);
        status = cJSON_IsObject(line) ? take(page, state, line, &is_done, err) : TP_ERR_DATA;
        cJSON_Delete(line);
        if (++number % LINES_BETWEEN_PROGRESS == 0 && status == TP_OK) status = tell_progress(page, file, stamp, err);
    }
    if (status == TP_ERR_DATA) status = fail_damaged(path, number, err);
    if (status == TP_OK && !is_done && !feof(file)) status = tp_fail_errno(err, "read", path);
    free(text);
    fclose(file);
    return status;
}

tp_status tp_page_read_tensor(const tp_page *page, tp_tensor_reader *reader, tp_kind file, const char *id,
                              tp_tensor *tensor, tp_error *err) {
    const tp_scheme *scheme = &tp_trainer_of(&page->built.settings)->scheme;
    TP_TRY(tp_scheme_path(scheme, page->request->dir, file, id, &reader->path, err));
    TP_TRY(tp_file_read(reader->path.data, MAX_TENSOR_FILE_BYTES, &reader->bytes, err));
    TP_TRY(tp_scheme_parse(scheme, &reader->file, reader->path.data, &reader->bytes, err));
    if (reader->file.is_dict)
        return tp_fail(err, TP_ERR_DATA, "tensor_unsupported", "%s: it is not one tensor; run the build again",
                       reader->path.data);
    *tensor = reader->file.tensors[0];
    return TP_OK;
}

void tp_tensor_reader_free(tp_tensor_reader *reader) {
    tp_buf_free(&reader->path);
    tp_buf_free(&reader->bytes);
    tp_tensor_file_free(&reader->file);
}

static tp_status read_build(tp_page *page, tp_error *err) {
    TP_TRY(tp_built_read(page->request->dir, &page->built, err));
    if (!(page->built.kinds & TP_BIT(TP_KIND_TOKENS)) || !(tp_number_at(page->built.record, "n_symbols") > 0))
        return TP_OK;
    TP_TRY(tp_path_join(page->request->dir, TP_SYMBOLS_JSON, &page->path, err));
    return tp_id_table_read(page->path.data, NULL, &page->symbols, err);
}

typedef struct {
    tp_names wanted;
    bool *is_found; /* [wanted.count] */
    tp_buf scratch;
} search;

static tp_status is_named(search *s, const cJSON *line, bool *named, tp_error *err) {
    const char *audio = tp_text_at(line, "audio_filepath");
    TP_TRY(tp_path_stem(audio, &s->scratch, err));
    const char *names[] = {tp_text_at(line, "id"), audio, tp_path_name(audio), tp_buf_text(&s->scratch)};
    for (size_t i = 0; i < TP_COUNT(names); i++) {
        size_t index = tp_names_find(&s->wanted, names[i]);
        if (index != TP_NO_INDEX) *named = s->is_found[index] = true;
    }
    return TP_OK;
}

static tp_status choose_clip(tp_page *page, search *s, const cJSON *line, tp_error *err) {
    enum { MAX_NAMED = 5000 }; /* far more than fit; one name can stand for every part of a long recording */
    bool named = false;
    double rank = tp_number_at(line, "rank");
    if (s->wanted.count > 0) TP_TRY(is_named(s, line, &named, err));
    if (named && cJSON_GetArraySize(page->named) < MAX_NAMED)
        return cJSON_AddItemToArray(page->named, cJSON_Duplicate(line, true)) ? TP_OK : tp_fail_memory(err);
    if (!(rank >= 1 && rank <= TP_MAX_WORST_CLIPS) || page->worst[(int)rank - 1]) return TP_OK;
    return (page->worst[(int)rank - 1] = cJSON_Duplicate(line, true)) ? TP_OK : tp_fail_memory(err);
}

static tp_status take_clip(tp_page *page, void *state, const cJSON *line, bool *is_done, tp_error *err) {
    search *s = state;
    const char *id = tp_text_at(line, "id");
    size_t speaker;
    *is_done = false;
    if (!id[0] || strchr(id, '/')) return TP_ERR_DATA; /* it names files, and must not lead out of the folder */
    tp_buf_clear(&s->scratch);
    if (cJSON_IsNumber(tp_member(line, "speaker"))) tp_buf_printf(&s->scratch, "%.0f", tp_number_at(line, "speaker"));
    tp_buf_puts(&s->scratch, tp_text_at(line, "speaker"));
    TP_TRY(tp_buf_status(&s->scratch, err));
    TP_TRY(tp_names_add(&page->speakers, tp_buf_text(&s->scratch), &speaker, err));
    if (!tp_grow(&page->clips, &page->clips_capacity, page->n_clips + 1, sizeof *page->clips))
        return tp_fail_memory(err);
    tp_page_clip *clip = &page->clips[page->n_clips++];
    *clip = (tp_page_clip){(uint32_t)speaker, cJSON_IsTrue(tp_member(line, "kept")),
                           tp_number_at(line, "score") >= page->built.settings.suspect_score, page->ids.size};
    for (int column = 0; column < TP_N_COLUMNS; column++)
        clip->values[column] = (float)tp_number_at(line, tp_page_columns[column]);
    tp_buf_append(&page->ids, id, strlen(id) + 1);
    TP_TRY(tp_buf_status(&page->ids, err));
    return choose_clip(page, s, line, err);
}

static tp_status read_clips(tp_page *page, search *s, tp_error *err) {
    const tp_page_request *request = page->request;
    for (size_t i = 0; i < request->n_names; i++) TP_TRY(tp_names_add(&s->wanted, request->names[i], NULL, err));
    s->is_found = calloc(s->wanted.count + 1, sizeof *s->is_found);
    if (!s->is_found || !(page->named = cJSON_CreateArray())) return tp_fail_memory(err);
    TP_TRY(tp_page_read_lines(page, TP_MEASURES_JSONL, take_clip, s, err));
    for (size_t i = 0; i < s->wanted.count; i++)
        if (!s->is_found[i])
            return tp_fail(err, TP_ERR_USAGE, "unknown_clip",
                           "%s has no clip called %s; give an id or audio_filepath from its " TP_MEASURES_JSONL
                           ", or see whether " TP_REJECTED_JSONL " lists it",
                           request->dir, tp_names_at(&s->wanted, i));
    return TP_OK;
}

tp_status tp_page_read_folder(tp_page *page, tp_error *err) {
    TP_TRY(read_build(page, err));
    search s = {0};
    tp_status status = read_clips(page, &s, err);
    tp_names_free(&s.wanted);
    tp_buf_free(&s.scratch);
    free(s.is_found);
    return status;
}
