#include "pipeline/plan.h"

#include "core/hash.h"
#include "core/path.h"
#include "core/utf8.h"
#include "formats/path_list.h"
#include "layouts/fastspeech2.h"
#include "pipeline/repeats.h"
#include "pipeline/shards.h"
#include "pipeline/tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* File systems allow 255 bytes, and an id may gain a hash, a number and an extension. */
enum { MAX_STEM_BYTES = 200 };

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
        if (strcmp(name, tp_path_name(build->manifests[i].path.data)) == 0)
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
    size_t n_holders;
    uint64_t first_path_hash;
    const tp_item *first;
    bool has_several_paths;
} stem_use;

typedef struct {
    tp_build *build;
    tp_entry entry;
    tp_buf text, layout_id;
    tp_names stems; /* until ids are given, an item's `record` is an index into these */
    stem_use *uses;
    size_t uses_capacity;
    tp_names taken_ids, ignored_paths;
    tp_repeats repeats;
    bool has_alignment_files, has_tokens, has_durations;
} planner;

static tp_status count_stem(planner *p, tp_item *item, tp_error *err) {
    size_t index, n_stems = p->stems.count;
    uint64_t path_hash = tp_hash_text(0, p->entry.audio_filepath);
    if (!tp_grow(&p->uses, &p->uses_capacity, n_stems + 1, sizeof *p->uses)) return tp_fail_memory(err);
    TP_TRY(tp_path_stem(p->entry.audio_filepath, &p->text, err));
    TP_TRY(tp_names_add(&p->stems, p->text.data, &index, err));
    stem_use *use = &p->uses[index];
    if (index == n_stems) *use = (stem_use){.first_path_hash = path_hash, .first = item};
    use->n_holders++;
    item->record = (uint32_t)index;
    /* Two corpora may both have wavs/1.wav, and one file may be written in two ways. */
    bool is_same = path_hash == use->first_path_hash && item->manifest == use->first->manifest;
    if (use->has_several_paths || is_same) return TP_OK;
    TP_TRY(tp_repeats_same_file(&p->repeats, p->build, item, &p->entry, use->first, &is_same, err));
    use->has_several_paths = !is_same;
    return TP_OK;
}

static bool is_ignored(planner *p, const char *path) {
    if (p->ignored_paths.count == 0) return false;
    tp_buf_clear(&p->text);
    tp_buf_puts(&p->text, path);
    for (tp_accent_form form = TP_COMPOSED; form <= TP_DECOMPOSED; form++)
        if (tp_path_respell(&p->text, 0, form) &&
            tp_names_find(&p->ignored_paths, tp_buf_text(&p->text)) != TP_NO_INDEX)
            return true;
    return tp_names_find(&p->ignored_paths, path) != TP_NO_INDEX;
}

static tp_status look_at(planner *p, tp_item *item, tp_error *err) {
    const tp_entry *entry = &p->entry;
    tp_status status = tp_item_parse(p->build, item, &p->entry, err);
    bool is_listed = status == TP_OK && is_ignored(p, entry->audio_filepath);
    TP_TRY(tp_buf_status(&p->text, err));
    if (is_listed)
        status = tp_fail(err, TP_ERR_DATA, "ignored", "%s: it is listed in %s; take it off that list to keep it",
                         entry->audio_filepath, p->build->settings->ignore_file);
    TP_TRY(tp_item_reject(p->build, item, entry->audio_filepath, status, err));
    /* A faulty line counts too, so that mending it renames nothing. */
    if (entry->audio_filepath) TP_TRY(count_stem(p, item, err));
    if (status != TP_OK) return TP_OK;
    p->has_alignment_files |= entry->alignment_filepath != NULL;
    p->has_tokens |= entry->tokens != NULL;
    p->has_durations |= entry->durations != NULL;
    if (!entry->speaker) return TP_OK;
    size_t index;
    TP_TRY(tp_label_of(entry->speaker, &p->text, err));
    TP_TRY(tp_names_add(&p->build->speaker_labels, p->text.data, &index, err));
    item->speaker = (int32_t)index;
    return TP_OK;
}

static bool serves_as_id(const planner *p, size_t stem) {
    size_t size = strlen(tp_names_at(&p->stems, stem));
    return p->uses[stem].n_holders == 1 && size > 0 && size <= MAX_STEM_BYTES;
}

static bool is_taken(const planner *p, const char *id) {
    size_t stem = tp_names_find(&p->stems, id);
    return tp_names_find(&p->taken_ids, id) != TP_NO_INDEX || (stem != TP_NO_INDEX && serves_as_id(p, stem));
}

void tp_hashed_id(const tp_entry *entry, const char *stem, tp_buf *id) {
    uint64_t hash = tp_hash_text(0, entry->audio_filepath);
    if (entry->has_offset) hash = tp_hash_double(tp_hash_double(hash, entry->offset_s), entry->duration_s);
    tp_buf_clear(id);
    tp_buf_printf(id, "%.*s-%012" PRIx64, TP_CUT(stem, MAX_STEM_BYTES), hash >> 16);
}

/* Leaves the hashed id in p->text, with a number if that is still not enough. */
static tp_status make_hashed_id(planner *p, const tp_item *item, const char *stem, tp_error *err) {
    const tp_entry *entry = &p->entry;
    TP_TRY(tp_item_parse(p->build, item, &p->entry, err));
    tp_hashed_id(entry, stem, &p->text);
    size_t hashed_bytes = p->text.size;
    for (size_t copy = 2; !p->text.failed && is_taken(p, p->text.data); copy++) {
        tp_buf_truncate(&p->text, hashed_bytes);
        tp_buf_printf(&p->text, "-%zu", copy);
    }
    TP_TRY(tp_buf_status(&p->text, err));
    TP_TRY(tp_names_add(&p->taken_ids, p->text.data, NULL, err));
    return tp_repeats_note(&p->repeats, p->build, item, entry, err);
}

static tp_status give_id(planner *p, tp_item *item, tp_error *err) {
    const char *id = tp_names_at(&p->stems, item->record);
    item->shares_stem = p->uses[item->record].has_several_paths;
    if (!serves_as_id(p, item->record)) {
        TP_TRY(make_hashed_id(p, item, id, err));
        id = p->text.data;
    }
    if (p->build->settings->layout == TP_LAYOUT_FASTSPEECH2) {
        const char *speaker = item->speaker < 0
                                  ? "unknown"
                                  : tp_label_text(tp_names_at(&p->build->speaker_labels, (size_t)item->speaker));
        tp_status status = tp_fs2_make_id(speaker, id, &p->layout_id, err);
        if (status != TP_OK) return tp_item_reject(p->build, item, NULL, status, err);
        id = p->layout_id.data;
    }
    if (!tp_item_is_ours(p->build, item)) return TP_OK;
    size_t index;
    TP_TRY(tp_ledger_add(&p->build->ledger, id, &index, err));
    item->has_record = true;
    item->record = (uint32_t)index;
    return TP_OK;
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
    tp_status status =
        build->settings->ignore_file ? tp_path_list_read(build->settings->ignore_file, &p->ignored_paths, err) : TP_OK;
    TP_TRY(status == TP_ERR_DATA ? (err->status = TP_ERR_USAGE) : status);
    for (size_t i = 0; i < build->n_items; i++) TP_TRY(look_at(p, &build->items[i], err));
    for (size_t i = 0; i < build->n_items && p->uses; i++)
        if (build->items[i].outcome == TP_PENDING) TP_TRY(give_id(p, &build->items[i], err));
    return choose_sources(p, err);
}

tp_status tp_plan_make(tp_build *build, tp_error *err) {
    planner p = {.build = build};
    tp_status status = make(&p, err);
    tp_entry_free(&p.entry);
    tp_buf_free(&p.text);
    tp_names_free(&p.stems);
    tp_names_free(&p.taken_ids);
    tp_names_free(&p.ignored_paths);
    tp_repeats_free(&p.repeats);
    tp_buf_free(&p.layout_id);
    free(p.uses);
    return status;
}
