#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { MAX_BAR_COLUMNS = 30, MIN_BAR_COLUMNS = 5, USUAL_COLUMNS = 80 };

static double clock_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

progress_bar progress_start(bool quiet) {
    const char *terminal = getenv("TERM");
    bool can_redraw = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    return (progress_bar){.is_enabled = !quiet && can_redraw, .last_call_s = clock_s()};
}

static int terminal_columns(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

void progress_draw(progress_bar *bar, const char *stage, size_t n_done, size_t n_total) {
    if (!bar->is_enabled) return;
    if (!bar->stage || strcmp(stage, bar->stage) != 0) bar->stage_start_s = bar->last_call_s;
    bar->stage = stage;
    bar->last_call_s = clock_s();
    double per_s = (double)n_done / (bar->last_call_s - bar->stage_start_s);

    char figures[96], line[256];
    int size = snprintf(figures, sizeof figures, "%zu/%zu", n_done, n_total);
    if (n_done > 0) {
        long left_s = (long)((double)(n_total - n_done) / per_s + 0.999);
        size += snprintf(figures + size, sizeof figures - (size_t)size, "  %.0f %s/s  %ld:%02ld left", per_s,
                         strstr(stage, "seconds") ? "s" : "clips", left_s / 60, left_s % 60);
    }
    int columns = terminal_columns() - 1; /* a line that wraps cannot be redrawn */
    int width = columns - (int)strlen(stage) - size - (int)strlen(" [] ");
    width = width > MAX_BAR_COLUMNS ? MAX_BAR_COLUMNS : width < MIN_BAR_COLUMNS ? MIN_BAR_COLUMNS : width;
    char cells[MAX_BAR_COLUMNS + 1] = {0};
    memset(cells, '.', (size_t)width);
    memset(cells, '#', (size_t)width * n_done / n_total);
    snprintf(line, sizeof line, "%s [%s] %s", stage, cells, figures);
    fprintf(stderr, "\r%.*s\033[K", columns, line);
    bar->is_drawn = true;
}

void progress_erase(progress_bar *bar) {
    if (bar->is_drawn) fputs("\r\033[K", stderr);
    bar->is_drawn = false;
}
