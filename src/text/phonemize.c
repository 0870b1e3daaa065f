/* From a text to ids through a G2P: split it into words, offer each word's forms, and filter their symbols. */
#include "text/longest.h"
#include "text/phoneme_classes.h"

#include <string.h>

/* A failure to allocate is remembered in the scratch buffers and in `failed`, and checked once at the end. */
typedef struct {
    const tp_phonemizer *phonemizer;
    const tp_g2p *g2p;
    const tp_vocabulary *vocabulary;
    tp_encoded *encoded;
    tp_text_scratch *scratch;
    tp_paths paths;
    bool counts_losses; /* off while following the other side of a random choice */
    bool failed;
} encoder;

static void strip_stress(tp_buf *symbol) {
    const char *text = tp_buf_text(symbol);
    if (symbol->size < 3 || !tp_is_alphanumeric(text)) return;
    size_t kept = tp_utf8_length(text);
    if (text[kept]) kept += tp_utf8_length(text + kept);
    if (text[kept] && kept + tp_utf8_length(text + kept) == symbol->size) tp_buf_truncate(symbol, kept);
}

/* False if the symbol is dropped for want of an id. */
static bool put_symbol(encoder *coder, const char *prefix, const char *text, size_t size) {
    const tp_vocabulary *vocabulary = coder->vocabulary;
    tp_buf *symbol = &coder->scratch->symbol;
    tp_buf_truncate(symbol, 0);
    if (*prefix) tp_buf_puts(symbol, prefix);
    tp_buf_append(symbol, text, size);
    if (coder->phonemizer->strips_stress) strip_stress(symbol);
    size_t index = tp_names_find(&vocabulary->symbols, tp_buf_text(symbol));
    if (index != TP_NO_INDEX) {
        int64_t id = vocabulary->symbol_ids.data[index];
        bool is_usable = vocabulary->usable.data[index];
        if (id == vocabulary->space_id)
            tp_paths_add_space(&coder->paths, &coder->scratch->steps, id, is_usable);
        else if (is_usable)
            tp_paths_add_symbol(&coder->paths, &coder->scratch->steps, id);
        if (is_usable || id == vocabulary->space_id) return true;
    }
    if (coder->phonemizer->unknown_raises) {
        tp_paths_raise(&coder->paths);
        coder->encoded->would_raise = true;
    }
    return false;
}

/* One symbol that comes from the text itself. */
static void put_written(encoder *coder, const char *prefix, const char *text, size_t size) {
    if (put_symbol(coder, prefix, text, size)) return;
    tp_error ignored;
    for (const char *end = text + size; coder->counts_losses && text < end;)
        coder->failed |= tp_ints_push(&coder->encoded->dropped, tp_utf8_next(&text), &ignored) != TP_OK;
}

static void spell(encoder *coder, const char *prefix, const char *word) {
    for (; *word; word += tp_utf8_length(word)) put_written(coder, prefix, word, tp_utf8_length(word));
}

static void put_phonemes(encoder *coder, const char *phonemes) {
    while (phonemes && *phonemes) {
        size_t size = coder->g2p->is_ipa ? tp_utf8_length(phonemes) : strcspn(phonemes, " ");
        put_symbol(coder, "", phonemes, size);
        phonemes += size + (phonemes[size] == ' ');
    }
}

/* Each piece of "|HH AY1|" is one symbol, taken as it stands. */
static void put_span(encoder *coder, const char *text, const char *end) {
    while (text <= end) {
        size_t size = strcspn(text, " |");
        put_written(coder, tp_buf_text(&coder->g2p->grapheme_prefix), text, size);
        text += size + 1;
    }
}

/* Offers the forms of one word. If `may_split`, and the word is unknown and has hyphens, it leaves the look-up to the
 * caller and returns true. Either way the caller merges `spelled`, the paths on which chance had the word spelled out.
 */
static bool offer_forms(encoder *coder, const char *text, size_t size, bool may_split, tp_paths *spelled) {
    const tp_g2p *g2p = coder->g2p;
    tp_text_scratch *scratch = coder->scratch;
    tp_buf_truncate(&scratch->word, 0);
    tp_put_in_case(&scratch->word, text, size, g2p->grapheme_case);
    const char *word = tp_buf_text(&scratch->word), *prefix = tp_buf_text(&g2p->grapheme_prefix);
    bool is_word = tp_g2p_is_word(g2p, word);
    *spelled = (tp_paths){0};
    if (!is_word || !g2p->may_look_up) {
        spell(coder, is_word ? prefix : "", word);
        return false;
    }
    if (g2p->may_spell) {
        tp_paths before = coder->paths;
        coder->counts_losses = false;
        spell(coder, prefix, word);
        coder->counts_losses = true;
        *spelled = coder->paths;
        coder->paths = before;
    }
    tp_pronunciation found = tp_g2p_look_up(g2p, word, &scratch->upper, &scratch->stem);
    if (!found.parts[1] && found.fate != TP_WORD_HETERONYM && may_split && memchr(text, '-', size)) return true;
    coder->encoded->n_words[found.fate]++;
    for (size_t i = 0; i < TP_COUNT(found.parts); i++) put_phonemes(coder, found.parts[i]);
    if (!found.parts[1]) spell(coder, prefix, found.spelling);
    return false;
}

static void put_word(encoder *coder, const char *text, size_t size) {
    tp_paths spelled, part_spelled;
    bool is_split = offer_forms(coder, text, size, true, &spelled);
    for (const char *end = text + size; is_split;) {
        const char *hyphen = memchr(text, '-', (size_t)(end - text));
        offer_forms(coder, text, (size_t)((hyphen ? hyphen : end) - text), false, &part_spelled);
        tp_paths_merge(&coder->paths, &part_spelled);
        if (!hyphen) break;
        put_written(coder, "", hyphen, 1);
        text = hyphen + 1;
    }
    tp_paths_merge(&coder->paths, &spelled);
}

/* The bytes of the letter at `text`, or 0. English words have only ASCII letters. */
static size_t letter_bytes(const tp_g2p *g2p, const char *text) {
    const char *next = text;
    int32_t c = *text ? tp_utf8_next(&next) : 0;
    return tp_is_latin_letter(c) && (c < 0x80 || !g2p->is_english) ? (size_t)(next - text) : 0;
}

/* A word runs from a letter to a letter, over hyphens and apostrophes. */
static size_t word_bytes(const tp_g2p *g2p, const char *text) {
    size_t size = 0;
    for (size_t at = 0, n; (n = letter_bytes(g2p, text + at)) > 0;) {
        size = at + n;
        for (at = size; text[at] == '-' || text[at] == '\'';) at++;
    }
    return size;
}

/* Splits the text into words, |spans| and the runs between them, which NeMo also hands to the G2P. */
static void put_text(encoder *coder, char *text) {
    const tp_g2p *g2p = coder->g2p;
    while (*text) {
        if (*text == '|') {
            char *closing = strchr(text + 1, '|');
            if (closing) put_span(coder, text + 1, closing);
            text = (closing ? closing : text) + 1;
            continue;
        }
        size_t size = word_bytes(g2p, text);
        for (size_t i = 0; g2p->is_english && i < size; i++)
            if (text[i] >= 'A' && text[i] <= 'Z') text[i] += 'a' - 'A';
        if (size == 0)
            while (text[size] && text[size] != '|' && !letter_bytes(g2p, text + size))
                size += tp_utf8_length(text + size);
        put_word(coder, text, size);
        text += size;
    }
}

tp_status tp_phonemizer_encode(const tp_phonemizer *phonemizer, const tp_vocabulary *vocabulary, const char *utf8,
                               tp_encoded *encoded, tp_error *err) {
    tp_text_scratch *scratch = &encoded->scratch;
    tp_buf *buffers[] = {&scratch->word, &scratch->upper, &scratch->stem, &scratch->symbol, &scratch->steps};
    TP_TRY(phonemizer->prepare(utf8, &scratch->prepared, err));
    TP_TRY(tp_code_points_encode(&scratch->prepared, phonemizer->g2p.is_ipa ? &scratch->word : &scratch->text, err));
    if (phonemizer->g2p.is_ipa) TP_TRY(tp_text_compose(tp_buf_text(&scratch->word), &scratch->text, err));
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_clear(buffers[i]);
    encoder coder = {.phonemizer = phonemizer,
                     .g2p = &phonemizer->g2p,
                     .vocabulary = vocabulary,
                     .encoded = encoded,
                     .scratch = scratch,
                     .paths = tp_paths_start(&scratch->steps),
                     .counts_losses = true};
    if (scratch->text.size > 0) put_text(&coder, scratch->text.data);
    if (coder.failed) return tp_fail_memory(err);
    for (size_t i = 0; i < TP_COUNT(buffers); i++) TP_TRY(tp_buf_status(buffers[i], err));
    int64_t pad_id = phonemizer->pad_with_space ? vocabulary->space_id : TP_NO_ID;
    return tp_paths_finish(&coder.paths, &scratch->steps, pad_id, encoded, err);
}
