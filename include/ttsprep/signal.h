/* Features of samples in memory: the numbers that ttsprep_build stores, without the files.
 *
 * Samples are mono, with full scale at 1; any that is not finite, or beyond 65536 in size, is TTSPREP_ERR_DATA.
 * A handle holds tables and scratch memory. It serves one thread at a time, and any number of clips. */
#ifndef TTSPREP_SIGNAL_H
#define TTSPREP_SIGNAL_H

#include "ttsprep/ttsprep.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Log-mel and energy, as the trainer of the setting `layout` defines them: by default, NeMo's TTSDataset */

typedef struct ttsprep_mel ttsprep_mel;

/* Uses layout, sample_rate, n_fft, win_length, hop_length, window, n_mels, lowfreq and highfreq, and keeps no
 * reference. */
TTSPREP_API ttsprep_status ttsprep_mel_create(const ttsprep_settings *settings, ttsprep_mel **mel, ttsprep_error *err);
TTSPREP_API void ttsprep_mel_destroy(ttsprep_mel *mel);
TTSPREP_API size_t ttsprep_mel_bands(const ttsprep_mel *mel);
TTSPREP_API size_t ttsprep_mel_frames(const ttsprep_mel *mel, size_t n_samples);

/* Needs enough samples for one frame, and more than it pads by reflection, which is n_fft / 2 at most.
 *   log_mel  out  [bands, frames] or NULL
 *   energy   out  [frames] or NULL */
TTSPREP_API ttsprep_status ttsprep_mel_compute(ttsprep_mel *mel, const float *samples, size_t n_samples, float *log_mel,
                                               float *energy, ttsprep_error *err);

/* ---- Pitch, as librosa 0.11's pyin with center=False
 * Frame t starts at sample t * hop_samples. For centred frames, add frame_samples / 2 zeros at each end first. */

typedef struct ttsprep_pyin ttsprep_pyin;

TTSPREP_API ttsprep_status ttsprep_pyin_create(int rate_hz, int frame_samples, int hop_samples, double fmin_hz,
                                               double fmax_hz, ttsprep_pyin **pyin, ttsprep_error *err);
TTSPREP_API void ttsprep_pyin_destroy(ttsprep_pyin *pyin);
/* As many as fit whole, which may be 0. */
TTSPREP_API size_t ttsprep_pyin_frames(const ttsprep_pyin *pyin, size_t n_samples);

/* The decoded path, which keeps the best guess for unvoiced frames. Bin b stands for fmin_hz * 2^(b / 120).
 *   states    out  [frames]          b if the frame is voiced, and -1 - b, with b the best guess, if it is not
 *   p_voiced  out  [frames] or NULL  the frame's own probability of being voiced, before decoding */
TTSPREP_API ttsprep_status ttsprep_pyin_states(ttsprep_pyin *pyin, const float *samples, size_t n_samples,
                                               int32_t *states, float *p_voiced, ttsprep_error *err);

/* ---- Pitch of speech, as the setting pitch_method=speech. Frame t is centred on sample t * hop_samples. */

typedef struct ttsprep_speech_pitch ttsprep_speech_pitch;

/* `frame_samples` may be 0, for a frame that suits each period. A bound of 0 is found from the speech. */
TTSPREP_API ttsprep_status ttsprep_speech_pitch_create(int rate_hz, int frame_samples, int hop_samples, double fmin_hz,
                                                       double fmax_hz, ttsprep_speech_pitch **pitch,
                                                       ttsprep_error *err);
TTSPREP_API void ttsprep_speech_pitch_destroy(ttsprep_speech_pitch *pitch);
/* 1 + n_samples / hop_samples. */
TTSPREP_API size_t ttsprep_speech_pitch_frames(const ttsprep_speech_pitch *pitch, size_t n_samples);

/* The range of the one speaker of these clips, in any order. A bound that the handle was given is kept. */
TTSPREP_API ttsprep_status ttsprep_speech_pitch_range(ttsprep_speech_pitch *pitch, const float *const *clips,
                                                      const size_t *clip_samples, size_t n_clips, double *fmin_hz,
                                                      double *fmax_hz, ttsprep_error *err);

/* A bound that the handle was not given is found from this clip alone.
 *   f0_hz     out  [frames]          0 when unvoiced
 *   p_voiced  out  [frames] or NULL  the frame's own probability of being voiced, before decoding */
TTSPREP_API ttsprep_status ttsprep_speech_pitch_compute(ttsprep_speech_pitch *pitch, const float *samples,
                                                        size_t n_samples, float *f0_hz, float *p_voiced,
                                                        ttsprep_error *err);

/* ---- The beta-binomial alignment prior; `interpolated` is the setting use_beta_binomial_interpolator.
 *   prior  out  [n_frames, n_tokens], each from 1 to 2^24 */
TTSPREP_API ttsprep_status ttsprep_prior(size_t n_frames, size_t n_tokens, bool interpolated, float *prior,
                                         ttsprep_error *err);

#ifdef __cplusplus
}
#endif

#endif
