/* The aligner chooses among the readings of a number. eSpeak NG speaks each in one of them, at random. */
#include "verify/verdict.h"

#include "base/program.h"
#include "text/spoken/expand.h"

#include <string.h>
#include <unistd.h>

enum { N_PHRASES = 18, N_CLIPS = 200 };

typedef struct {
    const char *tag, *phrases[N_PHRASES];
} language;

static const language english = {
    "en",
    {"the old man counted", "we walked home after", "she never found all", "they painted about",
     "my brother quickly sold", "nobody had expected", "boxes stood in the yard", "sheep were lost in the snow",
     "before the judge arrived", "is what the paper gave", "young children enjoy this", "visitors thought it very good",
     "a cold wind blew", "the river rose by", "her little sister said", "letters came by post",
     "the teacher wrote down", "were left on the shelf"}};
static const language german = {"de",
                                {"der alte Mann zählte", "wir gingen spät mit", "sie fand niemals",
                                 "man strich ungefähr", "mein Bruder verkaufte schnell", "niemand erwartete",
                                 "Kisten standen im Hof", "Schafe liefen durch den Schnee", "bevor der Richter kam",
                                 "stand in der Zeitung", "junge Kinder mögen das", "Besucher hörten ruhig zu",
                                 "ein kalter Wind wehte", "der Fluss stieg um", "ihre kleine Schwester sagte",
                                 "Briefe kamen mit der Post", "der Lehrer schrieb", "blieben im Regal liegen"}};
static const language russian = {"ru",
                                 {"старый сосед считал", "мы шли домой после", "она не нашла", "они говорили о",
                                  "мой брат быстро продал", "никто не ожидал", "ящиков стояло во дворе",
                                  "овец пропало в снегу", "пока судья не приехал", "было написано в газете",
                                  "молодые люди любят это", "гостей слушали хорошую музыку", "холодная погода стояла",
                                  "широкая река поднялась на", "младшая сестра сказала", "короткое письмо пришло",
                                  "новое здание строили", "осталось на верхней полке"}};

static void speak(const language *l, const char *text, const char *path) {
    tp_error err;
    tp_program_result result = {0};
    assert_ok(tp_program_run(WORDS("espeak-ng", "-v", l->tag, "-w", path, text), STDOUT_FILENO, &result, &err));
    tp_buf_free(&result.log);
    if (result.is_missing) {
        print_message("skipped: espeak-ng is not installed\n");
        skip();
    }
    assert_int_equal(result.exit_status, 0);
}

static const char *sentence(const language *l, uint64_t *seed) {
    static const int limits[] = {10, 100, 1000, 2100};
    int numbers[2];
    for (int i = 0; i < 2; i++)
        numbers[i] = 1 + (int)(test_random(seed) % (uint64_t)limits[test_random(seed) % TP_COUNT(limits)]);
    const char *phrases[3];
    for (int i = 0; i < 3; i++) phrases[i] = l->phrases[test_random(seed) % N_PHRASES];
    return test_format("%s %d %s, %d %s.", phrases[0], numbers[0], phrases[1], numbers[1], phrases[2]);
}

/* Fills `said` with the words of each number that has several readings, two to a clip; NULL for any other. */
static corpus speak_corpus(const language *l, const char *said[N_CLIPS][2]) {
    uint64_t seed = 1;
    tp_error err;
    tp_expansions expansions = {0};
    tp_buf lines = {0}, spoken = {0};
    corpus c = make_corpus("");
    for (int clip = 0; clip < N_CLIPS; clip++) {
        const char *text = sentence(l, &seed);
        assert_ok(tp_expand(text, l->tag, &expansions, &err));
        assert_int_equal(expansions.count, 2);
        uint8_t choices[2];
        for (size_t i = 0; i < 2; i++) {
            choices[i] = (uint8_t)(test_random(&seed) % expansions.items[i].n_readings);
            said[clip][i] = expansions.items[i].n_readings > 1
                                ? test_format("%s", tp_expansion_words(&expansions, i, choices[i]))
                                : NULL;
        }
        tp_buf_clear(&spoken);
        tp_expansions_put(text, &expansions, choices, &spoken);
        speak(l, spoken.data, test_format("%s/%d.wav", c.in, clip));
        tp_buf_printf(&lines, ENTRY("%d.wav", "%s", ""), clip, text);
    }
    set_manifest(c, lines.data);
    tp_expansions_free(&expansions);
    tp_buf_free(&lines);
    tp_buf_free(&spoken);
    return c;
}

static void test_the_spoken_reading_is_chosen(void **state) {
    const language *l = *state;
#ifdef __SANITIZE_ADDRESS__
    if (strcmp(l->tag, "en") != 0) {
        print_message("skipped: the sanitizers take minutes over each language, and see the same code in English\n");
        skip();
    }
#endif
    static const char *said[N_CLIPS][2];
    corpus c = speak_corpus(l, said);
    build(c, 0, test_format("language=%s", l->tag), "durations=align", "features=[]", "max_rejected=0");
    int n_numbers = 0, n_right = 0, n_doubted = 0;
    const cJSON *row;
    cJSON_ArrayForEach(row, test_read_jsonl(c.dir, "expansions.jsonl")) {
        const char *truth = said[(int)test_number_at(row, "line") - 1][(int)test_number_at(row, "index")];
        if (!truth) continue;
        bool is_right = strcmp(truth, test_text_at(row, "spoken")) == 0;
        n_numbers++;
        n_right += is_right;
        n_doubted += !is_right && test_number_at(row, "doubt") >= 0.1;
    }
    print_message("%s: %d of %d numbers with several readings are right; %d of the others are doubted\n", l->tag,
                  n_right, n_numbers, n_doubted);
    check(n_numbers >= N_CLIPS / 4 && n_right >= 0.95 * n_numbers, "under 95%%");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(test_the_spoken_reading_is_chosen, (void *)&english),
                                       cmocka_unit_test_prestate(test_the_spoken_reading_is_chosen, (void *)&german),
                                       cmocka_unit_test_prestate(test_the_spoken_reading_is_chosen, (void *)&russian)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
