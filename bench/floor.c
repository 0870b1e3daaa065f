/* The least that a build must do: FFTW's transforms for each frame, and plain writes of its files.
 * Usage: ttsprep_bench_floor FRAMES LIST
 * Each line of LIST is "BYTES PATH". Prints the CPU seconds of each half as JSON; planning is left out. */
#include "base/file.h"

#include <fcntl.h>
#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MEL_FFT = 1024, PITCH_FFT = 1536, MAX_FILE_BYTES = 1 << 24 };

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* On one frame that stays in the cache, with the best plans that FFTW can measure. */
static double time_transforms(long n_frames) {
    static _Alignas(64) float frame[PITCH_FFT], lags[PITCH_FFT];
    static _Alignas(64) fftwf_complex spectrum[PITCH_FFT / 2 + 1];
    fftwf_plan plans[] = {fftwf_plan_dft_r2c_1d(MEL_FFT, frame, spectrum, FFTW_MEASURE),
                          fftwf_plan_dft_r2c_1d(PITCH_FFT, frame, spectrum, FFTW_MEASURE),
                          fftwf_plan_dft_c2r_1d(PITCH_FFT, spectrum, lags, FFTW_MEASURE)};
    for (int i = 0; i < PITCH_FFT; i++) frame[i] = (float)(i % 37);
    double start = cpu_seconds();
    for (long t = 0; t < n_frames; t++)
        for (size_t i = 0; i < TP_COUNT(plans); i++) fftwf_execute(plans[i]);
    double seconds = cpu_seconds() - start;
    for (size_t i = 0; i < TP_COUNT(plans); i++) fftwf_destroy_plan(plans[i]);
    return seconds;
}

static tp_status time_writes(char *list, double *seconds, tp_error *err) {
    static char bytes[MAX_FILE_BYTES];
    memset(bytes, 1, sizeof bytes);
    double start = cpu_seconds();
    for (char *line, *path; (line = strsep(&list, "\n")) && *line;) {
        size_t size = strtoul(line, &path, 10);
        if (size > sizeof bytes) return tp_fail(err, TP_ERR_DATA, "too_large", "%s: use shorter clips", path);
        int fd = open(++path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        if (fd < 0) return tp_fail_errno(err, "create", path);
        bool is_written = tp_write_all(fd, bytes, size);
        if (close(fd) != 0 || !is_written) return tp_fail_errno(err, "write", path);
    }
    *seconds = cpu_seconds() - start;
    return TP_OK;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s FRAMES LIST\n", argv[0]);
        return TP_ERR_USAGE;
    }
    tp_buf list = {0};
    tp_error err;
    double write_seconds = 0;
    tp_status status = tp_file_read(argv[2], SIZE_MAX, &list, &err);
    if (status == TP_OK) status = time_writes(list.data, &write_seconds, &err);
    if (status == TP_OK)
        printf("{\"write_seconds\": %.6f, \"fft_seconds\": %.6f}\n", write_seconds,
               time_transforms(strtol(argv[1], NULL, 10)));
    else
        fprintf(stderr, "%s: %s\n", argv[0], err.message);
    tp_buf_free(&list);
    return (int)status;
}
