/* Clips from a Common Voice folder. validated.tsv has all that listeners have approved, of which train.tsv is only a
 * part; the other lists say which of the clips are not to be trained on. */
#include "base/file.h"
#include "base/path.h"
#include "corpus/sources/columns.h"
#include "corpus/sources/readers.h"
#include "corpus/sources/subsets.h"

#include <stdlib.h>

/* `place` is for the clips that validated.tsv has too. */
static const struct {
    const char *name, *place;
} lists[] = {{"dev.tsv", "dev/"}, {"test.tsv", "test/"}, {"invalidated.tsv", NULL}, {"other.tsv", NULL}};

typedef struct {
    tp_source_corpus *corpus;
    tp_names stems; /* of the audio that a list names */
    tp_ints owners; /* [stems.count] indices into `lists` */
    tp_table table;
    tp_table_row row;
    tp_buf stem;
} reader;

static tp_status read_list(reader *r, size_t list, tp_error *err) {
    tp_source_corpus *corpus = r->corpus;
    int folder_bytes = (int)(tp_path_name(corpus->table_path) - corpus->table_path);
    const char *path = tp_strings_add(&corpus->strings, "%.*s%s", folder_bytes, corpus->table_path, lists[list].name);
    TP_TRY(tp_strings_status(&corpus->strings, err));
    if (tp_is_missing(path)) return TP_OK;
    tp_table_free(&r->table);
    r->table = (tp_table){0};
    TP_TRY(tp_table_read(path, corpus->encoding, corpus->request->options.separator, &r->table, err));
    TP_TRY(tp_table_find_rows(&r->table, &r->stems, err));
    if (r->table.n_lines == 0) return TP_OK;
    tp_columns columns;
    TP_TRY(tp_columns_find(&r->table, path, corpus->request->options.columns, &columns, NULL, err));
    for (size_t i = 0; i < r->table.n_lines; i++) {
        TP_TRY(tp_table_split(&r->table, i, SIZE_MAX, &r->row, err));
        TP_TRY(tp_path_stem(r->row.cells[columns.of[TP_COLUMN_ID]], &r->stem, err));
        TP_TRY(tp_names_add(&r->stems, tp_buf_text(&r->stem), NULL, err));
        if (r->owners.count < r->stems.count) TP_TRY(tp_ints_push(&r->owners, (int64_t)list, err));
    }
    return TP_OK;
}

static tp_status place_clip(reader *r, tp_source_clip *clip, tp_error *err) {
    TP_TRY(tp_path_stem(clip->audio, &r->stem, err));
    size_t index = tp_names_find(&r->stems, tp_buf_text(&r->stem));
    if (index == TP_NO_INDEX) return TP_OK;
    size_t list = (size_t)r->owners.data[index];
    if (!clip->is_unlisted && lists[list].place) clip->place = lists[list].place;
    if (!clip->is_unlisted || lists[list].place) return TP_OK;
    free(clip->code);
    free(clip->message);
    *clip = (tp_source_clip){.audio = clip->audio, .is_held_out = true, .is_unlisted = true};
    return tp_source_leave_out(clip, TP_HELD_OUT, err,
                               "%s: listeners have not validated it; to use such clips, give %s as a source too",
                               clip->audio, lists[list].name);
}

static tp_status read_all(reader *r, tp_error *err) {
    TP_TRY(tp_source_read_metadata(r->corpus, err));
    for (size_t i = 0; i < TP_COUNT(lists); i++) TP_TRY(read_list(r, i, err));
    for (size_t i = 0; i < r->corpus->n_clips; i++)
        if (r->corpus->clips[i].audio) TP_TRY(place_clip(r, &r->corpus->clips[i], err));
    return TP_OK;
}

tp_status tp_source_read_common_voice(tp_source_corpus *corpus, tp_error *err) {
    reader r = {.corpus = corpus};
    tp_status status = read_all(&r, err);
    tp_names_free(&r.stems);
    tp_ints_free(&r.owners);
    tp_table_free(&r.table);
    tp_buf_free(&r.row.storage);
    tp_buf_free(&r.stem);
    return status;
}
