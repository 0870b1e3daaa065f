/* A line that is an entry's path as written, or leads to its file, means that entry alone. Any other is compared with
 * the entry's id and with each ending of its path, whatever the case, accents, slashes and extension. */
#include "corpus/ignore_list.h"

#include "base/text_file.h"
#include "corpus/hashed_id.h"
#include "corpus/path_list.h"
#include "corpus/sources/files.h"
#include "corpus/table_label.h"

#include <string.h>

enum { MAX_FILE_BYTES = 1 << 30, PICKLE_MARK = 0x80 };

typedef struct {
    tp_corpus *corpus;
    tp_names lines;
    tp_ints n_matches; /* [lines.count] */
    tp_names keys;     /* of one round */
    tp_ints line_keys; /* [lines.count] an index into them, or -1 */
    tp_ints key_matches;
    tp_entry entry;
    tp_buf file, folder, path, key, scratch;
} matcher;

/* A row of metadata.csv names its clip first, and Windows puts quotes around a path that is copied. */
static tp_status add_line(matcher *m, char *line, tp_error *err) {
    line += tp_leading_space_bytes(line);
    if (line[0] == '{') { /* from suspects.jsonl, or a manifest */
        cJSON *object = tp_json_parse(line, strlen(line), &(size_t){0});
        const char *audio = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "audio_filepath"));
        tp_status status = tp_names_add(&m->lines, audio ? audio : line, NULL, err);
        cJSON_Delete(object);
        return status;
    }
    line[strcspn(line, "|\t")] = '\0';
    tp_strip_end(line);
    size_t size = strlen(line);
    if (size >= 2 && strchr("\"'", line[0]) && line[size - 1] == line[0]) line++ [size - 1] = '\0';
    return line[0] && strncmp(line, "# ", 2) != 0 ? tp_names_add(&m->lines, line, NULL, err) : TP_OK;
}

static tp_status read_list(matcher *m, const char *path, tp_error *err) {
    TP_TRY(tp_path_folder(path, &m->folder, err));
    TP_TRY(tp_file_read(path, MAX_FILE_BYTES, &m->file, err));
    if ((unsigned char)tp_buf_text(&m->file)[0] == PICKLE_MARK) return tp_path_list_read(path, &m->lines, err);
    TP_TRY(tp_text_decode(path, m->corpus->settings->encoding, &m->file, err));
    const char *start = tp_buf_text(&m->file) + tp_leading_space_bytes(tp_buf_text(&m->file));
    if (start[0] == '[' && strchr("\"]", start[1 + tp_leading_space_bytes(start + 1)]))
        return tp_path_list_parse_json(path, &m->file, &m->lines, err);
    for (char *rest = m->file.data, *line; (line = strsep(&rest, "\n"));) TP_TRY(add_line(m, line, err));
    return TP_OK;
}

/* Leaves m->key empty if there is no such file. */
static tp_status key_of_file(matcher *m, const char *written, const char *folder, tp_error *err) {
    tp_file_facts file;
    tp_buf_clear(&m->key);
    tp_status status = tp_path_locate(written, folder, "audio_missing", &m->path, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
    TP_TRY(tp_file_look(m->path.data, true, &file, err));
    tp_buf_printf(&m->key, "%llx %llx", (unsigned long long)file.device, (unsigned long long)file.inode);
    return tp_buf_status(&m->key, err);
}

static void drop_audio_extension(tp_buf *path) {
    const char *text = tp_buf_text(path);
    if (tp_source_has_audio_extension(text)) tp_buf_truncate(path, (size_t)(tp_path_extension(text) - text));
}

/* Replaces m->key with the path in one spelling: folded, with single forward slashes and no "." or "..". */
static tp_status key_of_name(matcher *m, const char *path, tp_error *err) {
    tp_buf_clear(&m->key);
    for (size_t size; *(path += strspn(path, "/\\")); path += size) {
        size = strcspn(path, "/\\");
        const char *slash = strrchr(tp_buf_text(&m->key), '/');
        if (size == 2 && strncmp(path, "..", 2) == 0)
            tp_buf_truncate(&m->key, slash ? (size_t)(slash - m->key.data) : 0);
        else if (size > 1 || path[0] != '.')
            tp_buf_printf(&m->key, "/%.*s", (int)size, path);
    }
    tp_path_fold(&m->key);
    drop_audio_extension(&m->key);
    return tp_buf_status(&m->key, err);
}

static tp_status make_exact_key(matcher *m, const char *line, tp_error *err) {
    return key_of_file(m, line, m->folder.data, err);
}

/* A prepared file is named by its id. */
static tp_status make_loose_key(matcher *m, const char *line, tp_error *err) {
    TP_TRY(tp_path_folder(line, &m->path, err));
    const tp_store *store = m->corpus->store;
    TP_TRY(tp_path_join(store->given_dir, tp_scheme_folder(store->scheme, TP_KIND_WAV), &m->scratch, err));
    return key_of_name(m, tp_same_file(m->path.data, m->scratch.data) ? tp_path_name(line) : line, err);
}

static void match_key(matcher *m, tp_item *item, const char *key) {
    size_t index = tp_names_find(&m->keys, key);
    if (index == TP_NO_INDEX) return;
    item->is_ignored = true;
    m->key_matches.data[index]++;
}

static tp_status match_exactly(matcher *m, tp_item *item, tp_error *err) {
    size_t line = tp_names_find(&m->lines, m->entry.audio_filepath);
    if (line != TP_NO_INDEX) item->is_ignored = ++m->n_matches.data[line];
    TP_TRY(key_of_file(m, m->entry.audio_filepath, m->entry.manifest->folder.data, err));
    match_key(m, item, tp_buf_text(&m->key));
    return TP_OK;
}

static tp_status match_endings(matcher *m, tp_item *item, const char *path, tp_error *err) {
    TP_TRY(key_of_name(m, path, err));
    for (const char *ending = m->key.data; ending && *ending; ending = strchr(ending + 1, '/'))
        match_key(m, item, ending);
    return TP_OK;
}

/* A trainer may put the speaker into its ids. */
static tp_status match_id(matcher *m, tp_item *item, const char *id, tp_error *err) {
    TP_TRY(match_endings(m, item, id, err));
    if (!m->corpus->rules->make_id) return TP_OK;
    TP_TRY(m->entry.speaker ? tp_label_of(m->entry.speaker, &m->key, err)
                            : tp_label_of_name(TP_UNNAMED_SPEAKER, &m->key, err));
    tp_status status = m->corpus->rules->make_id(tp_label_text(m->key.data), id, &m->file, err);
    return status == TP_OK ? match_endings(m, item, m->file.data, err) : status == TP_ERR_DATA ? TP_OK : status;
}

static tp_status match_loosely(matcher *m, tp_item *item, tp_error *err) {
    const char *written = m->entry.audio_filepath;
    TP_TRY(match_endings(m, item, written, err));
    TP_TRY(tp_path_real(m->entry.manifest->folder.data, &m->scratch, err));
    TP_TRY(tp_path_join(m->scratch.data, written, &m->path, err));
    TP_TRY(match_endings(m, item, m->path.data, err));
    TP_TRY(tp_path_stem(written, &m->scratch, err));
    TP_TRY(match_id(m, item, m->scratch.data, err));
    tp_hashed_id(&m->entry, m->scratch.data, &m->path);
    TP_TRY(tp_buf_status(&m->path, err));
    return match_id(m, item, m->path.data, err);
}

typedef tp_status key_maker(matcher *m, const char *line, tp_error *err);
typedef tp_status item_matcher(matcher *m, tp_item *item, tp_error *err);

/* For the lines that have no match yet. */
static tp_status make_keys(matcher *m, key_maker *make_key, tp_error *err) {
    tp_names_free(&m->keys);
    m->line_keys.count = m->key_matches.count = 0;
    for (size_t line = 0; line < m->lines.count; line++) {
        size_t index = TP_NO_INDEX;
        tp_buf_clear(&m->key);
        if (m->n_matches.data[line] == 0) TP_TRY(make_key(m, tp_names_at(&m->lines, line), err));
        if (m->key.size > 0) TP_TRY(tp_names_add(&m->keys, m->key.data, &index, err));
        if (m->key_matches.count < m->keys.count) TP_TRY(tp_ints_push(&m->key_matches, 0, err));
        TP_TRY(tp_ints_push(&m->line_keys, (int64_t)index, err));
    }
    return TP_OK;
}

static tp_status run_round(matcher *m, key_maker *make_key, item_matcher *match, tp_error *err) {
    tp_corpus *corpus = m->corpus;
    TP_TRY(make_keys(m, make_key, err));
    for (tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (tp_item_parse(corpus, item, &m->entry, err) == TP_ERR_SYSTEM) return TP_ERR_SYSTEM;
        if (m->entry.audio_filepath) TP_TRY(match(m, item, err));
    }
    for (size_t line = 0; line < m->lines.count; line++)
        if (m->line_keys.data[line] >= 0) m->n_matches.data[line] += m->key_matches.data[m->line_keys.data[line]];
    return TP_OK;
}

static tp_status apply(matcher *m, const char *path, tp_error *err) {
    tp_status status = read_list(m, path, err);
    TP_TRY(status == TP_ERR_DATA ? (err->status = TP_ERR_USAGE) : status);
    while (m->n_matches.count < m->lines.count) TP_TRY(tp_ints_push(&m->n_matches, 0, err));
    TP_TRY(run_round(m, make_exact_key, match_exactly, err));
    TP_TRY(run_round(m, make_loose_key, match_loosely, err));
    for (size_t line = 0; line < m->lines.count; line++)
        if (m->n_matches.data[line] == 0)
            TP_TRY(tp_findings_note(m->corpus->findings, TP_WARNING, "ignore_unmatched", (tp_place){0}, err,
                                    "%s: \"%.*s\" matches no entry, so nothing was left out for it; give the path, "
                                    "name or id of a recording",
                                    path, TP_CUT(tp_names_at(&m->lines, line), 1000)));
    return TP_OK;
}

tp_status tp_ignore_list_apply(tp_corpus *corpus, tp_error *err) {
    if (!corpus->settings->ignore_file) return TP_OK;
    matcher m = {corpus};
    tp_status status = apply(&m, corpus->settings->ignore_file, err);
    tp_names_free(&m.lines);
    tp_names_free(&m.keys);
    tp_ints_free(&m.n_matches);
    tp_ints_free(&m.line_keys);
    tp_ints_free(&m.key_matches);
    tp_entry_free(&m.entry);
    tp_buf *buffers[] = {&m.file, &m.folder, &m.path, &m.key, &m.scratch};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
    return status;
}
