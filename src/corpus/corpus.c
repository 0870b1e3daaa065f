#include "corpus/corpus.h"

tp_corpus tp_corpus_of(const tp_settings *settings, const tp_corpus_rules *rules, tp_store *store) {
    tp_clip_spec clip = {.rate_hz = settings->rate_hz,
                         .resampler = (tp_resampler_kind)settings->resampler,
                         .trimming = (tp_trimming)settings->trim,
                         .trim = settings->trim_spec,
                         .peak_level = settings->peak_level,
                         .loudness_lufs = settings->loudness_lufs,
                         .links_pcm16_wav = settings->link_audio,
                         .links_other_pcm = settings->link_audio && !store->scheme->holds_only_pcm16_wav};
    return (tp_corpus){settings, rules, store, store->findings, store->pool, tp_settings_grid(settings), clip};
}

size_t tp_corpus_count_kept(const tp_corpus *corpus, bool is_training) {
    size_t count = 0;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++)
        count += tp_item_is_kept(item) && tp_item_is_training(corpus, item) == is_training;
    return count;
}

static const char *name_of(const tp_id_table *table, const tp_ints *names, int64_t id) {
    int64_t index = id >= 0 && (size_t)id < names->count ? names->data[id] : -1;
    return index < 0 ? NULL : tp_names_at(&table->names, (size_t)index);
}

const char *tp_speaker_name(const tp_corpus *corpus, int64_t id) {
    return name_of(&corpus->speakers, &corpus->speaker_names, id);
}

const char *tp_symbol_name(const tp_corpus *corpus, int64_t id) {
    const char *name = name_of(&corpus->symbols, &corpus->symbol_names, id);
    return name ? name : "";
}

static tp_status leave_out(const tp_corpus *corpus, tp_item *item, tp_outcome outcome, const char *audio_filepath,
                           tp_error *err) {
    item->outcome = outcome;
    if (!tp_item_is_ours(corpus, item)) return TP_OK;
    return tp_findings_catch(corpus->findings, tp_item_place(corpus, item, audio_filepath), TP_ERR_DATA, err);
}

tp_status tp_item_reject(const tp_corpus *corpus, tp_item *item, const char *audio_filepath, tp_status status,
                         tp_error *err) {
    return status == TP_ERR_DATA ? leave_out(corpus, item, TP_REJECTED, audio_filepath, err) : status;
}

tp_status tp_item_filter(const tp_corpus *corpus, tp_item *item, const char *audio_filepath, tp_status status,
                         tp_error *err) {
    return status == TP_ERR_DATA ? leave_out(corpus, item, TP_FILTERED, audio_filepath, err) : status;
}
