#include "audio/ffmpeg.h"

#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_KEPT = 64, TS_PACKET_BYTES = 188 };
#define MAX_KEPT_BYTES (INT64_C(8) << 30) /* six hours of stereo at 48 kHz */

/* Naming the demuxer also keeps FFmpeg from taking a file for a playlist, and opening whatever that lists. */
static const struct {
    const char *demuxer;
    size_t offset;
    const char *mark;
} containers[] = {
    {"mov", 4, "ftyp"},
    {"mov", 4, "moov"},
    {"mov", 4, "mdat"},
    {"mov", 4, "wide"},
    {"aac", 0, "\xFF\xF1"},
    {"aac", 0, "\xFF\xF9"},
    {"amr", 0, "#!AMR"},
    {"avi", 8, "AVI "},
    {"matroska", 0, "\x1A\x45\xDF\xA3"},
    {"flv", 0, "FLV\x01"},
    {"asf", 0, "\x30\x26\xB2\x75"},
};

/* Packets that each start with a sync byte. Camcorders put four bytes of time before each. */
static bool is_transport_stream(const uint8_t *start, size_t size, size_t n_before) {
    for (size_t at = n_before; at < size; at += n_before + TS_PACKET_BYTES)
        if (start[at] != 0x47) return false;
    return true;
}

const char *tp_ffmpeg_demuxer(tp_audio_source *source) {
    uint8_t start[4 * TS_PACKET_BYTES] = {0};
    tp_audio_source_read_at(source, 0, start, sizeof start);
    for (size_t i = 0; i < TP_COUNT(containers); i++)
        if (memcmp(start + containers[i].offset, containers[i].mark, strlen(containers[i].mark)) == 0)
            return containers[i].demuxer;
    if (is_transport_stream(start, sizeof start, 0) || is_transport_stream(start, sizeof start, 4)) return "mpegts";
    return memcmp(start, "\0\0\1\xBA", 4) == 0 ? "mpeg" : NULL;
}

/* FFmpeg starts a line with its component's name and address, as in "[aac @ 0x55d0] ". */
static tp_status fail_damaged(const tp_audio_source *source, tp_buf *log, tp_error *err) {
    char *line = log->data, *after_component = line[0] == '[' ? strstr(line, "] ") : NULL;
    if (after_component) line = after_component + 2;
    line[strcspn(line, "\n")] = '\0';
    if (strstr(line, "not contain any stream"))
        return tp_fail(err, TP_ERR_DATA, "audio_undecodable", "%s: it has no sound; replace it, or remove the entry",
                       source->path);
    if (strstr(line, "moov atom not found")) /* without that index, FFmpeg can save nothing */
        return tp_fail(err, TP_ERR_DATA, "audio_undecodable",
                       "%s: it was cut off before its index (%s); copy it again, or record it again", source->path,
                       line);
    return tp_fail(err, TP_ERR_DATA, "audio_undecodable",
                   "%s: FFmpeg finds it damaged or cut off (%s); copy it again, or save what can be read with "
                   "`ffmpeg -i FILE NEW.flac`",
                   source->path, line);
}

/* It exits with 0 after skipping damage, so any error in its log counts. */
static tp_status run(const tp_audio_source *source, const char *demuxer, int output, tp_error *err) {
    tp_buf input = {0};
    tp_buf_printf(&input, "file:%s", source->path);
    const char *words[] = {"ffmpeg",    "-nostdin", "-loglevel", "error",  "-threads", "1",   "-f",
                           demuxer,     "-i",       input.data,  "-vn",    "-sn",      "-dn", "-c:a",
                           "pcm_f32be", "-f",       "au",        "pipe:1", NULL};
    tp_program_result result = {0};
    tp_status status = tp_buf_status(&input, err);
    if (status == TP_OK) status = tp_program_run(words, output, &result, err);
    if (status == TP_OK && result.is_missing)
        status = tp_fail(err, TP_ERR_DATA, "audio_needs_ffmpeg",
                         "%s: its format is read through FFmpeg, and there is no ffmpeg on PATH; install it, as with "
                         "`sudo apt install ffmpeg` or `conda install -c conda-forge ffmpeg`",
                         source->path);
    else if (status == TP_OK && result.log.size > 0 && !strstr(result.log.data, "Cannot allocate memory"))
        status = fail_damaged(source, &result.log, err);
    else if (status == TP_OK && (result.log.size > 0 || result.exit_status != 0))
        status =
            tp_fail(err, TP_ERR_SYSTEM, "io", "%s: ffmpeg ended with status %d; check that it runs, and has memory",
                    source->path, result.exit_status);
    tp_buf_free(&result.log);
    tp_buf_free(&input);
    return status;
}

typedef struct {
    tp_audio_identity identity;
    enum { FREE, DECODING, KEPT } state;
    int fd;
    int64_t size_bytes;
    uint64_t last_use;
} decoding;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_changed = PTHREAD_COND_INITIALIZER;
static decoding decodings[MAX_KEPT];
static uint64_t n_uses;

static void drop(decoding *d) {
    if (d->state == KEPT) close(d->fd);
    *d = (decoding){0};
}

/* Drops the least recently used until there is room. NULL if all are being decoded. */
static decoding *find_room(void) {
    for (;;) {
        decoding *room = NULL, *oldest = NULL;
        int64_t size_bytes = 0;
        for (decoding *d = decodings; d < decodings + MAX_KEPT; d++) {
            if (d->state == FREE) room = d;
            if (d->state == KEPT && (!oldest || d->last_use < oldest->last_use)) oldest = d;
            size_bytes += d->size_bytes;
        }
        if (!oldest || (room && size_bytes <= MAX_KEPT_BYTES)) return room;
        drop(oldest);
    }
}

/* Gives the recording's kept file, or else a free slot. It waits for another thread that is decoding it. */
static decoding *find(const tp_audio_identity *identity) {
    for (;; pthread_cond_wait(&has_changed, &lock)) {
        decoding *d = decodings;
        while (d < decodings + MAX_KEPT && (d->state == FREE || memcmp(&d->identity, identity, sizeof *identity) != 0))
            d++;
        if (d == decodings + MAX_KEPT) d = find_room();
        if (d && d->state != DECODING) return d;
    }
}

/* Lets go of the lock meanwhile. */
static tp_status fill(decoding *d, const tp_audio_source *source, const char *demuxer, tp_error *err) {
    int fd = -1;
    *d = (decoding){source->identity, DECODING};
    pthread_mutex_unlock(&lock);
    tp_status status = tp_program_make_output(&fd, err);
    if (status == TP_OK) status = run(source, demuxer, fd, err);
    pthread_mutex_lock(&lock);
    *d = (decoding){source->identity, fd >= 0 ? KEPT : FREE, fd, fd >= 0 ? lseek(fd, 0, SEEK_CUR) : 0};
    if (status != TP_OK) drop(d);
    pthread_cond_broadcast(&has_changed);
    return status;
}

tp_status tp_ffmpeg_decode(tp_audio_source *source, const char *demuxer, tp_error *err) {
    pthread_mutex_lock(&lock);
    decoding *d = find(&source->identity);
    tp_status status = d->state == KEPT ? TP_OK : fill(d, source, demuxer, err);
    if (status == TP_OK && dup3(d->fd, source->fd, O_CLOEXEC) < 0) status = tp_fail_errno(err, "read", source->path);
    if (status == TP_OK) tp_audio_source_narrow(source, -source->base, d->size_bytes);
    d->last_use = ++n_uses;
    pthread_mutex_unlock(&lock);
    return status;
}

void tp_ffmpeg_forget(void) {
    pthread_mutex_lock(&lock);
    for (decoding *d = decodings; d < decodings + MAX_KEPT; d++)
        if (d->state == KEPT) drop(d);
    pthread_mutex_unlock(&lock);
}
