#include "pipeline/aligner_input.h"

#include "core/hash.h"
#include "core/path.h"
#include "formats/audio.h"
#include "pipeline/aligning.h"
#include "pipeline/clip.h"
#include "pipeline/tables.h"

#include <string.h>

static tp_status list_text_tokens(const tp_build *build, const tp_entry *entry, tp_spelt *spelt, tp_error *err) {
    TP_TRY(tp_entry_text_read(build, entry, &spelt->spoken, err));
    const tp_ints *ids = &spelt->spoken.encoded.ids;
    for (size_t i = 0; i < ids->count; i++) {
        const char *symbol = tp_tokenizer_symbol(build->tokenizer, (size_t)ids->data[i]);
        tp_buf_append(&spelt->tokens, symbol, strlen(symbol) + 1);
    }
    return TP_OK;
}

/* An id says nothing of its sound, so each becomes a phone of its own. */
static tp_status list_own_tokens(const tp_entry *entry, tp_spelt *spelt, tp_error *err) {
    if (!entry->tokens)
        return tp_fail(err, TP_ERR_DATA, "no_tokens",
                       "%s: other entries list their tokens, and this one does not; give it \"tokens\" like them",
                       entry->audio_filepath);
    for (const cJSON *token = entry->tokens->child; token; token = token->next) {
        TP_TRY(tp_label_of(token, &spelt->work.text, err));
        tp_buf_printf(&spelt->tokens, cJSON_IsString(token) ? "%s" : "[%s]", tp_label_text(spelt->work.text.data));
        tp_buf_putc(&spelt->tokens, '\0');
    }
    return TP_OK;
}

static tp_status spell(const tp_build *build, const tp_entry *entry, tp_spelt *spelt, tp_error *err) {
    tp_aligner_units units = build->aligner_units;
    if (units == TP_UNITS_LEXICON || units == TP_UNITS_LETTERS)
        return tp_spell_text(entry->text, units == TP_UNITS_LEXICON ? &build->aligning->lexicon : NULL, &spelt->work,
                             &spelt->transcript, err);
    tp_buf_clear(&spelt->tokens);
    TP_TRY(units == TP_UNITS_LISTED ? list_own_tokens(entry, spelt, err) : list_text_tokens(build, entry, spelt, err));
    TP_TRY(tp_buf_status(&spelt->tokens, err));
    return tp_spell_tokens(&spelt->tokens, entry->text, &spelt->work, &spelt->transcript, err);
}

tp_status tp_entry_spell(const tp_build *build, const tp_entry *entry, tp_spelt *spelt, tp_error *err) {
    const char *audio = entry->audio_filepath;
    if (!entry->text && build->aligner_units != TP_UNITS_LISTED)
        return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no text; put its transcript in \"text\"",
                       audio);
    TP_TRY(spell(build, entry, spelt, err));
    if (spelt->transcript.n_words > 0) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no word to align; write out what is said", audio);
}

void tp_spelt_free(tp_spelt *spelt) {
    tp_transcript_free(&spelt->transcript);
    tp_timeline_free(&spelt->timeline);
    tp_spelling_work_free(&spelt->work);
    tp_buf_free(&spelt->tokens);
    tp_entry_text_free(&spelt->spoken);
}

static tp_audio_span span_of(const tp_entry *entry) {
    return (tp_audio_span){entry->has_offset ? entry->offset_s : -1,
                           entry->has_offset && entry->has_duration ? entry->duration_s : -1};
}

tp_status tp_listener_read(const tp_build *build, const tp_item *item, tp_listener *l, tp_error *err) {
    TP_TRY(tp_item_parse(build, item, &l->entry, err));
    TP_TRY(tp_item_locate(build, item, l->entry.audio_filepath, &l->path, err));
    TP_TRY(tp_path_real(l->path.data, &l->real_path, err));
    tp_stamp stamp;
    if (!tp_file_stamp(l->real_path.data, &stamp)) return tp_fail_errno(err, "examine", l->path.data);
    TP_TRY(tp_entry_spell(build, &l->entry, &l->spelt, err));
    TP_TRY(l->entry.speaker ? tp_label_of(l->entry.speaker, &l->speaker, err) : tp_label_of_name("", &l->speaker, err));
    tp_audio_span span = span_of(&l->entry);
    l->key = tp_hash_bytes(tp_hash_text(0, l->real_path.data), &stamp, sizeof stamp);
    l->key = tp_hash_text(tp_hash_bytes(l->key, &span, sizeof span), tp_buf_text(&l->speaker));
    l->key = tp_transcript_hash(l->key, &l->spelt.transcript);
    return TP_OK;
}

tp_status tp_listener_hear(const tp_build *build, tp_listener *l, tp_cepstra *cepstra, tp_error *err) {
    tp_audio_info info;
    tp_audio_mixdown mixdown;
    TP_TRY(tp_clip_decode(&l->entry, l->path.data, &l->samples, &info, &mixdown, err));
    TP_TRY(tp_samples_refuse_silence(build->settings, &l->entry, &l->samples, err));
    l->cepstra.simd = build->simd;
    tp_status status = tp_cepstra_compute(&l->cepstra, &l->samples, info.rate_hz, cepstra, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", l->path.data);
    return status;
}

void tp_listener_free(tp_listener *l) {
    tp_entry_free(&l->entry);
    tp_spelt_free(&l->spelt);
    tp_buf_free(&l->speaker);
    tp_buf_free(&l->path);
    tp_buf_free(&l->real_path);
    tp_floats_free(&l->samples);
    tp_cepstra_work_free(&l->cepstra);
}
