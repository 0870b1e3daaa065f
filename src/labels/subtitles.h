/* The words of SubRip and WebVTT subtitles. Their times are often late, or made for another cut of the recording, so
 * they only show where the speaker paused between two cues. */
#ifndef TP_LABELS_SUBTITLES_H
#define TP_LABELS_SUBTITLES_H

#include "text/prose.h"

/* Whether a line of the text gives a cue's times. */
bool tp_is_subtitles(const char *text);

/* `text` is UTF-8 with "\n" between its lines. Tags, what stands in brackets, the marks and names of a new speaker,
 * lines with a musical note, and a line that rolls on from the last cue are not speech, and are dropped. */
tp_status tp_subtitles_read(const char *text, tp_prose *prose, tp_error *err);

#endif
