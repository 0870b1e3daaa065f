/* A long recording and its conversion, such as talk.wav and talk.mp3, whose parts may be in different splits. */
#ifndef TP_QUALITY_CONVERSIONS_H
#define TP_QUALITY_CONVERSIONS_H

#include "quality/leaks.h"

/* Gives one path to the clips of files that have the same stem, length and sound. Files are opened only where a stem
 * is in both splits under several paths, and some clip is a part of its file. */
tp_status tp_join_conversions(tp_split_clip *clips, size_t count, tp_error *err);

#endif
