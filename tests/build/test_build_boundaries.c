/* Stored durations against their label files, which are read here without the library's readers. */
#include "audio/audio.h"
#include "build/corpus.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LABELS = 512 };

#define HOP_S ((double)HOP_SAMPLES / RATE_HZ)
#define HALF_HOP_S (HOP_S / 2 + 1e-9)

typedef struct {
    double start_s, end_s;
    char name[32];
} label;

typedef struct {
    label items[MAX_LABELS];
    size_t count;
} labels;

static void add_label(labels *all, double start_s, double end_s, const char *name, const char *stops) {
    check(all->count < MAX_LABELS, "too many labels");
    label *added = &all->items[all->count++];
    *added = (label){start_s, end_s};
    snprintf(added->name, sizeof added->name, "%.*s", (int)strcspn(name, stops), name);
}

static const char *after(const char *text, const char *mark) {
    const char *found = strstr(text, mark);
    check(found, "no %s in the labels", mark);
    return found + strlen(mark);
}

static void read_textgrid(const char *text, const char *tier, labels *all) {
    const char *at = after(after(text, test_format("name = \"%s\"", tier)), "intervals: size =");
    for (long n = strtol(at, NULL, 10); n > 0; n--) {
        double start_s = strtod(at = after(at, "xmin ="), NULL), end_s = strtod(at = after(at, "xmax ="), NULL);
        add_label(all, start_s, end_s, at = after(at, "text = \""), "\"");
    }
}

static void read_lab(const char *text, labels *all) {
    for (char *at = (char *)text; *at; at = (char *)after(at, "\n")) {
        double start_s = strtod(at, &at) / 1e7, end_s = strtod(at, &at) / 1e7;
        add_label(all, start_s, end_s, at + 1, "\n");
    }
}

static void read_ctm(const char *text, const char *id, labels *all) {
    const char *start = test_format("%s 1 ", id);
    for (char *at = strstr(text, start); at && strncmp(at, start, strlen(start)) == 0; at = (char *)after(at, "\n")) {
        double start_s = strtod(at + strlen(start), &at), length_s = strtod(at, &at);
        add_label(all, start_s, start_s + length_s, at + 1, "\n");
    }
}

static bool is_pause(const char *name) {
    return !*name || strcmp(name, "sil") == 0 || strcmp(name, "sp") == 0 || strcmp(name, "pau") == 0;
}

/* The part of the labelled recording that was written. */
typedef struct {
    const char *id;
    double start_s, length_s;
    int64_t n_frames;
} kept_audio;

/* A time that was cut away goes to the nearer end. */
static bool meets(const kept_audio *kept, int64_t frame, double label_s) {
    double time_s = fmax(0, label_s - kept->start_s);
    if (time_s >= kept->length_s - 0.5 / RATE_HZ) return frame == kept->n_frames;
    return fabs((double)frame * HOP_S - time_s) <= HALF_HOP_S;
}

static bool meets_any(const kept_audio *kept, int64_t frame, const labels *all) {
    for (size_t i = 0; i < all->count; i++)
        if (meets(kept, frame, all->items[i].start_s) || meets(kept, frame, all->items[i].end_s)) return true;
    return false;
}

/* Spoken labels must be the spoken tokens, one for one. Gives the number of inner boundaries. */
static int64_t expect_boundaries(const char *dir, const cJSON *symbols, const kept_audio *kept, const labels *all) {
    tp_tensor tokens = test_read_tensor(dir, "tokens", kept->id);
    const int64_t *ids = tokens.data, *durations = test_read_tensor(dir, "durations", kept->id).data;
    int64_t n_tokens = tokens.shape[0], start = 0;
    size_t next = 0;
    for (int64_t i = 0; i < n_tokens; start += durations[i++]) {
        const char *name = symbol_named_by(symbols, ids[i]);
        check(i == 0 || meets_any(kept, start, all), "%s: token %d starts at no label", kept->id, (int)i);
        if (is_pause(name)) continue;
        while (next < all->count && is_pause(all->items[next].name)) next++;
        check(next < all->count, "%s: token %d has no label", kept->id, (int)i);
        const label *own = &all->items[next++];
        assert_string_equal(name, own->name);
        check(meets(kept, start, own->start_s), "%s: token %d starts at frame %d, its label at %.4f s", kept->id,
              (int)i, (int)start, own->start_s - kept->start_s);
        check(i + 1 == n_tokens || meets(kept, start + durations[i], own->end_s),
              "%s: token %d ends at frame %d, its label at %.4f s", kept->id, (int)i, (int)(start + durations[i]),
              own->end_s - kept->start_s);
    }
    for (; next < all->count; next++) check(is_pause(all->items[next].name), "%s: label %zu is lost", kept->id, next);
    return n_tokens - 1;
}

/* Finds the written samples among those that an untrimmed build wrote. */
static kept_audio find_kept(const char *dir, const char *untrimmed_dir, const char *id) {
    static tp_floats part, whole;
    tp_error err;
    tp_audio_info info;
    assert_ok(tp_audio_read(test_format("%s/audio/%s.wav", dir, id), NULL, &part, &info, &err));
    kept_audio kept = {id, 0, (double)part.count / RATE_HZ, 1 + (int64_t)part.count / HOP_SAMPLES};
    if (!untrimmed_dir) return kept;
    assert_ok(tp_audio_read(test_format("%s/audio/%s.wav", untrimmed_dir, id), NULL, &whole, &info, &err));
    const float *found = memmem(whole.data, whole.count * sizeof(float), part.data, part.count * sizeof(float));
    check(found, "%s: the trimmed audio is no part of the whole", id);
    kept.start_s = (double)(found - whole.data) / RATE_HZ;
    return kept;
}

typedef struct {
    const char *tier; /* for TextGrids */
    const char *ctm;  /* its text, or NULL to read each entry's alignment_filepath */
    const char *untrimmed_dir;
} reference;

/* Gives the number of clips whose start was trimmed. */
static int expect_corpus(corpus c, reference truth, int n_entries) {
    static labels all;
    const cJSON *entries = test_read_jsonl(c.dir, "manifest.jsonl"), *symbols = test_read_json(c.dir, "symbols.json");
    int64_t n_boundaries = 0;
    int n_moved = 0;
    assert_int_equal(cJSON_GetArraySize(entries), n_entries);
    expect_invariant(c.dir);
    for (const cJSON *entry = entries->child; entry; entry = entry->next) {
        kept_audio kept = find_kept(c.dir, truth.untrimmed_dir, id_of(entry));
        const char *text =
            test_read(test_format("%s/%s", c.in, test_text_at(entry, "source/alignment_filepath")), NULL);
        all.count = 0;
        if (truth.ctm)
            read_ctm(truth.ctm, kept.id, &all);
        else if (truth.tier)
            read_textgrid(text, truth.tier, &all);
        else
            read_lab(text, &all);
        n_boundaries += expect_boundaries(c.dir, symbols, &kept, &all);
        n_moved += kept.start_s > 0;
    }
    print_message("%lld boundaries in %d clips, %d trimmed at the start\n", (long long)n_boundaries, n_entries,
                  n_moved);
    assert_true(n_boundaries >= n_entries);
    return n_moved;
}

/* `features` keeps a large corpus quick, and `top_db` is low enough to trim some of its clips. */
static void expect_trimmed_or_not(const char *manifest, const char *tier, int n_entries, const char *features,
                                  const char *top_db) {
    corpus whole = corpus_at(manifest), trimmed = corpus_at(manifest);
    build(whole, 0, features);
    expect_corpus(whole, (reference){tier}, n_entries);
    build(trimmed, 0, features, "trim=true", top_db);
    assert_true(expect_corpus(trimmed, (reference){tier, .untrimmed_dir = whole.dir}, n_entries) >= 2);
}

static void test_samples(void **state) {
    (void)state;
    expect_trimmed_or_not(test_source_path("data-samples/manifest.jsonl"), "phones", 10, "features=[energy]",
                          "trim_top_db=60");
}

static void test_samples_by_folder_and_word(void **state) {
    (void)state;
    corpus c = corpus_at(test_source_path("data-samples/manifest.jsonl"));
    build(c, 0, "features=[]", test_format("alignments=%s", c.in), "alignment_tier=words");
    expect_corpus(c, (reference){"words"}, 10);
}

static void test_ljspeech(void **state) {
    (void)state;
    expect_trimmed_or_not(test_data_path("ljspeech/manifest.jsonl"), "phones", 24,
                          "features=[log_mel,pitch,energy,align_prior_matrix]", "trim_top_db=12");
}

static void test_ljspeech_by_folder(void **state) {
    (void)state;
    corpus c = corpus_at(test_data_path("ljspeech/manifest.jsonl"));
    build(c, 0, "features=[]", test_format("alignments=%s/textgrid", c.in));
    expect_corpus(c, (reference){"phones"}, 24);
}

static void test_arctic(void **state) {
    (void)state;
    expect_trimmed_or_not(test_data_path("arctic_slt/manifest.jsonl"), NULL, 593, "features=[]", "trim_top_db=35");
}

static void test_arctic_words(void **state) {
    (void)state;
    corpus c = corpus_at(test_data_path("arctic_slt/manifest.jsonl"));
    const char *ctm = test_format("%s/words.ctm", c.in);
    expect_counts(build(c, 0, "features=[]", test_format("alignments=%s", ctm)), 555, 0, 0, 38);
    for (const cJSON *line = test_read_jsonl(c.dir, "rejected.jsonl")->child; line; line = line->next)
        assert_string_equal(test_text_at(line, "code"), "alignment_missing");
    expect_corpus(c, (reference){.ctm = test_read(ctm, NULL)}, 555);
}

static void test_emu(void **state) {
    (void)state;
    corpus c = corpus_at(test_data_path("emu_ae/manifest.jsonl"));
    build(c, 0, "alignment_tier=Phonetic");
    expect_corpus(c, (reference){"Phonetic"}, 7);
}

static void test_mixed_loses_no_language(void **state) {
    (void)state;
    corpus c = corpus_at(test_data_path("mixed/manifest.jsonl"));
    const cJSON *report = build(c, 0);
    expect_counts(report, 10, 0, 0, 0);
    assert_string_equal(compact(test_at(report, "dropped_characters")), "{}");
    expect_invariant(c.dir);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_samples),  cmocka_unit_test(test_samples_by_folder_and_word),
        cmocka_unit_test(test_ljspeech), cmocka_unit_test(test_ljspeech_by_folder),
        cmocka_unit_test(test_arctic),   cmocka_unit_test(test_arctic_words),
        cmocka_unit_test(test_emu),      cmocka_unit_test(test_mixed_loses_no_language),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
