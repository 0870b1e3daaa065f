#include "pipeline/alignment_index.h"

#include "align/durations.h"
#include "core/file.h"
#include "core/names.h"
#include "core/path.h"
#include "pipeline/plan.h"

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
    tp_names paths, stems;
    tp_ints last_with_stem; /* [stems.count] index into paths */
    tp_ints previous;       /* [paths.count] the path before it with the same stem, or -1 */
};

static bool has_extension(const char *path, const char *extension) {
    return strcasecmp(tp_path_extension(path), extension) == 0;
}

static tp_status composed_stem(const char *path, tp_buf *stem, tp_error *err) {
    TP_TRY(tp_path_stem(path, stem, err));
    tp_path_respell(stem, 0, TP_COMPOSED);
    return tp_buf_status(stem, err);
}

static tp_status add_file(tp_alignment_index *index, const char *path, tp_buf *stem, tp_error *err) {
    if (!has_extension(path, ".TextGrid") && !has_extension(path, ".lab") && !has_extension(path, ".ctm")) return TP_OK;
    size_t path_index, stem_index;
    TP_TRY(composed_stem(path, stem, err));
    TP_TRY(tp_names_add(&index->paths, path, &path_index, err));
    TP_TRY(tp_names_add(&index->stems, stem->data, &stem_index, err));
    if (stem_index == index->last_with_stem.count) TP_TRY(tp_ints_push(&index->last_with_stem, -1, err));
    TP_TRY(tp_ints_push(&index->previous, index->last_with_stem.data[stem_index], err));
    index->last_with_stem.data[stem_index] = (int64_t)path_index;
    return TP_OK;
}

/* Backwards, so that following `previous` meets paths in alphabetical order. */
static int compare_entries(const FTSENT **a, const FTSENT **b) {
    return strcmp((*b)->fts_name, (*a)->fts_name);
}

static tp_status list_folder(tp_alignment_index *index, tp_error *err) {
    char *roots[] = {index->source.data, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    if (!walk) return tp_fail_errno(err, "list", roots[0]);
    tp_buf stem = {0};
    tp_status status = TP_OK;
    FTSENT *entry;
    while (status == TP_OK && (entry = fts_read(walk))) {
        if (entry->fts_info == FTS_F) status = add_file(index, entry->fts_path, &stem, err);
        if (entry->fts_info != FTS_DNR && entry->fts_info != FTS_ERR) continue;
        errno = entry->fts_errno;
        status = tp_fail_errno(err, "list", entry->fts_path);
    }
    if (status == TP_OK && errno != 0) status = tp_fail_errno(err, "list", roots[0]);
    fts_close(walk);
    tp_buf_free(&stem);
    if (status == TP_OK && index->paths.count == 0)
        return tp_fail(
            err, TP_ERR_USAGE, "no_alignments",
            "alignments=%s: there is no .TextGrid, .lab or .ctm file in or below this folder; check the path",
            roots[0]);
    return status;
}

tp_status tp_alignment_index_create(const char *source, const char *encoding, tp_alignment_index **index,
                                    tp_error *err) {
    tp_alignment_index *made = *index = calloc(1, sizeof *made);
    if (!made) return tp_fail_memory(err);
    TP_TRY(tp_path_expand_home(source, &made->source, err));
    if (tp_is_folder(made->source.data)) return list_folder(made, err);
    tp_status status = tp_ctm_read(made->source.data, encoding, &made->ctm, err);
    if (status == TP_ERR_DATA && strcmp(err->code, "alignment_missing") == 0)
        return tp_fail(err, TP_ERR_USAGE, "no_alignments", "alignments=%s: no such folder or CTM file; check the path",
                       source);
    return status;
}

void tp_alignment_index_destroy(tp_alignment_index *index) {
    if (!index) return;
    tp_buf_free(&index->source);
    tp_ctm_destroy(index->ctm);
    tp_names_free(&index->paths);
    tp_names_free(&index->stems);
    tp_ints_free(&index->last_with_stem);
    tp_ints_free(&index->previous);
    free(index);
}

/* How many folder names, counted back from the file, two paths have in common. */
static int shared_folders(const char *a, const char *b) {
    const char *x = tp_path_name(a), *y = tp_path_name(b);
    for (int count = 0;; count++) {
        if (x == a || y == b) return count;
        const char *x_end = --x, *y_end = --y;
        while (x > a && x[-1] != '/') x--;
        while (y > b && y[-1] != '/') y--;
        if (x == x_end || x_end - x != y_end - y || memcmp(x, y, (size_t)(x_end - x)) != 0) return count;
    }
}

static bool is_in_folder_named(const char *path, const char *name) {
    size_t size = strlen(name), before_name = (size_t)(tp_path_name(path) - path);
    if (size == 0 || before_name < size + 1) return false;
    const char *start = path + before_name - size - 1;
    return memcmp(start, name, size) == 0 && (start == path || start[-1] == '/');
}

/* Aligners mirror the audio's folders or make one for each speaker. */
static int closeness(const char *path, const tp_alignment_request *request, const char *speaker) {
    return 2 * shared_folders(path, request->entry->audio_filepath) + is_in_folder_named(path, speaker);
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
    size_t stem = tp_names_find(&index->stems, found->stem.data);
    int best_closeness = request->shares_stem ? 1 : 0;
    for (int64_t i = stem == TP_NO_INDEX ? -1 : index->last_with_stem.data[stem]; i >= 0; i = index->previous.data[i]) {
        const char *path = tp_names_at(&index->paths, (size_t)i);
        int near = closeness(path, request, tp_buf_text(&found->speaker));
        if (near < best_closeness || (best && is_transcript_of(path, best))) continue;
        if (best && near == best_closeness && !is_transcript_of(best, path)) {
            rival = path;
            continue;
        }
        if (near > best_closeness) rival = NULL;
        best = path;
        best_closeness = near;
    }
    if (rival)
        return tp_fail(err, TP_ERR_DATA, "alignment_ambiguous",
                       "%s: both %s and %s could be its alignment; point alignments= at a folder with only one", audio,
                       best, rival);
    if (!best && stem != TP_NO_INDEX)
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
    size_t stem = tp_names_find(&index->stems, tp_buf_text(&found->key));
    if (stem == TP_NO_INDEX || index->previous.data[index->last_with_stem.data[stem]] >= 0) return false;
    tp_buf_puts(&found->key, "-2");
    if (tp_names_find(&index->stems, tp_buf_text(&found->key)) != TP_NO_INDEX) return false;
    tp_buf_clear(&found->path);
    tp_buf_puts(&found->path, tp_names_at(&index->paths, (size_t)index->last_with_stem.data[stem]));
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

static tp_status read_whole(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err) {
    if (request->index && request->index->ctm)
        return tp_ctm_get(request->index->ctm, found->stem.data, &found->alignment, err);
    tp_alignment_query query = {request->tier, found->speaker.size ? found->speaker.data : NULL, found->stem.data,
                                request->encoding};
    return tp_alignment_read(found->path.data, &query, &found->alignment, err);
}

static void forget_recordings(tp_found_alignment *found) {
    for (size_t i = 0; i < found->recording_keys.count; i++) tp_alignment_free(&found->recordings[i]);
    tp_names_free(&found->recording_keys);
    found->n_intervals_held = 0;
}

/* Moves found->alignment among the recordings. */
static tp_status hold_recording(tp_found_alignment *found, size_t *index, tp_error *err) {
    if (found->n_intervals_held > MAX_INTERVALS_HELD) forget_recordings(found);
    if (!tp_grow(&found->recordings, &found->recordings_capacity, found->recording_keys.count + 1,
                 sizeof *found->recordings))
        return tp_fail_memory(err);
    TP_TRY(tp_names_add(&found->recording_keys, found->key.data, index, err));
    tp_alignment *held = &found->recordings[*index];
    *held = found->alignment;
    found->alignment = (tp_alignment){.source = held->source};
    held->source = (tp_buf){0};
    found->n_intervals_held += held->count + MIN_INTERVALS_COUNTED;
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
    const tp_alignment *whole = &found->recordings[index];
    if (!is_longer_than_part(whole, entry))
        return tp_alignment_copy_part(whole, 0, whole->end_s, &found->alignment, err);
    return tp_alignment_copy_part(whole, entry->offset_s, entry->offset_s + entry->duration_s, &found->alignment, err);
}

tp_status tp_alignment_find(const tp_alignment_request *request, tp_found_alignment *found, tp_error *err) {
    const tp_entry *entry = request->entry;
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
    tp_buf_free(&found->path);
    tp_buf_free(&found->stem);
    tp_buf_free(&found->speaker);
    tp_buf_free(&found->key);
    forget_recordings(found);
    free(found->recordings);
}
