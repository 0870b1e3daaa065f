/* Finding the file that a manifest names, although the manifest was written on another system. */
#include "base/file.h"
#include "base/path.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

/* Sets *number to 0 if `path` is a file, else to the errno that says why not. */
static tp_status probe(const char *path, int *number, tp_error *err) {
    tp_stamp stamp;
    *number = tp_file_stamp(path, &stamp) ? 0 : errno;
    return *number == 0 || tp_errno_blames_input(*number) ? TP_OK : tp_fail_errno(err, "examine", path);
}

/* Tries `found` as it is and below `folder`, and leaves it as whichever exists. `beside` is the second place. */
static tp_status try_both(const char *folder, tp_buf *found, tp_buf *beside, int *number, tp_error *err) {
    TP_TRY(probe(found->data, number, err));
    TP_TRY(tp_path_join(folder, found->data, beside, err));
    if (strcmp(found->data, beside->data) == 0) return TP_OK;
    int beside_number;
    TP_TRY(probe(beside->data, &beside_number, err));
    if (beside_number != 0) {
        if (*number == ENOENT) *number = beside_number;
        return TP_OK;
    }
    if (*number == 0 && !tp_same_file(found->data, beside->data))
        return tp_fail(err, TP_ERR_DATA, "ambiguous_path",
                       "%s: this names one file in the working directory and another, %s, beside the manifest; use an "
                       "absolute path, or run from the manifest's folder",
                       found->data, beside->data);
    *number = 0;
    return tp_path_join("", beside->data, found, err);
}

typedef struct {
    const char *written, *folder;
    tp_buf plain;  /* with forward slashes, and "~" expanded */
    tp_buf beside; /* the last path tried below the folder */
    int number;    /* as probe gives it */
} search;

enum { AS_WRITTEN, LOWER_CASE, UPPER_CASE, PRAAT_CASE, N_CASES };

/* Returns whether that changed anything. */
static bool recase_extension(tp_buf *path, int letter_case) {
    static const char praat[] = ".TextGrid";
    char *extension = path->data + (tp_path_extension(path->data) - path->data);
    if (letter_case == AS_WRITTEN || (letter_case == PRAAT_CASE && strcasecmp(extension, praat) != 0)) return false;
    bool is_changed = false;
    for (size_t i = 0; extension[i]; i++) {
        unsigned char old = (unsigned char)extension[i];
        if (old >= 0x80) continue;
        extension[i] = (char)(letter_case == LOWER_CASE   ? tolower(old)
                              : letter_case == UPPER_CASE ? toupper(old)
                                                          : praat[i]);
        is_changed |= extension[i] != (char)old;
    }
    return is_changed;
}

/* Windows and macOS ignore the case of an extension, and macOS how accents are encoded. The name alone is respelled
 * too, since files that come from there are put into folders that were named here. */
static tp_status try_spellings(search *s, tp_buf *found, tp_error *err) {
    enum { N_FORMS = 5 };
    size_t name_start = (size_t)(tp_path_name(s->plain.data) - s->plain.data);
    for (int i = 1; i < N_FORMS * N_CASES && s->number != 0; i++) {
        int form = i / N_CASES, letter_case = i % N_CASES, number;
        TP_TRY(tp_path_join("", s->plain.data, found, err));
        bool is_new =
            form == 0 || tp_path_respell(found, form > 2 ? 0 : name_start, form % 2 ? TP_COMPOSED : TP_DECOMPOSED);
        TP_TRY(tp_buf_status(found, err));
        if (!is_new || (letter_case != AS_WRITTEN && !recase_extension(found, letter_case))) continue;
        TP_TRY(try_both(s->folder, found, &s->beside, &number, err));
        if (number == 0) s->number = 0;
    }
    return TP_OK;
}

/* It stops early, or each missing file of a corpus would list the whole of a large folder. */
static bool look_below(const char *path, tp_buf *near) {
    enum { MAX_NAMES = 128 };
    const char *name = tp_path_name(path);
    int folder_bytes = (int)(name - path);
    tp_buf_printf(near, "%.*s.", folder_bytes, path);
    DIR *folder = opendir(tp_buf_text(near));
    bool is_found = false;
    const struct dirent *child;
    for (int i = 0; folder && !is_found && i < MAX_NAMES && (child = readdir(folder)); i++) {
        if (child->d_name[0] == '.' || child->d_type == DT_REG) continue;
        tp_buf_clear(near);
        tp_buf_printf(near, "%.*s%s/%s", folder_bytes, path, child->d_name, name);
        is_found = tp_file_stamp(tp_buf_text(near), &(tp_stamp){0});
    }
    if (folder) closedir(folder);
    return is_found;
}

/* Leaves in `near` a file of the same name one folder away from where it should be, or nothing. */
static void look_nearby(const search *s, tp_buf *near) {
    const char *path = s->beside.data, *name = tp_path_name(path), *relative = s->plain.data;
    const char *below = strchr(relative, '/');
    int folder_bytes = (int)(name - path);
    tp_stamp stamp;
    for (int i = 0; i < (relative[0] == '/' ? 2 : 4); i++) {
        tp_buf_clear(near);
        if (i < 2) tp_buf_printf(near, "%.*s%s/%s", folder_bytes, path, i ? "wavs" : "..", name);
        if (i == 2) tp_buf_printf(near, "%s/../%s", s->folder, relative);
        if (i == 3 && below) tp_buf_printf(near, "%s%s", s->folder, below);
        if (tp_file_stamp(tp_buf_text(near), &stamp)) return;
    }
    tp_buf_clear(near);
    if (!look_below(path, near)) tp_buf_clear(near);
}

static tp_status fail_missing(search *s, const char *code, tp_buf *scratch, tp_error *err) {
    TP_TRY(tp_path_join(s->folder, s->plain.data, &s->beside, err));
    look_nearby(s, scratch);
    const char *reason = s->number == ENOENT   ? "no such file"
                         : s->number == ENODEV ? "not a regular file"
                                               : strerror(s->number);
    const char *though = scratch->size ? ", though there is " : "", *near = tp_buf_text(scratch);
    if (strpbrk(s->written, "\b\f\n\r\t"))
        return tp_fail(
            err, TP_ERR_DATA, code,
            "%s: %s, and the path has a control character, as a single backslash makes in JSON; write / in its place",
            s->written, reason);
    if (strcmp(s->plain.data, s->beside.data) == 0)
        return tp_fail(err, TP_ERR_DATA, code, "%s: %s%s%s%s; correct the path in the manifest", s->written, reason,
                       s->plain.data[0] == '/' ? "" : " (looked in the working directory)", though, near);
    return tp_fail(err, TP_ERR_DATA, code,
                   "%s: %s (looked in the working directory and for %s)%s%s; correct the path in the manifest",
                   s->written, reason, s->beside.data, though, near);
}

static tp_status locate(search *s, const char *missing_code, tp_buf *found, tp_error *err) {
    TP_TRY(tp_path_expand_home(s->written, found, err));
    TP_TRY(try_both(s->folder, found, &s->beside, &s->number, err));
    if (s->number == 0) return TP_OK;
    TP_TRY(tp_path_join("", s->written, found, err));
    for (char *c = found->data; (c = strchr(c, '\\'));) *c = '/';
    TP_TRY(tp_path_expand_home(found->data, &s->plain, err));
    TP_TRY(tp_path_join("", s->plain.data, found, err));
    if (strchr(s->written, '\\')) TP_TRY(try_both(s->folder, found, &s->beside, &s->number, err));
    TP_TRY(try_spellings(s, found, err));
    return s->number == 0 ? TP_OK : fail_missing(s, missing_code, found, err);
}

tp_status tp_path_locate(const char *written, const char *folder, const char *missing_code, tp_buf *found,
                         tp_error *err) {
    search s = {written, folder};
    tp_status status = locate(&s, missing_code, found, err);
    tp_buf_free(&s.plain);
    tp_buf_free(&s.beside);
    return status;
}
