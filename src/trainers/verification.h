/* What `verify` and a trainer's reader share. Workers change only their own samples, and what `lock` guards. */
#ifndef TP_TRAINERS_VERIFICATION_H
#define TP_TRAINERS_VERIFICATION_H

#include "base/findings.h"
#include "base/pool.h"
#include "base/strings.h"
#include "corpus/id_table.h"
#include "corpus/manifest.h"
#include "store/ledger.h"
#include "text/losses.h"
#include "trainers/trainer.h"

#define TP_FIX_MODIFIED "run the build that made this folder again, with --recheck if the fault stays"

typedef struct {
    const char *dir; /* NULL: the data that the settings' training command would read */
    const tp_settings *settings;
    bool deep, strict;
    tp_device_choice device;
    tp_pool pool;
    const char *trainer_version; /* that will train on it; NULL if that is not known */
    const char *vocoder;         /* the file of one whose mel is to be compared, or NULL */
} tp_verify_request;

/* Samples that the trainer loads in one way, such as those of one list. */
typedef struct {
    const tp_settings *settings; /* of its features, and of the trimming that the trainer does */
    tp_grid grid;                /* on which the trainer counts frames, at the rate at which it loads audio */
    int pad_multiple;
    tp_kind_set kinds; /* of the tensors that are loaded */
    bool is_validation;
    bool converts_audio;           /* the trainer mixes it down and resamples it */
    bool reads_any_format;         /* with FFmpeg */
    int n_margin_samples;          /* that go from each end before it is trimmed */
    bool analyses_whole_files;     /* features are of the recording as it is, and an entry's "offset" takes a part */
    bool pitch_has_quarter_window; /* as its hop, whatever the grid says */
} tp_sample_set;

/* An utterance that the trainer will load. */
typedef struct {
    uint32_t set, source, manifest, line_index;
    uint32_t name;          /* of its files, in tp_verify.names; in a build's folder, its id */
    uint32_t rival;         /* 1 + the index of a sample with other audio and the same files, or 0 */
    int64_t speaker_id;     /* -1 if it has none that is a number */
    uint64_t speaker_key;   /* a hash of its speaker, whether or not the trainer reads it; 0 if it has none */
    bool is_outside_splits; /* it is known to be in both, or is in a list that is of neither */
    /* Found by the scan; 0 where it could not be. */
    bool has_absent_file, may_lose_text;
    bool is_filtered;   /* by a limit that the trainer applies only once it has read the audio */
    tp_kind_set hashed; /* the files that have been held to the ledger, or found faulty */
    int64_t n_frames, n_text_tokens;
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
    const char *reference; /* words that come before the expected length */
    const char *outcome;   /* words that follow it */
    const char *cause;
} tp_mismatch;

/* Starts as TP_VERIFY_OF(request). */
typedef struct {
    const tp_verify_request *request;
    tp_device *device;
    const tp_trainer *trainer;
    const tp_reader *reader;
    void *state;         /* the reader's own */
    unsigned versions;   /* of the trainer, that the request names; 0 if it names none */
    const char *rebuild; /* the fix for whatever preparing the data again mends */

    /* For a folder. These are filled before the reader is called. */
    const char *dir;
    const char *moved_from; /* the place that its files give, if that is somewhere else */
    bool is_own;            /* a build wrote it, so its files must be as the ledger has them */
    const cJSON *record;    /* its build.json, until the index has been read */
    tp_kind_set built_kinds;
    tp_ledger ledger;
    tp_settings settings;          /* the build's, under those that are given */
    tp_id_table speakers, symbols; /* empty where the folder lacks them, or they are faulty */
    bool has_speakers;             /* speakers.json was read */
    bool has_faulty_speakers;

    /* What the reader makes of the index. */
    tp_sample_set *sets;
    size_t n_sets, sets_capacity;
    tp_manifest *manifests;
    size_t n_manifests, manifests_capacity;
    tp_sample *samples; /* set by set */
    size_t n_samples, samples_capacity;
    size_t n_entries; /* those filtered out and the faulty included */
    tp_names names;
    bool lacks_validation; /* the training entries serve for it */
    bool fits_vocoder;     /* the request's has the same mel */
    int64_t *stored_ids;   /* by the ids of the text's tokens; NULL unless the stored tokens must be those */

    tp_strings strings;
    tp_findings findings;
    pthread_mutex_t lock;
    tp_names unchecked;
    tp_dropped_counts dropped;
    tp_mismatch *mismatches;
    size_t n_mismatches, mismatches_capacity;
    size_t n_absent[TP_N_TENSORS];      /* files that the trainer will compute */
    size_t n_sound[TP_N_TENSORS];       /* files of the right length */
    size_t n_sound_older[TP_N_TENSORS]; /* of those, the ones older than their audio */
} tp_verify;

#define TP_VERIFY_OF(of)                                                                                               \
    ((tp_verify){.request = (of), .findings = TP_FINDINGS_EMPTY, .lock = PTHREAD_MUTEX_INITIALIZER})

/* Gives the reader its state. At most once. */
tp_status tp_verify_take_reader(tp_verify *verify, const tp_reader *reader, tp_error *err);
void tp_verify_free(tp_verify *verify);

/* A formatted string that lasts as long as the verification. Not for workers, and nor are the next two. */
#define tp_verify_string(verify, ...) tp_strings_add(&(verify)->strings, __VA_ARGS__)

/* Of a name in the folder. */
const char *tp_verify_path(tp_verify *verify, const char *name);
bool tp_verify_holds(tp_verify *verify, const char *name);

/* What follows the place that a moved folder's files give and a slash, or NULL. */
const char *tp_verify_below_old_place(const tp_verify *verify, const char *path);

/* What messages call the trainer. */
const char *tp_verify_trainer_name(const tp_verify *verify);

/* ---- Findings */

/* Notes something that could not be checked, once. */
tp_status tp_verify_unchecked(tp_verify *verify, tp_error *err, const char *format, ...) TP_PRINTF(3, 4);

/* Adds a finding; a NULL `fix` is verify->rebuild. The message starts with the place's audio file if it has one. */
tp_status tp_verify_find(tp_verify *verify, tp_severity severity, const char *code, tp_place place, const char *cause,
                         const char *fix, tp_error *err, const char *format, ...) TP_PRINTF(8, 9);

/* Makes an error finding of a TP_ERR_DATA in `err`, with verify->rebuild as its fix; passes any other status on. */
tp_status tp_verify_catch(tp_verify *verify, tp_place place, tp_status status, tp_error *err);

/* For a fix: appends a space and a path that neither a shell nor a command will take for anything else. */
void tp_put_path_word(tp_buf *command, const char *path);

/* ---- Samples */

/* A set with the folder's settings, for a trainer that neither trims nor pads. Of a build's tensors it has those that
 * can be checked without knowing the trainer. */
tp_sample_set tp_plain_set(tp_verify *verify, bool is_validation);

tp_status tp_verify_add_set(tp_verify *verify, tp_sample_set set, tp_error *err);
tp_status tp_verify_add_sample(tp_verify *verify, tp_sample sample, tp_error *err);
/* An empty one, which lasts until the next is added. */
tp_status tp_verify_add_manifest(tp_verify *verify, tp_manifest **manifest, tp_error *err);

/* For a sample from a manifest: parses its line, and gives its place with the entry's audio_filepath. */
tp_status tp_sample_entry(const tp_verify *verify, const tp_sample *sample, tp_entry *entry, tp_place *place,
                          tp_error *err);

/* The ledger's entry for one of the sample's files, or NULL. */
const tp_stored_file *tp_recorded_file(const tp_verify *verify, const tp_sample *sample, tp_kind file);

static inline const tp_sample_set *tp_set_of(const tp_verify *verify, const tp_sample *sample) {
    return &verify->sets[sample->set];
}

static inline const char *tp_sample_name(const tp_verify *verify, const tp_sample *sample) {
    return tp_names_at(&verify->names, sample->name);
}

static inline bool tp_file_is_from_pyin(tp_kind file) {
    return (TP_BIT(file) & TP_PITCH_KINDS) != 0;
}

#endif
