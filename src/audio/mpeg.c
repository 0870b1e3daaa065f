/* MP3 goes straight to libmpg123, the decoder that libsndfile uses. Through libsndfile it writes its complaints to
 * stderr, and a file with no length tag is cut at a length guessed from its first frame. */
#include "audio/decoder.h"

#include "audio/survey.h"

#include <inttypes.h>
#include <mpg123.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Decoded and dropped before a seek's target, to refill the bit reservoir. At the lowest bit rates a frame may add only
 * one byte to its 255. */
enum { PRIMING_FRAMES = 32, LOW_RATE_PRIMING_FRAMES = 257, LOW_RATE_BYTES_PER_S = 3000 };

static ssize_t io_read(void *source, void *into, size_t size) {
    return (ssize_t)tp_audio_source_read(source, into, (int64_t)size);
}

static off_t io_seek(void *source, off_t offset, int whence) {
    return tp_audio_source_seek(source, offset, whence);
}

static void close_handle(tp_audio_decoder *decoder) {
    mpg123_delete(decoder->handle);
    decoder->handle = NULL;
}

static bool seek_sample(tp_audio_decoder *decoder, int64_t sample) {
    double seconds = (double)decoder->info.n_samples / decoder->info.rate_hz;
    if ((double)decoder->source->size_bytes < LOW_RATE_BYTES_PER_S * seconds)
        mpg123_param(decoder->handle, MPG123_PREFRAMES, LOW_RATE_PRIMING_FRAMES, 0);
    return mpg123_seek(decoder->handle, sample, SEEK_SET) == sample;
}

static int64_t read_floats(tp_audio_decoder *decoder, float *values, int64_t n) {
    size_t sample_bytes = sizeof *values * (size_t)decoder->info.n_channels, got_bytes = 0;
    int result = mpg123_read(decoder->handle, (unsigned char *)values, (size_t)n * sample_bytes, &got_bytes);
    if (result == MPG123_NEW_FORMAT)
        decoder->damage = "its rate or channel count changes part of the way through";
    else if (result != MPG123_OK && result != MPG123_DONE && (int64_t)(got_bytes / sample_bytes) < n)
        decoder->damage = mpg123_strerror(decoder->handle);
    return (int64_t)(got_bytes / sample_bytes);
}

static tp_status fail_decoding(tp_audio_decoder *decoder, tp_error *err) {
    int code = mpg123_errcode(decoder->handle);
    if (code == MPG123_OUT_OF_MEM || code == MPG123_NO_BUFFERS) return tp_fail_memory(err);
    if (code == MPG123_ERR_READER && decoder->source->position >= decoder->source->size_bytes)
        return tp_fail_truncated(err, decoder->source, "it ends after %" PRId64 " bytes, inside an MPEG frame",
                                 decoder->source->size_bytes);
    return tp_fail_undecodable(err, decoder->source,
                               code == MPG123_OK ? "no whole MPEG frame was found" : mpg123_plain_strerror(code));
}

static tp_status open_stream(tp_audio_decoder *decoder, tp_error *err) {
    long rate_hz;
    int encoding;
    decoder->source->position = 0;
    if (mpg123_open_handle(decoder->handle, decoder->source) != MPG123_OK ||
        mpg123_getformat(decoder->handle, &rate_hz, &decoder->info.n_channels, &encoding) != MPG123_OK)
        return fail_decoding(decoder, err);
    if (encoding != MPG123_ENC_FLOAT_32)
        return tp_fail_undecodable(err, decoder->source, "this build of libmpg123 cannot give 32-bit floats");
    decoder->info.rate_hz = (int)rate_hz;
    return TP_OK;
}

/* Walks the frame headers, without decoding, for the length that decoding will give. */
static tp_status measure(tp_audio_decoder *decoder, tp_audio_survey *survey, tp_error *err) {
    mpg123_handle *handle = decoder->handle;
    /* Without the file's size to guess from, a length can only come from a Xing or Info tag. */
    mpg123_set_filesize(handle, -1);
    int64_t promised_frames = mpg123_framelength(handle);
    mpg123_set_filesize(handle, decoder->source->size_bytes);
    if (mpg123_scan(handle) != MPG123_OK) return fail_decoding(decoder, err);
    int64_t n_frames = mpg123_framelength(handle);
    if (promised_frames > n_frames + 1)
        return tp_fail_truncated(err, decoder->source,
                                 "its header promises %" PRId64 " MPEG frames but only %" PRId64 " follow",
                                 promised_frames, n_frames);
    off_t *marks;
    if (mpg123_index(handle, &marks, &survey->frames_per_mark, &survey->n_marks) != MPG123_OK ||
        survey->n_marks > TP_SURVEY_MAX_MARKS)
        survey->n_marks = 0; /* seeking is then slower, and no less right */
    if (survey->n_marks > 0) memcpy(survey->marks, marks, survey->n_marks * sizeof *marks);
    /* Some encoders count the tag's own frame. After such a scan libmpg123 would distrust the tag and leave in the
     * encoder's delay, shifting the audio against what other readers get. */
    if (promised_frames > n_frames) TP_TRY(open_stream(decoder, err));
    survey->n_samples = mpg123_length(handle);
    return survey->n_samples >= 0 ? TP_OK : fail_decoding(decoder, err);
}

/* The stream is opened afresh after measuring, so that the samples do not depend on which read did the measuring. */
static tp_status open_measured(tp_audio_decoder *decoder, tp_error *err) {
    tp_audio_survey survey = {0};
    if (!tp_audio_survey_recall(decoder->source, TP_LENGTH_SUBJECT, &survey)) {
        TP_TRY(open_stream(decoder, err));
        TP_TRY(measure(decoder, &survey, err));
        tp_audio_survey_keep(decoder->source, TP_LENGTH_SUBJECT, &survey, decoder->info.rate_hz);
    }
    TP_TRY(open_stream(decoder, err));
    decoder->info.n_samples = survey.n_samples;
    if (survey.n_marks == 0) return TP_OK;
    int result = mpg123_set_index(decoder->handle, survey.marks, survey.frames_per_mark, survey.n_marks);
    return result == MPG123_OK ? TP_OK : fail_decoding(decoder, err);
}

static void initialise_library(void) {
    mpg123_init(); /* needed before version 1.27 */
}

tp_status tp_mpeg_open(tp_audio_decoder *decoder, tp_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_library);
    decoder->seek = seek_sample;
    decoder->read = read_floats;
    decoder->close = close_handle;
    decoder->is_lossy = true;
    mpg123_handle *handle = decoder->handle = mpg123_new(NULL, NULL);
    if (!handle) return tp_fail_memory(err);
    mpg123_param(handle, MPG123_REMOVE_FLAGS, MPG123_AUTO_RESAMPLE, 0);
    mpg123_param(handle, MPG123_ADD_FLAGS, MPG123_QUIET | MPG123_FORCE_FLOAT | MPG123_GAPLESS | MPG123_SKIP_ID3V2, 0);
    mpg123_param(handle, MPG123_PREFRAMES, PRIMING_FRAMES, 0);
    mpg123_param(handle, MPG123_INDEX_SIZE, TP_SURVEY_MAX_MARKS, 0);
    if (mpg123_replace_reader_handle(handle, io_read, io_seek, NULL) != MPG123_OK) return fail_decoding(decoder, err);
    return open_measured(decoder, err);
}
