#include "aligner/model.h"

#include "text/unicode.h"

#include <stdlib.h>
#include <string.h>

/* The weight, in frames, of a mean from more audio against that of the audio at hand. A clip's own mean follows its
 * session and microphone, but also its words. */
#define SPEAKER_WEIGHT 1000
#define STRANGER_WEIGHT 50

tp_mixture_kernel *tp_mixture_kernel_for(tp_simd simd) {
#ifdef TP_HAVE_AVX2
    if (simd >= TP_SIMD_AVX512) return tp_score_mixture_avx512;
    if (simd >= TP_SIMD_AVX2) return tp_score_mixture_avx2;
#endif
    (void)simd;
    return tp_score_mixture_portable;
}

void tp_model_free(tp_acoustic_model *model) {
    tp_names_free(&model->unit_names);
    free(model->units);
    free(model->nodes);
    free(model->starts);
    free(model->gaussians);
    free(model->stays);
    tp_names_free(&model->voice_names);
    free(model->voices);
    *model = (tp_acoustic_model){0};
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

uint8_t tp_unit_name(tp_model_kind kind, const char *phone, tp_buf *name) {
    size_t size = strlen(phone);
    bool has_tone = size > 1 && is_digit(phone[size - 1]) && !is_digit(phone[size - 2]);
    tp_buf_truncate(name, 0);
    tp_put_in_case(name, phone, size - has_tone, kind == TP_MODEL_OF_LETTERS ? TP_CASE_LOWER : TP_CASE_MIXED);
    return has_tone ? (uint8_t)(1 + phone[size - 1] - '0') : 0;
}

uint32_t tp_model_mixture(const tp_acoustic_model *model, tp_context context) {
    const tp_tree_node *node = &model->nodes[context.unit * TP_N_POSITIONS + context.position];
    while (node->question != TP_LEAF) {
        uint32_t answer = tp_model_answer(model, context, (tp_question)node->question);
        node = &model->nodes[node->next + !(answer >= node->low && answer < node->high)];
    }
    return node->next;
}

void tp_model_normalise(const tp_acoustic_model *model, const char *speaker, tp_cepstra *cepstra) {
    size_t index = tp_names_find(&model->voice_names, speaker);
    const tp_voice *voice = &model->voices[index == TP_NO_INDEX ? 0 : index];
    float weight = index == TP_NO_INDEX ? STRANGER_WEIGHT : SPEAKER_WEIGHT, mean[TP_N_CEPSTRA];
    for (int k = 0; k < TP_N_CEPSTRA; k++)
        mean[k] =
            (cepstra->loud_sum[k] + weight * voice->loud_sum[k] / (voice->n_loud + 1)) / (cepstra->n_loud + weight);
    for (int64_t t = 0; t < cepstra->n_frames; t++)
        for (int k = 0; k < TP_N_CEPSTRA; k++) tp_frame_at(cepstra, t)[k] -= mean[k];
    tp_map_apply(&voice->map, cepstra);
    cepstra->is_adapted = index != TP_NO_INDEX;
}

void tp_model_adapt_to(const tp_acoustic_model *model, tp_context context, const float *frame, tp_adaptation *sums) {
    if (context.unit >= model->n_units || context.unit < TP_FIRST_PHONE_UNIT) return;
    const uint32_t *start = &model->starts[tp_model_mixture(model, context)];
    tp_adaptation_add(sums, model->gaussians + start[0], start[1] - start[0], frame);
}
