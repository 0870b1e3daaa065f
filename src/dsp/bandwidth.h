/* The frequency at which a recording's sound ends, which is below half its rate if it was upsampled or filtered. */
#ifndef TP_DSP_BANDWIDTH_H
#define TP_DSP_BANDWIDTH_H

#include "base/buffer.h"
#include "dsp/lane_fft.h"

enum { TP_BANDWIDTH_FRAMES = 8, TP_BANDWIDTH_SAMPLES = 512 };

/* One for each thread. Starts as {0}. */
typedef struct {
    tp_lane_fft fft;
    float *memory;
} tp_bandwidth_work;

/* From the summed spectra of frames of TP_BANDWIDTH_SAMPLES. It is the lowest frequency past which the spectrum falls
 * 30 dB within a fifth of that frequency, never to return; or past which it stays 65 dB under its peak. */
tp_status tp_bandwidth(tp_bandwidth_work *work, const float *const frames[TP_BANDWIDTH_FRAMES], int rate_hz,
                       float *bandwidth_hz, tp_error *err);
void tp_bandwidth_work_free(tp_bandwidth_work *work);

#endif
