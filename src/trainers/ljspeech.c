/* layout=ljspeech: metadata.csv and wavs/, as the LJ Speech corpus has them. Most other trainers read that. */
#include "trainers/list_reader.h"
#include "trainers/lists.h"

#include <string.h>

#define TRAINING_LIST "metadata.csv"
#define VALIDATION_LIST "metadata_val.csv"

/* ---- Writing */

static tp_status check_settings(const tp_settings *settings, tp_error *err) {
    return tp_list_check_settings(settings, NULL, err);
}

static tp_status take_tokens(const tp_corpus *corpus, tp_utterance *u, tp_error *err) {
    const char *audio = u->entry.audio_filepath, *text = u->entry.text ? u->entry.text : "";
    if (!text[strspn(text, " \t\r\n")])
        return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no text; add \"text\", or remove the entry",
                       audio);
    if (strchr(text, '|'))
        return tp_fail(err, TP_ERR_DATA, "bad_name",
                       "%s: its text has a \"|\", which would end the list's field; remove it", audio);
    if (tp_list_can_hold(tp_item_id(corpus, u->item))) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "bad_name",
                   "%s: the list cannot hold the \"|\" or control character in this name; rename it", audio);
}

static tp_status put_line(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_index_read_entry(out, out->topic, err));
    const char *written = cJSON_GetStringValue(tp_entry_field(&out->entry, "text"));
    tp_buf *list = tp_index_text(out);
    tp_buf_printf(list, "%s|", tp_item_id(out->corpus, out->topic));
    tp_list_put_remark(list, written && *written ? written : out->transcript.written);
    tp_buf_putc(list, '|');
    tp_list_put_remark(list, tp_buf_text(&out->transcript.spoken));
    tp_buf_putc(list, '\n');
    return TP_OK;
}

static tp_status warn(const tp_corpus *corpus, tp_error *err) {
    if (corpus->speaker_labels.count < 2) return TP_OK;
    return tp_findings_note(corpus->findings, TP_WARNING, "speakers_ignored", (tp_place){0}, err,
                            TRAINING_LIST
                            " has no field for the %zu speakers, so its trainer takes them for one voice; build each "
                            "into a folder of its own",
                            corpus->speaker_labels.count);
}

static tp_status write_index(tp_index_writer *out, tp_error *err) {
    TP_TRY(tp_index_write_list(out, TRAINING_LIST, true, put_line, err));
    if (!tp_corpus_has_validation(out->corpus))
        return tp_store_withdraw_file(out->corpus->store, VALIDATION_LIST, &out->file, err);
    return tp_index_write_list(out, VALIDATION_LIST, false, put_line, err);
}

/* ---- Reading */

/* A manifest beside the list is more likely to be what is trained on. */
static bool recognises(tp_verify *verify) {
    if (!tp_verify_holds(verify, TRAINING_LIST) || !tp_folder_has_kind(verify, &verify->trainer->scheme, TP_KIND_WAV))
        return false;
    if (!tp_folder_has_manifest(verify)) return true;
    verify->strings.failed |=
        tp_verify_unchecked(verify, &(tp_error){0},
                            TRAINING_LIST ": add layout=ljspeech to check it in place of the manifests") != TP_OK;
    return false;
}

static tp_status read_index(tp_verify *verify, tp_error *err) {
    static const tp_list_format format = {0};
    const char *validation = tp_verify_holds(verify, VALIDATION_LIST) ? VALIDATION_LIST : NULL;
    TP_TRY(tp_verify_unchecked(verify, err, "the text's tokens, which the trainer makes"));
    for (tp_kind kind = 0; kind < TP_N_TENSORS && !verify->is_own; kind++)
        if (tp_folder_has_kind(verify, &verify->trainer->scheme, kind))
            TP_TRY(tp_verify_unchecked(verify, err, "%s/, as it is not known how another tool defines those files",
                                       tp_kind_name(kind)));
    return tp_list_read_pair(verify, &format, TRAINING_LIST, validation, err);
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    (void)audio;
    const tp_list_line *line = tp_line_of(scan->verify, loaded);
    if (line->n_fields != 3)
        return tp_list_refuse_fields(scan, loaded, "id|written text|spoken text, with no other \"|\"", err);
    if (!line->fields[2][strspn(line->fields[2], " \t")])
        TP_TRY(tp_loaded_fault(scan, loaded, "no_tokens", "write what is said", err, "the line has no spoken text"));
    return tp_load_plain(scan, loaded, err);
}

static const tp_reader reader = {TP_LIST_READER(tp_lists), .recognises = recognises, .read_index = read_index,
                                 .locate = tp_list_locate, .load = load};

static const tp_default defaults[] = {{"features", "[]"}, {"tokenizer", "null"}, {0}};

/* Any features that are asked for have the mel of HiFi-GAN and of the models that are made for it. */
const tp_trainer tp_ljspeech = {
    .layout = {"ljspeech",
               defaults,
               {TP_TACOTRON_MEL, .padding = TP_PADDING_HALF_OVERLAP, .power_epsilon = 1e-9F},
               check_settings},
    .scheme = {.audio_folder = "wavs",
               .holds_only_pcm16_wav = true,
               .is_npy = true,
               .own_names = {TRAINING_LIST, VALIDATION_LIST}},
    .take_tokens = take_tokens,
    .write_index = write_index,
    .warn = warn,
    .without_validation = "so there is no " VALIDATION_LIST,
    .reader = &reader,
};
