/* A corpus: an item for each input line, with the ids and tables that all share. The plan makes it, and it is then
 * constant but for each item's outcome, which only the thread that has the item changes. */
#ifndef TP_CORPUS_CORPUS_H
#define TP_CORPUS_CORPUS_H

#include "base/path.h"
#include "config/tokenizer_choice.h"
#include "corpus/id_table.h"
#include "corpus/manifest.h"
#include "store/store.h"
#include "text/transcript.h"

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
    bool has_record;  /* not if the line names no audio, or is another shard's */
    bool shares_stem; /* another entry has a different audio path with the same stem */
    bool has_expansions;
    bool fits_text_tokens; /* it has one duration for each token that the trainer makes of its text */
} tp_item;

/* Where the stored tokens come from. There is one source for the whole folder. */
typedef enum { TP_TOKENS_NONE, TP_TOKENS_TEXT, TP_TOKENS_LABELS } tp_token_source;

/* What a trainer asks of the plan. Zeros and NULLs ask nothing. */
typedef struct {
    /* Replaces `id` with the one that names an utterance's files. TP_ERR_DATA rejects the entry. */
    tp_status (*make_id)(const char *speaker, const char *name, tp_buf *id, tp_error *err);
    /* For a trainer that makes tokens of the text even if none are stored: fills `own`, which has the defaults, with
     * the settings of its tokenizer. */
    tp_status (*find_tokenizer)(const tp_settings *settings, tp_settings *own, tp_error *err);
    bool (*needs_speaker_ids)(const tp_settings *settings);      /* even if no entry names a speaker */
    bool (*starts_from_checkpoint)(const tp_settings *settings); /* so the tokenizer cannot be changed */
    const char *symbols; /* its own table, a character for each id, unless the setting `symbols` pins another */
    bool knows_speakers_by_name;
    const char *unused_speaker; /* starts the names by which its speakers.json fills gaps among the ids */
    bool spells_tokens;         /* its index has their names: see tp_symbol_name */
    bool cuts_outer_pauses;
    bool reads_only_audio;            /* so an entry's text, tokens and durations are passed through unread */
    double validation_min_duration_s; /* keeps validation clips this long, whatever min_duration says */
    tp_kind_set with_pitch;           /* kinds that it reads whenever it reads pitch */
} tp_corpus_rules;

/* All that makes the corpus's transcripts. */
typedef struct {
    tp_alphabet alphabet;
    tp_buf first_language;   /* the whole tag of the first entry that has one */
    uint8_t **choices;       /* [n_items] if there are durations: as in tp_written, and set by the item's own thread */
    tp_settings settings;    /* the corpus's, with the tokenizer's in place of "auto" or null */
    tp_tokenizer *tokenizer; /* the one that the trainer will use; NULL if we do not know it */
    const tp_tokenizer *stored_tokenizer; /* the same, or NULL with tokenizer=null */
    tp_tokenizer_choice choice;
    tp_language choice_language;
    const char *better_tokenizer; /* how to get one that loses fewer texts, or NULL */
    tp_units units;               /* for the aligner, or for a G2P's tokens */
    tp_lexicon lexicon;
    tp_phonemizer *phonemizer; /* NULL without `g2p` */
} tp_corpus_text;

typedef struct {
    /* The caller's. The store has each item's id and facts, and errors among the findings are rejections. */
    const tp_settings *settings;
    const tp_corpus_rules *rules;
    tp_store *store;
    tp_findings *findings;
    const tp_pool *pool;

    tp_grid grid;
    tp_clip_spec clip;
    tp_manifest *manifests; /* training first */
    size_t n_manifests, n_train_manifests;
    tp_item *items;
    size_t n_items;
    bool has_offsets;                      /* whether any entry has */
    struct tp_alignment_index *alignments; /* from the setting, or NULL */

    tp_corpus_text text;
    tp_token_source token_source;
    bool has_durations;
    tp_kind_set kinds; /* the tensors that every kept utterance gets */

    tp_names speaker_labels; /* as tp_label_of gives them */
    tp_id_table symbols, speakers;
    tp_ints symbol_names, speaker_names; /* by id: an index into the table's names, or -1 */
    int64_t pause_id;                    /* for pauses with no label of their own, or -1 */
} tp_corpus;

/* It shares the store's findings and pool. The plan fills in the rest, and frees it. */
tp_corpus tp_corpus_of(const tp_settings *settings, const tp_corpus_rules *rules, tp_store *store);

static inline bool tp_corpus_aligns(const tp_corpus *corpus) {
    return corpus->text.units != TP_UNITS_NONE && corpus->has_durations;
}

/* Whether it reads the lexicon itself, and not through a tokenizer. */
static inline bool tp_corpus_reads_lexicon(const tp_corpus *corpus) {
    return corpus->settings->lexicon && (corpus->text.units == TP_UNITS_LEXICON || corpus->text.units == TP_UNITS_G2P);
}

static inline bool tp_corpus_has_validation(const tp_corpus *corpus) {
    return corpus->n_manifests > corpus->n_train_manifests;
}

static inline bool tp_corpus_chose_tokenizer(const tp_corpus *corpus) {
    return corpus->text.stored_tokenizer && corpus->text.choice.class_name;
}

/* The size of a trainer's speaker embedding. */
static inline int64_t tp_corpus_n_speakers(const tp_corpus *corpus) {
    return corpus->speakers.size > 1 ? corpus->speakers.size : 1;
}

size_t tp_corpus_count_kept(const tp_corpus *corpus, bool is_training);

/* NULL unless the trainer knows speakers by name. */
const char *tp_speaker_name(const tp_corpus *corpus, int64_t id);
/* "" unless the trainer spells its tokens, and the table has that id. */
const char *tp_symbol_name(const tp_corpus *corpus, int64_t id);

/* If `status` blames the data, records the item as rejected for what `err` says and returns TP_OK. */
tp_status tp_item_reject(const tp_corpus *corpus, tp_item *item, const char *audio_filepath, tp_status status,
                         tp_error *err);
/* The same for an item that is left out through no fault. */
tp_status tp_item_filter(const tp_corpus *corpus, tp_item *item, const char *audio_filepath, tp_status status,
                         tp_error *err);

static inline tp_part tp_entry_part(const tp_entry *entry) {
    return (tp_part){
        entry->audio_filepath, entry->has_offset, {entry->offset_s, entry->has_duration ? entry->duration_s : -1}};
}

static inline bool tp_item_is_kept(const tp_item *item) {
    return item->outcome == TP_COMPUTED || item->outcome == TP_REUSED;
}

static inline bool tp_item_is_ours(const tp_corpus *corpus, const tp_item *item) {
    tp_shard shard = corpus->store->shard;
    return shard.count == 0 || (item - corpus->items) % shard.count == shard.index;
}

static inline bool tp_item_is_training(const tp_corpus *corpus, const tp_item *item) {
    return item->manifest < corpus->n_train_manifests;
}

static inline const char *tp_item_id(const tp_corpus *corpus, const tp_item *item) {
    return tp_names_at(&corpus->store->ledger.ids, item->record);
}

static inline tp_record *tp_item_record(const tp_corpus *corpus, const tp_item *item) {
    return &corpus->store->ledger.records[item->record];
}

static inline tp_status tp_item_parse(const tp_corpus *corpus, const tp_item *item, tp_entry *entry, tp_error *err) {
    tp_status status = tp_entry_parse(&corpus->manifests[item->manifest], item->line_index, entry, err);
    entry->choices = corpus->text.choices ? corpus->text.choices[item - corpus->items] : NULL;
    return status;
}

/* Finds the recording that the item's line calls `written`. */
static inline tp_status tp_item_locate(const tp_corpus *corpus, const tp_item *item, const char *written, tp_buf *path,
                                       tp_error *err) {
    return tp_path_locate(written, corpus->manifests[item->manifest].folder.data, "audio_missing", path, err);
}

static inline tp_place tp_item_place(const tp_corpus *corpus, const tp_item *item, const char *audio_filepath) {
    const tp_manifest *manifest = &corpus->manifests[item->manifest];
    return (tp_place){(size_t)(item - corpus->items) + 1, manifest->path.data, manifest->lines[item->line_index].number,
                      audio_filepath};
}

#endif
