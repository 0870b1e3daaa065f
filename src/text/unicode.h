/* Unicode operations that give what Python's str and unicodedata give, whatever the process's locale.
 * Characters newer than the installed utf8proc's tables count as unassigned.
 * Text that is not UTF-8 is TP_ERR_DATA "bad_encoding". */
#ifndef TP_TEXT_UNICODE_H
#define TP_TEXT_UNICODE_H

#include "base/utf8.h"

/* Replaces `nfc` with the text in normal form C. `utf8` may not point into it. */
tp_status tp_text_compose(const char *utf8, tp_buf *nfc, tp_error *err);

/* Starts as {0} and is reused. */
typedef struct {
    int32_t *data;
    size_t count, capacity;
} tp_code_points;

typedef enum { TP_FORM_AS_WRITTEN, TP_FORM_NFD, TP_FORM_NFC } tp_normal_form;

/* Replaces `text` with the code points of `utf8` in that form. */
tp_status tp_code_points_decode(const char *utf8, tp_normal_form form, tp_code_points *text, tp_error *err);

/* str.lower(), which lengthens U+0130 and gives a capital sigma its final form at the end of a word. */
tp_status tp_code_points_lower(tp_code_points *text, tp_error *err);

/* Removes the nonspacing marks (category Mn). */
void tp_code_points_strip_marks(tp_code_points *text);

void tp_code_points_free(tp_code_points *text);

/* Whether it is a nonspacing mark, or decomposes into one and something else. */
bool tp_has_accent(int32_t code_point);

/* Categories L and N. str.isalnum() is either. */
bool tp_is_letter(int32_t code_point);
bool tp_is_numeral(int32_t code_point);

/* str.isdecimal() and str.isspace(), which are also \d and \s in a pattern. */
bool tp_is_digit(int32_t code_point);
bool tp_is_space(int32_t code_point);

void tp_put_code_point(tp_buf *utf8, int32_t code_point);
/* Replaces `utf8` with the text. */
tp_status tp_code_points_encode(const tp_code_points *text, tp_buf *utf8, tp_error *err);

/* Tabs, line breaks, no-break spaces and the like. Tokenizers have no symbol for those, and would join the words around
 * them, so the second function puts " " in place of each. */
bool tp_has_odd_spaces(const char *text);
void tp_make_spaces_plain(char *text);

/* The functions from here on need valid text. */

/* str.isalnum(), what str.lstrip() removes, and str.rstrip() in place. */
bool tp_is_alphanumeric(const char *utf8);
size_t tp_leading_space_bytes(const char *utf8);
void tp_strip_end(char *utf8);

/* Whether any of it is alphanumeric. */
bool tp_has_word(const char *utf8);

typedef enum { TP_CASE_MIXED, TP_CASE_LOWER, TP_CASE_UPPER } tp_case;

/* Appends `size` bytes of text as they are, or after str.lower() or str.upper(). */
void tp_put_in_case(tp_buf *out, const char *utf8, size_t size, tp_case text_case);

#endif
