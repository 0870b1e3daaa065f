/* What the user should know about the alignments. Each does nothing unless the build aligns. */
#ifndef TP_COMMANDS_ALIGN_FINDINGS_H
#define TP_COMMANDS_ALIGN_FINDINGS_H

#include "commands/align/stage.h"

/* Once the items' outcomes are known: warns of doubtful alignments and unknown words among those kept, and, unless this
 * is a shard, writes or removes DIR/unknown_words.txt. */
tp_status tp_aligning_warn(tp_aligning *aligning, tp_error *err);

/* Lines for the summary, and an object for its JSON. */
void tp_aligning_describe(const tp_aligning *aligning, tp_buf *text);
void tp_aligning_write(const tp_aligning *aligning, tp_json *json, const char *key);

#endif
