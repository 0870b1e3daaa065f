#include "corpus/sources/audio_ids.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PATHS_TRIED = 20 };

static const char *const audio_folders[] = {"wavs", "Wavs", "WAVS", "wav", "audio", "clips"};

static size_t depth_of(const char *name) {
    size_t depth = 0;
    for (const char *c = name; *c; c++) depth += *c == '/';
    return depth;
}

static tp_status add_id(tp_audio_ids *ids, const char *id, size_t file, tp_error *err) {
    size_t index, n_ids = ids->names.count;
    if (!tp_grow(&ids->matches, &ids->matches_capacity, n_ids + 1, sizeof *ids->matches)) return tp_fail_memory(err);
    TP_TRY(tp_names_add(&ids->names, id, &index, err));
    const tp_source_file *files = ids->corpus->files.items;
    tp_audio_match *m = &ids->matches[index];
    if (index == n_ids || depth_of(files[file].name) < depth_of(files[m->file].name))
        *m = (tp_audio_match){file, TP_NO_INDEX};
    else if (depth_of(files[file].name) == depth_of(files[m->file].name))
        m->rival = file;
    return TP_OK;
}

/* A file answers to its absolute path and to each tail of its name, with or without the extension. */
static tp_status index_file(tp_audio_ids *ids, size_t index, tp_error *err) {
    const tp_source_file *file = &ids->corpus->files.items[index];
    TP_TRY(tp_source_fold_name(file->path, &ids->scratch, err));
    TP_TRY(add_id(ids, ids->scratch.data, index, err));
    tp_buf_truncate(&ids->scratch, (size_t)(tp_path_extension(ids->scratch.data) - ids->scratch.data));
    TP_TRY(add_id(ids, ids->scratch.data, index, err));
    for (size_t start = 0; file->stem[start]; start++) {
        if (start > 0 && file->stem[start - 1] != '/') continue;
        TP_TRY(add_id(ids, file->name + start, index, err));
        TP_TRY(add_id(ids, file->stem + start, index, err));
    }
    return TP_OK;
}

static tp_status list_audio(tp_audio_ids *ids, const char *folder, bool recursive, tp_error *err) {
    tp_source_files *files = &ids->corpus->files;
    TP_TRY(tp_source_list(files, folder, recursive, &ids->corpus->warnings, err));
    for (; ids->n_files_indexed < files->count; ids->n_files_indexed++)
        if (files->items[ids->n_files_indexed].is_audio) TP_TRY(index_file(ids, ids->n_files_indexed, err));
    return TP_OK;
}

/* Festival keeps its prompts in etc/, beside wav/. */
static tp_status find_base(tp_audio_ids *ids, tp_error *err) {
    const char *audio_dir = ids->corpus->request->options.audio_dir;
    if (audio_dir) return tp_path_join("", audio_dir, &ids->base, err);
    TP_TRY(tp_path_folder(ids->corpus->table_path, &ids->base, err));
    TP_TRY(tp_path_real(ids->base.data, &ids->path, err));
    TP_TRY(tp_path_join(ids->base.data, "../wav", &ids->scratch, err));
    if (strcmp(tp_path_name(ids->path.data), "etc") != 0 || !tp_is_folder(ids->scratch.data)) return TP_OK;
    return tp_path_folder(ids->path.data, &ids->base, err);
}

tp_status tp_audio_ids_list(tp_audio_ids *ids, tp_source_corpus *corpus, tp_error *err) {
    ids->corpus = corpus;
    const char *audio_dir = ids->corpus->request->options.audio_dir;
    TP_TRY(find_base(ids, err));
    TP_TRY(tp_path_join("", ids->base.data, &ids->root, err));
    ids->is_root_known = audio_dir != NULL;
    tp_buf_puts(&ids->searched, ids->base.data);
    TP_TRY(list_audio(ids, ids->base.data, audio_dir != NULL, err));
    for (size_t i = 0; i < TP_COUNT(audio_folders) && !audio_dir; i++) {
        TP_TRY(tp_path_join(ids->base.data, audio_folders[i], &ids->path, err));
        if (!tp_is_folder(ids->path.data)) continue;
        tp_buf_printf(&ids->searched, " or %s", ids->path.data);
        TP_TRY(list_audio(ids, ids->path.data, true, err));
    }
    TP_TRY(tp_path_real(ids->base.data, &ids->real_base, err));
    tp_buf_putc(&ids->real_base, '/');
    TP_TRY(tp_buf_status(&ids->real_base, err));
    return tp_buf_status(&ids->searched, err);
}

/* An id that names a.wav also finds a.flac, since corpora are converted and their metadata is not. May shorten `id`. */
static tp_audio_match look_up(const tp_audio_ids *ids, tp_buf *id) {
    size_t index = tp_names_find(&ids->names, id->data);
    if (index == TP_NO_INDEX && tp_source_has_audio_extension(id->data)) {
        tp_buf_truncate(id, (size_t)(tp_path_extension(id->data) - id->data));
        index = tp_names_find(&ids->names, id->data);
    }
    return index == TP_NO_INDEX ? (tp_audio_match){TP_NO_INDEX, TP_NO_INDEX} : ids->matches[index];
}

/* Follows an id that is a path, which may lead to a folder that has not been listed. */
static tp_status follow_path(tp_audio_ids *ids, tp_audio_match *found, tp_error *err) {
    TP_TRY(tp_path_expand_home(ids->id.data, &ids->path, err));
    TP_TRY(tp_path_join(ids->root.data, ids->path.data, &ids->scratch, err));
    TP_TRY(tp_path_folder(ids->scratch.data, &ids->path, err));
    if (!tp_is_folder(ids->path.data)) return TP_OK;
    TP_TRY(tp_path_real(ids->path.data, &ids->path, err));
    TP_TRY(list_audio(ids, ids->path.data, false, err));
    TP_TRY(tp_path_join(ids->path.data, tp_path_name(ids->id.data), &ids->scratch, err));
    TP_TRY(tp_source_fold_name(ids->scratch.data, &ids->path, err));
    *found = look_up(ids, &ids->path);
    return TP_OK;
}

/* Tries the list's folder, the three above it and the working directory. ids->id is a relative path. */
static tp_status find_root(tp_audio_ids *ids, tp_error *err) {
    static const char *const ways_up[] = {"", "..", "../..", "../../.."};
    tp_buf_clear(&ids->scratch);
    tp_buf_printf(&ids->scratch, "%s/%.*s", ids->base.data, (int)strcspn(ids->id.data, "/"), ids->id.data);
    TP_TRY(tp_buf_status(&ids->scratch, err));
    ids->is_root_known = tp_is_folder(ids->scratch.data) || tp_names_find(&ids->names, ids->id.data) != TP_NO_INDEX;
    for (size_t i = 1; i <= TP_COUNT(ways_up) && !ids->is_root_known; i++) {
        TP_TRY(i < TP_COUNT(ways_up) ? tp_path_join(ids->base.data, ways_up[i], &ids->path, err)
                                     : tp_path_join("", ".", &ids->path, err));
        TP_TRY(tp_path_join(ids->path.data, ids->id.data, &ids->scratch, err));
        ids->is_root_known = tp_file_stamp(ids->scratch.data, &(tp_stamp){0});
        if (ids->is_root_known) TP_TRY(tp_path_join("", ids->path.data, &ids->root, err));
    }
    return TP_OK;
}

tp_status tp_audio_ids_survey(tp_audio_ids *ids, const char *id, tp_error *err) {
    if (!strpbrk(id, "/\\") || !tp_source_has_audio_extension(id)) return TP_OK;
    while (id[0] == '.' && id[1] == '/') id += 2;
    TP_TRY(tp_source_fold_name(id, &ids->id, err));
    if (ids->n_surveyed++ == 0) tp_buf_puts(&ids->prefix, ids->id.data);
    TP_TRY(tp_buf_status(&ids->prefix, err));
    tp_buf_truncate(&ids->prefix, tp_source_shared_folder_bytes(tp_buf_text(&ids->prefix), ids->id.data));
    return ids->is_root_known || id[0] == '/' || ids->n_surveyed > MAX_PATHS_TRIED ? TP_OK : find_root(ids, err);
}

/* Looks the id up without the folders that all ids share, if those are not there. Unless the user has named the audio's
 * folder, the rest must be a file's whole name, so that ann/1.wav never finds bo/1.wav. */
static tp_status drop_prefix(tp_audio_ids *ids, const char *id, tp_audio_match *found, tp_error *err) {
    tp_source_corpus *corpus = ids->corpus;
    while (id[0] == '.' && id[1] == '/') id += 2;
    TP_TRY(tp_source_fold_name(id, &ids->id, err));
    TP_TRY(tp_path_join(ids->root.data, ids->prefix.data, &ids->path, err));
    if (strncmp(ids->id.data, ids->prefix.data, ids->prefix.size) != 0 || tp_is_folder(ids->path.data)) return TP_OK;
    for (size_t start = 1; start <= ids->prefix.size; start++) {
        if (ids->id.data[start - 1] != '/') continue;
        TP_TRY(tp_path_join("", ids->id.data + start, &ids->path, err));
        tp_audio_match match = look_up(ids, &ids->path);
        if (match.file == TP_NO_INDEX) continue;
        const tp_source_file *file = &corpus->files.items[match.file];
        if (!corpus->request->options.audio_dir && depth_of(file->name) != depth_of(ids->path.data)) continue;
        if (!ids->has_dropped_prefix)
            tp_strings_add(&corpus->warnings, "%s: there is no folder %s, so \"%s\" is taken for %s, and so on",
                           corpus->table_path, ids->prefix.data, id, file->path);
        ids->has_dropped_prefix = true;
        *found = match;
        break;
    }
    return TP_OK;
}

tp_status tp_audio_ids_find(tp_audio_ids *ids, const char *id, tp_audio_match *found, tp_error *err) {
    *found = (tp_audio_match){TP_NO_INDEX, TP_NO_INDEX};
    TP_TRY(tp_source_fold_name(id, &ids->id, err));
    if (strchr(ids->id.data, '/')) TP_TRY(follow_path(ids, found, err));
    if (found->file == TP_NO_INDEX) *found = look_up(ids, &ids->id);
    return found->file == TP_NO_INDEX && ids->prefix.size > 0 ? drop_prefix(ids, id, found, err) : TP_OK;
}

const char *tp_audio_ids_place(tp_audio_ids *ids, const char *id, const tp_source_file *file) {
    bool is_absolute = id[0] == '/' || id[0] == '~' || (id[0] && id[1] == ':');
    if (!is_absolute && strchr(file->name, '/')) return file->name;
    if (!is_absolute && strpbrk(id, "/\\")) return tp_strings_add(&ids->corpus->strings, "%s", id);
    if (!is_absolute) return file->name;
    const char *path = id[0] == '/' ? tp_strings_add(&ids->corpus->strings, "%s", id) : file->path;
    return path + tp_source_shared_folder_bytes(path, ids->real_base.data);
}

void tp_audio_ids_free(tp_audio_ids *ids) {
    tp_buf *buffers[] = {&ids->base,     &ids->real_base, &ids->root, &ids->prefix,
                         &ids->searched, &ids->id,        &ids->path, &ids->scratch};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
    tp_names_free(&ids->names);
    free(ids->matches);
}
