#include "trainers/nemo/corpus_checks.h"

#include "trainers/nemo/names.h"
#include "trainers/nemo/vocoder_model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* FastPitch takes a batch's pitch to be averaged already if it is as wide as the tokens. That needs the batch's longest
 * utterance to have a token for every frame, and it then spoils the targets of the others. */
static tp_status check_widths(tp_verify *verify, tp_entry *entry, tp_error *err) {
    for (const tp_sample *s = verify->samples; s < verify->samples + verify->n_samples; s++) {
        if (s->n_frames == 0 || s->n_text_tokens != s->n_frames ||
            !tp_sample_dataset(verify, s)->folders[TP_KIND_PITCH])
            continue;
        bool can_harm = false;
        for (const tp_sample *other = verify->samples; other < verify->samples + verify->n_samples && !can_harm;
             other++)
            can_harm = other->set == s->set && other->n_frames <= s->n_frames && other->n_text_tokens < other->n_frames;
        tp_place place;
        TP_TRY(tp_sample_parse(verify, s, entry, &place, err));
        TP_TRY(tp_verify_find(verify, can_harm && tp_sample_dataset(verify, s)->is_batched ? TP_ERROR : TP_WARNING,
                              "tokens_equal_frames", place, NULL,
                              "check that the transcript belongs to this clip, or remove the entry", err,
                              "it has %lld tokens and as many frames, so FastPitch skips averaging pitch in a batch "
                              "where it is the longest",
                              (long long)s->n_frames));
    }
    return TP_OK;
}

static bool share_pitch_folder(const tp_dataset *a, const tp_dataset *b) {
    return a->folders[TP_KIND_PITCH] && b->folders[TP_KIND_PITCH] &&
           strcmp(a->folders[TP_KIND_PITCH], b->folders[TP_KIND_PITCH]) == 0;
}

/* A clip in both sets has one cache file, which the first to load it writes with its own trimming. */
static tp_status check_shared_files(tp_verify *verify, const tp_sample **first_by_name, tp_entry *entry,
                                    tp_error *err) {
    for (const tp_sample *s = verify->samples; s < verify->samples + verify->n_samples; s++) {
        if (!s->has_absent_file || s->rival) continue;
        const tp_sample *first = first_by_name[s->name] ? first_by_name[s->name] : (first_by_name[s->name] = s);
        if (first->n_frames == s->n_frames ||
            !share_pitch_folder(tp_sample_dataset(verify, first), tp_sample_dataset(verify, s)))
            continue;
        tp_place place;
        TP_TRY(tp_sample_parse(verify, s, entry, &place, err));
        TP_TRY(tp_verify_find(
            verify, TP_ERROR, "cache_collision", place, "the two sets trim or pad it differently", NULL, err,
            "training and validation share its cache file, but one has %lld frames of it and the other %lld",
            (long long)first->n_frames, (long long)s->n_frames));
    }
    return TP_OK;
}

/* That is what nemo.args asks for after a build without --val, which has warned of it already. */
static tp_status report_shared_manifest(tp_verify *verify, const tp_manifest *manifest, tp_error *err) {
    verify->lacks_validation = true;
    if (tp_file_stamp(tp_verify_string(verify, "%s/" TP_BUILD_JSON, manifest->folder.data), &(tp_stamp){0}))
        return TP_OK;
    return tp_verify_find(verify, TP_WARNING, "no_validation_set", (tp_place){0}, NULL,
                          "hold some clips out, as `ttsprep manifest --val` does", err,
                          "%s serves for both training and validation, so validation will look better than it is",
                          manifest->path.data);
}

tp_status tp_shared_manifests_check(tp_verify *verify, tp_error *err) {
    for (const tp_sample *s = verify->samples; s < verify->samples + verify->n_samples; s++)
        if (s->is_outside_splits && (s == verify->samples || s->manifest != s[-1].manifest))
            TP_TRY(report_shared_manifest(verify, &verify->manifests[s->manifest], err));
    return TP_OK;
}

tp_status tp_batches_check(tp_verify *verify, size_t *n_smallest, tp_error *err) {
    tp_training *training = tp_training_of(verify);
    tp_yaml *yaml = &training->yaml;
    const char *loader = tp_yaml_key(yaml, training->sections.model, TP_TRAIN_LOADER_KEY);
    size_t n_clips = 0, batch_size = (size_t)fmax(1, tp_yaml_int(yaml, loader, "batch_size", 1));
    for (size_t i = 0; i < verify->n_samples; i++) n_clips += verify->samples[i].set == 0;
    bool drops_last = tp_yaml_truth(yaml, loader, "drop_last", false);
    *n_smallest = drops_last || n_clips % batch_size == 0 ? batch_size : n_clips % batch_size;
    if (!drops_last || n_clips == 0 || n_clips >= batch_size) return TP_OK;
    *n_smallest = 0;
    return tp_verify_find(
        verify, TP_ERROR, "empty_dataset", (tp_place){0}, NULL,
        tp_verify_string(verify, "add %s to the command", tp_vocoder_override(yaml, loader, "drop_last", "false")), err,
        "drop_last leaves no batch, as there are %zu training clips and batch_size is %zu", n_clips, batch_size);
}

tp_status tp_corpus_check(tp_verify *verify, tp_error *err) {
    tp_entry entry = {0};
    const tp_sample **first_by_name = calloc(verify->names.count + 1, sizeof(const tp_sample *));
    tp_status status = first_by_name ? check_shared_files(verify, first_by_name, &entry, err) : tp_fail_memory(err);
    if (status == TP_OK) status = check_widths(verify, &entry, err);
    free(first_by_name);
    tp_entry_free(&entry);
    TP_TRY(status);
    if (tp_reading_of(verify)->n_unnormalised == 0) return TP_OK;
    return tp_verify_unchecked(
        verify, err,
        "the tokens of %zu entries without \"normalized_text\": the text normalizer changes their text first",
        tp_reading_of(verify)->n_unnormalised);
}
