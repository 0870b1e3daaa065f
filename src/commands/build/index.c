#include "commands/build/index.h"

#include "corpus/manifest_write.h"
#include "quality/splits.h"
#include "trainers/trainer.h"

static tp_status fill_manifest(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    for (size_t i = 0; i < corpus->n_items; i++) {
        const tp_item *item = &corpus->items[i];
        if (&corpus->manifests[item->manifest] != out->topic || !tp_item_is_kept(item)) continue;
        const tp_clip_facts *facts = &tp_item_record(corpus, item)->facts;
        TP_TRY(tp_index_read_entry(out, item, err));
        TP_TRY(tp_store_path(corpus->store, tp_audio_kind(facts), tp_item_id(corpus, item), &out->scratch, err));
        tp_prepared_entry prepared = {out->scratch.data, tp_buf_text(&out->transcript.spoken),
                                      tp_facts_output_samples(facts), tp_speaker_name(corpus, item->speaker),
                                      item->speaker};
        TP_TRY(tp_manifest_put_line(&out->entry, &prepared, &corpus->grid, tp_index_text(out), err));
        TP_TRY(tp_index_drain(out, err));
    }
    return TP_OK;
}

static tp_status fill_rejected(tp_index_writer *out, tp_error *err) {
    const tp_findings *findings = out->corpus->findings;
    for (size_t i = 0; i < findings->count; i++) {
        tp_finding f = tp_findings_at(findings, i);
        if (f.severity != TP_ERROR) continue;
        tp_buf_clear(&out->text);
        tp_buf_printf(&out->text, "%s%s%s", f.message, f.fix ? "; " : "", f.fix ? f.fix : "");
        TP_TRY(tp_buf_status(&out->text, err));
        tp_json json = {.out = tp_index_text(out)};
        tp_json_open(&json, NULL, '{');
        tp_json_string(&json, "manifest", f.place.manifest);
        tp_json_int(&json, "line", (int64_t)f.place.line);
        tp_json_string(&json, "audio_filepath", f.place.audio_filepath);
        tp_json_string(&json, "code", f.code);
        tp_json_string(&json, "message", out->text.data);
        tp_json_close(&json, '}');
        TP_TRY(tp_index_drain(out, err));
    }
    return TP_OK;
}

static tp_status fill_symbols(tp_index_writer *out, tp_error *err) {
    return tp_id_table_encode(&out->corpus->symbols, tp_index_text(out), err);
}

static tp_status fill_speakers(tp_index_writer *out, tp_error *err) {
    return tp_id_table_encode(&out->corpus->speakers, tp_index_text(out), err);
}

static tp_status write_all(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const tp_trainer *trainer = tp_trainer_of(corpus->settings);
    for (const tp_manifest *manifest = corpus->manifests; manifest < corpus->manifests + corpus->n_manifests;
         manifest++)
        TP_TRY(tp_index_write(out, tp_path_name(manifest->path.data), fill_manifest, manifest, err));
    TP_TRY(tp_index_write(out, TP_REJECTED_JSONL, fill_rejected, NULL, err));
    TP_TRY(tp_index_write(out, TP_SYMBOLS_JSON, fill_symbols, NULL, err));
    TP_TRY(tp_index_write(out, TP_SPEAKERS_JSON, trainer->fill_speakers ? trainer->fill_speakers : fill_speakers, NULL,
                          err));
    if (tp_splits_are_filled(corpus)) TP_TRY(trainer->write_index(out, err));
    return tp_store_remove_other_files(corpus->store, &out->file, err);
}

tp_status tp_index_write_all(const tp_corpus *corpus, tp_error *err) {
    tp_index_writer out = {corpus};
    tp_status status = write_all(&out, err);
    tp_index_writer_free(&out);
    return status;
}

tp_status tp_index_write_rejected(const tp_corpus *corpus, tp_error *err) {
    tp_index_writer out = {corpus};
    tp_status status = tp_index_write(&out, TP_REJECTED_JSONL, fill_rejected, NULL, err);
    tp_index_writer_free(&out);
    return status;
}
