"""The report in headless Chromium."""

import json
import subprocess

import numpy as np
import planted
import pytest
import soundfile
from picture import flawed_samples

ROWS = "#suspects tbody tr"
HOSTILE = (
    "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'><!--<script>"
    ' &amp; "\\ ${x} `y` \u202e %s%n'
)
# For each column of the mel, the row of the picture where the pitch's colour is, or -1.
PITCH_ROWS = """
    const canvas = document.querySelector('#viewer canvas'), {width, height} = canvas;
    const {data} = canvas.getContext('2d').getImageData(0, 0, width, height);
    const isPitch = at => data[at] < 110 && data[at + 1] > 215 && data[at + 2] > 200;
    [...Array(width - PICTURE.left - PICTURE.right).keys()].map(x =>
        [...Array(height).keys()].findIndex(y => isPitch(4 * (y * width + x + PICTURE.left))))"""


def run(command, *arguments):
    done = subprocess.run([command, *arguments, "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)


def write_lines(path, lines):
    with path.open("w") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
    return path


def column(browser, index, rows=ROWS):
    return browser.texts(f"{rows} td:nth-child({index})")


@pytest.fixture(scope="module")
def flawed(command, tmp_path_factory):
    """The samples with three faulty clips, and one that is missing."""
    folder = tmp_path_factory.mktemp("flawed")
    entries = flawed_samples(folder, {"lj_01": planted.clipped, "john_03": planted.upsampled, "lj_04": planted.offset})
    entries.append({**entries[0], "audio_filepath": "gone.wav"})
    run(command, "build", write_lines(folder / "train.jsonl", entries), "-o", folder / "out")
    run(command, "report", folder / "out", "--clip", "john_06")
    return folder / "out"


@pytest.fixture
def page(browser, flawed):
    browser.open(flawed / "report.html")
    yield browser
    assert browser.complaints() == []


def test_totals_causes_speakers_and_tokens(page, flawed):
    assert page.texts(".tile b") == ["12", "32.9 s", "2", "3", "1", "0"]
    assert page.texts("#left-out summary") == ["1audio_missing"]
    assert "train.jsonl:13" in page.texts("#left-out details p")[0]
    assert sorted(column(page, 1, "#speakers tbody tr")) == ["All", "john", "lj"]
    for speaker, n_clips in (("All", 12), ("john", 6)):
        page.click("#speakers tbody tr", speaker)
        for chart in (1, 2, 3):
            bins = page.texts(f".charts > :nth-child({chart}) rect title")
            assert sum(int(text.split()[-2]) for text in bins) == n_clips
    assert all(float(text.split()[0]) < 120 for text in page.texts(".charts > :nth-child(2) rect title"))
    assert sorted(page.texts(".token b")) == sorted(json.loads((flawed / "symbols.json").read_text()))


def test_the_table_sorts_filters_and_chooses(page):
    assert column(page, 3)[0] == "john_06"  # it was named
    assert set(column(page, 3)[1:4]) == {"lj_01", "john_03", "lj_04"}
    page.click("#suspects th button", "Clip")
    names = column(page, 3)
    assert names == sorted(names)
    page.click("#suspects th button", "Clip")
    assert column(page, 3) == names[::-1]
    page.click(ROWS, names[-1])
    page.click("#viewer button", "Next")
    assert page.texts("#viewer h3")[0].startswith(names[-2])
    page.click(".chip", "clipping")
    assert column(page, 3) == ["lj_01"]
    assert "of its samples are clipped" in page.texts("#viewer li")[0]
    page.click(".chip", "clipping")
    page.run(
        "const box = document.querySelector('input'); box.value = 'JOHN_03'; box.dispatchEvent(new Event('input'))"
    )
    assert column(page, 3) == ["john_03"]


def test_the_player_has_the_clip_and_a_click_plays_it(page, flawed):
    seconds = soundfile.info(flawed / "audio" / "john_06.wav").duration
    reached_s, length_s = page.run("""
        const player = document.querySelector('audio'), canvas = document.querySelector('#viewer canvas');
        const box = canvas.getBoundingClientRect();
        canvas.dispatchEvent(new MouseEvent('click', {clientX: box.left + box.width / 2, clientY: box.top + 99}));
        new Promise((resolve, reject) => {
            player.onerror = reject;
            player.onplaying = () => resolve([player.currentTime, player.duration]);
        })""")
    assert length_s == pytest.approx(seconds, abs=0.01)
    assert 0.45 * seconds < reached_s <= seconds


def test_pitch_and_boundaries_are_drawn_where_they_belong(browser, command, tmp_path):
    time_s = np.arange(44100) / 22050
    f0_hz = np.select([time_s < 0.5, time_s < 1, time_s < 1.5], [0, 110, 0], 220)
    soundfile.write(tmp_path / "steps.wav", 0.3 * np.sin(2 * np.pi * f0_hz * time_s), 22050)
    entry = {"audio_filepath": "steps.wav", "text": "ab", "tokens": ["a", "b"], "durations": [0.25, 1.75]}
    run(command, "build", write_lines(tmp_path / "m.jsonl", [entry]), "-o", tmp_path / "out")
    run(command, "report", tmp_path / "out")
    browser.open(tmp_path / "out" / "report.html")
    rows = np.array(browser.run(PITCH_ROWS))
    silent, low, gap, high = (np.median(quarter) for quarter in np.array_split(rows, 4))
    assert silent == gap == -1
    assert low - high == pytest.approx(210 * np.log(2) / np.log(500 / 50), abs=2)
    opacity = browser.run("""
        const canvas = document.querySelector('#viewer canvas'), y = PICTURE.wave + PICTURE.mel + 1;
        const {data} = canvas.getContext('2d').getImageData(PICTURE.left, y, canvas.width, 1);
        [...data.filter((_, i) => i % 4 == 3)]""")
    assert np.flatnonzero(opacity) / len(rows) == pytest.approx([0, 0.125], abs=0.005)


def test_hostile_text_stays_text(browser, command, samples, tmp_path):
    name = HOSTILE.replace("/", "|")
    x, rate = soundfile.read(samples / "audio" / "lj_01.flac")
    soundfile.write(tmp_path / f"{name}.wav", x, rate)
    entry = {"audio_filepath": f"{name}.wav", "text": HOSTILE, "speaker": HOSTILE, "tokens": [HOSTILE]}
    entry["durations"] = [len(x) / rate]
    entries = [entry, {**entry, "speaker": "__proto__"}, {**entry, "audio_filepath": HOSTILE}]
    folder = tmp_path / "<b>&lt;"
    keeps_all = {
        "tokenizer": "BaseCharsTokenizer",
        "tokenizer_options": {"chars": "".join(sorted(c for c in set(HOSTILE) if c.isalnum()))},
        "non_default_punct_list": "<>=&$%",
        "max_rejected": 1,
    }
    settings = write_lines(tmp_path / "settings.json", [keeps_all])
    run(command, "build", write_lines(tmp_path / f"{name}.jsonl", entries), "-o", folder, "-c", settings)
    run(command, "report", folder)
    browser.open(folder / "report.html")
    assert browser.texts("h1") == [folder.name]
    assert browser.texts(".transcript") == [HOSTILE]
    assert browser.texts("#viewer h3") == [f"{name}.wav"]
    assert name in browser.texts("#viewer li")[0]  # as the duplicate's twin
    assert column(browser, 1, "#speakers tbody tr") == ["All", HOSTILE, "__proto__"]
    assert HOSTILE in browser.texts("#left-out details p")[0]
    assert browser.texts(".token b")[0].startswith("</script><script>")
    assert browser.run("[window.ran ?? 0, document.scripts.length, document.images.length]") == [0, 2, 0]
    assert browser.complaints() == []


def test_a_vast_corpus_stays_under_20_mb(browser, command, tmp_path):
    """Each list overflows its allowance, with text that grows sixfold when escaped and audio that does not compress."""
    syllables = np.sin(np.pi * 4 * np.arange(22050 * 40) / 22050)  # steady noise would be rejected
    soundfile.write(tmp_path / "hiss.wav", syllables * np.random.default_rng(0).uniform(-1, 1, syllables.size), 22050)
    folder, text = tmp_path / "out", "<" * 1500
    manifest = write_lines(tmp_path / "m.jsonl", [{"audio_filepath": "hiss.wav", "text": "s"}])
    run(command, "build", manifest, "-o", folder, "features=[]")
    clip = planted.read_lines(folder / "measures.jsonl")[0] | {"score": 9}
    long = {"text": text, "audio_filepath": text, "manifest": text}
    write_lines(
        folder / "measures.jsonl",
        (clip | (long if i < 99 else {}) | {"rank": i + 1, "speaker": f"{i}{text[:50]}"} for i in range(20_000)),
    )
    reasons = [{"code": "noisy", "message": text, "fix": text}] * 4
    write_lines(folder / "suspects.jsonl", (clip | long | {"rank": i + 1, "reasons": reasons} for i in range(500)))
    write_lines(folder / "rejected.jsonl", ({"code": f"c{i % 40}", "line": i, "message": text} for i in range(2000)))
    with (folder / "rejected.jsonl").open("a") as file:
        file.write('{"code": "audio_missing", "manifest": "m", "line": 1, "message": "gone"}\n' * 1_000_000)
    (folder / "symbols.json").write_text(json.dumps({f"{text[:50]}{i}": i for i in range(20_000)}))
    result = run(command, "report", folder)
    assert 17e6 < (folder / "report.html").stat().st_size < 20e6
    browser.open(folder / "report.html")
    assert browser.texts("#left-out summary")[0] == "1,000,000audio_missing"
    assert len(browser.texts("#left-out summary")) == 41
    assert "of 20,000" in browser.texts("#speakers .faint")[0]
    assert "The first 30 s only" in browser.texts("#viewer")[0]
    browser.run(f"document.querySelectorAll('{ROWS}')[{result['drawn']}].click()")
    assert browser.texts("#viewer code") == ["ttsprep report DIR --clip hiss"]
    assert browser.complaints() == []

    result = run(command, "report", folder, "--clip", "hiss")
    assert [finding["code"] for finding in result["findings"]] == ["clip_not_drawn"]
    assert (folder / "report.html").stat().st_size < 20e6


def test_expansions_are_listed_with_the_doubtful_first(browser, command, samples, tmp_path):
    clips = [samples / "audio/lj_01.flac", samples / "audio/lj_02.flac"]
    texts = ["Mr. Hill came", "It was 1400"]
    entries = [{"audio_filepath": str(clip), "text": text} for clip, text in zip(clips, texts, strict=True)]
    run(command, "build", write_lines(tmp_path / "train.jsonl", entries), "-o", tmp_path / "out", "language=en")
    run(command, "report", tmp_path / "out")
    browser.open(tmp_path / "out/report.html")
    rows = "#expansions tbody tr"
    assert column(browser, 3, rows) == ["1400", "Mr."]
    assert column(browser, 4, rows) == ["fourteen hundred", "mister"]
    assert "one thousand four hundred" in column(browser, 6, rows)[0]
    assert browser.complaints() == []
