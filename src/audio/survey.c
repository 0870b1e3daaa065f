#include "audio/survey.h"

#include <pthread.h>
#include <string.h>

/* Reading through less than a minute costs less than one clip's features. */
enum { N_SLOTS = 1000, MIN_SECONDS = 60 };

static struct {
    size_t n_added;
    tp_audio_identity files[N_SLOTS];
    tp_survey_subject subjects[N_SLOTS];
    tp_audio_survey surveys[N_SLOTS]; /* 8 KB each, of pages that are touched only when it is used */
} known;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const tp_audio_survey *find(const tp_audio_source *source, tp_survey_subject subject) {
    for (size_t i = 0; i < known.n_added && i < N_SLOTS; i++)
        if (memcmp(&known.files[i], &source->identity, sizeof source->identity) == 0 &&
            known.subjects[i].kind == subject.kind && known.subjects[i].channel == subject.channel)
            return &known.surveys[i];
    return NULL;
}

bool tp_audio_survey_recall(const tp_audio_source *source, tp_survey_subject subject, tp_audio_survey *survey) {
    pthread_mutex_lock(&lock);
    const tp_audio_survey *found = find(source, subject);
    if (found) *survey = *found;
    pthread_mutex_unlock(&lock);
    return found != NULL;
}

void tp_audio_survey_keep(const tp_audio_source *source, tp_survey_subject subject, const tp_audio_survey *survey,
                          int rate_hz) {
    if (survey->n_samples < (int64_t)MIN_SECONDS * rate_hz || source->io_errno != 0) return;
    pthread_mutex_lock(&lock);
    if (!find(source, subject)) {
        size_t slot = known.n_added++ % N_SLOTS;
        known.files[slot] = source->identity;
        known.subjects[slot] = subject;
        known.surveys[slot] = *survey;
    }
    pthread_mutex_unlock(&lock);
}
