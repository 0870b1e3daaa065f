/* Long texts and subtitles, into chunks and the chain of their letters. Parts: the language; the text. */
#include "aligner/long/chain.h"
#include "fuzz/fuzz.h"
#include "labels/subtitles.h"
#include "text/chunks.h"

static void check_chunks(const tp_prose *prose, const tp_chunks *chunks) {
    for (const tp_chunk *c = chunks->items; c < chunks->items + chunks->count; c++) {
        fuzz_check(c->start < c->end && c->end <= prose->text.size && c->first_word < chunks->pronunciation.n_words);
        fuzz_check(c == chunks->items || (c[-1].end <= c->start && c[-1].first_word < c->first_word));
        fuzz_check(fuzz_is_utf8(prose->text.data + c->start, c->end - c->start));
    }
}

static void divide(const char *text, const char *language) {
    tp_error err;
    tp_prose prose = {0};
    tp_chunks chunks = {0};
    tp_letter_chain chain = {0};
    if (fuzz_accepts(tp_is_subtitles(text) ? tp_subtitles_read(text, &prose, &err)
                                           : tp_prose_add_plain(&prose, text, &err)) &&
        fuzz_accepts(tp_chunks_make(&prose, &(tp_front_end){.units = TP_UNITS_LETTERS}, language, &chunks, &err)) &&
        chunks.count > 0) {
        check_chunks(&prose, &chunks);
        fuzz_check(tp_letter_chain_make(&chunks.pronunciation, TP_MODEL_OF_LETTERS, &chain, &err) == TP_OK);
        fuzz_check(chain.pauses.count == chunks.pronunciation.n_words + 1);
    }
    tp_letter_chain_free(&chain);
    tp_chunks_free(&chunks);
    tp_prose_free(&prose);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_bytes rest = {data, size};
    char *language = fuzz_string(fuzz_take_part(&rest)), *text = fuzz_string(rest);
    if (fuzz_is_utf8(text, strlen(text))) divide(text, language);
    free(language);
    free(text);
    return 0;
}
