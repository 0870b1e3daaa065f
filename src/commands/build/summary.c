#include "commands/build/summary.h"

#include "base/words.h"
#include "commands/align/findings.h"
#include "corpus/tokenizers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tp_totals tp_totals_of(const tp_corpus *corpus) {
    tp_totals totals = {0};
    for (size_t i = 0; i < corpus->n_items; i++) {
        const tp_item *item = &corpus->items[i];
        totals.outcomes[item->outcome]++;
        totals.n_entries += item->outcome != TP_ELSEWHERE;
        if (!tp_item_is_kept(item)) continue;
        int64_t n_samples = tp_facts_output_samples(&tp_item_record(corpus, item)->facts);
        totals.n_kept++;
        totals.n_samples += n_samples;
        totals.n_frames += tp_grid_frames(&corpus->grid, n_samples);
    }
    return totals;
}

static void put_choice(const tp_corpus *corpus, tp_buf *text) {
    const tp_tokenizer *tokenizer = tp_tokenizer_to_name(corpus);
    if (!tokenizer || !corpus->text.choice.class_name) return;
    tp_language language = tp_alphabet_language(&corpus->text.alphabet);
    const char *own = tp_language_tokenizer(language);
    tp_buf_printf(text, "  tokenizer  %s, ", tp_tokenizer_class(tokenizer));
    if (own && strcmp(own, tp_tokenizer_class(tokenizer)) == 0)
        tp_buf_printf(text, "chosen for language=%s\n", language.code);
    else
        tp_buf_printf(text, "%s alphabet\n",
                      corpus->text.choice.chars.size > 0 ? "with the corpus's own" : "chosen for the corpus's");
}

static void put_tokens(const tp_corpus *corpus, tp_buf *text) {
    const tp_trainer *trainer = tp_trainer_of(corpus->settings);
    if (corpus->rules->reads_only_audio && corpus->token_source == TP_TOKENS_NONE) return;
    const char *source = tp_corpus_aligns(corpus) ? "aligned" : "imported";
    const tp_tokenizer *stored = corpus->text.stored_tokenizer;
    if (corpus->token_source == TP_TOKENS_NONE && stored && tp_tokenizer_is_random(stored))
        tp_buf_printf(text,
                      "  tokens     checked with %s; the trainer mixes its letters and phonemes anew in each epoch\n",
                      tp_tokenizer_class(stored));
    else if (corpus->token_source == TP_TOKENS_NONE)
        tp_buf_puts(text, "  tokens     left to the trainer\n");
    if (corpus->token_source == TP_TOKENS_TEXT)
        tp_buf_printf(text, "  tokens     from the text, by %s", tp_tokenizer_class(corpus->text.stored_tokenizer));
    if (corpus->text.phonemizer)
        tp_buf_printf(text, "  tokens     phones from %seSpeak NG %s",
                      corpus->settings->lexicon ? "the lexicon and " : "",
                      tp_phonemizer_version(corpus->text.phonemizer));
    else if (corpus->token_source == TP_TOKENS_LABELS)
        tp_buf_printf(text, "  tokens     %s labels", source);
    if (corpus->token_source != TP_TOKENS_NONE)
        tp_buf_printf(text, " (%lld symbols)\n", (long long)corpus->symbols.size);
    tp_buf_printf(text, "  durations  %s%s\n", corpus->has_durations ? source : "none stored",
                  trainer->remark_on_durations ? trainer->remark_on_durations(corpus) : "");
}

static void put_words(const tp_token_stage *tokens, tp_buf *text) {
    static const char *const causes[TP_N_WORD_FATES] = {[TP_WORD_UNKNOWN] = "not in the dictionary",
                                                        [TP_WORD_AMBIGUOUS] = "with several pronunciations",
                                                        [TP_WORD_HETERONYM] = "in the list of heteronyms"};
    size_t n_all = 0;
    for (int fate = 0; fate < TP_N_WORD_FATES; fate++) n_all += tokens->n_words[fate];
    if (n_all == 0) return;
    tp_buf_printf(text, "  words      %zu of %zu stay letters", n_all - tokens->n_words[TP_WORD_PRONOUNCED], n_all);
    const char *separator = ":";
    for (int fate = TP_WORD_UNKNOWN; fate < TP_N_WORD_FATES; fate++) {
        if (tokens->n_words[fate] == 0) continue;
        tp_buf_printf(text, "%s %zu %s", separator, (size_t)tokens->n_words[fate], causes[fate]);
        separator = ",";
    }
    tp_buf_putc(text, '\n');
}

/* Leaves it empty if there is none to give. */
static tp_status find_command(const tp_summary *summary, tp_buf *command, tp_error *err) {
    const tp_build *build = summary->build;
    bool is_ready = summary->ok && build->request->shard.count == 0 && build->trainer->put_command;
    return is_ready ? build->trainer->put_command(&build->corpus, command, err) : TP_OK;
}

tp_status tp_summary_put_command(const tp_summary *summary, tp_buf *text, tp_error *err) {
    tp_buf command = {0};
    tp_status status = find_command(summary, &command, err);
    if (command.size > 0) tp_buf_printf(text, "To train, run this in the trainer's checkout:\n  %s\n", command.data);
    tp_buf_free(&command);
    return status == TP_OK ? tp_buf_status(text, err) : status;
}

tp_status tp_summary_text(const tp_summary *summary, tp_buf *text, tp_error *err) {
    const tp_build *build = summary->build;
    const tp_totals *totals = &summary->totals;
    const size_t *outcomes = totals->outcomes;
    bool is_shard = build->request->shard.count > 0;
    tp_buf_printf(text, "Prepared %zu of %zu %s in %s (", totals->n_kept, totals->n_entries,
                  tp_plural(totals->n_entries, "entry", "entries"), build->request->dir);
    tp_put_time(text, tp_grid_samples_to_seconds(&build->corpus.grid, totals->n_samples));
    tp_buf_puts(text, " of audio, took ");
    tp_put_time(text, summary->elapsed_s);
    tp_buf_printf(text, ")\n  entries    %zu computed + %zu reused + %zu filtered + %zu rejected%s\n",
                  outcomes[TP_COMPUTED], outcomes[TP_REUSED], outcomes[TP_FILTERED], outcomes[TP_REJECTED],
                  totals->n_kept < build->corpus.n_items && !is_shard ? " (see " TP_REJECTED_JSONL ")" : "");
    if (is_shard)
        tp_buf_printf(text, "  shard      %d of %d; when all have finished, run `ttsprep merge`\n",
                      build->request->shard.index, build->request->shard.count);
    if (summary->n_suspects > 0)
        tp_buf_printf(text, "  suspects   %zu, %s (see " TP_SUSPECTS_JSONL ", or run `ttsprep report`)\n",
                      summary->n_suspects, build->corpus.settings->drop_suspects ? "filtered out" : "kept");
    if (build->store.n_removed > 0)
        tp_buf_printf(text, "  removed    %zu files of an earlier build that are no longer wanted\n",
                      build->store.n_removed);
    if (build->n_only_copies > 0)
        tp_buf_printf(text, "  spared     %zu prepared %s whose %s cannot be read\n", build->n_only_copies,
                      tp_plural(build->n_only_copies, "recording", "recordings"),
                      tp_plural(build->n_only_copies, "source", "sources"));
    if (!build->store.is_changing) tp_buf_puts(text, "  unchanged  all of the folder but " TP_REJECTED_JSONL "\n");
    if (totals->n_kept == 0 || !build->store.is_changing) return tp_buf_status(text, err);
    put_choice(&build->corpus, text);
    tp_expansions_describe(&build->corpus, summary->expansions, text);
    put_tokens(&build->corpus, text);
    put_words(&build->tokens, text);
    TP_TRY(tp_dropped_describe(&build->tokens.dropped, text, err));
    if (build->corpus.speakers.size > 1)
        tp_buf_printf(text, "  speakers   %zu (" TP_SPEAKERS_JSON ")\n", build->corpus.speakers.names.count);
    tp_pitch_stats pitch = summary->pitch;
    if (pitch.is_measured && !is_shard)
        tp_buf_printf(text, "  pitch      mean %.1f Hz, standard deviation %.1f Hz\n", pitch.mean_hz, pitch.std_hz);
    tp_buf_printf(text, "  features   on %s\n", tp_device_features(build->device));
    const char *detail = tp_device_remark(build->device);
    tp_buf_printf(text, "  verified   on %s%s%s%s\n", tp_device_kind(build->device), *detail ? " (" : "", detail,
                  *detail ? ")" : "");
    return tp_buf_status(text, err);
}

static void put_manifest_names(const tp_corpus *corpus, tp_json *json, const char *key, size_t first, size_t end) {
    tp_json_open(json, key, '[');
    for (size_t i = first; i < end; i++) tp_json_string(json, NULL, tp_path_name(corpus->manifests[i].path.data));
    tp_json_close(json, ']');
}

static void put_counts(const tp_summary *summary, tp_json *json) {
    const tp_totals *totals = &summary->totals;
    tp_json_open(json, "counts", '{');
    tp_json_int(json, "entries", (int64_t)totals->n_entries);
    tp_json_int(json, "kept", (int64_t)totals->n_kept);
    tp_json_int(json, "computed", (int64_t)totals->outcomes[TP_COMPUTED]);
    tp_json_int(json, "reused", (int64_t)totals->outcomes[TP_REUSED]);
    tp_json_int(json, "filtered", (int64_t)totals->outcomes[TP_FILTERED]);
    tp_json_int(json, "rejected", (int64_t)totals->outcomes[TP_REJECTED]);
    tp_json_int(json, "suspects", (int64_t)summary->n_suspects);
    tp_json_int(json, "expansions", (int64_t)summary->expansions.count);
    tp_json_int(json, "warnings", (int64_t)summary->build->findings.n_warnings);
    tp_json_int(json, "frames", totals->n_frames);
    tp_json_double(json, "audio_seconds", tp_grid_samples_to_seconds(&summary->build->corpus.grid, totals->n_samples));
    tp_json_close(json, '}');
}

static tp_status put_corpus(const tp_summary *summary, tp_json *json, tp_error *err) {
    const tp_build *build = summary->build;
    static const char *const sources[] = {
        [TP_TOKENS_NONE] = NULL, [TP_TOKENS_TEXT] = "text", [TP_TOKENS_LABELS] = "labels"};
    put_manifest_names(&build->corpus, json, "train_manifests", 0, build->corpus.n_train_manifests);
    put_manifest_names(&build->corpus, json, "validation_manifests", build->corpus.n_train_manifests,
                       build->corpus.n_manifests);
    tp_json_open(json, "sup_data", '[');
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++)
        if (build->corpus.kinds & TP_BIT(kind)) tp_json_string(json, NULL, tp_kind_name(kind));
    tp_json_close(json, ']');
    tp_json_string(json, "tokens", sources[build->corpus.token_source]);
    const tp_corpus_text *text = &build->corpus.text;
    const char *named = build->corpus.settings->language;
    bool is_agreed = tp_alphabet_language(&text->alphabet).code[0];
    tp_json_string(json, "language", named || !is_agreed ? named : text->first_language.data);
    tp_tokenizers_write(&build->corpus, json, "tokenizer_choice");
    tp_json_string(json, "espeak_version", tp_phonemizer_version(build->corpus.text.phonemizer));
    tp_json_int(json, "n_symbols", build->corpus.symbols.size);
    tp_json_int(json, "n_speakers", tp_corpus_n_speakers(&build->corpus));
    tp_pitch_stats pitch = summary->pitch;
    tp_json_double(json, "pitch_mean", pitch.is_measured ? pitch.mean_hz : NAN);
    tp_json_double(json, "pitch_std", pitch.is_measured ? pitch.std_hz : NAN);
    tp_json_double(json, "pitch_min", pitch.is_measured ? pitch.min_hz : NAN);
    tp_json_double(json, "pitch_max", pitch.is_measured ? pitch.max_hz : NAN);
    tp_ints order = {0};
    TP_TRY(tp_dropped_order(&build->tokens.dropped, &order, err));
    tp_json_open(json, "dropped_characters", '{');
    for (size_t i = 0; i < order.count; i++)
        tp_json_int(json, tp_names_at(&build->tokens.dropped.characters, (size_t)order.data[i]),
                    build->tokens.dropped.counts.data[order.data[i]]);
    tp_json_close(json, '}');
    tp_ints_free(&order);
    static const char *const fates[TP_N_WORD_FATES] = {"pronounced", "unknown", "ambiguous", "heteronyms"};
    tp_json_open(json, "words", '{');
    for (int fate = 0; fate < TP_N_WORD_FATES; fate++)
        tp_json_int(json, fates[fate], (int64_t)build->tokens.n_words[fate]);
    tp_json_close(json, '}');
    return TP_OK;
}

/* With the fewest digits that give the same float, so that 1e-9F is not written as 9.9999997171806854e-10. */
static void put_float(tp_json *json, const char *key, float value) {
    char text[32];
    for (int digits = 1; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, (double)value);
        if (strtof(text, NULL) == value) break;
    }
    tp_json_double(json, key, strtod(text, NULL));
}

static void put_recipe(const tp_settings *settings, tp_json *json) {
    tp_feature_spec spec = tp_settings_features(settings, 0);
    const tp_mel_spec *mel = &spec.mel;
    tp_json_open(json, "recipe", '{');
    tp_json_string(json, "padding", tp_padding_name(mel->grid.padding));
    tp_json_int(json, "pad_samples", tp_grid_pad_samples(&mel->grid));
    tp_json_string(json, "window", tp_window_name(mel->window));
    put_float(json, "power_epsilon", mel->power_epsilon);
    put_float(json, "log_offset", mel->log_offset);
    put_float(json, "log_floor", tp_mel_floor(mel));
    tp_json_string(json, "mel_bank", mel->has_unit_height_bank ? "unit_height" : "unit_area");
    tp_json_string(json, "energy", mel->energy_is_mel_norm ? "log_mel_norm" : "magnitude_norm");
    put_float(json, "peak_level", spec.peak_level);
    tp_json_string(json, "prior", tp_prior_name(spec.prior));
    tp_json_close(json, '}');
}

tp_status tp_summary_json(const tp_summary *summary, bool with_findings, tp_buf *text, tp_error *err) {
    const tp_build *build = summary->build;
    tp_json json = {.out = text, .indent = 2};
    tp_json_open(&json, NULL, '{');
    tp_json_int(&json, "format_version", TP_FORMAT_VERSION);
    tp_json_string(&json, "ttsprep_version", TP_VERSION);
    tp_json_bool(&json, "ok", summary->ok);
    tp_json_string(&json, "dir", build->store.dir.data);
    if (build->request->shard.count > 0) tp_json_int(&json, "shard", build->request->shard.index);
    put_counts(summary, &json);
    TP_TRY(put_corpus(summary, &json, err));
    tp_aligning_write(&build->aligning, &json, "aligner");
    tp_json_string(&json, "device", tp_device_kind(build->device));
    tp_json_string(&json, "feature_device", tp_device_features(build->device));
    tp_json_string(&json, "device_detail", tp_device_detail(build->device));
    tp_json_string(&json, "simd", tp_simd_name(build->simd));
    tp_json_double(&json, "elapsed_seconds", round(summary->elapsed_s * 1000) / 1000);
    const tp_hydra_command *yaml = build->corpus.settings->command;
    tp_json_string(&json, "checkpoint", yaml ? yaml->archive : NULL);
    put_recipe(build->corpus.settings, &json);
    tp_settings_write(build->corpus.settings, &json, "settings");
    tp_buf command = {0};
    tp_status status = with_findings ? find_command(summary, &command, err) : TP_OK;
    if (with_findings) tp_json_string(&json, "train_command", command.size ? command.data : NULL);
    if (with_findings) tp_findings_write(&build->findings, &json, "findings");
    tp_json_close(&json, '}');
    tp_buf_free(&command);
    return status == TP_OK ? tp_buf_status(text, err) : status;
}
