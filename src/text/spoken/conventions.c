/* The conventions of the languages other than English. */
#include "text/spoken/conventions.h"

#include "text/spoken/scan.h"

#include <limits.h>
#include <string.h>

/* A longer symbol comes before one that it starts with. */
const tp_substitution tp_common_units[] = {{"%|٪|％", "percent"},
                                           {"‰", "permille"},
                                           {"°C|° C|℃", "celsius"},
                                           {"°F|° F|℉", "fahrenheit"},
                                           {"°", "degree"},
                                           {"km/h", "kilometer-per-hour"},
                                           {"km²", "square-kilometer"},
                                           {"m²", "square-meter"},
                                           {"m³", "cubic-meter"},
                                           {"km", "kilometer"},
                                           {"cm", "centimeter"},
                                           {"mm", "millimeter"},
                                           {"m", "meter"},
                                           {"kg", "kilogram"},
                                           {"mg", "milligram"},
                                           {"g", "gram"},
                                           {"ml|mL", "milliliter"},
                                           {"kWh", "kilowatt-hour"},
                                           {"kW", "kilowatt"},
                                           {"Hz", "hertz"},
                                           {"kHz", "kilohertz"},
                                           {"MHz", "megahertz"},
                                           {"GHz", "gigahertz"},
                                           {0}};

static const tp_cue MASCULINE[] = {{"", "ordinal-masculine"}, {0}}, FEMININE[] = {{"", "ordinal-feminine"}, {0}};

/* The ordinal's sign is often typed for the degree's. */
static const tp_substitution ORDINAL_SIGN_UNITS[] = {{"ºC|º C", "celsius"}, {"ºF", "fahrenheit"}, {"º", "degree"}, {0}};

static const tp_roman_numerals GERMAN_NUMERALS = {
    .headings = "Kapitel|Band|Teil|Buch|Akt|Abschnitt|Artikel",
    .rulers = "Alexander|Benedikt|Clemens|Eduard|Ferdinand|Franz|Friedrich|Georg|Gregor|Gustav|Heinrich|Innozenz|"
              "Iwan|Johannes|Joseph|Karl|Konrad|Leo|Leopold|Ludwig|Maximilian|Napoleon|Nikolaus|Otto|Paul|Peter|"
              "Philipp|Pius|Ramses|Richard|Rudolf|Wilhelm",
    .queens = "Elisabeth|Elizabeth|Isabella|Katharina|Margrethe|Maria",
    .ruler_forms = (const tp_cue[]){{"der", "ordinal"}, {"dem|den|des", "ordinal-n"}, {0}},
    .queen_forms = (const tp_cue[]){{"die", "ordinal"}, {"der", "ordinal-n"}, {0}},
    .last_ruler_ordinal = INT_MAX,
    .ordinals_have_stop = true,
};

static const tp_roman_numerals SPANISH_NUMERALS = {
    .headings = "siglo|siglos|capítulo|tomo|volumen|libro|acto",
    .rulers = "Alejandro|Alfonso|Benedicto|Carlos|Clemente|Eduardo|Enrique|Federico|Felipe|Fernando|Francisco|"
              "Gregorio|Guillermo|Jaime|Jorge|Juan|León|Luis|Napoleón|Nicolás|Pablo|Pedro|Pío|Ramsés|Ricardo|Sancho",
    .queens = "Catalina|Isabel|Juana|María",
    .ruler_forms = MASCULINE,
    .queen_forms = FEMININE,
    .last_ruler_ordinal = 10,
    .last_heading_ordinal = 10,
};

static const tp_roman_numerals FRENCH_NUMERALS = {
    .headings = "chapitre|tome|volume|livre|acte|scène",
    .rulers = "Alexandre|Benoît|Charles|Clément|Édouard|François|Frédéric|George|Georges|Grégoire|Guillaume|Henri|"
              "Jean|Léon|Léopold|Louis|Napoléon|Nicolas|Paul|Philippe|Pie|Pierre|Ramsès|Richard",
    .queens = "Catherine|Élisabeth|Elisabeth|Elizabeth|Isabelle|Marie",
    .ruler_forms = MASCULINE,
    .queen_forms = FEMININE,
    .last_ruler_ordinal = 1,
    .nouns_after = "siècle|siècles|arrondissement|République|chapitre|millénaire",
    .suffixes = "e|ᵉ|ème|è",
};

static const tp_roman_numerals ITALIAN_NUMERALS = {
    .headings = "secolo|capitolo|canto|tomo|volume|libro|atto",
    .rulers = "Alessandro|Benedetto|Bonifacio|Carlo|Clemente|Edoardo|Emanuele|Enrico|Federico|Ferdinando|Filippo|"
              "Francesco|Giorgio|Giovanni|Giulio|Gregorio|Guglielmo|Innocenzo|Leone|Luigi|Napoleone|Paolo|Pio|"
              "Riccardo|Sisto|Umberto|Urbano",
    .queens = "Caterina|Elisabetta|Giovanna|Isabella|Maria",
    .ruler_forms = MASCULINE,
    .queen_forms = FEMININE,
    .last_ruler_ordinal = INT_MAX,
    .last_heading_ordinal = INT_MAX,
    .nouns_after = "secolo|capitolo|canto|millennio",
};

static const tp_roman_numerals PORTUGUESE_NUMERALS = {
    .headings = "século|séculos|capítulo|tomo|volume|livro|ato",
    .rulers = "Afonso|Alexandre|Bento|Carlos|Clemente|Eduardo|Felipe|Fernando|Filipe|Gregório|Guilherme|Henrique|"
              "João|Jorge|José|Leão|Luís|Manuel|Napoleão|Paulo|Pedro|Pio|Ricardo|Sancho",
    .queens = "Catarina|Elizabeth|Isabel|Maria",
    .ruler_forms = MASCULINE,
    .queen_forms = FEMININE,
    .last_ruler_ordinal = 10,
    .last_heading_ordinal = 10,
};

static const tp_conventions GERMAN = {
    .languages = "de",
    .roman_numerals = &GERMAN_NUMERALS,
    .capital_nouns = true,
    .decade_endings = "er|ern",
    .sentence_starts = "Aber|Als|Am|Auch|Da|Danach|Dann|Das|Der|Die|Doch|Ein|Eine|Er|Es|Ich|Im|In|Nun|Sie|So|Und|Wir",
    .counted_rule_set = "cardinal-masculine",
    .spaces_group = true,
    .short_starts = (const tp_substitution[]){{"einhundert", "hundert"}, {"eintausend", "tausend"}, {0}},
    .counted_cues =
        (const tp_cue[]){{"Million|Mio|Milliarde|Mrd|Stunde|Minute|Sekunde|Woche|Person|Seite", "cardinal-feminine"},
                         {"Uhr", "cardinal-masculine"},
                         {0}},
    .range = "bis|zu",
    .plus = "plus",
    .ordinal_suffixes =
        (const tp_substitution[]){
            {"te|ste", "te"}, {"ten|sten", "ten"}, {"ter|ster", "ter"}, {"tes|stes", "tes"}, {"tem|stem", "tem"}, {0}},
    .dot_ordinals = true,
    .ordinal_cues =
        (const tp_cue[]){
            {"am|im|vom|zum|zur|beim|dem|den|des|einem|einen|einer|eines|seinem|seinen|seiner|ihrem|ihren|ihrer|"
             "in der|an der|auf der|mit der|von der|bei der|nach der|seit der|vor der|aus der",
             "ordinal-n"},
            {"der|die|das|ins|eine|seine|ihre|jede|jeder|jedes", "ordinal"},
            {0}},
    .months = "Januar|Jänner|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember",
    .ordinal_nouns = (const tp_cue[]){{"Jahrhundert|Jahrtausend|Kapitel", "ordinal-s"},
                                      {"Jahrhunderts", "ordinal-n"},
                                      {"Klasse|Auflage", "ordinal"},
                                      {0}},
    .day_rule_set = "ordinal-r",
    .years_first = true,
    .before_years = "Jahr|Jahre|Jahres|seit|anno|Anfang|Mitte|Ende|Frühjahr|Sommer|Herbst|Winter",
    .counted_nouns = "Menschen|Personen|Leute|Mann|Einwohner|Einwohnern|Euro|Dollar|Mark|Franken|Meter|Metern|"
                     "Kilometer|Jahre|Jahren|Seiten|Stück",
    .currencies = (const tp_currency[]){{"€|EUR", "Euro", "Euro", NULL, "Cent", "Cent"},
                                        {"$|US$|USD", "Dollar", "Dollar", NULL, "Cent", "Cent"},
                                        {"£|GBP", "Pfund", "Pfund", NULL, "Penny", "Pence"},
                                        {"CHF", "Franken", "Franken", NULL, "Rappen", "Rappen"},
                                        {"DM", "Mark", "Mark|D-Mark", NULL, "Pfennig", "Pfennig", "cardinal-feminine"},
                                        {"¥|JPY", "Yen", "Yen"},
                                        {0}},
    .before_cents = "|und",
    .scales = (const tp_substitution[]){{"Million", "Million"},
                                        {"Millionen", "Millionen"},
                                        {"Mio.|Mio", "Millionen|Million"},
                                        {"Milliarde", "Milliarde"},
                                        {"Milliarden", "Milliarden"},
                                        {"Mrd.|Mrd", "Milliarden|Milliarde"},
                                        {"Billion", "Billion"},
                                        {"Billionen", "Billionen"},
                                        {"Tausend|tausend|Tsd.|Tsd", "tausend"},
                                        {0}},
};

static const tp_conventions SPANISH = {
    .languages = "es",
    .roman_numerals = &SPANISH_NUMERALS,
    .small_scales = "mil",
    .before_currency = "de",
    .before_ordinals = "el|del|al|un|su|mi|tu|este|nuestro|artículo",
    .before_degrees = "hace|hacía|hizo|hará|los|unos|ángulo de|temperatura de|-|−",
    .ordinal_nouns = (const tp_cue[]){{"aniversario|congreso|piso|puesto|lugar", "ordinal-masculine"}, {0}},
    .units = ORDINAL_SIGN_UNITS,
    .counted_rule_set = "cardinal-masculine",
    .spaces_group = true,
    .whole_decimals = true,
    .range = "a",
    .plus = "más",
    .ordinal_suffixes = (const tp_substitution[]){{"º|.º|°|.°|o|ro|do|to|mo|vo|no", "o"},
                                                  {"ª|.ª|a|ra|da|ta|ma|va|na", "a"},
                                                  {"er|.er|.ᵉʳ", "er"},
                                                  {"os|.os", "os"},
                                                  {"as|.as", "as"},
                                                  {0}},
    .months = "de enero|de febrero|de marzo|de abril|de mayo|de junio|de julio|de agosto|de septiembre|de octubre|de "
              "noviembre|de diciembre",
    .day_rule_set = "numbering",
    .currencies =
        (const tp_currency[]){{"€|EUR", "euro", "euros", "de euros", "céntimo", "céntimos"},
                              {"US$|USD", "dólar", "dólares", "de dólares", "centavo", "centavos"},
                              {"$", "dólar|peso", "dólares|pesos", "de dólares|de pesos", "centavo", "centavos"},
                              {"£|GBP", "libra", "libras", "de libras", "penique", "peniques", "cardinal-feminine"},
                              {"¥|JPY", "yen", "yenes", "de yenes"},
                              {0}},
    .before_cents = "con|y|",
    .scales = (const tp_substitution[]){{"millón", "millón"},
                                        {"millones", "millones"},
                                        {"mil millones", "mil millones"},
                                        {"billón", "billón"},
                                        {"billones", "billones"},
                                        {"mil", "mil"},
                                        {0}},
};

static const tp_conventions FRENCH = {
    .languages = "fr",
    .roman_numerals = &FRENCH_NUMERALS,
    .small_scales = "mille",
    .before_currency = "de|d'|d’",
    .whole_decimals = true,
    .range = "à",
    .plus = "plus",
    .ordinal_suffixes = (const tp_substitution[]){{"er|ᵉʳ", "er"},
                                                  {"re|ère|ʳᵉ", "ère"},
                                                  {"e|ᵉ|è|ème|eme|ième", "ème"},
                                                  {"ers", "ers"},
                                                  {"res|ères", "ères"},
                                                  {"es|èmes", "èmes"},
                                                  {0}},
    .months = "janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre",
    .day_rule_set = "numbering",
    .currencies =
        (const tp_currency[]){{"€|EUR", "euro", "euros", "d'euros", "centime", "centimes"},
                              {"$|US$|USD", "dollar", "dollars", "de dollars", "cent", "cents"},
                              {"£|GBP", "livre", "livres", "de livres", "penny", "pence", "cardinal-feminine"},
                              {"CHF", "franc", "francs", "de francs", "centime", "centimes"},
                              {"¥|JPY", "yen", "yens", "de yens"},
                              {0}},
    .before_cents = "|et",
    .scales = (const tp_substitution[]){{"million", "million"},
                                        {"millions", "millions"},
                                        {"M", "millions|million"},
                                        {"milliard", "milliard"},
                                        {"milliards", "milliards"},
                                        {"Md|Mds", "milliards|milliard"},
                                        {"mille|k", "mille"},
                                        {0}},
};

static const tp_conventions ITALIAN = {
    .languages = "it",
    .roman_numerals = &ITALIAN_NUMERALS,
    .small_scales = "mila",
    .before_currency = "di",
    .before_ordinals = "il|lo|l'|l’|al|all'|del|dell'|nel|nell'|dal|sul|un|suo|mio|tuo|nostro|loro",
    .before_degrees = "ci sono|erano|fa|fanno|i|ai|dei|angolo di|temperatura di|-|−",
    .ordinal_nouns =
        (const tp_cue[]){{"anniversario|congresso|piano|posto|secolo|reggimento", "ordinal-masculine"}, {0}},
    .units = ORDINAL_SIGN_UNITS,
    .counted_rule_set = "cardinal-masculine",
    .spaces_group = true,
    .whole_decimals = true,
    .range = "a",
    .plus = "più",
    .ordinal_suffixes = (const tp_substitution[]){{"º|°|o|esimo", "o"}, {"ª|a|esima", "a"}, {0}},
    .months = "gennaio|febbraio|marzo|aprile|maggio|giugno|luglio|agosto|settembre|ottobre|novembre|dicembre",
    .day_rule_set = "numbering",
    .currencies = (const tp_currency[]){{"€|EUR", "euro", "euro", "di euro", "centesimo", "centesimi"},
                                        {"$|US$|USD", "dollaro", "dollari", "di dollari", "centesimo", "centesimi"},
                                        {"£|GBP", "sterlina|lira", "sterline|lire", "di sterline|di lire", "penny",
                                         "pence", "cardinal-feminine"},
                                        {"CHF", "franco", "franchi", "di franchi", "centesimo", "centesimi"},
                                        {"¥|JPY", "yen", "yen", "di yen"},
                                        {0}},
    .before_cents = "e|",
    .scales = (const tp_substitution[]){{"milione", "milione"},
                                        {"milioni", "milioni"},
                                        {"mln", "milioni|milione"},
                                        {"miliardo", "miliardo"},
                                        {"miliardi", "miliardi"},
                                        {"mld", "miliardi|miliardo"},
                                        {"mila", "mila"},
                                        {0}},
};

static const tp_conventions PORTUGUESE = {
    .languages = "pt",
    .roman_numerals = &PORTUGUESE_NUMERALS,
    .small_scales = "mil",
    .before_currency = "de",
    .before_ordinals = "o|do|no|ao|pelo|um|seu|meu|teu|nosso|este|artigo|art.",
    .before_degrees = "faz|fazia|fez|fará|os|aos|uns|ângulo de|temperatura de|-|−",
    .ordinal_nouns = (const tp_cue[]){{"aniversário|congresso|andar|lugar|batalhão", "ordinal-masculine"}, {0}},
    .units = ORDINAL_SIGN_UNITS,
    .spaces_group = true,
    .whole_decimals = true,
    .range = "a",
    .plus = "mais",
    .ordinal_suffixes = (const tp_substitution[]){{"º|.º|°|.°|o", "o"}, {"ª|.ª|a", "a"}, {0}},
    .months = "de janeiro|de fevereiro|de março|de abril|de maio|de junho|de julho|de agosto|de setembro|de outubro|de "
              "novembro|de dezembro",
    .day_rule_set = "numbering",
    .currencies = (const tp_currency[]){{"R$|BRL", "real", "reais", "de reais", "centavo", "centavos"},
                                        {"€|EUR", "euro", "euros", "de euros", "cêntimo|centavo", "cêntimos|centavos"},
                                        {"$|US$|USD", "dólar", "dólares", "de dólares", "centavo", "centavos"},
                                        {"£|GBP", "libra", "libras", "de libras", "péni", "pence", "cardinal-feminine"},
                                        {"¥|JPY", "iene", "ienes", "de ienes"},
                                        {0}},
    .before_cents = "e|",
    .scales = (const tp_substitution[]){{"milhão", "milhão"},
                                        {"milhões", "milhões"},
                                        {"mil milhões", "mil milhões"},
                                        {"bilhão", "bilhão"},
                                        {"bilhões", "bilhões"},
                                        {"bilião", "bilião"},
                                        {"biliões", "biliões"},
                                        {"trilhão", "trilhão"},
                                        {"trilhões", "trilhões"},
                                        {"mil", "mil"},
                                        {"mi", "milhões|milhão"},
                                        {"bi", "bilhões|bilhão"},
                                        {"tri", "trilhões|trilhão"},
                                        {0}},
};

static const tp_conventions RUSSIAN = {
    .languages = "ru",
    .decimal_corrections = (const tp_substitution[]){{"одна целый", "одна целая"}, {0}},
    .cardinal_suffixes = "х|ух|ех|ёх|и|ти|ми|мя",
    .short_starts =
        (const tp_substitution[]){{"одна тысяча", "тысяча"}, {"одной тысяч", "тысяч"}, {"одну тысячу", "тысячу"}, {0}},
    .short_starts_first = true,
    .plus = "плюс",
    .bare_ordinals = true,
    .months = "января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря",
    .day_rule_set = "ordinal-masculine-genitive",
    .after_years = (const tp_cue[]){{"году", "ordinal-masculine-locative"},
                                    {"года", "ordinal-masculine-genitive"},
                                    {"год", "ordinal-masculine"},
                                    {0}},
};

static const tp_conventions CHINESE = {
    .languages = "zh|yue",
    .plain_rule_set = "cardinal",
    .after_years = (const tp_cue[]){{"年", "numbering-year"}, {0}},
};

static const tp_conventions JAPANESE = {.languages = "ja", .point = "点"};

static const tp_conventions UKRAINIAN_AND_BELARUSIAN = {
    .languages = "uk|be", .cardinal_suffixes = "х|ох|ти|ми", .bare_ordinals = true};

const char *tp_cue_at(const tp_cue *cues, const char *at) {
    for (; cues && cues->words; cues++)
        if (tp_match(cues->words, at)) return cues->rule_set;
    return NULL;
}

const char *tp_counted_rule_set(const tp_conventions *conventions, const char *at) {
    const char *rule_set = tp_cue_at(conventions->counted_cues, at);
    return rule_set ? rule_set : conventions->counted_rule_set;
}

bool tp_at_counted_noun(const tp_conventions *conventions, const char *word) {
    enum { MIN_PLURAL_BYTES = 4 };
    if (tp_match(conventions->counted_nouns, word)) return true;
    if (!conventions->plural_ending || !tp_is_small_letter(tp_peek(word))) return false;
    size_t size = (size_t)(tp_skip_word(word) - word), ending = strlen(conventions->plural_ending);
    return size >= MIN_PLURAL_BYTES && !memcmp(word + size - ending, conventions->plural_ending, ending) &&
           !tp_match(conventions->false_plurals, word);
}

const tp_conventions *tp_conventions_of(tp_language language) {
    static const tp_conventions none = {0};
    static const tp_conventions *const all[] = {
        &tp_english_conventions,  &GERMAN, &SPANISH, &FRENCH, &ITALIAN, &PORTUGUESE, &RUSSIAN, &CHINESE, &JAPANESE,
        &UKRAINIAN_AND_BELARUSIAN};
    for (size_t i = 0; i < TP_COUNT(all); i++)
        if (tp_match(all[i]->languages, language.code)) return all[i];
    return &none;
}
