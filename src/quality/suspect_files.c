#include "quality/suspect_files.h"

#include "base/path.h"
#include "corpus/index_writer.h"

#include <math.h>

/* By hand, since printf would take a good part of a rerun that has nothing to do. */
static void put_fixed(tp_json *json, const char *key, float value, int decimals) {
    static const double scales[] = {1, 10, 100, 1000, 10000};
    char digits[24], *end = digits + sizeof digits, *at = end;
    if (!(fabsf(value) < 1e12F)) return;
    int64_t whole = llround(fabsf(value) * scales[decimals]);
    bool is_negative = value < 0 && whole > 0;
    for (int place = 0; whole > 0 || place <= decimals; place++, whole /= 10) {
        if (place == decimals && place > 0) *--at = '.';
        *--at = (char)('0' + whole % 10);
    }
    if (is_negative) *--at = '-';
    tp_json_copy(json, key, at, (size_t)(end - at));
}

/* Opens the line with what both files say of a clip. */
static tp_status begin_line(tp_index_writer *out, size_t index, tp_json *json, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const tp_suspects *suspects = out->topic;
    const tp_item *item = &corpus->items[index];
    tp_place place = tp_item_place(corpus, item, NULL);
    TP_TRY(tp_item_parse(corpus, item, &out->entry, err));
    *json = (tp_json){.out = tp_index_text(out)};
    tp_json_open(json, NULL, '{');
    tp_json_int(json, "rank", suspects->ranks[index]);
    put_fixed(json, "score", suspects->scores[index], 2);
    tp_json_string(json, "id", tp_item_id(corpus, item));
    tp_json_string(json, "manifest", tp_path_name(place.manifest));
    tp_json_int(json, "line", (int64_t)place.line);
    tp_json_string(json, "audio_filepath", out->entry.audio_filepath);
    const cJSON *speaker = out->entry.speaker;
    if (cJSON_IsNumber(speaker)) tp_json_int(json, "speaker", speaker->valueint);
    if (cJSON_IsString(speaker)) tp_json_string(json, "speaker", speaker->valuestring);
    if (out->entry.text) tp_json_string(json, "text", out->entry.text);
    tp_json_bool(json, "kept", tp_item_is_kept(item));
    return TP_OK;
}

static tp_status fill_measures(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const tp_suspects *suspects = out->topic;
    for (size_t i = 0; i < corpus->n_items; i++) {
        if (!suspects->ranks[i]) continue;
        tp_json json;
        TP_TRY(begin_line(out, i, &json, err));
        for (tp_measure m = 0; m < TP_N_MEASURES; m++)
            put_fixed(&json, tp_measure_name(m), tp_measure_of(corpus, &corpus->items[i], m), tp_measure_decimals(m));
        tp_json_close(&json, '}');
        TP_TRY(tp_index_drain(out, err));
    }
    return TP_OK;
}

static tp_status put_suspect(tp_index_writer *out, size_t index, tp_reasons *reasons, tp_error *err) {
    tp_json json;
    TP_TRY(tp_reasons_find(out->topic, &out->corpus->items[index], reasons, err));
    TP_TRY(begin_line(out, index, &json, err));
    tp_json_open(&json, "reasons", '[');
    for (size_t i = 0; i < reasons->count; i++) {
        tp_json_open(&json, NULL, '{');
        tp_json_string(&json, "code", reasons->items[i].complaint->code);
        put_fixed(&json, "severity", reasons->items[i].severity, 2);
        tp_json_string(&json, "message", reasons->words[i].data);
        tp_json_string(&json, "fix", reasons->items[i].complaint->fix);
        tp_json_close(&json, '}');
    }
    tp_json_close(&json, ']');
    tp_json_close(&json, '}');
    return tp_index_drain(out, err);
}

static tp_status fill_suspects(tp_index_writer *out, tp_error *err) {
    const tp_suspects *suspects = out->topic;
    tp_reasons reasons = {0};
    tp_status status = TP_OK;
    for (size_t place = 0; place < suspects->count && status == TP_OK; place++)
        status = put_suspect(out, suspects->ranked[place], &reasons, err);
    tp_reasons_free(&reasons);
    return status;
}

tp_status tp_suspect_files_write(const tp_suspects *suspects, tp_error *err) {
    tp_index_writer out = {.corpus = suspects->corpus};
    tp_status status = tp_index_write(&out, TP_MEASURES_JSONL, fill_measures, suspects, err);
    if (status == TP_OK) status = tp_index_write(&out, TP_SUSPECTS_JSONL, fill_suspects, suspects, err);
    tp_index_writer_free(&out);
    return status;
}
