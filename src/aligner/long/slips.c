#include "aligner/long/slips.h"

#include "aligner/doubt.h"

#include <string.h>

/* What a slip must gain, on the scale of a word's doubt. Right words gain up to about this when they are said weakly.
 */
#define ROUGH_OMISSION_GAIN 22.0F /* with a model of little audio */
#define FINE_OMISSION_GAIN 28.0F
#define REPEAT_GAIN 17.5
/* Frames for each phone, over the clip's mean. */
#define SQUEEZED_PACE 0.7
#define STRETCHED_PACE 1.25

enum { CONTEXT_WORDS = 2, MAX_REPEATED_WORDS = 3 };

typedef struct {
    tp_slip_work *slips;
    tp_align_work *work;
    const tp_acoustic_model *model;
    const tp_pronunciation *text;
    const tp_cepstra *cepstra;
} trial;

static tp_status time_words(const trial *t, tp_error *err) {
    const tp_ints *path = &t->work->search.path;
    TP_TRY(tp_ints_resize(&t->slips->frames, 2 * t->text->n_words, err));
    int64_t *frames = memset(t->slips->frames.data, 0, t->slips->frames.count * sizeof *frames);
    for (size_t frame = 0; frame < path->count; frame++) {
        const tp_state *state = &t->work->graph.states[path->data[frame]];
        if (state->phone == TP_NO_PHONE) continue;
        int64_t *times = frames + 2 * (size_t)state->word;
        if (times[1] == 0) times[0] = (int64_t)frame;
        times[1] = (int64_t)frame + 1;
    }
    return TP_OK;
}

/* Frames for each phone of the words, with the pauses between them that no punctuation accounts for. */
static double pace_of(const trial *t, size_t first, size_t end) {
    const int64_t *frames = t->slips->frames.data;
    double n_frames = 0, n_phones = 0;
    for (size_t i = first; i < end; i++) {
        bool has_pause_counted = i > first && t->text->words[i].gap != TP_GAP_PUNCTUATION;
        n_frames += (double)(frames[2 * i + 1] - frames[2 * i - has_pause_counted]);
        n_phones += t->text->variants[t->text->words[i].first_variant].n_phones;
    }
    return n_frames / n_phones;
}

/* Scores the frames of words `first` to `end` as if the reader had stopped before `stop` and gone on from `resume`. */
static tp_status score(const trial *t, size_t first, size_t stop, size_t resume, size_t end, double *log_likelihood,
                       tp_error *err) {
    const int64_t *frames = t->slips->frames.data;
    tp_pronunciation *said = &t->slips->said;
    tp_cepstra window = *t->cepstra;
    int64_t start = first > 0 ? frames[2 * first - 1] : 0;
    window.values.data = tp_frame_at(t->cepstra, start);
    window.n_frames = (end < t->text->n_words ? frames[2 * end] : window.n_frames) - start;
    tp_pronunciation_clear(said);
    for (size_t i = first; i < stop; i++)
        tp_pronunciation_copy_word(said, t->text, &t->text->words[i], (tp_gap)t->text->words[i].gap);
    for (size_t i = resume; i < end; i++)
        tp_pronunciation_copy_word(said, t->text, &t->text->words[i], (tp_gap)t->text->words[i].gap);
    TP_TRY(tp_pronunciation_status(said, err));
    return tp_align_score(t->work, t->model, said, &window, log_likelihood, err);
}

/* Tries the word left out if it is squeezed, and the runs from it said twice if they are stretched. */
static tp_status try_word(const trial *t, size_t word, double usual_pace, bool *has_slip, tp_error *err) {
    size_t n = t->text->n_words, first = word > CONTEXT_WORDS ? word - CONTEXT_WORDS : 0;
    size_t end = word + MAX_REPEATED_WORDS + 1 < n ? word + MAX_REPEATED_WORDS + 1 : n;
    double written = NAN, slipped;
    for (size_t count = 0; count <= MAX_REPEATED_WORDS && word + count <= n && !*has_slip; count++) {
        bool is_hinted =
            count == 0 ? pace_of(t, word, word + 1) < SQUEEZED_PACE * usual_pace
                       : pace_of(t, word - (word > 0), word + count + (word + count < n)) > STRETCHED_PACE * usual_pace;
        if (!is_hinted) continue;
        if (isnan(written)) TP_TRY(score(t, first, end, end, end, &written, err));
        TP_TRY(score(t, first, word + count, word + (count == 0), end, &slipped, err));
        *has_slip = (slipped - written) * tp_doubt_scale(t->model, t->cepstra) >
                    (count == 0 ? tp_by_experience(t->model, ROUGH_OMISSION_GAIN, FINE_OMISSION_GAIN) : REPEAT_GAIN);
    }
    return TP_OK;
}

tp_status tp_slip_find(tp_slip_work *slips, tp_align_work *work, const tp_acoustic_model *model,
                       const tp_pronunciation *text, const tp_cepstra *cepstra, size_t *word, tp_error *err) {
    const trial t = {slips, work, model, text, cepstra};
    bool has_slip = false;
    *word = SIZE_MAX;
    TP_TRY(time_words(&t, err));
    double usual_pace = pace_of(&t, 0, text->n_words);
    for (size_t i = 0; i < text->n_words && text->n_words > 1 && !has_slip; i++) {
        TP_TRY(try_word(&t, i, usual_pace, &has_slip, err));
        if (has_slip) *word = i;
    }
    return TP_OK;
}

void tp_slip_work_free(tp_slip_work *slips) {
    tp_ints_free(&slips->frames);
    tp_pronunciation_free(&slips->said);
}
