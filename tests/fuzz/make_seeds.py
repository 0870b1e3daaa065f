"""Writes the seeds in seeds/. Those named found_* are inputs that once failed, and are not made here.

Usage: $(scripts/reference-env nemo) tests/fuzz/make_seeds.py
"""

import io
import json
import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import soundfile

HERE = Path(__file__).parent
VECTORS = HERE.parent / "vectors"


def manifests():
    entry = {
        "audio_filepath": "wavs\\a.wav",
        "text": "Café \U0001f600",
        "duration": 1.5,
        "offset": "0.25",
        "speaker": 3,
    }
    labels = {"audio_filepath": "b.flac", "normalized_text": "b", "tokens": ["a", 1], "durations": [2, 0.5]}
    other = {"audio_filepath": "c", "id": 2**63 - 1, "snr": float("nan"), "x": [{"y": -float("inf")}, None, True]}
    lines = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in (entry, labels, other))
    return {
        "lines": lines,
        "array": json.dumps([entry, labels], indent=1),
        "utf16": lines.replace("\n", "\r\n").encode("utf-16"),
        "utf16_unmarked": lines.encode("utf-16-be"),
        "windows": lines.encode("cp1252", "ignore"),
        "lenient": '\ufeff{"audio_filepath":"a\tb","alignment_filepath":"~/a","n":[01,1.,-.5e3],"text_normalized":""}',
    }


def aligner():
    """The model has two phones, one question and two Gaussians, laid out as src/aligner/model_file.c describes."""
    leaves = [(3, 0, 0, i % 2) for i in range(14)]
    nodes = [*leaves[:6], (0, 0, 2, 12), *leaves[7:]]
    model = b"ttsprep aligner\n" + struct.pack("<7I2f", 1, 1, 4, len(nodes), 2, 2, 2, 60, 1) + b"A\0B\0\0ann\0"
    model += b"".join(struct.pack("<2I", i, i) for i in range(4))
    model += b"".join(struct.pack("<4I", *node) for node in nodes) + struct.pack("<3I", 0, 1, 2)
    model += b"".join(struct.pack("<80f", *[0.5] * 39, *[mean] * 39, -20, 1) for mean in (0, 1))
    voices = 2 * struct.pack("<560f", 100, *[1] * 559)
    format_2 = (
        model[:16] + struct.pack("<I", 2) + model[20:] + struct.pack("<2f", 0.5, 0.7) + voices + struct.pack("<f", 12)
    )
    model += voices
    lexicons = {
        "cmudict": ";;; note\nAB  A1 B # comment\nAB(2)  A0\n'S  B\n",
        "mfa": "ab\t0.9\t0.1\t1.0\t1.0\tA B\nab\t1\tB\né\t0.5\tA\n",
        "ipa": "AB  ˈAt\u0361ʃː\nİ  B\n",
    }
    seeds = {name: f"Ab’s, é-ab 7\f{lexicon}\f".encode() + model for name, lexicon in lexicons.items()}
    return seeds | {"format_2": seeds["cmudict"].removesuffix(model) + format_2}


def alignments():
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
    tier = '"IntervalTier" "{}" 0 1 3\n-0 0.2 ""\n0.2 0.204 "a""b"\n0.204 1 "ə\nx" ! note\n'
    long = (
        'xmin = 0\nxmax = 1\ntiers? <exists>\nsize = 1\nitem []:\n item [1]:\n  class = "IntervalTier"\n'
        '  name = "phones"\n  xmin = 0\n  xmax = 1\n  intervals: size = 1\n  intervals [1]:\n   xmin = 0\n'
        '   xmax = 1e0\n   text = "AH0"\n'
    )
    tiers = "".join(tier.format(name) for name in ("words", "ann - phones", "bob - phones"))
    return {
        "long.TextGrid": head + long,
        "short.TextGrid": head + "0 1 <exists> 4\n" + tiers + '"TextTier" "tones" 0 1 1 0.5 "H*"\n',
        "htk.lab": "0 2000000 sil -1.5\n2000000 10000000 a\n",
        "hts.lab": "0 500000 x^x-pau+h=e@1[2]\n500000 900000 x^x-pau+h=e@1[3]\n900000 3000000 x^pau-h+e=l@1[2]\n",
        "audacity.txt": "0,000000\t0,250000\ttwo words\n\\\t100.0\t200.0\n0,300000\t1,000000\tb\n",
        "esps.lab": "signal a\nnfields 1\n#\n 0.25 125 pau\n 0.5 125 a\n",
        "all.ctm": ";; note\nb 1 0 0.5 x\na 1 0.25 0.5 AH0_B 0.9\na 1 0.00 0.25 <eps>\n",
    }


def tensors():
    with zipfile.ZipFile(VECTORS / "tensors/state_dict.pt") as archive:
        return {"data.pkl": archive.read(next(name for name in archive.namelist() if name.endswith("data.pkl")))}


def tables():
    record = struct.pack("<QQ8s", 3, 5, b"a.1") + bytes(216 + 2 * 32 + 8)
    paths = ["a.wav", "é/b.wav"]
    settings = {"sample_rate": 16000, "features": ["pitch"], "trim": True, "highfreq": None, "layout": "nemo"}
    return {
        "object.json": '{"a": 0, "ə": 2, " ": 1}',
        "array.json": json.dumps(paths),
        "lines.txt": "a\r\n \n\n b\t\n",
        "list_2.pkl": pickle.dumps(paths, 2),
        "tuple_5.pkl": pickle.dumps(tuple(paths), 5),
        "ledger": b"ttsprep ledger 1\n" + 2 * record,
        "ledger_2": b"ttsprep ledger 2\nkinds pitch later wav\nfacts n_samples:8 later:204 link:4\n"
        + struct.pack("<QQ8s", 1, 0b111, b"a")
        + bytes(216 + 3 * 40 + 8),
        "settings.json": json.dumps(settings | {"pitch_fmin": 65.4, "tokenizer_options": {"g2p": {"a": [1]}}}),
    }


def audio():
    def encode(kind, coding, n=64, channels=1, **options):
        file = io.BytesIO()
        samples = np.repeat(0.5 * np.sin(np.arange(n) * 0.3)[:, None], channels, 1)
        soundfile.write(file, samples, 8000, coding, format=kind, **options)
        return file.getvalue()

    seeds = {
        f"16.{kind.lower()}": encode(kind, "PCM_16") for kind in ("WAV", "RF64", "AIFF", "AU", "W64", "NIST", "FLAC")
    }
    wav, mp3, caf = seeds["16.wav"], encode("MP3", "MPEG_LAYER_III", 1200), encode("CAF", "PCM_16")
    mpeg_format = b"fmt " + struct.pack("<IHHIIHH", 16, 0x55, 1, 8000, 1000, 1, 0)
    return seeds | {
        "16.caf": caf[: caf.index(b"free")] + caf[caf.index(b"data") :],
        "extensible.wav": encode("WAVEX", "PCM_24", channels=3),
        "float_big_endian.wav": encode("WAV", "FLOAT", channels=2, endian="BIG"),
        "size_0.wav": wav[:40] + bytes(4) + wav[44:],
        "size_unknown.wav": wav[:40] + b"\xff" * 4 + wav[44:],
        "mpeg.wav": wav[:12] + mpeg_format + b"data" + struct.pack("<I", len(mp3)) + mp3,
        "tagged.mp3": b"ID3\4\0\0\0\0\0\4\0\0\0\0" + mp3,
        "vorbis.ogg": encode("OGG", "VORBIS"),
        "opus.ogg": encode("OGG", "OPUS", 800),
    }


def configs():
    overrides = (
        "rate=16000\n+a.b=[1,'x y',{c:null}]\n++model.hop=${stride}\n~trim=false\nkinds.1=\\,1e3\n+m={a:${.b},b:1}"
    )
    training = """sample_rate: 22050
sup_data_types: [align_prior_matrix, pitch]
model:
  text_tokenizer: {_target_: a.IPATokenizer, punct: true, g2p: {_target_: a.IpaG2p, phoneme_dict: ???}}
  train_ds:
    dataset: {_target_: a.TTSDataset, sample_rate: "${sample_rate}", n_fft: 1024, hop_length: 256, window: hann,
              sup_data_types: "${sup_data_types}", pitch_fmin: 65.4, highfreq: null, trim: false, min_duration: 0.1}
  preprocessor: {features: 80, n_window_stride: 256}
"""
    features = """sample_rate: 44100
mel: {_target_: a.MelSpectrogramFeaturizer, sample_rate: "${..sample_rate}", mel_dim: 80, hop_length: 512}
featurizers:
  pitch: {_target_: a.PitchFeaturizer, win_length: 2048, pitch_fmin: 60}
  energy: {_target_: a.EnergyFeaturizer, spec_featurizer: "${mel}"}
"""
    return {
        "plain": (VECTORS / "config/plain.yaml").read_text() + "\f" + overrides,
        "composed": "defaults:\n  - base@x\n  - _self_\n  - base\n"
        "a: !!str 0x1f\nb: 1:30\f+c=.inf\f# @package _global_\na: 1_0\n",
        "training": training + "\fmodel.train_ds.dataset.n_fft=2048",
        "features": features,
    }


def tokenizers():
    def parts(head, text, dictionary):
        files = ((VECTORS / "dictionaries" / name).read_bytes() for name in (dictionary, "heteronyms.txt"))
        return b"\f".join([(head + "\ng2p.phoneme_dict\ng2p.heteronyms").encode(), text.encode(), *files])

    english = "The cat’s DOGS, a gas's x-ray |AH0 B| lead 12!"
    ipa = "IPATokenizer\ng2p.use_chars=true\n"
    seeds = {
        "arpabet": parts("EnglishPhonemesTokenizer\nstresses=true\nchars=true\nflags=pas", english, "arpabet.txt"),
        "random": parts("EnglishPhonemesTokenizer\ng2p.phoneme_probability=0.5\nsilence=_", english, "arpabet.txt"),
        "ipa_en": parts(ipa + "g2p.phoneme_probability=0.8\ng2p.grapheme_prefix=#", english, "ipa_en.txt"),
        "ipa_fixed": parts(ipa + "fixed_vocab=k|æ|t|T|ˈ\ng2p.use_stresses=false", english, "ipa_en.txt"),
        "ipa_fr": parts(ipa + "locale=fr-FR\ng2p.locale=fr-FR", "L'été, qu'il « a » dit", "ipa_fr.txt"),
        "ipa_de": parts(ipa + "locale=de-DE\ng2p.locale=de-DE\ng2p.grapheme_case=mixed", "Straße İ", "ipa_de.txt"),
        "base": "BaseCharsTokenizer\nchars=abé\npunct_list=.¿\f¿a bé?",
    }
    for name in "EnglishChars", "SpanishChars", "GermanChars", "VietnameseChars", "GermanPhonemes", "ItalianPhonemes":
        seeds[name] = f"{name}Tokenizer\nflags=ps\f“Cafe\u0301” ẞ ½ t\u0361ʃ  한"
    return seeds


def metadata():
    return {
        "ljspeech": 'a|He said "hi|He said "hi\nb.1|In 1850|In eighteen fifty\nc|Two files\na|Again\n',
        "header": "My corpus\r\nfile_name,speaker,text\r\n"
        'wavs\\a.wav,ann,"One, ""two"""\r\nx/e\u0301,bob,"Open\r\nend"\r\n',
        "tabs": "\ufeffpath\tsentence\tnormalized\nwavs/c.flac\t Ça\u00a0va \tca va\n\t\t\n",
        "broken": 'a\t"One\ntwo"\nb.1\tin being\nmodern\tIn being modern\nx/\u00e9\t0 100 <i>No</i> [00:01.5]\n',
        "semicolons": 'a ; One; two\n"b.1.wav";"Three"\nnone;x;y;z\n',
    }


def lists():
    header = "client_id\tpath\tsentence\tage\tlocale\n"
    return {
        "kaldi": "u1 One\nu2\tTwo\nu3 <unk>\nu1 Uno\fu1 wavs/a.wav\nu2 sox 'wavs/x/d e.wav' -r 16k -t wav - |\n"
        "u3 flac -cds wavs/1-2-3.flac |\nu4 sph2pipe -c 1 a.sph |\f\fu1 ann\nu2 bo\n",
        "segments": "u1 One\nu2 Two\nu3 Three\fr wavs/a.wav\fu1 r 0 1.5\nu2 r 1.5 -1\nu3 r 2 1 A\fu1 u1\n",
        "festival": '; prompts\n( a "Say \\"one\\"." )\n(1-2-3 "Two\nlines")\n( c "Open )\n',
        "json": '{"file_name": "wavs/a.wav", "text": "One", "speaker": 1, "offset": 0.5, "duration": 1}\n'
        '{"file_name": {"path": "1-2-3.wav"}, "text": 2.5, "speaker": "bo", "language": "en"}\n{"file_name":\n',
        "chapter": "1-2-3 ONE\na TWO\na THREE\nc FOUR\nAND MORE\n",
        "common_voice": f'{header}c1\ta.mp3\t"One\t\tde\nc2\t1-2-3.mp3\tTwo"\t\tde\n\f{header}c1\ta.mp3\tOne\t\tde\n',
        "vits": "DUMMY1/a.wav|0|Please call Stella.\nDUMMY1/x/d e.wav|12|Go.\n",
        "separators": 'wavs/a.wav==One = 1\n1-2-3=="Two==2"==\n',
        "quoted": '"a.wav" "One"\n"x/d e.wav"  "Two ""2"""\n',
    }


def expansions():
    texts = {
        "en": "Mr. Hill of Elm St. paid $12.50, £5-10 million and 2 1/2 lbs. at 5pm on 11/22/1963, etc. No. 143 & §2",
        "en-GB": "Henry VIII's B-52, Chapter IV: -3.5°C, ½ km, 50%, 1914–18, the '60s, 21st, 5 May 12:05, 555-0100",
        "de": "Am 3. Mai 1990 kostete es 1.234,50 € oder 5 Mio. $, 10-20 % und 10 500 km.",
        "es": "El 1.º de mayo, 21 años, 200 £ y 3,14 %",
        "fr": "Le 1er mai, 1 234,56 € et 2 000 000 $",
        "ru": "В 1990 году 5 мая, 5-го, 2,5 % и −3",
        "hi": "१२३ और 1,23,456.7",
        "ar": "١٢٣ و ٣٫٥",
        "zh": "1990年有２５个",
    }
    return {language: f"{language}\f{text}" for language, text in texts.items()}


def main():
    makers = {
        "aligner": aligner,
        "alignment": alignments,
        "audio": audio,
        "config": configs,
        "expand": expansions,
        "lists": lists,
        "manifest": manifests,
        "metadata": metadata,
        "tables": tables,
        "tensor": tensors,
        "tokenizer": tokenizers,
    }
    for target, make in makers.items():
        for name, seed in make().items():
            (HERE / "seeds" / target / name).write_bytes(seed.encode() if isinstance(seed, str) else seed)


if __name__ == "__main__":
    main()
