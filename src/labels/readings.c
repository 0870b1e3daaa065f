#include "labels/readings.h"

#include "base/words.h"
#include "labels/word_list.h"

#include <string.h>

typedef struct {
    const tp_transcript *transcript;
    tp_word_list aligned, tried;
    tp_buf spoken;
} matcher;

static bool holds(const tp_ints *letters, const tp_ints *part) {
    return part->count > 0 && letters->count > 0 &&
           memmem(letters->data, letters->count * sizeof *letters->data, part->data, part->count * sizeof *part->data);
}

/* Of the readings that occur among the words, takes the one that leaves the whole text nearest to them. */
static tp_status choose(matcher *m, size_t index, uint8_t *choices, tp_error *err) {
    const tp_expansions *expansions = &m->transcript->expansions;
    size_t least = SIZE_MAX;
    uint8_t best = 0;
    for (uint32_t choice = 0; choice < expansions->items[index].n_readings; choice++) {
        TP_TRY(tp_word_list_of_text(tp_expansion_words(expansions, index, choice), &m->tried, err));
        if (!holds(&m->aligned.letters, &m->tried.letters)) continue;
        choices[index] = (uint8_t)choice;
        tp_buf_clear(&m->spoken);
        tp_expansions_put(m->transcript->composed.data, expansions, choices, &m->spoken);
        TP_TRY(tp_buf_status(&m->spoken, err));
        TP_TRY(tp_word_list_of_text(m->spoken.data, &m->tried, err));
        const tp_ints *tried = &m->tried.letters, *aligned = &m->aligned.letters;
        size_t n_edits = tp_sequence_distance(tried->data, tried->count, aligned->data, aligned->count);
        if (n_edits < least) least = n_edits, best = choices[index];
    }
    choices[index] = best;
    choices[expansions->count + index] = least == SIZE_MAX ? TP_NOT_HEARD : 0;
    return TP_OK;
}

tp_status tp_readings_of_words(const tp_transcript *transcript, const tp_alignment *words, uint8_t *choices,
                               tp_error *err) {
    size_t count = transcript->expansions.count;
    matcher m = {transcript};
    memset(choices, 0, 2 * count);
    tp_status status = tp_word_list_of_labels(words, &m.aligned, err);
    /* Twice over, as a neighbour that is still wrong may have misled the first choice. */
    for (size_t i = 0; i < 2 * count && status == TP_OK; i++) status = choose(&m, i % count, choices, err);
    tp_word_list_free(&m.aligned);
    tp_word_list_free(&m.tried);
    tp_buf_free(&m.spoken);
    return status;
}
