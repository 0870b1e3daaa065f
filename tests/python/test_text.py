"""The text front end, from Python."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import ttsprep


def test_text_gives_the_spoken_form():
    assert ttsprep.text("Dr. Li paid $5.", language="en") == "doctor Li paid five dollars."


def test_a_front_end_gives_tokens_and_their_ids():
    front_end = ttsprep.FrontEnd(language="en", tokenizer="EnglishCharsTokenizer", pad_with_space=False)
    assert front_end.phonemes("a 2") == ["a", " ", "t", "w", "o"]
    assert front_end.ids("a 2") == [1, 0, 20, 23, 15]
    assert front_end.ids("") == []


def test_what_cannot_be_read_raises():
    with pytest.raises(ttsprep.DataError, match=r"1\.2\.3"):
        ttsprep.text("v 1.2.3", language="en")
    with pytest.raises(ttsprep.UsageError, match="g2p=espeak"):
        ttsprep.FrontEnd(language="en").phonemes("a")


def test_threads_share_a_front_end():
    front_end = ttsprep.FrontEnd(language="de")
    lines = [str(number) for number in range(500)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(front_end.spoken, lines)) == [front_end.spoken(line) for line in lines]
