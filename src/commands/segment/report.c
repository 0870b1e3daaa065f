/* Where every second of the audio and every word of the text went. */
#include "base/utf8.h"
#include "base/words.h"
#include "commands/segment/segmenting.h"

#include <math.h>
#include <stdlib.h>

/* The causes are the fates, and then these. */
enum { UNSCRIPTED = TP_N_FATES, PAUSES, WHOLE_RECORDING, N_CAUSES };

static const struct {
    const char *code, *words;
} causes[N_CAUSES] = {
    [TP_FATE_KEPT] = {"kept", "in clips"},
    [TP_FATE_DOUBTFUL] = {"doubtful", "the aligner doubts that they agree"},
    [TP_FATE_UNCUT] = {"no_cut", "no pause at punctuation gives a clip of the right length"},
    [TP_FATE_UNREADABLE] = {"unreadable", "with a number, sign or word that cannot be read"},
    [TP_FATE_RETAKEN] = {"retaken", "read again within a minute"},
    [TP_FATE_NOT_READ] = {"not_read", "text that was not heard"},
    [UNSCRIPTED] = {"unscripted", "speech or music that is not in the text"},
    [PAUSES] = {"pauses", "pauses between clips"},
    [WHOLE_RECORDING] = {"recording_left_out", "in recordings that were left out"},
};

static const int shown_order[] = {TP_FATE_KEPT,       PAUSES,           UNSCRIPTED,
                                  TP_FATE_NOT_READ,   TP_FATE_DOUBTFUL, TP_FATE_UNCUT,
                                  TP_FATE_UNREADABLE, TP_FATE_RETAKEN,  WHOLE_RECORDING};

typedef struct {
    const tp_segmenting *s;
    double seconds[N_CAUSES], total_s;
    size_t n_words[N_CAUSES], total_words; /* as they are written */
    size_t n_clips[2];                     /* for training and for validation */
    tp_names speakers;
    tp_json json;
    tp_buf text;
    /* The recording in hand. */
    const tp_long_recording *r;
    uint8_t *chunk_fates;
    size_t cut;
} account;

/* Something that was left out. Text that was not heard has the time at which it was due. */
typedef struct {
    int cause;
    double start_s, end_s;
    size_t first_word, n_words;
    const tp_heard_word *doubted;
} gap;

static void put_text(account *a, const char *key, size_t first_word, size_t n_words) {
    tp_text_span text = tp_recording_text(a->r, first_word, n_words);
    tp_buf_truncate(&a->text, 0);
    tp_buf_append(&a->text, text.start, tp_text_span_bytes(text));
    tp_json_string(&a->json, key, tp_buf_text(&a->text));
}

static double in_ms(double seconds) {
    return round(seconds * 1000) / 1000;
}

static void put_gap(account *a, gap g) {
    const tp_long_recording *r = a->r;
    a->seconds[g.cause] += g.end_s - g.start_s;
    tp_json_open(&a->json, NULL, '{');
    tp_json_string(&a->json, "cause", causes[g.cause].code);
    tp_json_string(&a->json, "audio_filepath", r->audio);
    tp_json_double(&a->json, "start", in_ms(r->span.offset_s + g.start_s));
    tp_json_double(&a->json, "end", in_ms(r->span.offset_s + g.end_s));
    if (g.n_words > 0) {
        size_t offset = (size_t)(tp_recording_text(r, g.first_word, 1).start - r->prose.text.data);
        tp_json_string(&a->json, "text_filepath", r->text_path);
        tp_json_int(&a->json, "line", tp_prose_line_at(&r->prose, offset)->number);
        put_text(a, "text", g.first_word, g.n_words);
    }
    if (g.doubted) put_text(a, "word", g.doubted->word, 1);
    tp_json_close(&a->json, '}');
}

static double seconds_at(uint32_t frame) {
    return frame * TP_COARSE_FRAME_S;
}

/* The chunks from `first` on that nobody read, up to one that was. */
static void put_unread(account *a, size_t first, double due_s) {
    const tp_chunks *chunks = &a->r->chunks;
    size_t end = first;
    for (; end < chunks->count && a->chunk_fates[end] == TP_FATE_NOT_READ; end++) a->chunk_fates[end] = TP_N_FATES;
    if (end == first) return;
    size_t first_word = chunks->items[first].first_word;
    put_gap(a, (gap){TP_FATE_NOT_READ, due_s, due_s, first_word, chunks->items[end - 1].first_word + 1 - first_word});
}

/* Takes the heard words from `first` that share a clip or a fate, and gives their end. */
static size_t put_heard(account *a, size_t first) {
    const tp_long_recording *r = a->r;
    const tp_heard_word *words = r->heard.words;
    if (r->fates[first] == TP_FATE_KEPT) {
        const tp_cut *cut = &r->cuts.items[a->cut++];
        a->seconds[TP_FATE_KEPT] += tp_recording_span(r, cut).duration_s;
        return first + cut->count;
    }
    const tp_heard_word *doubted = NULL;
    size_t end = first;
    do {
        if (words[end].is_doubted && !doubted) doubted = &words[end];
    } while (++end < r->heard.count && words[end].follows && r->fates[end] == r->fates[first]);
    put_gap(a, (gap){r->fates[first], seconds_at(words[first].start), seconds_at(words[end - 1].end), words[first].word,
                     end - first, doubted});
    return end;
}

static void put_recording(account *a) {
    const tp_long_recording *r = a->r;
    const tp_heard_word *words = r->heard.words;
    double quiet_to_s = 0;
    put_unread(a, 0, seconds_at(words[0].start));
    for (size_t first = 0, end; first < r->heard.count; first = end) {
        double quiet_from_s = seconds_at(words[first].start - words[first].pause_before);
        if (quiet_from_s > quiet_to_s) put_gap(a, (gap){UNSCRIPTED, quiet_to_s, quiet_from_s});
        end = put_heard(a, first);
        quiet_to_s = seconds_at(words[end - 1].end + words[end - 1].pause_after);
        put_unread(a, tp_chunk_of_word(&r->chunks, words[end - 1].word) + 1, seconds_at(words[end - 1].end));
    }
    if (r->span.duration_s - quiet_to_s > 2 * TP_COARSE_FRAME_S)
        put_gap(a, (gap){UNSCRIPTED, quiet_to_s, r->span.duration_s});
}

static tp_status add_recording(account *a, const tp_long_recording *r, tp_error *err) {
    a->r = r;
    a->cut = 0;
    a->total_s += fmax(r->span.duration_s, 0);
    a->total_words += r->chunks.count;
    if (r->is_left_out) {
        a->n_words[WHOLE_RECORDING] += r->chunks.count;
        put_gap(a, (gap){WHOLE_RECORDING, 0, fmax(r->span.duration_s, 0)});
        return TP_OK;
    }
    if (!(a->chunk_fates = calloc(r->chunks.count, 1))) return tp_fail_memory(err);
    for (size_t i = 0; i < r->heard.count; i++) {
        uint8_t *fate = &a->chunk_fates[tp_chunk_of_word(&r->chunks, r->heard.words[i].word)];
        if (r->fates[i] > *fate) *fate = r->fates[i];
    }
    for (size_t i = 0; i < r->chunks.count; i++) a->n_words[a->chunk_fates[i]]++;
    put_recording(a);
    free(a->chunk_fates);
    return TP_OK;
}

static void put_totals(account *a) {
    tp_json *json = &a->json;
    tp_json_open(json, "seconds", '{');
    tp_json_double(json, "total", in_ms(a->total_s));
    for (size_t i = 0; i < N_CAUSES; i++)
        if (shown_order[i] != TP_FATE_NOT_READ)
            tp_json_double(json, causes[shown_order[i]].code, in_ms(a->seconds[shown_order[i]]));
    tp_json_close(json, '}');
    tp_json_open(json, "words", '{');
    tp_json_int(json, "total", (int64_t)a->total_words);
    for (size_t i = 0; i < N_CAUSES; i++)
        if (shown_order[i] != PAUSES && shown_order[i] != UNSCRIPTED)
            tp_json_int(json, causes[shown_order[i]].code, (int64_t)a->n_words[shown_order[i]]);
    tp_json_close(json, '}');
}

static void put_row(account *a, double seconds, size_t n_words, const char *what, tp_buf *out) {
    tp_buf_truncate(&a->text, 0);
    if (seconds > 0) tp_put_time(&a->text, seconds);
    tp_buf_printf(out, "  %12s  ", tp_buf_text(&a->text));
    if (n_words > 0) tp_buf_printf(out, "%7zu %-5s", n_words, tp_plural(n_words, "word", "words"));
    tp_buf_printf(out, "%*s%s\n", n_words > 0 ? 2 : 15, "", what);
}

static void put_summary(account *a, bool is_written, double elapsed_s, tp_buf *out) {
    const tp_source_request *output = &a->s->request->output;
    size_t n_clips = a->n_clips[0] + a->n_clips[1], n_recordings = a->s->n_recordings;
    tp_buf_printf(out, "%s %zu %s in %zu %s", is_written ? "Cut" : "Found, and did not write,", n_clips,
                  tp_plural(n_clips, "clip", "clips"), n_recordings,
                  tp_plural(n_recordings, "recording", "recordings"));
    if (a->speakers.count > 1) tp_buf_printf(out, " of %zu speakers", a->speakers.count);
    tp_buf_puts(out, " (took ");
    tp_put_time(out, elapsed_s);
    tp_buf_puts(out, ")\n");
    if (a->total_s > 0) put_row(a, a->total_s, a->total_words, "in all, of which:", out);
    for (size_t i = 0; i < N_CAUSES; i++) {
        int cause = shown_order[i];
        if (a->seconds[cause] >= TP_COARSE_FRAME_S || a->n_words[cause] > 0)
            put_row(a, a->seconds[cause], a->n_words[cause], causes[cause].words, out);
    }
    if (!is_written) return;
    tp_buf_printf(out, "Wrote %s", output->output);
    if (output->options.validation_output)
        tp_buf_printf(out, " (%zu) and %s (%zu)", a->n_clips[0], output->options.validation_output, a->n_clips[1]);
    tp_buf_puts(out, "; --json lists what was left out, with its times\n");
}

static tp_status put_all(account *a, bool is_written, double elapsed_s, tp_error *err) {
    const tp_segmenting *s = a->s;
    for (const tp_source_clip *clip = s->output.clips; clip < s->output.clips + s->output.n_clips; clip++) {
        a->n_clips[clip->is_validation]++;
        if (clip->speaker) TP_TRY(tp_names_add(&a->speakers, clip->speaker, NULL, err));
    }
    tp_json_open(&a->json, NULL, '{');
    tp_json_bool(&a->json, "ok", is_written);
    tp_json_int(&a->json, "recordings", (int64_t)s->n_recordings);
    tp_json_int(&a->json, "speakers", (int64_t)a->speakers.count);
    tp_json_int(&a->json, "clips", (int64_t)(a->n_clips[0] + a->n_clips[1]));
    tp_json_int(&a->json, "validation_clips", (int64_t)a->n_clips[1]);
    tp_json_open(&a->json, "left_out", '[');
    for (size_t i = 0; i < s->n_recordings; i++) TP_TRY(add_recording(a, &s->recordings[i], err));
    tp_json_close(&a->json, ']');
    double rest_s = a->total_s;
    for (size_t cause = 0; cause < N_CAUSES; cause++) rest_s -= a->seconds[cause];
    a->seconds[PAUSES] = fmax(rest_s, 0);
    put_totals(a);
    tp_json_double(&a->json, "elapsed_seconds", in_ms(elapsed_s));
    tp_findings_write(&s->findings, &a->json, "findings");
    tp_json_close(&a->json, '}');
    TP_TRY(tp_buf_status(&a->text, err));
    return tp_buf_status(a->json.out, err);
}

tp_status tp_segmenting_report(tp_segmenting *s, bool is_written, double elapsed_s, tp_report *report, tp_error *err) {
    account a = {s, .json = {.out = &report->json, .indent = 2}};
    tp_findings_sort(&s->findings);
    tp_status status = put_all(&a, is_written, elapsed_s, err);
    put_summary(&a, is_written, elapsed_s, &report->summary);
    tp_buf_free(&a.text);
    tp_names_free(&a.speakers);
    TP_TRY(status);
    TP_TRY(tp_buf_status(&report->summary, err));
    return tp_findings_report(&s->findings, "left out", &report->findings, err);
}
