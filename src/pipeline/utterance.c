#include "pipeline/utterance.h"

#include "core/hash.h"
#include "core/path.h"
#include "formats/audio.h"
#include "layouts/fastpitch_dle.h"
#include "pipeline/fields.h"
#include "pipeline/listed.h"
#include "pipeline/measures.h"
#include "pipeline/pitch_ranges.h"

#include <math.h>

/* Raise one when the same samples and settings come to give other bytes, so that reruns remake those files. */
enum { MEL_VERSION = 1, PYIN_VERSION = 1, SPEECH_VERSION = 1, PRIOR_VERSION = 1, TOKENS_VERSION = 1 };

enum {
    MEL_FILES = TP_BIT(TP_FILE_LOG_MEL) | TP_BIT(TP_FILE_ENERGY),
    PYIN_FILES = TP_BIT(TP_FILE_PITCH) | TP_BIT(TP_FILE_VOICED_MASK) | TP_BIT(TP_FILE_P_VOICED),
    MAX_PRIOR_CELLS = 1 << 26 /* 256 MiB: about four minutes of speech with a token for each character */
};

/* Manifests often round durations to two decimals, and decoders disagree on the padding of MP3. */
#define MAX_DURATION_DIFFERENCE_S 0.1

_Static_assert((int)TP_N_FILES <= (int)TP_LEDGER_FILES, "a record has room for every file");
_Static_assert((int)TP_FILE_P_VOICED == (int)TP_TRACK_P_VOICED && TP_BIT(TP_FILE_P_VOICED) == TP_FEATURE_P_VOICED &&
                   (int)TP_FILE_PRIOR == (int)TP_TRACK_PRIOR && TP_BIT(TP_FILE_PRIOR) == TP_FEATURE_PRIOR,
               "files, tracks and features are numbered alike");

static tp_status find_source(const tp_build *build, tp_utterance *u, uint64_t *source_key, tp_error *err) {
    TP_TRY(tp_item_locate(build, u->item, u->entry.audio_filepath, &u->source_path, err));
    TP_TRY(tp_path_real(u->source_path.data, &u->real_path, err));
    tp_stamp stamp; /* taken before reading, so a file that changes meanwhile is read again next time */
    if (!tp_file_stamp(u->real_path.data, &stamp)) return tp_fail_errno(err, "examine", u->source_path.data);
    *source_key = tp_hash_bytes(tp_hash_text(0, u->real_path.data), &stamp, sizeof stamp);
    return TP_OK;
}

static tp_status check_length(const tp_build *build, const tp_utterance *u, tp_error *err) {
    const tp_settings *settings = build->settings;
    const char *audio = u->entry.audio_filepath, *when = settings->trim ? " after trimming" : "";

    if (u->facts.n_samples < tp_grid_min_samples(&build->grid))
        return tp_fail(err, TP_ERR_DATA, "too_short",
                       "%s: it has %lld samples%s, and one frame at n_fft=%d needs %lld; remove the entry, or replace "
                       "the recording",
                       audio, (long long)u->facts.n_samples, when, build->grid.n_fft,
                       (long long)tp_grid_min_samples(&build->grid));
    return TP_OK;
}

static tp_status check_limits(const tp_build *build, const tp_utterance *u, tp_error *err) {
    const tp_settings *settings = build->settings;
    int64_t n_samples = tp_facts_output_samples(&u->facts);
    const char *audio = u->entry.audio_filepath,
               *when = settings->trim || n_samples < u->facts.n_samples ? " after trimming" : "";
    double seconds = tp_grid_samples_to_seconds(&build->grid, n_samples);
    if (seconds < settings->min_duration_s)
        return tp_fail(err, TP_ERR_DATA, "below_min_duration",
                       "%s: it lasts %.3f s%s; lower min_duration=%g to keep it", audio, seconds, when,
                       settings->min_duration_s);
    if (settings->max_duration_s > 0 && seconds > settings->max_duration_s)
        return tp_fail(err, TP_ERR_DATA, "above_max_duration",
                       "%s: it lasts %.3f s%s; raise max_duration=%g to keep it", audio, seconds, when,
                       settings->max_duration_s);
    return TP_OK;
}

static tp_status check_prior_size(const tp_build *build, const tp_utterance *u, tp_error *err) {
    if (!(build->tensor_files & TP_BIT(TP_FILE_PRIOR)) ||
        (double)u->n_frames * (double)u->tokens.count <= MAX_PRIOR_CELLS)
        return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "prior_too_large",
                   "%s: a prior of %lld frames by %zu tokens is over the limit of %d values; cut the recording into "
                   "sentences, or leave align_prior_matrix out of features",
                   u->entry.audio_filepath, (long long)u->n_frames, u->tokens.count, MAX_PRIOR_CELLS);
}

static uint64_t hash_ints(uint64_t key, const tp_ints *values) {
    return tp_hash_bytes(key, values->data, values->count * sizeof *values->data);
}

static uint64_t pitch_key(const tp_build *build, const tp_backend *backend, const tp_utterance *u, uint64_t audio_key) {
    tp_pyin_spec spec = tp_settings_pyin(build->settings);
    double pyin[] = {PYIN_VERSION,          tp_backend_variant(backend, TP_TRACK_PITCH),
                     spec.grid.win_samples, spec.grid.hop_samples,
                     (double)u->n_frames,   spec.fmin_hz,
                     spec.fmax_hz};
    if (!build->speech_plan) return tp_hash_bytes(audio_key, pyin, sizeof pyin);
    tp_speech_range range = tp_item_pitch_range(build, u->item);
    double speech[] = {SPEECH_VERSION,        build->simd,         build->settings->pitch_frame_samples,
                       spec.grid.hop_samples, (double)u->n_frames, spec.fmin_hz,
                       spec.fmax_hz,          range.fmin_hz,       range.fmax_hz};
    return tp_hash_bytes(audio_key, speech, sizeof speech);
}

/* Each file's key covers just what that file depends on, so changing a setting remakes no more than it must. */
static void make_keys(const tp_build *build, const tp_backend *backend, tp_utterance *u) {
    tp_mel_spec mel = tp_settings_mel(build->settings);
    const tp_grid *grid = &mel.grid;
    double spectrum[] = {MEL_VERSION,       tp_backend_variant(backend, TP_TRACK_LOG_MEL),
                         grid->n_fft,       grid->win_samples,
                         grid->hop_samples, mel.window};
    double bands[] = {mel.n_mels, mel.low_hz, mel.high_hz};
    double prior[] = {PRIOR_VERSION, tp_backend_variant(backend, TP_TRACK_PRIOR), build->settings->interpolate_prior,
                      (double)u->n_frames, (double)u->tokens.count};
    int64_t cut[] = {u->facts.n_cut_before, u->facts.n_cut_after};
    uint64_t *keys = u->keys, audio_key = tp_hash_bytes(u->facts.audio_key, cut, sizeof cut);
    keys[TP_FILE_WAV] = keys[TP_FILE_FLAC] = audio_key;
    keys[TP_FILE_ENERGY] = tp_hash_bytes(audio_key, spectrum, sizeof spectrum);
    keys[TP_FILE_LOG_MEL] = tp_hash_bytes(keys[TP_FILE_ENERGY], bands, sizeof bands);
    keys[TP_FILE_PITCH] = keys[TP_FILE_VOICED_MASK] = keys[TP_FILE_P_VOICED] = pitch_key(build, backend, u, audio_key);
    if (tp_feature_spec_of(build->settings, 0).energy_is_mel_norm) keys[TP_FILE_ENERGY] = keys[TP_FILE_LOG_MEL];
    keys[TP_FILE_PRIOR] = tp_hash_bytes(0, prior, sizeof prior);
    keys[TP_FILE_TOKENS] = hash_ints(TOKENS_VERSION, &u->tokens);
    keys[TP_FILE_DURATIONS] = hash_ints(TOKENS_VERSION, &u->durations);
    keys[TP_FILE_TOKEN_PITCH] = hash_ints(keys[TP_FILE_PITCH], &u->durations);
    keys[TP_FILE_TOKEN_ENERGY] = hash_ints(keys[TP_FILE_ENERGY], &u->durations);
}

static tp_status find_stale(const tp_build *build, tp_utterance *u, tp_buf *path, tp_error *err) {
    const tp_record *record = tp_item_record(build, u->item);
    u->wanted = build->tensor_files | TP_BIT(u->facts.linked_file ? u->facts.linked_file - 1 : TP_FILE_WAV);
    u->stale = u->wanted;
    for (tp_file_kind file = 0; file < TP_N_FILES; file++) {
        if (!(u->wanted & record->mask & TP_BIT(file)) || tp_item_file(build, u->item, file)->key != u->keys[file])
            continue;
        tp_stamp stamp;
        TP_TRY(tp_output_path(build, file, tp_item_id(build, u->item), path, err));
        if (tp_file_stamp(path->data, &stamp) && tp_stamps_equal(stamp, tp_item_file(build, u->item, file)->stamp))
            u->stale &= ~TP_BIT(file);
    }
    u->computed = u->stale;
    if (u->stale & TP_BIT(TP_FILE_TOKEN_PITCH)) u->computed |= TP_BIT(TP_FILE_PITCH);
    if (u->stale & TP_BIT(TP_FILE_TOKEN_ENERGY)) u->computed |= TP_BIT(TP_FILE_ENERGY);
    /* The statistics of energy are over the voiced frames, so a change to either needs both. */
    uint32_t both = TP_BIT(TP_FILE_PITCH) | TP_BIT(TP_FILE_ENERGY);
    if (tp_build_is_for_featurizers(build) && (u->computed & both)) u->computed |= u->wanted & both;
    return TP_OK;
}

static float *floats_of(const tp_utterance *u, tp_file_kind file) {
    return u->computed & TP_BIT(file) ? u->floats[file].data : NULL;
}

const float *tp_utterance_samples(const tp_utterance_work *work, const tp_utterance *u) {
    return work->clip.samples ? work->clip.samples + u->facts.n_cut_before : NULL;
}

tp_tensor tp_utterance_tensor(const tp_build *build, const tp_utterance *u, tp_file_kind file) {
    tp_tensor tensor = tp_layout_tensor((tp_layout)build->settings->layout, file, u->n_frames, (int64_t)u->tokens.count,
                                        build->settings->n_mels);
    if (tensor.dtype != TP_INT64) tensor.data = floats_of(u, file);
    if (file == TP_FILE_TOKENS) tensor.data = u->tokens.data;
    if (file == TP_FILE_DURATIONS) tensor.data = u->durations.data;
    return tensor;
}

static void sum_voiced(tp_utterance *u) {
    const float *f0_hz = floats_of(u, TP_FILE_PITCH), *energy = floats_of(u, TP_FILE_ENERGY);
    if (!f0_hz) return;
    u->facts.pitch = tp_pitch_sums_of(f0_hz, u->n_frames);
    u->facts.energy_sum = u->facts.energy_sum_squares = 0;
    for (int64_t t = 0; t < u->n_frames && energy; t++) {
        if (f0_hz[t] == 0) continue;
        u->facts.energy_sum += energy[t];
        u->facts.energy_sum_squares += (double)energy[t] * energy[t];
    }
}

/* The utterance as the verifier sees it. Arrays that are not computed again have their shape alone. */
static tp_check_item check_item(const tp_build *build, tp_utterance *u) {
    tp_check_item item = {.n_frames = u->n_frames,
                          .has_tokens = build->token_source != TP_TOKENS_NONE,
                          .tokens = u->tokens.data,
                          .n_tokens = (int64_t)u->tokens.count,
                          .n_symbols = build->symbols.size,
                          .has_durations = build->has_durations,
                          .durations = u->durations.data,
                          .n_durations = (int64_t)u->durations.count,
                          .has_speaker = u->item->speaker >= 0,
                          .speaker_id = u->item->speaker,
                          .n_speakers = build->speakers.size,
                          .token_pitch = floats_of(u, TP_FILE_TOKEN_PITCH),
                          .token_energy = floats_of(u, TP_FILE_TOKEN_ENERGY)};
    for (int track = 0; track < TP_N_TRACKS; track++) {
        if (!(u->wanted & TP_BIT(track))) continue;
        tp_tensor tensor = tp_utterance_tensor(build, u, (tp_file_kind)track);
        int64_t width = tp_tensor_count(&tensor) / u->n_frames;
        int64_t n_frames = tensor.data ? (int64_t)u->floats[track].count / width : u->n_frames;
        item.tracks[track] = (tp_track){true, n_frames, width, tensor.data};
    }
    return item;
}

/* This method runs on the CPU whatever the back end. */
static tp_status track_speech(const tp_build *build, tp_utterance_work *work, tp_utterance *u, tp_error *err) {
    u->job.to_make &= ~(unsigned)PYIN_FILES;
    if (!work->speech) TP_TRY(tp_speech_work_create(build->speech_plan, &work->speech, err));
    return tp_speech_compute(work->speech, tp_item_pitch_range(build, u->item), tp_utterance_samples(work, u),
                             tp_facts_output_samples(&u->facts), floats_of(u, TP_FILE_PITCH),
                             floats_of(u, TP_FILE_VOICED_MASK), floats_of(u, TP_FILE_P_VOICED), err);
}

static tp_status make_job(const tp_build *build, tp_utterance_work *work, tp_utterance *u, tp_error *err) {
    for (tp_file_kind file = 0; file < TP_N_TENSOR_FILES; file++) {
        tp_tensor tensor = tp_utterance_tensor(build, u, file);
        if ((u->computed & TP_BIT(file)) && tensor.dtype != TP_INT64)
            TP_TRY(tp_floats_resize(&u->floats[file], (size_t)tp_tensor_count(&tensor), err));
    }
    u->job.to_make = u->computed & (MEL_FILES | PYIN_FILES | TP_BIT(TP_FILE_PRIOR));
    if (build->settings->layout == TP_LAYOUT_FASTPITCH_DLE && (u->computed & TP_BIT(TP_FILE_PRIOR))) {
        u->job.to_make &= ~TP_BIT(TP_FILE_PRIOR);
        TP_TRY(tp_dle_prior(&work->prior, u->n_frames, (int64_t)u->tokens.count, &u->floats[TP_FILE_PRIOR], err));
    }
    if (build->speech_plan && (u->computed & PYIN_FILES)) TP_TRY(track_speech(build, work, u, err));
    u->job.tracks = u->floats;
    u->job.item = check_item(build, u);
    if (!(u->computed & TP_BIT(TP_FILE_WAV)) || u->facts.linked_file) return TP_OK;
    return tp_wav_encode(work->clip.pcm + u->facts.n_cut_before, tp_facts_output_samples(&u->facts),
                         build->grid.rate_hz, &u->wav, err);
}

static tp_status warn_about_audio(tp_build *build, const tp_utterance *u, tp_place place, tp_error *err) {
    const tp_entry *entry = &u->entry;
    const char *audio = entry->audio_filepath;
    if (u->facts.n_clipped > 0)
        TP_TRY(tp_findings_note(&build->findings, TP_WARNING, "clipped", place, err,
                                "%s: %lld of its samples went past full scale and were clipped; lower the recording's "
                                "level if they are many",
                                audio, (long long)u->facts.n_clipped));
    if (entry->has_duration && !entry->has_offset &&
        fabs(entry->duration_s - u->facts.source_s) > MAX_DURATION_DIFFERENCE_S)
        TP_TRY(
            tp_findings_note(&build->findings, TP_WARNING, "duration_differs", place, err,
                             "%s: the manifest says %.2f s but the audio lasts %.2f s, and all of it was used; check "
                             "the file, or add \"offset\": 0 to cut it",
                             audio, entry->duration_s, u->facts.source_s));
    return TP_OK;
}

/* Works out the lengths, tokens and stale files from the facts that the utterance holds. */
static tp_status size_up(tp_build *build, tp_utterance_work *work, tp_utterance *u, tp_error *err) {
    bool is_cut_later = build->settings->layout == TP_LAYOUT_FASTSPEECH2;
    TP_TRY(tp_fields_check_times(&u->entry, &u->facts, err));
    TP_TRY(check_length(build, u, err));
    if (!is_cut_later) TP_TRY(check_limits(build, u, err));
    u->n_frames = tp_grid_frames(&build->grid, u->facts.n_samples);
    TP_TRY(tp_tokens_make(build, u->item, &u->entry, &u->facts, &work->tokens, &u->tokens, &u->durations, err));
    TP_TRY(tp_listed_take_tokens(build, u, err));
    if (is_cut_later) TP_TRY(check_limits(build, u, err));
    TP_TRY(check_prior_size(build, u, err));
    make_keys(build, work->backend, u);
    return find_stale(build, u, &work->path, err);
}

tp_status tp_utterance_prepare(tp_build *build, tp_item *item, tp_utterance_work *work, tp_utterance *u,
                               tp_error *err) {
    const tp_settings *settings = build->settings;
    uint64_t source_key;
    u->item = item;
    u->facts = tp_item_record(build, item)->facts;
    TP_TRY(tp_item_parse(build, item, &u->entry, err));
    TP_TRY(find_source(build, u, &source_key, err));
    TP_TRY(tp_entry_text_read(build, &u->entry, &work->tokens.spoken, err));

    bool is_known = u->facts.audio_key == tp_clip_key(settings, &u->entry, source_key, u->facts.source_rate_hz);
    if (is_known) TP_TRY(size_up(build, work, u, err));
    if (!is_known || (u->computed & (MEL_FILES | PYIN_FILES | TP_BIT(TP_FILE_WAV)))) {
        int64_t n_known_samples = u->facts.n_samples;
        TP_TRY(tp_clip_load(settings, &u->entry, u->source_path.data, source_key, &work->clip, &u->facts, err));
        /* A file can be replaced with its size and time kept. If that shows, none of its outputs is to be trusted. */
        bool was_replaced = is_known && u->facts.n_samples != n_known_samples;
        for (tp_file_kind file = 0; file < TP_N_FILES && was_replaced; file++)
            tp_ledger_file_outdate(tp_item_file(build, item, file));
        TP_TRY(size_up(build, work, u, err));
        tp_read_ahead_of(build, item, &work->ahead);
    }
    TP_TRY(make_job(build, work, u, err));

    tp_place place = tp_item_place(build, item, u->entry.audio_filepath);
    TP_TRY(tp_entry_text_count(build, &work->tokens.spoken, err));
    TP_TRY(tp_tokens_warn(build, place, &work->tokens, err));
    return warn_about_audio(build, u, place, err);
}

tp_status tp_utterance_conclude(tp_build *build, tp_utterance_work *work, tp_utterance *u, tp_error *err) {
    sum_voiced(u);
    tp_measures_take(build, u);
    TP_TRY(tp_listed_take_means(build, u, &work->frames, err));
    if (!(build->tensor_files & TP_BIT(TP_FILE_PITCH)) || u->facts.pitch.count > 0) return TP_OK;
    const char *audio = u->entry.audio_filepath;
    return tp_findings_note(&build->findings, TP_WARNING, "no_voiced_frames", tp_item_place(build, u->item, audio), err,
                            "%s: no frame has a pitch; check that it is speech, within pitch_fmin to pitch_fmax",
                            audio);
}

void tp_utterance_free(tp_utterance *u) {
    tp_entry_free(&u->entry);
    tp_buf_free(&u->source_path);
    tp_buf_free(&u->real_path);
    tp_buf_free(&u->wav);
    tp_ints_free(&u->tokens);
    tp_ints_free(&u->durations);
    for (int file = 0; file < TP_N_TENSOR_FILES; file++) tp_floats_free(&u->floats[file]);
}

void tp_utterance_work_free(tp_utterance_work *work) {
    tp_clip_work_free(&work->clip);
    tp_read_ahead_free(&work->ahead);
    tp_token_work_free(&work->tokens);
    tp_speech_work_destroy(work->speech);
    tp_prior_work_free(&work->prior);
    tp_floats_free(&work->frames);
    tp_buf_free(&work->path);
}
