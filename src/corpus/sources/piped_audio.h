/* The commands that Kaldi's wav.scp may have in place of a path. They come with a download, so none is ever run. */
#ifndef TP_CORPUS_SOURCES_PIPED_AUDIO_H
#define TP_CORPUS_SOURCES_PIPED_AUDIO_H

/* `command` ends with a bar, and is overwritten. If it does no more than decode, resample or mix down one file, as
 * `build` will, the result is that file's path inside `command`. Otherwise it is NULL. */
const char *tp_piped_audio_path(char *command);

#endif
