#include "quality/speakers.h"

#include "corpus/table_label.h"
#include "quality/measures.h"

#include <math.h>
#include <stdlib.h>

enum { MIN_CLIPS = 3 };
#define LONG_SILENCE_S 0.75F
#define FAR_DB 10.0F /* heard as twice as loud */
/* Noise this near the speech hides its pauses. Under the least, a clip is one steady sound with no pause to measure. */
#define NOISY_SNR_DB 12.0F
#define LEAST_SNR_DB 3.0F
#define LEAST_JUDGED_S 1.5F /* a shorter clip may have no pause either */
#define NEARLY_ALL 0.8F

/* A clip's measures, or the medians of a speaker's. */
typedef struct {
    int32_t speaker;
    float silence_s, level_db; /* the first at the end that has more */
    float noisy_share;         /* of the clips */
} sound;

static int compare(float a, float b) {
    return (a > b) - (a < b);
}

static int by_speaker(const void *a, const void *b) {
    return ((const sound *)a)->speaker - ((const sound *)b)->speaker;
}

static int by_silence(const void *a, const void *b) {
    return compare(((const sound *)a)->silence_s, ((const sound *)b)->silence_s);
}

static int by_level(const void *a, const void *b) {
    return compare(((const sound *)a)->level_db, ((const sound *)b)->level_db);
}

static sound median_of(sound *sounds, size_t count, int (*order)(const void *, const void *)) {
    qsort(sounds, count, sizeof *sounds, order);
    return sounds[(count - 1) / 2];
}

static bool is_noisy(const tp_corpus *corpus, const tp_item *item) {
    float snr_db = tp_measure_of(corpus, item, TP_SNR_DB);
    return snr_db >= LEAST_SNR_DB && snr_db < NOISY_SNR_DB && tp_measure_of(corpus, item, TP_SECONDS) >= LEAST_JUDGED_S;
}

/* Fills the start of `sounds`, which has room for every item, and gives the number of speakers. */
static size_t measure_speakers(const tp_corpus *corpus, sound *sounds) {
    size_t n_clips = 0, n_speakers = 0;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++)
        if (tp_item_is_kept(item))
            sounds[n_clips++] =
                (sound){item->speaker,
                        fmaxf(tp_measure_of(corpus, item, TP_LEADING_S), tp_measure_of(corpus, item, TP_TRAILING_S)),
                        tp_measure_of(corpus, item, TP_LEVEL_DB), is_noisy(corpus, item)};
    qsort(sounds, n_clips, sizeof *sounds, by_speaker);
    for (size_t first = 0, end = 0; first < n_clips; first = end) {
        float n_noisy = 0;
        while (end < n_clips && sounds[end].speaker == sounds[first].speaker) n_noisy += sounds[end++].noisy_share;
        if (end - first < MIN_CLIPS) continue;
        sound usual = median_of(sounds + first, end - first, by_silence);
        usual.level_db = median_of(sounds + first, end - first, by_level).level_db;
        usual.noisy_share = n_noisy / (float)(end - first);
        sounds[n_speakers++] = usual;
    }
    return n_speakers;
}

static tp_status warn(const tp_corpus *corpus, const char *subject, sound own, float usual_db, tp_error *err) {
    const char *set = tp_setting_prefix(corpus->settings);
    tp_place place = {0};
    bool trims_to_speech = corpus->settings->trim == TP_TRIMMING_AUTO;
    if (own.noisy_share >= NEARLY_ALL)
        TP_TRY(tp_findings_note(corpus->findings, TP_WARNING, "often_noisy", place, err,
                                "%s have noise within %.0f dB of the speech, which the voice would learn%s; record "
                                "them again in a quieter place or nearer the microphone, or remove the noise first",
                                subject, NOISY_SNR_DB,
                                trims_to_speech ? ", and in which trim=auto cannot find the silences" : ""));
    else if (own.silence_s >= LONG_SILENCE_S && trims_to_speech)
        TP_TRY(tp_findings_note(corpus->findings, TP_WARNING, "long_silences", place, err,
                                "%s keep about %.1f s of silence at an end, behind a noise that trim=auto takes for "
                                "speech; listen to them, and cut that noise off",
                                subject, own.silence_s));
    else if (own.silence_s >= LONG_SILENCE_S)
        TP_TRY(
            tp_findings_note(corpus->findings, TP_WARNING, "long_silences", place, err,
                             "%s have about %.1f s of silence at an end, which the voice would learn; add %strim=auto",
                             subject, own.silence_s, set));
    if (fabsf(own.level_db - usual_db) < FAR_DB || corpus->settings->loudness_lufs != 0) return TP_OK;
    return tp_findings_note(corpus->findings, TP_WARNING, "speaker_level", place, err,
                            "%s are %.0f dB %s than the other speakers'; add %sloudness=-23%s", subject,
                            fabsf(own.level_db - usual_db), own.level_db > usual_db ? "louder" : "quieter", set,
                            corpus->settings->peak_level > 0 ? " in place of volume_level" : "");
}

tp_status tp_warn_of_speakers_sound(const tp_corpus *corpus, tp_error *err) {
    const tp_names *labels = &corpus->speaker_labels;
    sound *sounds = calloc(corpus->n_items + 1, sizeof *sounds);
    const char **names = calloc((size_t)corpus->speakers.size + 1, sizeof *names);
    tp_status status = sounds && names ? TP_OK : tp_fail_memory(err);
    for (size_t i = 0; status == TP_OK && i < labels->count; i++) {
        int64_t id = tp_label_id(&corpus->speakers, tp_names_at(labels, i));
        if (id >= 0) names[id] = tp_label_text(tp_names_at(labels, i));
    }
    size_t count = status == TP_OK ? measure_speakers(corpus, sounds) : 0;
    float usual_db = count > 0 ? median_of(sounds, count, by_level).level_db : 0;
    tp_buf subject = {0};
    for (const sound *own = sounds; status == TP_OK && own < sounds + count; own++) {
        const char *name = own->speaker >= 0 ? names[own->speaker] : NULL;
        tp_buf_clear(&subject);
        tp_buf_printf(&subject, name ? "the clips of speaker \"%s\"" : "the clips", name);
        if ((status = tp_buf_status(&subject, err)) == TP_OK) status = warn(corpus, subject.data, *own, usual_db, err);
    }
    tp_buf_free(&subject);
    free(names);
    free(sounds);
    return status;
}
