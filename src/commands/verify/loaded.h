/* One sample as the trainer would load it, and the steps that load it. Each step records what it finds wrong and
 * leaves out of the two check items whatever it could not load; it fails only for the system. */
#ifndef TP_COMMANDS_VERIFY_LOADED_H
#define TP_COMMANDS_VERIFY_LOADED_H

#include "audio/audio.h"
#include "commands/verify/state.h"
#include "corpus/id_table.h"
#include "text/wording.h"

/* A rerun looks at sizes and times, which an edit or a power cut can leave as they were. */
#define TP_FIX_MODIFIED "run the build that made this folder again, with --recheck"
#define TP_FIX_DURATIONS                                                                                               \
    "make the durations again for this audio, hop and tokenizer, or drop durations from sup_data_types"

/* What one dataset's samples share. */
typedef struct {
    tp_verify *verify;
    const tp_dataset *dataset;
    tp_grid grid; /* the trainer's */
    tp_sample *samples;
    size_t n_samples;
    tp_buf durations_bytes;
    tp_tensor_file durations; /* durs_file; empty if there is none or it is faulty */
    bool has_durations;
    tp_id_table speakers; /* speaker_path */
    bool has_speakers;
} tp_scan;

typedef struct {
    tp_buf path, bytes;
    tp_tensor_file parsed;
    tp_floats converted;
    tp_ints ints;
    const float *values; /* NULL unless it is a float file that was read and has a right shape */
    int64_t n_values;
    bool is_absent; /* NeMo will compute it */
    bool is_older_than_audio;
} tp_loaded_file;

/* Starts as {0} and is reused. */
typedef struct {
    tp_sample *sample;
    tp_entry entry;
    tp_place place;
    tp_buf audio_path, scratch;
    tp_audio_info info;
    tp_stamp audio_stamp;
    int64_t n_unpadded_samples, n_samples; /* that the files describe */
    bool is_segment;                       /* NeMo loads a random part of the audio */
    /* The trimming cannot be followed, so the lengths start as upper bounds. The first cache file that keeps within
     * them, if any, then stands in for the mel. */
    bool is_length_unknown;
    const char *length_from;

    tp_encoded encoded;
    tp_wording_work wording;
    bool is_text_certain; /* no normalizer stands between the manifest and the tokenizer */
    tp_ints listed_durations;
    tp_loaded_file files[TP_N_TENSORS];
    tp_floats token_pitch, token_energy; /* as the verifier works them out */

    /* What NeMo makes of the manifest entry, and what the files hold. They differ in their tokens when those are
     * labels, and in their length when TextToSpeechDataset cuts the audio. */
    tp_check_item from_entry, from_files;
} tp_loaded;

/* A worker's buffers for audio. Starts as {0}. */
typedef struct {
    tp_resampler *resampler;
    tp_floats decoded, resampled, scratch;
    bool is_unmended;   /* read as tp_audio_read_unmended does; tp_load_audio turns it on */
    bool decodes_later; /* the caller decodes each file after tp_load_audio, which then need not look for damage */
} tp_audio_work;

/* Decodes a file, mixes it down and resamples it as NeMo does. *samples points into `work`. */
tp_status tp_audio_work_load(tp_audio_work *work, const char *path, int rate_hz, tp_floats **samples, tp_error *err);
void tp_audio_work_free(tp_audio_work *work);

/* The same, then trimmed and padded as the dataset says. */
tp_status tp_audio_work_condition(tp_audio_work *work, const char *path, const tp_dataset *dataset, tp_floats **samples,
                                  int64_t *n_unpadded_samples, tp_error *err);

/* Works out the lengths, from the header alone unless the dataset trims. They stay 0 if the audio is unusable. */
tp_status tp_load_audio(const tp_scan *scan, tp_audio_work *work, tp_loaded *loaded, tp_error *err);
/* The text's tokens, the speaker and the durs_file entry. */
tp_status tp_load_labels(const tp_scan *scan, tp_loaded *loaded, tp_error *err);
/* The cache files; for one that is absent, the length that NeMo would give it. */
tp_status tp_load_files(const tp_scan *scan, tp_loaded *loaded, tp_error *err);

/* Gives an integer tensor's values, reporting any type but int64 and any shape but a list. *count is -1 if it has none
 * to give. */
tp_status tp_load_integers(const tp_scan *scan, const tp_loaded *loaded, const char *path, const tp_tensor *tensor,
                           tp_ints *converted, const int64_t **values, int64_t *count, tp_error *err);

/* The ledger's entry for one of the sample's files, or NULL. */
const tp_stored_file *tp_recorded_file(const tp_verify *verify, const tp_sample *sample, tp_kind file);

void tp_loaded_free(tp_loaded *loaded);

#endif
