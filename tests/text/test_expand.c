/* The readings of numbers, symbols and abbreviations. */
#include "support/support.h"
#include "text/spoken/expand.h"

#include <string.h>

static tp_error err;
static tp_expansions expansions;
static tp_buf spoken;

typedef struct {
    const char *language, *text, *spoken;
} example;

static const char *say(const char *language, const char *text) {
    assert_ok(tp_expand(text, language, &expansions, &err));
    tp_buf_clear(&spoken);
    tp_expansions_put(text, &expansions, NULL, &spoken);
    return tp_buf_text(&spoken);
}

static void check_examples(const example *examples, size_t count) {
    size_t n_wrong = 0;
    for (const example *e = examples; e < examples + count; e++) {
        if (strcmp(say(e->language, e->text), e->spoken ? e->spoken : e->text) == 0) continue;
        print_error("%s \"%s\" gave \"%s\"\n", e->language, e->text, spoken.data);
        n_wrong++;
    }
    assert_int_equal(n_wrong, 0);
}

static const example ENGLISH_NUMBERS[] = {
    {"en", "0, 13, 101 and 1,400", "zero, thirteen, one hundred one and one thousand four hundred"},
    {"en", "-7, +2, −0.5 and .25", "minus seven, plus two, minus zero point five and point two five"},
    {"en", "2.50 or 007", "two point five zero or zero zero seven"},
    {"en", "In 1465, 1905, 1900, 2005, 2024",
     "In fourteen sixty-five, nineteen oh five, nineteen hundred, two thousand five, twenty twenty-four"},
    {"en", "They held 1234 prisoners", "They held one thousand two hundred thirty-four prisoners"},
    {"en", "the 1960s, 80's and 1800s", "the nineteen sixties, eighties and eighteen hundreds"},
    {"en", "1st, 22ND, 103rd", "first, twenty-second, one hundred third"},
    {"en", "1/2, ¾, 2½, 1 5/8 in. long", "one half, three quarters, two and a half, one and five eighths inches long"},
    {"en", "1914–18, 10-20%, 1st-3rd", "nineteen fourteen to eighteen, ten to twenty percent, first to third"},
    {"en", "$1, $12.50, $0.01, £3.00, 5€",
     "one dollar, twelve dollars fifty cents, one cent, three pounds, five euros"},
    {"en", "$2.5 million, $5-10, -$4, $3k",
     "two point five million dollars, five to ten dollars, minus four dollars, three thousand dollars"},
    {"en", "9:00, 12:05 p.m., 5pm, 17:00", "nine o'clock, twelve oh five p.m., five p.m., seventeen hundred"},
    {"en", "May 5, 1990 or 5 May; Sept. 3", "May fifth, nineteen ninety or the fifth of May; September third"},
    {"en", "you may 5 times", "you may five times"},
    {"en", "5/11/1990, 1990-11-05", "May eleventh nineteen ninety, November fifth nineteen ninety"},
    {"en-GB", "5/11/1990, 2 km", "the fifth of November nineteen ninety, two kilometres"},
    {"en", "1 kg, 2 lbs. of it, 60mph, -5°C, a 5-km run",
     "one kilogram, two pounds of it, sixty miles per hour, minus five degrees Celsius, a five kilometer run"},
    {"en", "x=.5, (476-1453), §IV",
     "x equals point five, (four hundred seventy-six to fourteen fifty-three), section four"},
    {"en", "5' 9\", 10:00:05", "five feet nine inches, ten zero zero oh five"},
    {"en", "Put 5 in. Then 2 ft.", "Put five in. Then two feet."},
    {"en", "A4, B-52, 3D, C2766, room 143", "A four, B fifty-two, three D, C two seven six six, room one forty-three"},
    {"en", "555-0123, 24/7, 3:1", "five five five zero one two three, twenty-four seven, three to one"},
    {"en", "a .38 revolver, a 45-minute ride", "a thirty-eight revolver, a forty-five-minute ride"},
    {"en-IN", "1,00,001", "one lakh one"},
};

static const example ENGLISH_WORDS[] = {
    {"en", "Mr. and Mrs. Hill met Dr Lee.", "mister and missus Hill met doctor Lee."},
    {"en", "St. Paul's is on Elm St. It is old.", "saint Paul's is on Elm street. It is old."},
    {"en", "Pens, ink, etc. Then, e.g., paper etc., too",
     "Pens, ink, et cetera. Then, for example, paper et cetera, too"},
    {"en", "No. 5 said no. No, I did.", "number five said no. No, I did."},
    {"en", "AT&T, 2+2=4, #3, §12, me @ home",
     "AT and T, two plus two equals four, number three, section twelve, me at home"},
    {"en", "Henry VIII's, Charles I of England, George IV. was",
     "Henry the eighth's, Charles the first of England, George the fourth was"},
    {"en", "Chapter XLIV, World War I ended, Rocky II", "Chapter forty-four, World War one ended, Rocky two"},
    {"en", "I told Charles I would. In this Chapter I show the part I, too, had."},
    {"en", "Malcolm X, John V. Lindsay, Vitamin C, Give IV fluids, Chapter IIII"},
};

static const example OTHER_LANGUAGES[] = {
    {"de", "1.234,5 und 10 500", "eintausendzweihundertvierunddreißig Komma fünf und zehntausendfünfhundert"},
    {"de", "am 3. Mai 1990, der 2. Tag", "am dritten Mai neunzehnhundertneunzig, der zweite Tag"},
    {"de", "1 Mio. €, 1 Uhr, 19. Jahrhundert", "eine Million Euro, ein Uhr, neunzehntes Jahrhundert"},
    {"de", "Es waren 3. Dann 4.", "Es waren drei. Dann vier."},
    {"de", "1 €, 2,50 €, 5 Mio. $, 5 %", "ein Euro, zwei Euro fünfzig Cent, fünf Millionen Dollar, fünf Prozent"},
    {"es", "21 años, 3,14, 2.ª, 3er", "veintiún años, tres coma catorce, segunda, tercer"},
    {"es", "200 £, 1.000.000 €, 5 %", "doscientas libras, un millón de euros, cinco por ciento"},
    {"es-MX", "1,500.5", "mil quinientos punto cinco"},
    {"fr", "1er, 1re, 2e, 1 990, 5 %", "premier, première, deuxième, mille neuf cent quatre-vingt-dix, cinq pour cent"},
    {"fr", "2 000 000 €, 1,05 $", "deux millions d'euros, un dollar cinq cents"},
    {"it", "1° piano, 20°C, 2ª, 23, 1,50 €",
     "primo piano, venti gradi Celsius, seconda, ventitré, un euro e cinquanta centesimi"},
    {"pt_BR", "2ª, R$ 2,50, 2 £, 5%", "segunda, dois reais e cinquenta centavos, duas libras, cinco por cento"},
    {"ru", "в 1990 году, 5 мая, 5-го", "в тысяча девятьсот девяностом году, пятого мая, пятого"},
    {"ru", "2,5; 2%; -3", "две целых пять десятых; два процента; минус три"},
    {"nl", "21, 2de", "eenentwintig, tweede"},
    {"hi", "१२३", "एक सौ तेईस"},
    {"th", "มี๒๕คน", "มียี่สิบห้าคน"},
    {"ar", "٣", "ثلاثة"},
    {"zh", "1990年有２５个", "一九九〇年有二十五个"},
    {"ja", "3.5", "三点五"},
};

static const example IN_CONTEXT[] = {
    {"pt", "R$ 5 mil, R$ 2 mil milhões", "cinco mil reais, dois mil milhões de reais"},
    {"es", "$5 mil, 2 millones de €", "cinco mil dólares, dos millones de euros"},
    {"it", "€ 5 mila, 2 milioni di €", "cinque mila euro, due milioni di euro"},
    {"en", "₹5 lakh, ₹2 crore, $3 grand", "five lakh rupees, two crore rupees, three grand"},
    {"it", "Ci sono 30° all'ombra, il 30° giorno", "Ci sono trenta gradi all'ombra, il trentesimo giorno"},
    {"es", "Hace 30º, 5ºC, el 20º día, 2º", "Hace treinta grados, cinco grados Celsius, el vigésimo día, segundo"},
    {"pt", "Faz 30º hoje no 12º andar", "Faz trinta graus hoje no décimo segundo andar"},
    {"ru", "1,5; 21,1", "одна целая пять десятых; двадцать одна целая одна десятая"},
    {"ru", "до 3-х лет, 2-х, 5-ти, 90-х", "до трех лет, двух, пяти, девяностых"},
    {"en", "It was no. 120 senators saw no. 5.", "It was no. one hundred twenty senators saw number five."},
    {"en", "She was no. 2 in the world", "She was number two in the world"},
    {"en", "> 5 men, <b>5, ->5, a $5 T-shirt", "> five men, <b>five, ->five, a five dollar T-shirt"},
    {"en", "5m people, 5m long", "five million people, five meters long"},
    {"en", "Psalm 23:1, John 3:16", "Psalm twenty-three one, John three sixteen"},
    {"en", "a $20 bill, a 5 km trail, a 10-mile walk", "a twenty dollar bill, a five kilometer trail, a ten-mile walk"},
    {"en", "A $5 million deal, plan A 5 km away", "A five million dollar deal, plan A five kilometers away"},
    {"en", "Call 911 or call 120 people", "Call nine one one or call one hundred twenty people"},
    {"en", "9am to 5 PM.", "nine a.m. to five p.m."},
    {"en", "$5/month, 5 miles/hour, 2 kg/day", "five dollars per month, five miles per hour, two kilograms per day"},
    {"en", "5 - 3 = 2, 5-3=2", "five minus three equals two, five minus three equals two"},
    {"en", "5 * 3, 5 x 3, 5 - 3, and/or", "five times three, five times three, five - three, and/or"},
    {"en", "p < 0.05, <5 mm, >3 mm",
     "p less than zero point zero five, less than five millimeters, more than three millimeters"},
    {"en", "9.58s, 2x, 2x4, A$50", "nine point five eight seconds, two times, two by four, fifty Australian dollars"},
    {"de", "Es kamen 1200 Gäste", "Es kamen eintausendzweihundert Gäste"},
    {"de", "Er wurde 1871 Kaiser", "Er wurde achtzehnhunderteinundsiebzig Kaiser"},
    {"de", "$ 5 Mio. Dann $ 2 Mio. Umsatz", "fünf Millionen Dollar. Dann zwei Millionen Dollar Umsatz"},
    {"de", "die 1980er, den 80ern", "die neunzehnhundertachtziger, den achtzigern"},
    {"de", "Ludwig XIV. und Elisabeth II.", "Ludwig der vierzehnte und Elisabeth die zweite."},
    {"fr", "Louis XIV, XIXe siècle, Le siècle", "Louis quatorze, dix-neuvième siècle, Le siècle"},
    {"es", "siglo XIX, Carlos V, Isabel II, Juan V. Gil",
     "siglo diecinueve, Carlos quinto, Isabel segunda, Juan V. Gil"},
    {"it", "secolo XIX, XX secolo, Pio XII", "secolo diciannovesimo, ventesimo secolo, Pio dodicesimo"},
    {"pt", "século XIX, Pedro II", "século dezenove, Pedro segundo"},
};

static const example UNREADABLE[] = {
    {"en", "1.2.3, 1,23, 5kgs, 2th, x², 5 ₿, ₿ 5, 5 g/l, 10^3, 5'8, Dec25, 10s."},
    {"en", "=== C# a5b6c7d8e9f1a2b3c4d5e6f7a8b9c1d2"},
    {"de", "14:30, 3.10.1990, 5,- €, 3.5, A4, 1/2 & Dr. No"},
    {"ru", "$5, 5 $, 10-20, 5кг"},
    {"pl", "3. maja"},
    {"zh", "50%"},
    {"bn", "5"},
    {"hi-Latn", "5"},
    {"az-Cyrl", "5"},
    {"en-Dsrt", "Mr. Hill & 5"},
    {"not a tag", "5"},
    {NULL, "5 & Mr. Hill"},
};

static void english_numbers_are_read(void **state) {
    (void)state;
    check_examples(ENGLISH_NUMBERS, TP_COUNT(ENGLISH_NUMBERS));
}

static void english_abbreviations_and_symbols_are_read(void **state) {
    (void)state;
    check_examples(ENGLISH_WORDS, TP_COUNT(ENGLISH_WORDS));
}

static void other_languages_are_read(void **state) {
    (void)state;
    check_examples(OTHER_LANGUAGES, TP_COUNT(OTHER_LANGUAGES));
}

static void the_words_around_a_number_choose_its_reading(void **state) {
    (void)state;
    check_examples(IN_CONTEXT, TP_COUNT(IN_CONTEXT));
}

static void what_cannot_be_read_stays_whole(void **state) {
    (void)state;
    check_examples(UNREADABLE, TP_COUNT(UNREADABLE));
}

static void only_icus_own_languages_can_be_expanded(void **state) {
    (void)state;
    assert_true(tp_can_expand("en") && tp_can_expand("DE-at") && tp_can_expand("pt_BR") && tp_can_expand("sr-Latn"));
    assert_false(tp_can_expand("bn") || tp_can_expand("hi-Latn") || tp_can_expand("und") || tp_can_expand("") ||
                 tp_can_expand(NULL));
}

static void other_readings_are_offered(void **state) {
    (void)state;
    static const example others[] = {{"en", "1400", "one thousand four hundred"},
                                     {"en", "1,400", "fourteen hundred"},
                                     {"en", "105", "a hundred and five"},
                                     {"en", "105", "one oh five"},
                                     {"en", "2915", "two nine one five"},
                                     {"en", "597", "five ninety-seven"},
                                     {"en", "1905", "nineteen hundred and five"},
                                     {"en", "May 5", "five"},
                                     {"en", "the 9th May", "ninth of"},
                                     {"en", "$12.50", "twelve fifty"},
                                     {"en", "$12.50", "twelve dollars and fifty cents"},
                                     {"en", "Elm St. John", "street."},
                                     {"en", "5m people", "five meters"},
                                     {"en", "5m", "five million"},
                                     {"en", "Psalm 23:1", "twenty-three verse one"},
                                     {"it", "Ci sono 30° qui", "trentesimo"},
                                     {"es", "el 30º", "treinta grados"},
                                     {"ru", "2-х", "вторых"},
                                     {"de", "Ludwig XIV. gab", "dem vierzehnten"},
                                     {"de", "1", "einem"},
                                     {"de", "100", "hundert"},
                                     {"de", "Sein 3. Tag", "dritter"},
                                     {"es", "201", "doscientas una"},
                                     {"fr", "1 mai", "premier"},
                                     {"ru", "2", "двумя"},
                                     {"ru", "2", "две"},
                                     {"ru", "1990", "тысяча девятьсот девяностого"}};
    for (const example *e = others; e < others + TP_COUNT(others); e++) {
        say(e->language, e->text);
        assert_int_equal(expansions.count, 1);
        size_t choice = 0, count = expansions.items[0].n_readings;
        while (choice < count && strcmp(tp_expansion_words(&expansions, 0, choice), e->spoken) != 0) choice++;
        check(choice > 0 && choice < count, "\"%s\" of \"%s\" is reading %zu of %zu", e->spoken, e->text, choice,
              count);
    }
    say("en", "Mr. Hill");
    assert_int_equal(expansions.items[0].n_readings, 1);
}

static void a_choice_puts_its_reading(void **state) {
    (void)state;
    say("en", "é 100 & 100.");
    assert_int_equal(expansions.items[0].start, 3);
    assert_int_equal(expansions.items[0].end, 6);
    tp_buf_clear(&spoken);
    tp_expansions_put("é 100 & 100.", &expansions, (uint8_t[]){1, 0, 0}, &spoken);
    assert_string_equal(spoken.data, "é a hundred and one hundred.");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(english_numbers_are_read),
                                       cmocka_unit_test(english_abbreviations_and_symbols_are_read),
                                       cmocka_unit_test(other_languages_are_read),
                                       cmocka_unit_test(the_words_around_a_number_choose_its_reading),
                                       cmocka_unit_test(what_cannot_be_read_stays_whole),
                                       cmocka_unit_test(only_icus_own_languages_can_be_expanded),
                                       cmocka_unit_test(other_readings_are_offered),
                                       cmocka_unit_test(a_choice_puts_its_reading)};
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_expansions_free(&expansions);
    tp_buf_free(&spoken);
    return n_failed;
}
