#include "corpus/repeats.h"

#include <stdio.h>
#include <sys/stat.h>

/* Leaves `path` empty if there is no such file; the entry is rejected for that when its turn comes. */
static tp_status locate(const tp_corpus *corpus, const tp_item *item, const char *written, tp_buf *path,
                        tp_error *err) {
    tp_status status = tp_item_locate(corpus, item, written, path, err);
    if (status != TP_ERR_DATA) return status;
    tp_buf_clear(path);
    return TP_OK;
}

tp_status tp_repeats_same_file(tp_repeats *repeats, const tp_corpus *corpus, const tp_item *item, const tp_entry *entry,
                               const tp_item *other, bool *is_same, tp_error *err) {
    tp_status status = tp_item_parse(corpus, other, &repeats->entry, err);
    if (!repeats->entry.audio_filepath) return status; /* any other fault of that line does not matter here */
    TP_TRY(locate(corpus, item, entry->audio_filepath, &repeats->paths[0], err));
    TP_TRY(locate(corpus, other, repeats->entry.audio_filepath, &repeats->paths[1], err));
    *is_same = tp_same_file(tp_buf_text(&repeats->paths[0]), tp_buf_text(&repeats->paths[1]));
    return TP_OK;
}

static tp_status warn(const tp_corpus *corpus, const tp_item *item, const char *audio, const tp_item *first,
                      tp_error *err) {
    tp_place place = tp_item_place(corpus, item, audio), earlier = tp_item_place(corpus, first, NULL);
    return tp_findings_note(corpus->findings, TP_WARNING, "duplicate_entry", place, err,
                            "%s: %s:%zu names the same audio, and both were kept; remove one unless that is meant",
                            audio, earlier.manifest, (size_t)earlier.line);
}

tp_status tp_repeats_note(tp_repeats *repeats, const tp_corpus *corpus, const tp_item *item, const tp_entry *entry,
                          tp_error *err) {
    struct stat info;
    TP_TRY(locate(corpus, item, entry->audio_filepath, &repeats->paths[0], err));
    if (stat(tp_buf_text(&repeats->paths[0]), &info) != 0) return TP_OK;
    char clip[128];
    snprintf(clip, sizeof clip, "%d %jx %jx %a %a", tp_item_is_training(corpus, item), (uintmax_t)info.st_dev,
             (uintmax_t)info.st_ino, entry->offset_s,
             entry->has_offset && entry->has_duration ? entry->duration_s : -1);
    size_t index;
    TP_TRY(tp_names_add(&repeats->clips, clip, &index, err));
    if (index == repeats->firsts.count) return tp_ints_push(&repeats->firsts, item - corpus->items, err);
    return warn(corpus, item, entry->audio_filepath, &corpus->items[repeats->firsts.data[index]], err);
}

void tp_repeats_free(tp_repeats *repeats) {
    tp_names_free(&repeats->clips);
    tp_ints_free(&repeats->firsts);
    tp_entry_free(&repeats->entry);
    for (size_t i = 0; i < TP_COUNT(repeats->paths); i++) tp_buf_free(&repeats->paths[i]);
}
