#include "audio/decoder.h"

#include "audio/ogg.h"
#include "audio/survey.h"

#include <errno.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define OGG_RUN_UP_S 0.5 /* for an Opus decoder to settle */
enum { VORBIS_HEADER_PACKETS = 3, OPUS_HEADER_PACKETS = 2, OPUS_GRANULES_PER_S = 48000 };
enum { OPUS_CODING = 0x64 }; /* which has no name in the headers before libsndfile 1.0.29 */

/* libsndfile keeps the reason for a failed open in a global that every open resets. Opens share this lock; one that
 * fails is repeated alone to learn why. */
static pthread_rwlock_t open_lock = PTHREAD_RWLOCK_INITIALIZER;

static sf_count_t io_size(void *source) {
    return ((tp_audio_source *)source)->size_bytes;
}

static sf_count_t io_seek(sf_count_t offset, int whence, void *source) {
    return tp_audio_source_seek(source, offset, whence);
}

static sf_count_t io_read(void *into, sf_count_t size, void *source) {
    return tp_audio_source_read(source, into, size);
}

static sf_count_t io_tell(void *source) {
    return ((tp_audio_source *)source)->position;
}

static SNDFILE *open_source(tp_audio_source *source, SF_INFO *format) {
    SF_VIRTUAL_IO io = {.get_filelen = io_size, .seek = io_seek, .read = io_read, .tell = io_tell};
    *format = (SF_INFO){0};
    source->position = 0;
    SNDFILE *handle = sf_open_virtual(&io, SFM_READ, format, source);
    /* In a stream whose clock does not start at 0, only a seek drops the encoder's delay. */
    if (handle && (format->format & SF_FORMAT_SUBMASK) == OPUS_CODING) sf_seek(handle, 0, SEEK_SET);
    return handle;
}

static tp_status open_handle(tp_audio_decoder *decoder, SF_INFO *format, tp_error *err) {
    pthread_rwlock_rdlock(&open_lock);
    decoder->handle = open_source(decoder->source, format);
    pthread_rwlock_unlock(&open_lock);
    if (decoder->handle) return TP_OK;

    pthread_rwlock_wrlock(&open_lock);
    errno = 0;
    decoder->handle = open_source(decoder->source, format);
    bool lacks_memory = errno == ENOMEM; /* libsndfile's own code for that is private, and its codecs give others */
    const char *cause = sf_strerror(NULL);
    tp_status status = TP_OK;
    if (!decoder->handle)
        status = lacks_memory ? tp_fail_memory(err) : tp_fail_undecodable(err, decoder->source, cause);
    pthread_rwlock_unlock(&open_lock);
    return status;
}

static void close_handle(tp_audio_decoder *decoder) {
    sf_close(decoder->handle);
    decoder->handle = NULL;
}

/* libFLAC's failure to allocate comes out as a damaged or short file, so errno is cleared before each call. */
static void note_damage(tp_audio_decoder *decoder, bool is_short) {
    if (sf_error(decoder->handle) != SF_ERR_NO_ERROR) decoder->damage = sf_strerror(decoder->handle);
    if ((is_short || decoder->damage) && errno == ENOMEM) decoder->source->io_errno = ENOMEM;
}

static bool seek_sample(tp_audio_decoder *decoder, int64_t sample) {
    errno = 0;
    bool is_there = sf_seek(decoder->handle, sample, SEEK_SET) == sample;
    if (!is_there) note_damage(decoder, true);
    return is_there;
}

static int64_t read_floats(tp_audio_decoder *decoder, float *values, int64_t n) {
    errno = 0;
    int64_t got = sf_readf_float(decoder->handle, values, n);
    note_damage(decoder, got < n);
    return got;
}

/* The commonest case. libsndfile's own conversion reads in small pieces and is not vectorised. */
static int64_t read_shorts(tp_audio_decoder *decoder, float *values, int64_t n) {
    short shorts[TP_AUDIO_BLOCK_VALUES];
    errno = 0;
    int64_t got = sf_readf_short(decoder->handle, shorts, n);
    note_damage(decoder, got < n);
    for (int64_t i = 0; i < got * decoder->info.n_channels; i++) values[i] = (float)shorts[i] * (1.0f / 32768);
    return got;
}

static bool skip_samples(tp_audio_decoder *decoder, int64_t n) {
    float values[TP_AUDIO_BLOCK_VALUES];
    int64_t block_samples = TP_AUDIO_BLOCK_VALUES / decoder->info.n_channels;
    for (int64_t got = 1; n > 0 && got > 0 && !decoder->damage; n -= got)
        got = read_floats(decoder, values, n < block_samples ? n : block_samples);
    return n == 0;
}

/* libsndfile's own search lands in the wrong place in a Vorbis file's last page, and in Opus after any packet that
 * spans two pages. So it is given a stream that begins shortly before the sample, and whose length tells where. */
static bool seek_ogg(tp_audio_decoder *decoder, int64_t sample, int n_header_packets, int granules_per_s) {
    int64_t last = decoder->container.last_granule, n_samples = decoder->info.n_samples;
    double before_end_s = (double)(n_samples - sample) / decoder->info.rate_hz + OGG_RUN_UP_S;
    if (before_end_s * granules_per_s >= (double)last ||
        !tp_ogg_hide_pages_before(decoder->source, n_header_packets, last - (int64_t)(before_end_s * granules_per_s)))
        return skip_samples(decoder, sample);
    close_handle(decoder);
    SF_INFO format;
    tp_error err;
    tp_status status = open_handle(decoder, &format, &err);
    if (status == TP_ERR_SYSTEM) decoder->source->io_errno = ENOMEM;
    return status == TP_OK && format.frames <= n_samples && skip_samples(decoder, sample - (n_samples - format.frames));
}

static bool seek_vorbis(tp_audio_decoder *decoder, int64_t sample) {
    return seek_ogg(decoder, sample, VORBIS_HEADER_PACKETS, decoder->info.rate_hz);
}

static bool seek_opus(tp_audio_decoder *decoder, int64_t sample) {
    return seek_ogg(decoder, sample, OPUS_HEADER_PACKETS, OPUS_GRANULES_PER_S);
}

static void describe(tp_audio_decoder *decoder, const SF_INFO *format, bool is_irregular) {
    int type = format->format & SF_FORMAT_TYPEMASK, coding = format->format & SF_FORMAT_SUBMASK;
    bool is_wav = type == SF_FORMAT_WAV || type == SF_FORMAT_WAVEX || type == SF_FORMAT_RF64;
    decoder->is_integer = coding == SF_FORMAT_PCM_S8 || coding == SF_FORMAT_PCM_U8 || coding == SF_FORMAT_PCM_16 ||
                          coding == SF_FORMAT_PCM_24 || coding == SF_FORMAT_PCM_32;
    decoder->is_lossy = type == SF_FORMAT_OGG;
    decoder->seek = type != SF_FORMAT_OGG ? seek_sample : coding == SF_FORMAT_VORBIS ? seek_vorbis : seek_opus;
    decoder->read = coding == SF_FORMAT_PCM_16 ? read_shorts : read_floats;
    tp_audio_info *info = &decoder->info;
    *info = (tp_audio_info){.rate_hz = format->samplerate, .n_channels = format->channels, .n_samples = format->frames};
    info->is_pcm16 = coding == SF_FORMAT_PCM_16;
    info->is_float = coding == SF_FORMAT_FLOAT || coding == SF_FORMAT_DOUBLE;
    info->extension = is_wav ? ".wav" : type == SF_FORMAT_FLAC ? ".flac" : NULL;
    info->is_plain_pcm = info->extension && decoder->is_integer && !is_irregular;
}

static tp_status count_samples(tp_audio_decoder *decoder, int64_t *n_samples, tp_error *err) {
    float values[TP_AUDIO_BLOCK_VALUES];
    int64_t block_samples = TP_AUDIO_BLOCK_VALUES / decoder->info.n_channels;
    for (int64_t got = 1; got > 0 && !decoder->damage; *n_samples += got)
        got = decoder->read(decoder, values, block_samples);
    if (decoder->damage) return tp_fail_undecodable(err, decoder->source, decoder->damage);
    close_handle(decoder); /* a decoder that has met the end may not seek */
    SF_INFO format;
    return open_handle(decoder, &format, err);
}

/* For a file that does not state its length, such as FLAC written to a pipe. */
static tp_status find_length(tp_audio_decoder *decoder, tp_error *err) {
    tp_audio_survey survey = {0};
    if (!tp_audio_survey_recall(decoder->source, TP_LENGTH_SUBJECT, &survey)) {
        TP_TRY(count_samples(decoder, &survey.n_samples, err));
        tp_audio_survey_keep(decoder->source, TP_LENGTH_SUBJECT, &survey, decoder->info.rate_hz);
    }
    decoder->info.n_samples = survey.n_samples;
    decoder->info.is_plain_pcm = false;
    return TP_OK;
}

tp_status tp_sndfile_open(tp_audio_decoder *decoder, tp_error *err) {
    const tp_audio_container *container = &decoder->container;
    decoder->close = close_handle;
    SF_INFO format;
    TP_TRY(open_handle(decoder, &format, err));
    describe(decoder, &format, container->is_irregular);
    bool is_unstated = format.frames == SF_COUNT_MAX || (container->is_flac && format.frames == 0);
    return is_unstated ? find_length(decoder, err) : TP_OK;
}

/* ---- Encoding */

static int format_code(const char *name) {
    static const struct {
        const char *name;
        int code;
    } formats[] = {{"wav", SF_FORMAT_WAV | SF_FORMAT_PCM_16},
                   {"flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16},
                   {"aiff", SF_FORMAT_AIFF | SF_FORMAT_PCM_16},
                   {"au", SF_FORMAT_AU | SF_FORMAT_PCM_16},
                   {"caf", SF_FORMAT_CAF | SF_FORMAT_PCM_16},
                   {"w64", SF_FORMAT_W64 | SF_FORMAT_PCM_16},
                   {"rf64", SF_FORMAT_RF64 | SF_FORMAT_PCM_16},
                   {"ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
                   {"mp3", 0x230082}}; /* MPEG layer III, which has no name in the headers before libsndfile 1.1 */
    for (size_t i = 0; i < TP_COUNT(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0) return formats[i].code;
    return 0;
}

bool tp_audio_format_is_known(const char *format) {
    return format_code(format) != 0;
}

bool tp_audio_format_is_lossy(const char *format) {
    return (format_code(format) & SF_FORMAT_SUBMASK) != SF_FORMAT_PCM_16;
}

typedef struct {
    tp_buf *file;
    sf_count_t position;
} memory_sink;

static sf_count_t sink_size(void *sink) {
    return (sf_count_t)((memory_sink *)sink)->file->size;
}

static sf_count_t sink_tell(void *sink) {
    return ((memory_sink *)sink)->position;
}

static sf_count_t sink_seek(sf_count_t offset, int whence, void *sink) {
    offset += whence == SEEK_CUR ? sink_tell(sink) : whence == SEEK_END ? sink_size(sink) : 0;
    return offset < 0 ? -1 : (((memory_sink *)sink)->position = offset);
}

static sf_count_t sink_write(const void *bytes, sf_count_t size, void *state) {
    memory_sink *sink = state;
    sf_count_t n_missing = sink->position + size - sink_size(sink);
    char *added = n_missing > 0 ? tp_buf_extend(sink->file, (size_t)n_missing) : NULL;
    if (size == 0 || sink->file->failed) return 0;
    if (added) memset(added, 0, (size_t)n_missing);
    memcpy(sink->file->data + sink->position, bytes, (size_t)size);
    sink->position += size;
    return size;
}

tp_status tp_audio_encode(const char *format, const float *samples, int64_t n, int rate_hz, tp_buf *file,
                          tp_error *err) {
    enum { BLOCK_SAMPLES = 1 << 14 }; /* the Vorbis encoder puts what it is given on the stack */
    SF_VIRTUAL_IO io = {.get_filelen = sink_size, .seek = sink_seek, .write = sink_write, .tell = sink_tell};
    SF_INFO info = {.samplerate = rate_hz, .channels = 1, .format = format_code(format)};
    memory_sink sink = {file};
    tp_buf_clear(file);
    pthread_rwlock_rdlock(&open_lock);
    SNDFILE *handle = sf_open_virtual(&io, SFM_WRITE, &info, &sink);
    pthread_rwlock_unlock(&open_lock);
    bool ok = handle != NULL;
    if (ok) sf_command(handle, SFC_SET_CLIPPING, NULL, SF_TRUE);
    for (int64_t at = 0; at < n && ok; at += BLOCK_SAMPLES) {
        sf_count_t count = n - at < BLOCK_SAMPLES ? n - at : BLOCK_SAMPLES;
        ok = sf_write_float(handle, samples + at, count) == count;
    }
    if (handle && sf_close(handle) != 0) ok = false;
    TP_TRY(tp_buf_status(file, err));
    if (ok) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "audio_format",
                   "libsndfile cannot write %s at %d Hz; choose another format or rate", format, rate_hz);
}
