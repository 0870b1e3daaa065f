#include "trainers/nemo/index.h"

#include "corpus/pitch_stats.h"
#include "corpus/tokenizers.h"
#include "trainers/nemo/args.h"
#include "trainers/nemo/names.h"

#include <stdlib.h>

bool tp_nemo_can_use_durations(const tp_corpus *corpus) {
    for (size_t i = 0; i < corpus->n_items; i++)
        if (tp_item_is_kept(&corpus->items[i]) && !corpus->items[i].fits_text_tokens) return false;
    return corpus->has_durations;
}

static tp_status fill_args(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    bool is_for_featurizers = *(const bool *)out->topic;
    tp_names train = {0}, validation = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < corpus->n_items && status == TP_OK; i++) { /* NeMo cannot load a set with no entries */
        const tp_item *item = &corpus->items[i];
        const char *name = tp_path_name(corpus->manifests[item->manifest].path.data);
        if (tp_item_is_kept(item))
            status = tp_names_add(tp_item_is_training(corpus, item) ? &train : &validation, name, NULL, err);
    }
    tp_pitch_stats pitch = tp_pitch_stats_of_training(corpus);
    tp_nemo_folder folder = {.dir = corpus->store->dir.data,
                             .train_manifests = &train,
                             .validation_manifests = &validation,
                             .settings = corpus->settings,
                             .tokenizer = tp_tokenizer_to_name(corpus),
                             .tokenizer_settings = &corpus->text.settings,
                             .n_speakers = tp_corpus_n_speakers(corpus),
                             .has_speakers = corpus->speakers.size > 0,
                             .is_for_featurizers = is_for_featurizers,
                             .has_durations_file = !is_for_featurizers && tp_nemo_can_use_durations(corpus),
                             .pitch_mean_hz = pitch.mean_hz,
                             .pitch_std_hz = pitch.std_hz};
    if (status == TP_OK) status = tp_nemo_args(&folder, tp_index_text(out), err);
    tp_names_free(&train);
    tp_names_free(&validation);
    return status;
}

typedef struct {
    const char **ids;
    tp_tensor *tensors;
    size_t count;
    tp_buf values;

} all_durations;

static tp_status gather_durations(tp_index_writer *out, all_durations *all, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    for (size_t i = 0; i < corpus->n_items; i++) {
        if (!tp_item_is_kept(&corpus->items[i])) continue;
        tp_tensor tensor;
        TP_TRY(tp_index_read_back(out, &corpus->items[i], TP_KIND_DURATIONS, &tensor, err));
        tp_buf_append(&all->values, tensor.data, (size_t)tensor.shape[0] * sizeof(int64_t));
        all->ids[all->count] = tp_item_id(corpus, &corpus->items[i]);
        all->tensors[all->count++] = tensor;
    }
    TP_TRY(tp_buf_status(&all->values, err));
    for (size_t i = 0, offset = 0; i < all->count; offset += (size_t)all->tensors[i++].shape[0] * sizeof(int64_t))
        all->tensors[i].data = all->values.data + offset;
    return TP_OK;
}

static tp_status fill_durations(tp_index_writer *out, tp_error *err) {
    all_durations all = {.ids = calloc(out->corpus->n_items, sizeof *all.ids),
                         .tensors = calloc(out->corpus->n_items, sizeof *all.tensors)};
    tp_status status = all.ids && all.tensors ? gather_durations(out, &all, err) : tp_fail_memory(err);
    if (status == TP_OK) status = tp_pt_encode_dict(all.ids, all.tensors, all.count, tp_index_text(out), err);
    free(all.ids);
    free(all.tensors);
    tp_buf_free(&all.values);

    return status;
}

tp_status tp_nemo_write_cached_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_pitch_stats_write(out, TP_PITCH_STATS_JSON, false, err));
    if (tp_nemo_can_use_durations(out->corpus)) TP_TRY(tp_index_write(out, TP_DURATIONS_PT, fill_durations, NULL, err));
    return tp_index_write(out, TP_NEMO_ARGS, fill_args, &(bool){false}, err);
}

tp_status tp_nemo_write_feature_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_pitch_stats_write(out, TP_FEATURE_STATS_JSON, true, err));
    return tp_index_write(out, TP_NEMO_ARGS, fill_args, &(bool){true}, err);
}
