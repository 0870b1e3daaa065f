#include "cli/text.h"

#include "cli/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static void print_transcript(ttsprep_text_form form, const ttsprep_transcript *transcript) {
    if (form == TTSPREP_TEXT_SPOKEN) fputs(transcript->spoken, stdout);
    for (size_t i = 0; i < transcript->phonemes.count; i++) {
        const char *name = transcript->phonemes.items[i];
        if (i > 0) putchar(' ');
        if (form == TTSPREP_TEXT_IDS)
            printf("%" PRId64, transcript->ids[i]);
        else
            fputs(strcmp(name, " ") == 0 ? "|" : name, stdout);
    }
    putchar('\n');
    fflush(stdout); /* for a program that waits for each answer */
}

static ttsprep_status take_line(ttsprep_front_end *front_end, ttsprep_text_form form, char *line, size_t size,
                                size_t number) {
    ttsprep_error err = {.message = "it holds a null byte, as UTF-16 does; convert the text to UTF-8, as with iconv"};
    ttsprep_transcript transcript = {""};
    while (size > 0 && (line[size - 1] == '\n' || line[size - 1] == '\r')) line[--size] = '\0';
    size_t n_skipped = strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    ttsprep_status status =
        strlen(line) < size ? TTSPREP_ERR_DATA : ttsprep_text(front_end, line + n_skipped, &transcript, &err);
    if (status != TTSPREP_OK) fprintf(stderr, "ttsprep: line %zu: %s\n", number, err.message);
    print_transcript(form, &transcript);
    return status;
}

/* A line that cannot be read gives an empty one, so that the others keep their places. */
static ttsprep_status take_lines(ttsprep_front_end *front_end, ttsprep_text_form form) {
    char *line = NULL;
    size_t capacity = 0;
    ssize_t size = 0;
    ttsprep_status worst = TTSPREP_OK;
    for (size_t number = 1;
         worst <= TTSPREP_ERR_DATA && !ferror(stdout) && (size = getline(&line, &capacity, stdin)) >= 0; number++) {
        ttsprep_status status = take_line(front_end, form, line, (size_t)size, number);
        if (status > worst) worst = status;
    }
    if (size < 0 && !feof(stdin)) {
        fprintf(stderr, "ttsprep: cannot read standard input: %s\n", strerror(errno));
        worst = TTSPREP_ERR_SYSTEM;
    }
    free(line);
    return worst;
}

ttsprep_status text_command(const arguments *args, const ttsprep_settings *settings) {
    ttsprep_error err;
    ttsprep_front_end *front_end;
    ttsprep_status status = ttsprep_front_end_create(args->paths.items[0], settings, args->form, &front_end, &err);
    if (status == TTSPREP_OK)
        status = take_lines(front_end, args->form);
    else
        failure_print(err.code, err.message, false);
    ttsprep_front_end_destroy(front_end);
    return status;
}
