#include "pipeline/tables.h"

#include "align/durations.h"
#include "config/nemo_yaml.h"
#include "core/path.h"
#include "pipeline/aligner_input.h"
#include "pipeline/plan.h"
#include "pipeline/records.h"
#include "pipeline/tokens.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define NAME_MARK "'"
#define NUMBER_MARK "#"
#define UNNAMED_SPEAKER "unknown"

static bool is_number(const char *label) {
    return label[0] == NUMBER_MARK[0];
}

const char *tp_label_text(const char *label) {
    return label + 1;
}

tp_status tp_label_of_name(const char *name, tp_buf *label, tp_error *err) {
    TP_TRY(tp_text_compose(name, label, err));
    if (!tp_buf_extend(label, 1)) return tp_fail_memory(err);
    memmove(label->data + 1, label->data, label->size - 1);
    label->data[0] = NAME_MARK[0];
    return TP_OK;
}

tp_status tp_label_of(const cJSON *value, tp_buf *label, tp_error *err) {
    if (cJSON_IsString(value)) return tp_label_of_name(value->valuestring, label, err);
    tp_buf_clear(label);
    tp_buf_printf(label, NUMBER_MARK "%d", value->valueint);
    return tp_buf_status(label, err);
}

int64_t tp_label_id(const tp_id_table *table, const char *label) {
    int64_t id = tp_id_table_find(table, tp_label_text(label));
    if (id >= 0 || !is_number(label)) return id;
    id = strtoll(tp_label_text(label), NULL, 10); /* a pinned table need not name the ids that it allows */
    return id < table->size ? id : -1;
}

static bool is_digits(const char *text) {
    return text[0] && text[strspn(text, "0123456789")] == '\0';
}

/* Numbers first, then names that are all digits in numeric order (so "0" to "11" become 0 to 11), then the rest. */
static int compare_labels(const void *a, const void *b, void *labels) {
    const char *x = tp_names_at(labels, (size_t) * (const int64_t *)a),
               *y = tp_names_at(labels, (size_t) * (const int64_t *)b);
    if (is_number(x) != is_number(y)) return is_number(x) ? -1 : 1;
    if (is_digits(++x) != is_digits(++y)) return is_digits(x) ? -1 : 1;
    if (is_digits(x) && strlen(x) != strlen(y)) return strlen(x) < strlen(y) ? -1 : 1;
    return strcmp(x, y);
}

static tp_status add_label(const tp_build *build, const char *label, size_t n_recorded, tp_id_table *table,
                           tp_error *err) {
    const char *text = tp_label_text(label);
    int64_t known = tp_id_table_find(table, text);
    if (!is_number(label)) return known >= 0 ? TP_OK : tp_id_table_set(table, text, table->size, err);
    int64_t id = strtoll(text, NULL, 10);
    if (known == id) return TP_OK;
    bool clashes = known >= 0;
    for (size_t i = 0; i < n_recorded; i++) clashes |= table->ids.data[i] == id;
    if (clashes)
        return tp_fail(err, TP_ERR_USAGE, "table_conflict",
                       "%s: the manifest uses %s as an id, but an earlier build numbered names there; add --refit to "
                       "number speakers and symbols afresh",
                       build->dir.data, text);
    return tp_id_table_set(table, text, id, err);
}

static tp_status grow(const tp_build *build, const tp_names *labels, tp_id_table *table, tp_error *err) {
    tp_ints order = {0};
    TP_TRY(tp_names_sorted(labels, &order, err));
    qsort_r(order.data, order.count, sizeof *order.data, compare_labels, (void *)labels);
    size_t n_recorded = table->names.count;
    tp_status status = TP_OK;
    for (size_t i = 0; i < order.count && status == TP_OK; i++)
        status = add_label(build, tp_names_at(labels, (size_t)order.data[i]), n_recorded, table, err);
    tp_ints_free(&order);
    return status;
}

static tp_status compose_names(const char *path, const tp_id_table *written, tp_buf *name, tp_id_table *table,
                               tp_error *err) {
    for (size_t i = 0; i < written->names.count; i++) {
        TP_TRY(tp_text_compose(tp_names_at(&written->names, i), name, err));
        if (tp_id_table_find(table, tp_buf_text(name)) >= 0)
            return tp_fail(err, TP_ERR_DATA, "bad_table",
                           "%s: \"%s\" is listed twice, in two Unicode spellings; keep one", path, tp_buf_text(name));
        TP_TRY(tp_id_table_set(table, tp_buf_text(name), written->ids.data[i], err));
    }
    return TP_OK;
}

static tp_status read_pinned(const tp_build *build, const char *path, tp_id_table *table, tp_error *err) {
    tp_id_table written = {0};
    tp_buf name = {0};
    tp_status status = tp_id_table_read(path, build->settings->encoding, &written, err);
    if (status == TP_OK) status = compose_names(path, &written, &name, table, err);
    tp_id_table_free(&written);
    tp_buf_free(&name);
    return status == TP_ERR_DATA ? (err->status = TP_ERR_USAGE) : status;
}

/* Entries with no speaker, among others that have one, become one more speaker. */
static tp_status name_unnamed_speakers(tp_build *build, tp_error *err) {
    bool is_expected = build->speaker_labels.count == 0 && build->speakers.size == 0;
    for (size_t i = 0; i < build->n_items; i++) {
        tp_item *item = &build->items[i];
        size_t index;
        if (item->outcome != TP_PENDING || item->speaker >= 0) continue;
        TP_TRY(tp_names_add(&build->speaker_labels, NAME_MARK UNNAMED_SPEAKER, &index, err));
        item->speaker = (int32_t)index;
        if (is_expected) continue;
        TP_TRY(
            tp_findings_note(&build->findings, TP_WARNING, "speaker_missing", tp_item_place(build, item, NULL), err,
                             "other entries name a speaker and this one does not, so it was given to \"" UNNAMED_SPEAKER
                             "\"; add \"speaker\" to it"));
    }
    return TP_OK;
}

/* The name without case, compatibility forms, or spaces and punctuation at its ends. The caller frees it. */
static char *plain_name(const char *name) {
    static const char outer[] = " \t\r\n.,;:";
    char *plain = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name);
    if (!plain) return NULL;
    size_t start = strspn(plain, outer), end = strlen(plain);
    while (end > start && strchr(outer, plain[end - 1])) end--;
    plain[end] = '\0';
    return memmove(plain, plain + start, end - start + 1);
}

/* `first_names` gives, for each plain name, the index of the first label that has it. */
static tp_status warn_if_similar(tp_build *build, size_t index, tp_id_table *first_names, tp_error *err) {
    const char *name = tp_label_text(tp_names_at(&build->speaker_labels, index));
    char *plain = plain_name(name);
    if (!plain) return tp_fail_memory(err);
    int64_t first = tp_id_table_find(first_names, plain);
    tp_status status = first < 0 ? tp_id_table_set(first_names, plain, (int64_t)index, err) : TP_OK;
    free(plain);
    const char *earlier = first < 0 ? name : tp_label_text(tp_names_at(&build->speaker_labels, (size_t)first));
    if (strcmp(earlier, name) == 0) return status;
    return tp_findings_note(&build->findings, TP_WARNING, "similar_speakers", (tp_place){0}, err,
                            "\"%s\" and \"%s\" were numbered as two speakers; spell them alike if they are one",
                            earlier, name);
}

static tp_status warn_of_similar_speakers(tp_build *build, tp_error *err) {
    tp_id_table first_names = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < build->speaker_labels.count && status == TP_OK; i++)
        status = warn_if_similar(build, i, &first_names, err);
    tp_id_table_free(&first_names);
    return status;
}

static tp_status reject_speaker(tp_build *build, tp_item *item, const char *label, tp_error *err) {
    tp_entry entry = {0};
    tp_status status = tp_item_parse(build, item, &entry, err);
    if (status == TP_OK)
        status = tp_fail(err, TP_ERR_DATA, "unknown_speaker", "%s: speaker \"%s\" is not in %s; add it there",
                         entry.audio_filepath, tp_label_text(label), build->settings->speakers);
    status = tp_item_reject(build, item, entry.audio_filepath, status, err);
    tp_entry_free(&entry);
    return status;
}

static tp_status make_speakers(tp_build *build, tp_error *err) {
    const char *pinned = build->settings->speakers;
    if (pinned) TP_TRY(read_pinned(build, pinned, &build->speakers, err));
    /* TextToSpeechDataset looks statistics up by speaker, so there every entry needs one. */
    if (build->speaker_labels.count == 0 && build->speakers.size <= 1 && !tp_build_is_for_featurizers(build) &&
        !tp_nemo_needs_speaker_ids(build->settings->command))
        return TP_OK;
    TP_TRY(name_unnamed_speakers(build, err));
    if (!pinned) {
        TP_TRY(warn_of_similar_speakers(build, err));
        TP_TRY(tp_records_read_table(build, TP_STATE_SPEAKERS, &build->speakers, err));
        TP_TRY(grow(build, &build->speaker_labels, &build->speakers, err));
    }
    for (size_t i = 0; i < build->n_items; i++) {
        tp_item *item = &build->items[i];
        if (item->outcome != TP_PENDING) continue;
        const char *label = tp_names_at(&build->speaker_labels, (size_t)item->speaker);
        item->speaker = (int32_t)tp_label_id(&build->speakers, label);
        if (item->speaker < 0) TP_TRY(reject_speaker(build, item, label, err));
    }
    return TP_OK;
}

typedef struct {
    tp_build *build;
    tp_names labels;
} survey;

typedef struct {
    tp_entry entry;
    tp_found_alignment found;
    tp_spelt spelt;
    tp_buf label;
    tp_names labels;
} surveyor;

static tp_status note_alignment(const tp_build *build, const tp_item *item, surveyor *s, tp_error *err) {
    TP_TRY(tp_item_alignment(build, item, &s->entry, &s->found, err));
    for (size_t i = 0; i < s->found.alignment.count; i++) {
        const char *name = tp_alignment_label(&s->found.alignment, i);
        TP_TRY(tp_label_of_name(name[0] ? name : TP_PAUSE_LABEL, &s->label, err));
        TP_TRY(tp_names_add(&s->labels, s->label.data, NULL, err));
    }
    return tp_names_add(&s->labels, NAME_MARK TP_PAUSE_LABEL, NULL, err);
}

/* The phones of every pronunciation count, chosen or not, so that shards agree on the table without aligning. */
static tp_status note_transcript(const tp_build *build, surveyor *s, tp_error *err) {
    const tp_transcript *transcript = &s->spelt.transcript;
    TP_TRY(tp_entry_spell(build, &s->entry, &s->spelt, err));
    for (size_t i = 0; i < transcript->n_phones; i++) {
        TP_TRY(tp_label_of_name(tp_transcript_label(transcript, transcript->phones[i].label), &s->label, err));
        TP_TRY(tp_names_add(&s->labels, s->label.data, NULL, err));
    }
    return tp_names_add(&s->labels, NAME_MARK TP_PAUSE_LABEL, NULL, err);
}

static tp_status survey_item(void *shared, void *worker, size_t index, tp_error *err) {
    const tp_build *build = ((survey *)shared)->build;
    const tp_item *item = &build->items[index];
    surveyor *s = worker;
    if (item->outcome != TP_PENDING) return TP_OK;
    TP_TRY(tp_item_parse(build, item, &s->entry, err));
    if (tp_uses_alignment(build, &s->entry) || tp_stores_aligned_phones(build)) {
        tp_status status = build->aligning ? note_transcript(build, s, err) : note_alignment(build, item, s, err);
        return status == TP_ERR_DATA ? TP_OK : status; /* the entry is rejected when its turn comes */
    }
    for (const cJSON *token = s->entry.tokens ? s->entry.tokens->child : NULL; token; token = token->next) {
        TP_TRY(tp_label_of(token, &s->label, err));
        TP_TRY(tp_names_add(&s->labels, s->label.data, NULL, err));
    }
    bool may_gain_pause = build->has_durations && !build->aligning && tp_may_gain_pause(&s->entry);
    return may_gain_pause ? tp_names_add(&s->labels, NAME_MARK TP_PAUSE_LABEL, NULL, err) : TP_OK;
}

static tp_status survey_flush(void *shared, void *worker, tp_error *err) {
    survey *all = shared;
    const tp_names *labels = &((surveyor *)worker)->labels;
    tp_status status = TP_OK;
    pthread_mutex_lock(&all->build->lock);
    for (size_t i = 0; i < labels->count && status == TP_OK; i++)
        status = tp_names_add(&all->labels, tp_names_at(labels, i), NULL, err);
    pthread_mutex_unlock(&all->build->lock);
    return status;
}

static void survey_stop(void *worker) {
    surveyor *s = worker;
    tp_entry_free(&s->entry);
    tp_found_alignment_free(&s->found);
    tp_spelt_free(&s->spelt);
    tp_buf_free(&s->label);
    tp_names_free(&s->labels);
}

static tp_status number_labels(tp_build *build, tp_error *err) {
    TP_TRY(tp_records_read_table(build, TP_STATE_SYMBOLS, &build->symbols, err));
    survey all = {.build = build};
    tp_task task = {"Reading labels", build->n_items, &all,       sizeof(surveyor), NULL,
                    survey_item,      survey_flush,   survey_stop};
    tp_status status = tp_pool_run(&build->request->pool, &task, err);
    if (status == TP_OK) status = grow(build, &all.labels, &build->symbols, err);
    tp_names_free(&all.labels);
    return status;
}

static tp_status make_symbols(tp_build *build, tp_error *err) {
    tp_id_table *symbols = &build->symbols;
    if (build->settings->symbols)
        TP_TRY(read_pinned(build, build->settings->symbols, symbols, err));
    else if (build->token_source == TP_TOKENS_LABELS)
        TP_TRY(number_labels(build, err));
    else if (build->tokenizer)
        for (size_t id = 0; id < tp_tokenizer_size(build->tokenizer); id++)
            TP_TRY(tp_id_table_set(symbols, tp_tokenizer_symbol(build->tokenizer, id), (int64_t)id, err));
    /* A pinned table may call its pause something else. */
    build->pause_id = tp_id_table_find(symbols, TP_PAUSE_LABEL);
    for (size_t i = 0; i < symbols->names.count && build->pause_id < 0; i++)
        if (tp_label_is_pause(tp_names_at(&symbols->names, i))) build->pause_id = symbols->ids.data[i];
    return TP_OK;
}

/* An id that a pinned table allows without naming it is named by its digits, as TextToSpeechDataset needs a name. */
static tp_status name_speaker_ids(tp_build *build, tp_error *err) {
    tp_id_table *table = &build->speakers;
    tp_ints *names = &build->speaker_names;
    TP_TRY(tp_ints_resize(names, (size_t)table->size, err));
    for (size_t id = 0; id < names->count; id++) names->data[id] = -1;
    for (size_t i = table->names.count; i-- > 0;) names->data[table->ids.data[i]] = (int64_t)i;
    for (const tp_item *item = build->items; item < build->items + build->n_items; item++) {
        if (item->outcome != TP_PENDING || names->data[item->speaker] >= 0) continue;
        char digits[16];
        snprintf(digits, sizeof digits, "%d", item->speaker);
        names->data[item->speaker] = (int64_t)table->names.count;
        TP_TRY(tp_id_table_set(table, digits, item->speaker, err));
    }
    return TP_OK;
}

const char *tp_speaker_name(const tp_build *build, int64_t id) {
    int64_t index = id >= 0 && (size_t)id < build->speaker_names.count ? build->speaker_names.data[id] : -1;
    return index < 0 ? NULL : tp_names_at(&build->speakers.names, (size_t)index);
}

tp_status tp_tables_make(tp_build *build, tp_error *err) {
    TP_TRY(make_speakers(build, err));
    if (tp_build_is_for_featurizers(build)) TP_TRY(name_speaker_ids(build, err));
    return make_symbols(build, err);
}

static tp_status save(const tp_build *build, const char *name, const tp_id_table *table, tp_error *err) {
    tp_buf contents = {0};
    tp_status status = table->size > 0 ? tp_id_table_encode(table, &contents, err) : TP_OK;
    if (status == TP_OK) status = tp_records_save(build, name, &contents, err);
    tp_buf_free(&contents);
    return status;
}

tp_status tp_tables_save(const tp_build *build, tp_error *err) {
    static const tp_id_table none; /* a tokenizer's ids are its own, and must not be mixed with labels' */
    TP_TRY(save(build, TP_STATE_SYMBOLS, build->token_source == TP_TOKENS_LABELS ? &build->symbols : &none, err));
    return save(build, TP_STATE_SPEAKERS, &build->speakers, err);
}
