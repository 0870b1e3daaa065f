#include "commands/build/sweep.h"

#include "corpus/hashed_id.h"
#include "store/sweep.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const tp_corpus *corpus;
    tp_kind_set *staying; /* for each of the ledger's records */
    size_t n_only_copies;
    tp_names lost_stems; /* of the listed items that have neither a source nor audio under their id */
    tp_entry entry;
    tp_chain chain;
    tp_buf path, stem;
} sweeper;

static tp_status read_source(sweeper *s, const tp_item *item, tp_error *err) {
    TP_TRY(tp_item_parse(s->corpus, item, &s->entry, err));
    TP_TRY(tp_item_locate(s->corpus, item, s->entry.audio_filepath, &s->path, err));
    TP_TRY(tp_part_decode(tp_entry_part(&s->entry), s->path.data, &s->chain, err));
    TP_TRY(tp_samples_refuse_silence(&s->corpus->clip, tp_entry_part(&s->entry), &s->chain.decoded, err));
    return s->chain.n_samples > 0 ? TP_OK : TP_ERR_DATA;
}

static bool has_own_audio(const tp_record *record) {
    return (record->mask & TP_BIT(TP_KIND_WAV)) && !record->facts.link;
}

/* Leaves in s->stem the record's id without the hash that it gains while another entry has its stem. */
static tp_status find_stem(sweeper *s, size_t record, tp_error *err) {
    const char *id = tp_names_at(&s->corpus->store->ledger.ids, record), *end = id + strlen(id);
    for (const char *dash = id; (dash = strchr(dash, '-')); dash++)
        if (strspn(dash + 1, "0123456789abcdef") == TP_ID_HASH_DIGITS) end = dash;
    tp_buf_clear(&s->stem);
    tp_buf_append(&s->stem, id, (size_t)(end - id));
    return tp_buf_status(&s->stem, err);
}

static tp_status choose_staying(sweeper *s, const tp_item *item, bool has_doomed_audio, tp_error *err) {
    bool has_audio = has_own_audio(tp_item_record(s->corpus, item));
    if (tp_item_is_kept(item) || !(has_audio || has_doomed_audio)) return TP_OK;
    tp_status status = read_source(s, item, err);
    if (status != TP_ERR_DATA) return status;
    if (!has_audio) {
        TP_TRY(find_stem(s, item->record, err));
        return tp_names_add(&s->lost_stems, tp_buf_text(&s->stem), NULL, err);
    }
    s->staying[item->record] = TP_BIT(TP_KIND_WAV);
    s->n_only_copies++;
    return TP_OK;
}

/* An entry's id changes when another with its stem comes or goes, and its audio is then under the old one. */
static tp_status spare_by_stem(sweeper *s, size_t record, tp_error *err) {
    if (s->staying[record] || !has_own_audio(&s->corpus->store->ledger.records[record])) return TP_OK;
    TP_TRY(find_stem(s, record, err));
    if (tp_names_find(&s->lost_stems, tp_buf_text(&s->stem)) == TP_NO_INDEX) return TP_OK;
    s->staying[record] = TP_BIT(TP_KIND_WAV);
    s->n_only_copies++;
    return TP_OK;
}

static tp_status choose_all_staying(sweeper *s, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    const tp_item *end = corpus->items + corpus->n_items;
    bool has_doomed_audio = false;
    for (const tp_item *item = corpus->items; item < end; item++)
        if (item->has_record && tp_item_is_kept(item)) s->staying[item->record] = TP_ALL_STAY;
    for (size_t record = 0; record < corpus->store->ledger.ids.count; record++)
        has_doomed_audio |= !s->staying[record] && has_own_audio(&corpus->store->ledger.records[record]);
    for (const tp_item *item = corpus->items; item < end; item++)
        if (item->has_record) TP_TRY(choose_staying(s, item, has_doomed_audio, err));
    for (size_t record = 0; record < corpus->store->ledger.ids.count && s->lost_stems.count > 0; record++)
        TP_TRY(spare_by_stem(s, record, err));
    return TP_OK;
}

tp_status tp_sweep(const tp_corpus *corpus, size_t *n_only_copies, tp_error *err) {
    sweeper s = {corpus, calloc(corpus->store->ledger.ids.count + 1, sizeof *s.staying)};
    tp_status status = s.staying ? choose_all_staying(&s, err) : tp_fail_memory(err);
    if (status == TP_OK) status = tp_store_sweep(corpus->store, s.staying, corpus->kinds, err);
    *n_only_copies = s.n_only_copies;
    free(s.staying);
    tp_names_free(&s.lost_stems);
    tp_entry_free(&s.entry);
    tp_chain_free(&s.chain);
    tp_buf_free(&s.path);
    tp_buf_free(&s.stem);
    return status;
}
