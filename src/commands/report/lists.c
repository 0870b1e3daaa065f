/* The parts that repeat what the build wrote: its totals, rejections, suspects and expansions. */
#include "commands/report/page.h"

#include "base/path.h"

enum { MAX_CAUSES = 100, MAX_EXAMPLES = 50, MAX_REASONS = 8, MAX_DROPPED_CHARACTERS = 200, MAX_OTHER_READINGS = 3 };

static void put_members(tp_page *page, const char *key, const char *const *names) {
    tp_json_open(&page->json, key, '{');
    for (; *names; names++) tp_page_copy(page, tp_member(page->built.record, key), *names, TP_NAME_BYTES);
    tp_json_close(&page->json, '}');
}

void tp_page_put_totals(tp_page *page) {
    static const char *const counts[] = {"entries",  "kept",       "filtered",      "rejected",
                                         "suspects", "expansions", "audio_seconds", NULL};
    static const char *const settings[] = {"layout",       "sample_rate",   "hop_length",    "n_mels", "highfreq",
                                           "pitch_method", "drop_suspects", "suspect_score", NULL};
    tp_page_text(page, "name", tp_path_name(tp_text_at(page->built.record, "dir")), TP_NAME_BYTES);
    tp_page_copy(page, page->built.record, "ok", 0);
    tp_page_copy(page, page->built.record, "ttsprep_version", TP_NAME_BYTES);
    put_members(page, "counts", counts);
    put_members(page, "settings", settings);
    const cJSON *dropped = tp_member(page->built.record, "dropped_characters");
    const cJSON *character = cJSON_IsObject(dropped) ? dropped->child : NULL;
    tp_json_open(&page->json, "dropped", '[');
    for (int i = 0; character && i < MAX_DROPPED_CHARACTERS; i++, character = character->next) {
        tp_json_open(&page->json, NULL, '[');
        tp_page_text(page, NULL, character->string, TP_NAME_BYTES);
        tp_json_double(&page->json, NULL, character->valuedouble);
        tp_json_close(&page->json, ']');
    }
    tp_json_close(&page->json, ']');
}

typedef struct {
    tp_names codes;
    int64_t counts[MAX_CAUSES];
    size_t end_bytes;
} causes;

/* Each cause gets one example even after the allowance is spent. */
static tp_status take_rejection(tp_page *page, void *state, const cJSON *line, bool *is_done, tp_error *err) {
    causes *c = state;
    size_t cause;
    *is_done = false;
    TP_TRY(tp_names_add(&c->codes, tp_text_at(line, "code"), &cause, err));
    if (cause >= MAX_CAUSES) return TP_ERR_DATA; /* no build has so many */
    if (c->counts[cause]++ >= (page->html.size < c->end_bytes ? MAX_EXAMPLES : 1)) return TP_OK;
    tp_json_open(&page->json, NULL, '{');
    tp_json_int(&page->json, "cause", (int64_t)cause);
    tp_page_text(page, "manifest", tp_path_name(tp_text_at(line, "manifest")), TP_NAME_BYTES);
    tp_page_copy(page, line, "line", TP_NAME_BYTES);
    tp_page_copy(page, line, "message", TP_SENTENCE_BYTES);
    tp_json_close(&page->json, '}');
    return TP_OK;
}

tp_status tp_page_put_rejections(tp_page *page, tp_error *err) {
    causes c = {.end_bytes = page->html.size + TP_REJECTIONS_BYTES};
    tp_json_open(&page->json, "rejections", '[');
    tp_status status = tp_page_read_lines(page, TP_REJECTED_JSONL, take_rejection, &c, err);
    tp_json_close(&page->json, ']');
    tp_json_open(&page->json, "causes", '[');
    for (size_t i = 0; i < c.codes.count && status == TP_OK; i++) {
        tp_json_open(&page->json, NULL, '{');
        tp_page_text(page, "code", tp_names_at(&c.codes, i), TP_NAME_BYTES);
        tp_json_int(&page->json, "count", c.counts[i]);
        tp_json_close(&page->json, '}');
    }
    tp_json_close(&page->json, ']');
    tp_names_free(&c.codes);
    return status;
}

static tp_status take_suspect(tp_page *page, void *state, const cJSON *line, bool *is_done, tp_error *err) {
    const cJSON *reasons = tp_member(line, "reasons");
    if (!reasons || !cJSON_IsArray(reasons)) return TP_ERR_DATA;
    tp_json_open(&page->json, NULL, '{');
    tp_page_put_identity(page, line);
    tp_json_open(&page->json, "reasons", '[');
    const cJSON *reason = reasons->child;
    for (int i = 0; reason && i < MAX_REASONS; i++, reason = reason->next) {
        tp_json_open(&page->json, NULL, '{');
        tp_page_copy(page, reason, "code", TP_NAME_BYTES);
        tp_page_copy(page, reason, "message", TP_SENTENCE_BYTES);
        tp_page_copy(page, reason, "fix", TP_NAME_BYTES);
        tp_json_close(&page->json, '}');
    }
    tp_json_close(&page->json, ']');
    tp_json_close(&page->json, '}');
    *is_done = page->html.size >= *(const size_t *)state;
    return tp_buf_status(&page->html, err);
}

tp_status tp_page_put_suspects(tp_page *page, tp_error *err) {
    size_t end_bytes = page->html.size + TP_SUSPECTS_BYTES;
    tp_json_open(&page->json, "suspects", '[');
    TP_TRY(tp_page_read_lines(page, TP_SUSPECTS_JSONL, take_suspect, &end_bytes, err));
    tp_json_close(&page->json, ']');
    return TP_OK;
}

static tp_status take_expansion(tp_page *page, void *state, const cJSON *line, bool *is_done, tp_error *err) {
    static const char *const keys[] = {"written", "spoken", "doubt", "chosen_by", "id"};
    tp_json_open(&page->json, NULL, '{');
    for (size_t i = 0; i < TP_COUNT(keys); i++) tp_page_copy(page, line, keys[i], TP_NAME_BYTES);
    const cJSON *others = tp_member(line, "others"), *other = cJSON_IsArray(others) ? others->child : NULL;
    tp_json_open(&page->json, "others", '[');
    for (int i = 0; other && cJSON_IsString(other) && i < MAX_OTHER_READINGS; i++, other = other->next)
        tp_page_text(page, NULL, other->valuestring, TP_NAME_BYTES);
    tp_json_close(&page->json, ']');
    tp_json_close(&page->json, '}');
    *is_done = page->html.size >= *(const size_t *)state;
    return tp_buf_status(&page->html, err);
}

tp_status tp_page_put_expansions(tp_page *page, tp_error *err) {
    size_t end_bytes = page->html.size + TP_EXPANSIONS_BYTES;
    tp_json_open(&page->json, "expansions", '[');
    if (tp_number_at(tp_member(page->built.record, "counts"), "expansions") > 0)
        TP_TRY(tp_page_read_lines(page, TP_EXPANSIONS_JSONL, take_expansion, &end_bytes, err));
    tp_json_close(&page->json, ']');
    return TP_OK;
}
