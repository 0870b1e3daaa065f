/* Finding the file that a manifest names, although the manifest was written on another system. */
#include "base/file.h"
#include "base/path.h"

#include <ctype.h>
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

/* What Windows or macOS takes for the same path. The name alone is respelled too, since files that come from macOS are
 * put into folders that were named here. */
enum { LOWER_EXTENSION, UPPER_EXTENSION, TEXTGRID, COMPOSED_NAME, DECOMPOSED_NAME, COMPOSED, DECOMPOSED, N_SPELLINGS };

static void respell(tp_buf *path, int spelling) {
    static const char praat[] = ".TextGrid";
    char *extension = path->data + (tp_path_extension(path->data) - path->data);
    for (char *c = extension; spelling <= UPPER_EXTENSION && *c; c++)
        if (isascii(*c)) *c = (char)(spelling == LOWER_EXTENSION ? tolower(*c) : toupper(*c));
    if (spelling == TEXTGRID && strcasecmp(extension, praat) == 0) memcpy(extension, praat, sizeof praat);
    if (spelling < COMPOSED_NAME) return;
    size_t start = spelling >= COMPOSED ? 0 : (size_t)(tp_path_name(path->data) - path->data);
    tp_path_respell(path, start, spelling == COMPOSED_NAME || spelling == COMPOSED ? TP_COMPOSED : TP_DECOMPOSED);
}

static tp_status try_spellings(search *s, tp_buf *found, tp_error *err) {
    for (int spelling = 0, number; spelling < N_SPELLINGS && s->number != 0; spelling++) {
        TP_TRY(tp_path_join("", s->plain.data, found, err));
        respell(found, spelling);
        TP_TRY(tp_buf_status(found, err));
        if (strcmp(found->data, s->plain.data) == 0) continue;
        TP_TRY(try_both(s->folder, found, &s->beside, &number, err));
        if (number == 0) s->number = 0;
    }
    return TP_OK;
}

static tp_status fail_missing(search *s, const char *code, tp_error *err) {
    TP_TRY(tp_path_join(s->folder, s->plain.data, &s->beside, err));
    const char *reason = s->number == ENOENT   ? "no such file"
                         : s->number == ENODEV ? "not a regular file"
                                               : strerror(s->number);
    if (strpbrk(s->written, "\b\f\n\r\t"))
        return tp_fail(
            err, TP_ERR_DATA, code,
            "%s: %s, and the path has a control character, as a single backslash makes in JSON; write / in its place",
            s->written, reason);
    if (strcmp(s->plain.data, s->beside.data) == 0)
        return tp_fail(err, TP_ERR_DATA, code, "%s: %s%s; correct the path in the manifest", s->written, reason,
                       s->plain.data[0] == '/' ? "" : " (looked in the working directory)");
    return tp_fail(err, TP_ERR_DATA, code,
                   "%s: %s (looked in the working directory and for %s); correct the path in the manifest", s->written,
                   reason, s->beside.data);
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
    return s->number == 0 ? TP_OK : fail_missing(s, missing_code, err);
}

tp_status tp_path_locate(const char *written, const char *folder, const char *missing_code, tp_buf *found,
                         tp_error *err) {
    search s = {written, folder};
    tp_status status = locate(&s, missing_code, found, err);
    tp_buf_free(&s.plain);
    tp_buf_free(&s.beside);
    return status;
}
