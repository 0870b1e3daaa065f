#include "trainers/nemo/yaml_warnings.h"

#include "base/words.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/yaml.h"

#include <string.h>

#define warn(corpus, code, err, ...)                                                                                   \
    tp_findings_note((corpus)->findings, TP_WARNING, code, (tp_place){0}, err, __VA_ARGS__)

/* As "Mr. Smith" and "z. B." have: a full stop after a short word, before the text's end. */
static bool may_abbreviate(const char *text) {
    enum { MAX_BYTES = 4 };
    for (size_t size; *(text += strspn(text, " ")); text += size) {
        size = strcspn(text, " ");
        size_t stem_bytes = strcspn(text, ". ");
        if (stem_bytes < size && stem_bytes <= MAX_BYTES && text[size]) return true;
    }
    return false;
}

static tp_status count_raw_texts(const tp_corpus *corpus, size_t *count, tp_error *err) {
    tp_entry entry = {0};
    tp_status status = TP_OK;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items && status == TP_OK; item++)
        if (tp_item_is_kept(item) && (status = tp_item_parse(corpus, item, &entry, err)) == TP_OK)
            *count += entry.text && !entry.is_normalized && !item->has_expansions && may_abbreviate(entry.text);
    tp_entry_free(&entry);
    return status;
}

static tp_status warn_of_normalizer(const tp_corpus *corpus, tp_error *err) {
    size_t count = 0;
    TP_TRY(count_raw_texts(corpus, &count, err));
    if (count == 0) return TP_OK;
    return warn(corpus, "text_not_normalized", err,
                "%s has a text normalizer, which ttsprep does not run, so any abbreviations in %zu %s stay as they are "
                "written; spell them out in \"normalized_text\"",
                corpus->settings->command->path, count, tp_plural(count, "entry", "entries"));
}

/* NeMo's own files give the two sets different limits, so those count only if a clip's fate may hang on them. */
static bool limits_matter(const tp_corpus *corpus, const tp_settings *train, const tp_settings *own) {
    if (train->min_duration_s == own->min_duration_s && train->max_duration_s == own->max_duration_s) return false;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (tp_item_is_training(corpus, item)) continue;
        if (item->outcome == TP_FILTERED) return true;
        if (!tp_item_is_kept(item)) continue;
        double seconds = tp_grid_samples_to_seconds(&corpus->grid, tp_item_record(corpus, item)->facts.n_samples);
        if (seconds < own->min_duration_s || (own->max_duration_s > 0 && seconds > own->max_duration_s)) return true;
    }
    return false;
}

/* The settings of the validation set's own that the build did not follow, or NULL. */
static const char *unfollowed(const tp_corpus *corpus, const tp_settings *train, const tp_settings *own) {
    if (!tp_settings_trim_alike(train, own)) return "trimming";
    if (strcmp(train->ignore_file ? train->ignore_file : "", own->ignore_file ? own->ignore_file : "") != 0)
        return "ignore_file";
    return limits_matter(corpus, train, own) ? "min_duration or max_duration" : NULL;
}

static tp_status warn_of_validation(const tp_corpus *corpus, tp_yaml *yaml, const tp_nemo_sections *sections,
                                    tp_error *err) {
    tp_settings train = {0}, own = {0};
    yaml->is_lenient = true; /* a bad value in a section that the build does not follow must not end it */
    tp_status status = tp_nemo_read_signal(yaml, sections->train, sections->dataset_class, &train, err);
    if (status == TP_OK) status = tp_nemo_read_signal(yaml, sections->validation, sections->dataset_class, &own, err);
    const char *what = status == TP_OK ? unfollowed(corpus, &train, &own) : NULL;
    tp_settings_free(&train);
    tp_settings_free(&own);
    if (!what) return status == TP_ERR_USAGE ? TP_OK : status;
    return warn(corpus, "settings_advice", err,
                "%s has its own %s, but a build treats both sets as %s says; filter or trim the validation manifest "
                "beforehand if that matters",
                sections->validation, what, sections->train);
}

static tp_status warn_of_all(const tp_corpus *corpus, tp_yaml *yaml, tp_error *err) {
    tp_nemo_sections sections = tp_nemo_sections_of(yaml);
    if (tp_nemo_has_normalizer(yaml, &sections)) TP_TRY(warn_of_normalizer(corpus, err));
    if (tp_nemo_is_fastpitch(yaml, &sections) && tp_yaml_peek(yaml, sections.train, "segment_max_duration"))
        TP_TRY(warn(corpus, "settings_advice", err,
                    TP_NEMO_ARGS " turns segment_max_duration off, as a random part of a clip fits neither its text "
                                 "nor its features; use max_duration to leave long clips out"));
    bool has_validation = sections.validation && tp_corpus_has_validation(corpus);
    return has_validation ? warn_of_validation(corpus, yaml, &sections, err) : TP_OK;
}

tp_status tp_yaml_warn(const tp_corpus *corpus, tp_error *err) {
    if (!corpus->settings->command) return TP_OK;
    tp_yaml yaml;
    tp_yaml_open(&yaml, corpus->settings->command);
    tp_status status = warn_of_all(corpus, &yaml, err);
    tp_yaml_close(&yaml);
    return status;
}
