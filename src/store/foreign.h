/* Foreign files: those that no build wrote, under names that this one would take. Each function changes nothing, and
 * refuses the build with TP_ERR_USAGE "output_replaces_input". */
#ifndef TP_STORE_FOREIGN_H
#define TP_STORE_FOREIGN_H

#include "store/store.h"

/* Refuses a build.json of a later format, too. */
tp_status tp_store_check_format(const tp_store *store, tp_error *err);

/* In a folder that no build has used, the names of the layout and those of `manifests`, which a build keeps. */
tp_status tp_store_protect_folder(const tp_store *store, const tp_strings *manifests, tp_error *err);

/* The files of the pending records, and those that may be swept. It looks in two cases: when no earlier build can have
 * written these names, and in a folder that is reached through a link, where only the very file that the ledger
 * describes counts as ours. Elsewhere a changed file is an edited output, and is set aside. */
tp_status tp_store_protect_utterances(const tp_store *store, tp_kind_set kinds, tp_error *err);

#endif
