/* What preprocess_audio does to one recording: mix down, trim at its own rate, resample, scale the peak, write. */
#ifndef TP_COMMANDS_SCRIPTS_PROCESSED_AUDIO_H
#define TP_COMMANDS_SCRIPTS_PROCESSED_AUDIO_H

#include "commands/scripts/script.h"

typedef struct {
    bool trims;
    bool trims_at_full_scale; /* the trimmer's volume_norm */
    tp_energy_trim_spec trim;
    int rate_hz; /* 0 keeps each file's */
    float peak;  /* 0 keeps the level */
    bool overwrites;
} tp_processing;

/* Reads a trimmer's YAML file. The VAD trimmer is refused. */
tp_status tp_processing_read_trimmer(tp_script *script, const char *path, tp_processing *processing, tp_error *err);

/* A worker's buffers. Starts as {0}. */
typedef struct {
    tp_chain audio;  /* its samples are the result */
    tp_floats other; /* a copy at full scale, then the existing output */
    tp_buf file;

    double source_s;
    int64_t n_clipped; /* samples that an existing file has lost to clipping, as NeMo's script writes it */
} tp_processed_audio;

tp_status tp_processed_audio_make(const tp_processing *processing, const char *source, tp_processed_audio *result,
                                  tp_error *err);

/* Writes it in the format of the path's extension, turned down if it would clip. Unless processing->overwrites, an
 * existing file stays, and is TP_ERR_DATA "stale_file" if it holds other audio. */
tp_status tp_processed_audio_write(tp_script *script, const tp_processing *processing, tp_processed_audio *result,
                                   const char *path, tp_error *err);

void tp_processed_audio_free(tp_processed_audio *result);

#endif
