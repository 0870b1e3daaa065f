/* The names in an output folder: those that every layout has, and where a layout keeps an utterance's files. */
#ifndef TP_STORE_SCHEME_H
#define TP_STORE_SCHEME_H

#include "base/json.h"
#include "compute/kind.h"
#include "tensor/tensor.h"

/* Files that describe the whole folder. */
#define TP_BUILD_JSON "build.json"
#define TP_EXPANSIONS_JSONL "expansions.jsonl"
#define TP_MEASURES_JSONL "measures.jsonl"
#define TP_PITCH_STATS_JSON "pitch_stats.json"
#define TP_REJECTED_JSONL "rejected.jsonl"
#define TP_SPEAKERS_JSON "speakers.json"
#define TP_SUSPECTS_JSONL "suspects.jsonl"
#define TP_SYMBOLS_JSON "symbols.json"

#define TP_AUDIO_FOLDER "audio"
#define TP_UNPACKED_FOLDER "text_files" /* the dictionaries of a checkpoint */

/* What a build keeps for later builds and for verify. */
#define TP_STATE_FOLDER ".ttsprep"
#define TP_STATE_LAYOUT TP_STATE_FOLDER "/layout" /* its name; absent for the default one */
#define TP_STATE_LEDGER TP_STATE_FOLDER "/ledger"
#define TP_STATE_LOCK TP_STATE_FOLDER "/lock"
#define TP_STATE_PITCH_RANGES TP_STATE_FOLDER "/pitch_ranges.json"
#define TP_STATE_PLACES TP_STATE_FOLDER "/places" /* the paths that relocate has been giving it */
#define TP_STATE_SHARDS TP_STATE_FOLDER "/shards"
#define TP_STATE_SOURCES TP_STATE_FOLDER "/sources" /* the ledger of `align`, which has only the recordings' hashes */
#define TP_STATE_SPEAKERS TP_STATE_FOLDER "/speakers.json"
#define TP_STATE_SYMBOLS TP_STATE_FOLDER "/symbols.json"
#define TP_STATE_TOKENIZER TP_STATE_FOLDER "/tokenizer.json"
#define TP_STATE_FAILED_BUILD                                                                                          \
    TP_STATE_FOLDER "/failed-build.json" /* in place of build.json after too many rejections */

enum { TP_FORMAT_VERSION = 2 };

/* Refuses a build.json of a later format, with TP_ERR_USAGE "newer_format". */
tp_status tp_check_format(const char *path, const cJSON *record, tp_error *err);

/* How a tensor's file differs from its kind's shape and type in memory. */
typedef enum { TP_STORED_PLAIN, TP_STORED_WITH_UNIT_AXIS, TP_STORED_TRANSPOSED, TP_STORED_AS_BOOL } tp_stored_form;

enum { TP_MAX_OWN_NAMES = 8, TP_MAX_INDEX_FOLDERS = 2 };

/* Zeros and NULLs give the usual. */
typedef struct {
    const char *audio_folder;  /* in place of "audio" */
    bool holds_only_pcm16_wav; /* so no other recording is linked */
    const char *parent;        /* of the tensors' folders, if they are not directly in the output folder */
    bool is_npy;               /* rather than .pt */
    struct {
        const char *folder; /* in place of the kind's name */
        tp_stored_form form;
    } tensors[TP_N_TENSORS];
    /* Appends the name, without its extension, of an utterance's tensor in that folder. The usual one is the id. */
    void (*put_name)(const char *folder, const char *id, tp_buf *path);
    const char *own_names[TP_MAX_OWN_NAMES]; /* that the trainer's index takes in the output folder */
    /* Those of them that hold a tensor for each utterance, which depends on the whole corpus. */
    const char *index_folders[TP_MAX_INDEX_FOLDERS];
} tp_scheme;

/* The last part of the path of the folder that holds this kind. */
const char *tp_scheme_folder(const tp_scheme *scheme, tp_kind kind);

/* Appends FOLDER/NAME.EXTENSION for an utterance's tensor. */
void tp_scheme_put_tensor_name(const tp_scheme *scheme, const char *folder, const char *id, tp_buf *path);

/* Replaces `path` with that of the utterance's file, or of its folder if `id` is NULL. An id that starts with "/"
 * names a file of the whole folder, as in the ledger. */
tp_status tp_scheme_path(const tp_scheme *scheme, const char *dir, tp_kind kind, const char *id, tp_buf *path,
                         tp_error *err);

/* The type and shape of a tensor's file, with no data. */
tp_tensor tp_scheme_tensor(const tp_scheme *scheme, tp_kind kind, int64_t n_frames, int64_t n_tokens, int n_mels);

/* A worker's scratch. Starts as {0}. */
typedef struct {
    tp_pt_encoder encoder; /* its pieces are the file */
    tp_floats transposed;
    tp_buf bools;
} tp_scheme_encoder;

/* `tensor` is from tp_scheme_tensor, with data as its kind has it in memory. */
tp_status tp_scheme_encode(const tp_scheme *scheme, tp_kind kind, tp_tensor tensor, tp_scheme_encoder *out,
                           tp_error *err);
void tp_scheme_encoder_free(tp_scheme_encoder *encoder);

/* tp_npy_parse or tp_pt_parse. */
tp_status tp_scheme_parse(const tp_scheme *scheme, tp_tensor_file *file, const char *path, const tp_buf *bytes,
                          tp_error *err);

/* Whether a name directly in the output folder is taken by the layout. */
bool tp_scheme_reserves(const tp_scheme *scheme, const char *name);

#endif
