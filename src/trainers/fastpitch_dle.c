/* layout=fastpitch_dle, for FastPitch in NVIDIA's DeepLearningExamples: its prepare_dataset.py,
 * fastpitch/data_function.py and common/text/. */
#include "base/words.h"
#include "corpus/pitch_stats.h"
#include "trainers/list_reader.h"
#include "trainers/lists.h"

#include <string.h>

#define ARGS "fastpitch.args"
#define MELS "mels"
#define PRIORS "alignment_priors"

/* Its dataset looks for a prior under the mel's own relative path, not where its prepare_dataset.py writes one. This
 * folder holds a link that leads from the one to the other. */
#define PRIOR_CACHE "prior_cache"

/* ---- Limits */

/* The symbol set english_basic. */
static bool has_character(const char *character) {
    char c = character[0];
    return c && !character[1] && ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || strchr("_-!'(),.:;? ", c));
}

static tp_status check_settings(const tp_settings *settings, tp_error *err) {
    tp_kind_set needed = TP_BIT(TP_KIND_LOG_MEL) | TP_BIT(TP_KIND_PITCH);
    const char *fix = settings->durations != TP_DURATIONS_NONE  ? "set durations=none, as it learns its own"
                      : (settings->features & needed) != needed ? "keep log_mel and pitch in features"
                                                                : NULL;
    return tp_list_check_settings(settings, fix, err);
}

static bool is_harmless(const char *symbol) {
    bool is_special = symbol[0] == '<' && symbol[1]; /* <pad> and its like, which no text gives */
    return is_special || has_character(symbol);
}

static tp_status check_corpus(const tp_corpus *corpus, tp_error *err) {
    if (corpus->token_source != TP_TOKENS_TEXT || corpus->settings->lexicon)
        return tp_fail(err, TP_ERR_USAGE, "no_tokens",
                       "layout=fastpitch_dle takes its tokens from the characters of the text; use a character "
                       "tokenizer, without lexicon=, g2p= or \"tokens\" in the manifest");
    return tp_list_check_symbols(corpus, is_harmless, "EnglishCharsTokenizer with this layout's punctuation",
                                 "characters", err);
}

static tp_status take_tokens(const tp_corpus *corpus, tp_utterance *u, tp_error *err) {
    return tp_list_check_spelling(corpus, u, true, err);
}

/* ---- The lists, the arguments and the priors */

/* The text is spelled from the tokens. The trainer strips its ends, and pads them again if its arguments say so. */
static tp_status put_line(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const tp_item *item = out->topic;
    tp_buf *list = tp_index_text(out);
    int64_t n_pads = corpus->settings->pad_with_space;
    tp_tensor tokens;
    TP_TRY(tp_index_read_back(out, item, TP_KIND_TOKENS, &tokens, err));
    tp_buf_printf(list, MELS "/%s.pt|pitch/%s.pt|", tp_item_id(corpus, item), tp_item_id(corpus, item));
    for (int64_t i = n_pads; i < tokens.shape[0] - n_pads; i++)
        tp_buf_puts(list, tp_symbol_name(corpus, ((const int64_t *)tokens.data)[i]));
    if (corpus->speakers.size > 1) tp_buf_printf(list, "|%d", item->speaker);
    tp_buf_putc(list, '\n');
    return TP_OK;
}

static void put_number(tp_buf *file, const char *flag, double value) {
    tp_buf_printf(file, "--%s=", flag);
    tp_put_double(file, value);
    tp_buf_putc(file, '\n');
}

/* For its train.py, one on each line. */
static tp_status fill_args(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const char *dir = corpus->store->dir.data;
    tp_buf *file = tp_index_text(out);
    tp_pitch_stats pitch = tp_pitch_stats_of_training(corpus);
    tp_mel_spec mel = tp_settings_mel(corpus->settings);
    tp_buf_printf(file, "--dataset-path=%s\n--training-files=%s/" TP_TRAIN_LIST "\n", dir, dir);
    if (tp_corpus_has_validation(corpus)) tp_buf_printf(file, "--validation-files=%s/" TP_VALIDATION_LIST "\n", dir);
    /* The lists hold text that these cleaners leave as it is, so the tokens are those that were checked. */
    tp_buf_puts(file, "--load-mel-from-disk\n--load-pitch-from-disk\n--text-cleaners=basic_cleaners\n--p-arpabet=0\n");
    if (corpus->settings->pad_with_space) tp_buf_puts(file, "--prepend-space-to-text\n--append-space-to-text\n");
    put_number(file, "n-speakers", (double)tp_corpus_n_speakers(corpus));
    put_number(file, "pitch-mean", pitch.mean_hz);
    put_number(file, "pitch-std", pitch.std_hz);
    put_number(file, "sampling-rate", mel.grid.rate_hz);
    put_number(file, "filter-length", mel.grid.n_fft);
    put_number(file, "win-length", mel.grid.win_samples);
    put_number(file, "hop-length", mel.grid.hop_samples);
    put_number(file, "n-mel-channels", mel.n_mels);
    put_number(file, "mel-fmin", mel.low_hz);
    put_number(file, "mel-fmax", mel.high_hz);
    return tp_index_drain(out, err);
}

static tp_status fill_prior(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_store_path(out->corpus->store, TP_KIND_PRIOR, tp_item_id(out->corpus, out->topic), &out->text, err));
    return tp_file_read(out->text.data, SIZE_MAX, tp_index_text(out), err);
}

static tp_status copy_priors(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    TP_TRY(tp_index_make_folder(out, PRIOR_CACHE "/" MELS, err));
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (!tp_item_is_kept(item)) continue;
        tp_buf_clear(&out->scratch);
        tp_buf_printf(&out->scratch, PRIOR_CACHE "/" MELS "/%s.pt", tp_item_id(corpus, item));
        TP_TRY(tp_buf_status(&out->scratch, err));
        TP_TRY(tp_index_write(out, out->scratch.data, fill_prior, item, err));
    }
    return TP_OK;
}

/* One link serves, but exFAT and many shares have none, and a copy of the folder may have made it a folder. */
static tp_status link_priors(tp_index_writer *out, tp_error *err) {
    tp_file_facts there;
    TP_TRY(tp_index_make_folder(out, PRIOR_CACHE, err));
    TP_TRY(tp_path_join(out->scratch.data, MELS, &out->text, err));
    TP_TRY(tp_file_look(out->text.data, false, &there, err));
    if (there.is_folder) return copy_priors(out, err);
    TP_TRY(tp_path_join(out->corpus->store->dir.data, PRIORS, &out->scratch, err));
    if (there.is_link && tp_same_file(out->text.data, out->scratch.data)) return TP_OK;
    bool has_links;
    tp_status status = tp_file_try_link(out->text.data, "../" PRIORS, &has_links, err);
    return has_links ? status : copy_priors(out, err);
}

/* This trainer refuses a validation set that overlaps the training set. */
static tp_status write_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_pitch_stats_write(out, TP_PITCH_STATS_JSON, false, err));
    TP_TRY(tp_index_write_list(out, TP_TRAIN_LIST, true, put_line, err));
    if (out->corpus->kinds & TP_BIT(TP_KIND_PRIOR)) TP_TRY(link_priors(out, err));
    if (tp_corpus_has_validation(out->corpus))
        TP_TRY(tp_index_write_list(out, TP_VALIDATION_LIST, false, put_line, err));
    else
        TP_TRY(tp_store_withdraw_file(out->corpus->store, TP_VALIDATION_LIST, &out->file, err));
    return tp_index_write(out, ARGS, fill_args, NULL, err);
}

static const char *remark_on_durations(const tp_corpus *corpus) {
    (void)corpus;
    return "; FastPitch learns its own";
}

/* ---- Reading */

static bool recognises(tp_verify *verify) {
    return tp_folder_has_kind(verify, &verify->trainer->scheme, TP_KIND_LOG_MEL);
}

/* Whether a file of another tool's is a list at all is told by its first line. */
static bool is_list(const char *text) {
    const char *bar = text + strcspn(text, "|\n");
    return *bar == '|' && bar - text > 4 && (strncmp(bar - 3, ".pt", 3) == 0 || strncmp(bar - 4, ".wav", 4) == 0);
}

static tp_status read_index(tp_verify *verify, tp_error *err) {
    static const tp_list_format format = {.put_id = tp_list_put_stem,
                                          .kinds = TP_BIT(TP_KIND_LOG_MEL) | TP_BIT(TP_KIND_PITCH),
                                          .spells_tokens = true,
                                          .refuses_overlap = true};
    TP_TRY(tp_list_read_all(verify, &format, ".txt", is_list, err));
    bool has_priors = tp_folder_has_kind(verify, &verify->trainer->scheme, TP_KIND_PRIOR);
    for (tp_sample_set *set = verify->sets; set < verify->sets + verify->n_sets; set++)
        if (has_priors) set->kinds |= TP_BIT(TP_KIND_PRIOR);
    if (verify->n_samples > 0 || verify->is_own) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                   "%s: no .txt file here lists mels or audio; copy or link the trainer's file lists into this folder",
                   verify->dir);
}

static bool names_tensor(const char *field) {
    return strcmp(tp_path_extension(field), ".pt") == 0;
}

/* Its prepare_dataset.py makes mels/ beside the corpus's wavs/. */
static tp_status locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    const char *first = tp_line_of(verify, loaded)->fields[0];
    TP_TRY(tp_list_locate(verify, loaded, err));
    if (!names_tensor(first)) return tp_path_join(verify->dir, first, &loaded->audio_path, err);
    if (verify->is_own || tp_file_stamp(loaded->audio_path.data, &(tp_stamp){0})) return TP_OK;
    tp_buf_clear(&loaded->audio_path);
    tp_buf_printf(&loaded->audio_path, "%s/wavs/%s.wav", verify->dir, tp_sample_name(verify, loaded->sample));
    return tp_buf_status(&loaded->audio_path, err);
}

/* The trainer computes the mel of a line that names audio, and the pitch of one that names none. */
static tp_status load_files(const tp_scan *scan, tp_loaded *loaded, bool has_mel, bool has_pitch, tp_error *err) {
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    const char *dir = scan->verify->dir;
    tp_kind_set mel = TP_BIT(TP_KIND_LOG_MEL), pitch = TP_BIT(TP_KIND_PITCH);
    if (has_mel) TP_TRY(tp_path_join(dir, line->fields[0], &loaded->files[TP_KIND_LOG_MEL].path, err));
    if (has_pitch) TP_TRY(tp_path_join(dir, line->fields[1], &loaded->files[TP_KIND_PITCH].path, err));
    TP_TRY(tp_load_recording(scan, loaded, !has_mel, err));
    return tp_load_tensors(scan, loaded, scan->set->kinds & ~(has_mel ? 0 : mel) & ~(has_pitch ? 0 : pitch),
                           mel | pitch | TP_BIT(TP_KIND_PRIOR), err);
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    (void)audio;
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    bool has_mel = names_tensor(line->fields[0]), has_pitch = line->n_fields > 2 && names_tensor(line->fields[1]);
    size_t text = 1 + has_pitch;
    if (line->n_fields <= text || line->n_fields > text + 2)
        return tp_list_refuse_fields(scan, loaded,
                                     "mel or audio|pitch|text|speaker, or leave out the pitch or the speaker", err);
    TP_TRY(tp_list_note_form(scan, "name a pitch file, and others do not", has_pitch, err));
    TP_TRY(tp_list_note_form(scan, "have a speaker, and others do not", line->n_fields > text + 1, err));
    TP_TRY(tp_list_note_form(scan, "name a mel, and others audio", has_mel, err));
    TP_TRY(load_files(scan, loaded, has_mel, has_pitch, err));
    if (loaded->from_entry.n_frames == 0) return TP_OK;
    if (line->n_fields > text + 1) TP_TRY(tp_list_take_speaker_number(scan, loaded, line->fields[text + 1], err));
    TP_TRY(tp_list_take_characters(scan, loaded, line->fields[text], has_character, err));
    return has_pitch ? TP_OK : tp_verify_unchecked(scan->verify, err, "pitch that the trainer has yet to compute");
}

static const tp_reader reader = {TP_LIST_READER(tp_lists), .recognises = recognises, .read_index = read_index,
                                 .locate = locate, .load = load};

/* It has only English letters, and its own marks. */
static const tp_default defaults[] = {{"features", "[log_mel,pitch,align_prior_matrix]"},
                                      {"tokenizer", "EnglishCharsTokenizer"},
                                      {"durations", "none"},
                                      {"pad_with_space", "false"},
                                      {"non_default_punct_list", "-!(),.:;?"},
                                      {0}};

const tp_trainer tp_fastpitch_dle = {
    .layout = {"fastpitch_dle",
               defaults,
               {TP_TACOTRON_MEL, .energy_is_mel_norm = true, .prior = TP_PRIOR_TRUNCATED},
               check_settings},
    .scheme = {.tensors = {[TP_KIND_LOG_MEL] = {MELS},
                           [TP_KIND_PITCH] = {NULL, TP_STORED_WITH_UNIT_AXIS},
                           [TP_KIND_PRIOR] = {PRIORS}},
               .own_names = {TP_TRAIN_LIST, TP_VALIDATION_LIST, ARGS, PRIOR_CACHE}},
    .rules = {.spells_tokens = true},
    .check_corpus = check_corpus,
    .take_tokens = take_tokens,
    .write_index = write_index,
    .placed_files = {{ARGS}},
    .remark_on_durations = remark_on_durations,
    .without_validation = "and this trainer will not start without one",
    .reader = &reader,
};
