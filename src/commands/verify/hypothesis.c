#include "commands/verify/hypothesis.h"

#include "dsp/pcm.h"

#include <math.h>

enum { MAX_CLUES_FOR_HOPS = 32, MAX_HOPS_PER_CLUE = 16, N_COMMON_HOPS = 4 /* likelier than another rate */ };

static const int usual_rates_hz[] = {22050, 16000, 44100, 48000, 24000, 32000, 8000, 11025, 88200, 96000};
/* Powers of two, then 10 and 12.5 ms at the usual rates, then three halves of a power of two. */
static const int usual_hops[] = {256, 512, 128, 1024, 64,  2048, 160, 200, 220, 240, 275,
                                 276, 300, 320, 400,  441, 480,  551, 600, 192, 384, 768};
static const int usual_pad_multiples[] = {256, 512, 1024, 2048};

tp_trim_spec tp_trim_variant(const tp_sample_set *set, int trim) {
    static const double top_db[] = {60, 50, 40, 30, 20, 45, 35, 25};
    tp_grid grid = tp_settings_grid(set->settings);
    /* librosa's own frames, the mel's as NeMo's German files have it, and those of its other files. */
    const tp_trim_spec frames[] = {{0, 2048, 512}, {0, grid.win_samples, grid.hop_samples}, {0, 1024, 256}};
    _Static_assert(TP_N_TRIMS == 1 + TP_COUNT(top_db) * TP_COUNT(frames), "every pair, and none");
    tp_trim_spec spec = frames[(size_t)(trim - 1) % TP_COUNT(frames)];
    spec.top_db = top_db[(size_t)(trim - 1) / TP_COUNT(frames)];
    return spec;
}

static const tp_sample_set *set_of(const tp_verify *verify, const tp_clue *c) {
    return tp_set_of(verify, &verify->samples[c->mismatch->sample]);
}

/* Whether the trainer would have left the hop to pYIN. */
static bool has_pyin_hop(const tp_sample_set *set, const tp_clue *c) {
    return set->pitch_has_quarter_window && tp_file_is_from_pyin(c->mismatch->file);
}

static int64_t frames_with(tp_grid grid, int64_t hop_samples, bool has_odd_window, int64_t n_samples) {
    grid.n_fft = grid.n_fft / 2 * 2 + has_odd_window;
    grid.hop_samples = (int)hop_samples;
    return tp_grid_frames(&grid, n_samples);
}

bool tp_hypothesis_fits(const tp_verify *verify, const tp_hypothesis *h, const tp_clue *c) {
    const tp_mismatch *m = c->mismatch;
    const tp_sample_set *set = set_of(verify, c);
    int rate_hz = h->rate_hz ? h->rate_hz : set->grid.rate_hz;
    int64_t hop = h->hop_samples ? h->hop_samples : set->grid.hop_samples;
    int64_t n_samples = tp_resampled_length(m->n_source_samples, m->source_rate_hz, rate_hz), slack = 0;
    if (h->trim > TP_TRIM_OFF && !c->is_measured) return false;
    if (h->trim > TP_TRIM_OFF) n_samples = c->n_trimmed_samples[h->trim];
    if (h->trim == TP_TRIM_AS_SET && set->settings->trim) {
        n_samples = tp_resampled_length(m->n_unpadded_samples, set->grid.rate_hz, rate_hz);
        /* At another rate the trimmer's frames fell elsewhere. */
        if (rate_hz != set->grid.rate_hz)
            slack = (int64_t)set->settings->trim_spec.frame_samples * (1 + rate_hz / set->grid.rate_hz) / hop;
    }
    n_samples = tp_padded_length(n_samples, h->pad_multiple ? h->pad_multiple : set->pad_multiple);
    int64_t with_even_window = frames_with(set->grid, hop, false, n_samples);
    int64_t with_odd_window = frames_with(set->grid, hop, true, n_samples);
    if (h->has_odd_window) return m->n_frames == with_odd_window;
    if (h->hop_samples && !h->rate_hz && has_pyin_hop(set, c) && m->n_frames == with_odd_window) return true;
    return m->n_frames >= with_even_window - slack && m->n_frames <= with_even_window + slack;
}

static tp_status add(tp_hypotheses *list, tp_hypothesis h, tp_error *err) {
    if (!tp_grow(&list->items, &list->capacity, list->count + 1, sizeof h)) return tp_fail_memory(err);
    list->items[list->count++] = h;
    return TP_OK;
}

#define USUAL(...) ((tp_hypothesis){.is_usual = true, __VA_ARGS__})
#define IMPLIED(...) USUAL(.is_implied = true, __VA_ARGS__)

static tp_status add_rates(tp_hypotheses *list, const tp_sample_set *set, int source_rate_hz, int hop_samples,
                           tp_error *err) {
    for (size_t i = 0; i <= TP_COUNT(usual_rates_hz); i++) {
        int rate_hz = i == 0 ? source_rate_hz : usual_rates_hz[i - 1];
        if (rate_hz != set->grid.rate_hz)
            TP_TRY(add(list, USUAL(.rate_hz = rate_hz, .hop_samples = hop_samples, .trim = TP_TRIM_AS_SET), err));
    }
    return TP_OK;
}

/* Any hop that gives one file its length: a file of k whole hops puts it above n / (k + 1) and at most n / k. */
static tp_status add_fitted_hops(tp_hypotheses *list, const tp_grid *grid, const tp_clue *clues, size_t n_clues,
                                 tp_error *err) {
    int64_t n_extra_frames = frames_with(*grid, 2, false, 2) - 1; /* that the padding adds */
    for (size_t i = 0; i < n_clues; i += (n_clues + MAX_CLUES_FOR_HOPS - 1) / MAX_CLUES_FOR_HOPS) {
        const tp_mismatch *m = clues[i].mismatch;
        int64_t n_hops = m->n_frames - n_extra_frames;
        if (n_hops < 1) continue;
        int64_t low = m->n_unpadded_samples / (n_hops + 1) + 1, high = m->n_unpadded_samples / n_hops;
        for (int64_t hop = low; hop <= high && high - low < MAX_HOPS_PER_CLUE && high < INT32_MAX / 4; hop++)
            TP_TRY(add(list, (tp_hypothesis){.hop_samples = (int)hop, .trim = TP_TRIM_AS_SET}, err));
    }
    return TP_OK;
}

/* The window that librosa's error message proposes when the one given cannot hold a period of pitch_fmin. */
static int proposed_window(const tp_sample_set *set) {
    return (int)ceil(set->grid.rate_hz / fmax(1, tp_settings_pyin(set->settings).fmin_hz)) + 1;
}

tp_status tp_hypotheses_for(const tp_verify *verify, const tp_clue *clues, size_t n_clues, tp_hypotheses *list,
                            tp_error *err) {
    const tp_sample_set *set = set_of(verify, clues);
    tp_grid own = tp_settings_grid(set->settings);
    int hop = set->grid.hop_samples, source_rate_hz = clues->mismatch->source_rate_hz;
    int own_hop = has_pyin_hop(set, clues) ? own.win_samples / 4 : own.hop_samples;
    list->count = 0;
    if (own_hop != hop) TP_TRY(add(list, IMPLIED(.hop_samples = own_hop, .trim = TP_TRIM_AS_SET), err));
    if (own.win_samples % 2) TP_TRY(add(list, IMPLIED(.has_odd_window = true, .trim = TP_TRIM_AS_SET), err));
    if (set->pad_multiple > 1) TP_TRY(add(list, IMPLIED(.pad_multiple = 1, .trim = TP_TRIM_AS_SET), err));
    if (has_pyin_hop(set, clues) && proposed_window(set) > own.win_samples)
        TP_TRY(add(list, IMPLIED(.hop_samples = proposed_window(set) / 4, .trim = TP_TRIM_AS_SET), err));
    if (set->settings->trim) TP_TRY(add(list, IMPLIED(.trim = TP_TRIM_OFF), err));
    for (int trim = TP_TRIM_OFF + 1; trim < TP_N_TRIMS; trim++) TP_TRY(add(list, USUAL(.trim = trim), err));
    if (source_rate_hz != set->grid.rate_hz)
        TP_TRY(add(list, USUAL(.rate_hz = source_rate_hz, .trim = TP_TRIM_AS_SET), err));
    for (size_t i = 0; i < TP_COUNT(usual_hops); i++) {
        if (i == N_COMMON_HOPS) TP_TRY(add_rates(list, set, source_rate_hz, 0, err));
        if (usual_hops[i] != hop) TP_TRY(add(list, USUAL(.hop_samples = usual_hops[i], .trim = TP_TRIM_AS_SET), err));
    }
    for (int n_hops = 1; n_hops <= 4 && hop < INT32_MAX / 4; n_hops *= 2)
        TP_TRY(add(list, USUAL(.pad_multiple = n_hops * hop, .trim = TP_TRIM_AS_SET), err));
    for (size_t i = 0; i < TP_COUNT(usual_pad_multiples); i++)
        TP_TRY(add(list, USUAL(.pad_multiple = usual_pad_multiples[i], .trim = TP_TRIM_AS_SET), err));
    TP_TRY(add(list, USUAL(.has_odd_window = true, .trim = TP_TRIM_AS_SET), err));

    /* Two changes at once, or an unusual hop, fit something by chance too often to be believed of one file. */
    size_t n_usual = list->count;
    for (size_t i = 0; i < 2; i++)
        if (usual_hops[i] != hop) TP_TRY(add_rates(list, set, source_rate_hz, usual_hops[i], err));
    if (own_hop != hop && own_hop > 0) TP_TRY(add_rates(list, set, source_rate_hz, own_hop, err));
    for (size_t i = 0; i < TP_COUNT(usual_hops) && set->settings->trim; i++)
        TP_TRY(add(list, USUAL(.hop_samples = usual_hops[i], .trim = TP_TRIM_OFF), err));
    for (size_t i = n_usual; i < list->count; i++) list->items[i].is_usual = false;
    return add_fitted_hops(list, &set->grid, clues, n_clues, err);
}

static void describe_hop(const tp_verify *verify, int hop_samples, const tp_clue *c, tp_buf *text) {
    const tp_sample_set *set = set_of(verify, c);
    const char *trainer = tp_verify_trainer_name(verify);
    if (!has_pyin_hop(set, c)) {
        tp_buf_printf(text, "with hop_length=%d", hop_samples);
        return;
    }
    int window = tp_settings_grid(set->settings).win_samples, proposed = proposed_window(set);
    bool is_proposed = proposed > window && proposed / 4 == hop_samples;
    if (window / 4 == hop_samples)
        tp_buf_printf(
            text,
            "by %s with a hop of %d samples, as it gives pYIN a quarter of win_length=%d whatever hop_length says",
            trainer, hop_samples, window);
    else
        tp_buf_printf(text,
                      "with win_length=%d%s, and so with a hop of %d samples, as %s gives pYIN a quarter of the window",
                      is_proposed ? proposed : 4 * hop_samples,
                      is_proposed ? " (which librosa's error proposes at this rate)" : "", hop_samples, trainer);
}

void tp_hypothesis_describe(const tp_verify *verify, const tp_hypothesis *h, const tp_clue *c, tp_buf *text) {
    const tp_sample_set *set = set_of(verify, c);
    if (h->has_odd_window)
        tp_buf_puts(text, "with an odd win_length, which loses a frame whenever the length is a multiple of the hop");
    if (h->rate_hz) tp_buf_printf(text, "at sample_rate=%d%s", h->rate_hz, h->hop_samples ? " " : "");
    if (h->hop_samples) describe_hop(verify, h->hop_samples, c, text);
    if (h->pad_multiple == 1) tp_buf_printf(text, "before pad_multiple=%d was set", set->pad_multiple);
    if (h->pad_multiple > 1) tp_buf_printf(text, "with pad_multiple=%d", h->pad_multiple);
    if (h->trim == TP_TRIM_OFF) tp_buf_printf(text, "%swith trim=false", h->hop_samples ? ", and " : "");
    if (h->trim <= TP_TRIM_OFF) return;
    tp_trim_spec spec = tp_trim_variant(set, h->trim);
    tp_buf_printf(text, "with trim=true (about trim_top_db=%g, trim_frame_length=%d, trim_hop_length=%d)", spec.top_db,
                  spec.frame_samples, spec.hop_samples);
}
