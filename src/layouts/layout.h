/* Where each layout keeps an utterance's files, and their types and shapes, for writing and for reading back. What
 * else is special to a trainer is in the file named after it. */
#ifndef TP_LAYOUTS_LAYOUT_H
#define TP_LAYOUTS_LAYOUT_H

#include "config/settings.h"
#include "formats/json.h"
#include "formats/tensor.h"

/* Files that describe the whole folder. */
#define TP_BUILD_JSON "build.json"
#define TP_DURATIONS_PT "durations.pt"
#define TP_FEATURE_STATS_JSON "feature_stats.json"
#define TP_MEASURES_JSONL "measures.jsonl"
#define TP_NEMO_ARGS "nemo.args"
#define TP_PITCH_STATS_JSON "pitch_stats.json"
#define TP_REJECTED_JSONL "rejected.jsonl"
#define TP_SPEAKERS_JSON "speakers.json"
#define TP_SUSPECTS_JSONL "suspects.jsonl"
#define TP_SYMBOLS_JSON "symbols.json"

#define TP_AUDIO_FOLDER "audio"
#define TP_FEATURES_FOLDER "features"
#define TP_SUP_DATA_FOLDER "sup_data"

/* What a build keeps for later builds and for verify. */
#define TP_STATE_FOLDER ".ttsprep"
#define TP_STATE_LAYOUT TP_STATE_FOLDER "/layout" /* its name; absent for layout=nemo */
#define TP_STATE_LEDGER TP_STATE_FOLDER "/ledger"
#define TP_STATE_LOCK TP_STATE_FOLDER "/lock"
#define TP_STATE_PITCH_RANGES TP_STATE_FOLDER "/pitch_ranges.json"
#define TP_STATE_SHARDS TP_STATE_FOLDER "/shards"
#define TP_STATE_SPEAKERS TP_STATE_FOLDER "/speakers.json"
#define TP_STATE_SYMBOLS TP_STATE_FOLDER "/symbols.json"
#define TP_STATE_TOKENIZER TP_STATE_FOLDER "/tokenizer.json"
#define TP_STATE_FAILED_BUILD                                                                                          \
    TP_STATE_FOLDER "/failed-build.json" /* in place of build.json after too many rejections */

enum { TP_FORMAT_VERSION = 1 };

/* Refuses a build.json of a later format, with TP_ERR_USAGE "newer_format". */
tp_status tp_layout_check_format(const char *path, const cJSON *record, tp_error *err);

/* An utterance's files. The ledger stores these numbers, so changing one takes a new ledger format. The first six are
 * in the order of tp_track_kind and of the bits of the setting `features`. */
typedef enum {
    TP_FILE_LOG_MEL,
    TP_FILE_PITCH,
    TP_FILE_ENERGY,
    TP_FILE_PRIOR,
    TP_FILE_VOICED_MASK,
    TP_FILE_P_VOICED,
    TP_FILE_TOKENS,
    TP_FILE_DURATIONS,
    TP_FILE_TOKEN_PITCH,
    TP_FILE_TOKEN_ENERGY,
    TP_FILE_WAV,
    TP_FILE_FLAC, /* only ever a link */
    TP_N_FILES,
    TP_N_TENSOR_FILES = TP_FILE_WAV
} tp_file_kind;

#define TP_BIT(file) (1U << (file))

/* Our name for the kind, which for features is also NeMo's in sup_data_types. */
const char *tp_file_kind_name(tp_file_kind file);

/* The last part of the path of the folder that holds this kind. */
const char *tp_layout_folder(tp_layout layout, tp_file_kind file);

/* Whether its tensors are .npy files rather than .pt. */
bool tp_layout_is_npy(tp_layout layout);

/* Replaces `path` with that of the utterance's file, or of its folder if `id` is NULL. An id that starts with "/"
 * names a file of the whole folder, as in the ledger. */
tp_status tp_layout_path(tp_layout layout, const char *dir, tp_file_kind file, const char *id, tp_buf *path,
                         tp_error *err);

/* The type and shape of a tensor file, with no data. */
tp_tensor tp_layout_tensor(tp_layout layout, tp_file_kind file, int64_t n_frames, int64_t n_tokens, int n_mels);

/* Whether a name directly in the output folder is taken by the layout. */
bool tp_layout_reserves(tp_layout layout, const char *name);

#endif
