/* Changing one setting remakes the files that depend on it and no others, and gives the bytes of a fresh build. */
#include "build/corpus.h"

#include <stdlib.h>
#include <string.h>

#define MEL "energy log_mel token_energy"
#define PITCH "pitch token_pitch"
#define SOUND "audio energy log_mel pitch token_energy token_pitch"
#define LENGTH "align_prior_matrix audio durations energy log_mel pitch token_energy token_pitch"
#define SPELLING "align_prior_matrix tokens"
#define FROM_TEXT "durations=none"
#define PHONEMES FROM_TEXT " tokenizer=EnglishPhonemesTokenizer lexicon=one.dict"

typedef struct {
    const char *change;
    const char *remade; /* the kinds of the utterance's files that are written or removed, in alphabetical order */
    const char *given;  /* the settings of both builds; may be NULL */
} setting_case;

static const setting_case cases[] = {
    {"sample_rate=24000", LENGTH},
    {"n_fft=2048", MEL},
    {"win_length=800", "energy log_mel pitch token_energy token_pitch"},
    {"win_length=800", MEL, "pitch_frame_length=1024"},
    {"hop_length=128", "align_prior_matrix durations energy log_mel pitch token_energy token_pitch"},
    {"window=hamming", MEL},
    {"n_mels=40", "log_mel"},
    {"n_mels=40", MEL, "layout=nemo_features"},
    {"lowfreq=50", "log_mel"},
    {"highfreq=7000", "log_mel"},
    {"pitch_method=speech", PITCH},
    {"pitch_fmin=80", PITCH},
    {"pitch_fmin=80", PITCH, "pitch_method=speech"},
    {"pitch_fmax=500", PITCH},
    {"pitch_frame_length=2048", PITCH},
    {"resampler=sinc_fastest", SOUND},
    {"resampler=sinc_fastest", "", "sample_rate=16000"},
    {"trim=true", LENGTH},
    {"trim_top_db=10", ""},
    {"trim_top_db=10", LENGTH, "trim=true"},
    {"trim_ref=0.5", ""},
    {"trim_ref=100", LENGTH, "trim=true"},
    {"trim_frame_length=512", ""},
    {"trim_frame_length=512", LENGTH, "trim=true"},
    {"trim_hop_length=64", ""},
    {"trim_hop_length=64", LENGTH, "trim=true"},
    {"trim=auto", LENGTH},
    {"trim_top_db=10", "", "trim=auto"},
    {"volume_level=0.5", SOUND},
    {"loudness=-30", SOUND},
    {"min_duration=0.2", ""},
    {"max_duration=5", ""},
    {"ignore_file=ignored.json", ""},
    {"encoding=latin1", ""},
    {"link_audio=true", SOUND, "sample_rate=16000"}, /* a linked file's samples are not rounded to 16 bits */
    {"features=[log_mel,pitch,align_prior_matrix,p_voiced]", "energy p_voiced token_energy"},
    {"features=[log_mel,energy,align_prior_matrix]", PITCH},
    {"use_beta_binomial_interpolator=true", "align_prior_matrix"},
    {"durations=import", ""},
    {FROM_TEXT, "align_prior_matrix durations token_energy token_pitch tokens"},
    {"alignments=other", "durations token_energy token_pitch"},
    {"alignment_tier=second", "durations token_energy token_pitch"},
    {"aligner_model=ignored.json", ""},
    {"language=en", "", FROM_TEXT},
    {"language=de", "tokens", FROM_TEXT},
    {"tokenizer=GermanCharsTokenizer", ""},
    {"tokenizer=GermanCharsTokenizer", "tokens", FROM_TEXT},
    {"punct=false", SPELLING, FROM_TEXT},
    {"apostrophe=false", SPELLING, FROM_TEXT},
    {"pad_with_space=false", SPELLING, FROM_TEXT},
    {"add_blank_at=last", "", FROM_TEXT},
    {"non_default_punct_list=?!", "tokens", FROM_TEXT},
    {"lexicon=two.dict", "tokens", PHONEMES},
    {"g2p=null", ""}, /* test_aligner_g2p.c changes it, where eSpeak NG is installed */
    {"tokenizer_options={\"stresses\":false}", "tokens", PHONEMES},
    {"symbols=symbols.txt", "tokens"},
    {"speakers=speakers.txt", ""},
    {"trainer_config=null", ""}, /* a build refuses any other value of these three */
    {"num_symbols=null", ""},
    {"num_speakers=null", ""},
    {"layout=nemo", ""}, /* a folder holds one layout, so no other value is accepted */
    {"max_rejected=0.5", ""},
    {"drop_suspects=true", "", "suspect_score=1000"},
    {"suspect_score=2", ""},
};

static const char *write_inputs(void) {
    const char *in = test_folder();
    test_write_speech(in, "a.wav", (test_speech){.silence_s = 0.2, .rate_hz = 16000});
    test_write(in, "train.jsonl",
               "{\"audio_filepath\": \"a.wav\", \"text\": \"it's hi!\", \"speaker\": \"al\", "
               "\"alignment_filepath\": \"a.TextGrid\"}\n");
    test_write_json(in, "a.TextGrid",
                    "File type = 'ooTextFile'\nObject class = 'TextGrid'\n\n0 0.9 <exists> 2\n"
                    "'IntervalTier' 'phones' 0 0.9 2\n0 0.4 'x'\n0.4 0.9 'y'\n"
                    "'IntervalTier' 'second' 0 0.9 2\n0 0.5 'x'\n0.5 0.9 'y'\n");
    test_write(in, "other/a.lab", "0 5000000 x\n5000000 9000000 y\n");
    test_write_json(in, "ignored.json", "['b.wav']");
    test_write(in, "one.dict", "HI  HH AY1\nIT'S  IH1 T S\n");
    test_write(in, "two.dict", "HI  HH IY1\nIT'S  IH1 T S\n");
    test_write(in, "symbols.txt", "y\nx\nsil\n");
    test_write(in, "speakers.txt", "bo\nal\n");
    return in;
}

static void build_with(corpus c, const char *given, const char *change) {
    const char *words[16] = {"build", "train.jsonl", "-o", c.dir, "--device=cpu"};
    char *rest = (char *)test_format("%s %s", given ? given : "", change);
    for (size_t n = 5; rest;)
        if (*(words[n] = strsep(&rest, " ")))
            n++;
        else
            words[n] = NULL;
    expect_exit(0, test_run((test_command){words, .cwd = c.in}));
}

static const char *kinds_among(const char *changes) {
    static const char *const kinds[][2] = {{"align_prior_matrix"},  {"audio"},    {"durations"},  {"energy"},
                                           {"log_mel", "mel_spec"}, {"p_voiced"}, {"pitch"},      {"token_energy"},
                                           {"token_pitch"},         {"tokens"},   {"voiced_mask"}};
    const char *found = "";
    for (size_t i = 0; i < TP_COUNT(kinds); i++)
        for (size_t k = 0; k < 2 && kinds[i][k]; k++)
            if (strstr(changes, test_format("%s%s/a.", i == 1 ? "" : "/", kinds[i][k])))
                found = test_format("%s %s", found, kinds[i][0]);
    return *found ? found + 1 : found;
}

/* The recorded tables outlast the setting that made them, as they are meant to. */
static const char *without_state(const char *changes) {
    const char *kept = "";
    for (char *rest = (char *)test_format("%s", changes), *word; (word = strsep(&rest, " "));)
        if (*word && !strstr(word, ".ttsprep/")) kept = test_format("%s %s", kept, word);
    return kept;
}

static void test_each_setting(void **state) {
    (void)state;
    const char *in = write_inputs();
    int n_wrong = 0;
    for (const setting_case *s = cases; s < cases + TP_COUNT(cases); s++) {
        corpus c = corpus_at(test_format("%s/train.jsonl", in));
        build_with(c, s->given, "");
        const snapshot *before = take_snapshot(c.dir);
        build_with(c, s->given, s->change);
        const snapshot *after = take_snapshot(c.dir);
        set_aside(c);
        build_with(c, s->given, s->change);
        const char *remade = kinds_among(changed_files(before, after));
        const char *unlike = without_state(changed_bytes(take_snapshot(c.dir), after));
        if (strcmp(remade, s->remade) == 0 && !*unlike) continue;
        print_error("%s: remade \"%s\", not \"%s\"; unlike a fresh build in \"%s\"\n", s->change, remade, s->remade,
                    unlike);
        n_wrong++;
    }
    assert_int_equal(n_wrong, 0);
}

static void test_no_setting_is_left_out(void **state) {
    (void)state;
    const cJSON *settings = test_parse_json(run_ttsprep(0, "config").out);
    assert_non_null(settings->child);
    for (const cJSON *setting = settings->child; setting; setting = setting->next) {
        const char *start = test_format("%s=", setting->string);
        size_t i = 0;
        while (i < TP_COUNT(cases) && strncmp(cases[i].change, start, strlen(start)) != 0) i++;
        check(i < TP_COUNT(cases), "add a row for %s to the cases in %s", setting->string, __FILE__);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_setting),
        cmocka_unit_test(test_no_setting_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
