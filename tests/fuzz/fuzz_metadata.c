/* Metadata files: separators, quotes, headers, columns, and the matching of ids to audio files. */
#include "corpus/sources/columns.h"
#include "corpus/sources/readers.h"
#include "fuzz/fuzz.h"

#include <ctype.h>

/* An id can name any folder, which would then be listed, and the result would depend on the machine. */
static bool stays_in_folder(const char *line) {
    for (const char *c = line; *c; c++)
        if (*c == '~' || ((*c == '/' || *c == '\\') && (c == line || !isalnum((unsigned char)c[-1])))) return false;
    return true;
}

static bool split_rows(const char *path) {
    tp_error err;
    tp_table table = {0};
    tp_table_row row = {0};
    bool is_confined = fuzz_accepts(tp_table_read(path, NULL, NULL, &table, &err));
    if (is_confined) fuzz_check(tp_table_find_rows(&table, &(tp_names){0}, &err) == TP_OK);
    for (size_t i = 0; i < table.n_lines; i++) {
        fuzz_check(tp_table_split(&table, i, i % 3, &row, &err) == TP_OK);
        for (size_t c = 0; c < row.n_cells; c++) fuzz_check(fuzz_is_utf8(row.cells[c], strlen(row.cells[c])));
        is_confined &= stays_in_folder(table.lines[i].text);
    }
    tp_buf_free(&row.storage);
    tp_table_free(&table);
    return is_confined;
}

static void read_clips(const char *path, const char *columns) {
    tp_error err;
    tp_source_request request = {.source = path, .options.columns = columns};
    tp_source_corpus corpus = {.request = &request, .table_path = path};
    if (fuzz_accepts(tp_source_read_metadata(&corpus, &err)))
        for (const tp_source_clip *clip = corpus.clips; clip && clip < corpus.clips + corpus.n_clips; clip++)
            fuzz_check(clip->code ? clip->message != NULL
                                  : clip->audio && clip->text && clip->text[0] && !strchr(clip->text, '\n'));
    tp_source_corpus_free(&corpus);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const audio[] = {"wavs/a.wav", "wavs/b.1.WAV", "wavs/c.wav", "wavs/c.flac", "wavs/x/\u00e9.wav"};
    static size_t n_written;
    for (; n_written < TP_COUNT(audio); n_written++) fuzz_write(audio[n_written], "", 0);
    const char *path = fuzz_write("metadata.csv", data, size);
    if (split_rows(path)) read_clips(path, size % 4 ? NULL : "id,speaker,text");
    return 0;
}
