/* What the parts of the report share. Each part appends members to the page's JSON object, within its own allowance. */
#ifndef TP_COMMANDS_REPORT_PAGE_H
#define TP_COMMANDS_REPORT_PAGE_H

#include "commands/built.h"
#include "commands/report/report.h"
#include "corpus/id_table.h"
#include "trainers/trainer.h"

/* A list ends with the item that passes its allowance, and the pictures take what is left of the whole. */
enum {
    TP_PAGE_MAX_BYTES = 19500000,
    TP_SUSPECTS_BYTES = 2000000,
    TP_REJECTIONS_BYTES = 1000000,
    TP_EXPANSIONS_BYTES = 2000000,
    TP_SPEAKERS_BYTES = 1500000,
    TP_TOKENS_BYTES = 500000
};

enum { TP_NAME_BYTES = 300, TP_SENTENCE_BYTES = 1000, TP_MAX_WORST_CLIPS = 60 };

/* The measures that are summarised for each speaker. The first few get histograms. */
enum { TP_N_HISTOGRAMS = 3, TP_N_COLUMNS = 6 };
extern const char *const tp_page_columns[TP_N_COLUMNS];

typedef struct {
    uint32_t speaker; /* in the page's `speakers` */
    bool is_kept, is_suspect;
    size_t id;                  /* an offset into the page's `ids` */
    float values[TP_N_COLUMNS]; /* NaN where there is none */
} tp_page_clip;

/* Starts as {0}, but for the request and the findings. */
typedef struct {
    const tp_page_request *request;
    tp_findings findings;
    tp_buf html, path;
    tp_json json; /* writes into `html` */

    tp_built built;
    tp_id_table symbols;

    tp_page_clip *clips;
    size_t n_clips, clips_capacity;
    tp_buf ids;
    tp_names speakers;

    /* Lines of measures.jsonl. A clip that was named is not among the worst as well. */
    cJSON *named, *worst[TP_MAX_WORST_CLIPS];
    size_t n_drawn;
} tp_page;

static inline const cJSON *tp_member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* NaN, and "", for what is missing or of another type. */
double tp_number_at(const cJSON *object, const char *key);
const char *tp_text_at(const cJSON *object, const char *key);

/* Every string from the folder goes through this, which cuts it to about max_bytes and leaves no "<" in the page. */
void tp_page_text(tp_page *page, const char *key, const char *text, size_t max_bytes);
/* The same for a member of an object, under its own key. A number stays one, and any other type is left out. */
void tp_page_copy(tp_page *page, const cJSON *object, const char *key, size_t max_bytes);
/* To four significant digits. */
void tp_page_number(tp_page *page, const char *key, double value);
void tp_page_base64(tp_page *page, const char *key, const void *bytes, size_t size);

/* folder.c: reading. */
tp_status tp_page_read_folder(tp_page *page, tp_error *err);

/* Calls `take` with each line of a JSON-lines file in the folder, until it sets *is_done. */
typedef tp_status tp_line_taker(tp_page *page, void *state, const cJSON *line, bool *is_done, tp_error *err);
tp_status tp_page_read_lines(tp_page *page, const char *name, tp_line_taker *take, void *state, tp_error *err);

/* Starts as {0} and is reused. */
typedef struct {
    tp_buf path, bytes;
    tp_tensor_file file;
} tp_tensor_reader;

/* The tensor is valid until the next call. */
tp_status tp_page_read_tensor(const tp_page *page, tp_tensor_reader *reader, tp_kind file, const char *id,
                              tp_tensor *tensor, tp_error *err);
void tp_tensor_reader_free(tp_tensor_reader *reader);

/* The parts, in the order that they are written. */
void tp_page_put_totals(tp_page *page);
tp_status tp_page_put_rejections(tp_page *page, tp_error *err);
tp_status tp_page_put_suspects(tp_page *page, tp_error *err);
tp_status tp_page_put_expansions(tp_page *page, tp_error *err);
tp_status tp_page_put_speakers(tp_page *page, tp_error *err);
tp_status tp_page_put_tokens(tp_page *page, tp_error *err);
tp_status tp_page_put_clips(tp_page *page, tp_error *err);

/* What a line of measures.jsonl or suspects.jsonl says to name its clip. */
void tp_page_put_identity(tp_page *page, const cJSON *line);

#endif
