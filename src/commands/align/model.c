#include "commands/align/model.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/words.h"
#include "commands/align/sample.h"

#include <string.h>

enum { MAX_MODEL_BYTES = 1 << 30 };

static tp_model_kind kind_of(const tp_corpus *corpus) {
    bool is_letters = corpus->text.units == TP_UNITS_LETTERS ||
                      (corpus->text.units == TP_UNITS_TOKENIZER &&
                       !tp_tokenizer_takes_lexicon(tp_tokenizer_class(corpus->text.stored_tokenizer)));
    return is_letters ? TP_MODEL_OF_LETTERS : TP_MODEL_OF_PHONES;
}

static tp_status load(tp_aligning *a, tp_buf *file, tp_error *err) {
    static const char *const kinds[] = {[TP_MODEL_OF_LETTERS] = "letters", [TP_MODEL_OF_PHONES] = "phones"};
    const tp_corpus *corpus = a->corpus;
    const char *path = a->model_path.data, *fix = corpus->settings->aligner_model
                                                      ? "give another aligner_model, or leave it out to train one"
                                                      : "add --refit to train it afresh";
    tp_status status = tp_file_read(path, MAX_MODEL_BYTES, file, err);
    TP_TRY(status == TP_ERR_DATA ? (err->status = TP_ERR_USAGE) : status);
    status = tp_model_decode(file->data, file->size, &a->model, err);
    TP_TRY(status == TP_ERR_USAGE ? tp_fail(err, status, "bad_aligner_model", "%s: %s; %s", path, err->message, fix)
                                  : status);
    a->model_hash = tp_hash_bytes(0, file->data, file->size);
    if (a->model.kind == kind_of(corpus)) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_aligner_model",
                   "%s: this model was trained on %s, and these settings align %s; %s", path, kinds[a->model.kind],
                   kinds[kind_of(corpus)], fix);
}

static tp_status train(tp_aligning *a, tp_error *err) {
    const tp_corpus *corpus = a->corpus;
    tp_training_sample sample = {0};
    tp_status status = tp_training_sample_take(corpus, a->simd, &a->decoded, a->takes_long_entries, &sample, err);
    if (status == TP_OK)
        status = tp_aligner_train(sample.clips, sample.count, kind_of(corpus), a->simd, corpus->pool, &a->model, err);
    tp_training_sample_free(&sample);
    TP_TRY(status);
    TP_TRY(tp_model_encode(&a->model, &a->trained, err));
    a->model_hash = tp_hash_bytes(0, a->trained.data, a->trained.size);
    return TP_OK;
}

static tp_status fail_shard(const tp_aligning *a, tp_buf *command, tp_error *err) {
    const tp_corpus *corpus = a->corpus;
    for (size_t i = 0; i < corpus->n_manifests; i++) {
        tp_shell_word(command, corpus->manifests[i].path.data);
        tp_buf_putc(command, ' ');
    }
    tp_buf_puts(command, "-o ");
    tp_shell_word(command, corpus->store->given_dir);
    return tp_fail(err, TP_ERR_USAGE, "no_aligner_model",
                   "%s: shards must all use one aligner's model, and there is none yet; first run `ttsprep align %s "
                   "--model-only` with the same settings, or give aligner_model=FILE",
                   a->model_path.data, tp_buf_text(command));
}

static tp_status get(tp_aligning *a, bool is_shared, tp_buf *scratch, tp_error *err) {
    const tp_corpus *corpus = a->corpus;
    const char *pinned = corpus->settings->aligner_model;
    tp_buf *path = &a->model_path;
    if (pinned) {
        tp_buf_puts(path, pinned);
        TP_TRY(tp_buf_status(path, err));
        return load(a, scratch, err);
    }
    TP_TRY(tp_path_join(corpus->store->given_dir, TP_ALIGNER_MODEL, path, err));
    /* In shards and their merge, --refit is about the id tables alone. */
    bool exists;
    TP_TRY(tp_file_exists(path->data, &exists, err));
    if (exists && (is_shared || !corpus->store->refits)) return load(a, scratch, err);
    return is_shared ? fail_shard(a, scratch, err) : train(a, err);
}

tp_status tp_aligner_model_get(tp_aligning *aligning, bool is_shared, tp_error *err) {
    tp_buf scratch = {0};
    tp_status status = tp_corpus_aligns(aligning->corpus) ? get(aligning, is_shared, &scratch, err) : TP_OK;
    tp_buf_free(&scratch);
    return status;
}

tp_status tp_aligner_model_save(const tp_aligning *aligning, tp_error *err) {
    const tp_buf *file = &aligning->trained;
    return file->size > 0 ? tp_store_save_state(aligning->corpus->store, TP_ALIGNER_MODEL, file, err) : TP_OK;
}
