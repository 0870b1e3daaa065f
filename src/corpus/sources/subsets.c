#include "corpus/sources/subsets.h"

#include "base/words.h"

#include <ctype.h>
#include <string.h>

/* What a word says. "eval" is the validation set, unless there is another: it is then the test set, as in Kaldi. */
enum { EVAL = TP_N_SUBSETS, QUALIFIER, OTHER };

static const char *const subset_names[TP_N_SUBSETS] = {"train", "dev", "test"};

static const char *const words[OTHER] = {[TP_SUBSET_TRAIN] = " train training trainset traindata ",
                                         [TP_SUBSET_DEV] =
                                             " dev devel development devset val valid validation valset validset ",
                                         [TP_SUBSET_TEST] = " test testing testset testdata ",
                                         [EVAL] = " eval evaluation evalset ",
                                         [QUALIFIER] = " audio clean clips data files noisy other set split wav wavs "};

static bool is_in_word(char c) {
    return isalpha((unsigned char)c) || (unsigned char)c > 127;
}

static int kind_of_word(const char *word, size_t size) {
    int kind = 0;
    while (kind < OTHER && !tp_word_is_listed(word, size, words[kind])) kind++;
    return kind;
}

/* The last word that names a subset decides, as in cv-valid-train. With `is_strict`, an unknown word gives OTHER. */
static int kind_of_name(const char *name, bool is_strict) {
    int result = OTHER;
    for (const char *end = name + strcspn(name, "/\\"); name < end;) {
        size_t size = 0;
        while (is_in_word(name[size])) size++;
        int kind = size ? kind_of_word(name, size) : QUALIFIER;
        if (kind == OTHER && is_strict) return OTHER;
        if (kind < QUALIFIER) result = kind;
        name += size ? size : 1;
    }
    return result;
}

bool tp_subset_is_named(const char *name) {
    return kind_of_name(name, true) != OTHER;
}

bool tp_subset_mentions_train(const char *name) {
    return kind_of_name(name, false) == TP_SUBSET_TRAIN;
}

bool tp_subset_mentions_dev(const char *name) {
    int kind = kind_of_name(name, false);
    return kind == TP_SUBSET_DEV || kind == EVAL;
}

/* The outermost folder that names a subset decides. */
static int kind_of_path(const char *path, bool is_strict) {
    for (const char *slash; (slash = strpbrk(path, "/\\")); path = slash + 1) {
        int kind = kind_of_name(path, is_strict);
        if (kind != OTHER) return kind;
    }
    return OTHER;
}

/* TP_N_SUBSETS for "all", or for a name that is none. */
static tp_subset subset_of_option(const char *option) {
    tp_subset subset = TP_SUBSET_TRAIN;
    while (option && subset < TP_N_SUBSETS && strcmp(option, subset_names[subset]) != 0) subset++;
    return subset;
}

tp_status tp_subset_check_option(const char *option, tp_error *err) {
    if (!option || subset_of_option(option) < TP_N_SUBSETS || strcmp(option, "all") == 0) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_option", "--subset %s: give train, dev, test or all", option);
}

size_t tp_subset_shared_bytes(const tp_source_corpus *corpus) {
    const char *first = NULL;
    size_t size = SIZE_MAX;
    for (size_t i = 0; i < corpus->n_clips; i++) {
        const char *place = corpus->clips[i].place;
        if (!place) continue;
        if (!first) first = place;
        size_t shared = tp_source_shared_folder_bytes(first, place);
        if (shared < size) size = shared;
    }
    return size;
}

/* Gives whether the clips are in more than one subset. Beside a train folder, "my_test" is taken for a subset too. */
static bool assign(tp_source_corpus *corpus) {
    size_t start = tp_subset_shared_bytes(corpus);
    bool has_strictly[OTHER + 1] = {0}, has_loosely[OTHER + 1] = {0}, has[TP_N_SUBSETS] = {0};
    for (size_t i = 0; i < corpus->n_clips; i++) {
        if (!corpus->clips[i].place) continue;
        has_strictly[kind_of_path(corpus->clips[i].place + start, true)] = true;
        has_loosely[kind_of_path(corpus->clips[i].place + start, false)] = true;
    }
    bool is_strict = !has_loosely[TP_SUBSET_TRAIN], has_dev = (is_strict ? has_strictly : has_loosely)[TP_SUBSET_DEV];
    for (size_t i = 0; i < corpus->n_clips; i++) {
        tp_source_clip *clip = &corpus->clips[i];
        if (!clip->place) continue;
        int kind = kind_of_path(clip->place + start, true);
        if (kind == OTHER) kind = kind_of_path(clip->place + start, is_strict);
        if (kind == EVAL) kind = has_dev ? TP_SUBSET_TEST : TP_SUBSET_DEV;
        clip->subset = kind == OTHER ? TP_SUBSET_TRAIN : (tp_subset)kind;
        has[clip->subset] = true;
    }
    return has[TP_SUBSET_TRAIN] + has[TP_SUBSET_DEV] + has[TP_SUBSET_TEST] > 1;
}

static tp_status leave_out(tp_source_clip *clip, tp_subset wanted, tp_error *err) {
    const char *name = subset_names[clip->subset];
    bool could_validate = wanted == TP_SUBSET_TRAIN && clip->subset == TP_SUBSET_DEV;
    clip->is_held_out |= !clip->code;
    return tp_source_leave_out(clip, TP_HELD_OUT, err,
                               "%s: it is in the corpus's %s subset; %s--subset %s writes that alone, and --subset all "
                               "disregards the subsets",
                               clip->audio, name, could_validate ? "--val FILE validates on it, " : "", name);
}

tp_status tp_source_hold_out(tp_source_corpus *corpus, bool *is_divided, tp_error *err) {
    const ttsprep_manifest_options *options = &corpus->request->options;
    tp_subset wanted = subset_of_option(options->subset);
    bool has_subsets = wanted < TP_N_SUBSETS && assign(corpus), has_wanted = false;
    *is_divided = has_subsets && wanted == TP_SUBSET_TRAIN;
    if (!has_subsets && wanted != TP_SUBSET_TRAIN && wanted < TP_N_SUBSETS)
        return tp_fail(err, TP_ERR_USAGE, "bad_option", "%s: it is not divided into subsets; leave out --subset",
                       corpus->request->source);
    for (size_t i = 0; i < corpus->n_clips; i++) {
        tp_source_clip *clip = &corpus->clips[i];
        bool validates = *is_divided && clip->subset == TP_SUBSET_DEV && options->validation_output;
        if (!has_subsets || clip->subset == wanted) {
            clip->subset = TP_SUBSET_TRAIN;
            has_wanted |= !clip->code;
        } else if (!validates) {
            TP_TRY(leave_out(clip, wanted, err));
        }
    }
    if (has_wanted || !has_subsets) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "no_entries",
                   "%s: no usable clip is in its %s subset, so nothing was written; choose another with --subset, or "
                   "give --subset all",
                   corpus->request->source, subset_names[wanted]);
}
