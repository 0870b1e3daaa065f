/* Opens, reads and closes files and does nothing else: the floor for `ttsprep verify`. Prints the bytes read.
 * Usage: ttsprep_bench_read LIST THREADS
 * Each line of LIST is "MAX_BYTES PATH". Threads take the next line as they become free. */
#include "base/file.h"
#include "base/pool.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 17 }; /* stays in the L2 cache */

typedef struct {
    tp_buf text;
    tp_ints line_starts;
    atomic_llong n_bytes;
} file_list;

static tp_status read_one(void *shared, void *block, size_t index, tp_error *err) {
    file_list *list = shared;
    char *path;
    long long max_bytes = strtoll(list->text.data + list->line_starts.data[index], &path, 10), n_bytes = 0;
    int fd = open(++path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return tp_fail_errno(err, "open", path);
    ssize_t size = 1;
    while (n_bytes < max_bytes && size > 0) {
        size = read(fd, block, max_bytes - n_bytes < BLOCK_BYTES ? (size_t)(max_bytes - n_bytes) : BLOCK_BYTES);
        n_bytes += size;
    }
    tp_status status = size < 0 ? tp_fail_errno(err, "read", path) : TP_OK;
    close(fd);
    list->n_bytes += n_bytes;
    return status;
}

static void keep_nothing(void *block) {
    (void)block;
}

static tp_status read_all(const char *list_path, int n_threads, file_list *list, tp_error *err) {
    TP_TRY(tp_file_read(list_path, SIZE_MAX, &list->text, err));
    for (char *line = list->text.data, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (strchr(line, ' ')) TP_TRY(tp_ints_push(&list->line_starts, line - list->text.data, err));
    }
    tp_task task = {"Reading", list->line_starts.count, list, BLOCK_BYTES, NULL, read_one, NULL, keep_nothing};
    return tp_pool_run(&(tp_pool){.n_threads = n_threads}, &task, err);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s LIST THREADS\n", argv[0]);
        return 2;
    }
    file_list list = {0};
    tp_error err;
    tp_status status = read_all(argv[1], (int)strtol(argv[2], NULL, 10), &list, &err);
    if (status == TP_OK)
        printf("%lld\n", (long long)list.n_bytes);
    else
        fprintf(stderr, "%s: %s\n", argv[0], err.message);
    tp_buf_free(&list.text);
    tp_ints_free(&list.line_starts);
    return status != TP_OK;
}
