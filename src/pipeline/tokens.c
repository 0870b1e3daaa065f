#include "pipeline/tokens.h"

#include "pipeline/aligning.h"
#include "pipeline/tables.h"

#include <math.h>
#include <string.h>

void tp_token_work_free(tp_token_work *work) {
    tp_buf_free(&work->text);
    tp_buf_free(&work->label);
    tp_entry_text_free(&work->spoken);
    tp_found_alignment_free(&work->found);
    tp_spelt_free(&work->spelt);
    tp_durations_free(&work->timing);
    tp_ints_free(&work->listed);
}

bool tp_uses_alignment(const tp_build *build, const tp_entry *entry) {
    return build->has_durations && (build->alignments || entry->alignment_filepath || !entry->durations) &&
           build->token_source == TP_TOKENS_LABELS && !build->aligning;
}

tp_status tp_item_alignment(const tp_build *build, const tp_item *item, const tp_entry *entry,
                            tp_found_alignment *found, tp_error *err) {
    tp_alignment_request request = {build->alignments,
                                    build->settings->alignment_tier,
                                    build->settings->encoding,
                                    build->manifests[item->manifest].folder.data,
                                    entry,
                                    item->shares_stem};
    return tp_alignment_find(&request, found, err);
}

static bool are_whole(const cJSON *numbers) {
    for (const cJSON *number = numbers->child; number; number = number->next)
        if (!tp_json_is_whole(number)) return false;
    return true;
}

bool tp_may_gain_pause(const tp_entry *entry) {
    return entry->tokens && cJSON_IsString(entry->tokens->child) && entry->durations && !are_whole(entry->durations);
}

/* Appends the id. One that is missing is noted, and reported by check_symbols once all have been seen. */
static tp_status push_symbol(tp_build *build, int64_t id, const char *name, tp_buf *first_unknown, tp_ints *ids,
                             tp_error *err) {
    if (id < 0) {
        if (first_unknown->size == 0) tp_buf_printf(first_unknown, "\"%s\"", name);
        pthread_mutex_lock(&build->lock);
        tp_status status = tp_names_add(&build->unknown_symbols, name, NULL, err);
        pthread_mutex_unlock(&build->lock);
        TP_TRY(status);
    }
    return tp_ints_push(ids, id, err);
}

static tp_status check_symbols(const tp_build *build, const tp_entry *entry, const tp_buf *first_unknown,
                               tp_error *err) {
    TP_TRY(tp_buf_status(first_unknown, err));
    if (first_unknown->size == 0) return TP_OK;
    if (!build->settings->symbols) /* the table was made from these very files */
        return tp_fail(err, TP_ERR_DATA, "unknown_symbol",
                       "%s: its labels changed during the build; run the build again", entry->audio_filepath);
    return tp_fail(err, TP_ERR_DATA, "unknown_symbol", "%s: the symbol %s is not in %s; add it there",
                   entry->audio_filepath, first_unknown->data, build->settings->symbols);
}

static tp_status list_tokens(tp_build *build, const tp_entry *entry, tp_token_work *work, tp_ints *ids, tp_error *err) {
    tp_buf *first_unknown = &work->text;
    tp_buf_clear(first_unknown);
    ids->count = 0;
    if (build->token_source == TP_TOKENS_TEXT) {
        for (size_t i = 0; i < work->spoken.encoded.ids.count; i++) {
            const char *name = tp_tokenizer_symbol(build->tokenizer, (size_t)work->spoken.encoded.ids.data[i]);
            TP_TRY(push_symbol(build, tp_id_table_find(&build->symbols, name), name, first_unknown, ids, err));
        }
    } else if (!entry->tokens || !entry->tokens->child) {
        return tp_fail(
            err, TP_ERR_DATA, "no_tokens",
            "%s: this folder's tokens are labels, and the entry lists none; give it \"tokens\" like the others",
            entry->audio_filepath);
    } else {
        for (const cJSON *token = entry->tokens->child; token; token = token->next) {
            TP_TRY(tp_label_of(token, &work->label, err));
            const char *label = work->label.data;
            TP_TRY(
                push_symbol(build, tp_label_id(&build->symbols, label), tp_label_text(label), first_unknown, ids, err));
        }
    }
    return check_symbols(build, entry, first_unknown, err);
}

static tp_clip_window window_of(const tp_build *build, const tp_clip_facts *clip, double offset_s) {
    return (tp_clip_window){.start_s = offset_s + tp_grid_samples_to_seconds(&build->grid, clip->n_trimmed_before),
                            .n_samples = clip->n_samples,
                            .audio_end_s = offset_s + clip->span_s};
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
    return TP_OK;
}

/* The ids of the labels and pauses in work->timing. */
static tp_status list_labels(tp_build *build, const tp_entry *entry, const tp_alignment *alignment, tp_token_work *work,
                             tp_ints *tokens, tp_error *err) {
    tp_buf *first_unknown = &work->text;
    tp_buf_clear(first_unknown);
    for (size_t i = 0; i < work->timing.intervals.count; i++) {
        int64_t interval = work->timing.intervals.data[i];
        TP_TRY(tp_label_of_name(interval < 0 ? TP_PAUSE_LABEL : tp_alignment_label(alignment, (size_t)interval),
                                &work->label, err));
        const char *name = tp_label_text(work->label.data);
        int64_t id = interval < 0 ? build->pause_id : tp_id_table_find(&build->symbols, name);
        TP_TRY(push_symbol(build, id, name, first_unknown, tokens, err));
    }
    return check_symbols(build, entry, first_unknown, err);
}

static tp_status tokens_from_alignment(tp_build *build, const tp_item *item, const tp_entry *entry,
                                       const tp_clip_facts *clip, tp_token_work *work, tp_ints *tokens, tp_error *err) {
    double offset_s;
    TP_TRY(tp_item_alignment(build, item, entry, &work->found, err));
    TP_TRY(place_on_recording(entry, clip, &work->found, &offset_s, err));
    const tp_alignment *alignment = &work->found.alignment;
    tp_clip_window window = window_of(build, clip, offset_s);
    TP_TRY(tp_durations_from_alignment(&build->grid, work->found.path.data, alignment, &window, &work->timing, err));
    return list_labels(build, entry, alignment, work, tokens, err);
}

static tp_status tokens_from_aligner(tp_build *build, const tp_item *item, const tp_entry *entry,
                                     const tp_clip_facts *clip, tp_token_work *work, tp_ints *tokens, tp_error *err) {
    TP_TRY(tp_entry_spell(build, entry, &work->spelt, err));
    TP_TRY(tp_item_timeline(build, item, entry, &work->spelt, err));
    tp_clip_window window = window_of(build, clip, 0);
    window.keep_all = !tp_stores_aligned_phones(build);
    const tp_alignment *alignment = window.keep_all ? &work->spelt.timeline.tokens : &work->spelt.timeline.phones;
    TP_TRY(tp_durations_from_alignment(&build->grid, entry->audio_filepath, alignment, &window, &work->timing, err));
    return window.keep_all ? list_tokens(build, entry, work, tokens, err)
                           : list_labels(build, entry, alignment, work, tokens, err);
}

static tp_status copy_frames(const cJSON *durations, tp_durations *timing, tp_error *err) {
    timing->intervals.count = timing->frames.count = timing->n_cut_tokens = 0;
    timing->tail_s = 0;
    for (const cJSON *length = durations->child; length; length = length->next) {
        TP_TRY(tp_ints_push(&timing->intervals, (int64_t)timing->frames.count, err));
        TP_TRY(tp_ints_push(&timing->frames, (int64_t)length->valuedouble, err));
    }
    return TP_OK;
}

/* Lays the entry's durations end to end as an alignment, so that they follow trimming by the same rules. */
static tp_status time_listed_tokens(const tp_build *build, const tp_entry *entry, const tp_clip_facts *clip,
                                    tp_token_work *work, tp_error *err) {
    const tp_grid *grid = &build->grid;
    double sum = 0, frame_s = tp_grid_frames_to_seconds(grid, 1);
    for (const cJSON *length = entry->durations->child; length; length = length->next) sum += length->valuedouble;
    /* The two units differ by a factor of about 86, so the sum tells which is meant. */
    bool is_frames = are_whole(entry->durations) && sum > clip->span_s / sqrt(frame_s);
    if (is_frames && sum == (double)tp_grid_frames(grid, clip->n_samples))
        return copy_frames(entry->durations, &work->timing, err); /* they were made for the audio that we keep */
    if (is_frames && fabs(sum * frame_s - clip->span_s) > TP_END_TOLERANCE_S)
        return tp_fail(err, TP_ERR_DATA, "duration_sum",
                       "%s: its durations add up to %.0f frames but the audio has %lld; count them at sample_rate=%d "
                       "and hop_length=%d, or give them in seconds",
                       entry->audio_filepath, sum,
                       (long long)tp_grid_frames(grid, llround(clip->span_s * grid->rate_hz)), grid->rate_hz,
                       grid->hop_samples);
    tp_clip_window window = window_of(build, clip, 0);
    window.keep_all = !tp_may_gain_pause(entry);
    tp_alignment *alignment = &work->found.alignment;
    tp_alignment_clear(alignment);
    double unit_s = is_frames ? frame_s : 1, before = 0;
    for (const cJSON *length = entry->durations->child; length; length = length->next) {
        TP_TRY(tp_alignment_add(alignment, before * unit_s, (before + length->valuedouble) * unit_s, "token", err));
        before += length->valuedouble;
    }
    return tp_durations_from_alignment(grid, entry->audio_filepath, alignment, &window, &work->timing, err);
}

static tp_status tokens_from_fields(tp_build *build, const tp_entry *entry, const tp_clip_facts *clip,
                                    tp_token_work *work, tp_ints *tokens, tp_error *err) {
    if (!entry->durations)
        return tp_fail(err, TP_ERR_DATA, "alignment_missing",
                       "%s: other entries have \"durations\" and this one has none; add them, or set durations=none",
                       entry->audio_filepath);
    TP_TRY(list_tokens(build, entry, work, &work->listed, err));
    size_t n_durations = (size_t)cJSON_GetArraySize(entry->durations);
    if (n_durations != work->listed.count)
        return tp_fail(err, TP_ERR_DATA, "duration_count",
                       "%s: it has %zu durations but %zu tokens%s; give one for each token", entry->audio_filepath,
                       n_durations, work->listed.count,
                       build->token_source == TP_TOKENS_TEXT ? " (from its text, with any padding spaces)" : "");
    TP_TRY(time_listed_tokens(build, entry, clip, work, err));
    for (size_t i = 0; i < work->timing.intervals.count; i++) {
        int64_t interval = work->timing.intervals.data[i];
        TP_TRY(push_symbol(build, interval < 0 ? build->pause_id : work->listed.data[interval], TP_PAUSE_LABEL,
                           &work->text, tokens, err));
    }
    return check_symbols(build, entry, &work->text, err);
}

/* Whether the stored tokens are the text's own, symbol for symbol or, if the entry lists numbers, id for id. */
static bool are_text_tokens(const tp_build *build, const tp_entry *entry, const tp_ints *text_ids,
                            const tp_ints *tokens) {
    if (!build->tokenizer || tp_tokenizer_is_random(build->tokenizer) || text_ids->count != tokens->count) return false;
    bool are_ids = entry->tokens && cJSON_IsNumber(entry->tokens->child) && !tp_uses_alignment(build, entry);
    for (size_t i = 0; i < tokens->count; i++) {
        int64_t id = text_ids->data[i];
        if (!are_ids) id = tp_id_table_find(&build->symbols, tp_tokenizer_symbol(build->tokenizer, (size_t)id));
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

tp_status tp_tokens_make(tp_build *build, tp_item *item, const tp_entry *entry, const tp_clip_facts *clip,
                         tp_token_work *work, tp_ints *tokens, tp_ints *durations, tp_error *err) {
    int64_t n_frames = tp_grid_frames(&build->grid, clip->n_samples);
    tokens->count = durations->count = 0;
    /* NeMo always tokenizes the text again, so that sequence must fit too. */
    TP_TRY(check_count(entry, work->spoken.encoded.ids.count, "tokens in the text", n_frames, err));
    if (build->token_source == TP_TOKENS_NONE) return TP_OK;
    if (!build->has_durations) {
        TP_TRY(list_tokens(build, entry, work, tokens, err));
    } else {
        TP_TRY(build->aligning                   ? tokens_from_aligner(build, item, entry, clip, work, tokens, err)
               : tp_uses_alignment(build, entry) ? tokens_from_alignment(build, item, entry, clip, work, tokens, err)
                                                 : tokens_from_fields(build, entry, clip, work, tokens, err));
        TP_TRY(tp_ints_resize(durations, work->timing.frames.count, err));
        memcpy(durations->data, work->timing.frames.data, durations->count * sizeof *durations->data);
        item->fits_text_tokens = are_text_tokens(build, entry, &work->spoken.encoded.ids, tokens);
    }
    return check_count(entry, tokens->count, "labels", n_frames, err);
}

tp_status tp_tokens_warn(tp_build *build, tp_place place, const tp_token_work *work, tp_error *err) {
    if (work->timing.tail_s > 0)
        TP_TRY(tp_findings_note(&build->findings, TP_WARNING, "unlabelled_tail", place, err,
                                "%s: the last %.0f ms have no label and became a pause; check that they are silent",
                                place.audio_filepath, 1000 * work->timing.tail_s));
    if (work->timing.n_cut_tokens > 0)
        TP_TRY(
            tp_findings_note(&build->findings, TP_WARNING, "tokens_trimmed", place, err,
                             "%s: trimming removed all the audio of %zu tokens, which were kept with 0 frames; raise "
                             "trim_top_db if they are speech",
                             place.audio_filepath, work->timing.n_cut_tokens));
    return TP_OK;
}
