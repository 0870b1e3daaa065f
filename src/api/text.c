#include "ttsprep/text.h"

#include "api/call.h"
#include "commands/text.h"

#include <stdlib.h>

struct ttsprep_front_end {
    tp_text_reader reader;
};

ttsprep_status ttsprep_front_end_create(const char *dir, const ttsprep_settings *settings, ttsprep_text_form form,
                                        ttsprep_front_end **front_end, ttsprep_error *err) {
    static const tp_text_form forms[] = {[TTSPREP_TEXT_SPOKEN] = TP_TEXT_SPOKEN,
                                         [TTSPREP_TEXT_PHONEMES] = TP_TEXT_PHONEMES,
                                         [TTSPREP_TEXT_IDS] = TP_TEXT_IDS};
    tp_call call;
    *front_end = NULL;
    if ((size_t)form >= TP_COUNT(forms))
        return tp_fail(err, TP_ERR_USAGE, "bad_argument", "%d is no ttsprep_text_form", form);
    TP_TRY(tp_call_enter(&call, err));
    ttsprep_front_end *made = calloc(1, sizeof *made);
    if (made) made->reader.form = forms[form];
    tp_status status = made ? tp_text_reader_open(&made->reader, dir, &settings->values, err) : tp_fail_memory(err);
    if (status == TP_OK)
        *front_end = made;
    else
        ttsprep_front_end_destroy(made);
    return tp_call_leave(&call, status);
}

ttsprep_status ttsprep_text(ttsprep_front_end *front_end, const char *text, ttsprep_transcript *transcript,
                            ttsprep_error *err) {
    tp_text_reader *reader = &front_end->reader;
    tp_call call;
    *transcript = (ttsprep_transcript){""};
    TP_TRY(tp_call_enter(&call, err));
    tp_status status = tp_text_reader_read(reader, text, err);
    if (status == TP_OK)
        *transcript = (ttsprep_transcript){
            tp_buf_text(&reader->transcript.spoken), {reader->names, reader->n_names}, reader->ids.data};
    return tp_call_leave(&call, status);
}

void ttsprep_front_end_destroy(ttsprep_front_end *front_end) {
    if (front_end) tp_text_reader_free(&front_end->reader);
    free(front_end);
}
