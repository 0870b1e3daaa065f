/* The paths that a folder's files may give as its place, and the one that they are to give. There are several while a
 * relocation is unfinished, so those are kept in the folder until it ends. */
#ifndef TP_COMMANDS_RELOCATE_PLACES_H
#define TP_COMMANDS_RELOCATE_PLACES_H

#include "store/store.h"

/* Starts as {0}. No path ends in a slash. */
typedef struct {
    tp_buf target;
    tp_strings known; /* the target first */
} tp_places;

/* Fails with TP_ERR_USAGE unless files can give this path. */
tp_status tp_places_check_target(const char *to, tp_error *err);

/* `recorded` is the place in build.json. With `to` NULL the target is where the folder is. */
tp_status tp_places_open(tp_places *places, const tp_store *store, const char *recorded, const char *to, tp_error *err);

/* These two take the first `size` bytes of `path`. */
bool tp_places_have(const tp_places *places, const char *path, size_t size);
tp_status tp_places_add(tp_places *places, const char *path, size_t size, tp_error *err);

/* The first comes before a file is changed, and the second after the last. */
tp_status tp_places_save(const tp_places *places, const tp_store *store, tp_error *err);
tp_status tp_places_forget(const tp_store *store, tp_error *err);

/* Replaces `changed` with `text`, where each value that is a known place or lies below one starts with the target
 * instead. `quote` is as in tp_placed_file. */
tp_status tp_places_replace(const tp_places *places, void (*quote)(tp_buf *, const char *), const char *text,
                            tp_buf *changed, tp_error *err);

void tp_places_free(tp_places *places);

#endif
