/* What the stages of one build share. Workers change only their own items and records, and what `lock` guards. */
#ifndef TP_PIPELINE_STATE_H
#define TP_PIPELINE_STATE_H

#include "core/path.h"
#include "formats/id_table.h"
#include "formats/ledger.h"
#include "formats/manifest.h"
#include "layouts/nemo.h"
#include "pipeline/alignment_index.h"
#include "pipeline/build.h"
#include "text/alphabet.h"
#include "text/losses.h"

typedef enum {
    TP_PENDING,
    TP_COMPUTED, /* kept; at least one of its files was written */
    TP_REUSED,   /* kept; its files were up to date */
    TP_FILTERED, /* left out by min_duration, max_duration, ignore_file or the like, through no fault */
    TP_REJECTED,
    TP_ELSEWHERE, /* another shard's */
    TP_N_OUTCOMES
} tp_outcome;

/* One input line. */
typedef struct {
    uint32_t manifest, line_index;
    uint32_t record; /* in the ledger; its id names the files */
    int32_t speaker; /* the id, or -1; during the plan, an index into speaker_labels */
    uint8_t outcome;
    bool is_ignored, has_stem;
    bool has_record;       /* not if the line names no audio, or is another shard's */
    bool shares_stem;      /* another entry has a different audio path with the same stem */
    bool fits_text_tokens; /* it has one duration for each token that NeMo makes of its text */
} tp_item;

/* Where the stored tokens come from. There is one source for the whole folder. */
typedef enum { TP_TOKENS_NONE, TP_TOKENS_TEXT, TP_TOKENS_LABELS } tp_token_source;

/* What the aligner takes for phones: the entries' `tokens`, the lexicon's, the tokenizer's, or the text's letters. */
typedef enum {
    TP_UNITS_NONE,
    TP_UNITS_LISTED,
    TP_UNITS_LEXICON,
    TP_UNITS_TOKENIZER,
    TP_UNITS_LETTERS
} tp_aligner_units;

typedef struct {
    const tp_build_request *request;
    const tp_settings *settings;
    tp_grid grid;
    tp_simd simd;
    bool has_offsets; /* whether any entry has */
    tp_device *device;

    tp_manifest *manifests; /* training first */
    size_t n_manifests;
    tp_item *items;
    size_t n_items;
    tp_names speaker_labels; /* as tp_label_of gives them */
    tp_alphabet alphabet;
    tp_settings text_settings;       /* the settings, with trainer_tokenizer's in place of "auto" or null */
    tp_tokenizer *trainer_tokenizer; /* the one that the trainer will use; NULL if we do not know it */
    const tp_tokenizer *tokenizer;   /* the same, or NULL with tokenizer=null */
    tp_tokenizer_choice tokenizer_choice;
    const char *better_tokenizer; /* how to get one that loses fewer texts, or NULL */
    tp_language choice_language;

    tp_token_source token_source;
    bool has_durations;
    uint32_t tensor_files;          /* a TP_BIT for each kind that every kept utterance gets */
    tp_alignment_index *alignments; /* from the setting, or NULL */
    tp_aligner_units aligner_units;
    struct tp_aligning *aligning; /* NULL unless durations=align */

    tp_buf dir; /* absolute */
    int lock_fd, shard_lock_fd;
    tp_ledger ledger;
    tp_strings shard_ledgers; /* those that have been read into it */
    bool is_changing;         /* see tp_output_will_change */
    size_t n_files_removed, n_only_copies;

    tp_id_table symbols, speakers;
    tp_ints speaker_names; /* by id: an index into speakers.names, or -1 */
    tp_ints symbol_names;  /* likewise, for a layout whose lists spell the tokens */
    int64_t pause_id;      /* for pauses with no label of their own, or -1 */

    tp_speech_plan *speech_plan; /* NULL unless that is the pitch method */
    struct tp_pitch_ranges *pitch_ranges;

    tp_findings findings; /* errors are rejections */
    pthread_mutex_t lock;
    tp_dropped_counts dropped;
    tp_names unknown_symbols;
} tp_build;

static inline tp_ledger_file *tp_item_file(const tp_build *build, const tp_item *item, tp_file_kind file) {
    return tp_record_file(&build->ledger, &build->ledger.records[item->record], (int)file);
}

static inline bool tp_build_is_for_featurizers(const tp_build *build) {
    return build->settings->layout == TP_LAYOUT_NEMO_FEATURES;
}

static inline bool tp_build_chose_tokenizer(const tp_build *build) {
    return build->tokenizer && build->tokenizer_choice.class_name;
}

static inline tp_status tp_output_path(const tp_build *build, tp_file_kind file, const char *id, tp_buf *path,
                                       tp_error *err) {
    return tp_layout_path((tp_layout)build->settings->layout, build->dir.data, file, id, path, err);
}

static inline bool tp_item_is_kept(const tp_item *item) {
    return item->outcome == TP_COMPUTED || item->outcome == TP_REUSED;
}

static inline bool tp_item_is_ours(const tp_build *build, const tp_item *item) {
    return build->request->n_shards == 0 || (item - build->items) % build->request->n_shards == build->request->shard;
}

static inline bool tp_item_is_training(const tp_build *build, const tp_item *item) {
    return item->manifest < build->request->n_train_manifests;
}

static inline const char *tp_item_id(const tp_build *build, const tp_item *item) {
    return tp_names_at(&build->ledger.ids, item->record);
}

static inline tp_record *tp_item_record(const tp_build *build, const tp_item *item) {
    return &build->ledger.records[item->record];
}

static inline tp_status tp_item_parse(const tp_build *build, const tp_item *item, tp_entry *entry, tp_error *err) {
    return tp_entry_parse(&build->manifests[item->manifest], item->line_index, entry, err);
}

/* Finds the recording that the item's line calls `written`. */
static inline tp_status tp_item_locate(const tp_build *build, const tp_item *item, const char *written, tp_buf *path,
                                       tp_error *err) {
    return tp_path_locate(written, build->manifests[item->manifest].folder.data, "audio_missing", path, err);
}

static inline tp_place tp_item_place(const tp_build *build, const tp_item *item, const char *audio_filepath) {
    const tp_manifest *manifest = &build->manifests[item->manifest];
    return (tp_place){(size_t)(item - build->items) + 1, manifest->path.data, manifest->lines[item->line_index].number,
                      audio_filepath};
}

#endif
