/* The order of the symbols, repeats included, decides the ids, so it is that of NeMo 2.4
 * (tts_tokenizers.py and ipa_lexicon.py in nemo/collections/common/tokenizers/text_to_speech). */
#include "text/char_classes.h"

#include "text/class_paths.h"
#include "text/locales.h"

#include <string.h>

enum { RIGHT_SINGLE_QUOTE = 0x2019, LEFT_DOUBLE_QUOTE = 0x201C, RIGHT_DOUBLE_QUOTE = 0x201D };

static void replace(tp_code_points *text, int32_t from, int32_t to) {
    for (size_t i = 0; i < text->count; i++)
        if (text->data[i] == from) text->data[i] = to;
}

tp_status tp_prepare_unaccented(const char *utf8, tp_code_points *text, tp_error *err) {
    TP_TRY(tp_code_points_decode(utf8, TP_FORM_NFD, text, err));
    tp_code_points_strip_marks(text);
    replace(text, RIGHT_SINGLE_QUOTE, '\'');
    replace(text, LEFT_DOUBLE_QUOTE, '"');
    replace(text, RIGHT_DOUBLE_QUOTE, '"');
    return TP_OK;
}

static tp_status prepare_english(const char *utf8, tp_code_points *text, tp_error *err) {
    TP_TRY(tp_prepare_unaccented(utf8, text, err));
    return tp_code_points_lower(text, err);
}

tp_status tp_prepare_composed(const char *utf8, tp_code_points *text, tp_error *err) {
    TP_TRY(tp_code_points_decode(utf8, TP_FORM_NFC, text, err));
    replace(text, RIGHT_SINGLE_QUOTE, '\'');
    return TP_OK;
}

static tp_status prepare_nothing(const char *utf8, tp_code_points *text, tp_error *err) {
    return tp_code_points_decode(utf8, TP_FORM_AS_WRITTEN, text, err);
}

/* Nothing is composed here, so a decomposed accent is lost, as in NeMo. */
static tp_status prepare_lower_case(const char *utf8, tp_code_points *text, tp_error *err) {
    TP_TRY(tp_code_points_decode(utf8, TP_FORM_AS_WRITTEN, text, err));
    return tp_code_points_lower(text, err);
}

#define NAMED(name) name, TP_TOKENIZER_MODULE name
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define FUNCTION "text_preprocessing_func"

const tp_char_class tp_char_classes[] = {
    {NAMED("EnglishCharsTokenizer"), LOWER, TP_BASIC_MARKS, prepare_english, FUNCTION, .folds_accents = true},
    {NAMED("SpanishCharsTokenizer"), LOWER "áéíñóúü", TP_SPANISH_MARKS, prepare_lower_case, ""},
    {NAMED("GermanCharsTokenizer"), UPPER "ÄÖÜẞ" LOWER "äöüß", TP_GERMAN_MARKS, tp_prepare_composed, "chars " FUNCTION},
    {NAMED("FrenchCharsTokenizer"), LOWER "àâäæçèéêëíîïñôöùûüōœ", TP_FRENCH_MARKS, prepare_lower_case, ""},
    {NAMED("ItalianCharsTokenizer"), LOWER "àèéìòùó", TP_ITALIAN_MARKS, prepare_lower_case, ""},
    {NAMED("VietnameseCharsTokenizer"),
     UPPER "ĐÁÀÃẢẠĂẮẰẴẲẶÂẤẦẪẨẬÓÒÕỎỌÔỐỒỖỔỘƠỚỜỠỞỢÉÈẼẺẸÊẾỀỄỂỆÚÙŨỦỤƯỨỪỮỬỰÍÌĨỈỊÝỲỸỶỴ" LOWER
           "đáàãảạăắằẵẳặâấầẫẩậóòõỏọôốồỗổộơớờỡởợéèẽẻẹêếềễểệúùũủụưứừữửựíìĩỉịýỳỹỷỵ",
     TP_BASIC_MARKS, prepare_lower_case, "chars " FUNCTION},
    {NAMED("GermanPhonemesTokenizer"), "abdefhijklmnoprstuvwxyzçðøŋœɐɑɒɔəɛɜɡɪɹɾʃʊʌʒː\u030312", TP_BASIC_MARKS,
     tp_prepare_composed, FUNCTION, .is_phonetic = true},
    {NAMED("ItalianPhonemesTokenizer"),
     LOWER "àèéìòùóæɐɑɔəɚɜɬɹʌʔᵻðŋɛɡɣɪɲɾʃʊʎʒʝβθd\u0361't\u0361'øɒɕɓçɖɘɝɞɟʄɡɠɢʛɦɧħɥʜɨɬɫɮʟɱɯɰɳɵɸœɶʘɺ"
           "ɻʀʁɽʂʈʧʉʋⱱɤʍχʏʑʐʔʡʕʢǀǁǂᵻʃ'ː",
     TP_BASIC_MARKS " „ “ ” ‘ ’ \u2012 \u2014 « » ‹ › _", prepare_lower_case, FUNCTION, .is_phonetic = true},
    {NAMED("BaseCharsTokenizer"), NULL, TP_BASIC_MARKS, prepare_nothing, "chars " FUNCTION},
};

const size_t tp_n_char_classes = TP_COUNT(tp_char_classes);

const tp_char_class *tp_char_class_find(const char *name) {
    for (size_t i = 0; i < tp_n_char_classes; i++)
        if (strcmp(name, tp_char_classes[i].name) == 0) return &tp_char_classes[i];
    return NULL;
}
