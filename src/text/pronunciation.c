#include "text/pronunciation.h"

#include "base/hash.h"
#include "text/pause.h"

#include <stdlib.h>
#include <string.h>

void tp_pronunciation_clear(tp_pronunciation *pronunciation) {
    pronunciation->n_words = pronunciation->n_variants = pronunciation->n_phones = 0;
    tp_buf_clear(&pronunciation->labels);
    tp_buf_clear(&pronunciation->roles);
}

void tp_pronunciation_free(tp_pronunciation *pronunciation) {
    free(pronunciation->words);
    free(pronunciation->variants);
    free(pronunciation->phones);
    tp_buf_free(&pronunciation->labels);
    tp_buf_free(&pronunciation->roles);
    *pronunciation = (tp_pronunciation){0};
}

tp_status tp_pronunciation_status(const tp_pronunciation *pronunciation, tp_error *err) {
    TP_TRY(tp_buf_status(&pronunciation->roles, err));
    return tp_buf_status(&pronunciation->labels, err);
}

/* Any failure is kept in `labels`, and stops all further additions. */
static bool make_room(tp_pronunciation *t, void *items, size_t *capacity, size_t count, size_t item_bytes) {
    t->labels.failed |= t->labels.size > INT32_MAX || !tp_grow(items, capacity, count + 1, item_bytes);
    return !t->labels.failed;
}

static uint32_t add_label(tp_pronunciation *t, const char *label, size_t size) {
    uint32_t offset = (uint32_t)t->labels.size;
    tp_buf_append(&t->labels, label, size);
    tp_buf_putc(&t->labels, '\0');
    return offset;
}

void tp_pronunciation_add_word(tp_pronunciation *pronunciation, const char *label, size_t size, tp_gap gap) {
    if (!make_room(pronunciation, &pronunciation->words, &pronunciation->words_capacity, pronunciation->n_words,
                   sizeof *pronunciation->words))
        return;
    pronunciation->words[pronunciation->n_words++] = (tp_word){.label = add_label(pronunciation, label, size),
                                                               .first_variant = (uint32_t)pronunciation->n_variants,
                                                               .gap = gap};
}

void tp_pronunciation_add_variant(tp_pronunciation *pronunciation, float log_prior) {
    if (!make_room(pronunciation, &pronunciation->variants, &pronunciation->variants_capacity,
                   pronunciation->n_variants, sizeof *pronunciation->variants))
        return;
    pronunciation->variants[pronunciation->n_variants++] =
        (tp_variant){.first_phone = (uint32_t)pronunciation->n_phones, .log_prior = log_prior};
    pronunciation->words[pronunciation->n_words - 1].n_variants++;
}

void tp_pronunciation_add_phone(tp_pronunciation *pronunciation, const char *label, size_t size, size_t token) {
    if (!make_room(pronunciation, &pronunciation->phones, &pronunciation->phones_capacity, pronunciation->n_phones,
                   sizeof *pronunciation->phones))
        return;
    pronunciation->phones[pronunciation->n_phones++] =
        (tp_phone){add_label(pronunciation, label, size), (uint32_t)token};
    pronunciation->variants[pronunciation->n_variants - 1].n_phones++;
}

void tp_pronunciation_rename_word(tp_pronunciation *pronunciation, size_t word, const char *label, size_t size) {
    if (!pronunciation->labels.failed) pronunciation->words[word].label = add_label(pronunciation, label, size);
}

void tp_pronunciation_copy_word(tp_pronunciation *to, const tp_pronunciation *from, const tp_word *word, tp_gap gap) {
    const char *label = tp_pronunciation_label(from, word->label);
    tp_pronunciation_add_word(to, label, strlen(label), gap);
    if (!to->labels.failed) to->words[to->n_words - 1].n_letters = word->n_letters;
    for (uint32_t i = 0; i < word->n_variants; i++) {
        const tp_variant *variant = &from->variants[word->first_variant + i];
        tp_pronunciation_add_variant(to, variant->log_prior);
        for (uint32_t k = 0; k < variant->n_phones; k++) {
            label = tp_pronunciation_label(from, from->phones[variant->first_phone + k].label);
            tp_pronunciation_add_phone(to, label, strlen(label), 0);
        }
    }
}

tp_status tp_pronunciation_part(const tp_pronunciation *whole, size_t first, size_t count, tp_pronunciation *part,
                                tp_error *err) {
    tp_pronunciation_clear(part);
    for (const tp_word *word = whole->words + first; word < whole->words + first + count; word++)
        tp_pronunciation_copy_word(part, whole, word, (tp_gap)word->gap);
    return tp_pronunciation_status(part, err);
}

const char *tp_pronunciation_unknown_word(const tp_pronunciation *pronunciation) {
    for (size_t i = 0; i < pronunciation->n_words; i++)
        if (pronunciation->words[i].n_letters > 0)
            return tp_pronunciation_label(pronunciation, pronunciation->words[i].label);
    return NULL;
}

uint64_t tp_pronunciation_hash(uint64_t key, const tp_pronunciation *pronunciation) {
    key = tp_hash_bytes(key, pronunciation->words, pronunciation->n_words * sizeof *pronunciation->words);
    key = tp_hash_bytes(key, pronunciation->variants, pronunciation->n_variants * sizeof *pronunciation->variants);
    key = tp_hash_bytes(key, pronunciation->phones, pronunciation->n_phones * sizeof *pronunciation->phones);
    return tp_hash_bytes(key, pronunciation->labels.data, pronunciation->labels.size);
}

tp_status tp_pronunciation_tokens(const tp_pronunciation *pronunciation, tp_buf *tokens, tp_error *err) {
    tp_buf_clear(tokens);
    for (size_t w = 0; w < pronunciation->n_words; w++) {
        const tp_variant *variants = &pronunciation->variants[pronunciation->words[w].first_variant], *best = variants;
        for (uint32_t i = 1; i < pronunciation->words[w].n_variants; i++)
            if (variants[i].log_prior > best->log_prior) best = &variants[i];
        if (w > 0 && pronunciation->words[w].gap == TP_GAP_PUNCTUATION)
            tp_buf_append(tokens, TP_PAUSE_LABEL, sizeof TP_PAUSE_LABEL);
        for (uint32_t i = 0; i < best->n_phones; i++) {
            const char *phone =
                tp_pronunciation_label(pronunciation, pronunciation->phones[best->first_phone + i].label);
            tp_buf_append(tokens, phone, strlen(phone) + 1);
        }
    }
    return tp_buf_status(tokens, err);
}
