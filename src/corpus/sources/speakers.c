#include "corpus/sources/speakers.h"

#include "base/words.h"

#include <stdlib.h>

typedef struct {
    const char *own;   /* the first speaker that it names itself, or NULL */
    const char *given; /* by --speaker */
} source_speaker;

static tp_status check_names(ttsprep_strings names, tp_error *err) {
    for (size_t i = 0; i < names.count; i++)
        if (!names.items[i][0] || !tp_source_is_utf8(names.items[i]))
            return tp_fail(err, TP_ERR_USAGE, "bad_option", "--speaker: give a name, in UTF-8");
    return TP_OK;
}

/* `found` is [sources.count]. */
static tp_status share_out(const tp_source_corpus *corpus, ttsprep_strings sources, source_speaker *found,
                           tp_error *err) {
    const ttsprep_manifest_options *options = &corpus->request->options;
    ttsprep_strings names = options->speakers;
    size_t n_nameless = 0, first_nameless = 0;
    for (size_t i = 0; i < sources.count; i++) {
        if (found[i].own) continue;
        if (n_nameless == 0) first_nameless = i;
        if (names.count == 1 || n_nameless < names.count)
            found[i].given = names.items[names.count > 1 ? n_nameless : 0];
        n_nameless++;
    }
    if (names.count > 0 && n_nameless == 0)
        return tp_fail(err, TP_ERR_USAGE, "bad_option",
                       "%s: it has speakers of its own, such as \"%s\", and --speaker is for a source without; leave "
                       "that out, or add --speaker-level 0 if all of it is one voice",
                       sources.items[0], found[0].own);
    if (names.count > 1 && names.count != n_nameless)
        return tp_fail(err, TP_ERR_USAGE, "bad_option",
                       "--speaker is given %zu times, but %zu %s no speakers; give it once for each of those, in their "
                       "order, or once for all",
                       names.count, n_nameless, tp_plural(n_nameless, "source has", "sources have"));
    if (names.count > 0 || n_nameless == 0 || sources.count == 1 || options->speaker_level == TTSPREP_NO_SPEAKERS)
        return TP_OK;
    return tp_fail(
        err, TP_ERR_USAGE, "speaker_missing",
        "%s: it names no speaker, so its voice could not be told from those of the other sources, and nothing "
        "was written; give --speaker NAME once for each source without speakers (%zu here), in their order, "
        "or --speaker-level 0 if all the sources are one voice",
        sources.items[first_nameless], n_nameless);
}

/* Corpora that number their speakers from 0 would share them by chance. `owners` is [speakers->count]. */
static tp_status warn_of_shared(tp_source_corpus *corpus, ttsprep_strings sources, tp_names *speakers, tp_ints *owners,
                                tp_error *err) {
    for (size_t i = 0; i < corpus->n_clips && sources.count > 1; i++) {
        const tp_source_clip *clip = &corpus->clips[i];
        size_t index;
        if (clip->code || !clip->speaker) continue;
        TP_TRY(tp_names_add(speakers, clip->speaker, &index, err));
        if (index >= owners->count) {
            TP_TRY(tp_ints_push(owners, (int64_t)clip->source, err));
            continue;
        }
        if ((size_t)owners->data[index] == clip->source) continue;
        tp_strings_add(
            &corpus->warnings,
            "%s and %s both have a speaker \"%s\", and speakers of one name are taken for one voice; if they "
            "are not, rename them in one source",
            sources.items[owners->data[index]], sources.items[clip->source], clip->speaker);
        break;
    }
    return tp_strings_status(&corpus->warnings, err);
}

static tp_status name_speakers(tp_source_corpus *corpus, ttsprep_strings sources, source_speaker *found,
                               tp_error *err) {
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const tp_source_clip *clip = &corpus->clips[i];
        if (!clip->code && !found[clip->source].own) found[clip->source].own = clip->speaker;
    }
    TP_TRY(share_out(corpus, sources, found, err));
    for (size_t i = 0; i < corpus->n_clips; i++) {
        tp_source_clip *clip = &corpus->clips[i];
        if (!clip->speaker) clip->speaker = found[clip->source].given;
        if (!clip->speaker && found[clip->source].own)
            TP_TRY(tp_source_leave_out(clip, "speaker_missing", err,
                                       "%s: it has no speaker, though other clips of its source do; give it one, or "
                                       "give --speaker-level 0",
                                       clip->audio ? clip->audio : sources.items[clip->source]));
    }
    return TP_OK;
}

tp_status tp_source_name_speakers(tp_source_corpus *corpus, ttsprep_strings sources, tp_error *err) {
    TP_TRY(check_names(corpus->request->options.speakers, err));
    tp_names speakers = {0};
    tp_ints owners = {0};
    source_speaker *found = calloc(sources.count + 1, sizeof *found);
    tp_status status = found ? warn_of_shared(corpus, sources, &speakers, &owners, err) : tp_fail_memory(err);
    if (found && status == TP_OK) status = name_speakers(corpus, sources, found, err);
    free(found);
    tp_names_free(&speakers);
    tp_ints_free(&owners);
    return status;
}
