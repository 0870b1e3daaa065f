#include "pipeline/listed_files.h"

#include "core/path.h"
#include "layouts/fastpitch_dle.h"
#include "layouts/fastspeech2.h"
#include "layouts/lists.h"
#include "pipeline/listed.h"
#include "pipeline/pitch_stats.h"

#include <stdlib.h>
#include <string.h>

static bool has_validation(const tp_build *build) {
    for (const tp_item *item = build->items; item < build->items + build->n_items; item++)
        if (tp_item_is_kept(item) && !tp_item_is_training(build, item)) return true;
    return false;
}

static tp_status put_fs2_line(tp_corpus_writer *out, const tp_item *item, const tp_tensor *tokens, tp_error *err) {
    tp_buf *list = &out->writer.pending;
    tp_fs2_id id = tp_fs2_split_id(tp_item_id(out->build, item));
    tp_buf_printf(list, "%s|%.*s|", id.name, id.speaker_bytes, id.speaker);
    /* The trainer's synthesize.py turns punctuation into "sp", so that is the pause that it must learn. */
    bool has_sp = !out->build->settings->symbols || tp_id_table_find(&out->build->symbols, "sp") >= 0;
    for (int64_t i = 0; i < tokens->shape[0]; i++) {
        const char *phone = tp_listed_symbol(out->build, ((const int64_t *)tokens->data)[i]);
        tp_buf_printf(list, "%c%s", i ? ' ' : '{', has_sp && strcmp(phone, TP_PAUSE_LABEL) == 0 ? "sp" : phone);
    }
    tp_buf_puts(list, "}|");
    TP_TRY(tp_item_parse(out->build, item, &out->entry, err));
    tp_list_put_remark(list, out->entry.text ? out->entry.text : "");
    tp_buf_putc(list, '\n');
    return TP_OK;
}

/* The text is spelled from the tokens. The trainer strips its ends, and pads them again if its arguments say so. */
static tp_status put_dle_line(tp_corpus_writer *out, const tp_item *item, const tp_tensor *tokens, tp_error *err) {
    const tp_build *build = out->build;
    int64_t n_pads = build->settings->pad_with_space;
    tp_buf_clear(&out->text);
    for (int64_t i = n_pads; i < tokens->shape[0] - n_pads; i++)
        tp_buf_puts(&out->text, tp_listed_symbol(build, ((const int64_t *)tokens->data)[i]));
    tp_dle_put_line(tp_item_id(build, item), tp_buf_text(&out->text), build->speakers.size > 1 ? item->speaker : -1,
                    &out->writer.pending);
    return tp_buf_status(&out->text, err);
}

static tp_status fill_list(tp_corpus_writer *out, tp_error *err) {
    const tp_build *build = out->build;
    bool is_training = *(const bool *)out->topic, is_fs2 = build->settings->layout == TP_LAYOUT_FASTSPEECH2;
    for (const tp_item *item = build->items; item < build->items + build->n_items; item++) {
        if (!tp_item_is_kept(item) || tp_item_is_training(build, item) != is_training) continue;
        tp_tensor tokens;
        TP_TRY(tp_corpus_read_back(out, item, TP_FILE_TOKENS, &tokens, err));
        TP_TRY((is_fs2 ? put_fs2_line : put_dle_line)(out, item, &tokens, err));
        TP_TRY(tp_writer_drain(&out->writer, err));
    }
    return TP_OK;
}

/* The trainer sizes its embedding by the number of names, so ids that no speaker has get one too. */
static tp_status name_all_speakers(const tp_build *build, tp_id_table *table, bool *is_named, tp_buf *name,
                                   tp_error *err) {
    const tp_id_table *known = &build->speakers;
    for (size_t i = 0; i < known->names.count; i++) {
        TP_TRY(tp_id_table_set(table, tp_names_at(&known->names, i), known->ids.data[i], err));
        is_named[known->ids.data[i]] = true;
    }
    for (const tp_item *item = build->items; item < build->items + build->n_items; item++) {
        if (!tp_item_is_kept(item)) continue;
        tp_fs2_id id = tp_fs2_split_id(tp_item_id(build, item));
        int64_t speaker = item->speaker < 0 ? 0 : item->speaker;
        tp_buf_clear(name);
        tp_buf_append(name, id.speaker, (size_t)id.speaker_bytes);
        TP_TRY(tp_buf_status(name, err));
        TP_TRY(tp_id_table_set(table, tp_buf_text(name), speaker, err));
        is_named[speaker] = true;
    }
    for (int64_t id = 0; id < known->size && !name->failed; id++) {
        tp_buf_clear(name);
        tp_buf_printf(name, TP_FS2_UNUSED_SPEAKER "%lld", (long long)id);
        if (!is_named[id]) TP_TRY(tp_id_table_set(table, tp_buf_text(name), id, err));
    }
    return tp_buf_status(name, err);
}

tp_status tp_listed_speakers_encode(const tp_build *build, tp_buf *file, tp_error *err) {
    tp_id_table table = {0};
    tp_buf name = {0};
    bool *is_named = calloc((size_t)build->speakers.size + 1, sizeof *is_named);
    tp_status status = is_named ? name_all_speakers(build, &table, is_named, &name, err) : tp_fail_memory(err);
    if (status == TP_OK) status = tp_id_table_encode(&table, file, err);
    tp_id_table_free(&table);
    tp_buf_free(&name);
    free(is_named);
    return status;
}

/* Pitch or energy. */
typedef struct {
    const char *folder;
    tp_file_kind means;
    tp_fs2_moments moments;
    tp_floats scaled;
    tp_pt_encoder encoder;
} variance;

static tp_status fill_scaled(tp_corpus_writer *out, tp_error *err) {
    const tp_pt_encoder *encoder = out->topic;
    for (size_t i = 0; i < TP_COUNT(encoder->pieces); i++)
        tp_buf_append(&out->writer.pending, encoder->pieces[i].data, encoder->pieces[i].size);
    return tp_buf_status(&out->writer.pending, err);
}

static tp_status write_scaled(tp_corpus_writer *out, const tp_item *item, variance *v, tp_error *err) {
    tp_fs2_scale scale = tp_fs2_scale_of(&v->moments);
    tp_tensor means;
    TP_TRY(tp_corpus_read_back(out, item, v->means, &means, err));
    TP_TRY(tp_tensor_to_floats(&means, &v->scaled, err));
    for (size_t i = 0; i < v->scaled.count; i++) v->scaled.data[i] = tp_fs2_scaled(scale, v->scaled.data[i]);
    means.data = v->scaled.data;
    TP_TRY(tp_npy_encode(&v->encoder, &means, err));
    tp_buf_clear(&out->scratch);
    tp_fs2_put_path(v->folder, tp_fs2_split_id(tp_item_id(out->build, item)), &out->scratch);
    TP_TRY(tp_buf_status(&out->scratch, err));
    return tp_corpus_write(out, out->scratch.data, fill_scaled, &v->encoder, err);
}

/* As in the trainer, the statistics cover the validation entries too. */
static tp_status write_variance(tp_corpus_writer *out, variance *v, tp_error *err) {
    const tp_build *build = out->build;
    const tp_item *end = build->items + build->n_items;
    TP_TRY(tp_path_join(build->dir.data, v->folder, &out->scratch, err));
    TP_TRY(tp_make_folders(out->scratch.data, err));
    TP_TRY(tp_remove_temporaries(out->scratch.data, err));
    for (const tp_item *item = build->items; item < end; item++) {
        tp_tensor means;
        if (!tp_item_is_kept(item)) continue;
        TP_TRY(tp_corpus_read_back(out, item, v->means, &means, err));
        TP_TRY(tp_fs2_moments_add(&v->moments, means.data, (size_t)means.shape[0], err));
    }
    for (const tp_item *item = build->items; item < end; item++)
        if (tp_item_is_kept(item)) TP_TRY(write_scaled(out, item, v, err));
    return TP_OK;
}

static tp_status fill_fs2_stats(tp_corpus_writer *out, tp_error *err) {
    const variance *both = out->topic;
    tp_fs2_put_stats(&both[0].moments, &both[1].moments, &out->writer.pending);
    return tp_buf_status(&out->writer.pending, err);
}

static tp_status fill_fs2_config(tp_corpus_writer *out, tp_error *err) {
    tp_fs2_put_config(out->build->settings, out->build->dir.data, &out->writer.pending);
    return tp_buf_status(&out->writer.pending, err);
}

static tp_status write_fs2(tp_corpus_writer *out, tp_error *err) {
    variance both[] = {{.folder = "pitch", .means = TP_FILE_TOKEN_PITCH},
                       {.folder = "energy", .means = TP_FILE_TOKEN_ENERGY}};
    tp_status status = TP_OK;
    for (variance *v = both; v < both + TP_COUNT(both); v++) {
        if (status == TP_OK) status = write_variance(out, v, err);
        tp_floats_free(&v->moments.sorted);
        tp_floats_free(&v->scaled);
        tp_pt_encoder_free(&v->encoder);
    }
    TP_TRY(status);
    TP_TRY(tp_corpus_write(out, TP_FS2_STATS_JSON, fill_fs2_stats, both, err));
    TP_TRY(tp_corpus_write(out, TP_VALIDATION_LIST, fill_list, &(bool){!has_validation(out->build)}, err));
    return tp_corpus_write(out, TP_FS2_PREPROCESS_YAML, fill_fs2_config, NULL, err);
}

static tp_status fill_dle_args(tp_corpus_writer *out, tp_error *err) {
    const tp_build *build = out->build;
    tp_pitch_stats pitch = tp_pitch_stats_of_training(build);
    tp_dle_folder folder = {build->dir.data,       build->settings,
                            has_validation(build), build->speakers.size > 1 ? build->speakers.size : 1,
                            pitch.mean_hz,         pitch.std_hz};
    tp_dle_put_args(&folder, &out->writer.pending);
    return tp_buf_status(&out->writer.pending, err);
}

static tp_status fill_prior(tp_corpus_writer *out, tp_error *err) {
    TP_TRY(tp_output_path(out->build, TP_FILE_PRIOR, tp_item_id(out->build, out->topic), &out->text, err));
    return tp_file_read(out->text.data, SIZE_MAX, &out->writer.pending, err);
}

/* `folder` is that of out->scratch, as the trainer names it. */
static tp_status copy_priors(tp_corpus_writer *out, const char *folder, tp_error *err) {
    const tp_build *build = out->build;
    TP_TRY(tp_make_folders(out->scratch.data, err));
    TP_TRY(tp_remove_temporaries(out->scratch.data, err));
    for (const tp_item *item = build->items; item < build->items + build->n_items; item++) {
        if (!tp_item_is_kept(item)) continue;
        tp_buf_clear(&out->scratch);
        tp_buf_printf(&out->scratch, TP_DLE_PRIOR_CACHE "/%s/%s.pt", folder, tp_item_id(build, item));
        TP_TRY(tp_buf_status(&out->scratch, err));
        TP_TRY(tp_corpus_write(out, out->scratch.data, fill_prior, item, err));
    }
    return TP_OK;
}

/* The trainer looks for a prior under its mel's path. One link serves, but exFAT and many shares have none, and a copy
 * of the folder may have made it a folder. */
static tp_status link_priors(tp_corpus_writer *out, tp_error *err) {
    const char *folder = tp_layout_folder(TP_LAYOUT_FASTPITCH_DLE, TP_FILE_LOG_MEL);
    tp_file_facts there;
    TP_TRY(tp_path_join(out->build->dir.data, TP_DLE_PRIOR_CACHE, &out->scratch, err));
    TP_TRY(tp_make_folders(out->scratch.data, err));
    TP_TRY(tp_remove_temporaries(out->scratch.data, err));
    TP_TRY(tp_path_join("..", tp_layout_folder(TP_LAYOUT_FASTPITCH_DLE, TP_FILE_PRIOR), &out->text, err));
    tp_buf_printf(&out->scratch, "/%s", folder);
    TP_TRY(tp_buf_status(&out->scratch, err));
    TP_TRY(tp_file_look(out->scratch.data, false, &there, err));
    tp_status status = there.is_folder ? TP_OK : tp_file_link(out->scratch.data, out->text.data, err);
    bool has_no_links = status != TP_OK && strcmp(err->code, "no_symbolic_links") == 0;
    return there.is_folder || has_no_links ? copy_priors(out, folder, err) : status;
}

/* This trainer refuses a validation set that overlaps the training set. */
static tp_status write_dle(tp_corpus_writer *out, tp_error *err) {
    if (out->build->tensor_files & TP_BIT(TP_FILE_PRIOR)) TP_TRY(link_priors(out, err));
    if (has_validation(out->build)) TP_TRY(tp_corpus_write(out, TP_VALIDATION_LIST, fill_list, &(bool){false}, err));
    return tp_corpus_write(out, TP_DLE_ARGS, fill_dle_args, NULL, err);
}

tp_status tp_listed_files_write(tp_corpus_writer *out, tp_error *err) {
    TP_TRY(tp_corpus_write(out, TP_TRAIN_LIST, fill_list, &(bool){true}, err));
    return (out->build->settings->layout == TP_LAYOUT_FASTSPEECH2 ? write_fs2 : write_dle)(out, err);
}
