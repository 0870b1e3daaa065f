/* An entry's transcript, and the faults of its text that reject it. */
#ifndef TP_CORPUS_ENTRY_TEXT_H
#define TP_CORPUS_ENTRY_TEXT_H

#include "corpus/corpus.h"

/* The entry's own, unless the setting names a variety of it; or else the setting's, which may be NULL. A tokenizer's
 * says nothing, as voices are often fine-tuned from another language. */
const char *tp_entry_language(const tp_corpus *corpus, const tp_entry *entry);

/* With a tokenizer that may not be the corpus's own. Nothing in the text is a failure. */
tp_status tp_entry_try_tokenizer(const tp_corpus *corpus, const tp_tokenizer *tokenizer, const tp_entry *entry,
                                 tp_transcript *transcript, tp_error *err);

/* Makes these parts, as tp_transcript_make does. Ids that lose any of the text are TP_ERR_DATA, and so are phones
 * without a word. Phones are made only if the corpus is aligned or has a G2P. */
tp_status tp_entry_transcribe(const tp_corpus *corpus, const tp_entry *entry, unsigned parts, tp_transcript *transcript,
                              tp_error *err);

#endif
