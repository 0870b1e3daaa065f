/* The bytes of an audio file as the decoders see them. Going through this rather than a path lets us tell a failing
 * disk from a bad file, mend a placeholder size without touching the file, and spare the decoders' many small reads
 * a system call each. */
#ifndef TP_AUDIO_SOURCE_H
#define TP_AUDIO_SOURCE_H

#include "base/buffer.h"

/* Differs once a file has been written to or replaced. */
typedef struct {
    uint64_t device, inode;
    int64_t size_bytes, changed_s, changed_ns;
} tp_audio_identity;

typedef struct {
    const char *path;
    tp_audio_identity identity;
    int fd;
    int io_errno;       /* of the first read that failed, else 0 */
    int64_t base;       /* file offset that the decoders see as 0; every offset below counts from it */
    int64_t size_bytes; /* from base */
    int64_t position;
    int64_t gap_offset, gap_bytes; /* so many of the file's bytes are left out there */
    int64_t patch_offset;          /* these bytes are read in place of the file's */
    int patch_bytes;
    uint8_t patch[8];
    int64_t cache_offset, cache_bytes;
    uint8_t cache[1 << 14];
} tp_audio_source;

/* Close it whether or not this succeeds. */
tp_status tp_audio_source_open(tp_audio_source *source, const char *path, tp_error *err);
void tp_audio_source_close(tp_audio_source *source);

/* Hides all but `size_bytes` from `offset`, which becomes offset 0. */
void tp_audio_source_narrow(tp_audio_source *source, int64_t offset, int64_t size_bytes);

/* Leaves out `size_bytes` from `offset`, moving up what follows. There can be one such gap. */
void tp_audio_source_hide(tp_audio_source *source, int64_t offset, int64_t size_bytes);

/* These return the bytes read, which are fewer at the end of the file or when io_errno gets set. */
int64_t tp_audio_source_read_at(tp_audio_source *source, int64_t offset, void *into, int64_t size);
int64_t tp_audio_source_read(tp_audio_source *source, void *into, int64_t size);

/* As lseek. */
int64_t tp_audio_source_seek(tp_audio_source *source, int64_t offset, int whence);

#define tp_fail_undecodable(err, source, cause)                                                                        \
    tp_fail(err, TP_ERR_DATA, "audio_undecodable",                                                                     \
            "%s: cannot be decoded as audio (%s); replace it, or convert it to WAV or FLAC", (source)->path, cause)

/* `format` is a string literal that says what is missing. */
#define tp_fail_truncated(err, source, format, ...)                                                                    \
    tp_fail(err, TP_ERR_DATA, "audio_truncated", "%s: the file was cut off: " format "; copy or download it again",    \
            (source)->path, __VA_ARGS__)

#endif
