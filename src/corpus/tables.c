#include "corpus/tables.h"

#include "base/path.h"
#include "corpus/entry_labels.h"
#include "corpus/entry_text.h"
#include "corpus/records.h"
#include "labels/durations.h"
#include "text/pause.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool is_digits(const char *text) {
    return text[0] && text[strspn(text, "0123456789")] == '\0';
}

/* Numbers first, then names that are all digits in numeric order (so "0" to "11" become 0 to 11), then the rest. */
static int compare_labels(const void *a, const void *b, void *labels) {
    const char *x = tp_names_at(labels, (size_t) * (const int64_t *)a),
               *y = tp_names_at(labels, (size_t) * (const int64_t *)b);
    if (tp_label_is_number(x) != tp_label_is_number(y)) return tp_label_is_number(x) ? -1 : 1;
    if (is_digits(++x) != is_digits(++y)) return is_digits(x) ? -1 : 1;
    if (is_digits(x) && strlen(x) != strlen(y)) return strlen(x) < strlen(y) ? -1 : 1;
    return strcmp(x, y);
}

static tp_status add_label(const tp_corpus *corpus, const char *label, size_t n_recorded, tp_id_table *table,
                           tp_error *err) {
    const char *text = tp_label_text(label);
    int64_t known = tp_id_table_find(table, text);
    if (!tp_label_is_number(label)) return known >= 0 ? TP_OK : tp_id_table_set(table, text, table->size, err);
    int64_t id = strtoll(text, NULL, 10);
    if (known == id) return TP_OK;
    bool clashes = known >= 0;
    for (size_t i = 0; i < n_recorded; i++) clashes |= table->ids.data[i] == id;
    if (clashes)
        return tp_fail(err, TP_ERR_USAGE, "table_conflict",
                       "%s: the manifest uses %s as an id, but an earlier build numbered names there; add --refit to "
                       "number speakers and symbols afresh",
                       corpus->store->dir.data, text);
    return tp_id_table_set(table, text, id, err);
}

static tp_status grow(const tp_corpus *corpus, const tp_names *labels, tp_id_table *table, tp_error *err) {
    tp_ints order = {0};
    TP_TRY(tp_names_sorted(labels, &order, err));
    qsort_r(order.data, order.count, sizeof *order.data, compare_labels, (void *)labels);
    size_t n_recorded = table->names.count;
    tp_status status = TP_OK;
    for (size_t i = 0; i < order.count && status == TP_OK; i++)
        status = add_label(corpus, tp_names_at(labels, (size_t)order.data[i]), n_recorded, table, err);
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

static tp_status read_pinned(const tp_corpus *corpus, const char *path, tp_id_table *table, tp_error *err) {
    tp_id_table written = {0};
    tp_buf name = {0};
    tp_status status = tp_id_table_read(path, corpus->settings->encoding, &written, err);
    if (status == TP_OK) status = compose_names(path, &written, &name, table, err);
    tp_id_table_free(&written);
    tp_buf_free(&name);
    return status == TP_ERR_DATA ? (err->status = TP_ERR_USAGE) : status;
}

/* Entries with no speaker, among others that have one, become one more speaker. */
static tp_status name_unnamed_speakers(tp_corpus *corpus, tp_error *err) {
    bool is_expected = corpus->speaker_labels.count == 0 && corpus->speakers.size == 0;
    for (size_t i = 0; i < corpus->n_items; i++) {
        tp_item *item = &corpus->items[i];
        size_t index;
        if (item->outcome != TP_PENDING || item->speaker >= 0) continue;
        TP_TRY(tp_names_add(&corpus->speaker_labels, TP_NAME_MARK TP_UNNAMED_SPEAKER, &index, err));
        item->speaker = (int32_t)index;
        if (is_expected) continue;
        TP_TRY(tp_findings_note(
            corpus->findings, TP_WARNING, "speaker_missing", tp_item_place(corpus, item, NULL), err,
            "other entries name a speaker and this one does not, so it was given to \"" TP_UNNAMED_SPEAKER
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
static tp_status warn_if_similar(tp_corpus *corpus, size_t index, tp_id_table *first_names, tp_error *err) {
    const char *name = tp_label_text(tp_names_at(&corpus->speaker_labels, index));
    char *plain = plain_name(name);
    if (!plain) return tp_fail_memory(err);
    int64_t first = tp_id_table_find(first_names, plain);
    tp_status status = first < 0 ? tp_id_table_set(first_names, plain, (int64_t)index, err) : TP_OK;
    free(plain);
    const char *earlier = first < 0 ? name : tp_label_text(tp_names_at(&corpus->speaker_labels, (size_t)first));
    if (strcmp(earlier, name) == 0) return status;
    return tp_findings_note(corpus->findings, TP_WARNING, "similar_speakers", (tp_place){0}, err,
                            "\"%s\" and \"%s\" were numbered as two speakers; spell them alike if they are one",
                            earlier, name);
}

static tp_status warn_of_similar_speakers(tp_corpus *corpus, tp_error *err) {
    tp_id_table first_names = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < corpus->speaker_labels.count && status == TP_OK; i++)
        status = warn_if_similar(corpus, i, &first_names, err);
    tp_id_table_free(&first_names);
    return status;
}

static tp_status reject_speaker(tp_corpus *corpus, tp_item *item, const char *label, tp_error *err) {
    tp_entry entry = {0};
    tp_status status = tp_item_parse(corpus, item, &entry, err);
    if (status == TP_OK)
        status = tp_fail(err, TP_ERR_DATA, "unknown_speaker", "%s: speaker \"%s\" is not in %s; add it there",
                         entry.audio_filepath, tp_label_text(label), corpus->settings->speakers);
    status = tp_item_reject(corpus, item, entry.audio_filepath, status, err);
    tp_entry_free(&entry);
    return status;
}

static tp_status make_speakers(tp_corpus *corpus, tp_error *err) {
    const char *pinned = corpus->settings->speakers;
    if (pinned) TP_TRY(read_pinned(corpus, pinned, &corpus->speakers, err));
    bool are_needed = corpus->rules->needs_speaker_ids && corpus->rules->needs_speaker_ids(corpus->settings);
    if (corpus->speaker_labels.count == 0 && corpus->speakers.size <= 1 && !are_needed) return TP_OK;
    TP_TRY(name_unnamed_speakers(corpus, err));
    if (!pinned) {
        TP_TRY(warn_of_similar_speakers(corpus, err));
        TP_TRY(tp_records_read_table(corpus, TP_STATE_SPEAKERS, &corpus->speakers, err));
        TP_TRY(grow(corpus, &corpus->speaker_labels, &corpus->speakers, err));
    }
    for (size_t i = 0; i < corpus->n_items; i++) {
        tp_item *item = &corpus->items[i];
        if (item->outcome != TP_PENDING) continue;
        const char *label = tp_names_at(&corpus->speaker_labels, (size_t)item->speaker);
        item->speaker = (int32_t)tp_label_id(&corpus->speakers, label);
        if (item->speaker < 0) TP_TRY(reject_speaker(corpus, item, label, err));
    }
    return TP_OK;
}

typedef struct {
    const tp_corpus *corpus;
    pthread_mutex_t mutex;
    tp_names labels;
} survey;

typedef struct {
    tp_entry entry;
    tp_found_alignment found;
    tp_transcript transcript;
    tp_buf label, choices;
    tp_names labels;
} surveyor;

static tp_status note_alignment(const tp_corpus *corpus, const tp_item *item, surveyor *s, tp_error *err) {
    TP_TRY(tp_item_alignment(corpus, item, &s->entry, &s->found, err));
    for (size_t i = 0; i < s->found.alignment.count; i++) {
        const char *name = tp_alignment_label(&s->found.alignment, i);
        TP_TRY(tp_label_of_name(name[0] ? name : TP_PAUSE_LABEL, &s->label, err));
        TP_TRY(tp_names_add(&s->labels, s->label.data, NULL, err));
    }
    return tp_names_add(&s->labels, TP_NAME_MARK TP_PAUSE_LABEL, NULL, err);
}

static tp_status note_phones(const tp_corpus *corpus, surveyor *s, tp_error *err) {
    const tp_pronunciation *words = &s->transcript.pronunciation;
    TP_TRY(tp_entry_transcribe(corpus, &s->entry, TP_WITH_PHONES, &s->transcript, err));
    const tp_buf *ipa = &s->transcript.ipa;
    for (size_t at = 0; at < ipa->size; at += strlen(ipa->data + at) + 1) {
        TP_TRY(tp_label_of_name(ipa->data + at, &s->label, err));
        TP_TRY(tp_names_add(&s->labels, s->label.data, NULL, err));
    }
    if (corpus->text.units == TP_UNITS_IPA) return TP_OK;
    for (size_t i = 0; i < words->n_phones; i++) {
        TP_TRY(tp_label_of_name(tp_pronunciation_label(words, words->phones[i].label), &s->label, err));
        TP_TRY(tp_names_add(&s->labels, s->label.data, NULL, err));
    }
    return tp_names_add(&s->labels, TP_NAME_MARK TP_PAUSE_LABEL, NULL, err);
}

/* The phones of every pronunciation and reading count, chosen or not, so that shards agree on the table without
 * aligning. */
static tp_status note_transcript(const tp_corpus *corpus, surveyor *s, tp_error *err) {
    const tp_expansions *expansions = &s->transcript.expansions;
    TP_TRY(note_phones(corpus, s, err));
    for (uint8_t choice = 1; tp_corpus_aligns(corpus); choice++) {
        bool is_new = false;
        tp_buf_clear(&s->choices);
        for (size_t i = 0; i < expansions->count; i++) {
            is_new |= choice < expansions->items[i].n_readings;
            tp_buf_putc(&s->choices, (char)(choice < expansions->items[i].n_readings ? choice : 0));
        }
        TP_TRY(tp_buf_status(&s->choices, err));
        if (!is_new) break;
        s->entry.choices = (const uint8_t *)s->choices.data;
        if (note_phones(corpus, s, err) == TP_ERR_SYSTEM) return TP_ERR_SYSTEM;
    }
    return TP_OK;
}

static tp_status survey_item(void *shared, void *worker, size_t index, tp_error *err) {
    const tp_corpus *corpus = ((survey *)shared)->corpus;
    const tp_item *item = &corpus->items[index];
    surveyor *s = worker;
    if (item->outcome != TP_PENDING) return TP_OK;
    TP_TRY(tp_item_parse(corpus, item, &s->entry, err));
    bool is_transcribed = tp_stores_aligned_phones(corpus) || corpus->text.units == TP_UNITS_IPA;
    if (is_transcribed || tp_uses_alignment(corpus, &s->entry)) {
        tp_status status = is_transcribed ? note_transcript(corpus, s, err) : note_alignment(corpus, item, s, err);
        return status == TP_ERR_DATA ? TP_OK : status; /* the entry is rejected when its turn comes */
    }
    for (const cJSON *token = s->entry.tokens ? s->entry.tokens->child : NULL; token; token = token->next) {
        TP_TRY(tp_label_of(token, &s->label, err));
        TP_TRY(tp_names_add(&s->labels, s->label.data, NULL, err));
    }
    bool may_gain_pause = corpus->has_durations && !tp_corpus_aligns(corpus) && tp_may_gain_pause(&s->entry);
    return may_gain_pause ? tp_names_add(&s->labels, TP_NAME_MARK TP_PAUSE_LABEL, NULL, err) : TP_OK;
}

static tp_status survey_flush(void *shared, void *worker, tp_error *err) {
    survey *all = shared;
    const tp_names *labels = &((surveyor *)worker)->labels;
    tp_status status = TP_OK;
    pthread_mutex_lock(&all->mutex);
    for (size_t i = 0; i < labels->count && status == TP_OK; i++)
        status = tp_names_add(&all->labels, tp_names_at(labels, i), NULL, err);
    pthread_mutex_unlock(&all->mutex);
    return status;
}

static void survey_stop(void *worker) {
    surveyor *s = worker;
    tp_entry_free(&s->entry);
    tp_found_alignment_free(&s->found);
    tp_transcript_free(&s->transcript);
    tp_buf_free(&s->label);
    tp_buf_free(&s->choices);
    tp_names_free(&s->labels);
}

static tp_status number_labels(tp_corpus *corpus, tp_error *err) {
    TP_TRY(tp_records_read_table(corpus, TP_STATE_SYMBOLS, &corpus->symbols, err));
    survey all = {corpus, PTHREAD_MUTEX_INITIALIZER};
    tp_task task = {"Reading labels", corpus->n_items, &all,       sizeof(surveyor), NULL,
                    survey_item,      survey_flush,    survey_stop};
    tp_status status = tp_pool_run(corpus->pool, &task, err);
    if (status == TP_OK) status = grow(corpus, &all.labels, &corpus->symbols, err);
    tp_names_free(&all.labels);
    return status;
}

static tp_status make_symbols(tp_corpus *corpus, tp_error *err) {
    tp_id_table *symbols = &corpus->symbols;
    if (corpus->settings->symbols)
        TP_TRY(read_pinned(corpus, corpus->settings->symbols, symbols, err));
    else if (corpus->rules->symbols)
        TP_TRY(tp_id_table_set_characters(symbols, corpus->rules->symbols, 0, err));
    else if (corpus->token_source == TP_TOKENS_LABELS)
        TP_TRY(number_labels(corpus, err));
    else if (corpus->text.stored_tokenizer)
        for (size_t id = 0; id < tp_tokenizer_size(corpus->text.stored_tokenizer); id++)
            TP_TRY(tp_id_table_set(symbols, tp_tokenizer_symbol(corpus->text.stored_tokenizer, id), (int64_t)id, err));
    corpus->pause_id = tp_id_table_pause(symbols);
    return TP_OK;
}

/* Of several names with one id, the first counts. */
static tp_status index_names(const tp_id_table *table, tp_ints *names, tp_error *err) {
    TP_TRY(tp_ints_resize(names, (size_t)table->size, err));
    for (size_t id = 0; id < names->count; id++) names->data[id] = -1;
    for (size_t i = table->names.count; i-- > 0;) names->data[table->ids.data[i]] = (int64_t)i;
    return TP_OK;
}

/* An id that a pinned table allows without naming it is named by its digits. */
static tp_status name_speaker_ids(tp_corpus *corpus, tp_error *err) {
    tp_id_table *table = &corpus->speakers;
    tp_ints *names = &corpus->speaker_names;
    TP_TRY(index_names(table, names, err));
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (item->outcome != TP_PENDING || names->data[item->speaker] >= 0) continue;
        char digits[16];
        snprintf(digits, sizeof digits, "%d", item->speaker);
        names->data[item->speaker] = (int64_t)table->names.count;
        TP_TRY(tp_id_table_set(table, digits, item->speaker, err));
    }
    return TP_OK;
}

tp_status tp_tables_make(tp_corpus *corpus, tp_error *err) {
    TP_TRY(make_speakers(corpus, err));
    if (corpus->rules->knows_speakers_by_name) TP_TRY(name_speaker_ids(corpus, err));
    TP_TRY(make_symbols(corpus, err));
    return corpus->rules->spells_tokens ? index_names(&corpus->symbols, &corpus->symbol_names, err) : TP_OK;
}

static tp_status record(const tp_corpus *corpus, const char *name, const tp_id_table *table, tp_error *err) {
    tp_buf contents = {0};
    tp_status status = table->size > 0 ? tp_id_table_encode(table, &contents, err) : TP_OK;
    if (status == TP_OK) status = tp_store_defer_state(corpus->store, name, &contents, err);
    tp_buf_free(&contents);
    return status;
}

tp_status tp_tables_record(const tp_corpus *corpus, tp_error *err) {
    static const tp_id_table none; /* a tokenizer's ids are its own, and must not be mixed with labels' */
    TP_TRY(record(corpus, TP_STATE_SYMBOLS, corpus->token_source == TP_TOKENS_LABELS ? &corpus->symbols : &none, err));
    return record(corpus, TP_STATE_SPEAKERS, &corpus->speakers, err);
}
