#include "trainers/nemo/names.h"

#include "base/path.h"

#include <string.h>

static const char *const type_names[TP_N_TYPES] = {"log_mel",  "durations",      "align_prior_matrix", "pitch",
                                                   "energy",   "speaker_id",     "lm_tokens",          "voiced_mask",
                                                   "p_voiced", "reference_audio"};

tp_sup_data_type tp_sup_data_type_of(const char *name) {
    tp_sup_data_type type = 0;
    while (type < TP_N_TYPES && strcmp(name, type_names[type]) != 0) type++;
    return type;
}

void tp_put_sup_data_types(tp_buf *out, unsigned types) {
    tp_buf_putc(out, '[');
    for (int type = 0; type < TP_N_TYPES; type++)
        if (types & TP_BIT(type)) tp_buf_printf(out, "%s%s", types & (TP_BIT(type) - 1) ? "," : "", type_names[type]);
    tp_buf_putc(out, ']');
}

void tp_nemo_clean_path(const char *path, tp_buf *out) {
    bool needs_slash = path[0] == '/';
    for (size_t size; *(path += strspn(path, "/")); path += size) {
        size = strcspn(path, "/");
        if (size == 1 && path[0] == '.') continue;
        if (needs_slash) tp_buf_putc(out, '/');
        tp_buf_append(out, path, size);
        needs_slash = true;
    }
}

/* A base is kept with its final slash, so that it is a plain prefix of the paths below it. */
void tp_nemo_narrow_base(tp_buf *base, const char *clean_path, bool is_first) {
    if (is_first) {
        tp_buf_clear(base);
        tp_buf_puts(base, clean_path);
    }
    const char *text = tp_buf_text(base);
    size_t size = 0;
    for (size_t i = 0; text[i] && text[i] == clean_path[i]; i++)
        if (text[i] == '/') size = i + 1;
    tp_buf_truncate(base, size);
}

void tp_nemo_cache_name(const char *base, const char *clean_path, tp_buf *out) {
    const char *end = tp_path_extension(clean_path);
    for (const char *at = clean_path + strlen(base); at < end; at++) tp_buf_append(out, *at == '/' ? "_" : at, 1);
}
