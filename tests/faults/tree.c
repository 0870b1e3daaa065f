#include "faults/tree.h"

#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY ".ttsprep-tmp-"

static FTS *start_walk(const char *dir) {
    FTS *walk = fts_open((char *[]){(char *)dir, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    check(walk, "cannot list %s", dir);
    return walk;
}

static void read_contents(const char *path, tree_file *file) {
    tp_error err;
    char target[PATH_MAX];
    if (!file->is_link) {
        assert_ok(tp_file_read(path, SIZE_MAX, &file->contents, &err));
        return;
    }
    ssize_t size = readlink(path, target, sizeof target);
    check(size > 0, "cannot read the link %s", path);
    tp_buf_append(&file->contents, target, (size_t)size);
}

tree tree_read(const char *dir) {
    tree t = {0};
    FTS *walk = start_walk(dir);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F && entry->fts_info != FTS_SL) continue;
        check(tp_grow(&t.files, &t.capacity, t.count + 1, sizeof *t.files), "out of memory");
        tree_file *file = &t.files[t.count++];
        *file = (tree_file){strdup(entry->fts_path + strlen(dir) + 1), .is_link = entry->fts_info == FTS_SL,
                            .modified = entry->fts_statp->st_mtim};
        read_contents(entry->fts_path, file);
    }
    fts_close(walk);
    return t;
}

void tree_free(tree *t) {
    for (size_t i = 0; i < t->count; i++) {
        free(t->files[i].name);
        tp_buf_free(&t->files[i].contents);
    }
    free(t->files);
    *t = (tree){0};
}

void tree_restore(const tree *t, const char *dir) {
    FTS *walk = start_walk(dir);
    for (FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info != FTS_D && entry->fts_info != FTS_NS) assert_int_equal(remove(entry->fts_path), 0);
    fts_close(walk);
    tp_error err;
    tp_buf path = {0}, folder = {0};
    for (size_t i = 0; i < t->count; i++) {
        const tree_file *file = &t->files[i];
        assert_ok(tp_path_join(dir, file->name, &path, &err));
        assert_ok(tp_path_folder(path.data, &folder, &err));
        if (!tp_is_folder(folder.data)) assert_ok(tp_make_folders(folder.data, &err));
        assert_ok(file->is_link ? tp_file_link(path.data, file->contents.data, &err)
                                : tp_file_write_buf(path.data, &file->contents, &err));
        const struct timespec times[] = {file->modified, file->modified};
        assert_int_equal(utimensat(AT_FDCWD, path.data, times, AT_SYMLINK_NOFOLLOW), 0);
    }
    tp_buf_free(&path);
    tp_buf_free(&folder);
}

const tree_file *tree_find(const tree *t, const char *name) {
    for (size_t i = 0; i < t->count; i++)
        if (strcmp(t->files[i].name, name) == 0) return &t->files[i];
    return NULL;
}

static bool is_exempt(const char *name, const char *spared) {
    static const char *const endings[] = {"ledger", "lock", "build.json"};
    for (size_t i = 0; i < TP_COUNT(endings); i++)
        if (strlen(name) >= strlen(endings[i]) && strcmp(name + strlen(name) - strlen(endings[i]), endings[i]) == 0)
            return true;
    return spared && (strstr(name, TEMPORARY) || (*spared && strstr(spared, name)));
}

static bool holds(const tree *t, const tree_file *file) {
    const tree_file *same = tree_find(t, file->name);
    return same && same->is_link == file->is_link && same->contents.size == file->contents.size &&
           memcmp(tp_buf_text(&same->contents), tp_buf_text(&file->contents), file->contents.size) == 0;
}

/* Unless `spared` is NULL, it passes over the files that it names and over temporary files. */
static const char *stray_file(const tree *t, const tree *a, const tree *b, const char *spared) {
    for (size_t i = 0; i < t->count; i++)
        if (!is_exempt(t->files[i].name, spared) && !holds(a, &t->files[i]) && !holds(b, &t->files[i]))
            return t->files[i].name;
    return NULL;
}

static const char *difference(const tree *a, const tree *b, const char *spared) {
    const char *name = stray_file(a, b, b, spared);
    return name ? name : stray_file(b, a, a, spared);
}

const char *tree_difference(const tree *a, const tree *b) {
    return difference(a, b, NULL);
}

const char *tree_final_difference(const tree *a, const tree *b) {
    return difference(a, b, "");
}

/* A run that fails saves the alignments that it has made so far, and a relocation the places that it is between. */
const char *tree_partial_file(const tree *t, const tree *before, const tree *after) {
    return stray_file(t, before, after, ".ttsprep/aligned .ttsprep/places");
}

bool trees_are_alike(const tree *a, const tree *b) {
    for (size_t i = 0; i < a->count; i++) {
        const tree_file *other = tree_find(b, a->files[i].name);
        if (!other || other->contents.size != a->files[i].contents.size) return false;
    }
    return a->count == b->count && !tree_difference(a, b);
}
