#include "trainers/list_reader.h"

#include "base/path.h"
#include "base/text_file.h"
#include "trainers/list_syntax.h"
#include "trainers/lists.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LIST_BYTES = INT32_MAX };

#define find(verify, code, place, fix, err, ...)                                                                       \
    tp_verify_find(verify, TP_ERROR, code, place, NULL, fix, err, __VA_ARGS__)

tp_place tp_list_place(const tp_verify *verify, size_t index) {
    const tp_list_line *line = &((const tp_lists *)verify->state)->lines[index];
    return (tp_place){index + 1, line->list, line->number, line->fields[0][0] ? line->fields[0] : NULL};
}

static tp_status add_line(tp_verify *verify, tp_list_line line, tp_sample sample, tp_buf *id, tp_error *err) {
    tp_lists *lists = verify->state;
    if (!tp_grow(&lists->lines, &lists->lines_capacity, verify->n_samples + 1, sizeof line)) return tp_fail_memory(err);
    lists->lines[verify->n_samples] = line;
    tp_buf_clear(id);
    if (lists->format->put_id)
        lists->format->put_id(&line, id);
    else
        tp_buf_puts(id, line.fields[0]);
    TP_TRY(tp_buf_status(id, err));
    size_t index;
    TP_TRY(tp_names_add(&verify->names, tp_buf_text(id), &index, err));
    sample.name = (uint32_t)index;
    verify->n_entries++;
    return tp_verify_add_sample(verify, sample, err);
}

/* `columns` has, for each field to keep, its place in the line. A blank line has no fields for the csv module. */
static tp_list_line split_line(tp_list_cursor *at, const char *path, const size_t *columns) {
    tp_list_line line = {path, at->number, {"", "", "", ""}, .last = "", .before_last = ""};
    bool is_blank = at->is_csv && *at->next == '\n';
    do {
        const char *field = tp_list_next_field(at);
        for (size_t i = 0; i < TP_MAX_LIST_FIELDS; i++)
            if (columns[i] == line.n_fields) line.fields[i] = field;
        line.before_last = line.last;
        line.last = field;
        line.n_fields += !is_blank;
        const char *line_break = strchr(field, '\n');
        if (line_break && strchr(line_break, '|'))
            line.n_swallowed_lines = (uint32_t)(at->number - line.number - at->ends_line);
    } while (!at->ends_line);
    return line;
}

/* Returns how many it has. */
static size_t find_columns(tp_list_cursor *at, const tp_list_format *format, size_t *columns) {
    size_t count = 0;
    for (size_t i = 0; i < TP_MAX_LIST_FIELDS; i++) columns[i] = SIZE_MAX;
    do {
        const char *name = tp_list_next_field(at);
        for (size_t i = 0; i < TP_MAX_LIST_FIELDS && format->columns[i]; i++)
            if (strcmp(name, format->columns[i]) == 0) columns[i] = count;
        count++;
    } while (!at->ends_line);
    return count;
}

/* By Boyer and Moore's vote. */
static size_t count_usual_fields(const tp_list_line *line, const tp_list_line *end) {
    size_t usual = 0;
    for (size_t lead = 0; line < end; line++) {
        if (lead == 0) usual = line->n_fields;
        lead = line->n_fields == usual ? lead + 1 : lead - 1;
    }
    return usual;
}

static tp_status add_lines(tp_verify *verify, const char *path, tp_list_cursor at, tp_sample sample, tp_buf *id,
                           tp_error *err) {
    tp_lists *lists = verify->state;
    const tp_list_format *format = lists->format;
    size_t columns[TP_MAX_LIST_FIELDS] = {0, 1, 2, 3}, first = verify->n_samples;
    size_t n_usual = format->columns[0] ? find_columns(&at, format, columns) : 0;
    if (columns[0] == SIZE_MAX || columns[1] == SIZE_MAX)
        return find(verify, "bad_list", ((tp_place){0, path, 1}), "add that line", err,
                    "%s does not start with a header such as %s|%s", path, format->columns[0], format->columns[1]);
    while (*at.next) {
        tp_list_line line = split_line(&at, path, columns);
        if (line.n_fields > 0 || !format->columns[0]) TP_TRY(add_line(verify, line, sample, id, err));
    }
    if (first == verify->n_samples)
        return find(verify, "empty_dataset", (tp_place){.manifest = path}, "add entries", err, "%s has only a header",
                    path);
    if (n_usual == 0) n_usual = count_usual_fields(lists->lines + first, lists->lines + verify->n_samples);
    for (size_t i = first; i < verify->n_samples; i++) lists->lines[i].n_usual_fields = (uint32_t)n_usual;
    return TP_OK;
}

/* Makes a set of the text's lines. A build with no validation set may have copied the training list for one. */
static tp_status add_list(tp_verify *verify, const char *path, bool is_validation, tp_buf *text, tp_error *err) {
    tp_lists *lists = verify->state;
    tp_sample sample = {.set = (uint32_t)verify->n_sets};
    sample.is_outside_splits = is_validation && lists->training_text && strcmp(lists->training_text, text->data) == 0;
    verify->lacks_validation |= sample.is_outside_splits;
    if (!is_validation && !lists->training_text) lists->training_text = tp_verify_string(verify, "%s", text->data);
    tp_sample_set set = tp_plain_set(verify, is_validation);
    set.kinds = (set.kinds | lists->format->kinds) & ~(lists->format->spells_tokens ? TP_BIT(TP_KIND_TOKENS) : 0);
    TP_TRY(tp_verify_add_set(verify, set, err));
    char *left = (char *)tp_verify_string(verify, "%s", text->data);
    path = tp_verify_string(verify, "%s", path);
    TP_TRY(tp_strings_status(&verify->strings, err));
    return add_lines(verify, path, (tp_list_cursor){left, lists->format->is_csv, .number = 1}, sample, text, err);
}

/* Python's universal newlines agree with tp_text_decode's, but nothing else that it mends is forgiven. */
static tp_status read_text(const char *path, tp_buf *text, bool *is_plain, tp_error *err) {
    TP_TRY(tp_file_read(path, MAX_LIST_BYTES, text, err));
    size_t n_plain_bytes = 0;
    for (size_t i = 0; i < text->size; i++) n_plain_bytes += text->data[i] != '\r' || text->data[i + 1] != '\n';
    TP_TRY(tp_text_decode(path, NULL, text, err));
    *is_plain = text->size == n_plain_bytes;
    return TP_OK;
}

static tp_status take_text(tp_verify *verify, const char *path, bool is_validation, tp_buf *text, tp_error *err) {
    tp_place place = {.manifest = path};
    bool is_plain;
    tp_status status = read_text(path, text, &is_plain, err);
    if (status != TP_OK) return tp_verify_catch(verify, place, status, err);
    if (!is_plain)
        TP_TRY(find(verify, "bad_encoding", place, "save it as UTF-8 without a byte-order mark", err,
                    "the trainer reads %s as plain UTF-8, which it is not", path));
    if (text->size == 0) return find(verify, "empty_dataset", place, "add entries", err, "%s has no lines", path);
    return add_list(verify, path, is_validation, text, err);
}

static tp_status read_list(tp_verify *verify, const char *path, bool is_validation, tp_error *err) {
    tp_buf text = {0};
    tp_status status = take_text(verify, path, is_validation, &text, err);
    tp_buf_free(&text);
    return status;
}

static tp_status begin(tp_verify *verify, const tp_list_format *format, tp_error *err) {
    tp_lists *lists = verify->state;
    lists->format = format;
    if (format->needs_speakers && !tp_verify_holds(verify, TP_SPEAKERS_JSON))
        TP_TRY(find(verify, "file_missing", (tp_place){0}, NULL, err, "%s is missing",
                    tp_verify_path(verify, TP_SPEAKERS_JSON)));
    const char *symbols = verify->settings.symbols;
    if (!symbols) return TP_OK;
    if (!verify->request->settings->symbols) symbols = tp_verify_path(verify, TP_SYMBOLS_JSON); /* the build's copy */
    return tp_verify_catch(verify, (tp_place){0},
                           tp_id_table_read(symbols, verify->settings.encoding, &lists->symbols, err), err);
}

tp_status tp_list_read_pair(tp_verify *verify, const tp_list_format *format, const char *training,
                            const char *validation, tp_error *err) {
    TP_TRY(begin(verify, format, err));
    TP_TRY(read_list(verify, tp_verify_path(verify, training), false, err));
    return validation ? read_list(verify, tp_verify_path(verify, validation), true, err) : TP_OK;
}

tp_status tp_list_read_paths(tp_verify *verify, const tp_list_format *format, const char *training,
                             const char *validation, tp_error *err) {
    tp_lists *lists = verify->state;
    if (!lists->format) TP_TRY(begin(verify, format, err));
    lists->format = format;
    lists->training_text = NULL;
    TP_TRY(read_list(verify, training, false, err));
    return validation ? read_list(verify, validation, true, err) : TP_OK;
}

void tp_list_put_stem(const tp_list_line *line, tp_buf *id) {
    const char *name = tp_path_name(line->fields[0]);
    tp_buf_append(id, name, (size_t)(tp_path_extension(name) - name));
}

/* A build's own list is one whatever has become of it. */
static tp_status keep_lists(tp_verify *verify, const tp_strings *paths, bool (*is_list)(const char *text),
                            tp_strings *kept, tp_error *err) {
    tp_buf text = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < paths->count && status != TP_ERR_SYSTEM; i++) {
        bool is_ours = verify->is_own && tp_scheme_reserves(&verify->trainer->scheme, tp_path_name(paths->items[i]));
        status = is_ours ? TP_OK : read_text(paths->items[i], &text, &(bool){false}, err);
        if (status == TP_OK && (is_ours || is_list(tp_buf_text(&text)))) tp_strings_add(kept, "%s", paths->items[i]);
    }
    tp_buf_free(&text);
    return status == TP_ERR_SYSTEM ? status : tp_strings_status(kept, err);
}

/* Where the usual pair is among other lists, such as one of all the clips, those are of neither split. */
static tp_status read_among(tp_verify *verify, const tp_strings *paths, size_t index, tp_error *err) {
    const char *name = tp_path_name(paths->items[index]);
    bool is_validation = tp_is_named_for_validation(paths, index), are_named = false;
    for (size_t i = 0; i < paths->count; i++) are_named |= tp_is_named_for_validation(paths, i);
    bool is_usual = strcmp(name, TP_TRAIN_LIST) == 0 || strcmp(name, TP_VALIDATION_LIST) == 0;
    size_t first = verify->n_samples;
    TP_TRY(read_list(verify, paths->items[index], is_validation || strcmp(name, TP_VALIDATION_LIST) == 0, err));
    if (are_named || is_usual || paths->count == 1) return TP_OK;
    for (size_t i = first; i < verify->n_samples; i++) verify->samples[i].is_outside_splits = true;
    return tp_verify_unchecked(verify, err,
                               "whether %s shares audio with another list: their names do not tell the splits", name);
}

tp_status tp_list_read_all(tp_verify *verify, const tp_list_format *format, const char *extension,
                           bool (*is_list)(const char *text), tp_error *err) {
    TP_TRY(begin(verify, format, err));
    ((tp_lists *)verify->state)->may_be_for_several_runs = !verify->is_own;
    tp_strings all = {0}, paths = {0};
    tp_status status = tp_folder_files(verify, extension, NULL, &all, err);
    if (status == TP_OK) status = keep_lists(verify, &all, is_list, &paths, err);
    for (size_t i = 0; i < paths.count && status == TP_OK; i++) status = read_among(verify, &paths, i, err);
    tp_strings_free(&all);
    tp_strings_free(&paths);
    return status;
}

tp_status tp_list_locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    loaded->place = tp_list_place(verify, (size_t)(loaded->sample - verify->samples));
    return tp_locate_by_scheme(verify, loaded, err);
}

static tp_status report_overlap(tp_verify *verify, size_t index, size_t twin, tp_error *err) {
    const tp_lists *lists = verify->state;
    const char *list = tp_path_name(lists->lines[twin].list);
    verify->samples[index].is_outside_splits = true; /* so that its audio is not reported too */
    if (lists->format->refuses_overlap)
        return find(verify, "duplicate_entry", tp_list_place(verify, index), "keep it in one list", err,
                    "it is in %s too, which the trainer refuses", list);
    return find(verify, "in_both_splits", tp_list_place(verify, index), "keep it in one list", err,
                "it is for validation, and is in %s too", list);
}

/* `twins` has, by name, 1 + the index of a training sample. */
static tp_status check_overlap(tp_verify *verify, size_t *twins, tp_error *err) {
    const tp_lists *lists = verify->state;
    for (size_t i = 0; i < verify->n_samples; i++)
        if (!tp_set_of(verify, &verify->samples[i])->is_validation && !verify->samples[i].is_outside_splits)
            twins[verify->samples[i].name] = i + 1;
    for (size_t i = 0; i < verify->n_samples; i++) {
        const tp_sample *sample = &verify->samples[i];
        size_t twin = tp_set_of(verify, sample)->is_validation ? twins[sample->name] : 0;
        if (twin && (lists->format->refuses_overlap || !sample->is_outside_splits) && lists->lines[i].fields[0][0] &&
            strcmp(lists->lines[i].fields[0], lists->lines[twin - 1].fields[0]) == 0)
            TP_TRY(report_overlap(verify, i, twin - 1, err));
    }
    return TP_OK;
}

static tp_status note_missing_audio(tp_verify *verify, tp_error *err) {
    bool has_validation = false, lacks_audio = false;
    for (const tp_sample *sample = verify->samples; sample < verify->samples + verify->n_samples; sample++) {
        has_validation |= tp_set_of(verify, sample)->is_validation && !sample->is_outside_splits;
        lacks_audio |= sample->audio_s == 0;
    }
    if (!has_validation || !lacks_audio) return TP_OK;
    return tp_verify_unchecked(verify, err,
                               "whether the splits share audio under other names: not all of it is in the folder");
}

tp_status tp_list_check(tp_verify *verify, tp_error *err) {
    const tp_lists *lists = verify->state;
    for (size_t i = 0; i < lists->forms[0].count; i++)
        if (tp_names_find(&lists->forms[1], tp_names_at(&lists->forms[0], i)) != TP_NO_INDEX)
            TP_TRY(tp_verify_find(verify, lists->may_be_for_several_runs ? TP_WARNING : TP_ERROR, "bad_list",
                                  (tp_place){0}, NULL, "make alike all that one training run reads", err,
                                  "some entries %s", tp_names_at(&lists->forms[0], i)));
    size_t *twins = calloc(verify->names.count + 1, sizeof *twins);
    tp_status status = twins ? check_overlap(verify, twins, err) : tp_fail_memory(err);
    free(twins);
    return status == TP_OK ? note_missing_audio(verify, err) : status;
}

void tp_list_free(void *state) {
    tp_lists *lists = state;
    free(lists->lines);
    tp_names_free(&lists->forms[0]);
    tp_names_free(&lists->forms[1]);
    tp_id_table_free(&lists->symbols);
}
