/* The files that describe the whole folder: manifests, rejections, tables, statistics, durations.pt and nemo.args. */
#ifndef TP_PIPELINE_CORPUS_FILES_H
#define TP_PIPELINE_CORPUS_FILES_H

#include "pipeline/state.h"

/* Writes them, leaving alone those that have not changed, and removes any of an earlier build that this one lacks.
 * The findings must be sorted. */
tp_status tp_corpus_files_write(tp_build *build, tp_error *err);

/* Writes rejected.jsonl alone. */
tp_status tp_rejected_write(tp_build *build, tp_error *err);

/* Whether every kept entry has one duration per NeMo token, which is when durations.pt is written. */
bool tp_has_nemo_durations(const tp_build *build);

#endif
