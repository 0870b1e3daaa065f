/* Totals, medians and histograms, for the corpus and for each speaker, over every clip that was measured. */
#include "base/order.h"
#include "commands/report/page.h"

#include <math.h>
#include <stdlib.h>

enum { N_BINS = 40 };

typedef struct {
    double low, step;
} axis;

typedef struct {
    size_t first, count; /* of the clips, once they are sorted by speaker */
} group;

static int compare_clips(const void *a, const void *b) {
    const tp_page_clip *x = a, *y = b;
    if (x->speaker != y->speaker) return x->speaker < y->speaker ? -1 : 1;
    return (x->id > y->id) - (x->id < y->id);
}

/* The largest first. */
static int compare_groups(const void *a, const void *b) {
    const group *x = a, *y = b;
    if (x->count != y->count) return x->count > y->count ? -1 : 1;
    return (x->first > y->first) - (x->first < y->first);
}

static size_t sort_column(const tp_page *page, group g, int column, float *values) {
    size_t count = 0;
    for (size_t i = g.first; i < g.first + g.count; i++)
        if (isfinite(page->clips[i].values[column])) values[count++] = page->clips[i].values[column];
    qsort(values, count, sizeof *values, tp_compare_floats);
    return count;
}

/* A round step that spans all but the outer thousandths, which go into the end bins. */
static axis axis_of(const float *sorted, size_t count) {
    static const double round_steps[] = {1, 2, 4, 5, 10}; /* 1.5 would comb pitches that come in whole hertz */
    if (count == 0) return (axis){0, 1};
    double low = sorted[count / 1000], high = sorted[count - 1 - count / 1000];
    double least = fmax(fmax(high - low, 0.2 * fabs(high)), 0.01) / (N_BINS - 1), unit = pow(10, floor(log10(least)));
    size_t i = 0;
    while (i + 1 < TP_COUNT(round_steps) && round_steps[i] * unit < least) i++;
    double step = round_steps[i] * unit, first = floor(low / step), n_spare = N_BINS - 1 - floor(high / step) + first;
    return (axis){fmax(0, first - floor(n_spare / 2)) * step, step};
}

static void put_histogram(tp_page *page, axis a, const float *values, size_t count) {
    int64_t bins[N_BINS] = {0};
    for (size_t i = 0; i < count; i++) bins[(int)fmin(N_BINS - 1, fmax(0, (values[i] - a.low) / a.step))]++;
    tp_json_open(&page->json, "bins", '[');
    for (int bin = 0; bin < N_BINS; bin++) tp_json_int(&page->json, NULL, bins[bin]);
    tp_json_close(&page->json, ']');
}

/* The whole corpus comes first, with no name, and sets the axes. */
static void put_group(tp_page *page, const char *name, group g, axis axes[TP_N_HISTOGRAMS], float *values) {
    tp_json *json = &page->json;
    double seconds = 0;
    int64_t n_suspects = 0;
    for (size_t i = g.first; i < g.first + g.count; i++) {
        seconds += page->clips[i].values[0];
        n_suspects += page->clips[i].is_suspect;
    }
    tp_json_open(json, name ? NULL : "corpus", '{');
    if (name) tp_page_text(page, "name", name, TP_NAME_BYTES);
    tp_json_int(json, "clips", (int64_t)g.count);
    tp_json_int(json, "suspects", n_suspects);
    tp_json_double(json, "total_s", round(seconds * 10) / 10);
    for (int column = 0; column < TP_N_COLUMNS; column++) {
        size_t count = sort_column(page, g, column, values);
        tp_json_open(json, tp_page_columns[column], '{');
        tp_page_number(page, "median", count ? values[count / 2] : NAN);
        if (column < TP_N_HISTOGRAMS && !name) {
            axes[column] = axis_of(values, count);
            tp_json_double(json, "low", axes[column].low);
            tp_json_double(json, "step", axes[column].step);
        }
        if (column < TP_N_HISTOGRAMS) put_histogram(page, axes[column], values, count);
        tp_json_close(json, '}');
    }
    tp_json_close(json, '}');
}

static void put_groups(tp_page *page, group *groups, float *values) {
    size_t end_bytes = page->html.size + TP_SPEAKERS_BYTES;
    axis axes[TP_N_HISTOGRAMS];
    if (page->n_clips > 0) qsort(page->clips, page->n_clips, sizeof *page->clips, compare_clips);
    for (size_t i = 0; i < page->n_clips; i++)
        if (groups[page->clips[i].speaker].count++ == 0) groups[page->clips[i].speaker].first = i;
    qsort(groups, page->speakers.count, sizeof *groups, compare_groups);
    put_group(page, NULL, (group){0, page->n_clips}, axes, values);
    tp_json_int(&page->json, "n_speakers", (int64_t)page->speakers.count);
    tp_json_open(&page->json, "speakers", '[');
    for (const group *g = groups; g < groups + page->speakers.count && page->html.size < end_bytes; g++)
        put_group(page, tp_names_at(&page->speakers, page->clips[g->first].speaker), *g, axes, values);
    tp_json_close(&page->json, ']');
}

tp_status tp_page_put_speakers(tp_page *page, tp_error *err) {
    group *groups = calloc(page->speakers.count + 1, sizeof *groups);
    float *values = calloc(page->n_clips + 1, sizeof *values);
    bool has_memory = groups && values;
    if (has_memory) put_groups(page, groups, values);
    free(groups);
    free(values);
    return has_memory ? TP_OK : tp_fail_memory(err);
}
