/* Knowing that a file still has its recorded hash, mostly without reading it.
 *
 * A seal is a hash of the file's inode and change time, which no copy, swap or edit keeps. But after a power cut an
 * inode can be as recorded over bytes that never reached the disk. Waiting for the disk would slow every build, so the
 * seal of a file that was just written also holds the boot and the mount, and breaks with them. The next run hashes
 * that file, and then gives it a lasting seal. */
#ifndef TP_STORE_SEAL_H
#define TP_STORE_SEAL_H

#include "store/store.h"

/* The lasting seal. It is never 0. */
uint64_t tp_seal_of(const tp_file_facts *file);

/* Records the stamp and the seal of a file that has just been written, or of what a new link leads to. */
tp_status tp_seal_written(const tp_store *store, const char *path, tp_stored_file *stored, tp_error *err);

/* Whether the seal vouches for the file. */
bool tp_seal_holds(const tp_store *store, const tp_file_facts *file, const tp_stored_file *stored);

/* Whether the file has the recorded contents, by its seal or else by its hash. In the second case it is sealed anew. */
tp_status tp_store_is_intact(tp_store *store, const char *path, const tp_file_facts *file, tp_stored_file *stored,
                             bool *is_intact, tp_error *err);

/* Waits for the disk and makes the seals last, so that a run on another machine need not hash this one's files. */
void tp_store_make_seals_last(tp_store *store);

#endif
