/* The speech in a recording, where the plain mean of its channels would be silence or would be clipped. The whole
 * recording decides, so that its parts agree. */
#include "audio/decoder.h"

#include "audio/survey.h"

#include <float.h>
#include <math.h>

/* Two equal channels lose this much at a correlation of -0.5, and so does a copy inverted at 0.27 of the level. */
#define CANCELLING_LOSS 3.0
#define DOUBTFUL_LOSS 1.25    /* a part that loses less is mixed without a look at the rest */
#define LEAST_LIVE_POWER 0.01 /* of a channel, against the best */

#define MAX_FLOAT_PEAK 1.001F /* rounding, which clipping does not harm */
#define MAX_CODED_PEAK 1.41F  /* lossy coding overshoots a loud source by up to 3 dB */
#define LOWERED_PEAK 0.95F    /* leaves room for resampling */
#define INTEGER_RANGE 64      /* a peak this far under an integer type's full scale is still taken to be at it */

/* Speech peaks at some 20 times its mean size. A peak that stands far higher, or alone, says nothing of the level. */
#define SPIKE_OVER_MEAN 256
#define LEAST_SPIKE 4
#define MAX_SPIKE 16 /* 24 dB over full scale */
#define MAX_CLICK_S 0.001

typedef struct {
    const char *path;
    const tp_audio_span *span;
    tp_floats *mono;
    tp_audio_info *info;
    int channel;
} clip;

static bool is_part(const clip *c) {
    return (int64_t)c->mono->count < c->info->n_samples;
}

static void add_level(tp_audio_level *level, const float *samples, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        float size = fabsf(samples[i]) <= FLT_MAX ? fabsf(samples[i]) : 0;
        level->peak = size > level->peak ? size : level->peak;
        level->sum += size;
        level->n_over += size > 1;
    }
    level->count += n;
}

/* Damage ends it early, and is left to the parts that hold it. */
static tp_status read_through(tp_audio_decoder *decoder, tp_survey_subject subject, tp_audio_survey *survey,
                              tp_error *err) {
    float values[TP_AUDIO_BLOCK_VALUES], mono[TP_AUDIO_BLOCK_VALUES];
    int n_channels = decoder->info.n_channels;
    tp_channel_sums sums = {0};
    tp_status status = TP_OK;
    for (int64_t got; status == TP_OK && !decoder->damage &&
                      (got = decoder->read(decoder, values, TP_AUDIO_BLOCK_VALUES / n_channels)) > 0;) {
        if (subject.kind == TP_SURVEY_CHANNELS) {
            status = tp_channel_sums_add(&sums, values, got, n_channels, err);
        } else {
            tp_channels_mix(values, got, n_channels, subject.channel, mono);
            add_level(&survey->level, mono, got);
        }
    }
    survey->n_samples = decoder->info.n_samples;
    survey->opposition = tp_channels_opposition(&sums);
    tp_channel_sums_free(&sums);
    if (status == TP_OK) tp_audio_survey_keep(decoder->source, subject, survey, decoder->info.rate_hz);
    return status;
}

static tp_status survey_recording(const clip *c, tp_survey_kind kind, tp_audio_survey *survey, tp_error *err) {
    tp_survey_subject subject = {kind, c->channel};
    tp_audio_source source;
    tp_audio_decoder decoder = {.source = &source};
    tp_status status = tp_audio_decoder_open(c->path, true, &decoder, err);
    if (status == TP_OK && !tp_audio_survey_recall(&source, subject, survey))
        status = read_through(&decoder, subject, survey, err);
    return tp_audio_decoder_close(&decoder, status, err);
}

static tp_status choose_channel(clip *c, const tp_channel_sums *sums, tp_error *err) {
    tp_audio_survey whole = {.opposition = tp_channels_opposition(sums)};
    tp_opposition own = whole.opposition;
    if (own.loss < DOUBTFUL_LOSS) return TP_OK;
    if (is_part(c)) TP_TRY(survey_recording(c, TP_SURVEY_CHANNELS, &whole, err));
    if (fmax(own.loss, whole.opposition.loss) < CANCELLING_LOSS) return TP_OK;
    int usual = whole.opposition.channel;
    bool is_live = whole.opposition.loss >= DOUBTFUL_LOSS && usual < sums->all.n_channels &&
                   tp_channel_power(sums, usual) >= LEAST_LIVE_POWER * tp_channel_power(sums, own.channel);
    c->channel = is_live ? usual : own.channel;
    return TP_OK;
}

static tp_status read_mono(clip *c, tp_channel_sums *sums, tp_error *err) {
    TP_TRY(tp_audio_read_mixed(c->path, c->span, (tp_audio_mix){TP_ALL_CHANNELS, sums}, c->mono, c->info, err));
    TP_TRY(choose_channel(c, sums, err));
    if (c->channel == TP_ALL_CHANNELS) return TP_OK;
    return tp_audio_read_mixed(c->path, c->span, (tp_audio_mix){c->channel}, c->mono, c->info, err);
}

static bool passes_briefly(const clip *c, tp_audio_level level) {
    return (double)level.n_over <= MAX_CLICK_S * c->info->rate_hz;
}

static bool peaks_in_spike(const clip *c, tp_audio_level level) {
    return level.peak > LEAST_SPIKE &&
           (passes_briefly(c, level) || level.peak > SPIKE_OVER_MEAN * level.sum / (double)level.count);
}

/* Floats that were cast from integers get the integers' level back. Others are lowered until they fit. */
static float gain_for(float peak) {
    static const float full_scales[] = {0x1p15F, 0x1p23F, 0x1p31F};
    for (size_t i = 0; i < TP_COUNT(full_scales); i++)
        if (peak >= full_scales[i] / INTEGER_RANGE && peak <= full_scales[i]) return 1 / full_scales[i];
    return LOWERED_PEAK / peak;
}

static bool passes(const tp_floats *samples, float peak) {
    int any_over = 0;
    for (size_t i = 0; i < samples->count; i++) any_over |= fabsf(samples->data[i]) > peak;
    return any_over;
}

static tp_status choose_gain(const clip *c, float *gain, tp_error *err) {
    float max_peak = c->info->is_float ? MAX_FLOAT_PEAK : MAX_CODED_PEAK;
    if (!(is_part(c) && c->info->is_float) && !passes(c->mono, max_peak)) return TP_OK;
    tp_audio_level level = {0};
    add_level(&level, c->mono->data, (int64_t)c->mono->count);
    if (is_part(c)) {
        tp_audio_survey whole = {0};
        TP_TRY(survey_recording(c, TP_SURVEY_LEVEL, &whole, err));
        if (whole.level.peak >= level.peak && !peaks_in_spike(c, whole.level)) level = whole.level;
    }
    if (peaks_in_spike(c, level) && level.peak > MAX_SPIKE)
        return tp_fail(err, TP_ERR_DATA, "audio_out_of_range",
                       "%s: it has a spike of %.3g, where full scale is 1, far above the rest of its samples; make the "
                       "file again from its source",
                       c->path, (double)level.peak);
    bool is_click = peaks_in_spike(c, level) && passes_briefly(c, level);
    if (level.peak > max_peak && !is_click) *gain = gain_for(level.peak);
    return TP_OK;
}

static tp_status read_clip(clip *c, tp_channel_sums *sums, tp_audio_mixdown *mixdown, tp_error *err) {
    float gain = 1;
    TP_TRY(read_mono(c, sums, err));
    if (!c->info->is_plain_pcm) TP_TRY(choose_gain(c, &gain, err));
    for (size_t i = 0; i < c->mono->count && gain != 1; i++) c->mono->data[i] *= gain;
    *mixdown = (tp_audio_mixdown){tp_channels_cancelled_db(sums)};
    if (sums->all.n_samples > 0 && gain == 1 && c->channel == TP_ALL_CHANNELS)
        mixdown->full_scale_share =
            (double)sums->n_at_full_scale / ((double)sums->all.n_samples * sums->all.n_channels);
    return TP_OK;
}

tp_status tp_audio_read_clip(const char *path, const tp_audio_span *span, tp_floats *mono, tp_audio_info *info,
                             tp_audio_mixdown *mixdown, tp_error *err) {
    tp_channel_sums sums = {0};
    tp_status status = read_clip(&(clip){path, span, mono, info, TP_ALL_CHANNELS}, &sums, mixdown, err);
    tp_channel_sums_free(&sums);
    return status;
}
