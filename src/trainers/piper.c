/* layout=piper, for Piper 1.8's piper.train: its vits/dataset.py, vits/utils.py and phoneme_ids.py. */
#include "base/hash.h"
#include "base/words.h"
#include "corpus/entry_text.h"
#include "text/ipa_count.h"
#include "text/unicode.h"
#include "trainers/list_reader.h"
#include "trainers/list_syntax.h"
#include "trainers/lists.h"
#include "trainers/trainer_config.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ARGS "piper.args"
#define LIST "metadata.csv"
#define HELD_OUT_LIST "metadata_val.csv" /* which Piper does not read */
#define AUDIO "wavs"
#define CACHES "piper_cache"
#define VOICE_CONFIG "voice.json"

enum { SEGMENT_SAMPLES = 8192, N_SYMBOLS = 256, BATCH_SIZE = 32, KEY_CHARACTERS = 50 };
enum { FIRST_UPSAMPLING = 8 * 8 }; /* of its generator's three layers */

/* ---- Its voices and tokens */

/* Those of the eSpeak NG that it carries. */
static const char VOICES[] =
    " ab af am an ar as az ba be bg bn bpy bs ca ca-ba ca-nw ca-va chr cmn cmn-latn-pinyin crh cs cv cy da de el en "
    "en-029 en-gb-scotland en-gb-x-gbclan en-gb-x-gbcwmd en-gb-x-rp en-shaw en-us en-us-nyc eo es es-419 et eu fa "
    "fa-latn fi fo fr fr-be fr-ch ga gd gn grc gu hak haw he hi hr ht hu hy hyw ia id io is it ja jbo ka kaa kk kl kn "
    "ko kok ku ky la lb lfn lt ltg lv mi mk ml mn mr ms mt mto my nb nci ne nl nog om or pa pap pl ps pt pt-br qu quc "
    "ro ru ru-cl ru-lv rup sd shn si sk sl smj sq sr sv sw ta te th ti tk tn tr tt ug uk ur uz vi vi-vn-x-central "
    "vi-vn-x-south yue ";

typedef struct {
    char name[24]; /* "" for none */
} voice;

/* The voice for the tag, or for the longest start of it that has one. Its "en" is British, and ours American. */
static voice voice_for(const char *tag) {
    static const char *const others[][2] = {{"en", "en-us"}, {"zh", "cmn"}, {"no", "nb"}, {"es-mx", "es-419"}};
    voice v;
    snprintf(v.name, sizeof v.name, "%s", tag);
    for (char *at = v.name; *at; at++) *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    bool has_region = strchr(v.name, '-');
    for (char *end = v.name + strlen(v.name); end; end = strrchr(v.name, '-')) {
        *end = '\0';
        for (size_t i = has_region ? 1 : 0; i < TP_COUNT(others); i++)
            if (strcmp(v.name, others[i][0]) == 0) snprintf(v.name, sizeof v.name, "%s", others[i][1]);
        if (tp_word_is_listed(v.name, strlen(v.name), VOICES)) return v;
    }
    return (voice){""};
}

/* "" if it is not known, or the entries differ. */
static const char *language_of(const tp_corpus *corpus) {
    if (corpus->settings->language) return corpus->settings->language;
    return corpus->text.alphabet.entries_disagree ? "" : tp_buf_text(&corpus->text.first_language);
}

/* A sentence of n phonemes becomes 2n + 3 ids. */
static tp_ipa_count ids_for(tp_ipa_count phonemes, const char *text) {
    int64_t n_sentences = 1;
    for (; *text; text++) n_sentences += strchr(".?!", *text) && text[1] == ' ';
    return (tp_ipa_count){2 * phonemes.least + 3, 2 * phonemes.most + 3 * n_sentences, phonemes.is_read};
}

/* Few texts come near the limit, so eSpeak NG is loaded only for those. */
static tp_status count_ids(const char *text, const char *language, int64_t n_frames, tp_ipa_count *count,
                           tp_error *err) {
    tp_ipa_count phonemes = tp_ipa_guess(text);
    *count = ids_for(phonemes, text);
    if (count->most <= n_frames) return TP_OK;
    tp_phonemizer *phonemizer;
    tp_transcript transcript = {0};
    TP_TRY(tp_ipa_counter_create(language, &phonemizer, err));
    tp_status status = tp_ipa_count_of(text, language, phonemizer, &transcript, &phonemes, err);
    tp_transcript_free(&transcript);
    tp_phonemizer_destroy(phonemizer);
    *count = ids_for(phonemes, text);
    return status;
}

/* ---- Limits */

static tp_status check_settings(const tp_settings *settings, tp_error *err) {
    const char *fix = tp_settings_grid(settings).hop_samples % (2 * FIRST_UPSAMPLING) != 0
                          ? "set hop_length to 256, or another multiple of 128"
                      : settings->durations != TP_DURATIONS_NONE ? "set durations=none, as it learns its own"
                      : settings->g2p != TP_G2P_NONE || settings->lexicon || settings->tokenizer || settings->symbols
                          ? "leave out g2p, lexicon, tokenizer and symbols, as it makes its own phonemes"
                          : NULL;
    return tp_list_check_settings(settings, fix, err);
}

static tp_status check_corpus(const tp_corpus *corpus, tp_error *err) {
    const char *language = language_of(corpus);
    if (!*language)
        return tp_fail(
            err, TP_ERR_USAGE, "g2p_language",
            "Piper reads all the texts in one language, which must be known; add language=TAG, such as language=en");
    if (voice_for(language).name[0]) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "g2p_language",
                   "Piper's eSpeak NG has no voice for the language \"%.*s\"; give language=TAG with one that "
                   "`espeak-ng --voices` lists",
                   TP_CUT(language, 40));
}

static tp_status check_text(const tp_corpus *corpus, const tp_utterance *u, const char *text, tp_error *err) {
    const char *audio = u->entry.audio_filepath, *language = language_of(corpus),
               *own = tp_entry_language(corpus, &u->entry);
    if (!tp_has_word(text))
        return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no words; add \"text\", or remove the entry",
                       audio);
    if (own && !tp_language_is(tp_language_of(own), tp_language_of(language).code))
        return tp_fail(
            err, TP_ERR_DATA, "g2p_language",
            "%s: its language is %.*s, and Piper would read it as %s; build each language into a folder of its own",
            audio, TP_CUT(own, 40), language);
    tp_ipa_count count;
    TP_TRY(count_ids(text, language, u->n_frames, &count, err));
    if (count.most <= u->n_frames) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "too_many_tokens",
                   "%s: Piper will make %lld to %lld tokens of the text, and each needs one of the audio's %lld "
                   "frames; check that the transcript belongs to this clip%s",
                   audio, (long long)count.least, (long long)count.most, (long long)u->n_frames,
                   count.is_read ? "" : ", or install eSpeak NG for a closer count");
}

static tp_status take_tokens(const tp_corpus *corpus, tp_utterance *u, tp_error *err) {
    if (!tp_list_can_hold(tp_item_id(corpus, u->item)) || !tp_list_can_hold(tp_speaker_name(corpus, u->item->speaker)))
        return tp_fail(
            err, TP_ERR_DATA, "bad_name",
            "%s: the list cannot hold the \"|\" or control character in its name or its speaker's; rename it",
            u->entry.audio_filepath);
    return check_text(corpus, u, u->spoken, err);
}

/* ---- The list and the arguments */

static tp_status put_row(tp_index_writer *out, const tp_item *item, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    tp_buf *list = tp_index_text(out);
    TP_TRY(tp_index_read_entry(out, item, err));
    tp_buf_clear(&out->scratch);
    tp_buf_printf(&out->scratch, "%s.wav", tp_item_id(corpus, item));
    TP_TRY(tp_buf_status(&out->scratch, err));
    tp_list_put_csv_field(list, out->scratch.data);
    tp_buf_putc(list, '|');
    if (corpus->speakers.size > 1) {
        tp_list_put_csv_field(list, tp_speaker_name(corpus, item->speaker));
        tp_buf_putc(list, '|');
    }
    tp_list_put_csv_field(list, tp_buf_text(&out->transcript.spoken));
    tp_buf_putc(list, '\n');
    return tp_index_drain(out, err);
}

static tp_status put_held_out_row(tp_index_writer *out, tp_error *err) {
    return put_row(out, out->topic, err);
}

static tp_status fill_list(tp_index_writer *out, tp_error *err) {
    const tp_ints *rows = out->topic;
    for (size_t i = 0; i < rows->count; i++) TP_TRY(put_row(out, &out->corpus->items[rows->data[i]], err));
    return TP_OK;
}

static int compare_speakers(const void *a, const void *b, void *items) {
    const tp_item *x = (const tp_item *)items + *(const int64_t *)a, *y = (const tp_item *)items + *(const int64_t *)b;
    return x->speaker != y->speaker ? x->speaker - y->speaker : (x > y) - (x < y);
}

/* Piper numbers the speakers as they first appear, so this order gives them our ids. */
static tp_status order_rows(const tp_corpus *corpus, tp_ints *rows, tp_error *err) {
    for (size_t i = 0; i < corpus->n_items; i++)
        if (tp_item_is_kept(&corpus->items[i]) && tp_item_is_training(corpus, &corpus->items[i]))
            TP_TRY(tp_ints_push(rows, (int64_t)i, err));
    if (rows->count > 0) qsort_r(rows->data, rows->count, sizeof *rows->data, compare_speakers, corpus->items);
    return TP_OK;
}

/* Piper trusts any cache file that has a row's number and first words. So each dataset gets a cache of its own, named
 * by all that those files depend on. */
static tp_status hash_rows(tp_index_writer *out, const tp_ints *rows, uint64_t *hash, int64_t *n_least_samples,
                           tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    int grid[] = {corpus->grid.n_fft, corpus->grid.win_samples, corpus->grid.hop_samples};
    *hash = tp_hash_bytes(tp_hash_text(0, voice_for(language_of(corpus)).name), grid, sizeof grid);
    for (size_t i = 0; i < rows->count; i++) {
        const tp_item *item = &corpus->items[rows->data[i]];
        const tp_clip_facts *facts = &tp_item_record(corpus, item)->facts;
        TP_TRY(tp_index_read_entry(out, item, err));
        *hash = tp_hash_text(tp_hash_bytes(*hash, &facts->audio_key, sizeof facts->audio_key),
                             tp_buf_text(&out->transcript.spoken));
        if (facts->n_samples < *n_least_samples) *n_least_samples = facts->n_samples;
    }
    return TP_OK;
}

static void put_model_args(const tp_corpus *corpus, int64_t n_segment_samples, tp_buf *file) {
    tp_mel_spec mel = tp_settings_mel(corpus->settings);
    int hop = mel.grid.hop_samples;
    tp_buf_printf(file, "--model.num_speakers=%lld\n--model.sample_rate=%d\n", (long long)tp_corpus_n_speakers(corpus),
                  mel.grid.rate_hz);
    tp_buf_printf(file, "--model.filter_length=%d\n--model.win_length=%d\n--model.hop_length=%d\n", mel.grid.n_fft,
                  mel.grid.win_samples, hop);
    tp_buf_printf(file, "--model.segment_size=%lld\n--model.mel_channels=%d\n--model.mel_fmin=",
                  (long long)n_segment_samples / hop * hop, mel.n_mels);
    tp_put_double(file, mel.low_hz);
    tp_buf_puts(file, "\n--model.mel_fmax=");
    tp_put_double(file, mel.high_hz);
    tp_buf_putc(file, '\n');
    if (hop != 4 * FIRST_UPSAMPLING)
        tp_buf_printf(file, "--model.upsample_rates=(8,8,%d)\n--model.upsample_kernel_sizes=(16,16,%d)\n",
                      hop / FIRST_UPSAMPLING, 2 * hop / FIRST_UPSAMPLING);
}

/* It stops at a batch whose clips are all shorter than a segment, so that is no longer than the shortest clip. Its own
 * trimming is off, as that would undo these checks. */
static tp_status fill_args(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const char *dir = corpus->store->dir.data;
    tp_buf *file = tp_index_text(out);
    uint64_t hash;
    int64_t n_segment_samples = SEGMENT_SAMPLES;
    TP_TRY(hash_rows(out, out->topic, &hash, &n_segment_samples, err));
    tp_buf_printf(file, "--data.voice_name=voice\n--data.csv_path=%s/" LIST "\n--data.audio_dir=%s/" AUDIO "\n", dir,
                  dir);
    tp_buf_printf(file, "--data.cache_dir=%s/" CACHES "/%016" PRIx64 "\n--data.config_path=%s/" VOICE_CONFIG "\n", dir,
                  hash, dir);
    tp_buf_printf(file, "--data.espeak_voice=%s\n--data.trim_silence=false\n", voice_for(language_of(corpus)).name);
    put_model_args(corpus, n_segment_samples, file);
    return tp_index_drain(out, err);
}

static tp_status write_index(tp_index_writer *out, tp_error *err) {
    tp_ints rows = {0};
    tp_status status = order_rows(out->corpus, &rows, err);
    if (status == TP_OK) status = tp_index_write(out, LIST, fill_list, &rows, err);
    if (status == TP_OK) status = tp_index_write(out, ARGS, fill_args, &rows, err);
    tp_ints_free(&rows);
    if (status != TP_OK || !tp_corpus_has_validation(out->corpus)) return status;
    return tp_index_write_list(out, HELD_OUT_LIST, false, put_held_out_row, err);
}

static tp_status put_command(const tp_corpus *corpus, tp_buf *command, tp_error *err) {
    tp_buf_puts(command, "xargs -d '\\n' -a ");
    tp_shell_word(command, corpus->store->dir.data);
    tp_buf_puts(command, "/" ARGS " python3 -m piper.train fit");
    return tp_buf_status(command, err);
}

static const char *remark_on_durations(const tp_corpus *corpus) {
    (void)corpus;
    return "; Piper learns its own";
}

/* ---- Reading its arguments */

/* In the order of their ids: the blank, the start and the end of a sentence, and the phonemes. */
static const char SYMBOLS[] =
    "_^$ "
    "!'(),-.:;?"
    "abcdefhijklmnopqrstuvwxyzæçðøħŋœǀǁǂǃɐɑɒɓɔɕɖɗɘəɚɛɜɞɟɠɡɢɣɤɥɦɧɨɪɫɬɭɮɯɰɱɲɳɴɵɶɸɹɺɻɽɾʀʁʂʃʄʈʉʊʋʌʍʎʏʐʑʒʔʕʘʙʛʜʝʟʡʢʲ"
    "ˈˌːˑ˞βθχᵻⱱ0123456789\u0327\u0303\u032a\u032f\u0329ʰˤε↓#\"↑\u033a\u033bgʦX\u031d\u030aɝʷ";

typedef enum { FROM_ESPEAK, FROM_CHARACTERS, FROM_IDS, FROM_OTHER_PHONEMIZER } id_source;

typedef struct {
    tp_lists lists;
    tp_strings arguments; /* each key, and then its value */
    tp_hydra_command file;
    tp_yaml yaml;

    const char *audio_dir, *cache_dir; /* the second is NULL if there is no such folder */
    const char *voice;
    id_source source;
    bool trims;
    int64_t n_symbols, n_speakers, n_segment_samples, batch_size;
    tp_id_table symbols; /* each one's place in symbol_ids, where its ids end with -1 */
    tp_ints symbol_ids;
    tp_names speakers; /* by id */
} reading;

static const tp_trainer_config_form config_form = {ARGS, ".args", ".yaml", "csv_path"};

static bool recognises(tp_verify *verify) {
    return tp_trainer_config_find(verify, &config_form) != NULL;
}

/* A line is --KEY=VALUE, or as in a shell script --KEY VALUE, perhaps with quotes and a last backslash. */
static void take_argument(char *line, tp_strings *arguments) {
    line += strspn(line, " \t");
    if (!tp_starts_with(line, "--")) return;
    size_t key_bytes = strcspn(line, "= \t");
    char *value = line + key_bytes + strspn(line + key_bytes, "= \t"), *end = value + strlen(value);
    while (end > value && strchr(" \t\r\\", end[-1])) end--;
    bool is_quoted = end - value >= 2 && strchr("'\"", *value) && end[-1] == *value;
    tp_strings_add(arguments, "%.*s", (int)key_bytes - 2, line + 2);
    tp_strings_add(arguments, "%.*s", (int)(end - value) - 2 * is_quoted, value + is_quoted);
}

static tp_status read_arguments(reading *r, const char *path, tp_error *err) {
    if (strcmp(tp_path_extension(path), ".yaml") == 0 || strcmp(tp_path_extension(path), ".yml") == 0) {
        TP_TRY(tp_hydra_command_read(path, NULL, 0, &r->file, err));
        tp_yaml_open(&r->yaml, &r->file);
        return TP_OK;
    }
    tp_buf text = {0};
    tp_status status = tp_file_read(path, SIZE_MAX, &text, err);
    for (char *rest = text.data, *line; status == TP_OK && (line = strsep(&rest, "\n"));)
        take_argument(line, &r->arguments);
    tp_buf_free(&text);
    return status == TP_OK ? tp_strings_status(&r->arguments, err) : status;
}

static const char *text_argument(reading *r, const char *key, const char *fallback) {
    const tp_node *node = r->file.config ? tp_yaml_peek(&r->yaml, "", key) : NULL;
    const char *value = node ? node->text : fallback;
    for (size_t i = 0; i + 1 < r->arguments.count; i += 2)
        if (strcmp(r->arguments.items[i], key) == 0) value = r->arguments.items[i + 1];
    return value && strcmp(value, "null") == 0 ? fallback : value;
}

static tp_status read_number(tp_verify *verify, const char *key, int64_t *number, tp_error *err) {
    const char *text = text_argument(verify->state, key, NULL);
    double value;
    if (!text) return TP_OK;
    if (!tp_parse_double(text, &value) || value != floor(value) || value < 1 || value > INT32_MAX)
        return tp_trainer_config_fault(verify, "bad_setting", "give a whole number above 0", err, "%s is \"%.*s\"", key,
                                       TP_CUT(text, 40));
    *number = (int64_t)value;
    return TP_OK;
}

static tp_status read_numbers(tp_verify *verify, tp_error *err) {
    static const struct {
        const char *theirs, *ours;
        int usual;
    } grid[] = {{"model.sample_rate", "sample_rate", 22050},
                {"model.filter_length", "n_fft", 1024},
                {"model.win_length", "win_length", 1024},
                {"model.hop_length", "hop_length", 256}};
    reading *r = verify->state;
    for (size_t i = 0; i < TP_COUNT(grid); i++) {
        int64_t value = grid[i].usual;
        TP_TRY(read_number(verify, grid[i].theirs, &value, err));
        TP_TRY(tp_trainer_config_take(verify, grid[i].ours, (double)value, err));
    }
    if (!verify->is_own) TP_TRY(tp_trainer_config_take(verify, "highfreq", NAN, err));
    r->n_symbols = N_SYMBOLS, r->n_speakers = 1, r->n_segment_samples = SEGMENT_SAMPLES, r->batch_size = BATCH_SIZE;
    TP_TRY(read_number(verify, "data.num_symbols", &r->n_symbols, err));
    TP_TRY(read_number(verify, "model.num_speakers", &r->n_speakers, err));
    TP_TRY(read_number(verify, "model.segment_size", &r->n_segment_samples, err));
    if (verify->settings.n_symbols) r->n_symbols = verify->settings.n_symbols;
    if (verify->settings.n_speakers) r->n_speakers = verify->settings.n_speakers;
    return read_number(verify, "data.batch_size", &r->batch_size, err);
}

/* The rates are a YAML list, or Python's text for a tuple. */
static tp_status check_upsampling(tp_verify *verify, tp_error *err) {
    static const char key[] = "model.upsample_rates";
    reading *r = verify->state;
    size_t n_listed = r->file.config && tp_yaml_peek(&r->yaml, "", key) ? tp_yaml_count(&r->yaml, "", key) : 0;
    const char *text = n_listed > 1 ? "" : text_argument(r, key, "(8,8,4)");
    double product = 1;
    for (char *end; text && *(text += strcspn(text, "0123456789")); text = end)
        product *= (double)strtol(text, &end, 10);
    for (size_t i = 0; i < n_listed && n_listed > 1; i++)
        product *= tp_yaml_number(&r->yaml, tp_yaml_item(&r->yaml, "", key, i), "", 1);
    int hop_samples = tp_settings_grid(&verify->settings).hop_samples;
    if (product == hop_samples) return TP_OK;
    return tp_trainer_config_fault(
        verify, "settings_disagree",
        "give model.upsample_rates that multiply to model.hop_length, and kernel sizes of twice those", err,
        "the generator makes %g samples of each frame, and the hop is %d", product, hop_samples);
}

static tp_status take_symbol_map(reading *r, const char *path, const cJSON *map, tp_error *err) {
    for (const cJSON *symbol = cJSON_IsObject(map) ? map->child : NULL; symbol; symbol = symbol->next) {
        TP_TRY(tp_id_table_set(&r->symbols, symbol->string, (int64_t)r->symbol_ids.count, err));
        for (const cJSON *id = cJSON_IsArray(symbol) ? symbol->child : symbol; id; id = id == symbol ? NULL : id->next)
            TP_TRY(
                tp_ints_push(&r->symbol_ids, cJSON_IsNumber(id) && id->valueint >= 0 ? id->valueint : INT32_MAX, err));
        TP_TRY(tp_ints_push(&r->symbol_ids, -1, err));
    }
    for (const char *at = "_^$"; *at; at++)
        if (tp_id_table_find(&r->symbols, tp_character_at(at).text) < 0)
            return tp_fail(err, TP_ERR_DATA, "bad_table",
                           "%s: it has no id for \"%c\"; give an object from each phoneme, and _, ^ and $, to its ids",
                           path, *at);
    return TP_OK;
}

static tp_status read_symbols(tp_verify *verify, tp_error *err) {
    reading *r = verify->state;
    const char *written = text_argument(r, "data.phonemes_path", NULL);
    for (const char *at = SYMBOLS; !written && *at; at += tp_utf8_length(at)) {
        TP_TRY(tp_id_table_set(&r->symbols, tp_character_at(at).text, (int64_t)r->symbol_ids.count, err));
        TP_TRY(tp_ints_push(&r->symbol_ids, (int64_t)r->symbol_ids.count / 2, err));
        TP_TRY(tp_ints_push(&r->symbol_ids, -1, err));
    }
    if (!written) return TP_OK;
    const char *path = tp_trainer_config_path(verify, written);
    cJSON *map = NULL;
    tp_status status = tp_json_read(path, &map, err);
    if (status == TP_OK) status = take_symbol_map(r, path, map, err);
    cJSON_Delete(map);
    if (status != TP_OK) r->source = FROM_OTHER_PHONEMIZER;
    return tp_findings_catch(&verify->findings, (tp_place){0}, status, err);
}

/* Piper writes the voice's configuration on each run, so until the next one that tells how the cache was made. */
static tp_status check_cached_voice(tp_verify *verify, tp_error *err) {
    reading *r = verify->state;
    const char *written = text_argument(r, "data.config_path", NULL);
    if (!r->cache_dir || r->source != FROM_ESPEAK) return TP_OK;
    cJSON *config = NULL;
    tp_status status = written ? tp_json_read(tp_trainer_config_path(verify, written), &config, err) : TP_OK;
    const char *earlier = tp_json_text_of(cJSON_GetObjectItemCaseSensitive(config, "espeak"), "voice");
    if (status != TP_ERR_SYSTEM && *earlier && strcmp(earlier, r->voice) != 0)
        status = tp_trainer_config_fault(
            verify, "stale_cache", tp_verify_string(verify, "delete %s", r->cache_dir), err,
            "the cache was made with the voice %s, and Piper will not remake it for %s", earlier, r->voice);
    else if (status != TP_ERR_SYSTEM)
        status = tp_verify_unchecked(verify, err,
                                     "whether the cached phonemes are from a run before the last, with another voice");
    cJSON_Delete(config);
    return status;
}

static tp_status read_phonemes_form(tp_verify *verify, tp_error *err) {
    reading *r = verify->state;
    const char *type = text_argument(r, "data.phoneme_type", "espeak");
    r->voice = text_argument(r, "data.espeak_voice", verify->settings.language ? verify->settings.language : "");
    r->source = strcmp(text_argument(r, "data.dataset_type", ""), "phoneme_ids") == 0 ? FROM_IDS
                : strcmp(type, "text") == 0                                           ? FROM_CHARACTERS
                : strcmp(type, "espeak") == 0                                         ? FROM_ESPEAK
                                                                                      : FROM_OTHER_PHONEMIZER;
    TP_TRY(read_symbols(verify, err));
    if (r->source != FROM_ESPEAK) return TP_OK;
    if (tp_language_of(r->voice).code[0] && !voice_for(r->voice).name[0]) /* other names may be a voice's file */
        TP_TRY(tp_trainer_config_fault(verify, "bad_setting",
                                       "set data.espeak_voice to the language's tag, such as en-us", err,
                                       "Piper's eSpeak NG has no voice \"%.*s\"", TP_CUT(r->voice, 40)));
    if (r->n_symbols < (int64_t)r->symbols.names.count)
        TP_TRY(tp_verify_find(verify, TP_WARNING, "token_out_of_range", (tp_place){0}, NULL,
                              "set data.num_symbols to 256", err,
                              "the embedding has %lld rows, and the table of phonemes %zu", (long long)r->n_symbols,
                              r->symbols.names.count));
    return check_cached_voice(verify, err);
}

static tp_status read_rows(tp_verify *verify, const char *list, tp_error *err) {
    static const tp_list_format format = {.put_id = tp_list_put_stem, .is_csv = true};
    reading *r = verify->state;
    bool has_held_out = verify->is_own && tp_verify_holds(verify, HELD_OUT_LIST);
    TP_TRY(tp_list_read_paths(verify, &format, list, has_held_out ? tp_verify_path(verify, HELD_OUT_LIST) : NULL, err));
    for (tp_sample_set *set = verify->sets; set < verify->sets + verify->n_sets; set++)
        set->converts_audio = set->reads_any_format = true;
    for (size_t i = 0; i < verify->n_samples; i++)
        if (!tp_set_of(verify, &verify->samples[i])->is_validation && r->lists.lines[i].n_fields > 2)
            TP_TRY(tp_names_add(&r->speakers, r->lists.lines[i].fields[1], NULL, err));
    return TP_OK;
}

/* Without a configuration, Piper's defaults hold for the folder's metadata.csv. */
static tp_status read_index(tp_verify *verify, tp_error *err) {
    reading *r = verify->state;
    const char *path = tp_trainer_config_find(verify, &config_form);
    if (!path && (verify->is_own || verify->settings.trainer_config)) {
        TP_TRY(tp_trainer_config_need(verify, &config_form, &path, err));
        return TP_OK;
    }
    if (path) TP_TRY(read_arguments(r, path, err));
    TP_TRY(read_numbers(verify, err));
    if (path) TP_TRY(check_upsampling(verify, err));
    const char *list = tp_trainer_config_path(verify, text_argument(r, "data.csv_path", LIST));
    const char *audio =
        text_argument(r, "data.audio_dir", !path && tp_is_folder(tp_verify_path(verify, AUDIO)) ? AUDIO : NULL);
    const char *cache = text_argument(r, "data.cache_dir", NULL);
    r->audio_dir = audio ? tp_trainer_config_path(verify, audio)
                         : tp_verify_string(verify, "%.*s.", (int)(tp_path_name(list) - list), list);
    if (cache && tp_is_folder(cache = tp_trainer_config_path(verify, cache))) r->cache_dir = cache;
    r->trims = strcasecmp(text_argument(r, "data.trim_silence", "true"), "false") != 0;
    TP_TRY(read_phonemes_form(verify, err));
    if (r->file.config) TP_TRY(tp_yaml_status(&r->yaml, err));
    bool has_grid;
    TP_TRY(tp_trainer_config_check_grid(verify, &has_grid, err));
    return has_grid ? read_rows(verify, list, err) : TP_OK;
}

/* ---- Reading its cache */

typedef struct {
    const tp_scan *scan;
    const reading *r;
    tp_loaded *loaded;
    const char *text;
    size_t stem_bytes; /* of the path of its cache files; 0 if it has none */
} row;

/* As pathvalidate leaves a file's name. */
static void put_sanitised(tp_buf *key, const char *text) {
    enum { MAX_NAME_BYTES = 255 };
    size_t start = key->size;
    for (; *text && key->size - start + tp_utf8_length(text) <= MAX_NAME_BYTES; text += tp_utf8_length(text))
        if ((unsigned char)*text >= ' ' && !strchr("\x7f\\:*?\"<>|/", *text) && (*text != ' ' || key->size > start))
            tp_buf_append(key, text, tp_utf8_length(text));
    while (key->size > start && strchr(" .", key->data[key->size - 1])) tp_buf_truncate(key, key->size - 1);
    if (key->size > start && tp_word_is_listed(key->data + start, key->size - start, " con prn aux nul "))
        tp_buf_putc(key, '_');
}

static tp_status find_cache_stem(row *w, tp_error *err) {
    const tp_check_item *item = &w->loaded->from_files;
    tp_buf *path = &w->loaded->other_file.path;
    if (!w->r->cache_dir || w->scan->set->is_validation) return TP_OK;
    tp_buf_printf(path, "%s/", w->r->cache_dir);
    w->stem_bytes = path->size;
    tp_buf_printf(path, "%zu_", (size_t)(w->loaded->sample - w->scan->samples) + 1);
    if (item->has_speaker) tp_buf_printf(path, "%lld_", (long long)item->speaker_id);
    put_sanitised(path, w->text);
    TP_TRY(tp_buf_status(path, err));
    for (int i = 0; i < KEY_CHARACTERS && w->stem_bytes < path->size; i++)
        w->stem_bytes += tp_utf8_length(path->data + w->stem_bytes);
    return TP_OK;
}

/* Leaves its path in other_file. */
static bool is_cached(const row *w, const char *ending) {
    tp_buf *path = &w->loaded->other_file.path;
    if (w->stem_bytes == 0) return false;
    tp_buf_truncate(path, w->stem_bytes);
    tp_buf_puts(path, ending);
    return path->failed || !tp_is_missing(path->data);
}

static tp_status report_stale(const row *w, const char *what, tp_error *err) {
    return tp_verify_find(w->scan->verify, TP_ERROR, "stale_cache", w->loaded->place,
                          "Piper names its cache by a row's number and first words, and never remakes it",
                          "delete the folder that data.cache_dir names", err, "%s %s", w->loaded->other_file.path.data,
                          what);
}

/* Whether the cached samples are all of the recording's or, if Piper trims, a stretch of them. */
static bool is_cut_from(const float *cached, int64_t n_cached, const tp_chain *audio, bool may_be_part) {
    const float tolerance = 2e-3F; /* for another decoder or resampler */
    int64_t n_spare = audio->n_samples - n_cached, loudest = 0;
    if (n_cached < 2 || n_spare < -1 || (n_spare > 1 && !may_be_part)) return false;
    n_cached -= n_spare < 0;
    for (int64_t i = 0; i < n_cached; i++) loudest = fabsf(cached[i]) > fabsf(cached[loudest]) ? i : loudest;
    for (const float *start = audio->samples; start + n_cached <= audio->samples + audio->n_samples; start++) {
        int64_t n_same = 0; /* from the loudest on, as silence would match anywhere */
        for (int64_t i = loudest; n_same < n_cached && fabsf(cached[i] - start[i]) <= tolerance;
             i = i + 1 < n_cached ? i + 1 : 0)
            n_same++;
        if (n_same == n_cached) return true;
    }
    return false;
}

/* Sound samples in the cache give the length that is trained on. */
static tp_status load_cached_audio(const row *w, tp_chain *audio, tp_error *err) {
    tp_loaded *loaded = w->loaded;
    const tp_loaded_file *f = &loaded->other_file;
    bool has_samples = is_cached(w, ".audio.pt");
    TP_TRY(tp_load_samples(w->scan, audio, loaded, has_samples, err));
    if (loaded->lacks_audio) return TP_OK;
    if (!has_samples)
        return w->r->trims ? tp_verify_unchecked(w->scan->verify, err, "the lengths that Piper's trimming will leave")
                           : TP_OK;
    TP_TRY(tp_load_other_file(w->scan, loaded, TP_KIND_WAV, err));
    if (!f->values) return TP_OK;
    if (!is_cut_from(f->values, f->n_values, audio, w->r->trims))
        return report_stale(w, "is not this recording at this sample rate", err);
    loaded->n_samples = f->n_values;
    if (!(w->scan->set->kinds & TP_TRACK_KINDS)) /* a build's features are of the whole recording */
        loaded->from_entry.n_frames = loaded->from_files.n_frames = tp_grid_frames(&w->scan->set->grid, f->n_values);
    if (!is_cached(w, ".spec.pt")) return TP_OK;
    const tp_tensor *spectrum;
    TP_TRY(tp_load_other_tensor(w->scan, loaded, &spectrum, err));
    const tp_grid *grid = &w->scan->set->grid;
    if (!spectrum || (spectrum->n_dims == 2 && spectrum->shape[0] == grid->n_fft / 2 + 1 &&
                      spectrum->shape[1] == tp_grid_frames(grid, loaded->n_samples)))
        return TP_OK;
    return report_stale(w, "is not of these samples at this filter_length and hop_length", err);
}

static tp_status check_cached_text(const row *w, tp_error *err) {
    tp_loaded_file *f = &w->loaded->other_file;
    if (!is_cached(w, ".txt")) return TP_OK;
    TP_TRY(tp_buf_status(&f->path, err));
    tp_status status = tp_file_read(f->path.data, SIZE_MAX, &f->bytes, err);
    if (status != TP_OK) return tp_verify_catch(w->scan->verify, w->loaded->place, status, err);
    return strcmp(tp_buf_text(&f->bytes), w->text) == 0
               ? TP_OK
               : report_stale(w, "holds another text, and so do its phonemes", err);
}

/* `are_known` says whether loaded->listed_tokens holds the row's ids, before and after. */
static tp_status load_cached_ids(const row *w, bool *are_known, tp_error *err) {
    tp_ints *own = &w->loaded->listed_tokens, *cached = &w->loaded->other_file.ints;
    bool is_read = false;
    if (!is_cached(w, ".phonemes.pt")) return TP_OK;
    if (!*are_known) TP_TRY(check_cached_text(w, err));
    if (is_cached(w, ".phonemes.pt")) TP_TRY(tp_load_other_ids(w->scan, w->loaded, &is_read, err));
    if (!is_read) return TP_OK;
    if (*are_known)
        return cached->count == own->count && memcmp(cached->data, own->data, own->count * sizeof *own->data) == 0
                   ? TP_OK
                   : report_stale(w, "holds other ids than the row gives", err);
    tp_ints spare = *own;
    *own = *cached;
    *cached = spare;
    *are_known = true;
    return TP_OK;
}

/* ---- Reading a row */

static tp_status locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    const char *name = tp_line_of(verify, loaded)->fields[0];
    tp_buf *path = &loaded->audio_path;
    TP_TRY(tp_list_locate(verify, loaded, err));
    TP_TRY(tp_path_join(((const reading *)verify->state)->audio_dir, name, path, err));
    if (!tp_is_missing(path->data)) return TP_OK;
    size_t size = path->size;
    tp_buf_puts(path, ".wav");
    if (!path->failed && *tp_path_extension(name) && tp_is_missing(path->data)) tp_buf_truncate(path, size);
    return tp_buf_status(path, err);
}

static tp_status parse_ids(const row *w, const char *at, bool *are_known, tp_error *err) {
    for (char *end; *(at += strspn(at, " \t")); at = end) {
        TP_TRY(tp_ints_push(&w->loaded->listed_tokens, strtoll(at, &end, 10), err));
        if (end == at || !strchr(" \t", *end))
            return tp_loaded_fault(w->scan, w->loaded, "bad_list", "write whole numbers between spaces", err,
                                   "the last field has \"%.*s\" among its ids", TP_CUT(at, 20));
    }
    *are_known = true;
    return TP_OK;
}

static tp_status push_symbol(const row *w, const char *symbol, tp_error *err) {
    for (const int64_t *id = w->r->symbol_ids.data + tp_id_table_find(&w->r->symbols, symbol); *id >= 0; id++)
        TP_TRY(tp_ints_push(&w->loaded->listed_tokens, *id, err));
    return TP_OK;
}

static tp_status spell_ids(const row *w, tp_error *err) {
    tp_buf *text = &w->loaded->scratch;
    bool has_lost = false;
    tp_buf_clear(text);
    tp_buf_printf(text, "^%s", w->text);
    tp_path_respell(text, 0, TP_DECOMPOSED);
    TP_TRY(tp_buf_status(text, err));
    for (const char *at = text->data; *at;) {
        tp_character symbol = tp_character_at(at);
        bool is_spoken = tp_character_kind_of(tp_utf8_next(&at)) > TP_CHARACTER_PUNCTUATION;
        if (tp_id_table_find(&w->r->symbols, symbol.text) >= 0) {
            TP_TRY(push_symbol(w, symbol.text, err));
            TP_TRY(push_symbol(w, "_", err));
        } else if (is_spoken && !has_lost) {
            has_lost = true;
            TP_TRY(tp_loaded_fault(w->scan, w->loaded, "symbol_not_in_trainer",
                                   "change it, or add it to the table that data.phonemes_path names", err,
                                   "Piper has no symbol for \"%s\", and drops it", symbol.text));
        }
    }
    return push_symbol(w, "$", err);
}

static tp_status load_ids(const row *w, tp_error *err) {
    const reading *r = w->r;
    bool are_known = r->source == FROM_CHARACTERS, has_words = true;
    if (r->source != FROM_IDS) TP_TRY(tp_list_check_words(w->scan, w->loaded, w->text, &has_words, err));
    if (!has_words) return TP_OK;
    if (r->source == FROM_IDS) TP_TRY(parse_ids(w, tp_line_of(w->scan->verify, w->loaded)->last, &are_known, err));
    if (r->source == FROM_IDS && !are_known) return TP_OK;
    if (r->source == FROM_CHARACTERS) TP_TRY(spell_ids(w, err));
    TP_TRY(load_cached_ids(w, &are_known, err));
    if (are_known) tp_list_give_ids(w->loaded, r->n_symbols);
    if (are_known) return TP_OK;
    TP_TRY(tp_verify_unchecked(w->scan->verify, err, "the exact tokens, which Piper's own phonemizer will make"));
    if (r->source != FROM_ESPEAK) return TP_OK;
    tp_ipa_count count;
    TP_TRY(count_ids(w->text, r->voice, w->loaded->from_entry.n_frames, &count, err));
    return tp_list_check_token_bounds(w->scan, w->loaded, count.least, count.most, err);
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    static const char *const forms[2][2] = {
        {"audio|text, with the text in quotes if it has a \"|\"", "audio|text|ids"},
        {"audio|speaker|text, with the text in quotes if it has a \"|\"", "audio|speaker|text|ids"}};
    const reading *r = scan->verify->state;
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    bool has_ids = r->source == FROM_IDS, has_speakers = r->n_speakers > 1, is_sound;
    TP_TRY(tp_list_check_fields(scan, loaded, 2 + (size_t)has_speakers, forms[has_speakers][has_ids], &is_sound, err));
    if (!is_sound) return TP_OK;
    tp_check_item *item = &loaded->from_files;
    item->has_speaker = has_speakers && !scan->set->is_validation;
    item->speaker_id = (int64_t)tp_names_find(&r->speakers, line->fields[1]);
    item->n_speakers = r->n_speakers;
    row w = {scan, r, loaded, has_ids ? line->before_last : line->last};
    TP_TRY(find_cache_stem(&w, err));
    TP_TRY(tp_load_recording(scan, loaded, true, err));
    TP_TRY(load_cached_audio(&w, audio, err));
    if (loaded->lacks_audio) return TP_OK;
    loaded->sample->n_frames = loaded->from_entry.n_frames;
    TP_TRY(tp_load_tensors(scan, loaded, scan->set->kinds, scan->set->kinds, err));
    return load_ids(&w, err);
}

/* ---- The whole list */

static bool is_short(const tp_verify *verify, const tp_sample *sample) {
    const tp_sample_set *set = tp_set_of(verify, sample);
    int64_t n_segment_frames = ((const reading *)verify->state)->n_segment_samples / set->grid.hop_samples;
    return !set->is_validation && sample->n_frames > 0 && sample->n_frames < n_segment_frames;
}

static tp_status check_short_clips(tp_verify *verify, tp_error *err) {
    const reading *r = verify->state;
    int64_t n_short = 0, n_rows = 0;
    for (const tp_sample *sample = verify->samples; sample < verify->samples + verify->n_samples; sample++) {
        n_short += is_short(verify, sample);
        n_rows += sample->set == 0;
    }
    bool fills_batch = n_short >= r->batch_size || n_short == n_rows;
    for (size_t i = 0; i < verify->n_samples; i++)
        if (is_short(verify, &verify->samples[i]))
            TP_TRY(tp_verify_find(
                verify, fills_batch ? TP_ERROR : TP_WARNING, "too_short", tp_list_place(verify, i), NULL,
                "remove the line, or lower model.segment_size", err,
                "it is shorter than a segment of %lld samples, and a batch of only such clips stops training",
                (long long)r->n_segment_samples));
    return TP_OK;
}

/* A second field with few values names speakers, and one with many is another form of the text. */
static tp_status check(tp_verify *verify, tp_error *err) {
    const reading *r = verify->state;
    if (r->n_speakers == 1 && r->speakers.count > 1 && 2 * r->speakers.count <= verify->n_samples)
        TP_TRY(tp_verify_find(verify, TP_WARNING, "speakers_ignored", (tp_place){0}, NULL,
                              tp_verify_string(verify, "train with --model.num_speakers=%zu", r->speakers.count), err,
                              "the list names %zu speakers, and Piper will take them for one", r->speakers.count));
    return check_short_clips(verify, err);
}

static void free_reading(void *state) {
    reading *r = state;
    tp_list_free(&r->lists);
    tp_strings_free(&r->arguments);
    tp_yaml_close(&r->yaml);
    tp_hydra_command_free(&r->file);
    tp_id_table_free(&r->symbols);
    tp_ints_free(&r->symbol_ids);
    tp_names_free(&r->speakers);
}

static const tp_reader reader = {.name = "Piper",
                                 .state_bytes = sizeof(reading),
                                 .reads_trainer_config = true,
                                 .recognises = recognises,
                                 .read_index = read_index,
                                 .locate = locate,
                                 .load = load,
                                 .check = check,
                                 .free_state = free_reading};

/* The build trims in Piper's place. The shortest clip holds a segment at 22,050 Hz. */
static const tp_default defaults[] = {{"features", "[]"},
                                      {"tokenizer", "null"},
                                      {"durations", "none"},
                                      {"highfreq", "null"},
                                      {"trim", "auto"},
                                      {"min_duration", "0.375"},
                                      {0}};

const tp_trainer tp_piper = {
    .layout = {"piper",
               defaults,
               {TP_TACOTRON_MEL, .padding = TP_PADDING_HALF_OVERLAP, .power_epsilon = 1e-6F},
               check_settings},
    .scheme = {.audio_folder = AUDIO,
               .holds_only_pcm16_wav = true,
               .own_names = {ARGS, LIST, HELD_OUT_LIST, CACHES, VOICE_CONFIG}},
    .rules = {.needs_speaker_ids = tp_list_names_every_speaker, .knows_speakers_by_name = true},
    .check_corpus = check_corpus,
    .take_tokens = take_tokens,
    .write_index = write_index,
    .placed_files = {{ARGS}},
    .remark_on_durations = remark_on_durations,
    .put_command = put_command,
    .reader = &reader,
};
