/* The mel filters of librosa.filters.mel with its defaults. The scale is Slaney's: 3 f / 200 below 1 kHz and
 * 15 + 27 ln(f / 1000) / ln 6.4 above. Triangles are linear in Hz, between n_mels + 2 edges evenly spaced in mel. */
#ifndef TP_DSP_MEL_BANK_H
#define TP_DSP_MEL_BANK_H

#include "dsp/kernels/kernels.h"
#include "dsp/mel.h"

typedef struct {
    tp_mel_filter *filters; /* [n_mels] */
    float *weights;         /* those of each filter in turn */
} tp_mel_bank;

/* `spec` has passed tp_mel_check. Free the bank after a failure too. */
tp_status tp_mel_bank_init(tp_mel_bank *bank, const tp_mel_spec *spec, tp_error *err);
void tp_mel_bank_free(tp_mel_bank *bank);

/* The bank's filters have an area of 1. This is the factor that turns filter m into the one that `spec` asks for. */
float tp_mel_filter_scale(const tp_mel_spec *spec, int m);

#endif
