#include "pipeline/sweep.h"

#include "pipeline/clip.h"
#include "pipeline/ids.h"
#include "pipeline/output_folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    tp_build *build;
    uint32_t *staying;   /* [ledger.ids.count] a TP_BIT for each of the record's files that stays */
    tp_names folded_ids; /* of the kept items; filled when it is first needed */
    tp_ints folded_records;
    tp_names lost_stems; /* of the listed items that have neither a source nor audio under their id */
    tp_entry entry;
    tp_floats samples;
    tp_buf path, other;
} sweeper;

static tp_status read_source(sweeper *s, const tp_item *item, tp_error *err) {
    tp_audio_info info;
    TP_TRY(tp_item_parse(s->build, item, &s->entry, err));
    TP_TRY(tp_item_locate(s->build, item, s->entry.audio_filepath, &s->path, err));
    TP_TRY(tp_clip_decode(&s->entry, s->path.data, &s->samples, &info, &(tp_audio_mixdown){0}, err));
    TP_TRY(tp_samples_refuse_silence(s->build->settings, &s->entry, &s->samples, err));
    return s->samples.count > 0 ? TP_OK : TP_ERR_DATA;
}

static bool has_own_audio(const tp_record *record) {
    return (record->mask & TP_BIT(TP_FILE_WAV)) && !record->facts.linked_file;
}

/* Leaves in s->other the record's id without the hash that it gains while another entry has its stem. */
static tp_status find_stem(sweeper *s, size_t record, tp_error *err) {
    const char *id = tp_names_at(&s->build->ledger.ids, record), *end = id + strlen(id);
    for (const char *dash = id; (dash = strchr(dash, '-')); dash++)
        if (strspn(dash + 1, "0123456789abcdef") == TP_ID_HASH_DIGITS) end = dash;
    tp_buf_clear(&s->other);
    tp_buf_append(&s->other, id, (size_t)(end - id));
    return tp_buf_status(&s->other, err);
}

static tp_status choose_staying(sweeper *s, const tp_item *item, bool has_doomed_audio, tp_error *err) {
    bool has_audio = has_own_audio(tp_item_record(s->build, item));
    if (tp_item_is_kept(item) || !(has_audio || has_doomed_audio)) return TP_OK;
    tp_status status = read_source(s, item, err);
    if (status != TP_ERR_DATA) return status;
    if (!has_audio) {
        TP_TRY(find_stem(s, item->record, err));
        return tp_names_add(&s->lost_stems, tp_buf_text(&s->other), NULL, err);
    }
    s->staying[item->record] = TP_BIT(TP_FILE_WAV);
    s->build->n_only_copies++;
    return TP_OK;
}

/* An entry's id changes when another with its stem comes or goes, and its audio is then under the old one. */
static tp_status spare_by_stem(sweeper *s, size_t record, tp_error *err) {
    if (s->staying[record] || !has_own_audio(&s->build->ledger.records[record])) return TP_OK;
    TP_TRY(find_stem(s, record, err));
    if (tp_names_find(&s->lost_stems, tp_buf_text(&s->other)) == TP_NO_INDEX) return TP_OK;
    s->staying[record] = TP_BIT(TP_FILE_WAV);
    s->build->n_only_copies++;
    return TP_OK;
}

static tp_status choose_all_staying(sweeper *s, tp_error *err) {
    const tp_build *build = s->build;
    const tp_item *end = build->items + build->n_items;
    bool has_doomed_audio = false;
    for (const tp_item *item = build->items; item < end; item++)
        if (item->has_record && tp_item_is_kept(item)) s->staying[item->record] = ~0U;
    for (size_t record = 0; record < build->ledger.ids.count; record++)
        has_doomed_audio |= !s->staying[record] && has_own_audio(&build->ledger.records[record]);
    for (const tp_item *item = build->items; item < end; item++)
        if (item->has_record) TP_TRY(choose_staying(s, item, has_doomed_audio, err));
    for (size_t record = 0; record < build->ledger.ids.count && s->lost_stems.count > 0; record++)
        TP_TRY(spare_by_stem(s, record, err));
    return TP_OK;
}

static tp_status fold_id(sweeper *s, size_t record, tp_error *err) {
    TP_TRY(tp_path_join("", tp_names_at(&s->build->ledger.ids, record), &s->path, err));
    tp_path_fold(&s->path);
    return tp_buf_status(&s->path, err);
}

static tp_status fold_kept_ids(sweeper *s, tp_error *err) {
    for (size_t record = 0; record < s->build->ledger.ids.count; record++) {
        if (s->staying[record] != ~0U) continue;
        TP_TRY(fold_id(s, record, err));
        TP_TRY(tp_names_add(&s->folded_ids, s->path.data, NULL, err));
        if (s->folded_records.count < s->folded_ids.count)
            TP_TRY(tp_ints_push(&s->folded_records, (int64_t)record, err));
    }
    return TP_OK;
}

/* Where the file system ignores case, the files of a recording that was renamed from Take1 to take1 are the new ones.
 */
static tp_status forget_if_renamed(sweeper *s, size_t record, tp_error *err) {
    tp_ledger *ledger = &s->build->ledger;
    if (s->folded_ids.count == 0) TP_TRY(fold_kept_ids(s, err));
    TP_TRY(fold_id(s, record, err));
    size_t twin = tp_names_find(&s->folded_ids, s->path.data);
    for (tp_file_kind file = 0; file < TP_N_FILES && twin != TP_NO_INDEX; file++) {
        tp_file_facts old, new;
        TP_TRY(tp_output_path(s->build, file, tp_names_at(&ledger->ids, record), &s->path, err));
        TP_TRY(tp_output_path(s->build, file, tp_names_at(&ledger->ids, (size_t)s->folded_records.data[twin]),
                              &s->other, err));
        TP_TRY(tp_file_look(s->path.data, false, &old, err));
        TP_TRY(tp_file_look(s->other.data, false, &new, err));
        if (old.inode == new.inode && old.device == new.device) ledger->records[record].mask &= ~TP_BIT(file);
    }
    return TP_OK;
}

static tp_status sweep(sweeper *s, tp_error *err) {
    tp_build *build = s->build;
    TP_TRY(choose_all_staying(s, err));
    for (size_t record = 0; record < build->ledger.ids.count; record++) {
        if (!(build->ledger.records[record].mask & ~s->staying[record]) ||
            tp_names_at(&build->ledger.ids, record)[0] == '/')
            continue;
        TP_TRY(forget_if_renamed(s, record, err));
        TP_TRY(tp_output_remove(build, record, ~s->staying[record], &s->path, err));
    }
    for (tp_file_kind file = 0; file < TP_N_TENSOR_FILES; file++) {
        TP_TRY(tp_output_path(build, file, NULL, &s->path, err));
        if (!(build->tensor_files & TP_BIT(file)))
            rmdir(s->path.data); /* fails, as it should, if anything is left in it */
    }
    return TP_OK;
}

tp_status tp_sweep(tp_build *build, tp_error *err) {
    sweeper s = {build, calloc(build->ledger.ids.count + 1, sizeof *s.staying)};
    tp_status status = s.staying ? sweep(&s, err) : tp_fail_memory(err);
    free(s.staying);
    tp_names_free(&s.lost_stems);
    tp_names_free(&s.folded_ids);
    tp_ints_free(&s.folded_records);
    tp_entry_free(&s.entry);
    tp_floats_free(&s.samples);
    tp_buf_free(&s.path);
    tp_buf_free(&s.other);
    return status;
}
