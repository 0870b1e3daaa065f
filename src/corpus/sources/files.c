#include "corpus/sources/files.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "store/scheme.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

static const char *const audio_extensions[] = {
    ".wav", ".wave", ".flac", ".mp3", ".ogg",  ".oga", ".opus", ".aif", ".aiff", ".aifc", ".au",  ".snd",
    ".caf", ".w64",  ".rf64", ".sph", ".nist", ".mp2", ".m4a",  ".aac", ".wma",  ".webm", ".m4b", ".mka",
    ".amr", ".3gp",  ".mp4",  ".m4v", ".mov",  ".mkv", ".avi",  ".wmv", ".flv",  ".mpg",  ".mts"};

static const char list_extensions[] = " .arrow .csv .data .json .jsonl .list .parquet .psv .scp .tsv .xlsx ";

bool tp_source_has_audio_extension(const char *path) {
    const char *extension = tp_path_extension(path);
    for (size_t i = 0; i < TP_COUNT(audio_extensions); i++)
        if (strcasecmp(extension, audio_extensions[i]) == 0) return true;
    return false;
}

static bool has_text_extension(const char *path) {
    const char *extension = tp_path_extension(path);
    return strcasecmp(extension, ".txt") == 0 || strcasecmp(extension, ".lab") == 0;
}

size_t tp_source_shared_folder_bytes(const char *a, const char *b) {
    size_t size = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/' || a[i] == '\\') size = i + 1;
    return size;
}

bool tp_source_is_utf8(const char *text) {
    utf8proc_int32_t character;
    for (utf8proc_ssize_t size; *text; text += size)
        if ((size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &character)) < 0) return false;
    return true;
}

tp_status tp_source_fold_name(const char *name, tp_buf *folded, tp_error *err) {
    char *composed = NULL;
    if (tp_source_is_utf8(name) && !(composed = (char *)utf8proc_NFC((const utf8proc_uint8_t *)name)))
        return tp_fail_memory(err);
    tp_buf_clear(folded);
    tp_buf_puts(folded, composed ? composed : name);
    free(composed);
    TP_TRY(tp_buf_status(folded, err));
    for (char *c = folded->data; (c = strchr(c, '\\'));) *c = '/';
    if (tp_source_has_audio_extension(folded->data) || has_text_extension(folded->data))
        for (char *c = strrchr(folded->data, '.'); *c; c++) *c = (char)tolower((unsigned char)*c);
    return TP_OK;
}

typedef struct {
    tp_source_files *files;
    bool recursive;
    tp_strings *warnings;
    tp_strings pending; /* pairs of a folder's path and its name below the root */
    tp_buf real, path, name, folded;
} walk;

static tp_status add_file(walk *w, tp_error *err) {
    tp_source_files *files = w->files;
    TP_TRY(tp_source_fold_name(w->name.data, &w->folded, err));
    if (!tp_grow(&files->items, &files->capacity, files->count + 1, sizeof *files->items)) return tp_fail_memory(err);
    int stem_size = (int)(tp_path_extension(w->folded.data) - w->folded.data);
    files->items[files->count++] =
        (tp_source_file){.path = tp_strings_add(&files->strings, "%s", w->path.data),
                         .name = tp_strings_add(&files->strings, "%s", w->folded.data),
                         .stem = tp_strings_add(&files->strings, "%.*s", stem_size, w->folded.data),
                         .is_audio = tp_source_has_audio_extension(w->name.data),
                         .clip = TP_NO_INDEX};
    return tp_strings_status(&files->strings, err);
}

static tp_status visit_file(walk *w, const char *name, tp_error *err) {
    if (tp_source_has_audio_extension(name) || has_text_extension(name)) return add_file(w, err);
    const char *extension = tp_path_extension(name);
    if (w->files->with_subtitles && tp_word_is_listed(extension, strlen(extension), " .srt .vtt "))
        return add_file(w, err);
    bool is_main_list = tp_word_is_listed(name, (size_t)(extension - name), " metadata validated wav ");
    if ((!w->files->other_list || is_main_list) && tp_word_is_listed(extension, strlen(extension), list_extensions))
        w->files->other_list = tp_strings_add(&w->files->strings, "%s", w->path.data);
    return tp_strings_status(&w->files->strings, err);
}

static tp_status visit(walk *w, const char *prefix, const struct dirent *entry, tp_error *err) {
    if (entry->d_name[0] == '.') return TP_OK;
    TP_TRY(tp_path_join(w->real.data, entry->d_name, &w->path, err));
    TP_TRY(tp_path_join(prefix, entry->d_name, &w->name, err));
    if (entry->d_type == DT_REG || !tp_is_folder(w->path.data)) return visit_file(w, entry->d_name, err);
    if (!w->recursive) return TP_OK;
    tp_strings_add(&w->pending, "%s", w->path.data);
    tp_strings_add(&w->pending, "%s", w->name.data);
    return tp_strings_status(&w->pending, err);
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static tp_status fail_to_list(const char *folder, tp_error *err) {
    if (!tp_errno_blames_input(errno)) return tp_fail_errno(err, "list the folder", folder);
    return tp_fail(err, TP_ERR_DATA, "file_unreadable", "%s: %s; make the folder readable, or move it away", folder,
                   strerror(errno));
}

static tp_status list_folder(walk *w, const char *folder, const char *prefix, tp_error *err) {
    TP_TRY(tp_path_real(folder, &w->real, err));
    TP_TRY(tp_path_join(w->real.data, TP_STATE_FOLDER, &w->path, err));
    bool is_known = tp_names_find(&w->files->folders, w->real.data) != TP_NO_INDEX;
    if (prefix[0] && (is_known || tp_is_folder(w->path.data))) {
        tp_strings_add(w->warnings, "%s: not searched, since %s", folder,
                       is_known ? "it has been under another name" : "it is the output of a build");
        return TP_OK;
    }
    if (is_known) return TP_OK;
    TP_TRY(tp_names_add(&w->files->folders, w->real.data, NULL, err));
    struct dirent **entries;
    int n_entries = scandir(w->real.data, &entries, NULL, compare_entries);
    if (n_entries < 0) return fail_to_list(folder, err);
    tp_status status = TP_OK;
    for (int i = 0; i < n_entries; i++) {
        if (status == TP_OK) status = visit(w, prefix, entries[i], err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static int compare_files(const void *a, const void *b) {
    const tp_source_file *x = a, *y = b;
    int order = strcmp(x->name, y->name);
    return order ? order : strcmp(x->path, y->path);
}

tp_status tp_source_list(tp_source_files *files, const char *folder, bool recursive, tp_strings *warnings,
                         tp_error *err) {
    walk w = {.files = files, .recursive = recursive, .warnings = warnings};
    size_t first = files->count;
    tp_status status = list_folder(&w, folder, "", err);
    for (size_t i = 0; i < w.pending.count && status == TP_OK; i += 2)
        status = list_folder(&w, w.pending.items[i], w.pending.items[i + 1], err);
    if (files->count > first) qsort(files->items + first, files->count - first, sizeof *files->items, compare_files);
    tp_strings_free(&w.pending);
    tp_buf_free(&w.real);
    tp_buf_free(&w.path);
    tp_buf_free(&w.name);
    tp_buf_free(&w.folded);
    return status;
}

void tp_source_files_free(tp_source_files *files) {
    free(files->items);
    tp_names_free(&files->folders);
    tp_strings_free(&files->strings);
}
