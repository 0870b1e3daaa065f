#include "commands/align/input.h"

#include "corpus/entry_text.h"
#include "corpus/table_label.h"

tp_status tp_aligner_input_read(const tp_corpus *corpus, const tp_item *item, tp_aligner_input *input, tp_error *err) {
    const tp_entry *entry = &input->entry;
    input->item = item;
    TP_TRY(tp_item_parse(corpus, item, &input->entry, err));
    TP_TRY(tp_item_locate(corpus, item, entry->audio_filepath, &input->path, err));
    TP_TRY(tp_entry_transcribe(corpus, entry, TP_WITH_PHONES, &input->transcript, err));
    return entry->speaker ? tp_label_of(entry->speaker, &input->speaker, err)
                          : tp_label_of_name("", &input->speaker, err);
}

static tp_status mark_loud(tp_aligner_input *input, const tp_cepstra *cepstra, tp_error *err) {
    const tp_chain *chain = &input->clip.chain;
    tp_recording recording = {chain->decoded.data, (int64_t)chain->decoded.count, chain->info.rate_hz};
    tp_sound levels;
    tp_buf_clear(&input->loud);
    if (cepstra->n_frames == 0) return TP_OK;
    if (!tp_buf_extend(&input->loud, (size_t)cepstra->n_frames)) return tp_fail_memory(err);
    TP_TRY(tp_sound_measure_levels(&input->clip.sound, &recording, &levels, err));
    tp_sound_mark_loud(&recording, &levels, cepstra->frame_s, cepstra->n_frames, input->loud.data);
    return TP_OK;
}

/* A fault of the clip is for the worker to meet again, and to report. */
static tp_status leave_clip(const tp_corpus *corpus, tp_decoded *decoded, tp_aligner_input *input, tp_error *err) {
    if (!tp_decoded_wants_clip(decoded, input->item, &input->clip.chain.info)) return TP_OK;
    tp_clip_facts facts = {0};
    tp_status status = tp_clip_finish(&corpus->clip, &input->clip, &facts, err);
    if (status == TP_OK && facts.n_samples > 0 && !facts.link)
        tp_decoded_put_clip(decoded, input->item, &input->clip, &facts);
    return status == TP_ERR_DATA ? TP_OK : status;
}

static tp_status decode(const tp_corpus *corpus, tp_decoded *decoded, tp_aligner_input *input, tp_cepstra *cepstra,
                        tp_error *err) {
    tp_part part = tp_entry_part(&input->entry);
    tp_chain *chain = &input->clip.chain;
    TP_TRY(tp_part_decode(part, input->path.data, chain, err));
    TP_TRY(tp_samples_refuse_silence(&corpus->clip, part, &chain->decoded, err));
    tp_status status = tp_cepstra_compute(&input->cepstra, &chain->decoded, chain->rate_hz, cepstra, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", input->path.data);
    TP_TRY(status);
    TP_TRY(mark_loud(input, cepstra, err));
    return leave_clip(corpus, decoded, input, err);
}

tp_status tp_aligner_input_analyse(const tp_corpus *corpus, tp_decoded *decoded, bool is_needed_again,
                                   tp_aligner_input *input, tp_simd simd, tp_cepstra *cepstra, tp_error *err) {
    bool is_found;
    input->cepstra.simd = simd;
    TP_TRY(tp_decoded_take_features(decoded, input->item, cepstra, &input->loud, &is_found, err));
    if (!is_found) TP_TRY(decode(corpus, decoded, input, cepstra, err));
    if (is_needed_again) tp_decoded_put_features(decoded, input->item, cepstra, &input->loud);
    return TP_OK;
}

void tp_aligner_input_free(tp_aligner_input *input) {
    tp_entry_free(&input->entry);
    tp_transcript_free(&input->transcript);
    tp_buf_free(&input->speaker);
    tp_buf_free(&input->path);
    tp_clip_work_free(&input->clip);
    tp_buf_free(&input->loud);
    tp_cepstra_work_free(&input->cepstra);
}
