/* Aligning one clip with a model, and saying how well it fits. */
#ifndef TP_ALIGNER_ALIGN_H
#define TP_ALIGNER_ALIGN_H

#include "aligner/boundaries.h"
#include "aligner/search.h"

#include <math.h>

/* The score is the mean, over the frames of speech, of ln p(frame | its state) - ln p(frame | any sound). Frames of a
 * pause count only where they are loud and lower it, as when the pause hides speech. A right transcript scores above 0.
 */
typedef struct {
    float score;
    float worst_score, worst_s; /* the same mean over the worst second, and where that starts */
} tp_fit;

/* Scores have a meaningful zero, so the limits need not follow the model. docs/benchmarks.md has a trial of them. */
#define TP_LEAST_SCORE 0.5F
#define TP_LEAST_SECOND_SCORE (-3.0F)

enum { TP_WORD_LABEL_BYTES = 44 };

/* The word that fits worst. Each frame is held against the best of all that could have been said there (the "goodness
 * of pronunciation" of Witt and Young, 2000). Its shortfall is how far it lies under that, beyond a margin; states that
 * are left out, or are unusually short or long, add to it. The doubt is the greatest sum of shortfalls over a run of
 * frames, scaled so that a right transcript has about 40% of TP_MAX_WORD_DOUBT with any model. It shows a word that
 * was replaced, one that was not said, and one that the text lacks, for which a neighbour is named. */
typedef struct {
    uint32_t word;                   /* in the transcript */
    float start_s, end_s;            /* with as much of the pauses beside it as is in the run */
    float doubt;                     /* 0 or more */
    char label[TP_WORD_LABEL_BYTES]; /* cut short if need be, and filled with NULs */
} tp_doubtful_word;

#define TP_MAX_WORD_DOUBT 30.0F

/* The pause with the most sound that is as loud as a vowel. */
typedef struct {
    float start_s, end_s, loud_s;
} tp_loud_pause;

#define TP_MAX_LOUD_PAUSE_S 0.135F /* a little under what imported labels may leave blank */

typedef struct {
    tp_fit fit;
    tp_doubtful_word worst_word;
    tp_loud_pause loudest_pause; /* 0 until tp_loudest_pause_find */
    uint32_t n_unheard;          /* phones that the model lacks */
    uint64_t n_pieces;           /* in which a long recording was aligned, or 0 */
    double frame_s, span_s;
} tp_aligned;

static inline bool tp_aligned_is_sure(const tp_aligned *aligned, float max_doubt) {
    return aligned->fit.score >= TP_LEAST_SCORE && aligned->fit.worst_score >= TP_LEAST_SECOND_SCORE &&
           aligned->worst_word.doubt <= max_doubt;
}

/* The time before this frame: midway between two frames' centres, and rounded so that it prints briefly. */
static inline double tp_boundary_s(const tp_aligned *aligned, double frame) {
    return frame > 0 ? round((frame - 0.5) * aligned->frame_s * 1e4) / 1e4 : 0;
}

/* One for each thread. Starts as {0}, but for the kernel. */
typedef struct {
    tp_mixture_kernel *kernel;
    tp_graph graph;
    tp_search search;
    tp_boundary_work boundaries;
    tp_floats yardstick;  /* by frame: ln p(frame | any sound) */
    tp_floats shortfalls; /* by frame */
    tp_adaptation adaptation;
} tp_align_work;

/* Replaces `segments` with the path, in the form of aligner/segments.h.
 * It stays empty if the clip is too short for the transcript.
 * The transcript has a word. The cepstra have been normalised; if not adapted, they are here, in place. */
tp_status tp_align_clip(tp_align_work *work, const tp_acoustic_model *model, const tp_pronunciation *transcript,
                        tp_cepstra *cepstra, tp_aligned *aligned, tp_buf *segments, tp_error *err);
void tp_align_work_free(tp_align_work *work);

/* The adaptation of tp_align_clip by itself, so that several transcripts can be scored on the same cepstra. */
tp_status tp_align_adapt(tp_align_work *work, const tp_acoustic_model *model, const tp_pronunciation *transcript,
                         tp_cepstra *cepstra, tp_error *err);

/* Of the best path, on the scale of the priors; -infinity if the clip is too short for the transcript. */
tp_status tp_align_score(tp_align_work *work, const tp_acoustic_model *model, const tp_pronunciation *transcript,
                         const tp_cepstra *cepstra, double *log_likelihood, tp_error *err);

/* One search through work->graph, which fits the normalised cepstra. The path is left in work->search. */
tp_status tp_find_path(tp_align_work *work, const tp_acoustic_model *model, const tp_cepstra *cepstra, float beam,
                       tp_fit *fit, tp_error *err);

#endif
