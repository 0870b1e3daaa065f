#include "commands/segment/segmenting.h"

#include <math.h>

tp_status tp_recording_catch(tp_segmenting *s, tp_long_recording *r, tp_status status, tp_error *err) {
    r->is_left_out |= status == TP_ERR_DATA;
    return tp_findings_catch(&s->findings, tp_recording_place(s, r), status, err);
}

tp_audio_span tp_recording_span(const tp_long_recording *r, const tp_cut *cut) {
    const double rounding_ms = 1e-6;
    double start_ms = ceil(1000 * (r->span.offset_s + cut->start_s) - rounding_ms),
           end_ms = floor(1000 * (r->span.offset_s + cut->end_s) + rounding_ms);
    return (tp_audio_span){fabs(start_ms) / 1000, (end_ms - start_ms) / 1000};
}

tp_text_span tp_recording_text(const tp_long_recording *r, size_t first, size_t count) {
    const tp_chunk *chunks = r->chunks.items;
    return (tp_text_span){r->prose.text.data + chunks[tp_chunk_of_word(&r->chunks, first)].start,
                          r->prose.text.data + chunks[tp_chunk_of_word(&r->chunks, first + count - 1)].end};
}
