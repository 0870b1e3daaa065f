/* One sample as the trainer would load it, and the steps that readers share. Each step records what it finds wrong and
 * leaves out of the two check items whatever it could not load; it fails only for the system. */
#ifndef TP_TRAINERS_LOADED_H
#define TP_TRAINERS_LOADED_H

#include "audio/chain.h"
#include "text/wording.h"
#include "trainers/verification.h"

/* What the samples of one set share while they are loaded. */
typedef struct {
    tp_verify *verify;
    const tp_sample_set *set;
    tp_sample *samples;
    size_t n_samples;
    tp_feature_spec pitch, spectrum; /* what --deep computes */
    bool estimates_absent_pitch;     /* without --deep, from some of the samples */
    bool decodes_later;              /* the caller decodes each recording, so loading need not look for damage */
} tp_scan;

typedef struct {
    tp_buf path, bytes;
    tp_tensor_file parsed; /* its count is 0 unless it holds one tensor */
    tp_floats converted;
    tp_ints ints;
    const float *values; /* NULL unless it is a float file that was read and has a right shape */
    int64_t n_values;
    bool had_values; /* until tp_loaded_pass_wide_files */
    bool is_absent;  /* the trainer will compute it */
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
    bool lacks_audio;                      /* or it does not fit the files, so the length is the stored mel's */
    bool is_segment;                       /* the trainer loads a random part of the audio */
    /* The trimming cannot be followed, so the lengths start as upper bounds. The first file that keeps within them, if
     * any, then stands in for the mel. */
    bool is_length_unknown;
    const char *length_from;

    tp_encoded encoded;
    tp_wording_work wording;
    tp_transcript transcript;
    bool is_text_certain; /* no normalizer stands between the manifest and the tokenizer */
    tp_ints listed_tokens, listed_durations;
    tp_loaded_file files[TP_N_TENSORS];
    tp_loaded_file other_file;           /* for one that is of no kind */
    tp_floats frames, means;             /* from which a reader works out what that should hold */
    tp_floats token_pitch, token_energy; /* as the checker works them out */

    /* What the trainer makes of the entry, and what the files hold. They can differ in their tokens when those are
     * labels, and in their length when the trainer cuts the audio. */
    tp_check_item from_entry, from_files;
} tp_loaded;

/* Readies it for another sample. */
void tp_loaded_reset(tp_loaded *loaded, tp_sample *sample);
void tp_loaded_free(tp_loaded *loaded);

/* Gives up the values of the log-mel, the prior and other_file, so that the next sample is read into the same memory,
 * which is still in the cache. */
void tp_loaded_pass_wide_files(tp_loaded *loaded, tp_loaded *next);

/* An error finding for the sample; a NULL `fix` is verify->rebuild. */
#define tp_loaded_fault(scan, loaded, code, fix, err, ...)                                                             \
    tp_verify_find((scan)->verify, TP_ERROR, code, (loaded)->place, NULL, fix, err, __VA_ARGS__)

/* Decodes a recording as libsndfile alone does, mixes it down and resamples it. */
tp_status tp_decode_at(tp_chain *audio, const char *path, int rate_hz, tp_error *err);

/* The same, then trimmed and padded as the set says. */
tp_status tp_decode_for_set(tp_chain *audio, const char *path, const tp_sample_set *set, int64_t *n_unpadded_samples,
                            tp_error *err);

/* Holds the recording to the ledger. */
tp_status tp_check_audio_hash(const tp_scan *scan, const tp_loaded *loaded, tp_error *err);

/* Parses the bytes of the file of that kind, and holds them to the ledger. TP_N_TENSORS stands for other_file. */
tp_status tp_parse_loaded_file(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, bool is_npy, tp_error *err);

/* Gives loaded->from_files these tokens from a file, whose bound is the size of symbols.json. */
tp_status tp_take_stored_tokens(const tp_scan *scan, tp_loaded *loaded, const int64_t *tokens, int64_t n_tokens,
                                tp_error *err);

/* After the files. Has the checker work out each token's mean pitch and energy. */
tp_status tp_ask_for_token_means(tp_loaded *loaded, tp_error *err);

#endif
