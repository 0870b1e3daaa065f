#include "pipeline/entry_text.h"

enum { MAX_CHARACTERS_SHOWN = 12 };

/* The first few dropped letters, as a string in work->label. */
static const char *some_dropped(tp_entry_text *work) {
    const tp_ints *dropped = &work->encoded.dropped;
    tp_buf_clear(&work->label);
    for (size_t i = 0, n_shown = 0; i < dropped->count && n_shown <= MAX_CHARACTERS_SHOWN; i++) {
        if (!tp_is_letter((int32_t)dropped->data[i])) continue;
        if (n_shown++ < MAX_CHARACTERS_SHOWN)
            tp_put_code_point(&work->label, (int32_t)dropped->data[i]);
        else
            tp_buf_puts(&work->label, "...");
    }
    return tp_buf_text(&work->label);
}

/* The first few runs of numerals in the text, as "5, 20, 3". */
static void list_numbers(const char *text, tp_buf *numbers) {
    tp_buf_clear(numbers);
    bool was_numeral = false;
    for (size_t n_shown = 0; *text && n_shown <= MAX_CHARACTERS_SHOWN;) {
        int32_t c = tp_utf8_next(&text);
        bool is_new = !was_numeral && n_shown > 0;
        if (!(was_numeral = tp_is_numeral(c))) continue;
        if (is_new) tp_buf_puts(numbers, ", ");
        if (n_shown++ < MAX_CHARACTERS_SHOWN)
            tp_put_code_point(numbers, c);
        else
            tp_buf_puts(numbers, "...");
    }
}

tp_status tp_entry_text_read(const tp_build *build, const tp_entry *entry, tp_entry_text *work, tp_error *err) {
    if (!build->tokenizer) return TP_OK;
    const char *audio = entry->audio_filepath, *class_name = tp_tokenizer_class(build->tokenizer);
    if (!entry->text)
        return tp_fail(err, TP_ERR_DATA, "no_tokens", "%s: the entry has no text; put its transcript in \"text\"",
                       audio);
    TP_TRY(tp_text_compose(entry->text, &work->text, err));
    const tp_encoded *encoded = &work->encoded;
    TP_TRY(tp_tokenizer_encode(build->tokenizer, tp_buf_text(&work->text), &work->encoded, err));
    if (encoded->n_digits_dropped > 0) list_numbers(tp_buf_text(&work->text), &work->numbers);
    if (tp_encoded_lost_letters(encoded))
        return tp_fail(err, TP_ERR_DATA, "text_lost",
                       "%s: %s has no symbol for %zu of the text's %zu letters (%s); set tokenizer= to one for its "
                       "language, or transliterate the text",
                       audio, class_name, encoded->n_letters_dropped, encoded->n_letters, some_dropped(work));
    if (encoded->would_raise && !encoded->is_empty)
        return tp_fail(err, TP_ERR_DATA, "no_tokens",
                       "%s: NeMo's %s raises an exception on the text \"%s\"; remove the symbols that it lacks", audio,
                       class_name, tp_buf_text(&work->text));
    if (tp_encoded_lost_words(encoded))
        return tp_fail(err, TP_ERR_DATA, "no_tokens",
                       "%s: %s leaves no word of the text \"%s\"; write it out in words in \"normalized_text\"", audio,
                       class_name, tp_buf_text(&work->text));
    return TP_OK;
}

static tp_status count_dropped(tp_build *build, tp_entry_text *work, tp_error *err) {
    for (size_t i = 0; i < work->encoded.dropped.count; i++) {
        size_t index;
        tp_buf_clear(&work->label);
        tp_put_code_point(&work->label, (int32_t)work->encoded.dropped.data[i]);
        TP_TRY(tp_buf_status(&work->label, err));
        TP_TRY(tp_names_add(&build->dropped_characters, work->label.data, &index, err));
        while (index >= build->dropped_counts.count) TP_TRY(tp_ints_push(&build->dropped_counts, 0, err));
        build->dropped_counts.data[index]++;
    }
    return TP_OK;
}

tp_status tp_entry_text_warn(tp_build *build, tp_place place, tp_entry_text *work, tp_error *err) {
    if (work->encoded.dropped.count > 0) {
        pthread_mutex_lock(&build->lock);
        tp_status status = count_dropped(build, work, err);
        pthread_mutex_unlock(&build->lock);
        TP_TRY(status);
    }
    if (work->encoded.n_digits_dropped > 0)
        TP_TRY(
            tp_findings_note(&build->findings, TP_WARNING, "digits_dropped", place, err,
                             "%s: the digits in its text (%s) get no tokens, although they are probably spoken; write "
                             "numbers as words in \"normalized_text\"",
                             place.audio_filepath, tp_buf_text(&work->numbers)));
    return TP_OK;
}

void tp_entry_text_free(tp_entry_text *work) {
    tp_buf_free(&work->text);
    tp_buf_free(&work->label);
    tp_buf_free(&work->numbers);
    tp_encoded_free(&work->encoded);
}
