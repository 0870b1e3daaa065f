#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A message that was cut to fit must not end in half a UTF-8 character, or it could not go into JSON. */
static void mark_cut(char *message, size_t capacity) {
    size_t end = capacity - sizeof "...";
    while (end > 0 && ((unsigned char)message[end] & 0xC0) == 0x80) end--;
    memcpy(message + end, "...", sizeof "...");
}

void tp_error_set(tp_error *err, tp_status status, const char *code, const char *format, ...) {
    tp_error fresh = {.status = status}; /* built apart, because the arguments may point into *err */
    snprintf(fresh.code, sizeof fresh.code, "%s", code);
    va_list args;
    va_start(args, format);
    int length = vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    if (length >= (int)sizeof fresh.message) mark_cut(fresh.message, sizeof fresh.message);
    *err = fresh;
}

static const char *fix_for(int number) {
    switch (number) {
    case ENOSPC:
    case EDQUOT: return "free some disk space and run the same command again";
    case EACCES:
    case EPERM:
    case EROFS: return "check the permissions of the file and its folders";
    case ENOENT:
    case ENOTDIR:
    case EISDIR: return "check the path";
    case EMFILE:
    case ENFILE: return "lower -j or raise the limit on open files";
    default: return "mend the cause and run the same command again";
    }
}

void tp_error_set_errno(tp_error *err, const char *action, const char *path) {
    int number = errno;
    tp_error_set(err, TP_ERR_SYSTEM, "io_error", "%s: cannot %s: %s; %s", path, action, strerror(number),
                 fix_for(number));
    errno = number;
}

const char *tp_split_fix(char *message) {
    char *split = NULL;
    for (char *at = message; (at = strstr(at, "; ")); at++) split = at;
    if (split) *split = '\0';
    return split ? split + 2 : NULL;
}

void tp_error_prefix(tp_error *err, const char *format, ...) {
    char context[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    tp_error_set(err, err->status, err->code, "%s: %s", context, err->message);
}
