#include "commands/build/tokens.h"

#include "base/words.h"
#include "corpus/entry_labels.h"
#include "corpus/entry_text.h"
#include "corpus/manifest_durations.h"
#include "corpus/table_label.h"
#include "labels/readings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GRAZE_S 0.3

void tp_token_stage_free(tp_token_stage *stage) {
    tp_dropped_free(&stage->dropped);
    tp_names_free(&stage->unknown_symbols);
}

void tp_token_work_free(tp_token_work *work) {
    tp_buf_free(&work->text);
    tp_buf_free(&work->label);
    tp_transcript_free(&work->transcript);
    tp_found_alignment_free(&work->found);
    tp_timeline_free(&work->timeline);
    tp_durations_free(&work->timing);
    tp_label_fit_work_free(&work->fit);
    tp_words_work_free(&work->words);
    tp_ints_free(&work->listed);
}

/* Appends the id. One that is missing is noted, and reported by check_symbols once all have been seen. */
static tp_status push_symbol(tp_token_stage *stage, int64_t id, const char *name, tp_buf *first_unknown, tp_ints *ids,
                             tp_error *err) {
    if (id < 0) {
        if (first_unknown->size == 0) tp_buf_printf(first_unknown, "\"%s\"", name);
        pthread_mutex_lock(&stage->mutex);
        tp_status status = tp_names_add(&stage->unknown_symbols, name, NULL, err);
        pthread_mutex_unlock(&stage->mutex);
        TP_TRY(status);
    }
    return tp_ints_push(ids, id, err);
}

static tp_status check_symbols(const tp_corpus *corpus, const tp_entry *entry, const tp_buf *first_unknown,
                               tp_error *err) {
    TP_TRY(tp_buf_status(first_unknown, err));
    if (first_unknown->size == 0) return TP_OK;
    if (!corpus->settings->symbols && corpus->rules->symbols)
        return tp_fail(err, TP_ERR_DATA, "unknown_symbol",
                       "%s: the trainer has no symbol %s; add it at the end of its text/symbols.py, and give "
                       "symbols=FILE with a JSON object from each symbol there to its id",
                       entry->audio_filepath, first_unknown->data);
    if (!corpus->settings->symbols) /* the table was made from these very files */
        return tp_fail(err, TP_ERR_DATA, "unknown_symbol",
                       "%s: its labels changed during the build; run the build again", entry->audio_filepath);
    return tp_fail(err, TP_ERR_DATA, "unknown_symbol", "%s: the symbol %s is not in %s; add it there",
                   entry->audio_filepath, first_unknown->data, corpus->settings->symbols);
}

/* With no audio to place it in, a word of unknown sound cannot be stood in for. */
static tp_status list_phones(const tp_corpus *corpus, const tp_entry *entry, tp_token_work *work, tp_ints *ids,
                             tp_error *err) {
    const tp_pronunciation *words = &work->transcript.pronunciation;
    const char *unknown = tp_pronunciation_unknown_word(words);
    if (unknown)
        return tp_fail(err, TP_ERR_DATA, "unknown_words",
                       "%s: eSpeak NG cannot read \"%.*s\"; write it as it is said, in the language's own letters",
                       entry->audio_filepath, TP_CUT(unknown, 60));
    bool is_ipa = corpus->text.units == TP_UNITS_IPA;
    const tp_buf *names = is_ipa ? &work->transcript.ipa : &work->transcript.scratch;
    if (!is_ipa) TP_TRY(tp_pronunciation_tokens(words, &work->transcript.scratch, err));
    for (const char *phone = names->data; phone < names->data + names->size; phone += strlen(phone) + 1) {
        TP_TRY(tp_label_of_name(phone, &work->label, err));
        const char *name = tp_label_text(work->label.data);
        int64_t id = strcmp(name, TP_PAUSE_LABEL) == 0 ? corpus->pause_id : tp_id_table_find(&corpus->symbols, name);
        TP_TRY(push_symbol(work->stage, id, name, &work->text, ids, err));
    }
    return TP_OK;
}

static tp_status list_tokens(const tp_corpus *corpus, const tp_entry *entry, tp_token_work *work, tp_ints *ids,
                             tp_error *err) {
    tp_buf *first_unknown = &work->text;
    tp_buf_clear(first_unknown);
    ids->count = 0;
    if (corpus->token_source == TP_TOKENS_TEXT) {
        for (size_t i = 0; i < work->transcript.encoded.ids.count; i++) {
            const char *name =
                tp_tokenizer_symbol(corpus->text.stored_tokenizer, (size_t)work->transcript.encoded.ids.data[i]);
            TP_TRY(push_symbol(work->stage, tp_id_table_find(&corpus->symbols, name), name, first_unknown, ids, err));
        }
    } else if (corpus->text.phonemizer) {
        TP_TRY(list_phones(corpus, entry, work, ids, err));
    } else if (!entry->tokens || !entry->tokens->child) {
        return tp_fail(
            err, TP_ERR_DATA, "no_tokens",
            "%s: this folder's tokens are labels, and the entry lists none; give it \"tokens\" like the others",
            entry->audio_filepath);
    } else {
        for (const cJSON *token = entry->tokens->child; token; token = token->next) {
            TP_TRY(tp_label_of(token, &work->label, err));
            const char *label = work->label.data;
            TP_TRY(push_symbol(work->stage, tp_label_id(&corpus->symbols, label), tp_label_text(label), first_unknown,
                               ids, err));
        }
    }
    return check_symbols(corpus, entry, first_unknown, err);
}

/* A word that the part only grazes is its neighbour's. Where a whole sentence is cut, its words cannot be told. */
static void crop_words(tp_alignment *words, double start_s, double end_s) {
    size_t kept = 0;
    for (size_t i = 0; i < words->count; i++) {
        tp_interval word = words->intervals[i];
        double inside_s = fmin(word.end_s, end_s) - fmax(word.start_s, start_s), length_s = word.end_s - word.start_s;
        bool is_split = inside_s > MAX_GRAZE_S && length_s - inside_s > MAX_GRAZE_S;
        if (is_split && strchr(tp_alignment_label(words, i), ' ')) {
            kept = 0;
            break;
        }
        if (2 * inside_s >= length_s) words->intervals[kept++] = word;
    }
    words->count = kept;
}

/* An alignment describes the whole audio file, unless it is just as long as the part that the entry cuts out. */
static tp_status place_on_recording(const tp_entry *entry, const tp_clip_facts *clip, tp_found_alignment *found,
                                    double *offset_s, tp_error *err) {
    double end_s = found->alignment.end_s;
    *offset_s = 0;
    if (!entry->has_offset) return TP_OK;
    double from_span_s = fabs(end_s - clip->span_s), from_source_s = fabs(end_s - clip->source_s);
    if (from_span_s <= TP_END_TOLERANCE_S && from_span_s < from_source_s) return TP_OK;
    if (end_s > clip->source_s + TP_END_TOLERANCE_S)
        return tp_fail(err, TP_ERR_DATA, "alignment_overrun",
                       "%s: the alignment ends at %.3f s but the recording at %.3f s; check that they belong together",
                       found->path.data, end_s, clip->source_s);
    *offset_s = entry->offset_s;
    tp_alignment_crop(&found->alignment, entry->offset_s, entry->offset_s + clip->span_s);
    crop_words(&found->words, entry->offset_s, entry->offset_s + clip->span_s);
    return TP_OK;
}

/* The ids of the labels and pauses in work->timing. */
static tp_status list_labels(const tp_corpus *corpus, const tp_entry *entry, const tp_alignment *alignment,
                             tp_token_work *work, tp_ints *tokens, tp_error *err) {
    tp_buf *first_unknown = &work->text;
    tp_buf_clear(first_unknown);
    for (size_t i = 0; i < work->timing.intervals.count; i++) {
        int64_t interval = work->timing.intervals.data[i];
        TP_TRY(tp_label_of_name(interval < 0 ? TP_PAUSE_LABEL : tp_alignment_label(alignment, (size_t)interval),
                                &work->label, err));
        const char *name = tp_label_text(work->label.data);
        int64_t id = interval < 0 ? corpus->pause_id : tp_id_table_find(&corpus->symbols, name);
        TP_TRY(push_symbol(work->stage, id, name, first_unknown, tokens, err));
    }
    return check_symbols(corpus, entry, first_unknown, err);
}

static tp_status time_labels(const tp_known_clip *clip, tp_token_work *work, tp_error *err) {
    const tp_entry *entry = clip->entry;
    tp_found_alignment *found = &work->found;
    double offset_s;
    TP_TRY(tp_item_alignment(clip->corpus, clip->item, entry, found, err));
    TP_TRY(place_on_recording(entry, clip->facts, found, &offset_s, err));
    tp_clip_window window = tp_known_clip_window(clip, offset_s);
    const char *path = found->path.data;
    TP_TRY(tp_durations_from_alignment(&clip->corpus->grid, path, &found->alignment, &window, &work->timing, err));
    return tp_labels_check_cover(clip, path, &found->alignment, &window, &work->fit, err);
}

tp_status tp_tokens_take_readings(tp_token_work *work, tp_utterance *u, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    size_t count = work->transcript.expansions.count;
    if (count == 0 || !tp_uses_alignment(corpus, &u->entry)) return TP_OK;
    const tp_found_alignment *found = &work->found;
    TP_TRY(tp_item_alignment(corpus, u->item, &u->entry, &work->found, err));
    uint8_t **choices = &corpus->text.choices[u->item - corpus->items];
    if (!*choices && !(*choices = malloc(2 * count))) return tp_fail_memory(err);
    TP_TRY(tp_readings_of_words(&work->transcript, found->words.count > 0 ? &found->words : &found->alignment, *choices,
                                err));
    u->entry.choices = *choices;
    return tp_entry_transcribe(corpus, &u->entry, TP_WITH_IDS, &work->transcript, err);
}

static tp_status tokens_from_alignment(const tp_corpus *corpus, const tp_known_clip *clip, tp_token_work *work,
                                       tp_ints *tokens, tp_error *err) {
    tp_status status = time_labels(clip, work, err);
    if (status == TP_ERR_DATA) tp_labels_suggest_unit(clip, &work->found.alignment, err);
    TP_TRY(status);
    const tp_entry *entry = clip->entry;
    tp_transcribed words = {entry->text, &work->found.alignment, &work->found.words, entry->tokens != NULL};
    if (entry->text) TP_TRY(tp_words_check(&work->words, work->found.path.data, &words, err));
    return list_labels(corpus, entry, &work->found.alignment, work, tokens, err);
}

static tp_status tokens_from_aligner(const tp_corpus *corpus, const tp_known_clip *clip, tp_token_work *work,
                                     tp_ints *tokens, tp_error *err) {
    const tp_entry *entry = clip->entry;
    TP_TRY(tp_item_timeline(work->stage->aligning, clip->item, entry, &work->transcript, &work->timeline, err));
    tp_clip_window window = tp_known_clip_window(clip, 0);
    window.keep_all = !tp_stores_aligned_phones(corpus);
    const tp_alignment *alignment = window.keep_all ? &work->timeline.tokens : &work->timeline.phones;
    TP_TRY(tp_durations_from_alignment(&corpus->grid, entry->audio_filepath, alignment, &window, &work->timing, err));
    return window.keep_all ? list_tokens(corpus, entry, work, tokens, err)
                           : list_labels(corpus, entry, alignment, work, tokens, err);
}

static tp_status tokens_from_fields(const tp_corpus *corpus, const tp_known_clip *clip, tp_token_work *work,
                                    tp_ints *tokens, tp_error *err) {
    const tp_entry *entry = clip->entry;
    if (!entry->durations)
        return tp_fail(err, TP_ERR_DATA, "alignment_missing",
                       "%s: other entries have \"durations\" and this one has none; add them, or set durations=none",
                       entry->audio_filepath);
    TP_TRY(list_tokens(corpus, entry, work, &work->listed, err));
    size_t n_durations = (size_t)cJSON_GetArraySize(entry->durations);
    if (n_durations != work->listed.count)
        return tp_fail(err, TP_ERR_DATA, "duration_count",
                       "%s: it has %zu durations but %zu tokens%s; give one for each token", entry->audio_filepath,
                       n_durations, work->listed.count,
                       corpus->token_source == TP_TOKENS_TEXT ? " (from its text, with any padding spaces)" : "");
    TP_TRY(tp_manifest_durations_time(clip, &work->found.alignment, &work->fit, &work->timing, err));
    for (size_t i = 0; i < work->timing.intervals.count; i++) {
        int64_t interval = work->timing.intervals.data[i];
        TP_TRY(push_symbol(work->stage, interval < 0 ? corpus->pause_id : work->listed.data[interval], TP_PAUSE_LABEL,
                           &work->text, tokens, err));
    }
    return check_symbols(corpus, entry, &work->text, err);
}

/* Whether the stored tokens are the text's own, symbol for symbol or, if the entry lists numbers, id for id. */
static bool are_text_tokens(const tp_corpus *corpus, const tp_entry *entry, const tp_ints *text_ids,
                            const tp_ints *tokens) {
    if (!corpus->text.stored_tokenizer || tp_tokenizer_is_random(corpus->text.stored_tokenizer) ||
        text_ids->count != tokens->count)
        return false;
    bool are_ids = entry->tokens && cJSON_IsNumber(entry->tokens->child) && !tp_uses_alignment(corpus, entry);
    for (size_t i = 0; i < tokens->count; i++) {
        int64_t id = text_ids->data[i];
        if (!are_ids)
            id = tp_id_table_find(&corpus->symbols, tp_tokenizer_symbol(corpus->text.stored_tokenizer, (size_t)id));
        if (id != tokens->data[i]) return false;
    }
    return true;
}

static tp_status check_count(const tp_entry *entry, size_t n_tokens, const char *what, int64_t n_frames,
                             tp_error *err) {
    if ((int64_t)n_tokens <= n_frames) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "too_many_tokens",
                   "%s: there are %zu %s but only %lld frames of audio, and each token needs one; check that the "
                   "transcript belongs to this clip, or lower hop_length",
                   entry->audio_filepath, n_tokens, what, (long long)n_frames);
}

static tp_status make_timed_tokens(tp_token_work *work, tp_utterance *u, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    tp_known_clip known = {corpus, u->item, &u->entry, &u->facts};
    TP_TRY(tp_corpus_aligns(corpus)               ? tokens_from_aligner(corpus, &known, work, &u->tokens, err)
           : tp_uses_alignment(corpus, &u->entry) ? tokens_from_alignment(corpus, &known, work, &u->tokens, err)
                                                  : tokens_from_fields(corpus, &known, work, &u->tokens, err));
    TP_TRY(tp_ints_resize(&u->durations, work->timing.frames.count, err));
    memcpy(u->durations.data, work->timing.frames.data, u->durations.count * sizeof *u->durations.data);
    u->item->fits_text_tokens = are_text_tokens(corpus, &u->entry, &work->transcript.encoded.ids, &u->tokens);
    return TP_OK;
}

tp_status tp_tokens_make(tp_token_work *work, tp_utterance *u, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    const tp_entry *entry = &u->entry;
    u->tokens.count = u->durations.count = 0;
    u->spoken = tp_buf_text(&work->transcript.spoken);
    u->n_text_tokens = work->transcript.encoded.ids.count;
    if (entry->text || corpus->token_source != TP_TOKENS_NONE)
        TP_TRY(tp_clip_refuse_silence(&corpus->clip, tp_entry_part(entry), &u->facts, err));
    /* A trainer that has a tokenizer uses it on the text whatever is stored, so that sequence must fit too. */
    TP_TRY(check_count(entry, u->n_text_tokens, "tokens in the text", u->n_frames, err));
    if (corpus->token_source == TP_TOKENS_NONE) return TP_OK;
    TP_TRY(corpus->has_durations ? make_timed_tokens(work, u, err) : list_tokens(corpus, entry, work, &u->tokens, err));
    return check_count(entry, u->tokens.count, "labels", u->n_frames, err);
}

static tp_status count_dropped(tp_token_stage *stage, const tp_encoded *encoded, tp_error *err) {
    for (int fate = 0; fate < TP_N_WORD_FATES; fate++)
        if (encoded->n_words[fate] > 0) stage->n_words[fate] += encoded->n_words[fate];
    if (encoded->dropped.count + encoded->folded.count == 0) return TP_OK;
    pthread_mutex_lock(&stage->mutex);
    tp_status status = tp_dropped_add(&stage->dropped, encoded, TP_CHARACTER_SILENT, err);
    pthread_mutex_unlock(&stage->mutex);
    return status;
}

tp_status tp_tokens_report(const tp_token_work *work, tp_place place, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    TP_TRY(count_dropped(work->stage, &work->transcript.encoded, err));
    if (work->timing.tail_s > 0)
        TP_TRY(tp_findings_note(corpus->findings, TP_WARNING, "unlabelled_tail", place, err,
                                "%s: the last %.0f ms have no label and became a pause; check that they are silent",
                                place.audio_filepath, 1000 * work->timing.tail_s));
    if (work->timing.n_frames_added != 0)
        TP_TRY(tp_findings_note(corpus->findings, TP_WARNING, "durations_adjusted", place, err,
                                "%s: its durations are %lld %s too %s, and their end was moved to the audio's; check "
                                "that they were made for this audio and hop_length",
                                place.audio_filepath, llabs(work->timing.n_frames_added),
                                tp_plural((size_t)llabs(work->timing.n_frames_added), "frame", "frames"),
                                work->timing.n_frames_added > 0 ? "short" : "long"));
    if (work->timing.n_cut_tokens > 0)
        TP_TRY(tp_findings_note(
            corpus->findings, TP_WARNING, "tokens_trimmed", place, err,
            "%s: trimming removed all the audio of %zu tokens, which were kept with 0 frames; %s if they are speech",
            place.audio_filepath, work->timing.n_cut_tokens,
            corpus->settings->trim == TP_TRIMMING_AUTO ? "set trim=false" : "raise trim_top_db"));
    return TP_OK;
}
