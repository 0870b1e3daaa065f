/* The lists of public corpora. The input's parts are Kaldi's text, wav.scp, segments and utt2spk. The first is also
 * read as Festival's prompts, JSON lines, a LibriSpeech chapter and Common Voice's validated.tsv, whose dev.tsv is the
 * second. */
#include "corpus/sources/readers.h"
#include "fuzz/fuzz.h"

#include <ctype.h>

/* An id can name any folder, which would then be listed, and the result would depend on the machine. */
static bool stays_in_folder(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        bool is_slash = data[i] == '/' || (data[i] == '\\' && (i + 1 == size || data[i + 1] != '"'));
        if (data[i] == '~' || (is_slash && (i == 0 || !isalnum(data[i - 1])))) return false;
    }
    return true;
}

static void read_clips(tp_source_reader *read, const char *list, const char *folder, const char *separator) {
    tp_error err;
    tp_source_request request = {.source = folder, .options.separator = separator};
    tp_source_corpus corpus = {.request = &request, .table_path = list, .encoding = "UTF-8"};
    if (fuzz_accepts(read(&corpus, &err)))
        for (const tp_source_clip *clip = corpus.clips; clip && clip < corpus.clips + corpus.n_clips; clip++) {
            fuzz_check(!clip->line == !clip->list);
            if (clip->code) {
                fuzz_check(clip->message != NULL);
                continue;
            }
            fuzz_check(clip->audio && clip->key && clip->text && clip->text[0] && !strchr(clip->text, '\n'));
            fuzz_check(fuzz_is_utf8(clip->text, strlen(clip->text)) && clip->offset_s >= 0 && clip->length_s >= 0);
        }
    tp_source_corpus_free(&corpus);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const audio[] = {"wavs/a.wav", "wavs/1-2-3.flac", "wavs/c.wav", "wavs/c.flac", "wavs/x/d e.wav"};
    static size_t n_written;
    for (; n_written < TP_COUNT(audio); n_written++) fuzz_write(audio[n_written], "", 0);
    if (!stays_in_folder(data, size)) return 0;
    tp_bytes rest = {data, size}, first = fuzz_take_part(&rest), second = fuzz_take_part(&rest);
    tp_bytes segments = fuzz_take_part(&rest);
    const char *text = fuzz_write("text", first.data, first.size);
    fuzz_write("wav.scp", second.data, second.size);
    fuzz_write("cut/wav.scp", second.data, second.size);
    fuzz_write("cut/segments", segments.data, segments.size);
    fuzz_write("utt2spk", rest.data, rest.size);
    read_clips(tp_source_read_kaldi, fuzz_write("cut/text", first.data, first.size), NULL, NULL);
    read_clips(tp_source_read_kaldi, text, NULL, NULL);
    read_clips(tp_source_read_festival, text, NULL, NULL);
    read_clips(tp_source_read_json_lines, text, NULL, NULL);
    read_clips(tp_source_read_metadata, text, NULL, size % 2 ? " " : "==");
    fuzz_write("dev.tsv", second.data, second.size);
    read_clips(tp_source_read_common_voice, text, NULL, NULL);
    const char *chapter = fuzz_write("wavs/1-2.trans.txt", first.data, first.size);
    char *folder = fuzz_string((tp_bytes){chapter, (size_t)(strrchr(chapter, '/') - chapter)});
    read_clips(tp_source_read_transcripts, NULL, folder, NULL);
    free(folder);
    return 0;
}
