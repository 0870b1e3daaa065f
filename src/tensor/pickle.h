/* Reads a Python pickle into a graph of plain values. Calls and imports are recorded, never made.
 * The opcodes are documented in Python's pickletools module. */
#ifndef TP_TENSOR_PICKLE_H
#define TP_TENSOR_PICKLE_H

#include "base/file.h"

typedef enum {
    TP_OP_MARK = '(',
    TP_OP_EMPTY_TUPLE = ')',
    TP_OP_STOP = '.',
    TP_OP_BINBYTES = 'B',
    TP_OP_SHORT_BINBYTES = 'C',
    TP_OP_BINFLOAT = 'G',
    TP_OP_BININT = 'J',
    TP_OP_BININT1 = 'K',
    TP_OP_BININT2 = 'M',
    TP_OP_NONE = 'N',
    TP_OP_BINPERSID = 'Q',
    TP_OP_REDUCE = 'R',
    TP_OP_BINSTRING = 'T',
    TP_OP_SHORT_BINSTRING = 'U',
    TP_OP_BINUNICODE = 'X',
    TP_OP_EMPTY_LIST = ']',
    TP_OP_APPEND = 'a',
    TP_OP_BUILD = 'b',
    TP_OP_GLOBAL = 'c',
    TP_OP_APPENDS = 'e',
    TP_OP_BINGET = 'h',
    TP_OP_LONG_BINGET = 'j',
    TP_OP_BINPUT = 'q',
    TP_OP_LONG_BINPUT = 'r',
    TP_OP_SETITEM = 's',
    TP_OP_TUPLE = 't',
    TP_OP_SETITEMS = 'u',
    TP_OP_EMPTY_DICT = '}',
    TP_OP_PROTO = 0x80,
    TP_OP_NEWOBJ = 0x81,
    TP_OP_TUPLE1 = 0x85,
    TP_OP_TUPLE2 = 0x86,
    TP_OP_TUPLE3 = 0x87,
    TP_OP_NEWTRUE = 0x88,
    TP_OP_NEWFALSE = 0x89,
    TP_OP_LONG1 = 0x8A,
    TP_OP_SHORT_BINUNICODE = 0x8C,
    TP_OP_STACK_GLOBAL = 0x93,
    TP_OP_MEMOIZE = 0x94,
    TP_OP_FRAME = 0x95,
} tp_pickle_op;

typedef enum {
    TP_PICKLE_OTHER, /* None, a bool, an integer beyond int64 */
    TP_PICKLE_FLOAT, /* its eight bytes, the highest first, lie as a string's do */
    TP_PICKLE_BYTES, /* likewise */
    TP_PICKLE_INT,
    TP_PICKLE_STRING,
    TP_PICKLE_LIST, /* its items are not kept */
    TP_PICKLE_DICT, /* its items are in tp_pickle.assignments */
    TP_PICKLE_TUPLE,
    TP_PICKLE_GLOBAL,     /* children: module, name */
    TP_PICKLE_CALL,       /* children: callable, arguments */
    TP_PICKLE_PERSISTENT, /* child: the id */
} tp_pickle_kind;

typedef struct {
    tp_pickle_kind kind;
    uint32_t size;  /* a string's bytes, or the number of children */
    int64_t number; /* an integer's value, a string's offset in the pickle, or where the children start */
} tp_pickle_value;

/* Starts as {0}. Values refer to each other by their index in `values`. */
typedef struct {
    const uint8_t *bytes;
    tp_pickle_value *values;
    size_t n_values, values_capacity;
    tp_ints children;
    tp_ints assignments; /* triples: object[key] = value */
    const tp_pickle_value *root;
} tp_pickle;

/* Needs memory in proportion to the pickle's size. Fails with the codes of tensor/tensor.h. */
tp_status tp_pickle_parse(tp_pickle *pickle, const char *path, tp_bytes bytes, tp_error *err);

/* Child `index` of a value of that kind; NULL if `value` is NULL, of another kind, or has no such child. */
const tp_pickle_value *tp_pickle_child(const tp_pickle *pickle, const tp_pickle_value *value, tp_pickle_kind kind,
                                       size_t index);

/* A string's bytes, with no NUL after them; data is NULL if `value` is NULL or of another kind. */
tp_bytes tp_pickle_string(const tp_pickle *pickle, const tp_pickle_value *value);

void tp_pickle_free(tp_pickle *pickle);

#endif
