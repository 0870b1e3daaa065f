#include "aligner/graph.h"
#include "aligner/training.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_PAUSE_FRAMES = 12 };

static tp_status list_units(const tp_model_training *t, tp_buf *name, tp_error *err) {
    tp_acoustic_model *model = t->model;
    for (const tp_training_clip *clip = t->clips; clip < t->clips + t->n_clips; clip++)
        for (size_t i = 0; i < clip->transcript.n_phones; i++) {
            const char *label = tp_pronunciation_label(&clip->transcript, clip->transcript.phones[i].label);
            tp_unit_name((tp_model_kind)model->kind, label, name);
            TP_TRY(tp_buf_status(name, err));
            if (strcmp(label, TP_UNKNOWN_PHONE) != 0 && model->unit_names.count < TP_MAX_UNITS - TP_FIRST_PHONE_UNIT)
                TP_TRY(tp_names_add(&model->unit_names, tp_buf_text(name), NULL, err));
        }
    model->n_units = TP_FIRST_PHONE_UNIT + model->unit_names.count;
    if (!(model->units = calloc(model->n_units, sizeof *model->units))) return tp_fail_memory(err);
    return tp_trees_reset(model, err);
}

static void add_to_voice(tp_voice *voice, const tp_cepstra *cepstra) {
    voice->n_loud += cepstra->n_loud;
    for (int k = 0; k < TP_N_CEPSTRA; k++) voice->loud_sum[k] += cepstra->loud_sum[k];
}

static tp_status list_voices(const tp_model_training *t, tp_error *err) {
    tp_acoustic_model *model = t->model;
    TP_TRY(tp_names_add(&model->voice_names, "", NULL, err));
    for (size_t i = 0; i < t->n_clips; i++)
        TP_TRY(tp_names_add(&model->voice_names, tp_buf_text(&t->clips[i].speaker), &t->voices[i], err));
    if (!(model->voices = calloc(model->voice_names.count, sizeof *model->voices))) return tp_fail_memory(err);
    for (size_t i = 0; i < model->voice_names.count; i++) tp_map_identity(&model->voices[i].map);
    for (size_t i = 0; i < t->n_clips; i++) {
        add_to_voice(&model->voices[0], &t->clips[i].cepstra);
        add_to_voice(&model->voices[t->voices[i]], &t->clips[i].cepstra);
        model->trained_s += (float)t->clips[i].cepstra.span_s;
    }
    return TP_OK;
}

/* Marks as pauses the runs of quiet frames that are long, or at an end. Gives the number of other frames. */
static size_t guess_pauses(const tp_cepstra *cepstra, tp_context *contexts) {
    size_t n_spoken = 0;
    for (int64_t start = 0, end = 0; start < cepstra->n_frames; start = end) {
        while (end < cepstra->n_frames && tp_frame_is_quiet(cepstra, end)) end++;
        bool is_pause = end > start && (start == 0 || end == cepstra->n_frames || end - start >= MIN_PAUSE_FRAMES);
        end += end == start;
        for (int64_t i = start; i < end; i++) contexts[i].unit = is_pause ? TP_UNIT_PAUSE : TP_UNUSED_FRAME;
        if (!is_pause) n_spoken += (size_t)(end - start);
    }
    return n_spoken;
}

/* The frames that are not pauses are shared equally among the states of the first pronunciations. */
static tp_status spread_evenly(const tp_model_training *t, size_t index, tp_buf *name, tp_error *err) {
    const tp_pronunciation *said = &t->clips[index].transcript;
    tp_context *context = t->contexts + t->firsts[index];
    size_t n_spoken = guess_pauses(&t->clips[index].cepstra, context), n_states = 0, state = 0, frame = 0;
    for (const tp_word *w = said->words; w < said->words + said->n_words; w++)
        n_states += (size_t)TP_N_POSITIONS * (w->n_letters ? w->n_letters : said->variants[w->first_variant].n_phones);
    for (const tp_word *w = said->words; w < said->words + said->n_words; w++) {
        const tp_variant *variant = &said->variants[w->first_variant];
        for (size_t i = 0; i < (size_t)TP_N_POSITIONS * variant->n_phones; i++) {
            const tp_phone *phone = &said->phones[variant->first_phone + i / TP_N_POSITIONS];
            tp_context next = tp_phone_context(t->model, tp_pronunciation_label(said, phone->label), name);
            next.position = i % TP_N_POSITIONS;
            for (state += w->n_letters ? w->n_letters : 1; frame * n_states < state * n_spoken; frame++) {
                while (context->unit == TP_UNIT_PAUSE) context++;
                *context++ = next;
            }
        }
    }
    return tp_buf_status(name, err);
}

tp_status tp_model_training_start(tp_model_training *t, tp_error *err) {
    tp_buf name = {0};
    tp_status status = list_units(t, &name, err);
    for (size_t i = 0; i < t->n_clips && status == TP_OK; i++) status = spread_evenly(t, i, &name, err);
    tp_buf_free(&name);
    TP_TRY(status);
    TP_TRY(list_voices(t, err));
    for (tp_training_clip *clip = t->clips; clip < t->clips + t->n_clips; clip++)
        tp_model_normalise(t->model, tp_buf_text(&clip->speaker), &clip->cepstra);
    TP_TRY(tp_model_training_sort(t, err));
    tp_spread_measure((tp_frame_list){t->sorted.frames, t->firsts[t->n_clips]}, &t->spread);
    return TP_OK;
}
