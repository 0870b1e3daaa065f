/* layout=fastspeech2, for ming024's FastSpeech 2: its preprocessor/preprocessor.py, dataset.py and text/. */
#include "base/order.h"
#include "corpus/pitch_stats.h"
#include "text/pause.h"
#include "trainers/list_reader.h"
#include "trainers/lists.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The trainer's synthesize.py turns punctuation into this, so it is the pause that it must learn. */
#define PAUSE_TOKEN "sp"

#define AUDIO_MARK "-wav-"
#define UNUSED_SPEAKER "unused|" /* and the id. No real speaker has a "|" */
#define STATS_JSON "stats.json"
#define PREPROCESS_YAML "preprocess.yaml"
#define READ_KINDS (TP_BIT(TP_KIND_LOG_MEL) | TP_BIT(TP_KIND_DURATIONS)) /* beside pitch/ and energy/ */

enum { MAX_TOKENS_COUNTED = 10000 };
enum { MAX_ID_BYTES = 240 }; /* of the 255 in a file name, the longest kind and the extension take the rest */

/* ---- Names. Its files are KIND/SPEAKER-KIND-NAME.npy, and an id is the same with the kind "wav". */

typedef struct {
    const char *speaker, *name; /* within the id; only `name` ends with a NUL */
    int speaker_bytes;
} id_parts;

static tp_status make_id(const char *speaker, const char *name, tp_buf *id, tp_error *err) {
    /* With a kind in the speaker's name, two utterances could come to share a file. */
    static const char *const marks[] = {"/", "-wav", "-mel", "-pitch", "-energy", "-duration"};
    for (size_t i = 0; i < TP_COUNT(marks); i++)
        for (const char *at = speaker; (at = strstr(at, marks[i])); at++)
            if (i == 0 || strchr("-", at[strlen(marks[i])]))
                return tp_fail(err, TP_ERR_DATA, "bad_name",
                               "the speaker \"%s\" becomes part of file names, where \"%s\" has a meaning; rename it",
                               speaker, marks[i]);
    if (!tp_list_can_hold(speaker) || !tp_list_can_hold(name))
        return tp_fail(err, TP_ERR_DATA, "bad_name",
                       "the trainer's lists cannot hold the \"|\" or control character in \"%s\"; rename it",
                       tp_list_can_hold(speaker) ? name : speaker);
    tp_buf_clear(id);
    tp_buf_printf(id, "%s" AUDIO_MARK "%s", speaker, name);
    if (id->size <= MAX_ID_BYTES) return tp_buf_status(id, err);
    return tp_fail(err, TP_ERR_DATA, "bad_name",
                   "the speaker and the audio's name are too long for one file name together; shorten \"%s\"", speaker);
}

static id_parts split_id(const char *id) {
    const char *mark = strstr(id, AUDIO_MARK);
    return mark ? (id_parts){id, mark + strlen(AUDIO_MARK), (int)(mark - id)} : (id_parts){id, id, 0};
}

static void put_name(const char *folder, const char *id, tp_buf *path) {
    id_parts parts = split_id(id);
    tp_buf_printf(path, "%.*s-%s-%s", parts.speaker_bytes, parts.speaker, folder, parts.name);
}

/* ---- Limits */

/* Whether the first `size` bytes of `word` are in a list that has a space on each side of every word. */
static bool is_among(const char *word, size_t size, const char *list) {
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, word, size) == 0 && at[1 + size] == ' ') return true;
    return false;
}

static bool is_silence(const char *phone) {
    return !strchr(phone, ' ') && is_among(phone, strlen(phone), " sil sp spn ");
}

/* ARPAbet, pinyin and pauses. */
static bool has_phone(const char *phone) {
    static const char vowels[] = " AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW ";
    static const char consonants[] = " B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH ";
    static const char initials[] = " b c ch d f g h j k l m n p q r rr s sh t w x y z zh ";
    static const char finals[] =
        " a ai an ang ao e ei en eng er i ia ian iang iao ie ii iii in ing iong iou o ong ou u "
        "ua uai uan uang uei uen uo v van ve vn ";
    size_t size = strlen(phone);
    if (size == 0 || strchr(phone, ' ')) return false;
    char last = phone[size - 1]; /* a stress or a tone */
    return is_among(phone, size, vowels) || is_among(phone, size, consonants) || is_among(phone, size, initials) ||
           (last >= '0' && last <= '2' && is_among(phone, size - 1, vowels)) ||
           (last >= '1' && last <= '5' && is_among(phone, size - 1, finals)) || is_silence(phone);
}

static tp_status check_settings(const tp_settings *settings, tp_error *err) {
    tp_kind_set needed = TP_MEL_KINDS | TP_BIT(TP_KIND_PITCH);
    const char *fix = settings->link_audio ? "drop link_audio, as the pauses at each clip's ends are cut off"
                      : (settings->features & needed) != needed ? "keep log_mel, pitch and energy in features"
                                                                : NULL;
    return tp_list_check_settings(settings, fix, err);
}

static tp_status check_corpus(const tp_corpus *corpus, tp_error *err) {
    if (!corpus->has_durations)
        return tp_fail(err, TP_ERR_USAGE, "no_alignments",
                       "FastSpeech 2 trains on stored durations, and no entry has any; give durations=align "
                       "with lexicon=FILE or g2p=espeak, or alignments=FOLDER");
    const char *advice =
        tp_corpus_aligns(corpus) ? "lexicon=FILE of ARPAbet or pinyin, and no tokenizer" : "ARPAbet or pinyin";
    return tp_list_check_symbols(corpus, has_phone, advice, "phones", err);
}

static bool is_dropped(const tp_corpus *corpus, int64_t id) {
    const char *symbol = tp_symbol_name(corpus, id);
    return is_silence(symbol) || tp_label_is_pause(symbol);
}

/* The cut falls on the frame grid, and leaves the most samples that give just the tokens' frames. */
static tp_status drop_outer_pauses(const tp_corpus *corpus, tp_utterance *u, tp_error *err) {
    size_t first = 0, end = u->tokens.count;
    int64_t n_frames_before = 0, n_frames = u->n_frames;
    for (; first < end && is_dropped(corpus, u->tokens.data[first]); first++)
        n_frames_before += u->durations.data[first];
    while (first < end && is_dropped(corpus, u->tokens.data[end - 1])) n_frames -= u->durations.data[--end];
    n_frames -= n_frames_before;
    int64_t start = n_frames_before * corpus->grid.hop_samples, n_samples = n_frames * corpus->grid.hop_samples - 1;
    if (n_samples > u->facts.n_samples - start) n_samples = u->facts.n_samples - start;
    if (n_samples < tp_grid_min_samples(&corpus->grid) || (int64_t)(end - first) > n_frames)
        return tp_fail(
            err, TP_ERR_DATA, "too_short",
            "%s: without the pauses at its ends, which FastSpeech 2 drops, it has %zu tokens in %lld frames; "
            "check its alignment, or remove the entry",
            u->entry.audio_filepath, end - first, (long long)n_frames);
    u->tokens.count = u->durations.count = end - first;
    memmove(u->tokens.data, u->tokens.data + first, u->tokens.count * sizeof *u->tokens.data);
    memmove(u->durations.data, u->durations.data + first, u->durations.count * sizeof *u->durations.data);
    u->facts.n_cut_before = start;
    u->facts.n_cut_after = u->facts.n_samples - start - n_samples;
    u->n_frames = tp_grid_frames(&corpus->grid, n_samples);
    return TP_OK;
}

static tp_status take_tokens(const tp_corpus *corpus, tp_utterance *u, tp_error *err) {
    TP_TRY(drop_outer_pauses(corpus, u, err));
    return tp_list_check_spelling(corpus, u, false, err);
}

/* ---- Pitch and energy */

/* The plain mean of each token's frames, 0 for a token with none. */
static void token_means(const float *frames, const tp_ints *durations, float *means) {
    for (size_t token = 0; token < durations->count; token++) {
        int64_t n_frames = durations->data[token];
        double sum = 0;
        for (int64_t t = 0; t < n_frames; t++) sum += *frames++;
        means[token] = n_frames > 0 ? (float)(sum / (double)n_frames) : 0;
    }
}

/* Fills the zeros in place: linearly, and level at the ends. False with under two voiced frames. */
static bool fill_unvoiced(float *f0_hz, int64_t n_frames) {
    int64_t last = -1, n_voiced = 0;
    for (int64_t t = 0; t < n_frames; t++) {
        if (f0_hz[t] == 0) continue;
        double step_hz = last < 0 ? 0 : ((double)f0_hz[t] - f0_hz[last]) / (double)(t - last);
        for (int64_t gap = last + 1; gap < t; gap++) f0_hz[gap] = (float)(f0_hz[t] - step_hz * (double)(t - gap));
        last = t;
        n_voiced++;
    }
    for (int64_t t = last + 1; t < n_frames && last >= 0; t++) f0_hz[t] = f0_hz[last];
    return n_voiced >= 2;
}

static tp_status take_means(tp_utterance *u, tp_floats *scratch, tp_error *err) {
    if (u->computed & TP_BIT(TP_KIND_TOKEN_ENERGY))
        token_means(u->floats[TP_KIND_ENERGY].data, &u->durations, u->floats[TP_KIND_TOKEN_ENERGY].data);
    if (!(u->computed & TP_BIT(TP_KIND_TOKEN_PITCH))) return TP_OK;
    TP_TRY(tp_floats_resize(scratch, (size_t)u->n_frames, err));
    memcpy(scratch->data, u->floats[TP_KIND_PITCH].data, scratch->count * sizeof *scratch->data);
    if (!fill_unvoiced(scratch->data, u->n_frames))
        return tp_fail(err, TP_ERR_DATA, "no_voiced_frames",
                       "%s: fewer than two frames have a pitch, and FastSpeech 2 needs one for every token; check that "
                       "it is speech, within pitch_fmin to pitch_fmax",
                       u->entry.audio_filepath);
    token_means(scratch->data, &u->durations, u->floats[TP_KIND_TOKEN_PITCH].data);
    return TP_OK;
}

/* Its pitch/ and energy/ hold the token means as (x - mean) / deviation, over the whole corpus. */
typedef struct {
    const char *folder;
    tp_kind means;
    double count, sum, sum_squares; /* of the inliers */
    float min, max;                 /* of all values */
    double mean, deviation;
    tp_floats values;
    tp_pt_encoder encoder;
} variance;

/* As numpy.percentile: linear between neighbours. */
static double quantile(const tp_floats *sorted, double share) {
    double place = share * (double)(sorted->count - 1);
    size_t below = (size_t)place, above = below + (below + 1 < sorted->count);
    return sorted->data[below] + (place - (double)below) * ((double)sorted->data[above] - sorted->data[below]);
}

/* An utterance's inliers lie strictly within its quartiles widened by 1.5 times their range. */
static tp_status add_means(variance *v, const tp_tensor *means, tp_error *err) {
    const float *values = means->data;
    tp_floats *sorted = &v->values;
    TP_TRY(tp_tensor_to_floats(means, sorted, err));
    if (sorted->count == 0) return TP_OK;
    qsort(sorted->data, sorted->count, sizeof *values, tp_compare_floats);
    double lower = quantile(sorted, 0.25), upper = quantile(sorted, 0.75), margin = 1.5 * (upper - lower);
    for (size_t i = 0; i < sorted->count; i++) {
        if (values[i] <= lower - margin || values[i] >= upper + margin) continue;
        v->count++;
        v->sum += values[i];
        v->sum_squares += (double)values[i] * values[i];
    }
    v->min = fminf(v->min, sorted->data[0]);
    v->max = fmaxf(v->max, sorted->data[sorted->count - 1]);
    return TP_OK;
}

/* As scikit-learn's StandardScaler: the population's deviation, and 1 if there is none. */
static void find_scale(variance *v) {
    v->mean = v->count > 0 ? v->sum / v->count : 0;
    double square = v->count > 0 ? v->sum_squares / v->count - v->mean * v->mean : 0;
    v->deviation = square > 1e-12 * v->mean * v->mean ? sqrt(square) : 1;
}

static float scaled(const variance *v, float value) {
    return (float)((value - v->mean) / v->deviation);
}

static tp_status fill_scaled(tp_index_writer *out, tp_error *err) {
    const tp_pt_encoder *encoder = out->topic;
    for (size_t i = 0; i < TP_COUNT(encoder->pieces); i++)
        tp_buf_append(tp_index_text(out), encoder->pieces[i].data, encoder->pieces[i].size);
    return tp_index_drain(out, err);
}

static tp_status write_scaled(tp_index_writer *out, const tp_item *item, variance *v, tp_error *err) {
    tp_tensor means;
    TP_TRY(tp_index_read_back(out, item, v->means, &means, err));
    TP_TRY(tp_tensor_to_floats(&means, &v->values, err));
    for (size_t i = 0; i < v->values.count; i++) v->values.data[i] = scaled(v, v->values.data[i]);
    means.data = v->values.data;
    TP_TRY(tp_npy_encode(&v->encoder, &means, err));
    tp_buf_clear(&out->scratch);
    tp_scheme_put_tensor_name(out->corpus->store->scheme, v->folder, tp_item_id(out->corpus, item), &out->scratch);
    TP_TRY(tp_buf_status(&out->scratch, err));
    return tp_index_write(out, out->scratch.data, fill_scaled, &v->encoder, err);
}

/* As in the trainer, the statistics cover the validation entries too. */
static tp_status write_variance(tp_index_writer *out, variance *v, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const tp_item *end = corpus->items + corpus->n_items;
    TP_TRY(tp_index_make_folder(out, v->folder, err));
    for (const tp_item *item = corpus->items; item < end; item++) {
        tp_tensor means;
        if (!tp_item_is_kept(item)) continue;
        TP_TRY(tp_index_read_back(out, item, v->means, &means, err));
        TP_TRY(add_means(v, &means, err));
    }
    find_scale(v);
    for (const tp_item *item = corpus->items; item < end; item++)
        if (tp_item_is_kept(item)) TP_TRY(write_scaled(out, item, v, err));
    return TP_OK;
}

/* For each, the least and greatest scaled value, then the mean and the deviation. */
static tp_status fill_stats(tp_index_writer *out, tp_error *err) {
    const variance *both = out->topic;
    tp_json json = {.out = tp_index_text(out)};
    tp_json_open(&json, NULL, '{');
    for (const variance *v = both; v < both + 2; v++) {
        double values[] = {scaled(v, v->min), scaled(v, v->max), v->mean, v->deviation};
        tp_json_open(&json, v->folder, '[');
        for (size_t i = 0; i < TP_COUNT(values); i++) tp_json_double(&json, NULL, values[i]);
        tp_json_close(&json, ']');
    }
    tp_json_close(&json, '}');
    return tp_index_drain(out, err);
}

static tp_status write_variances(tp_index_writer *out, tp_error *err) {
    variance both[] = {{"pitch", TP_KIND_TOKEN_PITCH, .min = INFINITY, .max = -INFINITY},
                       {"energy", TP_KIND_TOKEN_ENERGY, .min = INFINITY, .max = -INFINITY}};
    tp_status status = TP_OK;
    for (variance *v = both; v < both + TP_COUNT(both); v++) {
        if (status == TP_OK) status = write_variance(out, v, err);
        tp_floats_free(&v->values);
        tp_pt_encoder_free(&v->encoder);
    }
    return status == TP_OK ? tp_index_write(out, STATS_JSON, fill_stats, both, err) : status;
}

/* ---- The lists, the speakers and the configuration */

static tp_status put_line(tp_index_writer *out, tp_error *err) {
    const tp_item *item = out->topic;
    tp_tensor tokens;
    TP_TRY(tp_index_read_back(out, item, TP_KIND_TOKENS, &tokens, err));
    tp_buf *list = tp_index_text(out);
    id_parts id = split_id(tp_item_id(out->corpus, item));
    tp_buf_printf(list, "%s|%.*s|", id.name, id.speaker_bytes, id.speaker);
    bool has_sp = !out->corpus->settings->symbols || tp_id_table_find(&out->corpus->symbols, PAUSE_TOKEN) >= 0;
    for (int64_t i = 0; i < tokens.shape[0]; i++) {
        const char *phone = tp_symbol_name(out->corpus, ((const int64_t *)tokens.data)[i]);
        tp_buf_printf(list, "%c%s", i ? ' ' : '{', has_sp && strcmp(phone, TP_PAUSE_LABEL) == 0 ? PAUSE_TOKEN : phone);
    }
    tp_buf_puts(list, "}|");
    TP_TRY(tp_item_parse(out->corpus, item, &out->entry, err));
    tp_list_put_remark(list, out->entry.text ? out->entry.text : "");
    tp_buf_putc(list, '\n');
    return TP_OK;
}

/* The trainer sizes its embedding by the number of names, so ids that no speaker has get one too. */
static tp_status name_all_speakers(const tp_corpus *corpus, tp_id_table *table, bool *is_named, tp_buf *name,
                                   tp_error *err) {
    const tp_id_table *known = &corpus->speakers;
    for (size_t i = 0; i < known->names.count; i++) {
        TP_TRY(tp_id_table_set(table, tp_names_at(&known->names, i), known->ids.data[i], err));
        is_named[known->ids.data[i]] = true;
    }
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (!tp_item_is_kept(item)) continue;
        id_parts id = split_id(tp_item_id(corpus, item));
        int64_t speaker = item->speaker < 0 ? 0 : item->speaker;
        tp_buf_clear(name);
        tp_buf_append(name, id.speaker, (size_t)id.speaker_bytes);
        TP_TRY(tp_buf_status(name, err));
        TP_TRY(tp_id_table_set(table, tp_buf_text(name), speaker, err));
        is_named[speaker] = true;
    }
    for (int64_t id = 0; id < known->size && !name->failed; id++) {
        tp_buf_clear(name);
        tp_buf_printf(name, UNUSED_SPEAKER "%lld", (long long)id);
        if (!is_named[id]) TP_TRY(tp_id_table_set(table, tp_buf_text(name), id, err));
    }
    return tp_buf_status(name, err);
}

static tp_status fill_speakers(tp_index_writer *out, tp_error *err) {
    tp_id_table table = {0};
    bool *is_named = calloc((size_t)out->corpus->speakers.size + 1, sizeof *is_named);
    tp_status status =
        is_named ? name_all_speakers(out->corpus, &table, is_named, &out->text, err) : tp_fail_memory(err);
    if (status == TP_OK) status = tp_id_table_encode(&table, tp_index_text(out), err);
    tp_id_table_free(&table);
    free(is_named);
    return status;
}

/* Pinyin is told by its phones, whose finals are in lower case and end in a tone. A table of symbols may hold both it
 * and ARPAbet, so the first utterances' tokens are counted. */
static tp_status find_language(tp_index_writer *out, tp_language *language, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    int64_t n_tokens = 0, n_finals = 0;
    for (size_t i = 0; i < corpus->n_items && n_tokens < MAX_TOKENS_COUNTED; i++) {
        tp_tensor tokens;
        if (!tp_item_is_kept(&corpus->items[i])) continue;
        TP_TRY(tp_index_read_back(out, &corpus->items[i], TP_KIND_TOKENS, &tokens, err));
        for (int64_t t = 0; t < tokens.shape[0]; t++, n_tokens++) {
            const char *phone = tp_symbol_name(corpus, ((const int64_t *)tokens.data)[t]);
            n_finals += has_phone(phone) && phone[0] >= 'a' && strpbrk(phone, "12345");
        }
    }
    *language = tp_alphabet_language(&corpus->text.alphabet);
    if (!language->code[0]) *language = tp_language_of("en");
    if (4 * n_finals > n_tokens) *language = tp_language_of("zh");
    return TP_OK;
}

static tp_status fill_config(tp_index_writer *out, tp_error *err) {
    const tp_settings *settings = out->corpus->settings;
    const char *dir = out->corpus->store->dir.data;
    tp_language language;
    TP_TRY(find_language(out, &language, err));
    const char *own_lexicon =
        tp_language_is(language, "zh") ? "lexicon/pinyin-lexicon-r.txt" : "lexicon/librispeech-lexicon.txt";
    tp_buf *file = tp_index_text(out);
    tp_mel_spec mel = tp_settings_mel(settings);
    tp_buf_puts(file, "dataset: ");
    tp_yaml_quote(file, tp_path_name(dir));
    tp_buf_puts(file, "\npath:\n  lexicon_path: "); /* for synthesis */
    tp_yaml_quote(file, settings->lexicon ? settings->lexicon : own_lexicon);
    tp_buf_puts(file, "\n  preprocessed_path: ");
    tp_yaml_quote(file, dir);
    tp_buf_printf(file,
                  "\npreprocessing:\n"
                  "  text: {text_cleaners: [%s], language: %s}\n"
                  "  audio: {sampling_rate: %d, max_wav_value: 32768.0}\n"
                  "  stft: {filter_length: %d, hop_length: %d, win_length: %d}\n"
                  "  mel: {n_mel_channels: %d, mel_fmin: %.10g, mel_fmax: %.10g}\n"
                  "  pitch: {feature: phoneme_level, normalization: true}\n"
                  "  energy: {feature: phoneme_level, normalization: true}\n",
                  tp_language_is(language, "en") ? "english_cleaners" : "",
                  tp_language_is(language, "no") ? "\"no\"" : language.code, mel.grid.rate_hz, mel.grid.n_fft,
                  mel.grid.hop_samples, mel.grid.win_samples, mel.n_mels, mel.low_hz, mel.high_hz);
    return tp_index_drain(out, err);
}

static tp_status write_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_pitch_stats_write(out, TP_PITCH_STATS_JSON, false, err));
    TP_TRY(tp_index_write_list(out, TP_TRAIN_LIST, true, put_line, err));
    TP_TRY(write_variances(out, err));
    TP_TRY(tp_index_write_list(out, TP_VALIDATION_LIST, !tp_corpus_has_validation(out->corpus), put_line, err));
    return tp_index_write(out, PREPROCESS_YAML, fill_config, NULL, err);
}

static const char *remark_on_durations(const tp_corpus *corpus) {
    (void)corpus;
    return ", without the pauses at each clip's ends";
}

/* ---- Reading */

typedef struct {
    tp_lists lists;
    variance scales[2]; /* of pitch and energy; a deviation is 0 if stats.json is faulty */
} reading;

static bool recognises(tp_verify *verify) {
    const tp_scheme *scheme = &verify->trainer->scheme;
    return tp_folder_has_kind(verify, scheme, TP_KIND_LOG_MEL) && tp_folder_has_kind(verify, scheme, TP_KIND_DURATIONS);
}

static bool take_scale(const cJSON *root, const char *key, variance *scale) {
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(root, key);
    double values[4];
    for (int i = 0; i < 4; i++)
        if (!isfinite(values[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(list, i)))) return false;
    *scale = (variance){.mean = values[2], .deviation = values[3]};
    return cJSON_IsArray(list) && values[0] <= values[1];
}

static tp_status read_stats(const char *path, variance *scales, tp_error *err) {
    cJSON *root = NULL;
    TP_TRY(tp_json_read(path, &root, err));
    bool is_sound = take_scale(root, "pitch", &scales[0]) && take_scale(root, "energy", &scales[1]);
    cJSON_Delete(root);
    if (is_sound) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "pitch_stats",
                   "%s: it does not give \"pitch\" and \"energy\" as [min, max, mean, deviation]; make it again", path);
}

static void put_id(const tp_list_line *line, tp_buf *id) {
    tp_buf_printf(id, "%s" AUDIO_MARK "%s", line->fields[1], line->fields[0]);
}

static tp_status read_index(tp_verify *verify, tp_error *err) {
    static const tp_list_format format = {put_id, READ_KINDS, .spells_tokens = true, .needs_speakers = true};
    tp_status status = read_stats(tp_verify_path(verify, STATS_JSON), ((reading *)verify->state)->scales, err);
    TP_TRY(tp_verify_catch(verify, (tp_place){0}, status, err));
    return tp_list_read_pair(verify, &format, TP_TRAIN_LIST, TP_VALIDATION_LIST, err);
}

/* Pitch and energy have a value for each token or, if the trainer is set to frame_level, for each frame. */
static tp_status load_variance(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, tp_error *err) {
    const variance *scale = &((const reading *)scan->verify->state)->scales[kind == TP_KIND_ENERGY];
    tp_floats *frames = &loaded->frames, *means = &loaded->means;
    TP_TRY(tp_load_token_values(scan, loaded, kind, err));
    if (frames->count == 0 || scale->deviation == 0) return TP_OK;
    if (kind == TP_KIND_PITCH) fill_unvoiced(frames->data, (int64_t)frames->count);
    token_means(frames->data, &loaded->files[TP_KIND_DURATIONS].ints, means->data);
    for (size_t i = 0; i < means->count; i++) means->data[i] = scaled(scale, means->data[i]);
    return tp_check_token_values(scan, loaded, err);
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    (void)audio;
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    if (line->n_fields != 4)
        return tp_list_refuse_fields(scan, loaded, "name|speaker|{phones}|text, with no other \"|\"", err);
    TP_TRY(tp_list_take_speaker_name(scan, loaded, line->fields[1], err));
    TP_TRY(tp_load_recording(scan, loaded, false, err));
    TP_TRY(tp_load_tensors(scan, loaded, scan->set->kinds, READ_KINDS, err));
    if (loaded->from_entry.n_frames == 0) return TP_OK;
    TP_TRY(tp_list_take_phones(scan, loaded, line->fields[2], has_phone, err));
    TP_TRY(load_variance(scan, loaded, TP_KIND_PITCH, err));
    return load_variance(scan, loaded, TP_KIND_ENERGY, err);
}

static const tp_reader reader = {TP_LIST_READER(reading), .recognises = recognises, .read_index = read_index,
                                 .locate = tp_list_locate, .load = load};

static const tp_default defaults[] = {{"features", "[log_mel,pitch,energy]"}, {"tokenizer", "null"}, {0}};

const tp_trainer tp_fastspeech2 = {
    .layout =
        {"fastspeech2", defaults, {TP_TACOTRON_MEL}, check_settings, .wants_arpabet = true, .pause_token = PAUSE_TOKEN},
    .scheme = {.is_npy = true,
               .tensors = {[TP_KIND_LOG_MEL] = {"mel", TP_STORED_TRANSPOSED},
                           [TP_KIND_PITCH] = {"frame_pitch"},
                           [TP_KIND_ENERGY] = {"frame_energy"},
                           [TP_KIND_DURATIONS] = {"duration"}},
               .put_name = put_name,
               .own_names = {"pitch", "energy", TP_TRAIN_LIST, TP_VALIDATION_LIST, STATS_JSON, PREPROCESS_YAML},
               .index_folders = {"pitch", "energy"}},
    .rules = {.make_id = make_id, .unused_speaker = UNUSED_SPEAKER, .spells_tokens = true, .cuts_outer_pauses = true},
    .check_corpus = check_corpus,
    .take_tokens = take_tokens,
    .take_features = take_means,
    .write_index = write_index,
    .fill_speakers = fill_speakers,
    .placed_files = {{PREPROCESS_YAML, tp_yaml_quote}},
    .remark_on_durations = remark_on_durations,
    .without_validation = "so the training data will serve as one",
    .reader = &reader,
};
