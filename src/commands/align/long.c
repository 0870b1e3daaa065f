#include "commands/align/long.h"

#include "aligner/long/cuts.h"
#include "aligner/segments.h"

#include <stdlib.h>
#include <string.h>

#define MAX_WHOLE_S 300.0
#define LEAST_SHARE_S 300.0 /* of the sample, for one entry: searching many more would cost more than training */
#define LEAST_UNSCRIPTED_S 0.1

typedef struct {
    tp_aligner_input *input;
    tp_simd simd;
    tp_audio_span span;
    tp_coarse_frames frames;
    tp_heard heard;
    tp_cuts pieces;
    tp_training_clip piece; /* the one in hand */
    tp_buf segments;        /* of that piece */
} long_entry;

static void free_entry(long_entry *e) {
    tp_coarse_free(&e->frames);
    free(e->heard.words);
    free(e->pieces.items);
    tp_training_clip_free(&e->piece);
    tp_buf_free(&e->segments);
}

static tp_status find_pieces(const tp_corpus *corpus, long_entry *e, tp_error *err) {
    const tp_pronunciation *text = &e->input->transcript.pronunciation;
    const char *path = e->input->path.data;
    tp_part part = tp_entry_part(&e->input->entry);
    e->span = part.is_cut ? part.span : (tp_audio_span){0, -1};
    if (corpus->text.units == TP_UNITS_LISTED ||
        (e->span.duration_s >= 0 && e->span.duration_s <= TP_MAX_TRAINING_CLIP_S))
        return TP_OK;
    TP_TRY(tp_span_measure(path, &e->span, err));
    if (e->span.duration_s <= TP_MAX_TRAINING_CLIP_S) return TP_OK;
    TP_TRY(tp_coarse_read(path, e->span, e->simd, NULL, &e->frames, err));
    tp_model_kind kind = corpus->text.units == TP_UNITS_LETTERS ? TP_MODEL_OF_LETTERS : TP_MODEL_OF_PHONES;
    TP_TRY(tp_locate(&(tp_locating){text, kind, &e->frames}, &e->heard, err));
    if (tp_heard_is_its_text(&e->heard, text->n_words, e->span.duration_s))
        return tp_pieces_choose(&e->heard, e->span.duration_s, &e->pieces, err);
    if (e->span.duration_s <= MAX_WHOLE_S) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "wrong_text", "%s: its text could not be heard in it; give it its own text",
                   part.name);
}

static tp_status load_piece(long_entry *e, const tp_cut *piece, tp_training_clip *loaded, tp_error *err) {
    tp_aligner_input *input = e->input;
    tp_audio_span span = {e->span.offset_s + piece->start_s, piece->end_s - piece->start_s};
    input->cepstra.simd = e->simd;
    TP_TRY(tp_chain_decode(&input->clip.chain, input->path.data, &span, TP_READ_SPEECH, err));
    TP_TRY(tp_cepstra_compute(&input->cepstra, &input->clip.chain.decoded, input->clip.chain.rate_hz, &loaded->cepstra,
                              err));
    return tp_pronunciation_part(&input->transcript.pronunciation, e->heard.words[piece->first].word, piece->count,
                                 &loaded->transcript, err);
}

/* ---- Aligning */

/* Joins the pieces' paths into one, in which neighbouring pauses are one segment. */
typedef struct {
    const tp_pronunciation *text;
    tp_aligned *aligned;
    tp_buf *segments;
    uint64_t n_frames, n_paused; /* so far; the second are not yet written */
} joiner;

static void end_pause(joiner *j) {
    if (j->n_paused > 0) tp_segment_put(j->segments, TP_SEGMENT_PAUSE, j->n_paused);
    j->n_paused = 0;
}

static void put(joiner *j, uint64_t number, uint64_t n_frames) {
    j->n_frames += n_frames;
    j->n_paused += number == TP_SEGMENT_PAUSE ? n_frames : 0;
    if (number == TP_SEGMENT_PAUSE) return;
    end_pause(j);
    tp_segment_put(j->segments, number, n_frames);
}

static void put_until(joiner *j, uint64_t number, double time_s) {
    double frame = round(time_s / j->aligned->frame_s);
    if (frame > (double)j->n_frames) put(j, number, (uint64_t)frame - j->n_frames);
}

static void put_unscripted(joiner *j, double start_s, double end_s) {
    if (end_s - start_s < LEAST_UNSCRIPTED_S) return;
    put_until(j, TP_SEGMENT_PAUSE, start_s);
    put_until(j, tp_segment_unscripted(j->text), end_s);
}

static void add_fit(tp_aligned *whole, const tp_aligned *part, size_t first_word, float start_s) {
    whole->fit.score += (part->fit.score - whole->fit.score) / (float)++whole->n_pieces;
    whole->n_unheard += part->n_unheard;
    if (whole->n_pieces == 1 || part->fit.worst_score < whole->fit.worst_score) {
        whole->fit.worst_score = part->fit.worst_score;
        whole->fit.worst_s = start_s + part->fit.worst_s;
    }
    if (part->worst_word.doubt < whole->worst_word.doubt) return;
    whole->worst_word = part->worst_word;
    whole->worst_word.word += (uint32_t)first_word;
    whole->worst_word.start_s += start_s;
    whole->worst_word.end_s += start_s;
}

/* A clip's last frame is centred on its end, and so is the next piece's first. It is left to that piece. */
static void put_piece(joiner *j, const tp_buf *segments, const tp_aligned *part, size_t first_word, double start_s) {
    uint64_t first_phone = j->text->variants[j->text->words[first_word].first_variant].first_phone;
    put_until(j, TP_SEGMENT_PAUSE, start_s);
    add_fit(j->aligned, part, first_word, (float)start_s);
    if (!tp_aligned_is_sure(part, TP_MAX_WORD_DOUBT))
        tp_segment_put(j->segments, tp_segment_doubt(j->text, first_word + part->worst_word.word), 0);
    for (const uint8_t *at = (const uint8_t *)segments->data, *end = at + segments->size; at < end;) {
        uint64_t number = tp_segment_take(&at, end), n_frames = tp_segment_take(&at, end);
        put(j, number == TP_SEGMENT_PAUSE ? number : first_phone + number, n_frames - (at == end && n_frames > 1));
    }
}

static tp_status align_pieces(long_entry *e, const tp_acoustic_model *model, tp_align_work *work, joiner *j,
                              tp_error *err) {
    TP_TRY(load_piece(e, &(tp_cut){0, 1, 0, 1}, &e->piece, err)); /* for the length of a frame */
    double frame_s = e->piece.cepstra.frame_s, quiet_to_s = 0;
    *j->aligned = (tp_aligned){.frame_s = frame_s, .span_s = e->span.duration_s};
    for (size_t i = 0; i < e->pieces.count; i++) {
        tp_cut piece = e->pieces.items[i];
        const tp_heard_word *first = &e->heard.words[piece.first], *last = first + piece.count - 1;
        tp_aligned part;
        piece.start_s = frame_s * fmax(round(piece.start_s / frame_s), (double)j->n_frames);
        if (piece.end_s <= piece.start_s) continue;
        TP_TRY(load_piece(e, &piece, &e->piece, err));
        tp_model_normalise(model, e->input->speaker.data, &e->piece.cepstra);
        TP_TRY(tp_align_clip(work, model, &e->piece.transcript, &e->piece.cepstra, &part, &e->segments, err));
        if (e->segments.size == 0) continue;
        put_unscripted(j, quiet_to_s, fmin((first->start - first->pause_before) * TP_COARSE_FRAME_S, piece.start_s));
        put_piece(j, &e->segments, &part, first->word, piece.start_s);
        quiet_to_s = (last->end + last->pause_after) * TP_COARSE_FRAME_S;
    }
    put_unscripted(j, quiet_to_s, e->span.duration_s);
    put_until(j, TP_SEGMENT_PAUSE, e->span.duration_s);
    end_pause(j);
    return tp_buf_status(j->segments, err);
}

tp_status tp_long_entry_align(const tp_corpus *corpus, const tp_acoustic_model *model, tp_simd simd,
                              tp_aligner_input *input, tp_align_work *work, tp_aligned *aligned, tp_buf *segments,
                              tp_error *err) {
    long_entry e = {input, simd};
    joiner j = {&input->transcript.pronunciation, aligned, segments};
    tp_buf_truncate(segments, 0);
    work->kernel = tp_mixture_kernel_for(simd);
    tp_status status = find_pieces(corpus, &e, err);
    if (status == TP_OK && e.pieces.count > 0) status = align_pieces(&e, model, work, &j, err);
    free_entry(&e);
    return status;
}

/* ---- Training */

typedef struct {
    const tp_corpus *corpus;
    tp_simd simd;
    const tp_ints *items;
    double share_s;
    tp_training_sample *parts; /* one for each item */
} sampler;

static tp_status take_pieces(const sampler *s, long_entry *e, const tp_item *item, tp_training_sample *part,
                             tp_error *err) {
    TP_TRY(tp_aligner_input_read(s->corpus, item, e->input, err));
    TP_TRY(find_pieces(s->corpus, e, err));
    if (!(part->clips = calloc(e->pieces.count + 1, sizeof *part->clips))) return tp_fail_memory(err);
    for (size_t i = 0; i < e->pieces.count; i++) {
        const tp_cut *piece = &e->pieces.items[i];
        if (piece->end_s - piece->start_s < 1 || part->seconds > s->share_s * piece->end_s / e->span.duration_s)
            continue;
        tp_training_clip *clip = &part->clips[part->count++];
        TP_TRY(load_piece(e, piece, clip, err));
        tp_buf_puts(&clip->speaker, e->input->speaker.data);
        TP_TRY(tp_buf_status(&clip->speaker, err));
        part->seconds += clip->cepstra.span_s;
    }
    return TP_OK;
}

/* An entry that is at fault is rejected when its turn comes to be aligned. */
static tp_status sample_entry(void *shared, void *worker, size_t index, tp_error *err) {
    const sampler *s = shared;
    long_entry e = {worker, s->simd};
    tp_status status = take_pieces(s, &e, &s->corpus->items[s->items->data[index]], &s->parts[index], err);
    free_entry(&e);
    if (status == TP_ERR_DATA) tp_training_sample_free(&s->parts[index]);
    return status == TP_ERR_DATA ? TP_OK : status;
}

static void stop_worker(void *worker) {
    tp_aligner_input_free(worker);
}

static tp_status move_clips(tp_training_sample *part, tp_training_sample *sample, tp_error *err) {
    if (part->count == 0) return TP_OK;
    if (!tp_grow(&sample->clips, &sample->capacity, sample->count + part->count, sizeof *sample->clips))
        return tp_fail_memory(err);
    memcpy(sample->clips + sample->count, part->clips, part->count * sizeof *part->clips);
    sample->count += part->count;
    sample->seconds += part->seconds;
    part->count = 0;
    return TP_OK;
}

tp_status tp_long_entries_sample(const tp_corpus *corpus, tp_simd simd, const tp_ints *items,
                                 tp_training_sample *sample, tp_error *err) {
    double room_s = TP_MAX_TRAINING_S - sample->seconds;
    size_t count = (size_t)fmin((double)items->count, fmax(ceil(room_s / LEAST_SHARE_S), 0));
    if (count == 0) return TP_OK;
    sampler s = {corpus, simd, items, room_s / (double)count, calloc(count, sizeof *s.parts)};
    if (!s.parts) return tp_fail_memory(err);
    tp_task task = {
        "Searching long recordings", count, &s, sizeof(tp_aligner_input), NULL, sample_entry, NULL, stop_worker};
    tp_status status = tp_pool_run(corpus->pool, &task, err);
    for (size_t i = 0; i < count; i++) {
        if (status == TP_OK) status = move_clips(&s.parts[i], sample, err);
        tp_training_sample_free(&s.parts[i]);
    }
    free(s.parts);
    return status;
}
