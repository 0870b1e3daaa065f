#include "corpus/sources/forms.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text_file.h"
#include "corpus/sources/output_record.h"
#include "corpus/sources/subsets.h"
#include "corpus/sources/table.h"

#include <stdlib.h>
#include <string.h>

enum { N_LINES_SAMPLED = 10 };

/* In order of preference. Without a reader, the file's first lines choose one. */
static const struct {
    const char *name;
    tp_source_reader *read;
} known_lists[] = {
    {"metadata.csv"},
    {"Metadata.csv"},
    {"metadata.CSV"},
    {"METADATA.CSV"},
    {"metadata.tsv"},
    {"metadata.txt"},
    {"metadata.jsonl", tp_source_read_json_lines},
    {"wav.scp", tp_source_read_kaldi},
    {"validated.tsv", tp_source_read_common_voice},
    {"etc/txt.done.data", tp_source_read_festival},
    {"txt.done.data", tp_source_read_festival},
};

typedef struct {
    const tp_source_request *request;
    size_t source;
    tp_source_parts *parts;
    tp_names subfolders;
    tp_ints order;
    tp_buf text;
} finder;

static const char *join(finder *f, const char *folder, const char *name) {
    const char *slash = folder[0] && folder[strlen(folder) - 1] == '/' ? "" : "/";
    return tp_strings_add(&f->parts->strings, "%s%s%s", folder, slash, name);
}

static const char *beside(finder *f, const char *path, const char *name) {
    return tp_strings_add(&f->parts->strings, "%.*s%s", (int)(tp_path_name(path) - path), path, name);
}

static bool is_file(const char *path) {
    return tp_file_stamp(path, &(tp_stamp){0});
}

static bool starts_object(const char *text) {
    if (*text == '[') text += 1 + strspn(text + 1, " \t\n");
    return *text == '{' && strchr("\"'", text[1 + strspn(text + 1, " \t\n")]);
}

static tp_status choose_reader(finder *f, const char *path, tp_source_reader **read, tp_error *err) {
    const ttsprep_manifest_options *options = &f->request->options;
    const char *name = tp_path_name(path);
    bool is_kaldi = strcmp(name, "wav.scp") == 0 || (strcmp(name, "text") == 0 && is_file(beside(f, path, "wav.scp")));
    *read = is_kaldi ? tp_source_read_kaldi : tp_source_read_metadata;
    if (is_kaldi || options->no_text || !is_file(path)) return TP_OK; /* a pipe can be read only once */
    TP_TRY(tp_text_file_read(path, options->encoding ? options->encoding : "UTF-8", TP_MAX_LIST_BYTES, &f->text, err));
    const char *line = tp_buf_text(&f->text);
    for (int i = 0; i < N_LINES_SAMPLED && *(line += strspn(line, " \t\n")); i++, line = strchrnul(line, '\n')) {
        if (starts_object(line)) *read = tp_source_read_json_lines;
        if (tp_source_starts_festival_prompt(line)) *read = tp_source_read_festival;
        if (*read != tp_source_read_metadata || (*line != ';' && line[strcspn(line, "|\t\n")] != '\n')) break;
    }
    return TP_OK;
}

/* `list` is NULL for a folder of transcripts. */
static tp_status add_part(finder *f, const char *list, tp_source_reader *read, const char *subset, tp_error *err) {
    tp_source_parts *parts = f->parts;
    const char *encoding = f->request->options.encoding;
    if (!read) TP_TRY(choose_reader(f, list, &read, err));
    if (read == tp_source_read_kaldi) list = beside(f, list, "text");
    if (!tp_grow(&parts->items, &parts->capacity, parts->count + 1, sizeof *parts->items)) return tp_fail_memory(err);
    parts->items[parts->count++] = (tp_source_part){
        *f->request, {.table_path = list, .encoding = encoding ? encoding : "UTF-8"}, read, f->source, subset};
    return tp_strings_status(&parts->strings, err);
}

/* An earlier run may have been told to write metadata.jsonl. */
static tp_status is_own_output(const char *path, bool *result, tp_error *err) {
    tp_output_record record = {0};
    tp_status status = tp_output_record_read(path, &record, err);
    *result = record.has_hash;
    tp_output_record_free(&record);
    return status;
}

/* Sets *index to the folder's list in known_lists, or to TP_NO_INDEX. */
static tp_status find_list(finder *f, const char *folder, size_t *index, tp_error *err) {
    *index = TP_NO_INDEX;
    for (size_t i = 0; i < TP_COUNT(known_lists) && *index == TP_NO_INDEX; i++) {
        bool is_output;
        const char *path = join(f, folder, known_lists[i].name);
        if (!is_file(path)) continue;
        TP_TRY(is_own_output(path, &is_output, err));
        if (!is_output) *index = i;
    }
    return tp_strings_status(&f->parts->strings, err);
}

static tp_status add_list_of(finder *f, const char *folder, const char *subset, tp_error *err) {
    size_t i;
    TP_TRY(find_list(f, folder, &i, err));
    return i == TP_NO_INDEX ? TP_OK
                            : add_part(f, join(f, folder, known_lists[i].name), known_lists[i].read, subset, err);
}

static tp_status note_subfolder(void *shared, const char *folder, const char *name, tp_error *err) {
    finder *f = shared;
    TP_TRY(tp_path_join(folder, name, &f->text, err));
    return name[0] != '.' && tp_is_folder(f->text.data) ? tp_names_add(&f->subfolders, name, NULL, err) : TP_OK;
}

static const char *subfolder_at(const finder *f, size_t index) {
    return tp_names_at(&f->subfolders, (size_t)f->order.data[index]);
}

/* Kaldi's recipes keep train_si284 and train_sp beside test, and only the user knows which of them is wanted. */
static tp_status check_other_folders(finder *f, const char *folder, tp_strings *warnings, tp_error *err) {
    for (size_t i = 0; i < f->order.count; i++) {
        size_t list;
        if (tp_subset_is_named(subfolder_at(f, i))) continue;
        const char *path = join(f, folder, subfolder_at(f, i));
        TP_TRY(find_list(f, path, &list, err));
        if (list != TP_NO_INDEX)
            return tp_fail(err, TP_ERR_DATA, "bad_metadata",
                           "%s: it has a list too, but is not named as a subset; give each folder that you want as a "
                           "source of its own",
                           path);
        tp_strings_add(warnings, "%s: not searched, since the folders of the subsets beside it have lists", path);
    }
    return TP_OK;
}

/* train/, dev/ and test/ with a list each, as Hugging Face and Kaldi have them. Once one has a list, another without
 * is read as a folder of transcripts, so that its audio is accounted for. */
static tp_status add_subset_folders(finder *f, const char *folder, tp_error *err) {
    tp_names_free(&f->subfolders);
    f->subfolders = (tp_names){0};
    if (!tp_is_folder(folder)) return TP_OK;
    TP_TRY(tp_folder_visit(folder, note_subfolder, f, err));
    TP_TRY(tp_names_sorted(&f->subfolders, &f->order, err));
    size_t first = f->parts->count;
    bool has_list = false;
    for (size_t i = 0; i < f->order.count; i++) {
        if (!tp_subset_is_named(subfolder_at(f, i))) continue;
        const char *path = join(f, folder, subfolder_at(f, i));
        size_t count = f->parts->count;
        TP_TRY(add_list_of(f, path, tp_path_name(path), err));
        has_list |= f->parts->count > count;
        if (f->parts->count > count) continue;
        TP_TRY(add_part(f, NULL, tp_source_read_transcripts, tp_path_name(path), err));
        f->parts->items[count].request.source = path;
    }
    if (has_list) return check_other_folders(f, folder, &f->parts->items[first].corpus.warnings, err);
    f->parts->count = first;
    return TP_OK;
}

/* Common Voice without its validated.tsv. */
static tp_status add_subset_lists(finder *f, const char *folder, tp_error *err) {
    static const char *const names[] = {"train", "dev", "test"};
    if (!tp_is_folder(join(f, folder, "clips"))) return TP_OK;
    for (size_t i = 0; i < TP_COUNT(names); i++) {
        const char *path = tp_strings_add(&f->parts->strings, "%s.tsv", join(f, folder, names[i]));
        if (is_file(path)) TP_TRY(add_part(f, path, tp_source_read_metadata, names[i], err));
    }
    return TP_OK;
}

static tp_status find(finder *f, tp_error *err) {
    const char *source = f->request->source;
    size_t first = f->parts->count;
    if (!tp_is_folder(source)) return add_part(f, source, NULL, NULL, err);
    if (!f->request->options.no_text) {
        TP_TRY(add_list_of(f, source, NULL, err));
        if (f->parts->count == first) TP_TRY(add_subset_lists(f, source, err));
        if (f->parts->count == first) TP_TRY(add_subset_folders(f, source, err));
        if (f->parts->count == first) TP_TRY(add_subset_folders(f, join(f, source, "data"), err));
    }
    return f->parts->count > first ? TP_OK : add_part(f, NULL, tp_source_read_transcripts, NULL, err);
}

tp_status tp_source_find_parts(const tp_source_request *request, size_t source, tp_source_parts *parts, tp_error *err) {
    finder f = {request, source, parts};
    tp_status status = find(&f, err);
    tp_names_free(&f.subfolders);
    tp_ints_free(&f.order);
    tp_buf_free(&f.text);
    return status;
}

void tp_source_parts_free(tp_source_parts *parts) {
    for (size_t i = 0; i < parts->count; i++) tp_source_corpus_free(&parts->items[i].corpus);
    free(parts->items);
    tp_strings_free(&parts->strings);
}
