#include "pipeline/plan.h"

#include "core/path.h"
#include "pipeline/fields.h"
#include "pipeline/ids.h"
#include "pipeline/ignore_list.h"
#include "pipeline/shards.h"
#include "pipeline/tables.h"
#include "pipeline/tokenizers.h"

#include <stdlib.h>
#include <string.h>

tp_status tp_item_reject(tp_build *build, tp_item *item, const char *audio_filepath, tp_status status, tp_error *err) {
    if (status != TP_ERR_DATA) return status;
    bool is_filter = strcmp(err->code, "below_min_duration") == 0 || strcmp(err->code, "above_max_duration") == 0 ||
                     strcmp(err->code, "ignored") == 0;
    item->outcome = is_filter ? TP_FILTERED : TP_REJECTED;
    if (!tp_item_is_ours(build, item)) return TP_OK;
    return tp_findings_catch(&build->findings, tp_item_place(build, item, audio_filepath), status, err);
}

static tp_status check_name(const tp_build *build, size_t index, const char *path, tp_error *err) {
    const char *name = tp_path_name(path);
    if (build->request->aligns_only) return TP_OK; /* it writes no manifests */
    if (tp_layout_reserves((tp_layout)build->settings->layout, name))
        return tp_fail(err, TP_ERR_USAGE, "manifest_name",
                       "%s: the output folder has a file of its own called %s; rename the manifest", path, name);
    for (size_t i = 0; i < index; i++)
        if (strcasecmp(name, tp_path_name(build->manifests[i].path.data)) == 0)
            return tp_fail(err, TP_ERR_USAGE, "manifest_name",
                           "%s and %s would both be written as %s/%s; rename one, or give it only once",
                           build->manifests[i].path.data, path, build->request->dir, name);
    return TP_OK;
}

tp_status tp_plan_read(tp_build *build, tp_error *err) {
    const tp_build_request *request = build->request;
    size_t n_train = request->n_train_manifests, n_lines = 0;
    build->manifests = calloc(n_train + request->n_validation_manifests, sizeof *build->manifests);
    if (!build->manifests) return tp_fail_memory(err);
    build->n_manifests = n_train + request->n_validation_manifests;
    for (size_t i = 0; i < build->n_manifests; i++) {
        const char *path = i < n_train ? request->train_manifests[i] : request->validation_manifests[i - n_train];
        TP_TRY(check_name(build, i, path, err));
        tp_status status = tp_manifest_read(path, build->settings->encoding, &build->manifests[i], err);
        if (status == TP_ERR_DATA && strncmp(err->code, "file_", 5) == 0) status = err->status = TP_ERR_USAGE;
        TP_TRY(status);
        n_lines += build->manifests[i].n_lines;
    }
    if (request->manifests_hash && request->manifests_hash != tp_manifests_hash(build))
        return tp_fail(err, TP_ERR_DATA, "shard_differs",
                       "%s: a manifest has changed since the shards were built; run them all again, then merge",
                       request->dir);
    if (n_lines == 0)
        return tp_fail(err, TP_ERR_DATA, "nothing_kept",
                       "%s: the manifest has no entries; add one JSON object per line", request->train_manifests[0]);
    if (!(build->items = calloc(n_lines, sizeof *build->items))) return tp_fail_memory(err);
    for (uint32_t i = 0; i < build->n_manifests; i++)
        for (uint32_t line = 0; line < build->manifests[i].n_lines; line++)
            build->items[build->n_items++] = (tp_item){.manifest = i, .line_index = line, .speaker = -1};
    return TP_OK;
}

typedef struct {
    tp_build *build;
    tp_entry entry;
    tp_buf label;
    tp_ids ids;
    tp_field_check fields;
    bool has_alignment_files, has_tokens, has_durations;
} planner;

static tp_status note_speaker(planner *p, tp_item *item, tp_error *err) {
    size_t index;
    TP_TRY(tp_label_of(p->entry.speaker, &p->label, err));
    TP_TRY(tp_names_add(&p->build->speaker_labels, p->label.data, &index, err));
    item->speaker = (int32_t)index;
    return TP_OK;
}

static tp_status look_at(planner *p, tp_item *item, tp_error *err) {
    tp_build *build = p->build;
    const tp_entry *entry = &p->entry;
    tp_status status = tp_item_parse(build, item, &p->entry, err);
    if (status != TP_ERR_SYSTEM && item->is_ignored)
        status = tp_fail(err, TP_ERR_DATA, "ignored", "%s: it is listed in %s; take it off that list to keep it",
                         entry->audio_filepath, build->settings->ignore_file);
    if (status == TP_OK && entry->speaker) TP_TRY(note_speaker(p, item, err));
    if (status == TP_OK) status = tp_fields_check(&p->fields, build, entry, err);
    TP_TRY(tp_item_reject(build, item, entry->audio_filepath, status, err));
    if (entry->audio_filepath) TP_TRY(tp_ids_note(&p->ids, item, entry, err));
    if (status != TP_OK) return TP_OK;
    p->has_alignment_files |= entry->alignment_filepath != NULL;
    p->has_tokens |= entry->tokens != NULL;
    p->has_durations |= entry->durations != NULL;
    build->has_offsets |= entry->has_offset;
    return entry->text ? tp_alphabet_add(&build->alphabet, entry->text, tp_language_of(entry->language), err) : TP_OK;
}

static tp_status choose_aligner_units(const planner *p, tp_error *err) {
    tp_build *build = p->build;
    if (build->settings->alignments)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "alignments=%s would be ignored, since the aligner makes its own; leave it out, or use "
                       "build with durations=import",
                       build->settings->alignments);
    bool is_fixed = build->tokenizer && !tp_tokenizer_is_random(build->tokenizer);
    bool is_phonemizer = is_fixed && tp_tokenizer_takes_lexicon(tp_tokenizer_class(build->tokenizer));
    build->aligner_units = p->has_tokens                                ? TP_UNITS_LISTED
                           : build->settings->lexicon && !is_phonemizer ? TP_UNITS_LEXICON
                           : is_fixed                                   ? TP_UNITS_TOKENIZER
                                                                        : TP_UNITS_LETTERS;
    build->token_source = build->aligner_units == TP_UNITS_TOKENIZER ? TP_TOKENS_TEXT : TP_TOKENS_LABELS;
    build->has_durations = true;
    return TP_OK;
}

static tp_status choose_imported(const planner *p, tp_error *err) {
    tp_build *build = p->build;
    const tp_settings *settings = build->settings;
    bool has_timed_labels = settings->alignments || p->has_alignment_files;
    build->has_durations = settings->durations != TP_DURATIONS_NONE && (has_timed_labels || p->has_durations);
    if (settings->durations == TP_DURATIONS_IMPORT && !build->has_durations)
        return tp_fail(err, TP_ERR_USAGE, "no_alignments",
                       "durations=import, but no entry has alignment_filepath or durations; add them, or give "
                       "alignments=FOLDER");
    if (p->has_tokens || (build->has_durations && has_timed_labels))
        build->token_source = TP_TOKENS_LABELS;
    else
        build->token_source =
            build->tokenizer && !tp_tokenizer_is_random(build->tokenizer) ? TP_TOKENS_TEXT : TP_TOKENS_NONE;
    if (build->has_durations && build->token_source == TP_TOKENS_NONE)
        return tp_fail(err, TP_ERR_USAGE, "no_tokens",
                       "the manifest has durations but no fixed tokens to go with them; add \"tokens\" to it, or set a "
                       "character tokenizer or durations=none");
    return TP_OK;
}

static tp_status choose_sources(const planner *p, tp_error *err) {
    tp_build *build = p->build;
    TP_TRY((build->settings->durations == TP_DURATIONS_ALIGN ? choose_aligner_units : choose_imported)(p, err));
    uint32_t files = build->settings->features;
    /* PitchFeaturizer loads the mask whenever it loads pitch. */
    if (tp_build_is_for_featurizers(build) && (files & TP_BIT(TP_FILE_PITCH))) files |= TP_BIT(TP_FILE_VOICED_MASK);
    if (build->token_source == TP_TOKENS_NONE) files &= ~TP_BIT(TP_FILE_PRIOR);
    if (build->token_source != TP_TOKENS_NONE) files |= TP_BIT(TP_FILE_TOKENS);
    if (build->has_durations) files |= TP_BIT(TP_FILE_DURATIONS);
    if (build->has_durations && (files & TP_BIT(TP_FILE_PITCH))) files |= TP_BIT(TP_FILE_TOKEN_PITCH);
    if (build->has_durations && (files & TP_BIT(TP_FILE_ENERGY))) files |= TP_BIT(TP_FILE_TOKEN_ENERGY);
    build->tensor_files = files;
    return TP_OK;
}

static tp_status make(planner *p, tp_error *err) {
    tp_build *build = p->build;
    TP_TRY(tp_ignore_list_apply(build, err));
    for (size_t i = 0; i < build->n_items; i++) TP_TRY(look_at(p, &build->items[i], err));
    TP_TRY(tp_ids_give(&p->ids, err));
    TP_TRY(tp_tokenizers_settle(build, err));
    return choose_sources(p, err);
}

tp_status tp_plan_make(tp_build *build, tp_error *err) {
    planner p = {.build = build, .ids = {build}};
    tp_status status = make(&p, err);
    tp_entry_free(&p.entry);
    tp_buf_free(&p.label);
    tp_ids_free(&p.ids);
    tp_field_check_free(&p.fields);
    return status;
}
