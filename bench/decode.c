/* Decodes files to floats with libsndfile, on one thread, and does nothing else: the floor for a build. Prints the
 * number of samples. Usage: ttsprep_bench_decode LIST, where each line of LIST is a path. */
#include <limits.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_VALUES = 1 << 14 }; /* stays in the cache */

/* Returns the number of samples, or -1 if some are missing. */
static long long decode(const char *path) {
    static float values[BLOCK_VALUES];
    SF_INFO format = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &format);
    if (!file) return -1;
    long long n_samples = 0;
    for (sf_count_t got; (got = sf_readf_float(file, values, BLOCK_VALUES / format.channels)) > 0;) n_samples += got;
    sf_close(file);
    return n_samples == format.frames ? n_samples : -1;
}

int main(int argc, char **argv) {
    FILE *list = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!list) {
        fprintf(stderr, "usage: %s LIST\n", argv[0]);
        return 2;
    }
    long long total = 0, n_samples = 0;
    char path[PATH_MAX];
    while (n_samples >= 0 && fgets(path, sizeof path, list)) {
        path[strcspn(path, "\n")] = '\0';
        total += n_samples = decode(path);
    }
    fclose(list);
    if (n_samples < 0) fprintf(stderr, "%s: cannot decode %s\n", argv[0], path);
    if (n_samples >= 0) printf("%lld\n", total);
    return n_samples < 0;
}
