/* The parts of a tp_reader for a trainer whose index is lists, with "|" between fields. */
#ifndef TP_TRAINERS_LIST_READER_H
#define TP_TRAINERS_LIST_READER_H

#include "trainers/foreign_folder.h"
#include "trainers/plain_load.h"
#include "trainers/reader.h"

enum { TP_MAX_LIST_FIELDS = 4 };

typedef struct {
    const char *list;
    size_t number;
    const char *fields[TP_MAX_LIST_FIELDS]; /* "" for those that it lacks */
    size_t n_fields;                        /* it may be more than are kept */
    const char *last, *before_last;         /* of all its fields */
    uint32_t n_usual_fields;                /* in the list's header, or else in most of its lines */
    uint32_t n_swallowed_lines;             /* that an open quote has made part of this one */
} tp_list_line;

/* Zeros and NULLs give the usual. */
typedef struct {
    void (*put_id)(const tp_list_line *line, tp_buf *id); /* appends it; the usual one is the first field */
    tp_kind_set kinds;                                    /* of the tensors that the trainer reads */
    bool is_csv;                                          /* Python's csv module reads it, so quotes are syntax */
    /* For a list with a header: the columns to keep as the fields, of which the first two must be there. */
    const char *columns[TP_MAX_LIST_FIELDS];
    bool spells_tokens;   /* so a build's stored tokens are not the ones that count */
    bool refuses_overlap; /* it stops if its two sets share a line */
    bool needs_speakers;  /* it stops without speakers.json */
} tp_list_format;

/* The reader's state, or the start of it. */
typedef struct {
    const tp_list_format *format;
    tp_list_line *lines; /* one for each sample */
    size_t lines_capacity;
    const char *training_text;    /* of the first list */
    bool may_be_for_several_runs; /* so its lists need not be alike */
    tp_id_table symbols;          /* empty for the unchanged trainer's */
    tp_names forms[2];            /* those seen in each of their two ways; verify->lock guards them */
} tp_lists;

/* Members of the tp_reader. tp_list_locate finds the audio where the scheme keeps it. */
#define TP_LIST_READER(state_type) .state_bytes = sizeof(state_type), .check = tp_list_check, .free_state = tp_list_free
tp_status tp_list_locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err);
tp_status tp_list_check(tp_verify *verify, tp_error *err);
void tp_list_free(void *state);

/* ---- For read_index */

/* Reads the folder's training list and then its validation list, which may be NULL. */
tp_status tp_list_read_pair(tp_verify *verify, const tp_list_format *format, const char *training,
                            const char *validation, tp_error *err);

/* The same from whole paths, for a trainer whose configuration has them. It may be called for several pairs. */
tp_status tp_list_read_paths(tp_verify *verify, const tp_list_format *format, const char *training,
                             const char *validation, tp_error *err);

/* For a format's put_id: the stem of the path in the first field. */
void tp_list_put_stem(const tp_list_line *line, tp_buf *id);

/* Reads every file with the extension whose text `is_list` accepts. Their names tell which are for validation. */
tp_status tp_list_read_all(tp_verify *verify, const tp_list_format *format, const char *extension,
                           bool (*is_list)(const char *text), tp_error *err);

/* ---- For load */

static inline const tp_list_line *tp_line_of(const tp_verify *verify, const tp_loaded *loaded) {
    return &((const tp_lists *)verify->state)->lines[loaded->sample - verify->samples];
}

/* Of the sample with that index. */
tp_place tp_list_place(const tp_verify *verify, size_t index);

/* Reports the number of the line's fields. `form` follows "write each line as ". */
tp_status tp_list_refuse_fields(const tp_scan *scan, const tp_loaded *loaded, const char *form, tp_error *err);

/* Reports a line that has swallowed others, has fewer than `n_needed` fields, or has more than the rest of its list
 * because its text holds a "|". */
tp_status tp_list_check_fields(const tp_scan *scan, const tp_loaded *loaded, size_t n_needed, const char *form,
                               bool *is_sound, tp_error *err);

/* Reports a text that has no letter or digit. */
tp_status tp_list_check_words(const tp_scan *scan, const tp_loaded *loaded, const char *text, bool *has_words,
                              tp_error *err);

/* Gives the checker loaded->listed_tokens, for an embedding of that size. */
void tp_list_give_ids(tp_loaded *loaded, int64_t n_symbols);

/* For tokens of which only bounds are known. Too many are an error if that is certain, and else a warning. */
tp_status tp_list_check_token_bounds(const tp_scan *scan, const tp_loaded *loaded, int64_t least, int64_t most,
                                     tp_error *err);

/* Notes a way in which lines may differ although the trainer has one setting for all. `form` follows "some entries ".
 */
tp_status tp_list_note_form(const tp_scan *scan, const char *form, bool way, tp_error *err);

/* After the durations. Loads pitch or energy from the folder of that name into loaded->other_file, where it may have a
 * value for each token or for each frame. If --deep can hold it to a stored track, loaded->frames is a copy of that and
 * loaded->means has room for each token; otherwise the first is empty. */
tp_status tp_load_token_values(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, tp_error *err);

/* Holds that file to loaded->means. */
tp_status tp_check_token_values(const tp_scan *scan, const tp_loaded *loaded, tp_error *err);

/* These count the tokens of "{phones in braces}" and of plain text, and report one that the trainer would drop.
 * `is_stock` knows the unchanged trainer's symbols, for which the setting `symbols` stands in. */
tp_status tp_list_take_phones(const tp_scan *scan, tp_loaded *loaded, const char *text, bool (*is_stock)(const char *),
                              tp_error *err);
tp_status tp_list_take_characters(const tp_scan *scan, tp_loaded *loaded, const char *text,
                                  bool (*is_stock)(const char *), tp_error *err);

/* These hold the speaker to speakers.json. For names, the embedding has a row for each that is there. */
tp_status tp_list_take_speaker_name(const tp_scan *scan, tp_loaded *loaded, const char *name, tp_error *err);
tp_status tp_list_take_speaker_number(const tp_scan *scan, tp_loaded *loaded, const char *field, tp_error *err);

#endif
