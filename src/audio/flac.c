/* Ordinary FLAC goes straight to libFLAC, the decoder that libsndfile uses. libsndfile hands on its samples one at a
 * time, which takes a quarter as long again. */
#include "audio/decoder.h"

#include <FLAC/stream_decoder.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_VALUES = 16 };

typedef struct {
    FLAC__StreamDecoder *stream;
    FLAC__StreamMetadata_StreamInfo format;
    int64_t next_sample; /* that the next frame starts with */
    float *into;         /* during a read, room for `n_wanted` samples of each channel */
    int64_t n_wanted;
    tp_floats rest; /* of the last frame, interleaved */
    size_t n_rest_taken;
} flac;

static tp_audio_source *source_of(void *decoder) {
    return ((tp_audio_decoder *)decoder)->source;
}

static FLAC__StreamDecoderReadStatus io_read(const FLAC__StreamDecoder *stream, FLAC__byte *into, size_t *size,
                                             void *decoder) {
    (void)stream;
    *size = (size_t)tp_audio_source_read(source_of(decoder), into, (int64_t)*size);
    return *size > 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static FLAC__StreamDecoderSeekStatus io_seek(const FLAC__StreamDecoder *stream, FLAC__uint64 offset, void *decoder) {
    (void)stream;
    bool is_there = tp_audio_source_seek(source_of(decoder), (int64_t)offset, SEEK_SET) >= 0;
    return is_there ? FLAC__STREAM_DECODER_SEEK_STATUS_OK : FLAC__STREAM_DECODER_SEEK_STATUS_ERROR;
}

static FLAC__StreamDecoderTellStatus io_tell(const FLAC__StreamDecoder *stream, FLAC__uint64 *offset, void *decoder) {
    (void)stream;
    *offset = (FLAC__uint64)source_of(decoder)->position;
    return FLAC__STREAM_DECODER_TELL_STATUS_OK;
}

static FLAC__StreamDecoderLengthStatus io_size(const FLAC__StreamDecoder *stream, FLAC__uint64 *size, void *decoder) {
    (void)stream;
    *size = (FLAC__uint64)source_of(decoder)->size_bytes;
    return FLAC__STREAM_DECODER_LENGTH_STATUS_OK;
}

static FLAC__bool io_is_at_end(const FLAC__StreamDecoder *stream, void *decoder) {
    (void)stream;
    return source_of(decoder)->position >= source_of(decoder)->size_bytes;
}

static void take_format(const FLAC__StreamDecoder *stream, const FLAC__StreamMetadata *block, void *decoder) {
    (void)stream;
    flac *f = ((tp_audio_decoder *)decoder)->handle;
    if (block->type == FLAC__METADATA_TYPE_STREAMINFO) f->format = block->data.stream_info;
}

static void note_damage(const FLAC__StreamDecoder *stream, FLAC__StreamDecoderErrorStatus status, void *state) {
    (void)stream;
    tp_audio_decoder *decoder = state;
    decoder->goes_past_damage |= status == FLAC__STREAM_DECODER_ERROR_STATUS_FRAME_CRC_MISMATCH;
    decoder->damage = "a FLAC frame is malformed, or fails its checksum";
}

static void interleave(const flac *f, const FLAC__int32 *const *channels, int64_t first, int64_t n, float *values) {
    float step = 1 / (float)(1 << (f->format.bits_per_sample - 1));
    int64_t n_channels = f->format.channels;
    const FLAC__int32 *left = channels[0] + first, *right = channels[n_channels - 1] + first;
    /* A clip outgrows the nearer caches, and the stores alone would wait for a few of its lines at a time. */
    for (int64_t i = 0; i < n * n_channels; i += LINE_VALUES) __builtin_prefetch(values + i, 1, 2);
    if (n_channels == 1) { /* these two become vectors */
        for (int64_t i = 0; i < n; i++) values[i] = (float)left[i] * step;
    } else if (n_channels == 2) {
        for (int64_t i = 0; i < n; i++) {
            values[2 * i] = (float)left[i] * step;
            values[2 * i + 1] = (float)right[i] * step;
        }
    } else {
        for (int64_t c = 0; c < n_channels; c++)
            for (int64_t i = 0; i < n; i++) values[i * n_channels + c] = (float)channels[c][first + i] * step;
    }
}

static FLAC__StreamDecoderWriteStatus take_frame(const FLAC__StreamDecoder *stream, const FLAC__Frame *frame,
                                                 const FLAC__int32 *const *channels, void *state) {
    (void)stream;
    tp_audio_decoder *decoder = state;
    flac *f = decoder->handle;
    const FLAC__FrameHeader *header = &frame->header;
    if (header->channels != f->format.channels || header->bits_per_sample != f->format.bits_per_sample)
        decoder->damage = "its channel count or sample size changes part of the way through";
    decoder->goes_past_damage = decoder->damage != NULL;
    if (decoder->damage) return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    int64_t n = header->blocksize, n_given = n < f->n_wanted ? n : f->n_wanted;
    tp_error ignored;
    if (tp_floats_resize(&f->rest, (size_t)(n - n_given) * header->channels, &ignored) != TP_OK) {
        decoder->source->io_errno = ENOMEM;
        return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    }
    interleave(f, channels, 0, n_given, f->into);
    interleave(f, channels, n_given, n - n_given, f->rest.data);
    if (n_given > 0) f->into += n_given * header->channels;
    f->n_wanted -= n_given;
    f->n_rest_taken = 0;
    f->next_sample += n;
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

/* libFLAC reports some failures to allocate as others, so errno is cleared before each call. */
static bool has_gone_well(tp_audio_decoder *decoder, bool result) {
    FLAC__StreamDecoderState state = FLAC__stream_decoder_get_state(((flac *)decoder->handle)->stream);
    if (state == FLAC__STREAM_DECODER_MEMORY_ALLOCATION_ERROR || (!result && errno == ENOMEM))
        decoder->source->io_errno = ENOMEM;
    return result && state < FLAC__STREAM_DECODER_END_OF_STREAM && !decoder->damage;
}

static bool seek_sample(tp_audio_decoder *decoder, int64_t sample) {
    flac *f = decoder->handle;
    f->next_sample = sample;
    errno = 0;
    return has_gone_well(decoder, FLAC__stream_decoder_seek_absolute(f->stream, (FLAC__uint64)sample));
}

static int64_t read_floats(tp_audio_decoder *decoder, float *values, int64_t n) {
    flac *f = decoder->handle;
    int64_t n_channels = f->format.channels, n_held = (int64_t)(f->rest.count - f->n_rest_taken) / n_channels;
    int64_t n_left = decoder->info.n_samples - f->next_sample + n_held;
    if (n > n_left) n = n_left;
    if (n_held > n) n_held = n;
    if (n_held > 0) memcpy(values, f->rest.data + f->n_rest_taken, (size_t)(n_held * n_channels) * sizeof *values);
    f->n_rest_taken += (size_t)(n_held * n_channels);
    f->into = values + n_held * n_channels;
    f->n_wanted = n - n_held;
    errno = 0;
    while (f->n_wanted > 0 && has_gone_well(decoder, FLAC__stream_decoder_process_single(f->stream))) {
    }
    return n - f->n_wanted;
}

static int64_t checked_bytes(tp_audio_decoder *decoder) {
    FLAC__uint64 end;
    return FLAC__stream_decoder_get_decode_position(((flac *)decoder->handle)->stream, &end) ? (int64_t)end : 0;
}

static void close_handle(tp_audio_decoder *decoder) {
    flac *f = decoder->handle;
    if (f->stream) FLAC__stream_decoder_delete(f->stream);
    tp_floats_free(&f->rest);
    free(f);
    decoder->handle = NULL;
}

static bool is_ordinary(const FLAC__StreamMetadata_StreamInfo *format) {
    return format->total_samples > 0 && format->sample_rate > 0 &&
           (format->bits_per_sample == 16 || format->bits_per_sample == 24);
}

tp_status tp_flac_open(tp_audio_decoder *decoder, tp_error *err) {
    flac *f = decoder->handle = calloc(1, sizeof *f);
    decoder->close = close_handle;
    decoder->source->position = 0;
    if (!f || !(f->stream = FLAC__stream_decoder_new())) return tp_fail_memory(err);
    /* libsndfile reads the tags, so a file whose tags are damaged would fail in the trainer if it were linked. */
    FLAC__stream_decoder_set_metadata_respond(f->stream, FLAC__METADATA_TYPE_VORBIS_COMMENT);
    if (FLAC__stream_decoder_init_stream(f->stream, io_read, io_seek, io_tell, io_size, io_is_at_end, take_frame,
                                         take_format, note_damage, decoder) != FLAC__STREAM_DECODER_INIT_STATUS_OK)
        return tp_fail_memory(err);
    errno = 0;
    if (!has_gone_well(decoder, FLAC__stream_decoder_process_until_end_of_metadata(f->stream)) ||
        !is_ordinary(&f->format)) {
        close_handle(decoder);
        decoder->damage = NULL;
        return tp_sndfile_open(decoder, err);
    }
    decoder->seek = seek_sample;
    decoder->read = read_floats;
    decoder->checked_bytes = checked_bytes;
    decoder->is_integer = true;
    decoder->info = (tp_audio_info){(int)f->format.sample_rate,
                                    (int)f->format.channels,
                                    (int64_t)f->format.total_samples,
                                    .is_plain_pcm = !decoder->container.is_irregular,
                                    .extension = ".flac",
                                    .is_pcm16 = f->format.bits_per_sample == 16};
    return TP_OK;
}
