/* What only one version of NeMo fails on, and the classes that none has where the command looks for them. */
#ifndef TP_COMMANDS_VERIFY_VERSIONS_H
#define TP_COMMANDS_VERIFY_VERSIONS_H

#include "commands/verify/state.h"

/* Reads "2.4" or "3.0". NULL gives 0, which in a request stands for both. */
tp_status tp_versions_parse(const char *name, unsigned *versions, tp_error *err);

/* Adds a finding that training in this version cannot get past. tp_versions_settle decides its severity. A NULL `fix`
 * is verify->rebuild. */
tp_status tp_versions_stop(tp_verify *verify, unsigned version, const char *code, const char *message, const char *fix,
                           tp_error *err);

/* Notes what 3.0 does otherwise with these settings. *is_followed is false if our tokenizer would judge the text
 * wrongly for a version that the data may be meant for. */
tp_status tp_versions_check_tokenizer(tp_verify *verify, const tp_settings *settings, bool *is_followed, tp_error *err);

tp_status tp_versions_check_targets(tp_verify *verify, tp_error *err);

/* Comes after the last finding. */
void tp_versions_settle(tp_verify *verify);

/* Appends a line if the data has passed for only one version. */
void tp_versions_put_summary(const tp_verify *verify, tp_buf *text);

#endif
