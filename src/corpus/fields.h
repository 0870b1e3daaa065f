/* Fields of an entry that disagree, or that look like ours and are not read. */
#ifndef TP_CORPUS_FIELDS_H
#define TP_CORPUS_FIELDS_H

#include "corpus/corpus.h"
#include "text/wording.h"

/* For the plan. Starts as {0}. */
typedef struct {
    tp_wording_work wording;
    tp_names seen; /* the fields that have been looked at */
} tp_field_check;

/* Warns once of each field whose name is close to one of ours. Fails with TP_ERR_DATA "text_differs" if the entry's
 * normalized text is not the spoken form of its text. */
tp_status tp_fields_check(tp_field_check *check, const tp_corpus *corpus, const tp_entry *entry, tp_error *err);
void tp_field_check_free(tp_field_check *check);

/* Fields such as "start" and "end" may tell where a clip was once cut from, or ask for a part of the file. Fails with
 * TP_ERR_DATA "unread_times" unless the file is as long as they say. So does a "duration" without "offset" that is far
 * too short, if the text is too. The clip's rate and its seconds of speech may be 0 if they are not known. */
tp_status tp_fields_check_times(const tp_entry *entry, const tp_clip_facts *clip, tp_error *err);

#endif
