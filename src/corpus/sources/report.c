/* What `ttsprep manifest` kept and left out, for people and for programs. */
#include "base/words.h"
#include "corpus/sources/corpus.h"

#include <string.h>

enum { N_EXAMPLES = 5 };

typedef struct {
    size_t n_clips[2]; /* training, validation */
    double duration_s[2];
    size_t n_left_out;
    tp_names speakers, codes;
} totals;

static tp_status add_up(const tp_source_corpus *corpus, totals *t, tp_error *err) {
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const tp_source_clip *clip = &corpus->clips[i];
        if (clip->code) {
            t->n_left_out++;
            TP_TRY(tp_names_add(&t->codes, clip->code, NULL, err));
            continue;
        }
        t->n_clips[clip->is_validation]++;
        t->duration_s[clip->is_validation] += clip->duration_s;
        if (clip->speaker) TP_TRY(tp_names_add(&t->speakers, clip->speaker, NULL, err));
    }
    return TP_OK;
}

static void put_cause(const tp_source_corpus *corpus, const char *code, tp_buf *text) {
    size_t count = 0;
    tp_buf_printf(text, "left out: %s\n", code);
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const tp_source_clip *clip = &corpus->clips[i];
        if (!clip->code || strcmp(clip->code, code) != 0 || ++count > N_EXAMPLES) continue;
        tp_buf_puts(text, "  ");
        if (clip->line) {
            tp_put_printable(text, clip->list);
            tp_buf_printf(text, ":%zu: ", clip->line);
        }
        tp_put_printable(text, clip->message);
        tp_buf_putc(text, '\n');
    }
    if (count > N_EXAMPLES) tp_buf_printf(text, "  ... and %zu more, which --json lists\n", count - N_EXAMPLES);
}

static void put_findings(const tp_source_corpus *corpus, const totals *t, tp_buf *text) {
    for (size_t i = 0; i < t->codes.count && !corpus->fault; i++) /* which is told once, as the error */
        put_cause(corpus, tp_names_at(&t->codes, i), text);
    for (size_t i = 0; i < corpus->warnings.count; i++) {
        tp_buf_puts(text, "warning: ");
        tp_put_printable(text, corpus->warnings.items[i]);
        tp_buf_putc(text, '\n');
    }
}

static void put_summary(const tp_source_corpus *corpus, const totals *t, bool is_written, tp_buf *text) {
    const char *outputs[] = {corpus->request->output, corpus->request->options.validation_output};
    tp_buf_printf(text, "Found %zu: %zu usable, %zu left out.\n", corpus->n_clips, t->n_clips[0] + t->n_clips[1],
                  t->n_left_out);
    if (t->speakers.count > 0) {
        tp_buf_printf(text, "%zu %s", t->speakers.count, tp_plural(t->speakers.count, "speaker", "speakers"));
        for (size_t i = 0; i < t->speakers.count && i < N_EXAMPLES; i++) {
            tp_buf_puts(text, i ? ", " : ": ");
            tp_put_printable(text, tp_names_at(&t->speakers, i));
        }
        tp_buf_puts(text, t->speakers.count > N_EXAMPLES ? ", ...\n" : "\n");
    }
    for (size_t i = 0; i < TP_COUNT(outputs) && outputs[i] && is_written; i++) {
        tp_put_printable(text, outputs[i]);
        tp_buf_printf(text, ": %zu %s, ", t->n_clips[i], tp_plural(t->n_clips[i], "clip", "clips"));
        tp_put_time(text, t->duration_s[i]);
        tp_buf_putc(text, '\n');
    }
}

static void write_left_out(const tp_source_corpus *corpus, tp_json *json) {
    tp_json_open(json, "left_out", '[');
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const tp_source_clip *clip = &corpus->clips[i];
        if (!clip->code) continue;
        tp_json_open(json, NULL, '{');
        tp_json_string(json, "code", clip->code);
        tp_json_string(json, "metadata", clip->list);
        if (clip->line)
            tp_json_int(json, "line", (int64_t)clip->line);
        else
            tp_json_string(json, "line", NULL);
        tp_json_string(json, "audio_filepath", clip->audio);
        tp_json_string(json, "message", clip->message);
        tp_json_close(json, '}');
    }
    tp_json_close(json, ']');
}

static void write_json(const tp_source_corpus *corpus, const totals *t, bool is_written, tp_json *json) {
    tp_json_open(json, NULL, '{');
    tp_json_bool(json, "ok", is_written);
    tp_json_string(json, "metadata", corpus->table_path);
    tp_json_open(json, "counts", '{');
    tp_json_int(json, "found", (int64_t)corpus->n_clips);
    tp_json_int(json, "training", (int64_t)t->n_clips[0]);
    tp_json_int(json, "validation", (int64_t)t->n_clips[1]);
    tp_json_int(json, "left_out", (int64_t)t->n_left_out);
    tp_json_close(json, '}');
    tp_json_int(json, "speakers", (int64_t)t->speakers.count);
    tp_json_double(json, "seconds", t->duration_s[0] + t->duration_s[1]);
    write_left_out(corpus, json);
    tp_json_open(json, "warnings", '[');
    for (size_t i = 0; i < corpus->warnings.count; i++) tp_json_string(json, NULL, corpus->warnings.items[i]);
    tp_json_close(json, ']');
    tp_json_close(json, '}');
}

tp_status tp_source_report(const tp_source_corpus *corpus, bool is_written, tp_report *report, tp_error *err) {
    totals t = {0};
    tp_status status = add_up(corpus, &t, err);
    if (status == TP_OK) {
        put_findings(corpus, &t, &report->findings);
        put_summary(corpus, &t, is_written, &report->summary);
        write_json(corpus, &t, is_written, &(tp_json){.out = &report->json, .indent = 2});
    }
    tp_names_free(&t.speakers);
    tp_names_free(&t.codes);
    TP_TRY(status);
    TP_TRY(tp_buf_status(&report->findings, err));
    TP_TRY(tp_buf_status(&report->summary, err));
    return tp_buf_status(&report->json, err);
}
