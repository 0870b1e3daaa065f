/* Formats that only FFmpeg reads. Its command decodes a whole recording into a nameless temporary file, so the samples
 * are on its own timeline, and no version of its libraries has to match ours. The latest of those files are kept, so
 * that a recording cut into many entries is decoded once. */
#ifndef TP_AUDIO_FFMPEG_H
#define TP_AUDIO_FFMPEG_H

#include "audio/source.h"

/* FFmpeg's name for the container, if the source starts as one of those formats does; otherwise NULL. */
const char *tp_ffmpeg_demuxer(tp_audio_source *source);

/* Turns the source into an AU file of floats. Without the command it is TP_ERR_DATA, "audio_needs_ffmpeg". */
tp_status tp_ffmpeg_decode(tp_audio_source *source, const char *demuxer, tp_error *err);

/* Frees the space of the kept files. Any that are being read stay whole. */
void tp_ffmpeg_forget(void);

#endif
