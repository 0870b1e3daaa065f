/* The clips that are drawn and can be played: those named, and then the worst, while there is room. */
#include "commands/report/page.h"

#include "audio/audio.h"

#include <math.h>
#include <string.h>

enum {
    MAX_CLIP_S = 30,
    MAX_COLUMNS = 3000,
    MAX_BANDS = 128,
    MAX_TOKEN_BYTES = 40,
    MIN_WORST_CLIPS = 6,   /* even if they are not suspects */
    CLOSING_BYTES = 100000 /* for what follows the clips */
};

#define MEL_RANGE 9.2F /* nats, which is 80 dB */

/* Guards the logarithm in place of a recipe's offset, which the picture leaves out. */
#define EPSILON_FOR_OFFSET 1e-9F

typedef struct {
    tp_page *page;
    const char *id;
    tp_floats samples, values;
    tp_ints tokens, durations;
    tp_buf bytes;
    tp_tensor_reader reader;
    tp_grid grid;   /* the folder's */
    int64_t stride; /* its frames in one column of the picture */
    int64_t n_columns;
} artist;

static tp_status read_audio(artist *a, tp_error *err) {
    const tp_scheme *scheme = &tp_trainer_of(&a->page->built.settings)->scheme;
    tp_buf *path = &a->reader.path;
    tp_audio_info info;
    tp_stamp stamp;
    TP_TRY(tp_scheme_path(scheme, a->page->request->dir, TP_KIND_FLAC, a->id, path, err));
    if (!tp_file_stamp(path->data, &stamp))
        TP_TRY(tp_scheme_path(scheme, a->page->request->dir, TP_KIND_WAV, a->id, path, err));
    TP_TRY(tp_audio_probe(path->data, &info, err));
    bool is_long = info.n_samples > (int64_t)MAX_CLIP_S * info.rate_hz;
    TP_TRY(tp_audio_read(path->data, is_long ? &(tp_audio_span){0, MAX_CLIP_S} : NULL, &a->samples, &info, err));
    if (info.rate_hz != a->grid.rate_hz || (int64_t)a->samples.count < tp_grid_min_samples(&a->grid))
        return tp_fail(err, TP_ERR_DATA, "file_changed", "%s: this is not what the build wrote; run it again",
                       path->data);
    a->stride = (tp_grid_frames(&a->grid, (int64_t)a->samples.count) + MAX_COLUMNS - 1) / MAX_COLUMNS;
    return TP_OK;
}

/* From the audio, so that every layout's is on one scale, and so that there is one if none is stored. */
static tp_status compute_mel(artist *a, const tp_mel_spec *spec, tp_error *err) {
    /* Where the folder's grid pads less than the picture's, a clip can be too short for it, and gets zeros after it. */
    size_t n_samples = a->samples.count, min_samples = (size_t)tp_grid_min_samples(&spec->grid);
    if (n_samples < min_samples) TP_TRY(tp_floats_resize(&a->samples, min_samples, err));
    for (size_t i = n_samples; i < min_samples; i++) a->samples.data[i] = 0;
    a->n_columns = tp_grid_frames(&spec->grid, (int64_t)a->samples.count);
    tp_mel_plan *plan = NULL;
    tp_mel_work *work = NULL;
    tp_status status = tp_mel_plan_create(spec, TP_SIMD_PORTABLE, &plan, err);
    if (status == TP_OK) status = tp_mel_work_create(plan, &work, err);
    if (status == TP_OK) status = tp_floats_resize(&a->values, (size_t)(a->n_columns * spec->n_mels), err);
    if (status == TP_OK) tp_mel_compute(work, a->samples.data, (int64_t)a->samples.count, a->values.data, NULL);
    tp_mel_work_destroy(work);
    tp_mel_plan_destroy(plan);
    a->samples.count = n_samples;
    return status;
}

static tp_status put_bytes(artist *a, const char *key, tp_error *err) {
    TP_TRY(tp_buf_status(&a->bytes, err));
    tp_page_base64(a->page, key, a->bytes.data, a->bytes.size);
    tp_buf_clear(&a->bytes);
    return TP_OK;
}

static void add_byte(artist *a, float share) {
    tp_buf_putc(&a->bytes, (char)lrintf(255 * fminf(1, fmaxf(0, share))));
}

/* [bands, columns], with 255 for the loudest. */
static tp_status put_mel(artist *a, tp_error *err) {
    tp_mel_spec spec = tp_settings_mel(&a->page->built.settings);
    float epsilon = spec.log_offset > 0 ? EPSILON_FOR_OFFSET : spec.power_epsilon;
    /* The page centres column i on i times a column's width, and its colours suit the plain logarithm. */
    tp_recipe_apply(&(tp_recipe){.padding = TP_PADDING_HALF_FFT, .power_epsilon = epsilon}, &spec);
    spec.grid.hop_samples *= (int)a->stride;
    if (spec.n_mels > MAX_BANDS) spec.n_mels = MAX_BANDS;
    TP_TRY(compute_mel(a, &spec, err));
    float top = -4; /* so that silence stays dark */
    for (size_t i = 0; i < a->values.count; i++) top = fmaxf(top, a->values.data[i]);
    for (size_t i = 0; i < a->values.count; i++) add_byte(a, 1 + (a->values.data[i] - top) / MEL_RANGE);
    tp_json_int(&a->page->json, "columns", a->n_columns);
    tp_json_double(&a->page->json, "column_s", tp_grid_frames_to_seconds(&spec.grid, 1));
    tp_json_double(&a->page->json, "low_hz", spec.low_hz);
    tp_json_double(&a->page->json, "high_hz", spec.high_hz);
    return put_bytes(a, "mel", err);
}

/* The least and greatest sample about each column, with 0 for -1 and 255 for 1. */
static tp_status put_outline(artist *a, tp_error *err) {
    int64_t width = a->grid.hop_samples * a->stride, n = (int64_t)a->samples.count;
    for (int64_t column = 0; column < a->n_columns; column++) {
        int64_t first = column ? column * width - width / 2 : 0;
        float least = a->samples.data[first < n ? first : n - 1], most = least;
        for (int64_t i = first; i < first + width && i < n; i++) {
            least = fminf(least, a->samples.data[i]);
            most = fmaxf(most, a->samples.data[i]);
        }
        add_byte(a, (least + 1) / 2);
        add_byte(a, (most + 1) / 2);
    }
    return put_bytes(a, "outline", err);
}

/* The stored pitch at a sample: between two voiced frames it is interpolated, and otherwise it is the nearest's. */
static float pitch_at(const artist *a, int64_t sample) {
    double frame = fmax(0, (double)(sample - tp_grid_first_centre(&a->grid)) / a->grid.hop_samples);
    size_t t = (size_t)frame;
    float share = (float)(frame - (double)t);
    float before = a->values.data[t], after = t + 1 < a->values.count ? a->values.data[t + 1] : before;
    if (share > 0 && before > 0 && after > 0) return before + share * (after - before);
    return share < 0.5F ? before : after;
}

static tp_status put_pitch(artist *a, tp_error *err) {
    tp_tensor tensor;
    if (!(a->page->built.kinds & TP_BIT(TP_KIND_PITCH))) return TP_OK;
    TP_TRY(tp_page_read_tensor(a->page, &a->reader, TP_KIND_PITCH, a->id, &tensor, err));
    TP_TRY(tp_tensor_to_floats(&tensor, &a->values, err));
    tp_json_open(&a->page->json, "pitch", '[');
    for (int64_t t = 0; t < a->n_columns * a->stride && t < (int64_t)a->values.count; t += a->stride)
        tp_page_number(a->page, NULL, pitch_at(a, t * a->grid.hop_samples));
    tp_json_close(&a->page->json, ']');
    return TP_OK;
}

static tp_status read_ints(artist *a, tp_kind file, tp_ints *values, tp_error *err) {
    tp_tensor tensor;
    TP_TRY(tp_page_read_tensor(a->page, &a->reader, file, a->id, &tensor, err));
    return tp_tensor_to_ints(&tensor, values, err);
}

static const char *symbol_of(const tp_id_table *symbols, int64_t id) {
    if ((uint64_t)id < symbols->ids.count && symbols->ids.data[id] == id)
        return tp_names_at(&symbols->names, (size_t)id);
    for (size_t i = 0; i < symbols->ids.count; i++)
        if (symbols->ids.data[i] == id) return tp_names_at(&symbols->names, i);
    return "?";
}

/* Each token's name and frames. */
static tp_status put_tokens(artist *a, tp_error *err) {
    tp_json *json = &a->page->json;
    if (!(a->page->built.kinds & TP_BIT(TP_KIND_DURATIONS))) return TP_OK;
    TP_TRY(read_ints(a, TP_KIND_TOKENS, &a->tokens, err));
    TP_TRY(read_ints(a, TP_KIND_DURATIONS, &a->durations, err));
    tp_json_double(json, "frame_s", tp_grid_frames_to_seconds(&a->grid, 1));
    tp_json_open(json, "tokens", '[');
    for (size_t i = 0; i < a->tokens.count && i < a->durations.count && i < MAX_COLUMNS; i++) {
        tp_json_open(json, NULL, '[');
        tp_page_text(a->page, NULL, symbol_of(&a->page->symbols, a->tokens.data[i]), MAX_TOKEN_BYTES);
        tp_json_int(json, NULL, a->durations.data[i]);
        tp_json_close(json, ']');
    }
    tp_json_close(json, ']');
    return TP_OK;
}

static void put_measures(tp_page *page, const cJSON *line) {
    tp_json_open(&page->json, "measures", '{');
    for (const cJSON *value = line->child; value; value = value->next) {
        size_t size = strspn(value->string, "abcdefghijklmnopqrstuvwxyz_"); /* keys are not escaped */
        if (cJSON_IsNumber(value) && !value->string[size])
            tp_json_double(&page->json, value->string, value->valuedouble);
    }
    tp_json_close(&page->json, '}');
}

/* FLAC, so that any noise that is heard is the clip's own. */
static tp_status put_clip(artist *a, const cJSON *line, bool is_named, tp_error *err) {
    tp_json *json = &a->page->json;
    a->id = tp_text_at(line, "id");
    tp_buf_clear(&a->bytes);
    TP_TRY(read_audio(a, err));
    tp_json_open(json, NULL, '{');
    tp_page_put_identity(a->page, line);
    tp_json_bool(json, "named", is_named);
    tp_json_double(json, "shown_s", tp_grid_samples_to_seconds(&a->grid, (int64_t)a->samples.count));
    put_measures(a->page, line);
    TP_TRY(put_mel(a, err));
    TP_TRY(put_outline(a, err));
    TP_TRY(put_pitch(a, err));
    TP_TRY(put_tokens(a, err));
    TP_TRY(tp_audio_encode("flac", a->samples.data, (int64_t)a->samples.count, a->grid.rate_hz, &a->bytes, err));
    TP_TRY(put_bytes(a, "flac", err));
    tp_json_close(json, '}');
    return tp_buf_status(&a->page->html, err);
}

/* A clip that cannot be read, or for which there is no room, is taken out again. */
static tp_status try_clip(artist *a, const cJSON *line, bool is_named, bool *is_full, tp_error *err) {
    tp_page *page = a->page;
    tp_json before = page->json;
    size_t size = page->html.size;
    tp_status status = put_clip(a, line, is_named, err);
    if (status == TP_ERR_SYSTEM) return status;
    *is_full = page->html.size > TP_PAGE_MAX_BYTES - CLOSING_BYTES;
    if (status == TP_OK && !*is_full) {
        page->n_drawn++;
        return TP_OK;
    }
    page->json = before;
    tp_buf_truncate(&page->html, size);
    if (status == TP_OK) return TP_OK;
    return tp_findings_note(&page->findings, TP_WARNING, "clip_not_drawn", (tp_place){0}, err, "%s", err->message);
}

static tp_status put_all(artist *a, tp_error *err) {
    tp_page *page = a->page;
    bool is_full = false;
    for (const cJSON *line = page->named->child; line; line = line->next) {
        TP_TRY(try_clip(a, line, true, &is_full, err));
        if (is_full)
            return tp_findings_note(&page->findings, TP_WARNING, "clip_not_drawn", (tp_place){0}, err,
                                    "there is no room in 20 MB for the named clips from %s on; name fewer at a time",
                                    tp_text_at(line, "id"));
    }
    for (int i = 0; i < TP_MAX_WORST_CLIPS && !is_full; i++) {
        bool is_suspect = tp_number_at(page->worst[i], "score") >= page->built.settings.suspect_score;
        if (page->worst[i] && (is_suspect || i < MIN_WORST_CLIPS))
            TP_TRY(try_clip(a, page->worst[i], false, &is_full, err));
    }
    return TP_OK;
}

tp_status tp_page_put_clips(tp_page *page, tp_error *err) {
    artist a = {page, .grid = tp_settings_grid(&page->built.settings)};
    tp_json_open(&page->json, "clips", '[');
    tp_status status = put_all(&a, err);
    tp_json_close(&page->json, ']');
    tp_floats_free(&a.samples);
    tp_floats_free(&a.values);
    tp_ints_free(&a.tokens);
    tp_ints_free(&a.durations);
    tp_buf_free(&a.bytes);
    tp_tensor_reader_free(&a.reader);
    return status;
}
