/* The reader of numbers, symbols and abbreviations. Parts: the language; the text. */
#include "fuzz/fuzz.h"
#include "text/expand_promises.h"

static void expand(const char *text, const char *language) {
    tp_error err;
    tp_expansions expansions = {0};
    tp_buf spoken = {0};
    fuzz_check(tp_expand(text, language, &expansions, &err) == TP_OK);
    const char *broken = broken_promise(text, &expansions);
    if (broken) fuzz_fail(__FILE__, __LINE__, broken);
    fuzz_check(expansions.count == 0 || tp_can_expand(language));
    tp_expansions_put(text, &expansions, NULL, &spoken);
    fuzz_check(fuzz_is_utf8(tp_buf_text(&spoken), spoken.size));
    tp_buf_free(&spoken);
    tp_expansions_free(&expansions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_bytes rest = {data, size};
    char *language = fuzz_string(fuzz_take_part(&rest)), *text = fuzz_string(rest);
    if (fuzz_is_utf8(text, strlen(text))) expand(text, language);
    free(language);
    free(text);
    return 0;
}
