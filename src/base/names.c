#include "base/names.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

const char *tp_names_at(const tp_names *names, size_t index) {
    return names->text.data + names->starts.data[index];
}

/* The slot that holds the name, or the free one where it belongs. */
static size_t slot_of(const tp_names *names, const char *name) {
    size_t mask = names->n_slots - 1;
    size_t slot = XXH3_64bits(name, strlen(name)) & mask;
    while (names->slots[slot] && strcmp(tp_names_at(names, names->slots[slot] - 1), name) != 0)
        slot = (slot + 1) & mask;
    return slot;
}

static tp_status double_slots(tp_names *names, tp_error *err) {
    size_t n_slots = names->n_slots ? 2 * names->n_slots : 64;
    uint32_t *slots = n_slots <= UINT32_MAX ? calloc(n_slots, sizeof *slots) : NULL;
    if (!slots) return tp_fail_memory(err);
    free(names->slots);
    names->slots = slots;
    names->n_slots = n_slots;
    for (size_t i = 0; i < names->count; i++) slots[slot_of(names, tp_names_at(names, i))] = (uint32_t)i + 1;
    return TP_OK;
}

size_t tp_names_find(const tp_names *names, const char *name) {
    if (names->count == 0) return TP_NO_INDEX;
    uint32_t entry = names->slots[slot_of(names, name)];
    return entry ? entry - 1 : TP_NO_INDEX;
}

tp_status tp_names_add(tp_names *names, const char *name, size_t *index, tp_error *err) {
    if (2 * names->count >= names->n_slots) TP_TRY(double_slots(names, err));
    size_t slot = slot_of(names, name);
    if (!names->slots[slot]) {
        size_t start = names->text.size;
        tp_buf_append(&names->text, name, strlen(name) + 1);
        TP_TRY(tp_buf_status(&names->text, err));
        TP_TRY(tp_ints_push(&names->starts, (int64_t)start, err));
        names->slots[slot] = (uint32_t)++names->count;
    }
    if (index) *index = names->slots[slot] - 1;
    return TP_OK;
}

static int compare_names(const void *a, const void *b, void *names) {
    return strcmp(tp_names_at(names, (size_t) * (const int64_t *)a), tp_names_at(names, (size_t) * (const int64_t *)b));
}

tp_status tp_names_sorted(const tp_names *names, tp_ints *order, tp_error *err) {
    TP_TRY(tp_ints_resize(order, names->count, err));
    for (size_t i = 0; i < names->count; i++) order->data[i] = (int64_t)i;
    qsort_r(order->data, order->count, sizeof *order->data, compare_names, (void *)names);
    return TP_OK;
}

void tp_names_free(tp_names *names) {
    tp_buf_free(&names->text);
    tp_ints_free(&names->starts);
    free(names->slots);
    *names = (tp_names){0};
}
