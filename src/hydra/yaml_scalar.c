/* From text to typed values and back, by the rules of OmegaConf's YAML loader, Hydra's grammar and Python's str(). */
#include "hydra/yaml_tree.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *skip_sign(const char *text) {
    return text + tp_is_one_of(*text, "+-");
}
static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Skips digits with single underscores between them. */
static const char *skip_grouped_digits(const char *at) {
    while (is_digit(*at)) at += at[1] == '_' && is_digit(at[2]) ? 2 : 1;
    return at;
}

static bool equals_in_any_case(const char *text, const char *lower) {
    for (; *lower; text++, lower++)
        if ((*text | 0x20) != *lower) return false;
    return *text == '\0';
}

/* YAML 1.1 takes "yes", "Yes" and "YES", but not "yEs". */
static bool is_yaml_word(const char *text, const char *lower) {
    return equals_in_any_case(text, lower) &&
           (!strcmp(text + 1, lower + 1) || !strpbrk(text, "abcdefghijklmnopqrstuvwxyz"));
}

static tp_status read_decimal(const char *text, double *value, tp_error *err) {
    tp_buf plain = {0};
    for (; *text; text++)
        if (*text != '_') tp_buf_putc(&plain, *text);
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    tp_status status = c_locale ? tp_buf_status(&plain, err) : tp_fail_memory(err);
    if (status == TP_OK) *value = strtod_l(tp_buf_text(&plain), NULL, c_locale);
    if (c_locale) freelocale(c_locale);
    tp_buf_free(&plain);
    return status;
}

static tp_status set_decimal(tp_node *node, tp_node_kind kind, tp_error *err) {
    node->kind = kind;
    return read_decimal(node->text, &node->number, err);
}

static tp_status set_magnitude(tp_node *node, tp_node_kind kind, double magnitude) {
    node->kind = kind;
    node->number = *node->text == '-' ? -magnitude : magnitude;
    return TP_OK;
}

static tp_status set_bool(tp_node *node, bool truth) {
    node->kind = TP_NODE_BOOL;
    node->truth = truth;
    return TP_OK;
}

void tp_scalar_type_string(tp_tree *tree) {
    tree->node.kind = strcmp(tree->node.text, "???") != 0 ? TP_NODE_STRING : TP_NODE_MISSING;
    tree->is_interpolation = strstr(tree->node.text, "${") != NULL;
}

static bool read_in_base(const char *at, int base, double *value) {
    static const char digits[] = "0123456789abcdef";
    bool has_digit = false;
    for (*value = 0; *at; at++) {
        if (*at == '_') continue;
        const char *digit = memchr(digits, *at >= 'A' ? *at | 0x20 : *at, (size_t)base);
        if (!digit) return false;
        *value = *value * base + (double)(digit - digits);
        has_digit = true;
    }
    return has_digit;
}

/* YAML 1.1 reads 1:30 as 90, and 1:30.5 as 90.5. `colon` is the first one. */
static tp_status type_base_60(tp_node *node, const char *colon, tp_error *err) {
    const char *digits = skip_sign(node->text), *at = colon;
    double value, fraction = 0;
    TP_TRY(read_decimal(digits, &value, err));
    while (*at == ':') {
        size_t n_digits = strspn(++at, TP_DIGITS);
        if (n_digits == 0 || n_digits > 2 || (n_digits == 2 && *at > '5')) return TP_OK;
        value = value * 60 + (n_digits == 2 ? (at[0] - '0') * 10 + (at[1] - '0') : at[0] - '0');
        at += n_digits;
    }
    if (*at == '\0') return *digits == '0' ? TP_OK : set_magnitude(node, TP_NODE_INT, value);
    if (*at != '.' || at[1 + strspn(at + 1, TP_DIGITS "_")]) return TP_OK;
    TP_TRY(read_decimal(at, &fraction, err));
    return set_magnitude(node, TP_NODE_FLOAT, value + fraction);
}

/* YAML 1.1 wants a point, and a sign in any exponent. OmegaConf asks for neither after well-grouped digits. */
static bool is_yaml_float(const char *text) {
    const char *digits = skip_sign(text), *at = digits;
    if (!is_digit(*digits) && !(text[0] == '.' && is_digit(text[1]))) return false;
    at += strspn(at, TP_DIGITS "_");
    bool is_lenient = at > digits && skip_grouped_digits(digits) == at, has_point = *at == '.';
    if (has_point) at += 1 + strspn(at + 1, TP_DIGITS "_");
    if (!tp_is_one_of(*at, "eE")) return has_point && *at == '\0';
    const char *exponent = skip_sign(at + 1);
    if (!is_digit(*exponent) || exponent[strspn(exponent, TP_DIGITS)]) return false;
    return is_lenient || (has_point && exponent > at + 1);
}

static tp_status type_yaml_number(tp_node *node, tp_error *err) {
    const char *text = node->text, *digits = skip_sign(text), *after = digits + strspn(digits, TP_DIGITS "_");
    double value;
    if (*digits == '.' && is_yaml_word(digits + 1, "inf")) return set_magnitude(node, TP_NODE_FLOAT, INFINITY);
    if (!strcmp(text, ".nan") || !strcmp(text, ".NaN") || !strcmp(text, ".NAN"))
        return set_magnitude(node, TP_NODE_FLOAT, NAN);
    if (is_yaml_float(text)) return set_decimal(node, TP_NODE_FLOAT, err);
    if (!is_digit(*digits)) return TP_OK;
    if (*after == ':') return type_base_60(node, after, err);
    if (*digits != '0') return *after ? TP_OK : set_decimal(node, TP_NODE_INT, err);
    int base = digits[1] == 'x' ? 16 : digits[1] == 'b' ? 2 : 8;
    return read_in_base(base == 8 ? digits : digits + 2, base, &value) ? set_magnitude(node, TP_NODE_INT, value)
                                                                       : TP_OK;
}

tp_status tp_scalar_type_yaml(tp_tree *tree, tp_error *err) {
    static const char *const booleans[] = {"no", "yes", "false", "true", "off", "on"};
    tp_node *node = &tree->node;
    tp_scalar_type_string(tree);
    for (size_t i = 0; i < TP_COUNT(booleans); i++)
        if (is_yaml_word(node->text, booleans[i])) return set_bool(node, i % 2 == 1);
    if (!*node->text || !strcmp(node->text, "~") || is_yaml_word(node->text, "null")) node->kind = TP_NODE_NULL;
    return type_yaml_number(node, err);
}

tp_status tp_scalar_type_word(tp_tree *tree, tp_error *err) {
    tp_node *node = &tree->node;
    const char *digits = skip_sign(node->text);
    tp_scalar_type_string(tree);
    if (equals_in_any_case(node->text, "true")) return set_bool(node, true);
    if (equals_in_any_case(node->text, "false")) return set_bool(node, false);
    if (equals_in_any_case(node->text, "null")) node->kind = TP_NODE_NULL;
    if (equals_in_any_case(digits, "inf")) return set_magnitude(node, TP_NODE_FLOAT, INFINITY);
    if (equals_in_any_case(digits, "nan")) return set_magnitude(node, TP_NODE_FLOAT, NAN);

    const char *whole_end = *digits == '0' ? digits + 1 : skip_grouped_digits(digits);
    const char *at = *whole_end == '.' ? skip_grouped_digits(whole_end + 1) : whole_end;
    if (whole_end == digits && at <= digits + 1) return TP_OK;
    if (tp_is_one_of(*at, "eE") && is_digit(*skip_sign(at + 1))) at = skip_grouped_digits(skip_sign(at + 1));
    return *at ? TP_OK : set_decimal(node, at == whole_end ? TP_NODE_INT : TP_NODE_FLOAT, err);
}

enum { DIGITS_BYTES = 40 };

/* The fewest digits that read back as `magnitude`; returns the power of ten of the first. The decimal point, which is
 * all that depends on the locale, is dropped from what printf writes. */
static int shortest_digits(double magnitude, char digits[DIGITS_BYTES]) {
    for (int n_digits = 1;; n_digits++) {
        char text[2 * DIGITS_BYTES], *out = digits;
        snprintf(text, sizeof text, "%.*e", n_digits - 1, magnitude);
        const char *at = text;
        for (; *at != 'e'; at++)
            if (is_digit(*at)) *out++ = *at;
        *out = '\0';
        int exponent = (int)strtol(at + 1, NULL, 10);
        snprintf(text, sizeof text, "%se%d", digits, exponent - n_digits + 1);
        if (n_digits == 17 || strtod(text, NULL) == magnitude) return exponent;
    }
}

static void put_float(tp_buf *buf, double value) {
    if (signbit(value) && !isnan(value)) tp_buf_putc(buf, '-');
    if (!isfinite(value)) {
        tp_buf_puts(buf, isnan(value) ? "nan" : "inf");
        return;
    }
    char digits[DIGITS_BYTES] = "";
    int exponent = shortest_digits(fabs(value), digits), n_digits = (int)strlen(digits);
    if (exponent < -4 || exponent >= 16)
        tp_buf_printf(buf, "%c%s%se%+03d", digits[0], n_digits > 1 ? "." : "", digits + 1, exponent);
    else if (exponent < 0)
        tp_buf_printf(buf, "0.%.*s%s", -exponent - 1, "000", digits);
    else if (n_digits > exponent + 1)
        tp_buf_printf(buf, "%.*s.%s", exponent + 1, digits, digits + exponent + 1);
    else
        tp_buf_printf(buf, "%s%.*s.0", digits, exponent + 1 - n_digits, "000000000000000");
}

static void put_int(tp_buf *buf, const tp_node *node) {
    if (*skip_sign(node->text) == '0' || strchr(node->text, ':')) {
        tp_buf_printf(buf, "%.0f", node->number == 0 ? 0 : node->number);
        return;
    }
    /* Copying keeps the digits that a double cannot hold. */
    for (const char *at = node->text; *at; at++)
        if (*at != '_' && *at != '+') tp_buf_putc(buf, *at);
}

/* Python's repr(), except that it also escapes unprintable characters beyond ASCII. */
static void put_quoted(tp_buf *buf, const char *text) {
    char quote = strchr(text, '\'') && !strchr(text, '"') ? '"' : '\'';
    tp_buf_putc(buf, quote);
    for (; *text; text++) {
        if (*text == quote || *text == '\\') tp_buf_putc(buf, '\\');
        if (tp_is_one_of(*text, "\t\n\r"))
            tp_buf_puts(buf, *text == '\t' ? "\\t" : *text == '\n' ? "\\n" : "\\r");
        else if ((unsigned char)*text < 0x20 || *text == 0x7F)
            tp_buf_printf(buf, "\\x%02x", (unsigned)*text);
        else
            tp_buf_putc(buf, *text);
    }
    tp_buf_putc(buf, quote);
}

static void put_container(tp_buf *buf, const tp_tree *tree) {
    bool is_map = tree->node.kind == TP_NODE_MAP;
    tp_buf_putc(buf, is_map ? '{' : '[');
    for (size_t i = 0; i < tree->node.count; i++) {
        const tp_tree *child = tree->children[i];
        if (i > 0) tp_buf_puts(buf, ", ");
        if (is_map) {
            put_quoted(buf, child->node.key);
            tp_buf_puts(buf, ": ");
        }
        if (child->node.kind == TP_NODE_STRING || child->node.kind == TP_NODE_MISSING)
            put_quoted(buf, child->node.text);
        else
            tp_scalar_put_python(buf, child);
    }
    tp_buf_putc(buf, is_map ? '}' : ']');
}

void tp_scalar_put_python(tp_buf *buf, const tp_tree *tree) {
    switch (tree->node.kind) {
    case TP_NODE_NULL: tp_buf_puts(buf, "None"); break;
    case TP_NODE_BOOL: tp_buf_puts(buf, tree->node.truth ? "True" : "False"); break;
    case TP_NODE_INT: put_int(buf, &tree->node); break;
    case TP_NODE_FLOAT: put_float(buf, tree->node.number); break;
    case TP_NODE_LIST:
    case TP_NODE_MAP: put_container(buf, tree); break;
    case TP_NODE_STRING:
    case TP_NODE_MISSING: tp_buf_puts(buf, tree->node.text); break;
    }
}
