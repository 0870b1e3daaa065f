#include "commands/build/pitch_ranges.h"

#include "audio/clip.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>

/* Some two minutes of speech. */
enum { SURVEY_CLIPS = 24 };

typedef struct tp_speaker_range {
    tp_speech_range range; /* 0 until it is known */
    size_t n_clips, n_passed;
    tp_speech_histogram histogram;
} speaker_range;

static tp_status add_speaker(tp_pitch_ranges *ranges, const char *name, size_t *index, tp_error *err) {
    size_t count = ranges->speakers.count;
    if (!tp_grow(&ranges->by_name, &ranges->capacity, count + 1, sizeof *ranges->by_name)) return tp_fail_memory(err);
    ranges->by_name[count] = (speaker_range){0};
    return tp_names_add(&ranges->speakers, name, index, err);
}

static double number_in(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

/* Ranges found under other bounds are dropped. */
static tp_status take_recorded(tp_pitch_ranges *ranges, const char *path, const cJSON *root, tp_error *err) {
    const tp_corpus *corpus = ranges->corpus;
    tp_speech_spec spec = tp_settings_speech(corpus->settings);
    const cJSON *speakers = cJSON_GetObjectItemCaseSensitive(root, "speakers");
    if (number_in(root, "pitch_fmin") != spec.fmin_hz || number_in(root, "pitch_fmax") != spec.fmax_hz) return TP_OK;
    for (const cJSON *speaker = cJSON_IsObject(speakers) ? speakers->child : NULL; speaker; speaker = speaker->next) {
        tp_speech_range range = {number_in(speaker, "fmin"), number_in(speaker, "fmax")};
        tp_speech_range widest = tp_speech_widest_range(&spec);
        size_t index;
        if (!(range.fmin_hz >= widest.fmin_hz && range.fmin_hz < range.fmax_hz && range.fmax_hz <= widest.fmax_hz))
            return tp_fail(err, TP_ERR_DATA, "bad_table",
                           "%s: the range of \"%s\" does not rise within %g to %g Hz; mend it, or add --refit", path,
                           speaker->string, widest.fmin_hz, widest.fmax_hz);
        TP_TRY(add_speaker(ranges, speaker->string, &index, err));
        ranges->by_name[index].range = range;
    }
    return TP_OK;
}

static tp_status read_recorded(tp_pitch_ranges *ranges, tp_buf *path, tp_error *err) {
    const tp_corpus *corpus = ranges->corpus;
    bool exists;
    cJSON *root = NULL;
    TP_TRY(tp_store_find_state(corpus->store, TP_STATE_PITCH_RANGES, path, &exists, err));
    if (!exists) return TP_OK;
    tp_status status = tp_json_read(path->data, &root, err);
    if (status == TP_ERR_DATA)
        return tp_fail(err, TP_ERR_DATA, "bad_table", "%s: the recorded ranges are damaged; add --refit", path->data);
    if (status == TP_OK) status = take_recorded(ranges, path->data, root, err);
    cJSON_Delete(root);
    return status;
}

static speaker_range *speaker_of(const tp_pitch_ranges *ranges, const tp_item *item) {
    return &ranges->by_name[ranges->by_id.data[1 + item->speaker]];
}

static tp_status name_speakers(tp_pitch_ranges *ranges, tp_buf *digits, tp_error *err) {
    const tp_corpus *corpus = ranges->corpus;
    const tp_id_table *table = &corpus->speakers;
    size_t index;
    TP_TRY(tp_ints_resize(&ranges->by_id, 1 + (size_t)table->size, err));
    for (size_t i = 0; i < ranges->by_id.count; i++) ranges->by_id.data[i] = -1;
    for (size_t i = table->names.count; i-- > 0;) {
        TP_TRY(add_speaker(ranges, tp_names_at(&table->names, i), &index, err));
        ranges->by_id.data[1 + table->ids.data[i]] = (int64_t)index;
    }
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (item->outcome != TP_PENDING) continue;
        if (ranges->by_id.data[1 + item->speaker] < 0) {
            tp_buf_clear(digits);
            if (item->speaker >= 0) tp_buf_printf(digits, "%d", item->speaker);
            TP_TRY(tp_buf_status(digits, err));
            TP_TRY(add_speaker(ranges, tp_buf_text(digits), &index, err));
            ranges->by_id.data[1 + item->speaker] = (int64_t)index;
        }
        speaker_of(ranges, item)->n_clips++;
    }
    return TP_OK;
}

typedef struct {
    const tp_corpus *corpus;
    tp_pitch_ranges *ranges;
    pthread_mutex_t mutex;
    tp_ints items;
} survey;

typedef struct {
    tp_entry entry;
    tp_buf path;
    tp_clip_work clip;
    tp_speech_work *speech;
} surveyor;

/* Spread evenly over each speaker's entries, since a corpus is usually in the order of its recording. */
static tp_status choose_clips(survey *s, tp_error *err) {
    for (size_t i = 0; i < s->corpus->n_items; i++) {
        if (s->corpus->items[i].outcome != TP_PENDING) continue;
        speaker_range *speaker = speaker_of(s->ranges, &s->corpus->items[i]);
        bool is_due = speaker->n_passed++ * SURVEY_CLIPS % speaker->n_clips < SURVEY_CLIPS;
        if (is_due && speaker->range.fmax_hz == 0) TP_TRY(tp_ints_push(&s->items, (int64_t)i, err));
    }
    return TP_OK;
}

static tp_status measure(const tp_pitch_ranges *ranges, const tp_item *item, surveyor *w,
                         tp_speech_histogram *histogram, tp_error *err) {
    const tp_corpus *corpus = ranges->corpus;
    tp_clip_facts facts = {0};
    TP_TRY(tp_item_parse(corpus, item, &w->entry, err));
    TP_TRY(tp_item_locate(corpus, item, w->entry.audio_filepath, &w->path, err));
    TP_TRY(tp_clip_load(&corpus->clip, tp_entry_part(&w->entry), w->path.data, &w->clip, &facts, err));
    if (!w->speech) TP_TRY(tp_speech_work_create(ranges->plan, &w->speech, err));
    return facts.n_samples > 0 ? tp_speech_survey(w->speech, w->clip.chain.samples, facts.n_samples, histogram, err)
                               : TP_OK;
}

static tp_status survey_clip(void *shared, void *worker, size_t index, tp_error *err) {
    survey *s = shared;
    const tp_item *item = &s->corpus->items[s->items.data[index]];
    tp_speech_histogram histogram = {0};
    tp_status status = measure(s->ranges, item, worker, &histogram, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status; /* the entry is rejected when its turn comes */
    pthread_mutex_lock(&s->mutex);
    tp_speech_histogram_add(&speaker_of(s->ranges, item)->histogram, &histogram);
    pthread_mutex_unlock(&s->mutex);
    return TP_OK;
}

static void stop_surveyor(void *worker) {
    surveyor *w = worker;
    tp_entry_free(&w->entry);
    tp_buf_free(&w->path);
    tp_clip_work_free(&w->clip);
    tp_speech_work_destroy(w->speech);
}

static tp_status encode(const tp_pitch_ranges *ranges, tp_ints *order, tp_buf *file, tp_error *err) {
    const tp_corpus *corpus = ranges->corpus;
    TP_TRY(tp_names_sorted(&ranges->speakers, order, err));
    tp_json json = {.out = file, .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_double(&json, "pitch_fmin", corpus->settings->pitch_min_hz);
    tp_json_double(&json, "pitch_fmax", corpus->settings->pitch_max_hz);
    tp_json_open(&json, "speakers", '{');
    for (size_t i = 0; i < order->count; i++) {
        tp_speech_range range = ranges->by_name[order->data[i]].range;
        if (range.fmax_hz == 0) continue;
        tp_json_open(&json, tp_names_at(&ranges->speakers, (size_t)order->data[i]), '{');
        tp_json_double(&json, "fmin", range.fmin_hz);
        tp_json_double(&json, "fmax", range.fmax_hz);
        tp_json_close(&json, '}');
    }
    tp_json_close(&json, '}');
    tp_json_close(&json, '}');
    return tp_buf_status(file, err);
}

/* Leaves the ranges in `file` as they are to be recorded. */
static tp_status find(survey *s, const tp_speech_spec *spec, tp_buf *file, tp_error *err) {
    static const tp_speech_histogram silence;
    tp_pitch_ranges *ranges = s->ranges;
    TP_TRY(read_recorded(ranges, file, err));
    TP_TRY(name_speakers(ranges, file, err));
    TP_TRY(choose_clips(s, err));
    tp_task task = {"Finding pitch ranges", s->items.count, s, sizeof(surveyor), NULL, survey_clip, NULL,
                    stop_surveyor};
    if (s->items.count > 0) TP_TRY(tp_pool_run(s->corpus->pool, &task, err));
    for (size_t i = 0; i < ranges->speakers.count; i++) /* one who was not heard is left for the next build */
        if (memcmp(&ranges->by_name[i].histogram, &silence, sizeof silence) != 0)
            ranges->by_name[i].range = tp_speech_find_range(spec, &ranges->by_name[i].histogram);
    tp_buf_clear(file);
    return encode(ranges, &s->items, file, err);
}

tp_status tp_pitch_ranges_find(tp_pitch_ranges *ranges, tp_simd simd, tp_error *err) {
    const tp_corpus *corpus = ranges->corpus;
    tp_speech_spec spec = tp_settings_speech(corpus->settings);
    if (corpus->settings->pitch_method == TP_PITCH_SPEECH && (corpus->kinds & TP_BIT(TP_KIND_PITCH)))
        TP_TRY(tp_speech_plan_create(&spec, simd, &ranges->plan, err));
    survey s = {corpus, ranges, PTHREAD_MUTEX_INITIALIZER};
    tp_buf file = {0};
    tp_status status = ranges->plan && tp_speech_needs_survey(&spec) ? find(&s, &spec, &file, err) : TP_OK;
    if (status == TP_OK) status = tp_store_defer_state(corpus->store, TP_STATE_PITCH_RANGES, &file, err);
    tp_ints_free(&s.items);
    tp_buf_free(&file);
    return status;
}

tp_speech_range tp_item_pitch_range(const tp_pitch_ranges *ranges, const tp_item *item) {
    tp_speech_spec spec = tp_settings_speech(ranges->corpus->settings);
    bool is_known = ranges->by_id.count > 0 && speaker_of(ranges, item)->range.fmax_hz > 0;
    return is_known ? speaker_of(ranges, item)->range : tp_speech_widest_range(&spec);
}

void tp_pitch_ranges_free(tp_pitch_ranges *ranges) {
    tp_speech_plan_destroy(ranges->plan);
    tp_names_free(&ranges->speakers);
    tp_ints_free(&ranges->by_id);
    free(ranges->by_name);
}
