/* TextGrid, label and CTM files, and the durations that come from them. */
#include "fuzz/fuzz.h"
#include "labels/durations.h"
#include "labels/label_text.h"

static void check_durations(const tp_alignment *alignment, bool keep_all) {
    static const tp_grid grid = {22050, 1024, 1024, 256};
    tp_clip_window window = {.start_s = alignment->end_s / 4,
                             .n_samples = 513 + (int64_t)(alignment->end_s / 2 * grid.rate_hz),
                             .audio_end_s = alignment->end_s + 0.03,
                             .keep_all = keep_all};
    tp_error err;
    tp_durations durations = {0};
    if (fuzz_accepts(tp_durations_from_alignment(&grid, "a", alignment, &window, &durations, &err))) {
        int64_t sum = 0;
        for (size_t i = 0; i < durations.frames.count; i++) {
            fuzz_check(durations.frames.data[i] >= 0 && durations.intervals.data[i] < (int64_t)alignment->count);
            sum += durations.frames.data[i];
        }
        fuzz_check(sum == tp_grid_frames(&grid, window.n_samples));
    }
    tp_durations_free(&durations);
}

static void check_alignment(tp_alignment *alignment) {
    double end_s = 0;
    for (size_t i = 0; i < alignment->count; i++) {
        const tp_interval *interval = &alignment->intervals[i];
        const char *label = tp_alignment_label(alignment, i);
        fuzz_check(end_s <= interval->start_s && interval->start_s <= interval->end_s);
        fuzz_check(fuzz_is_utf8(label, strlen(label)));
        end_s = interval->end_s;
    }
    fuzz_check(end_s <= alignment->end_s && alignment->end_s <= TP_ALIGNMENT_MAX_S);
    check_durations(alignment, true);
    check_durations(alignment, false);
    tp_alignment_crop(alignment, 0.1, 0.5);
    check_durations(alignment, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const tp_alignment_query queries[] = {{0}, {.speaker = "ann", .utterance = "a"}, {.tier = "words"}};
    tp_error err;
    tp_alignment alignment = {0};
    for (size_t i = 0; i < TP_COUNT(queries); i++) {
        tp_buf_clear(&alignment.source);
        tp_buf_append(&alignment.source, data, size);
        if (fuzz_accepts(tp_alignment_parse("a", &queries[i], &alignment, &err))) check_alignment(&alignment);
    }
    tp_ctm *ctm = NULL;
    if (fuzz_accepts(tp_ctm_read(fuzz_write("all.ctm", data, size), NULL, &ctm, &err)) &&
        fuzz_accepts(tp_ctm_get(ctm, "a", &alignment, &err)))
        check_alignment(&alignment);
    tp_ctm_destroy(ctm);
    tp_alignment_free(&alignment);
    return 0;
}
