#include "aligner/graph.h"
#include "aligner/training.h"

#include <stdlib.h>
#include <string.h>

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

tp_status tp_model_training_start(tp_model_training *t, tp_error *err) {
    tp_buf name = {0};
    tp_status status = list_units(t, &name, err);
    tp_buf_free(&name);
    TP_TRY(status);
    TP_TRY(list_voices(t, err));
    for (tp_training_clip *clip = t->clips; clip < t->clips + t->n_clips; clip++)
        tp_model_normalise(t->model, tp_buf_text(&clip->speaker), &clip->cepstra);
    return TP_OK;
}
