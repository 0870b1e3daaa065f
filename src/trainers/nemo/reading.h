/* What the parts of NeMo's reader share. Each of the training's datasets is the set of the same index. */
#ifndef TP_TRAINERS_NEMO_READING_H
#define TP_TRAINERS_NEMO_READING_H

#include "text/language.h"
#include "trainers/loaded.h"
#include "trainers/nemo/releases.h"
#include "trainers/nemo/training.h"

/* The reader's state. */
typedef struct {
    tp_training training;
    tp_tokenizer *tokenizer; /* NULL if the text cannot be checked */
    bool lacks_tokenizer;    /* none is named, so one is to be chosen */
    tp_language language;
    const char *checkpoint; /* the .nemo file that the command starts from, if it is there; otherwise NULL */
    size_t n_unnormalised;  /* entries whose text a normalizer will change; verify->lock guards it */

    /* Of the dataset that is being scanned. */
    tp_buf durations_bytes;
    tp_tensor_file durations; /* durs_file */
    tp_id_table speakers;     /* speaker_path */
    bool has_durations, has_speakers;
} tp_nemo_reading;

static inline tp_nemo_reading *tp_reading_of(const tp_verify *verify) {
    return verify->state;
}

static inline tp_training *tp_training_of(const tp_verify *verify) {
    return &tp_reading_of(verify)->training;
}

static inline const tp_dataset *tp_sample_dataset(const tp_verify *verify, const tp_sample *sample) {
    return &tp_training_of(verify)->datasets[sample->set];
}

static inline const tp_dataset *tp_scan_dataset(const tp_scan *scan) {
    return &tp_training_of(scan->verify)->datasets[scan->set - scan->verify->sets];
}

/* The one that writes for this class of dataset. Not for a script, whose request has no settings. */
const tp_trainer *tp_nemo_trainer_for(const tp_verify *verify, tp_dataset_class dataset_class);

/* tp_sample_entry, with the duration as Python reads it. */
tp_status tp_sample_parse(const tp_verify *verify, const tp_sample *sample, tp_entry *entry, tp_place *place,
                          tp_error *err);

/* Where NeMo looks for the sample's audio, except that a folder which was moved answers for its own. */
tp_status tp_sample_audio_path(const tp_verify *verify, const tp_sample *sample, const char *written, tp_buf *path,
                               tp_error *err);

/* Both of those, for loaded->sample. */
tp_status tp_nemo_locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err);

/* Where it looks for one of its files. */
tp_status tp_sample_file_path(const tp_verify *verify, const tp_sample *sample, tp_kind file, tp_buf *path,
                              tp_error *err);

#endif
