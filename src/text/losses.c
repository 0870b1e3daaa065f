#include "text/losses.h"

#include "text/script.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_CHARACTERS_SHOWN = 12, MAX_TEXT_BYTES = 200, REPLACEMENT_CHARACTER = 0xFFFD };

#define APOSTROPHES "‘’ʼ`´"
#define SEPARATORS "…•，、。；：！？／"

bool tp_is_among(int32_t c, const char *characters) {
    while (*characters)
        if (tp_utf8_next(&characters) == c) return true;
    return false;
}

static bool is_variation_selector(int32_t c) {
    return (c >= 0xFE00 && c <= 0xFE0F) || (c >= 0xE0100 && c <= 0xE01EF);
}

bool tp_is_spoken_sign(int32_t c) {
    return utf8proc_category(c) == UTF8PROC_CATEGORY_SC || c == '&' || c == '%' || c == '@' || c == '+' || c == '=' ||
           c == 0xA7 || c == 0xB0 || c == 0xD7; /* section, degree, times */
}

tp_character_kind tp_character_kind_of(int32_t c) {
    if (c < 0x80 && tp_is_letter(c)) return TP_CHARACTER_LETTER;
    if (tp_is_space(c) || tp_is_among(c, "*_\\|~\u034F\u0640") || is_variation_selector(c)) return TP_CHARACTER_SILENT;
    if (tp_is_among(c, APOSTROPHES "～ˈˌ\u035C\u0361\u200C\u200D")) return TP_CHARACTER_PUNCTUATION;
    if (tp_is_spoken_sign(c) || tp_is_among(c, "#©®™№‰℃℉٪＆％＠＃")) return TP_CHARACTER_SYMBOL;
    if (c == REPLACEMENT_CHARACTER || (c >= 0x80 && c < 0xA0)) return TP_CHARACTER_GARBLED;
    const char *category = utf8proc_category_string(c);
    switch (category[0]) {
    case 'L': return TP_CHARACTER_LETTER;
    case 'M': return TP_CHARACTER_MARK;
    case 'N':
        return category[1] == 'l' && tp_script_of(c) == TP_SCRIPT_HAN ? TP_CHARACTER_LETTER : TP_CHARACTER_NUMERAL;
    case 'P': return TP_CHARACTER_PUNCTUATION;
    case 'S': return category[1] == 'm' ? TP_CHARACTER_SYMBOL : TP_CHARACTER_SILENT;
    default: return TP_CHARACTER_SILENT;
    }
}

static tp_loss loss_of_character(int64_t code_point) {
    tp_character_kind kind = tp_character_kind_of((int32_t)code_point);
    if (kind >= TP_CHARACTER_LETTER) return TP_LOSS_LETTERS;
    return kind == TP_CHARACTER_NUMERAL  ? TP_LOSS_NUMERALS
           : kind == TP_CHARACTER_SYMBOL ? TP_LOSS_SYMBOLS
                                         : TP_LOSS_NONE;
}

static bool has_loss(const tp_ints *characters, tp_loss loss) {
    for (size_t i = 0; i < characters->count; i++)
        if (loss_of_character(characters->data[i]) == loss) return true;
    return false;
}

tp_loss tp_loss_of(const tp_encoded *encoded, bool may_fold) {
    if (has_loss(&encoded->dropped, TP_LOSS_LETTERS) || (!may_fold && has_loss(&encoded->folded, TP_LOSS_LETTERS)))
        return TP_LOSS_LETTERS;
    if (encoded->would_raise || !encoded->has_word) return TP_LOSS_ALL;
    if (has_loss(&encoded->dropped, TP_LOSS_NUMERALS)) return TP_LOSS_NUMERALS;
    return has_loss(&encoded->dropped, TP_LOSS_SYMBOLS) ? TP_LOSS_SYMBOLS : TP_LOSS_NONE;
}

const char *tp_loss_code(tp_loss loss) {
    static const char *const codes[] = {[TP_LOSS_LETTERS] = "text_lost",
                                        [TP_LOSS_ALL] = "no_tokens",
                                        [TP_LOSS_NUMERALS] = "digits_dropped",
                                        [TP_LOSS_SYMBOLS] = "symbols_dropped"};
    return codes[loss];
}

/* One that would be invisible, or would sit on its neighbour, is given by its number. */
static void put_character(tp_buf *text, int32_t c) {
    if (strchr("LNPS", utf8proc_category_string(c)[0]))
        tp_put_code_point(text, c);
    else
        tp_buf_printf(text, "U+%04X", (unsigned)c);
}

static void list_lost(const tp_encoded *encoded, tp_loss loss, tp_buf *list) {
    int64_t shown[MAX_CHARACTERS_SHOWN];
    size_t n_shown = 0, n_dropped = encoded->dropped.count;
    for (size_t i = 0; i < n_dropped + encoded->folded.count; i++) {
        int64_t c = i < n_dropped ? encoded->dropped.data[i] : encoded->folded.data[i - n_dropped];
        bool is_new = loss_of_character(c) == loss;
        for (size_t j = 0; j < n_shown; j++) is_new &= shown[j] != c;
        if (!is_new) continue;
        if (n_shown > 0) tp_buf_putc(list, ' ');
        if (n_shown == MAX_CHARACTERS_SHOWN) {
            tp_buf_puts(list, "...");
            return;
        }
        put_character(list, (int32_t)(shown[n_shown++] = c));
    }
}

void tp_loss_describe(tp_loss loss, const tp_tokenizer *tokenizer, const char *text, const tp_encoded *encoded,
                      tp_buf *cause) {
    tp_buf_puts(cause, tp_tokenizer_class(tokenizer));
    if (loss == TP_LOSS_ALL) {
        tp_buf_puts(cause,
                    encoded->would_raise && !encoded->is_empty ? " raises an exception on" : " leaves no word of");
    } else {
        tp_buf_puts(cause, " has no token for ");
        list_lost(encoded, loss, cause);
        tp_buf_puts(cause, loss == TP_LOSS_LETTERS ? ", and so misspells" : ", and so leaves spoken words out of");
    }
    tp_buf_printf(cause, " \"%.*s%s\"", TP_CUT(text, MAX_TEXT_BYTES), strlen(text) > MAX_TEXT_BYTES ? "..." : "");
}

static tp_status count_characters(tp_dropped_counts *dropped, const tp_ints *characters, tp_character_kind least,
                                  tp_error *err) {
    for (size_t i = 0; i < characters->count; i++) {
        if (tp_character_kind_of((int32_t)characters->data[i]) < least) continue;
        size_t index;
        uint8_t utf8[5] = {0};
        utf8proc_encode_char((int32_t)characters->data[i], utf8);
        TP_TRY(tp_names_add(&dropped->characters, (const char *)utf8, &index, err));
        while (index >= dropped->counts.count) TP_TRY(tp_ints_push(&dropped->counts, 0, err));
        dropped->counts.data[index]++;
    }
    return TP_OK;
}

tp_status tp_dropped_add(tp_dropped_counts *dropped, const tp_encoded *encoded, tp_character_kind least,
                         tp_error *err) {
    TP_TRY(count_characters(dropped, &encoded->dropped, least, err));
    return count_characters(dropped, &encoded->folded, least, err);
}

static int compare_counts(const void *a, const void *b, void *shared) {
    const tp_dropped_counts *dropped = shared;
    size_t i = (size_t) * (const int64_t *)a, j = (size_t) * (const int64_t *)b;
    int64_t more = dropped->counts.data[j] - dropped->counts.data[i];
    if (more) return more > 0 ? 1 : -1;
    return strcmp(tp_names_at(&dropped->characters, i), tp_names_at(&dropped->characters, j));
}

tp_status tp_dropped_order(const tp_dropped_counts *dropped, tp_ints *order, tp_error *err) {
    TP_TRY(tp_names_sorted(&dropped->characters, order, err));
    qsort_r(order->data, order->count, sizeof *order->data, compare_counts, (void *)dropped);
    return TP_OK;
}

tp_status tp_dropped_list(const tp_dropped_counts *dropped, tp_buf *list, tp_error *err) {
    tp_ints order = {0};
    TP_TRY(tp_dropped_order(dropped, &order, err));
    for (size_t i = 0; i < order.count && i < MAX_CHARACTERS_SHOWN; i++) {
        const char *character = tp_names_at(&dropped->characters, (size_t)order.data[i]);
        if (i > 0) tp_buf_puts(list, ", ");
        put_character(list, tp_utf8_next(&character));
        tp_buf_printf(list, " (%lld)", (long long)dropped->counts.data[order.data[i]]);
    }
    if (order.count > MAX_CHARACTERS_SHOWN) tp_buf_printf(list, " and %zu more", order.count - MAX_CHARACTERS_SHOWN);
    tp_ints_free(&order);
    return tp_buf_status(list, err);
}

tp_status tp_dropped_describe(const tp_dropped_counts *dropped, tp_buf *summary, tp_error *err) {
    if (dropped->characters.count == 0) return TP_OK;
    tp_buf_puts(summary, "  dropped    characters that have no token of their own: ");
    TP_TRY(tp_dropped_list(dropped, summary, err));
    tp_buf_putc(summary, '\n');
    return TP_OK;
}

void tp_dropped_free(tp_dropped_counts *dropped) {
    tp_names_free(&dropped->characters);
    tp_ints_free(&dropped->counts);
}

/* Where the character stands between two words, what should take its place, or 0. */
static char stand_in_for(int32_t c, int32_t before) {
    if (tp_is_among(c, APOSTROPHES)) return tp_is_letter(before) ? '\'' : 0;
    bool parts_words = c >= 0x80 && (tp_is_among(c, SEPARATORS) || utf8proc_category(c) == UTF8PROC_CATEGORY_PD);
    return parts_words && before != ' ' ? ' ' : 0;
}

bool tp_text_may_join(const char *text) {
    while (*text && *text != '`' && (unsigned char)*text < 0x80) text++;
    return *text != '\0';
}

bool tp_text_mend_joins(const char *text, const tp_encoded *encoded, tp_buf *mended) {
    int32_t joiners[64]; /* there are fewer dashes, separators and apostrophes than this */
    size_t n_joiners = 0;
    for (size_t i = 0; i < encoded->dropped.count && n_joiners < TP_COUNT(joiners); i++) {
        int32_t c = (int32_t)encoded->dropped.data[i];
        bool is_new = stand_in_for(c, 'a');
        for (size_t j = 0; j < n_joiners; j++) is_new &= joiners[j] != c;
        if (is_new) joiners[n_joiners++] = c;
    }
    bool is_changed = false;
    tp_buf_clear(mended);
    for (int32_t before = ' '; *text && n_joiners > 0;) {
        int32_t c = tp_utf8_next(&text);
        const char *rest = text;
        char stand_in = 0;
        for (size_t j = 0; j < n_joiners; j++)
            if (joiners[j] == c && *rest) stand_in = stand_in_for(c, before);
        int32_t after = stand_in ? tp_utf8_next(&rest) : ' ';
        if (stand_in == ' ' ? after != ' ' : tp_is_letter(after)) c = (unsigned char)stand_in, is_changed = true;
        tp_put_code_point(mended, before = c);
    }
    return is_changed;
}
