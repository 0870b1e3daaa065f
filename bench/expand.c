/* Prints the CPU seconds that the spoken form of a file's lines takes, with the loading of ICU's rules.
 * Usage: ttsprep_bench_expand LANGUAGE FILE */
#include "text/spoken/expand.h"
#include "base/text_file.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static tp_status expand_lines(const char *language, char *lines, tp_buf *spoken, tp_error *err) {
    tp_expansions expansions = {0};
    tp_status status = TP_OK;
    for (char *line; status == TP_OK && (line = strsep(&lines, "\n"));) {
        status = tp_expand(line, language, &expansions, err);
        if (status == TP_OK) tp_expansions_put(line, &expansions, NULL, spoken);
    }
    tp_expansions_free(&expansions);
    return status == TP_OK ? tp_buf_status(spoken, err) : status;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: ttsprep_bench_expand LANGUAGE FILE\n", stderr);
        return 2;
    }
    tp_error err;
    tp_buf text = {0}, spoken = {0};
    tp_status status = tp_text_file_read(argv[2], NULL, INT32_MAX, &text, &err);
    clock_t start = clock();
    if (status == TP_OK) status = expand_lines(argv[1], text.data, &spoken, &err);
    if (status == TP_OK)
        printf("%.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    else
        fprintf(stderr, "%s\n", err.message);
    tp_buf_free(&text);
    tp_buf_free(&spoken);
    return status != TP_OK;
}
