#include "corpus/alignment_index.h"

#include "base/file.h"
#include "base/names.h"
#include "base/path.h"
#include "corpus/hashed_id.h"
#include "labels/durations.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each thread holds some twenty hours of phones, in about 40 MB. */
enum { MAX_INTERVALS_HELD = 1 << 20, MIN_INTERVALS_COUNTED = 100 };

struct tp_alignment_index {
    tp_buf source;
    tp_ctm *ctm; /* or else, for a folder: */
    tp_names paths;
    /* For each path, its stem, its folders from the nearest outwards and its name, as "1/ann/labels//1.lab". In this
     * order the files that share a stem and any number of folders lie together. */
    tp_names keys;
    tp_ints order; /* of the keys */
};

static bool has_extension(const char *path, const char *extension) {
    return strcasecmp(tp_path_extension(path), extension) == 0;
}

static tp_status composed_stem(const char *path, tp_buf *stem, tp_error *err) {
    TP_TRY(tp_path_stem(path, stem, err));
    tp_path_respell(stem, 0, TP_COMPOSED);
    return tp_buf_status(stem, err);
}

/* Appends "NAME/" for the folder that ends just before `at` in `path`, and gives its start; NULL if there is none. */
static const char *put_folder_before(const char *path, const char *at, tp_buf *key) {
    if (at == path) return NULL;
    const char *start = at - 1;
    while (start > path && start[-1] != '/') start--;
    tp_buf_append(key, start, (size_t)(at - start));
    return start;
}

static tp_status add_file(tp_alignment_index *index, const char *path, tp_buf *key, tp_error *err) {
    if (!has_extension(path, ".TextGrid") && !has_extension(path, ".lab") && !has_extension(path, ".ctm")) return TP_OK;
    TP_TRY(composed_stem(path, key, err));
    tp_buf_putc(key, '/');
    for (const char *at = tp_path_name(path); at;) at = put_folder_before(path, at, key);
    tp_buf_printf(key, "/%s", tp_path_name(path));
    TP_TRY(tp_buf_status(key, err));
    TP_TRY(tp_names_add(&index->paths, path, NULL, err));
    return tp_names_add(&index->keys, key->data, NULL, err);
}

static tp_status list_folder(tp_alignment_index *index, tp_error *err) {
    char *roots[] = {index->source.data, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk) return tp_fail_errno(err, "list", roots[0]);
    tp_buf key = {0};
    tp_status status = TP_OK;
    FTSENT *entry;
    while (status == TP_OK && (entry = fts_read(walk))) {
        if (entry->fts_info == FTS_F) status = add_file(index, entry->fts_path, &key, err);
        if (entry->fts_info != FTS_DNR && entry->fts_info != FTS_ERR) continue;
        errno = entry->fts_errno;
        status = tp_fail_errno(err, "list", entry->fts_path);
    }
    if (status == TP_OK && errno != 0) status = tp_fail_errno(err, "list", roots[0]);
    fts_close(walk);
    tp_buf_free(&key);
    if (status == TP_OK && index->paths.count == 0)
        return tp_fail(
            err, TP_ERR_USAGE, "no_alignments",
            "alignments=%s: there is no .TextGrid, .lab or .ctm file in or below this folder; check the path",
            roots[0]);
    return status == TP_OK ? tp_names_sorted(&index->keys, &index->order, err) : status;
}

tp_status tp_alignment_index_create(const char *source, const char *encoding, tp_alignment_index **index,
                                    tp_error *err) {
    tp_alignment_index *made = *index = calloc(1, sizeof *made);
    if (!made) return tp_fail_memory(err);
    TP_TRY(tp_path_expand_home(source, &made->source, err));
    if (tp_is_folder(made->source.data)) return list_folder(made, err);
    if (tp_is_missing(made->source.data))
        return tp_fail(err, TP_ERR_USAGE, "no_alignments", "alignments=%s: no such folder or CTM file; check the path",
                       source);
    return tp_ctm_read(made->source.data, encoding, &made->ctm, err);
}

void tp_alignment_index_destroy(tp_alignment_index *index) {
    if (!index) return;
    tp_buf_free(&index->source);
    tp_ctm_destroy(index->ctm);
    tp_names_free(&index->paths);
    tp_names_free(&index->keys);
    tp_ints_free(&index->order);
    free(index);
}

/* Files that are neighbours in the index's order. */
typedef struct {
    size_t first, end;
} file_range;

static const char *path_at(const tp_alignment_index *index, size_t position) {
    return tp_names_at(&index->paths, (size_t)index->order.data[position]);
}

/* The first position whose key begins with `prefix` or, if `is_past`, the first after those. */
static size_t find_bound(const tp_alignment_index *index, const tp_buf *prefix, bool is_past) {
    size_t low = 0;
    for (size_t high = index->order.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const char *key = tp_names_at(&index->keys, (size_t)index->order.data[middle]);
        if (strncmp(key, tp_buf_text(prefix), prefix->size) < (int)is_past)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static file_range files_under(const tp_alignment_index *index, const tp_buf *prefix) {
    return (file_range){find_bound(index, prefix, false), find_bound(index, prefix, true)};
}

/* Leaves "STEM/" in `key`. */
static file_range files_called(const tp_alignment_index *index, const char *stem, tp_buf *key) {
    tp_buf_truncate(key, 0);
    tp_buf_printf(key, "%s/", stem);
    return files_under(index, key);
}

/* Aligners mirror the audio's folders or make one for each speaker. Gives those of the stem's files that have the most
 * folder names in common with the audio, or else are in the speaker's folder. There may be none. */
static file_range nearest_files(const tp_alignment_request *request, tp_found_alignment *found) {
    const char *audio = request->entry->audio_filepath;
    tp_buf *key = &found->key;
    size_t stem_bytes = key->size;
    file_range nearest = {0};
    for (const char *at = tp_path_name(audio); (at = put_folder_before(audio, at, key)) && *at != '/';) {
        file_range nearer = files_under(request->index, key);
        if (nearer.first == nearer.end) break;
        nearest = nearer;
    }
    if (nearest.first < nearest.end || found->speaker.size == 0 || strchr(found->speaker.data, '/')) return nearest;
    tp_buf_truncate(key, stem_bytes);
    tp_buf_printf(key, "%s/", found->speaker.data);
    return files_under(request->index, key);
}

/* Beside a TextGrid, a .lab of the same name is the transcript that the aligner was given. */
static bool is_transcript_of(const char *lab, const char *textgrid) {
    size_t size = (size_t)(tp_path_extension(lab) - lab);
    return has_extension(lab, ".lab") && strncmp(lab, textgrid, size) == 0 &&
           strcasecmp(textgrid + size, ".TextGrid") == 0;
}

static tp_status match_file(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err) {
    const tp_alignment_index *index = request->index;
    const char *audio = request->entry->audio_filepath, *best = NULL, *rival = NULL;
    file_range all = files_called(index, found->stem.data, &found->key), files = nearest_files(request, found);
    TP_TRY(tp_buf_status(&found->key, err));
    if (files.first == files.end && !request->shares_stem) files = all;
    for (size_t i = files.first; i < files.end && !rival; i++) {
        const char *path = path_at(index, i);
        if (!best || is_transcript_of(best, path))
            best = path;
        else if (!is_transcript_of(path, best))
            rival = path;
    }
    if (rival)
        return tp_fail(err, TP_ERR_DATA, "alignment_ambiguous",
                       "%s: both %s and %s could be its alignment; point alignments= at a folder with only one", audio,
                       best, rival);
    if (!best && all.first < all.end)
        return tp_fail(err, TP_ERR_DATA, "alignment_ambiguous",
                       "%s: other audio is called %s too, and no such alignment is in a folder named after this one's "
                       "folder or speaker; move it into one, or use alignment_filepath",
                       audio, found->stem.data);
    if (!best)
        return tp_fail(err, TP_ERR_DATA, "alignment_missing",
                       "%s: there is no %s.TextGrid, .lab or .ctm in or below %s; align the clip, or remove the entry",
                       audio, found->stem.data, index->source.data);
    return tp_path_join("", best, &found->path, err);
}

/* `ttsprep align` names a TextGrid by the entry's id. One with a "-2" beside it could be another entry's. */
static bool match_id(const tp_alignment_request *request, tp_found_alignment *found) {
    const tp_alignment_index *index = request->index;
    tp_hashed_id(request->entry, found->stem.data, &found->key);
    size_t id_bytes = found->key.size;
    tp_buf_putc(&found->key, '/');
    file_range own = files_under(index, &found->key);
    if (own.end - own.first != 1) return false;
    tp_buf_truncate(&found->key, id_bytes);
    tp_buf_puts(&found->key, "-2/");
    file_range others = files_under(index, &found->key);
    if (others.first < others.end) return false;
    tp_buf_clear(&found->path);
    tp_buf_puts(&found->path, path_at(index, own.first));
    return true;
}

static tp_status match_ctm(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err) {
    const tp_alignment_index *index = request->index;
    if (request->shares_stem)
        return tp_fail(err, TP_ERR_DATA, "alignment_ambiguous",
                       "%s: other audio is called %s too, so the lines in %s could be for either; rename one, or use "
                       "alignment_filepath",
                       request->entry->audio_filepath, found->stem.data, index->source.data);
    return tp_path_join("", index->source.data, &found->path, err);
}

static tp_status hold_ctm(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err) {
    size_t index = found->ctm_paths.count;
    if (!tp_grow(&found->ctms, &found->ctms_capacity, index + 1, sizeof(tp_ctm *))) return tp_fail_memory(err);
    TP_TRY(tp_ctm_read(found->path.data, request->encoding, &found->ctms[index], err));
    tp_status status = tp_names_add(&found->ctm_paths, found->path.data, NULL, err);
    if (status != TP_OK) tp_ctm_destroy(found->ctms[index]);
    return status;
}

/* Every entry may name the corpus's one CTM, which is then not read again for each. */
static tp_status read_whole(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err) {
    size_t held = tp_names_find(&found->ctm_paths, found->path.data);
    const tp_ctm *ctm = held != TP_NO_INDEX ? found->ctms[held] : request->index ? request->index->ctm : NULL;
    tp_alignment_clear(&found->words);
    if (ctm) return tp_ctm_get(ctm, found->stem.data, &found->alignment, err);
    tp_alignment_query query = {request->tier, found->speaker.size ? found->speaker.data : NULL, found->stem.data,
                                request->encoding, &found->words};
    TP_TRY(tp_alignment_read(found->path.data, &query, &found->alignment, err));
    return found->alignment.is_of_corpus ? hold_ctm(request, found, err) : TP_OK;
}

static void forget_recordings(tp_found_alignment *found) {
    for (size_t i = 0; i < found->recording_keys.count; i++) {
        tp_alignment_free(&found->recordings[i].alignment);
        tp_alignment_free(&found->recordings[i].words);
    }
    tp_names_free(&found->recording_keys);
    found->n_intervals_held = 0;
}

/* Moves found->alignment and its words among the recordings. */
static tp_status hold_recording(tp_found_alignment *found, size_t *index, tp_error *err) {
    if (found->n_intervals_held > MAX_INTERVALS_HELD) forget_recordings(found);
    if (!tp_grow(&found->recordings, &found->recordings_capacity, found->recording_keys.count + 1,
                 sizeof *found->recordings))
        return tp_fail_memory(err);
    TP_TRY(tp_names_add(&found->recording_keys, found->key.data, index, err));
    tp_held_alignment *held = &found->recordings[*index];
    *held = (tp_held_alignment){found->alignment, found->words};
    found->alignment = (tp_alignment){.source = held->alignment.source};
    found->words = (tp_alignment){0};
    held->alignment.source = (tp_buf){0};
    found->n_intervals_held += held->alignment.count + held->words.count + MIN_INTERVALS_COUNTED;
    return TP_OK;
}

/* If not, it may describe the part alone, on a clock of its own. */
static bool is_longer_than_part(const tp_alignment *alignment, const tp_entry *entry) {
    return alignment->end_s > entry->duration_s + TP_END_TOLERANCE_S;
}

/* One alignment may serve thousands of entries, in any order. Each gets its own part, and the file is read once. */
static tp_status read_part(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err) {
    const tp_entry *entry = request->entry;
    tp_buf_clear(&found->key);
    tp_buf_printf(&found->key, "%zu %s/%s/%s", found->path.size, found->path.data, found->stem.data,
                  tp_buf_text(&found->speaker));
    TP_TRY(tp_buf_status(&found->key, err));
    size_t index = tp_names_find(&found->recording_keys, found->key.data);
    if (index == TP_NO_INDEX) {
        TP_TRY(read_whole(request, found, err));
        if (!is_longer_than_part(&found->alignment, entry)) return TP_OK;
        TP_TRY(hold_recording(found, &index, err));
    }
    const tp_held_alignment *whole = &found->recordings[index];
    bool is_cut = is_longer_than_part(&whole->alignment, entry);
    double start_s = is_cut ? entry->offset_s : 0, end_s = is_cut ? start_s + entry->duration_s : TP_ALIGNMENT_MAX_S;
    TP_TRY(tp_alignment_copy_part(&whole->words, start_s, end_s, &found->words, err));
    return tp_alignment_copy_part(&whole->alignment, start_s, end_s, &found->alignment, err);
}

tp_status tp_alignment_find(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err) {
    const tp_entry *entry = request->entry;
    tp_alignment_clear(&found->alignment);
    TP_TRY(composed_stem(entry->audio_filepath, &found->stem, err));
    tp_buf_clear(&found->speaker);
    if (cJSON_IsString(entry->speaker)) tp_buf_puts(&found->speaker, entry->speaker->valuestring);
    if (cJSON_IsNumber(entry->speaker)) tp_buf_printf(&found->speaker, "%d", entry->speaker->valueint);
    tp_path_respell(&found->speaker, 0, TP_COMPOSED);
    TP_TRY(tp_buf_status(&found->speaker, err));

    bool is_by_id = request->index && match_id(request, found);
    TP_TRY(tp_buf_status(&found->key, err));
    if (is_by_id)
        TP_TRY(tp_buf_status(&found->path, err));
    else if (request->index)
        TP_TRY(request->index->ctm ? match_ctm(request, found, err) : match_file(request, found, err));
    else if (entry->alignment_filepath)
        TP_TRY(tp_path_locate(entry->alignment_filepath, request->manifest_folder, "alignment_missing", &found->path,
                              err));
    else
        return tp_fail(err, TP_ERR_DATA, "alignment_missing",
                       "%s: other entries have alignments and this one has none; give it an alignment_filepath, or set "
                       "durations=none",
                       entry->audio_filepath);
    return entry->has_offset && entry->has_duration ? read_part(request, found, err) : read_whole(request, found, err);
}

void tp_found_alignment_free(tp_found_alignment *found) {
    tp_alignment_free(&found->alignment);
    tp_alignment_free(&found->words);
    tp_buf_free(&found->path);
    tp_buf_free(&found->stem);
    tp_buf_free(&found->speaker);
    tp_buf_free(&found->key);
    forget_recordings(found);
    free(found->recordings);
    for (size_t i = 0; i < found->ctm_paths.count; i++) tp_ctm_destroy(found->ctms[i]);
    tp_names_free(&found->ctm_paths);
    free(found->ctms);
}
