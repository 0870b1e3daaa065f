/* Words that fit badly wherever they are said, such as names. They are oddly spelt, and not wrong. */
#ifndef TP_QUALITY_ODD_WORDS_H
#define TP_QUALITY_ODD_WORDS_H

#include "quality/suspects.h"

/* Fills suspects->word_limits: for each aligned item, the doubt that its worst word may have. That is the aligner's
 * limit, or somewhat more if the same word is also the worst of another clip. */
tp_status tp_word_limits_find(tp_suspects *suspects, tp_error *err);

#endif
