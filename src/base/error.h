/* Filling in the caller's error record. */
#ifndef TP_BASE_ERROR_H
#define TP_BASE_ERROR_H

#include "ttsprep/error.h"

typedef ttsprep_status tp_status;
typedef ttsprep_error tp_error;

#define TP_OK TTSPREP_OK
#define TP_ERR_DATA TTSPREP_ERR_DATA
#define TP_ERR_USAGE TTSPREP_ERR_USAGE
#define TP_ERR_SYSTEM TTSPREP_ERR_SYSTEM

#define TP_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define TP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function when `call` fails; the error record already holds the message. */
#define TP_TRY(call)                                                                                                   \
    do {                                                                                                               \
        tp_status tp_try_status = (call);                                                                              \
        if (tp_try_status != TP_OK) return tp_try_status;                                                              \
    } while (0)

void tp_error_set(tp_error *err, tp_status status, const char *code, const char *format, ...) TP_PRINTF(4, 5);

/* Records a failure and evaluates to `status`. Messages read "FILE: cause; fix". An argument may be err->message.
 * It is a macro so that static analysis sees which status comes back. */
#define tp_fail(err, status, code, ...) (tp_error_set(err, status, code, __VA_ARGS__), (status))

#define tp_fail_memory(err) tp_fail(err, TP_ERR_SYSTEM, "out_of_memory", "out of memory; free some, or lower -j")

void tp_error_set_errno(tp_error *err, const char *action, const char *path);

/* A system failure described by errno, which stays as it is. `action` completes "cannot ...", such as "write" or
 * "create the folder". */
#define tp_fail_errno(err, action, path) (tp_error_set_errno(err, action, path), TP_ERR_SYSTEM)

/* Ends `message` at its last "; ", and returns the fix that followed, or NULL. */
const char *tp_split_fix(char *message);

/* Puts "CONTEXT: " before the message, for callers that know which file or line a lower layer was given. */
void tp_error_prefix(tp_error *err, const char *format, ...) TP_PRINTF(2, 3);

#endif
