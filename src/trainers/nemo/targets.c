#include "trainers/nemo/targets.h"

#include "base/names.h"
#include "base/words.h"

#include <stdio.h>
#include <string.h>

#define TTS "nemo.collections.tts."
#define ASR "nemo.collections.asr."
#define TOKENIZERS "nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers."

/* Where each class is now. NeMo 1.x kept most of them elsewhere, and moved some more than once. */
static const char *const homes[] = {TTS "data.dataset.TTSDataset",
                                    TTS "data.dataset.MixerTTSXDataset",
                                    TTS "data.dataset.VocoderDataset",
                                    TTS "data.text_to_speech_dataset.TextToSpeechDataset",
                                    TOKENIZERS "BaseCharsTokenizer",
                                    TOKENIZERS "EnglishCharsTokenizer",
                                    TOKENIZERS "FrenchCharsTokenizer",
                                    TOKENIZERS "GermanCharsTokenizer",
                                    TOKENIZERS "ItalianCharsTokenizer",
                                    TOKENIZERS "SpanishCharsTokenizer",
                                    TOKENIZERS "VietnameseCharsTokenizer",
                                    TOKENIZERS "ChinesePhonemesTokenizer",
                                    TOKENIZERS "EnglishPhonemesTokenizer",
                                    TOKENIZERS "GermanPhonemesTokenizer",
                                    TOKENIZERS "ItalianPhonemesTokenizer",
                                    TOKENIZERS "JapanesePhonemeTokenizer",
                                    TOKENIZERS "IPATokenizer",
                                    TTS "g2p.models.en_us_arpabet.EnglishG2p",
                                    TTS "g2p.models.i18n_ipa.IpaG2p",
                                    TTS "g2p.models.ja_jp_ipa.JapaneseG2p",
                                    TTS "g2p.models.zh_cn_pinyin.ChineseG2p",
                                    TTS "modules.aligner.AlignmentEncoder",
                                    TTS "modules.fastpitch.TemporalPredictor",
                                    TTS "modules.submodules.GlobalStyleToken",
                                    TTS "modules.submodules.ReferenceEncoder",
                                    TTS "modules.submodules.SpeakerEncoder",
                                    TTS "modules.submodules.SpeakerLookupTable",
                                    TTS "modules.transformer.FFTransformerDecoder",
                                    TTS "modules.transformer.FFTransformerEncoder",
                                    TTS "parts.preprocessing.features.EnergyFeaturizer",
                                    TTS "parts.preprocessing.features.MelSpectrogramFeaturizer",
                                    TTS "parts.preprocessing.features.PitchFeaturizer",
                                    ASR "modules.AudioToMelSpectrogramPreprocessor",
                                    ASR "parts.preprocessing.features.FilterbankFeatures",
                                    "nemo_text_processing.text_normalization.normalize.Normalizer",
                                    NULL};

/* Other paths to those that both versions still import. */
static const char *const aliases[] = {TTS "data.vocoder_dataset.VocoderDataset", /* another class of that name */
                                      TTS "torch.tts_tokenizers.BaseCharsTokenizer",
                                      TTS "torch.tts_tokenizers.EnglishCharsTokenizer",
                                      TTS "torch.tts_tokenizers.EnglishPhonemesTokenizer",
                                      TTS "torch.tts_tokenizers.GermanCharsTokenizer",
                                      TTS "torch.tts_tokenizers.GermanPhonemesTokenizer",
                                      TTS "torch.tts_tokenizers.IPATokenizer",
                                      TTS "torch.g2ps.ChineseG2p",
                                      TTS "torch.g2ps.EnglishG2p",
                                      TTS "torch.g2ps.IPAG2P",
                                      TTS "g2p.modules.ChineseG2p",
                                      TTS "g2p.modules.EnglishG2p",
                                      TTS "g2p.modules.IPAG2P",
                                      ASR "modules.audio_preprocessing.AudioToMelSpectrogramPreprocessor",
                                      ASR "parts.preprocessing.FilterbankFeatures",
                                      NULL};

/* The lists from here on hold the starts of paths. */
static const char *const lacking_in_2_4[] = {TOKENIZERS "ArabicCharsTokenizer", TOKENIZERS "HindiCharsTokenizer",
                                             TOKENIZERS "IPABPETokenizer",
                                             TTS "g2p.models.ja_jp_ipa.JapaneseKatakanaAccentG2p", NULL};
static const char *const lacking_in_3_0[] = {TTS "data.dataset.MixerTTSXDataset", TTS "modules.mixer_tts.",
                                             TTS "modules.radtts.", TTS "modules.tacotron2.", NULL};

/* From _is_target_allowed in NeMo 3.0's core/classes/common.py. */
static const char *const safe_packages[] = {"nemo.", "nemo_text_processing.", "torch.", "lightning.", NULL};
static const char *const unsafe_classes[] = {TTS "parts.preprocessing.features.",
                                             TTS "parts.preprocessing.feature_processors.",
                                             TTS "parts.utils.callbacks.LogAudioParams",
                                             TTS "torch.g2ps.ChineseG2p",
                                             TTS "torch.g2ps.IPAG2P",
                                             NULL};

static bool starts_with_any(const char *target, const char *const *starts) {
    while (*starts && !tp_starts_with(target, *starts)) starts++;
    return *starts != NULL;
}

static bool is_alias(const char *target) {
    const char *const *alias = aliases;
    while (*alias && strcmp(target, *alias) != 0) alias++;
    return *alias != NULL;
}

static const char *home_of(const char *class_name) {
    if (strcmp(class_name, "IPAG2P") == 0) class_name = "IpaG2p";
    const char *const *home = homes;
    while (*home && strcmp(tp_bare_class_name(*home), class_name) != 0) home++;
    return *home;
}

tp_target_facts tp_target_facts_of(const char *target) {
    static const char *const nemo_packages[] = {"nemo.", "nemo_text_processing.", NULL};
    bool has_module = strchr(target, '.') != NULL;
    /* A class of the user's own may have the name of one of NeMo's. */
    const char *home =
        !has_module || starts_with_any(target, nemo_packages) ? home_of(tp_bare_class_name(target)) : NULL;
    if (home && strcmp(home, target) == 0) home = NULL;
    if (!has_module || (home && !is_alias(target))) return (tp_target_facts){TP_NEMO_ALL, false, home};
    bool is_unsafe = !starts_with_any(target, safe_packages) || starts_with_any(target, unsafe_classes);
    return (tp_target_facts){(starts_with_any(target, lacking_in_2_4) ? TP_NEMO_2_4 : 0U) |
                                 (starts_with_any(target, lacking_in_3_0) ? TP_NEMO_3_0 : 0U),
                             is_unsafe, is_unsafe ? home : NULL};
}

typedef struct {
    tp_yaml *yaml;
    tp_target_visitor *visit;
    void *user;
    tp_names seen; /* the addresses of lists and maps, since interpolations share them and can form a circle */
} walk;

static bool is_new(walk *w, const tp_node *node) {
    char address[32];
    size_t n_seen = w->seen.count;
    snprintf(address, sizeof address, "%p", (const void *)node);
    return tp_names_add(&w->seen, address, NULL, &w->yaml->failure) == TP_OK && w->seen.count > n_seen;
}

static void descend(walk *w, const char *key, const tp_node *node, int depth) {
    if (!node || node->count == 0 || depth > TP_CONFIG_MAX_DEPTH || !is_new(w, node)) return;
    for (size_t i = 0; i < node->count && w->yaml->failure.status == TP_OK; i++) {
        const tp_node *child = tp_node_child(node, i), *value = NULL;
        const char *name = child->key ? child->key : tp_strings_add(&w->yaml->strings, "%zu", i);
        tp_error err; /* an interpolation that cannot be followed here, such as ${now:}, names no class */
        if (tp_config_resolve(w->yaml->config, child, &value, &err) == TP_ERR_SYSTEM) w->yaml->failure = err;
        if (value && value->kind == TP_NODE_STRING && strcmp(name, "_target_") == 0)
            w->visit(w->user, tp_yaml_origin(w->yaml, key, name), value->text);
        else if (value && value->count > 0)
            descend(w, tp_yaml_key(w->yaml, key, name), value, depth + 1);
    }
}

void tp_nemo_visit_targets(tp_yaml *yaml, const tp_nemo_sections *sections, tp_target_visitor *visit, void *user) {
    const char *root = sections->model ? sections->model : sections->train;
    walk w = {yaml, visit, user};
    if (root) descend(&w, root, tp_yaml_peek(yaml, root, ""), 0);
    tp_names_free(&w.seen);
}

static void put_current(void *out, const char *key, const char *target) {
    const char *current = tp_target_facts_of(target).current;
    if (current) tp_buf_printf(out, "++%s=%s\n", key, current);
}

void tp_nemo_put_current_targets(tp_yaml *yaml, const tp_nemo_sections *sections, tp_buf *out) {
    tp_nemo_visit_targets(yaml, sections, put_current, out);
}
