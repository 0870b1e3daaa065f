#include "commands/align/findings.h"

#include "base/path.h"
#include "base/utf8.h"
#include "base/words.h"
#include "commands/align/sample.h"
#include "corpus/entry_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PHONE_S 1.0 /* on average over a word */
#define UNKNOWN_WORDS_HEADER "# Words that ttsprep's aligner had no pronunciation for, and how often each occurs.\n"

enum { MAX_WORDS_SHOWN = 5 };

typedef struct {
    tp_entry entry;
    tp_transcript transcript;
    tp_timeline timeline;
    tp_buf words;
} inspector;

static tp_status count_unknown(tp_aligning *a, const char *word, tp_error *err) {
    size_t index;
    pthread_mutex_lock(&a->mutex);
    tp_status status = tp_names_add(&a->unknown_words, word, &index, err);
    if (status == TP_OK && index == a->unknown_counts.count) status = tp_ints_push(&a->unknown_counts, 0, err);
    if (status == TP_OK) a->unknown_counts.data[index]++;
    pthread_mutex_unlock(&a->mutex);
    return status;
}

static tp_status warn_of_unknown(tp_aligning *a, tp_place place, inspector *w, tp_error *err) {
    const tp_corpus *corpus = a->corpus;
    const tp_pronunciation *t = &w->transcript.pronunciation;
    size_t count = 0;
    tp_buf_clear(&w->words);
    for (const tp_word *word = t->words; word < t->words + t->n_words; word++) {
        if (word->n_letters == 0) continue;
        TP_TRY(count_unknown(a, tp_pronunciation_label(t, word->label), err));
        if (count++ < MAX_WORDS_SHOWN)
            tp_buf_printf(&w->words, "%s\"%.*s\"", count > 1 ? ", " : "",
                          TP_CUT(tp_pronunciation_label(t, word->label), 60));
    }
    if (count == 0) return TP_OK;
    return tp_findings_note(corpus->findings, TP_WARNING, "unknown_words", place, err,
                            "%s: there is no pronunciation for %s%s, so the one phone " TP_UNKNOWN_PHONE
                            " stands in%s; %s (" TP_UNKNOWN_WORDS_TXT " lists them all)",
                            place.audio_filepath, tp_buf_text(&w->words), count > MAX_WORDS_SHOWN ? " and more" : "",
                            corpus->rules->cuts_outer_pauses ? ", and is cut off with its audio at either end of a clip"
                                                             : "",
                            tp_corpus_reads_lexicon(corpus) ? "add such words to the lexicon"
                            : corpus->text.phonemizer ? "write them as they are said, in the language's own letters"
                                                      : "write numbers as words");
}

/* For a transcript that is right on the whole. A pause that holds speech gets a warning of its own. */
static tp_status warn_of_words(const tp_aligning *a, tp_place place, const tp_aligned *aligned, bool *is_doubtful,
                               tp_error *err) {
    tp_findings *findings = a->corpus->findings;
    const tp_fit *fit = &aligned->fit;
    const tp_loud_pause *pause = &aligned->loudest_pause;
    const tp_doubtful_word *word = &aligned->worst_word;
    if (pause->loud_s > TP_MAX_LOUD_PAUSE_S)
        TP_TRY(tp_findings_note(findings, TP_WARNING, "speech_in_pause", place, err,
                                "%s: the pause from %.2f s to %.2f s holds %.2f s of sound as loud as speech; add the "
                                "words that are said there to the transcript, or cut out the noise",
                                place.audio_filepath, pause->start_s, pause->end_s, pause->loud_s));
    if (fit->worst_score < TP_LEAST_SECOND_SCORE)
        return tp_findings_note(findings, TP_WARNING, "poor_stretch", place, err,
                                "%s: the second from %.2f s scores %.1f, where %.1f is usual, and the word \"%s\" at "
                                "%.2f s fits worst; check for a wrong or missing word there, or a noise",
                                place.audio_filepath, fit->worst_s, fit->worst_score, a->model.usual_score, word->label,
                                word->start_s);
    if (word->doubt > TP_MAX_WORD_DOUBT)
        return tp_findings_note(
            findings, TP_WARNING, "doubtful_word", place, err,
            "%s: the word \"%s\", from %.2f s to %.2f s, does not fit the sound (doubt %.1f, limit %.0f); "
            "listen there for a wrong, missing or extra word, and correct the transcript",
            place.audio_filepath, word->label, word->start_s, word->end_s, word->doubt, TP_MAX_WORD_DOUBT);
    *is_doubtful = pause->loud_s > TP_MAX_LOUD_PAUSE_S;
    return TP_OK;
}

/* The gravest warning stands alone, since a wrong transcript would earn them all. */
static tp_status warn_of_fit(const tp_aligning *a, tp_place place, const tp_aligned *aligned,
                             const tp_timeline *timeline, bool *is_doubtful, tp_error *err) {
    const tp_corpus *corpus = a->corpus;
    const tp_interval *slowest = &timeline->words.intervals[timeline->slowest_word];
    *is_doubtful = true;
    if (timeline->slowest_s > MAX_PHONE_S)
        return tp_findings_note(corpus->findings, TP_WARNING, "word_too_long", place, err,
                                "%s: the word \"%.*s\" takes %.1f s, from %.2f s; check that the transcript has all "
                                "that is said there, or cut out the noise",
                                place.audio_filepath,
                                TP_CUT(tp_alignment_label(&timeline->words, timeline->slowest_word), 60),
                                slowest->end_s - slowest->start_s, slowest->start_s);
    if (aligned->fit.score < TP_LEAST_SCORE)
        return tp_findings_note(corpus->findings, TP_WARNING, "poor_alignment", place, err,
                                "%s: its alignment scores %.1f, where %.1f is usual; check that the transcript belongs "
                                "to this clip",
                                place.audio_filepath, aligned->fit.score, a->model.usual_score);
    return warn_of_words(a, place, aligned, is_doubtful, err);
}

static tp_status warn_of_departure(const tp_aligning *a, tp_place place, inspector *w, tp_departure d, tp_error *err) {
    const tp_pronunciation *t = &w->transcript.pronunciation;
    tp_findings *findings = a->corpus->findings;
    tp_buf_clear(&w->words);
    for (size_t i = 0; i < d.n_words && i < MAX_WORDS_SHOWN; i++)
        tp_buf_printf(&w->words, "%s%.*s", i ? " " : "",
                      TP_CUT(tp_pronunciation_label(t, t->words[d.first_word + i].label), 60));
    TP_TRY(tp_buf_status(&w->words, err));
    if (d.kind == TP_UNSCRIPTED)
        return tp_findings_note(findings, TP_WARNING, "unscripted_speech", place, err,
                                "%s: the sound from %.2f s to %.2f s is not in the text, and is labelled <unk>; add "
                                "its words if you want them",
                                place.audio_filepath, d.start_s, d.end_s);
    if (d.kind == TP_UNREAD)
        return tp_findings_note(
            findings, TP_WARNING, "unread_text", place, err,
            "%s: %zu %s from \"%s\", due at %.2f s, could not be heard there; remove what was not read",
            place.audio_filepath, d.n_words, tp_plural(d.n_words, "word", "words"), tp_buf_text(&w->words), d.start_s);
    return tp_findings_note(findings, TP_WARNING, "doubtful_word", place, err,
                            "%s: the word \"%s\", from %.2f s to %.2f s, does not fit the sound; listen there for a "
                            "wrong, missing or extra word, and correct the transcript",
                            place.audio_filepath, tp_buf_text(&w->words), d.start_s, d.end_s);
}

static tp_status inspect(void *shared, void *worker, size_t index, tp_error *err) {
    tp_aligning *a = shared;
    const tp_corpus *corpus = a->corpus;
    const tp_item *item = &corpus->items[index];
    inspector *w = worker;
    tp_aligned_record record;
    if (!tp_item_is_kept(item) || !tp_item_aligned(a, item, &record)) return TP_OK;
    TP_TRY(tp_item_parse(corpus, item, &w->entry, err));
    TP_TRY(tp_entry_transcribe(corpus, &w->entry, TP_WITH_PHONES, &w->transcript, err));
    TP_TRY(tp_item_timeline(a, item, &w->entry, &w->transcript, &w->timeline, err));
    tp_place place = tp_item_place(corpus, item, w->entry.audio_filepath);
    bool is_doubtful = false;
    if (record.aligned.n_pieces == 0) TP_TRY(warn_of_fit(a, place, &record.aligned, &w->timeline, &is_doubtful, err));
    for (size_t i = 0; i < w->timeline.n_departures; i++)
        TP_TRY(warn_of_departure(a, place, w, w->timeline.departures[i], err));
    pthread_mutex_lock(&a->mutex);
    a->n_doubtful += is_doubtful;
    pthread_mutex_unlock(&a->mutex);
    if (record.aligned.n_unheard > 0)
        TP_TRY(
            tp_findings_note(corpus->findings, TP_WARNING, "untrained_phones", place, err,
                             "%s: the aligner's model never met %u of its phones or letters, and placed them by their "
                             "neighbours; if many entries have some, train a model on this corpus",
                             place.audio_filepath, record.aligned.n_unheard));
    return warn_of_unknown(a, place, w, err);
}

static void stop_inspector(void *worker) {
    inspector *w = worker;
    tp_entry_free(&w->entry);
    tp_transcript_free(&w->transcript);
    tp_timeline_free(&w->timeline);
    tp_buf_free(&w->words);
}

static int compare_unknown(const void *a, const void *b, void *shared) {
    const tp_aligning *aligning = shared;
    size_t i = (size_t) * (const int64_t *)a, j = (size_t) * (const int64_t *)b;
    int64_t more = aligning->unknown_counts.data[j] - aligning->unknown_counts.data[i];
    return more ? (more > 0 ? 1 : -1)
                : strcmp(tp_names_at(&aligning->unknown_words, i), tp_names_at(&aligning->unknown_words, j));
}

/* Whether the text is our first line and then words with their counts, and not, say, with pronunciations added. */
static bool is_plain_list(const char *text) {
    if (strncmp(text, UNKNOWN_WORDS_HEADER, strlen(UNKNOWN_WORDS_HEADER)) != 0) return false;
    for (text += strlen(UNKNOWN_WORDS_HEADER); *text; text++) {
        text += strcspn(text, "\t \n");
        if (*text++ != '\t' || *(text += strspn(text, "0123456789")) != '\n') return false;
    }
    return true;
}

/* Any other file of that name is the user's, and stays as it is. */
static tp_status write_unknown(tp_aligning *a, const char *path, tp_buf *earlier, tp_buf *text, tp_error *err) {
    tp_status status = tp_file_read(path, SIZE_MAX, earlier, err);
    if (status != TP_ERR_DATA) TP_TRY(status);
    if (status == TP_OK && !is_plain_list(tp_buf_text(earlier))) return TP_OK;
    if (a->unknown_words.count == 0) return tp_file_remove(path, err);
    tp_ints order = {0};
    TP_TRY(tp_names_sorted(&a->unknown_words, &order, err));
    qsort_r(order.data, order.count, sizeof *order.data, compare_unknown, a);
    tp_buf_puts(text, UNKNOWN_WORDS_HEADER);
    for (size_t i = 0; i < order.count; i++)
        tp_buf_printf(text, "%s\t%lld\n", tp_names_at(&a->unknown_words, (size_t)order.data[i]),
                      (long long)a->unknown_counts.data[order.data[i]]);
    tp_ints_free(&order);
    return strcmp(tp_buf_text(earlier), tp_buf_text(text)) == 0 ? TP_OK : tp_file_write_buf(path, text, err);
}

static tp_status warn_of_corpus(tp_aligning *a, tp_error *err) {
    const tp_corpus *corpus = a->corpus;
    tp_buf path = {0}, earlier = {0}, text = {0};
    tp_status status = tp_path_join(corpus->store->dir.data, TP_UNKNOWN_WORDS_TXT, &path, err);
    const char *lexicon = corpus->settings->lexicon; /* someone may have made the list into one */
    if (status == TP_OK && !(lexicon && tp_same_file(lexicon, path.data)))
        status = write_unknown(a, path.data, &earlier, &text, err);
    tp_buf_free(&path);
    tp_buf_free(&earlier);
    tp_buf_free(&text);
    float trained_s = a->model.trained_s;
    if (status != TP_OK || trained_s >= TP_GOOD_TRAINING_S) return status;
    return tp_findings_note(corpus->findings, TP_WARNING, "little_training_audio", (tp_place){0}, err,
                            "the aligner learned from only %.1f minutes, so its boundaries are rough; give it %d "
                            "minutes or more and add --refit, or give aligner_model=FILE from a larger corpus",
                            trained_s / 60, TP_GOOD_TRAINING_S / 60);
}

tp_status tp_aligning_warn(tp_aligning *a, tp_error *err) {
    const tp_corpus *corpus = a->corpus;
    if (!tp_corpus_aligns(corpus)) return TP_OK;
    tp_task task = {"Checking alignments", corpus->n_items, a, sizeof(inspector), NULL, inspect, NULL, stop_inspector};
    TP_TRY(tp_pool_run(corpus->pool, &task, err));
    return corpus->store->shard.count > 0 ? TP_OK : warn_of_corpus(a, err);
}

static const char *units_name(const tp_corpus *corpus) {
    static const char *const names[] = {[TP_UNITS_LISTED] = "the manifest's tokens",
                                        [TP_UNITS_LEXICON] = "the lexicon's phones",
                                        [TP_UNITS_TOKENIZER] = "the tokenizer's symbols",
                                        [TP_UNITS_LETTERS] = "letters",
                                        [TP_UNITS_G2P] = "eSpeak NG's phones",
                                        [TP_UNITS_IPA] = "eSpeak NG's IPA"};
    if (corpus->text.phonemizer && corpus->settings->lexicon)
        return "the lexicon's phones, with eSpeak NG for its gaps";
    return names[corpus->text.units];
}

void tp_aligning_describe(const tp_aligning *a, tp_buf *text) {
    const tp_corpus *corpus = a->corpus;
    if (!tp_corpus_aligns(a->corpus)) return;
    tp_buf_printf(text, "  aligner    %s, %s on ", a->model_path.data, a->trained.size ? "trained" : "trained earlier");
    tp_put_time(text, a->model.trained_s);
    tp_buf_printf(text, "; %zu units from %s\n", a->model.unit_names.count, units_name(corpus));
    if (a->n_doubtful > 0)
        tp_buf_printf(text, "  doubtful   %zu %s; listen before training on %s\n", a->n_doubtful,
                      tp_plural(a->n_doubtful, "alignment", "alignments"), tp_plural(a->n_doubtful, "it", "them"));
    if (10 * a->n_doubtful > corpus->n_items && !corpus->settings->aligner_model)
        tp_buf_puts(text, "             so many may have misled the model; add --refit once they are mended\n");
    if (a->unknown_words.count > 0 && corpus->store->shard.count == 0)
        tp_buf_printf(text, "  unknown    %zu %s (" TP_UNKNOWN_WORDS_TXT ")\n", a->unknown_words.count,
                      tp_plural(a->unknown_words.count, "word", "words"));
}

void tp_aligning_write(const tp_aligning *a, tp_json *json, const char *key) {
    if (!tp_corpus_aligns(a->corpus)) return;
    tp_json_open(json, key, '{');
    tp_json_string(json, "model", a->model_path.data);
    tp_json_bool(json, "trained", a->trained.size > 0);
    tp_json_double(json, "training_seconds", roundf(a->model.trained_s));
    tp_json_int(json, "units", (int64_t)a->model.unit_names.count);
    tp_json_int(json, "states", (int64_t)a->model.n_mixtures);
    tp_json_int(json, "gaussians", a->model.starts[a->model.n_mixtures]);
    tp_json_double(json, "usual_score", round(a->model.usual_score * 100.0) / 100);
    tp_json_int(json, "aligned", (int64_t)a->n_computed);
    tp_json_int(json, "doubtful", (int64_t)a->n_doubtful);
    tp_json_int(json, "unknown_words", (int64_t)a->unknown_words.count);
    tp_json_close(json, '}');
}
