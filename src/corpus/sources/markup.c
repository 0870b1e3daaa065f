#include "corpus/sources/markup.h"

#include "audio/audio.h"
#include "base/utf8.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_EXAMPLE_BYTES = 40, MIN_END_SAMPLE = 100, TIMIT_RATE_HZ = 16000 };

/* A repeat is bounded or cannot overlap the next, so that a search takes time in proportion to the text. */
#define GAP "[ \t]{0,8}"
#define WHOLE "[0-9]{1,10}"
#define DECIMAL WHOLE "[.,][0-9]{1,18}"
#define NUMBER WHOLE "([.,][0-9]{1,18})?"
#define FINE WHOLE "\\.[0-9]{2,18}"
#define CLOCK "[0-9]{1,3}:[0-9]{2}(:[0-9]{2})?([.,][0-9]{1,6})?"
#define EARLY_CLOCK "00?:[0-9]{2}([.,][0-9]{1,6})?"
#define TO GAP "(-|->|,|;|\\||\u2013|\u2192)" GAP
#define NAME "[a-z][a-z0-9:_-]{0,20}"

/* POSIX extended expressions, in either case; ^ and $ are the ends of a line. Sentences have times of day, verses and
 * prices too, so each asks for something that a sentence lacks. */
static const struct {
    const char *fault;
    const char *needs; /* one of these characters, which spares most texts the search */
    const char *pattern;
} patterns[] = {
    {"times", ">", "[0-9]s?" GAP "--?>" GAP "[0-9]{1,10}[:.,][0-9]"}, /* SRT, WebVTT, Whisper */
    {"times", "[<",
     "[[<]\\|?" GAP "(" CLOCK "|" DECIMAL ")s?(" TO "(" CLOCK "|" NUMBER ")s?)?" GAP "\\|?[]>]"}, /* LRC */
    {"times", "(", "\\((0" CLOCK "|" EARLY_CLOCK "|00:" CLOCK "|" FINE "s?" TO FINE "s?)(" TO CLOCK ")?\\)"},
    {"times", ":", "(^|[^0-9:])00?:00:[0-9]{2}|[0-9]:[0-9]{2}:[0-9]{2}[.,:][0-9]{2}"}, /* SBV, ASS, timecode */
    {"times", ":", "^" GAP "(" EARLY_CLOCK "|[0-9]{1,2}:[0-9]{2}:[0-9]{2})[^0-9]"},
    {"times", ":", "^" GAP CLOCK "(" TO CLOCK ")?" GAP "[\t\n]|(  |\t)" CLOCK GAP "$"}, /* YouTube, Otter */
    {"times", ":", "^" GAP CLOCK " [^\n]*\n{1,2}" GAP CLOCK " "},
    {"times", "\t", "(^|\t)" GAP NUMBER "\t" GAP NUMBER "(\t|$)|^" GAP DECIMAL "\t"}, /* Audacity, ELAN */
    {"times", ".", "(^|[ \t])" FINE "[ \t]{1,8}" FINE "([ \t]|$)"},                   /* CTM, STM */
    {"times", "0", "^" GAP "0[.,][0-9]{1,18}s?" TO DECIMAL "s?[^0-9%]|^0" TO "[0-9]{3,10}[|,;]"},
    {"times", "#", "^#\n" GAP "[0-9]"},               /* ESPS */
    {"times", "{", "\\{" WHOLE "\\}\\{" WHOLE "\\}"}, /* MicroDVD */
    {"markup", "\\",
     "\\{\\\\[a-z]{1,20}|\\\\[a-z]{1,20}\\{|\\\\u[0-9a-f]{4}|\\\\x[0-9a-f]{2}|[^:]\\\\n"}, /* RTF, TeX */
    {"markup", "<", "(^|[^<])<(/?" NAME " ?/?>|" NAME " {1,8}" NAME "=|[?!][a-z-]|[vc][ .][^<>]{1,40}>|\\|[a-z]{2})"},
    {"markup", "&",
     "&(amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|hellip|szlig|[a-z](acute|grave|uml|circ|tilde|cedil)"
     "|#[0-9]{2,6}|#x[0-9a-f]{2,6});"},
    {"markup", "{", "\\{[ \t\n]{0,16}[\"'][a-z_]{1,30}[\"']" GAP ":"}, /* JSON */
    {"markup", "[", "^\\[[\"'][^]]*[\"']\\]$|\\[/[a-z]{1,10}\\]|\\]\\(http|^\\[(ar|ti|al|by):"},
    {"markup", "[",
     "\\[ ?(applause|blank_audio|crosstalk|inaudible|laughs|laughter|music|noise|silence|unintelligible"
     "|speaker[ _]?[0-9]{1,3}) ?\\]"},
    {"markup", ":", "^speaker[ _]?[0-9]{1,3}:"},
    {"markup", "*`", "(^|[ \t])\\*\\*[^* ][^*]*\\*\\*|^```"}, /* Markdown */
    {"markup", "\x1b", "\x1b"},                               /* a terminal's colours */
    {"markup", "W=!", "^WEBVTT|ooTextFile|^#!MLF!#"},
    {"markup", "^", "\\^[a-z]{1,4}-[a-z]{1,4}\\+[a-z]{1,4}="}, /* HTS */
    {"markup", "#", "^#(NAME\\?|N/A|REF!|VALUE!|ERROR!)$"},    /* a spreadsheet took the text for a formula */
};
_Static_assert(TP_COUNT(patterns) <= TP_MAX_MARKUP_PATTERNS, "tp_markup has no room for a pattern");

static void set_fault(tp_text_form *form, const char *fault, const char *text, const char *at) {
    while (at > text && strchr("0123456789:.,", at[-1])) at--;
    while ((*at & 0xC0) == 0x80 || *at == ' ' || *at == '\t') at++;
    size_t line_bytes = strcspn(at, "\t\n");
    *form = (tp_text_form){fault, at,
                           tp_utf8_cut_bytes(at, line_bytes < MAX_EXAMPLE_BYTES ? line_bytes : MAX_EXAMPLE_BYTES)};
}

static tp_status match_patterns(tp_markup *markup, const char *text, tp_text_form *form, tp_error *err) {
    for (size_t i = 0; i < TP_COUNT(patterns) && !form->fault; i++) {
        if (!strpbrk(text, patterns[i].needs)) continue;
        if (!markup->is_compiled[i] &&
            regcomp(&markup->patterns[i], patterns[i].pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
            return tp_fail_memory(err);
        markup->is_compiled[i] = true;
        regmatch_t match;
        int result = regexec(&markup->patterns[i], text, 1, &match, 0);
        if (result == 0) set_fault(form, patterns[i].fault, text, text + match.rm_so);
        if (result != 0 && result != REG_NOMATCH) return tp_fail_memory(err);
    }
    return TP_OK;
}

typedef struct {
    double start, end;
    bool has_fraction;
    const char *rest;
} span;

/* Steps over a number with a decimal point or comma, which white space or the end must follow. */
static bool read_number(const char **text, double *value, bool *has_fraction) {
    const char *c = *text + strspn(*text, " \t");
    if (!isdigit((unsigned char)*c)) return false;
    for (*value = 0; isdigit((unsigned char)*c); c++) *value = *value * 10 + (*c - '0');
    if ((*c == '.' || *c == ',') && isdigit((unsigned char)c[1])) {
        *has_fraction = true;
        for (int place = 1; isdigit((unsigned char)*++c); place++) *value += (*c - '0') * pow(10, -place);
    }
    *text = c;
    return !*c || isspace((unsigned char)*c);
}

static bool starts_with_span(const char *line, span *s) {
    *s = (span){.rest = line};
    return read_number(&s->rest, &s->start, &s->has_fraction) && read_number(&s->rest, &s->end, &s->has_fraction);
}

/* Whether the span is most of the audio, in one of the units that labels have. */
static bool fits_audio(span s, const tp_audio_info *audio) {
    const double per_second[] = {1, 1000, TIMIT_RATE_HZ, audio->rate_hz, 1e7};
    for (size_t i = s.has_fraction || s.start == 0 ? 0 : 1; i < TP_COUNT(per_second); i++) {
        double length = (double)audio->n_samples / audio->rate_hz * per_second[i];
        if (s.start < length / 2 && s.end > 0.75 * length && s.end < 1.05 * length) return true;
    }
    return false;
}

/* At the audio's rate, or at TIMIT's own if the audio was resampled. */
static bool is_last_sample(double sample, const tp_audio_info *audio) {
    static const double tolerance_s = 0.05;
    double duration_s = (double)audio->n_samples / audio->rate_hz;
    return fabs(sample / audio->rate_hz - duration_s) < tolerance_s ||
           fabs(sample / TIMIT_RATE_HZ - duration_s) < tolerance_s;
}

/* The two numbers that start a text may be spoken. They are times if they fit the audio, or count from 0. */
static tp_status judge_span(span s, bool is_alone, const char *audio_path, tp_text_form *form, tp_error *err) {
    tp_audio_info audio;
    tp_status status = tp_audio_probe(audio_path, &audio, err);
    if (status != TP_OK && status != TP_ERR_DATA) return status;
    bool is_known = status == TP_OK; /* if not, measuring will leave the clip out */
    bool is_from_start = s.start == 0 && (s.end >= MIN_END_SAMPLE || s.has_fraction);
    /* One word with a span is as likely a label, such as "sil". */
    const char *words = s.rest + strspn(s.rest, " \t"), *space = strchr(words, ' ');
    bool is_sentence = is_alone && space && space[1] && !isspace((unsigned char)space[1]);
    if (is_known && is_from_start && is_sentence && is_last_sample(s.end, &audio))
        form->words = words;
    else if (is_from_start || (is_known && fits_audio(s, &audio)))
        set_fault(form, "times", form->words, form->words);
    return TP_OK;
}

/* HTK's, TIMIT's and other labels start their lines with two numbers. */
static tp_status find_spans(const char *text, const char *audio_path, tp_text_form *form, tp_error *err) {
    size_t n_lines = 0, n_spans = 0;
    span s, last = {0};
    for (const char *line = text; *(line += strspn(line, " \t\n")); line = strchrnul(line, '\n'), n_lines++) {
        if (!starts_with_span(line, &s)) continue;
        if (++n_spans > 1) set_fault(form, "times", text, line);
        if (form->fault) return TP_OK;
        last = s;
    }
    return n_spans ? judge_span(last, n_lines == 1, audio_path, form, err) : TP_OK;
}

tp_status tp_markup_find(tp_markup *markup, const char *text, const char *audio_path, tp_text_form *form,
                         tp_error *err) {
    *form = (tp_text_form){.words = text};
    TP_TRY(match_patterns(markup, text, form, err));
    return form->fault ? TP_OK : find_spans(text, audio_path, form, err);
}

void tp_markup_free(tp_markup *markup) {
    for (size_t i = 0; i < TP_COUNT(patterns); i++)
        if (markup->is_compiled[i]) regfree(&markup->patterns[i]);
}
