#include "commands/segment/texts.h"

#include "base/path.h"
#include "text/language.h"

#include <string.h>
#include <strings.h>

static tp_status make_key(tp_text_finder *f, const char *path, const char *name, const char *end, tp_error *err) {
    tp_buf_clear(&f->key);
    tp_buf_printf(&f->key, "%.*s%.*s", (int)(tp_path_name(path) - path), path, (int)(end - name), name);
    return tp_buf_status(&f->key, err);
}

static tp_status link_file(tp_text_finder *f, size_t index, const char *stem_end, tp_error *err) {
    const tp_source_file *file = &f->files.items[index];
    size_t stem;
    TP_TRY(make_key(f, file->path, file->stem, stem_end, err));
    TP_TRY(tp_names_add(&f->stems, f->key.data, &stem, err));
    if (stem == f->lasts.count) TP_TRY(tp_ints_push(&f->lasts, -1, err));
    TP_TRY(tp_ints_push(&f->links, (int64_t)index, err));
    TP_TRY(tp_ints_push(&f->links, f->lasts.data[stem], err));
    f->lasts.data[stem] = (int64_t)f->links.count - 2;
    return TP_OK;
}

static tp_status list_folder_of(tp_text_finder *f, const char *audio, tp_error *err) {
    size_t first = f->files.count;
    TP_TRY(tp_path_folder(audio, &f->name, err));
    TP_TRY(tp_source_list(&f->files, f->name.data, false, &f->none, err));
    for (size_t i = first; i < f->files.count; i++) {
        const char *stem = f->files.items[i].stem;
        if (f->files.items[i].is_audio) continue;
        TP_TRY(link_file(f, i, stem + strlen(stem), err));
        if (*tp_path_extension(stem)) TP_TRY(link_file(f, i, tp_path_extension(stem), err));
    }
    return TP_OK;
}

enum {
    N_EXTENSIONS = 4,
    OWN = 0,
    IN_THE_LANGUAGE = 2 * N_EXTENSIONS,
    IN_A_LANGUAGE = 4 * N_EXTENSIONS,
    UNRELATED = 99
};

/* Lower is better. `middle` stands between the recording's stem and the text's extension. */
static int rank_of(const tp_source_file *text, const char *middle, const char *audio, const char *language) {
    static const char *const extensions[N_EXTENSIONS] = {".txt", ".srt", ".vtt", ".lab"};
    int rank = 0;
    while (rank + 1 < N_EXTENSIONS && strcasecmp(tp_path_extension(text->name), extensions[rank]) != 0) rank++;
    if (!*middle || strcasecmp(middle, tp_path_extension(audio)) == 0) return OWN + 2 * rank + (*middle != '\0');
    tp_language tag = tp_language_of(middle + 1);
    if (!tag.code[0] || tp_source_has_audio_extension(text->stem)) return UNRELATED;
    return (tp_language_is(tp_language_of(language), tag.code) ? IN_THE_LANGUAGE : IN_A_LANGUAGE) + 2 * rank;
}

tp_status tp_text_find(tp_text_finder *f, const char *audio, const char *language, const char **path, tp_error *err) {
    *path = NULL;
    TP_TRY(list_folder_of(f, audio, err));
    TP_TRY(tp_source_fold_name(tp_path_name(audio), &f->name, err));
    size_t stem_bytes = (size_t)(tp_path_extension(f->name.data) - f->name.data);
    TP_TRY(make_key(f, audio, f->name.data, f->name.data + stem_bytes, err));
    size_t stem = tp_names_find(&f->stems, f->key.data);
    const char *rival = NULL;
    int best = UNRELATED;
    for (int64_t at = stem == TP_NO_INDEX ? -1 : f->lasts.data[stem]; at >= 0; at = f->links.data[at + 1]) {
        const tp_source_file *text = &f->files.items[f->links.data[at]];
        int rank = rank_of(text, text->stem + stem_bytes, audio, language);
        if (rank > best || rank == UNRELATED) continue;
        rival = rank == best ? *path : NULL;
        *path = text->path;
        best = rank;
    }
    if (!rival || best < IN_A_LANGUAGE) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "ambiguous_path",
                   "%s: its text may be %s or %s; name the language that is spoken, as in language=en, or remove one",
                   audio, tp_path_name(*path), tp_path_name(rival));
}

void tp_text_finder_free(tp_text_finder *f) {
    tp_source_files_free(&f->files);
    tp_names_free(&f->stems);
    tp_ints_free(&f->lasts);
    tp_ints_free(&f->links);
    tp_strings_free(&f->none);
    tp_buf_free(&f->name);
    tp_buf_free(&f->key);
}
