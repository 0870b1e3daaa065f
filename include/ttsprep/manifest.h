/* Making NeMo manifests from a corpus as it was recorded or downloaded: docs/manifest.md */
#ifndef TTSPREP_MANIFEST_H
#define TTSPREP_MANIFEST_H

#include "ttsprep/ttsprep.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TTSPREP_NO_SPEAKERS (-1)

/* Start from {0}, which gives the defaults, and set what you need. */
typedef struct {
    const char *audio_dir; /* for a metadata file: where its audio is. NULL: wavs/, and beside the file */
    const char *columns;   /* for a metadata file: such as "id,speaker,text". NULL: by its header, or LJSpeech's */
    int speaker_level;     /* the folder level that names speakers, from 1; 0: guess; or TTSPREP_NO_SPEAKERS */
    const char *validation_output; /* NULL: no split */
    double validation_size;        /* a whole number of clips, or a share below 1. 0: a share of 0.05 */
    uint64_t seed;
    const char *encoding; /* of the text files, by iconv's name. NULL: UTF-8 */
    const char *subset;   /* of a corpus with its own split: "train" (or NULL), "dev", "test" or "all" */
    bool no_text; /* list the audio of a folder, and read no transcript or metadata file: enough for a vocoder */
    ttsprep_strings speakers; /* for the sources that name none: one for each of them in order, or one for all */
    const char *separator; /* for a metadata file: the text between its columns. NULL: a bar, tab, semicolon or comma */
    void *reserved[2];     /* must be zero */
} ttsprep_manifest_options;

/* Writes a manifest to `output` from `source`: a list, a folder that holds one, or a folder tree of
 * audio and transcripts. Either kind of options may be NULL. With options->strict, leaving anything out for a fault is
 * a failure. *report is set as by ttsprep_build, and names everything that was left out. */
TTSPREP_API ttsprep_status ttsprep_manifest(const char *source, const char *output,
                                            const ttsprep_manifest_options *manifest_options,
                                            const ttsprep_options *options, ttsprep_report **report,
                                            ttsprep_error *err);

/* The same from several sources. Those without speakers must be given some, unless speaker_level is
 * TTSPREP_NO_SPEAKERS. */
TTSPREP_API ttsprep_status ttsprep_manifest_sources(ttsprep_strings sources, const char *output,
                                                    const ttsprep_manifest_options *manifest_options,
                                                    const ttsprep_options *options, ttsprep_report **report,
                                                    ttsprep_error *err);

/* Cuts long recordings into clips, and writes them to `output` as entries with an offset: docs/segment.md. A source is
 * a recording with its text beside it, a folder of those, or a manifest. Of `manifest_options`, those for the split and
 * the speakers are read. Either kind of options may be NULL. */
TTSPREP_API ttsprep_status ttsprep_segment(ttsprep_strings sources, const char *output,
                                           const ttsprep_settings *settings,
                                           const ttsprep_manifest_options *manifest_options,
                                           const ttsprep_options *options, ttsprep_report **report, ttsprep_error *err);

#ifdef __cplusplus
}
#endif

#endif
