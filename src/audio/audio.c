#include "audio/audio.h"

#include "audio/decoder.h"
#include "audio/ffmpeg.h"
#include "audio/joins.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

#define MAX_OVERRUN_S 0.05

static const tp_audio_mix mean_of_all = {TP_ALL_CHANNELS};

tp_status tp_audio_decoder_open(const char *path, bool mends, tp_audio_decoder *decoder, tp_error *err) {
    tp_audio_container *container = &decoder->container;
    TP_TRY(tp_audio_source_open(decoder->source, path, err));
    TP_TRY(tp_audio_container_check(decoder->source, mends, container, err));
    const char *demuxer = mends && !container->is_mpeg ? tp_ffmpeg_demuxer(decoder->source) : NULL;
    if (demuxer) TP_TRY(tp_ffmpeg_decode(decoder->source, demuxer, err));
    bool is_for_libflac = container->is_flac && mends; /* a trainer reads it through libsndfile */
    TP_TRY((container->is_mpeg ? tp_mpeg_open : is_for_libflac ? tp_flac_open : tp_sndfile_open)(decoder, err));
    if (demuxer) decoder->info.is_float = false; /* only on their way here */
    decoder->info.has_placeholder_size = container->has_placeholder_size;
    decoder->info.lacks_end = container->lacks_end;
    if (decoder->info.rate_hz >= TP_AUDIO_MIN_RATE_HZ) return TP_OK;
    return tp_fail(
        err, TP_ERR_DATA, "audio_undecodable",
        "%s: its header gives a sample rate of %d Hz, under the limit of %d; make the file again from its source", path,
        decoder->info.rate_hz, TP_AUDIO_MIN_RATE_HZ);
}

/* A failed read looks like a short file to a decoder, so it overrules whatever was concluded from it. */
tp_status tp_audio_decoder_close(tp_audio_decoder *decoder, tp_status status, tp_error *err) {
    if (decoder->handle) decoder->close(decoder);
    tp_audio_source_close(decoder->source);
    if (decoder->source->io_errno == 0) return status;
    errno = decoder->source->io_errno;
    return tp_fail_errno(err, "read", decoder->source->path);
}

static tp_status locate_span(const char *path, const tp_audio_info *info, const tp_audio_span *span, int64_t *start,
                             int64_t *count, tp_error *err) {
    double total = (double)info->n_samples, total_s = total / info->rate_hz;
    double first = trunc(span->offset_s * info->rate_hz);
    if (!(span->offset_s >= 0 && (first < total || first == 0)))
        return tp_fail(err, TP_ERR_DATA, "offset_out_of_range",
                       "%s: the offset %g s is outside the recording, which lasts %.3f s; correct the entry's offset, "
                       "which is in seconds",
                       path, span->offset_s, total_s);
    double length = span->duration_s < 0 ? total - first : trunc(span->duration_s * info->rate_hz);
    if (!(first + length - total <= MAX_OVERRUN_S * info->rate_hz))
        return tp_fail(err, TP_ERR_DATA, "offset_out_of_range",
                       "%s: offset %g s plus duration %g s runs past the end of the recording, which lasts %.3f s; "
                       "correct the entry's offset or duration",
                       path, span->offset_s, span->duration_s, total_s);
    length = fmin(length, total - first);
    if (length / info->rate_hz > TP_AUDIO_MAX_HOURS * 3600.0 || length > TP_AUDIO_MAX_SAMPLES)
        return tp_fail(err, TP_ERR_DATA, "audio_too_long",
                       "%s: %.1f hours at %d Hz is over the limit of %d hours or %" PRId64
                       " samples for one clip; cut it into clips with offset and duration",
                       path, length / info->rate_hz / 3600, info->rate_hz, TP_AUDIO_MAX_HOURS, TP_AUDIO_MAX_SAMPLES);
    *start = (int64_t)first;
    *count = (int64_t)length;
    return TP_OK;
}

/* Stops early at the end of the data or at damage. `mono` grows with what arrives, not with what the header says. */
static tp_status decode(tp_audio_decoder *decoder, int64_t count, tp_audio_mix mix, tp_floats *mono, tp_error *err) {
    float values[TP_AUDIO_BLOCK_VALUES];
    int n_channels = decoder->info.n_channels;
    if (mix.channel >= n_channels) return tp_fail_undecodable(err, decoder->source, "it changed while it was read");
    int64_t done = 0, block_samples = TP_AUDIO_BLOCK_VALUES / n_channels;
    while (done < count && !decoder->damage) {
        int64_t wanted = count - done < block_samples ? count - done : block_samples;
        TP_TRY(tp_floats_resize(mono, (size_t)(done + wanted), err));
        int64_t got = decoder->read(decoder, n_channels == 1 ? mono->data + done : values, wanted);
        if (got <= 0) break;
        if (n_channels > 1) tp_channels_mix(values, got, n_channels, mix.channel, mono->data + done);
        if (n_channels > 1 && mix.sums) TP_TRY(tp_channel_sums_add(mix.sums, values, got, n_channels, err));
        done += got;
    }
    return tp_floats_resize(mono, (size_t)done, err);
}

/* Decoding stopped at sample `reached`, short of what was asked. */
static tp_status fail_short(const tp_audio_decoder *decoder, int64_t reached, tp_error *err) {
    const tp_audio_source *source = decoder->source;
    if (source->position >= source->size_bytes && !decoder->is_lossy && !decoder->goes_past_damage)
        return tp_fail_truncated(err, source, "its header promises %.3f s but the samples stop by %.3f s",
                                 (double)decoder->info.n_samples / decoder->info.rate_hz,
                                 (double)reached / decoder->info.rate_hz);
    return tp_fail_undecodable(err, source, decoder->damage ? decoder->damage : "some of its samples are missing");
}

static tp_status check_finite(const tp_audio_decoder *decoder, int64_t start, const tp_floats *mono, tp_error *err) {
    int any_bad = 0;
    for (size_t i = 0; i < mono->count; i++) any_bad |= !(fabsf(mono->data[i]) <= FLT_MAX);
    if (!any_bad) return TP_OK;
    int64_t first = 0;
    while (isfinite(mono->data[first])) first++;
    return tp_fail(err, TP_ERR_DATA, "audio_not_finite",
                   "%s: the sample at %.3f s is %s; make the file again from its source", decoder->source->path,
                   (double)(start + first) / decoder->info.rate_hz, isnan(mono->data[first]) ? "NaN" : "infinite");
}

static tp_status read_samples(tp_audio_decoder *decoder, int64_t start, int64_t count, tp_audio_mix mix,
                              tp_floats *mono, tp_error *err) {
    tp_audio_info *info = &decoder->info;
    if (start > 0 && !decoder->seek(decoder, start)) return fail_short(decoder, start, err);
    TP_TRY(decode(decoder, count, mix, mono, err));
    int64_t reached = start + (int64_t)mono->count;
    if (reached < start + count) {
        /* A lossy file's stated length is only a time stamp, which some encoders round up. */
        bool is_rounding = decoder->is_lossy && (double)(info->n_samples - reached) <= MAX_OVERRUN_S * info->rate_hz;
        if (!is_rounding) return fail_short(decoder, reached, err);
        info->n_samples = reached;
    }
    if (decoder->damage) return tp_fail_undecodable(err, decoder->source, decoder->damage);
    return decoder->is_integer ? TP_OK : check_finite(decoder, start, mono, err);
}

static tp_status read_span(tp_audio_decoder *decoder, bool mends, const tp_audio_span *span, tp_audio_mix mix,
                           tp_floats *mono, tp_error *err) {
    int64_t start = 0, count = 0, offset = decoder->container.unbounded_offset;
    TP_TRY(locate_span(decoder->source->path, &decoder->info, span, &start, &count, err));
    /* The search may read every byte, which would be too slow for each span of a long recording. */
    bool seeks_join = mends && start + count == decoder->info.n_samples && offset > 0;
    bool can_skip_frames = seeks_join && start == 0 && decoder->checked_bytes;
    if (seeks_join && !can_skip_frames) TP_TRY(tp_audio_refuse_join(decoder->source, offset, INT64_MAX, err));
    tp_status status = read_samples(decoder, start, count, mix, mono, err);
    if (!can_skip_frames || status == TP_ERR_SYSTEM) return status;
    TP_TRY(tp_audio_refuse_join(decoder->source, status == TP_OK ? decoder->checked_bytes(decoder) : offset, INT64_MAX,
                                err));
    return status;
}

static tp_status read_file(const char *path, bool mends, const tp_audio_span *span, tp_audio_mix mix, tp_floats *mono,
                           tp_audio_info *info, tp_error *err) {
    static const tp_audio_span all = {0, -1};
    tp_audio_source source;
    tp_audio_decoder decoder = {.source = &source};
    tp_status status = tp_audio_decoder_open(path, mends, &decoder, err);
    if (status == TP_OK && mono) status = read_span(&decoder, mends, span ? span : &all, mix, mono, err);
    *info = decoder.info;
    return tp_audio_decoder_close(&decoder, status, err);
}

bool tp_audio_is_for_ffmpeg(const char *path) {
    tp_audio_source source;
    tp_error ignored;
    bool is_for_it = tp_audio_source_open(&source, path, &ignored) == TP_OK && tp_ffmpeg_demuxer(&source);
    tp_audio_source_close(&source);
    return is_for_it;
}

tp_status tp_audio_probe(const char *path, tp_audio_info *info, tp_error *err) {
    return read_file(path, true, NULL, mean_of_all, NULL, info, err);
}

tp_status tp_audio_read(const char *path, const tp_audio_span *span, tp_floats *mono, tp_audio_info *info,
                        tp_error *err) {
    return read_file(path, true, span, mean_of_all, mono, info, err);
}

tp_status tp_audio_read_unmended(const char *path, const tp_audio_span *span, tp_floats *mono, tp_audio_info *info,
                                 tp_error *err) {
    return read_file(path, false, span, mean_of_all, mono, info, err);
}

tp_status tp_audio_read_mixed(const char *path, const tp_audio_span *span, tp_audio_mix mix, tp_floats *mono,
                              tp_audio_info *info, tp_error *err) {
    return read_file(path, true, span, mix, mono, info, err);
}
