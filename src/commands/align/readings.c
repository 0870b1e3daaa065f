#include "commands/align/readings.h"

#include "base/hash.h"
#include "corpus/entry_text.h"

#include <math.h>
#include <string.h>

/* A wrong reading may drag its neighbour's along, so those are tried again after a change. */
enum { MAX_PASSES = 2 };

typedef struct {
    const tp_corpus *corpus;
    const tp_acoustic_model *model;
    tp_aligner_input *input;
    const tp_cepstra *cepstra;
    tp_align_work *work;
    uint8_t *choices;
    size_t count;
} chooser;

bool tp_has_several_readings(const tp_corpus *corpus, const tp_transcript *transcript) {
    const tp_expansions *expansions = &transcript->expansions;
    for (size_t i = 0; i < expansions->count && corpus->text.units != TP_UNITS_LISTED; i++)
        if (expansions->items[i].n_readings > 1) return true;
    return false;
}

uint64_t tp_readings_hash(uint64_t key, const tp_expansions *expansions) {
    key = tp_hash_bytes(key, expansions->items, expansions->count * sizeof *expansions->items);
    key = tp_hash_bytes(key, expansions->readings, expansions->n_readings * sizeof *expansions->readings);
    return tp_hash_bytes(key, expansions->words.data, expansions->words.size);
}

/* A reading that the tokenizer cannot take is no choice. */
static tp_status score_choices(const chooser *c, double *log_likelihood, tp_error *err) {
    tp_transcript *transcript = &c->input->transcript;
    *log_likelihood = -INFINITY;
    tp_status status = tp_entry_transcribe(c->corpus, &c->input->entry, TP_WITH_IDS | TP_WITH_PHONES, transcript, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
    return tp_align_score(c->work, c->model, &transcript->pronunciation, c->cepstra, log_likelihood, err);
}

/* `current` is the likelihood of the choices as they are, before and after. */
static tp_status choose_one(const chooser *c, size_t index, double *current, tp_error *err) {
    const tp_expansions *expansions = &c->input->transcript.expansions;
    uint8_t *choice = &c->choices[index], earlier = *choice, best = earlier;
    uint32_t n_readings = expansions->items[index].n_readings;
    double likelihoods[TP_MAX_READINGS] = {0}, posteriors[TP_MAX_READINGS] = {0};
    for (*choice = 0; *choice < n_readings; ++*choice) {
        likelihoods[*choice] = *current;
        if (*choice != earlier) TP_TRY(score_choices(c, &likelihoods[*choice], err));
        posteriors[*choice] = likelihoods[*choice] + tp_expansion_prior(expansions, index, *choice);
    }
    for (uint32_t i = 0; i < n_readings; i++)
        if (posteriors[i] > posteriors[best]) best = (uint8_t)i;
    double odds = 0;
    for (uint32_t i = 0; i < n_readings; i++)
        odds += isfinite(posteriors[best]) ? exp(posteriors[i] - posteriors[best]) : 1;
    *choice = best;
    *current = likelihoods[best];
    choice[c->count] = (uint8_t)lround(100 * (1 - 1 / odds));
    return TP_OK;
}

tp_status tp_readings_choose(const tp_corpus *corpus, const tp_acoustic_model *model, tp_aligner_input *input,
                             const tp_cepstra *cepstra, tp_align_work *work, tp_buf *choices, tp_error *err) {
    size_t count = input->transcript.expansions.count;
    tp_buf_clear(choices);
    uint8_t *bytes = (uint8_t *)tp_buf_extend(choices, 2 * count);
    TP_TRY(tp_buf_status(choices, err));
    input->entry.choices = memset(bytes, 0, 2 * count);
    chooser c = {corpus, model, input, cepstra, work, bytes, count};
    double current;
    TP_TRY(score_choices(&c, &current, err));
    for (size_t pass = 0, end = count; pass < MAX_PASSES; pass++) {
        size_t last_changed = 0;
        for (size_t index = 0; index < end; index++) {
            uint8_t earlier = bytes[index];
            TP_TRY(choose_one(&c, index, &current, err));
            if (bytes[index] != earlier) last_changed = index;
        }
        end = last_changed;
    }
    return TP_OK;
}

tp_status tp_readings_revise(tp_training_clip *clip, const tp_acoustic_model *model, tp_align_work *work,
                             tp_error *err) {
    tp_aligner_input input = {0};
    tp_buf choices = {0};
    tp_status status = tp_aligner_input_read(clip->corpus, clip->item, &input, err);
    if (status == TP_OK) status = tp_readings_choose(clip->corpus, model, &input, &clip->cepstra, work, &choices, err);
    if (status == TP_OK)
        status = tp_entry_transcribe(clip->corpus, &input.entry, TP_WITH_PHONES, &input.transcript, err);
    if (status == TP_OK) {
        tp_pronunciation_free(&clip->transcript);
        clip->transcript = input.transcript.pronunciation;
        input.transcript.pronunciation = (tp_pronunciation){0};
    }
    tp_buf_free(&choices);
    tp_aligner_input_free(&input);
    return status;
}
