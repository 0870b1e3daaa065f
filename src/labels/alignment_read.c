/* Tells the format of an alignment file from its content, and calls that format's reader. */
#include "labels/label_text.h"

#include <string.h>

tp_status tp_alignment_parse(const char *path, const tp_alignment_query *query, tp_alignment *alignment,
                             tp_error *err) {
    static const tp_alignment_query any = {0};
    static const char binary_mark[] = "ooBinaryFile";
    if (!query) query = &any;
    tp_alignment_clear(alignment);
    if (query->words) tp_alignment_clear(query->words);
    tp_buf *source = &alignment->source;
    if (strncmp(tp_buf_text(source), binary_mark, sizeof binary_mark - 1) == 0)
        return tp_fail(err, TP_ERR_DATA, "alignment_invalid",
                       "%s: this is Praat's binary format; open it in Praat and choose \"Save as text file\"", path);
    TP_TRY(tp_alignment_decode(path, query->encoding, source, err));
    tp_span text = {tp_buf_text(source), source->size};
    if (tp_looks_like_textgrid(text)) return tp_textgrid_parse(path, source->data, query, alignment, err);
    if (tp_looks_like_ctm(text)) return tp_ctm_parse(path, text, query->utterance, alignment, err);
    return tp_lab_parse(path, text, alignment, err);
}

tp_status tp_alignment_read(const char *path, const tp_alignment_query *query, tp_alignment *alignment, tp_error *err) {
    tp_alignment_clear(alignment);
    TP_TRY(tp_alignment_read_bytes(path, TP_ALIGNMENT_MAX_BYTES, &alignment->source, err));
    return tp_alignment_parse(path, query, alignment, err);
}
