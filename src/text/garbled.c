#include "text/garbled.h"

#include "text/losses.h"

#include <string.h>

enum { MAX_SHOWN_BYTES = 200 };

/* Windows-1252 shows the first byte of a UTF-8 letter as one of the first, and the next as one of the second. Closing
 * quotes and dashes are left out, as they may follow a real Ã or Ä. */
#define FIRST_BYTES "ÂÃÄÅÐÑ"
#define NEXT_BYTES "€‚ƒ„†‡ˆ‰Š‹ŒŽ˜™š›œžŸ¡¢£¤¥¦§¨©ª¬¯°±²³µ¶¸¹º¼½¾¿"
#define GARBLED_QUOTE "â€" /* or dash */

static bool is_garbled(const char *text) {
    for (int32_t before = ' ', c; *text; before = c) {
        c = tp_utf8_next(&text);
        if (before == '?' && c >= 'a' && c <= 'z') return true;
        if (c < 0x80) continue;
        if (tp_character_kind_of(c) == TP_CHARACTER_GARBLED) return true;
        if (before >= 0x80 && tp_is_among(before, FIRST_BYTES) && tp_is_among(c, NEXT_BYTES)) return true;
    }
    return false;
}

tp_status tp_text_refuse_garbled(const char *text, tp_error *err) {
    if (!is_garbled(text) && !strstr(text, GARBLED_QUOTE)) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "bad_encoding",
                   "the text \"%.*s\" has letters that were saved or read in the wrong encoding; export it again from "
                   "its source as UTF-8, or correct it",
                   TP_CUT(text, MAX_SHOWN_BYTES));
}
