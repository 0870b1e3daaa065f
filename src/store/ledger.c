#include "store/ledger.h"

#include "base/hash.h"
#include "base/words.h"
#include "store/facts.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEADER_START "ttsprep ledger "

/* Format 1 had no such lines, and its files no seal. Its keys held paths, so of its facts only the link still counts.
 * That was 1 + the number of the link's kind. */
#define FORMAT_1_KINDS                                                                                                 \
    "kinds log_mel pitch energy align_prior_matrix voiced_mask p_voiced tokens durations token_pitch token_energy "    \
    "wav flac\n"
#define FORMAT_1_FACTS "facts -:52 link:4 -:160\n"
enum { FORMAT_1_WAV_LINK = 11 };

enum {
    FORMAT_NUMBER = 2,
    WORD_BYTES = 8,
    MAX_ID_BYTES = 511,
    MAX_KINDS = 64,
    MAX_LINE_BYTES = 8192,
    MAX_FACT_BYTES = 4096
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are written as they lie in memory");
_Static_assert(sizeof(tp_stored_file) == 40, "a change needs a new format number");

static size_t padded_id_bytes(size_t id_bytes) {
    return (id_bytes / WORD_BYTES + 1) * WORD_BYTES;
}

static void put_header(tp_ledger *ledger, tp_buf *out) {
    tp_buf_printf(out, HEADER_START "%d\n", FORMAT_NUMBER);
    size_t start = out->size;
    tp_buf_puts(out, "kinds");
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) tp_buf_printf(out, " %s", tp_kind_name(kind));
    tp_buf_puts(out, "\nfacts");
    for (size_t i = 0; i < tp_n_facts; i++) tp_buf_printf(out, " %s:%zu", tp_facts[i].name, tp_facts[i].size_bytes);
    tp_buf_putc(out, '\n');
    if (!out->failed) ledger->header_hash = tp_hash_text(0, out->data + start);
}

static void put_facts(const tp_record *record, tp_buf *out) {
    char packed[sizeof *record];
    size_t size = 0;
    for (const tp_fact *fact = tp_facts; fact < tp_facts + tp_n_facts; size += fact++->size_bytes)
        memcpy(packed + size, (const char *)record + fact->offset, fact->size_bytes);
    tp_buf_append(out, packed, size);
}

static void encode_record(const tp_ledger *ledger, const tp_record *record, tp_buf *out) {
    static const char zeros[WORD_BYTES];
    const char *id = tp_record_id(ledger, record);
    size_t start = out->size;
    uint64_t head[2] = {strlen(id), record->mask | record->spared_mask};
    tp_buf_append(out, head, sizeof head);
    tp_buf_puts(out, id);
    tp_buf_append(out, zeros, padded_id_bytes(head[0]) - head[0]);
    put_facts(record, out);
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++)
        if (head[1] >> kind & 1) tp_buf_append(out, tp_record_file(ledger, record, kind), sizeof(tp_stored_file));
    if (out->failed) return;
    uint64_t hash = tp_hash_bytes(ledger->header_hash, out->data + start, out->size - start);
    tp_buf_append(out, &hash, sizeof hash);
}

/* A file, and what its header says. */
typedef struct {
    FILE *file;
    long format;
    uint64_t header_hash;
    tp_kind kinds[MAX_KINDS]; /* by bit; TP_N_KINDS for one that we do not know */
    tp_ints offsets;          /* [tp_n_facts] among a record's facts, or -1 */
    size_t facts_bytes, file_bytes;
    tp_buf bytes; /* of the record in hand */
} reader;

/* These two take the line apart, and step past its first word. */
static void read_kinds(reader *r, char *line) {
    strsep(&line, " \n");
    for (size_t bit = 0; bit < MAX_KINDS; bit++)
        r->kinds[bit] = line ? tp_kind_named(strsep(&line, " \n")) : TP_N_KINDS;
}

static void read_fact_names(reader *r, char *line) {
    for (size_t i = 0; i < tp_n_facts; i++) r->offsets.data[i] = -1;
    for (strsep(&line, " \n"); line;) {
        char *size = strsep(&line, " \n"), *name = strsep(&size, ":");
        size_t size_bytes = size ? strtoul(size, NULL, 10) % MAX_FACT_BYTES : 0;
        for (size_t i = 0; i < tp_n_facts; i++)
            if (size_bytes == tp_facts[i].size_bytes && strcmp(name, tp_facts[i].name) == 0)
                r->offsets.data[i] = (int64_t)r->facts_bytes;
        r->facts_bytes += size_bytes;
    }
}

/* Leaves r->format 0 if the header is damaged. */
static tp_status read_header(reader *r, const char *path, tp_error *err) {
    char lines[2 * MAX_LINE_BYTES];
    if (!fgets(lines, MAX_LINE_BYTES, r->file) || !tp_starts_with(lines, HEADER_START)) return TP_OK;
    long format = strtol(lines + strlen(HEADER_START), NULL, 10);
    if (format > FORMAT_NUMBER)
        return tp_fail(err, TP_ERR_USAGE, "newer_format",
                       "%s: written by a later version of ttsprep; upgrade, or use another folder", path);
    if (format == 1)
        snprintf(lines, sizeof lines, "%s", FORMAT_1_KINDS FORMAT_1_FACTS);
    else if (!fgets(lines, MAX_LINE_BYTES, r->file) || !fgets(lines + strlen(lines), MAX_LINE_BYTES, r->file))
        return TP_OK;
    r->header_hash = format == 1 ? 0 : tp_hash_text(0, lines);
    r->file_bytes = format == 1 ? offsetof(tp_stored_file, seal) : sizeof(tp_stored_file);
    TP_TRY(tp_ints_resize(&r->offsets, tp_n_facts, err));
    char *rest = lines;
    read_kinds(r, strsep(&rest, "\n"));
    read_fact_names(r, rest);
    r->format = format;
    return TP_OK;
}

/* Leaves the record in r->bytes. False at the end of the file and at a damaged record. */
static bool read_record(reader *r, uint64_t head[2]) {
    uint64_t hash;
    if (fread(head, 2 * sizeof *head, 1, r->file) != 1 || head[0] > MAX_ID_BYTES) return false;
    size_t size = padded_id_bytes(head[0]) + r->facts_bytes + (size_t)__builtin_popcountll(head[1]) * r->file_bytes;
    tp_buf_clear(&r->bytes);
    tp_buf_append(&r->bytes, head, 2 * sizeof *head);
    char *id = tp_buf_extend(&r->bytes, size);
    if (!id || fread(id, size, 1, r->file) != 1 || fread(&hash, sizeof hash, 1, r->file) != 1) return false;
    if (hash != tp_hash_bytes(r->header_hash, r->bytes.data, r->bytes.size) || id[head[0]]) return false;
    /* Ids become file names or, after a "/", paths, and must not lead out of the folder. */
    return id[0] == '/' ? !strstr(id, "/../") : id[0] && !strchr(id, '/');
}

/* Returns the kinds that must be made again for the sake of facts that the record lacks. */
static tp_kind_set take_facts(const reader *r, const char *packed, tp_record *record) {
    tp_kind_set unmeasured = 0;
    bool is_whole = true;
    for (size_t i = 0; i < tp_n_facts; i++) {
        if (r->offsets.data[i] >= 0) {
            memcpy((char *)record + tp_facts[i].offset, packed + r->offsets.data[i], tp_facts[i].size_bytes);
        } else {
            unmeasured |= tp_facts[i].measured_on;
            is_whole = false;
        }
    }
    if (!is_whole) record->facts.audio_key = 0;
    if (r->format == 1 && record->facts.link)
        record->facts.link = record->facts.link == FORMAT_1_WAV_LINK ? TP_LINK_WAV : TP_LINK_FLAC;
    return unmeasured;
}

static tp_status take_record(const reader *r, const uint64_t head[2], tp_ledger *ledger, tp_error *err) {
    const char *id = r->bytes.data + 2 * sizeof *head, *next = id + padded_id_bytes(head[0]);
    size_t index;
    TP_TRY(tp_ledger_add(ledger, id, &index, err));
    tp_record *record = &ledger->records[index];
    *record = (tp_record){.is_listed = record->is_listed};
    tp_kind_set unmeasured = take_facts(r, next, record);
    next += r->facts_bytes;
    for (uint64_t bits = head[1]; bits; bits &= bits - 1, next += r->file_bytes) {
        tp_kind kind = id[0] == '/' ? TP_SOLE_FILE : r->kinds[__builtin_ctzll(bits)];
        if (kind == TP_N_KINDS) continue;
        tp_stored_file *file = tp_record_file(ledger, record, kind);
        *file = (tp_stored_file){0};
        memcpy(file, next, r->file_bytes);
        if (file->key && (unmeasured & TP_BIT(kind))) file->key = TP_KEY_NONE;
        record->mask |= TP_BIT(kind);
    }
    return TP_OK;
}

static tp_status read_records(reader *r, tp_ledger *ledger, tp_error *err) {
    TP_TRY(read_header(r, ledger->path.data, err));
    for (uint64_t head[2]; r->format > 0 && read_record(r, head);) TP_TRY(take_record(r, head, ledger, err));
    return tp_buf_status(&r->bytes, err);
}

tp_record *tp_ledger_find(const tp_ledger *ledger, const char *id) {
    size_t index = tp_names_find(&ledger->ids, id);
    return index == TP_NO_INDEX ? NULL : &ledger->records[index];
}

tp_status tp_ledger_read(const char *path, tp_ledger *ledger, tp_error *err) {
    tp_buf_clear(&ledger->path);
    tp_buf_puts(&ledger->path, path);
    TP_TRY(tp_buf_status(&ledger->path, err));
    FILE *file = fopen(path, "rbe");
    if (!file) return errno == ENOENT ? TP_OK : tp_fail_errno(err, "read", path);
    reader r = {file};
    tp_status status = read_records(&r, ledger, err);
    tp_ints_free(&r.offsets);
    tp_buf_free(&r.bytes);
    if (status == TP_OK && ferror(file)) status = tp_fail_errno(err, "read", path);
    fclose(file);
    return status;
}

/* Copies only the files that exist, since realloc might touch every page. */
tp_status tp_ledger_reserve(tp_ledger *ledger, size_t count, tp_error *err) {
    size_t capacity = ledger->capacity;
    if (count <= capacity) return TP_OK;
    if (!tp_grow(&ledger->records, &capacity, count, sizeof *ledger->records)) return tp_fail_memory(err);
    tp_stored_file *files = calloc(capacity, TP_N_KINDS * sizeof *files);
    if (!files) return tp_fail_memory(err);
    for (size_t index = 0; index < ledger->ids.count; index++) {
        const tp_record *record = &ledger->records[index];
        for (tp_kind i = 0; i < TP_N_KINDS; i++)
            if ((record->mask | record->spared_mask) >> i & 1)
                files[(size_t)i * capacity + index] = *tp_record_file(ledger, record, i);
    }
    free(ledger->files);
    ledger->files = files;
    ledger->capacity = capacity;
    return TP_OK;
}

tp_status tp_ledger_add(tp_ledger *ledger, const char *id, size_t *index, tp_error *err) {
    size_t count = ledger->ids.count;
    TP_TRY(tp_ledger_reserve(ledger, count + 1, err));
    TP_TRY(tp_names_add(&ledger->ids, id, index, err));
    if (*index == count) ledger->records[count] = (tp_record){0};
    return TP_OK;
}

static void close_journal(tp_ledger *ledger) {
    if (ledger->is_journal_open) close(ledger->journal_fd);
    ledger->is_journal_open = false;
}

tp_status tp_ledger_save(tp_ledger *ledger, tp_error *err) {
    close_journal(ledger);
    tp_writer writer;
    tp_status status = tp_writer_open(&writer, ledger->path.data, err);
    writer.keep_unchanged = true;
    put_header(ledger, &writer.pending);
    for (size_t i = 0; i < ledger->ids.count && status == TP_OK; i++) {
        const tp_record *record = &ledger->records[i];
        if (record->mask || record->spared_mask || (record->is_listed && record->source.seal))
            encode_record(ledger, record, &writer.pending);
        status = tp_writer_drain(&writer, err);
    }
    TP_TRY(tp_writer_close(&writer, status, err));
    ledger->journal_fd = open(ledger->path.data, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (ledger->journal_fd < 0) return tp_fail_errno(err, "write", ledger->path.data);
    ledger->is_journal_open = true;
    return TP_OK;
}

tp_status tp_ledger_append(const tp_ledger *ledger, const tp_record *record, tp_buf *scratch, tp_error *err) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* a short write must not be interleaved with another */
    tp_buf_clear(scratch);
    encode_record(ledger, record, scratch);
    TP_TRY(tp_buf_status(scratch, err));
    pthread_mutex_lock(&lock);
    bool written = tp_write_all(ledger->journal_fd, scratch->data, scratch->size);
    tp_status status = written ? TP_OK : tp_fail_errno(err, "write", ledger->path.data);
    pthread_mutex_unlock(&lock);
    return status;
}

void tp_ledger_free(tp_ledger *ledger) {
    close_journal(ledger);
    tp_names_free(&ledger->ids);
    tp_buf_free(&ledger->path);
    free(ledger->records);
    free(ledger->files);
    *ledger = (tp_ledger){0};
}
