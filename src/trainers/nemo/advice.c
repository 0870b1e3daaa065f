#include "trainers/nemo/advice.h"

#include "trainers/nemo/load.h"

static void advise_on_entry(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, tp_advice *advice) {
    const tp_verify *verify = scan->verify;
    switch (fault->kind) {
    case TP_FAULT_TOO_MANY_TOKENS:
        if (!loaded->is_text_certain) advice->severity = TP_WARNING;
        if (tp_tokenizer_is_random(tp_reading_of(verify)->tokenizer))
            advice->cause = "that is the longest sequence that phoneme_probability can give";
        advice->fix = "check that the transcript belongs to this clip, or remove the entry";
        return;
    case TP_FAULT_SPEAKER_RANGE:
        if (!verify->is_own)
            advice->fix = tp_reading_of(verify)->checkpoint
                              ? "number the speakers from 0, within the checkpoint's n_speakers, which cannot grow"
                              : "number the speakers from 0, and set n_speakers to one more than the highest id";
        return;
    case TP_FAULT_TRACK_LENGTH:
        advice->cause = "for an entry with \"offset\", NeMo rounds the slice of the features down and the audio up";
        advice->fix = "shorten \"duration\" by a millisecond, or cut the clips into files of their own";
        return;
    case TP_FAULT_DURATION_COUNT:
        advice->is_harmless = !loaded->is_text_certain || tp_tokenizer_is_random(tp_reading_of(verify)->tokenizer);
        break;
    case TP_FAULT_DURATION_SUM: advice->is_harmless = loaded->is_length_unknown && !loaded->length_from; break;
    default: break;
    }
    advice->where = tp_scan_dataset(scan)->durs_file;
    if (!verify->is_own) advice->fix = TP_FIX_DURATIONS;
}

void tp_nemo_advise(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, bool is_of_entry,
                    tp_advice *advice) {
    if (is_of_entry)
        advise_on_entry(scan, loaded, fault, advice);
    else if (fault->kind == TP_FAULT_TRACK_LENGTH)
        advice->fix = "delete the clip's cache files, so that NeMo makes them afresh";
}

static const char *cause_of_prediction(tp_verify *verify, const tp_mismatch *m) {
    const tp_dataset *dataset = tp_sample_dataset(verify, &verify->samples[m->sample]);
    tp_grid own = tp_settings_grid(&dataset->signal);
    int hop = tp_training_grid(tp_training_of(verify), dataset).hop_samples;
    if (!tp_file_is_from_pyin(m->file))
        return "the dataset and the model's preprocessor disagree on hop_length or n_fft";
    if (own.win_samples / 4 == hop)
        return own.win_samples % 2
                   ? "an odd win_length makes NeMo's pitch a frame short whenever the length is a multiple of the hop"
                   : "an odd n_fft makes the mel a frame short whenever the length is a multiple of the hop";
    return tp_verify_string(verify,
                            "NeMo computes pitch with a hop of %d samples, a quarter of win_length=%d, whatever "
                            "hop_length says; the mel's hop is %d",
                            own.win_samples / 4, own.win_samples, hop);
}

void tp_nemo_explain(tp_verify *verify, tp_mismatch *m) {
    const tp_sample *sample = &verify->samples[m->sample];
    m->reference = "the mel has"; /* which the model computes for itself */
    if (m->file == TP_KIND_PITCH && m->n_frames == sample->n_text_tokens)
        m->outcome = " (as many as its tokens, so NeMo can silently skip averaging it)";
    else if (m->file == TP_KIND_PITCH || m->file == TP_KIND_ENERGY)
        m->outcome =
            m->n_frames < m->n_expected ? " (index out of bounds in average_features)" : " (silently wrong targets)";
    if (m->is_absent)
        m->cause = cause_of_prediction(verify, m);
    else if (m->is_segment)
        m->cause = "the file is not of a segment, which is all that NeMo loads under segment_max_duration";
    else if (sample->rival)
        m->cause = "the file is another clip's, which NeMo gives the same cache name";
}
