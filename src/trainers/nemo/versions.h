/* What only one version of NeMo fails on, and the classes that none has where the command looks for them. */
#ifndef TP_TRAINERS_NEMO_VERSIONS_H
#define TP_TRAINERS_NEMO_VERSIONS_H

#include "trainers/nemo/reading.h"

/* Adds a finding that training in this version cannot get past. tp_findings_settle decides its severity. A NULL `fix`
 * is verify->rebuild. */
tp_status tp_versions_stop(tp_verify *verify, unsigned version, const char *code, const char *message, const char *fix,
                           tp_error *err);

/* Notes what 3.0 does otherwise with these settings. *is_followed is false if our tokenizer would judge the text
 * wrongly for a version that the data may be meant for. */
tp_status tp_versions_check_tokenizer(tp_verify *verify, const tp_settings *settings, bool *is_followed, tp_error *err);

tp_status tp_versions_check_targets(tp_verify *verify, tp_error *err);

#endif
