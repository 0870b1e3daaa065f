/* What the stages of one verification share. Workers change only their own samples, and what `lock` guards. */
#ifndef TP_COMMANDS_VERIFY_STATE_H
#define TP_COMMANDS_VERIFY_STATE_H

#include "commands/verify/verify.h"
#include "corpus/manifest.h"
#include "store/ledger.h"
#include "text/language.h"
#include "text/losses.h"
#include "trainers/nemo/nemo.h"
#include "trainers/nemo/training.h"

/* A manifest entry that the trainer will load. */
typedef struct {
    uint32_t dataset, source, manifest, line_index;
    uint32_t name;        /* of its cache files, in tp_verify.names */
    uint32_t rival;       /* 1 + the index of a sample with other audio and the same files, or 0 */
    int64_t speaker_id;   /* -1 if it has none that is a number */
    uint64_t speaker_key; /* a hash of its speaker, whether or not the dataset reads it; 0 if it has none */
    /* Found by the scan; 0 where it could not be. */
    int64_t n_frames, n_text_tokens;
    bool has_absent_file, may_lose_text;
    double audio_s; /* of the whole recording */

    tp_pitch_sums pitch;
} tp_sample;

/* A file that has the wrong number of frames, with what the diagnosis needs. */
typedef struct {
    uint32_t sample;
    tp_kind file;
    int64_t n_frames, n_expected;
    int64_t n_source_samples, n_unpadded_samples; /* the second after resampling and trimming */
    int source_rate_hz;
    bool is_absent; /* and the length is a prediction */
    bool is_segment;
    bool audio_is_newer;
    bool skips_averaging; /* it is pitch, with as many frames as the text has tokens */
    const char *cause;
} tp_mismatch;

typedef struct {
    const tp_verify_request *request;
    tp_device *device;
    tp_training training;
    tp_tokenizer *tokenizer; /* NULL if the text cannot be checked */
    bool lacks_tokenizer;    /* none is named, so one is to be chosen */
    bool lacks_validation;   /* the training manifest serves for it */
    tp_language language;
    const char *rebuild; /* the fix for whatever preparing the data again mends */

    /* For a folder. */
    const char *dir;
    const char *moved_from; /* where it was built, if that is somewhere else */
    bool is_own;            /* a build wrote it, so every file must be there and as the ledger has it */
    bool stores_text_tokens;
    int64_t *stored_ids; /* by tokenizer id; NULL unless stores_text_tokens */
    int64_t n_symbols;   /* -1 if not known */
    tp_ledger ledger;
    tp_settings listed_settings; /* their layout is NeMo's unless the folder is for a trainer that reads lists */

    tp_manifest *manifests;
    size_t n_manifests, manifests_capacity;
    tp_sample *samples; /* dataset by dataset */
    size_t n_samples, samples_capacity;
    size_t n_entries; /* those filtered out and the faulty included */
    tp_names names;

    tp_findings findings;
    pthread_mutex_t lock;
    tp_names unchecked;
    tp_dropped_counts dropped;
    tp_mismatch *mismatches;
    size_t n_mismatches, mismatches_capacity;
    size_t n_absent[TP_N_TENSORS];      /* files that NeMo will compute */
    size_t n_sound[TP_N_TENSORS];       /* files of the right length */
    size_t n_sound_older[TP_N_TENSORS]; /* of those, the ones older than their audio */
    size_t n_unnormalised;              /* entries whose text a normalizer will change */
} tp_verify;

void tp_verify_free(tp_verify *verify);

/* A formatted string that lasts as long as the verification. Not for workers. */
#define tp_verify_string(verify, ...) tp_strings_add(&(verify)->training.yaml.strings, __VA_ARGS__)

/* Notes something that could not be checked, once. */
tp_status tp_verify_unchecked(tp_verify *verify, tp_error *err, const char *format, ...) TP_PRINTF(3, 4);

/* Adds a finding; a NULL `fix` is verify->rebuild. The message starts with the place's audio file if it has one. */
tp_status tp_verify_find(tp_verify *verify, tp_severity severity, const char *code, tp_place place, const char *cause,
                         const char *fix, tp_error *err, const char *format, ...) TP_PRINTF(8, 9);

/* Makes an error finding of a TP_ERR_DATA in `err`, with verify->rebuild as its fix; passes any other status on. */
tp_status tp_verify_catch(tp_verify *verify, tp_place place, tp_status status, tp_error *err);

/* Parses the sample's line, and gives its place with the entry's audio_filepath. */
tp_status tp_sample_parse(const tp_verify *verify, const tp_sample *sample, tp_entry *entry, tp_place *place,
                          tp_error *err);

/* Where the trainer looks for the sample's audio, except that a folder which was moved answers for its own. */
tp_status tp_sample_audio_path(const tp_verify *verify, const tp_sample *sample, const char *written, tp_buf *path,
                               tp_error *err);

/* Where it looks for one of its files. */
tp_status tp_sample_file_path(const tp_verify *verify, const tp_sample *sample, tp_kind file, tp_buf *path,
                              tp_error *err);

static inline const tp_dataset *tp_sample_dataset(const tp_verify *verify, const tp_sample *sample) {
    return &verify->training.datasets[sample->dataset];
}

/* Whether it is a validation sample from a manifest that is trained on too. */
static inline bool tp_sample_repeats_training(const tp_verify *verify, const tp_sample *sample) {
    return tp_sample_dataset(verify, sample)->is_validation &&
           tp_training_trains_on(&verify->training, verify->manifests[sample->manifest].path.data);
}

static inline bool tp_file_is_from_pyin(tp_kind file) {
    return (TP_BIT(file) & TP_PITCH_KINDS) != 0;
}

static inline bool is_nemo(const tp_layout *layout) {
    return !layout || layout == &tp_nemo.layout || layout == &tp_nemo_features.layout;
}

#endif
