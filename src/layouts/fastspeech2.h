/* The conventions of ming024's FastSpeech 2: its preprocessor/preprocessor.py, dataset.py and text/. */
#ifndef TP_LAYOUTS_FASTSPEECH2_H
#define TP_LAYOUTS_FASTSPEECH2_H

#include "layouts/layout.h"

#define TP_FS2_UNUSED_SPEAKER "unused|" /* and the id. No real speaker has a "|" */
#define TP_FS2_STATS_JSON "stats.json"
#define TP_FS2_PREPROCESS_YAML "preprocess.yaml"

/* Its files are KIND/SPEAKER-KIND-NAME.npy. An utterance's id is the stem of its audio in the same pattern, with the
 * kind "wav". This turns `name` into that id; a speaker that cannot be part of one is TP_ERR_DATA "bad_name". */
tp_status tp_fs2_make_id(const char *speaker, const char *name, tp_buf *id, tp_error *err);

typedef struct {
    const char *speaker, *name; /* within the id; only `name` ends with a NUL */
    int speaker_bytes;
} tp_fs2_id;

tp_fs2_id tp_fs2_split_id(const char *id);

/* Appends KIND/SPEAKER-KIND-NAME.npy */
void tp_fs2_put_path(const char *kind, tp_fs2_id id, tp_buf *path);

/* Whether the unchanged trainer has this phone: ARPAbet, pinyin or a pause. It drops any other without a word, which
 * leaves more durations than tokens. */
bool tp_fs2_has_phone(const char *phone);

/* Whether it is dropped from the start and the end of an utterance, beside our own names for a pause. */
bool tp_fs2_is_silence(const char *phone);

/* The plain mean of each token's frames, 0 for a token with none. The durations sum to the frames. */
void tp_fs2_token_means(const float *frames, const tp_ints *durations, float *means);

/* Fills the zeros of a pitch track in place: linearly, and level at the ends. False with under two voiced frames. */
bool tp_fs2_fill_unvoiced(float *f0_hz, int64_t n_frames);

/* Starts as {0}. */
typedef struct {
    double count, sum, sum_squares; /* of the inliers */
    float min, max;                 /* of all values */
    bool has_values;
    tp_floats sorted;
} tp_fs2_moments;

/* Adds one utterance's token means. The inliers lie strictly within its quartiles widened by 1.5 times their range. */
tp_status tp_fs2_moments_add(tp_fs2_moments *moments, const float *values, size_t count, tp_error *err);

/* Values are stored as (x - mean) / deviation. */
typedef struct {
    double mean, deviation;
} tp_fs2_scale;

tp_fs2_scale tp_fs2_scale_of(const tp_fs2_moments *moments);

static inline float tp_fs2_scaled(tp_fs2_scale scale, float value) {
    return (float)((value - scale.mean) / scale.deviation);
}

/* Appends stats.json: for each, the least and greatest scaled value, then the mean and the deviation. */
void tp_fs2_put_stats(const tp_fs2_moments *pitch, const tp_fs2_moments *energy, tp_buf *file);

/* Appends the trainer's preprocess.yaml for a folder. */
void tp_fs2_put_config(const tp_settings *settings, const char *dir, tp_buf *file);

#endif
