/* The names under which the ledger keeps the parts of a record. */
#ifndef TP_STORE_FACTS_H
#define TP_STORE_FACTS_H

#include "store/record.h"

typedef struct {
    const char *name;          /* a fact whose meaning changes needs a new one */
    size_t offset, size_bytes; /* in a tp_record */
    tp_kind_set measured_on;   /* the files to make again for a record that lacks it; its audio is read in any case */
} tp_fact;

extern const tp_fact tp_facts[];
extern const size_t tp_n_facts;

#endif
