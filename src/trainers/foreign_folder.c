#include "trainers/foreign_folder.h"

#include "base/path.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

tp_status tp_folder_files(tp_verify *verify, const char *extension, const char *other_extension, tp_strings *paths,
                          tp_error *err) {
    struct dirent **names;
    int count = scandir(verify->dir, &names, NULL, alphasort);
    if (count < 0) return tp_fail_errno(err, "list", verify->dir);
    for (int i = 0; i < count; i++) {
        const char *own = tp_path_extension(names[i]->d_name);
        if (strcasecmp(own, extension) == 0 || (other_extension && strcasecmp(own, other_extension) == 0))
            tp_strings_add(paths, "%s/%s", verify->dir, names[i]->d_name);
        free(names[i]);
    }
    free(names);
    return tp_strings_status(paths, err);
}

static bool starts_as_manifest(const char *path) {
    char start[1 << 14] = {0};
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    size_t n_kept = 0;
    for (size_t i = 0; i < size; i++)
        if (start[i]) start[n_kept++] = start[i]; /* so that one in UTF-16 is reported rather than passed over */
    return memmem(start, n_kept, "\"audio_filepath\"", strlen("\"audio_filepath\"")) != NULL;
}

tp_status tp_folder_manifests(tp_verify *verify, tp_strings *paths, tp_error *err) {
    tp_strings all = {0};
    tp_status status = tp_folder_files(verify, ".json", ".jsonl", &all, err);
    for (size_t i = 0; i < all.count; i++)
        if (!tp_scheme_reserves(&verify->trainer->scheme, tp_path_name(all.items[i])) &&
            starts_as_manifest(all.items[i]))
            tp_strings_add(paths, "%s", all.items[i]);
    tp_strings_free(&all);
    return status == TP_OK ? tp_strings_status(paths, err) : status;
}

bool tp_folder_has_manifest(tp_verify *verify) {
    tp_strings paths = {0};
    tp_error ignored;
    verify->strings.failed |= tp_folder_manifests(verify, &paths, &ignored) != TP_OK && paths.failed;
    bool has_any = paths.count > 0;
    tp_strings_free(&paths);
    return has_any;
}

bool tp_folder_has_kind(tp_verify *verify, const tp_scheme *scheme, tp_kind kind) {
    return tp_is_folder(tp_verify_path(verify, tp_scheme_folder(scheme, kind)));
}

static bool says_training(const char *path) {
    return strcasestr(tp_path_name(path), "train");
}

static bool says_validation(const char *path) {
    const char *name = tp_path_name(path);
    return !says_training(path) && (strcasestr(name, "val") || strcasestr(name, "dev") || strcasestr(name, "test"));
}

bool tp_is_named_for_validation(const tp_strings *paths, size_t index) {
    bool has_training = false;
    for (size_t i = 0; i < paths->count; i++) {
        if (!says_training(paths->items[i]) && !says_validation(paths->items[i])) return false;
        has_training |= says_training(paths->items[i]);
    }
    return has_training && says_validation(paths->items[index]);
}
