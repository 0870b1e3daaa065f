#include "corpus/sources/audio_ids.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>

static const char *const audio_folders[] = {"wavs", "Wavs", "WAVS", "wav", "audio", "clips"};

static size_t depth_of(const tp_source_file *file) {
    size_t depth = 0;
    for (const char *c = file->name; *c; c++) depth += *c == '/';
    return depth;
}

static tp_status add_id(tp_audio_ids *ids, const char *id, size_t file, tp_error *err) {
    size_t index, n_ids = ids->names.count;
    if (!tp_grow(&ids->matches, &ids->matches_capacity, n_ids + 1, sizeof *ids->matches)) return tp_fail_memory(err);
    TP_TRY(tp_names_add(&ids->names, id, &index, err));
    const tp_source_file *files = ids->corpus->files.items;
    tp_audio_match *m = &ids->matches[index];
    if (index == n_ids || depth_of(&files[file]) < depth_of(&files[m->file]))
        *m = (tp_audio_match){file, TP_NO_INDEX};
    else if (depth_of(&files[file]) == depth_of(&files[m->file]))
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

tp_status tp_audio_ids_list(tp_audio_ids *ids, tp_source_corpus *corpus, tp_error *err) {
    ids->corpus = corpus;
    const char *audio_dir = ids->corpus->request->options.audio_dir;
    TP_TRY(audio_dir ? tp_path_join("", audio_dir, &ids->base, err)
                     : tp_path_folder(ids->corpus->table_path, &ids->base, err));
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
    TP_TRY(tp_path_join(ids->base.data, ids->path.data, &ids->scratch, err));
    TP_TRY(tp_path_folder(ids->scratch.data, &ids->path, err));
    if (!tp_is_folder(ids->path.data)) return TP_OK;
    TP_TRY(tp_path_real(ids->path.data, &ids->path, err));
    TP_TRY(list_audio(ids, ids->path.data, false, err));
    TP_TRY(tp_path_join(ids->path.data, tp_path_name(ids->id.data), &ids->scratch, err));
    TP_TRY(tp_source_fold_name(ids->scratch.data, &ids->path, err));
    *found = look_up(ids, &ids->path);
    return TP_OK;
}

tp_status tp_audio_ids_find(tp_audio_ids *ids, const char *id, tp_audio_match *found, tp_error *err) {
    *found = (tp_audio_match){TP_NO_INDEX, TP_NO_INDEX};
    TP_TRY(tp_source_fold_name(id, &ids->id, err));
    if (strchr(ids->id.data, '/')) TP_TRY(follow_path(ids, found, err));
    if (found->file == TP_NO_INDEX) *found = look_up(ids, &ids->id);
    return TP_OK;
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
    tp_buf *buffers[] = {&ids->base, &ids->real_base, &ids->searched, &ids->id, &ids->path, &ids->scratch};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
    tp_names_free(&ids->names);
    free(ids->matches);
}
