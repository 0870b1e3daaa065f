#include "corpus/entry_labels.h"

bool tp_uses_alignment(const tp_corpus *corpus, const tp_entry *entry) {
    return corpus->has_durations && (corpus->alignments || entry->alignment_filepath || !entry->durations) &&
           corpus->token_source == TP_TOKENS_LABELS && !tp_corpus_aligns(corpus);
}

tp_status tp_item_alignment(const tp_corpus *corpus, const tp_item *item, const tp_entry *entry,
                            tp_found_alignment *found, tp_error *err) {
    tp_alignment_request request = {corpus->alignments,
                                    corpus->settings->alignment_tier,
                                    corpus->settings->encoding,
                                    corpus->manifests[item->manifest].folder.data,
                                    entry,
                                    item->shares_stem};
    return tp_alignment_find(&request, found, err);
}

bool tp_are_whole(const cJSON *numbers) {
    for (const cJSON *number = numbers->child; number; number = number->next)
        if (!tp_json_is_whole(number)) return false;
    return true;
}

bool tp_may_gain_pause(const tp_entry *entry) {
    return entry->tokens && cJSON_IsString(entry->tokens->child) && entry->durations && !tp_are_whole(entry->durations);
}
