/* layout=coqui, for FastPitch and its kin in Coqui TTS 0.28: its tts/datasets/, tts/utils/text/ and utils/audio/. */
#include "base/hash.h"
#include "base/text_file.h"
#include "base/words.h"
#include "corpus/hashed_id.h"
#include "tensor/npy_scalars.h"
#include "text/ipa_count.h"
#include "text/unicode.h"
#include "trainers/list_reader.h"
#include "trainers/list_syntax.h"
#include "trainers/lists.h"
#include "trainers/trainer_config.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define CONFIG "config.json"
/* FastPitch's configuration has no key for a cache of energy. FastSpeech 2's has, and is of the same model. */
#define ENERGY_CONFIG "config_fastspeech2.json"
#define TRAINING_LIST "metadata.csv"
#define VALIDATION_LIST "metadata_val.csv"
#define AUDIO "wavs"

enum { MAX_FRAMES = 5000 };  /* of its positional encoding */
enum { MAX_ID_BYTES = 140 }; /* which base64 makes a third longer */
enum { CLIPS_PER_HELD_OUT = 100, FIRST_PRIVATE_CHARACTER = 0xF0000 };

static const tp_kind CACHED[] = {TP_KIND_PITCH, TP_KIND_ENERGY};
static const char *const STATISTICS[] = {"mean", "std"};

/* ---- Names */

static void put_base64(tp_buf *out, const char *text, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++) bits = bits << 8 | (i < size ? (unsigned char)text[i] : 0);
        for (size_t i = 0; i < 4; i++) tp_buf_append(out, at + i <= size ? &digits[bits >> (18 - 6 * i) & 63] : "=", 1);
    }
}

/* A cache file is named by "DATASET#PATH", and our dataset's name is empty. */
static void put_name(const char *folder, const char *id, tp_buf *path) {
    tp_kind kind = tp_kind_named(folder);
    if (kind != TP_KIND_PITCH && kind != TP_KIND_ENERGY) {
        tp_buf_puts(path, id);
        return;
    }
    tp_buf key = {0};
    tp_buf_printf(&key, "#" AUDIO "/%s", id);
    put_base64(path, key.data, key.size);
    tp_buf_printf(path, "_%s", folder);
    path->failed |= key.failed;
    tp_buf_free(&key);
}

static tp_status make_id(const char *speaker, const char *name, tp_buf *id, tp_error *err) {
    (void)speaker;
    tp_buf_clear(id);
    if (strlen(name) <= MAX_ID_BYTES)
        tp_buf_puts(id, name);
    else
        tp_buf_printf(id, "%.*s-%0*" PRIx64, TP_CUT(name, MAX_ID_BYTES - 1 - TP_ID_HASH_DIGITS), TP_ID_HASH_DIGITS,
                      tp_hash_text(0, name) >> (64 - 4 * TP_ID_HASH_DIGITS));
    return tp_buf_status(id, err);
}

/* ---- Limits */

/* A fix for what its audio configuration refuses, or NULL. */
static const char *find_unfit_setting(const tp_settings *settings) {
    tp_mel_spec mel = tp_settings_mel(settings);
    return mel.grid.n_fft < 128 || mel.grid.n_fft > 4058    ? "keep n_fft within 128 to 4058"
           : mel.grid.n_fft % 2 || mel.grid.win_samples % 2 ? "make n_fft and win_length even"
           : mel.grid.rate_hz > 100000                      ? "keep sample_rate to at most 100000"
           : mel.n_mels < 10                                ? "keep n_mels to at least 10"
           : mel.low_hz > 1000 || mel.high_hz < 500 ? "keep lowfreq to at most 1000, and highfreq to at least 500"
                                                    : NULL;
}

static tp_status check_settings(const tp_settings *settings, tp_error *err) {
    const char *fix = settings->durations != TP_DURATIONS_NONE        ? "set durations=none, as it learns its own"
                      : !(settings->features & TP_BIT(TP_KIND_PITCH)) ? "keep pitch in features"
                      : settings->lexicon ? "leave out lexicon, as its tokens are single characters"
                                          : find_unfit_setting(settings);
    return tp_list_check_settings(settings, fix, err);
}

static tp_status check_corpus(const tp_corpus *corpus, tp_error *err) {
    if (corpus->token_source != TP_TOKENS_NONE) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "no_tokens",
                   "layout=coqui lists tokens, and these settings make none; use tokenizer=auto, or g2p=espeak");
}

/* It strips the speakers' names to number them, and then looks them up unstripped. */
static bool has_outer_space(const char *name) {
    const char *last = name;
    for (const char *at = name; *at; at += tp_utf8_length(at)) last = at;
    return tp_leading_space_bytes(name) > 0 || tp_leading_space_bytes(last) > 0;
}

static tp_status take_tokens(const tp_corpus *corpus, tp_utterance *u, tp_error *err) {
    const char *audio = u->entry.audio_filepath, *speaker = tp_speaker_name(corpus, u->item->speaker);
    if (!tp_list_can_hold(speaker) || has_outer_space(speaker))
        return tp_fail(err, TP_ERR_DATA, "bad_name",
                       "%s: Coqui cannot take a speaker's name with a \"|\", a control character or a space at an end; "
                       "rename the speaker",
                       audio);
    if (u->n_frames > MAX_FRAMES)
        return tp_fail(
            err, TP_ERR_DATA, "too_long",
            "%s: it has %lld frames, and Coqui's FastPitch stops at over %d; cut the recording into sentences", audio,
            (long long)u->n_frames, MAX_FRAMES);
    return tp_list_check_characters(corpus, u, err);
}

/* ---- The lists and the statistics */

static tp_status put_field(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_buf_status(&out->scratch, err));
    tp_list_put_csv_field(tp_index_text(out), tp_buf_text(&out->scratch));
    tp_buf_putc(tp_index_text(out), '|');
    tp_buf_clear(&out->scratch);
    return TP_OK;
}

/* The text is spelled from the tokens. */
static tp_status put_row(tp_index_writer *out, const tp_item *item, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    tp_tensor tokens;
    TP_TRY(tp_index_read_back(out, item, TP_KIND_TOKENS, &tokens, err));
    tp_buf_clear(&out->scratch);
    tp_buf_printf(&out->scratch, AUDIO "/%s.wav", tp_item_id(corpus, item));
    TP_TRY(put_field(out, err));
    for (int64_t i = 0; i < tokens.shape[0]; i++)
        tp_buf_puts(&out->scratch, tp_symbol_name(corpus, ((const int64_t *)tokens.data)[i]));
    TP_TRY(put_field(out, err));
    tp_list_put_csv_field(tp_index_text(out), tp_speaker_name(corpus, item->speaker));
    tp_buf_putc(tp_index_text(out), '\n');
    return tp_index_drain(out, err);
}

static tp_status fill_list(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    tp_buf_puts(tp_index_text(out), "audio_file|text|speaker_name\n");
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++)
        if (tp_item_is_kept(item) && tp_item_is_training(corpus, item) == *(const bool *)out->topic)
            TP_TRY(put_row(out, item, err));
    return TP_OK;
}

/* Coqui cuts each value to a whole number, and then takes those that are not 0. */
static void add_values(tp_pitch_sums *sums, const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double whole = trunc((double)values[i]);
        sums->count += whole != 0;
        sums->sum += whole;
        sums->sum_squares += whole * whole;
    }
}

/* With too little to measure, they leave the values as they are. */
static bool measure(const tp_pitch_sums *sums, double statistics[2]) {
    double mean = sums->sum / (double)sums->count, variance = sums->sum_squares / (double)sums->count - mean * mean;
    statistics[0] = variance > 0 ? mean : 0;
    statistics[1] = variance > 0 ? sqrt(variance) : 1;
    return variance > 0;
}

static tp_status fill_statistics(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    tp_pitch_sums sums = {0};
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        tp_tensor track;
        if (!tp_item_is_kept(item) || !tp_item_is_training(corpus, item)) continue;
        TP_TRY(tp_index_read_back(out, item, *(const tp_kind *)out->topic, &track, err));
        add_values(&sums, track.data, track.shape[0]);
    }
    double statistics[2];
    measure(&sums, statistics);
    tp_npy_put_scalars(tp_index_text(out), STATISTICS, statistics, 2);
    return tp_index_drain(out, err);
}

/* ---- The configuration */

static void put_audio(const tp_settings *settings, tp_json *json) {
    tp_mel_spec mel = tp_settings_mel(settings);
    tp_pyin_spec pyin = tp_settings_pyin(settings);
    tp_json_open(json, "audio", '{');
    tp_json_int(json, "sample_rate", mel.grid.rate_hz);
    tp_json_int(json, "fft_size", mel.grid.n_fft);
    tp_json_int(json, "win_length", mel.grid.win_samples);
    tp_json_int(json, "hop_length", mel.grid.hop_samples);
    tp_json_int(json, "num_mels", mel.n_mels);
    tp_json_double(json, "mel_fmin", mel.low_hz);
    tp_json_double(json, "mel_fmax", mel.high_hz);
    tp_json_double(json, "pitch_fmin", pyin.fmin_hz);
    tp_json_double(json, "pitch_fmax", pyin.fmax_hz);
    tp_json_bool(json, "do_trim_silence", false);
    tp_json_bool(json, "signal_norm", false);
    tp_json_string(json, "log_func", "np.log");
    tp_json_int(json, "spec_gain", 1);
    tp_json_close(json, '}');
}

/* With no special symbols before them, the characters have our ids. One of private use holds the place of any other. */
static tp_status put_characters(tp_index_writer *out, tp_json *json, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    tp_buf *characters = &out->scratch, *lower = &out->text;
    size_t n_used_bytes = 0;
    tp_buf_clear(characters);
    for (int64_t id = 0; id < corpus->symbols.size; id++) {
        const char *symbol = tp_symbol_name(corpus, id);
        bool is_character = strlen(symbol) == tp_utf8_length(symbol);
        if (is_character) tp_buf_puts(characters, symbol);
        if (is_character) n_used_bytes = characters->size;
        if (!is_character) tp_put_code_point(characters, FIRST_PRIVATE_CHARACTER + (int32_t)(id % 0xFFFE));
    }
    tp_buf_truncate(characters, n_used_bytes);
    TP_TRY(tp_buf_status(characters, err));
    tp_buf_clear(lower);
    tp_put_in_case(lower, tp_buf_text(characters), characters->size, TP_CASE_LOWER);
    /* This cleaner leaves such lists as they are, and lets the voice take capitals. */
    bool is_lowered = corpus->token_source == TP_TOKENS_TEXT && !corpus->settings->pad_with_space &&
                      strcmp(tp_buf_text(lower), tp_buf_text(characters)) == 0;
    tp_json_string(json, "text_cleaner", is_lowered ? "basic_cleaners" : "no_cleaners");
    tp_json_open(json, "characters", '{');
    tp_json_string(json, "characters", tp_buf_text(characters));
    tp_json_string(json, "punctuations", "");
    tp_json_string(json, "pad", NULL);
    tp_json_bool(json, "is_unique", false);
    tp_json_bool(json, "is_sorted", false);
    tp_json_close(json, '}');
    return tp_buf_status(lower, err);
}

/* Coqui can hold out one clip in a hundred, as long as it leaves each speaker one. */
static const char *validation_list_of(const tp_corpus *corpus) {
    int64_t count = (int64_t)tp_corpus_count_kept(corpus, true), n_held_out = count / CLIPS_PER_HELD_OUT;
    if (tp_corpus_has_validation(corpus)) return VALIDATION_LIST;
    return n_held_out > 0 && count - n_held_out >= corpus->speakers.size ? "" : TRAINING_LIST;
}

static void put_dataset(const tp_corpus *corpus, tp_json *json) {
    tp_json_open(json, "datasets", '[');
    tp_json_open(json, NULL, '{');
    tp_json_string(json, "formatter", "coqui");
    tp_json_string(json, "dataset_name", "");
    tp_json_string(json, "path", corpus->store->dir.data);
    tp_json_string(json, "meta_file_train", TRAINING_LIST);
    tp_json_string(json, "meta_file_val", validation_list_of(corpus));
    tp_json_close(json, '}');
    tp_json_close(json, ']');
}

static tp_status put_cache(tp_index_writer *out, tp_json *json, const char *flag, const char *key, tp_kind kind,
                           tp_error *err) {
    TP_TRY(tp_store_path(out->corpus->store, kind, NULL, &out->scratch, err));
    tp_json_bool(json, flag, true);
    tp_json_string(json, key, out->scratch.data);
    return TP_OK;
}

/* Its own test sentences are English, and may have characters that the table lacks. */
static tp_status fill_config(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    bool has_energy = *(const bool *)out->topic, has_speakers = corpus->speakers.size > 1;
    tp_json json = {.out = tp_index_text(out), .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_string(&json, "model", has_energy ? "fastspeech2" : "fast_pitch");
    tp_json_string(&json, "output_path", "runs");
    tp_json_int(&json, "batch_size", 32);
    tp_json_int(&json, "eval_batch_size", 16);
    tp_json_int(&json, "num_loader_workers", 4);
    tp_json_open(&json, "test_sentences", '[');
    tp_json_close(&json, ']');
    put_dataset(corpus, &json);
    put_audio(corpus->settings, &json);
    TP_TRY(put_characters(out, &json, err));
    TP_TRY(put_cache(out, &json, "compute_f0", "f0_cache_path", TP_KIND_PITCH, err));
    if (has_energy) TP_TRY(put_cache(out, &json, "compute_energy", "energy_cache_path", TP_KIND_ENERGY, err));
    tp_json_bool(&json, "use_speaker_embedding", has_speakers);
    tp_json_open(&json, "model_args", '{');
    tp_json_bool(&json, "use_speaker_embedding", has_speakers); /* the one that counts */
    tp_json_int(&json, "out_channels", corpus->settings->n_mels);
    tp_json_bool(&json, "use_energy", has_energy);
    tp_json_close(&json, '}');
    tp_json_close(&json, '}');
    return tp_index_drain(out, err);
}

static tp_status write_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_index_write(out, TRAINING_LIST, fill_list, &(bool){true}, err));
    if (tp_corpus_has_validation(out->corpus))
        TP_TRY(tp_index_write(out, VALIDATION_LIST, fill_list, &(bool){false}, err));
    TP_TRY(tp_index_write(out, "pitch/pitch_stats.npy", fill_statistics, &CACHED[0], err));
    TP_TRY(tp_index_write(out, CONFIG, fill_config, &(bool){false}, err));
    if (!(out->corpus->kinds & TP_BIT(TP_KIND_ENERGY))) return TP_OK;
    TP_TRY(tp_index_write(out, "energy/energy_stats.npy", fill_statistics, &CACHED[1], err));
    return tp_index_write(out, ENERGY_CONFIG, fill_config, &(bool){true}, err);
}

static tp_status put_command(const tp_corpus *corpus, tp_buf *command, tp_error *err) {
    tp_buf_puts(command, "python -m TTS.bin.train_tts --config_path ");
    tp_shell_word(command, corpus->store->dir.data);
    tp_buf_puts(command, "/" CONFIG);
    return tp_buf_status(command, err);
}

static const char *remark_on_durations(const tp_corpus *corpus) {
    (void)corpus;
    return "; FastPitch learns its own";
}

/* ---- Reading the configuration */

typedef struct {
    const char *name;
    bool lowers;
    bool replaces_signs; /* it drops brackets, and makes a hyphen a space and a colon or semicolon a comma */
    bool reads_numbers;  /* and abbreviations */
} cleaner;

static const cleaner CLEANERS[] = {{"no_cleaners"},
                                   {"basic_cleaners", true},
                                   {"transliteration_cleaners", true},
                                   {"basic_german_cleaners", true},
                                   {"multilingual_cleaners", true, true},
                                   {"portuguese_cleaners", true, true},
                                   {"french_cleaners", true, true},
                                   {"multilingual_phoneme_cleaners", false, true},
                                   {"english_cleaners", true, true, true},
                                   {"italian_cleaners", true, true, true},
                                   {"phoneme_cleaners", false, true, true}};

/* What one set's list came from. */
typedef struct {
    const cJSON *dataset;
    const char *root;
    bool is_ljspeech;
    bool has_masks;
} list_source;

typedef struct {
    tp_lists lists;
    const char *path;
    cJSON *config;
    tp_id_table masked_audio; /* each path with the index in `masks` of its attention mask's */
    tp_strings masks;
    list_source *sources; /* by set */
    size_t sources_capacity;

    bool is_followed; /* its model is one of FastPitch's kin; of others only the lists and the audio are checked */
    bool has_speakers, needs_masks, scales_audio;
    const char *caches[TP_N_TRACKS]; /* NULL for what it does not load */
    const char *phoneme_cache;

    const cleaner *cleaner; /* NULL if it is not known */
    tp_id_table vocabulary; /* empty if it is not known */
    int64_t blank_id, n_symbols;
    bool uses_phonemes, adds_blanks, adds_ends;
    tp_phonemizer *phonemizer;

    tp_pitch_sums sums[TP_N_TRACKS]; /* of the training caches; verify->lock guards them */
} reading;

static const cJSON *member(const cJSON *object, const char *key) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(value) ? NULL : value;
}

static double number_of(const cJSON *object, const char *key, double fallback) {
    return cJSON_IsNumber(member(object, key)) ? member(object, key)->valuedouble : fallback;
}

static bool truth_of(const cJSON *object, const char *key, bool fallback) {
    return member(object, key) ? cJSON_IsTrue(member(object, key)) : fallback;
}

static const tp_trainer_config_form config_form = {CONFIG, ".json", NULL, "\"meta_file_train\""};

static bool recognises(tp_verify *verify) {
    return tp_trainer_config_find(verify, &config_form) != NULL;
}

/* Python writes Infinity, which its limits on lengths are by default. */
static tp_status parse_config(reading *r, tp_buf *text, tp_error *err) {
    static const char word[] = "Infinity", number[] = "1e999   ";
    TP_TRY(tp_text_file_read(r->path, NULL, SIZE_MAX, text, err));
    bool is_quoted = false;
    for (char *at = text->data; *at; at += *at == '\\' && at[1] ? 2 : 1) {
        is_quoted ^= *at == '"';
        if (!is_quoted && tp_starts_with(at, word)) memmove(at, number, sizeof number - 1);
    }
    size_t fault_offset;
    if ((r->config = tp_json_parse(text->data, text->size, &fault_offset))) return TP_OK;
    if (fault_offset == TP_JSON_NO_MEMORY) return tp_fail_memory(err);
    return tp_fail(err, TP_ERR_DATA, "bad_json",
                   "%s: it is not JSON at byte %zu; correct it, or remove any comment there", r->path, fault_offset);
}

/* A lower limit of pitch whose period the window cannot hold is raised. A build knows its own tracker's range best. */
static tp_status read_audio(tp_verify *verify, const cJSON *audio, tp_error *err) {
    static const struct {
        const char *theirs, *ours;
        double usual;
    } keys[] = {
        {"sample_rate", "sample_rate", 22050}, {"fft_size", "n_fft", 1024},   {"win_length", "win_length", 1024},
        {"hop_length", "hop_length", 256},     {"num_mels", "n_mels", 80},    {"mel_fmin", "lowfreq", 0},
        {"mel_fmax", "highfreq", NAN},         {"trim_db", "trim_top_db", 45}};
    tp_settings *settings = &verify->settings;
    for (size_t i = 0; i < TP_COUNT(keys); i++)
        TP_TRY(tp_trainer_config_take(verify, keys[i].ours, number_of(audio, keys[i].theirs, keys[i].usual), err));
    if (!member(audio, "hop_length") && number_of(audio, "frame_shift_ms", 0) > 0) {
        double shift_ms = number_of(audio, "frame_shift_ms", 0),
               window = trunc(number_of(audio, "frame_length_ms", 0) / 1000 * settings->rate_hz);
        TP_TRY(tp_trainer_config_take(verify, "win_length", window, err));
        TP_TRY(tp_trainer_config_take(verify, "hop_length",
                                      trunc(window / number_of(audio, "frame_length_ms", 1) * shift_ms), err));
    }
    tp_grid grid = tp_settings_grid(settings);
    settings->trim_spec.frame_samples = grid.win_samples;
    settings->trim_spec.hop_samples = grid.hop_samples;
    if (settings->pitch_method != TP_PITCH_PYIN || settings->pitch_frame_samples > 0) return TP_OK;
    double low_hz = number_of(audio, "pitch_fmin", 1), lowest_hz = (double)grid.rate_hz / (grid.win_samples - 1);
    TP_TRY(tp_trainer_config_take(verify, "pitch_fmin", low_hz > lowest_hz ? low_hz : lowest_hz + 0.1, err));
    return tp_trainer_config_take(verify, "pitch_fmax", number_of(audio, "pitch_fmax", 640), err);
}

static tp_status read_cache_path(tp_verify *verify, tp_kind kind, bool is_used, bool is_loaded, tp_error *err) {
    reading *r = verify->state;
    const char *word = kind == TP_KIND_PITCH ? "f0" : "energy", *key = tp_verify_string(verify, "%s_cache_path", word);
    const char *written = tp_json_text_of(r->config, key);
    if (kind == TP_KIND_ENERGY && is_loaded && strcmp(tp_json_text_of(r->config, "model"), "fastspeech2") != 0)
        return tp_trainer_config_fault(
            verify, "bad_setting", "set model to fastspeech2, or compute_energy to false", err,
            "%s: compute_energy needs an energy_cache_path, which only fastspeech2 reads", r->path);
    if (is_loaded && !*written)
        return tp_trainer_config_fault(verify, "bad_setting", "name a folder there", err, "%s: compute_%s needs %s",
                                       r->path, word, key);
    if (is_used && !is_loaded)
        return tp_trainer_config_fault(verify, "settings_disagree", "turn both on, or both off", err,
                                       "%s: the model uses %s, and compute_%s is off", r->path, tp_kind_name(kind),
                                       word);
    if (is_loaded) r->caches[kind] = tp_trainer_config_path(verify, written);
    return TP_OK;
}

static tp_status read_model(tp_verify *verify, tp_error *err) {
    reading *r = verify->state;
    const char *model = tp_json_text_of(r->config, "model");
    const cJSON *args = member(r->config, "model_args");
    bool has_energy = strcmp(model, "fastspeech2") == 0, has_pitch = has_energy || strcmp(model, "fast_pitch") == 0;
    r->is_followed = has_pitch || strcmp(model, "fast_speech") == 0 || strcmp(model, "speedy_speech") == 0;
    if (!r->is_followed)
        return tp_verify_unchecked(
            verify, err,
            "all but the lists and whether the audio can be read: the model \"%.*s\" is not FastPitch or its kin",
            TP_CUT(model, 40));
    r->has_speakers = truth_of(args, "use_speaker_embedding", false);
    if (!r->has_speakers && truth_of(r->config, "use_speaker_embedding", false))
        TP_TRY(tp_trainer_config_fault(
            verify, "settings_disagree", "turn it on in model_args too", err,
            "%s: use_speaker_embedding is on, and off in model_args, which is where Coqui looks", r->path));
    r->needs_masks = !truth_of(args, "use_aligner", true);
    /* Given any model_args, it takes the rest from FastPitch's, whatever the model. */
    TP_TRY(read_cache_path(verify, TP_KIND_PITCH, truth_of(args, "use_pitch", has_pitch || args),
                           truth_of(r->config, "compute_f0", has_pitch), err));
    TP_TRY(read_cache_path(verify, TP_KIND_ENERGY, truth_of(args, "use_energy", has_energy && !args),
                           truth_of(r->config, "compute_energy", has_energy), err));
    if (find_unfit_setting(&verify->settings))
        TP_TRY(tp_trainer_config_fault(verify, "bad_setting", find_unfit_setting(&verify->settings), err,
                                       "%s: Coqui cannot use these audio settings", r->path));
    double n_channels = number_of(args, "out_channels", 80);
    if (n_channels == verify->settings.n_mels) return TP_OK;
    return tp_trainer_config_fault(verify, "settings_disagree", "set model_args.out_channels to num_mels", err,
                                   "%s: the model makes %g bands, and the mel has %d", r->path, n_channels,
                                   verify->settings.n_mels);
}

static int compare_code_points(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static tp_status add_special(reading *r, const char *symbol, tp_error *err) {
    return *symbol ? tp_id_table_set(&r->vocabulary, symbol, r->vocabulary.size, err) : TP_OK;
}

static tp_status add_characters(reading *r, const char *characters, bool are_sorted, bool are_unique, tp_error *err) {
    tp_code_points points = {0};
    tp_buf text = {0};
    tp_status status = tp_code_points_decode(characters, TP_FORM_AS_WRITTEN, &points, err);
    if (are_sorted && points.count > 0) qsort(points.data, points.count, sizeof *points.data, compare_code_points);
    for (size_t i = 0; i < points.count && status == TP_OK; i++)
        if (!(are_unique && i > 0 && points.data[i] == points.data[i - 1])) tp_put_code_point(&text, points.data[i]);
    if (status == TP_OK) status = tp_buf_status(&text, err);
    if (status == TP_OK)
        status = tp_id_table_set_characters(&r->vocabulary, tp_buf_text(&text), r->vocabulary.size, err);
    tp_code_points_free(&points);
    tp_buf_free(&text);
    return status;
}

/* Pad, end, start, blank, characters and punctuation, in that order. */
static tp_status read_vocabulary(reading *r, tp_error *err) {
    static const char *const specials[][2] = {
        {"pad", "<PAD>"}, {"eos", "<EOS>"}, {"bos", "<BOS>"}, {"blank", "<BLNK>"}};
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    static const char phonemes[] =
        "iyɨʉɯuɪʏʊeøɘəɵɤoɛœɜɞʌɔæɐaɶɑɒᵻʘɓǀɗǃʄǂɠǁʛpbtdʈɖcɟkɡqɢʔɴŋɲɳnɱmʙrʀⱱɾɽɸβfvθðszʃʒʂʐçʝxɣχʁħʕhɦɬɮʋɹɻjɰlɭʎʟ"
        "ˈˌːˑʍwɥʜʢʡɕʑɺɧʲ\u0303ɚ˞ɫ";
    const cJSON *own = member(r->config, "characters");
    const char *class_name = tp_json_text_of(own, "characters_class");
    bool is_ipa = *class_name ? tp_is_same_class(class_name, "IPAPhonemes") : r->uses_phonemes;
    if (*class_name && !is_ipa && !tp_is_same_class(class_name, "Graphemes")) return TP_OK;
    for (size_t i = 0; i < TP_COUNT(specials); i++) {
        bool is_usual = !own || (i == 0 && !cJSON_HasObjectItem(own, "pad"));
        TP_TRY(add_special(r, is_usual ? specials[i][1] : tp_json_text_of(own, specials[i][0]), err));
    }
    r->blank_id = tp_id_table_find(&r->vocabulary, own ? tp_json_text_of(own, "blank") : "<BLNK>");
    const char *characters = own ? tp_json_text_of(own, is_ipa && member(own, "phonemes") ? "phonemes" : "characters")
                             : is_ipa ? phonemes
                                      : letters;
    TP_TRY(
        add_characters(r, characters, truth_of(own, "is_sorted", true), truth_of(own, "is_unique", own != NULL), err));
    return add_characters(r, own ? tp_json_text_of(own, "punctuations") : "!'(),-.:;? ", false, false, err);
}

static tp_status read_tokenizer(tp_verify *verify, tp_error *err) {
    reading *r = verify->state;
    const char *name = tp_json_text_of(r->config, "text_cleaner"),
               *phonemizer = tp_json_text_of(r->config, "phonemizer");
    for (size_t i = 0; i < TP_COUNT(CLEANERS); i++)
        if (strcmp(*name ? name : "no_cleaners", CLEANERS[i].name) == 0) r->cleaner = &CLEANERS[i];
    r->uses_phonemes = truth_of(r->config, "use_phonemes", false);
    r->adds_blanks = truth_of(r->config, "add_blank", false);
    r->adds_ends = truth_of(r->config, "enable_eos_bos_chars", false);
    TP_TRY(read_vocabulary(r, err));
    r->n_symbols = verify->settings.n_symbols ? verify->settings.n_symbols
                   : r->vocabulary.size > 0   ? r->vocabulary.size
                                              : INT64_MAX;
    if (r->adds_blanks && r->vocabulary.size > 0 && r->blank_id < 0)
        TP_TRY(tp_trainer_config_fault(verify, "bad_setting", "name a blank among the characters", err,
                                       "%s: add_blank is on, and there is no blank", r->path));
    if (!r->uses_phonemes) return TP_OK;
    const char *cache = tp_json_text_of(r->config, "phoneme_cache_path");
    if (*cache) r->phoneme_cache = tp_trainer_config_path(verify, cache);
    if (!*cache)
        TP_TRY(tp_trainer_config_fault(verify, "bad_setting", "name a folder there", err,
                                       "%s: use_phonemes needs phoneme_cache_path", r->path));
    const char *language = tp_json_text_of(r->config, "phoneme_language");
    bool is_espeak = *phonemizer ? strcmp(phonemizer, "espeak") == 0
                                 : !tp_word_is_listed(language, strcspn(language, "-"), " be bn ja ko zh ");
    return is_espeak ? tp_ipa_counter_create(language, &r->phonemizer, err) : TP_OK;
}

static tp_status parse_masks(const char *path, tp_buf *text, reading *r, tp_error *err) {
    TP_TRY(tp_text_file_read(path, NULL, SIZE_MAX, text, err));
    for (char *rest = text->data, *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
        char *bar = strchr(line, '|');
        if (!bar || strchr(bar + 1, '|'))
            return tp_fail(err, TP_ERR_DATA, "bad_list", "%s: a line is not audio|mask", path);
        *bar = '\0';
        tp_strip_end(bar + 1);
        TP_TRY(tp_id_table_set(&r->masked_audio, line, (int64_t)r->masks.count, err));
        tp_strings_add(&r->masks, "%s", bar + 1);
    }
    return tp_strings_status(&r->masks, err);
}

static tp_status read_masks(tp_verify *verify, list_source *source, tp_error *err) {
    reading *r = verify->state;
    const char *written = tp_json_text_of(source->dataset, "meta_file_attn_mask");
    if (!*written || !r->is_followed)
        return r->needs_masks
                   ? tp_trainer_config_fault(verify, "durations_missing",
                                             "turn use_aligner on, or give meta_file_attn_mask", err,
                                             "%s: use_aligner is off, and a dataset has no durations", r->path)
                   : TP_OK;
    tp_buf text = {0};
    tp_status status = parse_masks(tp_trainer_config_path(verify, written), &text, r, err);
    tp_buf_free(&text);
    source->has_masks = status == TP_OK;
    return tp_verify_catch(verify, (tp_place){0}, status, err);
}

static tp_status check_split(tp_verify *verify, size_t n_rows, tp_error *err) {
    const reading *r = verify->state;
    double share = number_of(r->config, "eval_split_size", 1.0 / CLIPS_PER_HELD_OUT);
    if (n_rows == 0 || (share > 1 ? share < (double)n_rows : share * (double)n_rows >= 1)) return TP_OK;
    return tp_trainer_config_fault(verify, "empty_dataset", "give meta_file_val, or another eval_split_size", err,
                                   "%s: an eval_split_size of %g leaves one split of %zu clips empty", r->path, share,
                                   n_rows);
}

static const char *list_path(tp_verify *verify, const list_source *source, const char *name) {
    return name[0] == '/' ? tp_trainer_config_path(verify, name)
                          : tp_verify_string(verify, "%s/%s", source->root, name);
}

static tp_status read_dataset(tp_verify *verify, const cJSON *dataset, tp_error *err) {
    static const tp_list_format ljspeech = {.spells_tokens = true};
    static const tp_list_format coqui = {.put_id = tp_list_put_stem,
                                         .is_csv = true,
                                         .columns = {"audio_file", "text", "speaker_name"},
                                         .spells_tokens = true};
    reading *r = verify->state;
    const char *formatter = tp_json_text_of(dataset, "formatter"),
               *training = tp_json_text_of(dataset, "meta_file_train"),
               *validation = tp_json_text_of(dataset, "meta_file_val");
    list_source source = {dataset, tp_trainer_config_path(verify, tp_json_text_of(dataset, "path")),
                          strcasecmp(formatter, "ljspeech") == 0};
    if (!source.is_ljspeech && strcasecmp(formatter, "coqui") != 0)
        return tp_fail(err, TP_ERR_USAGE, "bad_config",
                       "%s: verify reads the formatters coqui and ljspeech, and not \"%.*s\"; list the clips with "
                       "`ttsprep manifest`, and build them with layout=coqui",
                       r->path, TP_CUT(formatter, 40));
    TP_TRY(read_masks(verify, &source, err));
    size_t first_set = verify->n_sets, first_sample = verify->n_samples;
    bool has_validation = *validation && strcmp(training, validation) != 0;
    verify->lacks_validation |= *validation && !has_validation;
    TP_TRY(tp_list_read_paths(verify, source.is_ljspeech ? &ljspeech : &coqui, list_path(verify, &source, training),
                              has_validation ? list_path(verify, &source, validation) : NULL, err));
    if (!tp_grow(&r->sources, &r->sources_capacity, verify->n_sets, sizeof source)) return tp_fail_memory(err);
    for (size_t set = first_set; set < verify->n_sets; set++) r->sources[set] = source;
    return *validation ? TP_OK : check_split(verify, verify->n_samples - first_sample, err);
}

static tp_status read_datasets(tp_verify *verify, const cJSON *audio, tp_error *err) {
    reading *r = verify->state;
    const cJSON *datasets = member(r->config, "datasets");
    if (!cJSON_IsArray(datasets) || !datasets->child)
        return tp_trainer_config_fault(verify, "empty_dataset", "list them under \"datasets\"", err,
                                       "%s names no dataset", r->path);
    for (const cJSON *dataset = datasets->child; dataset; dataset = dataset->next)
        TP_TRY(read_dataset(verify, dataset, err));
    verify->settings.trim = r->is_followed && truth_of(audio, "do_trim_silence", true);
    r->scales_audio = truth_of(audio, "do_sound_norm", false) || truth_of(audio, "do_rms_norm", false);
    for (tp_sample_set *set = verify->sets; set < verify->sets + verify->n_sets; set++) {
        set->converts_audio = !r->is_followed || truth_of(audio, "resample", false);
        set->n_margin_samples = verify->settings.trim ? (int)(set->grid.rate_hz * 0.01) : 0;
        for (size_t i = 0; i < TP_COUNT(CACHED); i++) set->kinds |= r->caches[CACHED[i]] ? TP_BIT(CACHED[i]) : 0;
    }
    return TP_OK;
}

static tp_status read_index(tp_verify *verify, tp_error *err) {
    reading *r = verify->state;
    TP_TRY(tp_trainer_config_need(verify, &config_form, &r->path, err));
    if (!r->path) return TP_OK;
    tp_buf text = {0};
    tp_status status = parse_config(r, &text, err);
    tp_buf_free(&text);
    if (status != TP_OK) return tp_findings_catch(&verify->findings, (tp_place){0}, status, err);
    const cJSON *audio = member(r->config, "audio");
    bool has_grid;
    TP_TRY(read_audio(verify, audio, err));
    TP_TRY(tp_trainer_config_check_grid(verify, &has_grid, err));
    if (!has_grid) return TP_OK;
    TP_TRY(read_model(verify, err));
    if (r->is_followed) TP_TRY(read_tokenizer(verify, err));
    return read_datasets(verify, audio, err);
}

/* ---- Reading a row's text */

typedef struct {
    const tp_scan *scan;
    reading *r;
    const list_source *source;
    tp_loaded *loaded;
    const char *text;
} row;

static int64_t count_with_extras(const reading *r, int64_t n_symbols) {
    return (r->adds_blanks ? 2 * n_symbols + 1 : n_symbols) + (r->adds_ends ? 2 : 0);
}

/* Leaves the cleaned text in loaded->scratch, but for the numbers and abbreviations that the cleaner would read. */
static tp_status clean(const row *w, tp_error *err) {
    const cleaner *c = w->r->cleaner;
    tp_buf *text = &w->loaded->scratch;
    tp_buf_clear(text);
    tp_put_in_case(text, w->text, strlen(w->text), c->lowers ? TP_CASE_LOWER : TP_CASE_MIXED);
    TP_TRY(tp_buf_status(text, err));
    if (!c->lowers && !c->replaces_signs) return TP_OK;
    tp_path_respell(text, 0, TP_COMPOSED);
    TP_TRY(tp_buf_status(text, err));
    tp_make_spaces_plain(text->data);
    char *to = text->data;
    for (const char *from = to; *from; from++) {
        char next = (char)(!c->replaces_signs ? *from : *from == '-' ? ' ' : strchr(":;", *from) ? ',' : *from);
        bool is_dropped =
            next == ' ' ? to == text->data || to[-1] == ' ' : c->replaces_signs && strchr("<>()[]\"", next);
        if (!is_dropped) *to++ = next;
    }
    *to = '\0';
    tp_strip_end(text->data);
    return TP_OK;
}

/* It passes its cleaner the dataset's language, and knows the word for & in these. */
static bool is_read_out(const row *w, int32_t c) {
    const char *language = tp_json_text_of(w->source->dataset, "language");
    if (c == '&')
        return w->r->cleaner->replaces_signs && tp_word_is_listed(language, strcspn(language, "-"), " en fr it pt ca ");
    return w->r->cleaner->reads_numbers && tp_is_among(c, "0123456789$£¥€");
}

static tp_status report_lost(const row *w, tp_character symbol, tp_character_kind kind, tp_error *err) {
    tp_loss loss = kind == TP_CHARACTER_NUMERAL  ? TP_LOSS_NUMERALS
                   : kind == TP_CHARACTER_SYMBOL ? TP_LOSS_SYMBOLS
                                                 : TP_LOSS_LETTERS;
    return tp_loaded_fault(w->scan, w->loaded, tp_loss_code(loss),
                           loss == TP_LOSS_LETTERS ? "add it to the configuration's characters"
                                                   : "write it out in words",
                           err, "Coqui has no symbol for \"%s\", and drops it", symbol.text);
}

/* Only the largest id and the count matter, so the blanks and ends go last. */
static tp_status load_characters(const row *w, tp_error *err) {
    tp_ints *ids = &w->loaded->listed_tokens;
    bool has_lost = false;
    TP_TRY(clean(w, err));
    for (const char *at = w->loaded->scratch.data; *at;) {
        tp_character symbol = tp_character_at(at);
        int32_t c = tp_utf8_next(&at);
        int64_t id = tp_id_table_find(&w->r->vocabulary, symbol.text);
        if (id >= 0) TP_TRY(tp_ints_push(ids, id, err));
        if (id >= 0 || has_lost || is_read_out(w, c) || tp_character_kind_of(c) <= TP_CHARACTER_PUNCTUATION) continue;
        has_lost = true;
        TP_TRY(report_lost(w, symbol, tp_character_kind_of(c), err));
    }
    for (size_t count = (size_t)count_with_extras(w->r, (int64_t)ids->count); ids->count < count;)
        TP_TRY(tp_ints_push(ids, 0, err));
    tp_list_give_ids(w->loaded, w->r->n_symbols);
    if (!w->r->cleaner->reads_numbers) return TP_OK;
    return tp_verify_unchecked(w->scan->verify, err,
                               "the tokens of numbers and abbreviations, which the cleaner spells out");
}

/* Appends the name that Coqui gives the clip, which is the dataset's and the audio's path without its extension. */
static void put_key(const list_source *source, const char *written, tp_buf *key) {
    const char *root = tp_json_text_of(source->dataset, "path");
    tp_buf_printf(key, "%s#%s", tp_json_text_of(source->dataset, "dataset_name"), source->is_ljspeech ? AUDIO "/" : "");
    if (*written == '/' && tp_starts_with(written, root)) written += strlen(root);
    const char *end = source->is_ljspeech ? written + strlen(written) : tp_path_extension(written);
    for (const char *at = written; at < end; at++) { /* pathlib drops idle slashes and dots */
        bool starts_part = at == written || at[-1] == '/';
        if (!starts_part || (*at != '/' && !tp_starts_with(at, "./")))
            tp_buf_putc(key, *at);
        else
            at += *at == '.';
    }
}

static tp_status locate_cached(const row *w, const char *folder, const char *ending, tp_buf *path, tp_error *err) {
    tp_buf *key = &w->loaded->scratch;
    tp_buf_clear(key);
    put_key(w->source, tp_line_of(w->scan->verify, w->loaded)->fields[0], key);
    TP_TRY(tp_buf_status(key, err));
    tp_buf_clear(path);
    tp_buf_printf(path, "%s/", folder);
    put_base64(path, key->data, key->size);
    tp_buf_printf(path, "_%s.npy", ending);
    return tp_buf_status(path, err);
}

static bool has_form_of_ids(const reading *r, const tp_ints *ids) {
    size_t n_blanks = 0, n_ends = r->adds_ends ? 2 : 0;
    for (size_t i = 0; i < ids->count; i++) n_blanks += ids->data[i] == r->blank_id;
    return r->vocabulary.size == 0 || n_blanks == (r->adds_blanks ? (ids->count - n_ends + 1) / 2 : 0);
}

/* Leaves in `ids` those of the phonemes that have a sound. */
static tp_status list_sounds(const row *w, tp_ints *ids, tp_error *err) {
    const tp_buf *ipa = &w->loaded->transcript.ipa;
    bool has_lost = false;
    ids->count = 0;
    for (const char *at = ipa->data; at < ipa->data + ipa->size; at += strlen(at) + 1) {
        int64_t id = tp_id_table_find(&w->r->vocabulary, at);
        if (tp_role_at(at) != TP_TOKEN_SOUND) continue;
        if (id < 0 && !has_lost) TP_TRY(report_lost(w, tp_character_at(at), TP_CHARACTER_LETTER, err));
        has_lost |= id < 0;
        if (id >= 0) TP_TRY(tp_ints_push(ids, id, err));
    }
    return TP_OK;
}

/* How many sounds may differ from ours although the text is the same. In plain English only the word after a capital
 * I or A does, since we read the text in lower case. */
static size_t count_excused(const row *w, size_t n_sounds) {
    enum { N_EXCUSED = 2, EXCUSED_PERCENT = 10 };
    bool is_english = tp_language_is(tp_language_of(tp_json_text_of(w->r->config, "phoneme_language")), "en");
    if (!is_english || !tp_is_plain_english(w->text, "")) return N_EXCUSED + n_sounds * EXCUSED_PERCENT / 100;
    size_t count = 0;
    for (const char *at = w->text; *at; at++) count += strchr("IA", *at) && !islower((unsigned char)at[1]);
    return count;
}

static tp_status compare_sounds(const row *w, const tp_ints *fresh, bool *are_alike, tp_error *err) {
    const tp_id_table *vocabulary = &w->r->vocabulary;
    tp_ints *cached = &w->loaded->other_file.ints, sounds = {0};
    tp_status status = TP_OK;
    for (size_t i = 0; i < cached->count; i++)
        for (size_t name = 0; name < vocabulary->names.count && status == TP_OK; name++)
            if (vocabulary->ids.data[name] == cached->data[i] &&
                tp_role_at(tp_names_at(&vocabulary->names, name)) == TP_TOKEN_SOUND)
                status = tp_ints_push(&sounds, cached->data[i], err);
    *are_alike = fresh->count > TP_MAX_COMPARED || tp_sequence_distance(sounds.data, sounds.count, fresh->data,
                                                                        fresh->count) <= count_excused(w, fresh->count);
    tp_ints_free(&sounds);
    return status;
}

static tp_status load_phonemes(const row *w, tp_error *err) {
    const reading *r = w->r;
    tp_loaded *loaded = w->loaded;
    tp_loaded_file *f = &loaded->other_file;
    tp_ipa_count count;
    TP_TRY(tp_ipa_count_of(w->text, tp_json_text_of(r->config, "phoneme_language"), r->phonemizer, &loaded->transcript,
                           &count, err));
    bool has_sounds = count.is_read && r->vocabulary.size > 0, is_read = false;
    if (has_sounds) TP_TRY(list_sounds(w, &loaded->listed_durations, err));
    if (r->phoneme_cache) TP_TRY(locate_cached(w, r->phoneme_cache, "phoneme", &f->path, err));
    if (r->phoneme_cache && !tp_is_missing(f->path.data)) TP_TRY(tp_load_other_ids(w->scan, loaded, &is_read, err));
    if (!is_read) {
        TP_TRY(tp_verify_unchecked(w->scan->verify, err, "the exact tokens, which Coqui's phonemizer will make"));
        return tp_list_check_token_bounds(w->scan, loaded, count_with_extras(r, count.least),
                                          count_with_extras(r, count.most), err);
    }
    for (size_t i = 0; i < f->ints.count; i++) TP_TRY(tp_ints_push(&loaded->listed_tokens, f->ints.data[i], err));
    tp_list_give_ids(loaded, r->n_symbols);
    bool is_current = has_form_of_ids(r, &f->ints);
    if (!has_sounds || loaded->transcript.expansions.count > 0 || tp_has_cleaners_abbreviation(w->text))
        TP_TRY(tp_verify_unchecked(w->scan->verify, err,
                                   "whether cached phonemes are their text's, where it has numbers or abbreviations, "
                                   "or eSpeak NG does not read it"));
    else if (is_current)
        TP_TRY(compare_sounds(w, &loaded->listed_durations, &is_current, err));
    if (is_current) return TP_OK;
    return tp_verify_find(w->scan->verify, TP_ERROR, "stale_cache", loaded->place,
                          "Coqui names its cache by the audio's path, and never remakes it",
                          "delete the folder that phoneme_cache_path names", err,
                          "%s is not of this text and these characters", f->path.data);
}

static tp_status load_text(const row *w, tp_error *err) {
    bool has_words;
    TP_TRY(tp_list_check_words(w->scan, w->loaded, w->text, &has_words, err));
    if (!has_words || !w->r->is_followed) return TP_OK;
    if (w->r->uses_phonemes) return load_phonemes(w, err);
    if (w->r->cleaner && w->r->vocabulary.size > 0) return load_characters(w, err);
    return tp_verify_unchecked(w->scan->verify, err,
                               "the tokens: the text cleaner or the class of characters is not one that we follow");
}

/* ---- Reading a row's files */

static const list_source *source_of(const tp_verify *verify, const tp_sample *sample) {
    return &((const reading *)verify->state)->sources[sample->set];
}

static tp_status put_audio_path(const list_source *source, const char *root, const char *written, tp_buf *path,
                                tp_error *err) {
    if (!source->is_ljspeech) return tp_path_join(root, written, path, err);
    TP_TRY(tp_path_join(root, AUDIO, path, err));
    tp_buf_printf(path, "/%s.wav", written);
    return tp_buf_status(path, err);
}

static tp_status locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    const list_source *source = source_of(verify, loaded->sample);
    TP_TRY(tp_list_locate(verify, loaded, err));
    return put_audio_path(source, source->root, tp_line_of(verify, loaded)->fields[0], &loaded->audio_path, err);
}

/* Energy follows the level, which Coqui may set anew. */
static tp_status begin_scan(tp_scan *scan, tp_error *err) {
    if (!((const reading *)scan->verify->state)->scales_audio || !scan->spectrum.features ||
        !scan->verify->request->deep)
        return TP_OK;
    scan->spectrum.features = 0;
    return tp_verify_unchecked(scan->verify, err, "the content of energy, as Coqui scales the audio");
}

/* Coqui computes a file that is not there. */
static tp_status load_caches(const row *w, tp_error *err) {
    tp_verify *verify = w->scan->verify;
    tp_kind_set kinds = w->scan->set->kinds;
    for (const tp_kind *kind = CACHED; kind < CACHED + TP_COUNT(CACHED); kind++) {
        tp_loaded_file *f = &w->loaded->files[*kind];
        if (!w->r->caches[*kind]) continue;
        TP_TRY(locate_cached(w, w->r->caches[*kind], tp_kind_name(*kind), &f->path, err));
        f->is_absent = !verify->is_own && tp_is_missing(f->path.data);
        if (f->is_absent) kinds &= ~TP_BIT(*kind);
    }
    TP_TRY(tp_load_tensors(w->scan, w->loaded, kinds, kinds, err));
    for (const tp_kind *kind = CACHED; kind < CACHED + TP_COUNT(CACHED) && !w->scan->set->is_validation; kind++) {
        const tp_loaded_file *f = &w->loaded->files[*kind];
        tp_pitch_sums own = {0};
        if (f->values) add_values(&own, f->values, f->n_values);
        pthread_mutex_lock(&verify->lock);
        tp_pitch_sums_add(&w->r->sums[*kind], &own);
        pthread_mutex_unlock(&verify->lock);
    }
    return TP_OK;
}

/* It is listed by the audio's path as Coqui spells that. */
static tp_status load_mask(const row *w, tp_error *err) {
    tp_loaded *loaded = w->loaded;
    const tp_check_item *item = &loaded->from_files;
    const tp_tensor *mask;
    TP_TRY(put_audio_path(w->source, tp_json_text_of(w->source->dataset, "path"),
                          tp_line_of(w->scan->verify, loaded)->fields[0], &loaded->scratch, err));
    int64_t index = tp_id_table_find(&w->r->masked_audio, loaded->scratch.data);
    if (index < 0)
        return tp_loaded_fault(w->scan, loaded, "durations_missing", "add a line for it", err,
                               "meta_file_attn_mask does not list %s", loaded->scratch.data);
    const char *written = w->r->masks.items[index];
    TP_TRY(tp_trainer_path(w->scan->verify, written, &loaded->other_file.path, err));
    TP_TRY(tp_load_other_tensor(w->scan, loaded, &mask, err));
    bool are_tokens_known = item->has_tokens && (w->r->uses_phonemes || !w->r->cleaner->reads_numbers);
    if (!mask || (mask->n_dims == 2 && mask->shape[0] == item->n_frames &&
                  (!are_tokens_known || mask->shape[1] == item->n_tokens)))
        return TP_OK;
    return tp_loaded_fault(w->scan, loaded, "bad_shape", "make the masks again", err,
                           "%s does not have a row for each of %lld frames and a column for each token", written,
                           (long long)item->n_frames);
}

static bool is_ignored(const list_source *source, const tp_list_line *line) {
    const cJSON *names = source->is_ljspeech ? NULL : member(source->dataset, "ignored_speakers");
    for (const cJSON *name = names ? names->child : NULL; name; name = name->next)
        if (cJSON_IsString(name) && strcmp(name->valuestring, line->fields[2]) == 0) return true;
    return false;
}

static bool is_filtered(const row *w) {
    const cJSON *config = w->r->config;
    double n_characters = w->source->is_ljspeech,
           n_samples = (double)w->loaded->info.n_samples; /* that keeps the line's end */
    for (const char *at = w->text; *at; at += tp_utf8_length(at)) n_characters++;
    return (*w->text && n_characters < number_of(config, "min_text_len", 1)) ||
           n_characters > number_of(config, "max_text_len", INFINITY) ||
           n_samples < number_of(config, "min_audio_len", 1) ||
           n_samples > number_of(config, "max_audio_len", INFINITY);
}

static tp_status load_audio(const row *w, tp_chain *audio, tp_error *err) {
    const char *extension = tp_path_extension(w->loaded->audio_path.data);
    TP_TRY(tp_load_recording(w->scan, w->loaded, true, err));
    if (w->loaded->lacks_audio) return TP_OK;
    if (!tp_word_is_listed(extension, strlen(extension), " .wav .flac .mp3 "))
        TP_TRY(tp_loaded_fault(w->scan, w->loaded, "audio_undecodable", "convert it to WAV", err,
                               "Coqui skips all but .wav, .flac and .mp3 files"));
    if (!is_filtered(w)) return tp_load_samples(w->scan, audio, w->loaded, false, err);
    w->loaded->lacks_audio = true;
    w->loaded->from_entry.n_frames = 0;
    w->loaded->sample->is_outside_splits = w->loaded->sample->is_filtered = true;
    return tp_verify_unchecked(w->scan->verify, err, "the clips that Coqui's limits on lengths leave out");
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    const list_source *source = source_of(scan->verify, loaded->sample);
    row w = {scan, scan->verify->state, source, loaded, line->fields[source->is_ljspeech ? 2 : 1]};
    bool is_sound;
    if (is_ignored(source, line)) return TP_OK;
    TP_TRY(tp_list_check_fields(scan, loaded, source->is_ljspeech ? 3 : line->n_usual_fields,
                                source->is_ljspeech ? "id|written text|spoken text, with no other \"|\""
                                                    : "the header has it, with the text in quotes if it has a \"|\"",
                                &is_sound, err));
    if (is_sound) TP_TRY(load_audio(&w, audio, err));
    if (!is_sound || loaded->lacks_audio) return TP_OK;
    if (w.r->is_followed && loaded->from_entry.n_frames > MAX_FRAMES &&
        truth_of(member(w.r->config, "model_args"), "positional_encoding", true))
        TP_TRY(tp_loaded_fault(scan, loaded, "too_long", "cut it into sentences, or set max_audio_len", err,
                               "it has %lld frames, and the model stops at over %d",
                               (long long)loaded->from_entry.n_frames, MAX_FRAMES));
    TP_TRY(load_caches(&w, err));
    TP_TRY(load_text(&w, err));
    return source->has_masks ? load_mask(&w, err) : TP_OK;
}

/* ---- The whole dataset */

/* Coqui measures them only if the folder is not there. */
static tp_status check_statistics(tp_verify *verify, tp_kind kind, tp_error *err) {
    const reading *r = verify->state;
    const char *folder = r->caches[kind], *code = kind == TP_KIND_PITCH ? "pitch_stats" : "energy_stats";
    if (!folder || tp_is_missing(folder)) return TP_OK;
    const char *path = tp_verify_string(verify, "%s/%s.npy", folder, code);
    const char *fix =
        verify->is_own ? NULL : tp_verify_string(verify, "delete %s, so that Coqui makes all of it again", folder);
    double stored[2], fresh[2];
    tp_status status = tp_npy_read_scalars(path, STATISTICS, stored, 2, err);
    if (status == TP_ERR_DATA) {
        tp_error caught = *err;
        tp_split_fix(caught.message);
        return tp_trainer_config_fault(verify, code, fix, err, "%s", caught.message);
    }
    TP_TRY(status);
    if (!isfinite(stored[0]) || !isfinite(stored[1]) || stored[1] <= 0)
        return tp_trainer_config_fault(verify, code, fix, err, "%s has a mean of %g and a deviation of %g", path,
                                       stored[0], stored[1]);
    if (!measure(&r->sums[kind], fresh) ||
        !(fabs(stored[0] - fresh[0]) > fresh[1] / 2 || fabs(log2(stored[1] / fresh[1])) > 1))
        return TP_OK;
    return tp_verify_find(verify, TP_WARNING, code, (tp_place){0}, NULL, fix, err,
                          "%s has a mean of %.4g and a deviation of %.4g, and the cache gives %.4g and %.4g", path,
                          stored[0], stored[1], fresh[0], fresh[1]);
}

typedef struct {
    tp_names speakers;
    tp_id_table keys; /* each with the index of its first sample */
    tp_loaded own, first;
} census;

static tp_status check_key(tp_verify *verify, size_t index, census *c, tp_error *err) {
    const reading *r = verify->state;
    tp_buf *key = &c->own.scratch;
    tp_buf_clear(key);
    put_key(source_of(verify, &verify->samples[index]), r->lists.lines[index].fields[0], key);
    TP_TRY(tp_buf_status(key, err));
    int64_t first = tp_id_table_find(&c->keys, key->data);
    if (first < 0) return tp_id_table_set(&c->keys, key->data, (int64_t)index, err);
    c->own.sample = &verify->samples[index];
    c->first.sample = &verify->samples[first];
    TP_TRY(locate(verify, &c->own, err));
    TP_TRY(locate(verify, &c->first, err));
    if (tp_same_file(c->own.audio_path.data, c->first.audio_path.data)) return TP_OK;
    c->own.sample->rival = (uint32_t)first + 1;
    return tp_verify_find(verify, TP_ERROR, "cache_collision", c->own.place, NULL,
                          "give each dataset its own dataset_name, and each clip its own stem", err,
                          "it has the same cache files as %s", c->first.audio_path.data);
}

static tp_status take_census(tp_verify *verify, census *c, tp_error *err) {
    const reading *r = verify->state;
    size_t n_loaded = 0, n_filtered = 0;
    for (size_t i = 0; i < verify->n_samples; i++) {
        const list_source *source = source_of(verify, &verify->samples[i]);
        const char *speaker = source->is_ljspeech ? "ljspeech" : r->lists.lines[i].fields[2];
        if (!tp_set_of(verify, &verify->samples[i])->is_validation)
            ++*(verify->samples[i].is_filtered ? &n_filtered : &n_loaded);
        if (verify->samples[i].audio_s == 0) continue;
        TP_TRY(tp_names_add(&c->speakers, speaker, NULL, err));
        if (r->has_speakers && has_outer_space(speaker))
            TP_TRY(tp_verify_find(verify, TP_ERROR, "unknown_speaker", tp_list_place(verify, i), NULL,
                                  "remove the space", err,
                                  "the speaker \"%s\" has a space at an end, and Coqui will not find it", speaker));
        if (r->caches[TP_KIND_PITCH] || r->caches[TP_KIND_ENERGY] || r->phoneme_cache)
            TP_TRY(check_key(verify, i, c, err));
    }
    if (n_loaded == 0 && n_filtered > 0)
        TP_TRY(tp_trainer_config_fault(verify, "empty_dataset", "widen the limits", err,
                                       "%s: its limits on the lengths of audio and text leave no clip", r->path));
    size_t count = c->speakers.count;
    if (r->has_speakers && verify->settings.n_speakers > 0 && count > (size_t)verify->settings.n_speakers)
        return tp_trainer_config_fault(verify, "speaker_out_of_range", "start from a model with as many", err,
                                       "the lists name %zu speakers, and the embedding has %d rows", count,
                                       verify->settings.n_speakers);
    if (r->has_speakers || count < 2 || truth_of(r->config, "use_d_vector_file", false)) return TP_OK;
    return tp_verify_find(verify, TP_WARNING, "speakers_ignored", (tp_place){0}, NULL, "turn use_speaker_embedding on",
                          err, "the lists name %zu speakers, and Coqui will take them for one", count);
}

static tp_status check(tp_verify *verify, tp_error *err) {
    if (verify->n_samples == 0 || !((const reading *)verify->state)->is_followed) return TP_OK;
    for (size_t i = 0; i < TP_COUNT(CACHED); i++) TP_TRY(check_statistics(verify, CACHED[i], err));
    census c = {0};
    tp_status status = take_census(verify, &c, err);
    tp_names_free(&c.speakers);
    tp_id_table_free(&c.keys);
    tp_loaded_free(&c.own);
    tp_loaded_free(&c.first);
    return status;
}

static void explain(tp_verify *verify, tp_mismatch *mismatch) {
    const tp_grid *grid = &tp_set_of(verify, &verify->samples[mismatch->sample])->grid;
    int64_t n_whole = tp_resampled_length(mismatch->n_source_samples, mismatch->source_rate_hz, grid->rate_hz);
    if (verify->settings.trim && mismatch->n_frames == tp_grid_frames(grid, n_whole))
        mismatch->cause = "the cache is of the whole clip, and do_trim_silence is on";
}

static void free_reading(void *state) {
    reading *r = state;
    tp_list_free(&r->lists);
    cJSON_Delete(r->config);
    tp_id_table_free(&r->masked_audio);
    tp_strings_free(&r->masks);
    free(r->sources);
    tp_id_table_free(&r->vocabulary);
    tp_phonemizer_destroy(r->phonemizer);
}

static const tp_reader reader = {.name = "Coqui",
                                 .state_bytes = sizeof(reading),
                                 .reads_trainer_config = true,
                                 .recognises = recognises,
                                 .read_index = read_index,
                                 .begin_scan = begin_scan,
                                 .locate = locate,
                                 .load = load,
                                 .check = check,
                                 .explain = explain,
                                 .free_state = free_reading};

static const tp_default defaults[] = {
    {"features", "[pitch,energy]"}, {"durations", "none"}, {"pitch_fmax", "640"}, {"pad_with_space", "false"}, {0}};

/* The mel is that of its FastPitch recipe. */
const tp_trainer tp_coqui = {
    .layout = {"coqui",
               defaults,
               {.has_periodic_hann = true, .log_floor = 1e-8F, .pitch_reflects = true},
               check_settings,
               .wants_running_ipa = true},
    .scheme = {.audio_folder = AUDIO,
               .holds_only_pcm16_wav = true,
               .is_npy = true,
               .put_name = put_name,
               .own_names = {CONFIG, ENERGY_CONFIG, TRAINING_LIST, VALIDATION_LIST}},
    .rules = {.make_id = make_id,
              .needs_speaker_ids = tp_list_names_every_speaker,
              .knows_speakers_by_name = true,
              .spells_tokens = true},
    .check_corpus = check_corpus,
    .take_tokens = take_tokens,
    .write_index = write_index,
    .placed_files = {{CONFIG, tp_json_quote}, {ENERGY_CONFIG, tp_json_quote, .is_optional = true}},
    .remark_on_durations = remark_on_durations,
    .put_command = put_command,
    .without_validation = "so Coqui will hold out one clip in a hundred, or with fewer validate on the training data",
    .reader = &reader,
};
