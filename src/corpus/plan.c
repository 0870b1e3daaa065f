#include "corpus/plan.h"

#include "base/path.h"
#include "config/phonemizer_setup.h"
#include "corpus/alignment_index.h"
#include "corpus/entry_text.h"
#include "corpus/fields.h"
#include "corpus/ids.h"
#include "corpus/ignore_list.h"
#include "corpus/table_label.h"
#include "corpus/tokenizers.h"

#include <stdlib.h>
#include <string.h>

tp_status tp_plan_read(tp_corpus *corpus, tp_paths train, tp_paths validation, tp_error *err) {
    size_t n_lines = 0;
    if (!(corpus->manifests = calloc(train.count + validation.count, sizeof *corpus->manifests)))
        return tp_fail_memory(err);
    corpus->n_train_manifests = train.count;
    corpus->n_manifests = train.count + validation.count;
    for (size_t i = 0; i < corpus->n_manifests; i++) {
        const char *path = i < train.count ? train.items[i] : validation.items[i - train.count];
        tp_status status = tp_manifest_read(path, corpus->settings->encoding, &corpus->manifests[i], err);
        TP_TRY(status == TP_ERR_DATA && !corpus->manifests[i].was_read ? (err->status = TP_ERR_USAGE) : status);
        n_lines += corpus->manifests[i].n_lines;
    }
    if (n_lines == 0)
        return tp_fail(err, TP_ERR_DATA, "nothing_kept",
                       "%s: the manifest has no entries; add one JSON object per line", train.items[0]);
    if (!(corpus->items = calloc(n_lines, sizeof *corpus->items))) return tp_fail_memory(err);
    for (uint32_t i = 0; i < corpus->n_manifests; i++)
        for (uint32_t line = 0; line < corpus->manifests[i].n_lines; line++)
            corpus->items[corpus->n_items++] = (tp_item){.manifest = i, .line_index = line, .speaker = -1};
    return TP_OK;
}

typedef struct {
    tp_corpus *corpus;
    tp_entry entry;
    tp_transcript transcript;
    tp_buf label;
    tp_ids ids;
    tp_field_check fields;
    bool has_alignment_files, has_tokens, has_durations;
} planner;

static tp_status note_speaker(planner *p, tp_item *item, tp_error *err) {
    size_t index;
    TP_TRY(tp_label_of(p->entry.speaker, &p->label, err));
    TP_TRY(tp_names_add(&p->corpus->speaker_labels, p->label.data, &index, err));
    item->speaker = (int32_t)index;
    return TP_OK;
}

/* The alphabet must hold the letters of every reading, since the audio has yet to choose. */
static tp_status note_text(planner *p, tp_item *item, tp_error *err) {
    tp_buf *spoken = &p->transcript.spoken;
    const tp_expansions *expansions = &p->transcript.expansions;
    TP_TRY(tp_entry_try_tokenizer(p->corpus, NULL, &p->entry, &p->transcript, err));
    item->has_expansions = expansions->count > 0;
    for (size_t i = 0; i < expansions->count; i++)
        for (size_t choice = 1; choice < expansions->items[i].n_readings; choice++)
            tp_buf_printf(spoken, " %s", tp_expansion_words(expansions, i, choice));
    TP_TRY(tp_buf_status(spoken, err));
    return tp_alphabet_add(&p->corpus->text.alphabet, tp_buf_text(spoken), tp_language_of(p->entry.language), err);
}

static tp_status look_at(planner *p, tp_item *item, tp_error *err) {
    tp_corpus *corpus = p->corpus;
    const tp_entry *entry = &p->entry;
    tp_status status = tp_item_parse(corpus, item, &p->entry, err);
    if (status != TP_ERR_SYSTEM && item->is_ignored)
        status = tp_fail(err, TP_ERR_DATA, "ignored", "%s: it is listed in %s; take it off that list to keep it",
                         entry->audio_filepath, corpus->settings->ignore_file);
    if (status == TP_OK && entry->speaker) TP_TRY(note_speaker(p, item, err));
    if (status == TP_OK && !corpus->rules->reads_only_audio) status = tp_fields_check(&p->fields, corpus, entry, err);
    TP_TRY((item->is_ignored ? tp_item_filter : tp_item_reject)(corpus, item, entry->audio_filepath, status, err));
    if (entry->audio_filepath) TP_TRY(tp_ids_note(&p->ids, item, entry, err));
    if (status != TP_OK) return TP_OK;
    corpus->has_offsets |= entry->has_offset;
    if (corpus->rules->reads_only_audio) return TP_OK;
    p->has_alignment_files |= entry->alignment_filepath != NULL;
    p->has_tokens |= entry->tokens != NULL;
    p->has_durations |= entry->durations != NULL;
    if (corpus->text.first_language.size == 0 && tp_language_of(entry->language).code[0])
        tp_buf_puts(&corpus->text.first_language, entry->language);
    return entry->text ? note_text(p, item, err) : TP_OK;
}

/* Whether there is one, and it always gives a text the same tokens. */
static bool has_fixed_tokenizer(const tp_corpus *corpus) {
    return corpus->text.stored_tokenizer && !tp_tokenizer_is_random(corpus->text.stored_tokenizer);
}

static bool has_phoneme_tokenizer(const tp_corpus *corpus) {
    return has_fixed_tokenizer(corpus) && tp_tokenizer_takes_lexicon(tp_tokenizer_class(corpus->text.stored_tokenizer));
}

static tp_status choose_aligner_units(const planner *p, tp_error *err) {
    tp_corpus *corpus = p->corpus;
    if (corpus->settings->alignments)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "alignments=%s would be ignored, since the aligner makes its own; leave it out, or use "
                       "build with durations=import",
                       corpus->settings->alignments);
    corpus->text.units = p->has_tokens                                                 ? TP_UNITS_LISTED
                         : corpus->settings->lexicon && !has_phoneme_tokenizer(corpus) ? TP_UNITS_LEXICON
                         : has_fixed_tokenizer(corpus)                                 ? TP_UNITS_TOKENIZER
                                                                                       : TP_UNITS_LETTERS;
    corpus->token_source = corpus->text.units == TP_UNITS_TOKENIZER ? TP_TOKENS_TEXT : TP_TOKENS_LABELS;
    corpus->has_durations = true;
    return TP_OK;
}

static tp_status choose_imported(const planner *p, tp_error *err) {
    tp_corpus *corpus = p->corpus;
    const tp_settings *settings = corpus->settings;
    bool has_timed_labels = settings->alignments || p->has_alignment_files;
    corpus->has_durations = settings->durations != TP_DURATIONS_NONE && (has_timed_labels || p->has_durations);
    if (settings->durations == TP_DURATIONS_IMPORT && !corpus->has_durations)
        return tp_fail(err, TP_ERR_USAGE, "no_alignments",
                       "durations=import, but no entry has alignment_filepath or durations; add them, or give "
                       "alignments=FOLDER");
    if (p->has_tokens || (corpus->has_durations && has_timed_labels))
        corpus->token_source = TP_TOKENS_LABELS;
    else
        corpus->token_source = has_fixed_tokenizer(corpus) ? TP_TOKENS_TEXT : TP_TOKENS_NONE;
    if (corpus->has_durations && corpus->token_source == TP_TOKENS_NONE)
        return tp_fail(err, TP_ERR_USAGE, "no_tokens",
                       "the manifest has durations but no fixed tokens to go with them; add \"tokens\" to it, or set a "
                       "character tokenizer or durations=none");
    return TP_OK;
}

/* A G2P's phones become the tokens, so nothing else may give them. */
static tp_status choose_g2p(const planner *p, tp_error *err) {
    tp_corpus *corpus = p->corpus;
    const tp_settings *settings = corpus->settings;
    const char *conflict =
        p->has_tokens                   ? "the entries list their \"tokens\"; remove those"
        : has_phoneme_tokenizer(corpus) ? "the tokenizer makes its own phonemes; use tokenizer=auto"
        : corpus->has_durations && settings->durations != TP_DURATIONS_ALIGN
            ? "the tokens come with the imported durations; use durations=align or durations=none, and no alignments"
            : NULL;
    if (conflict)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting", "g2p=espeak would be ignored, since %s, or leave out g2p",
                       conflict);
    corpus->text.units = settings->layout->wants_running_ipa ? TP_UNITS_IPA : TP_UNITS_G2P;
    corpus->token_source = TP_TOKENS_LABELS;
    return TP_OK;
}

static tp_status choose_sources(const planner *p, tp_error *err) {
    tp_corpus *corpus = p->corpus;
    TP_TRY((corpus->settings->durations == TP_DURATIONS_ALIGN ? choose_aligner_units : choose_imported)(p, err));
    if (corpus->settings->g2p != TP_G2P_NONE) TP_TRY(choose_g2p(p, err));
    if (corpus->has_durations && !(corpus->text.choices = calloc(corpus->n_items, sizeof *corpus->text.choices)))
        return tp_fail_memory(err);
    tp_kind_set kinds = corpus->settings->features;
    if (kinds & TP_BIT(TP_KIND_PITCH)) kinds |= corpus->rules->with_pitch;
    if (corpus->token_source == TP_TOKENS_NONE) kinds &= ~TP_BIT(TP_KIND_PRIOR);
    if (corpus->token_source != TP_TOKENS_NONE) kinds |= TP_BIT(TP_KIND_TOKENS);
    if (corpus->has_durations) kinds |= TP_BIT(TP_KIND_DURATIONS);
    corpus->kinds = tp_kinds_with_derived(kinds);
    return TP_OK;
}

static tp_status open_pronunciations(const planner *p, tp_error *err) {
    tp_corpus *corpus = p->corpus;
    const tp_settings *settings = corpus->settings;
    tp_corpus_text *text = &corpus->text;
    if (tp_corpus_reads_lexicon(corpus))
        TP_TRY(tp_lexicon_read(settings->lexicon, settings->encoding, &text->lexicon, err));
    TP_TRY(tp_buf_status(&corpus->text.first_language, err));
    return tp_settings_phonemizer(settings, &text->lexicon,
                                  text->alphabet.entries_disagree ? NULL : tp_buf_text(&corpus->text.first_language),
                                  &text->phonemizer, err);
}

static tp_status make(planner *p, tp_error *err) {
    tp_corpus *corpus = p->corpus;
    TP_TRY(tp_ignore_list_apply(corpus, err));
    for (size_t i = 0; i < corpus->n_items; i++) TP_TRY(look_at(p, &corpus->items[i], err));
    TP_TRY(tp_ids_give(&p->ids, err));
    TP_TRY(tp_tokenizers_settle(corpus, err));
    TP_TRY(choose_sources(p, err));
    return open_pronunciations(p, err);
}

tp_status tp_plan_make(tp_corpus *corpus, tp_error *err) {
    planner p = {.corpus = corpus, .ids = {corpus}};
    tp_status status = make(&p, err);
    tp_entry_free(&p.entry);
    tp_transcript_free(&p.transcript);
    tp_buf_free(&p.label);
    tp_ids_free(&p.ids);
    tp_field_check_free(&p.fields);
    return status;
}

static void free_text(tp_corpus_text *text, size_t n_items) {
    for (size_t i = 0; text->choices && i < n_items; i++) free(text->choices[i]);
    free(text->choices);
    tp_buf_free(&text->first_language);
    tp_alphabet_free(&text->alphabet);
    tp_settings_free(&text->settings);
    tp_tokenizer_destroy(text->tokenizer);
    tp_tokenizer_choice_free(&text->choice);
    tp_phonemizer_destroy(text->phonemizer);
    tp_lexicon_free(&text->lexicon);
}

void tp_corpus_free(tp_corpus *corpus) {
    for (size_t i = 0; i < corpus->n_manifests; i++) tp_manifest_free(&corpus->manifests[i]);
    free(corpus->manifests);
    free(corpus->items);
    tp_alignment_index_destroy(corpus->alignments);
    free_text(&corpus->text, corpus->n_items);
    tp_names_free(&corpus->speaker_labels);
    tp_id_table_free(&corpus->symbols);
    tp_id_table_free(&corpus->speakers);
    tp_ints_free(&corpus->symbol_names);
    tp_ints_free(&corpus->speaker_names);
}
