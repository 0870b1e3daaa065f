#include "commands/align/command.h"

#include "base/path.h"
#include "base/utf8.h"
#include "base/words.h"
#include "commands/align/findings.h"
#include "commands/align/model.h"
#include "commands/align/textgrids.h"
#include "corpus/tokenizers.h"

#include <math.h>

typedef struct {
    const tp_request *request;
    tp_findings findings;
    tp_store store;
    tp_corpus corpus;
    tp_aligning aligning;
    tp_textgrids textgrids;
    tp_buf path;
} command;

static void put_word(const tp_doubtful_word *word, tp_json *json) {
    tp_json_open(json, "worst_word", '{');
    tp_json_string(json, "word", word->label);
    tp_json_double(json, "start", round(word->start_s * 1e3) / 1e3);
    tp_json_double(json, "end", round(word->end_s * 1e3) / 1e3);
    tp_json_double(json, "doubt", round(word->doubt * 10.0) / 10);
    tp_json_close(json, '}');
}

/* `next` steps through the sorted findings. */
static void put_line(const command *c, const tp_item *item, const tp_entry *entry, size_t *next, tp_json *json) {
    const tp_corpus *corpus = &c->corpus;
    tp_place place = tp_item_place(corpus, item, NULL);
    tp_json_open(json, NULL, '{');
    tp_json_string(json, "manifest", place.manifest);
    tp_json_int(json, "line", (int64_t)place.line);
    tp_json_string(json, "audio_filepath", entry->audio_filepath);
    tp_aligned_record record = {0};
    bool is_kept = tp_item_is_kept(item) && tp_item_aligned(&c->aligning, item, &record);
    tp_json_string(json, "id", is_kept ? tp_item_id(corpus, item) : NULL);
    tp_json_double(json, "score", is_kept ? round(record.aligned.fit.score * 100.0) / 100 : NAN);
    tp_json_double(json, "worst_second", is_kept ? round(record.aligned.fit.worst_score * 100.0) / 100 : NAN);
    if (is_kept)
        put_word(&record.aligned.worst_word, json);
    else
        tp_json_string(json, "worst_word", NULL);
    tp_json_open(json, "findings", '[');
    for (tp_finding f; *next < corpus->findings->count; ++*next) {
        if ((f = tp_findings_at(corpus->findings, *next)).place.order > place.order) break;
        if (f.place.order < place.order) continue;
        tp_json_open(json, NULL, '{');
        tp_json_string(json, "code", f.code);
        tp_json_string(json, "message", f.message);
        tp_json_close(json, '}');
    }
    tp_json_close(json, ']');
    tp_json_close(json, '}');
}

static tp_status write_listing(const command *c, tp_buf *path, tp_error *err) {
    const tp_corpus *corpus = &c->corpus;
    TP_TRY(tp_path_join(corpus->store->dir.data, TP_ALIGNED_JSONL, path, err));
    tp_writer writer = {0};
    tp_entry entry = {0};
    tp_status status = tp_writer_open(&writer, path->data, err);
    writer.keep_unchanged = true;
    for (size_t i = 0, next = 0; i < corpus->n_items && status == TP_OK; i++) {
        if ((status = tp_item_parse(corpus, &corpus->items[i], &entry, err)) == TP_ERR_SYSTEM) break;
        put_line(c, &corpus->items[i], &entry, &next, &(tp_json){.out = &writer.pending});
        status = tp_writer_drain(&writer, err);
    }
    tp_entry_free(&entry);
    return tp_writer_close(&writer, status, err);
}

typedef struct {
    size_t outcomes[TP_N_OUTCOMES], n_kept;
    double audio_s, elapsed_s;
} totals;

static totals totals_of(const command *c, double start_s) {
    const tp_corpus *corpus = &c->corpus;
    totals t = {.elapsed_s = tp_clock_s() - start_s};
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        tp_aligned_record record;
        t.outcomes[item->outcome]++;
        if (!tp_item_is_kept(item) || !tp_item_aligned(&c->aligning, item, &record)) continue;
        t.n_kept++;
        t.audio_s += record.aligned.span_s;
    }
    return t;
}

static tp_status judge(const command *c, const totals *t, tp_error *err) {
    const tp_corpus *corpus = &c->corpus;
    size_t n_rejected = t->outcomes[TP_REJECTED];
    if (c->request->model_only) return TP_OK;
    if (t->n_kept == 0)
        return tp_fail(err, TP_ERR_DATA, "nothing_kept",
                       "no entry was aligned; %s/" TP_ALIGNED_JSONL " says why for each", corpus->store->given_dir);
    if ((double)n_rejected / (double)corpus->n_items <= corpus->settings->max_rejected) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "too_many_rejected",
                   "%zu of %zu entries could not be aligned, more than max_rejected=%g allows; mend those in "
                   "%s/" TP_ALIGNED_JSONL ", or raise max_rejected to go on without them",
                   n_rejected, corpus->n_items, corpus->settings->max_rejected, corpus->store->given_dir);
}

static void put_summary(const command *c, const totals *t, tp_buf *text) {
    const tp_corpus *corpus = &c->corpus;
    if (c->request->model_only) {
        tp_buf_puts(text, "The model is ready (took ");
    } else {
        tp_buf_printf(text, "Aligned %zu of %zu %s in %s (", t->n_kept, corpus->n_items,
                      tp_plural(corpus->n_items, "entry", "entries"), corpus->store->given_dir);
        tp_put_time(text, t->audio_s);
        tp_buf_puts(text, " of audio, took ");
    }
    tp_put_time(text, t->elapsed_s);
    tp_buf_puts(text, ")\n");
    if (!c->request->model_only)
        tp_buf_printf(
            text, "  entries    %zu written + %zu unchanged + %zu filtered + %zu rejected (" TP_ALIGNED_JSONL ")\n",
            t->outcomes[TP_COMPUTED], t->outcomes[TP_REUSED], t->outcomes[TP_FILTERED], t->outcomes[TP_REJECTED]);
    tp_aligning_describe(&c->aligning, text);
}

static void put_json(const command *c, const totals *t, bool ok, tp_json *json) {
    const tp_corpus *corpus = &c->corpus;
    tp_json_open(json, NULL, '{');
    tp_json_bool(json, "ok", ok);
    tp_json_string(json, "dir", corpus->store->dir.data);
    tp_json_int(json, "entries", (int64_t)corpus->n_items);
    tp_json_int(json, "kept", (int64_t)t->n_kept);
    tp_json_int(json, "rejected", (int64_t)t->outcomes[TP_REJECTED]);
    tp_json_double(json, "audio_seconds", t->audio_s);
    tp_aligning_write(&c->aligning, json, "aligner");
    tp_json_string(json, "espeak_version", tp_phonemizer_version(corpus->text.phonemizer));
    tp_json_string(json, "device", "cpu");
    tp_json_string(json, "simd", tp_simd_name(c->aligning.simd));
    tp_json_double(json, "elapsed_seconds", round(t->elapsed_s * 1000) / 1000);
    tp_findings_write(corpus->findings, json, "findings");
    tp_json_close(json, '}');
}

static tp_status get_ready(command *c, tp_error *err) {
    const tp_request *request = c->request;
    TP_TRY(tp_encoding_check(request->settings->encoding, err));
    TP_TRY(tp_tokenizers_open(&c->corpus, err));
    TP_TRY(tp_plan_read(&c->corpus, request->train_manifests, (tp_paths){0}, err));
    TP_TRY(tp_plan_make(&c->corpus, err));
    TP_TRY(tp_store_create(&c->store, err));
    TP_TRY(tp_store_open(&c->store, TP_STATE_SOURCES, c->corpus.n_items, err));
    if (!request->model_only) TP_TRY(tp_textgrids_protect(&c->textgrids, err));
    if (!request->model_only) TP_TRY(tp_decoded_open(&c->aligning.decoded, &c->corpus, TP_KEEPS_FEATURES, err));
    return tp_aligner_model_get(&c->aligning, false, err);
}

static tp_status align_all(command *c, tp_error *err) {
    TP_TRY(tp_aligning_run(&c->aligning, false, err));
    TP_TRY(tp_textgrids_write(&c->textgrids, err));
    TP_TRY(tp_store_commit(&c->store, err));
    TP_TRY(tp_aligning_warn(&c->aligning, err));
    tp_findings_sort(&c->findings);
    return write_listing(c, &c->path, err);
}

static tp_status run(command *c, tp_report *report, tp_error *err) {
    double start_s = tp_clock_s();
    TP_TRY(get_ready(c, err));
    TP_TRY(tp_aligner_model_save(&c->aligning, err));
    if (!c->request->model_only) TP_TRY(align_all(c, err));
    totals t = totals_of(c, start_s);
    /* A run that fails may have met a missing disk or the wrong lexicon, and the earlier work is still wanted. */
    if (!c->request->model_only && judge(c, &t, err) == TP_OK) TP_TRY(tp_textgrids_sweep(&c->textgrids, err));
    put_summary(c, &t, &report->summary);
    put_json(c, &t, judge(c, &t, err) == TP_OK, &(tp_json){.out = &report->json, .indent = 2});
    TP_TRY(tp_buf_status(&report->summary, err));
    TP_TRY(tp_buf_status(&report->json, err));
    TP_TRY(tp_findings_report(&c->findings, "left out", &report->findings, err));
    return judge(c, &t, err);
}

tp_status tp_align_run(const tp_request *request, tp_report *report, tp_error *err) {
    static const tp_scheme no_scheme;
    static const tp_corpus_rules no_rules;
    TP_TRY(tp_request_check(request, err));
    /* A view that shares the strings. A tokenizer of characters would only confine the aligner to one alphabet. */
    tp_settings settings = *request->settings;
    settings.durations = TP_DURATIONS_ALIGN;
    if (!tp_tokenizer_takes_lexicon(settings.tokenizer)) settings.tokenizer = NULL;
    command c = {request, TP_FINDINGS_EMPTY};
    c.store = tp_request_store(request, &no_scheme, &c.findings);
    c.corpus = tp_corpus_of(&settings, &no_rules, &c.store);
    c.aligning = tp_aligning_of(&c.corpus, tp_simd_best());
    c.aligning.takes_long_entries = true;
    c.textgrids = (tp_textgrids){&c.corpus, &c.aligning};
    tp_status status = run(&c, report, err);
    tp_buf_free(&c.path);
    tp_textgrids_free(&c.textgrids);
    tp_aligning_free(&c.aligning);
    tp_corpus_free(&c.corpus);
    tp_store_close(&c.store);
    tp_findings_free(&c.findings);
    return status;
}
