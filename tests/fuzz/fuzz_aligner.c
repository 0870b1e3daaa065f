/* The aligner's lexicon and model file, and aligning with what they hold. Parts: a text, a lexicon, and a model. */
#include "aligner/align.h"
#include "base/byte_order.h"
#include "base/hash.h"
#include "fuzz/fuzz.h"
#include "text/pronounce.h"

enum { N_FRAMES = 24, MAX_PHONES = 12 };

static void spell(const char *text, tp_bytes file, tp_pronunciation *transcript) {
    tp_error err;
    tp_lexicon lexicon = {0};
    tp_pronounce_work work = {0};
    bool has_lexicon = fuzz_accepts(tp_lexicon_read(fuzz_write("lexicon", file.data, file.size), NULL, &lexicon, &err));
    for (size_t i = 0; has_lexicon && i < lexicon.words.count; i++) {
        int count = 0;
        for (const tp_lexicon_entry *entry = tp_lexicon_find(&lexicon, tp_names_at(&lexicon.words, i)); entry;
             entry = tp_lexicon_next(&lexicon, entry))
            fuzz_check(++count <= TP_MAX_PRONUNCIATIONS && entry->phones < lexicon.phones.size &&
                       entry->probability <= 1);
    }
    if (!fuzz_accepts(tp_pronounce_text(text, has_lexicon ? &lexicon : NULL, &work, transcript, &err)))
        tp_pronunciation_clear(transcript);
    tp_pronounce_work_free(&work);
    tp_lexicon_free(&lexicon);
}

static void align(const tp_acoustic_model *model, const tp_pronunciation *transcript) {
    tp_error err;
    tp_cepstra cepstra = {
        .n_frames = N_FRAMES, .frame_s = 0.01, .span_s = 0.01 * N_FRAMES, .quiet_level = -5, .n_loud = 1};
    fuzz_check(tp_floats_resize(&cepstra.values, (size_t)N_FRAMES * TP_FEATURE_STRIDE, &err) == TP_OK);
    for (size_t i = 0; i < cepstra.values.count; i++)
        cepstra.values.data[i] = i % TP_FEATURE_STRIDE == TP_N_FEATURES ? 1 : (float)(i % 7) - 3;
    tp_model_normalise(model, "ann", &cepstra);
    tp_align_work work = {.kernel = tp_score_mixture_portable};
    tp_aligned aligned;
    tp_buf segments = {0};
    (void)fuzz_accepts(tp_align_clip(&work, model, transcript, &cepstra, &aligned, &segments, &err));
    tp_buf_free(&segments);
    tp_align_work_free(&work);
    tp_floats_free(&cepstra.values);
}

/* A model of format 1 is written in today's format, which must then read back to the same bytes. */
static void check_upgrade(const tp_buf *file) {
    tp_error err;
    tp_buf again = {0};
    tp_acoustic_model model = {0};
    fuzz_check(tp_model_decode(file->data, file->size, &model, &err) == TP_OK &&
               tp_model_encode(&model, &again, &err) == TP_OK);
    fuzz_check(again.size == file->size && memcmp(again.data, file->data, file->size) == 0);
    tp_model_free(&model);
    tp_buf_free(&again);
}

/* The input has no hash, so that mutations of it get past that check. */
static void try_model(tp_bytes body, const tp_pronunciation *transcript) {
    tp_error err;
    tp_buf file = {0}, again = {0};
    tp_acoustic_model model = {0};
    tp_buf_append(&file, body.data, body.size);
    tp_append_le(&file, tp_hash_bytes(0, body.data, body.size), 8);
    if (fuzz_accepts(tp_model_decode(file.data, file.size, &model, &err))) {
        fuzz_check(tp_model_encode(&model, &again, &err) == TP_OK);
        if (tp_load_le((const uint8_t *)body.data + strlen("ttsprep aligner\n"), 4) > 1)
            fuzz_check(again.size == file.size && memcmp(again.data, file.data, file.size) == 0);
        else
            check_upgrade(&again);
        if (transcript->n_words > 0 && transcript->n_phones <= MAX_PHONES) align(&model, transcript);
    }
    tp_model_free(&model);
    tp_buf_free(&file);
    tp_buf_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_bytes rest = {data, size};
    char *text = fuzz_string(fuzz_take_part(&rest));
    tp_pronunciation transcript = {0};
    spell(text, fuzz_take_part(&rest), &transcript);
    try_model(rest, &transcript);
    tp_pronunciation_free(&transcript);
    free(text);
    return 0;
}
