#include "compute/faults.h"

const char *tp_fault_code(const tp_fault *fault) {
    switch (fault->kind) {
    case TP_FAULT_NO_TOKENS: return "no_tokens";
    case TP_FAULT_TOO_MANY_TOKENS: return "too_many_tokens";
    case TP_FAULT_TOKEN_RANGE: return "token_out_of_range";
    case TP_FAULT_SPEAKER_RANGE: return "speaker_out_of_range";
    case TP_FAULT_DURATION_COUNT: return "duration_count";
    case TP_FAULT_DURATION_NEGATIVE: return "duration_negative";
    case TP_FAULT_DURATION_OVERFLOW: return "duration_overflow";
    case TP_FAULT_DURATION_SUM: return "duration_sum";
    case TP_FAULT_PRIOR_COLUMNS: return "prior_shape";
    case TP_FAULT_TRACK_LENGTH: return tp_kinds[fault->track].length_code;
    case TP_FAULT_NOT_FINITE: break;
    }
    return "not_finite";
}

static const char *plural(long long count) {
    return count == 1 ? "" : "s";
}

void tp_fault_describe(const tp_fault *fault, tp_buf *text) {
    long long index = fault->index, found = fault->found, expected = fault->expected;
    switch (fault->kind) {
    case TP_FAULT_NO_TOKENS: tp_buf_puts(text, "there are no tokens"); break;
    case TP_FAULT_TOO_MANY_TOKENS:
        tp_buf_printf(text, "the text has %lld token%s but the mel has only %lld frame%s", found, plural(found),
                      expected, plural(expected));
        break;
    case TP_FAULT_TOKEN_RANGE:
        tp_buf_printf(text, "the token at index %lld has id %lld but the vocabulary has %lld symbol%s", index, found,
                      expected, plural(expected));
        break;
    case TP_FAULT_SPEAKER_RANGE:
        tp_buf_printf(text, "the speaker id is %lld but n_speakers is %lld", found, expected);
        break;
    case TP_FAULT_DURATION_COUNT:
        tp_buf_printf(text, "there %s %lld duration%s for %lld token%s", found == 1 ? "is" : "are", found,
                      plural(found), expected, plural(expected));
        break;
    case TP_FAULT_DURATION_NEGATIVE:
        tp_buf_printf(text, "the duration at index %lld is negative (%lld)", index, found);
        break;
    case TP_FAULT_DURATION_OVERFLOW:
        tp_buf_printf(text, "the running sum of the durations overflows int64 at index %lld", index);
        break;
    case TP_FAULT_DURATION_SUM:
        tp_buf_printf(text, "the durations sum to %lld frame%s but the mel has %lld", found, plural(found), expected);
        break;
    case TP_FAULT_PRIOR_COLUMNS:
        tp_buf_printf(text, "%s has %lld column%s but the text has %lld token%s", tp_kind_name(TP_KIND_PRIOR), found,
                      plural(found), expected, plural(expected));
        break;
    case TP_FAULT_TRACK_LENGTH:
        tp_buf_printf(text, "%s has %lld frame%s but the %s has %lld", tp_kind_name(fault->track), found, plural(found),
                      fault->track == TP_KIND_LOG_MEL ? "mel computed from the audio" : "mel", expected);
        break;
    case TP_FAULT_NOT_FINITE:
        tp_buf_printf(text, "%s has a NaN or an infinity at index %lld", tp_kind_name(fault->track), index);
        break;
    }
}
