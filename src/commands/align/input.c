#include "commands/align/input.h"

#include "corpus/entry_text.h"
#include "corpus/table_label.h"

tp_status tp_aligner_input_read(const tp_corpus *corpus, const tp_item *item, tp_aligner_input *input, tp_error *err) {
    const tp_entry *entry = &input->entry;
    TP_TRY(tp_item_parse(corpus, item, &input->entry, err));
    TP_TRY(tp_item_locate(corpus, item, entry->audio_filepath, &input->path, err));
    TP_TRY(tp_entry_transcribe(corpus, entry, TP_WITH_PHONES, &input->transcript, err));
    return entry->speaker ? tp_label_of(entry->speaker, &input->speaker, err)
                          : tp_label_of_name("", &input->speaker, err);
}

tp_status tp_aligner_input_analyse(const tp_corpus *corpus, tp_aligner_input *input, tp_simd simd, tp_cepstra *cepstra,
                                   tp_error *err) {
    tp_part part = tp_entry_part(&input->entry);
    TP_TRY(tp_part_decode(part, input->path.data, &input->chain, err));
    TP_TRY(tp_samples_refuse_silence(&corpus->clip, part, &input->chain.decoded, err));
    input->cepstra.simd = simd;
    tp_status status = tp_cepstra_compute(&input->cepstra, &input->chain.decoded, input->chain.rate_hz, cepstra, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", input->path.data);
    return status;
}

void tp_aligner_input_free(tp_aligner_input *input) {
    tp_entry_free(&input->entry);
    tp_transcript_free(&input->transcript);
    tp_buf_free(&input->speaker);
    tp_buf_free(&input->path);
    tp_chain_free(&input->chain);
    tp_cepstra_work_free(&input->cepstra);
}
