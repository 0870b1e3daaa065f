/* What is measured of a clip while it is in memory. store/facts.c names those that the ledger keeps. */
#ifndef TP_DSP_MEASURES_H
#define TP_DSP_MEASURES_H

#include <stdbool.h>
#include <stdint.h>

/* The level given to digital silence. Levels are of mean power, where a square wave at full scale has 0 dB. */
#define TP_SILENCE_DB (-120.0F)

/* Of the recording as it was decoded: at its own rate, and before any gain. */
typedef struct {
    uint64_t hash;     /* equal for equal samples */
    uint64_t shape[2]; /* the fingerprint of dsp/fingerprint.h */
    float level_db;    /* of the speech */
    float noise_db;    /* of the quietest twentieth, digital silence aside; TP_SILENCE_DB if that hides it */
    float peak_db;
    float dc_offset;        /* the mean sample */
    float clipped_share;    /* of samples in flat tops */
    float crowded_share;    /* of samples within a tenth of the peak; clipping that was filtered since shows here */
    float start_db, end_db; /* of the first and last 30 ms, against level_db */
    float leading_s, trailing_s; /* silence in the part that is kept */
    float speech_s;              /* from the first speech to the last, counting only the start of each pause */
    float pause_s;               /* the longest */
    float bandwidth_hz;
    float cancelled_db; /* what the mean of the channels loses, beyond what that of unrelated ones would */
} tp_sound;

typedef struct {
    float median_hz; /* 0 if no frame is voiced */
    int32_t n_octave_jumps;
} tp_melody;

/* What follows from the text and durations, and so is taken again by every run. */
typedef struct {
    uint32_t n_letters, letters_hash;          /* the count is weighted, as a measure of the time to say them */
    float longest_token_s;                     /* pauses aside; 0 without durations */
    float alignment_score, worst_second_score; /* if is_aligned */
    float word_doubt, loud_pause_s;            /* the same */
    bool is_aligned;
} tp_reading;

#endif
