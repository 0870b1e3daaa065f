#include "pipeline/pitch_ranges.h"

#include "core/path.h"
#include "pipeline/clip.h"

#include <stdlib.h>
#include <string.h>

/* Some two minutes of speech. */
enum { SURVEY_CLIPS = 24 };

struct tp_pitch_ranges {
    tp_names speakers; /* those recorded, then this build's; "" if entries have none */
    struct speaker {
        tp_speech_range range; /* 0 until it is known */
        size_t n_clips, n_passed;
        tp_speech_histogram histogram;
    } * by_name;
    size_t capacity;
    tp_ints by_id; /* [1 + speaker id] an index into both */
};

static tp_status add_speaker(struct tp_pitch_ranges *ranges, const char *name, size_t *index, tp_error *err) {
    size_t count = ranges->speakers.count;
    if (!tp_grow(&ranges->by_name, &ranges->capacity, count + 1, sizeof *ranges->by_name)) return tp_fail_memory(err);
    ranges->by_name[count] = (struct speaker){0};
    return tp_names_add(&ranges->speakers, name, index, err);
}

static double number_in(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

/* Ranges found under other bounds are dropped. */
static tp_status take_recorded(tp_build *build, const char *path, const cJSON *root, tp_error *err) {
    tp_speech_spec spec = tp_settings_speech(build->settings);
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
        TP_TRY(add_speaker(build->pitch_ranges, speaker->string, &index, err));
        build->pitch_ranges->by_name[index].range = range;
    }
    return TP_OK;
}

static tp_status read_recorded(tp_build *build, tp_buf *path, tp_error *err) {
    bool exists;
    cJSON *root = NULL;
    TP_TRY(tp_path_join(build->dir.data, TP_STATE_PITCH_RANGES, path, err));
    TP_TRY(tp_file_exists(path->data, &exists, err));
    if (build->request->refit || !exists) return TP_OK;
    tp_status status = tp_json_read(path->data, &root, err);
    if (status == TP_ERR_DATA)
        return tp_fail(err, TP_ERR_DATA, "bad_table", "%s: the recorded ranges are damaged; add --refit", path->data);
    if (status == TP_OK) status = take_recorded(build, path->data, root, err);
    cJSON_Delete(root);
    return status;
}

static struct speaker *speaker_of(const tp_build *build, const tp_item *item) {
    return &build->pitch_ranges->by_name[build->pitch_ranges->by_id.data[1 + item->speaker]];
}

static tp_status name_speakers(tp_build *build, tp_buf *digits, tp_error *err) {
    struct tp_pitch_ranges *ranges = build->pitch_ranges;
    const tp_id_table *table = &build->speakers;
    size_t index;
    TP_TRY(tp_ints_resize(&ranges->by_id, 1 + (size_t)table->size, err));
    for (size_t i = 0; i < ranges->by_id.count; i++) ranges->by_id.data[i] = -1;
    for (size_t i = table->names.count; i-- > 0;) {
        TP_TRY(add_speaker(ranges, tp_names_at(&table->names, i), &index, err));
        ranges->by_id.data[1 + table->ids.data[i]] = (int64_t)index;
    }
    for (const tp_item *item = build->items; item < build->items + build->n_items; item++) {
        if (item->outcome != TP_PENDING) continue;
        if (ranges->by_id.data[1 + item->speaker] < 0) {
            tp_buf_clear(digits);
            if (item->speaker >= 0) tp_buf_printf(digits, "%d", item->speaker);
            TP_TRY(tp_buf_status(digits, err));
            TP_TRY(add_speaker(ranges, tp_buf_text(digits), &index, err));
            ranges->by_id.data[1 + item->speaker] = (int64_t)index;
        }
        speaker_of(build, item)->n_clips++;
    }
    return TP_OK;
}

typedef struct {
    tp_build *build;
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
    for (size_t i = 0; i < s->build->n_items; i++) {
        if (s->build->items[i].outcome != TP_PENDING) continue;
        struct speaker *speaker = speaker_of(s->build, &s->build->items[i]);
        bool is_due = speaker->n_passed++ * SURVEY_CLIPS % speaker->n_clips < SURVEY_CLIPS;
        if (is_due && speaker->range.fmax_hz == 0) TP_TRY(tp_ints_push(&s->items, (int64_t)i, err));
    }
    return TP_OK;
}

static tp_status measure(const tp_build *build, const tp_item *item, surveyor *w, tp_speech_histogram *histogram,
                         tp_error *err) {
    tp_clip_facts facts = {0};
    TP_TRY(tp_item_parse(build, item, &w->entry, err));
    TP_TRY(tp_item_locate(build, item, w->entry.audio_filepath, &w->path, err));
    TP_TRY(tp_clip_load(build->settings, &w->entry, w->path.data, 0, &w->clip, &facts, err));
    if (!w->speech) TP_TRY(tp_speech_work_create(build->speech_plan, &w->speech, err));
    return facts.n_samples > 0 ? tp_speech_survey(w->speech, w->clip.samples, facts.n_samples, histogram, err) : TP_OK;
}

static tp_status survey_clip(void *shared, void *worker, size_t index, tp_error *err) {
    const survey *s = shared;
    const tp_item *item = &s->build->items[s->items.data[index]];
    tp_speech_histogram histogram = {0};
    tp_status status = measure(s->build, item, worker, &histogram, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status; /* the entry is rejected when its turn comes */
    pthread_mutex_lock(&s->build->lock);
    tp_speech_histogram_add(&speaker_of(s->build, item)->histogram, &histogram);
    pthread_mutex_unlock(&s->build->lock);
    return TP_OK;
}

static void stop_surveyor(void *worker) {
    surveyor *w = worker;
    tp_entry_free(&w->entry);
    tp_buf_free(&w->path);
    tp_clip_work_free(&w->clip);
    tp_speech_work_destroy(w->speech);
}

static tp_status find(survey *s, const tp_speech_spec *spec, tp_buf *scratch, tp_error *err) {
    static const tp_speech_histogram silence;
    tp_build *build = s->build;
    struct tp_pitch_ranges *ranges = build->pitch_ranges = calloc(1, sizeof *ranges);
    if (!ranges) return tp_fail_memory(err);
    TP_TRY(read_recorded(build, scratch, err));
    TP_TRY(name_speakers(build, scratch, err));
    TP_TRY(choose_clips(s, err));
    tp_task task = {"Finding pitch ranges", s->items.count, s, sizeof(surveyor), NULL, survey_clip, NULL,
                    stop_surveyor};
    if (s->items.count > 0) TP_TRY(tp_pool_run(&build->request->pool, &task, err));
    for (size_t i = 0; i < ranges->speakers.count; i++) /* one who was not heard is left for the next build */
        if (memcmp(&ranges->by_name[i].histogram, &silence, sizeof silence) != 0)
            ranges->by_name[i].range = tp_speech_find_range(spec, &ranges->by_name[i].histogram);
    return TP_OK;
}

tp_status tp_pitch_ranges_find(tp_build *build, tp_error *err) {
    if (build->settings->pitch_method != TP_PITCH_SPEECH || !(build->tensor_files & TP_BIT(TP_FILE_PITCH)))
        return TP_OK;
    tp_speech_spec spec = tp_settings_speech(build->settings);
    TP_TRY(tp_speech_plan_create(&spec, build->simd, &build->speech_plan, err));
    if (!tp_speech_needs_survey(&spec)) return TP_OK;
    survey s = {.build = build};
    tp_buf scratch = {0};
    tp_status status = find(&s, &spec, &scratch, err);
    tp_ints_free(&s.items);
    tp_buf_free(&scratch);
    return status;
}

tp_speech_range tp_item_pitch_range(const tp_build *build, const tp_item *item) {
    tp_speech_spec spec = tp_settings_speech(build->settings);
    bool is_known = build->pitch_ranges && speaker_of(build, item)->range.fmax_hz > 0;
    return is_known ? speaker_of(build, item)->range : tp_speech_widest_range(&spec);
}

static tp_status encode(const tp_build *build, tp_ints *order, tp_buf *file, tp_error *err) {
    const struct tp_pitch_ranges *ranges = build->pitch_ranges;
    TP_TRY(tp_names_sorted(&ranges->speakers, order, err));
    tp_json json = {.out = file, .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_double(&json, "pitch_fmin", build->settings->pitch_min_hz);
    tp_json_double(&json, "pitch_fmax", build->settings->pitch_max_hz);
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

tp_status tp_pitch_ranges_save(const tp_build *build, tp_error *err) {
    tp_buf path = {0};
    tp_ints order = {0};
    tp_writer writer = {0};
    tp_status status = tp_path_join(build->dir.data, TP_STATE_PITCH_RANGES, &path, err);
    if (status == TP_OK && build->pitch_ranges) {
        status = tp_writer_open(&writer, path.data, err);
        writer.keep_unchanged = true;
        if (status == TP_OK) status = encode(build, &order, &writer.pending, err);
        status = tp_writer_close(&writer, status, err);
    } else if (status == TP_OK && build->request->refit) {
        status = tp_file_remove(path.data, err);
    }
    tp_buf_free(&path);
    tp_ints_free(&order);
    return status;
}

void tp_pitch_ranges_free(tp_build *build) {
    tp_speech_plan_destroy(build->speech_plan);
    if (!build->pitch_ranges) return;
    tp_names_free(&build->pitch_ranges->speakers);
    tp_ints_free(&build->pitch_ranges->by_id);
    free(build->pitch_ranges->by_name);
    free(build->pitch_ranges);
}
