#include "commands/segment/command.h"

#include "base/words.h"
#include "commands/align/sample.h"
#include "commands/segment/segmenting.h"
#include "config/phonemizer_setup.h"

#include <math.h>
#include <stdlib.h>

#define USUAL_MIN_DURATION_S 1.0
#define USUAL_MAX_DURATION_S 15.0
#define LEAST_KEPT_SHARE 0.5 /* of the words that were heard, under which there is a warning */

static tp_status take_durations(tp_segmenting *s, tp_error *err) {
    const tp_settings *settings = s->settings;
    s->min_duration_s =
        tp_settings_is_given(settings, "min_duration") ? settings->min_duration_s : USUAL_MIN_DURATION_S;
    s->max_duration_s = settings->max_duration_s > 0 ? settings->max_duration_s : USUAL_MAX_DURATION_S;
    if (s->max_duration_s > TP_MAX_TRAINING_CLIP_S)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "max_duration=%g: clips may last up to %d s; give that or less", s->max_duration_s,
                       TP_MAX_TRAINING_CLIP_S);
    if (s->min_duration_s < s->max_duration_s) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                   "min_duration=%g is not under max_duration=%g; lower it, or raise the other", s->min_duration_s,
                   s->max_duration_s);
}

static tp_status open_front_end(tp_segmenting *s, tp_error *err) {
    const tp_settings *settings = s->settings;
    tp_units units = settings->g2p != TP_G2P_NONE ? TP_UNITS_G2P
                     : settings->lexicon          ? TP_UNITS_LEXICON
                                                  : TP_UNITS_LETTERS;
    s->front_end = (tp_front_end){.lexicon = &s->lexicon, .units = units};
    if (settings->lexicon) TP_TRY(tp_lexicon_read(settings->lexicon, settings->encoding, &s->lexicon, err));
    return tp_settings_phonemizer(settings, &s->lexicon, s->recordings[0].language, &s->front_end.phonemizer, err);
}

static tp_status check_output(const tp_segmenting *s, const char *output, tp_error *err) {
    TP_TRY(tp_source_check_output(&s->output, output, err));
    bool is_input = false;
    for (size_t i = 0; i < s->request->sources.count; i++)
        is_input |= tp_same_file(output, s->request->sources.items[i]);
    for (const tp_long_recording *r = s->recordings; r < s->recordings + s->n_recordings; r++)
        is_input |= tp_same_file(output, r->audio) || (r->text_path && tp_same_file(output, r->text_path));
    return is_input ? tp_source_fail_output_is_input(output, err) : TP_OK;
}

static tp_status get_ready(tp_segmenting *s, tp_error *err) {
    const tp_source_request *output = &s->request->output;
    if (s->request->sources.count == 0 || !output->output)
        return tp_fail(err, TP_ERR_USAGE, "bad_option", "give a folder of recordings, and the manifest to write");
    TP_TRY(tp_source_check_options(&output->options, err));
    TP_TRY(tp_encoding_check(s->settings->encoding, err));
    TP_TRY(take_durations(s, err));
    TP_TRY(tp_segmenting_gather(s, err));
    if (s->n_recordings == 0)
        return tp_fail(err, TP_ERR_DATA, "no_entries",
                       "%s: it has no recording; give a folder of audio files, each with a .txt, .srt or .vtt file of "
                       "the same name",
                       s->request->sources.items[0]);
    TP_TRY(check_output(s, output->output, err));
    if (output->options.validation_output) TP_TRY(check_output(s, output->options.validation_output, err));
    return open_front_end(s, err);
}

static tp_status warn_of_losses(tp_segmenting *s, const tp_long_recording *r, tp_error *err) {
    size_t n_words[TP_N_FATES] = {0};
    for (size_t i = 0; i < r->heard.count; i++) n_words[r->fates[i]]++;
    tp_place place = tp_recording_place(s, r);
    if (n_words[TP_FATE_UNREADABLE] > 0)
        TP_TRY(tp_findings_note(
            &s->findings, TP_WARNING, "unreadable_text", place, err,
            "%s: %zu %s lost with numbers, signs or words of which it is not known how they are said; %s", r->text_path,
            n_words[TP_FATE_UNREADABLE], tp_plural(n_words[TP_FATE_UNREADABLE], "word was", "words were"),
            !r->language                             ? "name the language, as in language=en, or write them out"
            : s->front_end.units == TP_UNITS_LEXICON ? "add g2p=espeak, or write them out"
                                                     : "write them out"));
    if ((double)(n_words[TP_FATE_KEPT] + n_words[TP_FATE_UNREADABLE]) >= LEAST_KEPT_SHARE * (double)r->heard.count)
        return TP_OK;
    return tp_findings_note(&s->findings, TP_WARNING, "little_kept", place, err,
                            "%s: only %.0f%% of the words that were heard are in clips; %s", r->audio,
                            100 * (double)n_words[TP_FATE_KEPT] / (double)r->heard.count,
                            n_words[TP_FATE_UNCUT] > n_words[TP_FATE_DOUBTFUL]
                                ? "raise max_duration, or lower min_duration"
                                : "correct the text where --json says, or give more recordings to learn from");
}

static tp_status add_clips(tp_segmenting *s, const tp_long_recording *r, tp_error *err) {
    tp_strings *strings = &s->output.strings;
    for (size_t i = 0; i < r->cuts.count; i++) {
        const tp_cut *cut = &r->cuts.items[i];
        tp_text_span span = tp_recording_text(r, r->heard.words[cut->first].word, cut->count);
        const char *text = tp_strings_add(strings, "%.*s", (int)tp_text_span_bytes(span), span.start);
        tp_audio_span time = tp_recording_span(r, cut);
        tp_source_clip *clip;
        TP_TRY(tp_source_add_clip(&s->output, &clip, err));
        /* A split by the text stays as it is when a later run moves a cut by a frame. */
        *clip = (tp_source_clip){r->audio,
                                 tp_strings_add(strings, "%s %s", tp_path_name(r->name), text),
                                 .place = "",
                                 .text = text,
                                 .speaker = r->speaker,
                                 .has_speaker_id = r->has_speaker_id,
                                 .language = r->language,
                                 .has_offset = true,
                                 .offset_s = time.offset_s,
                                 .duration_s = time.duration_s};
    }
    return tp_strings_status(strings, err);
}

/* A chapter is much to lose, so none may be unless the user says so. */
static tp_status judge_recordings(const tp_segmenting *s, tp_error *err) {
    size_t n_rejected = s->findings.n_errors;
    double share = tp_settings_is_given(s->settings, "max_rejected") ? s->settings->max_rejected : 0;
    if ((double)n_rejected <= share * (double)s->n_recordings) return TP_OK;
    if (n_rejected == s->n_recordings)
        return tp_fail(err, TP_ERR_DATA, "nothing_kept",
                       "no recording could be used, so nothing was written; mend what was left out");
    return tp_fail(err, TP_ERR_DATA, "too_many_rejected",
                   "%zu of %zu recordings could not be used, so nothing was written; mend that, or give "
                   "max_rejected=%g to go on with the rest",
                   n_rejected, s->n_recordings, ceil(100 * (double)n_rejected / (double)s->n_recordings) / 100);
}

static tp_status choose_clips(tp_segmenting *s, tp_error *err) {
    for (const tp_long_recording *r = s->recordings; r < s->recordings + s->n_recordings; r++) {
        if (r->is_left_out) continue;
        TP_TRY(warn_of_losses(s, r, err));
        TP_TRY(add_clips(s, r, err));
    }
    TP_TRY(judge_recordings(s, err));
    if (s->output.n_clips > 0) return tp_source_split(&s->output, err);
    return tp_fail(err, TP_ERR_DATA, "nothing_kept",
                   "no clip could be cut, so nothing was written; mend what the warnings name");
}

static tp_status pass_on_warnings(tp_segmenting *s, tp_error *err) {
    TP_TRY(tp_strings_status(&s->output.warnings, err));
    for (size_t i = 0; i < s->output.warnings.count; i++)
        TP_TRY(
            tp_findings_note(&s->findings, TP_WARNING, "files", (tp_place){0}, err, "%s", s->output.warnings.items[i]));
    return TP_OK;
}

static tp_status run(tp_segmenting *s, tp_report *report, tp_error *err) {
    double start_s = tp_clock_s();
    TP_TRY(get_ready(s, err));
    TP_TRY(tp_segmenting_search(s, err));
    TP_TRY(tp_segmenting_drop_copies(s, err));
    TP_TRY(tp_segmenting_check(s, err));
    tp_status status = choose_clips(s, err);
    if (status != TP_OK && status != TP_ERR_DATA) return status;
    if (status == TP_OK) TP_TRY(tp_source_write(&s->output, err));
    TP_TRY(pass_on_warnings(s, err));
    TP_TRY(tp_segmenting_report(s, status == TP_OK, tp_clock_s() - start_s, report, err));
    return status;
}

static void free_recording(tp_long_recording *r) {
    tp_prose_free(&r->prose);
    tp_chunks_free(&r->chunks);
    free(r->heard.words);
    free(r->fates);
    free(r->cuts.items);
    free(r->learnt);
}

tp_status tp_segment_run(const tp_segment_request *request, tp_report *report, tp_error *err) {
    tp_segmenting s = {
        request, request->settings, .simd = tp_simd_best(), .findings = TP_FINDINGS_EMPTY,
        .output = {.request = &request->output,
                   .how_to_correct = "make corrections in the recordings' texts, or in a copy of the manifest"}};
    tp_status status = run(&s, report, err);
    for (size_t i = 0; i < s.n_recordings; i++) free_recording(&s.recordings[i]);
    free(s.recordings);
    tp_phonemizer_destroy(s.front_end.phonemizer);
    tp_lexicon_free(&s.lexicon);
    tp_findings_free(&s.findings);
    tp_source_corpus_free(&s.output);
    return status;
}
