/* What reading through a long recording has shown: the length of an MP3 file or of a FLAC file that does not state it,
 * whether its channels cancel, or its level. The process remembers the latest thousand, so that a recording cut into
 * many entries is read through once, whatever their order and threads. */
#ifndef TP_AUDIO_SURVEY_H
#define TP_AUDIO_SURVEY_H

#include "audio/channels.h"
#include "audio/source.h"

#include <sys/types.h>

enum { TP_SURVEY_MAX_MARKS = 1000 };

typedef enum { TP_SURVEY_LENGTH, TP_SURVEY_CHANNELS, TP_SURVEY_LEVEL } tp_survey_kind;

typedef struct {
    tp_survey_kind kind;
    int channel; /* whose level it is, or TP_ALL_CHANNELS */
} tp_survey_subject;

#define TP_LENGTH_SUBJECT ((tp_survey_subject){TP_SURVEY_LENGTH, TP_ALL_CHANNELS})

/* Of the samples' magnitudes. */
typedef struct {
    float peak;
    double sum;
    int64_t count, n_over; /* all, and those past full scale */
} tp_audio_level;

/* Holds the length, and what else its subject asks for. */
typedef struct {
    int64_t n_samples;
    tp_opposition opposition;
    tp_audio_level level;
    off_t frames_per_mark; /* libmpg123's index: the offset of every so-manyth frame */
    size_t n_marks;
    off_t marks[TP_SURVEY_MAX_MARKS];
} tp_audio_survey;

bool tp_audio_survey_recall(const tp_audio_source *source, tp_survey_subject subject, tp_audio_survey *survey);

/* Does nothing for a short recording, or after a failed read. */
void tp_audio_survey_keep(const tp_audio_source *source, tp_survey_subject subject, const tp_audio_survey *survey,
                          int rate_hz);

#endif
