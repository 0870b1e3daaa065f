"""With no settings, a corpus in any alphabet builds, and NeMo makes our ids of it, loses no letter, and trains."""

import json
import math
import unicodedata

import pytest
from nemo_support import (
    SAMPLES,
    load_items,
    make_fastpitch,
    nemo_args,
    no_cache_writes,
    portable_entries,
    stored,
    training_step,
    write_manifest,
)

# The audio is the English samples', which neither the ids nor a step can tell.
CORPORA = {
    "german": ("GermanCharsTokenizer", ["Die Straße ist schön.", "„Übermorgen“, sagte er – zu spät."]),
    "polish": ("BaseCharsTokenizer", ["Zażółć gęślą jaźń.", "„Łódź” – powiedział… i wyszedł."]),
    "portuguese": ("BaseCharsTokenizer", ["O avô comeu maçã.", "A avó põe o pão à mesa, não é?"]),
    "russian": ("BaseCharsTokenizer", ["Ёжик живёт в лесу.", "«За\u0301мок» — не замо\u0301к."]),
    "hindi": ("BaseCharsTokenizer", ["किताब पानी दूध मीठा।", "पहाड़ पर सूरज क्यों है?"]),
    "thai": ("BaseCharsTokenizer", ["วันนี้ฝนตกหนักมาก", "เด็กๆ ดื่มน้ำที่บ้าน"]),
}


def build(ttsprep, tmp_path, texts):
    clips = portable_entries(SAMPLES / "manifest.jsonl")
    entries = [
        {"audio_filepath": clip["audio_filepath"], "text": text} for clip, text in zip(clips, texts, strict=False)
    ]
    ttsprep("build", write_manifest(tmp_path / "train.jsonl", entries), "-o", tmp_path / "out")
    return tmp_path / "out"


def spelling(text):
    return "".join(character for character in text if unicodedata.category(character)[0] in "LM")


def check_tokens(folder, model, texts):
    dataset = model.train_dataloader().dataset
    assert len(dataset) == len(texts)
    for text, entry, item in zip(texts, dataset.data, load_items(dataset), strict=True):
        assert item.tokens.tolist() == stored(folder, "tokens", entry).tolist()
        assert spelling("".join(model.vocab.tokens[token] for token in item.tokens)) == spelling(text)
    assert len(model.vocab.tokens) == json.loads((folder / "build.json").read_text(encoding="utf-8"))["n_symbols"]


@pytest.mark.parametrize("language", CORPORA)
def test_no_letter_is_lost(ttsprep, fastpitch_yaml, tmp_path, language):
    tokenizer, texts = CORPORA[language]
    folder = build(ttsprep, tmp_path, texts)
    ttsprep("verify", "--strict", "--deep", "-c", fastpitch_yaml, *nemo_args(folder))
    with no_cache_writes(folder):
        model = make_fastpitch(fastpitch_yaml, nemo_args(folder))
        assert type(model.vocab).__name__ == tokenizer
        check_tokens(folder, model, texts)
        assert math.isfinite(training_step(model))


def test_an_alphabet_that_has_grown(ttsprep, fastpitch_yaml, tmp_path):
    texts = ["да, мама", "Ёжик «ещё» тут…"]
    first = stored(build(ttsprep, tmp_path, texts[:1]), "tokens", portable_entries(SAMPLES / "manifest.jsonl")[0])
    folder = build(ttsprep, tmp_path, texts)
    model = make_fastpitch(fastpitch_yaml, nemo_args(folder))
    check_tokens(folder, model, texts)
    assert model.vocab(texts[0]) == first.tolist()
