#include "quality/splits.h"

#include "corpus/table_label.h"
#include "quality/leaks.h"
#include "quality/measures.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const tp_corpus *corpus;
    tp_split_clip *clips; /* [n_items]; one that is not kept has neither path nor sound */
    tp_strings paths;
    tp_entry entry, other;
    tp_buf path;
} separator;

/* Whole recordings are told by their sound, so paths are needed only where some entry is a part of one. */
static tp_status describe_clip(separator *s, const tp_item *item, tp_split_clip *clip, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    const tp_clip_facts *facts = &tp_item_record(corpus, item)->facts;
    *clip = (tp_split_clip){!tp_item_is_training(corpus, item), .end_s = INFINITY, .sound = &facts->sound,
                            .pitch_hz = tp_item_pitch_hz(corpus, item)};
    if (!corpus->has_offsets && facts->sound.speech_s > 0) return TP_OK;
    TP_TRY(tp_item_parse(corpus, item, &s->entry, err));
    TP_TRY(tp_item_locate(corpus, item, s->entry.audio_filepath, &s->path, err));
    clip->path = tp_strings_add(&s->paths, "%s", s->path.data);
    if (s->entry.has_offset) clip->end_s = (clip->start_s = s->entry.offset_s) + facts->span_s;
    return tp_strings_status(&s->paths, err);
}

static tp_status leave_out(separator *s, tp_item *item, const tp_item *twin, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    TP_TRY(tp_item_parse(corpus, item, &s->entry, err));
    TP_TRY(tp_item_parse(corpus, twin, &s->other, err));
    item->outcome = TP_FILTERED;
    tp_record_spare(tp_item_record(corpus, item)); /* every run finds it again, from its record */
    tp_place place = tp_item_place(corpus, item, s->entry.audio_filepath), other = tp_item_place(corpus, twin, NULL);
    return tp_findings_note(corpus->findings, TP_ERROR, "in_both_splits", place, err,
                            "%s: its audio is in the validation set too, as %s (%s:%zu), so it is not trained on; "
                            "remove it there to train on it",
                            s->entry.audio_filepath, s->other.audio_filepath, other.manifest, other.line);
}

static tp_status separate(separator *s, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    for (size_t i = 0; i < corpus->n_items; i++)
        if (tp_item_is_kept(&corpus->items[i])) TP_TRY(describe_clip(s, &corpus->items[i], &s->clips[i], err));
    TP_TRY(tp_find_leaks(s->clips, corpus->n_items, err));
    for (size_t i = 0; i < corpus->n_items; i++)
        if (s->clips[i].twin) TP_TRY(leave_out(s, &corpus->items[i], &corpus->items[s->clips[i].twin - 1], err));
    return TP_OK;
}

tp_status tp_splits_separate(const tp_corpus *corpus, tp_error *err) {
    if (!tp_corpus_has_validation(corpus)) return TP_OK;
    separator s = {corpus, calloc(corpus->n_items, sizeof *s.clips)};
    tp_status status = s.clips ? separate(&s, err) : tp_fail_memory(err);
    free(s.clips);
    tp_strings_free(&s.paths);
    tp_entry_free(&s.entry);
    tp_entry_free(&s.other);
    tp_buf_free(&s.path);
    return status;
}

static tp_status warn_of_speakers(const tp_corpus *corpus, bool *is_trained, tp_error *err) {
    const tp_names *labels = &corpus->speaker_labels;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++)
        if (tp_item_is_kept(item) && tp_item_is_training(corpus, item) && item->speaker >= 0)
            is_trained[item->speaker] = true;
    for (size_t i = 0; i < labels->count; i++) {
        int64_t id = tp_label_id(&corpus->speakers, tp_names_at(labels, i));
        if (id >= 0 && is_trained[id]) continue;
        TP_TRY(tp_findings_note(corpus->findings, TP_WARNING, "speaker_lost", (tp_place){0}, err,
                                "speaker \"%s\" has no clip left to train on, so the model will not learn that voice; "
                                "see " TP_REJECTED_JSONL ", or give the speaker a training entry",
                                tp_label_text(tp_names_at(labels, i))));
    }
    return TP_OK;
}

tp_status tp_splits_warn_of_speakers(const tp_corpus *corpus, tp_error *err) {
    bool *is_trained = calloc((size_t)corpus->speakers.size + 1, sizeof *is_trained);
    tp_status status = is_trained ? warn_of_speakers(corpus, is_trained, err) : tp_fail_memory(err);
    free(is_trained);
    return status;
}

bool tp_splits_are_filled(const tp_corpus *corpus) {
    return tp_corpus_count_kept(corpus, true) > 0 &&
           (!tp_corpus_has_validation(corpus) || tp_corpus_count_kept(corpus, false) > 0);
}

static tp_status judge_split(const tp_corpus *corpus, bool is_training, tp_error *err) {
    const char *name = is_training ? "training" : "validation", *dir = corpus->store->given_dir;
    size_t n_entries = 0, n_rejected = 0;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (tp_item_is_training(corpus, item) != is_training) continue;
        n_entries++;
        n_rejected += item->outcome == TP_REJECTED;
    }
    if (tp_corpus_count_kept(corpus, is_training) == 0)
        return tp_fail(err, TP_ERR_DATA, "nothing_kept",
                       "no %s entry is left; %s/" TP_REJECTED_JSONL " says why for each%s", name, dir,
                       is_training ? "" : ", so mend those, or give --val other entries");
    double share = (double)n_rejected / (double)n_entries;
    if (share <= corpus->settings->max_rejected) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "too_many_rejected",
                   "%zu of %zu %s entries (%.3g%%) were rejected, more than max_rejected=%g allows; mend what "
                   "%s/" TP_REJECTED_JSONL " lists, or raise max_rejected to go on without them",
                   n_rejected, n_entries, name, 100 * share, corpus->settings->max_rejected, dir);
}

tp_status tp_splits_judge(const tp_corpus *corpus, tp_error *err) {
    TP_TRY(judge_split(corpus, true, err));
    return tp_corpus_has_validation(corpus) ? judge_split(corpus, false, err) : TP_OK;
}
