#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static tp_status replace(tp_buf *buf, const char *text, size_t size, tp_error *err) {
    tp_buf_clear(buf);
    tp_buf_append(buf, text, size);
    return tp_buf_status(buf, err);
}

const char *tp_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *tp_path_extension(const char *path) {
    const char *name = tp_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name && dot[1] ? dot : name + strlen(name);
}

tp_status tp_path_stem(const char *path, tp_buf *stem, tp_error *err) {
    const char *name = tp_path_name(path), *backslash = strrchr(name, '\\');
    if (backslash) name = backslash + 1;
    return replace(stem, name, (size_t)(tp_path_extension(name) - name), err);
}

tp_status tp_path_folder(const char *path, tp_buf *folder, tp_error *err) {
    size_t size = (size_t)(tp_path_name(path) - path);
    return size == 0 ? replace(folder, ".", 1, err) : replace(folder, path, size > 1 ? size - 1 : 1, err);
}

tp_status tp_path_join(const char *folder, const char *relative, tp_buf *path, tp_error *err) {
    tp_buf_clear(path);
    if (relative[0] != '/' && folder[0] && strcmp(folder, ".") != 0) {
        tp_buf_puts(path, folder);
        if (folder[strlen(folder) - 1] != '/') tp_buf_putc(path, '/');
    }
    tp_buf_puts(path, relative);
    return tp_buf_status(path, err);
}

tp_status tp_path_expand_home(const char *path, tp_buf *expanded, tp_error *err) {
    const char *home = strncmp(path, "~/", 2) == 0 ? getenv("HOME") : NULL;
    return home ? tp_path_join(home, path + 2, expanded, err) : replace(expanded, path, strlen(path), err);
}

tp_status tp_path_real(const char *path, tp_buf *real, tp_error *err) {
    char resolved[PATH_MAX];
    if (!realpath(path, resolved)) return tp_fail_errno(err, "resolve the path", path);
    return replace(real, resolved, strlen(resolved), err);
}

static bool map_unicode(tp_buf *path, size_t start, utf8proc_option_t options) {
    const utf8proc_uint8_t *rest = (const utf8proc_uint8_t *)tp_buf_text(path) + start, *c = rest;
    while (*c && *c < 0x80) c++;
    if (!*c) return false;
    utf8proc_uint8_t *spelled = NULL;
    utf8proc_ssize_t size =
        utf8proc_map(rest, (utf8proc_ssize_t)(path->size - start), &spelled, options | UTF8PROC_STABLE);
    path->failed |= size == UTF8PROC_ERROR_NOMEM;
    bool differs = size >= 0 && strcmp((const char *)spelled, (const char *)rest) != 0;
    if (differs) {
        tp_buf_truncate(path, start);
        tp_buf_append(path, spelled, (size_t)size);
    }
    free(spelled);
    return differs;
}

bool tp_path_respell(tp_buf *path, size_t start, tp_accent_form form) {
    return map_unicode(path, start, form == TP_COMPOSED ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE);
}

void tp_path_fold(tp_buf *path) {
    if (map_unicode(path, 0, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD)) return;
    for (size_t i = 0; i < path->size; i++)
        if (path->data[i] >= 'A' && path->data[i] <= 'Z') path->data[i] += 'a' - 'A';
}

void tp_shell_word(tp_buf *command, const char *text) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=/.,:@%";
    if (text[0] && text[strspn(text, plain)] == '\0') {
        tp_buf_puts(command, text);
        return;
    }
    if (strchr(text, '\'') && !strpbrk(text, "\"$`\\!")) { /* easier to read than escaped apostrophes */
        tp_buf_printf(command, "\"%s\"", text);
        return;
    }
    tp_buf_putc(command, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            tp_buf_puts(command, "'\\''");
        else
            tp_buf_putc(command, *text);
    }
    tp_buf_putc(command, '\'');
}
