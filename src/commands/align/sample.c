#include "commands/align/sample.h"

#include "audio/audio.h"
#include "base/hash.h"
#include "base/words.h"
#include "commands/align/long.h"
#include "commands/align/readings.h"
#include "store/sources.h"

#include <stdlib.h>
#include <string.h>

/* Clips are read this many at a time, until there are enough. It must not follow the number of threads. */
enum { BATCH = 128, MIN_FRAMES_PER_PHONE = 2 };

typedef struct {
    uint64_t turn;    /* how many of its speaker's clips come before it */
    uint64_t shuffle; /* decides which those are */
    size_t item;
} candidate;

typedef struct {
    const tp_corpus *corpus;
    tp_simd simd;
    tp_decoded *decoded;
    candidate *candidates;
    size_t n_candidates, n_read, n_left_out;
    tp_training_clip *batch;
    tp_error *faults; /* [BATCH] */
    tp_buf first_fault;
    bool with_long_entries;
    tp_ints long_items;
} sampler;

static int compare_candidates(const void *a, const void *b) {
    const candidate *x = a, *y = b;
    if (x->turn != y->turn) return x->turn < y->turn ? -1 : 1;
    return x->shuffle != y->shuffle ? (x->shuffle < y->shuffle ? -1 : 1) : (x->item > y->item) - (x->item < y->item);
}

static tp_status order_candidates(sampler *s, tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    size_t n_speakers = 1;
    for (size_t i = 0; i < corpus->n_items; i++) {
        if (corpus->items[i].outcome != TP_PENDING) continue;
        s->candidates[s->n_candidates++] = (candidate){0, tp_hash_int(0, (int64_t)i), i};
        if (corpus->items[i].speaker >= (int64_t)n_speakers - 1) n_speakers = (size_t)corpus->items[i].speaker + 2;
    }
    uint32_t *turns = calloc(n_speakers, sizeof *turns);
    if (!turns) return tp_fail_memory(err);
    qsort(s->candidates, s->n_candidates, sizeof *s->candidates, compare_candidates);
    for (size_t i = 0; i < s->n_candidates; i++)
        s->candidates[i].turn = turns[corpus->items[s->candidates[i].item].speaker + 1]++;
    qsort(s->candidates, s->n_candidates, sizeof *s->candidates, compare_candidates);
    free(turns);
    return TP_OK;
}

/* Before decoding, so that a corpus of whole chapters is refused quickly. */
static tp_status check_length(const tp_aligner_input *input, tp_error *err) {
    const tp_entry *entry = &input->entry;
    double seconds = entry->duration_s;
    if (!entry->has_offset || !entry->has_duration) {
        tp_audio_info info;
        TP_TRY(tp_audio_probe(input->path.data, &info, err));
        seconds = (double)info.n_samples / info.rate_hz - (entry->has_offset ? entry->offset_s : 0);
    }
    if (seconds <= TP_MAX_TRAINING_CLIP_S) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "audio_too_long", "%s: it lasts over %d s", entry->audio_filepath,
                   TP_MAX_TRAINING_CLIP_S);
}

static tp_status load(const sampler *s, const tp_item *item, tp_aligner_input *input, tp_training_clip *clip,
                      tp_error *err) {
    const tp_corpus *corpus = s->corpus;
    TP_TRY(tp_aligner_input_read(corpus, item, input, err));
    TP_TRY(check_length(input, err));
    if (s->decoded->keeping != TP_KEEPS_NOTHING)
        TP_TRY(tp_store_identify_source(corpus->store, tp_item_record(corpus, item), input->path.data,
                                        tp_entry_part(&input->entry), &(bool){0}, err));
    TP_TRY(tp_aligner_input_analyse(corpus, s->decoded, true, input, s->simd, &clip->cepstra, err));
    const tp_pronunciation *t = &input->transcript.pronunciation;
    size_t n_phones = 0, n_unknown = 0;
    for (const tp_word *word = t->words; word < t->words + t->n_words; word++) {
        n_phones += t->variants[word->first_variant].n_phones;
        n_unknown += word->n_letters > 0;
    }
    if (clip->cepstra.n_frames < (int64_t)n_phones * MIN_FRAMES_PER_PHONE)
        return tp_fail(err, TP_ERR_DATA, "too_many_tokens", "%s: it is too short for its text",
                       input->entry.audio_filepath);
    if (2 * n_unknown > t->n_words)
        return tp_fail(err, TP_ERR_DATA, "unknown_words", "%s: most of its words are %s", input->entry.audio_filepath,
                       corpus->text.units == TP_UNITS_LEXICON ? "not in the lexicon"
                       : corpus->text.phonemizer              ? "not ones that eSpeak NG can read"
                                                              : "numbers");
    clip->transcript = input->transcript.pronunciation;
    clip->speaker = input->speaker;
    clip->revise = tp_has_several_readings(corpus, &input->transcript) ? tp_readings_revise : NULL;
    clip->corpus = corpus;
    clip->item = item;
    input->transcript.pronunciation = (tp_pronunciation){0};
    input->speaker = (tp_buf){0};
    return TP_OK;
}

static tp_status load_in_batch(void *shared, void *worker, size_t index, tp_error *err) {
    const sampler *s = shared;
    const tp_item *item = &s->corpus->items[s->candidates[s->n_read + index].item];
    tp_status status = load(s, item, worker, &s->batch[index], err);
    if (status == TP_ERR_DATA) s->faults[index] = *err;
    return status == TP_ERR_DATA ? TP_OK : status;
}

static void stop_reader(void *worker) {
    tp_aligner_input_free(worker);
}

static bool show_batch(void *user, const char *stage, size_t n_done, size_t n_total) {
    const sampler *s = user;
    const tp_pool *pool = s->corpus->pool;
    (void)n_total;
    return pool->progress(pool->user, stage, s->n_read + n_done, s->n_candidates);
}

static tp_status read_batch(sampler *s, tp_training_sample *sample, tp_error *err) {
    size_t count = s->n_candidates - s->n_read < BATCH ? s->n_candidates - s->n_read : BATCH;
    if (!tp_grow(&sample->clips, &sample->capacity, sample->count + count, sizeof *sample->clips))
        return tp_fail_memory(err);
    s->batch = memset(sample->clips + sample->count, 0, count * sizeof *s->batch);
    tp_pool pool = {s->corpus->pool->n_threads, s->corpus->pool->progress ? show_batch : NULL, s};
    tp_task task = {"Reading audio", count, s, sizeof(tp_aligner_input), NULL, load_in_batch, NULL, stop_reader};
    tp_status status = tp_pool_run(&pool, &task, err);
    for (size_t i = 0; i < count; i++) {
        bool is_usable = s->batch[i].transcript.n_words > 0;
        if (status == TP_OK && !is_usable && s->n_left_out++ == 0) tp_buf_puts(&s->first_fault, s->faults[i].message);
        if (status == TP_OK && !is_usable && strcmp(s->faults[i].code, "audio_too_long") == 0)
            status = tp_ints_push(&s->long_items, (int64_t)s->candidates[s->n_read + i].item, err);
        if (is_usable && sample->seconds < TP_MAX_TRAINING_S) {
            sample->seconds += s->batch[i].cepstra.span_s;
            sample->clips[sample->count++] = s->batch[i];
        } else {
            tp_training_clip_free(&s->batch[i]);
        }
    }
    s->n_read += count;
    return status;
}

static tp_status fail_too_little(sampler *s, double seconds, tp_error *err) {
    if (s->long_items.count > 0)
        return tp_fail(err, TP_ERR_DATA, "too_little_audio",
                       s->with_long_entries ? "%s: the aligner could not hear the texts of its entries of over %d s, "
                                              "and has too little else to learn from; give each recording its own text"
                                            : "%s: a build's aligner learns from clips of up to %d s, and its entries "
                                              "are longer; cut them with `ttsprep segment`",
                       s->corpus->manifests[0].path.data, TP_MAX_TRAINING_CLIP_S);
    tp_buf text = {0};
    tp_put_time(&text, seconds);
    tp_buf_puts(&text, " of usable audio");
    if (s->first_fault.size > 0) {
        tp_split_fix(s->first_fault.data);
        tp_buf_printf(&text, " (it could not use %zu %s, such as %s)", s->n_left_out,
                      tp_plural(s->n_left_out, "entry", "entries"), s->first_fault.data);
    }
    tp_error_set(err, TP_ERR_DATA, "too_little_audio",
                 "%s: the aligner learns from the corpus itself, and found %s. It needs %d s, or %d clips with %d s "
                 "between them, in clips of up "
                 "to %d s, and does well from %d minutes; add clips, or give aligner_model=FILE from a larger corpus",
                 s->corpus->manifests[0].path.data, tp_buf_text(&text), TP_MIN_TRAINING_S, TP_MIN_TRAINING_CLIPS,
                 TP_MIN_TRAINING_CLIPS_S, TP_MAX_TRAINING_CLIP_S, TP_GOOD_TRAINING_S / 60);
    tp_buf_free(&text);
    return TP_ERR_DATA;
}

static tp_status take(sampler *s, tp_training_sample *sample, tp_error *err) {
    TP_TRY(order_candidates(s, err));
    while (s->n_read < s->n_candidates && sample->seconds < TP_MAX_TRAINING_S) TP_TRY(read_batch(s, sample, err));
    if (s->with_long_entries) TP_TRY(tp_long_entries_sample(s->corpus, s->simd, &s->long_items, sample, err));
    int least_s = sample->count >= TP_MIN_TRAINING_CLIPS ? TP_MIN_TRAINING_CLIPS_S : TP_MIN_TRAINING_S;
    return sample->seconds >= least_s ? TP_OK : fail_too_little(s, sample->seconds, err);
}

tp_status tp_training_sample_take(const tp_corpus *corpus, tp_simd simd, tp_decoded *decoded, bool with_long_entries,
                                  tp_training_sample *sample, tp_error *err) {
    sampler s = {.corpus = corpus,
                 .simd = simd,
                 .decoded = decoded,
                 .with_long_entries = with_long_entries,
                 .candidates = calloc(corpus->n_items, sizeof(candidate)),
                 .faults = calloc(BATCH, sizeof(tp_error))};
    tp_status status = s.candidates && s.faults ? take(&s, sample, err) : tp_fail_memory(err);
    free(s.candidates);
    free(s.faults);
    tp_buf_free(&s.first_fault);
    tp_ints_free(&s.long_items);
    return status;
}
