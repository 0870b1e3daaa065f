#include "trainers/nemo/entries.h"

#include "base/path.h"
#include "corpus/path_list.h"
#include "trainers/nemo/manifest_form.h"
#include "trainers/nemo/python_json.h"
#include "trainers/nemo/versions.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    tp_verify *verify;
    const tp_dataset *dataset;
    size_t first_sample; /* of this dataset */
    tp_entry entry;
    tp_place place;
    tp_buf path, other, base;
    tp_names ignored, spent; /* paths in ignore_file, and those of them that have removed an entry */
    bool all_have_durations, has_absolute, has_relative, has_unread_manifest;
} reader;

const cJSON *tp_entry_nemo_text(const tp_entry *entry, tp_dataset_class dataset_class, bool *is_raw) {
    const cJSON *text = tp_entry_field(entry, "normalized_text");
    if (!text && dataset_class == TP_DATASET_CACHED) text = tp_entry_field(entry, "text_normalized");
    *is_raw = !text;
    return text ? text : tp_entry_field(entry, "text");
}

static const char *vocoder_field_fault(const reader *r) {
    const cJSON *duration = tp_entry_field(&r->entry, "duration");
    if (duration && !cJSON_IsNumber(duration) && !cJSON_IsNull(duration)) return "\"duration\" is not a number";
    if (r->dataset->loads_mel && !cJSON_IsString(tp_entry_field(&r->entry, "mel_filepath")))
        return "\"mel_filepath\" is missing or is not a string, and load_precomputed_mel needs it";
    return NULL;
}

/* What NeMo would stumble over in the entry's fields, or NULL. */
static const char *field_fault(const reader *r) {
    bool is_cached = r->dataset->dataset_class == TP_DATASET_CACHED, is_raw;
    const cJSON *duration = tp_entry_field(&r->entry, "duration"), *offset = tp_entry_field(&r->entry, "offset");
    if (!r->place.audio_filepath || !r->place.audio_filepath[0])
        return "\"audio_filepath\" is missing or is not a string";
    if (r->dataset->needs_only_audio) return NULL;
    if (r->dataset->dataset_class == TP_DATASET_VOCODER) return vocoder_field_fault(r);
    if (is_cached && !tp_entry_field(&r->entry, "text"))
        return "\"text\" is missing, and TTSDataset needs it even beside \"normalized_text\"";
    if (!cJSON_IsString(tp_entry_nemo_text(&r->entry, r->dataset->dataset_class, &is_raw)))
        return "the text is missing or is not a string";
    if (!cJSON_IsNumber(duration) && !(is_cached && (!duration || cJSON_IsNull(duration))))
        return "\"duration\" is missing or is not a number";
    if (!is_cached && offset && !cJSON_IsNumber(offset)) return "\"offset\" is not a number";
    const cJSON *mel = tp_entry_field(&r->entry, "mel_filepath");
    if (is_cached && r->dataset->folders[TP_KIND_LOG_MEL] && mel && !cJSON_IsString(mel) && !cJSON_IsNull(mel))
        return "\"mel_filepath\" is not a string";
    return NULL;
}

static tp_status take_line(reader *r, tp_sample sample, tp_error *err) {
    tp_verify *verify = r->verify;
    verify->n_entries++;
    tp_status status = tp_sample_parse(verify, &sample, &r->entry, &r->place, err);
    if (status != TP_OK) return tp_findings_catch(&verify->findings, r->place, status, err);
    const char *fault = tp_python_json_fault(r->entry.line, r->entry.line_size, &r->path);
    if (fault)
        return tp_verify_find(verify, TP_ERROR, "bad_json", r->place, NULL, "write the line with a JSON library", err,
                              "the line has %s, which Python refuses", fault);
    fault = field_fault(r);
    if (fault)
        return tp_verify_find(verify, TP_ERROR, "bad_field", r->place, NULL, "correct it in the manifest", err, "%s",
                              fault);
    r->all_have_durations &= cJSON_IsNumber(tp_entry_field(&r->entry, "duration"));
    return tp_verify_add_sample(verify, sample, err);
}

static tp_status read_source(reader *r, uint32_t source, tp_error *err) {
    tp_verify *verify = r->verify;
    tp_sample sample = {.set = (uint32_t)(r->dataset - tp_training_of(verify)->datasets),
                        .source = source,
                        .manifest = (uint32_t)verify->n_manifests,
                        .speaker_id = -1};
    tp_manifest *manifest;
    TP_TRY(tp_verify_add_manifest(verify, &manifest, err));
    TP_TRY(tp_path_expand_home(r->dataset->sources[source].manifest, &r->path, err));
    bool is_read;
    TP_TRY(tp_manifest_form_read(verify, r->dataset, r->path.data, manifest, &is_read, err));
    r->has_unread_manifest |= !is_read; /* the count of errors misses one that both sets share */
    if (!is_read) return TP_OK;
    sample.is_outside_splits =
        r->dataset->is_validation && tp_training_trains_on(tp_training_of(verify), manifest->path.data);
    size_t limit = r->dataset->max_entries;
    if (limit > 0 && limit < manifest->n_lines) manifest->n_lines = limit;
    for (; sample.line_index < manifest->n_lines; sample.line_index++) TP_TRY(take_line(r, sample, err));
    return TP_OK;
}

/* By the manifest's durations, not the audio's, and only if every entry has one. */
static bool is_out_of_limits(const reader *r) {
    const tp_settings *signal = &r->dataset->signal;
    double seconds = cJSON_GetNumberValue(tp_entry_field(&r->entry, "duration"));
    return r->all_have_durations &&
           (seconds < signal->min_duration_s || (signal->max_duration_s > 0 && seconds > signal->max_duration_s));
}

/* A path in ignore_file removes only the first entry that has it, and NeMo then adds up the durations removed. */
static tp_status apply_ignore_file(reader *r, bool *is_filtered, tp_error *err) {
    const char *path = r->place.audio_filepath;
    *is_filtered = tp_names_find(&r->ignored, path) != TP_NO_INDEX && tp_names_find(&r->spent, path) == TP_NO_INDEX;
    if (!*is_filtered) return TP_OK;
    TP_TRY(tp_names_add(&r->spent, path, NULL, err));
    if (r->all_have_durations) return TP_OK;
    return tp_verify_find(r->verify, TP_ERROR, "bad_ignore_file", (tp_place){0}, NULL,
                          "give every entry a \"duration\", or remove the ignored entries from the manifest", err,
                          "NeMo fails on ignore_file when any entry lacks \"duration\"");
}

/* TTSDataset asks for the size of every file before it filters. */
static tp_status check_filtered(reader *r, const tp_sample *sample, tp_error *err) {
    tp_stamp stamp;
    TP_TRY(tp_sample_audio_path(r->verify, sample, r->place.audio_filepath, &r->path, err));
    if (r->dataset->dataset_class != TP_DATASET_CACHED || tp_file_stamp(r->path.data, &stamp)) return TP_OK;
    return tp_verify_find(r->verify, TP_ERROR, "audio_missing", r->place, NULL, "remove the entry", err,
                          "no such file, and NeMo looks for it although the entry is filtered out");
}

/* Also finds the folder common to the entries kept, which the cache's names start from. */
static tp_status filter(reader *r, tp_error *err) {
    tp_verify *verify = r->verify;
    size_t n_kept = r->first_sample;
    for (size_t i = r->first_sample; i < verify->n_samples; i++) {
        TP_TRY(tp_sample_parse(verify, &verify->samples[i], &r->entry, &r->place, err));
        bool is_filtered = !r->dataset->needs_only_audio && is_out_of_limits(r);
        if (!is_filtered) TP_TRY(apply_ignore_file(r, &is_filtered, err));
        if (is_filtered) {
            TP_TRY(check_filtered(r, &verify->samples[i], err));
            continue;
        }
        tp_buf_clear(&r->path);
        tp_nemo_clean_path(r->place.audio_filepath, &r->path);
        tp_nemo_narrow_base(&r->base, tp_buf_text(&r->path), n_kept == r->first_sample);
        *(r->place.audio_filepath[0] == '/' ? &r->has_absolute : &r->has_relative) = true;
        verify->samples[n_kept++] = verify->samples[i];
    }
    verify->n_samples = n_kept;
    return r->path.failed ? tp_fail_memory(err) : tp_buf_status(&r->base, err);
}

/* TextToSpeechDataset keeps the folders below audio_dir. Leaves the name empty if the audio is not below it. */
static void put_feature_name(reader *r, const tp_sample *sample, const char *clean_path, tp_buf *name) {
    if (clean_path[0] == '/') {
        tp_buf_clear(&r->base);
        tp_nemo_clean_path(r->dataset->sources[sample->source].audio_dir, &r->base);
        tp_buf_putc(&r->base, '/');
        if (strncmp(clean_path, tp_buf_text(&r->base), r->base.size) != 0) return;
        clean_path += r->base.size;
    }
    tp_buf_append(name, clean_path, (size_t)(tp_path_extension(clean_path) - clean_path));
}

static tp_status give_names(reader *r, tp_error *err) {
    tp_verify *verify = r->verify;
    size_t n_kept = r->first_sample, index;
    for (size_t i = r->first_sample; i < verify->n_samples; i++) {
        tp_sample sample = verify->samples[i];
        TP_TRY(tp_sample_parse(verify, &sample, &r->entry, &r->place, err));
        tp_buf_clear(&r->path);
        tp_buf_clear(&r->other);
        tp_nemo_clean_path(r->place.audio_filepath, &r->path);
        if (tp_dataset_reads_whole_files(r->dataset))
            tp_nemo_cache_name(tp_buf_text(&r->base), tp_buf_text(&r->path), &r->other);
        else
            put_feature_name(r, &sample, tp_buf_text(&r->path), &r->other);
        if (r->path.failed || r->other.failed || r->base.failed) return tp_fail_memory(err);
        if (r->other.size == 0 && r->dataset->dataset_class == TP_DATASET_FEATURES) {
            TP_TRY(tp_verify_find(verify, TP_ERROR, "bad_path", r->place, NULL,
                                  "set audio_dir to a folder that holds all the audio", err,
                                  "it is not below audio_dir, %s", r->dataset->sources[sample.source].audio_dir));
            continue;
        }
        TP_TRY(tp_names_add(&verify->names, tp_buf_text(&r->other), &index, err));
        sample.name = (uint32_t)index;
        verify->samples[n_kept++] = sample;
    }
    verify->n_samples = n_kept;
    return TP_OK;
}

/* No file suits both versions. A build leaves the entries out instead. */
static tp_status read_ignore_file(reader *r, tp_error *err) {
    tp_verify *verify = r->verify;
    TP_TRY(tp_path_expand_home(r->dataset->signal.ignore_file, &r->path, err));
    tp_status status = tp_path_list_read(r->path.data, &r->ignored, err);
    if (status == TP_OK) status = tp_file_read(r->path.data, SIZE_MAX, &r->other, err);
    if (status != TP_OK || verify->dir) return tp_findings_catch(&verify->findings, (tp_place){0}, status, err);
    bool is_json = tp_path_list_is_json(&r->other);
    const char *message = tp_verify_string(verify, "%s: %s", r->path.data,
                                           is_json ? "it is JSON, and NeMo 2.4 reads ignore_file only as a pickle"
                                                   : "it is a pickle, and NeMo 3.0 reads ignore_file only as JSON");
    return tp_versions_stop(verify, is_json ? TP_NEMO_2_4 : TP_NEMO_3_0, "bad_ignore_file", message, NULL, err);
}

static tp_sample_set set_of(const tp_training *training, const tp_dataset *dataset) {
    tp_sample_set set = {.settings = &dataset->signal,
                         .grid = tp_training_grid(training, dataset),
                         .pad_multiple = dataset->pad_multiple,
                         .is_validation = dataset->is_validation,
                         .analyses_whole_files = dataset->dataset_class == TP_DATASET_FEATURES,
                         .pitch_has_quarter_window = dataset->dataset_class == TP_DATASET_CACHED};
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++)
        if (dataset->folders[kind]) set.kinds |= TP_BIT(kind);
    return set;
}

static tp_status read_dataset(reader *r, tp_error *err) {
    tp_verify *verify = r->verify;
    const tp_dataset *dataset = r->dataset;
    size_t n_errors = verify->findings.n_errors;
    r->first_sample = verify->n_samples;
    r->all_have_durations = true;
    r->has_absolute = r->has_relative = r->has_unread_manifest = false;
    tp_names_free(&r->ignored);
    tp_names_free(&r->spent);
    TP_TRY(tp_verify_add_set(verify, set_of(tp_training_of(verify), dataset), err));
    if (dataset->signal.ignore_file) TP_TRY(read_ignore_file(r, err));
    for (uint32_t source = 0; source < dataset->n_sources; source++) TP_TRY(read_source(r, source, err));
    TP_TRY(filter(r, err));
    tp_place place = {.manifest = dataset->sources[0].manifest};
    /* A build leaves an empty validation manifest out of nemo.args. */
    if (verify->n_samples == r->first_sample && verify->findings.n_errors == n_errors && !r->has_unread_manifest &&
        !(verify->is_own && dataset->is_validation))
        TP_TRY(tp_verify_find(verify, TP_ERROR, "empty_dataset", place, NULL,
                              dataset->fix_if_empty ? dataset->fix_if_empty
                                                    : "add entries, or widen min_duration and max_duration",
                              err, "no entry is left to load"));
    if (r->has_absolute && r->has_relative && dataset->dataset_class == TP_DATASET_CACHED)
        TP_TRY(
            tp_verify_find(verify, TP_ERROR, "bad_path", place, NULL, NULL, err,
                           "some audio paths are absolute and some relative, so NeMo finds no folder common to them"));
    return give_names(r, err);
}

static tp_kind first_file(const tp_dataset *dataset) {
    tp_kind file = TP_KIND_PITCH;
    while (file < TP_N_TENSORS && !dataset->folders[file]) file++;
    return file < TP_N_TENSORS || !dataset->folders[TP_KIND_LOG_MEL] ? file : TP_KIND_LOG_MEL;
}

static tp_status have_same_audio(reader *r, const tp_sample *a, const tp_sample *b, bool *is_same, tp_error *err) {
    TP_TRY(tp_sample_parse(r->verify, a, &r->entry, &r->place, err));
    TP_TRY(tp_sample_audio_path(r->verify, a, r->place.audio_filepath, &r->path, err));
    TP_TRY(tp_sample_parse(r->verify, b, &r->entry, &r->place, err));
    TP_TRY(tp_sample_audio_path(r->verify, b, r->place.audio_filepath, &r->other, err));
    *is_same = strcmp(r->path.data, r->other.data) == 0 || tp_same_file(r->path.data, r->other.data);
    return TP_OK;
}

static tp_status find_rivals(reader *r, tp_names *files, tp_ints *owners, tp_error *err) {
    tp_verify *verify = r->verify;
    for (size_t i = 0; i < verify->n_samples; i++) {
        tp_sample *sample = &verify->samples[i];
        tp_kind file = first_file(tp_sample_dataset(verify, sample));
        if (file == TP_N_TENSORS) continue;
        size_t index;
        bool is_same;
        TP_TRY(tp_sample_file_path(verify, sample, file, &r->path, err));
        TP_TRY(tp_names_add(files, r->path.data, &index, err));
        if (index >= owners->count) {
            TP_TRY(tp_ints_push(owners, (int64_t)i, err));
            continue;
        }
        tp_sample *owner = &verify->samples[owners->data[index]];
        TP_TRY(have_same_audio(r, owner, sample, &is_same, err));
        if (is_same) continue;
        sample->rival = (uint32_t)owners->data[index] + 1;
        if (!owner->rival) owner->rival = (uint32_t)i + 1;
        const char *fix = tp_sample_dataset(verify, sample)->dataset_class == TP_DATASET_FEATURES
                              ? "rename one of the two audio files, or give each manifest its own feature_dir"
                              : NULL;
        TP_TRY(tp_verify_find(verify, TP_ERROR, "cache_collision", r->place, NULL, fix, err,
                              "NeMo gives it the same cache file as %s, %s, so one of them gets the other's features",
                              r->path.data, tp_names_at(files, index)));
    }
    return TP_OK;
}

tp_status tp_entries_read(tp_verify *verify, tp_error *err) {
    reader r = {.verify = verify};
    tp_names files = {0};
    tp_ints owners = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < tp_training_of(verify)->n_datasets && status == TP_OK; i++) {
        r.dataset = &tp_training_of(verify)->datasets[i];
        status = read_dataset(&r, err);
    }
    if (status == TP_OK) status = find_rivals(&r, &files, &owners, err);
    tp_names_free(&files);
    tp_ints_free(&owners);
    tp_entry_free(&r.entry);
    tp_buf_free(&r.path);
    tp_buf_free(&r.other);
    tp_buf_free(&r.base);
    tp_names_free(&r.ignored);
    tp_names_free(&r.spent);
    return status;
}
