/* measures.jsonl, with a line for every clip that was measured, and suspects.jsonl, with the worst first. */
#ifndef TP_QUALITY_SUSPECT_FILES_H
#define TP_QUALITY_SUSPECT_FILES_H

#include "quality/suspects.h"

tp_status tp_suspect_files_write(const tp_suspects *suspects, tp_error *err);

#endif
