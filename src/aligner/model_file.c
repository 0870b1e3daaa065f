/* The model as a file: MAGIC, the header below, the units' and the voices' names (each with its NUL), the arrays of
 * tp_acoustic_model in its order, the usual doubt, and a 64-bit hash of all that. Numbers are little-endian and 32 bits
 * wide. */
#include "aligner/model.h"

#include "base/byte_order.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "ttsprep aligner\n"
/* No trained number comes near this, and below it no sum in the search can overflow. */
#define MAX_MAGNITUDE 1e9F
#define USUAL_DOUBT_OF_FORMAT_1 12

/* Raise this when the layout changes, or when the features or states do, since a model then no longer fits them.
 * Format 1 has no stays and no usual doubt. */
enum { FORMAT_VERSION = 2, MAGIC_BYTES = sizeof MAGIC - 1, HASH_BYTES = 8 };

typedef struct {
    uint32_t version, kind, n_units, n_nodes, n_mixtures, n_gaussians, n_voices;
    float trained_s, usual_score;
} header;

tp_status tp_model_encode(const tp_acoustic_model *m, tp_buf *file, tp_error *err) {
    header h = {FORMAT_VERSION,
                m->kind,
                (uint32_t)m->n_units,
                (uint32_t)m->n_nodes,
                (uint32_t)m->n_mixtures,
                m->starts[m->n_mixtures],
                (uint32_t)m->voice_names.count,
                m->trained_s,
                m->usual_score};
    tp_buf_clear(file);
    tp_buf_puts(file, MAGIC);
    tp_buf_append(file, &h, sizeof h);
    tp_buf_append(file, tp_buf_text(&m->unit_names.text), m->unit_names.text.size);
    tp_buf_append(file, tp_buf_text(&m->voice_names.text), m->voice_names.text.size);
    tp_buf_append(file, m->units, h.n_units * sizeof *m->units);
    tp_buf_append(file, m->nodes, h.n_nodes * sizeof *m->nodes);
    tp_buf_append(file, m->starts, (m->n_mixtures + 1) * sizeof *m->starts);
    tp_buf_append(file, m->gaussians, h.n_gaussians * sizeof *m->gaussians);
    for (size_t i = 0; i < m->n_mixtures; i++) tp_buf_append(file, &(float){tp_model_stay(m, i)}, sizeof(float));
    tp_buf_append(file, m->voices, h.n_voices * sizeof *m->voices);
    tp_buf_append(file, &m->usual_doubt, sizeof m->usual_doubt);
    tp_append_le(file, tp_hash_bytes(0, file->data, file->size), HASH_BYTES);
    return tp_buf_status(file, err);
}

typedef struct {
    const char *at, *end;
} reader;

#define fail_damaged(err) tp_fail(err, TP_ERR_USAGE, "bad_aligner_model", "the aligner's model is damaged")

static tp_status take_names(reader *r, size_t count, tp_names *names, tp_error *err) {
    for (size_t i = 0; i < count; i++) {
        const char *end = memchr(r->at, '\0', (size_t)(r->end - r->at));
        if (!end) return fail_damaged(err);
        TP_TRY(tp_names_add(names, r->at, NULL, err));
        r->at = end + 1;
    }
    return names->count == count ? TP_OK : fail_damaged(err);
}

/* `array` is the address of the pointer. */
static tp_status take_array(reader *r, size_t count, size_t item_bytes, void *array, tp_error *err) {
    if (count == 0 || count > (size_t)(r->end - r->at) / item_bytes) return fail_damaged(err);
    void *copy = malloc(count * item_bytes);
    if (!copy) return tp_fail_memory(err);
    memcpy(copy, r->at, count * item_bytes);
    memcpy(array, (const void *)&copy, sizeof copy);
    r->at += count * item_bytes;
    return TP_OK;
}

static bool are_moderate(const void *floats, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(float)) {
        float value;
        memcpy(&value, (const char *)floats + at, sizeof value);
        if (!(fabsf(value) < MAX_MAGNITUDE)) return false;
    }
    return true;
}

/* Every index is in range, and every walk down a tree ends. */
static bool is_sound(const tp_acoustic_model *m, const header *h) {
    bool ok = m->kind <= TP_MODEL_OF_PHONES && m->n_nodes >= m->n_units * TP_N_POSITIONS &&
              m->n_mixtures > TP_UNIT_ANY && m->starts[m->n_mixtures] == h->n_gaussians;
    for (size_t i = 0; i < m->n_mixtures; i++) ok &= m->starts[i] < m->starts[i + 1];
    for (size_t i = 0; i < m->n_mixtures; i++) ok &= tp_model_stay(m, i) > 0 && tp_model_stay(m, i) < 1;
    for (size_t i = 0; i < m->n_nodes; i++) {
        const tp_tree_node *node = &m->nodes[i];
        ok &= node->question == TP_LEAF ? node->next < m->n_mixtures
                                        : node->question < TP_LEAF && node->next > i && node->next < m->n_nodes - 1;
    }
    for (size_t i = 0; i < h->n_voices; i++) ok &= m->voices[i].n_loud >= 0;
    return ok && are_moderate(m->gaussians, h->n_gaussians * sizeof *m->gaussians) &&
           are_moderate(m->voices, h->n_voices * sizeof *m->voices) &&
           are_moderate((float[]){h->trained_s, h->usual_score, m->usual_doubt}, 3 * sizeof(float));
}

static tp_status take_all(reader *r, const header *h, tp_acoustic_model *m, tp_error *err) {
    if (h->n_units < TP_FIRST_PHONE_UNIT || h->n_units > TP_MAX_UNITS) return fail_damaged(err);
    *m = (tp_acoustic_model){.kind = h->kind,
                             .n_units = h->n_units,
                             .n_nodes = h->n_nodes,
                             .n_mixtures = h->n_mixtures,
                             .trained_s = h->trained_s,
                             .usual_score = h->usual_score};
    TP_TRY(take_names(r, h->n_units - TP_FIRST_PHONE_UNIT, &m->unit_names, err));
    TP_TRY(take_names(r, h->n_voices, &m->voice_names, err));
    TP_TRY(take_array(r, m->n_units, sizeof *m->units, (void *)&m->units, err));
    TP_TRY(take_array(r, m->n_nodes, sizeof *m->nodes, (void *)&m->nodes, err));
    TP_TRY(take_array(r, m->n_mixtures + 1, sizeof *m->starts, (void *)&m->starts, err));
    TP_TRY(take_array(r, h->n_gaussians, sizeof *m->gaussians, (void *)&m->gaussians, err));
    if (h->version > 1) TP_TRY(take_array(r, m->n_mixtures, sizeof *m->stays, (void *)&m->stays, err));
    TP_TRY(take_array(r, h->n_voices, sizeof *m->voices, (void *)&m->voices, err));
    m->usual_doubt = USUAL_DOUBT_OF_FORMAT_1;
    if (h->version > 1) {
        if (r->end - r->at != sizeof m->usual_doubt) return fail_damaged(err);
        memcpy(&m->usual_doubt, r->at, sizeof m->usual_doubt);
        r->at = r->end;
    }
    return r->at == r->end && is_sound(m, h) ? TP_OK : fail_damaged(err);
}

tp_status tp_model_decode(const void *bytes, size_t size, tp_acoustic_model *model, tp_error *err) {
    const char *text = bytes;
    header h;
    if (size < MAGIC_BYTES || memcmp(text, MAGIC, MAGIC_BYTES) != 0)
        return tp_fail(err, TP_ERR_USAGE, "bad_aligner_model", "this is not a model of ttsprep's aligner");
    if (size < MAGIC_BYTES + sizeof h + HASH_BYTES) return fail_damaged(err);
    memcpy(&h, text + MAGIC_BYTES, sizeof h);
    if (h.version < 1 || h.version > FORMAT_VERSION)
        return tp_fail(err, TP_ERR_USAGE, "bad_aligner_model",
                       "the aligner's model has format %u, and this version of ttsprep reads up to format %d",
                       h.version, FORMAT_VERSION);
    reader r = {text + MAGIC_BYTES + sizeof h, text + size - HASH_BYTES};
    if (tp_load_le((const uint8_t *)r.end, HASH_BYTES) != tp_hash_bytes(0, text, size - HASH_BYTES))
        return fail_damaged(err);
    return take_all(&r, &h, model, err);
}
