#include "commands/relocate/places.h"

#include "base/path.h"

#include <string.h>

tp_status tp_places_check_target(const char *to, tp_error *err) {
    if (to[0] != '/' || !to[strspn(to, "/")])
        return tp_fail(err, TP_ERR_USAGE, "bad_output_path",
                       "--to %s: trainers would look for that from wherever they run; give the folder's whole path, "
                       "such as /data/voice",
                       to);
    return tp_check_folder_path(to, "--to", err);
}

bool tp_places_have(const tp_places *places, const char *path, size_t size) {
    for (size_t i = 0; i < places->known.count; i++)
        if (strncmp(places->known.items[i], path, size) == 0 && !places->known.items[i][size]) return true;
    return false;
}

tp_status tp_places_add(tp_places *places, const char *path, size_t size, tp_error *err) {
    if (size > 0 && !tp_places_have(places, path, size)) tp_strings_add(&places->known, "%.*s", (int)size, path);
    return tp_strings_status(&places->known, err);
}

static tp_status add_saved(tp_places *places, const tp_store *store, tp_buf *path, tp_buf *lines, tp_error *err) {
    bool exists;
    TP_TRY(tp_store_find_state(store, TP_STATE_PLACES, path, &exists, err));
    if (exists) TP_TRY(tp_file_read(path->data, SIZE_MAX, lines, err));
    for (char *rest = lines->data, *line; (line = strsep(&rest, "\n"));)
        TP_TRY(tp_places_add(places, line, strlen(line), err));
    return TP_OK;
}

tp_status tp_places_open(tp_places *places, const tp_store *store, const char *recorded, const char *to,
                         tp_error *err) {
    if (!to) TP_TRY(tp_check_folder_path(store->dir.data, "--to", err));
    tp_buf *target = &places->target;
    TP_TRY(tp_path_join("", to ? to : store->dir.data, target, err));
    while (target->size > 1 && target->data[target->size - 1] == '/') tp_buf_truncate(target, target->size - 1);
    TP_TRY(tp_places_add(places, target->data, target->size, err));
    TP_TRY(tp_places_add(places, recorded, strlen(recorded), err));
    tp_buf path = {0}, lines = {0};
    tp_status status = add_saved(places, store, &path, &lines, err);
    tp_buf_free(&path);
    tp_buf_free(&lines);
    return status;
}

tp_status tp_places_save(const tp_places *places, const tp_store *store, tp_error *err) {
    tp_buf lines = {0};
    for (size_t i = 0; i < places->known.count; i++) tp_buf_printf(&lines, "%s\n", places->known.items[i]);
    tp_status status = tp_store_save_state(store, TP_STATE_PLACES, &lines, err);
    tp_buf_free(&lines);
    return status;
}

tp_status tp_places_forget(const tp_store *store, tp_error *err) {
    tp_buf path = {0};
    tp_status status = tp_path_join(store->dir.data, TP_STATE_PLACES, &path, err);
    if (status == TP_OK) status = tp_file_remove(path.data, err);
    tp_buf_free(&path);
    return status;
}

/* Adds the place as it is spelled within a longer path. */
static void add_spelling(tp_strings *spellings, void (*quote)(tp_buf *, const char *), const char *place) {
    tp_buf with_slash = {0}, quoted = {0};
    tp_buf_printf(&with_slash, "%s/", place);
    if (quote) quote(&quoted, tp_buf_text(&with_slash));
    spellings->failed |= with_slash.failed || quoted.failed;
    if (quoted.size > strlen("'/'"))
        tp_strings_add(spellings, "%.*s", (int)(quoted.size - strlen("'/'")), quoted.data + 1);
    else
        tp_strings_add(spellings, "%s", place);
    tp_buf_free(&with_slash);
    tp_buf_free(&quoted);
}

/* The size of the longest spelling that is a whole path at `text`, or the folders at the start of one. */
static size_t match(const tp_strings *spellings, const char *text) {
    size_t longest = 0;
    for (size_t i = 0; i < spellings->count; i++) {
        size_t size = strlen(spellings->items[i]);
        if (size > longest && strncmp(text, spellings->items[i], size) == 0 && strchr("/'\"\r\n", text[size]))
            longest = size;
    }
    return longest;
}

tp_status tp_places_replace(const tp_places *places, void (*quote)(tp_buf *, const char *), const char *text,
                            tp_buf *changed, tp_error *err) {
    tp_strings spellings = {0};
    for (size_t i = 0; i < places->known.count; i++) add_spelling(&spellings, quote, places->known.items[i]);
    tp_status status = tp_strings_status(&spellings, err);
    tp_buf_clear(changed);
    for (const char *at = text; status == TP_OK && *at;) {
        size_t size = at == text || strchr("='\" [,\n", at[-1]) ? match(&spellings, at) : 0;
        if (size > 0)
            tp_buf_puts(changed, spellings.items[0]);
        else
            tp_buf_putc(changed, *at);
        at += size > 0 ? size : 1;
    }
    tp_strings_free(&spellings);
    return status == TP_OK ? tp_buf_status(changed, err) : status;
}

void tp_places_free(tp_places *places) {
    tp_buf_free(&places->target);
    tp_strings_free(&places->known);
}
