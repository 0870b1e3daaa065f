#include "commands/build/prepare.h"

#include "commands/build/keys.h"
#include "corpus/entry_text.h"
#include "corpus/fields.h"
#include "quality/measures.h"
#include "store/sources.h"
#include "trainers/trainer.h"

#include <math.h>

enum { MAX_PRIOR_CELLS = 1 << 26 }; /* 256 MiB: about four minutes of speech with a token for each character */

/* Manifests often round durations to two decimals, and decoders disagree on the padding of MP3. */
#define MAX_DURATION_DIFFERENCE_S 0.1

static tp_status check_length(const tp_corpus *corpus, const tp_utterance *u, tp_error *err) {
    const tp_settings *settings = corpus->settings;
    const char *audio = u->entry.audio_filepath, *when = settings->trim ? " after trimming" : "";

    if (u->facts.n_samples < tp_grid_min_samples(&corpus->grid))
        return tp_fail(err, TP_ERR_DATA, "too_short",
                       "%s: it has %lld samples%s, and one frame at n_fft=%d needs %lld; remove the entry, or replace "
                       "the recording",
                       audio, (long long)u->facts.n_samples, when, corpus->grid.n_fft,
                       (long long)tp_grid_min_samples(&corpus->grid));
    return TP_OK;
}

static tp_status check_duration(const tp_corpus *corpus, const tp_utterance *u, tp_error *err) {
    const tp_settings *settings = corpus->settings;
    int64_t n_samples = tp_facts_output_samples(&u->facts);
    const char *audio = u->entry.audio_filepath,
               *when = settings->trim || n_samples < u->facts.n_samples ? " after trimming" : "";
    double seconds = tp_grid_samples_to_seconds(&corpus->grid, n_samples);
    double least_s = tp_item_is_training(corpus, u->item) ? 0 : corpus->rules->validation_min_duration_s;
    if (seconds < settings->min_duration_s && !(least_s > 0 && seconds >= least_s))
        return tp_fail(err, TP_ERR_DATA, "below_min_duration",
                       "%s: it lasts %.3f s%s; lower min_duration=%g to keep it", audio, seconds, when,
                       settings->min_duration_s);
    if (settings->max_duration_s > 0 && seconds > settings->max_duration_s)
        return tp_fail(err, TP_ERR_DATA, "above_max_duration",
                       "%s: it lasts %.3f s%s; raise max_duration=%g to keep it", audio, seconds, when,
                       settings->max_duration_s);
    return TP_OK;
}

static tp_status check_limits(const tp_corpus *corpus, tp_prepared *p, tp_error *err) {
    tp_status status = check_duration(corpus, &p->utterance, err);
    p->is_filtered = status != TP_OK;
    return status;
}

static tp_status check_prior_size(const tp_corpus *corpus, const tp_utterance *u, tp_error *err) {
    if (!(corpus->kinds & TP_BIT(TP_KIND_PRIOR)) || (double)u->n_frames * (double)u->tokens.count <= MAX_PRIOR_CELLS)
        return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "prior_too_large",
                   "%s: a prior of %lld frames by %zu tokens is over the limit of %d values; cut the recording into "
                   "clips with `ttsprep segment`, or leave align_prior_matrix out of features",
                   u->entry.audio_filepath, (long long)u->n_frames, u->tokens.count, MAX_PRIOR_CELLS);
}

static tp_status find_stale(tp_prepare_work *work, tp_prepared *p, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    tp_utterance *u = &p->utterance;
    tp_buf_clear(&p->link_target);
    if (u->facts.link) TP_TRY(tp_path_real(p->source_path.data, &p->link_target, err));
    tp_utterance_keys(work->stage, u, tp_buf_text(&p->link_target), p->outputs.keys);
    p->outputs.wanted = corpus->kinds | TP_BIT(tp_audio_kind(&u->facts));
    TP_TRY(tp_store_find_stale(corpus->store, tp_item_record(corpus, u->item), &p->outputs, &work->store, err));
    u->computed = tp_kinds_with_needs(p->outputs.stale);
    tp_kind_set both = TP_BIT(TP_KIND_PITCH) | TP_BIT(TP_KIND_ENERGY);
    if (tp_trainer_of(corpus->settings)->sums_voiced_energy && (u->computed & both))
        u->computed |= corpus->kinds & both;
    if (tp_trainer_of(corpus->settings)->sums_mel && u->facts.mel_key != p->outputs.keys[TP_KIND_LOG_MEL])
        u->computed |= TP_BIT(TP_KIND_LOG_MEL);
    return TP_OK;
}

/* Works out the lengths, tokens and stale files from the facts that the utterance holds. */
static tp_status size_up(tp_prepare_work *work, tp_prepared *p, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    const tp_trainer *trainer = tp_trainer_of(corpus->settings);
    tp_utterance *u = &p->utterance;
    TP_TRY(tp_fields_check_times(&u->entry, &u->facts, err));
    TP_TRY(check_length(corpus, u, err));
    if (!corpus->rules->cuts_outer_pauses) TP_TRY(check_limits(corpus, p, err));
    u->n_frames = tp_grid_frames(&corpus->grid, u->facts.n_samples);
    TP_TRY(tp_tokens_make(&work->tokens, u, err));
    if (trainer->take_tokens) TP_TRY(trainer->take_tokens(corpus, u, err));
    if (corpus->rules->cuts_outer_pauses) TP_TRY(check_limits(corpus, p, err));
    TP_TRY(check_prior_size(corpus, u, err));
    return find_stale(work, p, err);
}

static float *floats_of(const tp_utterance *u, tp_kind kind) {
    return u->computed & TP_BIT(kind) ? u->floats[kind].data : NULL;
}

const float *tp_prepared_samples(const tp_prepare_work *work, const tp_prepared *prepared) {
    const float *samples = work->clip.chain.samples;
    return samples ? samples + prepared->utterance.facts.n_cut_before : NULL;
}

/* As tp_scheme_encode takes it. A float tensor has data only if it was computed. */
static tp_tensor tensor_of(const tp_corpus *corpus, const tp_utterance *u, tp_kind kind) {
    tp_tensor tensor =
        tp_scheme_tensor(corpus->store->scheme, kind, u->n_frames, (int64_t)u->tokens.count, corpus->settings->n_mels);
    tensor.data = kind == TP_KIND_TOKENS      ? u->tokens.data
                  : kind == TP_KIND_DURATIONS ? u->durations.data
                                              : (const void *)floats_of(u, kind);
    return tensor;
}

/* The utterance as the verifier sees it. Arrays that are not computed again have their shape alone. */
static tp_check_item check_item(const tp_corpus *corpus, tp_utterance *u, tp_kind_set wanted) {
    tp_check_item item = {.n_frames = u->n_frames,
                          .has_tokens = corpus->token_source != TP_TOKENS_NONE,
                          .tokens = u->tokens.data,
                          .n_tokens = (int64_t)u->tokens.count,
                          .n_symbols = corpus->symbols.size,
                          .has_durations = corpus->has_durations,
                          .durations = u->durations.data,
                          .n_durations = (int64_t)u->durations.count,
                          .has_speaker = u->item->speaker >= 0,
                          .speaker_id = u->item->speaker,
                          .n_speakers = corpus->speakers.size,
                          .token_pitch = floats_of(u, TP_KIND_TOKEN_PITCH),
                          .token_energy = floats_of(u, TP_KIND_TOKEN_ENERGY)};
    for (int track = 0; track < TP_N_TRACKS; track++) {
        if (!(wanted & TP_BIT(track))) continue;
        tp_tensor tensor = tensor_of(corpus, u, track);
        int64_t width = tp_tensor_count(&tensor) / u->n_frames;
        int64_t n_frames = tensor.data ? (int64_t)u->floats[track].count / width : u->n_frames;
        item.tracks[track] = (tp_track){true, n_frames, width, tensor.data};
    }
    return item;
}

/* This method runs on the CPU whatever the back end. */
static tp_status track_speech(tp_prepare_work *work, tp_prepared *p, tp_error *err) {
    const tp_pitch_ranges *ranges = work->stage->pitch_ranges;
    const tp_utterance *u = &p->utterance;
    p->job.to_make &= ~TP_PITCH_KINDS;
    if (!work->speech) TP_TRY(tp_speech_work_create(ranges->plan, &work->speech, err));
    return tp_speech_compute(work->speech, tp_item_pitch_range(ranges, u->item), tp_prepared_samples(work, p),
                             tp_facts_output_samples(&u->facts), floats_of(u, TP_KIND_PITCH),
                             floats_of(u, TP_KIND_VOICED_MASK), floats_of(u, TP_KIND_P_VOICED), err);
}

static bool writes_wav(const tp_utterance *u) {
    return (u->computed & TP_BIT(TP_KIND_WAV)) && !u->facts.link;
}

static tp_status make_job(tp_prepare_work *work, tp_prepared *p, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    tp_utterance *u = &p->utterance;
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++) {
        tp_tensor tensor = tensor_of(corpus, u, kind);
        if ((u->computed & TP_BIT(kind)) && tp_kinds[kind].dtype == TP_FLOAT32)
            TP_TRY(tp_floats_resize(&u->floats[kind], (size_t)tp_tensor_count(&tensor), err));
    }
    p->job.to_make = u->computed & TP_TRACK_KINDS;
    if (work->stage->pitch_ranges->plan && (u->computed & TP_PITCH_KINDS)) TP_TRY(track_speech(work, p, err));
    p->job.tracks = u->floats;
    p->job.item = check_item(corpus, u, p->outputs.wanted | u->computed);
    return writes_wav(u) ? tp_wav_header(tp_facts_output_samples(&u->facts), corpus->grid.rate_hz, &p->wav, err)
                         : TP_OK;
}

static size_t pcm_bytes(const tp_utterance *u) {
    return (size_t)tp_facts_output_samples(&u->facts) * sizeof(int16_t);
}

tp_status tp_prepared_keep_audio(const tp_prepare_work *work, tp_prepared *p, tp_error *err) {
    const tp_utterance *u = &p->utterance;
    if (!writes_wav(u) || p->job.keeps_pcm) return TP_OK;
    tp_buf_append(&p->wav, work->clip.pcm + u->facts.n_cut_before, pcm_bytes(u));
    return tp_buf_status(&p->wav, err);
}

static tp_status warn_about_audio(const tp_corpus *corpus, const tp_utterance *u, tp_place place, tp_error *err) {
    const tp_entry *entry = &u->entry;
    const char *audio = entry->audio_filepath;
    if (u->facts.n_clipped > 0)
        TP_TRY(tp_findings_note(corpus->findings, TP_WARNING, "clipped", place, err,
                                "%s: %lld of its samples went past full scale and were clipped; lower the recording's "
                                "level if they are many",
                                audio, (long long)u->facts.n_clipped));
    if (entry->has_duration && !entry->has_offset &&
        fabs(entry->duration_s - u->facts.source_s) > MAX_DURATION_DIFFERENCE_S)
        TP_TRY(
            tp_findings_note(corpus->findings, TP_WARNING, "duration_differs", place, err,
                             "%s: the manifest says %.2f s but the audio lasts %.2f s, and all of it was used; check "
                             "the file, or add \"offset\": 0 to cut it",
                             audio, entry->duration_s, u->facts.source_s));
    return TP_OK;
}

static bool needs_samples(const tp_utterance *u) {
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++)
        if ((u->computed & TP_BIT(kind)) && (tp_kinds[kind].inputs & TP_BIT(TP_INPUT_SAMPLES)) &&
            !tp_is_link(&u->facts, kind))
            return true;
    return false;
}

/* The recorded facts serve if they are of this audio and no file needs its samples. */
static tp_status find_facts(tp_prepare_work *work, tp_prepared *p, bool *was_read, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    tp_utterance *u = &p->utterance;
    const tp_record *record = tp_item_record(corpus, u->item);
    u->facts = record->facts;
    if (u->facts.audio_key == tp_clip_key(&corpus->clip, record->source.key, u->facts.source_rate_hz)) {
        TP_TRY(size_up(work, p, err));
        if ((p->was_known = !needs_samples(u))) return TP_OK;
    }
    bool was_kept;
    TP_TRY(tp_decoded_take_clip(work->stage->decoded, u->item, &work->clip, &u->facts, &was_kept, err));
    *was_read |= !was_kept;
    if (!was_kept)
        TP_TRY(tp_clip_load(&corpus->clip, tp_entry_part(&u->entry), p->source_path.data, &work->clip, &u->facts, err));
    u->facts.audio_key = tp_clip_key(&corpus->clip, record->source.key, u->facts.source_rate_hz);
    return size_up(work, p, err);
}

tp_status tp_prepare(tp_prepare_work *work, tp_item *item, tp_prepared *p, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    tp_utterance *u = &p->utterance;
    tp_record *record = tp_item_record(corpus, item);
    bool was_read;
    u->item = item;
    p->is_filtered = p->was_known = false;
    TP_TRY(tp_item_parse(corpus, item, &u->entry, err));
    TP_TRY(tp_item_locate(corpus, item, u->entry.audio_filepath, &p->source_path, err));
    TP_TRY(
        tp_store_identify_source(corpus->store, record, p->source_path.data, tp_entry_part(&u->entry), &was_read, err));
    TP_TRY(tp_entry_transcribe(corpus, &u->entry, TP_WITH_IDS | TP_WITH_PHONES, &work->tokens.transcript, err));
    TP_TRY(tp_tokens_take_readings(&work->tokens, u, err));
    TP_TRY(tp_store_adopt(corpus->store, record, &work->store, err));
    TP_TRY(find_facts(work, p, &was_read, err));
    if (was_read) tp_read_ahead_of(corpus, item, &work->ahead);
    TP_TRY(make_job(work, p, err));
    tp_measures_take_text(corpus, item, tp_buf_text(&work->tokens.transcript.spoken));
    tp_place place = tp_item_place(corpus, item, u->entry.audio_filepath);
    TP_TRY(tp_tokens_report(&work->tokens, place, err));
    return warn_about_audio(corpus, u, place, err);
}

static void sum_voiced(tp_utterance *u) {
    const float *f0_hz = floats_of(u, TP_KIND_PITCH), *energy = floats_of(u, TP_KIND_ENERGY);
    if (!f0_hz) return;
    u->facts.pitch = tp_pitch_sums_of(f0_hz, u->n_frames);
    u->facts.energy_sum = u->facts.energy_sum_squares = 0;
    for (int64_t t = 0; t < u->n_frames && energy; t++) {
        if (f0_hz[t] == 0) continue;
        u->facts.energy_sum += energy[t];
        u->facts.energy_sum_squares += (double)energy[t] * energy[t];
    }
}

static void sum_mel(tp_utterance *u, uint64_t key) {
    const float *log_mel = floats_of(u, TP_KIND_LOG_MEL);
    if (!log_mel) return;
    double sum = 0, sum_squares = 0;
    for (size_t i = 0; i < u->floats[TP_KIND_LOG_MEL].count; i++) {
        sum += log_mel[i];
        sum_squares += (double)log_mel[i] * log_mel[i];
    }
    u->facts.mel_key = key;
    u->facts.mel_sum = sum;
    u->facts.mel_sum_squares = sum_squares;
}

tp_status tp_prepared_conclude(tp_prepare_work *work, tp_prepared *prepared, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    const tp_trainer *trainer = tp_trainer_of(corpus->settings);
    tp_utterance *u = &prepared->utterance;
    tp_aligned_record record;
    sum_voiced(u);
    if (trainer->sums_mel) sum_mel(u, prepared->outputs.keys[TP_KIND_LOG_MEL]);
    tp_measures_take(corpus, u,
                     tp_item_aligned(work->stage->tokens->aligning, u->item, &record) ? &record.aligned : NULL);
    if (trainer->take_features) TP_TRY(trainer->take_features(u, &work->frames, err));
    if (!(corpus->kinds & TP_BIT(TP_KIND_PITCH)) || u->facts.pitch.count > 0) return TP_OK;
    const char *audio = u->entry.audio_filepath;
    return tp_findings_note(corpus->findings, TP_WARNING, "no_voiced_frames", tp_item_place(corpus, u->item, audio),
                            err, "%s: no frame has a pitch; check that it is speech, within pitch_fmin to pitch_fmax",
                            audio);
}

tp_status tp_prepared_put(tp_prepare_work *work, const tp_prepared *p, tp_error *err) {
    const tp_corpus *corpus = work->stage->corpus;
    const tp_utterance *u = &p->utterance;
    tp_contents contents = {.wav = {{p->wav.data, p->wav.size}, {p->job.pcm, p->job.pcm ? pcm_bytes(u) : 0}},
                            .link_target = p->link_target.data,
                            .facts = &u->facts,
                            .place = tp_item_place(corpus, u->item, NULL)};
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++) contents.tensors[kind] = tensor_of(corpus, u, kind);
    return tp_store_put(corpus->store, tp_item_record(corpus, u->item), &p->outputs, &contents, &work->store, err);
}

void tp_prepared_free(tp_prepared *prepared) {
    tp_utterance *u = &prepared->utterance;
    tp_entry_free(&u->entry);
    tp_ints_free(&u->tokens);
    tp_ints_free(&u->durations);
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++) tp_floats_free(&u->floats[kind]);
    tp_buf_free(&prepared->source_path);
    tp_buf_free(&prepared->link_target);
    tp_buf_free(&prepared->wav);
}

void tp_prepare_work_free(tp_prepare_work *work) {
    tp_token_work_free(&work->tokens);
    tp_clip_work_free(&work->clip);
    tp_read_ahead_free(&work->ahead);
    tp_speech_work_destroy(work->speech);
    tp_store_work_free(&work->store);
    tp_floats_free(&work->frames);
}
