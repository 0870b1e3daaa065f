#include "compute/faults.h"
#include "support/support.h"

static void test_codes_and_descriptions(void **state) {
    (void)state;
    static const struct {
        tp_fault fault;
        const char *code, *text;
    } cases[] = {
        {{TP_FAULT_NO_TOKENS, 0, 0, 0, 0}, "no_tokens", "there are no tokens"},
        {{TP_FAULT_TOO_MANY_TOKENS, 0, 0, 9, 1},
         "too_many_tokens",
         "the text has 9 tokens but the mel has only 1 frame"},
        {{TP_FAULT_TOKEN_RANGE, 0, 4, 114, 114},
         "token_out_of_range",
         "the token at index 4 has id 114 but the vocabulary has 114 symbols"},
        {{TP_FAULT_SPEAKER_RANGE, 0, 0, -1, 2}, "speaker_out_of_range", "the speaker id is -1 but n_speakers is 2"},
        {{TP_FAULT_DURATION_COUNT, 0, 0, 1, 2}, "duration_count", "there is 1 duration for 2 tokens"},
        {{TP_FAULT_DURATION_NEGATIVE, 0, 7, INT64_MIN, 0},
         "duration_negative",
         "the duration at index 7 is negative (-9223372036854775808)"},
        {{TP_FAULT_DURATION_OVERFLOW, 0, 3, 0, 0},
         "duration_overflow",
         "the running sum of the durations overflows int64 at index 3"},
        {{TP_FAULT_DURATION_SUM, 0, 0, 337, 336},
         "duration_sum",
         "the durations sum to 337 frames but the mel has 336"},
        {{TP_FAULT_PRIOR_COLUMNS, 0, 0, 40, 42},
         "prior_shape",
         "align_prior_matrix has 40 columns but the text has 42 tokens"},
        {{TP_FAULT_TRACK_LENGTH, TP_KIND_LOG_MEL, 0, 5, 6},
         "mel_length",
         "log_mel has 5 frames but the mel computed from the audio has 6"},
        {{TP_FAULT_TRACK_LENGTH, TP_KIND_PITCH, 0, 335, 336},
         "pitch_length",
         "pitch has 335 frames but the mel has 336"},
        {{TP_FAULT_TRACK_LENGTH, TP_KIND_ENERGY, 0, 1, 6}, "energy_length", "energy has 1 frame but the mel has 6"},
        {{TP_FAULT_TRACK_LENGTH, TP_KIND_PRIOR, 0, 5, 6},
         "prior_shape",
         "align_prior_matrix has 5 frames but the mel has 6"},
        {{TP_FAULT_TRACK_LENGTH, TP_KIND_VOICED_MASK, 0, 5, 6},
         "voicing_length",
         "voiced_mask has 5 frames but the mel has 6"},
        {{TP_FAULT_TRACK_LENGTH, TP_KIND_P_VOICED, 0, 5, 6},
         "voicing_length",
         "p_voiced has 5 frames but the mel has 6"},
        {{TP_FAULT_NOT_FINITE, TP_KIND_ENERGY, 12, 0, 0}, "not_finite", "energy has a NaN or an infinity at index 12"},
    };
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        tp_buf text = {0};
        tp_fault_describe(&cases[i].fault, &text);
        assert_string_equal(tp_buf_text(&text), cases[i].text);
        assert_string_equal(tp_fault_code(&cases[i].fault), cases[i].code);
        tp_buf_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_codes_and_descriptions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
