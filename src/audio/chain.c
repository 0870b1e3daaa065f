#include "audio/chain.h"

#include "dsp/speech_ends.h"

#include <string.h>

static void hold(tp_chain *chain, const tp_floats *samples, int rate_hz) {
    chain->samples = samples->data;
    chain->n_samples = (int64_t)samples->count;
    chain->rate_hz = rate_hz;
    chain->n_cut_before = 0;
}

tp_status tp_chain_decode(tp_chain *chain, const char *path, const tp_audio_span *span, tp_read_mode mode,
                          tp_error *err) {
    chain->path = path;
    if (mode == TP_READ_SPEECH)
        TP_TRY(tp_audio_read_clip(path, span, &chain->decoded, &chain->info, &chain->mixdown, err));
    else
        TP_TRY((mode == TP_READ_PLAIN ? tp_audio_read : tp_audio_read_unmended)(path, span, &chain->decoded,
                                                                                &chain->info, err));
    hold(chain, &chain->decoded, chain->info.rate_hz);
    return TP_OK;
}

tp_status tp_chain_take_pcm16(tp_chain *chain, const int16_t *pcm, int64_t n, int rate_hz, tp_error *err) {
    TP_TRY(tp_floats_resize(&chain->decoded, (size_t)n, err));
    float *samples = chain->decoded.data;
    for (int64_t i = 0; i < n; i++) samples[i] = (float)pcm[i] * (1.0F / 32768);
    hold(chain, &chain->decoded, rate_hz);
    return TP_OK;
}

tp_status tp_chain_resample(tp_chain *chain, int rate_hz, tp_resampler_kind kind, tp_error *err) {
    if (rate_hz == chain->rate_hz || chain->n_samples == 0) return TP_OK;
    if (!chain->resampler) TP_TRY(tp_resampler_create(kind, &chain->resampler, err));
    tp_status status = tp_resample(chain->resampler, chain->samples, chain->n_samples, chain->rate_hz, rate_hz,
                                   &chain->resampled, err);
    if (status == TP_OK)
        hold(chain, &chain->resampled, rate_hz);
    else
        tp_error_prefix(err, "%s", chain->path);
    return status;
}

void tp_chain_cut(tp_chain *chain, int64_t start, int64_t end) {
    if (start > 0) chain->samples += start;
    chain->n_samples = end - start;
    chain->n_cut_before += start;
}

tp_status tp_chain_trim(tp_chain *chain, const tp_trim_spec *spec, tp_error *err) {
    int64_t start = 0, end = 0;
    if (chain->n_samples > 0)
        TP_TRY(tp_trim(spec, chain->samples, chain->n_samples, &chain->scratch, &start, &end, err));
    tp_chain_cut(chain, start, end);
    return TP_OK;
}

tp_status tp_chain_trim_to_speech(tp_chain *chain, tp_error *err) {
    int64_t start, end;
    TP_TRY(tp_find_speech_ends(chain->samples, chain->n_samples, chain->rate_hz, &chain->scratch, &start, &end, err));
    tp_chain_cut(chain, start, end);
    return TP_OK;
}

tp_status tp_chain_pad(tp_chain *chain, int64_t n_samples, tp_error *err) {
    if (n_samples <= chain->n_samples) return TP_OK;
    TP_TRY(tp_floats_resize(&chain->padded, (size_t)n_samples, err));
    memset(chain->padded.data, 0, (size_t)n_samples * sizeof(float));
    if (chain->n_samples > 0) memcpy(chain->padded.data, chain->samples, (size_t)chain->n_samples * sizeof(float));
    chain->samples = chain->padded.data;
    chain->n_samples = n_samples;
    return TP_OK;
}

void tp_chain_free(tp_chain *chain) {
    tp_resampler_destroy(chain->resampler);
    tp_floats *buffers[] = {&chain->decoded, &chain->resampled, &chain->padded, &chain->scratch};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_floats_free(buffers[i]);
}
