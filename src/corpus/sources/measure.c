/* Each clip's duration, from its audio's header. */
#include "audio/audio.h"
#include "corpus/sources/corpus.h"

#include <math.h>
#include <stdlib.h>

static const double max_silence_s = 2;     /* around the speech of a clip whose row has times */
static const double max_overshoot_s = 0.5; /* of a stretch past its recording, as in Kaldi's extract-segments */

enum { MAX_USUAL_CLIP_S = 60 };

typedef struct {
    tp_source_corpus *corpus;
    tp_names paths;
    tp_ints firsts;   /* [paths.count] the first clip of each file. A file that FFmpeg reads is decoded to measure it */
    double *totals_s; /* [paths.count] 0 for a file that is at fault */
} measurer;

static tp_status measure_file(void *shared, void *worker, size_t index, tp_error *err) {
    (void)worker;
    measurer *m = shared;
    tp_source_clip *clip = &m->corpus->clips[m->firsts.data[index]];
    if (!tp_source_is_utf8(clip->audio))
        return tp_source_leave_out(clip, "bad_file_name", err,
                                   "%s: JSON cannot hold a path that is not UTF-8; rename it", clip->audio);
    tp_audio_info info;
    tp_status status = tp_audio_probe(clip->audio, &info, err);
    if (status != TP_OK)
        return status == TP_ERR_DATA ? tp_source_leave_out(clip, err->code, err, "%s", err->message) : status;
    if (info.n_samples == 0)
        return tp_source_leave_out(clip, "audio_empty", err, "%s: it has no samples; replace it", clip->audio);
    m->totals_s[index] = (double)info.n_samples / info.rate_hz;
    return TP_OK;
}

static tp_status fit_stretch(tp_source_clip *clip, double total_s, tp_error *err) {
    double rest_s = total_s - clip->offset_s, length_s = clip->length_s > 0 ? clip->length_s : rest_s;
    /* To the nanosecond, so that 2.3 less 1.1 is not cut to a sample short of 1.2. */
    double duration_s = round(fmin(length_s, rest_s) * 1e9) / 1e9;
    if (duration_s <= 0 || length_s > rest_s + max_overshoot_s)
        return tp_source_leave_out(
            clip, "offset_out_of_range", err,
            "it runs from %g s to %g s, but %s lasts %.3f s; correct its times, which are seconds", clip->offset_s,
            clip->offset_s + fmax(length_s, 0), clip->audio, total_s);
    clip->duration_s = duration_s;
    return TP_OK;
}

static tp_status fit_whole(tp_source_clip *clip, double total_s, tp_error *err) {
    clip->duration_s = total_s;
    /* Times that pass the end are those of the recording that the clip was cut from. */
    double span_s = clip->end_s - clip->start_s;
    if (span_s > 0 && clip->end_s <= total_s && span_s < total_s - max_silence_s)
        return tp_source_leave_out(clip, "bad_row", err,
                                   "its text is for %.1f s of the %.1f s of %s; cut the audio to fit, or if the text "
                                   "is whole, skip the times with --columns",
                                   span_s, total_s, clip->audio);
    return TP_OK;
}

static tp_status warn_of_long(tp_source_corpus *corpus, tp_error *err) {
    const tp_source_clip *first = NULL;
    size_t count = 0;
    for (const tp_source_clip *clip = corpus->clips; clip < corpus->clips + corpus->n_clips; clip++)
        if (!clip->code && clip->text && clip->duration_s > MAX_USUAL_CLIP_S && count++ == 0) first = clip;
    if (first)
        tp_strings_add(&corpus->warnings,
                       "%s: it lasts over %d s (clips like this: %zu), which is too long to train on; `ttsprep "
                       "segment` cuts such recordings into clips",
                       first->audio, MAX_USUAL_CLIP_S, count);
    return tp_strings_status(&corpus->warnings, err);
}

static tp_status measure(measurer *m, tp_error *err) {
    tp_source_corpus *corpus = m->corpus;
    for (size_t i = 0; i < corpus->n_clips; i++) {
        if (corpus->clips[i].code) continue;
        TP_TRY(tp_names_add(&m->paths, corpus->clips[i].audio, NULL, err));
        if (m->firsts.count < m->paths.count) TP_TRY(tp_ints_push(&m->firsts, (int64_t)i, err));
    }
    if (!(m->totals_s = calloc(m->paths.count + 1, sizeof *m->totals_s))) return tp_fail_memory(err);
    TP_TRY(tp_source_for_each(corpus, "measuring", m->paths.count, measure_file, m, err));
    for (size_t i = 0; i < corpus->n_clips; i++) {
        tp_source_clip *clip = &corpus->clips[i];
        if (clip->code) continue;
        size_t file = tp_names_find(&m->paths, clip->audio);
        const tp_source_clip *first = &corpus->clips[m->firsts.data[file]];
        if (m->totals_s[file] == 0)
            TP_TRY(tp_source_leave_out(clip, first->code, err, "%s", first->message));
        else
            TP_TRY((clip->has_offset ? fit_stretch : fit_whole)(clip, m->totals_s[file], err));
    }
    return warn_of_long(corpus, err);
}

tp_status tp_source_measure(tp_source_corpus *corpus, tp_error *err) {
    measurer m = {corpus};
    tp_status status = measure(&m, err);
    tp_names_free(&m.paths);
    tp_ints_free(&m.firsts);
    free(m.totals_s);
    return status;
}
