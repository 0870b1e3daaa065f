#include "tensor/pickle.h"

#include "base/byte_order.h"
#include "tensor/tensor_view.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PICKLE_BYTES (1 << 28) /* a dict of some two million tensors */

typedef struct {
    tp_pickle *pickle;
    const char *path;
    size_t size, position;
    tp_ints stack, marks, memo; /* of value indices; of stack heights; of value indices or -1 */
    tp_error *err;
} machine;

static tp_status fail_malformed(const machine *m) {
    return tp_fail_tensor_corrupt(m->err, m->path, "the pickle that describes its contents is malformed");
}

static tp_status skip(machine *m, uint64_t size) {
    if (size > m->size - m->position) return fail_malformed(m);
    m->position += size;
    return TP_OK;
}

static tp_status read_number(machine *m, int size, uint64_t *number) {
    TP_TRY(skip(m, (uint64_t)size));
    *number = tp_load_le(m->pickle->bytes + m->position - size, size);
    return TP_OK;
}

static tp_status push(machine *m, tp_pickle_kind kind, size_t size, int64_t number) {
    tp_pickle *pickle = m->pickle;
    if (!tp_grow(&pickle->values, &pickle->values_capacity, pickle->n_values + 1, sizeof *pickle->values))
        return tp_fail_memory(m->err);
    pickle->values[pickle->n_values] = (tp_pickle_value){kind, (uint32_t)size, number};
    return tp_ints_push(&m->stack, (int64_t)pickle->n_values++, m->err);
}

/* Checks that the stack has `count` values above the latest mark. */
static tp_status need(const machine *m, size_t count) {
    size_t base = m->marks.count > 0 ? (size_t)m->marks.data[m->marks.count - 1] : 0;
    return m->stack.count - base >= count ? TP_OK : fail_malformed(m);
}

/* Removes the latest mark and gives the number of values above it. */
static tp_status pop_mark(machine *m, size_t *count) {
    if (m->marks.count == 0) return fail_malformed(m);
    *count = m->stack.count - (size_t)m->marks.data[--m->marks.count];
    return TP_OK;
}

/* Replaces the top `count` values with one that has them as its children. */
static tp_status combine(machine *m, tp_pickle_kind kind, size_t count) {
    TP_TRY(need(m, count));
    tp_ints *children = &m->pickle->children;
    size_t start = children->count;
    TP_TRY(tp_ints_resize(children, start + count, m->err));
    m->stack.count -= count;
    for (size_t i = 0; i < count; i++) children->data[start + i] = m->stack.data[m->stack.count + i];
    return push(m, kind, count, (int64_t)start);
}

/* Drops the top `count` values, which were meant for the object beneath them. */
static tp_status discard(machine *m, size_t count) {
    TP_TRY(need(m, count + 1));
    m->stack.count -= count;
    return TP_OK;
}

static tp_status assign(machine *m, size_t count) {
    if (count % 2 != 0) return fail_malformed(m);
    TP_TRY(need(m, count + 1));
    size_t object = m->stack.count - count - 1;
    for (size_t key = object + 1; key < m->stack.count; key += 2) {
        TP_TRY(tp_ints_push(&m->pickle->assignments, m->stack.data[object], m->err));
        TP_TRY(tp_ints_push(&m->pickle->assignments, m->stack.data[key], m->err));
        TP_TRY(tp_ints_push(&m->pickle->assignments, m->stack.data[key + 1], m->err));
    }
    m->stack.count -= count;
    return TP_OK;
}

static tp_status push_integer(machine *m, int size, bool is_signed) {
    uint64_t bits = 0;
    TP_TRY(read_number(m, size, &bits));
    if (is_signed && size > 0 && size < 8 && bits >> (8 * size - 1)) bits |= UINT64_MAX << (8 * size);
    return push(m, TP_PICKLE_INT, 0, (int64_t)bits);
}

static tp_status push_long(machine *m) {
    uint64_t size = 0;
    TP_TRY(read_number(m, 1, &size));
    if (size <= 8) return push_integer(m, (int)size, true);
    TP_TRY(skip(m, size));
    return push(m, TP_PICKLE_OTHER, 0, 0);
}

/* Bytes preceded by their count. */
static tp_status push_counted(machine *m, tp_pickle_kind kind, int count_bytes) {
    uint64_t size = 0;
    TP_TRY(read_number(m, count_bytes, &size));
    TP_TRY(skip(m, size));
    return push(m, kind, size, (int64_t)(m->position - size));
}

static tp_status push_line(machine *m) {
    const uint8_t *start = m->pickle->bytes + m->position, *end = memchr(start, '\n', m->size - m->position);
    if (!end) return fail_malformed(m);
    m->position += (size_t)(end - start) + 1;
    return push(m, TP_PICKLE_STRING, (size_t)(end - start), start - m->pickle->bytes);
}

/* With index_bytes of 0, the next free index. */
static tp_status remember(machine *m, int index_bytes) {
    uint64_t index = m->memo.count;
    if (index_bytes > 0) TP_TRY(read_number(m, index_bytes, &index));
    TP_TRY(need(m, 1));
    if (index > m->position + UINT8_MAX) return fail_malformed(m); /* picklers count up from 0 */
    while (m->memo.count <= index) TP_TRY(tp_ints_push(&m->memo, -1, m->err));
    m->memo.data[index] = m->stack.data[m->stack.count - 1];
    return TP_OK;
}

static tp_status recall(machine *m, int index_bytes) {
    uint64_t index = 0;
    TP_TRY(read_number(m, index_bytes, &index));
    if (index >= m->memo.count || m->memo.data[index] < 0) return fail_malformed(m);
    return tp_ints_push(&m->stack, m->memo.data[index], m->err);
}

static tp_status step(machine *m, int op) {
    size_t count = 0;
    switch (op) {
    case TP_OP_PROTO: return skip(m, 1);
    case TP_OP_FRAME: return skip(m, 8);
    case TP_OP_MARK: return tp_ints_push(&m->marks, (int64_t)m->stack.count, m->err);
    case TP_OP_NONE:
    case TP_OP_NEWTRUE:
    case TP_OP_NEWFALSE: return push(m, TP_PICKLE_OTHER, 0, 0);
    case TP_OP_BINFLOAT: TP_TRY(skip(m, 8)); return push(m, TP_PICKLE_FLOAT, 8, (int64_t)m->position - 8);
    case TP_OP_BININT1: return push_integer(m, 1, false);
    case TP_OP_BININT2: return push_integer(m, 2, false);
    case TP_OP_BININT: return push_integer(m, 4, true);
    case TP_OP_LONG1: return push_long(m);
    case TP_OP_SHORT_BINSTRING:
    case TP_OP_SHORT_BINUNICODE: return push_counted(m, TP_PICKLE_STRING, 1);
    case TP_OP_BINSTRING:
    case TP_OP_BINUNICODE: return push_counted(m, TP_PICKLE_STRING, 4);
    case TP_OP_SHORT_BINBYTES: return push_counted(m, TP_PICKLE_BYTES, 1);
    case TP_OP_BINBYTES: return push_counted(m, TP_PICKLE_BYTES, 4);
    case TP_OP_EMPTY_LIST: return push(m, TP_PICKLE_LIST, 0, 0);
    case TP_OP_EMPTY_DICT: return push(m, TP_PICKLE_DICT, 0, 0);
    case TP_OP_EMPTY_TUPLE: return combine(m, TP_PICKLE_TUPLE, 0);
    case TP_OP_TUPLE1:
    case TP_OP_TUPLE2:
    case TP_OP_TUPLE3: return combine(m, TP_PICKLE_TUPLE, (size_t)op - TP_OP_TUPLE1 + 1);
    case TP_OP_TUPLE: TP_TRY(pop_mark(m, &count)); return combine(m, TP_PICKLE_TUPLE, count);
    case TP_OP_GLOBAL:
        TP_TRY(push_line(m));
        TP_TRY(push_line(m));
        return combine(m, TP_PICKLE_GLOBAL, 2);
    case TP_OP_STACK_GLOBAL: return combine(m, TP_PICKLE_GLOBAL, 2);
    case TP_OP_NEWOBJ:
    case TP_OP_REDUCE: return combine(m, TP_PICKLE_CALL, 2);
    case TP_OP_BINPERSID: return combine(m, TP_PICKLE_PERSISTENT, 1);
    case TP_OP_BUILD:
    case TP_OP_APPEND: return discard(m, 1);
    case TP_OP_APPENDS: TP_TRY(pop_mark(m, &count)); return discard(m, count);
    case TP_OP_SETITEM: return assign(m, 2);
    case TP_OP_SETITEMS: TP_TRY(pop_mark(m, &count)); return assign(m, count);
    case TP_OP_MEMOIZE: return remember(m, 0);
    case TP_OP_BINPUT: return remember(m, 1);
    case TP_OP_LONG_BINPUT: return remember(m, 4);
    case TP_OP_BINGET: return recall(m, 1);
    case TP_OP_LONG_BINGET: return recall(m, 4);
    default:
        return tp_fail_tensor_unsupported(m->err, m->path,
                                          "its pickle uses opcode 0x%02X, which no tensor needs; save a plain tensor "
                                          "with torch.save",
                                          (unsigned)op);
    }
}

static tp_status run(machine *m) {
    for (;;) {
        uint64_t op = 0;
        TP_TRY(read_number(m, 1, &op));
        if (op == TP_OP_STOP) break;
        TP_TRY(step(m, (int)op));
    }
    TP_TRY(need(m, 1));
    m->pickle->root = &m->pickle->values[m->stack.data[m->stack.count - 1]];
    return TP_OK;
}

tp_status tp_pickle_parse(tp_pickle *pickle, const char *path, tp_bytes bytes, tp_error *err) {
    if (bytes.size > MAX_PICKLE_BYTES)
        return tp_fail_tensor_unsupported(err, path, "its pickle is over the limit of %d MiB; split the file",
                                          MAX_PICKLE_BYTES >> 20);
    pickle->bytes = bytes.data;
    machine m = {.pickle = pickle, .path = path, .size = bytes.size, .err = err};
    tp_status status = run(&m);
    tp_ints_free(&m.stack);
    tp_ints_free(&m.marks);
    tp_ints_free(&m.memo);
    return status;
}

const tp_pickle_value *tp_pickle_child(const tp_pickle *pickle, const tp_pickle_value *value, tp_pickle_kind kind,
                                       size_t index) {
    if (!value || value->kind != kind || index >= value->size) return NULL;
    return &pickle->values[pickle->children.data[(size_t)value->number + index]];
}

tp_bytes tp_pickle_string(const tp_pickle *pickle, const tp_pickle_value *value) {
    if (!value || value->kind != TP_PICKLE_STRING) return (tp_bytes){0};
    return (tp_bytes){pickle->bytes + value->number, value->size};
}

void tp_pickle_free(tp_pickle *pickle) {
    free(pickle->values);
    tp_ints_free(&pickle->children);
    tp_ints_free(&pickle->assignments);
    *pickle = (tp_pickle){0};
}
