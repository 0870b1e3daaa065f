#include "pipeline/listed.h"

#include "core/utf8.h"
#include "layouts/fastpitch_dle.h"
#include "layouts/fastspeech2.h"
#include "layouts/lists.h"

#include <string.h>

enum { MAX_SYMBOLS_SHOWN = 60 };

static tp_status check_sources(const tp_build *build, tp_error *err) {
    if (build->settings->layout == TP_LAYOUT_FASTSPEECH2 && !build->has_durations)
        return tp_fail(err, TP_ERR_USAGE, "no_alignments",
                       "FastSpeech 2 trains on stored durations, and no entry has any; give durations=align "
                       "lexicon=FILE, or alignments=FOLDER");
    if (build->settings->layout == TP_LAYOUT_FASTPITCH_DLE &&
        (build->token_source != TP_TOKENS_TEXT || build->settings->lexicon))
        return tp_fail(err, TP_ERR_USAGE, "no_tokens",
                       "layout=fastpitch_dle takes its tokens from the characters of the text; use a character "
                       "tokenizer, without lexicon= or \"tokens\" in the manifest");
    return TP_OK;
}

static bool is_known(const tp_build *build, const char *symbol) {
    if (build->settings->layout == TP_LAYOUT_FASTSPEECH2) return tp_fs2_has_phone(symbol);
    bool is_special = symbol[0] == '<' && symbol[1]; /* <pad> and its like, which no text gives */
    return is_special || tp_dle_has_character(symbol);
}

/* Both trainers drop a symbol that they lack, and then have fewer tokens than durations or columns of the prior. */
static tp_status check_symbols(const tp_build *build, tp_error *err) {
    const tp_names *names = &build->symbols.names;
    tp_buf list = {0};
    size_t n_unknown = 0;
    for (size_t i = 0; i < names->count; i++)
        if (!is_known(build, tp_names_at(names, i)) && n_unknown++ <= MAX_SYMBOLS_SHOWN)
            tp_buf_printf(&list, " %.*s", TP_CUT(n_unknown > MAX_SYMBOLS_SHOWN ? "..." : tp_names_at(names, i), 16));
    bool is_fs2 = build->settings->layout == TP_LAYOUT_FASTSPEECH2;
    tp_status status = tp_buf_status(&list, err);
    if (status == TP_OK && n_unknown > 0)
        status = tp_fail(err, TP_ERR_USAGE, "symbol_not_in_trainer",
                         "the trainer has no symbol for%s, and would drop them and crash; use %s, or add them to its "
                         "text/symbols.py and give symbols=FILE with all its %s, one per line",
                         list.data,
                         is_fs2 && build->aligning ? "lexicon=FILE of ARPAbet or pinyin, and no tokenizer"
                         : is_fs2                  ? "ARPAbet or pinyin"
                                                   : "EnglishCharsTokenizer with this layout's punctuation",
                         is_fs2 ? "phones" : "characters");
    tp_buf_free(&list);
    return status;
}

tp_status tp_listed_plan(tp_build *build, tp_error *err) {
    if (tp_layout_is_nemo(build->settings->layout)) return TP_OK;
    TP_TRY(check_sources(build, err));
    if (!build->settings->symbols) TP_TRY(check_symbols(build, err));
    tp_ints *names = &build->symbol_names;
    TP_TRY(tp_ints_resize(names, (size_t)build->symbols.size, err));
    for (size_t id = 0; id < names->count; id++) names->data[id] = -1;
    for (size_t i = build->symbols.names.count; i-- > 0;) names->data[build->symbols.ids.data[i]] = (int64_t)i;
    return TP_OK;
}

const char *tp_listed_symbol(const tp_build *build, int64_t id) {
    int64_t index = id >= 0 && (size_t)id < build->symbol_names.count ? build->symbol_names.data[id] : -1;
    return index < 0 ? "" : tp_names_at(&build->symbols.names, (size_t)index);
}

static tp_status check_spelling(const tp_build *build, const tp_utterance *u, tp_error *err) {
    if (!tp_list_can_hold(tp_item_id(build, u->item)))
        return tp_fail(err, TP_ERR_DATA, "bad_name",
                       "%s: the trainer's lists cannot hold the \"|\" or control character in this name; rename it",
                       u->entry.audio_filepath);
    for (size_t i = 0; i < u->tokens.count; i++) {
        const char *symbol = tp_listed_symbol(build, u->tokens.data[i]);
        bool is_space = build->settings->layout == TP_LAYOUT_FASTPITCH_DLE && strcmp(symbol, " ") == 0;
        if (!is_space && !tp_list_can_hold_phone(symbol))
            return tp_fail(err, TP_ERR_DATA, "bad_name",
                           "%s: the trainer's lists cannot hold the token \"%s\"; use names without spaces, braces or "
                           "\"|\"",
                           u->entry.audio_filepath, symbol);
    }
    return TP_OK;
}

static bool is_silence(const tp_build *build, int64_t id) {
    const char *symbol = tp_listed_symbol(build, id);
    return tp_fs2_is_silence(symbol) || tp_label_is_pause(symbol);
}

/* The cut falls on the frame grid, and leaves the most samples that give just the tokens' frames. */
static tp_status drop_outer_pauses(const tp_build *build, tp_utterance *u, tp_error *err) {
    size_t first = 0, end = u->tokens.count;
    int64_t n_frames_before = 0, n_frames = u->n_frames;
    for (; first < end && is_silence(build, u->tokens.data[first]); first++)
        n_frames_before += u->durations.data[first];
    while (first < end && is_silence(build, u->tokens.data[end - 1])) n_frames -= u->durations.data[--end];
    n_frames -= n_frames_before;
    int64_t start = n_frames_before * build->grid.hop_samples, n_samples = n_frames * build->grid.hop_samples - 1;
    if (n_samples > u->facts.n_samples - start) n_samples = u->facts.n_samples - start;
    if (n_samples < tp_grid_min_samples(&build->grid) || (int64_t)(end - first) > n_frames)
        return tp_fail(
            err, TP_ERR_DATA, "too_short",
            "%s: without the pauses at its ends, which FastSpeech 2 drops, it has %zu tokens in %lld frames; "
            "check its alignment, or remove the entry",
            u->entry.audio_filepath, end - first, (long long)n_frames);
    u->tokens.count = u->durations.count = end - first;
    memmove(u->tokens.data, u->tokens.data + first, u->tokens.count * sizeof *u->tokens.data);
    memmove(u->durations.data, u->durations.data + first, u->durations.count * sizeof *u->durations.data);
    u->facts.n_cut_before = start;
    u->facts.n_cut_after = u->facts.n_samples - start - n_samples;
    u->n_frames = tp_grid_frames(&build->grid, n_samples);
    return TP_OK;
}

tp_status tp_listed_take_tokens(const tp_build *build, tp_utterance *u, tp_error *err) {
    if (tp_layout_is_nemo(build->settings->layout)) return TP_OK;
    if (build->settings->layout == TP_LAYOUT_FASTSPEECH2) TP_TRY(drop_outer_pauses(build, u, err));
    return check_spelling(build, u, err);
}

tp_status tp_listed_take_means(const tp_build *build, tp_utterance *u, tp_floats *scratch, tp_error *err) {
    if (build->settings->layout != TP_LAYOUT_FASTSPEECH2) return TP_OK;
    if (u->computed & TP_BIT(TP_FILE_TOKEN_ENERGY))
        tp_fs2_token_means(u->floats[TP_FILE_ENERGY].data, &u->durations, u->floats[TP_FILE_TOKEN_ENERGY].data);
    if (!(u->computed & TP_BIT(TP_FILE_TOKEN_PITCH))) return TP_OK;
    TP_TRY(tp_floats_resize(scratch, (size_t)u->n_frames, err));
    memcpy(scratch->data, u->floats[TP_FILE_PITCH].data, scratch->count * sizeof *scratch->data);
    if (!tp_fs2_fill_unvoiced(scratch->data, u->n_frames))
        return tp_fail(err, TP_ERR_DATA, "no_voiced_frames",
                       "%s: fewer than two frames have a pitch, and FastSpeech 2 needs one for every token; check that "
                       "it is speech, within pitch_fmin to pitch_fmax",
                       u->entry.audio_filepath);
    tp_fs2_token_means(scratch->data, &u->durations, u->floats[TP_FILE_TOKEN_PITCH].data);
    return TP_OK;
}
