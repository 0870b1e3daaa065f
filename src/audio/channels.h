/* Making one channel of several, and telling when their mean would cancel. Samples come interleaved. */
#ifndef TP_AUDIO_CHANNELS_H
#define TP_AUDIO_CHANNELS_H

#include "base/buffer.h"

enum { TP_ALL_CHANNELS = -1 };

/* Gives `n` samples of that channel, or of the mean of all. */
void tp_channels_mix(const float *values, int64_t n, int n_channels, int channel, float *mono);

typedef struct {
    int n_channels;
    int64_t n_samples;
    double *totals;   /* [n_channels] */
    double *products; /* [n_channels, n_channels], at and above the diagonal */
} tp_channel_moments;

/* Starts as {0}. */
typedef struct {
    tp_channel_moments all, block;
    int64_t n_at_full_scale; /* in all the channels */
    /* A channel may be inverted for only a while. These count all the blocks, and those whose mean is next to nothing.
     */
    double energy, cancelled_energy;
    int cancelled_channel; /* the one to take in the first such block */
} tp_channel_sums;

/* Adds a block of at most TP_AUDIO_BLOCK_VALUES values in all. One that is not finite counts as 0. */
tp_status tp_channel_sums_add(tp_channel_sums *sums, const float *values, int64_t n, int n_channels, tp_error *err);
void tp_channel_sums_free(tp_channel_sums *sums);

/* Powers are about each channel's mean, since an offset is no sound. */
double tp_channel_power(const tp_channel_sums *sums, int channel);

/* What the mean of the channels loses in power, beyond what that of unrelated channels would. At least 0. */
float tp_channels_cancelled_db(const tp_channel_sums *sums);

typedef struct {
    int channel; /* the louder of the two that are most opposed, or TP_ALL_CHANNELS if none are */
    double loss; /* the mean's power if those opposed to that channel were inverted, over its power as it is */
} tp_opposition;

/* Over all the samples, unless a tenth of their energy is in blocks that cancel wholly. */
tp_opposition tp_channels_opposition(const tp_channel_sums *sums);

#endif
