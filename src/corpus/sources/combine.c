#include "corpus/sources/combine.h"

#include "base/path.h"
#include "corpus/sources/subsets.h"

#include <stdlib.h>
#include <string.h>

/* Among several, a source's own name may be that of a subset: data/dev, or ljs_audio_text_val_filelist.txt. */
static const char *name_of(const tp_source_part *part, tp_strings *strings) {
    if (part->subset) return part->subset;
    const char *source = part->request.source;
    size_t size = strlen(source);
    while (size > 1 && source[size - 1] == '/') size--;
    const char *path = tp_strings_add(strings, "%.*s", (int)size, source), *name = tp_path_name(path);
    return part->corpus.table_path == source
               ? tp_strings_add(strings, "%.*s", (int)(tp_path_extension(name) - name), name)
               : name;
}

static tp_status move_clips(tp_source_part *part, bool is_alone, tp_source_corpus *corpus, tp_error *err) {
    const char *name = name_of(part, &corpus->strings);
    size_t shared_bytes = tp_subset_shared_bytes(&part->corpus);
    for (size_t i = 0; i < part->corpus.n_clips; i++) {
        tp_source_clip *clip, *from = &part->corpus.clips[i];
        TP_TRY(tp_source_add_clip(corpus, &clip, err));
        *clip = *from;
        from->code = from->message = NULL;
        clip->source = part->source;
        /* The folders come first, so that a source with subsets of its own keeps them whatever it is called. */
        if (clip->place && !is_alone) {
            const char *place = clip->place + shared_bytes;
            clip->place = tp_strings_add(&corpus->strings, "%zu/%.*s%s/", part->source,
                                         (int)(tp_path_name(place) - place), place, name);
        }
    }
    return tp_strings_status(&corpus->strings, err);
}

tp_status tp_source_combine(tp_source_parts *parts, tp_source_corpus *corpus, tp_error *err) {
    if (parts->count == 1) corpus->table_path = parts->items[0].corpus.table_path;
    for (tp_source_part *part = parts->items; part < parts->items + parts->count; part++) {
        TP_TRY(move_clips(part, parts->count == 1, corpus, err));
        for (size_t i = 0; i < part->corpus.warnings.count; i++)
            tp_strings_add(&corpus->warnings, "%s", part->corpus.warnings.items[i]);
    }
    return tp_strings_status(&corpus->warnings, err);
}

typedef struct {
    tp_names paths;     /* of the audio that is accounted for */
    tp_names stretches; /* a path and an offset, for each clip that is kept */
    tp_ints owners;     /* [stretches.count] */
    tp_buf stretch;
} repeats;

static tp_status leave_out_repeats(tp_source_corpus *corpus, repeats *r, tp_error *err) {
    for (size_t i = 0; i < corpus->n_clips; i++) {
        tp_source_clip *clip = &corpus->clips[i];
        size_t index;
        if (clip->audio && !clip->is_unlisted) TP_TRY(tp_names_add(&r->paths, clip->audio, NULL, err));
        if (clip->code) continue;
        tp_buf_clear(&r->stretch);
        tp_buf_printf(&r->stretch, "%s %a", clip->audio, clip->offset_s);
        TP_TRY(tp_buf_status(&r->stretch, err));
        TP_TRY(tp_names_add(&r->stretches, r->stretch.data, &index, err));
        TP_TRY(index == r->owners.count ? tp_ints_push(&r->owners, (int64_t)i, err)
                                        : tp_source_leave_out_repeat(&corpus->clips[r->owners.data[index]], clip, err));
    }
    return TP_OK;
}

static tp_status forget_unlisted(tp_source_corpus *corpus, tp_names *paths, tp_error *err) {
    tp_status status = TP_OK;
    size_t n_kept = 0;
    for (size_t i = 0; i < corpus->n_clips; i++) {
        tp_source_clip clip = corpus->clips[i];
        if (clip.is_unlisted && tp_names_find(paths, clip.audio) != TP_NO_INDEX) {
            free(clip.code);
            free(clip.message);
            continue;
        }
        if (clip.is_unlisted && status == TP_OK) status = tp_names_add(paths, clip.audio, NULL, err);
        corpus->clips[n_kept++] = clip;
    }
    corpus->n_clips = n_kept;
    return status;
}

tp_status tp_source_drop_repeats(tp_source_corpus *corpus, tp_error *err) {
    repeats r = {0};
    tp_status status = leave_out_repeats(corpus, &r, err);
    if (status == TP_OK) status = forget_unlisted(corpus, &r.paths, err);
    tp_names_free(&r.paths);
    tp_names_free(&r.stretches);
    tp_ints_free(&r.owners);
    tp_buf_free(&r.stretch);
    return status;
}
