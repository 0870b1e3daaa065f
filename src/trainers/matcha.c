/* layout=matcha, for Matcha-TTS 0.0.7: its data/text_mel_datamodule.py, text/ and utils/generate_data_statistics.py. */
#include "base/words.h"
#include "labels/least_frames.h"
#include "text/ipa_count.h"
#include "text/unicode.h"
#include "trainers/list_reader.h"
#include "trainers/lists.h"
#include "trainers/trainer_config.h"

#include <math.h>
#include <stdlib.h>

#define AUDIO "wavs"
#define DATA_GROUP "data" /* of Hydra's configuration */
#define DATA_YAML DATA_GROUP "/matcha.yaml"

/* In the order of their ids, the blank first. The apostrophe is there twice. */
static const char SYMBOLS[] =
    "_;:,.!?¡¿—…\"«»“” "
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyzɑɐɒæɓʙβɔɕçɗɖðʤəɘɚɛɜɝɞɟʄɡɠɢʛɦɧħɥʜɨɪʝɭɬɫɮʟɱɯɰŋɳɲɴøɵɸθœɶʘ"
    "ɹɺɾɻʀʁɽʂʃʈʧʉʊʋⱱʌɣɤʍχʎʏʑʐʒʔʡʕʢǀǁǂǃˈˌːˑʼʴʰʱʲʷˠˤ˞↓↑→↗↘'\u0329'ᵻ";

enum { BLANK = 0, N_SYMBOLS = 178, N_MELS = 80 };

/* ---- Limits */

static tp_status check_settings(const tp_settings *settings, tp_error *err) {
    return tp_list_check_settings(
        settings, settings->lexicon ? "leave out lexicon, as its phonemes are single characters of IPA" : NULL, err);
}

static tp_status check_place(const char *dir, tp_error *err) {
    if (!strchr(dir, '|') && !strstr(dir, "${")) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "output_path",
                   "%s: Matcha-TTS cannot train from a path with \"|\" or \"${\"; use another folder", dir);
}

static tp_status warn_of_place(const char *dir, tp_findings *findings, tp_error *err) {
    if (check_place(dir, err) == TP_OK) return TP_OK;
    return tp_findings_note(findings, TP_WARNING, "output_path", (tp_place){0}, err, "%s", err->message);
}

static tp_status check_corpus(const tp_corpus *corpus, tp_error *err) {
    if (corpus->token_source == TP_TOKENS_NONE)
        return tp_fail(
            err, TP_ERR_USAGE, "no_tokens",
            "layout=matcha lists tokens, and these settings make none; use g2p=espeak, or tokenizer=auto for letters");
    return check_place(corpus->store->dir.data, err);
}

/* The tokens from `first` up to `end` go between blanks, which take the frames of those outside. */
static tp_status intersperse(tp_ints *values, size_t first, size_t end, bool are_frames, tp_error *err) {
    int64_t before = 0, after = 0;
    for (size_t i = 0; i < values->count && are_frames; i++) {
        before += i < first ? values->data[i] : 0;
        after += i >= end ? values->data[i] : 0;
    }
    size_t count = end - first;
    memmove(values->data, values->data + first, count * sizeof *values->data);
    TP_TRY(tp_ints_resize(values, 2 * count + 1, err));
    for (size_t i = count; i-- > 0;) {
        values->data[2 * i + 1] = values->data[i];
        values->data[2 * i + 2] = BLANK;
    }
    values->data[0] = before;
    values->data[2 * count] += after;
    return TP_OK;
}

/* The trainer strips each line, so outer spaces go, and their silence is left to the outer blanks. It takes the
 * logarithm of each duration, so none may be 0. */
static tp_status take_tokens(const tp_corpus *corpus, tp_utterance *u, tp_error *err) {
    const char *audio = u->entry.audio_filepath;
    int64_t space = tp_id_table_find(&corpus->symbols, " ");
    size_t first = 0, end = u->tokens.count;
    TP_TRY(tp_list_check_characters(corpus, u, err));
    while (first < end && u->tokens.data[first] == space) first++;
    while (end > first && u->tokens.data[end - 1] == space) end--;
    if (first == end)
        return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no words; write out what is said", audio);
    TP_TRY(intersperse(&u->tokens, first, end, false, err));
    if ((int64_t)u->tokens.count > u->n_frames)
        return tp_fail(err, TP_ERR_DATA, "too_many_tokens",
                       "%s: there are %zu tokens with the blanks but only %lld frames of audio, and each token needs "
                       "one; check that the transcript belongs to this clip, or lower hop_length",
                       audio, u->tokens.count, (long long)u->n_frames);
    if (!corpus->has_durations) return TP_OK;
    TP_TRY(intersperse(&u->durations, first, end, true, err));
    return tp_durations_give_each_a_frame(&u->durations, err);
}

/* ---- The lists and the data file */

static tp_status put_line(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const tp_item *item = out->topic;
    tp_buf *list = tp_index_text(out);
    tp_tensor tokens;
    TP_TRY(tp_index_read_back(out, item, TP_KIND_TOKENS, &tokens, err));
    tp_buf_printf(list, "%s/" AUDIO "/%s.wav|", corpus->store->dir.data, tp_item_id(corpus, item));
    if (corpus->speakers.size > 1) tp_buf_printf(list, "%d|", item->speaker);
    for (int64_t i = 1; i < tokens.shape[0]; i += 2)
        tp_buf_puts(list, tp_symbol_name(corpus, ((const int64_t *)tokens.data)[i]));
    tp_buf_putc(list, '\n');
    return TP_OK;
}

/* Of every value of some mels. */
typedef struct {
    double count, sum, sum_squares;
} mel_sums;

static double mean_of(mel_sums sums) {
    return sums.sum / sums.count;
}

static double deviation_of(mel_sums sums) {
    return sqrt(fmax(0, sums.sum_squares / sums.count - mean_of(sums) * mean_of(sums)));
}

static mel_sums sum_training_mels(const tp_corpus *corpus) {
    mel_sums sums = {0};
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (!tp_item_is_kept(item) || !tp_item_is_training(corpus, item)) continue;
        const tp_clip_facts *facts = &tp_item_record(corpus, item)->facts;
        sums.count += (double)(tp_grid_frames(&corpus->grid, facts->n_samples) * corpus->settings->n_mels);
        sums.sum += facts->mel_sum;
        sums.sum_squares += facts->mel_sum_squares;
    }
    return sums;
}

static tp_status put_list_path(tp_index_writer *out, const char *key, const char *name, tp_error *err) {
    tp_buf *file = tp_index_text(out);
    TP_TRY(tp_path_join(out->corpus->store->dir.data, name, &out->scratch, err));
    tp_buf_printf(file, "%s: ", key);
    tp_yaml_quote(file, out->scratch.data);
    tp_buf_putc(file, '\n');
    return TP_OK;
}

static tp_status fill_data_yaml(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    tp_buf *file = tp_index_text(out);
    tp_mel_spec mel = tp_settings_mel(corpus->settings);
    mel_sums sums = sum_training_mels(corpus);
    tp_buf_puts(file, "_target_: matcha.data.text_mel_datamodule.TextMelDataModule\nname: ttsprep\n");
    TP_TRY(put_list_path(out, "train_filelist_path", TP_TRAIN_LIST, err));
    TP_TRY(put_list_path(out, "valid_filelist_path",
                         tp_corpus_has_validation(corpus) ? TP_VALIDATION_LIST : TP_TRAIN_LIST, err));
    tp_buf_puts(file, "batch_size: 32\nnum_workers: 4\npin_memory: true\ncleaners: []\nadd_blank: true\n");
    tp_buf_printf(file,
                  "n_spks: %lld\nn_fft: %d\nn_feats: %d\nsample_rate: %d\nhop_length: %d\nwin_length: %d\nf_min: ",
                  (long long)tp_corpus_n_speakers(corpus), mel.grid.n_fft, mel.n_mels, mel.grid.rate_hz,
                  mel.grid.hop_samples, mel.grid.win_samples);
    tp_put_double(file, mel.low_hz);
    tp_buf_puts(file, "\nf_max: ");
    tp_put_double(file, mel.high_hz);
    tp_buf_printf(file, "\ndata_statistics:\n  mel_mean: %.6f\n  mel_std: %.6f\n", mean_of(sums), deviation_of(sums));
    tp_buf_printf(file, "seed: ${seed}\nload_durations: %s\n", corpus->has_durations ? "true" : "false");
    return tp_index_drain(out, err);
}

static tp_status write_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_index_write_list(out, TP_TRAIN_LIST, true, put_line, err));
    if (tp_corpus_has_validation(out->corpus))
        TP_TRY(tp_index_write_list(out, TP_VALIDATION_LIST, false, put_line, err));
    TP_TRY(tp_index_make_folder(out, DATA_GROUP, err));
    return tp_index_write(out, DATA_YAML, fill_data_yaml, NULL, err);
}

/* The model's file takes neither the bands nor the symbols from the data's. */
static tp_status put_command(const tp_corpus *corpus, tp_buf *command, tp_error *err) {
    tp_buf_puts(command, "python matcha/train.py --config-dir ");
    tp_shell_word(command, corpus->store->dir.data);
    tp_buf_puts(command, " data=matcha run_name=voice");
    if (corpus->settings->n_mels != N_MELS) tp_buf_printf(command, " model.n_feats=%d", corpus->settings->n_mels);
    if (corpus->symbols.size > N_SYMBOLS)
        tp_buf_printf(command, " model.n_vocab=%lld", (long long)corpus->symbols.size);
    return tp_buf_status(command, err);
}

static const char *remark_on_durations(const tp_corpus *corpus) {
    return corpus->has_durations ? "; each blank has its own" : "; Matcha-TTS learns its own";
}

/* ---- Reading the data file */

/* What its cleaners do to a text, in rising order. */
typedef enum { KEEPS, LOWERS, TRANSLITERATES, PHONEMIZES, DOES_UNKNOWN } cleaning;

typedef struct {
    tp_lists lists;
    tp_hydra_command file;
    tp_yaml yaml;
    cleaning cleaning;
    bool has_blanks, loads_durations;
    int64_t n_symbols, n_speakers;
    double mel_mean, mel_std; /* NaN unless they are to be held to the audio */
    tp_phonemizer *phonemizer;
} reading;

static const tp_trainer_config_form config_form = {DATA_YAML, ".yaml", ".yml", "train_filelist_path"};

static bool recognises(tp_verify *verify) {
    return tp_trainer_config_find(verify, &config_form) != NULL;
}

static tp_status read_cleaners(tp_verify *verify, const char *data, tp_error *err) {
    static const char *const names[] = {"", "basic_cleaners", "transliteration_cleaners", "english_cleaners2"};
    reading *r = verify->state;
    for (size_t i = 0; i < tp_yaml_count(&r->yaml, data, "cleaners"); i++) {
        const char *name = tp_yaml_text(&r->yaml, "", tp_yaml_item(&r->yaml, data, "cleaners", i));
        cleaning own = LOWERS;
        while (own < DOES_UNKNOWN && !(name && strcmp(name, names[own]) == 0)) own++;
        if (own > r->cleaning) r->cleaning = own;
    }
    return r->cleaning == PHONEMIZES ? tp_ipa_counter_create("en-US", &r->phonemizer, err) : TP_OK;
}

static tp_status read_grid(tp_verify *verify, const char *data, tp_error *err) {
    static const char *const keys[][2] = {{"sample_rate", "sample_rate"}, {"n_fft", "n_fft"},
                                          {"win_length", "win_length"},   {"hop_length", "hop_length"},
                                          {"n_feats", "n_mels"},          {"f_min", "lowfreq"},
                                          {"f_max", "highfreq"}};
    tp_yaml *yaml = &((reading *)verify->state)->yaml;
    for (size_t i = 0; i < TP_COUNT(keys); i++)
        if (tp_yaml_has_key(yaml, data, keys[i][0]))
            TP_TRY(tp_trainer_config_take(verify, keys[i][1], tp_yaml_number(yaml, data, keys[i][0], NAN), err));
    return TP_OK;
}

static tp_status read_statistics(tp_verify *verify, const char *data, tp_error *err) {
    reading *r = verify->state;
    r->mel_mean = tp_yaml_number(&r->yaml, data, "data_statistics.mel_mean", NAN);
    r->mel_std = tp_yaml_number(&r->yaml, data, "data_statistics.mel_std", NAN);
    if (!tp_yaml_peek(&r->yaml, data, "data_statistics") ||
        (isfinite(r->mel_mean) && isfinite(r->mel_std) && r->mel_std > 0))
        return TP_OK;
    r->mel_mean = NAN;
    return tp_trainer_config_fault(
        verify, "mel_stats",
        "give the mean and deviation that matcha-data-stats prints, or prepare the data with layout=matcha", err,
        "%s: data_statistics needs a mel_mean, and a mel_std above 0", r->file.path);
}

static tp_status read_lists(tp_verify *verify, const char *data, tp_error *err) {
    static const tp_list_format format = {.put_id = tp_list_put_stem, .spells_tokens = true};
    reading *r = verify->state;
    const char *training = tp_yaml_text(&r->yaml, data, "train_filelist_path"),
               *validation = tp_yaml_text(&r->yaml, data, "valid_filelist_path");
    TP_TRY(tp_yaml_status(&r->yaml, err));
    if (!training || !validation)
        return tp_trainer_config_fault(verify, "bad_setting", "name both lists", err,
                                       "%s needs a train_filelist_path and a valid_filelist_path", r->file.path);
    verify->lacks_validation = strcmp(training, validation) == 0;
    TP_TRY(tp_list_read_paths(verify, &format, tp_trainer_config_path(verify, training),
                              verify->lacks_validation ? NULL : tp_trainer_config_path(verify, validation), err));
    for (tp_sample_set *set = verify->sets; set < verify->sets + verify->n_sets; set++) {
        set->reads_any_format = true;
        if (r->loads_durations) set->kinds |= TP_BIT(TP_KIND_DURATIONS);
    }
    return r->lists.symbols.size > 0 ? TP_OK : tp_id_table_set_characters(&r->lists.symbols, SYMBOLS, 0, err);
}

/* The file is the data's own, or a whole run's, as Hydra saves it. */
static tp_status read_index(tp_verify *verify, tp_error *err) {
    reading *r = verify->state;
    const char *path;
    TP_TRY(tp_trainer_config_need(verify, &config_form, &path, err));
    if (!path) return TP_OK;
    TP_TRY(tp_hydra_command_read(path, NULL, 0, &r->file, err));
    tp_yaml_open(&r->yaml, &r->file);
    const char *data = tp_yaml_has_key(&r->yaml, "", config_form.key) ? "" : DATA_GROUP;
    TP_TRY(read_grid(verify, data, err));
    TP_TRY(read_cleaners(verify, data, err));
    TP_TRY(read_statistics(verify, data, err));
    r->has_blanks = tp_yaml_truth(&r->yaml, data, "add_blank", true);
    r->loads_durations = tp_yaml_truth(&r->yaml, data, "load_durations", false);
    r->n_speakers =
        verify->settings.n_speakers ? verify->settings.n_speakers : tp_yaml_int(&r->yaml, data, "n_spks", 1);
    int n_usual_symbols = verify->is_own && verify->symbols.size > N_SYMBOLS ? (int)verify->symbols.size : N_SYMBOLS;
    r->n_symbols = verify->settings.n_symbols ? verify->settings.n_symbols
                                              : tp_yaml_int(&r->yaml, "", "model.n_vocab", n_usual_symbols);
    bool has_grid;
    TP_TRY(tp_trainer_config_check_grid(verify, &has_grid, err));
    return has_grid ? read_lists(verify, data, err) : TP_OK;
}

/* ---- Reading a line */

static tp_status locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    const char *written = tp_line_of(verify, loaded)->fields[0];
    TP_TRY(tp_list_locate(verify, loaded, err));
    return tp_trainer_path(verify, written + tp_leading_space_bytes(written), &loaded->audio_path, err);
}

/* They lie in a folder beside the audio's. */
static tp_status locate_durations(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    tp_buf *path = &loaded->files[TP_KIND_DURATIONS].path;
    TP_TRY(tp_path_folder(loaded->audio_path.data, &loaded->scratch, err));
    if (strcmp(tp_path_name(loaded->scratch.data), ".") == 0 || loaded->scratch.data[loaded->scratch.size - 1] == '/')
        tp_buf_puts(path, loaded->scratch.data); /* as pathlib takes the parent of "." */
    else
        TP_TRY(tp_path_folder(loaded->scratch.data, path, err));
    tp_buf_printf(path, "/durations/%s.npy", tp_sample_name(verify, loaded->sample));
    return tp_buf_status(path, err);
}

/* Leaves the cleaned text in loaded->scratch. */
static tp_status clean(const reading *r, const char *text, bool is_last_field, tp_loaded *loaded, tp_error *err) {
    tp_buf *cleaned = &loaded->scratch;
    tp_buf_clear(cleaned);
    tp_put_in_case(cleaned, text, strlen(text), r->cleaning == KEEPS ? TP_CASE_MIXED : TP_CASE_LOWER);
    TP_TRY(tp_buf_status(cleaned, err));
    if (is_last_field) tp_strip_end(cleaned->data);
    if (r->cleaning == KEEPS) return TP_OK;
    tp_make_spaces_plain(cleaned->data);
    char *to = cleaned->data;
    for (const char *from = to; *from; from++)
        if (*from != ' ' || from[1] != ' ') *to++ = *from;
    *to = '\0';
    return TP_OK;
}

static tp_status spell_ids(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    const reading *r = scan->verify->state;
    tp_ints *ids = &loaded->listed_tokens;
    for (const char *at = loaded->scratch.data; *at; at += tp_utf8_length(at)) {
        int64_t id = tp_id_table_find(&r->lists.symbols, tp_character_at(at).text);
        if (id < 0)
            return tp_loaded_fault(
                scan, loaded, "symbol_not_in_trainer",
                "change it, or add it to the trainer's text/symbols.py and give symbols=FILE with all of its symbols",
                err, "Matcha-TTS has no symbol for \"%s\", and stops there", tp_character_at(at).text);
        TP_TRY(tp_ints_push(ids, id, err));
    }
    if (r->has_blanks) TP_TRY(intersperse(ids, 0, ids->count, false, err));
    tp_list_give_ids(loaded, r->n_symbols);
    return TP_OK;
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80) text++;
    return !*text;
}

/* Its eSpeak NG is the system's, as ours is, so the count is exact for plain English. Otherwise there are bounds. */
static tp_status check_phonemes(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    const reading *r = scan->verify->state;
    const tp_check_item *item = &loaded->from_files;
    const char *text = loaded->scratch.data;
    tp_ipa_count count;
    TP_TRY(tp_ipa_count_of(text, "en-US", r->phonemizer, &loaded->transcript, &count, err));
    int64_t step = r->has_blanks ? 2 : 1, least = step * count.least + step - 1, most = step * count.most + step - 1;
    int64_t n_here = step * ((int64_t)loaded->transcript.pronunciation.roles.size - 2) + step - 1,
            n_listed = item->n_durations;
    bool is_exact = count.is_read && loaded->transcript.expansions.count == 0 && tp_is_plain_english(text, "-");
    TP_TRY(tp_verify_unchecked(scan->verify, err, "the ids that english_cleaners2 will make%s",
                               is_exact ? "" : ", and for some lines their exact number"));
    if (!item->has_durations)
        return tp_list_check_token_bounds(scan, loaded, is_exact ? n_here : least, is_exact ? n_here : most, err);
    const char *path = loaded->files[TP_KIND_DURATIONS].path.data;
    if (n_listed < least || n_listed > most || (r->has_blanks && n_listed % 2 == 0))
        return tp_loaded_fault(scan, loaded, "duration_count", NULL, err,
                               "%s has %lld durations, and the text will have %s%lld to %lld tokens", path,
                               (long long)n_listed, r->has_blanks ? "an odd number of " : "", (long long)least,
                               (long long)most);
    if (n_listed == n_here || !is_exact) return TP_OK;
    return tp_loaded_fault(scan, loaded, "duration_count",
                           "make the durations again, or verify with the version of eSpeak NG that will train", err,
                           "%s has %lld durations, and this machine's eSpeak NG gives %lld tokens", path,
                           (long long)n_listed, (long long)n_here);
}

static tp_status load_text(const tp_scan *scan, tp_loaded *loaded, size_t field, tp_error *err) {
    const reading *r = scan->verify->state;
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    const char *text = line->fields[field];
    bool has_words;
    TP_TRY(tp_list_check_words(scan, loaded, text, &has_words, err));
    if (!has_words) return TP_OK;
    TP_TRY(clean(r, text, field + 1 == line->n_fields, loaded, err));
    if (r->cleaning <= LOWERS || (r->cleaning == TRANSLITERATES && is_ascii(text))) return spell_ids(scan, loaded, err);
    if (r->cleaning == PHONEMIZES) return check_phonemes(scan, loaded, err);
    return tp_verify_unchecked(scan->verify, err, "the tokens, which the trainer's cleaners decide");
}

static tp_status check_each_has_frame(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    const tp_check_item *item = &loaded->from_files;
    for (int64_t i = 0; i < item->n_durations; i++)
        if (item->durations[i] == 0)
            return tp_loaded_fault(scan, loaded, "duration_zero",
                                   "give each token a frame, blanks too, as layout=matcha does", err,
                                   "in %s, the duration at index %lld is 0, whose logarithm swamps the loss",
                                   loaded->files[TP_KIND_DURATIONS].path.data, (long long)i);
    return TP_OK;
}

/* With one voice, a speaker's number would be read as the text. */
static tp_status take_speaker(const tp_scan *scan, tp_loaded *loaded, bool *is_sound, tp_error *err) {
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    tp_check_item *item = &loaded->from_files;
    char *end;
    item->speaker_id = strtoll(line->fields[1], &end, 10);
    item->n_speakers = ((const reading *)scan->verify->state)->n_speakers;
    item->has_speaker = line->n_fields > 2 && end > line->fields[1] && !end[strspn(end, " \t")];
    *is_sound = item->has_speaker == (item->n_speakers > 1);
    if (*is_sound) return TP_OK;
    if (item->has_speaker)
        return tp_loaded_fault(scan, loaded, "bad_list", "set n_spks to the number of speakers, or remove their field",
                               err, "n_spks is 1, so the speaker's number is taken for the text");
    return tp_loaded_fault(scan, loaded, "speaker_not_integer", "number the speakers from 0", err,
                           "the second field, \"%.*s\", is not a speaker's number", TP_CUT(line->fields[1], 40));
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    const reading *r = scan->verify->state;
    bool has_speakers = r->n_speakers > 1, is_sound;
    TP_TRY(tp_list_check_fields(scan, loaded, 2 + (size_t)has_speakers,
                                has_speakers ? "audio|speaker number|text, with no other \"|\""
                                             : "audio|text, with no other \"|\"",
                                &is_sound, err));
    if (is_sound) TP_TRY(take_speaker(scan, loaded, &is_sound, err));
    if (!is_sound) return TP_OK;
    TP_TRY(tp_load_recording(scan, loaded, true, err));
    TP_TRY(tp_load_samples(scan, audio, loaded, false, err));
    if (loaded->lacks_audio) return TP_OK;
    TP_TRY(locate_durations(scan->verify, loaded, err));
    TP_TRY(tp_load_tensors(scan, loaded, scan->set->kinds, scan->set->kinds, err));
    if (r->loads_durations) TP_TRY(check_each_has_frame(scan, loaded, err));
    return load_text(scan, loaded, 1 + (size_t)has_speakers, err);
}

/* ---- The statistics */

typedef struct {
    tp_feature_plan plan;
    tp_feature_work work;
    tp_floats tracks[TP_N_TRACKS];
    tp_chain audio;
    tp_loaded loaded;
    mel_sums sums;
} mel_survey;

static tp_status add_mel(tp_verify *verify, tp_sample *sample, mel_survey *s, tp_error *err) {
    const tp_floats *mel = &s->tracks[TP_KIND_LOG_MEL];
    s->loaded.sample = sample;
    TP_TRY(locate(verify, &s->loaded, err));
    tp_status status = tp_decode_at(&s->audio, s->loaded.audio_path.data, verify->settings.rate_hz, err);
    if (status != TP_OK || s->audio.n_samples < tp_grid_min_samples(&s->plan.spec.mel.grid))
        return status == TP_ERR_SYSTEM ? status : TP_OK;
    TP_TRY(tp_features_compute(&s->plan, &s->work, s->audio.samples, s->audio.n_samples, TP_BIT(TP_KIND_LOG_MEL),
                               s->tracks, err));
    for (size_t i = 0; i < mel->count; i++)
        s->sums = (mel_sums){s->sums.count + 1, s->sums.sum + mel->data[i],
                             s->sums.sum_squares + (double)mel->data[i] * mel->data[i]};
    return TP_OK;
}

static tp_status survey_mels(tp_verify *verify, mel_survey *s, tp_error *err) {
    enum { N_CLIPS = 32 };
    tp_feature_spec spec = tp_settings_features(&verify->settings, TP_BIT(TP_KIND_LOG_MEL));
    tp_status status = tp_feature_plan_init(&s->plan, &spec, tp_simd_best(), err);
    if (status != TP_OK) return status == TP_ERR_USAGE ? TP_OK : status;
    for (size_t i = 0; i < verify->n_samples; i += 1 + verify->n_samples / N_CLIPS)
        if (!tp_set_of(verify, &verify->samples[i])->is_validation && verify->samples[i].audio_s > 0)
            TP_TRY(add_mel(verify, &verify->samples[i], s, err));
    return TP_OK;
}

/* Statistics that are off still train, and a fine-tuning may mean to keep its checkpoint's. */
static tp_status check(tp_verify *verify, tp_error *err) {
    const reading *r = verify->state;
    if (verify->n_samples == 0 || isnan(r->mel_mean)) return TP_OK;
    mel_survey s = {0};
    tp_status status = survey_mels(verify, &s, err);
    tp_feature_work_free(&s.work);
    tp_feature_plan_free(&s.plan);
    tp_floats_free(&s.tracks[TP_KIND_LOG_MEL]);
    tp_chain_free(&s.audio);
    tp_loaded_free(&s.loaded);
    double mean = mean_of(s.sums), deviation = deviation_of(s.sums);
    if (status != TP_OK || s.sums.count == 0 ||
        !(fabs(r->mel_mean - mean) > deviation / 2 || fabs(log2(r->mel_std / deviation)) > 1))
        return status;
    return tp_verify_find(
        verify, TP_WARNING, "mel_stats", (tp_place){0}, NULL,
        "measure them with matcha-data-stats, unless they are those of the checkpoint that you start from", err,
        "mel_mean is %g and mel_std %g, and the training clips give about %.2f and %.2f", r->mel_mean, r->mel_std, mean,
        deviation);
}

static void free_reading(void *state) {
    reading *r = state;
    tp_list_free(&r->lists);
    tp_yaml_close(&r->yaml);
    tp_hydra_command_free(&r->file);
    tp_phonemizer_destroy(r->phonemizer);
}

static const tp_reader reader = {.name = "Matcha-TTS",
                                 .state_bytes = sizeof(reading),
                                 .reads_trainer_config = true,
                                 .recognises = recognises,
                                 .read_index = read_index,
                                 .locate = locate,
                                 .load = load,
                                 .check = check,
                                 .free_state = free_reading};

static const tp_default defaults[] = {
    {"features", "[]"}, {"tokenizer", "null"}, {"g2p", "espeak"}, {"durations", "none"}, {0}};

const tp_trainer tp_matcha = {
    .layout = {"matcha",
               defaults,
               {TP_TACOTRON_MEL, .padding = TP_PADDING_HALF_OVERLAP, .power_epsilon = 1e-9F},
               check_settings,
               .wants_running_ipa = true,
               .blank_token = "_"},
    .scheme = {.audio_folder = AUDIO,
               .holds_only_pcm16_wav = true,
               .is_npy = true,
               .own_names = {TP_TRAIN_LIST, TP_VALIDATION_LIST, DATA_GROUP}},
    .rules = {.symbols = SYMBOLS, .spells_tokens = true},
    .sums_mel = true,
    .check_corpus = check_corpus,
    .take_tokens = take_tokens,
    .write_index = write_index,
    .placed_files = {{DATA_YAML, tp_yaml_quote}, {TP_TRAIN_LIST}, {TP_VALIDATION_LIST, .is_optional = true}},
    .warn_of_place = warn_of_place,
    .remark_on_durations = remark_on_durations,
    .put_command = put_command,
    .without_validation = "so the training data will serve as one",
    .reader = &reader,
};
