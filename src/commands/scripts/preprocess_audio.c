/* preprocess_audio.py: trimmed, resampled and levelled copies of the audio, and a manifest for them. */
#include "base/path.h"
#include "commands/scripts/processed_audio.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* An entry with "offset": 0 that is no further than this from the file's length stands for all of it. */
#define WHOLE_FILE_TOLERANCE_S 0.1

enum {
    MANIFEST,
    AUDIO_DIR,
    OUT_MANIFEST,
    OUT_DIR,
    OVERWRITE_AUDIO,
    OVERWRITE_MANIFEST,
    WORKERS,
    TRIM,
    MAX_ENTRIES,
    RATE,
    FORMAT,
    VOLUME,
    MIN_DURATION,
    MAX_DURATION,
    FILTER_FILE
};

static const tp_flag flags[] = {
    {"input_manifest", TP_FLAG_PATH, "the manifest", TP_REQUIRED},
    {"input_audio_dir", TP_FLAG_PATH, "the folder that its audio paths start from", TP_REQUIRED},
    {"output_manifest", TP_FLAG_PATH, "the manifest to write", TP_REQUIRED},
    {"output_audio_dir", TP_FLAG_PATH, "where the audio goes, under the same relative paths", TP_REQUIRED},
    {"overwrite_audio", TP_FLAG_SWITCH, "replace existing audio; without it that stays, and a stale file is an error"},
    {"overwrite_manifest", TP_FLAG_SWITCH, "replace the output manifest if it exists"},
    TP_WORKERS_FLAG,
    {"trim_config_path", TP_FLAG_PATH, "the YAML file of an EnergyAudioTrimmer, to trim silence"},
    {"max_entries", TP_FLAG_INT, "take only the first entries"},
    {"output_sample_rate", TP_FLAG_INT, "resample to this rate, in Hz"},
    {"output_format", TP_FLAG_TEXT, TP_AUDIO_FORMATS "; empty keeps each file's", "wav"},
    {"volume_level", TP_FLAG_REAL, "scale the peak to this, at most 1"},
    {"min_duration", TP_FLAG_REAL, "filter out results shorter than this, in seconds"},
    {"max_duration", TP_FLAG_REAL, "filter out results longer than this, in seconds"},
    {"filter_file", TP_FLAG_PATH, "a manifest to write with the entries filtered out"},
    {0}};

typedef struct {
    size_t owner;  /* the first entry with this output, which alone writes it */
    size_t source; /* in job.sources */
    bool collides, is_done;
    bool is_segment; /* of a longer recording, so its own duration stands */
    double source_s, output_s;
} outcome;

typedef struct {
    tp_entry entry;
    tp_place place;
    tp_buf source, relative, output;
    tp_processed_audio processed;
} worker;

typedef struct {
    tp_script *script;
    tp_processing processing;
    outcome *outcomes; /* [n_samples] */
    worker own;        /* for the calling thread */
    tp_names sources;  /* each input's device and inode */
    tp_names outputs;
    tp_ints owners; /* by output: its owner */
    tp_buf kept, filtered;
} job;

static tp_status read_options(job *j, tp_error *err) {
    tp_script *script = j->script;
    const char *format = tp_script_text(script, FORMAT);
    for (int flag = MAX_ENTRIES; flag <= MAX_DURATION; flag++)
        if (tp_script_number(script, flag) < 0 || (flag == VOLUME && tp_script_number(script, flag) > 1))
            return tp_fail(err, TP_ERR_USAGE, "usage", "--%s %s is out of range; give %s", flags[flag].name,
                           tp_script_text(script, flag), flag == VOLUME ? "0 to 1" : "0 or more");
    if (format[0] && !tp_audio_format_is_known(format))
        return tp_fail(err, TP_ERR_USAGE, "usage", "--output_format %s cannot be written; give " TP_AUDIO_FORMATS,
                       format);
    j->processing = (tp_processing){.rate_hz = (int)tp_script_number(script, RATE),
                                    .peak = (float)tp_script_number(script, VOLUME),
                                    .overwrites = tp_script_number(script, OVERWRITE_AUDIO) != 0};
    tp_script_set_workers(script, tp_script_number(script, WORKERS));
    if (!tp_script_text(script, TRIM)) return TP_OK;
    TP_TRY(tp_processing_read_trimmer(script, tp_script_text(script, TRIM), &j->processing, err));
    if (!j->processing.trims_at_full_scale || j->processing.peak > 0) return TP_OK;
    return tp_verify_find(&script->corpus, TP_WARNING, "trimmer_gain", (tp_place){0}, NULL,
                          "add --volume_level=1 for that level", err,
                          "the audio keeps its level, where NeMo's trimmer would raise every peak to full scale");
}

static tp_status claim_outputs(tp_script *script, tp_error *err) {
    const char *manifest = tp_script_text(script, OUT_MANIFEST), *filter_file = tp_script_text(script, FILTER_FILE);
    if (filter_file && (strcmp(filter_file, manifest) == 0 || tp_same_file(filter_file, manifest)))
        return tp_fail(err, TP_ERR_USAGE, "usage", "%s: it is both the output manifest and the filter file; rename one",
                       manifest);
    if (filter_file) TP_TRY(tp_script_guard_inputs(script, filter_file, err));
    return tp_script_claim_output(script, manifest, "manifest", &flags[OVERWRITE_MANIFEST],
                                  tp_script_number(script, OVERWRITE_MANIFEST) != 0, err);
}

/* Fills in the worker's entry and paths. */
static tp_status locate(const job *j, worker *w, size_t index, tp_error *err) {
    const tp_verify *corpus = &j->script->corpus;
    const tp_sample *sample = &corpus->samples[index];
    const char *format = tp_script_text(j->script, FORMAT), *folder = tp_script_text(j->script, OUT_DIR);
    TP_TRY(tp_sample_parse(corpus, sample, &w->entry, &w->place, err));
    TP_TRY(tp_sample_audio_path(corpus, sample, w->place.audio_filepath, &w->source, err));
    tp_buf_clear(&w->relative);
    tp_buf_printf(&w->relative, "%s%s%s", tp_names_at(&corpus->names, sample->name), format[0] ? "." : "",
                  format[0] ? format : tp_path_extension(w->place.audio_filepath));
    TP_TRY(tp_buf_status(&w->relative, err));
    return tp_path_join(strcmp(folder, ".") == 0 ? "" : folder, w->relative.data, &w->output, err);
}

enum { IDENTITY_BYTES = 40 };

static bool identify(const char *path, char identity[IDENTITY_BYTES]) {
    struct stat info;
    if (stat(path, &info) != 0) return false;
    snprintf(identity, IDENTITY_BYTES, "%llx:%llx", (unsigned long long)info.st_dev, (unsigned long long)info.st_ino);
    return true;
}

/* Of two recordings that would get one name, the first has it, and the second is an error. */
static tp_status claim_name(job *j, size_t index, tp_error *err) {
    worker *w = &j->own;
    char identity[IDENTITY_BYTES];
    outcome *own = &j->outcomes[index];
    size_t output;
    own->owner = index;
    TP_TRY(locate(j, w, index, err));
    if (!identify(w->source.data, identity)) return TP_OK; /* reported when it is read */
    TP_TRY(tp_names_add(&j->sources, identity, &own->source, err));
    TP_TRY(tp_names_add(&j->outputs, w->output.data, &output, err));
    if (output == j->owners.count) return tp_ints_push(&j->owners, (int64_t)index, err);
    own->owner = (size_t)j->owners.data[output];
    own->collides = j->outcomes[own->owner].source != own->source;
    if (!own->collides) return TP_OK;
    return tp_verify_find(&j->script->corpus, TP_ERROR, "output_collision", w->place, NULL,
                          "rename one of the two audio files", err, "an earlier entry's different audio becomes %s too",
                          w->output.data);
}

static tp_status plan(job *j, tp_error *err) {
    for (size_t i = 0; i < j->script->corpus.n_samples; i++) TP_TRY(claim_name(j, i, err));
    for (size_t i = 0; i < j->outputs.count; i++) {
        char identity[IDENTITY_BYTES];
        const char *output = tp_names_at(&j->outputs, i);
        if (identify(output, identity) && tp_names_find(&j->sources, identity) != TP_NO_INDEX)
            return tp_fail(err, TP_ERR_USAGE, "overwrites_input",
                           "%s: it is an input, and would be replaced; give another --output_audio_dir", output);
    }
    return TP_OK;
}

/* Turns the lengths of the file into those of the entry. */
static tp_status measure(const job *j, const worker *w, outcome *result, tp_error *err) {
    const cJSON *offset = tp_entry_field(&w->entry, "offset"), *duration = tp_entry_field(&w->entry, "duration");
    if (!cJSON_IsNumber(offset)) return TP_OK;
    double part_s = cJSON_IsNumber(duration) ? duration->valuedouble : result->source_s - offset->valuedouble;
    result->is_segment = offset->valuedouble > 0 || part_s < result->source_s - WHOLE_FILE_TOLERANCE_S;
    if (result->is_segment) result->source_s = result->output_s = part_s;
    if (!result->is_segment || !j->processing.trims) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "offset_ignored",
                   "%s: the entry is a part of this file, and trimming the file would move it; leave out "
                   "--trim_config_path, or cut the parts with `ttsprep build`",
                   w->place.audio_filepath);
}

static tp_status process(const job *j, worker *w, outcome *result, tp_error *err) {
    tp_verify *corpus = &j->script->corpus;
    TP_TRY(tp_processed_audio_make(&j->processing, w->source.data, &w->processed, err));
    result->source_s = w->processed.source_s;
    result->output_s = (double)w->processed.audio.n_samples / w->processed.audio.rate_hz;
    if (w->processed.audio.n_samples > 0)
        TP_TRY(tp_processed_audio_write(j->script, &j->processing, &w->processed, w->output.data, err));
    result->is_done = true;
    if (w->processed.audio.n_samples == 0)
        return tp_verify_find(corpus, TP_WARNING, "too_short", w->place, NULL, "check the recording, and db_threshold",
                              err, "no sound is left of it, so the entry is filtered out");
    if (w->processed.n_clipped == 0) return TP_OK;
    return tp_verify_find(corpus, TP_WARNING, "clipped", w->place, NULL, "add --overwrite_audio to write it unclipped",
                          err, "%s was there already, with %lld of its samples clipped", w->output.data,
                          (long long)w->processed.n_clipped);
}

static tp_status take_sample(void *shared, void *state, size_t index, tp_error *err) {
    const job *j = shared;
    worker *w = state;
    tp_verify *corpus = &j->script->corpus;
    if (j->outcomes[index].owner != index) return TP_OK;
    TP_TRY(locate(j, w, index, err));
    return tp_findings_catch(&corpus->findings, w->place, process(j, w, &j->outcomes[index], err), err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_entry_free(&w->entry);
    tp_buf_free(&w->source);
    tp_buf_free(&w->relative);
    tp_buf_free(&w->output);
    tp_processed_audio_free(&w->processed);
}

static void put_duration(tp_json *json, double seconds) {
    char rounded[32];
    snprintf(rounded, sizeof rounded, "%.2f", seconds); /* the exact value is rounded, as by Python's round() */
    tp_json_python_float(json, "duration", strtod(rounded, NULL));
}

static void put_line(const worker *w, const outcome *result, bool is_filtered, tp_buf *out) {
    bool tells_original = is_filtered && result->output_s != result->source_s;
    tp_json json = {.out = out};
    tp_json_scan scan = tp_entry_scan(&w->entry);
    tp_json_open(&json, NULL, '{');
    for (const cJSON *field = w->entry.root->child; field && tp_json_scan_next(&scan); field = field->next) {
        const char *name = field->string;
        if (tells_original && strcmp(name, "original_duration") == 0) continue;
        if (strcmp(name, "audio_filepath") == 0)
            tp_json_string(&json, name, w->place.audio_filepath[0] == '/' ? w->output.data : w->relative.data);
        else if (strcmp(name, "duration") == 0 && !result->is_segment)
            put_duration(&json, result->output_s);
        else if (cJSON_IsString(field))
            tp_json_string(&json, name, field->valuestring);
        else
            tp_json_copy(&json, name, tp_entry_scanned_value(&w->entry, &scan), scan.value_size);
    }
    if (!tp_entry_field(&w->entry, "duration")) put_duration(&json, result->output_s);
    if (tells_original) tp_json_python_float(&json, "original_duration", result->source_s);
    tp_json_close(&json, '}');
    out->failed |= scan.failed;
}

static tp_status write_manifest(tp_script *script, int flag, const tp_buf *text, tp_error *err) {
    const char *path = tp_script_text(script, flag);
    TP_TRY(tp_buf_status(text, err));
    return path ? tp_script_write(script, path, &(tp_bytes){tp_buf_text(text), text->size}, 1, err) : TP_OK;
}

static tp_status finish(job *j, tp_error *err) {
    tp_script *script = j->script;
    double min_s = tp_script_number(script, MIN_DURATION), max_s = tp_script_number(script, MAX_DURATION);
    double source_s = 0, output_s = 0;
    for (size_t i = 0; i < script->corpus.n_samples; i++) {
        outcome result = j->outcomes[j->outcomes[i].owner];
        if (!result.is_done || j->outcomes[i].collides) continue;
        TP_TRY(locate(j, &j->own, i, err));
        tp_status status = measure(j, &j->own, &result, err);
        TP_TRY(tp_findings_catch(&script->corpus.findings, j->own.place, status, err));
        if (status != TP_OK) continue;
        bool is_filtered = result.output_s <= 0 || result.output_s < min_s || (max_s > 0 && result.output_s > max_s);
        put_line(&j->own, &result, is_filtered, is_filtered ? &j->filtered : &j->kept);
        source_s += result.source_s;
        output_s += is_filtered ? 0 : result.output_s;
    }
    /* Losing every entry means a wrong folder or option, and an earlier manifest is worth more than an empty one. */
    if (j->kept.size + j->filtered.size == 0 && script->corpus.findings.n_errors > 0)
        return tp_script_stop(script, err);
    TP_TRY(write_manifest(script, OUT_MANIFEST, &j->kept, err));
    TP_TRY(write_manifest(script, FILTER_FILE, &j->filtered, err));
    tp_buf_printf(script->out, "Duration of original audio: %.2f hours\nDuration of processed audio: %.2f hours\n",
                  source_s / 3600, output_s / 3600);
    return TP_OK;
}

static tp_status preprocess(job *j, tp_error *err) {
    tp_script *script = j->script;
    tp_dataset *dataset;
    TP_TRY(read_options(j, err));
    TP_TRY(tp_script_add_dataset(script, TP_DATASET_FEATURES, 1, &dataset, err));
    dataset->sources[0] = (tp_source){tp_script_text(script, MANIFEST), tp_script_text(script, AUDIO_DIR)};
    dataset->max_entries = (size_t)tp_script_number(script, MAX_ENTRIES);
    TP_TRY(claim_outputs(script, err));
    TP_TRY(tp_script_read_entries(script, err));
    if (!(j->outcomes = calloc(script->corpus.n_samples, sizeof *j->outcomes))) return tp_fail_memory(err);
    TP_TRY(plan(j, err));
    tp_task task = {"Processing", script->corpus.n_samples, j, sizeof(worker), NULL, take_sample, NULL, stop_worker};
    TP_TRY(tp_pool_run(&script->running.pool, &task, err));
    return finish(j, err);
}

static tp_status run(tp_script *script, tp_error *err) {
    job j = {.script = script};
    tp_status status = preprocess(&j, err);
    free(j.outcomes);
    stop_worker(&j.own);
    tp_names_free(&j.sources);
    tp_names_free(&j.outputs);
    tp_ints_free(&j.owners);
    tp_buf_free(&j.kept);
    tp_buf_free(&j.filtered);
    return status;
}

const tp_script_kind tp_preprocess_audio = {
    "preprocess_audio",
    "Writes mono copies of the audio, trimmed, resampled and levelled as asked, and a manifest for them.", flags, false,
    run};
