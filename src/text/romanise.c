#include "text/romanise.h"

#include "text/script.h"

#include <string.h>
#include <unicode/ustring.h>
#include <unicode/utrans.h>
#include <utf8proc.h>

enum { MAX_GROWTH = 16 }; /* Latin letters for one of another script */

static bool is_latin(const char *utf8) {
    while (*utf8) {
        int32_t c = tp_utf8_next(&utf8);
        if (c >= 0x370 && tp_is_letter(c) && tp_script_of(c) != TP_SCRIPT_LATIN) return false;
    }
    return true;
}

static tp_status transliterate(tp_romaniser *r, const char *utf8, tp_error *err) {
    UErrorCode code = U_ZERO_ERROR;
    int32_t room = MAX_GROWTH * (int32_t)(strlen(utf8) + 1), length = 0, size = 0;
    tp_buf_clear(&r->utf16);
    tp_buf_clear(&r->latin);
    UChar *utf16 = (UChar *)tp_buf_extend(&r->utf16, (size_t)room * sizeof *utf16);
    if (!utf16 || !tp_buf_extend(&r->latin, 3 * (size_t)room)) return tp_fail_memory(err);
    if (!r->transliterator) r->transliterator = utrans_openU(u"Any-Latin", -1, UTRANS_FORWARD, NULL, 0, NULL, &code);
    u_strFromUTF8(utf16, room, &length, utf8, -1, &code);
    int32_t limit = length;
    utrans_transUChars(r->transliterator, utf16, &length, room, 0, &limit, &code);
    u_strToUTF8(r->latin.data, 3 * room, &size, utf16, length, &code);
    if (U_FAILURE(code))
        return tp_fail(err, TP_ERR_SYSTEM, "io", "ICU cannot write a text in Latin letters (%s); install ICU again",
                       u_errorName(code));
    tp_buf_truncate(&r->latin, (size_t)size);
    return TP_OK;
}

tp_status tp_romanise(tp_romaniser *r, const char *utf8, tp_error *err) {
    if (!is_latin(utf8)) {
        TP_TRY(transliterate(r, utf8, err));
        utf8 = tp_buf_text(&r->latin);
    }
    TP_TRY(tp_code_points_decode(utf8, TP_FORM_NFD, &r->letters, err));
    size_t n_kept = 0;
    for (size_t i = 0; i < r->letters.count; i++) {
        int32_t c = r->letters.data[i];
        bool is_vowel_sign = c >= 0x370 && utf8proc_category_string(c)[0] == 'M';
        bool is_modifier = c >= 0x2B0 && c < 0x370;
        if (is_vowel_sign || (tp_is_letter(c) && !is_modifier)) r->letters.data[n_kept++] = utf8proc_tolower(c);
    }
    r->letters.count = n_kept;
    return TP_OK;
}

void tp_romaniser_free(tp_romaniser *r) {
    if (r->transliterator) utrans_close(r->transliterator);
    tp_buf_free(&r->utf16);
    tp_buf_free(&r->latin);
    tp_code_points_free(&r->letters);
    r->transliterator = NULL;
}
