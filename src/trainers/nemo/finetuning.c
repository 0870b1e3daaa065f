#include "trainers/nemo/finetuning.h"

#include "base/path.h"
#include "base/words.h"
#include "config/tokenizer_setup.h"
#include "trainers/nemo/checkpoint.h"
#include "trainers/nemo/mel_config.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/targets.h"
#include "trainers/nemo/vocoder_config.h"

#include <string.h>

#define SYMBOL_WEIGHT "fastpitch.encoder.word_emb.weight"
#define SPEAKER_WEIGHT "fastpitch.speaker_emb.weight"
#define LOOKUP_WEIGHT "fastpitch.speaker_encoder.lookup_module.table.weight"

/* One checkpoint against the command. */
typedef struct {
    tp_finetuning *job;
    tp_yaml *yaml;
    const char *model;
    const char *part; /* the section with its `include` and `exclude`, or NULL if all is loaded */
    const char *path;
    tp_checkpoint checkpoint;
    tp_yaml saved;
    tp_settings settings;
    tp_tokenizer *tokenizer;
    tp_buf text;
} comparison;

static bool lists_part_of(comparison *c, const char *list, const char *weight) {
    for (size_t i = 0; i < tp_yaml_count(c->yaml, c->part, list); i++) {
        const char *part = tp_yaml_text(c->yaml, tp_yaml_item(c->yaml, c->part, list, i), "");
        if (part && strstr(weight, part)) return true;
    }
    return false;
}

static bool loads(comparison *c, const char *weight) {
    if (!c->part) return true;
    bool is_included = !tp_yaml_peek(c->yaml, c->part, "include") || lists_part_of(c, "include", weight);
    return is_included && !lists_part_of(c, "exclude", weight);
}

/* The message is c->text. */
static tp_status report(comparison *c, tp_finding finding, tp_error *err) {
    tp_buf fix = {0};
    tp_buf_puts(&fix, "build with `-c ");
    tp_shell_word(&fix, c->path);
    tp_buf_puts(&fix, "` and no setting of the grid or the tokenizer, and train by the command that it prints");
    finding.message = tp_strings_add(&c->yaml->strings, "%s: %s", c->path, tp_buf_text(&c->text));
    if (!finding.fix) finding.fix = c->job->fix ? c->job->fix : fix.data;
    tp_status status = c->text.failed || fix.failed ? tp_fail_memory(err) : tp_yaml_status(c->yaml, err);
    if (status == TP_OK) status = tp_findings_add(c->job->findings, &finding, err);
    tp_buf_free(&fix);
    tp_buf_clear(&c->text);
    return status;
}

static tp_status make_saved_tokenizer(tp_checkpoint *checkpoint, const tp_layout *const *layouts, tp_settings *settings,
                                      tp_tokenizer **tokenizer, bool *is_unfollowed, tp_error *err) {
    TP_TRY(tp_settings_init(settings, layouts, err));
    TP_TRY(tp_nemo_read_settings(&checkpoint->command, settings, err));
    return tp_settings_try_tokenizer(settings, tokenizer, is_unfollowed, err);
}

tp_status tp_finetuning_tokenizer(const char *path, const tp_layout *const *layouts, tp_tokenizer **tokenizer,
                                  tp_error *err) {
    tp_checkpoint checkpoint = {0};
    tp_settings settings = {0};
    tp_status status = tp_checkpoint_read(path, &checkpoint, err);
    if (status == TP_OK) status = make_saved_tokenizer(&checkpoint, layouts, &settings, tokenizer, &(bool){false}, err);
    tp_settings_free(&settings);
    tp_checkpoint_free(&checkpoint);
    return status == TP_ERR_SYSTEM ? status : TP_OK;
}

/* NeMo makes the saved model, with its own tokenizer, before it copies any weight. */
static tp_status open_saved_tokenizer(comparison *c, tp_error *err) {
    bool is_unfollowed = false;
    tp_status status =
        make_saved_tokenizer(&c->checkpoint, c->job->layouts, &c->settings, &c->tokenizer, &is_unfollowed, err);
    if (status != TP_ERR_USAGE || is_unfollowed) return is_unfollowed ? TP_OK : status;
    tp_split_fix(err->message);
    tp_buf_printf(&c->text, "NeMo cannot make its tokenizer: %s", err->message);
    return report(c, (tp_finding){TP_ERROR, "bad_checkpoint", .fix = "put the file there, or use another checkpoint"},
                  err);
}

static void describe_order(comparison *c) {
    const tp_tokenizer *ours = c->job->tokenizer;
    size_t size = tp_tokenizer_size(ours), n_other = 0, first = 0;
    for (size_t id = size; id-- > 0;)
        if (strcmp(tp_tokenizer_symbol(ours, id), tp_tokenizer_symbol(c->tokenizer, id)) != 0) {
            n_other++;
            first = id;
        }
    if (n_other > 0)
        tp_buf_printf(
            &c->text,
            "it would load, but %zu of its %zu ids would stand for other symbols: %zu is \"%s\" there and \"%s\" here",
            n_other, size, first, tp_tokenizer_symbol(c->tokenizer, first), tp_tokenizer_symbol(ours, first));
}

static tp_status check_symbols(comparison *c, tp_error *err) {
    const tp_tokenizer *ours = c->job->tokenizer;
    size_t rows = (size_t)tp_checkpoint_rows(&c->checkpoint, SYMBOL_WEIGHT);
    if (c->tokenizer && rows > 0 && tp_tokenizer_size(c->tokenizer) != rows) {
        tp_buf_printf(&c->text, "its weights are for %zu symbols, but its own tokenizer has %zu in this NeMo", rows,
                      tp_tokenizer_size(c->tokenizer));
        return report(c, (tp_finding){TP_ERROR, "bad_checkpoint", .fix = "use a checkpoint that NeMo 2 or 3 saved"},
                      err);
    }
    if (rows == 0 || !loads(c, SYMBOL_WEIGHT)) return TP_OK;
    if (ours && tp_tokenizer_size(ours) != rows)
        tp_buf_printf(&c->text,
                      "it has %zu symbols and this %s has %zu, so NeMo stops with a size mismatch for " SYMBOL_WEIGHT,
                      rows, tp_tokenizer_class(ours), tp_tokenizer_size(ours));
    else if (ours && c->tokenizer)
        describe_order(c);
    else
        c->job->unchecked = "the checkpoint's symbols, as a tokenizer is not one that ttsprep knows";
    return c->text.size ? report(c, (tp_finding){TP_ERROR, "checkpoint_symbols"}, err) : TP_OK;
}

/* A model that gains a table starts it afresh, as is meant when one voice is made into several. */
static tp_status check_speakers(comparison *c, tp_error *err) {
    const char *weight = tp_checkpoint_rows(&c->checkpoint, LOOKUP_WEIGHT) > 0 ? LOOKUP_WEIGHT : SPEAKER_WEIGHT;
    int64_t saved_rows = tp_checkpoint_rows(&c->checkpoint, weight), rows = tp_nemo_speaker_rows(c->yaml, c->model);
    bool has_encoder = tp_yaml_peek(c->yaml, c->model, "speaker_encoder") != NULL;
    if (has_encoder != (strcmp(weight, LOOKUP_WEIGHT) == 0)) rows = 0;
    if (saved_rows == 0 || saved_rows == rows || !loads(c, weight)) return TP_OK;
    tp_buf_printf(&c->text, "it has a table of %lld speakers, ", (long long)saved_rows);
    if (rows == 0)
        tp_buf_puts(&c->text, "which this model lacks, so its layers would lose the voice that they were trained with");
    else
        tp_buf_printf(&c->text, "and this model one of %lld, so NeMo stops with a size mismatch for %s",
                      (long long)rows, weight);
    const char *fix = tp_strings_add(&c->yaml->strings,
                                     "keep to %lld speakers, with ids under that and the table at that size, as "
                                     "`ttsprep build -c` on the checkpoint has it",
                                     (long long)saved_rows);
    return report(
        c, (tp_finding){rows ? TP_ERROR : TP_WARNING, "checkpoint_speakers", .fix = rows > saved_rows ? fix : NULL},
        err);
}

static tp_status check_mel(comparison *c, tp_error *err) {
    tp_mel_config ours = tp_mel_config_read(c->yaml, c->model), theirs = tp_mel_config_read(&c->saved, "model");
    if (!loads(c, "fastpitch.proj.weight") && !loads(c, "preprocessor.featurizer.fb")) return TP_OK;
    if (!ours.is_known || !theirs.is_known) {
        c->job->unchecked = "the checkpoint's mel, as a preprocessor is not one that ttsprep knows";
        return TP_OK;
    }
    tp_buf_puts(&c->text, "it was trained on another mel: ");
    if (tp_mel_config_compare(&ours, &theirs, TP_N_MEL_VALUES, &c->text))
        return report(c, (tp_finding){TP_ERROR, "checkpoint_mel"}, err);
    tp_buf_clear(&c->text);
    return TP_OK;
}

static void compare_size(comparison *c, const char *module, const char *name) {
    const char *key = tp_yaml_key(c->yaml, module, name);
    const tp_node *ours = tp_yaml_peek(c->yaml, c->model, key), *theirs = tp_yaml_peek(&c->saved, "model", key);
    if (!ours || !theirs || ours->kind != TP_NODE_INT || theirs->kind != TP_NODE_INT || ours->number == theirs->number)
        return;
    const char *difference = tp_strings_add(&c->yaml->strings, " %s is %s here and %s there,",
                                            tp_yaml_origin(c->yaml, c->model, key), ours->text, theirs->text);
    if (!strstr(tp_buf_text(&c->text), difference)) tp_buf_puts(&c->text, difference);
}

/* With another number of layers it loads, but leaves some of them out or untrained. */
static tp_status check_layers(comparison *c, tp_error *err) {
    static const char *const modules[][2] = {{"input_fft", "fastpitch.encoder.layers."},
                                             {"output_fft", "fastpitch.decoder.layers."},
                                             {"duration_predictor", "fastpitch.duration_predictor.layers."},
                                             {"pitch_predictor", "fastpitch.pitch_predictor.layers."},
                                             {"energy_predictor", "fastpitch.energy_predictor.layers."},
                                             {"alignment_module", "aligner."},
                                             {"generator", "generator."},
                                             {"", "fastpitch.pitch_emb.weight"}};
    static const char *const sizes[] = {"symbols_embedding_dim",
                                        "pitch_embedding_kernel_size",
                                        "energy_embedding_kernel_size",
                                        "n_mel_channels",
                                        "d_model",
                                        "d_inner",
                                        "d_head",
                                        "n_head",
                                        "n_layer",
                                        "n_layers",
                                        "kernel_size",
                                        "input_size",
                                        "filter_size",
                                        "n_text_channels",
                                        "n_att_channels",
                                        "resblock",
                                        "upsample_initial_channel"};
    static const char start[] = "its layers have other sizes:";
    tp_buf_puts(&c->text, start);
    for (size_t i = 0; i < TP_COUNT(modules); i++)
        for (size_t j = 0; j < TP_COUNT(sizes) && loads(c, modules[i][1]); j++)
            compare_size(c, modules[i][0], sizes[j]);
    bool differs = c->text.size >= sizeof start;
    tp_buf_truncate(&c->text, differs ? c->text.size - 1 : 0);
    return differs ? report(c, (tp_finding){TP_ERROR, "checkpoint_layers"}, err) : TP_OK;
}

/* Its datasets are not made, and one old path of a G2P is mended by FastPitch itself. */
static void note_lost_class(void *state, const char *key, const char *target) {
    comparison *c = state;
    bool is_made = !strstr(key, "_ds.") && !tp_starts_with(target, "nemo_text_processing.");
    if (is_made && tp_target_facts_of(target).lacking == TP_NEMO_ALL && c->text.size == 0)
        tp_buf_printf(&c->text, "NeMo cannot restore it, as it no longer has %s", target);
}

static tp_status compare(comparison *c, tp_error *err) {
    tp_status status = tp_checkpoint_read(c->path, &c->checkpoint, err);
    if (status == TP_ERR_USAGE)
        return tp_findings_note(c->job->findings, TP_ERROR, err->code, (tp_place){0}, err, "%s", err->message);
    TP_TRY(status);
    tp_yaml_open(&c->saved, &c->checkpoint.command);
    if (tp_yaml_peek(c->yaml, c->model, "input_fft") && !tp_yaml_peek(&c->saved, "model", "input_fft")) {
        tp_buf_puts(&c->text, "it is not a FastPitch model");
        return report(c, (tp_finding){TP_ERROR, "bad_checkpoint", .fix = "give the acoustic model's checkpoint"}, err);
    }
    bool is_vocoder = tp_is_hifigan(c->yaml, c->model);
    if (is_vocoder && !tp_is_hifigan(&c->saved, "model")) {
        tp_buf_puts(&c->text, "it is not a HiFi-GAN model");
        return report(c, (tp_finding){TP_ERROR, "bad_checkpoint", .fix = "give the vocoder's checkpoint"}, err);
    }
    tp_nemo_visit_targets(&c->saved, &(tp_nemo_sections){"model"}, note_lost_class, c);
    if (c->text.size > 0)
        return report(c, (tp_finding){TP_ERROR, "bad_checkpoint", .fix = "use a later release of the checkpoint"}, err);
    if (!is_vocoder) TP_TRY(open_saved_tokenizer(c, err));
    TP_TRY(check_symbols(c, err));
    TP_TRY(check_speakers(c, err));
    TP_TRY(check_mel(c, err));
    TP_TRY(check_layers(c, err));
    return tp_yaml_status(&c->saved, err);
}

static tp_status check_one(tp_finetuning *job, const char *model, const char *part, const char *path, tp_error *err) {
    if (!path) return tp_yaml_status(job->yaml, err);
    comparison c = {job, job->yaml, model, part, path};
    tp_status status = compare(&c, err);
    tp_tokenizer_destroy(c.tokenizer);
    tp_settings_free(&c.settings);
    tp_yaml_close(&c.saved);
    tp_checkpoint_free(&c.checkpoint);
    tp_buf_free(&c.text);
    return status;
}

tp_status tp_finetuning_check(tp_finetuning *finetuning, tp_error *err) {
    tp_yaml *yaml = finetuning->yaml;
    const char *model = tp_nemo_sections_of(yaml).model;
    if (tp_yaml_peek(yaml, "", "init_from_pretrained_model") || tp_yaml_peek(yaml, "", "init_from_ptl_ckpt"))
        finetuning->unchecked = "the checkpoint, as only a .nemo file in " TP_INIT_KEY " is read";
    const tp_node *init = model ? tp_yaml_peek(yaml, "", TP_INIT_KEY) : NULL;
    if (init && init->kind != TP_NODE_MAP)
        TP_TRY(check_one(finetuning, model, NULL, tp_yaml_text(yaml, "", TP_INIT_KEY), err));
    for (size_t i = 0; init && i < init->count; i++) {
        const char *part = tp_yaml_item(yaml, "", TP_INIT_KEY, i);
        TP_TRY(check_one(finetuning, model, part, tp_yaml_text(yaml, part, "path"), err));
    }
    return tp_yaml_status(yaml, err);
}
