#include "commands/scripts/speaker_stats.h"

#include "commands/scripts/kept_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    tp_script *script;
    const tp_stats_spec *spec;
    tp_pitch_sums *by_sample;  /* [n_samples, n_files] */
    tp_pitch_sums *by_speaker; /* [speakers.count, n_files], "default" first */
    tp_names speakers;
    tp_entry entry;
    tp_buf text, key;
} job;

/* Gives the part of the file that the entry describes. */
static tp_status load(const job *j, tp_loaded *loaded, tp_kind kind, tp_error *err) {
    tp_loaded_file *file = &loaded->files[kind];
    const tp_dataset *dataset = j->script->training->datasets;
    tp_status status = tp_feature_file_read(j->script, loaded->sample, kind, file, err);
    loaded->sample->has_absent_file = status == TP_ERR_DATA && !tp_file_stamp(file->path.data, &(tp_stamp){0});
    TP_TRY(status);
    file->values = file->converted.data;
    file->n_values = (int64_t)file->converted.count;
    if (file->parsed.tensors->n_dims != 1)
        return tp_fail(err, TP_ERR_DATA, "bad_shape", "%s: it has %d dimensions, not 1; run %s again", file->path.data,
                       file->parsed.tensors->n_dims, j->spec->maker);
    const cJSON *offset = tp_entry_field(&loaded->entry, "offset"),
                *duration = tp_entry_field(&loaded->entry, "duration");
    if (!offset || dataset->dataset_class == TP_DATASET_CACHED) return TP_OK;
    if (!cJSON_IsNumber(offset) || !cJSON_IsNumber(duration))
        return tp_fail(err, TP_ERR_DATA, "bad_field", "\"offset\" and \"duration\" are not both numbers; correct them");
    int64_t first;
    file->n_values = tp_featurizer_slice(&dataset->made_with[kind], offset->valuedouble, duration->valuedouble,
                                         file->n_values, &first);
    file->values += first;
    return TP_OK;
}

static tp_status add_up(const job *j, tp_loaded *loaded, tp_pitch_sums *sums, tp_error *err) {
    const tp_stats_spec *spec = j->spec;
    const tp_loaded_file *mask = spec->frames == TP_FRAMES_MASKED ? &loaded->files[TP_KIND_VOICED_MASK] : NULL;
    if (mask) TP_TRY(load(j, loaded, TP_KIND_VOICED_MASK, err));
    for (size_t i = 0; i < spec->n_files; i++) {
        const tp_loaded_file *file = &loaded->files[spec->files[i]];
        TP_TRY(load(j, loaded, spec->files[i], err));
        if (mask && mask->n_values != file->n_values)
            return tp_fail(err, TP_ERR_DATA, "voicing_length", "%s: it has %lld frames but %s has %lld; run %s again",
                           file->path.data, (long long)file->n_values, mask->path.data, (long long)mask->n_values,
                           spec->maker);
        for (int64_t t = 0; t < file->n_values; t++) {
            double x = file->values[t];
            if (mask ? mask->values[t] != 0 : spec->frames == TP_FRAMES_ALL || x != 0)
                tp_pitch_sums_add(&sums[i], &(tp_pitch_sums){1, x, x * x, x, x});
        }
        if (!isfinite(sums[i].sum))
            return tp_fail(err, TP_ERR_DATA, "not_finite", "%s: it has a NaN or an infinity; run %s again",
                           file->path.data, spec->maker);
    }
    return TP_OK;
}

static tp_status take_sample(void *shared, void *state, size_t index, tp_error *err) {
    const job *j = shared;
    tp_verify *corpus = &j->script->corpus;
    tp_loaded *loaded = state;
    loaded->sample = &corpus->samples[index];
    if (loaded->sample->rival) return TP_OK;
    TP_TRY(tp_sample_parse(corpus, loaded->sample, &loaded->entry, &loaded->place, err));
    tp_pitch_sums sums[TP_N_TRACKS] = {0};
    tp_status status = add_up(j, loaded, sums, err);
    if (status == TP_OK) memcpy(j->by_sample + index * j->spec->n_files, sums, j->spec->n_files * sizeof *sums);
    if (status != TP_ERR_DATA || !loaded->sample->has_absent_file)
        return tp_findings_catch(&corpus->findings, loaded->place, status, err);
    tp_split_fix(err->message);
    return tp_findings_note(&corpus->findings, j->spec->absent_file, "file_missing", loaded->place, err,
                            "%s, so the entry is not counted; run %s on this manifest, with no entry filtered out",
                            err->message, j->spec->maker);
}

static void stop_worker(void *state) {
    tp_loaded_free(state);
}

/* The speaker as Python's json writes a key, or 0 if the entry counts only towards "default". */
static tp_status number_speaker(job *j, const tp_sample *sample, size_t *index, tp_error *err) {
    tp_verify *corpus = &j->script->corpus;
    tp_place place;
    *index = 0;
    TP_TRY(tp_sample_parse(corpus, sample, &j->entry, &place, err));
    const cJSON *speaker = tp_entry_field(&j->entry, "speaker");
    if (!speaker || cJSON_IsNull(speaker)) return TP_OK;
    tp_buf_clear(&j->key);
    if (cJSON_IsNumber(speaker)) tp_json_double(&(tp_json){.out = &j->key}, NULL, speaker->valuedouble);
    if (cJSON_IsString(speaker)) tp_buf_puts(&j->key, speaker->valuestring);
    TP_TRY(tp_buf_status(&j->key, err));
    if (cJSON_IsNumber(speaker) || cJSON_IsString(speaker))
        TP_TRY(tp_names_add(&j->speakers, tp_buf_text(&j->key), index, err));
    if (*index > 0) return TP_OK;
    return tp_verify_find(corpus, TP_ERROR, "bad_field", place, NULL, "correct it in the manifest", err,
                          "\"speaker\" must be a number, or a name other than \"default\"");
}

static tp_status gather(job *j, tp_error *err) {
    const tp_verify *corpus = &j->script->corpus;
    size_t n_files = j->spec->n_files, speaker;
    TP_TRY(tp_names_add(&j->speakers, "default", NULL, err));
    for (size_t i = 0; i < corpus->n_samples; i++) {
        TP_TRY(number_speaker(j, &corpus->samples[i], &speaker, err));
        for (size_t file = 0; file < n_files; file++) {
            const tp_pitch_sums *sums = &j->by_sample[i * n_files + file];
            tp_pitch_sums_add(&j->by_speaker[file], sums);
            if (speaker > 0) tp_pitch_sums_add(&j->by_speaker[speaker * n_files + file], sums);
        }
    }
    return TP_OK;
}

static tp_status put_speaker(job *j, size_t speaker, tp_json *json, tp_error *err) {
    const tp_stats_spec *spec = j->spec;
    const char *name = tp_names_at(&j->speakers, speaker);
    const tp_pitch_sums *sums = &j->by_speaker[speaker * spec->n_files];
    for (size_t i = 0; i < spec->n_files; i++) {
        if (tp_pitch_stats_of(&sums[i]).is_measured) continue;
        if (speaker == 0)
            return tp_fail(err, TP_ERR_DATA, "no_voiced_frames",
                           "the %s files give too few different values to measure; check that they are there, and "
                           "that the audio is speech",
                           spec->names[i]);
        return tp_verify_find(&j->script->corpus, TP_WARNING, "no_voiced_frames", (tp_place){0}, NULL,
                              "add speech from this speaker, or let training fall back on \"default\"", err,
                              "speaker %s is left out, having too few different values of %s", name, spec->names[i]);
    }
    tp_json_open(json, name, '{');
    for (size_t i = 0; i < spec->n_files; i++) {
        tp_pitch_stats stats = tp_pitch_stats_of(&sums[i]);
        for (int is_std = 0; is_std <= 1; is_std++) {
            tp_buf_clear(&j->key);
            tp_buf_printf(&j->key, "%s_%s", spec->names[i], is_std ? "std" : "mean");
            TP_TRY(tp_buf_status(&j->key, err));
            tp_json_python_float(json, j->key.data, (float)(is_std ? stats.std_hz : stats.mean_hz));
        }
    }
    tp_json_close(json, '}');
    return TP_OK;
}

static tp_status run(job *j, const char *path, tp_error *err) {
    tp_script *script = j->script;
    TP_TRY(tp_script_read_entries(script, err));
    size_t n_samples = script->corpus.n_samples, row_bytes = j->spec->n_files * sizeof(tp_pitch_sums);
    j->by_sample = calloc(n_samples, row_bytes);
    j->by_speaker = calloc(n_samples + 1, row_bytes);
    if (!j->by_sample || !j->by_speaker) return tp_fail_memory(err);
    tp_task task = {"Reading", n_samples, j, sizeof(tp_loaded), NULL, take_sample, NULL, stop_worker};
    TP_TRY(tp_pool_run(&script->running.pool, &task, err));
    TP_TRY(gather(j, err));
    tp_json json = {.out = &j->text, .indent = 4};
    tp_json_open(&json, NULL, '{');
    for (size_t i = 0; i < j->speakers.count; i++) TP_TRY(put_speaker(j, i, &json, err));
    tp_json_close(&json, '}');
    TP_TRY(tp_buf_status(&j->text, err));
    /* Earlier statistics are worth more than those of a part of the corpus. */
    tp_stamp stamp;
    if (script->corpus.findings.n_errors > 0 && tp_file_stamp(path, &stamp)) return tp_script_stop(script, err);
    return tp_script_write(script, path, &(tp_bytes){j->text.data, j->text.size - 1}, 1, err); /* no final newline */
}

tp_status tp_speaker_stats_write(tp_script *script, const tp_stats_spec *spec, const char *path, tp_error *err) {
    job j = {.script = script, .spec = spec};
    tp_status status = run(&j, path, err);
    free(j.by_sample);
    free(j.by_speaker);
    tp_names_free(&j.speakers);
    tp_entry_free(&j.entry);
    tp_buf_free(&j.text);
    tp_buf_free(&j.key);
    return status;
}
