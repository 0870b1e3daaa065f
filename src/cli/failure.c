#include "cli/failure.h"

#include "ttsprep/error.h"

#include <stdio.h>
#include <string.h>

static bool wants_json;

void failure_prepare(int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) wants_json |= strcmp(argv[i], "--json") == 0;
}

/* The size of the well-formed multi-byte sequence that starts here (Unicode, table 3-7), or 0. */
static size_t sequence_bytes(const unsigned char *at) {
    size_t size = at[0] < 0xC2 || at[0] > 0xF4 ? 0 : at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : 4;
    int low = at[0] == 0xE0 ? 0xA0 : at[0] == 0xF0 ? 0x90 : 0x80;
    int high = at[0] == 0xED ? 0x9F : at[0] == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xBF)
        if (at[i] < low || at[i] > high) return 0;
    return size;
}

/* A message can quote a path, and a path can hold any bytes. */
static void print_escaped(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t size = *at < 0x80 ? 1 : sequence_bytes(at);
        if (*at == '"' || *at == '\\')
            printf("\\%c", *at);
        else if (size == 0 || *at < ' ')
            printf("\\u%04x", size ? *at : 0xFFFDU);
        else
            fwrite(at, 1, size, stdout);
        at += size ? size : 1;
    }
}

void failure_print(const char *code, const char *message, bool has_result) {
    fprintf(stderr, "ttsprep: %s\n", message);
    if (!wants_json || has_result) return;
    printf("{\"ok\": false, \"error\": {\"code\": \"%s\", \"message\": \"", code);
    print_escaped(message);
    puts("\"}}");
}

void failure_print_usage(const char *command, const char *format, va_list values) {
    enum { HINT_BYTES = 64 };
    ttsprep_error err;
    int max_bytes = (int)sizeof err.message - HINT_BYTES;
    char *end = err.message + max_bytes;
    if (vsnprintf(err.message, sizeof err.message, format, values) <= max_bytes) end = strchr(err.message, '\0');
    while (end > err.message && ((unsigned char)*end & 0xC0) == 0x80) end--;
    snprintf(end, HINT_BYTES, "; see `ttsprep %s%s--help`", command, *command ? " " : "");
    failure_print("usage", err.message, false);
}
