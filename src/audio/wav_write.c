#include "audio/audio.h"
#include "base/byte_order.h"

#include <inttypes.h>

enum { SAMPLE_BYTES = 2, FORMAT_BYTES = 16, FORMAT_PCM = 1, BYTES_AFTER_RIFF_SIZE = 36 };

tp_status tp_wav_header(int64_t n, int rate_hz, tp_buf *file, tp_error *err) {
    if (n > (UINT32_MAX - BYTES_AFTER_RIFF_SIZE) / SAMPLE_BYTES)
        return tp_fail(err, TP_ERR_DATA, "audio_too_long",
                       "%" PRId64 " samples do not fit in the 4 GiB of a WAV file; cut the recording into clips", n);
    size_t data_bytes = (size_t)n * SAMPLE_BYTES;
    tp_buf_clear(file);
    tp_buf_puts(file, "RIFF");
    tp_append_le(file, BYTES_AFTER_RIFF_SIZE + data_bytes, 4);
    tp_buf_puts(file, "WAVEfmt ");
    tp_append_le(file, FORMAT_BYTES, 4);
    tp_append_le(file, FORMAT_PCM, 2);
    tp_append_le(file, 1, 2); /* channels */
    tp_append_le(file, (uint64_t)rate_hz, 4);
    tp_append_le(file, (uint64_t)rate_hz * SAMPLE_BYTES, 4);
    tp_append_le(file, SAMPLE_BYTES, 2);
    tp_append_le(file, 8 * (uint64_t)SAMPLE_BYTES, 2);
    tp_buf_puts(file, "data");
    tp_append_le(file, data_bytes, 4);
    return tp_buf_status(file, err);
}

tp_status tp_wav_encode(const int16_t *pcm, int64_t n, int rate_hz, tp_buf *file, tp_error *err) {
    TP_TRY(tp_wav_header(n, rate_hz, file, err));
    tp_buf_append(file, pcm, (size_t)n * SAMPLE_BYTES);
    return tp_buf_status(file, err);
}
